"""What was typed, chosen or ticked on the page, and the proof that it still stands there."""

import asyncio
import re
from contextlib import suppress
from datetime import date

from blocks.errors import BlockError
from blocks.language.dates import to_date
from blocks.language.values import to_text
from blocks.secrets import PLACEHOLDER
from blocks.services.browser import (
    choices,
    clearing,
    controls,
    date_fields,
    periods,
    selections,
    targets,
)
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.inpage import Element, GoneError
from blocks.services.browser.readback import (
    CATCH_UP_SECONDS,
    find_again,
    mismatch,
    not_taken,
    options_of,
)
from blocks.services.browser.tab import Entry
from blocks.services.browser.values import time_alone

DATE_OR_TIME = re.compile(r"\d[./-]\d\d?[./-]\d|\d:\d\d")


async def enter(browser: BlockSession, entry: Entry) -> None:
    """Give a control its value, in one way after another until it shows it."""
    if entry.step.do == "fill":
        return await _fill(browser, entry)
    if entry.step.do == "select":
        return await selections.select(browser, entry)
    if entry.step.do == "upload":
        await controls.upload(browser, entry.element, entry.step.value)
    else:
        await controls.tick(browser, entry.element, wanted=entry.step.do == "check")
    await browser.tab.settle()
    async for _ in browser.tab.poll(CATCH_UP_SECONDS):
        if (got := await mismatch(browser, entry)) is None:
            return None
    raise not_taken(entry, got or "")


def note(browser: BlockSession, entry: Entry) -> None:
    """A later value for the same control, or a later choice of radio button, replaces it."""

    def is_replaced(earlier: Entry) -> bool:
        is_rival = earlier.element.facts["role"] == entry.element.facts["role"] == "radio"
        same_group = is_rival and earlier.group == entry.group
        return same_group or earlier.element.is_same(entry.element)

    browser.tab.entries = [*(it for it in browser.tab.entries if not is_replaced(it)), entry]


async def leave_last(browser: BlockSession) -> None:
    """Take the focus off the field that was last typed in: only then does it show what it took."""
    for entry in browser.tab.entries:
        if entry.has_focus:
            entry.has_focus = False
            is_off = await _after_leaving(browser, entry) is not None
            if is_off and await _after_a_pause(browser, entry) is not None:
                await _fill(browser, entry, from_way=entry.way + 1, leaves=True)
            await _take_suggestion(browser, entry)


async def _take_suggestion(browser: BlockSession, entry: Entry) -> None:
    """A field may show the text, while its form sends only the record that was picked for it."""
    element, text = entry.element, to_text(entry.step.value)
    if entry.step.appends or PLACEHOLDER.search(text):
        return
    with suppress(GoneError):
        if not await element.call("lacksItsRecord"):
            return
        offered = await choices.take_suggestion(browser, element, text)
        if offered and await element.call("lacksItsRecord"):
            listed = ", ".join(f'"{name}"' for name in offered[:5])
            browser.ctx.warn(
                f"The {element} suggests {listed}, and none of them was picked."
                ' If one is meant, use "Choose from a list" (select).'
            )


async def before_another_value(browser: BlockSession, entry: Entry) -> None:
    """A tag field takes its text when it is left. Other fields lose it to the next."""
    last = next(reversed(browser.tab.entries), None)
    step, element = entry.step, entry.element
    if not last or not last.element.is_same(element) or last.step.do != step.do or step.appends:
        return
    if last.has_focus:
        await _after_leaving(browser, last)
        await _take_suggestion(browser, last)
    earlier, later = to_text(last.step.value), to_text(step.value)
    is_list = (element.facts["tag"], element.facts["role"]) == ("select", "listbox")
    is_twice = (last.step.path, last.step.field) == (step.path, step.field)
    if is_twice and is_list and later and await element.call("standInFor"):
        # Its widget adds each choice to those that it has.
        both = [*await options_of(last), *await options_of(entry)]
        entry.step = step.model_copy(update={"value": list(dict.fromkeys(both))})
        return
    drops_earlier = (step.do == "fill" or is_list) and later and earlier not in later
    if is_twice and drops_earlier and await element.call("readValue"):
        browser.ctx.warn(f"Two steps gave {step.field} a value, and only the second stays.")


