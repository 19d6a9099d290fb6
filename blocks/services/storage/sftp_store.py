"""An SFTP server, which must show the host key that is expected of it."""

import asyncio
import io
import posixpath
import stat
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO, Any

import paramiko
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization

from blocks.connections import Entry
from blocks.errors import BlockError
from blocks.network import Network
from blocks.services.sockets import SILENCE_SECONDS, UnreachableError, is_silence, open_socket
from blocks.services.storage.paths import LeavesRootError
from blocks.services.storage.renaming_store import RenamingStore, T

SIGN_INS_AT_ONCE = 3  # To one server. OpenSSH begins to hang up at 10, from all workers together.
UNREADABLE = "\N{REPLACEMENT CHARACTER}"
_sign_ins: dict[str, threading.Semaphore] = {}


@dataclass(frozen=True)
class Account:
    host: str
    port: int
    username: str
    password: str
    private_key: str
    passphrase: str
    host_key: str  # The key or its fingerprint. Empty: any.
    host_key_field: str  # Where a person would put another.

    def __str__(self) -> str:
        return f"sftp://{self.host}:{self.port}"


@asynccontextmanager
async def open_sftp(
    network: Network,
    account: Account,
    root: str,
    *,
    follows_links: bool = False,
    pin: Callable[[str], Awaitable[str]] | None = None,
) -> AsyncIterator["SftpStore"]:
    """`pin` is given the fingerprint that was shown, and gives the one that is expected."""
    async with AsyncExitStack() as opened:
        async with _turn_to_sign_in(account):
            socket = open_socket(network, account.host, account.port)
            connection = await opened.enter_async_context(socket)
            transport = opened.enter_context(paramiko.Transport(connection))
            try:
                _prefer_kind_of(account.host_key, transport)
                await asyncio.to_thread(transport.start_client, timeout=SILENCE_SECONDS)
                key = transport.get_remote_server_key()
                expected = account.host_key or (await pin(key.fingerprint) if pin else "")
                _check_host_key(account, key, expected)
                client = await asyncio.to_thread(_sign_in, transport, account)
            except paramiko.AuthenticationException:
                if not transport.is_active():  # Paramiko raises the same for a lost connection.
                    hint = "Try again later. If it stays so, check the credential."
                    raise BlockError(f"{account} hung up during the sign-in.", hint=hint) from None
                message = f"{account} refused the username, password or key."
                raise BlockError(message, hint="Check the credential.") from None
            except (paramiko.SSHException, OSError, EOFError) as error:
                if is_silence(error) or not transport.remote_version:
                    raise UnreachableError(str(account)) from None
                raise BlockError(f"{account} did not open SFTP: {error}") from None
        store = SftpStore(client, key.fingerprint, follows_links)
        await store.enter(root)
        yield store


@asynccontextmanager
async def _turn_to_sign_in(account: Account) -> AsyncIterator[None]:
    """Triggers have event loops of their own, so asyncio's semaphore would not do."""
    turns = _sign_ins.setdefault(str(account), threading.Semaphore(SIGN_INS_AT_ONCE))
    while not turns.acquire(blocking=False):
        await asyncio.sleep(0.05)
    try:
        yield
    finally:
        turns.release()


def read_private_key(text: str, passphrase: str) -> paramiko.PKey:
    """Raises `ValueError`. Paramiko cannot read PKCS#8, so it gets each key in OpenSSH's form."""
    is_openssh = "OPENSSH PRIVATE KEY" in text
    load = serialization.load_ssh_private_key if is_openssh else serialization.load_pem_private_key
    # A passphrase for a key that has none is refused by the library, and harms nobody.
    for password in (passphrase.encode() or None, None):
        with suppress(ValueError, TypeError, UnsupportedAlgorithm):
            form = (serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH)
            key = load(f"{text.strip()}\n".encode(), password)
            plain = key.private_bytes(*form, serialization.NoEncryption()).decode()
            kind = key.public_key().public_bytes(
                serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH
            )
            for cls in (paramiko.Ed25519Key, paramiko.ECDSAKey, paramiko.RSAKey):
                if kind.split()[0].decode() in cls.identifiers():
                    return cls.from_private_key(io.StringIO(plain))
    raise ValueError(
        "The private key cannot be read. Give all of its lines, and its passphrase if it has "
        "one. PuTTYgen can export a .ppk file as an OpenSSH key."
    )


def _prefer_kind_of(expected: str, transport: paramiko.Transport) -> None:
    """A server has several keys, and shows the one of the kind that we ask for first."""
    words = set(expected.replace("ssh-rsa", "rsa-sha2-512 rsa-sha2-256").split())
    options = transport.get_security_options()
    options.key_types = sorted(options.key_types, key=lambda kind: kind not in words)


def _check_host_key(account: Account, key: paramiko.PKey, expected: str) -> None:
    if expected and not {key.fingerprint, key.get_base64()} & set(expected.split()):
        raise BlockError(
            f"{account} showed the host key {key.fingerprint}, which is not the one expected. "
            "Nothing was sent.",
            hint=f"If the server's owner confirms it, put it in {account.host_key_field}.",
            retryable=False,
        )


