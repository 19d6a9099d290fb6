"""Sign-ins with no form: HTTP Basic, Digest and NTLM, and client certificates."""

import re
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import HttpCredentials

from blocks.context import Context
from blocks.errors import BlockError

CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----.+?-----END CERTIFICATE-----", re.S)


class ChallengeError(BlockError):
    """The site asks the browser itself for a user name and a password."""

    def __init__(self, url: str) -> None:
        super().__init__(
            f"{url} asks for HTTP authentication.",
            hint="Open it with a Log in block and a credential.",
        )
        self.url = url


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2].lower()
    return f"{parts.scheme}://{host}".removesuffix(":443" if parts.scheme == "https" else ":80")


def passwords(ctx: Context, names: dict[str, str]) -> list[HttpCredentials]:
    """`names` has a credential's name for each origin, and no other origin gets its password."""
    credentials = {origin: ctx.secrets.credential(name) for origin, name in names.items()}
    return [
        HttpCredentials(username=it.username, password=it.password, origin=origin)
        for origin, it in credentials.items()
    ]


def certificates(ctx: Context, names: dict[str, str]) -> list[Any]:
    found = []
    for origin, name in names.items():
        pem = ctx.secrets.credential(name).certificate
        chain, key = "\n".join(CERTIFICATE.findall(pem)), CERTIFICATE.sub("", pem)
        if chain:
            found.append({"origin": origin, "cert": chain.encode(), "key": key.encode()})
    return found
