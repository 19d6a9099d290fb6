"""Changes rows in an xlsx file. Only the cells concerned are touched, so all else in it stays."""

import re
from datetime import datetime
from functools import cached_property
from typing import Any

from blocks.rows import Changes
from blocks.services.documents.writer import MAX_COLUMNS, MAX_ROWS
from blocks.services.sheets.formula_lines import fills_down, note_under
from blocks.services.sheets.formulas import Area, moved
from blocks.services.sheets.grid import SheetError, require_room
from blocks.services.sheets.package import WORKBOOK, Element, new_element
from blocks.services.sheets.results import forget_results
from blocks.services.sheets.totals import stopping_short, summed_columns
from blocks.services.sheets.values import EPOCH, Kind, kind_of_format, letters, typed
from blocks.services.sheets.workbook import Workbook
from blocks.services.sheets.worksheet import Place, escaped

# Excel's numbered formats, of which a file holds only the number.
BUILT_IN: dict[int, Kind] = {
    **dict.fromkeys([*range(1, 14), *range(37, 45)], "number"),
    **dict.fromkeys([*range(14, 18), 22, *range(27, 32), 36, *range(50, 59)], "date"),
}
TIED_TO_LINES = (
    "f mergeCell conditionalFormatting dataValidation hyperlink drawing legacyDrawing brk extLst"
)
RECENT_ROWS = 20  # Those that show which formula a column has.
MOST_NAMED = 5


