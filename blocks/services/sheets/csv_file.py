"""Rows in a CSV file. Lines that do not change keep their bytes."""

import codecs
import csv
import io
import re
from itertools import pairwise
from typing import Any, Literal

from blocks.language.values import to_text
from blocks.rows import Changes
from blocks.services.documents import delimited, reader
from blocks.services.documents.base import Options, UnreadableFileError
from blocks.services.documents.writer import FORMULA, inert
from blocks.services.sheets.grid import SheetError, grid_of
from blocks.services.sheets.values import PLAIN_NUMBER

MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
COMMA_AMOUNT = re.compile(r"-?\d+,\d{1,2}")
POINT_AMOUNT = re.compile(r"-?\d+\.\d{1,2}")


class CsvFile:
    def __init__(self, content: bytes, filename: str, header_row: int | None) -> None:
        self.mark = next((mark for mark in MARKS if content.startswith(mark)), b"")
        text, self.encoding = reader.decoded(content) if content != self.mark else ("", "utf-8")
        self.is_ascii = content.isascii()
        if reader.WEB_PAGE.match(text):
            raise UnreadableFileError("It is a web page, and not a CSV file.")
        self.text_lines = LINE.findall(text.rstrip("\x1a"))
        self.ending = next(iter(re.findall(r"\r\n|\r|\n", text[:100_000])), "\r\n")
        lines, self.delimiter = delimited.cells_of(text, Options()) if text else ([], "")
        if self.delimiter in ("", delimited.NO_DELIMITER):
            self.has_one_column = True
            self.delimiter = "\t" if filename.lower().endswith(".tsv") else ","
        else:
            self.has_one_column = False
        starts = [number for number, _ in lines] + [len(self.text_lines) + 1]
        self.ends = dict(pairwise(starts))
        self.grid = grid_of([(n, list(map(_as_typed, cells))) for n, cells in lines], header_row)

    def changed(self, changes: Changes) -> bytes:
        grid, lines = self.grid, dict(enumerate(self.text_lines, 1))
        width = max([-1, *grid.columns.values(), *changes.new_columns]) + 1
        commas = self._columns_with_commas()
        rewritten = dict(changes.updated)
        if changes.new_columns:
            others = [n for n in self.ends if n > grid.header and lines.get(n, "").strip()]
            rewritten = {n: {} for n in others} | rewritten | {grid.header: changes.new_columns}
        for line in [*rewritten, *changes.deleted]:
            old = "".join(lines.pop(n, "") for n in range(line, self.ends.get(line, line + 1)))
            if line in rewritten:
                lines[line] = self._line(self._cells(old), rewritten[line], width, commas)
        end = self.ends.get(grid.last_line, grid.last_line + 1)
        before = "".join(lines[n] for n in sorted(lines) if n < end)
        if changes.added and before and not before.endswith(("\r", "\n")):
            before += self.ending
        added = "".join(self._line([], cells, width, commas) for cells in changes.added)
        return self._encoded(before + added + "".join(lines[n] for n in sorted(lines) if n >= end))

    def _cells(self, text: str) -> list[str]:
        delimiter = delimited.NO_DELIMITER if self.has_one_column else self.delimiter
        source = io.StringIO(text, newline="")
        return next(csv.reader(source, delimiter=delimiter, skipinitialspace=True), [])

    def _line(self, cells: list[str], given: dict[int, Any], width: int, commas: set[int]) -> str:
        cells += [""] * (width - len(cells))
        for at, value in given.items():
            is_amount = at in commas and PLAIN_NUMBER.fullmatch(to_text(value))
            cells[at] = to_text(value).replace(".", ",") if is_amount else inert(value)
        text = io.StringIO()
        # In a file of one column, these would pass for its delimiter.
        quotes = width == 1 and re.search(r"[;|\t]", cells[0])
        quoting: Literal[0, 1] = csv.QUOTE_ALL if quotes else csv.QUOTE_MINIMAL
        csv.writer(text, delimiter=self.delimiter, quoting=quoting).writerow(cells)
        return text.getvalue().removesuffix("\r\n") + self.ending

    def _columns_with_commas(self) -> set[int]:
        """Where amounts are written 12,50, Excel would take 12.50 for a date."""
        found = set()
        for name, at in self.grid.columns.items():
            cells = [row[name] or "" for row in self.grid.rows.values()]
            if any(map(COMMA_AMOUNT.fullmatch, cells)) and not any(
                map(POINT_AMOUNT.fullmatch, cells)
            ):
                found.add(at)
        return found

    def _encoded(self, text: str) -> bytes:
        if self.is_ascii:  # Excel needs the mark to read accents.
            return text.encode("ascii" if text.isascii() else "utf-8-sig", "replace")
        try:
            return self.mark + text.encode(self.encoding)
        except UnicodeEncodeError as error:
            raise SheetError(
                f'It is saved as {self.encoding}, which has no "{text[error.start]}".',
                'Save it as "CSV UTF-8".',
            ) from None


def _as_typed(cell: str) -> str:
    """Without the mark that keeps a text from being a formula."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell[1:]) else cell
