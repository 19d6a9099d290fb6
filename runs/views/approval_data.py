"""An approval's data as fields and tables that a person can read and correct."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from blocks.language.parameters import convert_typed
from blocks.language.shown import with_places
from blocks.services.mail.data_text import in_words
from runs.views.values import is_file

NEW_ROWS = 10  # Empty ones, for adding rows. The page shows one at a time.
MOST_CELLS = 5000  # Of one approval. A browser slows down with more.
LONGEST_IN_A_LINE = 20
KINDS = ((bool, "boolean"), (int | float, "number"))
FileLink = Callable[[dict[str, Any]], str]


@dataclass
class Cell:
    name: str  # In the form.
    title: str
    value: Any
    kind: str  # text, number, boolean; or fixed, which is only shown.
    text: str
    links: list[tuple[str, str]]
    error: str = ""

    @property
    def is_multiline(self) -> bool:
        """Whoever approves must see all of it, which a box of one line would hide."""
        return "\n" in self.text or (self.kind == "text" and len(self.text) > LONGEST_IN_A_LINE)

    @property
    def width(self) -> int:
        return min(max(len(self.text), 4), LONGEST_IN_A_LINE)

    @property
    def is_changed(self) -> bool:
        return self.text.strip() != _text_of(self.value).strip()

    def corrected(self) -> Any:
        """What was not touched stays exactly as it was. Raises `ValueError`."""
        if self.kind == "fixed" or not self.is_changed:
            return self.value
        if self.kind == "text":
            return self.text.strip()
        if not self.text.strip():
            raise ValueError("Enter a number, such as 0." if self.kind == "number" else "Choose.")
        value = convert_typed(self.kind, self.text)
        places = re.fullmatch(r"-?\d+\.(\d+)", self.text.strip())
        return with_places(value, len(places[1])) if self.kind == "number" and places else value


@dataclass
class Row:
    name: str
    value: Any
    cells: list[Cell]
    is_removed: bool
    is_new: bool


@dataclass
class Table:
    title: str
    columns: list[str]
    has_columns: bool  # False for a list of plain values, which is shown as one column.
    rest: list[Any]  # The rows beyond those that are shown.
    rows: list[Row] = field(default_factory=list)

    @property
    def headings(self) -> list[str]:
        return [_words(column) or self.title for column in self.columns]


class Corrections:
    """`parts` are what the page shows, with whatever was `sent` in place of the data's own."""

    yes, no = in_words(True), in_words(False)

    def __init__(self, data: Any, sent: Mapping[str, Any], link_to: FileLink) -> None:
        self.sent, self.link_to, self.room = sent, link_to, MOST_CELLS
        self.parts: list[Cell | Table] = []
        self._tree = self._part(data, "data", "") if data is not None else {}
        self.has_errors = False

    def _part(self, value: Any, name: str, title: str) -> Any:
        if isinstance(value, dict) and not is_file(value):
            prefix = f"{title} › " if title else ""
            return {
                key: self._part(inner, f"{name}_{index}", prefix + _words(key))
                for index, (key, inner) in enumerate(value.items())
            }
        is_table = isinstance(value, list) and value and not all(map(is_file, value))
        make = self._table if is_table else self._cell
        self.parts.append(part := make(value, name, title or "Data"))
        return part

    def _cell(self, value: Any, name: str, title: str, like: Any = None) -> Cell:
        example = like if value is None else value
        kind = next((it for types, it in KINDS if isinstance(example, types)), "text")
        text = _text_of(value)
        if isinstance(example, dict | list):
            kind = "fixed"
        elif name in self.sent:
            text = str(self.sent[name]).replace("\r\n", "\n")
        links = [(str(file["filename"]), self.link_to(file)) for file in files_within(value)]
        return Cell(name, title, value, kind, text, links)

    def _table(self, values: list[Any], name: str, title: str) -> Table:
        has_columns = all(isinstance(it, dict) and not is_file(it) for it in values)
        records = values if has_columns else [{"": it} for it in values]
        columns = list(dict.fromkeys(key for record in records for key in record))
        count = max(self.room // max(len(columns), 1), 10)
        self.room -= len(records[:count]) * len(columns)
        table = Table(title, columns, has_columns, values[count:])
        examples = {
            column: next((it[column] for it in records if it.get(column) is not None), None)
            for column in columns
        }
        shown: list[dict[str, Any]] = records[:count]
        for number, record in enumerate(shown + [{}] * NEW_ROWS):
            at, is_new = f"{name}_{number}", number >= len(shown)
            cells = [
                self._cell(record.get(column), f"{at}_{index}", heading, examples[column])
                for index, (column, heading) in enumerate(zip(columns, table.headings, strict=True))
            ]
            value = ({} if has_columns else None) if is_new else values[number]
            table.rows.append(Row(at, value, cells, f"{at}_remove" in self.sent, is_new))
        return table

    def corrected(self) -> Any:
        """The data with its corrections. Check `has_errors` afterwards."""
        return self._value_of(self._tree) if self.parts else None

    def _value_of(self, part: Any) -> Any:
        if isinstance(part, dict):
            return {key: self._value_of(inner) for key, inner in part.items()}
        if isinstance(part, Table):
            old, new = part.rows[:-NEW_ROWS], part.rows[-NEW_ROWS:]
            kept = [self._row_of(part, row) for row in old if not row.is_removed]
            filled = (row for row in new if any(cell.is_changed for cell in row.cells))
            return [*kept, *part.rest, *(self._row_of(part, row) for row in filled)]
        try:
            return part.corrected()
        except ValueError as error:
            part.error, self.has_errors = str(error), True
            return part.value

    def _row_of(self, table: Table, row: Row) -> Any:
        if not table.has_columns:
            return self._value_of(row.cells[0])
        cells = zip(table.columns, row.cells, strict=True)
        changed = {key: self._value_of(it) for key, it in cells if it.is_changed or row.is_new}
        return dict(row.value) | changed


def files_within(value: Any) -> Iterator[dict[str, Any]]:
    if is_file(value):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from files_within(inner)


def _words(key: str) -> str:
    words = key.replace("_", " ")
    return words.capitalize() if words.islower() else words


def _text_of(value: Any) -> str:
    return in_words(value).replace("\r\n", "\n").replace("\r", "\n")
