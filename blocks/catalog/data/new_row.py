from typing import Annotated, Any

from pydantic import Field

from blocks.connections import Choices
from blocks.language.values import to_text
from blocks.triggers import Arrival, Poll, Trigger, TriggerContext, TriggerSpec

PAGE = 1000


class NewRow(Trigger):
    """Starts a run for each row that is added to a table."""

    spec = TriggerSpec("new_row", "A new row", "between-horizontal-end", position=30)

    table: Annotated[str, Choices("tables")] = Field(min_length=1, title="Table")

    def summary(self) -> str:
        return f"in {self.table}"

    async def poll(self, ctx: TriggerContext, cursor: Any) -> Poll:
        rows = await ctx.table_rows(self.table, cursor or 0, PAGE)
        items = [Arrival(str(number), _title_of(row), row) for number, row in rows.items()]
        last = max(rows, default=cursor)
        return Poll([] if ctx.skips_existing else items, last, more=len(rows) == PAGE)


def _title_of(row: dict[str, Any]) -> str:
    filled = [to_text(cell) for cell in row.values() if cell not in (None, "")]
    return " · ".join(filled[:3])
