"""Saves and moves files once, however often a block is begun.

Before each change, the block's checkpoint says what is about to happen. After a crash, or in a
retried run, a look at the store then shows whether it did.
"""

import hashlib
import io
import json
import posixpath
import re
from contextlib import AbstractAsyncContextManager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from blocks.connections import Entry, FileStore
from blocks.context import Context
from blocks.errors import BlockError
from blocks.services.storage.paths import has_ending, numbered
from blocks.services.storage.renaming_store import RenamingStore, draft_beside

IfExists = Literal["keep_both", "replace", "skip", "fail"]
MAX_FILE = 500_000_000


async def download(store: FileStore, entry: Entry, to: Path) -> bool:
    """False if the file changed while it was read."""
    if entry.size > MAX_FILE:
        message = f'"{entry.path}" is larger than the limit of {MAX_FILE // 10**6} MB.'
        raise BlockError(message, retryable=False)
    with to.open("wb") as into:
        await store.read(entry.path, into)
    after = await store.find(entry.path)
    return after is None or (after.size, after.modified_at) == (entry.size, entry.modified_at)


async def has_changed(store: FileStore, path: str, seen: dict[str, Any]) -> bool:
    """Since a trigger fetched the file, or since it was listed."""
    now = await store.find(path)
    if now is None or now.is_folder:
        return False
    if now.size != seen.get("file_size", now.size):
        return True
    if "checksum" in seen:
        await store.read(path, content := io.BytesIO())
        return bool(hashlib.sha256(content.getbuffer()).hexdigest() != seen["checksum"])
    if not (now.modified_at and seen.get("modified_at")):
        return False
    # Some stores list a time more exactly than they give it for one file.
    return abs(now.modified_at - datetime.fromisoformat(seen["modified_at"])).total_seconds() >= 1


