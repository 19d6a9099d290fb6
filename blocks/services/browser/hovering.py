"""Brings up what a page shows only under the pointer: a row's buttons, and icons' tooltips."""

from contextlib import suppress

from playwright.async_api import Error

from blocks.services.browser.fields import Target
from blocks.services.browser.inpage import Element, GoneError, call
from blocks.services.browser.tab import Tab

MOST_ICONS = 12
TOOLTIP_SECONDS = 1.0
Line = tuple[int, float] | None


async def hover_row(tab: Tab, target: Target, line: Line = None) -> bool:
    """False if the target's row is not on the page."""
    rows = await _places(tab, target, line, "rows")
    return bool(rows) and await _hover(tab, rows[0])


async def read_tooltips(tab: Tab, target: Target, line: Line = None) -> None:
    """The icons that show the target's words go by them from then on."""
    words, icons = target.words or target.name, await _places(tab, target, line, "icons")
    for icon in icons if words and len(icons) <= MOST_ICONS else []:
        if await call(icon.frame, "showsTooltip", words):  # It would pass for this icon's.
            await icon.frame.page.mouse.move(0, 0)
        if await _tooltip_is(tab, icon, words, shown=False) and await _hover(tab, icon):
            with suppress(GoneError):
                if await _tooltip_is(tab, icon, words, shown=True):
                    await icon.call("nameByTooltip", words)


async def _tooltip_is(tab: Tab, icon: Element, words: str | None, *, shown: bool) -> bool:
    async for _ in tab.poll(TOOLTIP_SECONDS):
        if await call(icon.frame, "showsTooltip", words) == shown:
            return True
    return False


async def _places(tab: Tab, target: Target, line: Line, kind: str) -> list[Element]:
    wanted = target.model_dump(exclude_none=True) | ({"line": line} if line else {})
    answers = await tab.ask_frames("placesToHover", wanted)
    return [Element(frame, facts) for frame, answer in answers for facts in answer[kind]]


async def _hover(tab: Tab, element: Element) -> bool:
    try:
        await (await element.handle()).hover(timeout=TOOLTIP_SECONDS * 1000, force=True)
    except (Error, GoneError):
        return False
    await tab.settle(still_ms=30)
    return True
