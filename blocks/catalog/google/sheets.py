"""A Google Sheet. All the changes of a block go in one request, which holds whole or not at all."""

import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from blocks.catalog.google import apis
from blocks.errors import BlockError, did_you_mean
from blocks.rows import Changes
from blocks.services.documents.writer import MAX_ROWS
from blocks.services.sheets.formula_lines import SPILLED
from blocks.services.sheets.formulas import Names
from blocks.services.sheets.online import Cell, Cells, OnlineSheet, runs_of
from blocks.services.sheets.totals import Formulas

LINK = re.compile(r"https://docs\.google\.com/spreadsheets/(?:u/\d+/)?d/([\w-]+)")
CELL = "userEnteredValue,effectiveValue,effectiveFormat/numberFormat"
USUAL_FORMATS = {"DATE": "yyyy-mm-dd", "DATE_TIME": "yyyy-mm-dd hh:mm", "NUMBER": "0"}
OPEN_END = re.compile(r"(?<=\d):\$?[A-Z]{1,3}(?![\w$(!])")  # As in B2:B, which Excel does not have.
ERRORS = {"DIVIDE_BY_ZERO": "#DIV/0!", "N_A": "#N/A", "NAME": "#NAME?"}


@dataclass(frozen=True)
class Spreadsheet:
    api: apis.Apis
    id: str
    gid: int | None = None  # The sheet that its link shows.

    @classmethod
    def at_link(cls, api: apis.Apis, link: str) -> "Spreadsheet | None":
        if not (found := LINK.match(link.strip())):
            return None
        gid = re.search(r"[#?&]gid=(\d+)", link)
        return cls(api, found[1], int(gid[1]) if gid else None)

    @property
    def url(self) -> str:
        return f"{apis.SHEETS}/v4/spreadsheets/{self.id}"

    async def sheets(self) -> list[dict[str, Any]]:
        found = await self.api.get(self.url, fields="sheets/properties")
        return [sheet["properties"] for sheet in found["sheets"]]

    async def sheet(self, name: str | None) -> dict[str, Any]:
        sheets = await self.sheets()
        if name:
            fitting = [it for it in sheets if it["title"].casefold() == name.strip().casefold()]
        elif self.gid is not None:
            fitting = [it for it in sheets if it.get("sheetId", 0) == self.gid]
        else:
            fitting = [it for it in sheets if not it.get("hidden")]
        if not fitting:
            titles = [it["title"] for it in sheets]
            hint = did_you_mean(name, titles) or f"Its sheets are: {', '.join(titles)}."
            message = f'The spreadsheet has no sheet "{name or self.gid}".'
            raise BlockError(message, hint=hint, retryable=False)
        return fitting[0]

    async def update(self, requests: list[dict[str, Any]]) -> None:
        await self.api.call("POST", f"{self.url}:batchUpdate", json={"requests": requests})


def quoted(title: str) -> str:
    return "'" + title.replace("'", "''") + "'"


