"""What was typed, chosen or ticked on the page, and the proof that it still stands there."""

import asyncio
from contextlib import suppress

from blocks.language.values import to_text
from blocks.secrets import PLACEHOLDER
from blocks.services.browser import choices, controls, filling, selections, targets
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


async def enter(browser: BlockSession, entry: Entry) -> None:
    """Give a control its value, in one way after another until it shows it."""
    if entry.step.do == "fill":
        return await filling.fill(browser, entry)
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


async def leave_last(browser: BlockSession) -> None:
    """Take the focus off the field that was last typed in: only then does it show what it took."""
    for entry in browser.tab.entries:
        if entry.has_focus:
            entry.has_focus = False
            is_off = await filling.after_leaving(browser, entry) is not None
            if is_off and await filling.after_a_pause(browser, entry) is not None:
                await filling.fill(browser, entry, from_way=entry.way + 1, leaves=True)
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
        await filling.after_leaving(browser, last)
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
