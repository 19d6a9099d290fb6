"""Turns values into the bytes of a file. No text in them becomes a formula."""

import csv
import io
import re
import zipfile
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from blocks.errors import BlockError, did_you_mean
from blocks.language.numbers import to_number
from blocks.language.rules import is_empty
from blocks.language.shown import Shown
from blocks.language.values import kind_of, to_text

Grid = list[list[Any]]
FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r]")
PLAIN_AMOUNT = re.compile(r"[-+]?\s?[$€£]?(?:\d[\d.,' ]*)?[%€]?")
MAX_ROWS, MAX_COLUMNS, MAX_CELL = 1_048_576, 16_384, 32_767  # Excel's own limits.
EXACT_DIGITS = 15
DATE_FORMATS = ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss")


@dataclass(frozen=True)
class DateCell:
    """Asks for one of Excel's dates, where a plain date is written as text."""

    moment: datetime
    has_time: bool


def grid_of(content: Any, number_columns: list[str]) -> tuple[Grid, bool]:
    """The cells, and whether the first line is a header."""
    rows = [content] if isinstance(content, dict) else content
    if not isinstance(rows, list):
        hint = "Pick a list of rows, or save it as .txt."
        raise BlockError(f"A table needs a list, but this is {kind_of(content)}.", hint=hint)
    rows = [row for row in rows if row is not None]
    if not any(isinstance(row, dict) for row in rows):
        return [row if isinstance(row, list) else [row] for row in rows], False
    if not all(isinstance(row, dict) for row in rows):
        hint = 'Join lists within the list with "Filter a list" first.'
        raise BlockError("Some of the rows have columns, and some do not.", hint=hint)
    header = list({name: None for row in rows for name in row})
    for name in number_columns:
        if name not in header:
            raise BlockError(f'There is no column "{name}".', hint=did_you_mean(name, header))
    lines = [
        [_number(row.get(n), n, at) if n in number_columns else row.get(n) for n in header]
        for at, row in enumerate(rows, 1)
    ]
    return [header, *lines], True


def _number(value: Any, name: str, row: int) -> Decimal | None:
    try:
        return None if is_empty(value) else to_number(value)
    except ValueError as error:
        raise BlockError(f'Row {row}, "{name}": {error}', retryable=False) from None


def as_csv(grid: Grid, delimiter: str) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(inert, line) for line in grid)
    # Excel needs the mark to read accents, and other programs are best off without it.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig", "replace")


def inert(cell: Any) -> str:
    text = to_text(cell)
    is_risky = isinstance(cell, str) and FORMULA.match(text) and not PLAIN_AMOUNT.fullmatch(text)
    return f"'{text}" if is_risky else text


def as_xlsx(sheets: dict[str, tuple[Grid, bool]]) -> bytes:
    from xlsxwriter import Workbook

    content, taken = io.BytesIO(), set()
    with Workbook(content, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        places = [book.add_format({"num_format": f"0.{'0' * n}".rstrip(".")}) for n in range(16)]
        day, moment = (book.add_format({"num_format": it}) for it in DATE_FORMATS)
        for number, (title, (grid, has_header)) in enumerate(sheets.items(), 1):
            name = re.sub(r"[\[\]:*?/\\]", "_", title)[:31].strip("' ")
            name = f"{name[:25]} {number}".strip() if not name or name.lower() in taken else name
            taken.add(name.lower())
            sheet = book.add_worksheet(name)
            if len(grid) > MAX_ROWS or any(len(line) > MAX_COLUMNS for line in grid):
                raise BlockError("The table is larger than Excel allows.", hint="Save it as .csv.")
            for row, line in enumerate(grid):
                for column, cell in enumerate(line):
                    style = bold if has_header and not row else None
                    if isinstance(cell, DateCell):
                        style = moment if cell.has_time else day
                        sheet.write_datetime(row, column, cell.moment, style)
                    else:
                        _write_cell(sheet, row, column, cell, style, places)
            sheet.freeze_panes(int(has_header), 0)
            sheet.autofit(400)
            # Autofit takes every date for a short one, and Excel would show ####.
            for column in {at for line in grid for at, it in enumerate(line) if _has_time(it)}:
                sheet.set_column(column, column, len(DATE_FORMATS[1]))
    return content.getvalue()


def _has_time(cell: Any) -> bool:
    return isinstance(cell, DateCell) and cell.has_time


def _write_cell(sheet: Any, row: int, column: int, cell: Any, style: Any, places: Any) -> None:
    if isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    elif isinstance(cell, float) and not isinstance(cell, Shown):
        sheet.write_number(row, column, cell)
    elif isinstance(cell, Shown) and isinstance(cell, int | float):
        sheet.write_number(
            row, column, float(cell), places[min(len(cell.text.partition(".")[2]), 15)]
        )
    elif isinstance(cell, int | Decimal) and len(Decimal(cell).as_tuple().digits) <= EXACT_DIGITS:
        shown = len(to_text(cell).partition(".")[2])
        sheet.write_number(row, column, float(cell), places[min(shown, 15)])
    elif text := to_text(cell):
        if len(text) > MAX_CELL:
            message = f"A cell of line {row + 1} is longer than Excel's {MAX_CELL:,} characters."
            raise BlockError(message, hint="Save it as .csv.", retryable=False)
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for XML.
            sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
        else:
            sheet.write_string(row, column, text, style)


def as_zip(files: list[tuple[str, bytes]]) -> bytes:
    content, taken = io.BytesIO(), set()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, (name, data) in enumerate(files, 1):
            archive.writestr(f"{number} {name}" if name.lower() in taken else name, data)
            taken.add(name.lower())
    return content.getvalue()
