"""Writes the sturdiest target that a run would resolve to one element and no other."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from blocks.services.browser import targets
from blocks.services.browser.fields import Target
from blocks.services.browser.inpage import Element
from blocks.services.browser.live.steps import Row
from blocks.services.browser.tab import Tab
from blocks.services.browser.targets import Purpose

LONGEST_WORDS = 80
TRAILING_COUNT = re.compile(r"\s*\(\d+\)$")  # As in "Inbox (3)", which changes by the day.
HAND_MADE = re.compile(r"[A-Za-z][A-Za-z_.\[\]-]*\d?")  # Generated ids have more digits.
ENTERS = ("fill", "select", "check")
Parts = dict[str, Any]


@dataclass
class Named:
    target: Parts
    is_by_place: bool = False  # It will mean something else if the page is rearranged.


async def name_control(
    tab: Tab, element: Element, purpose: Purpose, row: Row | None = None
) -> Named | None:
    """`element` has a fingerprint's facts. `row` is its row in a table or list."""
    in_row = [parts | row.parts for parts in _in_row(element, purpose)] if row else []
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
    by_words = (
        [*by_words, *captions] if element.facts.get("is_labelled") else [*captions, *by_words]
    )
    for parts in (*in_row, *by_words, *in_card, *by_code(element)):
        if await means(tab, parts, purpose, element):
            return Named(parts)
    return await by_place(tab, element, purpose, next(_by_words(element, purpose), None))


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
    return found is not None and found.is_same(element)


def _by_words(element: Element, purpose: Purpose) -> Iterator[Parts]:
    facts, called = element.facts, element.called
    if len(called) > LONGEST_WORDS:
        called = called[:LONGEST_WORDS].rpartition(" ")[0]
    for words in filter(None, dict.fromkeys([TRAILING_COUNT.sub("", called), called])):
        # What is clicked keeps its kind, so that nothing else of that name can stand in for it.
        if purpose != "click":
            yield {"words": words}
        yield {"words": words, "role": facts["role"] or "text"}
    if facts["placeholder"]:
        yield {"placeholder": facts["placeholder"]}


def _in_row(element: Element, purpose: Purpose) -> Iterator[Parts]:
    """Only what the same control has in the other rows too."""
    if not element.facts["holds_menu"]:  # Its words would be the menu's, which is mostly shut.
        yield from _by_words(element, purpose)
    if element.facts["role"]:
        yield {"role": element.facts["role"]}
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
