"""Closes a page whose script never ends. A click or a key press would wait for it for ever."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from playwright.async_api import Error

from blocks.errors import BlockError
from blocks.services.browser import inpage
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.tab import Tab


@asynccontextmanager
async def watching(browser: BlockSession) -> AsyncIterator[None]:
    """Raises `FrozenError` in place of whatever the closed page has caused."""
    has_frozen = False

    async def watch() -> None:
        nonlocal has_frozen
        while not has_frozen:
            await asyncio.sleep(1)
            has_frozen = bool(browser.tab.pages) and not await _answers(browser.tab)
        await browser.tab.close()

    watchdog = asyncio.create_task(watch())
    try:
        yield
    except (BlockError, Error):
        if not has_frozen:
            raise
    finally:
        if not has_frozen:
            watchdog.cancel()
    if has_frozen:
        await watchdog
        raise inpage.FrozenError


async def _answers(tab: Tab) -> bool:
    asking = asyncio.create_task(_ask(tab))
    silent_seconds = 0
    try:
        while not asking.done() and silent_seconds < inpage.ANSWER_SECONDS:
            await asyncio.wait([asking], timeout=1)
            silent_seconds = 0 if tab.may_be_silent else silent_seconds + 1
        return asking.done()
    finally:
        asking.cancel()


async def _ask(tab: Tab) -> None:
    with suppress(Error, BlockError):  # A page that has gone or moved on is not frozen.
        await tab.page.evaluate("0")
        if tab.frame_in_use:  # Another site's frame freezes by itself.
            await tab.frame_in_use.evaluate("0")
