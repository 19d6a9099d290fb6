"""The ways in which a request proves who sends it."""

import time
from base64 import b64encode
from typing import Annotated, Literal
from urllib.parse import quote

from pydantic import Field

from blocks.context import Context, Resource
from blocks.errors import BlockError, OutcomeUnknownError
from blocks.fields import Advanced, CredentialName, Model

EXPIRY_MARGIN = 30


class Tokens(Resource):
    """The run's OAuth tokens, each with the time until which it is good."""

    def __init__(self) -> None:
        self.by_client: dict[str, tuple[str, float]] = {}


class Auth(Model):
    type: Literal["basic", "bearer", "oauth2"] = Field("basic", title="Kind")
    credential: CredentialName = Field(
        None,
        title="Credential",
        description="For OAuth 2, its username is the client id and its password the secret.",
    )
    token_url: str | None = Field(None, title="Token address (OAuth 2)")
    scope: Annotated[str | None, Advanced()] = Field(None, title="Scope (OAuth 2)")
    username: Annotated[str | None, Advanced()] = Field(None, title="Username")
    password: Annotated[str | None, Advanced()] = Field(None, title="Password")
    token: Annotated[str | None, Advanced()] = Field(None, title="Token")
    client_id: Annotated[str | None, Advanced()] = Field(None, title="Client id")
    client_secret: Annotated[str | None, Advanced()] = Field(None, title="Client secret")

    async def header(self, ctx: Context, url: str, *, renew: bool = False) -> str:
        """The value of `Authorization` for a request to `url`."""
        name = self.username or self.client_id or ""
        secret = self.password or self.token or self.client_secret or ""
        if self.credential:
            stored = ctx.secrets.credential(self.credential)
            name, secret = name or stored.username, stored.password or stored.secret_value
        if not (secret or (name and self.type == "basic")):
            raise BlockError("auth has no password or token.", hint="Choose a credential.")
        ctx.secrets.send_to((self.type == "oauth2" and self.token_url) or url, secret)
        if self.type == "basic":
            return _basic(ctx, name, secret)
        if self.type == "bearer":
            return f"Bearer {secret}"
        tokens, key = ctx.resource(Tokens).by_client, self.model_dump_json()
        if renew or key not in tokens or tokens[key][1] < time.monotonic():
            tokens[key] = await self._new_token(ctx, name, secret)
        return f"Bearer {tokens[key][0]}"

    async def _new_token(self, ctx: Context, client: str, secret: str) -> tuple[str, float]:
        if not self.token_url:
            raise BlockError("OAuth 2 needs the token address (token_url).", retryable=False)
        grant = {"grant_type": "client_credentials"} | ({"scope": self.scope} if self.scope else {})
        return await request_token(ctx, self.token_url, grant, (client, secret))


async def request_token(
    ctx: Context, url: str, grant: dict[str, str], client: tuple[str, str] | None = None
) -> tuple[str, float]:
    """An OAuth 2 access token, masked from now on, and the time until which it is good."""
    from blocks.services.http.client import Reply, fetch

    headers = {"Accept": "application/json"}
    basic = {"Authorization": _basic(ctx, *(quote(p, safe="") for p in client))} if client else {}

    async def ask(headers: dict[str, str], form: dict[str, str]) -> Reply:
        try:
            return await fetch(ctx.network, "POST", url, headers=headers, data=form)
        except OutcomeUnknownError as error:  # Asking for a token changes nothing.
            raise BlockError(f"No OAuth token was given. {error}") from None

    reply = await ask(headers | basic, grant)
    if client and reply.status in (400, 401):  # The standard lets a server want it in the body.
        form = grant | {"client_id": client[0], "client_secret": client[1]}
        reply = await ask(headers, form)
    if not reply.ok:
        raise BlockError(f"No OAuth token was given. {reply.failure(mask=ctx.secrets.mask)}")
    try:
        answer = reply.json()
        token, seconds = str(answer["access_token"]), float(answer.get("expires_in") or 3600)
    except (ValueError, KeyError, TypeError):
        raise BlockError("The token address answered with no access_token.") from None
    ctx.secrets.protect(token)
    return token, time.monotonic() + seconds - EXPIRY_MARGIN


def _basic(ctx: Context, name: str, password: str) -> str:
    encoded = b64encode(f"{name}:{password}".encode()).decode()
    ctx.secrets.protect(encoded)
    return f"Basic {encoded}"
