from typing import Annotated

from pydantic import Field

from blocks.base import Group, Spec
from blocks.catalog.data.lists import Rows, rows_of
from blocks.catalog.data.row_place import RowBlock
from blocks.context import Context
from blocks.errors import BlockError
from blocks.fields import Control, Names
from blocks.language.values import kind_of
from blocks.rows import Saved


class SaveRows(RowBlock):
    """Add rows to a table or a spreadsheet, or update those that are there."""

    spec = Spec(
        "save_rows",
        "Save rows",
        Group.DATA,
        "table",
        position=60,
        sample={"added": 1, "updated": 0},
        keywords="table database ledger",
    )

    rows: Rows = Field(title="Rows", description="A list of rows, or one row.")
    key: Annotated[Names, Control("column")] = Field(
        [],
        title="Columns that tell rows apart",
        description="A row that is known by these is updated. Empty: every row is added.",
    )

    async def run(self, ctx: Context) -> Saved:
        given = [self.rows] if isinstance(self.rows, dict) else rows_of(self.rows, "rows")
        rows = [row for row in given if row is not None]  # A loop's item that failed.
        for number, row in enumerate(rows, 1):
            if not isinstance(row, dict):
                message = f"Row {number} is {kind_of(row)}, which has no columns."
                raise BlockError(message, hint="Pick rows, such as a loop's.", retryable=False)
        saved = await (await self.place(ctx)).save(rows, self.key)
        done = f"{saved['added']:,} added, {saved['updated']:,} updated"
        ctx.summarize(f"Not saved in a test: {done}" if self.saves_nothing(ctx) else done)
        return saved
