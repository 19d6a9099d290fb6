"""The four blocks that work with any connection's files."""

import posixpath
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from blocks.base import Block, Group, Spec
from blocks.connections import Choices, ConnectionName, FileStore, OffersFiles, Uses
from blocks.context import Context, File
from blocks.errors import BlockError
from blocks.fields import Advanced, BlockData, Files, PathOf
from blocks.services.files import SAMPLE_FILE, files_in, files_of_run, flat_name, scratch_file
from blocks.services.storage.paths import (
    clean_path,
    explained,
    files_matching,
    numbered,
    path_of_file,
    shortened,
    warn_of_empty_levels,
)
from blocks.services.storage.transfers import IfExists, Transfers, download, has_changed
from blocks.wording import counted


def _path_of(value: Any) -> Any:
    """An item of `list_files`, or a file that a trigger gave, stands for its path."""
    return value["path"] if isinstance(value, dict) and "path" in value else value


FolderPath = Annotated[str | None, Choices("folders"), PathOf("folder")]
FilePath = Annotated[str, BeforeValidator(_path_of), Choices("files"), PathOf("file")]

PLACES = "folder share drive SharePoint OneDrive SFTP S3"


class FileBlock(Block):
    connection: Annotated[ConnectionName, Uses(OffersFiles)] = Field(
        title="Where", description="A folder, share, server or drive from the Credentials page."
    )

    @asynccontextmanager
    async def opened(self, ctx: Context, path: str | None) -> AsyncIterator[FileStore]:
        connection = await ctx.connection(self.connection, OffersFiles)
        with explained(f'"{self.connection}"', path):
            async with connection.files() as store:
                yield store

    @classmethod
    def summary(cls, data: BlockData) -> str:
        return ": ".join(str(data[name]) for name in ("connection", "path") if data.get(name))


class SaveFiles(FileBlock):
    """Put files in a folder: on the server, a share, SFTP, S3, OneDrive or Google Drive."""

    spec = Spec(
        "save_files",
        "Save files to a folder",
        Group.CONNECT,
        "folder-input",
        position=40,
        sample=[{"path": "Invoices/a.pdf", "filename": "a.pdf"}],
        is_common=True,
        keywords=f"upload put {PLACES}",
    )

    path: FolderPath = Field(None, title="Folder", description="It is made if it is missing.")
    files: Files = Field(
        None, title="Files", description="Empty: all that earlier blocks made or fetched."
    )
    if_exists: IfExists = Field("keep_both", title="If the name is taken")

    async def run(self, ctx: Context) -> list[dict[str, Any]]:
        # A field that comes out empty means no files, and never all of them.
        is_given = ctx.data.get("files") not in (None, "")
        files = await files_in(ctx, self.files) if is_given else files_of_run(ctx)
        if not (files or is_given):
            ctx.warn(
                "Nothing was saved: no block has made or fetched a file. Pick one under Files."
            )
        if files:
            warn_of_empty_levels(ctx, "path", self.path)
        async with self.opened(ctx, self.path) as store:
            paths = _paths_for(store, clean_path(store, self.path), files)
            if ctx.run.captures:
                shown = {"To": self.connection, "Folder": clean_path(store, self.path)}
                await ctx.capture("Files", shown, files)
                return [_described(path) for path in paths]
            transfers, saved = Transfers(ctx, store), []
            for file, path in zip(files, paths, strict=True):
                place = await transfers.save(path, await ctx.read_file(file), self.if_exists)
                saved.append(_described(place) if place else _described(path) | {"skipped": True})
        skipped = sum("skipped" in it for it in saved)
        told = f"{counted(len(saved) - skipped, 'file')} to {self.connection}"
        ctx.summarize(f"{told}, {skipped} there already" if skipped else told)
        return saved


def _paths_for(store: FileStore, folder: str, files: list[File]) -> list[str]:
    """Two files of one name must not replace or skip each other."""
    paths: dict[str, str] = {}
    for file in files:
        as_given: File = {**file, "filename": _name_given_to(file)}
        names = numbered(posixpath.join(folder, store.fitting(shortened(flat_name(as_given)))))
        path = next(name for name in names if name.lower() not in paths)
        paths[path.lower()] = path
    return list(paths.values())


