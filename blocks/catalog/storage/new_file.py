import asyncio
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

from pydantic import Field, PrivateAttr

from blocks.connections import Choices, ConnectionName, Entry, FileStore, OffersFiles, Uses
from blocks.fields import Advanced
from blocks.services.files import scratch_file
from blocks.services.storage.paths import clean_path, explained, files_matching
from blocks.services.storage.transfers import download
from blocks.triggers import Arrival, Poll, Trigger, TriggerContext, TriggerSpec

UNFINISHED = (".part", ".partial", ".filepart", ".crdownload", ".tmp")
EMPTY_FOR = timedelta(minutes=1)  # A program may make its file long before it fills it.
LONG_AGO = datetime.min.replace(tzinfo=UTC)


class NewFile(Trigger):
    """Starts a run for each file that appears in a folder, once it has stopped growing."""

    spec = TriggerSpec("new_file", "A new file", "file-plus", position=20, gives="file")

    connection: Annotated[ConnectionName, Uses(OffersFiles)] = Field(title="Where")
    path: Annotated[str, Choices("folders")] = Field(
        "", title="Folder", description="Folders inside it are not watched."
    )
    pattern: str = Field("", title="Names like", description="Such as *.pdf, *.xml")
    quiet_seconds: Annotated[float, Advanced()] = Field(
        10, ge=0, le=600, title="Seconds for which it must not have changed"
    )
    _store: FileStore | None = PrivateAttr(None)

    def summary(self) -> str:
        return f"in {self.connection}/{self.path.strip('/')}".rstrip("/")

    async def poll(self, ctx: TriggerContext, cursor: Any) -> Poll:
        found = await self._listed(ctx)
        if ctx.skips_existing:
            return Poll(found)
        unseen = await ctx.unseen(it.id for it in found if not _may_yet_be_filled(it.data))
        if not unseen:
            return Poll()
        await asyncio.sleep(self.quiet_seconds)
        return Poll([it for it in await self._listed(ctx) if it.id in unseen])

    async def recent(self, ctx: TriggerContext) -> Arrival | None:
        found = await self._listed(ctx)
        return found[-1] if found else None

    async def value(self, ctx: TriggerContext, item: Arrival) -> Any:
        entry: Entry = item.data
        with scratch_file() as copy, explained(f'"{self.connection}"', entry.path):
            store = await self._opened(ctx)
            try:
                if await store.is_being_written(entry.path):
                    return None
                now = await store.find(entry.path)
                if not (now and now.size == entry.size and await download(store, now, copy)):
                    return None
            except FileNotFoundError:
                return None
            return {**await ctx.save_file(entry.name, copy), "path": entry.path}

    async def _listed(self, ctx: TriggerContext) -> list[Arrival]:
        """Oldest first. A file that is written again under its name is another item."""
        with explained(f'"{self.connection}"', self.path):
            store = await self._opened(ctx)
            folder = clean_path(store, self.path)
            if ctx.skips_existing and folder and not await store.find(folder):
                return []
            files = await files_matching(store, folder, self.pattern)
        files = [it for it in files if not self._is_unfinished(it)]
        files.sort(key=lambda it: it.modified_at or LONG_AGO)
        return [Arrival(f"{it.name} {it.size} {it.modified_at}", it.name, it) for it in files]

    def _is_unfinished(self, entry: Entry) -> bool:
        name, pattern = entry.name.lower(), self.pattern.lower()
        return any(name.endswith(ending) and ending not in pattern for ending in UNFINISHED)

    async def _opened(self, ctx: TriggerContext) -> FileStore:
        if self._store is None:
            connection = await ctx.connection(self.connection, OffersFiles)
            self._store = await ctx.keep_open(connection.files())
        return self._store


def _may_yet_be_filled(entry: Entry) -> bool:
    return not entry.size and datetime.now(UTC) - (entry.modified_at or LONG_AGO) < EMPTY_FOR
