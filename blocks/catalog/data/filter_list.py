from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from blocks.base import Group, Spec
from blocks.catalog.data.lists import ListBlock, column, keys_of, rows_of, worked_out
from blocks.context import Context
from blocks.errors import BlockError
from blocks.fields import Advanced, Control, Names
from blocks.language.rules import Match, Rule, satisfies
from blocks.wording import counted


def _headed(value: Any) -> Any:
    return {name: name for name in map(str, value)} if isinstance(value, list) else value


class FilterList(ListBlock):
    """Keep the rows that fit your rules. Sort them, drop repeats and choose their columns."""

    spec = Spec(
        "filter_list",
        "Filter a list",
        Group.DATA,
        "list-filter",
        position=30,
        is_common=True,
        keywords="sort duplicates rows",
    )

    where: list[Rule] = Field([], title="Keep rows where")
    match: Match = Field("all", title="Rules that must hold")
    sort_by: Annotated[Names, Control("column")] = Field(
        [], title="Sort by", description="A minus before a column, like -Amount, reverses it."
    )
    unique_by: Annotated[Names, Control("column"), Advanced()] = Field(
        [], title="Drop rows that repeat", description="Of rows alike here, the first stays."
    )
    limit: Annotated[int | None, Advanced()] = Field(None, ge=0, title="Most rows")
    columns: Annotated[dict[str, str], BeforeValidator(_headed), Advanced()] = Field(
        {}, title="Columns to keep", description="Each new heading, and the field that fills it."
    )
    flatten: Annotated[bool, Advanced()] = Field(
        False, title="Join lists within the list", description="Such as the results of a loop."
    )

    async def run(self, ctx: Context) -> list[Any]:
        rows = rows_of(self.items)
        rows = list(_flattened(rows)) if self.flatten else rows
        kept = await worked_out(partial(self.shaped, rows), len(rows))
        ctx.summarize(f"{len(kept):,} of {counted(len(rows), 'row')}")
        return kept

    def shaped(self, rows: list[Any]) -> list[Any]:
        rows = self._fitting(rows)
        for name in reversed(self.sort_by):
            rows = self._sorted(rows, name)
        if self.unique_by:
            firsts: dict[tuple[str, ...], Any] = {}
            for key, row in zip(keys_of(rows, self.unique_by), rows, strict=True):
                firsts.setdefault(key, row)
            rows = list(firsts.values())
        if self.columns:
            cells = zip(*(column(rows, name) for name in self.columns.values()), strict=True)
            rows = [dict(zip(self.columns, values, strict=True)) for values in cells]
        return rows[: self.limit]

    def _fitting(self, rows: list[Any]) -> list[Any]:
        shared = {"decimal": self.decimal, "day_first": self.day_first}
        rules = [Rule(**shared | rule.model_dump(exclude_none=True)) for rule in self.where]
        fields = {rule.field: column(rows, rule.field) for rule in rules if rule.field}
        kept = []
        for index, row in enumerate(rows):
            # A row that lacks a field which others have counts as empty there.
            cells = {name: values[index] for name, values in fields.items()}
            seen = row | cells if isinstance(row, dict) else cells or row
            try:
                if satisfies(seen, rules, self.match):
                    kept.append(row)
            except BlockError as error:
                raise BlockError(f"Row {index + 1}: {error}", retryable=False) from None
        return kept

    def _sorted(self, rows: list[Any], written: str) -> list[Any]:
        name = written.removeprefix("-")
        keys = self.comparable(column(rows, None if name == "_" else name), name)
        filled = [index for index, key in enumerate(keys) if key is not None]
        filled.sort(key=keys.__getitem__, reverse=name != written)
        empty = [row for row, key in zip(rows, keys, strict=True) if key is None]
        return [rows[index] for index in filled] + empty


def _flattened(items: list[Any]) -> Iterator[Any]:
    for item in items:
        if isinstance(item, list):
            yield from _flattened(item)
        elif item is not None:  # A loop's item that failed and was passed over.
            yield item
