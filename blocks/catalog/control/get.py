from typing import Annotated, Any

from pydantic import Field

from blocks.base import Block, Group, Spec
from blocks.context import Context
from blocks.fields import BlockData, Verbatim


class Get(Block):
    """Recall a value that "Remember values" stored."""

    spec = Spec("get", "Recall a value", Group.MORE, "bookmark", position=11)

    key: str = Field(title="Name")
    default: Any = Field(None, title="If there is none")
    persist: Annotated[bool, Verbatim()] = Field(False, title="Also look in earlier runs")

    async def run(self, ctx: Context) -> Any:
        state = ctx.scope.state
        if self.key in state:
            return state[self.key]
        missing = object()
        kept = await ctx.recall("values", self.key, missing) if self.persist else missing
        if kept is missing:
            return self.default
        return ctx.secrets.renew(kept, await ctx.recall("secrets of values", self.key, {}))

    @classmethod
    def summary(cls, data: BlockData) -> str:
        return str(data.get("key", ""))
