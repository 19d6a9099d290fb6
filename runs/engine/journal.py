"""A run's journal: gathers what happened, and commits it in batches under the lease."""

import asyncio
import json
from collections.abc import Callable
from typing import Any, TypeVar

from django.db import transaction

from accounts.encryption import decrypt, encrypt
from blocks.errors import BlockError
from runs.engine import database, leases, rows
from runs.engine.rows import Row
from runs.engine.streams import Streams
from runs.models import Run, Segment

BATCH_SECONDS = 0.25
# After an effect: soon, since a crash before then raises a question, but late enough to share
# the commit that the next effect starts with.
PROMPT_SECONDS = 0.002
T = TypeVar("T")
Change = Callable[[], object]


class Journal:
    """Each batch holds all that had happened by one moment, so the journal is never ahead of
    itself: whatever a crash loses, it loses from the end."""

    def __init__(self, run: Run, on_broken: Callable[[], None]) -> None:
        self.run, self._on_broken = run, on_broken
        self.vault: dict[str, Any] = {"secrets": {}, "kept": {}}
        self.vault |= decrypt(run.vault) if run.vault else {}
        self.counts: Callable[[], dict[str, Any]] = dict  # Columns of the run to keep current.
        self.broken: Exception | None = None
        self._saved_vault = json.dumps(self.vault)
        self._rows: dict[str, Row] = {}
        self._changes: list[Change] = []
        self._streams = Streams(run.id)
        self._lock = asyncio.Lock()
        self._timer: asyncio.TimerHandle | None = None
        self._commits: set[asyncio.Task[None]] = set()

    def save(self, row: Row, *, promptly: bool = False) -> None:
        self._rows[row.path] = row
        self._schedule(promptly)

    def add(self, change: Change, *, promptly: bool = False) -> None:
        """Make a change in the next batch's transaction. It must be safe to repeat."""
        self._changes.append(change)
        self._schedule(promptly)

    async def flush(self, last: Change | None = None) -> None:
        """Commit all so far. With `last`, that ends the transaction, and the journal."""
        # A block's timeout must not tear a batch in half.
        await asyncio.shield(self._start_commit(last))
        if self.broken:
            raise asyncio.CancelledError

    async def write_now(self, work: Callable[..., T], *args: Any) -> T:
        """A fenced write that cannot wait for the next batch."""
        try:
            return await database.write(work, *args)
        except BlockError:
            raise
        except Exception as error:
            self.break_off(error)
            raise asyncio.CancelledError from error

    async def catch_up(self) -> None:
        """Wait for a batch under way, so that quick blocks cannot run far ahead of the disk."""
        async with self._lock:
            pass

    async def inside(self, parent: str, start: int = 0, end: int | None = None) -> list[Row]:
        return await self._read(rows.inside, parent, start, end)

    async def at(self, paths: list[str]) -> list[Row]:
        return await self._read(rows.at, paths) if paths else []

    async def _read(self, query: Callable[..., list[Row]], *args: Any) -> list[Row]:
        try:
            return await database.read(query, self.run.id, *args)
        except Exception as error:  # No block is to blame, so none may record it as its failure.
            self.break_off(error)
            raise asyncio.CancelledError from error

    def break_off(self, error: Exception) -> None:
        """Write nothing more. The lease lapses, and the run resumes from the last batch."""
        if not self.broken:
            self.broken = error
            self._on_broken()

    def _schedule(self, promptly: bool) -> None:
        if promptly and self._timer:
            self._timer.cancel()
        if promptly or not self._timer:
            delay = PROMPT_SECONDS if promptly else BATCH_SECONDS
            self._timer = asyncio.get_running_loop().call_later(delay, self._start_commit)

    def _start_commit(self, last: Change | None = None) -> asyncio.Task[None]:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        task = asyncio.create_task(self._commit(last))
        self._commits.add(task)
        task.add_done_callback(self._commits.discard)
        return task

    async def _commit(self, last: Change | None) -> None:
        async with self._lock:
            if self.broken or not (self._rows or self._changes or last):
                return
            columns = self.counts()
            # A block that is skipped is written anew each time that the run resumes.
            if any(it.is_finished and it.status != "skipped" for it in self._rows.values()):
                columns["crashes"] = self.run.crashes = 0
            if (vault := json.dumps(self.vault)) != self._saved_vault:
                columns["vault"], self._saved_vault = encrypt(self.vault), vault
            snapshots = [row.snapshot() for row in self._rows.values()]
            changes = [*self._changes, *([last] if last else [])]
            self._rows, self._changes = {}, []
            try:
                await database.write(self._write, columns, snapshots, changes)
            except Exception as error:
                self.break_off(error)

    def _write(
        self, columns: dict[str, Any], snapshots: list[list[Any]], changes: list[Change]
    ) -> None:
        streams = self._streams.for_batch()
        prepared = rows.prepare(self.run.id, snapshots, streams)
        with transaction.atomic():
            leases.fence(self.run, **columns)
            if streams.new_segments:
                Segment.objects.bulk_create(streams.new_segments, ignore_conflicts=True)
            rows.write(prepared)
            for change in changes:
                change()
        self._streams = streams
