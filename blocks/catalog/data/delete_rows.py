from pydantic import Field

from blocks.base import Group, Spec
from blocks.catalog.data.row_place import ChoosingBlock
from blocks.context import Context
from blocks.language.rules import Rule
from blocks.wording import counted


class DeleteRows(ChoosingBlock):
    """Delete the rows of a table or a spreadsheet that fit your rules."""

    spec = Spec(
        "delete_rows",
        "Delete rows",
        Group.MORE,
        "trash-2",
        sample={"deleted": 1},
        keywords="table database",
    )

    where: list[Rule] = Field(min_length=1, title="Rows where")

    async def run(self, ctx: Context) -> dict[str, int]:
        place, deleted = await self.place(ctx), 0
        if await self.has_place(place, []):
            deleted = await place.delete(self.list_filter().shaped)
        done = counted(deleted, "row")
        ctx.summarize(f"Not deleted in a test: {done}" if self.saves_nothing(ctx) else done)
        return {"deleted": deleted}
