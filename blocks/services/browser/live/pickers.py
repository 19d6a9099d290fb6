"""Turns the clicks and keys that work a drop-down or a calendar into the one value chosen."""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from blocks.services.browser import clocks, date_fields
from blocks.services.browser.inpage import Element, call
from blocks.services.browser.live.aims import Aim
from blocks.services.browser.tab import Tab

SHOWING_SECONDS = 0.6  # For a field to show what was chosen.
ARROWS = ("ArrowDown", "ArrowUp")
FIRST_WHOLE_YEAR = 1000
YEAR = re.compile(r"\b\d{4}\b")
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
    days: list[str] = field(default_factory=list)  # Those clicked in its calendar.
    has_moment: bool = False  # A date or a time has been recorded for it.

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
        if self.part and self.part["day"] and self.part["day"] not in self.days[-1:]:
            self.days.append(self.part["day"])
        return self.part is not None

    def holds(self, aim: Aim) -> bool:
        """An ordinary text field is recorded as it is typed in."""
        part = self.part or {}
        moves_in_list = aim.do == "press" and aim.value in ARROWS and part.get("offered")
        return bool(self.element.facts["is_picker"] or part.get("is_in_popup") or moves_in_list)

    def only_ends_moment(self) -> bool:
        """As the pop-up's OK does, which a run clicks by itself."""
        return self.has_moment and bool(self.part and self.part["is_for_moment"])

    async def has_opened_calendar(self, aim: Aim) -> bool:
        """A text field may have a button for its calendar, which a run does without."""
        if aim.do != "click" or self.part is None:
            return False
        frame = self.element.frame
        async for _ in self.tab.poll(SHOWING_SECONDS):
            if await call(frame, "showsCalendar") or await call(frame, "showsClock"):
                return True
        return False

    async def outcome(self, aim: Aim) -> Aim | None:
        """The step that all of it comes to, if this click or key has made the choice."""
        part, select, fill = self.part or {}, self.aims["select"], self.aims["fill"]
        if aim.do == "fill" and fill.named and (typed := await self._typed_in_parts(aim.element)):
            return replace(fill, value=typed, is_picked_day=" " in typed)
        if part.get("is_for_moment") and aim.do != "press":
            return await self._moment() if fill.named else None
        if select.named and (left := await self._tags_left()) is not None:
            return replace(select, value=left or "", empties_first=True)
        if part.get("option") and aim.do in ("click", "check") and select.named:
            return replace(select, value=part["option"])
        if not (
            aim.do == "press" and aim.value == "Enter" and part.get("offered") and select.named
        ):
            return None
        async for _ in self.tab.poll(SHOWING_SECONDS):
            new = [it for it in await self.element.call("choicesShown") if it not in self.shown]
            if chosen := next((text for text in new if text in part["offered"]), ""):
                return replace(select, value=chosen)
        return None

    async def _tags_left(self) -> list[str] | None:
        """None unless the click has taken a tag away, by its cross or its option."""
        part = self.part or {}
        if part.get("is_on_cross") or part.get("option") in part.get("tags", []):
            async for _ in self.tab.poll(SHOWING_SECONDS):
                if len(left := await self.element.call("tagNames")) < len(part["tags"]):
                    return list(left)
        return None

    async def _moment(self) -> Aim | None:
        """The day, the period or the time that the field has come to show."""
        async for _ in self.tab.poll(SHOWING_SECONDS):
            now = await self.element.call("choicesShown")
            if new := [text for text in now if text not in self.shown]:
                break
        is_day_again = self.days and not self.has_moment and self._shows(now, self.days[-1])
        if not (new or is_day_again):
            return None
        self.shown, self.has_moment, text = now, True, (new or now)[0]
        return replace(self.aims["fill"], value=self._value_of(text), is_picked_day=bool(self.days))

    def _value_of(self, text: str) -> str:
        # A run does not use a calendar that stands apart from its field.
        if self.element.facts["is_typed_as_shown"]:
            return text
        ends = sorted(self.days[-2:])
        is_period = len(YEAR.findall(" ".join(self.shown))) > 1 and len(ends) == 2
        if is_period and all(self._shows(self.shown, day) for day in ends):
            return " to ".join(ends)
        return " ".join(filter(None, [*self.days[-1:], clocks.clock_in(text)])) or text

    @staticmethod
    def _shows(texts: list[str], day: str) -> bool:
        return date_fields.may_be(" ".join(texts), date.fromisoformat(day))

    async def _typed_in_parts(self, segment: Element) -> str:
        """Of a field that takes a date or a time in parts, once it has them all."""
        of_day = await self.element.call("dateParts") or {}
        parts = [*of_day.values(), *(await self.element.call("timeParts")).values()]
        if segment.facts["number"] not in [it["number"] for it in parts]:
            return ""
        clock = clocks.clock_in(await self.element.shown())
        if not of_day:
            return clock
        with suppress(ValueError):
            day = date(**await date_fields.numbers_in(self.element, of_day))
            return f"{day} {clock}".strip() if day.year >= FIRST_WHOLE_YEAR else ""
        return ""
