"""Runs a library that blocks, on a connection to an address that was checked."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

from blocks.errors import BlockError
from blocks.network import Network

T = TypeVar("T")
CONNECT_SECONDS = 20
SILENCE_SECONDS = 60


async def talk_in_thread(
    network: Network, host: str, port: int, talk: Callable[[socket.socket], T]
) -> T:
    async with open_socket(network, host, port) as connection:
        return await asyncio.to_thread(talk, connection)


@asynccontextmanager
async def open_socket(network: Network, host: str, port: int) -> AsyncIterator[socket.socket]:
    """Leaving it ends whatever a thread is still doing with it."""
    try:
        connection = await asyncio.wait_for(network.connect(host, port), CONNECT_SECONDS)
    except OSError:
        hint = "Check its name and port, and that it is running."
        raise BlockError(f"{host}:{port} could not be reached.", hint=hint) from None
    connection.settimeout(SILENCE_SECONDS)
    # TLS takes over the socket that it is given, so a copy stays here to end a cancelled talk.
    with connection, connection.dup() as copy:
        try:
            yield connection
        finally:
            with suppress(OSError):
                copy.shutdown(socket.SHUT_RDWR)
