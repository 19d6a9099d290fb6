"""Writes the sturdiest target that a run would resolve to one element and no other."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from blocks.services.browser import targets
from blocks.services.browser.fields import Target
from blocks.services.browser.inpage import Element
from blocks.services.browser.live.following import around_values
from blocks.services.browser.live.steps import Row
from blocks.services.browser.tab import Tab
from blocks.services.browser.targets import Purpose

LONGEST_WORDS = 80
TRAILING_COUNT = re.compile(r"\s*\(\d+\)$")
LEADING_COUNT = re.compile(r"\d{1,3} ([^\W\d]+)")
COUNT_OF_THINGS = re.compile(r"([^\W\d]+) \d{1,3} (?:selected )?(?:[a-z]+s|selected)")
HAND_MADE = re.compile(r"[A-Za-z][A-Za-z_.\[\]-]*\d?")  # Generated ids have more digits.
STATE = re.compile(r"yes|no|on|off|true|false|enabled|disabled|ja|nein|oui|non", re.I)
ENTERS = ("fill", "select", "check")
Parts = dict[str, Any]


@dataclass
class Named:
    target: Parts
    is_by_place: bool = False  # It will mean something else if the page is rearranged.


async def name_control(
    tab: Tab, element: Element, purpose: Purpose, row: Row | None = None, column: str = ""
) -> Named | None:
    """`element` has a fingerprint's facts. `row` and `column` are its place in a table or list."""
    in_row = [parts | row.parts for parts in _in_row(element, purpose, row, column)] if row else []
    cells = [cell for cell in element.facts["cells"] if 0 < len(cell) <= LONGEST_WORDS]
    in_card = [
        parts | {"row": cell}
        for parts in list(_in_row(element, purpose))[:1]
        for cell in cells[:4]
        if cell != element.called
    ]
    captions = [
        {"words": words} for words in element.facts.get("captions", []) if purpose in ENTERS
    ]
    # A drop-down with no label is called after what it shows, which changes with each choice.
    by_words = list(_by_words(element, purpose))
    is_labelled = element.facts.get("is_labelled") and not shows_state(element)
    by_words = [*by_words, *captions] if is_labelled else [*captions, *by_words]
    for parts in (*in_row, *by_words, *in_card, *by_code(element), *_by_icon(element)):
        if await means(tab, parts, purpose, element):
            return Named(await exactly(tab, parts, purpose, element) if "row" in parts else parts)
    return await by_place(tab, element, purpose, next(_by_words(element, purpose), None))


def shows_state(element: Element) -> bool:
    """A switch may be labelled "On" or "Off", whichever it is."""
    return element.facts["role"] in ("checkbox", "switch") and bool(STATE.fullmatch(element.called))


async def exactly(tab: Tab, parts: Parts, purpose: Purpose, element: Element) -> Parts:
    """A record that is named whole today must not give way to one with a longer name."""
    whole = parts | {"exact": True}
    return whole if await means(tab, whole, purpose, element) else parts


async def name_by_value(tab: Tab, element: Element, item: Row, named: Named) -> Named | None:
    """A link by the item's "Acme", also if it is "#71 Acme": the next one has another number."""
    if "row" not in named.target and named.target.get("words") in item.cells.values():
        return Named(await exactly(tab, named.target, "click", element), named.is_by_place)
    pieces = around_values(element.called, list(item.cells.values()))
    if len(pieces) == 1 or not any(char.isdigit() for char in "".join(pieces[::2])):
        return None
    parts = {"words": pieces[1], "role": element.facts["role"] or "text"}
    return Named(parts) if await means(tab, parts, "click", element) else None


async def name_group(tab: Tab, radio: Element) -> Named | None:
    """The radio buttons that this is one of, by their caption."""
    for words in await radio.call("groupCaptions"):
        group = await only_match(tab, {"words": words}, "select")
        choices = await group.call("choicesIn") if group and group.frame == radio.frame else []
        if radio.facts["number"] in [it["number"] for it in choices]:
            return Named({"words": words})
    return None


async def name_upload(tab: Tab, clicked: Element) -> Named | None:
    """The caption of the upload field whose button was clicked."""
    for words in [] if clicked.facts["is_labelled"] else clicked.facts["captions"]:
        found = await only_match(tab, {"words": words}, "upload")
        is_near = found and found.frame == clicked.frame
        if found and is_near and await clicked.call("sharesWidgetWith", found.facts["number"]):
            return Named({"words": words})
    return None


