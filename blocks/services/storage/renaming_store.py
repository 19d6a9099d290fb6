"""A store with real folders and a rename, whose library blocks: a disk, a share or SFTP."""

import asyncio
import errno
import hashlib
import posixpath
from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from secrets import token_hex
from typing import IO, Any, TypeVar

from blocks.connections import Entry, FileStore
from blocks.errors import BlockError

T = TypeVar("T")


def draft_beside(path: str, seed: str) -> str:
    name = hashlib.sha256(seed.encode(errors="replace")).hexdigest()[:24]
    return posixpath.join(posixpath.dirname(path), f".blockwright-{name}.part")


class RenamingStore(FileStore):
    """A file is written as a hidden draft and then renamed, so nobody sees half of it."""

    async def entries(self, folder: str) -> list[Entry]:
        return await self._in_thread(self._entries, folder)

    async def find(self, path: str) -> Entry | None:
        try:
            return await self._in_thread(self._entry, path)
        except FileNotFoundError:
            return None

    async def read(self, path: str, into: IO[bytes]) -> None:
        await self._in_thread(self._read, path, into)

    async def write(self, path: str, content: bytes, *, replace: bool) -> None:
        draft = draft_beside(path, token_hex())
        await self.write_draft(draft, content)
        try:
            await self.rename(draft, path, replace=replace)
        except (OSError, BlockError):
            await self.discard(draft)
            raise

    async def move(self, path: str, to: str) -> None:
        await self._make_folder(posixpath.dirname(to))
        await self.rename(path, to, replace=False)

    async def write_draft(self, draft: str, content: bytes) -> None:
        await self._make_folder(posixpath.dirname(draft))
        try:
            await self._in_thread(self._write, draft, content)
            written = await self.find(draft)
            if written is None or written.size != len(content):
                raise OSError(errno.EIO, "Only a part of the file arrived")
        except (OSError, BlockError):
            await self.discard(draft)
            raise

    async def rename(self, path: str, to: str, *, replace: bool) -> None:
        await self._in_thread(self._rename, path, to, replace)

    async def discard(self, draft: str) -> None:
        with suppress(OSError, BlockError):
            await self._in_thread(self._remove, draft)

    async def _make_folder(self, folder: str) -> None:
        found = await self.find(folder)
        if found is None and folder:
            await self._make_folder(posixpath.dirname(folder))
            try:
                return await self._in_thread(self._mkdir, folder)
            except OSError:  # Another run may just have made it.
                if not (found := await self.find(folder)):
                    raise
        if not (found and found.is_folder):
            raise NotADirectoryError if found else FileNotFoundError
        return None

    async def _in_thread(self, work: Callable[..., T], *args: Any) -> T:
        return await asyncio.to_thread(work, *args)

    @abstractmethod
    def _entries(self, folder: str) -> list[Entry]: ...

    @abstractmethod
    def _entry(self, path: str) -> Entry: ...

    @abstractmethod
    def _read(self, path: str, into: IO[bytes]) -> None: ...

    @abstractmethod
    def _write(self, path: str, content: bytes) -> None: ...

    @abstractmethod
    def _rename(self, path: str, to: str, replace: bool) -> None: ...

    @abstractmethod
    def _remove(self, path: str) -> None: ...

    @abstractmethod
    def _mkdir(self, folder: str) -> None: ...
