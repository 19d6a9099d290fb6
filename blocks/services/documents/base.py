"""Reads the files that people have. `documents.read` runs in a process of its own."""

from dataclasses import dataclass, field
from typing import Any, Literal

from blocks.errors import BlockError
from blocks.services.documents.layout import Page

MB = 1_000_000
MAX_FILE = 100 * MB
MAX_UNPACKED = 500 * MB
FileType = Literal[
    "auto_detect", "csv", "excel", "json", "pdf", "image", "docx", "zip", "text", "xml"
]


@dataclass(frozen=True)
class Options:
    file_type: FileType = "auto_detect"
    sheet: str | None = None
    header_row: int | None = None
    keep_all_rows: bool = False
    delimiter: str | None = None
    encoding: str | None = None
    password: str | None = None
    ocr_language: str = "eng"
    as_text: bool = False  # For finding fields: lines as they look on the page, even of a table.


@dataclass
class Document:
    content: Any  # Rows, text or JSON. For a ZIP, pairs of a name and bytes.
    summary: str
    is_archive: bool = False
    notes: list[str] = field(default_factory=list)
    pages: list[Page] = field(default_factory=list)  # With `as_text`: where the text stands.
    is_scan: bool = False


class UnreadableFileError(BlockError):
    """Says what is wrong with a file, whose name the block puts in front."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint=hint, retryable=False)


class RefusedValueError(Exception):
    """The file is sound, but cannot take what the block asks of it."""
