from decimal import Decimal
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from blocks.base import Group, Result, Spec
from blocks.catalog.data.lists import ListBlock, Rows, column, keys_of, rows_of, worked_out
from blocks.context import Context
from blocks.fields import BlockData
from blocks.language.rules import IDENTIFIER, key_of


def _paired(value: Any) -> Any:
    names = [value] if isinstance(value, str) else value
    return {name: name for name in map(str, names)} if isinstance(names, list) else value


Pairs = Annotated[dict[str, str], BeforeValidator(_paired)]
"""Columns of the first list, each with its column in the second. A name alone is both."""


class MatchRows(ListBlock):
    """Compare two lists, such as invoices and payments: what agrees, differs or is missing."""

    spec = Spec(
        "match_rows",
        "Compare two lists",
        Group.DATA,
        "git-compare-arrows",
        position=60,
        sample={"matched": [], "different": [], "missing": []},
    )

    against: Rows = Field(title="Compare with")
    on: Pairs = Field(
        min_length=1,
        title="Rows belong together by",
        description="A column of the first list, and its name in the second.",
    )
    compare: Pairs = Field({}, title="Columns that must agree")
    tolerance: Decimal = Field(Decimal(0), ge=0, title="Amounts may differ by")

    async def run(self, ctx: Context) -> Result:
        rows, others = rows_of(self.items), rows_of(self.against, "against")
        value, extra = await worked_out(lambda: self._match(rows, others), len(rows) + len(others))
        ctx.summarize(", ".join(f"{len(found):,} {name}" for name, found in value.items()))
        return Result(value, value | {"extra": extra})

    def _match(self, rows: list[Any], others: list[Any]) -> tuple[dict[str, list[Any]], list[Any]]:
        unused: dict[tuple[str, ...], list[int]] = {}
        for index, key in enumerate(keys_of(others, list(self.on.values()))):
            unused.setdefault(key, []).append(index)
        compared = {
            name: (self._cells(rows, name), self._cells(others, other))
            for name, other in self.compare.items()
        }

        def differences(index: int, other: int) -> list[dict[str, Any]]:
            return [
                {"field": name, "value": ours[index][0], "against": theirs[other][0]}
                for name, (ours, theirs) in compared.items()
                if not self._agree(ours[index], theirs[other])
            ]

        # A row pairs only once. Rows that agree pair first, so that order makes no differences.
        value: dict[str, list[Any]] = {"matched": [], "different": [], "missing": []}
        left = []
        for index, key in enumerate(keys_of(rows, list(self.on))):
            candidates = unused.get(key, []) if any(key) else []
            agreeing = next((other for other in candidates if not differences(index, other)), None)
            if agreeing is None:
                left.append((index, candidates))
            else:
                candidates.remove(agreeing)
                value["matched"].append(rows[index])
        for index, candidates in left:
            if candidates:
                found = differences(index, candidates.pop(0))
                value["different"].append(rows[index] | {"differences": found})
            else:
                value["missing"].append(rows[index])
        return value, [others[at] for at in sorted(at for same in unused.values() for at in same)]

    def _cells(self, rows: list[Any], name: str) -> list[tuple[Any, Any]]:
        """Each cell as it is written, and as it compares."""
        cells = column(rows, name)
        values = self.comparable(cells, name)
        # One "n/a" makes a column text, but the amounts in it are still amounts.
        if any(isinstance(value, str) for value in values):
            values = [self.comparable([cell], name)[0] for cell in cells]
        return list(zip(cells, values, strict=True))

    def _agree(self, ours: tuple[Any, Any], theirs: tuple[Any, Any]) -> bool:
        texts = key_of(ours[0]), key_of(theirs[0])
        if texts[0] == texts[1] or any(map(IDENTIFIER.fullmatch, texts)):
            return texts[0] == texts[1]
        if isinstance(ours[1], Decimal) and isinstance(theirs[1], Decimal):
            return abs(ours[1] - theirs[1]) <= self.tolerance
        return bool(ours[1] == theirs[1])

    @classmethod
    def summary(cls, data: BlockData) -> str:
        names = _paired(data.get("on"))
        return f"by {', '.join(map(str, names))}" if isinstance(names, dict) and names else ""
