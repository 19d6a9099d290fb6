import asyncio
import json
import re
from collections import Counter
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from blocks.connections import (
    Choices,
    ConnectionName,
    OffersRows,
    OffersSql,
    Query,
    Uses,
)
from blocks.errors import BlockError, did_you_mean
from blocks.fields import Advanced, Multiline, TextList
from blocks.language.values import to_text
from blocks.rows import Row
from blocks.triggers import Arrival, Poll, Trigger, TriggerContext, TriggerSpec

PAGE = 1000
MOST_QUERIED = 100_000
QUERY_SECONDS = 60


class NewRow(Trigger):
    """Starts a run for each row that is added to a table, a spreadsheet or a database."""

    spec = TriggerSpec("new_row", "A new row", "between-horizontal-end", position=30)

    connection: Annotated[ConnectionName, Uses(OffersRows, OffersSql)] = Field(
        None, title="Where", description="Not chosen: on the Tables page."
    )
    table: Annotated[str, Choices("tables")] = Field(
        "", title="Table", description="One from the Tables page, or of the database."
    )
    path: Annotated[str, Choices("files")] = Field("", title="Or a spreadsheet")
    key: TextList = Field(
        [],
        title="Columns that tell its rows apart",
        description="For a spreadsheet or a database, such as Order number. Empty: the first.",
    )
    sheet: Annotated[str, Choices("sheets"), Advanced()] = Field(
        "", title="Sheet", description="Empty: the first."
    )
    query: Annotated[Multiline, Advanced()] = Field(
        "", title="Query", description="In place of a database's table, such as its last week."
    )
    quiet_seconds: Annotated[float, Advanced()] = Field(
        10, ge=0, le=600, title="Seconds for which a spreadsheet's row must not have changed"
    )

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if sum(map(bool, (self.table, self.path, self.query))) != 1:
            raise ValueError("Give one of these: a table, a spreadsheet or a query.")
        if not (self.connection or self.table):
            raise ValueError("Choose the connection that has it.")
        if self.connection and self.table and not re.fullmatch(r"\w+(\.\w+)*", self.table):
            raise ValueError("A database's table with such a name needs a query.")
        return self

    def summary(self) -> str:
        return "in " + "/".join(filter(None, [self.connection, self.table, self.path]))

    async def poll(self, ctx: TriggerContext, cursor: Any) -> Poll:
        if self.connection:
            return await self._poll_by_key(ctx, cursor or self.key)
        rows = await ctx.table_rows(self.table, cursor or 0, PAGE)
        items = [Arrival(str(number), _title_of(row), row) for number, row in rows.items()]
        return Poll(items, max(rows, default=cursor), more=len(rows) == PAGE)

    def rewound(self, cursor: Any, *, is_edited: bool) -> Any:
        return cursor if self.connection and not is_edited else None

    async def recent(self, ctx: TriggerContext) -> Arrival | None:
        return await Trigger.recent(self.model_copy(update={"quiet_seconds": 0}), ctx)

    async def _poll_by_key(self, ctx: TriggerContext, key: list[str]) -> Poll:
        """The cursor is the key, so that a column put in front does not make every row new."""
        rows = await self._read(ctx)
        key = key or [name for row in rows[:1] for name in row][:1]
        items = _arrivals(rows, key)
        if self.path and not ctx.skips_existing:  # Someone may be typing the row just now.
            unseen = await ctx.unseen(it.id for it in items)
            before = {it.id: it.data for it in items if it.id in unseen}
            if before:
                await asyncio.sleep(self.quiet_seconds)
                items = _arrivals(await self._read(ctx), key)
            items = [it for it in items if before.get(it.id) == it.data]
        return Poll(items, key)

    async def _read(self, ctx: TriggerContext) -> list[Row]:
        if not self.path:
            database = await ctx.connection(self.connection, OffersSql)
            text = self.query or f"SELECT * FROM {self.table} ORDER BY 1"  # noqa: S608
            return await database.read(Query(text, {}, MOST_QUERIED, QUERY_SECONDS))
        from blocks.services.sheets.connected import sheet_at

        connection = await ctx.connection(self.connection, OffersRows)
        grid = await (await sheet_at(connection, self.path, self.sheet or None, None)).read()
        if grid is None and not ctx.skips_existing:
            raise BlockError(f'There is no spreadsheet "{self.path}".', hint="Check the path.")
        return list(grid.rows.values()) if grid else []


def _arrivals(rows: list[Row], key: list[str]) -> list[Arrival]:
    """Rows that share a key are counted. One whose key is still empty waits."""
    for name in key:
        if rows and name not in rows[0]:
            hint = did_you_mean(name, rows[0]) or f"It has: {', '.join(list(rows[0])[:20])}."
            raise BlockError(f'There is no column "{name}".', hint=hint, retryable=False)
    counts: Counter[str] = Counter()
    columns = [name.casefold() for name in key]  # Order 5 is not the row whose id is 5.
    items = []
    for row in rows:
        cells = [to_text(row[name]).strip() for name in key]
        if any(cells):
            counts[name := json.dumps([columns, cells])] += 1
            items.append(Arrival(f"{name} {counts[name]}", _title_of(row), row))
    return items


def _title_of(row: Row) -> str:
    filled = [to_text(cell) for cell in row.values() if cell not in (None, "")]
    return " · ".join(filled[:3])
