"""Gives a date to a field in the way that it wants: in parts, in its format, or by its calendar."""

import math
import re
from contextlib import suppress
from datetime import date, datetime, time
from typing import Any

from dateutil import parser

from blocks.errors import BlockError
from blocks.language.dates import CLOCK, NUMERIC, to_date
from blocks.services.browser import choices, controls
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.inpage import Element, GoneError, call

ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d([T ]00:00(:00)?)?")
ANY_DAY = re.compile(r"\d\d?[./-]\d\d?[./-]\d{4}|\d\d?\.? \w{3,}\.? \d{4}|\w{3,}\.? \d\d?, \d{4}")
ISO_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T ](([01]\d|2[0-3]):[0-5]\d(:[0-5]\d)?)")
BLANK_TIME = re.compile(r"(hh|--|__):(mm|--|__)", re.I)
OPENING_SECONDS = 0.5
TURNING_SECONDS = 2
MOST_TURNS = 1300


def has_time(text: str) -> bool:
    return clock_in(text) not in ("", "00:00")


def day_meant(text: str, element: Element) -> date | None:
    """Text in a format of its own is typed as it is, where the field takes typing."""
    if element.facts["type"] not in ("", "text", "tel") or element.facts["tag"] == "textarea":
        return None
    is_typed = element.facts["is_typed"] and not element.facts["is_read_only"]
    if element.facts["role"] == "group" and ISO_MOMENT.fullmatch(text):
        text = text[:10]
    if not (ISO_DAY.fullmatch(text) or (not is_typed and ANY_DAY.fullmatch(text))):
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
    time_parts = await element.call("timeParts")
    if clock and clock != time.min and not time_parts:
        warn_of_lost_time(browser, element)
    if await element.call("isDateBox"):
        await _choose_parts(browser, element, day)
    elif parts := await element.call("dateParts"):
        keys = {"year": f"{day.year:04}", "month": f"{day.month:02}", "day": f"{day.day:02}"}
        keys |= await _keys_for_time(element, time_parts, clock)
        await _type_parts(element, parts | time_parts, keys, day)
    elif await _open_calendar(browser, element):
        earlier = None if clock else CLOCK.search(await _shown(element))
        await _pick(browser, element, day)
        await _undo_added_time(browser, element, earlier[0] if earlier else "")
    else:
        return await type_in_format(browser, element, day, None)
    async for _ in browser.tab.poll(TURNING_SECONDS):
        shown = await _shown(element)
        if _may_be(shown, day) and not BLANK_TIME.search(shown):
            return shown
    raise _not_taken(element, day, shown)


async def type_in_format(
    browser: BlockSession, element: Element, day: date, clock: time | None
) -> str | None:
    """What the field then shows, or None if it asks for no format."""
    if element.facts["is_read_only"] or not (pattern := await element.call("dateFormat")):
        return None
    if clock is not None:
        if not (clock_pattern := await element.call("clockFormat")) and clock != time.min:
            warn_of_lost_time(browser, element)
        pattern += clock_pattern
    written = datetime.combine(day, clock or time.min).strftime(pattern)
    await controls.type_keys(element, written)
    await element.call("leaveField")
    await browser.tab.settle(still_ms=30)
    shown = await _shown(element)
    if _numbers(shown) != _numbers(written) or BLANK_TIME.search(shown):
        raise _not_taken(element, day, shown)
    return shown


async def respelled(browser: BlockSession, element: Element, text: str) -> str | None:
    """For a date with a time or with its month's name, where the field asks for another format."""
    if element.facts["tag"] != "input" or element.facts["type"] not in ("", "text", "tel"):
        return None
    is_worded = ANY_DAY.fullmatch(text) and not NUMERIC.match(text)
    if not (is_worded or ISO_MOMENT.fullmatch(text)):
        return None
    try:
        day = to_date(text)
    except ValueError:
        return None
    pattern = await element.call("dateFormat")
    if not pattern or text.startswith(day.strftime(pattern)):
        return None
    return await type_in_format(browser, element, day, time_in(text))


def warn_of_lost_time(browser: BlockSession, element: Element) -> None:
    browser.ctx.warn(f"The {element} takes only a day, so the time was left out.")


