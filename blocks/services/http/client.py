"""One request and its reply, with every failure in plain words. It needs no `Context`."""

import asyncio
import json
import re
from collections.abc import Callable, Mapping
from contextlib import aclosing
from dataclasses import dataclass
from mimetypes import guess_extension
from typing import IO, Any

import httpx2
from bs4.dammit import EncodingDetector
from werkzeug.http import parse_options_header

from blocks.errors import BlockError, OutcomeUnknownError
from blocks.network import Network
from blocks.services.http.pool import client_for

MB = 1_000_000
MAX_REPLY = 20 * MB
MAX_DOWNLOAD = 500 * MB
MAX_REDIRECTS = 10
READS = ("GET", "HEAD", "OPTIONS")
HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
# Any other header may be a key, which is not for the site that a redirect leads to.
HARMLESS_HEADERS = ("accept", "content-", "host", "user-agent", "transfer-encoding")


@dataclass
class Reply:
    status: int
    reason: str
    url: httpx2.URL
    headers: httpx2.Headers
    content: bytes
    charset: str  # As the headers name it. Pages and XML may name theirs in the body.
    next_link: str | None

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def media_type(self) -> str:
        return str(self.headers.get("content-type", "")).partition(";")[0].strip().lower()

    @property
    def text(self) -> str:
        declared = EncodingDetector.find_declared_encoding(self.content, "html" in self.media_type)
        try:
            text = self.content.decode(self.charset or declared or "utf-8", errors="replace")
        except LookupError:  # A charset that does not exist.
            text = self.content.decode(errors="replace")
        return text.removeprefix("\ufeff")

    def json(self) -> Any:
        """Raises ValueError if the body is not JSON."""
        return json.loads(self.text, parse_constant=str)

    @property
    def filename(self) -> str:
        _, options = parse_options_header(self.headers.get("content-disposition", ""))
        name = options.get("filename") or self.url.path.rpartition("/")[2] or "download"
        return name if "." in name else name + (guess_extension(self.media_type) or "")

    def failure(self, output: Any = None, mask: Callable[[str], str] = str) -> BlockError:
        """`mask` comes before the text is cut short, which could leave half a secret."""
        hints = {
            401: "Check the sign-in details or the key.",
            403: "Check that the account or key may do this.",
            404: "Check the address.",
            429: "Send fewer requests per minute.",
        }
        said = "" if "html" in self.media_type else " ".join(mask(self.text[:20_000])[:300].split())
        answer = f"{site_of(self.url)} answered {self.status} {self.reason}".strip()
        return BlockError(
            f"{answer}: {said}" if said else f"{answer}.",
            hint=hints.get(self.status, ""),
            output=output,
        )


def site_of(url: httpx2.URL) -> str:
    return url.netloc.decode()


def web_address(text: str) -> httpx2.URL:
    try:
        url = httpx2.URL(text.strip())
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 65536:
            return url
    except (httpx2.InvalidURL, ValueError):
        pass
    raise BlockError(
        f'"{text}" is not a web address.',
        hint="It starts with https:// or http://.",
        retryable=False,
    )


def same_origin(before: httpx2.URL, after: httpx2.URL) -> bool:
    """A move from http to https on one host counts as the same."""
    schemes_fit = after.scheme in (before.scheme, "https")
    return before.netloc == after.netloc and schemes_fit


def checked_headers(headers: Mapping[str, str]) -> httpx2.Headers:
    for name, value in headers.items():
        if not HEADER_NAME.fullmatch(name) or re.search(r"[\0\r\n]", value.strip()):
            raise BlockError(
                f'The header "{name[:80]}" cannot be sent.',
                hint="A header's name is one word, and its value is one line.",
                retryable=False,
            )
    return httpx2.Headers({name: value.strip() for name, value in headers.items()}, "utf-8")


async def fetch(
    network: Network,
    method: str,
    url: str | httpx2.URL,
    *,
    headers: Mapping[str, str] | None = None,
    timeout: float = 30,
    follow_redirects: bool = True,
    into: IO[bytes] | None = None,
    **body: Any,
) -> Reply:
    """Send a request. `body` is httpx's `json`, `data`, `files` or `content`.

    With `into`, a successful reply is written there, and `timeout` limits only each silence.
    Raises `OutcomeUnknownError` if a write was sent and no answer came, else `BlockError`.
    """
    address = web_address(str(url))
    exchange = _Exchange(client_for(network), follow_redirects, into)
    request = exchange.client.build_request(
        method,
        address,
        headers=checked_headers(headers or {}),
        timeout=timeout,
        extensions={"trace": exchange.trace},
        **body,
    )
    try:
        async with asyncio.timeout(None if into else timeout):
            return await exchange.run(request)
    except (TimeoutError, httpx2.HTTPError, httpx2.InvalidURL) as error:
        kind = OutcomeUnknownError if exchange.sent and method not in READS else BlockError
        site = site_of(address)
        output = {"error": str(error) or "Timed out", "error_type": type(error).__name__}
        if isinstance(error, TimeoutError | httpx2.TimeoutException):
            message = f"{site} did not answer within {timeout:g} seconds."
            raise kind(message, status="timed_out", output=output) from None
        if exchange.sent:
            raise kind(f"{site} gave no complete answer: {error}", output=output) from None
        if "CERTIFICATE" in str(error).upper():
            hint = "For a private authority, name its certificate in SSL_CERT_FILE."
            message = f"The certificate of {site} is not trusted."
            raise kind(message, hint=hint, output=output) from None
        hint = "Check the address, and that the server is running."
        raise kind(f"{site} could not be reached: {error}.", hint=hint, output=output) from None


@dataclass
class _Exchange:
    client: httpx2.AsyncClient
    follow_redirects: bool
    into: IO[bytes] | None
    sent: bool = False

    async def trace(self, event: str, _details: Any) -> None:
        self.sent = self.sent or event.endswith("send_request_headers.started")

    async def run(self, request: httpx2.Request) -> Reply:
        for _ in range(MAX_REDIRECTS + 1):
            async with aclosing(await self.client.send(request, stream=True)) as response:
                if not (self.follow_redirects and response.next_request):
                    return await self._read(response)
            before, request = request.url, response.next_request
            if not same_origin(before, web_address(str(request.url))):
                for name in list(request.headers):
                    if not name.startswith(HARMLESS_HEADERS):
                        del request.headers[name]
                self.client.cookies.set_cookie_header(request)
        raise BlockError(f"{site_of(request.url)} redirects more than {MAX_REDIRECTS} times.")

    async def _read(self, response: httpx2.Response) -> Reply:
        into = self.into if response.is_success else None
        limit, size, chunks = MAX_DOWNLOAD if into else MAX_REPLY, 0, []
        announced = response.headers.get("content-length", "")
        if announced.isdecimal() and int(announced) > limit and response.request.method != "HEAD":
            raise _too_large(response, limit)
        async for chunk in response.aiter_bytes():
            size += len(chunk)
            if size > limit:
                raise _too_large(response, limit)
            if into:
                into.write(chunk)
            else:
                chunks.append(chunk)
        return Reply(
            response.status_code,
            response.reason_phrase,
            response.url,
            response.headers,
            b"".join(chunks),
            response.charset_encoding or "",
            response.links.get("next", {}).get("url"),
        )


def _too_large(response: httpx2.Response, limit: int) -> BlockError:
    return BlockError(
        f"The reply of {site_of(response.url)} is larger than the limit of {limit // MB} MB.",
        hint="Save the reply as a file, or ask for a page at a time." * (limit == MAX_REPLY),
        retryable=False,
    )
