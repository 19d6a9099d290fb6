"""Reads a stored file in another process, which can be stopped at once and may crash."""

import sys
from contextlib import suppress

from anyio import BrokenWorkerProcess, to_process

from blocks.context import Context, File
from blocks.errors import BlockError
from blocks.services.documents.base import MAX_FILE, MB, Document, Options, UnreadableFileError
from blocks.services.documents.reader import read

MAX_MEMORY = 4000 * MB


def _read_capped(content: bytes, filename: str, options: Options) -> Document:
    """A tiny spreadsheet with one far-off cell asks for all the memory that there is."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # A stricter limit is in force.
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    return read(content, filename, options)


async def read_content(content: bytes, filename: str, options: Options) -> Document:
    """Raises `UnreadableFileError`."""
    try:
        return await to_process.run_sync(_read_capped, content, filename, options, cancellable=True)
    except (BrokenWorkerProcess, MemoryError):
        raise UnreadableFileError("It is damaged, or too large to hold in memory.") from None


async def read_document(ctx: Context, file: File, options: Options) -> Document:
    name = file["filename"]
    try:
        if file.get("file_size", 0) > MAX_FILE:
            raise UnreadableFileError(f"It is larger than the limit of {MAX_FILE // MB} MB.")
        return await read_content(await ctx.read_file(file), name, options)
    except UnreadableFileError as error:
        raise BlockError(f'"{name}" cannot be read. {error}', retryable=False) from None
