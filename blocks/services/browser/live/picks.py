"""Works out how a run would read the table, the row or the value that someone points at."""

import json
import re
from dataclasses import dataclass
from typing import Any

from blocks.errors import BlockError
from blocks.services.browser.inpage import Element
from blocks.services.browser.listings.opening import listing_at, main_listing
from blocks.services.browser.listings.pages import Pager
from blocks.services.browser.listings.views import Listing
from blocks.services.browser.live.following import COMMANDS, SHORTEST_PART, around_values
from blocks.services.browser.live.selectors import (
    LONGEST_WORDS,
    Named,
    by_code,
    by_place,
    exactly,
    means,
    only_match,
)
from blocks.services.browser.live.steps import Row
from blocks.services.browser.tab import Tab

MOST_COLUMNS = 4
TICKS = ("true", "false")  # As a cell with only a tick box is read.
AMOUNT_OR_DATE = re.compile(r"\d[.,]\d\d\D*$|^\d{1,4}[./-]\d\d?[./-]\d{2,4}\b")
AGE = re.compile(r"\bago\b|^(in|vor|il y a|hace) \d|^(just now|today|yesterday)\b", re.I)
COUNTS_LINES = re.compile(r"#|№|(no|nr|pos|row|line|rank|s/?n|s\. ?no)\.?|Column \d+", re.I)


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

    @property
    def columns(self) -> list[str]:
        """A few headings that will be there tomorrow too. One with a number in it may not."""
        named = zip(self.facts["headers"], self.facts["named"], strict=True)
        usual = [
            header
            for x, (header, is_named) in enumerate(named)
            if is_named and (not self.facts["is_cards"] or all(row[x] for row in self.rows))
        ]
        # A link that each card has today, such as "Pay" or its author, is named after its text.
        lasting = [it for it in usual if not re.search(r"\d", it) and not self._is_on_each_card(it)]
        return lasting[:MOST_COLUMNS]

    def _is_on_each_card(self, text: str) -> bool:
        return self.facts["is_cards"] and all(text in row for row in self.rows)

    def row(self) -> Row | None:
        """The row pointed at, if one column or two tell the rows apart."""
        headers, cells = self.facts["headers"], self.facts["cells"]
        if cells not in self.rows or self.facts["is_menu"]:
            return None
        usable = [
            x
            for x in range(len(headers))
            if all(0 < len(row[x]) <= LONGEST_WORDS and row[x] not in TICKS for row in self.rows)
        ]
        lasting = [x for x in usable if not self._is_passing(x)]
        usable = lasting if any(map(self._is_mostly_unique, lasting)) else usable
        unique = [x for x in usable if self._tells_apart(x)]
        # An invoice's number names it, also on a day when two suppliers have used the same.
        numbers = [x for x in usable if self._is_mostly_unique(x) and not self._is_amount(x)]
        first = next(iter([*numbers, *unique]), None)
        if first is None:
            return None
        seconds = [] if first in unique else [x for x in usable if self._tells_apart(first, x)]
        pointed = self.facts["column"]
        # A menu that is open gives only this row's cell a text.
        varies = pointed is not None and len({row[pointed] for row in self.rows} - {""}) > 1
        own = dict.fromkeys([first, *seconds[:1], *unique, *([pointed] if varies else [])])
        return Row(
            values={headers[x]: cells[x] for x in own},
            cells=dict(zip(headers, cells, strict=True)),
            also=headers[seconds[0]] if seconds else "",
            heading=self._lasting_heading(first),
            count=len(self.rows),
            columns=self.columns,
        )

    def row_named_in(self, item: Row) -> Row | None:
        """The row pointed at, by a value of the loop's item that no other row has."""
        own = self.facts["cells"]
        if own not in self.rows or self.facts["is_menu"]:
            return None
        names = [
            (column, cell)
            for column, cell in item.cells.items()
            if not AMOUNT_OR_DATE.search(cell) and not COMMANDS.fullmatch(cell)
        ]
        names.sort(key=lambda it: len(it[1]) < SHORTEST_PART)  # A "2" may be there by chance.
        for has in (_has_cell, _has_words):
            for column, cell in names:
                if cell and [row for row in self.rows if has(row, cell)] == [own]:
                    x = next(x for x, text in enumerate(own) if has([text], cell))
                    also = self._second_name(item, x)
                    values = {column: cell} | ({also: item.cells[also]} if also else {})
                    return Row(values=values, also=also, heading=self._lasting_heading(x))
        return None

    def _second_name(self, item: Row, first: int) -> str:
        """A column that the item and its row agree in, since its twin may be on another page."""
        shown = {
            heading.casefold(): self.facts["cells"][x]
            for x, heading in enumerate(self.facts["headers"])
            if x not in (first, self.facts["column"]) and not self._is_passing(x)
        }
        names = {
            column: cell
            for column, cell in item.cells.items()
            if cell not in ("", *TICKS, self.facts["cells"][first])
            and not AMOUNT_OR_DATE.search(cell)
        }
        alike = [column for column, cell in names.items() if shown.get(column.casefold()) == cell]
        # The sheet's "Town" may be the list's "City".
        equal = [column for column, cell in names.items() if cell in shown.values()]
        telling = [
            it for it in equal if len(names[it]) >= SHORTEST_PART and not _is_plain(names[it])
        ]
        return next(iter(alike + telling), "")

    def _lasting_heading(self, x: int) -> str:
        heading = str(self.facts["headers"][x])
        is_lasting = self.facts["named"][x] and not re.search(r"\d", heading)
        return heading if is_lasting and not self.facts["is_cards"] else ""

    @property
    def column(self) -> str:
        """The heading over what was pointed at."""
        x = self.facts["column"]
        heading = self.facts["headers"][x] if x is not None and self.facts["named"][x] else ""
        return heading if len(heading) <= LONGEST_WORDS else ""  # A page's layout may line up too.

    def _is_passing(self, x: int) -> bool:
        """A line's number and "3 minutes ago" will soon be another record's."""
        texts = [row[x] for row in self.rows]
        is_counted = [it.rstrip(".") for it in texts] == [str(n + 1) for n in range(len(texts))]
        is_place = is_counted and COUNTS_LINES.fullmatch(self.facts["headers"][x])
        return bool(is_place) or any(map(AGE.search, texts))

    def _tells_apart(self, *columns: int) -> bool:
        """A target looks for each text in any cell of a row."""
        holders: dict[str, set[int]] = {}
        for index, row in enumerate(self.rows):
            for text in row:
                holders.setdefault(text, set()).add(index)
        return all(
            len(set.intersection(*(holders[row[x]] for x in columns))) == 1 for row in self.rows
        )

    def _is_mostly_unique(self, x: int) -> bool:
        texts = {row[x] for row in self.rows}
        has_digits = all(re.search(r"\d", text) for text in texts)
        return self._tells_apart(x) or (has_digits and len(texts) >= max(len(self.rows) / 2, 2))

    def _is_amount(self, x: int) -> bool:
        """Amounts and dates differ today by chance."""
        return all(AMOUNT_OR_DATE.search(row[x]) for row in self.rows)

    async def count(self) -> int:
        """With the rows that are not drawn or are on other pages, where the page says so."""
        pager = Pager(**await self.element.call("pagerNear"))
        return max(len(self.rows), pager.total or 0, self.facts["stated"] or 0)

    async def target(self, tab: Tab, *, as_main: bool = True) -> Any:
        """True for the page's main table. Otherwise a target, or None if it has none."""
        if as_main and not self.element.facts["twins"] and self._is(await main_listing(tab, [])):
            return True
        for words in filter(None, (self.element.facts["name"], *self.facts["titles"])):
            anchor = await only_match(tab, {"words": words}, "table")
            if anchor and self._is(await listing_at(tab, anchor, [])):
                return {"words": words}
        for parts in by_code(self.element):
            if await means(tab, parts, "table", self.element):
                return parts
        named = await by_place(tab, self.element, "table", {"role": "table"})
        return named and (named.target | {"nth": named.target.get("nth", 0)})

    def _is(self, other: Listing | None) -> bool:
        return other is not None and other.root.is_same(self.element)


