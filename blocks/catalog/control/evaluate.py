from typing import Any

from pydantic import Field

from blocks.base import Block, Group, Spec
from blocks.context import Context


class Evaluate(Block):
    """Work out a value from earlier data, for later blocks to use."""

    spec = Spec(
        "evaluate",
        "Work out a value",
        Group.DATA,
        "calculator",
        position=80,
        keywords="calculate formula",
    )

    value: Any = Field(title="Value")

    async def run(self, ctx: Context) -> Any:
        return self.value
