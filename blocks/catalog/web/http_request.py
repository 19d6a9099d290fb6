from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from blocks.base import Block, Group, Result, Spec
from blocks.connections import ConnectionName, OffersHttp, Uses
from blocks.context import Context
from blocks.fields import Address, Advanced, BlockData, Control, Files, SeesSecrets, TextList
from blocks.services.http.auth import Auth
from blocks.services.http.pagination import Paginate
from blocks.services.options import options_from

Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"]


def _upper(value: Any) -> Any:
    return value.upper() if isinstance(value, str) else value


class HttpRequest(Block):
    """Call a web service, and go on with its reply."""

    spec = Spec(
        "http_request",
        "Call a web service",
        Group.CONNECT,
        "arrow-right-left",
        position=30,
        starts_with={"method": "GET"},
        is_common=True,
        keywords="API HTTP REST webhook",
    )

    method: Annotated[Method, BeforeValidator(_upper)] = Field("GET", title="Method")
    url: Annotated[str, SeesSecrets(), Address()] = Field(title="Address")
    params: Annotated[dict[str, Any], SeesSecrets()] = Field(
        {}, title="Query", description="Added to the address, safely encoded."
    )
    headers: Annotated[dict[str, str], SeesSecrets()] = Field({}, title="Headers")
    body: Annotated[Any, SeesSecrets(), Control("json")] = Field(
        None,
        title="Body",
        description="Sent as JSON, or as a form if the Content-Type header says so.",
    )
    connection: Annotated[ConnectionName, Uses(OffersHttp)] = Field(
        None, title="Connection", description="It signs the request, for its own sites only."
    )
    auth: Annotated[Auth | None, SeesSecrets()] = Field(None, title="Sign in with")
    files: Annotated[dict[str, Files], Advanced()] = Field(
        {}, title="Files to send", description="By the name of the form's field."
    )
    paginate: Annotated[Paginate, Advanced()] = Field(
        None, title="Fetch every page", description="The result is then the items of all pages."
    )
    requests_per_minute: Annotated[float | None, Advanced()] = Field(
        None, ge=0.1, title="Most requests per minute"
    )
    timeout: Annotated[float, Advanced(), Control("seconds")] = Field(
        30, gt=0, le=86_400, title="Wait for each reply"
    )
    follow_redirects: Annotated[bool, Advanced()] = Field(True, title="Follow redirects")
    save_response_as_file: Annotated[bool, Advanced()] = Field(
        False, title="Save the reply as a file"
    )
    download_filename: Annotated[str | None, Advanced()] = Field(None, title="That file's name")
    secret_response_paths: Annotated[TextList, Advanced()] = Field(
        [], title="Secret fields of the reply", description="Like token or data.0.key."
    )

    reply: Annotated[Literal["body", "response"], Advanced()] = Field(
        "body",
        title="The result is the",
        description="A response is {status_code, headers, content (in base 64), json}.",
    )

    @model_validator(mode="after")
    def _a_file_is_not_read(self) -> Self:
        if self.save_response_as_file and (self.paginate or self.secret_response_paths):
            raise ValueError("A reply that is saved as a file has no pages and no secret fields.")
        return self

    @model_validator(mode="after")
    def _signs_in_one_way(self) -> Self:
        if self.connection and self.auth:
            raise ValueError("Give either a connection or auth, not both.")
        return self

    async def run(self, ctx: Context) -> Result:
        from blocks.services.http.request import Call, RequestOptions

        return await Call(options_from(self, RequestOptions), ctx).run()

    @classmethod
    def summary(cls, data: BlockData) -> str:
        address = str(data.get("url") or "").split("://")[-1].partition("?")[0]
        return f"{data.get('method') or 'GET'} {address.rpartition('@')[2]}".strip()
