"""Connections that all runs of a worker share, each opened to an address that was checked."""

import asyncio
import logging
from collections.abc import Iterable
from functools import partial
from typing import Any

import httpcore2
import httpx2

from blocks.network import SECONDS_PER_ADDRESS, Network
from blocks.outbound_proxy import OutboundProxy
from blocks.services.shared import shared
from blocks.services.tls import tls_context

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
        if proxy := await self.network.proxy_for(host, port):
            return await self._tunnel(proxy, host, port, timeout)
        *first, last = await self.network.resolve(host, port)
        for address in first:
            try:
                return await super().connect_tcp(address, port, SECONDS_PER_ADDRESS)
            except (httpcore2.ConnectError, httpcore2.ConnectTimeout):
                continue
        return await super().connect_tcp(last, port, timeout)

    async def _tunnel(
        self, proxy: OutboundProxy, host: str, port: int, timeout: float | None
    ) -> httpcore2.AsyncNetworkStream:
        """Not httpcore's own tunnel, whose CONNECT would count as a request that was sent."""
        try:
            stream = await super().connect_tcp(proxy.host, proxy.port, timeout)
        except (httpcore2.ConnectError, httpcore2.ConnectTimeout):
            raise proxy.unreachable() from None
        try:
            await proxy.tunnel(host, port, stream.write, partial(stream.read, timeout=timeout))
        except BaseException:
            await stream.aclose()
            raise
        return stream


class CheckedTransport(httpx2.AsyncHTTPTransport):
    def __init__(self, network: Network) -> None:
        self._network = network
        self._forwarding: httpx2.AsyncHTTPTransport | None = None
        # httpx has no argument for the backend, so its private pool is made here.
        # tests/structure/test_private_hooks.py fails if that changes.
        self._pool = httpcore2.AsyncConnectionPool(
            ssl_context=tls_context(),
            max_connections=None,
            max_keepalive_connections=50,
            keepalive_expiry=KEEP_ALIVE,
            network_backend=_CheckedBackend(network),
        )

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        url = request.url
        # Most proxies tunnel only TLS, and want plain requests handed to them.
        if url.scheme == "http" and (
            proxy := await self._network.proxy_for(url.host, url.port or 80)
        ):
            return await self._forward(proxy, request)
        return await super().handle_async_request(request)

    async def _forward(self, proxy: OutboundProxy, request: httpx2.Request) -> httpx2.Response:
        self._forwarding = self._forwarding or httpx2.AsyncHTTPTransport(
            proxy=httpx2.Proxy(f"http://{proxy}", headers=proxy.headers),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
        )
        try:
            return await self._forwarding.handle_async_request(request)
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            raise proxy.unreachable() from None


class Pools:
    """A pool per list of allowed hosts and proxy, so that no run inherits another's permission."""

    def __init__(self) -> None:
        self.transports: dict[Network, CheckedTransport] = {}

    async def close(self) -> None:
        await asyncio.gather(*(transport.aclose() for transport in self.transports.values()))


def client_for(network: Network) -> httpx2.AsyncClient:
    """A client with cookies of its own on the shared connections. Do not close it."""
    transports = shared(Pools).transports
    if network not in transports:
        transports[network] = CheckedTransport(network)
    return httpx2.AsyncClient(
        transport=transports[network],
        trust_env=False,
        headers={"User-Agent": "Blockwright"},
    )
