"""Gives a first and a last day to a field for a period, which may have a box for each."""

import re
from contextlib import suppress
from datetime import date

from blocks.errors import BlockError
from blocks.services.browser import calendars, date_fields
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.inpage import Element, call

PERIOD = re.compile(r"(\d{4}-\d\d-\d\d) (?:to|[-–~]) (\d{4}-\d\d-\d\d)")
BETWEEN_DAYS = re.compile(r"\s(?:-|to|bis|au|al|tot|till)\s|[–—~→]")


def days_in(text: str) -> list[date]:
    with suppress(ValueError):
        if period := PERIOD.fullmatch(text.strip()):
            return [date.fromisoformat(day) for day in period.groups()]
    return []


async def pick(
    browser: BlockSession, element: Element, end: Element | None, days: list[date]
) -> bool:
    """False unless one calendar takes both days. `end` is the box for the last, if it has one."""
    first, last = days
    if last < first:
        raise BlockError(f"The period for the {element} ends before it begins.", retryable=False)
    if not (date_fields.may_have_picker(element) and await calendars.opens(browser, element)):
        return False
    await calendars.click_day(browser, element, first)
    await browser.tab.settle(still_ms=400)  # One for a single day fades out.
    if not await call(element.frame, "showsCalendar"):
        if end:
            return False
        raise BlockError(f"The calendar of the {element} takes only one day.", retryable=False)
    await calendars.click_day(browser, element, last)
    await calendars.confirm(browser, end or element)
    await date_fields.shown_for(browser, element, first)
    shown = await date_fields.shown_for(browser, end or element, last)
    if not end and first != last and not _shows_both(shown, days):
        raise BlockError(
            f'The {element} should show {first} to {last}, but shows "{shown}".',
            hint="Check that the site allows this period there.",
            retryable=False,
        )
    return True


def _shows_both(shown: str, days: list[date]) -> bool:
    halves = BETWEEN_DAYS.split(shown)
    return len(halves) == len(days) and all(map(date_fields.may_be, halves, days))
