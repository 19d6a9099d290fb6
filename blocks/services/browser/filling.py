"""Carries out a `fill` step, in one way after another until its field shows the value."""

import re
from contextlib import suppress
from datetime import date

from blocks.errors import BlockError
from blocks.language.dates import to_date
from blocks.language.values import to_text
from blocks.secrets import PLACEHOLDER
from blocks.services.browser import choices, clearing, controls, date_fields, periods
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.inpage import Element, GoneError
from blocks.services.browser.readback import mismatch, not_taken
from blocks.services.browser.tab import Entry
from blocks.services.browser.values import time_alone

DATE_OR_TIME = re.compile(r"\d[./-]\d\d?[./-]\d|\d:\d\d")


async def fill(
    browser: BlockSession, entry: Entry, from_way: int = 0, *, leaves: bool = False
) -> None:
    text = to_text(entry.step.value)
    if entry.step.appends:
        await _append(browser, entry, text)
        return
    if date_fields.time_in(text) and (facts := await entry.element.call("timeFieldAfter")):
        await _fill_pair(
            browser, entry, Element(entry.element.frame, facts), re.split("[T ]", text)
        )
        return
    if (days := periods.days_in(text)) and await _fill_period(browser, entry, days):
        return
    if entry.element.facts["type"] == "date" and date_fields.has_time(text):
        date_fields.warn_of_lost_time(browser, entry.element)
    if await _enter_date(browser, entry, text):
        return
    if not text and await _empty_widget(browser, entry):
        return
    if not entry.element.facts["is_typed"]:
        if entry.element.facts["role"] == "combobox" and await _add_tag(browser, entry):
            return
        hint = 'Write a date as 2027-03-31. If it has options, use "Choose from a list" (select).'
        raise BlockError(f"The {entry.element} takes no text.", hint=hint, retryable=False)
    ways = controls.ways_to_type(text, entry.element.facts["type"])
    got = await mismatch(browser, entry) if from_way else None
    for way in range(from_way, len(ways)):
        entry.way, (typed, by_keys) = way, ways[way]
        if not await controls.fill(browser, entry.element, typed, by_keys=by_keys):
            entry.is_provable = False
        await browser.tab.settle(still_ms=30)
        entry.has_focus = not leaves
        got = await (after_leaving(browser, entry) if leaves else mismatch(browser, entry))
        if by_keys or got is not None:
            got = await after_a_pause(browser, entry)
        if got is not None and not leaves:  # Some fields only tidy their text when they are left.
            entry.has_focus, leaves = False, True
            got = await after_leaving(browser, entry)
        if got is None:
            return
    if await _fill_as_date(browser, entry, text, got or ""):
        return
    if got or not await _add_tag(browser, entry):
        raise not_taken(entry, got or "")


async def _empty_widget(browser: BlockSession, entry: Entry) -> bool:
    """False for a field whose text is deleted, or set directly since its form sends it."""
    element = entry.element
    has_date = bool(DATE_OR_TIME.search(await element.shown()))
    is_picked = element.facts["is_read_only"] and (has_date or await element.call("isPicker"))
    if not element.facts["is_typed"] or (is_picked and not await element.call("isSentWithForm")):
        await clearing.clear(browser, entry)
        return True
    if not (has_date and date_fields.may_have_picker(element)):
        return False
    if await clearing.is_cleared(browser, entry):  # A picker may not notice its text being deleted.
        entry.is_provable = False
        return True
    if end := await element.call("endOfPeriod"):
        part = _part_of(entry, Element(element.frame, end), "")
        await controls.fill(browser, part.element, "")
        browser.tab.note_entry(part)
    return False


