"""Works out how a run would read the table, the row or the value that someone points at."""

import json
from dataclasses import dataclass
from typing import Any

from blocks.errors import BlockError
from blocks.services.browser.inpage import Element
from blocks.services.browser.listings.opening import listing_at, main_listing
from blocks.services.browser.listings.pages import Pager
from blocks.services.browser.listings.views import Listing
from blocks.services.browser.live.selectors import (
    LONGEST_WORDS,
    Named,
    by_code,
    by_place,
    is_same,
    means,
    only_match,
)
from blocks.services.browser.live.steps import Row
from blocks.services.browser.tab import Tab


@dataclass
class Table:
    element: Element
    facts: dict[str, Any]  # What `tableAround` in the scripts says of it.
    rows: list[list[str]]

    @classmethod
    async def around(cls, element: Element) -> "Table | None":
        if not (facts := await element.call("tableAround")):
            return None
        return cls(Element(element.frame, facts["table"]), facts, json.loads(facts["rows"]))

    def row(self) -> Row | None:
        """The row pointed at, if some column tells every row from the others."""
        headers, cells = self.facts["headers"], self.facts["cells"]
        if cells not in self.rows:
            return None
        rows_with: dict[str, int] = {}
        for text in (text for row in self.rows for text in set(row)):
            rows_with[text] = rows_with.get(text, 0) + 1
        naming = [
            x
            for x in range(len(headers))
            if all(0 < len(row[x]) <= LONGEST_WORDS and rows_with[row[x]] == 1 for row in self.rows)
        ]
        if not naming:
            return None
        pointed = self.facts["column"]
        varies = pointed is not None and len({row[pointed] for row in self.rows}) > 1
        own = dict.fromkeys([*naming, *[pointed] * varies])
        return Row(values={headers[x]: cells[x] for x in own}, count=len(self.rows))

    async def target(self, tab: Tab, *, as_main: bool = True) -> Any:
        """True for the page's main table. Otherwise a target, or None if it has none."""
        if as_main and self._is(await main_listing(tab, [])):
            return True
        for words in filter(None, (self.element.facts["name"], self.facts["heading"])):
            anchor = await only_match(tab, {"words": words}, "table")
            if anchor and self._is(await listing_at(tab, anchor, [])):
                return {"words": words}
        for parts in by_code(self.element):
            if await means(tab, parts, "table", self.element):
                return parts
        named = await by_place(tab, self.element, "table", {"role": "table"})
        return named and (named.target | {"nth": named.target.get("nth", 0)})

    def _is(self, other: Listing | None) -> bool:
        return other is not None and is_same(other.root, self.element)

    async def has_pages(self) -> bool:
        return Pager(**await self.element.call("pagerNear")).is_there


@dataclass
class Value:
    name: str
    text: str
    named: Named
    row: Row | None = None


async def name_value(tab: Tab, pointed: Element) -> Value:
    """It is never found by its own text, which will be another in the next run."""
    element = Element(pointed.frame, await pointed.call("valueAt"))
    text, captions = element.facts["text"], element.facts["captions"]
    if element.facts["is_secret"] or not text or element.facts["tag"] in ("html", "body"):
        raise BlockError("There is no value to read there.", hint="Point at its text.")
    tries: list[tuple[str, dict[str, Any]]] = [(it, {"words": it}) for it in captions]
    table = await Table.around(element)
    row = table.row() if table and table.facts["column"] is not None else None
    if table and row and element.facts["in_table"]:  # Under a heading, not beside a caption.
        column = table.facts["headers"][table.facts["column"]]
        tries, captions = [(column, {"label": column, "row": row.key})], [column]
    name = next(iter(captions), "Value")
    tries += [(name, parts) for parts in by_code(element)]
    for caption, parts in tries:
        found = await only_match(tab, parts, "read")
        read = found and await found.call("readValue", parts.get("words") or parts.get("label"))
        if read and read in (text, text.partition(":")[2].strip()):
            return Value(caption, read, Named(parts), row if "row" in parts else None)
    if named := await by_place(tab, element, "read"):
        return Value(name, text, named)
    raise BlockError("That value cannot be told from the others on the page.")
