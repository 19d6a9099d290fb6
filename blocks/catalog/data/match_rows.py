from collections import defaultdict, deque
from decimal import Decimal
from functools import partial
from itertools import product
from math import floor
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from blocks.base import Group, Result, Spec
from blocks.catalog.data.lists import ListBlock, Rows, column, keys_of, rows_of, worked_out
from blocks.context import Context
from blocks.fields import BlockData
from blocks.language.numbers import clashing_currencies
from blocks.language.rules import IDENTIFIER, key_of


def _paired(value: Any) -> Any:
    names = [value] if isinstance(value, str) else value
    return {name: name for name in map(str, names)} if isinstance(names, list) else value


Pairs = Annotated[dict[str, str], BeforeValidator(_paired)]
"""Columns of the first list, each with its column in the second. A name alone is both."""


Key = tuple[str, ...]
Cell = tuple[Any, Any]  # As it is written, and as it compares.


class _Pool:
    """The rows to pair with, filed so that one is found without a walk over all of its key."""

    def __init__(self, keys: list[Key], columns: list[list[Cell]], tolerance: Decimal) -> None:
        self.tolerance = tolerance
        self.used: set[int] = set()
        self._by_key: dict[Key, deque[int]] = defaultdict(deque)
        # In each drawer, the rows that are written alike share a queue.
        self._drawers: dict[Any, dict[Key, deque[int]]] = defaultdict(dict)
        for index, key in enumerate(keys):
            cells = [cells[index] for cells in columns]
            texts = tuple(key_of(written) for written, _ in cells)
            self._by_key[key].append(index)
            for drawer in ((key, "text", texts), (key, *(self._bins(it)[0] for it in cells))):
                self._drawers[drawer].setdefault(texts, deque()).append(index)

    def near(self, key: Key, cells: list[Cell]) -> list[int]:
        """The unused rows that may agree with these cells, in order."""
        if not any(key):
            return []
        texts = tuple(key_of(written) for written, _ in cells)
        drawers = [(key, "text", texts), *product([key], *map(self._bins, cells))]
        queues = (queue for it in drawers for queue in self._drawers.get(it, {}).values())
        return sorted({first for queue in queues if (first := self._first(queue)) is not None})

    def first_with(self, key: Key) -> int | None:
        return self._first(self._by_key[key]) if any(key) else None

    def _first(self, queue: deque[int]) -> int | None:
        while queue and queue[0] in self.used:
            queue.popleft()
        return queue[0] if queue else None

    def _bins(self, cell: Cell) -> list[Any]:
        """The cell's own bin, then the others in which one that agrees with it can be."""
        text, value = key_of(cell[0]), cell[1]
        if IDENTIFIER.fullmatch(text):
            return [text]
        if isinstance(value, Decimal) and self.tolerance:
            own = floor(value / self.tolerance)
            return [own, own - 1, own + 1]
        return [value]


class MatchRows(ListBlock):
    """Compare two lists, such as invoices and payments: what agrees, differs or is missing."""

    spec = Spec(
        "match_rows",
        "Compare two lists",
        Group.DATA,
        "git-compare-arrows",
        position=60,
        sample={"matched": [], "different": [], "missing": []},
        keywords="reconcile match VLOOKUP",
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
        value, extra = await worked_out(partial(self._match, rows, others), len(rows) + len(others))
        ctx.summarize(", ".join(f"{len(found):,} {name}" for name, found in value.items()))
        return Result(value, value | {"extra": extra})

    def _match(self, rows: list[Any], others: list[Any]) -> tuple[dict[str, list[Any]], list[Any]]:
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

        their_keys = keys_of(others, list(self.on.values()))
        pool = _Pool(their_keys, [theirs for _, theirs in compared.values()], self.tolerance)
        # A row pairs only once. Rows that agree pair first, so that order makes no differences.
        value: dict[str, list[Any]] = {"matched": [], "different": [], "missing": []}
        left = []
        for index, key in enumerate(keys_of(rows, list(self.on))):
            near = pool.near(key, [ours[index] for ours, _ in compared.values()])
            agreeing = next((other for other in near if not differences(index, other)), None)
            if agreeing is None:
                left.append((index, key))
            else:
                pool.used.add(agreeing)
                value["matched"].append(rows[index])
        for index, key in left:
            if (other := pool.first_with(key)) is None:
                value["missing"].append(rows[index])
                continue
            pool.used.add(other)
            if found := differences(index, other):
                value["different"].append(rows[index] | {"differences": found})
            else:
                value["matched"].append(rows[index])
        return value, [row for index, row in enumerate(others) if index not in pool.used]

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
            is_near = abs(ours[1] - theirs[1]) <= self.tolerance
            return is_near and not clashing_currencies(ours[0], theirs[0])
        return bool(ours[1] == theirs[1])

    @classmethod
    def summary(cls, data: BlockData) -> str:
        names = _paired(data.get("on"))
        return f"by {', '.join(map(str, names))}" if isinstance(names, dict) and names else ""
