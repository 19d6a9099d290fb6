"""One look at a trigger's source: the context that its type is given."""

import asyncio
import hashlib
import io
import logging
import traceback
from collections.abc import AsyncIterator, Iterable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage

from accounts.credentials import credential_names, find_credential
from accounts.installation import current_settings
from accounts.links import Opener
from accounts.workspaces import within
from blocks.connections import C
from blocks.context import File, T
from blocks.errors import BlockError
from blocks.secrets import Secrets
from blocks.services.shared import close_shared
from blocks.triggers import TriggerContext
from runs import storage
from runs.engine import database
from runs.models import Artifact, TriggerItem
from runs.tables.columns import columns_of, named_cells
from runs.tables.saving import table_named

BATCH = 500
logger = logging.getLogger(__name__)


def digest_of(item_id: str) -> str:
    return hashlib.sha256(item_id.encode(errors="backslashreplace")).hexdigest()


class Look(TriggerContext):
    def __init__(self, workspace_id: int, trigger_id: str = "", skips_existing: bool = False):
        """With no `trigger_id`, nothing has been seen."""
        self.workspace_id, self.trigger_id = workspace_id, trigger_id
        self.skips_existing, self.settings = skips_existing, current_settings()
        self.secrets = Secrets(
            {},
            partial(database.read_now, within, workspace_id, find_credential),
            partial(database.read_now, within, workspace_id, credential_names),
        )
        network = self.settings.network()
        self._opener = Opener(workspace_id, network, self.secrets, database.write)
        self._open = AsyncExitStack()
        self._files: list[Artifact] = []
        self.has_recognised = False

    @asynccontextmanager
    async def under_way(self) -> AsyncIterator[None]:
        """In an event loop of its own. Every failure leaves it as a masked `BlockError`."""
        try:
            async with self._open:
                yield
        except Exception as error:
            raise self.explained(error) from None
        finally:
            discard(self.take_files())
            await close_shared()

    def explained(self, error: Exception) -> BlockError:
        if isinstance(error, BlockError):
            return BlockError(self.secrets.mask(str(error)), retryable=error.retryable)
        if isinstance(error, TimeoutError):
            return BlockError("There was no answer in time.")
        trace = self.secrets.mask("".join(traceback.format_exception(error)))
        logger.error("The trigger %s failed:\n%s", self.trigger_id, trace)
        return BlockError(f"Something unexpected went wrong: {self.secrets.mask(str(error))[:500]}")

    def take_files(self) -> list[Artifact]:
        """Those stored since the last call. Their rows are not saved yet."""
        files, self._files = self._files, []
        return files

    async def connection(self, name: str | None, offer: type[C]) -> C:
        return await self._opener.open(name, offer)

    async def keep_open(self, resource: AbstractAsyncContextManager[T]) -> T:
        return await self._open.enter_async_context(resource)

    async def unseen(self, ids: Iterable[str]) -> set[str]:
        by_digest = {digest_of(item_id): item_id for item_id in ids}
        digests = list(by_digest)
        for start in range(0, len(digests), BATCH):
            seen = await database.read(self._seen_among, digests[start : start + BATCH])
            for digest, is_waiting in seen:
                del by_digest[digest]
                self.has_recognised |= not is_waiting
        return set(by_digest.values())

    def _seen_among(self, digests: list[str]) -> list[tuple[str, bool]]:
        seen = TriggerItem.objects.filter(trigger_id=self.trigger_id, digest__in=digests)
        return list(seen.values_list("digest", "is_waiting"))

    async def table_rows(self, name: str, after: int, limit: int) -> dict[int, dict[str, Any]]:
        def read() -> dict[int, dict[str, Any]]:
            if not (table := table_named(name)):
                return {}  # Its first row will make it.
            rows = table.rows.filter(id__gt=after).order_by("id").values_list("id", "cells")
            columns = columns_of(table)
            return {number: named_cells(columns, cells) for number, cells in rows[:limit]}

        return await database.read(within, self.workspace_id, read)

    async def save_file(self, filename: str, content: bytes | Path) -> File:
        def write() -> Artifact:
            with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as file:
                owner = {"artifact_type": "upload", "workspace_id": self.workspace_id}
                return storage.store(file, self.secrets.mask(filename), None, **owner)

        self._files.append(artifact := await asyncio.to_thread(write))
        return artifact.as_file(self.settings.url)


def discard(files: list[Artifact]) -> None:
    """Files that got no run."""
    for file in files:
        default_storage.delete(file.key)


def give_to_run(files: list[Artifact], run_id: str) -> None:
    """In the transaction that then saves the run."""
    for file in files:
        file.run_id = run_id
    Artifact.objects.bulk_create(files)
