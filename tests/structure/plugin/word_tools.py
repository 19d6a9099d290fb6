"""A plugin as it was written against version 0.1.0."""

from typing import Annotated

from pydantic import Field

from blocks.base import Block, Group, Result, Spec
from blocks.context import Context
from blocks.errors import BlockError
from blocks.fields import Advanced, Multiline


class CountWords(Block):
    """Count the words of a text."""

    spec = Spec("count_words", "Count words", Group.DATA, "whole-word", 50, {}, 12)

    text: Multiline = Field(title="Text")
    separator: Annotated[str | None, Advanced()] = None

    async def run(self, ctx: Context) -> Result:
        if not self.text.strip():
            raise BlockError("The text is empty.", hint="Pick an earlier block's text.")
        count = ctx.decide("count", lambda: len(self.text.split(self.separator)))
        await ctx.save_file("count.txt", str(count).encode())
        return Result(count, {"words": count})