def _name_given_to(file: File) -> str:
    """The run's own "a (2).pdf" is "a.pdf" in a folder, unless the workflow has renamed it."""
    given = str(file.get("given_name", ""))
    is_numbered = re.sub(r" \(\d+\)", "", file["filename"]) == re.sub(r" \(\d+\)", "", given)
    return given if is_numbered else file["filename"]


def _described(path: str) -> dict[str, Any]:
    return {"path": path, "filename": posixpath.basename(path)}


class ListFiles(FileBlock):
    """List the files in a folder, to get or move each in a loop."""

    spec = Spec(
        "list_files",
        "List a folder",
        Group.CONNECT,
        "folder-search",
        position=41,
        keywords=PLACES,
        sample=[_described("In/a.pdf") | {"file_size": 120, "modified_at": "2026-03-31T09:00:00Z"}],
    )

    path: FolderPath = Field(None, title="Folder")
    pattern: str | None = Field(None, title="Names like", description="Such as *.pdf, *.xml")

    async def run(self, ctx: Context) -> list[dict[str, Any]]:
        async with self.opened(ctx, self.path) as store:
            entries = await files_matching(store, clean_path(store, self.path), self.pattern)
        ctx.summarize(counted(len(entries), "file"))
        return [
            _described(it.path)
            | {"file_size": it.size, "modified_at": it.modified_at and it.modified_at.isoformat()}
            for it in entries
        ]


class GetFile(FileBlock):
    """Fetch one file from a folder, so that later blocks can read or send it."""

    spec = Spec(
        "get_file",
        "Get a file",
        Group.CONNECT,
        "folder-output",
        position=42,
        sample=SAMPLE_FILE,
        keywords=f"download {PLACES}",
    )

    path: FilePath = Field(title="File")

    async def run(self, ctx: Context) -> File:
        with scratch_file() as copy:
            async with self.opened(ctx, self.path) as store:
                entry = await store.find(await path_of_file(store, self.path))
                if entry is None or entry.is_folder:
                    raise IsADirectoryError if entry else FileNotFoundError
                if not await download(store, entry, copy):
                    hint = "Try again once it is complete."
                    raise BlockError(f'"{entry.path}" changed while it was read.', hint=hint)
            file = await ctx.save_file(entry.name, copy)
        ctx.summarize(file["filename"])
        return file


class MoveFile(FileBlock):
    """Move or rename a file, such as to a folder for those that are done."""

    spec = Spec(
        "move_file",
        "Move a file",
        Group.CONNECT,
        "folder-sync",
        position=43,
        sample="Done/a.pdf",
        keywords=f"rename archive {PLACES}",
    )

    path: FilePath = Field(title="File")
    to: Annotated[str, Choices("folders"), PathOf("folder")] = Field(
        min_length=1, title="To", description="A folder, like Done/, or a new path with its name."
    )
    if_exists: Annotated[Literal["keep_both", "fail"], Advanced()] = Field(
        "keep_both", title="If the name is taken"
    )

    async def run(self, ctx: Context) -> str | None:
        warn_of_empty_levels(ctx, "to", self.to)
        async with self.opened(ctx, self.path) as store:
            path, to = await path_of_file(store, self.path), clean_path(store, self.to)
            if to and self.to.endswith(("/", "\\")):
                to += "/"
            transfers = Transfers(ctx, store)
            if ctx.run.captures:
                moved = await transfers.destination(path, to)
                await ctx.capture("Move", {"In": self.connection, "File": path, "To": moved})
                return moved
            seen = ctx.evaluate(ctx.data["path"])
            is_comparable = isinstance(seen, dict) and not ctx.checkpoint
            is_another = is_comparable and await has_changed(store, path, seen)
            earlier = None if ctx.checkpoint else await transfers.moved_earlier(path, to)
            if earlier and (is_another or not await store.find(path)):
                ctx.summarize(f"To {earlier}, in an earlier try")
                return earlier
            if is_another:
                ctx.summarize("Not moved")
                ctx.warn(f'"{path}" was not moved: it is another file now than this run has seen.')
                return None
            moved = await transfers.move(path, to, self.if_exists)
        ctx.summarize(f"To {moved}")
        return moved
