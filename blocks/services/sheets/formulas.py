"""The cells that a formula refers to: to copy it down, and to tell whether a change reaches it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from blocks.services.documents.cell_details import column_number
from blocks.services.documents.writer import MAX_COLUMNS, MAX_ROWS
from blocks.services.sheets.values import letters

COLUMN, LINE = r"\$?[A-Z]{1,3}", r"\$?\d+"
TOKEN = re.compile(
    r'"[^"]*"'
    r"|(?P<sheet>(?:'(?:[^']|'')+'|[\w.:\[\]]+)!)?"
    rf"(?P<area>{COLUMN}{LINE}(?::{COLUMN}{LINE})?|{COLUMN}:{COLUMN}|{LINE}:{LINE})(?![\w.(\[!])"
    r"|(?P<table>[\w.\\]*)(?P<part>\[(?:'.|[^\[\]]|\[(?:'.|[^\[\]])*\])*\])"
    r"|(?P<name>[\w.\\]+)(?P<call>\()?"
)
CORNER = re.compile(r"(?:(\$?)([A-Z]+))?(?:(\$?)(\d+))?")
REACH_ANYWHERE = ("INDIRECT", "OFFSET")


class Area(NamedTuple):
    sheet: str | None  # In lower case. None: any.
    top: int = 1
    left: int = 0
    bottom: int = MAX_ROWS
    right: int = MAX_COLUMNS

    @classmethod
    def of(cls, text: str, sheet: str | None) -> "Area":
        corners = [CORNER.match(corner) for corner in text.split(":")]
        lines = [int(it[4]) for it in corners if it and it[4]] or [1, MAX_ROWS]
        columns = [column_number(it[2]) for it in corners if it and it[2]] or [0, MAX_COLUMNS]
        return cls(sheet, min(lines), min(columns), max(lines), max(columns))

    def __str__(self) -> str:
        return f"{letters(self.left)}{self.top}:{letters(self.right)}{self.bottom}"

    def holds(self, line: int, at: int) -> bool:
        return self.top <= line <= self.bottom and self.left <= at <= self.right

    def meets(self, other: "Area") -> bool:
        shares_lines = self.top <= other.bottom and other.top <= self.bottom
        return shares_lines and self.left <= other.right and other.left <= self.right


@dataclass(frozen=True)
class Names:
    """What a workbook's formulas may use in place of addresses. Keys are in lower case."""

    defined: Mapping[str, str]
    tables: Mapping[str, tuple[Area, list[str]]]  # With the names of their columns.


def moved(formula: str, down: int, right: int = 0) -> str:
    """As it would be if it were copied that far."""

    def corner(found: re.Match[str]) -> str:
        column_lock, column, line_lock, line = found.groups("")
        if column and not column_lock:
            column = letters(column_number(column) + right)
        if line and not line_lock:
            line = str(int(line) + down)
        return f"{column_lock}{column}{line_lock}{line}"

    def token(found: re.Match[str]) -> str:
        if not found["area"]:
            return found[0]
        return (found["sheet"] or "") + CORNER.sub(corner, found["area"])

    return TOKEN.sub(token, formula)


def following(formula: str, sheet: str, cells: Area, down: int) -> str:
    """As it must be once `cells`, which are in one line, have moved down. It stands in `sheet`."""

    def corner(found: re.Match[str]) -> str:
        is_moved = found[4] and int(found[4]) == cells.top
        return f"{found[0].removesuffix(found[4])}{cells.top + down}" if is_moved else found[0]

    def token(found: re.Match[str]) -> str:
        if not found["area"] or (_sheet_in(found) or sheet) != cells.sheet:
            return found[0]
        area = Area.of(found["area"], None)
        if area.bottom != cells.top or area.left < cells.left or area.right > cells.right:
            return found[0]
        return (found["sheet"] or "") + CORNER.sub(corner, found["area"])

    return TOKEN.sub(token, formula)


def _sheet_in(token: re.Match[str]) -> str:
    return (token["sheet"] or "").removesuffix("!").strip("'").replace("''", "'").lower()


def areas_in(formula: str, sheet: str, line: int, names: Names) -> Iterator[Area]:
    """All that it may read, where it stands in `line` of `sheet`. In doubt, more."""
    for found in TOKEN.finditer(formula):
        if found["area"]:
            named = _sheet_in(found)
            yield Area.of(found["area"], None if ":" in named else named or sheet)
        elif found["part"]:
            yield _in_table(found["table"].lower(), found["part"].lower(), sheet, line, names)
        elif found["call"] and found["name"].upper() in REACH_ANYWHERE:
            yield Area(None)
        elif (name := (found["name"] or "").lower()) in names.defined:
            others = {it: text for it, text in names.defined.items() if it != name}
            for area in areas_in(names.defined[name], sheet, line, Names(others, names.tables)):
                is_fixed = "$" in names.defined[name]
                yield area if is_fixed else Area(area.sheet)
        elif name in names.tables:
            yield names.tables[name][0]


def _in_table(table: str, part: str, sheet: str, line: int, names: Names) -> Area:
    area, columns = names.tables.get(table, (Area(sheet), []))
    if "#this row" in part or part.startswith("[@"):
        area = area._replace(top=line, bottom=line)
    if used := [
        area.left + at for at, name in enumerate(columns) if f"[{name}]" in part.replace("[@", "[")
    ]:
        area = area._replace(left=min(used), right=max(used))
    return area