class GoogleSheet(OnlineSheet):
    def __init__(self, book: Spreadsheet, sheet: dict[str, Any], header_row: int | None) -> None:
        self.book, self.header_row = book, header_row
        self.name, self.title, self.id = book.id, sheet["title"], sheet.get("sheetId", 0)
        self.width = 0

    async def fetch(self) -> Cells:
        fields = f"sheets(properties/gridProperties,data/rowData/values({CELL}))"
        (sheet,) = await self._sheets(fields, ranges=quoted(self.title))
        self.width = sheet["properties"]["gridProperties"]["columnCount"]
        return {line: list(map(_cell, cells)) for line, cells in _lines_of(sheet)}

    async def formulas(self) -> Formulas:
        fields = "sheets(properties/title,data/rowData/values/userEnteredValue/formulaValue)"
        cells = [
            (sheet["properties"]["title"], line, at, OPEN_END.sub(rf"\g<0>{MAX_ROWS}", formula))
            for sheet in await self._sheets(fields)
            for line, values in _lines_of(sheet)
            for at, cell in enumerate(values)
            if (formula := cell.get("userEnteredValue", {}).get("formulaValue"))
        ]
        return Formulas(cells, Names({}, {}), self.title)

    async def _sheets(self, fields: str, **params: str) -> Any:
        content, asked = io.BytesIO(), {"fields": fields, "prettyPrint": False, **params}
        await self.book.api.call("GET", self.book.url, params=asked, into=content)
        return json.loads(content.getvalue())["sheets"]

    async def send(self, changes: Changes) -> None:
        await self.book.update(list(self._requests(changes)))

    def _requests(self, changes: Changes) -> Iterator[dict[str, Any]]:
        if (lacking := max(changes.new_columns, default=0) + 1 - self.width) > 0:
            more = {"sheetId": self.id, "dimension": "COLUMNS", "length": lacking}
            yield {"appendDimension": more}
        for line, cells in {self.grid.header: changes.new_columns, **changes.updated}.items():
            for positions in runs_of(list(cells)):
                yield self._written(line, positions, [cells])
        for lines in reversed(runs_of(changes.deleted)):
            yield {"deleteDimension": {"range": self._lines(lines) | {"dimension": "ROWS"}}}
        if changes.added:
            yield from self._adding(changes.added)

    def _adding(self, rows: list[dict[int, Any]]) -> Iterator[dict[str, Any]]:
        """Into new lines, since a form or a person may just have filled the next one."""
        last = self.grid.last_line
        lines = range(last + 1, last + 1 + len(rows))
        # The first row is not to look like the header, but a sheet may have no line below that.
        like_above = bool(self.grid.rows) or last + 1 not in self.cells
        new = self._lines(lines) | {"dimension": "ROWS"}
        yield {"insertDimension": {"range": new, "inheritFromBefore": like_above}}
        yield self._written(last + 1, range(max(map(max, rows)) + 1), rows)
        sources = self.checks.formulas_to_fill(last, rows) if self.grid.rows else {}
        for at, (line, _) in sources.items():
            empty = [n for n, cells in zip(lines, rows, strict=True) if at not in cells]
            for run in runs_of(empty):
                source, target = self._area(range(line, line + 1), at), self._area(run, at)
                copy = {"source": source, "destination": target, "pasteType": "PASTE_FORMULA"}
                yield {"copyPaste": copy}

    def _written(self, line: int, positions: range, rows: list[dict[int, Any]]) -> dict[str, Any]:
        start = {"sheetId": self.id, "rowIndex": line - 1, "columnIndex": positions[0]}
        data = [{"values": [_entered(cells.get(at)) for at in positions]} for cells in rows]
        return {"updateCells": {"start": start, "rows": data, "fields": "userEnteredValue"}}

    def _lines(self, lines: range) -> dict[str, Any]:
        return {"sheetId": self.id, "startIndex": lines[0] - 1, "endIndex": lines[-1]}

    def _area(self, lines: range, at: int) -> dict[str, int]:
        rows = {"startRowIndex": lines[0] - 1, "endRowIndex": lines[-1]}
        return {"sheetId": self.id, "startColumnIndex": at, "endColumnIndex": at + 1} | rows


def _lines_of(sheet: dict[str, Any]) -> Iterator[tuple[int, list[dict[str, Any]]]]:
    rows = sheet.get("data", [{}])[0].get("rowData", [])
    return enumerate((row.get("values", []) for row in rows), 1)


def _cell(data: dict[str, Any]) -> Cell:
    value = next(iter(data.get("effectiveValue", {}).values()), "")
    if isinstance(value, dict):
        value = ERRORS.get(value.get("type", ""), f"#{value.get('type', 'ERROR')}!")
    shown = data.get("effectiveFormat", {}).get("numberFormat", {})
    pattern = shown.get("pattern") or USUAL_FORMATS.get(shown.get("type"), "")
    if "userEnteredValue" not in data:
        return Cell(value, pattern, None if value == "" else SPILLED)
    return Cell(value, pattern, data["userEnteredValue"].get("formulaValue"))


def _entered(value: Any) -> dict[str, Any]:
    if value is None:
        return {}
    kind = {bool: "boolValue", str: "stringValue"}.get(type(value), "numberValue")
    return {"userEnteredValue": {kind: value}}
