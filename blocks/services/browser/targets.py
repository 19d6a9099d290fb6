"""Finds the element that a target means, in any frame or tab, or says why there is none."""

import time
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal, TypeVar

from playwright.async_api import Page

from blocks.errors import BlockError
from blocks.services.browser import hovering
from blocks.services.browser.fields import Target
from blocks.services.browser.frames import foremost
from blocks.services.browser.inpage import Element, GoneError, call
from blocks.services.browser.listings.seeking import Seeker
from blocks.services.browser.listings.views import IncompleteError
from blocks.services.browser.tab import Tab

Found = TypeVar("Found")
Purpose = Literal["click", "fill", "select", "option", "check", "upload", "read", "table", "see"]
PATIENCE = 10.0  # Seconds for something to appear on a page that shows no sign of loading.
SECOND_LOOK = 0.6  # Seconds in which a better match may yet appear.
SEEK_EVERY = 4.0  # Seconds between two searches for a row that is out of sight.
HOVER_AFTER = 0.3  # Of the patience. Moving the pointer may close a menu that is still filling.
HELD_BACK = (
    "Its other pages were not opened, since that would drop what is ticked or typed here."
    " Save after each row, or have the list show all its rows."
)
PURPOSES: dict[str, Purpose] = {
    "fill": "fill",
    "select": "select",
    "check": "check",
    "uncheck": "check",
    "upload": "upload",
    "wait_for": "see",
    "scroll": "see",
}


def purpose_of(do: str) -> Purpose:
    return PURPOSES.get(do, "click")


class NotFoundError(BlockError):
    """Nothing on the page fits, or several things fit equally."""

    target: Target | None = None  # As the block has it, so that a person can pick it anew.


class ChoiceError(NotFoundError):
    """What was to be typed in or ticked is a list or a group of buttons to choose from."""


@dataclass
class Matches:
    elements: list[Element]  # The first few.
    count: int

    def meant_by(self, target: Target) -> Element | None:
        if target.nth is None:
            return self.elements[0] if self.count == 1 else None
        return self.elements[target.nth] if target.nth < self.count else None


async def look(
    tab: Tab,
    target: Target,
    purpose: Purpose,
    page: Page | None = None,
    line: tuple[int, float] | None = None,
    *,
    by_icon: bool = False,
) -> Matches:
    """The best matches on one page, as it is now. `line` stands for a row that was scrolled to."""
    wanted = target.model_dump(exclude_none=True) | ({"line": line} if line else {})
    wanted |= {"by_icon": True} if by_icon else {}
    answers = await tab.ask_frames("find", wanted, purpose, page=page)
    if any("bad_selector" in answer for _, answer in answers):
        kind = "CSS selector" if target.css else "XPath"
        raise BlockError(f'"{target.css or target.xpath}" is not a valid {kind}.', retryable=False)
    answers = [(frame, answer) for frame, answer in answers if answer["count"]]
    best = max((answer["matches"][0]["rank"] for _, answer in answers), default=None)
    answers = [(frame, answer) for frame, answer in answers if answer["matches"][0]["rank"] == best]
    if len(answers) > 1 and target.nth is None:
        in_front = await foremost([frame for frame, _ in answers])
        answers = [(frame, answer) for frame, answer in answers if frame in in_front]
    elements = [Element(frame, facts) for frame, answer in answers for facts in answer["matches"]]
    if purpose == "fill":
        elements = [await _inside_editor(element) for element in elements]
    return Matches(elements, sum(answer["count"] for _, answer in answers))


async def _inside_editor(element: Element) -> Element:
    """A rich-text editor may be a frame, whose whole body takes the text."""
    frame = element.facts["tag"] == "iframe" and await (await element.handle()).content_frame()
    if frame and (body := await call(frame, "editableBody")):
        return Element(frame, element.facts | body | {"name": element.called})
    return element


