"""A company's HTTP proxy, and how it is asked for a tunnel."""

from base64 import b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from blocks.errors import BlockError

LONGEST_PROXY_REPLY = 16_000


@dataclass(frozen=True)
class OutboundProxy:
    host: str
    port: int
    authorization: str = field(default="", repr=False)

    @classmethod
    def parse(cls, text: str) -> "OutboundProxy":
        with suppress(ValueError):
            url = urlsplit(text if "://" in text else f"http://{text}")
            if url.scheme == "http" and url.hostname and url.port and not url.path.strip("/"):
                account = f"{unquote(url.username or '')}:{unquote(url.password or '')}"
                basic = f"Basic {b64encode(account.encode()).decode()}"
                return cls(url.hostname, url.port, basic if url.username else "")
        raise BlockError(
            "The proxy's address cannot be read.",
            hint="Write it like http://user:password@proxy.example.com:3128, with %23, %2F and "
            "%3F for any #, / and ? in the password.",
            retryable=False,
        )

    def __str__(self) -> str:
        return host_and_port(self.host, self.port)

    @property
    def headers(self) -> dict[str, str]:
        return {"Proxy-Authorization": self.authorization} if self.authorization else {}

    def unreachable(self) -> BlockError:
        hint = "Check the proxy on the Settings page, or in BLOCKWRIGHT_PROXY."
        return BlockError(f"The proxy {self} could not be reached.", hint=hint)

    async def tunnel(
        self,
        host: str,
        port: int,
        send: Callable[[bytes], Awaitable[None]],
        receive: Callable[[int], Awaitable[bytes]],
    ) -> None:
        """Turn a connection to the proxy into one to `host`."""
        place = host_and_port(host.encode("idna").decode(), port)
        headers = "".join(f"{name}: {value}\r\n" for name, value in self.headers.items())
        await send(f"CONNECT {place} HTTP/1.1\r\nHost: {place}\r\n{headers}\r\n".encode())
        reply = b""
        # Byte by byte, since a mail server's greeting may follow at once.
        while not reply.endswith(b"\r\n\r\n") and len(reply) < LONGEST_PROXY_REPLY:
            if not (byte := await receive(1)):
                break
            reply += byte
        status = reply.decode("latin-1").partition("\r\n")[0].partition(" ")[2][:100]
        if status.startswith(("401", "407")):
            hint = "Check the username and password in the proxy's address."
            raise BlockError(f"The proxy {self} answered {status}.", hint=hint, retryable=False)
        if not status.startswith("2"):
            raise BlockError(
                f"The proxy {self} did not connect to {place} ({status or 'no answer'}).",
                hint="Check the address. Hosts to reach directly are listed on the Settings page, "
                "or in BLOCKWRIGHT_NO_PROXY.",
            )


def host_and_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host and "[" not in host else f"{host}:{port}"
