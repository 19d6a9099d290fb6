"""A table's columns, and what their types mean for a cell."""

import math
import re
from dataclasses import dataclass
from typing import Any

from accounts.columns import storable
from blocks.errors import BlockError
from blocks.language.conventions import DECIMAL
from blocks.language.dates import to_date
from blocks.language.numbers import TWO_WAYS, as_data, to_number
from blocks.language.parameters import CONVERTERS
from blocks.language.rules import folded, is_empty
from blocks.language.values import to_text
from blocks.services.files import is_file, unlisted
from runs.models import Table

TYPES = {"text": "Text", "number": "Number", "date": "Date", "boolean": "Yes or no", "file": "File"}
MOST_COLUMNS = 200
ISO_DATE = re.compile(r"\d{4}-(0[1-9]|1[0-2])-[0-3]\d([T ]\d\d:\d\d[\d:.+Z-]*)?")
PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d{1,15})?")


class TableError(BlockError):
    """Nothing was changed."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint=hint, retryable=False)


@dataclass(eq=False)
class Column:
    id: str
    name: str
    type: str = ""  # Empty until it has had a value.
    # A type that a person chose converts each value, or refuses it. One that was only seen from
    # the values changes none, and gives way to text.
    is_chosen: bool = False

    def stored(self, value: Any) -> Any:
        """Raises `ValueError`."""
        if is_empty(value):
            return None
        value = unlisted(value)
        if not self.is_chosen:
            return value
        is_thousands = DECIMAL.get() == "," and isinstance(value, str) and TWO_WAYS.fullmatch(value)
        if self.type == "number" and (is_thousands or type_of(value) != "number"):
            return as_data(to_number(value))
        if self.type == "date" and type_of(value) != "date":
            return to_date(value).isoformat()
        if self.type == "boolean":
            return CONVERTERS["boolean"](value)
        if self.type == "file" and not is_file(value):
            raise ValueError(f'"{to_text(value)[:80]}" is not a file.')
        return text_of(value) if self.type == "text" else value

    def comparable(self, value: Any) -> float | str:
        if self.type == "number" and math.isfinite(number := float(value)):
            return number
        return searchable(value)[:200]


def type_of(value: Any) -> str:
    if isinstance(value, bool):
        return "boolean"
    if isinstance(value, int | float | str) and PLAIN_NUMBER.fullmatch(str(value)):
        return "number"
    if isinstance(value, str) and ISO_DATE.fullmatch(value):
        return "date"
    return "file" if is_file(value) else "text"


def text_of(value: Any) -> str:
    if isinstance(value, list) and value and all(map(is_file, value)):
        return ", ".join(map(text_of, value))
    return str(value["filename"]) if is_file(value) else to_text(value)


def searchable(value: Any) -> str:
    return storable(folded(text_of(value)))


def columns_of(table: Table) -> list[Column]:
    return [Column(**column) for column in table.columns]


def add_column(table: Table, columns: list[Column], name: str) -> Column:
    if not name.strip() or len(name) > 200:
        raise TableError("A column's name has 1 to 200 characters.")
    if len(columns) >= MOST_COLUMNS:
        raise TableError(f"A table has at most {MOST_COLUMNS} columns.")
    table.last_column += 1
    columns.append(Column(f"c{table.last_column}", name))
    return columns[-1]


def named_cells(columns: list[Column], cells: dict[str, Any]) -> dict[str, Any]:
    return {column.name: cells.get(column.id) for column in columns}
