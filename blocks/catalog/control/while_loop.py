from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from blocks.base import Block, Group, Spec
from blocks.catalog.control.decision import Test
from blocks.context import Context, Item
from blocks.errors import BlockError
from blocks.fields import Advanced, BlockData, Blocks, Children
from blocks.language.scope import LOOP_NAMES, Scope
from blocks.services.llm.judge import judge


class WhileLoop(Test, Block):
    """Repeat the blocks inside for as long as a test holds. It is made before each pass."""

    spec = Spec(
        "while_loop",
        "Repeat while",
        Group.FLOW,
        "refresh-cw",
        position=40,
        starts_with={"loop_blocks": []},
        keywords="loop until",
    )

    loop_blocks: Annotated[Blocks, Children("repeatedly")]
    max_iterations: Annotated[int, Advanced()] = Field(1000, ge=1, title="Most passes")

    @model_validator(mode="after")
    def _one_test(self) -> Self:
        if self.ways != 1:
            raise ValueError("Say when to go on, with one of: where, condition, prompt.")
        return self

    async def run(self, ctx: Context) -> Any:
        async def next_pass(index: int, scope: Scope) -> Item | None:
            own: dict[str, Any] = dict(zip(LOOP_NAMES, (None, None, index), strict=True))
            names = own | {self.label: own}
            if index >= (ctx.recorded("passes") or 0):
                if not await self._goes_on(ctx, scope.child(names=names)):
                    return None
                if index >= self.max_iterations:
                    raise BlockError(
                        f"The loop would go on after its limit of {self.max_iterations} passes.",
                        hint="Check that its test can become false, or raise max_iterations.",
                        retryable=False,
                    )
                ctx.record("passes", index + 1)
            return Item(self.loop_blocks, scope.last, names, f"Pass {index + 1}")

        results = await ctx.run_in_turn(
            next_pass, pass_over=self.next_loop_on_failure, chained=True
        )
        ctx.summarize(f"{len(results):,} pass{'es' * (len(results) != 1)}")
        return [result.value for result in results]

    async def _goes_on(self, ctx: Context, scope: Scope) -> bool:
        if self.prompt:
            return (await judge(ctx, [self.question(scope)], scope.last))[0]
        return self.holds(scope, scope.last)

    @classmethod
    def needs_model(cls, data: BlockData) -> bool:
        return bool(data.get("prompt"))
