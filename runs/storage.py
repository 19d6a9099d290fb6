"""Files, and JSON that is too large for a row, in the data folder or on S3."""

import hashlib
import logging
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

from accounts.columns import new_id, storable
from blocks.language import shown
from runs.models import Artifact, Segment

LARGEST_IN_A_ROW = 64_000
POINTER, STREAM_POINTER = "@", "+"  # No JSON text starts with either.
logger = logging.getLogger(__name__)


class SyncedFolder(FileSystemStorage):
    """A file is on the disk before the journal says that it exists."""

    def _save(self, name: str, content: Any) -> str:
        try:
            saved: str = super()._save(name, content)  # type: ignore[misc]
        except OSError:  # Half a file would keep a full disk full.
            with suppress(OSError):
                self.delete(name)
            raise
        path = Path(self.path(saved))
        for synced in (path, path.parent) if os.name == "posix" else (path,):
            descriptor = os.open(synced, os.O_RDONLY if synced.is_dir() else os.O_RDWR)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        return saved


def pack(run_id: str, text: str) -> str:
    """JSON text as a row holds it: itself, or a pointer to a file."""
    if len(text) <= LARGEST_IN_A_ROW:
        return text
    content = text.encode()
    key = f"runs/{run_id}/{hashlib.sha256(content).hexdigest()[:32]}.json"
    try:
        # A crash may have left half a file under this name; then the new one gets another.
        if not default_storage.exists(key) or default_storage.size(key) != len(content):
            key = default_storage.save(key, ContentFile(content))
    except Exception as error:  # The block has done its work, so its output must not be lost.
        logger.warning("A large output stays in the database, as storage refused it: %r", error)
        return text
    return POINTER + key


def unpack(packed: str | None, default: Any = None) -> Any:
    if not packed:
        return default
    return shown.loads(text_of(packed))


def text_of(packed: str) -> str:
    if packed.startswith(POINTER):
        return read(packed[1:]).decode()
    if packed.startswith(STREAM_POINTER):
        stream, length, rest = packed[1:].split(" ", 2)
        segments = Segment.objects.filter(stream=stream, start__lt=int(length)).order_by("start")
        return "".join(segments.values_list("text", flat=True)) + rest
    return packed


def read(key: str) -> bytes:
    with default_storage.open(key) as file:
        content: bytes = file.read()
        return content


def safe_filename(name: str) -> str:
    cleaned = re.sub(r'[\x00-\x1f\x7f/\\:*?"<>|\u202a-\u202e]', "_", storable(name)).strip(" .")
    stem, extension = os.path.splitext(cleaned or "file")  # noqa: PTH122
    return stem[:180] + extension[:20]


def store(content: IO[bytes], filename: str, run_id: str | None = None, **fields: Any) -> Artifact:
    """Put a file in storage, and give its row, which is not yet saved."""
    artifact_id = new_id("a")
    checksum = hashlib.file_digest(content, "sha256").hexdigest()  # type: ignore[call-overload]
    size = content.seek(0, os.SEEK_END)
    content.seek(0)
    folder = f"runs/{run_id}" if run_id else "uploads"
    return Artifact(
        id=artifact_id,
        run_id=run_id,
        key=default_storage.save(f"{folder}/{artifact_id}", File(content)),
        filename=safe_filename(filename),
        file_size=size,
        checksum=checksum,
        **fields,
    )


def store_upload(content: IO[bytes], filename: str) -> Artifact:
    """Keep a file for the whole workspace, where `stored_file` finds it."""
    artifact = store(content, filename, artifact_type="upload")
    artifact.save(force_insert=True)
    return artifact
