"""Works on a file in another process, which can be stopped at once and may crash."""

from collections.abc import Callable
from typing import Any, TypeVar

from blocks.context import Context, File
from blocks.errors import BlockError
from blocks.services.documents.base import (
    MAX_FILE,
    MB,
    Document,
    Options,
    RefusedValueError,
    UnreadableFileError,
)
from blocks.services.documents.reader import read
from blocks.services.processes import CrashedError, run_apart

T = TypeVar("T")


async def apart(work: Callable[..., T], *arguments: Any) -> T:
    """Raises `UnreadableFileError`."""
    try:
        return await run_apart(work, *arguments)
    except CrashedError:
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
