"""Keeps the names of a list of cards the same on all its pages.

Each page makes up names from the values that it has, so its "Text" may be another's "Text 2".
"""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from blocks.services.browser.listings.sheets import Sheet


@dataclass(frozen=True)
class Slot:
    """A key is like `span.tag<div. 1`: a place on the card, and which of the values there."""

    key: str
    count: int  # Of the values in that place.
    kind: str = field(compare=False)


@dataclass
class CardNames:
    by_slot: dict[Slot, str] = field(default_factory=dict)

    def apply(self, sheet: Sheet) -> None:
        counts = Counter(map(_place_of, sheet.columns))
        slots = [Slot(key, counts[_place_of(key)], it.kind) for key, it in sheet.columns.items()]
        given = {it.key: self.by_slot[it] for it in slots if it in self.by_slot}
        usual = [it for it in slots if all(it.key in row.values for row in sheet.rows)]
        for slot in (*usual, *slots):
            if slot.key not in given:
                heading = sheet.columns[slot.key].heading
                name = self._known_name(slot, heading, {*given.values()}, is_usual=slot in usual)
                given[slot.key] = self.by_slot[slot] = name or self._new_name(heading)
        sheet.columns = {key: replace(it, heading=given[key]) for key, it in sheet.columns.items()}

    def _known_name(self, slot: Slot, heading: str, taken: set[str], *, is_usual: bool) -> str:
        free = {known: name for known, name in self.by_slot.items() if name not in taken}
        names = [name for known, name in free.items() if _may_be_same(known, slot)]
        if is_usual or heading != "Text":
            alike = [
                name for known, name in free.items() if known.kind == slot.kind or slot.count == 1
            ]
            names += [name for name in alike if re.sub(r" \d+$", "", name) == heading]
        return next(iter(names), "")

    def _new_name(self, heading: str) -> str:
        name, copy = heading, 2
        while name in self.by_slot.values():
            name, copy = f"{heading} {copy}", copy + 1
        return name


def _place_of(key: str) -> str:
    return re.sub(r" \d+$", "", key)


def _may_be_same(one: Slot, other: Slot) -> bool:
    """Whether a place names a class depends on the page's cards."""
    if one.count != other.count and one.kind != other.kind:
        return False
    paths = [_place_of(it.key).split("<") for it in (one, other)]
    return len(paths[0]) == len(paths[1]) and all(
        short == long or (short.endswith(".") and long.startswith(short))
        for short, long in map(sorted, zip(*paths, strict=True))
    )
