"""A listing on a page, and what it has drawn at one moment."""

import json
from dataclasses import dataclass
from typing import Any, Literal, Self

from blocks.errors import BlockError
from blocks.services.browser.inpage import Element, GoneError, call
from blocks.services.browser.tab import Tab

Values = dict[str, list[Any]]  # A text and a link, by the column's key.
Direction = Literal["down", "across"]
FAR = 10_000_000  # Pixels that reach either end.
LOADING_SECONDS = 10
MOST_FRAMES = 30
FILLING_SECONDS = 3  # For a spinner in a cell, with no request under way.
DRAWING_SECONDS = 1.5  # For rows that the page shows no sign of fetching.


class IncompleteError(BlockError):
    """There are more rows than could be read."""


@dataclass
class Column:
    key: str
    heading: str
    name: str  # The heading, made unique, or one made up for it.
    left: float
    kind: str  # On cards, the form or the icon that its values have.
    is_guessed: bool  # Some cards lack a value here, and nothing shows which.


@dataclass
class Line:
    index: int | None  # The page's own number for it.
    top: float  # From the top of its pane.
    bottom: float
    values: Values

    @property
    def texts(self) -> list[str]:
        return [text for text, _ in self.values.values()]

    def agrees_with(self, other: "Line") -> bool:
        shared = self.values.keys() & other.values.keys()
        return bool(shared) and all(self.values[key][0] == other.values[key][0] for key in shared)


@dataclass
class Pane:
    offset: float
    extent: float
    size: float
    is_own: bool  # The listing's own, and not the page's.
    has_wheel: bool  # A script may scroll it, and then these measures say nothing.

    @property
    def scrolls(self) -> bool:
        return self.extent > self.size + 4

    @property
    def is_at_end(self) -> bool:
        return self.offset + self.size >= self.extent - 2


@dataclass
class View:
    columns: list[Column]
    rows: list[Line]
    others: list[int]  # The numbers of lines that are no rows, such as a group's heading.
    unfilled: int  # Rows with a spinner or the like in place of a value.
    blanks: int  # Lines in sight with nothing in them.
    banners: int
    stated: int | None  # How many lines the listing says it has.
    is_loading: bool
    height: float
    covered: float  # How much of that height lies under the header.
    room: float  # Blank height kept below the last row.
    down: Pane
    across: Pane

    @classmethod
    def parse(cls, text: str) -> Self:
        facts = json.loads(text)
        facts["columns"] = [Column(**it) for it in facts["columns"]]
        facts["rows"] = [Line(**it) for it in facts["rows"]]
        return cls(**facts | {side: Pane(**facts[side]) for side in ("down", "across")})

    @property
    def texts(self) -> list[list[str]]:
        return [row.texts for row in self.rows]

    @property
    def row_height(self) -> float:
        heights = sorted(row.bottom - row.top for row in self.rows)
        return max(heights[len(heights) // 2], 10) if heights else 30

    @property
    def has_room(self) -> bool:
        """Whether the pane keeps space for rows that it has not drawn."""
        return self.room > max(1.5 * self.row_height, 30 if self.down.is_own else 300)

    @property
    def has_gap(self) -> bool:
        """Whether a part of the pane that is in sight is still to be drawn."""
        if not self.rows or self.blanks > 1:
            return self.down.offset > 0 or self.blanks > 1
        reach = 1.5 * self.row_height
        is_short = self.has_room and self.rows[-1].bottom < self.height - reach
        is_late = self.down.is_own and self.down.offset > self.height / 2
        return is_short or (is_late and self.rows[0].top > self.covered + 2 * reach)

    def in_one_run(self) -> list[Line]:
        """Without rows that are kept apart, out of sight: the one in focus, or earlier ones."""
        runs: list[list[Line]] = []
        for row in self.rows:
            if not runs or self._are_apart(runs[-1][-1], row):
                runs.append([])
            runs[-1].append(row)
        in_sight = [run for run in runs if run[0].top < self.height]
        return max(in_sight or runs, key=len, default=[])

    def _are_apart(self, upper: Line, lower: Line) -> bool:
        gap = lower.top - upper.bottom
        is_below = upper.bottom >= self.height and self.down.is_own and not self.banners
        return gap > self.height or (is_below and gap > 0.9 * self.row_height)


@dataclass
class Listing:
    tab: Tab
    root: Element

    def __post_init__(self) -> None:
        self.loads = self.tab.loads

    async def view(self) -> View:
        if (text := await self.root.call("viewOf")) is None:
            raise GoneError
        return View.parse(text)

    async def scroll(self, direction: Direction, pixels: float) -> bool:
        """True if a script, and not the browser, did the scrolling."""
        is_scripted = await self.root.call("scrollListing", direction, round(pixels))
        return bool(is_scripted)

    async def filled(self) -> View:
        """The view, once its cells have their values. A spinner may also be a row's state."""
        async for spent in self.tab.poll(LOADING_SECONDS):
            view = await self.view()
            is_late = spent > FILLING_SECONDS and not self.tab.is_busy(LOADING_SECONDS)
            if not view.unfilled or is_late:
                break
        return view

    async def drawn(self) -> View:
        """The view, once what was scrolled into sight is there."""
        async for spent in self.tab.poll(LOADING_SECONDS):
            await self.tab.settle(still_ms=30)
            await call(self.root.frame, "stillFrames", MOST_FRAMES)
            view = await self.view()
            is_fetching = view.is_loading or self.tab.is_busy(LOADING_SECONDS)
            if not view.is_loading and not view.has_gap:
                return view
            if spent > DRAWING_SECONDS and not is_fetching:
                return view
        if view.is_loading:
            raise IncompleteError("The table was still loading.", hint="Try again later.")
        return view
