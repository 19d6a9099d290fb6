from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from blocks.base import Group, Spec
from blocks.catalog.website.base import BrowserBlock
from blocks.fields import Address

if TYPE_CHECKING:
    from blocks.services.browser.block_session import BlockSession


class GotoUrl(BrowserBlock):
    """Open a web page. Later website blocks continue there."""

    spec = Spec(
        "goto_url",
        "Open a page",
        Group.WEBSITE,
        "globe",
        position=10,
        uses_browser=True,
        is_common=True,
        keywords="website browser visit URL link",
    )

    url: Annotated[str, Address()] = Field(
        min_length=1, title="Address", description="Like https://example.com."
    )

    async def work(self, browser: "BlockSession") -> None:
        browser.ctx.summarize(await browser.tab.page.title() or browser.site)
