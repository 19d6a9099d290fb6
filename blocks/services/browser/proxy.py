"""A SOCKS 5 proxy through which all of a browser session's traffic passes the network guard."""

import asyncio
import os
import socket
from collections.abc import Callable, Mapping
from contextlib import suppress

from blocks.errors import BlockError
from blocks.network import Network

CONNECT_SECONDS = 15
GRANTED, DENIED = (b"\x05" + code + b"\x00\x01" + bytes(6) for code in (b"\x00", b"\x02"))
Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Proxy:
    def __init__(self, network: Network, built_in: Mapping[str, Callable[[], int]] = {}) -> None:
        """`built_in` names the sites that this process serves, each with its loopback port."""
        self.network, self.built_in = network, built_in
        # The browser only learns that a connection failed, so the reasons are kept here.
        self.failures: dict[tuple[str, int], BlockError] = {}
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
        with suppress(OSError, asyncio.IncompleteReadError, UnicodeError):
            place = await _read_request(reader, writer)
            try:
                far_reader, far_writer = await self._connect(*place)
            except BlockError as error:
                self.failures[place] = error
                writer.write(DENIED)
                return
            self.failures.pop(place, None)
            try:
                writer.write(GRANTED)
                await asyncio.gather(
                    _copy(reader, far_writer), _copy(far_reader, writer, self._count)
                )
            finally:
                far_writer.close()

    def _count(self, size: int) -> None:
        self.received += size

    async def _connect(self, host: str, port: int) -> Streams:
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


async def _read_request(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> tuple[str, int]:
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


async def _copy(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, count: Callable[[int], object] = int
) -> None:
    with suppress(OSError):
        while data := await reader.read(2**16):
            count(len(data))
            writer.write(data)
            await writer.drain()
    writer.close()
