from typing import Annotated, Any

from pydantic import Field

from blocks.base import Block, Group, Spec
from blocks.context import Context
from blocks.fields import BlockData, Lazy, RefersTo, Verbatim


class Call(Block):
    """Run one of this workflow's reusable parts, and go on with its result."""

    spec = Spec(
        "call",
        "Run a reusable part",
        Group.MORE,
        "square-function",
        position=40,
        keywords="subflow",
    )

    subflow: Annotated[str, Verbatim(), RefersTo("subflow")] = Field(title="Reusable part")
    arguments: Annotated[Any, Lazy()] = Field(
        "$ _",
        title="What it starts with",
        description="Unless you choose, the previous block's value.",
    )

    async def run(self, ctx: Context) -> Any:
        argument = ctx.decide("argument", lambda: ctx.evaluate(self.arguments))
        return await ctx.run_subflow(self.subflow, argument)

    @classmethod
    def summary(cls, data: BlockData) -> str:
        return str(data.get("subflow", ""))
