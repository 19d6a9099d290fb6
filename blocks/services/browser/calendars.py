"""Opens a field's calendar, turns it to a month and picks a day."""

import math
from contextlib import suppress
from datetime import date
from typing import Any

from blocks.errors import BlockError
from blocks.services.browser import choices, controls
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.inpage import Element, GoneError, call

OPENING_SECONDS = 0.5
TURNING_SECONDS = 2
MOST_TURNS = 1300


async def opens(browser: BlockSession, element: Element, part: str = "showsCalendar") -> bool:
    """Whether a click on the field, or on its button, brings up what the script `part` sees."""
    await _put_away_open_one(browser, element)
    await controls.uncover(browser, element)
    await controls.note_what_shows(browser, element)
    button = await element.call("calendarButton")
    says_so = await element.call("saysItOpens")
    for opener in (element, *([Element(element.frame, button)] if button else [])):
        await controls.click(browser, opener)
        async for _ in browser.tab.poll(TURNING_SECONDS if says_so else OPENING_SECONDS):
            await browser.tab.settle(still_ms=30)
            if await call(element.frame, part):
                return True
    await element.call("noteUsed")
    return False


async def _put_away_open_one(browser: BlockSession, element: Element) -> None:
    """It may be another field's, and would not be known for what this one opens."""
    if not await element.call("hasPickerOpen"):
        return
    await call(element.frame, "clickOnNothing")
    async for _ in browser.tab.poll(controls.FADING_SECONDS):
        if not await element.call("hasPickerOpen"):
            return


async def click_day(browser: BlockSession, element: Element, day: date) -> None:
    shown = await _turn_to(browser, element, day)
    if not shown["day"] or shown["day"]["disabled"]:
        raise BlockError(f"The calendar of the {element} does not offer {day}.", retryable=False)
    await controls.click(browser, Element(element.frame, shown["day"]))
    await browser.tab.settle()


async def pick(browser: BlockSession, element: Element, day: date) -> None:
    frame, before = element.frame, await element.shown()
    await click_day(browser, element, day)
    async for spent in browser.tab.poll(controls.FADING_SECONDS):
        left_open = await call(frame, "calendar", day.day)
        if not left_open or (not left_open["confirm"] and await element.shown() != before):
            break
        if spent >= controls.FADING_SECONDS:
            # It is not fading: it waits to be confirmed, or took no click just after scrolling.
            is_on_month = (left_open["year"], left_open["month"]) == (day.year, day.month)
            if again := left_open["confirm"] or (is_on_month and not before and left_open["day"]):
                await controls.click(browser, Element(frame, again))
            break
    await element.call("leaveField")


async def confirm(browser: BlockSession, element: Element) -> None:
    """Ends a choice of several clicks, with the pop-up's OK if it has one that stays."""
    await element.call("noteUsed")
    async for spent in browser.tab.poll(OPENING_SECONDS):
        if not (button := await call(element.frame, "confirmButton")):
            break
        if spent >= OPENING_SECONDS:
            await controls.click(browser, Element(element.frame, button))
            break
    await browser.tab.settle()
    await element.call("leaveField")
    await browser.tab.settle()


async def _turn_to(browser: BlockSession, element: Element, day: date) -> dict[str, Any]:
    """The calendar, once it shows the day's month."""
    shown: dict[str, Any] | None = await call(element.frame, "calendar", day.day)
    passed: set[tuple[int, int]] = set()
    last_distance = math.inf
    while shown and len(passed) < MOST_TURNS:
        month = shown["year"], shown["month"]
        ahead = (day.year - shown["year"]) * 12 + day.month - shown["month"]
        if ahead == 0:
            await call(element.frame, "centreDay", day.day)
            await browser.tab.settle(still_ms=400 if passed else 30)  # The last month slides out.
            shown = await call(element.frame, "calendar", day.day)
            if shown and (shown["year"], shown["month"]) == month:
                return dict(shown)
            break
        way = "on" if ahead > 0 else "back"
        arrows = shown[way]
        arrow = (abs(ahead) >= 12 and arrows["year"]) or arrows["month"]
        if month in passed or (arrow and abs(ahead) > last_distance):
            break
        passed.add(month)
        last_distance = abs(ahead)
        if abs(ahead) > 24 and (box := await call(element.frame, "calendarYearBox")):
            await controls.type_keys(Element(element.frame, box), str(day.year))
        elif arrow:
            with suppress(GoneError):
                await (await Element(element.frame, arrow).handle()).click(no_wait_after=True)
        elif await call(element.frame, "scrollCalendar", ahead):
            await browser.tab.settle(still_ms=200)
        elif not await _turn_by_list(browser, element, day, shown["year"]):
            break
        async for _ in browser.tab.poll(TURNING_SECONDS):
            shown = await call(element.frame, "calendar", day.day)
            has_turned = shown and (shown["year"], shown["month"]) != month and not shown["slides"]
            # Its arrows may be switched off while the month slides in.
            if shown and has_turned and (shown[way]["month"] or not arrow):
                break
    raise BlockError(
        f"The calendar of the {element} could not be turned to {day:%B %Y}.",
        hint="Check that the site allows this date there.",
    )


async def _turn_by_list(browser: BlockSession, element: Element, day: date, year: int) -> bool:
    """A calendar may have drop-downs in place of arrows. `year` is the one that it shows."""
    part = ("month", day.month) if year == day.year else ("year", day.year)
    if not (found := await call(element.frame, "calendarList", *part)):
        return False
    await choices.select(browser, Element(element.frame, found["list"]), [found["option"]])
    return True
