"""Changes rows in an xlsx file. Only the cells concerned are touched, so all else in it stays."""

import re
from datetime import datetime
from functools import cached_property
from typing import Any

from blocks.rows import Changes
from blocks.services.documents.writer import MAX_COLUMNS, MAX_ROWS
from blocks.services.sheets.cell_rules import extend_rules
from blocks.services.sheets.checks import Checks
from blocks.services.sheets.formulas import Area, moved
from blocks.services.sheets.grid import SheetError, require_room
from blocks.services.sheets.package import WORKBOOK, Element, new_element
from blocks.services.sheets.results import forget_results, formulas_in, names_in
from blocks.services.sheets.total_row import move_total_row
from blocks.services.sheets.totals import Formulas, summed_columns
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


class WorkbookEdit:
    def __init__(self, book: Workbook) -> None:
        self.package, self.sheet, self.grid = book.package, book.sheet, book.grid
        self.part, self.table_part = book.part, book.table_part
        self.book, self.merged, self.arrays = book, self.sheet.merged(), self.sheet.arrays()
        self.notes: list[str] = []
        self._kinds, self._epoch = self._kinds_by_style(), self._first_day()
        self.checks = Checks(self.grid, self.sheet.formula)
        self._typical: dict[int, Place | None] = {}
        self._left_as_text: list[tuple[int, int, str]] = []
        self._written: list[Place] = []

    def changed(self, changes: Changes) -> bytes:
        self._require_changeable(changes)
        self.package.changing(self.part)
        grid, total_row = self.grid, self.book.total_row
        if total_row and (under := grid.last_line + len(changes.added) + 1) > total_row:
            move_total_row(self.book, under)
            self.arrays = self.sheet.arrays()
        for at, name in changes.new_columns.items():
            self._style_like(grid.header, at, (grid.header, at - 1))
            self._write(grid.header, at, name, is_key=True)
        for line, cells in changes.updated.items():
            for at, value in cells.items():
                self._write(line, at, value, is_key=False)
        self._add(changes)
        removed = self._delete(changes.deleted)
        self._resize(changes, removed)
        if changes.added:
            self.checks.warn_of_short_ranges(self._formulas(), len(changes.added))
        if self._left_as_text:
            self.checks.warn_of_texts(self._left_as_text, self._summed)
        forget_results(self.package, self.sheet, self._written)
        return self.package.content()

    def _formulas(self) -> Formulas:
        cells = [
            (it.name, line, at, text)
            for it, line, at, text in formulas_in(self.package, self.sheet)
        ]
        return Formulas(cells, names_in(self.package), self.sheet.name)

    def _require_changeable(self, changes: Changes) -> None:
        if any(name.startswith("_xmlsignatures/") for name in self.package.parts):
            raise SheetError("It is signed, and a change would break the signature.")
        require_room(self.grid, changes)
        too_long = self.grid.last_line + len(changes.added) + bool(self.book.total_row) > MAX_ROWS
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
            self._left_as_text.append((line, at, value))
        self.sheet.write(line, at, value)
        self._written.append((line, at))

    def _add(self, changes: Changes) -> None:
        """New lines look like the last row, and get the rows' formulas."""
        if not changes.added:
            return
        last = self.grid.last_line
        model = last if self.grid.rows else last + 1  # An empty table has one line, with formulas.
        self.checks.check_for_note()
        sources = self.checks.formulas_to_fill(model, changes.added)
        for at, (source, _) in sources.items():
            is_array = any(area.holds(source, at) for area in self.arrays)
            if is_array and self.sheet.formula(model + 1, at) is None:
                message = (
                    f"{letters(at)}{source} holds an array formula, which new rows would lack."
                )
                raise SheetError(message, "Fill it down over empty lines in Excel first.")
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
        if own := self.grid.columns.values():
            last_row = Area(None, model, min(own), model, max(own))
            extend_rules(self.sheet.root, last_row, last + len(changes.added))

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
            self.book.total_row
            or next(tied, None) is not None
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
        return summed_columns(self._formulas(), self.grid)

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


def _add_columns(table: Element, names: list[str]) -> None:
    columns = next(table.iterchildren("{*}tableColumns"))
    for name in names:
        number = max(int(column.get("id", 0)) for column in columns) + 1
        columns.append(new_element(columns, "tableColumn", id=str(number), name=escaped(name)))
    columns.set("count", str(len(columns)))