async def find(
    tab: Tab,
    target: Target,
    purpose: Purpose,
    seconds: float | None = None,
    *,
    any_one: bool = False,
) -> Element:
    """Wait for the one element that `target` means. With `any_one`, several are as good."""
    patience = PATIENCE if seconds is None else seconds
    may_hover = purpose == "click" and patience >= PATIENCE  # Not for an optional step.
    seeker = _seeker(tab, target, purpose, any_one=any_one, may_hover=may_hover)
    may_unfold = purpose not in ("see", "option") and patience >= PATIENCE and _is_caption(target)
    seek_at = 0.0
    async for spent in tab.poll(patience):
        matches = await look(tab, target, purpose)
        is_calm = spent >= min(SECOND_LOOK, patience) and not tab.is_busy(patience)
        if is_calm and not (matches.count and matches.elements[0].facts["exact"]):
            if may_unfold and await tab.ask_frames("unfoldFor", target.words or target.label):
                may_unfold = False
                continue
            if purpose == "fill" and (field := await _field_apart(tab, target)):
                return field
            matches = await _on_other_pages(tab, target, purpose, matches)
        if may_hover and is_calm and spent > patience * HOVER_AFTER and not matches.count:
            matches, may_hover = await _under_pointer(tab, target), False
        found = matches.meant_by(target)
        if any_one and target.nth is None and matches.count:
            found = matches.elements[0]
        if seeker and found and found.facts["exact"]:
            found = found if any_one else await _unless_gone(seeker.confirm(found))
        elif seeker and (is_calm or spent >= patience) and spent >= seek_at and matches.count < 2:
            # A row that fits exactly may be out of sight. Looking again is worth it only later.
            began = time.monotonic()
            if sought := await _unless_gone(seeker.seek()):
                return sought
            seek_at = spent + max(SEEK_EVERY, 3 * (time.monotonic() - began))
            found = found and (await look(tab, target, purpose, by_icon=True)).meant_by(target)
        if found and (found.facts["exact"] or is_calm or spent >= patience):
            if not found.facts["exact"] and found.called != (target.words or target.label):
                await _refuse_choice(tab, target, purpose)
            tab.bring_forward(found.frame.page)
            return found
        if (
            is_calm
            and matches.count > 1
            and target.nth is None
            and matches.elements[0].facts["exact"]
        ):
            break
    if not (matches.count and matches.elements[0].facts["exact"]):
        await _refuse_choice(tab, target, purpose)
    is_only_words = target.model_dump(exclude_none=True).keys() == {"words"}
    may_name_row = is_only_words and patience >= PATIENCE and not matches.count
    if may_name_row and (of_row := await _by_name_of_row(tab, str(target.words), purpose)):
        return of_row
    if seeker and seeker.in_row and not matches.count:
        hint = f"That row has: {', '.join(seeker.in_row)}."
        miss = NotFoundError(f"Could not find {target}.", hint=hint)
    elif seeker and seeker.was_held_back and not matches.count:
        miss = NotFoundError(f"Could not find {target} on this page of the list.", hint=HELD_BACK)
    else:
        miss = await _miss(tab, target, purpose, matches)
    miss.target = target
    raise miss


def _is_caption(target: Target) -> bool:
    return target.model_dump(exclude_none=True).keys() - {"exact"} in ({"words"}, {"label"})


async def _plain_choice(tab: Tab, target: Target) -> Element | None:
    """The list or the group of buttons that is called just that."""
    if not (target.words or target.label):
        return None
    choice = (await look(tab, target, "select")).meant_by(target)
    is_one = choice and choice.facts["exact"] and await _unless_gone(choice.call("isPlainChoice"))
    return choice if is_one else None


async def _field_apart(tab: Tab, target: Target) -> Element | None:
    """A cell's editor that lies over the page, or the text field after a list of operators."""
    if target.row and target.label:
        for frame, facts in await tab.ask_frames(
            "editorOfCell", target.model_dump(exclude_none=True)
        ):
            return Element(frame, facts)
    choice = await _plain_choice(tab, target)
    if not choice or not (facts := await _unless_gone(choice.call("textFieldAfter"))):
        return None
    return Element(choice.frame, facts | {"name": choice.called, "exact": True})


async def _refuse_choice(tab: Tab, target: Target, purpose: Purpose) -> None:
    """The drop-down "Country" is meant sooner than the text field "Country code"."""
    if purpose in ("fill", "check") and (choice := await _plain_choice(tab, target)):
        hint = 'Use "Choose from a list" (select).'
        raise ChoiceError(f"The {choice} is a list to choose from.", hint=hint)


async def _by_name_of_row(tab: Tab, name: str, purpose: Purpose) -> Element | None:
    if purpose == "click":
        return await _unless_gone(_name_out_of_sight(tab, name))
    return await _box_of_row(tab, name) if purpose == "check" else None


async def _name_out_of_sight(tab: Tab, name: str) -> Element | None:
    """A list may draw only what is in view. Its pages are not turned on so slight a ground."""
    target = Target(words=name, row=name, exact=True)

    async def look_in(line: hovering.Line) -> Element | None:
        return (await look(tab, target, "click", line=line)).meant_by(target)

    with suppress(IncompleteError):
        return await Seeker(tab, target, look_in, turns_pages=False).seek()
    return None


