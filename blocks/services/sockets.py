"""Runs a library that blocks, on a connection to an address that was checked."""

import asyncio
import errno
import socket
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

from blocks.errors import BlockError
from blocks.network import Network

T = TypeVar("T")
CONNECT_SECONDS = 20
SILENCE_SECONDS = 60
NO_WAY_THERE = (errno.EHOSTUNREACH, errno.ENETUNREACH, errno.EHOSTDOWN, errno.ENETDOWN)


class UnreachableError(BlockError):
    """The server has refused nothing, so the account is not in question."""

    def __init__(self, server: str, said: str = "", about_ports: str = "") -> None:
        super().__init__(
            f"{server} could not be reached." + (f" It said: {said}" if said else ""),
            hint="It may be down, so try again later. If it has never worked, check its name and "
            f"port. {about_ports}",
        )


def is_silence(error: BaseException | None) -> bool:
    """Whether nobody answered or the server hung up, however a library has wrapped that."""
    if error is None:
        return False
    if isinstance(error, ConnectionError | TimeoutError | EOFError | ssl.SSLEOFError):
        return True
    if isinstance(error, OSError) and error.errno in NO_WAY_THERE:
        return True
    return is_silence(error.__cause__)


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
        raise UnreachableError(f"{host}:{port}") from None
    connection.settimeout(SILENCE_SECONDS)
    # TLS takes over the socket that it is given, so a copy stays here to end a cancelled talk.
    with connection, connection.dup() as copy:
        try:
            yield connection
        finally:
            with suppress(OSError):
                copy.shutdown(socket.SHUT_RDWR)
