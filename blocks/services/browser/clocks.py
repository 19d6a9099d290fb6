"""Sets a time in the pop-up of a field, or types it in the way that the field writes one."""

import re
from contextlib import suppress
from datetime import time

from dateutil import parser

from blocks.errors import BlockError
from blocks.language.dates import CLOCK
from blocks.services.browser import calendars, controls
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.inpage import Element, call

PARTS = ("whole", "hour", "minute", "second", "half")


def clock_in(text: str) -> str:
    """Like 18:00, or empty."""
    clock = CLOCK.search(" ".join(text.split()).replace(": ", ":"))  # Its parts may stand apart.
    with suppress(ValueError):
        return f"{parser.parse(clock[0]):%H:%M}" if clock else ""
    return ""


def is_of_half_days(text: str) -> bool:
    return bool((clock := CLOCK.fullmatch(text)) and clock["half"])


def written_like(example: str, clock: time) -> str:
    """The example's text, with this time in place of its own."""

    def written(found: re.Match[str]) -> str:
        text = f"{clock:%H:%M}"
        if half := found["half"] or "":
            text = f"{clock:%I:%M}" if found[0][0] == "0" else f"{clock:%I:%M}".removeprefix("0")
            letter = "A" if clock.hour < 12 else "P"
            half = half.replace(half.strip()[0], letter if half.isupper() else letter.lower())
        return text + (f":{clock:%S}" if found["seconds"] else "") + half

    return CLOCK.sub(written, example, count=1)


async def is_offered(element: Element) -> bool:
    """Whether the field, whose pop-up is open, takes a time."""
    return bool(CLOCK.search(await element.shown()) or await call(element.frame, "showsClock"))


async def enter(browser: BlockSession, element: Element, clock: time) -> str:
    """In a field whose pop-up is open. Gives what the field then shows."""
    was_offered = await _set_in_pop_up(browser, element, clock)
    if was_offered and clock_in(await element.shown()) != f"{clock:%H:%M}":
        await _set_in_pop_up(browser, element, clock)  # A column may have glided past the click.
    if element.takes_typing and not was_offered:
        example = await element.shown() or await call(element.frame, "listedTime")
        await controls.fill(browser, element, written_like(example or "00:00", clock))
        await browser.tab.settle()
    await calendars.confirm(browser, element)
    return await shown_for(browser, element, clock)


async def shown_for(browser: BlockSession, element: Element, clock: time) -> str:
    """What the field shows, once that has the time."""
    async for _ in browser.tab.poll(calendars.TURNING_SECONDS):
        if clock_in(shown := await element.shown()) == f"{clock:%H:%M}":
            if clock.second and f"{clock:%M:%S}" not in shown.replace(" ", ""):
                browser.ctx.warn(f'The {element} did not take the seconds, and shows "{shown}".')
            return shown
    raise BlockError(
        f'The {element} should show the time {clock:%H:%M}, but shows "{shown}".',
        hint="Check that the site allows this time there.",
        retryable=False,
    )


async def _set_in_pop_up(browser: BlockSession, element: Element, clock: time) -> bool:
    """False if it has no controls for a time, or not for this one."""
    frame = element.frame
    if switch := await call(frame, "clockSwitch"):
        await controls.click(browser, Element(frame, switch))
        await browser.tab.settle(still_ms=300)
    has_clock = bool(await call(frame, "showsClock"))
    for part in PARTS:
        found = await call(frame, "clockPart", part, [clock.hour, clock.minute, clock.second])
        if found is None:
            continue
        if not found["control"]:
            return False
        control = Element(frame, found["control"])
        if "index" in found:
            await (await control.handle()).select_option(index=found["index"])
        elif "example" in found:
            await controls.fill(browser, control, written_like(found["example"], clock))
            await control.call("leaveField")
        elif "text" in found:
            await controls.fill(browser, control, found["text"])
            await control.call("leaveField")
        else:
            await controls.click(browser, control)
        await browser.tab.settle(still_ms=150)  # A column glides to what was clicked.
    return has_clock