def _is_plain(text: str) -> bool:
    """Two columns may well agree in it by chance."""
    return bool(COMMANDS.fullmatch(text) or re.fullmatch(r"\d{1,4}", text))


def _has_cell(row: list[str], text: str) -> bool:
    return text in row


def _has_words(row: list[str], text: str) -> bool:
    return any(len(around_values(cell, [text])) > 1 for cell in row)


@dataclass
class Value:
    name: str
    text: str
    named: Named
    row: Row | None = None


async def name_value(tab: Tab, pointed: Element, item: Row | None = None) -> Value:
    """It is never found by its own text, which will be another in the next run."""
    element = Element(pointed.frame, await pointed.call("valueAt"))
    text, captions = element.facts["text"], element.facts["captions"]
    if element.facts["is_secret"] or not text or element.facts["tag"] in ("html", "body"):
        raise BlockError("There is no value to read there.", hint="Point at its text.")
    # The entry before it is no caption.
    captions = [it for it in captions if it in text or it not in element.facts["list_text"]]
    tries: list[tuple[str, dict[str, Any]]] = [(it, {"words": it}) for it in captions]
    table = await Table.around(element)
    row = table.row_named_in(item) if table and item else None
    row = row or (table.row() if table else None)
    if table and row and (column := table.column):  # Not beside a caption.
        # Captions over their values may line up as a grid does.
        paired = tries[:1] if element.facts["is_paired"] else []
        is_of_one_record = len(table.facts["headers"]) == 2 and column.casefold() == "value"
        called = row.key if is_of_one_record else column
        tries, captions = [*paired, (called, {"label": column} | row.parts)], [called]
    name = next(iter(captions), "Value")
    # Where a value links to changes with it.
    tries += [(name, parts) for parts in by_code(element) if "href" not in parts["css"]]
    for caption, parts in tries:
        found = await only_match(tab, parts, "read")
        value = found and await found.call("valueFor", parts.get("words") or parts.get("label"))
        read = value["text"] if value else ""
        if read and read in (text, text.partition(":")[2].strip(), element.facts["list_text"]):
            whole = (
                await exactly(tab, parts, "read", found) if found and "css" not in parts else parts
            )
            return Value(caption, read, Named(whole), row if "row" in parts else None)
    if named := await by_place(tab, element, "read"):
        return Value(name, text, named)
    raise BlockError("That value cannot be told from the others on the page.")
