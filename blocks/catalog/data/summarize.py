from decimal import ROUND_HALF_UP, Decimal, localcontext
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field

from blocks.base import Group, Spec
from blocks.catalog.data.lists import (
    ListBlock,
    UnreadableError,
    column,
    keys_of,
    rows_of,
    worked_out,
)
from blocks.context import Context
from blocks.errors import BlockError
from blocks.fields import BlockData, Control, Model, Names
from blocks.language.numbers import clashing_currencies
from blocks.language.rules import is_empty
from blocks.wording import counted

FINEST_AVERAGE = Decimal("1e-6")


class Total(Model):
    op: Literal["sum", "count", "min", "max", "average"] = Field("sum", title="Work out the")
    field: Annotated[str | None, Control("column")] = Field(None, title="Of the column")


class Summarize(ListBlock):
    """Add up, count or average a list, as a whole or by group. Money stays exact."""

    spec = Spec(
        "summarize",
        "Add up a list",
        Group.DATA,
        "sigma",
        position=50,
        starts_with={"totals": {"count": {"op": "count"}}},
        keywords="sum total count pivot",
    )

    totals: dict[str, Total] = Field(min_length=1, title="Totals")
    group_by: Annotated[Names, Control("column")] = Field(
        [], title="A row for each", description="Empty: one result for the whole list."
    )

    async def run(self, ctx: Context) -> Any:
        rows = rows_of(self.items)
        if clash := set(self.totals) & set(self.group_by):
            message = f'The total "{clash.pop()}" has the name of a column that it is grouped by.'
            raise BlockError(message, hint="Give it another name.", retryable=False)
        results = await worked_out(partial(self._by_group, rows), len(rows))
        groups = f" in {counted(len(results), 'group')}" if self.group_by else ""
        ctx.summarize(counted(len(rows), "row") + groups)
        return results if self.group_by else results[0]

    def _by_group(self, rows: list[Any]) -> list[dict[str, Any]]:
        groups: dict[tuple[str, ...], list[int]] = {}
        if self.group_by:
            for index, key in enumerate(keys_of(rows, self.group_by)):
                groups.setdefault(key, []).append(index)
        else:
            groups[()] = list(range(len(rows)))
        headings = {name: column(rows, name) for name in self.group_by}
        results = [
            {name: cells[at[0]] for name, cells in headings.items()} for at in groups.values()
        ]
        for name, total in self.totals.items():
            cells = column(rows, total.field)
            values = self._read(total, cells)
            for result, members in zip(results, groups.values(), strict=True):
                if total.op in ("sum", "average"):
                    _require_one_currency(total, [cells[index] for index in members])
                filled = [index for index in members if values[index] is not None]
                result[name] = _worked_out(total, filled, values, cells)
        return results

    def _read(self, total: Total, cells: list[Any]) -> list[Any]:
        if total.op == "count":
            return [None if total.field and is_empty(cell) else 1 for cell in cells]
        if total.op in ("min", "max"):
            return self.comparable(cells, total.field or "")
        try:
            return self.amounts(cells)
        except UnreadableError as error:
            raise error.in_column(total.field or "") from None

    @classmethod
    def summary(cls, data: BlockData) -> str:
        totals = data.get("totals")
        return ", ".join(map(str, totals)) if isinstance(totals, dict) else ""


def _worked_out(total: Total, filled: list[int], values: list[Any], cells: list[Any]) -> Any:
    if total.op == "count":
        return len(filled)
    if not filled:
        return Decimal(0) if total.op == "sum" else None
    if total.op in ("min", "max"):
        index = (min if total.op == "min" else max)(filled, key=values.__getitem__)
        return cells[index] if isinstance(values[index], str) else values[index]
    with localcontext(prec=2500):
        amount: Decimal = sum((values[index] for index in filled), Decimal(0))
        if total.op == "sum":
            return amount
        average = amount / len(filled)
        rounded = average.quantize(FINEST_AVERAGE, ROUND_HALF_UP)
        return average if average == rounded else rounded


def _require_one_currency(total: Total, cells: list[Any]) -> None:
    if marks := clashing_currencies(*cells):
        raise BlockError(
            f'"{total.field or "The list"}" mixes {" and ".join(marks)}.',
            hint="Filter or group the rows by currency first.",
            retryable=False,
        )
