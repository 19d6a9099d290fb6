from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from blocks.base import Block, Group, Result, Spec
from blocks.context import Context, Item, ItemResult
from blocks.errors import BlockError, StopError
from blocks.fields import Advanced, Blocks, Children, Control, Lazy, Verbatim
from blocks.language.scope import LOOP_NAMES, Scope
from blocks.language.values import kind_of, to_json, to_text


class ForLoop(Block):
    """Run the blocks inside once for each item of a list."""

    spec = Spec(
        "for_loop", "For each", Group.FLOW, "repeat", position=20, starts_with={"loop_blocks": []}
    )

    loop_over: Annotated[Any, Lazy(), Control("list")] = Field(title="For each item of")
    loop_blocks: Annotated[Blocks, Children("per_item")]
    parallelism: Annotated[int, Advanced()] = Field(1, ge=1, le=1000, title="Items at once")
    skip_seen: Annotated[str | None, Lazy(LOOP_NAMES), Advanced()] = Field(
        None,
        title="Leave out items that earlier runs did",
        description="What tells one item from another, such as its invoice number.",
    )
    mark_seen: Annotated[Literal["run", "item"], Verbatim(), Advanced()] = Field(
        "run", title="An item counts as done at the end of the"
    )
    complete_if_empty: Annotated[bool, Advanced()] = Field(True, title="An empty list is fine")
    max_iterations: Annotated[int, Advanced()] = Field(100_000, ge=1, title="Most items")
    reduce: Annotated[Any, Lazy(("results",)), Advanced()] = Field(
        None,
        title="Combine the results",
        description="An expression over `results` (so far) and `_` (one item's value).",
    )
    initial: Annotated[Any, Advanced()] = Field([], title="Start combining from")

    async def run(self, ctx: Context) -> Result:
        items, names, left_out = await self._plan(ctx)

        def item_at(index: int) -> Item:
            item = items[index]
            own = dict(zip(LOOP_NAMES, (item, item, index), strict=True))
            blocks = [] if index in left_out else self.loop_blocks
            return Item(blocks, item, own | {self.label: own}, _title(item, index))

        async def next_item(index: int, _scope: Scope) -> Item | None:
            return item_at(index) if index < len(items) else None

        def done(index: int) -> None:
            if names and index not in left_out:
                ctx.item_done(names[index], at_once=self.mark_seen == "item")

        ctx.summarize(f"{len(items):,} item{'s' * (len(items) != 1)}")
        ctx.expect_items(len(items))
        pass_over = self.next_loop_on_failure
        if self.parallelism == 1:
            results = await ctx.run_in_turn(next_item, pass_over=pass_over, done=done)
        else:
            results = await ctx.run_at_once(
                len(items), item_at, limit=self.parallelism, pass_over=pass_over, done=done
            )
        failed = [
            {"index": index, "item": items[index], "reason": str(result.error)}
            for index, result in enumerate(results)
            if result.error
        ]
        values = [result.value for result in results]
        value = values if self.reduce is None else await self._fold(ctx, results)
        return Result(value, {"results": values, "failed": failed})

    async def _plan(self, ctx: Context) -> tuple[list[Any], list[str], set[int]]:
        """The items, their `skip_seen` names, and the places of those to pass by."""
        if self.skip_seen is None:
            return ctx.decide("items", lambda: self._items(ctx)), [], set()
        if ctx.recorded("items") is None:
            named: dict[str, Any] = {}
            for index, item in enumerate(self._items(ctx)):
                named.setdefault(self._name(ctx, item, index), item)
            ours = await ctx.claim_items(list(named))
            ctx.log(f"Left out {len(named) - len(ours)} item(s) that earlier runs had.")
            ctx.record("items", [item for name, item in named.items() if name in ours])
            ctx.record("names", [name for name in named if name in ours])
            ctx.record("claims", [ctx.run.id, []])
        items, names = ctx.recorded("items"), ctx.recorded("names")
        if ctx.recorded("claims")[0] != ctx.run.id:
            # This is a retry, and other runs may have done some of the items since.
            ours = await ctx.claim_items(names)
            ctx.record("claims", [ctx.run.id, [i for i, n in enumerate(names) if n not in ours]])
        return items, names, set(ctx.recorded("claims")[1])

    def _items(self, ctx: Context) -> list[Any]:
        found = ctx.evaluate(self.loop_over)
        if not isinstance(found, list | Mapping):
            raise BlockError(
                f"A loop needs a list, but loop_over is {kind_of(found)}.",
                hint="Pick a list, such as the rows of a table.",
            )
        if len(found) > self.max_iterations:
            raise BlockError(
                f"The list has {len(found):,} items, and the limit is {self.max_iterations}.",
                hint="Filter the list first, or raise max_iterations.",
                retryable=False,
            )
        if not found and not self.complete_if_empty:
            raise StopError(f'The list for "{self.title or self.label}" is empty.', "terminated")
        return list(found)

    def _name(self, ctx: Context, item: Any, index: int) -> str:
        item = to_json(item)  # A cell's format is no part of its name.
        own = dict(zip(LOOP_NAMES, (item, item, index), strict=True))
        name = to_text(ctx.evaluate(self.skip_seen, _=item, **own))
        if not name.strip():
            raise BlockError(
                f"skip_seen is empty for item {index + 1}, so it cannot be told apart."
            )
        return name

    async def _fold(self, ctx: Context, results: list[ItemResult]) -> Any:
        folded = self.initial
        for result in results:
            if not result.error:
                folded = ctx.evaluate(self.reduce, results=folded, _=result.value)
                await ctx.breathe()
        return folded


def _title(item: Any, index: int) -> str:
    """What the run page calls an item: its first text or number."""
    candidates = item.values() if isinstance(item, dict) else [item]
    first = next((c for c in candidates if isinstance(c, str | int | float) and c != ""), None)
    return f"Item {index + 1}" if first is None else str(first)[:80]
