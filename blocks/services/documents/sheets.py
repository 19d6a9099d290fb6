"""Excel and OpenDocument spreadsheets."""

import io
import re
import zipfile
from datetime import date, datetime, time, timedelta
from typing import Any
from unicodedata import normalize

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from blocks.errors import did_you_mean
from blocks.services.documents import archives, tables
from blocks.services.documents.base import Document, Options, UnreadableFileError
from blocks.wording import counted

COVER_LINES = 5  # A sheet with only a few lines in one column is a note about the others.
MAX_CELLS = 20_000_000
ERROR_CELL = re.compile(rb"""(<(?:\w+:)?c\s(?:[^<>]*\s)?t=)["']e["']""")


def read(content: bytes, options: Options) -> Document:
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(_with_errors_as_text(content))) as book:
            name, lines = _chosen(book, options.sheet)
    except PasswordError:
        raise UnreadableFileError("It has a password.", "Save a copy without one.") from None
    except CalamineError as error:
        hint = "If it is an old Word file, save it as .docx."
        raise UnreadableFileError(f"It cannot be read as a spreadsheet: {error}.", hint) from None
    if options.as_text:
        text = "\n".join("\t".join(map(str, cells)) for _, cells in lines)
        return Document(text, f"Sheet {name}")
    rows, notes = tables.records(lines, options, None)
    if len(book.sheet_names) > 1 and not options.sheet:
        notes.append(f'Only the sheet "{name}" was read. To read another, set sheet.')
    return Document(rows, f"{counted(len(rows), 'row')} (sheet {name})", notes=notes)


def _with_errors_as_text(content: bytes) -> bytes:
    """Calamine gives #DIV/0! as an empty cell, which a sum would pass over without a word."""
    if not content.startswith(b"PK"):
        return content
    with archives.damage_explained(), zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = archive.namelist()
        sheets = (archive.read(name) for name in names if name.startswith("xl/worksheets/"))
        if not any(b'"e"' in sheet or b"'e'" in sheet for sheet in sheets):
            return content
        mended = io.BytesIO()
        with zipfile.ZipFile(mended, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
            for name in dict.fromkeys(names):
                copy.writestr(name, ERROR_CELL.sub(rb'\1"str"', archive.read(name)))
    return mended.getvalue()


def _chosen(book: CalamineWorkbook, wanted: str | None) -> tuple[str, list[tables.Line]]:
    """The sheet of that name or number, else the first visible one with a table."""
    names = book.sheet_names
    if wanted:
        known = {str(number): name for number, name in enumerate(names, 1)}
        known |= {name.strip().casefold(): name for name in names}
        if not (name := known.get(wanted.strip().casefold())):
            hint = did_you_mean(wanted, names) or f"Its sheets are: {', '.join(names)}."
            raise UnreadableFileError(f'It has no sheet "{wanted}".', hint)
        return name, _lines(book, name)
    fallback: tuple[str, list[tables.Line]] = "".join(names[:1]), []
    for sheet in book.sheets_metadata:
        if sheet.visible == SheetVisibleEnum.Visible and (lines := _lines(book, sheet.name)):
            is_cover = len(lines[0][1]) == 1 and len(lines) <= COVER_LINES
            if not is_cover:
                return sheet.name, lines
            fallback = fallback if fallback[1] else (sheet.name, lines)
    return fallback


def _lines(book: CalamineWorkbook, name: str) -> list[tables.Line]:
    sheet = book.get_sheet_by_name(name)
    if sheet.height * sheet.width > MAX_CELLS:
        raise UnreadableFileError(f"Its sheet has more than the limit of {MAX_CELLS:,} cells.")
    first = sheet.start[0] + 1 if sheet.start else 1
    return [(number, list(map(_plain, row))) for number, row in enumerate(sheet.to_python(), first)]


def _plain(cell: Any) -> Any:
    if isinstance(cell, str):
        return normalize("NFC", cell.strip())
    if isinstance(cell, float):
        # Excel shows 15 digits. What lies beyond them is noise, as in 0.30000000000000004.
        return int(cell) if cell.is_integer() and abs(cell) < 1e18 else float(f"{cell:.15g}")
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return cell
