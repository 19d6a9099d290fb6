from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from blocks.base import Block, Group, Result, Spec
from blocks.catalog.control.decision import Test
from blocks.context import Context
from blocks.errors import BlockError
from blocks.fields import Advanced, BlockData, Blocks, Children, Jump, Lazy, Verbatim
from blocks.services.llm.judge import judge


class Branch(Test):
    description: Annotated[str | None, Verbatim(), Advanced()] = Field(None, title="Name")
    is_default: Annotated[bool, Verbatim(), Advanced()] = Field(False, title="Otherwise")
    blocks: Annotated[Blocks, Children()] = []
    next_block_label: Annotated[Jump, Advanced()] = Field(None, title="Then skip to")

    @model_validator(mode="after")
    def _one_test(self) -> Self:
        if self.ways + self.is_default == 0:
            raise ValueError("Say when this branch is taken: give it rules or a condition.")
        if self.ways + self.is_default > 1:
            raise ValueError("A branch takes only one of: where, condition, prompt, is_default.")
        return self


class Conditional(Block):
    """Take the first branch whose test holds, else the "otherwise" branch."""

    spec = Spec(
        "conditional",
        "If / otherwise",
        Group.FLOW,
        "split",
        position=10,
        starts_with={"branch_conditions": [{"blocks": []}, {"is_default": True, "blocks": []}]},
        is_common=True,
        keywords="condition branch else decide",
    )

    value: Annotated[Any, Lazy()] = Field(
        "$ _", title="Look at", description="Unless you choose, the previous block's value."
    )
    branch_conditions: list[Branch] = Field(min_length=1, title="Branches")
    on_error: Annotated[Literal["fail", "no_match"], Verbatim(), Advanced()] = Field(
        "fail", title="If a test cannot be worked out"
    )

    @model_validator(mode="after")
    def _one_default(self) -> Self:
        if sum(branch.is_default for branch in self.branch_conditions) > 1:
            raise ValueError("Only one branch can be the default.")
        return self

    async def run(self, ctx: Context) -> Result:
        if ctx.recorded("chosen") is None:
            ctx.record("chosen", [await self._choose(ctx)])
        (index,) = ctx.recorded("chosen")
        for position, other in enumerate(self.branch_conditions):
            if position != index:
                ctx.skip_blocks(other.blocks)
        if index is None:
            ctx.summarize("No branch matched")
            nothing = dict.fromkeys(("matched_condition", "branch_index", "next_step"))
            return Result(ctx.scope.last, nothing)
        branch = self.branch_conditions[index]
        ctx.summarize(branch.description or ("Otherwise" if branch.is_default else branch.in_words))
        output = {
            "matched_condition": "(default)" if branch.is_default else branch.wording,
            "branch_index": index,
            "next_step": branch.blocks[0]["label"] if branch.blocks else branch.next_block_label,
        }
        return Result(await ctx.run_blocks(branch.blocks), output, branch.next_block_label)

    async def _choose(self, ctx: Context) -> int | None:
        branches = dict(enumerate(self.branch_conditions))
        value = ctx.evaluate(self.value) if "value" in self.model_fields_set else ctx.scope.last
        verdicts: dict[int, bool] = {}
        for index, branch in branches.items():
            if branch.prompt and not verdicts:
                asked = {i: b.question(ctx.scope) for i, b in branches.items() if b.prompt}
                answers = await judge(ctx, list(asked.values()), value)
                verdicts = dict(zip(asked, answers, strict=True))
            if verdicts[index] if branch.prompt else self._holds(ctx, branch, value):
                return index
        return next((index for index, branch in branches.items() if branch.is_default), None)

    def _holds(self, ctx: Context, branch: Branch, value: Any) -> bool:
        try:
            return not branch.is_default and branch.holds(ctx.scope, value)
        except BlockError as error:
            if self.on_error == "fail":
                raise
            ctx.log(f"Counted as no match: {error}")
            return False

    @classmethod
    def needs_model(cls, data: BlockData) -> bool:
        branches = data.get("branch_conditions") or []
        return any(isinstance(branch, dict) and branch.get("prompt") for branch in branches)
