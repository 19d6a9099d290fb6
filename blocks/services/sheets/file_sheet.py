"""An xlsx or CSV file among a connection's files. It is read, changed and replaced whole."""

import io
import posixpath
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial

from blocks.connections import FileStore, OffersFiles
from blocks.errors import BlockError, OutcomeUnknownError
from blocks.rows import Changes, Grid, Sheet
from blocks.services.documents.base import MAX_FILE, MB, UnreadableFileError
from blocks.services.documents.subprocess_reader import apart
from blocks.services.sheets.contents import ENDINGS, Source, changed, grid_in
from blocks.services.sheets.grid import SheetError
from blocks.services.storage.paths import clean_path, explained, folders_in


class FileSheet(Sheet):
    def __init__(
        self, connection: OffersFiles, path: str, sheet: str | None, header_row: int | None
    ) -> None:
        self.connection, self.path = connection, "/".join(folders_in(path))
        self.name = self.path.rpartition("/")[2]
        if not self.name.lower().endswith(ENDINGS):
            hint = 'Other kinds can be read with "Get a file" and "Read a file".'
            raise SheetError(f'Rows are kept in .xlsx and .csv files, and not in "{path}".', hint)
        self.source = Source(self.name, sheet, header_row)
        self.content: bytes | None = None

    async def read(self) -> Grid | None:
        async with self._store() as store:
            self.content = await self._fetch(store)
        try:
            return None if self.content is None else await apart(grid_in, self.content, self.source)
        except UnreadableFileError as error:
            raise SheetError(f'"{self.path}" cannot be read. {error}') from None

    async def prepare(self, changes: Changes) -> Callable[[], Awaitable[str]]:
        try:
            content, note, self.warnings = await apart(changed, self.content, self.source, changes)
        except (SheetError, UnreadableFileError) as error:
            raise SheetError(f'"{self.path}" was not changed. {error}') from None
        return partial(self._replace, content, note)

    async def _replace(self, content: bytes, note: str) -> str:
        async with self._store() as store:
            await self._require_closed(store)
            if await self._fetch(store) != self.content:
                message = f'Someone else has just changed "{self.path}", so nothing was saved.'
                raise BlockError(message, hint="Retry the run.")
            try:
                await store.write(self.path, content, replace=self.content is not None)
                return note
            except (PermissionError, FileExistsError):
                raise
            except (BlockError, OSError) as error:
                failure = error
        # The answer may have been lost, and not the file.
        now: bytes | bool | None = False
        with suppress(BlockError):
            async with self._store() as store:
                now = await self._fetch(store)
        if now == content:
            return note
        is_untouched = now == self.content and not isinstance(failure, OutcomeUnknownError)
        kind = BlockError if is_untouched else OutcomeUnknownError
        raise kind(f'"{self.path}" could not be saved: {failure}')

    async def _require_closed(self, store: FileStore) -> None:
        """Whoever has it open would save over our rows."""
        folder, name = posixpath.split(self.path)
        for mark in (f"~${name}", f".~lock.{name}#"):
            if await store.find(posixpath.join(folder, mark)):
                raise BlockError(
                    f'Someone has "{self.path}" open, so nothing was saved.',
                    hint=f'Close it and retry the run. If nobody has, delete "{mark}" beside it.',
                )

    async def _fetch(self, store: FileStore) -> bytes | None:
        if not (entry := await store.find(self.path)):
            return None
        if entry.is_folder or entry.size > MAX_FILE:
            raise SheetError(f'"{self.path}" is a folder, or larger than {MAX_FILE // MB} MB.')
        await store.read(self.path, content := io.BytesIO())
        return content.getvalue()

    @asynccontextmanager
    async def _store(self) -> AsyncIterator[FileStore]:
        with explained(f'"{self.connection.link.name}"', self.path):
            async with self.connection.files() as store:
                self.path = clean_path(store, self.path)
                yield store
