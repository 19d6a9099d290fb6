from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from blocks.connections import ConnectionSpec, OAuth, OffersHttp, SecretText
from blocks.fields import Advanced, TextList
from blocks.secrets import checked_sites


def _web_address(text: str) -> str:
    if text and not text.strip().startswith(("https://", "http://")):
        raise ValueError("This is a web address, which starts with https://.")
    return text.strip()


Address = Annotated[str, AfterValidator(_web_address)]


class OAuth2(OffersHttp):
    """Any web service that signs in with OAuth 2, for "Call a web service"."""

    spec = ConnectionSpec(
        "oauth2",
        "Another service (OAuth 2)",
        "key-round",
        position=90,
        guide=(
            "In the service's developer settings, register a web app.",
            "Give it this redirect address: {redirect}",
            "Copy its client id and secret here, with the addresses from the service's manual.",
            "Save, then press Connect and agree.",
        ),
    )

    authorize_url: Address = Field(
        "",
        title="Authorization address",
        description="Empty: the app signs in as itself (client credentials).",
    )
    token_url: Address = Field(min_length=1, title="Token address")
    client_id: str = Field(min_length=1, title="Client id")
    client_secret: SecretText = Field("", title="Client secret")
    scope: str = Field("", title="Scope", description="With spaces between them.")
    sites: Annotated[TextList, AfterValidator(checked_sites)] = Field(
        title="Sites",
        description="Where its token may be sent, like api.example.com, with commas between them.",
    )
    refresh_token: Annotated[SecretText, Advanced()] = Field(
        "", title="Refresh token", description="If you have one already, in place of Connect."
    )

    @model_validator(mode="after")
    def _has_sites(self) -> Self:
        if not self.sites:
            raise ValueError("Name the sites to which its token may be sent.")
        return self

    def oauth(self) -> OAuth:
        is_for_a_person = self.authorize_url or self.refresh_token
        return OAuth(
            self.token_url,
            self.client_id,
            self.client_secret,
            self.authorize_url,
            self.scope,
            refresh_token=self.refresh_token,
            grant=None if is_for_a_person else _as_itself,
        )

    def signs_for(self) -> list[str]:
        return self.sites

    def summary(self) -> str:
        return ", ".join(self.sites)

    async def test(self) -> str:
        # Only a new token shows that the service still accepts the account.
        await self.link.access_token(refused=await self.link.access_token())
        return "The service gave a new token."


def _as_itself(scope: str) -> dict[str, str]:
    return {"grant_type": "client_credentials"} | ({"scope": scope} if scope else {})
