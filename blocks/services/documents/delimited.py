"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from blocks.services.documents import tables
from blocks.services.documents.base import MAX_FILE, Document, Options, UnreadableFileError
from blocks.wording import counted

# In order of preference: a comma is also common inside cells, and the others are not.
DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
NO_DELIMITER = "\x1f"
DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # How exports stop Excel from dropping zeros.
QUOTED_CELL = re.compile(r'(?<![^,;\t|\r\n]) *+"(?:[^"]|"")*+"(?= *(?:[,;\t|\r\n]|$))')
END = "\x1e"
SAMPLE_ROWS = 100


def cells_of(text: str, options: Options) -> tuple[list[tables.Line], str]:
    """Its lines, and its delimiter."""
    csv.field_size_limit(MAX_FILE)
    delimiter = {"tab": "\t", "\\t": "\t"}.get(options.delimiter or "", options.delimiter)
    if declared := DECLARED.match(text):
        text, delimiter = text[declared.end() :], delimiter or declared[1]
    if delimiter and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise UnreadableFileError("The delimiter must be one character, or the word tab.")
    delimiter = delimiter or _delimiter_of(text)
    return _numbered(text.rstrip("\x1a"), delimiter), delimiter


def read(text: str, encoding: str, options: Options) -> Document:
    lines, delimiter = cells_of(text, options)
    rows, notes = tables.records(lines, options, "")
    between = "one column" if delimiter == NO_DELIMITER else DELIMITERS.get(delimiter, delimiter)
    return Document(rows, f"{counted(len(rows), 'row')} ({encoding}, {between})", notes=notes)


def is_table(text: str) -> bool:
    """Whether text that may be prose has the same columns on nearly every line."""
    delimiter = _delimiter_of(text)
    widths = _widths(text, delimiter)
    if delimiter == NO_DELIMITER or (delimiter == "," and ", " in text.partition("\n")[0]):
        return False
    table = widths[next(index for index, width in enumerate(widths) if width > 1) :]
    return len(table) > 1 and Counter(table).most_common(1)[0][1] >= 0.9 * len(table)


def _numbered(text: str, delimiter: str) -> list[tables.Line]:
    # A quote that is never closed swallows all that follows, and so this last line too.
    source = io.StringIO(f"{text}\n{END}", newline=None)
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
    has_formulas = '="' in text
    lines, number = [], 1
    for row in reader:
        cells = [_unwrapped(cell) for cell in row] if has_formulas else list(map(str.strip, row))
        lines.append((number, cells))
        number = reader.line_num + 1
    if row != [END]:
        raise UnreadableFileError(
            f"Line {lines[-1][0]} opens a quote that is never closed.",
            'Close it, or write a quote within a quoted cell twice ("").',
        )
    return lines[:-1]


def _unwrapped(cell: str) -> str:
    found = KEPT_AS_TEXT.fullmatch(cell.strip())
    return found[1] if found else cell.strip()


def _widths(text: str, delimiter: str) -> list[int]:
    # Read with the wrong delimiter, the lines of a quoted cell would count as rows.
    source = io.StringIO(QUOTED_CELL.sub("x", text[:120_000]), newline=None)
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
    return [len(row) for row in islice((r for r in reader if "".join(r).strip()), SAMPLE_ROWS)]


def _delimiter_of(text: str) -> str:
    """The one that splits the most lines, and most evenly."""

    def fit(delimiter: str) -> tuple[int, int]:
        widths = _widths(text, delimiter)
        split = [width for width in widths if width > 1]
        if not split:
            return 0, 0
        start = widths.index(split[0])
        # Lines above may be titles. Unsplit lines below mean that it is only part of a cell.
        unsplit = widths[start:].count(1)
        if start and len(split) <= max(unsplit, 1):
            return 0, 0
        return max(len(split) + Counter(split).most_common(1)[0][1] - unsplit, 1), -start

    best = max(DELIMITERS, key=fit)
    return best if fit(best)[0] else NO_DELIMITER
