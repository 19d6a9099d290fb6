"""A Windows or Samba share, over SMB 2 and 3."""

import asyncio
import errno
import logging
import posixpath
import shutil
import socket
import stat
import time
import uuid
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import IO, Any

import smbclient
from smbclient._io import SMBFileIO
from smbprotocol.connection import Connection
from smbprotocol.exceptions import (
    SMBAuthenticationError,
    SMBException,
    SMBLinkRedirectionError,
    SMBOSError,
)
from smbprotocol.file_info import FileAttributes
from smbprotocol.header import NtStatus
from smbprotocol.open import CreateOptions, FilePipePrinterAccessMask

from blocks.connections import Entry
from blocks.errors import BlockError
from blocks.network import Network
from blocks.services.sockets import SILENCE_SECONDS, UnreachableError, open_socket
from blocks.services.storage.paths import LeavesRootError, windows_name
from blocks.services.storage.renaming_store import RenamingStore, T, draft_beside

CHUNK = 1 << 20
NO_SUCH_SHARE = (NtStatus.STATUS_BAD_NETWORK_NAME, NtStatus.STATUS_NOT_FOUND)
HELD = (
    NtStatus.STATUS_OBJECT_NAME_COLLISION,
    NtStatus.STATUS_DELETE_PENDING,
    NtStatus.STATUS_SHARING_VIOLATION,
)
LOCK_SECONDS = 30
logging.getLogger("smbprotocol").setLevel(logging.CRITICAL)  # We report its failures ourselves.


class _OnOurSocket(Connection):  # type: ignore[misc]
    """The library has no argument for a socket, and would connect to the name by itself."""

    def __init__(self, host: str, port: int, given: socket.socket) -> None:
        self._given = given
        super().__init__(uuid.uuid4(), host, port)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "transport" and value is not None:
            self._given.settimeout(None)
            value._sock, value.connected = self._given, True
        super().__setattr__(name, value)


class _OneServer(dict[str, Any]):
    """The library's pool. It would open a missing connection past the allowed hosts."""

    def get(self, key: str, default: Any = None) -> Any:
        if key not in self:
            hint = "Make a connection to that server's share."
            raise BlockError(f"That folder is kept on another server, {key}.", hint=hint)
        if not self[key].transport.connected:
            raise ConnectionError("The server hung up")
        return self[key]


@asynccontextmanager
async def open_share(
    network: Network, host: str, port: int, share: str, username: str, password: str
) -> AsyncIterator["SmbStore"]:
    direct = replace(network, proxy="")  # A web proxy does not carry SMB.
    async with open_socket(direct, host, port) as given:
        connection = _OnOurSocket(host, port, given)
        pool = _OneServer({f"{host.lower()}:{port}": connection})
        options = {"port": port, "username": username, "password": password}
        options |= {"connection_cache": pool, "auth_protocol": "ntlm"}
        store = SmbStore(rf"\\{host}\{share}", options)
        try:
            await store.sign_in(connection, host)
            yield store
        finally:
            if connection.transport:
                await asyncio.to_thread(_hang_up, connection)


def _hang_up(connection: Any) -> None:
    with suppress(OSError, SMBException):
        connection.disconnect(close=False)


