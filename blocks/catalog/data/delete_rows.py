import re
from typing import Any

from pydantic import Field

from blocks.base import Group, Spec
from blocks.catalog.data.row_place import ChoosingBlock
from blocks.context import Context
from blocks.errors import BlockError
from blocks.language.rules import Rule
from blocks.rows import Row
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
            deleted = await place.delete(self._chosen)
        done = counted(deleted, "row")
        ctx.summarize(f"Not deleted in a test: {done}" if self.saves_nothing(ctx) else done)
        return {"deleted": deleted}

    def _chosen(self, rows: list[Row]) -> list[Row]:
        chosen = self.list_filter().shaped(rows)
        for rule in (it for it in self.where if it.op == "equals" and _is_dotted(it.value)):
            for row in chosen:
                cell = row.get(rule.field or "")
                if _is_dotted(cell) and cell != rule.value and rule.holds(row):
                    raise BlockError(
                        f'"{cell}" is the same amount as "{rule.value}", but may be another '
                        f'"{rule.field}". Nothing was deleted.',
                        hint="Add a rule that tells them apart, or give an amount as a number.",
                        retryable=False,
                    )
        return chosen


def _is_dotted(value: Any) -> bool:
    """Invoices and versions are numbered like 2026.1 and 2026.10."""
    return isinstance(value, str) and bool(re.fullmatch(r"\d+\.\d+", value))
