from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from blocks.base import Group, Spec
from blocks.catalog.website.base import BrowserBlock
from blocks.fields import BlockData, Control

if TYPE_CHECKING:
    from blocks.services.browser.block_session import BlockSession


class TakeOver(BrowserBlock):
    """Ask a person to do something in the run's browser, and go on when they hand it back."""

    spec = Spec(
        "take_over", "Let a person take over", Group.WEBSITE, "hand", position=95, uses_browser=True
    )
    signs_in = True  # The person may, and then a sign-in form is no sign of a lapsed session.
    reads_error_pages = True

    instructions: Annotated[str, Control("multiline")] = Field(
        "Take over the browser", min_length=1, title="What they should do"
    )

    async def arrive(self, browser: "BlockSession") -> None:
        if self.url or browser.trail.steps or not await self._is_for_the_editor(browser):
            await super().arrive(browser)

    async def work(self, browser: "BlockSession") -> None:
        from blocks.services.browser.live.pointer import Picker
        from blocks.services.browser.live.recorder import Recorder
        from blocks.services.browser.live.takeover import Need, PersonNeededError

        request = await browser.ctx.line.control_request()
        if request and request.at == self.label:
            await (
                Picker(browser, request.purpose) if request.mode == "pick" else Recorder(browser)
            ).drive()
        elif not browser.stays:
            need = Need(self.instructions, self.instructions, "A person had to take over.")
            raise PersonNeededError(need)

    async def _is_for_the_editor(self, browser: "BlockSession") -> bool:
        """The editor records and picks in a test run that ends with this block."""
        request = await browser.ctx.line.control_request()
        return request is not None and request.at == self.label

    @classmethod
    def summary(cls, data: BlockData) -> str:
        return str(data.get("instructions") or "")
