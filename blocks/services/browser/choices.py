"""Chooses in a `<select>`, a group of boxes or buttons, or a scripted list."""

import re

from blocks.errors import BlockError
from blocks.services.browser import controls, targets
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.drop_downs import (
    ALWAYS_OPEN,
    SEARCH_SECONDS,
    DropDown,
    check_is_meant,
    no_option,
)
from blocks.services.browser.inpage import Element
from blocks.services.browser.option_names import Fit, fit_of
from blocks.services.browser.values import is_same_answer

BETWEEN_OPTIONS = re.compile(r"\s*[,;]\s*")


async def select(browser: BlockSession, element: Element, options: list[str]) -> list[str]:
    """Gives the other options that a scripted list offered."""
    if boxes := await boxes_for(element, options):
        for box in boxes:
            await controls.tick(browser, box, wanted=True)
        return []
    if element.facts["tag"] == "input" and options[0] in await element.call("suggestionsOf"):
        await controls.fill(browser, element, options[0])
        return []
    if element.facts["tag"] != "select":
        return await _select_in_widget(browser, element, options)
    # A widget that stands in for a `<select>` may not notice that being set.
    kept: list[int] = []
    if stand_in := any(options) and await element.call("standInFor"):
        kept = await element.call("keptChoices")
        await _warn_of_joined(browser, element, options)
        widget = Element(element.frame, stand_in | {"name": element.called, "role": "combobox"})
        try:
            await _select_in_widget(browser, widget, options)
        except BlockError:
            if not all([await element.call("choose", option) for option in options]):
                raise
        else:
            if await element.call("hasOnlyAdded", options, kept):
                return []
    indexes = [await _option_index(browser, element, option) for option in options]
    await (await element.handle()).select_option(index=list({*kept, *indexes}), force=True)
    if stand_in:
        await browser.tab.settle()
        shown = (await widget.call("shownValue"))["around"].casefold()
        if not all(it.casefold() in shown for it in await element.call("chosenIn")):
            raise BlockError(f'The {element} does not show "{options[0]}".', retryable=False)
    return []


async def _warn_of_joined(browser: BlockSession, element: Element, options: list[str]) -> None:
    """A field for tags takes any text as one."""
    is_joined = len(options) == 1 and BETWEEN_OPTIONS.search(options[0])
    if (
        is_joined
        and element.facts["role"] == "listbox"
        and not await element.call("choose", options[0])
    ):
        browser.ctx.warn(
            f'The {element} got "{options[0]}" as one choice. For several, give a list.'
        )


async def as_offered(element: Element, options: list[str]) -> list[str]:
    """A spreadsheet's TRUE is a list's "Yes", and its "North, South" may be two options."""
    if element.facts["tag"] != "select" or len(options) != 1:
        return options
    parts = BETWEEN_OPTIONS.split(options[0].strip())
    if len(parts) > 1 and element.facts["role"] == "listbox":
        whole, *each = [await element.call("choose", it) for it in (options[0], *parts)]
        return parts if all(each) and not whole else options
    labels = [it["label"] for it in await element.call("optionsOf")]
    alike = [label for label in labels if is_same_answer(options[0], label)]
    return alike if len(alike) == 1 and not await element.call("choose", options[0]) else options


async def boxes_for(element: Element, options: list[str]) -> list[Element]:
    """What to tick, where the element is a group of radio buttons or tick boxes."""
    if element.facts["tag"] in ("select", "input"):
        return []
    boxes = [Element(element.frame, facts) for facts in await element.call("choicesIn")]
    if not boxes or (len(options) != 1 and boxes[0].facts["type"] == "radio"):
        return []
    wanted = []
    for option in options:
        same = [it for it in boxes if fit_of(option, [it.called]) is Fit.SAME]
        same = same or [it for it in boxes if is_same_answer(option, it.called)]
        if len(same) != 1 and element.facts["role"] in (*ALWAYS_OPEN, "combobox"):
            return []
        if len(same) != 1:
            alike = [it.called for it in same]
            raise no_option(element, option, alike, [it.called for it in boxes])
        wanted += same
    return wanted


async def add_tag(browser: BlockSession, element: Element, text: str) -> bool:
    """For a field that keeps text only once it is picked from its list. False if it offers none."""
    await controls.note_what_shows(browser, element)
    await DropDown(browser, element, text).open()
    if not (box := await element.call("searchBox")):
        return False
    await controls.type_keys(Element(element.frame, box), text)
    async for _ in browser.tab.poll(SEARCH_SECONDS):
        await browser.tab.settle(targets.PATIENCE)
        if offer := await element.call("offerToTake", text):
            await controls.click(browser, Element(element.frame, offer))
            await browser.tab.settle()
            return True
    await element.call("leaveField")
    return False


async def take_suggestion(browser: BlockSession, element: Element, text: str) -> list[str]:
    """Types the text again, and picks the suggestion that has just that text. Gives them all."""
    await controls.note_what_shows(browser, element)
    await controls.type_keys(element, text)
    await browser.tab.wait_out_delay("typing")
    await browser.tab.settle(targets.PATIENCE)
    found = await element.call("optionsLike", text)
    if found["is_exact"] and len(found["matches"]) == 1:
        await controls.click(browser, Element(element.frame, found["matches"][0]))
    await element.call("leaveField")
    await browser.tab.settle()
    return [name for name in found["names"] if text.casefold() in name.casefold()]


async def _select_in_widget(
    browser: BlockSession, element: Element, options: list[str]
) -> list[str]:
    await controls.note_what_shows(browser, element)
    offered: set[str] = set()
    chosen: list[str] = []
    last = None
    for option in options:
        if await element.call("holdsTag", option):  # Another click would take it away.
            chosen.append(option)
            continue
        drop_down = DropDown(browser, element, option, after=last)
        await drop_down.choose()
        await browser.tab.settle()
        offered |= drop_down.offered
        last = drop_down.chosen
        chosen.append(last.called if last else option)
    return [it for it in offered if not any(it.casefold() in own.casefold() for own in chosen)]


async def _option_index(browser: BlockSession, element: Element, option: str) -> int:
    async for _ in browser.tab.poll(targets.PATIENCE):  # Options may depend on an earlier choice.
        indexes: list[int] = await element.call("choose", option)
        if indexes:
            break
    offered = await element.call("optionsOf")
    labels = [it["label"] for it in offered]
    # A list may repeat its commonest options on top. Two values under one name are two records.
    alike = [offered[index] for index in indexes]
    if len({it["label"] for it in alike}) == 1 and len({it["value"] for it in alike}) > 1:
        names = ", ".join(f'"{it["in_group"] or it["value"]}"' for it in alike[:12])
        raise targets.NotFoundError(
            f'The {element} has {len(alike)} options called "{alike[0]["label"]}".',
            hint=f"Say which one, by its group or its code: {names}.",
        )
    if len({labels[index] for index in indexes}) != 1:
        raise no_option(element, option, [labels[index] for index in indexes], labels)
    if option not in (alike[0]["value"], alike[0]["in_group"]):
        check_is_meant(browser, element, option, [labels[indexes[0]]])
    return indexes[0]
