"""Sends a session's picture down the line, for as long as someone watches."""

import asyncio
import base64
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from playwright.async_api import Error, Page, ScreencastFrame

from blocks.context import LaneId
from blocks.live_channel import LiveChannel
from blocks.services.browser.tab import Tab

LOOK_SECONDS = 1  # Between two looks for a watcher.
REPEAT_SECONDS = 3  # The view is sent again, which tells pages that the browser is still there.
STALL_SECONDS = 2  # For the first picture of a page.
DRIVER_PAUSE, WATCHER_PAUSE = 0.015, 0.25  # Between two pictures.
logger = logging.getLogger(__name__)


class Cast:
    def __init__(
        self, line: LiveChannel, tabs: dict[LaneId, Tab], mask: Callable[[str], str]
    ) -> None:
        self.line, self.tabs, self.mask = line, tabs, mask
        self.lent: Tab | None = None  # The one that a person drives.
        self._controls: dict[str, Any] = {}
        self._page: Page | None = None
        self._picture: bytes | None = None
        self._painted_at = self._awaited_since = 0.0
        self._address = ""
        self._view: tuple[dict[str, Any], float] = ({}, 0)
        self._changed = asyncio.Event()
        self._task = asyncio.create_task(self._run())

    def show(self, **controls: Any) -> None:
        """Change what the driver's page shows around the picture."""
        self._controls |= controls
        self._changed.set()

    def lend(self, tab: Tab | None) -> None:
        self.lent, self._controls = tab, {}
        self._changed.set()

    def stop(self) -> None:
        self._task.cancel()

    async def _run(self) -> None:
        while True:
            next_look = time.monotonic() + LOOK_SECONDS
            try:
                if await self.line.is_watched():
                    while time.monotonic() < next_look:
                        await self._send_changes()
                else:
                    await self._follow(None)
            except Exception as error:  # The run goes on, whatever happens to its picture.
                logger.warning("The live view missed a picture: %r", error)
            await asyncio.sleep(next_look - time.monotonic())

    def _tab(self) -> Tab | None:
        """Of several lanes, the innermost: those around it only wait for it."""
        lanes = [lane for lane, tab in self.tabs.items() if tab.pages]
        tab = self.lent or (self.tabs[max(lanes, key=len)] if lanes else None)
        return tab if tab and tab.pages else None

    async def _send_changes(self) -> None:
        self._changed.clear()
        tab = self._tab()
        if tab:
            view = {"address": self.mask(tab.page.url), "is_loading": tab.is_loading}
            view["tabs"] = [[self.mask(page.url), page is tab.page] for page in in_order(tab)]
            view |= self._controls
            if view != self._view[0] or time.monotonic() - self._view[1] > REPEAT_SECONDS:
                self._view = (view, time.monotonic())
                await self.line.send("view", view)
        if self._is_stalled():
            await self._follow(None)
        await self._follow(tab.page if tab and tab.pages else None)
        if self._picture:
            picture, self._picture = self._picture, None
            await self.line.send("picture", base64.b64encode(picture).decode())
            await asyncio.sleep(DRIVER_PAUSE if self.lent else WATCHER_PAUSE)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._changed.wait(), 0.1)

    def _is_stalled(self) -> bool:
        """Playwright does not say when pictures fail to start, as they may while a page opens."""
        if self._page and self._page.url != self._address:
            self._address, self._awaited_since = self._page.url, time.monotonic()
        return 0 < self._awaited_since < time.monotonic() - STALL_SECONDS

    async def _follow(self, page: Page | None) -> None:
        if page is self._page:
            return
        before, self._page, self._picture = self._page, page, None
        self._painted_at, self._awaited_since = 0, time.monotonic() if page else 0
        with suppress(Error):  # Either may have closed.
            if before:
                await before.screencast.stop()
        with suppress(Error):
            if page:
                await page.screencast.start(
                    on_frame=self._came, quality=70, size=page.viewport_size
                )

    def _came(self, frame: ScreencastFrame) -> None:
        self._awaited_since = 0
        # Chromium encodes frames side by side, so a plain one can overtake the one before it.
        if frame["timestamp"] >= self._painted_at:
            self._picture, self._painted_at = frame["data"], frame["timestamp"]
            self._changed.set()


def in_order(tab: Tab) -> list[Page]:
    """As they were opened, whichever is in front."""
    return [page for page in tab.page.context.pages if page in tab.pages]
