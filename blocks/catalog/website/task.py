from typing import TYPE_CHECKING, Any

from pydantic import Field

from blocks.base import Group, Spec
from blocks.catalog.website.base import DataSchema, DownloadingBlock, Goal, JudgedBlock
from blocks.fields import BlockData

if TYPE_CHECKING:
    from blocks.services.browser.block_session import BlockSession


class Task(JudgedBlock, DownloadingBlock):
    """Have the AI do something on a site, then read the result. It learns the steps."""

    spec = Spec(
        "task",
        "Let AI do a task",
        Group.WEBSITE,
        "sparkles",
        position=80,
        uses_browser=True,
        keywords="agent",
    )
    needs_a_job = False

    navigation_goal: Goal = Field(None, title="What to do")
    data_extraction_goal: Goal = Field(None, title="What to read afterwards")
    data_schema: DataSchema = Field(None, title="Shape of the result", description="A JSON Schema.")

    async def work(self, browser: "BlockSession") -> Any:
        if self.actions or self.navigation_goal:
            await super().work(browser)
        if not self.data_extraction_goal:
            return None
        from blocks.services.browser.prompts import extract

        return await extract(
            browser, self.model_options, self.data_extraction_goal, self.data_schema
        )

    @classmethod
    def needs_model(cls, data: BlockData) -> bool:
        return bool(data.get("data_extraction_goal")) or super().needs_model(data)
