from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, model_validator

from blocks.base import Group, Spec
from blocks.catalog.website.base import DownloadingBlock
from blocks.context import File
from blocks.fields import Address, Advanced

if TYPE_CHECKING:
    from blocks.services.browser.block_session import BlockSession


class FileDownload(DownloadingBlock):
    """Download a file by clicking for it, or from its address, as the signed-in user."""

    spec = Spec(
        "file_download",
        "Download a file",
        Group.WEBSITE,
        "download",
        position=60,
        starts_with={"actions": [{"do": "click"}], "on_refusal": "fail"},
        sample=[{"filename": "INV-2041.pdf", "file_size": 18_204, "url": "…"}],
        uses_browser=True,
        is_common=True,
        keywords="PDF invoice",
    )
    if_interrupted = "retry"
    needs_a_job = False

    url: Annotated[str | None, Address()] = Field(
        None, title="Address", description="The page to start on or, with no steps, the file."
    )
    filename: str | None = Field(
        None, title="Save the file as", description="Empty keeps the site's name for it."
    )
    complete_on_download: Annotated[bool, Advanced()] = Field(
        True, title="It is done when a file arrives"
    )
    continue_on_empty: Annotated[bool, Advanced()] = Field(False, title="No file is fine")

    @model_validator(mode="after")
    def _has_a_way(self) -> Self:
        if not (self.url or self.actions or self.navigation_goal):
            raise ValueError("Add the step that starts the download (actions), or the file's url.")
        return self

    @property
    def _url_is_the_file(self) -> bool:
        return not (self.actions or self.navigation_goal)

    async def arrive(self, browser: "BlockSession") -> None:
        if not self._url_is_the_file:  # A file is fetched in a tab of its own.
            await super().arrive(browser)

    async def work(self, browser: "BlockSession") -> list[File]:
        from blocks.services.browser import downloads

        try:
            if self.url and self._url_is_the_file:
                await downloads.fetch(browser, self.url, self.filename, self.download_timeout)
            else:
                await super().work(browser)
                await downloads.wait_for_file(browser, self.filename, self.download_timeout)
        except downloads.NoFileError:
            if not self.continue_on_empty:
                raise
        browser.ctx.summarize(", ".join(file["filename"] for file in browser.files) or "No file")
        return browser.files

    def describe(self, value: Any) -> dict[str, Any]:
        return {}