async def numbers_in(element: Element, parts: dict[str, Any]) -> dict[str, int]:
    """What the year, the month and the day show. One that is empty gives 0."""
    shown = {part: await _shown(Element(element.frame, facts)) for part, facts in parts.items()}
    return {part: next(iter(_numbers(text)), 0) for part, text in shown.items()}


async def _shown(element: Element) -> str:
    return str((await element.call("shownValue"))["own"])


def _numbers(text: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", text)]


def _may_be(shown: str, day: date) -> bool:
    """The order is the field's own affair, since it wrote the text itself."""
    numbers = _numbers(shown)
    has_month = day.month in numbers or re.search(r"[^\W\d]{3}", shown)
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
        first = await _shown(Element(element.frame, next(iter(parts.values()))))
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


async def _type_parts(
    element: Element, parts: dict[str, Any], keys: dict[str, str], day: date
) -> None:
    for part, typed in keys.items():
        await (await Element(element.frame, parts[part]).handle()).focus()
        await element.frame.page.keyboard.type(typed)
    await element.call("leaveField")
    for part, typed in keys.items():
        shown = await _shown(Element(element.frame, parts[part]))
        if typed.isdigit():
            is_taken = _numbers(shown) in ([int(typed)], [])
        else:
            is_taken = typed in shown.upper()
        if not is_taken:
            raise _not_taken(element, day, await _shown(element))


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
    if _numbers(shown := await _shown(element)) != [day.year, day.month, day.day]:
        raise _not_taken(element, day, shown)


async def _open_calendar(browser: BlockSession, element: Element) -> bool:
    await controls.uncover(browser, element)
    await controls.note_what_shows(browser, element)
    button = await element.call("calendarButton")
    for opener in (element, *([Element(element.frame, button)] if button else [])):
        await controls.click(browser, opener)
        async for _ in browser.tab.poll(OPENING_SECONDS):
            await browser.tab.settle(still_ms=30)
            if await call(element.frame, "calendar", 1):
                return True
    return False


async def _pick(browser: BlockSession, element: Element, day: date) -> None:
    frame, before = element.frame, await _shown(element)
    shown = await _turn_to(browser, element, day)
    if not shown["day"] or shown["day"]["disabled"]:
        raise BlockError(f"The calendar of the {element} does not offer {day}.", retryable=False)
    await controls.click(browser, Element(frame, shown["day"]))
    await browser.tab.settle()
    async for spent in browser.tab.poll(controls.FADING_SECONDS):
        left_open = await call(frame, "calendar", day.day)
        if not left_open or (not left_open["confirm"] and await _shown(element) != before):
            break
        if spent >= controls.FADING_SECONDS:
            # It is not fading: it waits to be confirmed, or took no click just after scrolling.
            is_on_month = (left_open["year"], left_open["month"]) == (day.year, day.month)
            if again := left_open["confirm"] or (is_on_month and not before and left_open["day"]):
                await controls.click(browser, Element(frame, again))
            break
    await element.call("leaveField")


async def _undo_added_time(browser: BlockSession, element: Element, earlier: str) -> None:
    """A calendar may add the present time. The field gets its earlier one back, or midnight."""
    shown = await _shown(element)
    if clock_in(shown) in ("", clock_in(earlier) or "00:00"):
        return
    wanted = CLOCK.sub(earlier or _as_midnight, shown, count=1)
    if element.facts["is_typed"]:
        await controls.fill(browser, element, wanted)
        await element.call("leaveField")
        await browser.tab.settle(still_ms=30)
    if (shown := await _shown(element)) != wanted:
        browser.ctx.warn(f'The {element} has added a time of its own, and shows "{shown}".')


def _as_midnight(clock: re.Match[str]) -> str:
    seconds = ":00" if clock["seconds"] else ""
    if not clock["half"]:
        return f"00:00{seconds}"
    return f"12:00{seconds}{clock['half'].replace('P', 'A').replace('p', 'a')}"


def clock_in(text: str) -> str:
    """Like 18:00, or empty."""
    with suppress(ValueError):
        return f"{parser.parse(clock[0]):%H:%M}" if (clock := CLOCK.search(text)) else ""
    return ""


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
        if arrow:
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
