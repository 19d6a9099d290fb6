from datetime import date
from typing import Annotated, Any

from pydantic import Field

from blocks.base import Group, Spec
from blocks.catalog.data.lists import Rows, column, rows_of, worked_out
from blocks.catalog.data.row_place import ChoosingBlock
from blocks.context import Context
from blocks.errors import BlockError
from blocks.fields import Advanced, TextList
from blocks.services import gaps
from blocks.wording import counted


class FindMissing(ChoosingBlock):
    """List what a table lacks, such as the suppliers that have no invoice for last month."""

    spec = Spec("find_missing", "Find what is missing", Group.DATA, "grid-2x2-x", position=64)

    each: str = Field(
        title="There should be a row for each", description="A column, like Supplier."
    )
    expected: Rows = Field(
        title="Those expected", description="A list of them, or rows that have that column."
    )
    per: str = Field(title="In every period of", description="A column, like Date.")
    period: gaps.Period = Field("month", title="The period is a")
    since: Annotated[str | None, Advanced()] = Field(
        None, title="From", description="A date. Empty: only the last period."
    )
    until: Annotated[str | None, Advanced()] = Field(
        None, title="Up to", description="A date. Empty: the last period that has ended."
    )
    values: Annotated[TextList, Advanced()] = Field(
        [], title="Values expected", description="Where the period is value. Empty: all that occur."
    )

    async def run(self, ctx: Context) -> list[dict[str, Any]]:
        expected = rows_of(self.expected, "expected")
        if any(isinstance(it, dict) for it in expected):
            expected = column(expected, self.each)
        if not (expected := gaps.distinct(expected)):
            message = "The list of those expected is empty, so nothing could be missing."
            raise BlockError(message, hint="Fill the table that it comes from.", retryable=False)
        place = await self.place(ctx)
        rows = await self.found(place) if await self.has_place(place, [self.each, self.per]) else []
        pairs = zip(column(rows, self.each), column(rows, self.per), strict=True)
        crossing = await worked_out(lambda: gaps.cross(pairs, self.period), len(rows))
        if crossing.unplaced:
            ctx.warn(
                f"{counted(len(crossing.unplaced), 'row')} did not count, for want of a clear "
                f'"{self.each}" or "{self.per}".'
            )
        headings = self._headings(ctx, crossing)
        if not headings:
            message = "There is no period or value to look at."
            raise BlockError(message, hint="Check since, until and values.", retryable=False)
        missing = crossing.gaps(expected, headings)
        ctx.summarize(f"{len(missing):,} of {len(expected) * len(headings):,} missing")
        return [{self.each: name, self.per: heading} for name, heading in missing]

    def _headings(self, ctx: Context, crossing: gaps.Crossing) -> list[str]:
        if self.period == "value":
            return self.values or list(crossing.values.values())
        today = date.fromisoformat(ctx.scope.look_up("run")["today"])
        try:
            last = gaps.day_of(self.until) if self.until else gaps.last_full(today, self.period)
            first = gaps.day_of(self.since) if self.since else last
        except ValueError as error:
            raise BlockError(str(error), retryable=False) from None
        periods = gaps.periods_up_to(last, self.period, first, gaps.MOST_PERIODS + 1)
        if len(periods) > gaps.MOST_PERIODS:
            raise BlockError(f"That is over {gaps.MOST_PERIODS:,} periods.", retryable=False)
        return periods
