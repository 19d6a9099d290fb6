"""How blocks reach a host: past the guard of private addresses, and through any proxy."""

import asyncio
import ipaddress
import re
import socket
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from urllib.parse import urlsplit

from blocks.errors import BlockError
from blocks.outbound_proxy import OutboundProxy, host_and_port

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
NAT64 = ipaddress.ip_network("64:ff9b::/96")
SECONDS_PER_ADDRESS = 5  # Before the next of a name's addresses is tried.
# A proxy may look up a name that this machine cannot, unless the name is a private one.
PRIVATE_ENDINGS = (".localhost", ".local", ".internal", ".lan", ".home.arpa")


class UnknownHostError(BlockError):
    def __init__(self, host: str) -> None:
        hint = "Check the spelling, and that this machine is online."
        super().__init__(f'No server named "{host}" was found.', hint=hint)


class HostRefusedError(BlockError):
    def __init__(self, host: str, port: int) -> None:
        place = host_and_port(host, port)
        super().__init__(
            f"{place} is a private address, which workflows may not reach.",
            hint=f'An admin can add "{place}" to the allowed hosts on the Settings page or in '
            "BLOCKWRIGHT_ALLOW_HOSTS; `blockwright run` takes --allow-host.",
            retryable=False,
        )


@dataclass(frozen=True)
class Allowed:
    """One entry of the allowed hosts: a name, an address or a range, with an optional port."""

    host: str | ipaddress.IPv4Network | ipaddress.IPv6Network
    port: int | None

    @classmethod
    def parse(cls, text: str) -> "Allowed":
        host, port = urlsplit(text).netloc if "://" in text else text, None
        before, _, after = host.rpartition(":")
        if after.isdecimal() and before and (":" not in before or "]" in before):
            host, port = before, int(after)
        host = host.replace("[", "").replace("]", "").lower()
        try:
            return cls(ipaddress.ip_network(host, strict=False), port)
        except ValueError:
            return cls(host, port)

    def covers(self, host: str, address: Address | None, port: int) -> bool:
        if isinstance(self.host, str):
            named = host == self.host
        else:
            named = address is not None and address in self.host
        return named and self.port in (None, port)

    def covers_domain(self, host: str, port: int) -> bool:
        is_below = host.endswith(f".{str(self.host).lstrip('*.')}")
        return (is_below or self.host == "*") and self.port in (None, port)


@dataclass(frozen=True)
class Network:
    allow_hosts: str
    proxy: str = field(default="", repr=False)
    no_proxy: str = ""

    async def resolve(self, host: str, port: int) -> list[str]:
        """The addresses at which a block may reach `host`, best first.

        Connect to these and not to the name, which could resolve differently a moment later.
        """
        host = host.strip("[]").lower()
        permitted = [
            str(address)
            for address in await _look_up(host)
            if _is_public(address) or self._allows(host, address, port)
        ]
        if not permitted:
            raise HostRefusedError(host, port)
        return permitted

    def _allows(self, host: str, address: Address | None, port: int) -> bool:
        return any(entry.covers(host, address, port) for entry in _entries(self.allow_hosts))

    async def check(self, host: str, port: int) -> None:
        """Raise the reason, if `host` may not or cannot be reached."""
        if not await self.proxy_for(host, port):
            await self.resolve(host, port)

    async def proxy_for(self, host: str, port: int) -> OutboundProxy | None:
        """The proxy to ask for `host`, once the guard has passed it. None: connect directly."""
        if not self.proxy.strip():
            return None
        host, proxy = host.strip("[]").lower(), OutboundProxy.parse(self.proxy.strip())
        try:
            address = ipaddress.ip_address((await self.resolve(host, port))[0])
        except UnknownHostError:
            address = None
            if not _is_public_name(host) and not self._allows(host, None, port):
                raise
        for entry in _entries(self.no_proxy):
            if entry.covers(host, address, port) or entry.covers_domain(host, port):
                return None
        # To a proxy on another machine, loopback would be that machine.
        is_elsewhere = proxy.host not in ("localhost", "127.0.0.1", "::1")
        return None if address and address.is_loopback and is_elsewhere else proxy

    async def connect(self, host: str, port: int) -> socket.socket:
        """A connection to `host`, for a library that takes a socket. Raises OSError."""
        if not (proxy := await self.proxy_for(host, port)):
            return await _connect_to_any(await self.resolve(host, port), port)
        connection, loop = await connect_to_proxy(proxy), asyncio.get_running_loop()
        send, receive = partial(loop.sock_sendall, connection), partial(loop.sock_recv, connection)
        try:
            await proxy.tunnel(host, port, send, receive)
        except BaseException:
            connection.close()
            raise
        return connection


@lru_cache(64)
def _entries(hosts: str) -> tuple[Allowed, ...]:
    return tuple(map(Allowed.parse, hosts.replace(",", " ").split()))


async def connect_to_proxy(proxy: OutboundProxy) -> socket.socket:
    try:
        return await _connect_to_any(list(map(str, await _look_up(proxy.host))), proxy.port)
    except (OSError, UnknownHostError):
        raise proxy.unreachable() from None


async def _connect_to_any(addresses: list[str], port: int) -> socket.socket:
    *first, last = addresses
    for address in first:
        with suppress(OSError):
            return await asyncio.wait_for(_connect(address, port), SECONDS_PER_ADDRESS)
    return await _connect(last, port)


async def _connect(address: str, port: int) -> socket.socket:
    connection = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET)
    try:
        connection.setblocking(False)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        await asyncio.get_running_loop().sock_connect(connection, (address, port))
    except BaseException:
        connection.close()
        raise
    return connection


async def _look_up(host: str) -> list[Address]:
    try:
        return [ipaddress.ip_address(host)]
    except ValueError:
        pass
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise UnknownHostError(host) from error
    return list(dict.fromkeys(ipaddress.ip_address(entry[4][0]) for entry in found))


def _is_public_name(host: str) -> bool:
    is_name = re.fullmatch(r"([\w-]{1,63}\.)+[^\W\d][\w-]{0,62}", host)
    return bool(is_name) and not host.endswith(PRIVATE_ENDINGS)


def _is_public(address: Address) -> bool:
    if isinstance(address, ipaddress.IPv6Address):
        # These forms carry an IPv4 address, which is where the packets end up.
        inner = address.ipv4_mapped or address.sixtofour
        if address in NAT64:
            inner = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF)
        if inner:
            return _is_public(inner)
    return address.is_global and not address.is_multicast
