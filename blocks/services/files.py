"""Finds the files that a field means."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from blocks.context import Context, File
from blocks.errors import BlockError
from blocks.language.values import kind_of

PICK_A_FILE = "Pick a file from an earlier block or a file parameter, or give a web address."
SAMPLE_FILE = {"filename": "a.pdf", "file_size": 120, "checksum": "", "url": "", "artifact_id": ""}


def is_file(value: Any) -> bool:
    return isinstance(value, dict) and "artifact_id" in value and "filename" in value


def unlisted(value: Any) -> Any:
    """A list of one file, as a download gives, is that file."""
    return value[0] if isinstance(value, list) and len(value) == 1 and is_file(value[0]) else value


def flat_name(file: File) -> str:
    """Its name with no way out of a folder. A workflow can make a file object with any name."""
    return re.sub(r"[/\\\x00-\x1f]", "_", str(file["filename"])).strip(". ") or "file"


def files_of_run(ctx: Context) -> list[File]:
    return list(ctx.scope.look_up("run")["files"])


async def files_in(ctx: Context, value: Any) -> list[File]:
    """The files in a file object, anything that holds some, or a URL, which is downloaded."""
    found = await _collect(ctx, value)
    return list({file["artifact_id"]: file for file in found}.values())


async def one_file(ctx: Context, value: Any) -> File:
    files = await files_in(ctx, value)
    if not files:
        raise BlockError("There is no file.", hint=PICK_A_FILE, retryable=False)
    if len(files) > 1:
        message = f"One file is needed, but there are {len(files)}."
        raise BlockError(message, hint="Use a loop to take each in turn.", retryable=False)
    return files[0]


async def _collect(ctx: Context, value: Any) -> list[File]:
    if value is None or value == "":
        return []
    if isinstance(value, list):
        return [file for item in value for file in await _collect(ctx, item)]
    if isinstance(value, str):
        return [await _file_at(ctx, value.strip())]
    held = list(_held_in(value))
    # An output with an empty list, such as a message with no attachments, simply has no files.
    if held or (isinstance(value, dict) and [] in value.values()):
        return held
    message = f"A file is needed, but this is {kind_of(value)} that holds none."
    raise BlockError(message, hint=PICK_A_FILE, retryable=False)


def _held_in(value: Any) -> Iterator[File]:
    if is_file(value):
        yield cast(File, value)
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _held_in(part)


async def _file_at(ctx: Context, url: str) -> File:
    if not url.lower().startswith(("http://", "https://")):
        message = f'"{url[:100]}" is not a file. Workflows cannot read paths on the server.'
        raise BlockError(message, hint=PICK_A_FILE, retryable=False)
    inputs = [ctx.scope.look_up(parameter.key) for parameter in ctx.run.workflow.parameters]
    for file in _held_in([files_of_run(ctx), inputs]):
        if file.get("url") == url:
            return file
    return await download(ctx, url)


async def download(ctx: Context, url: str) -> File:
    from blocks.services.http.client import fetch

    with scratch_file() as path:
        with path.open("wb") as into:
            reply = await fetch(ctx.network, "GET", url, timeout=60, into=into)
        if not reply.ok:
            raise reply.failure()
        return await ctx.save_file(reply.filename, path)


@contextmanager
def scratch_file() -> Iterator[Path]:
    with TemporaryDirectory(prefix="blockwright-") as folder:
        yield Path(folder) / "file"


def with_ending(filename: str, ending: str) -> str:
    name = filename.strip()
    return name if name.lower().endswith(ending) else name + ending


def stem_of(file: File) -> str:
    return Path(flat_name(file)).stem


def as_downloads(files: list[File]) -> dict[str, Any]:
    """The fields by which Skyvern's blocks list their files."""
    return {
        "downloaded_files": files,
        "downloaded_file_urls": [file["url"] for file in files],
        "downloaded_file_artifact_ids": [file["artifact_id"] for file in files],
    }
