"""A run's files."""

import asyncio
import io
import os
from functools import partial
from pathlib import Path
from typing import Any

from django.db.models import QuerySet

from blocks.context import File
from blocks.errors import BlockError, did_you_mean
from runs import storage
from runs.engine import database
from runs.engine.journal import Journal
from runs.models import Artifact
from runs.models.artifact import STORED
from runs.uploads import shared_with


def load_downloads(run_id: str) -> list[Artifact]:
    return list(Artifact.objects.filter(run_id=run_id, artifact_type="download"))


class RunFiles:
    def __init__(self, journal: Journal, base_url: str, downloads: list[Artifact]) -> None:
        self.journal, self.base_url = journal, base_url
        self.downloads = [artifact.as_file(base_url) for artifact in downloads]  # `run.files`
        self._keys = {artifact.id: artifact.key for artifact in downloads}
        self._names = {artifact.filename.lower() for artifact in downloads}

    @property
    def _in_workspace(self) -> QuerySet[Artifact]:
        return Artifact.objects.filter(workspace=self.journal.run.workspace_id)

    async def store(self, filename: str, content: bytes | Path, **fields: Any) -> Artifact:
        """Put a file in storage. It is one of the run's once it is given to `keep`."""
        filename = storage.safe_filename(filename)
        if fields["artifact_type"] == "download":
            given, filename = filename, self._unused(filename)
            if filename != given:
                fields["details"] = fields.get("details", {}) | {"given_name": given}

        fields["workspace_id"] = self.journal.run.workspace_id

        def write() -> Artifact:
            with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as file:
                return storage.store(file, filename, self.journal.run.id, **fields)

        try:
            artifact = await asyncio.to_thread(write)
        except OSError as error:
            raise BlockError(
                f'"{filename}" could not be stored: {error.strerror or error}.',
                hint="Check the free space where Blockwright keeps its files.",
            ) from error
        self._keys[artifact.id] = artifact.key
        return artifact

    async def adopt(self, child_id: str, **fields: Any) -> list[Artifact]:
        """A child run's files as this run's too, once they are given to `keep`."""
        adopted = []
        for artifact in await database.read(load_downloads, child_id):
            filename, run_id = self._unused(artifact.filename), self.journal.run.id
            adopted.append(shared_with(artifact, run_id=run_id, filename=filename, **fields))
        self._keys |= {artifact.id: artifact.key for artifact in adopted}
        return adopted

    def keep(self, artifacts: list[Artifact]) -> None:
        if artifacts:
            self.journal.add(
                partial(Artifact.objects.bulk_create, artifacts, ignore_conflicts=True)
            )
            downloads = (a for a in artifacts if a.artifact_type == "download")
            self.downloads += [artifact.as_file(self.base_url) for artifact in downloads]

    async def read(self, file: File) -> bytes:
        artifact_id = str(file["artifact_id"])
        stored = self._in_workspace.filter(pk=artifact_id).values_list("key", flat=True)
        key = self._keys.get(artifact_id) or await database.read(stored.first)
        try:
            if key:
                return await asyncio.to_thread(storage.read, key)
        except FileNotFoundError:
            pass
        raise BlockError(f'The file "{file.get("filename")}" is no longer stored.', retryable=False)

    def named(self, filename: str) -> File:
        """`stored_file(name)`: the run's own newest file of that name, else the workspace's."""
        for file in reversed(self.downloads):
            if file["filename"] == filename:
                return file
        uploads = self._in_workspace.filter(artifact_type="upload", filename=filename)
        for found in (uploads.filter(run=self.journal.run.id), uploads.filter(STORED)):
            if upload := database.read_now(found.last):
                return upload.as_file(self.base_url)
        hint = did_you_mean(filename, (file["filename"] for file in self.downloads))
        raise BlockError(
            f'This run has no file "{filename}", nor is one stored on the Files page.', hint=hint
        )

    def _unused(self, filename: str) -> str:
        """Two files of one name are both kept, the second as `name (2).pdf`."""
        stem, extension = os.path.splitext(filename)  # noqa: PTH122
        number = 1
        while filename.lower() in self._names:
            number += 1
            filename = f"{stem} ({number}){extension}"
        self._names.add(filename.lower())
        return filename
