"""A SOCKS 5 proxy through which all of a browser session's traffic passes the network guard."""

import asyncio
import os
import re
import socket
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

from blocks.errors import BlockError
from blocks.network import Network, connect_to_proxy
from blocks.outbound_proxy import OutboundProxy
from blocks.services.browser.tunnel import Streams, Tunnel

CONNECT_SECONDS = 15
GRANTED, DENIED = (b"\x05" + code + b"\x00\x01" + bytes(6) for code in (b"\x00", b"\x02"))
TLS_HANDSHAKE = b"\x16"
Place = tuple[str, int]


class Proxy:
    def __init__(
        self,
        network: Network,
        built_in: Mapping[str, Callable[[], int]] = {},
        cut_off: Callable[[Place], bool] = lambda _: False,
    ) -> None:
        """`built_in` names the sites that this process serves, each with its loopback port. For
        `cut_off`, see `Tunnel.run`."""
        self.network, self.built_in, self.cut_off = network, built_in, cut_off
        # The browser only learns that a connection failed, so the reasons are kept here.
        self.failures: dict[Place, BlockError] = {}
        self.received = 0  # Bytes, from all sites.
        self._tunnels: set[asyncio.Task[None]] = set()

    async def start(self) -> str:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        return f"socks5://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def close(self) -> None:
        self._server.close()
        for tunnel in self._tunnels:
            tunnel.cancel()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        tunnel = asyncio.create_task(self._serve(reader, writer))
        self._tunnels.add(tunnel)
        tunnel.add_done_callback(self._tunnels.discard)
        tunnel.add_done_callback(lambda _: writer.close())

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError, asyncio.LimitOverrunError, UnicodeError):
            place = await _read_request(reader, writer)
            try:
                site = await self._connect(*place, (reader, writer))
            except BlockError as error:
                self.failures[place] = error
                return
            self.failures.pop(place, None)
            await Tunnel((reader, writer), site).run(self._count, partial(self.cut_off, place))

    def _count(self, size: int) -> None:
        self.received += size

    async def _connect(self, host: str, port: int, browser: Streams) -> Streams:
        reader, writer = browser
        try:
            outbound = None if host in self.built_in else await self.network.proxy_for(host, port)
            if not outbound:
                far = await self._connect_directly(host, port)
        except BlockError:
            writer.write(DENIED)
            raise
        writer.write(GRANTED)
        return await self._connect_through(outbound, host, port, reader) if outbound else far

    async def _connect_through(
        self, outbound: OutboundProxy, host: str, port: int, browser: asyncio.StreamReader
    ) -> Streams:
        """Most proxies tunnel only TLS, so the browser's first words decide what to ask for."""
        opening = await browser.readexactly(1)
        if opening != TLS_HANDSHAKE:
            opening += await browser.readuntil(b"\r\n\r\n")
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                if opening == TLS_HANDSHAKE or b"\r\nupgrade:" in opening.lower():
                    connection = await self.network.connect(host, port)
                else:
                    connection = await connect_to_proxy(outbound)
                    opening = _addressed(opening, host, port, outbound)
        except OSError:
            raise outbound.unreachable() from None
        reader, writer = await asyncio.open_connection(sock=connection)
        writer.write(opening)
        return reader, writer

    async def _connect_directly(self, host: str, port: int) -> Streams:
        if host in self.built_in:
            return await asyncio.open_connection("127.0.0.1", self.built_in[host]())
        reason = ""
        for address in await self.network.resolve(host, port):
            try:
                async with asyncio.timeout(CONNECT_SECONDS):
                    return await asyncio.open_connection(address, port)
            except OSError as error:
                reason = os.strerror(error.errno).lower() if error.errno else "no answer"
        raise BlockError(
            f"{host}:{port} could not be reached ({reason}).",
            hint="Check the address, and that the site is up.",
        )


def _addressed(head: bytes, host: str, port: int, outbound: OutboundProxy) -> bytes:
    """A request's head as a proxy takes it. It is the last, as a next would pass unchanged."""
    method, _, rest = head.partition(b" ")
    site = (f"[{host}]" if ":" in host else host) + ("" if port == 80 else f":{port}")
    rest = re.sub(rb"(?im)^connection:.*\n", b"", rest).removesuffix(b"\r\n")
    headers = {"Connection": "close"} | outbound.headers
    added = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return method + f" http://{site}".encode() + rest + f"{added}\r\n".encode()


async def _read_request(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> Place:
    _, methods = await reader.readexactly(2)
    await reader.readexactly(methods)
    writer.write(b"\x05\x00")
    *_, kind = await reader.readexactly(4)
    if kind == 3:
        host = (await reader.readexactly((await reader.readexactly(1))[0])).decode()
    else:
        family, size = (socket.AF_INET, 4) if kind == 1 else (socket.AF_INET6, 16)
        host = socket.inet_ntop(family, await reader.readexactly(size))
    return host.strip("[]"), int.from_bytes(await reader.readexactly(2))
