import html
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from blocks.base import Group, Spec
from blocks.catalog.website.base import StepsBlock
from blocks.context import File
from blocks.fields import Advanced
from blocks.services.browser.fields import Action

if TYPE_CHECKING:
    from blocks.services.browser.block_session import BlockSession

# Chromium's own would show a secret that is in the address.
FOOTER = """<div style="display: flex; gap: 2em; width: 100%; margin: 0 10mm; font-size: 8pt">
  <span style="flex: 1; overflow: hidden; white-space: nowrap; text-overflow: ellipsis">{}</span>
  <span><span class="pageNumber"></span>/<span class="totalPages"></span></span></div>"""


class PrintPage(StepsBlock):
    """Save the page as a PDF."""

    spec = Spec(
        "print_page",
        "Save the page as PDF",
        Group.WEBSITE,
        "printer",
        position=90,
        sample={"filename": "page_20260131_080000.pdf", "file_size": 18_204, "url": "…"},
        uses_browser=True,
        keywords="print screenshot",
    )

    custom_filename: str | None = Field(None, title="Save it as")
    format: Literal["A4", "Letter", "Legal", "Tabloid"] = Field("A4", title="Paper")
    landscape: bool = Field(False, title="Landscape")
    print_background: Annotated[bool, Advanced()] = Field(True, title="Print backgrounds")
    include_timestamp: Annotated[bool, Advanced()] = Field(
        True, title="Add the date, address and page numbers"
    )
    actions: Annotated[list[Action], Advanced()] = Field([], title="Steps before printing")

    async def work(self, browser: "BlockSession") -> File:
        from blocks.services.browser.actions import follow

        await follow(browser, self.actions)
        await browser.tab.settle(10)
        page = browser.tab.page
        await page.wait_for_load_state()
        address = html.escape(browser.ctx.secrets.mask(page.url))
        async with browser.secrets_veiled(for_print=True):
            with browser.tab.printing():
                pdf = await page.pdf(
                    format=self.format,
                    landscape=self.landscape,
                    print_background=self.print_background,
                    display_header_footer=self.include_timestamp,
                    footer_template=FOOTER.format(address),
                    margin={"top": "16mm", "bottom": "16mm", "left": "10mm", "right": "10mm"},
                )
        now = datetime.now(ZoneInfo(browser.ctx.run.workflow.timezone))
        name = (self.custom_filename or f"page_{now:%Y%m%d_%H%M%S}").replace("/", "_")
        name += "" if name.lower().endswith(".pdf") else ".pdf"
        browser.files.append(file := await browser.ctx.save_file(name, pdf))
        browser.ctx.summarize(file["filename"])
        return file

    def describe(self, value: Any) -> dict[str, Any]:
        if value is None:
            return {}
        sized = {"filename": value["filename"], "size_bytes": value["file_size"]}
        return sized | {"file_path": value["url"], "artifact_url": value["url"]}
