"""Brings the row that a target names into sight, in a listing that scrolls or has pages."""

from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any
from urllib.parse import urldefrag
from weakref import WeakKeyDictionary

from blocks.errors import BlockError
from blocks.services.browser.fields import Target
from blocks.services.browser.inpage import Element, call
from blocks.services.browser.listings import sweep
from blocks.services.browser.listings.opening import main_listing
from blocks.services.browser.listings.pages import BlankPageError, Pages, pager_of
from blocks.services.browser.listings.sheets import Sheet
from blocks.services.browser.listings.views import FAR, LOADING_SECONDS, Line, Listing, View
from blocks.services.browser.tab import PAGE_SECONDS, Tab

MOST_PAGES = 200
MOST_JUMPS = 12
MENTIONED, PARTLY, NEARLY = 0.5, 1, 2  # How well a row fits, as in scripts/words.js.
# Finds the target. Given a listing's number and a place in its pane, it looks only in that line.
Look = Callable[[tuple[int, float] | None], Awaitable[Element | None]]

# The last grid that was scrolled through, so that a loop over its rows does that once.
_swept: WeakKeyDictionary[Tab, tuple[Any, Sheet]] = WeakKeyDictionary()
# The headings and rows of the last list that was read over several pages.
_paged: WeakKeyDictionary[Tab, tuple[list[str], list[list[str]]]] = WeakKeyDictionary()


def remember_pages(tab: Tab, headings: list[str], rows: list[list[str]]) -> None:
    _paged[tab] = headings, rows


@dataclass
class Seeker:
    tab: Tab
    target: Target
    look: Look
    turns_pages: bool
    reads_every_column: bool = False
    least_grade: float = PARTLY
    was_held_back: bool = False  # From other pages, by what is ticked or typed on this one.
    in_row: list[str] = field(default_factory=list)  # Controls of a row that lacks the one meant.
    passed_over: dict[float, set[Any]] = field(default_factory=dict)  # Rows that fit less well.

    async def confirm(self, found: Element) -> Element | None:
        """A match in sight is only the right one if no row out of sight fits as well."""
        if not (self.tab in _paged or await found.call("mayHideRows")):
            return found
        if await found.call("isInSectionCalled", self.target.row):
            return found
        if not (facts := await found.call("openListingAround")):
            return found
        listing = Listing(self.tab, Element(found.frame, facts))
        view = await listing.view()
        headings, rows = _paged.get(self.tab, ([], []))
        if headings == [it.name for it in view.columns] and (await pager_of(listing)).is_there:
            await self._only_one(listing, headings, rows)
        if draws_all(view):
            return found
        if confirmed := await self._in_page(listing):
            return confirmed
        self.reads_every_column = True
        return await self._in_page(listing)

    async def seek(self) -> Element | None:
        """A row that has the text in part, or only mentions it, is taken if no page has a better.
        A number is a row's own even with a word before it, so there the first will do."""
        is_number = any(map(str.isdigit, self.target.row or ""))
        self.least_grade, self.passed_over = PARTLY if is_number else NEARLY, {}
        if (found := await self._in_any_listing()) or not self.passed_over:
            return found
        self.least_grade = max(self.passed_over)
        self._refuse_twins(len(self.passed_over[self.least_grade]))
        if found := await self._in_any_listing():
            found.facts["is_mention"] = self.least_grade == MENTIONED
        return found

    async def _in_any_listing(self) -> Element | None:
        # Rows are mostly named by their first columns, and reading the others takes long.
        for self.reads_every_column in (False, True):
            async for listing in self._listings():
                if self.reads_every_column and not await _is_wide(listing):
                    continue
                if found := await self._in_page(listing) or await self._in_other_pages(listing):
                    return found
        return None

    async def _listings(self) -> AsyncIterator[Listing]:
        """Each is opened in its turn, since turning the pages of one replaces the others."""
        for place in count():
            found = await self.tab.ask_frames("openListings")
            roots = [Element(frame, it) for frame, in_frame in found for it in in_frame]
            if place >= len(roots):
                return
            yield Listing(self.tab, roots[place])

    async def _in_page(self, listing: Listing) -> Element | None:
        view = await listing.view()
        state = (listing.root.frame, listing.root.facts["number"], self.tab.loads, view.down.extent)
        known, sheet = _swept.get(self.tab, (None, Sheet()))
        if known == state and (found := await self._in_sheet(listing, sheet)):
            return found
        sheet = await sweep.read_page(listing, every_column=self.reads_every_column)
        _swept[self.tab] = state, sheet
        return await self._in_sheet(listing, sheet)

    async def _only_one(
        self, listing: Listing, headings: list[str], rows: list[list[str]]
    ) -> int | None:
        wanted = self.target.model_dump(exclude_none=True)
        named = await call(listing.root.frame, "rowsNamed", rows, headings, wanted) or {}
        places: list[int] = named.get("places", [])
        if places and named["grade"] < self.least_grade:
            lesser = self.passed_over.setdefault(named["grade"], set())
            if not self.reads_every_column:  # Or the same row would count again, with more cells.
                lesser.update(tuple(rows[place]) for place in places)
            return None
        self._refuse_twins(len(places))
        return next(iter(places[self.target.nth or 0 :] if len(places) > 1 else places), None)

    def _refuse_twins(self, count: int) -> None:
        if count > 1 and self.target.nth is None:
            raise BlockError(
                f'{count} rows have "{self.target.row}".',
                hint="Say which one, with the text of a second cell (also).",
                retryable=False,
            )

    async def _in_sheet(self, listing: Listing, sheet: Sheet) -> Element | None:
        rows = [[text for text, _ in row.values()] for row in sheet.as_objects()]
        place = await self._only_one(listing, sheet.names, rows)
        if place is None or (line := await _scroll_to(listing, sheet, sheet.rows[place])) is None:
            return None
        held = listing.root.facts["number"], line.top
        view: View | None = await listing.view()
        while view:
            found = await self.look(held)
            if found and (pixels := await listing.root.call("sidewaysTo", found.facts["number"])):
                # A grid may give the cell to another column as it scrolls.
                await listing.scroll("across", pixels)
                await listing.drawn()
                found = await self.look(held)
            if found:
                return found
            view = await sweep.step_across(listing, view)
        return None

    async def _in_other_pages(self, listing: Listing) -> Element | None:
        if not self.turns_pages:
            return None
        if await listing.root.call("holdsInput"):  # Turning the page would drop it.
            pager = await pager_of(listing)
            self.was_held_back = bool(pager.next or pager.back)
            return None
        headings = [column.name for column in (await listing.view()).columns]
        if listing.root.facts["is_cards"]:  # Those on another page may lack some values.
            headings = headings[:1]
        pages = Pages(listing, partial(main_listing, self.tab, headings), _use)
        start, address = await pages.pager(), self.tab.page.url
        if found := await self._onwards(pages):
            return found
        if not (start.back or start.says_earlier):
            await self._return_to(address)
            return None
        await pages.to_first()
        return await self._in_page(pages.listing) or await self._onwards(pages)

    async def _return_to(self, address: str) -> None:
        """For a row that was passed over. A pager may count from 0, or end in a blank page."""
        if self.passed_over and urldefrag(self.tab.page.url).url != urldefrag(address).url:
            await self.tab.page.goto(address, timeout=PAGE_SECONDS * 1000)
            await self.tab.settle(LOADING_SECONDS)

    async def _onwards(self, pages: Pages) -> Element | None:
        for _ in range(MOST_PAGES):
            _, before = _swept.get(self.tab, (None, Sheet()))
            try:
                if not await pages.to_next(await pages.pager()):
                    break
            except BlankPageError:
                if not self.passed_over:
                    raise
                break
            if found := await self._in_page(pages.listing):
                return await self.confirm(found)
            texts = _swept[self.tab][1].texts
            if texts == before.texts and any(row != texts[0] for row in texts):
                break  # Its pager only scrolls one long list.
        return None


