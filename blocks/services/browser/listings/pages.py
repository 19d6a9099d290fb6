"""Turns a listing's pages: by its pager, by "Load more", or by scrolling to its end."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from blocks.services.browser.inpage import Element, GoneError
from blocks.services.browser.listings.views import (
    FAR,
    LOADING_SECONDS,
    IncompleteError,
    Listing,
    View,
)

QUIET_SECONDS = 1.5  # In which a page that shows no sign of loading may still bring rows.
MOST_STEPS_BACK = 1000
MOST_REDRAWS = 3
# Clicks an element or, given an option's label, chooses that in it.
Use = Callable[[Element, str | None], Awaitable[None]]
Turn = Literal["page", "more"]
Seen = TypeVar("Seen")


class BlankPageError(IncompleteError):
    """The next page came with no list, and the pager had not said that there was more."""


@dataclass
class Pager:
    """What `pagerOf` in the scripts says."""

    next: dict[str, Any] | None
    back: dict[str, Any] | None
    list: dict[str, Any] | None  # A drop-down of page numbers.
    adds_rows: bool
    is_doubtful: bool  # There is a "Next", but it sends a form.
    untried: str  # What may lead to more rows, such as buttons that say nothing.
    cut_short: str  # The page's own words, if it says that it leaves rows out.
    limit: int  # The most rows that it says it shows, or 0.
    first: int | None
    last: int | None
    total: int | None
    counts: Sequence[int]  # Like "130 items", which may be about something else.
    page: int | None
    pages: int | None

    @property
    def place(self) -> tuple[int | None, ...]:
        return self.first, self.last, self.page

    @property
    def says_more(self) -> bool:
        if self.last and self.total:
            return self.last < self.total
        return bool(self.pages and (self.page or 1) < self.pages)

    @property
    def says_earlier(self) -> bool:
        return max(self.first or 1, self.page or 1) > 1  # "Showing 20 of 45" is on every page.

    def leaves_out_rows(self, read: int) -> bool:
        return bool(self.cut_short) and read >= self.limit and read != self.total

    @property
    def is_there(self) -> bool:
        return bool(self.next or self.back or self.list or self.pages)


async def pager_of(listing: Listing) -> Pager:
    return Pager(**await listing.root.call("pagerNear"))


@dataclass
class Pages:
    listing: Listing
    reopen: Callable[[], Awaitable[Listing | None]]  # For when the page replaces it.
    use: Use

    async def pager(self) -> Pager:
        return await self.look(pager_of)

    async def look(self, read: Callable[[Listing], Awaitable[Seen]]) -> Seen:
        """Read the open page, and again if it is drawn anew, as some are every few seconds."""
        for _ in range(MOST_REDRAWS):
            try:
                return await read(self.listing)
            except GoneError:
                if not await self._is_back():
                    raise
        raise GoneError

    async def _is_back(self) -> bool:
        """After a reload, the list may be at another page."""
        loads = self.listing.loads
        await self.listing.tab.settle(LOADING_SECONDS)
        view = await self._view_anew()
        return bool(view and view.rows) and self.listing.loads == loads

    async def to_first(self) -> None:
        for _ in range(MOST_STEPS_BACK):
            pager = await self.pager()
            is_placed = pager.first or pager.page
            if not pager.says_earlier and (is_placed or not pager.back):
                return
            if not await self._turn(pager, pager.back, 0):
                if not is_placed:
                    return
                break
            async for _ in self.listing.tab.poll(QUIET_SECONDS if is_placed else 0):
                if (await self.pager()).place != pager.place:  # It may follow its rows late.
                    break
        raise IncompleteError(
            "The list is not at its first page, and there was no way back.",
            hint="Give this block the list's address (url).",
        )

    async def to_next(self, pager: Pager) -> Turn | None:
        """None where there is no more."""
        if pager.next or (pager.list and pager.says_more):
            has_turned = await self._turn(pager, pager.next, pager.page or 1)
            if not has_turned or await self._went_round(pager):
                return None
            return "more" if pager.adds_rows else "page"
        if pager.is_there or (pager.total and not pager.says_more):
            return None
        return "more" if await self._scroll_for_more() else None

    async def _went_round(self, before: Pager) -> bool:
        """Some pagers lead from the last page to the first."""
        if before.says_more or not before.says_earlier:
            return False
        now = await self.pager()
        return (now.first or now.page) == 1 and not before.adds_rows

    async def _turn(self, pager: Pager, control: dict[str, Any] | None, option: int) -> bool:
        tab, frame = self.listing.tab, self.listing.root.frame
        before, loads = await self.look(Listing.view), tab.loads
        if control:
            await self.use(Element(frame, control), None)
        elif pager.list:
            select = Element(frame, pager.list)
            await self.use(select, (await select.call("optionsOf"))[option]["label"])
        else:
            return False
        has_moved = False
        async for spent in tab.poll(LOADING_SECONDS):
            await tab.settle(LOADING_SECONDS, still_ms=30)
            if tab.status >= 400 and tab.loads != loads:
                raise IncompleteError(f"The next page answered with an error ({tab.status}).")
            view = await self._view_anew()
            if view is None or view.is_loading or not view.rows:
                continue
            if view.texts != before.texts:
                return True
            # Two pages can be equal, but a pager also moves on before its rows do.
            has_moved = (await self.pager()).place != pager.place
            is_quiet = spent > 2 * QUIET_SECONDS and not tab.is_busy(LOADING_SECONDS)
            if is_quiet and not (pager.says_more and not has_moved and option):
                break
        if view is None or view.is_loading:
            is_blank = view is None and tab.loads != loads and not pager.says_more
            kind = BlankPageError if is_blank else IncompleteError
            raise kind("The list's next page did not appear.")
        if has_moved and view.rows and len({tuple(row) for row in view.texts}) > 1:
            raise IncompleteError("The pager went on, but the list kept showing the same rows.")
        return has_moved or not view.rows

    async def _view_anew(self) -> View | None:
        try:
            view = await self.listing.view()
            if view.rows:
                return view
        except GoneError:
            pass
        if (listing := await self.reopen()) is None:
            return None
        self.listing = listing
        try:
            return await listing.view()
        except GoneError:
            return None

    async def _scroll_for_more(self) -> bool:
        listing = self.listing
        before = await listing.view()
        if not (before.down.scrolls or before.down.has_wheel):
            return False
        ends_at = before.rows[-1].bottom - before.height / 2 if before.rows else 0
        moves = iter([ends_at, FAR, -before.height / 2, FAR])
        async for spent in listing.tab.poll(LOADING_SECONDS):
            if (pixels := next(moves, None)) is not None:
                await listing.scroll("down", pixels)
            view = await listing.drawn()
            is_longer = len(view.rows) > len(before.rows) and not before.has_room
            is_added_to = is_longer and view.texts[: len(before.rows)] == before.texts
            has_grown = view.down.extent > before.down.extent + before.row_height / 2
            if is_added_to or (has_grown and view.texts != before.texts):
                return True
            if spent > QUIET_SECONDS and not listing.tab.is_busy(LOADING_SECONDS):
                break
        return False
