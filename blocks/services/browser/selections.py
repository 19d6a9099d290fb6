"""Carries out a `select` step, and proves that its list took the choice."""

from contextlib import suppress
from dataclasses import dataclass

from blocks.services.browser import choices, clearing
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.inpage import Element, GoneError
from blocks.services.browser.readback import CATCH_UP_SECONDS, mismatch, not_taken, options_of
from blocks.services.browser.tab import Entry


@dataclass
class State:
    text: str  # The widget's own.
    look: str  # A digest of the page,
    fields: str  # and one of its fields.


async def _state_of(browser: BlockSession, element: Element) -> State:
    return State((await element.call("shownValue"))["own"], *await browser.digests())


async def select(browser: BlockSession, entry: Entry) -> None:
    element, options = entry.element, await options_of(entry)
    is_widget, downloads = element.facts["tag"] != "select", len(browser.tab.downloads)
    if not any(options) and (is_widget or await _has_no_blank(element, options)):
        return await clearing.clear(browser, entry)
    before = await _state_of(browser, element) if is_widget else None
    entry.rivals = await choices.select(browser, element, options)
    await browser.tab.settle()
    if before and not _has_sent(browser):
        with suppress(GoneError):
            await _tell_from_menu(browser, entry, options, before)
    async for _ in browser.tab.poll(CATCH_UP_SECONDS):
        if (got := await mismatch(browser, entry)) is None:
            return None
        if len(browser.tab.downloads) > downloads or await _has_opened_form(browser, element):
            # A list of exports or commands goes back to its prompt.
            entry.is_provable = False
            return None
    # A widget that does not show its choice itself must have put it into the form, or have shut.
    has_filled_form = before and before.fields != (await browser.digests())[1]
    if before and (has_filled_form or await element.call("saysItIsShut")):
        is_as_it_was = has_filled_form and before.text == got and not element.facts["is_typed"]
        if is_as_it_was or all([await element.call("showsNearby", it) for it in options]):
            entry.is_provable = False
            return None
    raise not_taken(entry, got or "")


async def _tell_from_menu(
    browser: BlockSession, entry: Entry, options: list[str], before: State
) -> None:
    """A button under a caption must show its choice, if it shows one or nothing has changed."""
    element, now = entry.element, await _state_of(browser, entry.element)
    if element.called in (before.text, now.text) or element.facts["is_typed"]:
        return
    was_taken_back = [before.text] == options and now.text != before.text
    entry.shows_choice = now.text in (*options, *entry.rivals) or now == before or was_taken_back
    if was_taken_back:  # As some lists do at a click on what is chosen.
        await choices.select(browser, element, options)


async def _has_no_blank(element: Element, options: list[str]) -> bool:
    """Whether it is a scripted list's `<select>`, and cannot be put back to a blank option."""
    is_single = element.facts["role"] != "listbox" and options == [""]
    return bool(await element.call("standInFor")) and not (
        is_single and await element.call("choose", "")
    )


def _has_sent(browser: BlockSession) -> bool:
    return bool(browser.tab.traffic.writes(browser.tab.page.url))


async def _has_opened_form(browser: BlockSession, element: Element) -> bool:
    """A list that has sent something is not believed: only a click has the proof of that."""
    if element.facts["tag"] != "select" or _has_sent(browser):
        return False
    return bool(await element.call("hasOpenedForm"))