async def by_place(
    tab: Tab, element: Element, purpose: Purpose, twins: Parts | None = None
) -> Named | None:
    for parts in filter(None, (twins, {"css": element.facts["path"]})):
        matches = await targets.look(tab, Target(**parts), purpose)
        for index, other in enumerate(matches.elements):
            if other.is_same(element):
                return Named(parts | ({"nth": index} if matches.count > 1 else {}), True)
    return None


async def only_match(tab: Tab, parts: Parts, purpose: Purpose) -> Element | None:
    target = Target(**parts)
    return (await targets.look(tab, target, purpose)).meant_by(target)


async def means(tab: Tab, parts: Parts, purpose: Purpose, element: Element) -> bool:
    found = await only_match(tab, parts, purpose)
    if found is None or found.frame != element.frame:
        return False
    return found.is_same(element) or await element.call(
        "doesTheSameAs", found.facts["number"], purpose
    )


def _by_words(element: Element, purpose: Purpose) -> Iterator[Parts]:
    facts, called = element.facts, element.called
    if len(called) > LONGEST_WORDS:
        called = called[:LONGEST_WORDS].rpartition(" ")[0]
    names = [_without_count(facts.get("plain_name") or called, facts), called]
    for words in filter(None, dict.fromkeys(it for it in names if len(it) <= LONGEST_WORDS)):
        # What is clicked keeps its kind, so that nothing else of that name can stand in for it.
        if purpose != "click":
            yield {"words": words}
        yield {"words": words, "role": facts["role"] or "text"}
    if facts["placeholder"]:
        yield {"placeholder": facts["placeholder"]}
    for tooltip in facts.get("tooltips", []):
        yield {"words": tooltip}


def _without_count(called: str, facts: dict[str, Any]) -> str:
    """As in "Inbox (3)", "12 Open" or "Pay 2 invoices", which change by the day."""
    words = TRAILING_COUNT.sub("", called)
    if facts.get("count") and words.endswith(f" {facts['count']}"):
        return words.removesuffix(f" {facts['count']}")
    counted = LEADING_COUNT.fullmatch(words) or COUNT_OF_THINGS.fullmatch(words)
    return counted[1] if counted and facts["role"] in ("button", "link", "tab") else words


def _by_icon(element: Element) -> Iterator[Parts]:
    """A bin never stands in for a pencil, though it may take its place."""
    if icon := element.facts.get("icon"):
        yield {"css": icon}


def _in_row(
    element: Element, purpose: Purpose, row: Row | None = None, column: str = ""
) -> Iterator[Parts]:
    """Only what the same control has in the other rows too."""
    role = element.facts["role"]
    # Plain text in a row that is clickable as a whole is that record's own.
    is_text = purpose == "click" and role in ("", "paragraph")
    if column and (role in ("cell", "gridcell") or purpose == "select" or is_text):
        yield {"label": column}
    # A link around much of a card begins with its title.
    if row and role == "link" and element.called.startswith(f"{row.key} "):
        yield {"words": row.key, "role": role}
    # A number beside the row's name is that record's own.
    rest = around_values(element.called, list(row.values.values())) if row else []
    is_particular = len(rest) > 1 and any(char.isdigit() for char in "".join(rest[::2]))
    # A menu's words are not there while it is shut, and a drop-down is called what it shows.
    is_unlabelled = purpose == "select" and not element.facts.get("is_labelled")
    if column and shows_state(element):
        yield {"label": column}
    if not (element.facts["holds_menu"] or is_particular or is_unlabelled or shows_state(element)):
        yield from _by_words(element, purpose)
    yield from _by_icon(element)
    if role:
        yield {"role": role}
    yield {"css": re.sub(r".*\btr(:nth-of-type\(\d+\))? > ", "tr > ", element.facts["path"])}


def by_code(element: Element) -> Iterator[Parts]:
    """What the page's author called it, which outlasts a change of wording or layout."""
    facts = element.facts
    marks = {"data-testid": facts["test_id"], "name": facts["field_name"], "id": facts["id"]}
    for mark, value in marks.items():
        if HAND_MADE.fullmatch(value):
            yield {"css": f'[{mark}="{value}"]'}
    if facts["href"] and "?" not in facts["href"]:
        yield {"css": f"a[href={json.dumps(facts['href'], ensure_ascii=False)}]"}
