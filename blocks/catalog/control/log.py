from typing import Any

from pydantic import Field

from blocks.base import Block, Group, Spec
from blocks.context import Context
from blocks.fields import Multiline


class Log(Block):
    """Write a line in the run's log. The previous block's value passes through."""

    spec = Spec("log", "Write a note", Group.MORE, "notebook-pen", position=20, keywords="log")

    message: Multiline = Field(title="Message")

    async def run(self, ctx: Context) -> Any:
        ctx.log(self.message)
        ctx.summarize(self.message)
        return ctx.scope.last
