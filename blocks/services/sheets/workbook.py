"""Finds the rows in an xlsx file."""

from typing import Any

from blocks.rows import Grid
from blocks.services.documents import sheets
from blocks.services.documents.base import Options, UnreadableFileError
from blocks.services.documents.tables import Line
from blocks.services.sheets.formula_lines import drop_formula_lines
from blocks.services.sheets.formulas import Area
from blocks.services.sheets.grid import NOT_CALCULATED, grid_of
from blocks.services.sheets.package import WORKBOOK, Package
from blocks.services.sheets.worksheet import Worksheet


class Workbook:
    def __init__(self, content: bytes, sheet: str | None, header_row: int | None) -> None:
        self.package = Package(content)
        if WORKBOOK not in self.package.parts:
            raise UnreadableFileError("It is no xlsx workbook.", "Save it as .xlsx.")
        parts = self.package.sheets()
        self.table_part, sheet = self._table_named(sheet, parts)
        name, lines, _ = sheets.cells_of(content, Options(sheet=sheet))
        self.part = parts[name]
        self.sheet = Worksheet(name, self.package.xml(self.part))
        tables = self._tables_of(self.part)
        if not self.table_part and len(tables) == 1 and not header_row:
            self.table_part = tables[0]
        self.total_row: int | None = None  # The line of the table's own Total Row.
        self.grid = self._grid(self._with_formulas(lines), header_row)

    def _table_named(self, wanted: str | None, parts: dict[str, str]) -> tuple[str, str | None]:
        """`sheet` may name one of Excel's tables. Gives its part, and its sheet."""
        name = (wanted or "").strip().casefold()
        if name and name not in (sheet.strip().casefold() for sheet in parts):
            for sheet, part in parts.items():
                for table in self._tables_of(part):
                    if self.package.xml(table).get("displayName", "").casefold() == name:
                        return table, sheet
        return "", wanted

    def _tables_of(self, sheet_part: str) -> list[str]:
        tables = [part for _, kind, part in self.package.links(sheet_part) if kind == "table"]
        return [it for it in tables if self.package.xml(it).get("headerRowCount") != "0"]

    def _with_formulas(self, lines: list[Line]) -> dict[int, list[Any]]:
        by_number = dict(lines)
        for line, at in {*self.sheet.formula_places(), *self.sheet.array_places()}:
            if not self.sheet.has_result(line, at):
                cells = by_number.setdefault(line, [])
                cells += [""] * (at + 1 - len(cells))
                cells[at] = NOT_CALCULATED
        width = max(map(len, by_number.values()), default=0)
        return {n: cells + [""] * (width - len(cells)) for n, cells in sorted(by_number.items())}

    def _grid(self, lines: dict[int, list[Any]], header_row: int | None) -> Grid:
        grid = self._table_grid(lines) if self.table_part else grid_of([*lines.items()], header_row)
        drop_formula_lines(grid, self.sheet.formula)
        return grid

    def _table_grid(self, lines: dict[int, list[Any]]) -> Grid:
        """Other things may stand around a table, so only its own cells count."""
        table = self.package.xml(self.table_part)
        area = Area.of(table.get("ref", ""), None)
        own = {n: ([""] * area.left + c[area.left : area.right + 1]) for n, c in lines.items()}
        bottom = area.bottom - int(table.get("totalsRowCount", 0))
        while bottom >= area.bottom and set(own.get(bottom + 1, [])) - {""}:
            bottom += 1  # Rows that another program put under it.
        grid = grid_of([(n, c) for n, c in own.items() if area.top <= n <= bottom], area.top)
        if bottom < area.bottom:
            self.total_row = area.bottom
        else:
            below = (n for n, cells in own.items() if n > bottom and set(cells) - {""})
            grid.footer = grid.footer or next(below, None)
        return grid