class WorkbookEdit:
    def __init__(self, book: Workbook) -> None:
        self.package, self.sheet, self.grid = book.package, book.sheet, book.grid
        self.part, self.table_part = book.part, book.table_part
        self.merged = [
            Area.of(it.get("ref", ""), None) for it in self.sheet.root.iter("{*}mergeCell")
        ]
        self.arrays = self.sheet.arrays()
        self.notes: list[str] = []
        self._kinds, self._epoch = self._kinds_by_style(), self._first_day()
        self.warnings: list[str] = []
        self._typical: dict[int, Place | None] = {}
        self._left_as_text: list[str] = []
        self._written: list[Place] = []

    def changed(self, changes: Changes) -> bytes:
        self._require_changeable(changes)
        self.package.changing(self.part)
        grid = self.grid
        for at, name in changes.new_columns.items():
            self._style_like(grid.header, at, (grid.header, at - 1))
            self._write(grid.header, at, name, is_key=True)
        for line, cells in changes.updated.items():
            for at, value in cells.items():
                self._write(line, at, value, is_key=False)
        self._add(changes)
        removed = self._delete(changes.deleted)
        self._resize(changes, removed)
        self._warn_of_totals(len(changes.added))
        forget_results(self.package, self.sheet, self._written)
        return self.package.content()

    def _warn_of_totals(self, added: int) -> None:
        if added and (short := list(stopping_short(self.package, self.sheet, self.grid, added))):
            self.warnings.append(
                f"New rows, down to line {self.grid.last_line + added}, are left out by the "
                f"formula in {_some(short)}. Extend the range in Excel."
            )
        if self._left_as_text:
            self.warnings.append(
                "Saved as text in a column of numbers, so a sum leaves it out: "
                f"{_some(self._left_as_text)}. If it is an amount, save it like 1234.50."
            )

    def _require_changeable(self, changes: Changes) -> None:
        if any(name.startswith("_xmlsignatures/") for name in self.package.parts):
            raise SheetError("It is signed, and a change would break the signature.")
        require_room(self.grid, changes)
        too_long = self.grid.last_line + len(changes.added) > MAX_ROWS
        if too_long or any(at >= MAX_COLUMNS for at in changes.new_columns):
            raise SheetError("It would be larger than Excel allows.")
        for at, name in changes.new_columns.items():
            for line in (self.grid.header, *self.grid.rows):
                if (cell := self.sheet.cell(line, at)) is not None and len(cell):
                    message = f'There is no room for a column "{name}": {cell.get("r")} is in use.'
                    raise SheetError(message, "Add the column in Excel.")

    def _write(self, line: int, at: int, value: Any, *, is_key: bool) -> None:
        address = f"{letters(at)}{line}"
        if self.sheet.formula(line, at) is not None or any(a.holds(line, at) for a in self.arrays):
            hint = "Leave that column out of the rows that you save."
            raise SheetError(f"{address} holds a formula, which would be lost.", hint)
        if any(it.holds(line, at) and (it.top, it.left) != (line, at) for it in self.merged):
            raise SheetError(f"{address} is hidden in a merged cell.", "Unmerge it.")
        kind = self._kind(self.sheet.cell(line, at))
        if not kind and (kind := self._kind_of_column(at)) == "date":
            self._style_like(line, at, self._typical_cell(at), replace=True)
        if not kind and isinstance(value, str) and not is_key and at in self._summed:
            kind = "number"
        value = typed(value, kind, is_key=is_key, epoch=self._epoch)
        if kind == "number" and isinstance(value, str) and not is_key:
            is_identifier = value.isdecimal() and at not in self._summed
            if not is_identifier:
                self._left_as_text.append(f'"{value[:40]}" in {address}')
        self.sheet.write(line, at, value)
        self._written.append((line, at))

    def _add(self, changes: Changes) -> None:
        """New lines look like the last row, and get the rows' formulas."""
        if not changes.added:
            return
        last = self.grid.last_line
        model = last if self.grid.rows else last + 1  # An empty table has one line, with formulas.
        self._check_for_note()
        sources = self._formulas_to_fill(model, changes)
        for line, cells in enumerate(changes.added, last + 1):
            for at in self.grid.columns.values():
                self._style_like(line, at, (model, at))
                if at in sources and self.sheet.formula(line, at) is None:
                    source, formula = sources[at]
                    if source == model or cells.get(at) is None:
                        self.sheet.write_formula(line, at, moved(formula, line - source))
                        self._written.append((line, at))
            for at, value in cells.items():
                if value is not None:
                    self._write(line, at, value, is_key=at in changes.key)

    def _check_for_note(self) -> None:
        grid = self.grid
        if not (note := note_under(grid, self.sheet.formula)):
            return
        message = f"Line {note} looks like a note under the rows, and new rows go below it."
        hint = "Move it above the header. If it is a row, remove the empty lines above it."
        above = [line for line in grid.rows if line < note][-RECENT_ROWS:]
        if any(self._filling_down(above, at) for at in grid.columns.values()):
            raise SheetError(f"{message} Their formulas would be cut off from the others.", hint)
        self.warnings.append(f"{message} {hint}")

    def _formulas_to_fill(self, last: int, changes: Changes) -> dict[int, tuple[int, str]]:
        """Each column's formula, after its line. In the last rows it may have been typed over."""
        found, recent = {}, list(self.grid.rows)[-RECENT_ROWS:] or [last]
        for at in self.grid.columns.values():
            if not (formulas := self._filling_down(recent, at)):
                continue
            line, formula = formulas[-1]
            address, is_filled = f"{letters(at)}{line}", self.sheet.formula(last + 1, at)
            if line != last and all(cells.get(at) is not None for cells in changes.added):
                continue
            if line != last and len(formulas) * 2 < len(recent) and not is_filled:
                self.warnings.append(
                    f"New rows did not get the formula of {address}, since most rows lack it."
                )
                continue
            if any(area.holds(line, at) for area in self.arrays) and is_filled is None:
                message = f"{address} holds an array formula, which new rows would lack."
                raise SheetError(message, "Fill it down over empty lines in Excel first.")
            found[at] = line, formula
        return found

    def _filling_down(self, lines: list[int], at: int) -> list[tuple[int, str]]:
        formulas = ((line, self.sheet.formula(line, at)) for line in lines)
        return [(line, formula) for line, formula in formulas if formula and fills_down(formula)]

    def _delete(self, lines: list[int]) -> int:
        """How many lines are gone. Where things refer to lines, they are only emptied."""
        if not lines:
            return 0
        if self._can_move_lines(lines):
            self.sheet.remove_lines(lines)
            return len(lines)
        for line in lines:
            own = [at for at in self.grid.columns.values() if self.sheet.cell(line, at) is not None]
            values = [at for at in own if self.sheet.formula(line, at) is None]
            if not values:
                raise SheetError(f"Line {line} is all formulas.", "Delete what they read instead.")
            for at in values:
                self._write(line, at, None, is_key=False)
        self.notes.append(
            "The lines were emptied and not removed, since the workbook refers to lines."
        )
        return 0

    def _can_move_lines(self, lines: list[int]) -> bool:
        package, own = self.package, set(self.grid.columns.values())
        names = (it.get("name") for it in package.xml(WORKBOOK).iter("{*}definedName"))
        tied = self.sheet.root.iter(*(f"{{*}}{name}" for name in TIED_TO_LINES.split()))
        beside = (c for it in lines for at, c in self.sheet.cells[it].items() if at not in own)
        return not (
            next(tied, None) is not None
            or any(len(cell) for cell in beside)
            or any(name != "_xlnm._FilterDatabase" for name in names)
            or any(re.search("chart|pivot", part, re.IGNORECASE) for part in package.parts)
            or any(package.xml(it).find(".//{*}f") is not None for it in package.sheets().values())
            or [part for _, kind, part in package.links(self.part) if kind == "table"]
            not in ([], [self.table_part])
        )

    def _resize(self, changes: Changes, removed: int) -> None:
        """The table and the filter take in what was added."""
        grid, root = self.grid, self.sheet.root
        for dimension in root.findall("{*}dimension"):
            root.remove(dimension)  # It is optional, and readers believe it.
        ranges = root.findall("{*}autoFilter")
        if self.table_part:
            table = self.package.changing(self.table_part)
            ranges = [table, *table.findall("{*}autoFilter")]
            _add_columns(table, list(changes.new_columns.values()))
        for element in ranges:
            area = Area.of(element.get("ref", ""), None)
            if area.top == grid.header:
                bottom = max(area.bottom, grid.last_line + len(changes.added)) - removed
                right = max([area.right, *changes.new_columns])
                element.set(
                    "ref", str(area._replace(bottom=max(bottom, area.top + 1), right=right))
                )
                for order in element.findall("{*}sortState"):
                    element.remove(order)

    def _style_like(self, line: int, at: int, model: Place | None, replace: bool = False) -> None:
        if self.sheet.cell(line, at) is not None and not replace:
            return
        cell = self.sheet.cell(*model) if model else None
        if style := self._column_style(at) if cell is None else cell.get("s"):
            self.sheet.made(line, at).set("s", style)

    def _column_style(self, at: int) -> str | None:
        for columns in self.sheet.root.iterfind("{*}cols/{*}col"):
            if int(columns.get("min", 0)) <= at + 1 <= int(columns.get("max", 0)):
                return columns.get("style")
        return None

    def _kind(self, cell: Element | None) -> Kind:
        if cell is None:
            return ""
        holds_number = cell.get("t", "n") == "n" and cell.findtext("{*}v")
        return self._kinds.get(cell.get("s", "0")) or ("number" if holds_number else "")

    @cached_property
    def _summed(self) -> set[int]:
        return summed_columns(self.package, self.sheet, self.grid)

    def _kind_of_column(self, at: int) -> Kind:
        place = self._typical_cell(at)
        return self._kind(self.sheet.cell(*place)) if place else ""

    def _typical_cell(self, at: int) -> Place | None:
        """The last number or date, unless the column ends in text and is mostly text."""
        if at not in self._typical:
            name = next((name for name, it in self.grid.columns.items() if it == at), "")
            filled = [line for line, row in self.grid.rows.items() if row.get(name) is not None]
            figures = [line for line in filled if self._kind(self.sheet.cell(line, at))]
            is_typical = figures and (figures[-1] == filled[-1] or len(figures) * 2 >= len(filled))
            self._typical[at] = (figures[-1], at) if is_typical else None
        return self._typical[at]

    def _kinds_by_style(self) -> dict[str, Kind]:
        if "xl/styles.xml" not in self.package.parts:
            return {}
        styles = self.package.xml("xl/styles.xml")
        kinds = BUILT_IN | {
            int(it.get("numFmtId", 0)): kind_of_format(it.get("formatCode", ""))
            for it in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        formats = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        return {str(at): kinds.get(int(it.get("numFmtId", 0)), "") for at, it in formats}

    def _first_day(self) -> datetime:
        settings = self.package.xml(WORKBOOK).find("{*}workbookPr")
        is_mac = settings is not None and settings.get("date1904") in ("1", "true")
        return datetime(1904, 1, 1) if is_mac else EPOCH


def _some(cells: list[str]) -> str:
    more = len(cells) - MOST_NAMED
    return ", ".join(cells[:MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def _add_columns(table: Element, names: list[str]) -> None:
    columns = next(table.iterchildren("{*}tableColumns"))
    for name in names:
        number = max(int(column.get("id", 0)) for column in columns) + 1
        columns.append(new_element(columns, "tableColumn", id=str(number), name=escaped(name)))
    columns.set("count", str(len(columns)))
