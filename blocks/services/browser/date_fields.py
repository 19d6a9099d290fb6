"""Gives a date to a field in the way that it wants: in parts, in its format, or by its calendar."""

import re
from contextlib import suppress
from datetime import date, datetime, time
from typing import Any

from blocks.errors import BlockError
from blocks.language.dates import CLOCK, NUMERIC, to_date
from blocks.services.browser import calendars, clocks, controls
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.clocks import clock_in
from blocks.services.browser.inpage import Element

ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d([T ]00:00(:00)?)?")
ANY_DAY = re.compile(r"\d\d?[./-]\d\d?[./-]\d{4}|\d\d?\.? \w{3,}\.? \d{4}|\w{3,}\.? \d\d?, \d{4}")
ISO_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T ](([01]\d|2[0-3]):[0-5]\d(:[0-5]\d)?)")
BLANK_TIME = re.compile(r"(hh|--|__):(mm|--|__)", re.I)


def has_time(text: str) -> bool:
    return clock_in(text) not in ("", "00:00")


def may_have_picker(element: Element) -> bool:
    is_line = element.facts["tag"] != "textarea"
    return is_line and element.facts["type"] in ("", "text", "tel", "button")


def day_meant(text: str, element: Element) -> date | None:
    """Text in a format of its own is typed as it is, where the field takes typing."""
    if not may_have_picker(element):
        return None
    if ISO_MOMENT.fullmatch(text):
        text = text[:10]
    if not (ISO_DAY.fullmatch(text) or (not element.takes_typing and ANY_DAY.fullmatch(text))):
        return None
    with suppress(ValueError):
        day_first, month_first = (to_date(text, day_first=first) for first in (True, False))
        return day_first if day_first == month_first else None
    return None


def time_in(text: str) -> time | None:
    moment = ISO_MOMENT.fullmatch(text)
    return time.fromisoformat(moment[1]) if moment else None


async def enter(
    browser: BlockSession, element: Element, day: date, clock: time | None
) -> str | None:
    """What the field shows for the day, or None if it is an ordinary one that takes any text."""
    if await element.call("isDateBox"):
        _warn_of_time(browser, element, clock)
        await _choose_parts(browser, element, day)
    elif parts := await element.call("dateParts"):
        if not (time_parts := await element.call("timeParts")):
            _warn_of_time(browser, element, clock)
        keys = {"year": f"{day.year:04}", "month": f"{day.month:02}", "day": f"{day.day:02}"}
        keys |= await _keys_for_time(element, time_parts, clock)
        if not await _type_parts(element, parts | time_parts, keys):
            raise _not_taken(element, day, await element.shown())
    elif not await calendars.opens(browser, element):
        if clock not in (None, time.min) and await element.call("dateFormat") == "%Y-%m-%d":
            return None
        return await type_in_format(browser, element, day, clock)
    elif clock:
        if not await _pick_moment(browser, element, day, clock):
            return None
    else:
        earlier = CLOCK.search(await element.shown())
        await calendars.pick(browser, element, day)
        await _undo_added_time(browser, element, earlier[0] if earlier else "")
    return await shown_for(browser, element, day)


async def shown_for(browser: BlockSession, element: Element, day: date) -> str:
    """What the field shows, once that is the day."""
    async for _ in browser.tab.poll(calendars.TURNING_SECONDS):
        shown = await element.shown()
        if may_be(shown, day) and not BLANK_TIME.search(shown):
            return shown
    raise _not_taken(element, day, shown)


async def enter_time(browser: BlockSession, element: Element, clock: time) -> str | None:
    """What the field shows for the time, or None if it is an ordinary one that takes any text."""
    if parts := await element.call("timeParts"):
        await _type_parts(element, parts, await _keys_for_time(element, parts, clock))
        return await clocks.shown_for(browser, element, clock)
    has_pop_up = await calendars.opens(browser, element, "showsClock")
    if has_pop_up or clocks.is_of_half_days(await element.shown()):
        return await clocks.enter(browser, element, clock)
    return None


async def _pick_moment(browser: BlockSession, element: Element, day: date, clock: time) -> bool:
    """False if the calendar knows only days, and the field may take the text as it is written."""
    await calendars.click_day(browser, element, day)
    if await clocks.is_offered(element):
        await clocks.enter(browser, element, clock)
        return True
    await calendars.confirm(browser, element)
    if clock != time.min and element.takes_typing and await element.shown() == day.isoformat():
        return False
    _warn_of_time(browser, element, clock)
    return True


def _warn_of_time(browser: BlockSession, element: Element, clock: time | None) -> None:
    if clock and clock != time.min:
        warn_of_lost_time(browser, element)


