"""One block's use of the browser."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Error, Frame, Page

from blocks.base import OnInterrupt
from blocks.context import Context, File
from blocks.errors import BlockError, OutcomeUnknownError
from blocks.services.browser.inpage import call
from blocks.services.browser.session import Session, place_of
from blocks.services.browser.tab import Tab
from blocks.workflows.registry import title_of

SCREENSHOT_SECONDS = 10
LOCAL = re.compile(r"(localhost|[\d.]+|\[[\da-f:]+\])(:\d+)?([/?#]|$)", re.I)


class WallError(BlockError):
    def __init__(self, kind: str) -> None:
        super().__init__(
            f"The site shows {kind}, which only a person may pass.",
            hint="Ask the site's owner for an API or an exemption for this machine.",
            retryable=False,
        )
        self.kind = kind


def web_address(text: str) -> str:
    url = text.strip()
    if not re.match(r"[a-z][a-z\d+.-]*:(?!\d+([/?#]|$))", url, re.I):
        url = f"{'http' if LOCAL.match(url) else 'https'}://{url}"
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    raise BlockError(
        f'"{text}" is not the address of a web page.',
        hint="It should look like https://example.com/invoices.",
        retryable=False,
    )


@dataclass
class BlockSession:
    ctx: Context
    session: Session
    tab: Tab
    if_interrupted: OnInterrupt
    files: list[File] = field(default_factory=list)
    commits: int = 0  # Clicks and key presses, any of which may have sent something.
    last_used: str = ""  # What the control of the last one is called.
    errors: list[dict[str, Any]] = field(default_factory=list)  # From `error_code_mapping`.
    first_page: Page | None = None
    stray_page: Page | None = None  # Opened for a file that turned out to be a page.
    loads_at_start: int = 0
    began: datetime = field(default_factory=lambda: datetime.now(UTC))
    verdict: str | None = None  # The planner's last word.
    on_success: Callable[[], None] = lambda: None
    opened: bool = False  # Whether the block went to its own `url`.
    steps_done: int = 0  # Of its written actions.
    stays: bool = False  # It has waited for a person, and goes on from the page as it is.
    was_handed_back: bool = False  # That person has used the page.

    @property
    def site(self) -> str:
        return urlsplit(self.tab.page.url).netloc

    async def arrive(self, url: str | None) -> None:
        """Open `url`, or stay where the lane is, which after a crash means going back there."""
        if url and url.strip():
            await self.session.return_to_place(self.ctx, self.tab, web_address(url))
            self.opened = True
            return
        if self.tab.page.url != "about:blank":
            return
        place = place_of(self.ctx)
        if not place:
            raise BlockError(
                "No page is open yet.",
                hint="Give this block an address (url), or open a page before it.",
                retryable=False,
            )
        await self.session.return_to_place(self.ctx, self.tab)
        if place["unsent"]:
            question = f'What was typed on {self.site} is lost. Run "{self.title}" without it?'
            await self.ctx.begin_effect(question, "ask")
            raise OutcomeUnknownError("The page had to be opened anew, and its form is empty.")

    async def go(self, url: str) -> None:
        await self.session.go(self.tab, web_address(url))

    @property
    def title(self) -> str:
        return title_of(self.ctx.data)

    async def about_to_change(self) -> None:
        await self.ctx.begin_effect(
            f'Did "{self.title}" happen on {self.site}?', self.if_interrupted
        )

    async def refuse_wall(self) -> None:
        for _, kind in await self.tab.ask_frames("wall"):
            raise WallError(kind)

    def check_loaded(self) -> None:
        """A click can lead to the browser's own error page."""
        failed = self.tab.last_failure
        if failed and self.tab.page.url.startswith("chrome-error:"):
            raise self.session.why_not_loaded(self.tab, failed.url, failed.failure or "")

    async def picture(self) -> bytes | None:
        """The page as a JPEG with secrets dotted out, or None if it cannot be had."""
        with suppress(Error, TimeoutError, BlockError):
            async with asyncio.timeout(SCREENSHOT_SECONDS), self.secrets_veiled():
                return await self.tab.page.screenshot(type="jpeg", quality=70, caret="initial")
        return None

    @asynccontextmanager
    async def secrets_veiled(self, *, for_print: bool = False) -> AsyncIterator[None]:
        veiling = (self._veil_secrets(frame, for_print) for frame in self.tab.frames())
        veiled = await asyncio.gather(*veiling)
        yield
        for frame in filter(None, veiled):
            await call(frame, "veil", [])

    async def _veil_secrets(self, frame: Frame, for_print: bool) -> Frame | None:
        texts = await call(frame, "veilableTexts", for_print) or []
        masked = self.ctx.secrets.mask(texts)
        if indexes := [index for index, text in enumerate(texts) if text != masked[index]]:
            await call(frame, "veil", indexes)
            return frame
        return None

    async def screenshot(self, caption: str, picture: bytes | None = None) -> None:
        if picture := picture or await self.picture():
            details = {"caption": caption, "url": self.tab.page.url}
            name = f"{self.ctx.data['label']}.jpg"
            await self.ctx.save_file(name, picture, "screenshot", details)
