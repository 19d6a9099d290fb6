"""Works on a file in another process, which can be stopped at once and may crash."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from anyio import BrokenWorkerProcess, to_process

from blocks.context import Context, File
from blocks.errors import BlockError
from blocks.language.conventions import DAY_FIRST, DECIMAL, conventions
from blocks.services.documents.base import (
    MAX_FILE,
    MB,
    Document,
    Options,
    RefusedValueError,
    UnreadableFileError,
)
from blocks.services.documents.reader import read

MAX_MEMORY = 4000 * MB
T = TypeVar("T")


def _capped(settings: tuple[Any, Any], work: Callable[..., T], *arguments: Any) -> T:
    """A tiny spreadsheet with one far-off cell asks for all the memory that there is."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # A stricter limit is in force.
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    with conventions(*settings):
        return work(*arguments)


async def apart(work: Callable[..., T], *arguments: Any) -> T:
    """Raises `UnreadableFileError`."""
    settings = DAY_FIRST.get(), DECIMAL.get()
    try:
        return await to_process.run_sync(_capped, settings, work, *arguments, cancellable=True)
    except (BrokenWorkerProcess, MemoryError):
        raise UnreadableFileError("It is damaged, or too large to hold in memory.") from None


async def read_content(content: bytes, filename: str, options: Options) -> Document:
    return await apart(read, content, filename, options)


async def read_document(ctx: Context, file: File, options: Options) -> Document:
    return await read_apart(ctx, file, read, options)


async def read_apart(ctx: Context, file: File, work: Callable[..., T], *arguments: Any) -> T:
    """`work(content, filename, *arguments)`."""
    name = file["filename"]
    try:
        if file.get("file_size", 0) > MAX_FILE:
            raise UnreadableFileError(f"It is larger than the limit of {MAX_FILE // MB} MB.")
        return await apart(work, await ctx.read_file(file), name, *arguments)
    except UnreadableFileError as error:
        raise BlockError(f'"{name}" cannot be read. {error}', retryable=False) from None
    except RefusedValueError as error:
        raise BlockError(f'"{name}": {error}', retryable=False) from None