async def _enter_date(browser: BlockSession, entry: Entry, text: str) -> bool:
    """False for any other text, and for a field that takes a date as it is written."""
    element = entry.element
    if date_fields.ISO_DAY.fullmatch(text) and (box := await element.call("dateBoxAround")):
        element = entry.element = Element(element.frame, box | {"name": element.called})
    if day := date_fields.day_meant(text, element):
        entry.shows = await date_fields.enter(browser, element, day, date_fields.time_in(text))
    elif (clock := time_alone(text)) and date_fields.may_have_picker(element):
        entry.shows = await date_fields.enter_time(browser, element, clock)
    else:
        entry.shows = await date_fields.respelled(browser, element, text)
    entry.was_shown = entry.shows is not None
    return entry.was_shown


async def _fill_pair(
    browser: BlockSession, entry: Entry, second: Element, texts: list[str]
) -> None:
    """One caption may serve two fields: for a day and a time, or for a first and a last day."""
    for element, text in zip((entry.element, second), texts, strict=True):
        part = _part_of(entry, element, text)
        await fill(browser, part, leaves=True)
    browser.tab.note_entry(part)
    await _keep_as_shown(entry)


async def _fill_period(browser: BlockSession, entry: Entry, days: list[date]) -> bool:
    """False for a field that takes the text as it is written."""
    facts = await entry.element.call("endOfPeriod")
    end = Element(entry.element.frame, facts | {"name": entry.element.called}) if facts else None
    if await periods.pick(browser, entry.element, end, days):
        await _keep_as_shown(entry)
        if end:
            part = _part_of(entry, end, str(days[1]))
            await _keep_as_shown(part)
            browser.tab.note_entry(part)
    elif end:
        await _fill_pair(browser, entry, end, [str(day) for day in days])
    return entry.shows is not None


def _part_of(entry: Entry, element: Element, text: str) -> Entry:
    return Entry(entry.step.model_copy(update={"value": text, "target": None}), element)


async def _keep_as_shown(entry: Entry) -> None:
    entry.shows, entry.was_shown = await entry.element.shown(), True


async def _fill_as_date(browser: BlockSession, entry: Entry, text: str, got: str) -> bool:
    """A field that does not take a date as it is written may take it through its calendar."""
    if not (date_fields.ANY_DAY.fullmatch(text) and await entry.element.call("isPicker")):
        return False
    try:
        day = to_date(text)
    except ValueError as error:
        raise not_taken(entry, got, str(error)) from None
    entry.shows = await date_fields.enter(browser, entry.element, day, None)
    entry.was_shown = entry.shows is not None
    return entry.was_shown


async def _append(browser: BlockSession, entry: Entry, text: str) -> None:
    """Only once: a second try would add the text twice."""
    element = entry.element
    if PLACEHOLDER.search(text):
        raise BlockError("A secret cannot be added to a text.", retryable=False)
    if entry.earlier_text is None:
        entry.earlier_text, entry.has_focus = await element.call("readValue"), True
        if browser.is_redoing and str(entry.earlier_text).endswith(text.strip()):
            entry.is_provable = False  # The form has saved it by itself.
            return
        await (await element.handle()).focus()
        await element.frame.page.keyboard.press("ControlOrMeta+End")
        await element.frame.page.keyboard.insert_text(text)
        await browser.tab.settle(still_ms=30)
    if (got := await mismatch(browser, entry)) is not None:
        raise not_taken(entry, got)


async def _add_tag(browser: BlockSession, entry: Entry) -> bool:
    text = to_text(entry.step.value)
    if not text or PLACEHOLDER.search(text):
        return False
    was_offered = await choices.add_tag(browser, entry.element, text)
    return was_offered and await after_leaving(browser, entry) is None


async def after_a_pause(browser: BlockSession, entry: Entry) -> str | None:
    """A field may show what its page has made of the text, which that does a moment later."""
    await browser.tab.wait_out_delay("typing")
    return await mismatch(browser, entry)


async def after_leaving(browser: BlockSession, entry: Entry) -> str | None:
    with browser.tab.lookups.of_a_step():
        with suppress(GoneError):
            await entry.element.call("leaveField")
        await browser.tab.settle(still_ms=0)
    return await mismatch(browser, entry)
