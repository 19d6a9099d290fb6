from typing import Any, NoReturn

from pydantic import Field

from blocks.base import Block, Group, Spec
from blocks.context import Context
from blocks.errors import Return


class ReturnValue(Block):
    """End the run, or the reusable part, with a result. It also leaves any loop or branch."""

    spec = Spec("return", "Finish with a result", Group.MORE, "flag", position=30)

    value: Any = Field(None, title="Result")

    async def run(self, ctx: Context) -> NoReturn:
        raise Return(self.value)
