"""Turns the clicks and keys that work a drop-down or a calendar into the one value chosen."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from blocks.services.browser import date_fields
from blocks.services.browser.inpage import Element, call
from blocks.services.browser.live.aims import Aim
from blocks.services.browser.tab import Tab

SHOWING_SECONDS = 0.6  # For a field to show what was chosen.
ARROWS = ("ArrowDown", "ArrowUp")
FIRST_WHOLE_YEAR = 1000
Aimer = Callable[[Element, list[str]], Awaitable[dict[str, Aim]]]


@dataclass
class Picking:
    """A field that is in use, and may open something to choose from."""

    tab: Tab
    element: Element
    aims: dict[str, Aim]  # For "select" and for "fill", as it first looked.
    shown: list[str]
    # The steps so far. They are recorded only if no choice comes of them.
    held: list[Aim] = field(default_factory=list)
    part: dict[str, Any] | None = None  # What `partOfPicker` said of the last thing used.
    day: str = ""

    @classmethod
    async def begin(cls, tab: Tab, used: Element, aim: Aimer) -> "Picking | None":
        if not (facts := await used.call("pickerAround")):
            return None
        element = Element(used.frame, facts)
        aims = await aim(element, ["select", "fill"])
        await call(used.frame, "noteWhatShows")
        return cls(tab, element, aims, await element.call("choicesShown"))

    async def includes(self, used: Element) -> bool:
        """Whether that is the field, or in what the field has opened."""
        is_near = used.frame == self.element.frame
        number = self.element.facts["number"]
        self.part = await used.call("partOfPicker", number) if is_near else None
        self.day = (self.part and self.part["day"]) or self.day
        return self.part is not None

    def holds(self, aim: Aim) -> bool:
        """An ordinary text field is recorded as it is typed in."""
        part = self.part or {}
        moves_in_list = aim.do == "press" and aim.value in ARROWS and part.get("offered")
        return bool(self.element.facts["is_picker"] or part.get("is_in_popup") or moves_in_list)

    async def has_opened_calendar(self, aim: Aim) -> bool:
        """A text field may have a button for its calendar, which a run does without."""
        if aim.do != "click" or self.part is None:
            return False
        async for _ in self.tab.poll(SHOWING_SECONDS):
            if await call(self.element.frame, "calendar", 1):
                return True
        return False

    async def outcome(self, aim: Aim) -> Aim | None:
        """The step that all of it comes to, if this click or key has made the choice."""
        part, select, fill = self.part or {}, self.aims["select"], self.aims["fill"]
        if aim.do == "fill" and fill.named and (day := await self._day_typed(aim.element)):
            return replace(fill, value=day.isoformat())
        if part.get("option") and aim.do in ("click", "check") and select.named:
            return replace(select, value=part["option"])
        is_enter = aim.do == "press" and aim.value == "Enter" and part.get("offered")
        if not (is_enter or (part.get("is_calendar") and aim.do == "click")):
            return None
        async for _ in self.tab.poll(SHOWING_SECONDS if is_enter or self.day else 0):
            now = await self.element.call("choicesShown")
            new = [text for text in now if text not in self.shown]
            chosen = next((text for text in new if text in part["offered"]), "")
            if is_enter and chosen and select.named:
                return replace(select, value=chosen)
            if not is_enter and new and fill.named:
                self.shown = now
                # A run does not use a calendar that stands apart from its field.
                day_meant = "" if self.element.facts["is_typed_as_shown"] else self.day
                if day_meant and (clock := date_fields.clock_in(new[0])):
                    day_meant += f" {clock}"
                return replace(fill, value=day_meant or new[0], is_picked_day=bool(self.day))
        return None

    async def _day_typed(self, segment: Element) -> date | None:
        """Of a field that takes its date in parts, once it has them all."""
        parts = await self.element.call("dateParts") or {}
        if segment.facts["number"] not in [it["number"] for it in parts.values()]:
            return None
        with suppress(ValueError):
            day = date(**await date_fields.numbers_in(self.element, parts))
            return day if day.year >= FIRST_WHOLE_YEAR else None
        return None
