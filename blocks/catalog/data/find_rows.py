from typing import Annotated

from pydantic import Field

from blocks.base import Group, Spec
from blocks.catalog.data.row_place import ChoosingBlock
from blocks.context import Context
from blocks.fields import Advanced, Control, Names
from blocks.rows import Row
from blocks.wording import counted


class FindRows(ChoosingBlock):
    """Read the rows of a table or a spreadsheet that fit your rules."""

    spec = Spec(
        "find_rows",
        "Find rows",
        Group.DATA,
        "text-search",
        position=62,
        keywords="table database look up",
    )

    sort_by: Annotated[Names, Control("column")] = Field(
        [], title="Sort by", description="A minus before a column, like -Amount, reverses it."
    )
    limit: Annotated[int | None, Advanced()] = Field(None, ge=0, title="Most rows")

    async def run(self, ctx: Context) -> list[Row]:
        place = await self.place(ctx)
        if not await self.has_place(place, [name.removeprefix("-") for name in self.sort_by]):
            ctx.summarize("Nothing has been saved there yet")
            return []
        rows = await self.found(place, sort_by=self.sort_by, limit=self.limit)
        ctx.summarize(counted(len(rows), "row"))
        return rows
