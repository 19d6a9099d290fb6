"""A table in Excel Online, which can be changed while people have the workbook open."""

import io
import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from blocks.catalog.microsoft.graph import Graph
from blocks.errors import BlockError, OutcomeUnknownError
from blocks.rows import Changes
from blocks.services.sheets.formulas import Area, Names
from blocks.services.sheets.grid import SheetError
from blocks.services.sheets.online import Cell, Cells, OnlineSheet, runs_of
from blocks.services.sheets.totals import Formulas
from blocks.services.sheets.values import letters

FIELDS = {"$select": "rowIndex,columnIndex,values,formulas,numberFormat"}


class ExcelTable(OnlineSheet):
    def __init__(self, graph: Graph, workbook: str, table: dict[str, Any], filename: str) -> None:
        if not table.get("showHeaders", True):
            message = f'The table "{table["name"]}" shows no column names.'
            raise SheetError(message, 'Turn on "Header Row" in Excel.')
        self.graph, self.workbook, self.has_totals = graph, workbook, table.get("showTotals")
        self.table = f"{workbook}/tables/{quote(table['name'], '')}"
        self.name, self.title = filename, table["name"]
        self.left = self.width = 0

    async def fetch(self) -> Cells:
        found = await self._range(f"{self.table}/range", FIELDS)
        self.header_row, self.left = found["rowIndex"] + 1, found["columnIndex"]
        self.width = len(found["values"][0])
        lines = list(zip(found["values"], found["numberFormat"], found["formulas"], strict=True))
        return {
            number: [Cell()] * self.left + list(map(_cell, *line))
            for number, line in enumerate(lines[: -1 if self.has_totals else None], self.header_row)
        }

    async def formulas(self) -> Formulas:
        own = (await self.graph.get(f"{self.table}/worksheet", params={"$select": "name"}))["name"]
        cells = []
        async for sheet in self.graph.each(f"{self.workbook}/worksheets"):
            used = f"{self.workbook}/worksheets/{quote(sheet['id'], '')}/usedRange(valuesOnly=true)"
            found = await self._range(used, {})
            cells += [
                (sheet["name"], line, at, formula)
                for line, formulas in enumerate(found["formulas"], found["rowIndex"] + 1)
                for at, formula in enumerate(formulas, found["columnIndex"])
                if str(formula).startswith("=")
            ]
        area = Area(own.lower(), self.grid.header, self.left, right=self.left + self.width - 1)
        columns = [str(it.value).lower() for it in self.cells[self.grid.header][self.left :]]
        return Formulas(cells, Names({}, {self.title.lower(): (area, columns)}), own)

    async def _range(self, path: str, params: dict[str, str]) -> Any:
        content = io.BytesIO()
        await self.graph.call("GET", path, params=params, into=content)
        return json.loads(content.getvalue())

    async def send(self, changes: Changes) -> None:
        sheet = await self.graph.get(f"{self.table}/worksheet", params={"$select": "id"})
        requests = self._requests(f"{self.workbook}/worksheets/{quote(sheet['id'], '')}", changes)
        for done, (method, path, body) in enumerate(requests):
            try:
                await self.graph.call(method, path, json=body)
            except BlockError as error:
                if done:
                    raise OutcomeUnknownError(f"Only a part was saved. {error}") from None
                raise

    def _requests(self, sheet: str, changes: Changes) -> Iterator[tuple[str, str, Any]]:
        positions = range(self.left, self.left + self.width + len(changes.new_columns))

        def values(cells: dict[int, Any]) -> list[Any]:
            return [_entered(cells[at]) if at in cells else None for at in positions]  # None stays.

        def area(lines: range) -> str:
            corners = f"{letters(positions[0])}{lines[0]}:{letters(positions[-1])}{lines[-1]}"
            return f"{sheet}/range(address='{corners}')"

        for name in changes.new_columns.values():
            yield "POST", f"{self.table}/columns/add", {"name": name}
        for lines in runs_of(list(changes.updated)):
            yield "PATCH", area(lines), {"values": [values(changes.updated[n]) for n in lines]}
        for lines in reversed(runs_of(changes.deleted)):
            yield "POST", f"{area(lines)}/delete", {"shift": "Up"}
        if changes.added:
            yield "POST", f"{self.table}/rows", {"values": list(map(values, changes.added))}


def _cell(value: Any, number_format: str | None, formula: Any) -> Cell:
    is_formula = isinstance(formula, str) and formula.startswith("=") and formula != value
    return Cell(
        "" if value is None else value, number_format or "", formula if is_formula else None
    )


def _entered(value: Any) -> Any:
    """Excel reads a text as if it were typed, unless an apostrophe is in front."""
    if value is None:
        return ""
    return f"'{value}" if isinstance(value, str) else value