async def _is_wide(listing: Listing) -> bool:
    return await sweep.hides_columns(listing, await sweep.to_start(listing))


def draws_all(view: View) -> bool:
    if view.stated:
        return view.stated <= len(view.rows) + view.banners
    has_room_above = bool(view.rows) and view.rows[0].top + view.down.offset > view.height
    return not (view.has_room or view.down.has_wheel or has_room_above)


async def _scroll_to(listing: Listing, sheet: Sheet, wanted: Line) -> Line | None:
    """Put a row of the sheet in the middle of the pane. None if the rows are not as they were."""
    view = await listing.view()
    if view.across.offset > 0:
        await listing.scroll("across", -FAR)
        view = await listing.drawn()
    for _ in range(MOST_JUMPS):
        start = sheet.place_of(view)
        if start is None:
            return None
        rows = view.in_one_run()
        at = next(index for index, row in enumerate(sheet.rows) if row is wanted) - start
        top = rows[at].top if 0 <= at < len(rows) else wanted.top - sheet.rows[start].top
        middle = (view.height + view.covered - view.row_height) / 2
        if 0 <= at < len(rows) and abs(top - middle) < view.height / 4:
            return rows[at]
        await listing.scroll("down", top - middle)
        before, view = view, await listing.drawn()
        if view.rows == before.rows:
            return rows[at] if 0 <= at < len(rows) else None
    return None


async def _use(control: Element, option: str | None) -> None:
    handle = await control.handle()
    if option is None:
        await handle.click(timeout=LOADING_SECONDS * 1000, no_wait_after=True)
    else:
        await handle.select_option(label=option)
