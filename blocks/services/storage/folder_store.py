"""A folder on the worker's own machine."""

import errno
import os
import posixpath
import shutil
import stat
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from blocks.connections import Entry
from blocks.services.storage.paths import LeavesRootError
from blocks.services.storage.renaming_store import RenamingStore

NO_HARD_LINKS = (errno.EPERM, errno.ENOTSUP, errno.ENOSYS)


class FolderStore(RenamingStore):
    def __init__(self, root: Path) -> None:
        self.root = root

    def _place(self, path: str) -> Path:
        place = self.root / path
        if not Path(os.path.realpath(place)).is_relative_to(self.root):
            raise LeavesRootError(path)
        return place

    def _entries(self, folder: str) -> list[Entry]:
        found = []
        for place in self._place(folder).iterdir():
            with suppress(FileNotFoundError, LeavesRootError):
                found.append(self._entry(posixpath.join(folder, place.name)))
        return found

    def _entry(self, path: str) -> Entry:
        facts = self._place(path).stat()
        is_folder = stat.S_ISDIR(facts.st_mode)
        if not (is_folder or stat.S_ISREG(facts.st_mode)):  # Reading a pipe would never end.
            raise FileNotFoundError
        return Entry(path, is_folder, facts.st_size, datetime.fromtimestamp(facts.st_mtime, UTC))

    def _read(self, path: str, into: IO[bytes]) -> None:
        self._entry(path)
        with self._place(path).open("rb") as file:
            shutil.copyfileobj(file, into)

    def _write(self, path: str, content: bytes) -> None:
        with self._place(path).open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        _sync(self._place(path).parent)

    def _rename(self, path: str, to: str, replace: bool) -> None:
        old, new = self._place(path), self._place(to)
        if replace:
            with suppress(FileNotFoundError):
                shutil.copymode(new, old)
            old.replace(new)
        else:
            _rename_unless_taken(old, new)
        _sync(new.parent)

    def _remove(self, path: str) -> None:
        self._place(path).unlink()

    def _mkdir(self, folder: str) -> None:
        self._place(folder).mkdir()


def _rename_unless_taken(old: Path, new: Path) -> None:
    """A rename replaces what it finds, and a link does not."""
    try:
        os.link(old, new, follow_symlinks=False)
    except FileExistsError:
        # A crash between the two steps leaves one file under both names.
        if not (os.path.samestat(old.lstat(), new.lstat()) and old.lstat().st_nlink > 1):
            raise
    except OSError as error:
        if error.errno not in NO_HARD_LINKS:  # A mounted share often has none.
            raise
        if os.path.lexists(new):
            raise FileExistsError from None
        old.rename(new)
        return
    try:
        old.unlink()
    except OSError:  # Another run has moved it first, or it may not be moved.
        if new.lstat().st_nlink > 1:  # Or it was moved to this very name, which is its last.
            new.unlink()
        raise


def _sync(folder: Path) -> None:
    """The name is on the disk before the journal says so."""
    with suppress(OSError):  # Not every file system can.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
