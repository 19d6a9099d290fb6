from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field

from blocks.base import Block, Group, Result, Spec
from blocks.catalog.control.loop_rows import Ending, collected, rows_for
from blocks.context import Context, Item, ItemResult
from blocks.errors import BlockError, StopError
from blocks.fields import Advanced, AfterItem, Blocks, Children, Control, Lazy, PerItem, Verbatim
from blocks.language.items import depends_on_item, item_title, naming_fields
from blocks.language.scope import LOOP_NAMES, Scope
from blocks.language.values import kind_of, to_json, to_text
from blocks.wording import counted

SEEN = "Another run has done it."


class ForLoop(Block):
    """Run the blocks inside once for each item of a list."""

    spec = Spec(
        "for_loop",
        "For each",
        Group.FLOW,
        "repeat",
        position=20,
        starts_with={"loop_blocks": [], "mark_seen": "auto"},
        is_common=True,
        keywords="loop repeat every",
    )

    loop_over: Annotated[Any, Lazy(), Control("list")] = Field(title="For each item of")
    loop_blocks: Annotated[Blocks, Children("per_item")]
    collect: Annotated[Any, AfterItem(LOOP_NAMES)] = Field(
        None,
        title="Collect from each item",
        description="It stands beside the item in the loop's rows. Empty: the last block's result.",
    )
    parallelism: Annotated[int, Advanced()] = Field(1, ge=1, le=1000, title="Items at once")
    skip_seen: Annotated[str | None, PerItem(LOOP_NAMES), Advanced()] = Field(
        None,
        title="Leave out items that earlier runs did",
        description="What tells one item from another, such as its supplier and number.",
    )
    mark_seen: Annotated[Literal["run", "item", "auto"], Verbatim(), Advanced()] = Field(
        "run",
        title="An item counts as done at the end of the",
        description="Auto: of the item if it sent or saved something, else of the run.",
    )
    seen_as: Annotated[str | None, Verbatim(), Advanced()] = Field(
        None, title="Remember the items under", description="Empty: this block's label."
    )
    complete_if_empty: Annotated[bool, Advanced()] = Field(True, title="An empty list is fine")
    max_iterations: Annotated[int, Advanced()] = Field(100_000, ge=1, title="Most items")
    reduce: Annotated[Any, Lazy(("results",)), Advanced()] = Field(
        None,
        title="Combine the results",
        description="A formula for a running total, like $ results + _ (so far, plus this item).",
    )
    initial: Annotated[Any, Advanced()] = Field([], title="Start combining from")

    async def run(self, ctx: Context) -> Result:
        items, names, left_out = await self._plan(ctx)

        naming = naming_fields(items)

        def item_at(index: int) -> Item:
            item = items[index]
            own = dict(zip(LOOP_NAMES, (item, item, index), strict=True))
            blocks = [] if index in left_out else self.loop_blocks
            collects = self.collect is not None and index not in left_out
            collect = partial(collected, self.collect) if collects else None
            title = item_title(item, naming, index)
            return Item(blocks, item, own | {self.label: own}, title, collect)

        async def next_item(index: int, _scope: Scope) -> Item | None:
            return item_at(index) if index < len(items) else None

        def done(index: int) -> None:
            if names and index not in left_out:
                has_sent = self.mark_seen == "auto" and ctx.item_changed_the_world(index)
                at_once = self.mark_seen == "item" or has_sent
                ctx.item_done(names[index], at_once=at_once, memory=self.seen_as)

        ctx.summarize(counted(len(items), "item"))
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
        endings = [_ending(items[at], it, at in left_out) for at, it in enumerate(results)]
        for place, item, reason in ctx.recorded("passed_by") or []:
            endings.insert(place, Ending(item, "Skipped", reason=reason))
        rows = rows_for(endings, self.collect)
        return Result(value, {"results": values, "failed": failed, "rows": rows})

    async def _plan(self, ctx: Context) -> tuple[list[Any], list[str], set[int]]:
        """The items, their `skip_seen` names, and the places of those to pass by."""
        if self.skip_seen is None:
            return ctx.decide("items", lambda: self._items(ctx)), [], set()
        if ctx.recorded("items") is None:
            listed = self._items(ctx)
            places = self._first_places(ctx, listed)
            named = {name: listed[place] for name, place in places.items()}
            ours = await ctx.claim_items(list(named), self.seen_as)
            ctx.log(f"Left out {len(named) - len(ours)} item(s) that earlier runs had.")
            ctx.record("items", [item for name, item in named.items() if name in ours])
            ctx.record("names", [name for name in named if name in ours])
            ctx.record("claims", [ctx.run.id, []])
            ctx.record("passed_by", _passed_by(listed, places, ours))
        items, names = ctx.recorded("items"), ctx.recorded("names")
        if ctx.recorded("claims")[0] != ctx.run.id:
            # This is a retry, and other runs may have done some of the items since.
            names = [
                self._name(ctx, items[i], i) if i in (ctx.recorded("corrected") or ()) else name
                for i, name in enumerate(names)
            ]
            ctx.record("names", names)
            ours = await ctx.claim_items(names, self.seen_as)
            own = await ctx.completed_items() - set(ctx.recorded("claims")[1])
            others = [at for at, name in enumerate(names) if name not in ours and at not in own]
            ctx.record("claims", [ctx.run.id, others])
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
            raise StopError(
                f'The list for "{self.title or self.spec.name}" is empty.', "terminated"
            )
        return list(found)

    def _first_places(self, ctx: Context, items: list[Any]) -> dict[str, int]:
        """Where each `skip_seen` name first stands."""
        places: dict[str, int] = {}
        for index, item in enumerate(items):
            name = self._name(ctx, item, index)
            if items[places.setdefault(name, index)] != item:
                ctx.warn(
                    f'Item {index + 1} was left out, since an earlier one is also named "{name}". '
                    "If they are not the same thing, put more of the item into skip_seen."
                )
        are_unlike = any(item != items[0] for item in items)
        if are_unlike and not depends_on_item(self.skip_seen or ""):
            message = "skip_seen gives every item the same name, so all but one would be left out."
            raise BlockError(message, hint="Use a field of the current item.", retryable=False)
        return places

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


def _passed_by(items: list[Any], places: dict[str, int], ours: set[str]) -> list[list[Any]]:
    """The place of each item that `skip_seen` leaves out, the item, and why."""
    firsts, taken = set(places.values()), {places[name] for name in ours}
    return [
        [place, item, SEEN if place in firsts else "An earlier item has the same name."]
        for place, item in enumerate(items)
        if place not in taken
    ]


def _ending(item: Any, result: ItemResult, is_left_out: bool) -> Ending:
    if is_left_out:
        return Ending(item, "Skipped", reason=SEEN)
    if result.error:
        return Ending(
            item, "Skipped" if result.error.deliberate else "Failed", None, str(result.error)
        )
    return Ending(item, "Done", result.value)
