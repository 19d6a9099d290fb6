"""Excel and OpenDocument spreadsheets."""

import io
import zipfile
from datetime import date, datetime, time, timedelta
from typing import Any
from unicodedata import normalize

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from blocks.errors import did_you_mean
from blocks.language.shown import with_places
from blocks.language.values import to_text
from blocks.services.documents import archives, tables
from blocks.services.documents.base import Document, Options, UnreadableFileError
from blocks.services.documents.cell_details import Details, details_of
from blocks.wording import counted

COVER_LINES = 5  # A sheet with only a few lines in one column is a note about the others.
MAX_CELLS = 20_000_000
EXCELS_OWN_PASSWORD = "VelvetSweatshop"  # noqa: S105  With it Excel locks a book's structure.


def cells_of(content: bytes, options: Options) -> tuple[str, list[tables.Line], list[str]]:
    """The chosen sheet's name and lines, and the names of all sheets."""
    content = _repacked(_unlocked(content, options.password))
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            name, lines = _chosen(book, options.sheet)
        _add_details(lines, details_of(content, name) if lines else {})
    except PasswordError:
        raise UnreadableFileError("It has a password.", "Save a copy without one.") from None
    except CalamineError as error:
        hint = "If it is an old Word file, save it as .docx."
        raise UnreadableFileError(f"It cannot be read as a spreadsheet: {error}.", hint) from None
    return name, lines, book.sheet_names


def read(content: bytes, options: Options) -> Document:
    name, lines, names = cells_of(content, options)
    lines = _without_margin(lines)
    if options.as_text:
        text = "\n".join("\t".join(map(to_text, cells)) for _, cells in lines)
        return Document(text, f"Sheet {name}")
    rows, notes = tables.records(lines, options, None)
    if len(names) > 1 and not options.sheet:
        notes.append(f'Only the sheet "{name}" was read. To read another, set sheet.')
    return Document(rows, f"{counted(len(rows), 'row')} (sheet {name})", notes=notes)


def _unlocked(content: bytes, password: str | None) -> bytes:
    if content.startswith(b"PK"):
        return content
    import msoffcrypto
    from msoffcrypto import exceptions

    opened = io.BytesIO()
    try:
        book = msoffcrypto.OfficeFile(io.BytesIO(content))
        if not book.is_encrypted():
            return content
        book.load_key(password=password or EXCELS_OWN_PASSWORD)
        book.decrypt(opened)
    except exceptions.DecryptionError:
        hint = "Give the right one in this block's password field."
        raise UnreadableFileError("It has a password.", hint) from None
    except Exception:  # It is damaged, and Calamine says better how.
        return content
    return opened.getvalue()


def _repacked(content: bytes) -> bytes:
    """Calamine refuses ZIP files with small flaws that Excel and Python's reader forgive."""
    if not content.startswith(b"PK"):
        return content
    mended = io.BytesIO()
    with (
        archives.damage_explained(),
        zipfile.ZipFile(io.BytesIO(content)) as archive,
        zipfile.ZipFile(mended, "w") as copy,
    ):
        archives.require_small(archive)
        for name, written in {archives.part_name(n): n for n in archive.namelist()}.items():
            copy.writestr(name, archive.read(written))
    return mended.getvalue()


def _add_details(lines: list[tables.Line], details: Details) -> None:
    by_number = dict(lines)
    for (row, at), detail in details.items():
        cells = by_number.get(row + 1, [])
        if isinstance(detail, str):
            cells += [""] * (at + 1 - len(cells))
            cells[at] = detail
        elif detail and at < len(cells) and type(cells[at]) in (int, float):
            cells[at] = with_places(cells[at], detail)


def _without_margin(lines: list[tables.Line]) -> list[tables.Line]:
    firsts = (next((at for at, c in enumerate(cells) if c != ""), None) for _, cells in lines)
    margin = min((at for at in firsts if at is not None), default=0)
    return [(number, cells[margin:]) for number, cells in lines] if margin else lines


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
            used = {at for _, cells in lines[:COVER_LINES] for at, c in enumerate(cells) if c != ""}
            is_cover = len(used) <= 1 and len(lines) <= COVER_LINES
            if not is_cover:
                return sheet.name, lines
            fallback = fallback if fallback[1] else (sheet.name, lines)
    return fallback


def _lines(book: CalamineWorkbook, name: str) -> list[tables.Line]:
    sheet = book.get_sheet_by_name(name)
    if sheet.height * sheet.width > MAX_CELLS:
        raise UnreadableFileError(f"Its sheet has more than the limit of {MAX_CELLS:,} cells.")
    top, left = sheet.start or (0, 0)
    rows = enumerate(sheet.to_python(), top + 1)
    return [(number, [""] * left + list(map(plain_cell, row))) for number, row in rows]


def plain_cell(cell: Any) -> Any:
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
