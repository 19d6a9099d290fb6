"""Keeps the names of a list of cards the same on all its pages.

Each page makes up names from the values that it has, so its "Text" may be another's "Text 2".
"""

import re
from dataclasses import dataclass, field, replace

from blocks.services.browser.listings.sheets import Sheet


@dataclass
class CardNames:
    by_key: dict[str, str] = field(default_factory=dict)

    def apply(self, sheet: Sheet) -> None:
        given = {key: self.by_key[key] for key in sheet.columns if key in self.by_key}
        for key, column in sheet.columns.items():
            if key not in given:
                is_usual = all(key in row.values for row in sheet.rows)
                name = self._known_name(key, column.heading, {*given.values()}, is_usual=is_usual)
                given[key] = self.by_key[key] = name or self._new_name(column.heading)
        sheet.columns = {key: replace(it, heading=given[key]) for key, it in sheet.columns.items()}

    def _known_name(self, key: str, heading: str, taken: set[str], *, is_usual: bool) -> str | None:
        free = {known: name for known, name in self.by_key.items() if name not in taken}
        names = [name for known, name in free.items() if _may_be_same_place(known, key)]
        if is_usual or heading != "Text":
            names += [name for name in free.values() if re.sub(r" \d+$", "", name) == heading]
        return next(iter(names), None)

    def _new_name(self, heading: str) -> str:
        name, copy = heading, 2
        while name in self.by_key.values():
            name, copy = f"{heading} {copy}", copy + 1
        return name


def _may_be_same_place(one: str, other: str) -> bool:
    """A key is like `span.tag<div. 1`. Whether it names a class depends on the page's cards."""
    paths = [re.sub(r" \d+$", "", key).split("<") for key in (one, other)]
    return len(paths[0]) == len(paths[1]) and all(
        short == long or (short.endswith(".") and long.startswith(short))
        for short, long in map(sorted, zip(*paths, strict=True))
    )
