import re
from typing import Annotated, Any

from pydantic import Field, field_validator

from blocks.base import Block, Group, Spec
from blocks.connections import ConnectionName, OffersSql, Query, Uses, WouldWriteError
from blocks.context import Context
from blocks.errors import BlockError
from blocks.fields import Advanced, BlockData, Control, Verbatim
from blocks.language.conventions import DECIMAL
from blocks.language.dates import NUMERIC
from blocks.language.numbers import TWO_WAYS
from blocks.rows import Row
from blocks.wording import counted

# Not PostgreSQL's arrays, like '{{1,2},{3,4}}'.
TEMPLATE = re.compile(r"\{\{\s*[^\W\d][\w.]*\s*(\}\}|[|\[(])|\{%")


class SqlQuery(Block):
    """Look something up in a database, or change it."""

    spec = Spec(
        "sql_query",
        "Query a database",
        Group.CONNECT,
        "database",
        position=45,
        sample=[{"id": 1}],
        keywords="database SQL PostgreSQL MySQL",
    )

    connection: Annotated[ConnectionName, Uses(OffersSql)] = Field(title="Database")
    query: Annotated[str, Verbatim(), Control("multiline")] = Field(
        min_length=1,
        title="Query",
        description="One SQL statement, like SELECT * FROM orders WHERE number = :number.",
    )
    values: dict[str, Any] = Field(
        {}, title="Values", description="One for each :name in the query. A list suits IN."
    )
    max_rows: Annotated[int, Advanced()] = Field(
        10_000, ge=1, le=1_000_000, title="Most rows", description="With more, the block fails."
    )
    max_seconds: Annotated[float, Control("seconds"), Advanced()] = Field(
        60, ge=0.1, le=3600, title="Longest time"
    )

    @field_validator("query")
    @classmethod
    def _is_no_template(cls, query: str) -> str:
        if TEMPLATE.search(query):
            raise ValueError('Data is not inserted here. Write :name, and add it under "Values".')
        return query

    async def run(self, ctx: Context) -> list[Row] | dict[str, int]:
        database = await ctx.connection(self.connection, OffersSql)
        query = Query(self.query, self.values, self.max_rows, self.max_seconds)
        outcome: list[Row] | dict[str, int]
        try:
            outcome = await database.read(query)
        except WouldWriteError as error:
            if not database.may_write():
                raise BlockError(
                    f'The connection "{self.connection}" is read-only. {error}',
                    hint='To change data, turn off "Only read" on the Credentials page.',
                    retryable=False,
                ) from None
            if ctx.run.captures:
                shown = {"Database": self.connection, "Query": self.query, "Values": self.values}
                await ctx.capture("Database change", shown)
                _warn_of_doubts(ctx, query)
                return {"rows_changed": 0}
            await ctx.begin_effect(f'Was the change made in "{self.connection}"?', "ask")
            outcome = await database.write(query)
        _warn_of_doubts(ctx, query)
        for warning in query.warnings:
            ctx.warn(warning)
        if isinstance(outcome, list):
            ctx.summarize(counted(len(outcome), "row"))
        else:
            ctx.summarize(f"{counted(outcome['rows_changed'], 'row')} changed")
        return outcome

    @classmethod
    def summary(cls, data: BlockData) -> str:
        return " ".join(str(data.get("query") or "").split())[:80]


def _warn_of_doubts(ctx: Context, query: Query) -> None:
    for name, value in query.values.items():
        if name not in query.settled and _may_be_misread(value):
            ctx.warn(
                f'The database may read :{name}, "{value}", otherwise than it is meant. '
                "Pass it through to_date or to_number."
            )


def _may_be_misread(value: Any) -> bool:
    """A database knows nothing of the workflow's way to write dates and amounts."""
    if not isinstance(value, str):
        return False
    if day := NUMERIC.fullmatch(value):
        return day[1] != day[3] and max(int(day[1]), int(day[3])) <= 12
    return DECIMAL.get() == "," and bool(TWO_WAYS.fullmatch(value))
