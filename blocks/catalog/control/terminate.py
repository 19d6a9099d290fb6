from typing import NoReturn

from pydantic import Field

from blocks.base import Block, Group, Spec
from blocks.context import Context
from blocks.errors import StopError
from blocks.fields import Multiline


class Terminate(Block):
    """Stop the run on purpose. It ends as stopped, which is not an error."""

    spec = Spec("terminate", "Stop here", Group.MORE, "circle-stop", position=31)

    reason: Multiline = Field("The workflow stopped here on purpose.", title="Reason")

    async def run(self, ctx: Context) -> NoReturn:
        raise StopError(self.reason, "terminated", deliberate=True)
