from typing import Annotated, Any

from pydantic import Field

from blocks.base import Block, Group, Spec
from blocks.context import Context, Item
from blocks.fields import Blocks, Children, Model


class ParallelBranch(Model):
    blocks: Annotated[Blocks, Children("in_parallel")]


class Parallel(Block):
    """Run several branches at the same time, and go on when all have finished."""

    spec = Spec(
        "parallel",
        "At the same time",
        Group.FLOW,
        "git-fork",
        starts_with={"branches": [{"blocks": []}, {"blocks": []}]},
        keywords="parallel",
    )

    branches: list[ParallelBranch] = Field(min_length=1, title="Branches")

    async def run(self, ctx: Context) -> Any:
        def branch_at(index: int) -> Item:
            return Item(self.branches[index].blocks, ctx.scope.last, {}, f"Branch {index + 1}")

        count = len(self.branches)
        ctx.expect_items(count)
        results = await ctx.run_at_once(count, branch_at, limit=count, pass_over=None)
        return [result.value for result in results]