class Transfers:
    def __init__(self, ctx: Context, store: FileStore) -> None:
        self.ctx, self.store = ctx, store
        before = ctx.checkpoint or {}
        self._done: dict[str, str] = dict(before.get("done", {}))  # The path, by change.
        self._begun: dict[str, Any] = before.get("begun") or {}
        self._counts: dict[str, int] = {}

    async def save(self, path: str, content: bytes, if_exists: IfExists) -> str | None:
        """The file's path, or None if it was skipped."""
        change = self._name_change(path, hashlib.sha256(content).hexdigest())
        if change in self._done:
            return self._done[change]
        begun = self._begun["path"] if self._begun.get("change") == change else None
        store = self.store
        async with self._turn_at(path):
            if isinstance(store, RenamingStore):
                saved = await self._save_by_draft(store, change, begun, path, content, if_exists)
            elif begun and await self._holds(begun, content):
                saved = begun
            else:
                saved = await self._save_whole(change, path, content, if_exists)
            return await self._finish(change, saved) if saved else None

    def _turn_at(self, path: str) -> AbstractAsyncContextManager[None]:
        """Not every store can take a name only if it is free: S3's copy and a mounted share's
        rename cannot. Two connections may lead to one place, so the turn goes by the path alone."""
        unnumbered = re.sub(r" \(\d+\)", "", path).casefold()
        name = hashlib.sha256(unnumbered.encode(errors="replace")).hexdigest()
        return self.ctx.lock(f"file {name}", "its turn at a file's name")

    async def _save_by_draft(
        self,
        store: RenamingStore,
        change: str,
        begun: str | None,
        path: str,
        content: bytes,
        if_exists: IfExists,
    ) -> str | None:
        """The draft is whole before anything is begun. So once it is gone, it has been renamed,
        even if some other program has since taken the file away."""
        draft = draft_beside(path, self.ctx.idempotency_key + change)
        if begun and not await store.find(draft):
            if not await store.find(begun):
                self.ctx.warn(f'"{begun}" was saved before an interruption, and has gone since.')
            return begun
        target = begun or await self._free_path(path, if_exists)
        if target and not begun:
            await store.write_draft(draft, content)
        try:
            while target:
                await self._begin(change, target)
                with suppress(FileExistsError):
                    await store.rename(draft, target, replace=if_exists == "replace")
                    return target
                target = await self._free_path(path, if_exists, taken=target)
        except (OSError, BlockError):
            with suppress(OSError, BlockError):
                await self._give_up(store, draft)
            raise
        await self._give_up(store, draft)
        return None

    async def _give_up(self, store: RenamingStore, draft: str) -> None:
        if await store.find(draft):
            await self._commit({})  # First, or the missing draft would pass for a saved file.
            await store.discard(draft)

    async def _save_whole(
        self, change: str, path: str, content: bytes, if_exists: IfExists
    ) -> str | None:
        target = await self._free_path(path, if_exists)
        while target:
            await self._begin(change, target)
            with suppress(FileExistsError):
                await self.store.write(target, content, replace=if_exists == "replace")
                return target
            await self._commit({})
            target = await self._free_path(path, if_exists, taken=target)
        return None

    async def move(self, path: str, to: str, if_exists: IfExists) -> str:
        change = self._name_change(path, to)
        if change not in self._done:
            wanted = await self.destination(path, to)
            async with self._turn_at(wanted):
                await self._finish(change, await self._move(change, path, wanted, if_exists))
        await self._leave_receipt(self._name_of(path, to), self._done[change])
        return self._done[change]

    async def _move(self, change: str, path: str, wanted: str, if_exists: IfExists) -> str:
        source = await self.store.find(path)
        begun = self._begun if self._begun.get("change") == change else {}
        # A file that stands there now may be a later one of the same name.
        if begun and begun["source"] != _version_of(source):
            if await self.store.find(begun["path"]):
                return str(begun["path"])
            begun = {}
        if source is None or source.is_folder:
            raise IsADirectoryError if source else FileNotFoundError
        if wanted == path:
            return path
        target = begun.get("path") or await self._free_path(wanted, if_exists)
        while True:
            assert target
            await self._begin(change, target, source=_version_of(source))
            with suppress(FileExistsError):
                await self.store.move(path, target)
                return target
            target = await self._free_path(wanted, if_exists, taken=target)

    async def _leave_receipt(self, move: str, target: str) -> None:
        """A retry does the blocks after a failure afresh, and gives them only their receipts."""
        with suppress(OSError, BlockError):  # The file is moved, whatever happens here.
            if moved := await self.store.find(target):
                receipt = f"{move} {json.dumps([target, _version_of(moved)])}"
                await self.ctx.save_checkpoint({"done": self._done, "receipts": [receipt]})

    async def moved_earlier(self, path: str, to: str) -> str | None:
        """Where an earlier try of this run has put the file, if the same one still stands there."""
        wanted = self._name_of(path, to)
        for receipt in reversed(self.ctx.kept.get("receipts", [])):
            move, _, facts = receipt.partition(" ")
            if move == wanted:
                target, version = json.loads(facts)
                if _version_of(await self.store.find(target)) == version:
                    return str(target)
        return None

    async def destination(self, path: str, to: str) -> str:
        """`to` is the new path, or a folder: one that is there, or that lacks a file's ending."""
        name, is_folder = posixpath.basename(path), to.endswith("/") or not to
        if not is_folder:
            found = await self.store.find(to)
            lacks_ending = has_ending(name) and not has_ending(to)
            is_folder = found.is_folder if found else lacks_ending
        return posixpath.join(to, name) if is_folder else to

    async def _free_path(self, path: str, if_exists: IfExists, taken: str = "") -> str | None:
        """`taken` is one that the store has just refused, whatever `find` says of it."""
        names = numbered(path)
        if taken and if_exists == "keep_both":
            next(name for name in names if name == taken)
        for name in names:
            found = await self.store.find(name)
            if not (found or name == taken):
                return name
            if if_exists == "skip":
                break
            if if_exists == "replace" and not (taken or (found and found.is_folder)):
                return name
            if if_exists != "keep_both":
                raise BlockError(f'"{name}" is there already.', retryable=False)
        return None

    async def _holds(self, path: str, content: bytes) -> bool:
        if not await self.store.find(path):
            return False
        await self.store.read(path, found := io.BytesIO())
        return found.getvalue() == content

    def _name_of(self, *parts: str) -> str:
        text = "\n".join([str(self.ctx.data.get("connection")), *parts])
        return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]

    def _name_change(self, *parts: str) -> str:
        """Two like files in one list are two changes."""
        name = self._name_of(*parts)
        self._counts[name] = self._counts.get(name, 0) + 1
        return f"{name}-{self._counts[name]}"

    async def _begin(self, change: str, path: str, **more: Any) -> None:
        self.ctx.leave_footprint("outside")
        await self._commit({"change": change, "path": path} | more)

    async def _commit(self, begun: dict[str, Any]) -> None:
        self._begun = begun
        state = {"done": self._done, "begun": begun}
        await self.ctx.save_checkpoint(state, in_doubt=True)
        # It is committed now. Left in doubt, a block that times out would be begun for ever.
        await self.ctx.save_checkpoint(state)

    async def _finish(self, change: str, path: str) -> str:
        self._done[change], self._begun = path, {}
        await self.ctx.save_checkpoint({"done": self._done})
        return path


def _version_of(entry: Entry | None) -> str:
    return f"{entry.size} {entry.modified_at}" if entry else ""
