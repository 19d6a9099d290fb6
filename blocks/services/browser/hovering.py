"""Brings up what a page shows only under the pointer: a row's buttons, and icons' tooltips."""

from contextlib import suppress

from playwright.async_api import Error

from blocks.services.browser.fields import Target
from blocks.services.browser.inpage import Element, GoneError, call
from blocks.services.browser.tab import Tab

MOST_ICONS = 30
TOOLTIP_SECONDS = 1.0
Line = tuple[int, float] | None


async def hover_row(tab: Tab, target: Target, line: Line = None) -> None:
    if rows := await _places(tab, target, line, "rows"):
        await _hover(tab, rows[0])


async def read_tooltips(tab: Tab, target: Target, line: Line = None) -> None:
    """The icons go by their tooltips from then on. Outside a row, it stops at one that fits."""
    words = (target.words or target.name or "").casefold()
    icons = await _places(tab, target, line, "icons") if words else []
    for icon in icons[:MOST_ICONS]:
        tooltip = await _tooltip_of(tab, icon)
        with suppress(GoneError):
            await icon.call("nameByTooltip", tooltip)
        if tooltip.casefold() == words and not target.row:
            break


async def _tooltip_of(tab: Tab, icon: Element) -> str:
    before = await call(icon.frame, "openTooltips") or []
    if await _hover(tab, icon):
        async for _ in tab.poll(TOOLTIP_SECONDS):
            now = await call(icon.frame, "openTooltips") or []
            if new := [text for text in now if text not in before]:
                return str(new[0])
    return ""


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
