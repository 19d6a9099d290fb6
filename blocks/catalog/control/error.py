from typing import NoReturn

from pydantic import Field

from blocks.base import Block, Group, Spec
from blocks.context import Context
from blocks.errors import StopError
from blocks.fields import Multiline


class Error(Block):
    """End the run as failed, with your own message."""

    spec = Spec("error", "Fail with a message", Group.MORE, "octagon-x", position=32)

    message: Multiline = Field(title="Message")

    async def run(self, ctx: Context) -> NoReturn:
        raise StopError(self.message, "failed")
