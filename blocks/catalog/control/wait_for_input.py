from typing import Annotated, Any

from pydantic import Field

from blocks.base import Block, Group, Spec
from blocks.context import Context
from blocks.errors import BlockError
from blocks.fields import Control
from blocks.language.parameters import Parameter

MONTH = 31 * 24 * 3600


class WaitForInput(Block):
    """Ask a person a question in the inbox, and go on with their answer."""

    spec = Spec(
        "wait_for_input",
        "Ask a question",
        Group.PERSON,
        "circle-help",
        position=20,
        waits_for_person=True,
        keywords="form",
    )
    times_itself = True

    info: Annotated[Any, Control("multiline")] = Field(None, title="What to show")
    fields: list[Parameter] = Field([], title="What to ask for")
    timeout_seconds: Annotated[float | None, Control("seconds")] = Field(
        MONTH, gt=0, le=10**9, title="Give up after"
    )

    async def run(self, ctx: Context) -> Any:
        fields = [field.model_dump(exclude_unset=True) for field in self.fields]
        form = {"fields": fields, "question": None if isinstance(self.info, str) else self.title}
        seconds = self.timeout_seconds or MONTH
        request = await ctx.open_request("input", self.info, seconds, form=form)
        answer = await ctx.answer_to(request)
        if answer is None:
            raise BlockError("Nobody answered in time.", status="timed_out")
        ctx.summarize(f"Answered by {answer['by']}")
        return answer["data"]