async def leave_for(browser: BlockSession, clicked: Element) -> None:
    """What a field does when it is left must not pass for the work of the click that leaves it."""
    focused = next((entry.element for entry in browser.tab.entries if entry.has_focus), None)
    if focused is None or focused.is_same(clicked):
        return
    is_near = focused.frame == clicked.frame
    if not (is_near and await clicked.call("isSuggestionFor", focused.facts["number"])):
        await leave_last(browser)


async def check_before_enter(browser: BlockSession) -> None:
    """Enter acts on the field that has the focus, so that must have it again afterwards."""
    focused = next((entry for entry in browser.tab.entries if entry.has_focus), None)
    if focused and await focused.element.call("submitsOnEnter"):
        await check_all(browser)
        await (await focused.element.handle()).focus()


async def check_all(browser: BlockSession, button: Element | None = None) -> None:
    """Before the click that sends. What a later step has reset is entered once more."""
    await leave_last(browser)
    await browser.tab.wait_for_lookups(targets.PATIENCE)
    for is_last_look in (False, True):
        entries = browser.tab.entries
        if button and entries:
            await button.call("pressBeside")
            await browser.tab.settle(still_ms=0)
        found = await asyncio.gather(*(mismatch(browser, entry) for entry in entries))
        wrong = [(entry, got) for entry, got in zip(entries, found, strict=True) if got is not None]
        if not wrong:
            return
        for entry, got in wrong:
            if is_last_look:
                raise not_taken(entry, got, "Something changes it, so nothing was sent.")
            browser.ctx.log(f"The {entry.element} had lost its value, and gets it again.")
            await enter(browser, entry)
            await leave_last(browser)


async def forget_used(browser: BlockSession, clicked: str, *, all_changed: bool) -> None:
    """After a click that changed fields on purpose, they are not filled again: it picked a
    suggestion for what was typed, chose another radio button, or worked the control itself."""
    entries = browser.tab.entries
    found = await asyncio.gather(*(mismatch(browser, entry) for entry in entries))

    def is_used(entry: Entry, got: str | None) -> bool:
        if got is None:
            return False
        is_suggestion = (
            entry.has_focus and to_text(entry.step.value).casefold() in clicked.casefold()
        )
        is_choice = entry.element.facts["role"] == "radio" or entry.element.called == clicked
        return all_changed or is_suggestion or is_choice

    browser.tab.entries = [
        it for it, got in zip(entries, found, strict=True) if not is_used(it, got)
    ]
    for entry in entries:
        entry.has_focus = False


async def still_stand(browser: BlockSession) -> bool:
    """Whether the page still has the form, with what was entered."""
    for entry in browser.tab.entries:
        if entry.step.do == "fill" and to_text(entry.step.value):
            is_there = await find_again(browser, entry)
            return is_there and await mismatch(browser, entry) is None
    return True


async def were_reset(browser: BlockSession) -> bool:
    """Whether a field that was given a text or a choice no longer shows it."""
    for entry in browser.tab.entries:
        if entry.step.do in ("fill", "select") and await mismatch(browser, entry) is not None:
            return True
    return False


async def _fill(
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
        got = await (_after_leaving(browser, entry) if leaves else mismatch(browser, entry))
        if by_keys or got is not None:
            got = await _after_a_pause(browser, entry)
        if got is not None and not leaves:  # Some fields only tidy their text when they are left.
            entry.has_focus, leaves = False, True
            got = await _after_leaving(browser, entry)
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
        note(browser, part)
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
        await _fill(browser, part, leaves=True)
    note(browser, part)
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
            note(browser, part)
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
    return was_offered and await _after_leaving(browser, entry) is None


async def _after_a_pause(browser: BlockSession, entry: Entry) -> str | None:
    """A field may show what its page has made of the text, which that does a moment later."""
    await browser.tab.wait_out_delay("typing")
    return await mismatch(browser, entry)


async def _after_leaving(browser: BlockSession, entry: Entry) -> str | None:
    with browser.tab.lookups.of_a_step():
        with suppress(GoneError):
            await entry.element.call("leaveField")
        await browser.tab.settle(still_ms=0)
    return await mismatch(browser, entry)
