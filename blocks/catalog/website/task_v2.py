from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from blocks.base import Group, Spec
from blocks.catalog.website.base import ActingBlock, DataSchema, Goal
from blocks.fields import Advanced, BlockData, Multiline
from blocks.services.browser.fields import Action
from blocks.services.browser.options import Steps

if TYPE_CHECKING:
    from blocks.services.browser.block_session import BlockSession


class PlannedTask(ActingBlock):
    """Give the AI a larger job, which it splits into steps across pages and sites."""

    spec = Spec("task_v2", "Let AI plan a job", Group.MORE, "route", position=10, uses_browser=True)
    needs_a_job = False
    needs_page = False  # With no page yet, the model chooses where to start.
    prompt: Multiline = Field(min_length=1, title="The job")
    data_schema: DataSchema = Field(None, title="Shape of the result", description="A JSON Schema.")
    max_iterations: Annotated[int, Advanced()] = Field(50, ge=1, le=1000, title="Most sub-goals")
    max_steps: Annotated[int, Advanced()] = Field(25, ge=1, le=1000, title="Most steps in all")
    actions: Annotated[list[Action], Advanced()] = Field([], title="Steps")
    navigation_goal: Annotated[Goal, Advanced()] = Field(None, title="Further instructions")

    def steps(self) -> Steps:
        return replace(super().steps(), has_goal=True)

    async def work(self, browser: "BlockSession") -> Any:
        from blocks.services.browser.strategies import plan

        goal = "\n".join(filter(None, [self.prompt, self.navigation_goal]))
        return await plan(
            browser,
            replace(self.job(), goal=goal),
            max_steps=self.max_steps,
            max_goals=self.max_iterations,
            data_schema=self.data_schema,
        )

    @classmethod
    def needs_model(cls, data: BlockData) -> bool:
        return True
