"""What the row blocks share: where the rows are, and the rules that choose among them."""

from contextlib import suppress
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from blocks.base import Block
from blocks.catalog.data.filter_list import FilterList
from blocks.catalog.data.lists import worked_out
from blocks.connections import Choices, ConnectionName, OffersRows, Uses
from blocks.context import Context
from blocks.errors import BlockError, did_you_mean
from blocks.fields import Advanced, BlockData, PathOf
from blocks.language.dates import to_date
from blocks.language.numbers import AmbiguousError, to_number
from blocks.language.rules import Match, Rule
from blocks.rows import Row, Rows


class RowBlock(Block):
    table: Annotated[str | None, Choices("tables")] = Field(
        None, title="Table", description="One from the Tables page. Saving makes a new one."
    )
    connection: Annotated[ConnectionName, Uses(OffersRows)] = Field(
        None, title="Or a spreadsheet at", description="A folder, a share, Microsoft or Google."
    )
    path: Annotated[str | None, Choices("files"), PathOf("file")] = Field(
        None, title="Spreadsheet", description="Like Finance/Ledger.xlsx, or a CSV file."
    )
    sheet: Annotated[str | None, Choices("sheets"), Advanced()] = Field(
        None, title="Sheet", description="Or the name of an Excel table. Empty: the first."
    )
    header_row: Annotated[int | None, Advanced()] = Field(
        None, ge=1, title="Line with the column names", description="Empty: it is found."
    )

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if self.table and (self.connection or self.path):
            raise ValueError("Choose a table or a spreadsheet, not both.")
        if not (self.table or (self.connection and self.path)):
            raise ValueError("Choose a table, or a connection and a spreadsheet there.")
        return self

    async def place(self, ctx: Context) -> Rows:
        if self.table:
            return ctx.table(self.table)
        from blocks.services.sheets.connected import connected_rows

        connection = await ctx.connection(self.connection, OffersRows)
        return await connected_rows(ctx, connection, self.path or "", self.sheet, self.header_row)

    def saves_nothing(self, ctx: Context) -> bool:
        return ctx.run.is_test if self.table else ctx.run.captures

    @classmethod
    def summary(cls, data: BlockData) -> str:
        return str(data.get("table") or data.get("path") or "")


class ChoosingBlock(RowBlock):
    where: list[Rule] = Field([], title="Rows where")
    match: Annotated[Match, Advanced()] = Field("all", title="Rules that must hold")

    def list_filter(self, **more: Any) -> FilterList:
        """Rules mean the same here as on any list."""
        given = {"label": self.label, "where": self.where, "match": self.match}
        return FilterList(block_type="filter_list", items=None, **given | more)

    async def has_place(self, place: Rows, named: list[str]) -> bool:
        """Raises `BlockError` if it lacks a column of the rules, or one that is `named`."""
        columns = await place.columns()
        if not columns:
            return False
        for name in [*named, *(rule.field or "" for rule in self.where)]:
            if name not in columns and name.partition(".")[0] not in columns:
                hint = did_you_mean(name, columns) or f"It has: {', '.join(columns[:20])}."
                raise BlockError(f'There is no column "{name}".', hint=hint, retryable=False)
        return True

    async def found(self, place: Rows, **more: Any) -> list[Row]:
        must_hold = self.where if self.match == "all" else []
        rows = await place.read([rule.value for rule in must_hold if _asks_for_text(rule)])
        return await worked_out(lambda: self.list_filter(**more).shaped(rows), len(rows))


def _asks_for_text(rule: Rule) -> bool:
    """An amount or a date may be spelled otherwise in the row that it equals."""
    if rule.op != "equals" or not isinstance(rule.value, str) or "." in (rule.field or ""):
        return False
    for read in (to_number, to_date):
        with suppress(ValueError):
            with suppress(AmbiguousError):
                read(rule.value)
            return False
    return True
