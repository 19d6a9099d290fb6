from typing import Annotated, Any

from pydantic import Field

from blocks.base import Block, Group, Result, Spec
from blocks.context import Context
from blocks.errors import BlockError
from blocks.fields import BlockData, Control


class WorkflowTrigger(Block):
    """Start another workflow as a run of its own, and wait for its result if you like."""

    spec = Spec("workflow_trigger", "Start another workflow", Group.MORE, "workflow", position=41)

    workflow: Annotated[str, Control("workflow")] = Field(
        title="Workflow", description="A published one. It is still found after a rename."
    )
    payload: dict[str, Any] = Field({}, title="Its parameters")
    wait_for_completion: bool = Field(True, title="Wait until it ends")

    async def run(self, ctx: Context) -> Result:
        child = await ctx.start_workflow(self.workflow, self.payload, self.wait_for_completion)
        output = {key: value for key, value in child.items() if key != "result"}
        if self.wait_for_completion and child["status"] != "completed":
            raise BlockError(
                f'The run of "{self.workflow}" ended as {child["status"]}.',
                hint=child.get("failure_reason") or "",
                output=output,
            )
        return Result(child.get("result"), output)

    @classmethod
    def summary(cls, data: BlockData) -> str:
        return str(data.get("workflow", ""))
