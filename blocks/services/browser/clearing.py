"""Empties a widget that takes no blank value by typing or choosing."""

from contextlib import suppress

from blocks.services.browser import controls, targets
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.fields import Target
from blocks.services.browser.inpage import Element, GoneError, call
from blocks.services.browser.tab import Entry

MOST_TAGS = 50


async def clear(browser: BlockSession, entry: Entry) -> None:
    """With its own cross. One that has none keeps its value, and the run warns."""
    entry.is_provable = False
    with suppress(GoneError):
        if await is_cleared(browser, entry):
            return
    browser.ctx.warn(
        f"The value for {entry.step.field} is blank, but nothing there empties it,"
        " so it was left alone."
    )


async def is_cleared(browser: BlockSession, entry: Entry) -> bool:
    """Whether it holds nothing, by itself or after its crosses were clicked."""
    widget, last = entry.element, None
    if widget.facts["tag"] == "select" and (stand_in := await widget.call("standInFor")):
        widget = Element(widget.frame, stand_in)
    for _ in range(MOST_TAGS):
        held = await _held_by(browser, entry)
        if held in ("", last):
            return not held
        last = held
        await (await widget.handle(face=True)).hover(force=True)  # Only that may show the cross.
        await browser.tab.settle()
        if not (button := await widget.call("clearButtonOf")):
            return False
        await controls.click(browser, Element(widget.frame, button))
        await browser.tab.settle()
        await call(widget.frame, "clickOnNothing")
        await browser.tab.settle()
    return False


async def _held_by(browser: BlockSession, entry: Entry) -> str:
    """What a reading of the same target gives. An empty widget may have been drawn anew."""
    element, caption = entry.element, entry.element.called
    if entry.step.target:
        target = Target(**entry.step.target)
        caption = target.words or target.label or caption
        element = (await targets.look(browser.tab, target, "read")).meant_by(target) or element
    text = (await element.call("valueFor", caption))["text"]
    return str(
        text or ", ".join(await element.call("tagNames")) or await _figures_in(entry.element)
    )


async def _figures_in(field: Element) -> str:
    """A date in the field itself, whatever a reading makes of its caption."""
    with suppress(GoneError):
        if field.facts["is_typed"]:
            return "".join(filter(str.isdigit, await field.shown()))
    return ""