async def _box_of_row(tab: Tab, name: str) -> Element | None:
    """The words may name a row that is out of sight, or be only a part of its name."""
    with suppress(NotFoundError, GoneError):
        box = await find(tab, Target(role="checkbox", row=name), "check", 2 * SECOND_LOOK)
        if await box.call("leadsRow", name):
            return box
    return None


def _seeker(
    tab: Tab, target: Target, purpose: Purpose, *, any_one: bool, may_hover: bool
) -> Seeker | None:
    if not target.row:
        return None
    hovered: set[hovering.Line] = set()

    async def look_in(line: tuple[int, float] | None) -> Element | None:
        matches = await look(tab, target, purpose, line=line)
        if may_hover and not matches.count and line not in hovered:
            hovered.add(line)
            matches = await _under_pointer(tab, target, line)
        if purpose == "click" and not (matches.count or seeker.in_row):
            seeker.in_row = await _controls_in_row(tab, target, line)
        is_any = matches.count == 1 or (any_one and matches.count)
        return matches.elements[0] if is_any else matches.meant_by(target)

    seeker = Seeker(tab, target, look_in, turns_pages=purpose != "see")
    return seeker


async def _controls_in_row(tab: Tab, target: Target, line: hovering.Line) -> list[str]:
    controls: list[Element] = []
    for role in ("button", "link"):
        matches = await look(tab, Target(role=role, row=target.row), "click", line=line)
        controls += matches.elements[:5]
    names = list(dict.fromkeys(str(it) for it in controls if it.called))
    if nameless := [it for it in controls if not it.called]:
        names.append(
            f"{len(nameless)} with no name. Pick the one that is meant on the page,"
            " or give its role and nth"
        )
    return names


async def _under_pointer(tab: Tab, target: Target, line: hovering.Line = None) -> Matches:
    """The last resort, for a control that shows no words."""
    await hovering.hover_row(tab, target, line)
    matches = await look(tab, target, "click", line=line, by_icon=True)
    if matches.count == 1:
        return matches
    await hovering.read_tooltips(tab, target, line)
    return await look(tab, target, "click", line=line, by_icon=True)


async def _unless_gone(search: Awaitable[Found]) -> Found | None:
    try:
        return await search
    except GoneError:
        return None


async def _on_other_pages(tab: Tab, target: Target, purpose: Purpose, here: Matches) -> Matches:
    for page in reversed(tab.pages[:-1]):
        there = await look(tab, target, purpose, page)
        if there.count and (there.elements[0].facts["exact"] or not here.count):
            return there
    return here


async def _miss(tab: Tab, target: Target, purpose: Purpose, matches: Matches) -> NotFoundError:
    if matches.count and target.nth is not None:
        return NotFoundError(
            f"The page has {matches.count} of {target}, so there is none with nth: {target.nth}.",
            hint="nth counts from 0.",
        )
    if matches.count:
        listed = ", ".join(map(_with_place, matches.elements[:4]))
        return NotFoundError(
            f"{matches.count} things on the page match {target} equally: {listed}.",
            hint="Say which one, with its row, its role, or nth (0 is the first).",
        )
    offers = await tab.ask_frames("offers", purpose)
    hint = ""
    only_row = target.model_dump(include={"row", "column", "also", "exact"}, exclude_none=True)
    if target.row and not (await look(tab, Target(**only_row), "see")).count:
        cells = {cell: f'"{cell}"' for _, offer in offers for cell in offer["cells"]}
        under = f' under "{target.column}"' if target.column else ""
        also = f' and "{target.also}" too' if target.also else ""
        hint = f'No row has "{target.row}"{under}{also}. {_nearest(target.row, cells, "Rows have")}'
    else:
        elements = [Element(frame, it) for frame, offer in offers for it in offer["controls"]]
        named = {it.called: str(it) for it in elements if 0 < len(it.called) <= 200}
        wanted = target.words or target.name or target.label or target.text or ""
        hint = _nearest(wanted, named, "The page has")
        hint = hint or ("" if await tab.text() else "The page is blank. It may not have loaded.")
    return NotFoundError(f"Could not find {target} on {tab.page.url}.", hint=hint.strip())


def _with_place(element: Element) -> str:
    if element.facts["is_in_navigation"]:
        return f"{element} in the navigation"
    near = element.facts.get("near")
    return f'{element} near "{near}"' if near else str(element)


def _nearest(wanted: str, shown_by_text: dict[str, str], lead: str) -> str:
    def likeness(text: str) -> float:
        return SequenceMatcher(None, wanted.lower(), text.lower()).ratio()

    nearest = sorted(shown_by_text, key=likeness, reverse=True)[:5]
    return f"{lead}: {', '.join(shown_by_text[text] for text in nearest)}." if nearest else ""
