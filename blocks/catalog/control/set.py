from typing import Annotated, Any

from pydantic import Field

from blocks.base import Block, Group, Spec
from blocks.context import Context
from blocks.fields import BlockData, Verbatim
from blocks.language.values import to_json


class Set(Block):
    """Remember values by name. Later blocks read them from `state`, or with "Recall a value"."""

    spec = Spec(
        "set",
        "Remember values",
        Group.MORE,
        "bookmark-plus",
        position=10,
        keywords="variable store",
    )

    values: dict[str, Any] = Field(title="Values")
    persist: Annotated[bool, Verbatim()] = Field(False, title="Keep them for later runs")

    async def run(self, ctx: Context) -> Any:
        ctx.scope.written.update(self.values)
        if self.persist and not ctx.run.is_test:
            for key, value in ctx.secrets.mask(to_json(self.values)).items():
                ctx.remember("values", key, value)
                ctx.remember("secrets of values", key, ctx.secrets.behind(value))
        return self.values

    @classmethod
    def summary(cls, data: BlockData) -> str:
        return ", ".join(data["values"]) if isinstance(data.get("values"), dict) else ""