class SmbStore(RenamingStore):
    def __init__(self, root: str, options: dict[str, Any]) -> None:
        self.root, self.options = root, options

    def fitting(self, name: str) -> str:
        return windows_name(name)

    async def sign_in(self, connection: Any, host: str) -> None:
        try:
            await asyncio.to_thread(connection.connect, timeout=SILENCE_SECONDS)
            await asyncio.to_thread(smbclient.register_session, host, **self.options)
        except (SMBException, OSError) as error:
            status = getattr(error, "status", None)
            if isinstance(error, SMBAuthenticationError) or status == NtStatus.STATUS_LOGON_FAILURE:
                hint = r"A domain's account is written DOMAIN\name or name@domain."
                raise BlockError(f"{host} refused the username or password.", hint=hint) from None
            if status is None and not connection.dialect:  # It has not said a word.
                about_ports = "The server must speak SMB 2 or 3."
                raise UnreachableError(f"{host}:{connection.port}", "", about_ports) from None
            raise BlockError(f"{host} did not let us sign in over SMB 2 or 3: {error}") from None

    async def is_being_written(self, path: str) -> bool:
        """Windows gives a copy its full size at once, so only its lock tells."""

        def open_beside_no_writer() -> None:
            smbclient.open_file(self._place(path), "rb", share_access="r", **self.options).close()

        try:
            await self._in_thread(open_beside_no_writer)
        except OSError as error:
            return error.errno == errno.EBUSY
        return False

    async def _in_thread(self, work: Callable[..., T], *args: Any) -> T:
        try:
            return await super()._in_thread(work, *args)
        except SMBLinkRedirectionError:
            raise LeavesRootError(args[0] if args else "It") from None
        except SMBOSError as error:
            if error.ntstatus in NO_SUCH_SHARE:
                hint = "Check the share's name."
                raise BlockError(f"There is no share {self.root}.", hint=hint) from None
            if error.ntstatus == NtStatus.STATUS_SHARING_VIOLATION:
                raise OSError(errno.EBUSY, "Another program has the file open") from None
            is_denied = error.ntstatus == NtStatus.STATUS_ACCESS_DENIED
            raise OSError(errno.EACCES if is_denied else error.errno, error.strerror) from None
        except SMBException as error:
            raise OSError(str(error)) from None

    def _place(self, path: str) -> str:
        return "\\".join(filter(None, [self.root, *path.split("/")]))

    def _entries(self, folder: str) -> list[Entry]:
        found = []
        for entry in smbclient.scandir(self._place(folder), **self.options):
            facts = entry.smb_info
            is_folder = bool(facts.file_attributes & FileAttributes.FILE_ATTRIBUTE_DIRECTORY)
            modified = facts.last_write_time.replace(microsecond=0, tzinfo=UTC)
            path = posixpath.join(folder, entry.name)
            found.append(Entry(path, is_folder, facts.end_of_file, modified))
        return found

    def _entry(self, path: str) -> Entry:
        facts = smbclient.stat(self._place(path), **self.options)
        modified = datetime.fromtimestamp(facts.st_mtime_ns // 10**9, UTC)
        return Entry(path, stat.S_ISDIR(facts.st_mode), facts.st_size, modified)

    def _read(self, path: str, into: IO[bytes]) -> None:
        with smbclient.open_file(self._place(path), "rb", share_access="rwd", **self.options) as it:
            shutil.copyfileobj(it, into, CHUNK)

    def _write(self, path: str, content: bytes) -> None:
        with smbclient.open_file(self._place(path), "wb", **self.options) as file:
            file.write(content)

    def _rename(self, path: str, to: str, replace: bool) -> None:
        rename = smbclient.replace if replace else smbclient.rename
        with self._name_locked(to):
            rename(self._place(path), self._place(to), **self.options)

    @contextmanager
    def _name_locked(self, path: str) -> Iterator[None]:
        """Samba looks whether a name is free and then renames, so two sessions can both take it.
        Only one can create a file, and the server deletes this one even if we die."""
        lock = draft_beside(path, posixpath.basename(path).casefold())
        deadline = time.monotonic() + LOCK_SECONDS
        while not (held := self._create_lock(lock)):
            if time.monotonic() > deadline:
                hint = f'Try again. If it stays so, delete "{lock}".'
                raise BlockError(f'The name "{path}" is locked.', hint=hint)
            time.sleep(0.05)
        with closing(held):
            yield

    def _create_lock(self, path: str) -> Any:
        """None if it is there."""
        file = SMBFileIO(
            self._place(path),
            "xb",
            desired_access=FilePipePrinterAccessMask.DELETE,
            create_options=CreateOptions.FILE_DELETE_ON_CLOSE,
            **self.options,
        )
        try:
            file.open()
        except SMBOSError as error:
            if error.ntstatus in HELD:
                return None
            raise
        return file

    def _remove(self, path: str) -> None:
        smbclient.remove(self._place(path), **self.options)

    def _mkdir(self, folder: str) -> None:
        smbclient.mkdir(self._place(folder), **self.options)