def _sign_in(transport: paramiko.Transport, account: Account) -> paramiko.SFTPClient:
    if account.private_key:
        try:
            key = read_private_key(account.private_key, account.passphrase)
        except ValueError as error:
            raise BlockError(str(error), retryable=False) from None
        transport.auth_publickey(account.username, key)
    if not transport.is_authenticated():  # Some servers want a password as well as the key.
        transport.auth_password(account.username, account.password)
    client = _Client.from_transport(transport)
    assert client
    channel = client.get_channel()
    assert channel
    channel.settimeout(SILENCE_SECONDS)  # Paramiko discards the socket's own.
    return client


class _Reply(paramiko.Message):
    def get_text(self) -> str:
        return self.get_string().decode(errors="replace")


class _Client(paramiko.SFTPClient):
    """Paramiko's own lists no part of a folder in which one name is not UTF-8."""

    def _request(self, *args: Any) -> tuple[int, paramiko.Message]:
        kind, reply = super()._request(*args)  # type: ignore[misc]
        return kind, _Reply(reply.get_remainder())


class SftpStore(RenamingStore):
    def __init__(self, client: paramiko.SFTPClient, host_key: str, follows_links: bool) -> None:
        self.client, self.host_key, self.follows_links = client, host_key, follows_links
        self.root = "/"
        self._checked: set[str] = set()  # Paths that are there, and stay in the root.

    async def enter(self, root: str) -> None:
        self.root = await self._in_thread(self.client.normalize, root)

    def full(self, path: str) -> str:
        return posixpath.join(self.root, path)

    async def _in_thread(self, work: Callable[..., T], *args: Any) -> T:
        try:
            return await super()._in_thread(work, *args)
        except (paramiko.SSHException, paramiko.SFTPError, EOFError) as error:
            raise ConnectionError(str(error) or "The server hung up") from None

    def _refuse_unreadable_name(self, path: str) -> None:
        """It is listed, but cannot be reached by the name that it is listed under."""
        folder, name = posixpath.split(place := self.full(path))
        with suppress(FileNotFoundError):
            if UNREADABLE in name and not self._has(place) and name in self.client.listdir(folder):
                message = f'The name "{name}" on the SFTP server is not in UTF-8.'
                raise BlockError(message, hint="Rename it there, or move it away.")

    def _place(self, path: str) -> str:
        self._refuse_unreadable_name(path)
        if path and not self.follows_links and path not in self._checked:
            self._place(posixpath.dirname(path))
            with suppress(FileNotFoundError):
                if stat.S_ISLNK(self.client.lstat(self.full(path)).st_mode or 0):
                    target = self.client.normalize(self.full(path))
                    # A server that gives the link's own path has not said where it leads.
                    is_inside = f"{target}/".startswith(self.full(""))
                    if target == self.full(path) or not is_inside:
                        raise LeavesRootError(path)
                self._checked.add(path)
        return self.full(path)

    def _entries(self, folder: str) -> list[Entry]:
        found = []
        for facts in self.client.listdir_attr(self._place(folder)):
            path, is_link = posixpath.join(folder, facts.filename), stat.S_ISLNK(facts.st_mode or 0)
            with suppress(FileNotFoundError, LeavesRootError):
                is_followed = is_link and UNREADABLE not in facts.filename
                found.append(self._entry(path) if is_followed else _entry_from(path, facts))
        return found

    def _entry(self, path: str) -> Entry:
        return _entry_from(path, self.client.stat(self._place(path)))

    def _read(self, path: str, into: IO[bytes]) -> None:
        self.client.getfo(self._place(path), into, max_concurrent_prefetch_requests=64)

    def _write(self, path: str, content: bytes) -> None:
        self.client.putfo(io.BytesIO(content), self._place(path), confirm=False)

    def _rename(self, path: str, to: str, replace: bool) -> None:
        old, new = self._place(path), self._place(to)
        if not self._has(new):
            try:
                self.client.rename(old, new)
                return
            except OSError:  # SFTP has no code for "it is there".
                if not (self._has(new) and self._has(old)):
                    raise
        if not replace:
            raise FileExistsError
        try:
            self.client.posix_rename(old, new)
        except OSError:  # Not every server has OpenSSH's rename, and the standard's cannot replace.
            self._replace_in_steps(old, new)

    def _replace_in_steps(self, draft: str, place: str) -> None:
        """The old file is only moved aside, until the new one stands under its name."""
        folder, name = posixpath.split(place)
        aside = posixpath.join(folder, f".{name}.old")
        with suppress(FileNotFoundError):
            self.client.remove(aside)
        self.client.rename(place, aside)
        try:
            self.client.rename(draft, place)
        except OSError:
            self.client.rename(aside, place)
            raise
        self.client.remove(aside)

    def _has(self, place: str) -> bool:
        try:
            self.client.lstat(place)
        except FileNotFoundError:
            return False
        return True

    def _remove(self, path: str) -> None:
        self.client.remove(self._place(path))

    def _mkdir(self, folder: str) -> None:
        self.client.mkdir(self._place(folder))


def _entry_from(path: str, facts: paramiko.SFTPAttributes) -> Entry:
    modified = None if facts.st_mtime is None else datetime.fromtimestamp(facts.st_mtime, UTC)
    return Entry(path, stat.S_ISDIR(facts.st_mode or 0), facts.st_size or 0, modified)
