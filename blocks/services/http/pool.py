"""Connections that all runs of a worker share, each opened to an address that was checked."""

import asyncio
import logging
from collections.abc import Iterable
from typing import Any

import httpcore2
import httpx2

from blocks.network import SECONDS_PER_ADDRESS, Allowed, Network
from blocks.services.shared import shared

KEEP_ALIVE = 4  # Many servers hang up after five seconds, and a POST must not race that.

logging.getLogger("httpx2").setLevel(logging.WARNING)  # It logs addresses, which may hold keys.


class _CheckedBackend(httpcore2.AnyIOBackend):
    def __init__(self, network: Network) -> None:
        self.network = network

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore2.AsyncNetworkStream:
        *first, last = await self.network.resolve(host, port)
        for address in first:
            try:
                return await super().connect_tcp(address, port, SECONDS_PER_ADDRESS)
            except (httpcore2.ConnectError, httpcore2.ConnectTimeout):
                continue
        return await super().connect_tcp(last, port, timeout)


class CheckedTransport(httpx2.AsyncHTTPTransport):
    def __init__(self, network: Network) -> None:
        # httpx has no argument for the backend, so its private pool is made here.
        # tests/structure/test_private_hooks.py fails if that changes.
        self._pool = httpcore2.AsyncConnectionPool(
            ssl_context=httpx2.create_ssl_context(),
            max_connections=None,
            max_keepalive_connections=50,
            keepalive_expiry=KEEP_ALIVE,
            network_backend=_CheckedBackend(network),
        )


class Pools:
    """A pool per list of allowed hosts, so that no run inherits another's permission."""

    def __init__(self) -> None:
        self.transports: dict[tuple[Allowed, ...], CheckedTransport] = {}

    async def close(self) -> None:
        await asyncio.gather(*(transport.aclose() for transport in self.transports.values()))


def client_for(network: Network) -> httpx2.AsyncClient:
    """A client with cookies of its own on the shared connections. Do not close it."""
    transports = shared(Pools).transports
    if network.allowed not in transports:
        transports[network.allowed] = CheckedTransport(network)
    return httpx2.AsyncClient(
        transport=transports[network.allowed],
        trust_env=False,
        headers={"User-Agent": "Blockwright"},
    )
