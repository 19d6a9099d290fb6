"""Cells of a Google Sheet by their addresses, with the fields that Skyvern's workflows use."""

import json
import re
from contextlib import suppress
from typing import Annotated, Any, Literal
from urllib.parse import quote

from pydantic import Field

from blocks.base import Block, Group, Spec
from blocks.catalog.google import apis
from blocks.catalog.google.account import Google
from blocks.catalog.google.sheets import Spreadsheet, quoted
from blocks.connections import Choices, ConnectionName, Uses
from blocks.context import Context
from blocks.errors import BlockError, OutcomeUnknownError
from blocks.fields import Advanced, BlockData
from blocks.language.values import to_text
from blocks.services.documents.cell_details import column_number
from blocks.services.documents.tables import column_names
from blocks.wording import counted


class RangeBlock(Block):
    connection: Annotated[ConnectionName, Uses(Google)] = Field(title="Google account")
    spreadsheet_url: str = Field(title="Spreadsheet", description="Its link, or its id.")
    sheet_name: Annotated[str | None, Choices("sheets")] = Field(
        None, title="Sheet", description="Empty: the one that the link shows."
    )
    range: str | None = Field(None, title="Cells", description="Like A1:D20. Empty: all.")

    async def spreadsheet(self, ctx: Context) -> Spreadsheet:
        api, given = apis.Apis(await ctx.connection(self.connection, Google)), self.spreadsheet_url
        if re.fullmatch(r"[\w-]+", given.strip()):
            return Spreadsheet(api, given.strip())
        if book := Spreadsheet.at_link(api, given):
            return book
        raise BlockError(f'"{given[:200]}" is not the link to a Google Sheet.', retryable=False)

    async def address(self, book: Spreadsheet) -> str:
        if "!" in (self.range or ""):
            return self.range or ""
        title = quoted((await book.sheet(self.sheet_name))["title"])
        return f"{title}!{self.range}" if self.range else title

    @classmethod
    def summary(cls, data: BlockData) -> str:
        return " ".join(str(data[name]) for name in ("sheet_name", "range") if data.get(name))


class GoogleSheetsRead(RangeBlock):
    """Read cells of a Google Sheet as they are shown. For rows by rules, use "Find rows"."""

    spec = Spec("google_sheets_read", "Read Google Sheets cells", Group.MORE, "sheet")

    has_header_row: bool = Field(True, title="The first line has the column names")

    async def run(self, ctx: Context) -> dict[str, Any]:
        book = await self.spreadsheet(ctx)
        found = await book.api.get(f"{book.url}/values/{quote(await self.address(book), '')}")
        values, rows = found.get("values", []), None
        if self.has_header_row:
            width = max(map(len, values), default=0)  # Google leaves out empty cells at the end.
            header, *lines = [line + [""] * (width - len(line)) for line in values] or [[]]
            rows = [dict(zip(column_names(header), line, strict=True)) for line in lines]
        ctx.summarize(counted(len(values if rows is None else rows), "row"))
        title = found["range"].rpartition("!")[0].strip("'").replace("''", "'")
        place = {"spreadsheet_id": book.id, "range": found["range"], "sheet_title": title}
        return place | {"values": values, "rows": rows}


class GoogleSheetsWrite(RangeBlock):
    """Write cells of a Google Sheet. To update rows by a key, use "Save rows"."""

    spec = Spec("google_sheets_write", "Write Google Sheets cells", Group.MORE, "sheet")

    values: Any = Field(title="Rows", description="Lists of cells, or rows with a column mapping.")
    write_mode: Literal["append", "update"] = Field("append", title="Add below, or overwrite")
    column_mapping: dict[str, str] = Field(
        {}, title="Column for each field", description="Its letter, like total: C."
    )
    create_sheet_if_missing: Annotated[bool, Advanced()] = Field(
        False, title="Make the sheet if it is missing"
    )

    async def run(self, ctx: Context) -> dict[str, Any]:
        book, lines = await self.spreadsheet(ctx), ctx.secrets.mask(self._lines())
        result = {"spreadsheet_id": book.id, "write_mode": self.write_mode, "updated_range": None}
        if ctx.run.captures:
            await ctx.capture("Rows", {"Spreadsheet": self.spreadsheet_url, "Rows": lines[:100]})
        if ctx.run.captures or not lines:
            return result | {"rows_written": len(lines)}
        await self._make_sheet(book)
        url = f"{book.url}/values/{quote(await self.address(book), '')}"
        method, params = "PUT", {"valueInputOption": "RAW"}  # Text stays text.
        if appends := self.write_mode == "append":
            method, url = "POST", f"{url}:append"
            params["insertDataOption"] = "INSERT_ROWS"
        await ctx.begin_effect(
            "Did the rows reach the Google Sheet?", "ask" if appends else "retry"
        )
        answer = (await book.api.call(method, url, params=params, json={"values": lines})).json()
        done = answer.get("updates", answer)
        ctx.summarize(counted(done.get("updatedRows", 0), "row"))
        written = {
            "updated_range": done.get("updatedRange"),
            "rows_written": done.get("updatedRows", 0),
        }
        return result | written

    async def _make_sheet(self, book: Spreadsheet) -> None:
        if not (self.create_sheet_if_missing and self.sheet_name):
            return
        if self.sheet_name.casefold() not in (it["title"].casefold() for it in await book.sheets()):
            with suppress(OutcomeUnknownError):  # The next request shows whether it is there.
                await book.update([{"addSheet": {"properties": {"title": self.sheet_name}}}])

    def _lines(self) -> list[list[Any]]:
        given = self.values
        with suppress(ValueError):
            given = json.loads(given) if isinstance(given, str) else given
        rows = [given] if isinstance(given, dict) else given
        if not isinstance(rows, list) or not all(isinstance(it, list | dict) for it in rows):
            hint = 'Give a list of rows, like [["a", 1], ["b", 2]].'
            raise BlockError("The values are not rows.", hint=hint, retryable=False)
        lines = (self._mapped(row) if isinstance(row, dict) else row for row in rows)
        return [
            [it if isinstance(it, bool | int | float | None) else to_text(it) for it in line]
            for line in lines
        ]

    def _mapped(self, row: dict[str, Any]) -> list[Any]:
        """Google counts from the range's first column, and leaves a cell alone for None."""
        start = re.match(r"[A-Za-z]*", (self.range or "").rpartition("!")[2])
        left = max(column_number(start[0]), 0) if start else 0
        cells = {}
        for name, letter in self.column_mapping.items():
            if not re.fullmatch(r"[A-Za-z]{1,3}", letter) or column_number(letter) < left:
                raise BlockError(f'"{letter}" is not a column of those cells.', retryable=False)
            if name in row:
                cells[column_number(letter) - left] = "" if row[name] is None else row[name]
        if not cells:
            hint = f"Give a column's letter for some of: {', '.join(row)}."
            raise BlockError("No field of a row has a column.", hint=hint, retryable=False)
        return [cells.get(at) for at in range(max(cells) + 1)]
