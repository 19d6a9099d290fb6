"""Reads a control back, to see whether it shows the value that it was given."""

import re
from contextlib import suppress

from playwright.async_api import Error

from blocks.errors import BlockError
from blocks.language.values import to_text
from blocks.services.browser import choices, targets
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.fields import Target
from blocks.services.browser.inpage import Element, GoneError
from blocks.services.browser.native_formats import in_format
from blocks.services.browser.tab import Entry
from blocks.services.browser.values import is_same

SHOWS_ITS_CHOICE = ("combobox", "listbox", "textbox", "searchbox")
CATCH_UP_SECONDS = 1.5  # For a widget to show what was chosen.
LONGEST_BY_CHANCE = 3  # Characters, as "No" is in "Not set", and 1 in 10.


class NotTakenError(BlockError):
    """A control does not show what it was given."""


async def options_of(entry: Entry) -> list[str]:
    value = entry.step.value
    options = [to_text(option) for option in (value if isinstance(value, list) else [value])]
    return await choices.as_offered(entry.element, options)


async def mismatch(browser: BlockSession, entry: Entry) -> str | None:
    """What the control shows, if that is not its value. One that has left the page is not wrong."""
    # A script may take an upload's files and empty the input. Its request is judged instead.
    if not entry.is_provable or entry.step.do == "upload":
        return None
    for _ in range(2):
        try:
            got = await _compare(browser, entry)
            entry.was_shown = got is None
            return got
        except (GoneError, Error):
            if not await find_again(browser, entry):
                break
    return None


async def _compare(browser: BlockSession, entry: Entry) -> str | None:
    element, do, value = entry.element, entry.step.do, entry.step.value
    if do in ("check", "uncheck"):
        is_ticked = await element.call("isTicked")
        if is_ticked == (do == "check"):
            return None
        return "ticked" if is_ticked else "unticked"
    shown = await element.call("shownValue")
    if entry.shows is not None:
        return None if shown["own"] == entry.shows else str(shown["own"])
    if entry.earlier_text is not None:
        own = str(await element.call("readValue"))
        return None if is_same(entry.earlier_text + to_text(value), own) else own
    if do == "fill":
        wanted = in_format(browser.ctx.secrets.reveal(to_text(value)), element.facts["type"])
        if isinstance(value, float) and re.search(r"\.\d{3}$", wanted):
            wanted += "0"  # As a text, 1.250 may also be a thousand and more.
        as_a_word = rf"(?<![^\W_]){re.escape(wanted.strip())}(?![a-z])"
        became_a_tag = not shown["own"] and wanted.strip() and re.search(as_a_word, shown["around"])
        return None if is_same(wanted, shown["own"]) or became_a_tag else str(shown["own"])
    options = await options_of(entry)
    if element.facts["tag"] == "select":
        return None if await element.call("hasChosen", options) else ", ".join(shown["chosen"])
    if boxes := await choices.boxes_for(element, options):
        return None if all(box.facts["is_chosen"] for box in boxes) else "another choice"
    if element.facts["role"] not in SHOWS_ITS_CHOICE and not entry.shows_choice:
        return None  # It is a menu, whose entries do something and are not shown afterwards.
    seen = " ".join(f"{shown['own']} {shown['around']}".casefold().split())
    meant = [" ".join(option.casefold().split()) for option in options]
    # "Not active" does not show "Active".
    for rival in sorted(map(str.casefold, entry.rivals), key=len, reverse=True):
        if any(it in rival for it in meant):
            seen = seen.replace(rival, "\n")
    is_shown = all(_has_words(seen, it) for it in meant)
    is_itself = len(options) == 1 and is_same(options[0], shown["own"])
    return None if is_shown or is_itself else str(shown["own"])


def _has_words(text: str, words: str) -> bool:
    """The text of tags may run together, so only a short option must stand apart."""
    if len(words) > LONGEST_BY_CHANCE or not words.isascii():
        return words in text
    edge = r"\d" if words.isdecimal() else r"[a-z]"
    return bool(re.search(rf"(?<!{edge}){re.escape(words)}(?!{edge})", text))


async def find_again(browser: BlockSession, entry: Entry) -> bool:
    """A page that is drawn anew has new elements."""
    with suppress(GoneError, Error):
        await entry.element.call("describe")
        return True
    if entry.step.target is None:
        return False
    target = Target(**entry.step.target)
    matches = await targets.look(browser.tab, target, targets.purpose_of(entry.step.do))
    found: Element | None = matches.meant_by(target)
    if found is None or found.called != entry.element.called:
        return False
    entry.element = found
    return True


def not_taken(entry: Entry, got: str, hint: str = "") -> NotTakenError:
    wanted = {"check": "ticked", "uncheck": "unticked"}.get(entry.step.do)
    value = wanted or f'"{to_text(entry.step.value)[:200]}"'
    is_secret = entry.element.facts["type"] == "password" or "placeholder_" in value
    shows = "something else" if is_secret else got if wanted else f'"{got[:200]}"'
    value = "the secret" if is_secret else value
    return NotTakenError(
        f"The {entry.element} should show {value}, but shows {shows}.",
        hint=hint or "Check that the site allows this value there.",
        retryable=False,
    )
