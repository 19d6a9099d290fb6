from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field, model_validator

from blocks.base import Group, Spec
from blocks.catalog.website.base import Goal, ModelBlock
from blocks.fields import Advanced, BlockData, Control
from blocks.services.browser.fields import Action, OptionalTarget, target_in_words
from blocks.services.browser.options import Criteria

if TYPE_CHECKING:
    from blocks.services.browser.block_session import BlockSession


class Validation(ModelBlock):
    """Check that the page shows what it should, and stop the run if it does not."""

    spec = Spec(
        "validation",
        "Check the page",
        Group.WEBSITE,
        "badge-check",
        position=70,
        uses_browser=True,
        keywords="verify confirm",
    )
    reads_error_pages = True

    expect: OptionalTarget = Field(None, title="The page must show")
    error_text: OptionalTarget = Field(
        None, title="Otherwise, quote", description="Where the site shows its error message."
    )
    complete_criterion: Goal = Field(
        None, title="Or describe what must be true", description="This needs an AI model."
    )
    terminate_criterion: Annotated[Goal, Advanced()] = Field(None, title="Stop the run when")
    wait_seconds: Annotated[float | None, Advanced(), Control("seconds")] = Field(
        None, ge=0, le=3600, title="Wait for it up to"
    )
    without_page_information: Annotated[bool, Advanced()] = Field(
        False, title="Judge only the data handed over"
    )
    actions: Annotated[list[Action], Advanced()] = Field([], title="Steps before checking")

    @model_validator(mode="after")
    def _checks_something(self) -> Self:
        if not (self.expect or self.complete_criterion or self.terminate_criterion):
            raise ValueError("Say what the page must show (expect), or give a criterion.")
        return self

    async def arrive(self, browser: "BlockSession") -> None:
        if self.url or self.expect or not self.without_page_information:
            await super().arrive(browser)

    async def work(self, browser: "BlockSession") -> None:
        from blocks.services.browser import actions, validation

        await actions.follow(browser, self.actions)
        if self.expect:
            await validation.expect(browser, self.expect, self.error_text, self.wait_seconds)
        if self.complete_criterion or self.terminate_criterion:
            criteria = Criteria(self.complete_criterion, self.terminate_criterion)
            shows_page = not self.without_page_information
            await validation.judge_page(
                browser, self.model_options, criteria, shows_page=shows_page
            )
        browser.ctx.summarize("As expected")

    @classmethod
    def summary(cls, data: BlockData) -> str:
        return target_in_words(data.get("expect")) or super().summary(data)

    @classmethod
    def needs_model(cls, data: BlockData) -> bool:
        has_criterion = data.get("complete_criterion") or data.get("terminate_criterion")
        return bool(has_criterion)