async def type_in_format(
    browser: BlockSession, element: Element, day: date, clock: time | None
) -> str | None:
    """What the field then shows, or None if it asks for no format."""
    if element.facts["is_read_only"] or not (pattern := await element.call("dateFormat")):
        return None
    if clock is not None:
        if not (clock_pattern := await element.call("clockFormat")):
            _warn_of_time(browser, element, clock)
        pattern += clock_pattern
    written = datetime.combine(day, clock or time.min).strftime(pattern)
    await controls.type_keys(element, written)
    await element.call("leaveField")
    await browser.tab.settle(still_ms=30)
    shown = await element.shown()
    if _numbers(shown) != _numbers(written) or BLANK_TIME.search(shown):
        raise _not_taken(element, day, shown)
    return shown


async def respelled(browser: BlockSession, element: Element, text: str) -> str | None:
    """For a date with its month's name, where the field asks for another format."""
    is_worded = ANY_DAY.fullmatch(text) and not NUMERIC.match(text)
    if not (is_worded and element.facts["tag"] == "input" and may_have_picker(element)):
        return None
    try:
        day = to_date(text)
    except ValueError:
        return None
    return await type_in_format(browser, element, day, None)


def warn_of_lost_time(browser: BlockSession, element: Element) -> None:
    browser.ctx.warn(f"The {element} takes only a day, so the time was left out.")


async def numbers_in(element: Element, parts: dict[str, Any]) -> dict[str, int]:
    """What the year, the month and the day show. One that is empty gives 0."""
    shown = {part: await Element(element.frame, facts).shown() for part, facts in parts.items()}
    return {part: next(iter(_numbers(text)), 0) for part, text in shown.items()}


def _numbers(text: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", text)]


def may_be(shown: str, day: date) -> bool:
    """The order is the field's own affair, since it wrote the text itself."""
    numbers = _numbers(shown)
    needed = 2 if day.month == day.day else 1  # One 3 is not both the day and the month.
    has_month = numbers.count(day.month) >= needed or re.search(r"[^\W\d]{3}", shown)
    has_year = day.year in numbers or day.year % 100 in numbers or len(numbers) == 1
    return day.day in numbers and bool(has_month) and has_year


def _not_taken(element: Element, day: date, shown: str) -> BlockError:
    if BLANK_TIME.search(shown):
        return BlockError(
            f'The {element} wants a time too, and shows "{shown}".',
            hint="Write the date and the time as the field shows them.",
            retryable=False,
        )
    return BlockError(
        f'The {element} should show the date {day}, but shows "{shown}".',
        hint="Check that the site allows this date there.",
        retryable=False,
    )


async def _keys_for_time(
    element: Element, parts: dict[str, Any], clock: time | None
) -> dict[str, str]:
    """With no time given, one that the field has already stays. Half a value is sent as none."""
    if not parts:
        return {}
    if clock is None:
        first = await Element(element.frame, next(iter(parts.values()))).shown()
        if _numbers(first):
            return {}
        clock = time.min
    keys = {
        "hour": f"{clock:%I}" if "half" in parts else f"{clock:%H}",
        "minute": f"{clock:%M}",
        "second": f"{clock:%S}",
        "half": "A" if clock.hour < 12 else "P",
    }
    return {part: keys[part] for part in parts}


async def _type_parts(element: Element, parts: dict[str, Any], keys: dict[str, str]) -> bool:
    """Whether each part took its keys."""
    for part, typed in keys.items():
        await (await Element(element.frame, parts[part]).handle()).focus()
        await element.frame.page.keyboard.type(typed)
    await element.call("leaveField")
    for part, typed in keys.items():
        shown = await Element(element.frame, parts[part]).shown()
        if typed.isdigit():
            is_taken = _numbers(shown) in ([int(typed)], [])
        else:
            is_taken = typed in shown.upper()
        if not is_taken:
            return False
    return True


async def _choose_parts(browser: BlockSession, element: Element, day: date) -> None:
    for part, number in {"year": day.year, "month": day.month, "day": day.day}.items():
        found = await element.call("datePart", part, number)
        field = Element(element.frame, found["field"])
        if field.facts["is_typed"]:
            await controls.type_keys(field, f"{number:02}")
            await field.call("leaveField")
        elif found["index"] is None:
            raise BlockError(f"The {element} does not offer the {part} {number}.", retryable=False)
        else:
            await (await field.handle()).select_option(index=found["index"])
        await browser.tab.settle(still_ms=30)
    if _numbers(shown := await element.shown()) != [day.year, day.month, day.day]:
        raise _not_taken(element, day, shown)


async def _undo_added_time(browser: BlockSession, element: Element, earlier: str) -> None:
    """A calendar may add the present time. The field gets its earlier one back, or midnight."""
    shown = await element.shown()
    if clock_in(shown) in ("", clock_in(earlier) or "00:00"):
        return
    wanted = CLOCK.sub(earlier, shown, count=1) if earlier else clocks.written_like(shown, time.min)
    if element.facts["is_typed"]:
        await controls.fill(browser, element, wanted)
        await element.call("leaveField")
        await browser.tab.settle(still_ms=30)
    if (shown := await element.shown()) != wanted:
        browser.ctx.warn(f'The {element} has added a time of its own, and shows "{shown}".')
