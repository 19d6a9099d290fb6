"""Splits and merges PDFs."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pypdf import PdfReader, PdfWriter
from pypdf.errors import PyPdfError
from pypdf.generic import BooleanObject
from pypdfium2 import raw

from blocks.services.documents import pdf
from blocks.services.documents.base import RefusedValueError, UnreadableFileError
from blocks.wording import counted

Range = tuple[int, int]
"""The first page and the last, from 1."""


@contextmanager
def opened(content: bytes, password: str | None = None) -> Iterator[PdfReader]:
    if b"%PDF" not in content[:1024]:
        raise UnreadableFileError("It is not a PDF.")
    mended = io.BytesIO()
    with pdf.opened(content, password) as document:  # PDFium opens whatever a viewer does.
        document.save(mended, flags=raw.FPDF_REMOVE_SECURITY)
    try:
        yield PdfReader(mended)
    except (PyPdfError, KeyError, AttributeError, TypeError):
        raise UnreadableFileError("It is a damaged or incomplete PDF.", "Fetch it again.") from None


def saved(writer: PdfWriter) -> bytes:
    content = io.BytesIO()
    writer.write(content)
    return content.getvalue()


def page_count(content: bytes, _filename: str, password: str | None) -> int:
    with opened(content, password) as reader:
        return len(reader.pages)


def ranges_in(written: str, count: int) -> list[Range]:
    """`1-2, 3, 4-` or `every 2`."""
    if every := re.fullmatch(r"\s*(?:every|each)(?: ([1-9]\d{0,4}))?(?: pages?)?\s*", written):
        size = int(every[1] or 1)
        return [(first, min(first + size - 1, count)) for first in range(1, count + 1, size)]
    ranges = []
    for part in re.split("[,;]", written):
        found = re.fullmatch(r"\s*(\d{1,6})\s*(?:([-–])\s*(\d{0,6}))?\s*", part)
        if not found:
            raise RefusedValueError(f'"{part.strip()}" is not like 3, 1-2, 4- or every 2.')
        first, last = int(found[1]), int((found[3] or count) if found[2] else found[1])
        if not 1 <= first <= last <= count:
            raise RefusedValueError(f'It has {counted(count, "page")}, so no "{part.strip()}".')
        ranges.append((first, last))
    return ranges


def split(content: bytes, _filename: str, ranges: list[Range], password: str | None) -> list[bytes]:
    parts = []
    with opened(content, password) as reader:
        for first, last in ranges:
            writer = PdfWriter()
            writer.append(reader, pages=(first - 1, last), import_outline=False)
            parts.append(saved(writer))
    return parts


def merge(files: list[tuple[str, bytes]]) -> tuple[bytes, int]:
    """The PDF, and its count of pages."""
    writer = PdfWriter()
    for number, (name, content) in enumerate(files, 1):
        try:
            with opened(content) as reader:
                # Fields of one name share a value, so two filled forms would show the same.
                reader.add_form_topname(f"file{number}")
                writer.append(reader)
                form: Any = reader.root_object["/AcroForm"] if reader.get_fields() else {}
                if form.get("/NeedAppearances") == BooleanObject(True):
                    writer.set_need_appearances_writer(True)
        except UnreadableFileError as error:
            raise RefusedValueError(f'"{name}" cannot be merged. {error}') from None
    return saved(writer), len(writer.pages)
