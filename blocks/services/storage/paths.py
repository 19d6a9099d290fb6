"""Paths in a connection's files, and what to say when one fails."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from itertools import count
from unicodedata import normalize

from blocks.connections import Entry, FileStore
from blocks.context import Context
from blocks.errors import BlockError
from blocks.language.values import to_text

HIDDEN = (".", "~$")  # The latter are Office's lock files.
LONGEST_NAME = 245  # Bytes. File systems take 255, and a number may be added.
DEVICE = re.compile(r"^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)
COPY = re.compile(r"(?P<stem>.+) \((?P<number>[1-9][0-9]{0,2})\)")  # Not a year, like (2026).
LEVEL = re.compile(r"(?:\{\{.*?\}\}|[^/\\])+", re.DOTALL)  # Of a path's template.


class LeavesRootError(BlockError):
    def __init__(self, path: str) -> None:
        message = f'"{path}" is a link that leads out of the connection\'s folder.'
        super().__init__(message, retryable=False)


def folders_in(path: str) -> list[str]:
    folders = [part for part in path.replace("\\", "/").split("/") if part not in ("", ".")]
    if ".." in folders:
        raise BlockError(f'The path "{path}" may not contain "..".', retryable=False)
    return folders


def clean_path(store: FileStore, path: str | None) -> str:
    """As a `FileStore` wants it. A slash in front means the connection's root."""
    if re.search(r"[\x00-\x1f]", path or ""):
        raise BlockError("A path cannot hold line breaks or control characters.", retryable=False)
    return "/".join(map(store.fitting, folders_in(path or "")))


async def path_of_file(store: FileStore, path: str) -> str:
    """A backslash stands between folders, unless the store lists a file with it in its name."""
    cleaned, (folder, name) = clean_path(store, path), posixpath.split(path)
    if "\\" in name:
        with suppress(FileNotFoundError):
            for entry in await store.entries(clean_path(store, folder)):
                if entry.name == name:
                    return entry.path
    return cleaned


def warn_of_empty_levels(ctx: Context, field: str, path: str | None) -> None:
    """`Invoices/{{ supplier }}/2026` with no supplier would quietly be `Invoices/2026`."""
    written = str(ctx.data.get(field) or "")
    if written.startswith("$ "):
        has_gap = re.search(r"[^/]/\s*/", path or "")
        empty = ["A part of the path"] if has_gap else []
    else:
        # With {% if %}, the author has said what is to happen.
        levels = [] if "{%" in written else [it for it in LEVEL.findall(written) if "{{" in it]
        empty = [it for it in levels if _is_empty(ctx, it)]
    for level in empty:
        ctx.warn(f'{level} is empty, so a name is missing in "{path or ""}". Give it a default.')


def _is_empty(ctx: Context, level: str) -> bool:
    try:
        return not to_text(ctx.evaluate(level)).strip()
    except BlockError:  # It is no template by itself, as when a comment holds a slash.
        return False


def windows_name(name: str) -> str:
    """After a colon, Windows would write to a hidden stream of another file."""
    name = re.sub(r'[:*?"<>|]', "_", name).rstrip(". ") or "_"
    return DEVICE.sub(r"\1_", name)


def shortened(name: str) -> str:
    stem, ending = posixpath.splitext(name)
    room = LONGEST_NAME - len(ending.encode(errors="replace"))
    return stem.encode(errors="replace")[: max(room, 1)].decode(errors="ignore") + ending


def has_ending(path: str) -> bool:
    ending = posixpath.splitext(path)[1][1:]
    return ending.isalnum() and not ending.isdecimal()  # "2026.03" has none.


def numbered(path: str) -> Iterator[str]:
    """`a.pdf`, `a (2).pdf`, and so on. A name that has such a number counts on from it."""
    stem, ending = posixpath.splitext(path)
    first = 2
    if copy := COPY.fullmatch(stem):
        stem, first = copy["stem"], int(copy["number"]) + 1
    yield path
    yield from (f"{stem} ({number}){ending}" for number in count(first))


async def files_matching(store: FileStore, folder: str, pattern: str | None) -> list[Entry]:
    """By name. Hidden files are left out, unless the pattern begins as they do."""
    whole = _folded(pattern or "").strip() or "*"
    patterns = {whole, *(part.strip() for part in re.split("[,;]", whole))}

    def fits(name: str) -> bool:
        usable = (it for it in patterns if it.startswith(HIDDEN) or not name.startswith(HIDDEN))
        return any(name == it or fnmatchcase(name, it) for it in usable)

    files = (entry for entry in await store.entries(folder) if not entry.is_folder)
    return sorted((it for it in files if fits(_folded(it.name))), key=lambda it: it.path)


def _folded(text: str) -> str:
    return normalize("NFC", text).casefold()  # A Mac spells "ä" as two characters.


@contextmanager
def explained(place: str, path: str | None) -> Iterator[None]:
    shown = f'"{path}"' if path else "its top folder"
    try:
        yield
    except FileNotFoundError:
        raise BlockError(f"{place} does not have {shown}.", hint="Check the path.") from None
    except FileExistsError:
        raise BlockError(f"{place} already has {shown}.", retryable=False) from None
    except PermissionError:
        message = f"{place} does not let this account do that with {shown}."
        raise BlockError(message, hint="Check its rights there.") from None
    except NotADirectoryError:
        raise BlockError(f"In {place}, a file stands where {shown} needs a folder.") from None
    except IsADirectoryError:
        raise BlockError(f"In {place}, {shown} is a folder, where a file is needed.") from None
    except OSError as error:
        reason = error.strerror or str(error) or type(error).__name__
        raise BlockError(f"{place} failed at {shown}: {reason.rstrip('.')}.") from None
