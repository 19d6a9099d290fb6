from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from blocks.base import Group, Spec
from blocks.catalog.website.base import Goal, JudgedBlock
from blocks.fields import Advanced, BlockData, CredentialName
from blocks.services.browser.fields import Action

if TYPE_CHECKING:
    from blocks.services.browser.block_session import BlockSession


class Login(JudgedBlock):
    """Sign in to a site with a stored credential. It finds the form by itself."""

    spec = Spec(
        "login",
        "Log in",
        Group.WEBSITE,
        "lock",
        position=20,
        uses_browser=True,
        is_common=True,
        keywords="sign password portal",
    )
    if_interrupted = "retry"
    needs_a_job = False
    signs_in = True
    reads_error_pages = True

    credential: CredentialName = Field(None, title="Sign in as")
    actions: Annotated[list[Action], Advanced()] = Field(
        [], title="Steps", description="Only if it does not find the form by itself."
    )
    navigation_goal: Annotated[Goal, Advanced()] = Field(
        None, title="Instructions for the AI", description="Used if the form is not found."
    )

    async def arrive(self, browser: "BlockSession") -> None:
        from blocks.services.browser.login import arrive

        await arrive(browser, self.url, self.credential)

    async def work(self, browser: "BlockSession") -> None:
        from blocks.services.browser.login import log_in

        await log_in(browser, self.job(), self.credential, self.url)

    @classmethod
    def summary(cls, data: BlockData) -> str:
        return str(data.get("url") or "")

    @classmethod
    def needs_model(cls, data: BlockData) -> bool:
        return False
