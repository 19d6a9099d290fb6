"""Reads a table, a grid or a list of cards, and proves that the rows are all there."""

import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any
from urllib.parse import urldefrag

from blocks.errors import BlockError
from blocks.services.browser import targets
from blocks.services.browser.actions import perform
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.clicks import Report
from blocks.services.browser.fields import MAIN_TABLE, Target
from blocks.services.browser.inpage import Element, GoneError
from blocks.services.browser.listings import doubts, opening, seeking, sweep
from blocks.services.browser.listings.card_names import CardNames
from blocks.services.browser.listings.doubts import PAGER_HINT, ROUND_SIZE, listed
from blocks.services.browser.listings.pages import Pager, Pages, pager_of
from blocks.services.browser.listings.sheets import Sheet
from blocks.services.browser.listings.views import IncompleteError, Listing
from blocks.services.browser.objections import quoted
from blocks.services.browser.options import TableOptions
from blocks.services.browser.targets import NotFoundError

Rows = list[dict[str, Any]]
EMPTY_SECONDS = 2  # For rows to appear where there are none yet.
GROUP_KEY = "group"


async def read_table(browser: BlockSession, options: TableOptions) -> Rows:
    await browser.tab.wait_out_delay("typing", "click")
    for tries_left in reversed(range(3)):
        try:
            began = time.monotonic()
            rows = _as_rows(await _read(browser, options), options)
            await _check_lookups(browser, len(rows), began)
            return rows
        except GoneError:  # The page drew the table anew.
            if not tries_left:
                break
    raise BlockError("The page kept replacing the table while it was being read.")


async def _check_lookups(browser: BlockSession, count: int, began: float) -> None:
    """A list whose rows failed to come looks empty, or at its end."""
    if not (failure := browser.tab.lookups.failure_since(began if count else 0)):
        return
    errors = (await Report.of(browser.tab)).all("errors")
    if said := quoted([it for it in errors if it["is_worded"]]):
        raise IncompleteError(f'The list did not load: {failure}. The page says: "{said}"')
    browser.ctx.warn(f"Read {count:,} rows, but {failure}, so some may be missing.")


async def _read(browser: BlockSession, options: TableOptions) -> Rows:
    if (listing := await _wait_for_listing(browser, options)) is None:
        return []
    if _means_main(options):
        doubts.warn_of_others(browser, listing)
    await doubts.warn_of_rows(browser, listing)
    pages = Pages(listing, partial(_open, browser, options, 0), partial(_use, browser))
    if options.pages == "all":
        return await _read_all(browser, pages, options)
    sheet = await pages.look(partial(_read_page, options=options))
    pager = await pages.pager()
    _check_page(sheet, pager)
    doubts.warn_of_guesses(browser, sheet.guessed)
    has_more = pager.next or pager.says_more or sheet.goes_on
    if options.pages is None and (has_more or pager.says_earlier):
        of_all = f" of {pager.total:,}" if pager.total else ""
        browser.ctx.warn(
            f"Read {len(sheet.rows):,}{of_all} rows: the list has more pages."
            ' Set Pages to "all" to read them, or to "first" if one is enough.'
        )
    elif options.pages is None:
        doubts.warn_of_count(browser, len(sheet.rows), pager)
    return sheet.as_objects()


def _means_main(options: TableOptions) -> bool:
    return options.table is None or options.table.model_dump(exclude_none=True) == MAIN_TABLE


async def _open(browser: BlockSession, options: TableOptions, seconds: float) -> Listing | None:
    tab, target = browser.tab, options.table
    if target is None or _means_main(options):
        return await opening.main_listing(tab, options.columns)
    with suppress(GoneError, *([] if seconds else [NotFoundError])):
        anchor = await targets.find(tab, target, "table", seconds, any_one=bool(target.words))
        return await opening.listing_at(tab, anchor, options.columns)
    return None


async def _wait_for_listing(browser: BlockSession, options: TableOptions) -> Listing | None:
    """None if the page says that it has nothing to list."""
    tab, view, empty_since = browser.tab, None, None
    grace = min(EMPTY_SECONDS, targets.PATIENCE)
    async for spent in tab.poll(targets.PATIENCE + grace):
        await tab.settle(targets.PATIENCE)
        try:
            listing = await _open(browser, options, grace)
        except NotFoundError:
            if spent + EMPTY_SECONDS < targets.PATIENCE:
                continue
            raise
        view = await listing.view() if listing else None
        if listing and view:
            is_whole = listing.root.facts["shared"] == len(options.columns) or view.across.scrolls
            is_ready = (is_whole and not view.has_gap) or spent >= grace
            if view.rows and is_ready and not view.is_loading:
                await _wait_while_growing(browser, listing, len(view.rows))
                return listing
            is_empty = listing.root.facts["is_headed"] and not (view.rows or view.is_loading)
        else:
            is_empty = bool(await tab.ask_frames("saysItIsEmpty"))
        # However late an application starts, it may say "0 orders" before it has its rows.
        empty_since = (empty_since or time.monotonic()) if is_empty else None
        if empty_since and time.monotonic() - empty_since >= grace:
            return listing
    if view and view.is_loading:
        raise BlockError("The table was still loading.", hint="Wait for one of its rows first.")
    having = f" with the columns {listed(options.columns)}" if options.columns else ""
    raise _miss(
        options,
        f"There is no table{having} on {tab.page.url}.",
        "Open the page that shows it first, or read single values with fields.",
    )


async def _wait_while_growing(browser: BlockSession, listing: Listing, count: int) -> None:
    async for _ in browser.tab.poll(targets.PATIENCE):
        if not await browser.tab.let_timers_run():
            return
        before, count = count, len((await listing.view()).rows)
        if count <= before:
            return
    browser.ctx.warn("The page was still adding rows, so some may be missing.")


async def _read_page(listing: Listing, options: TableOptions) -> Sheet:
    sheet = await sweep.read_page(listing)
    if not sheet.rows and await listing.root.call("hasRowsUnder"):
        raise IncompleteError(
            "The table's rows could not be matched with its headings.",
            hint="Use the site's export.",
        )
    names = {_plain(name) for name in sheet.names}
    if missing := [name for name in options.columns if _plain(name) not in names]:
        raise _miss(
            options,
            f"The table has no column {listed(missing)}.",
            f"The nearest one on the page has {listed(sheet.names)}.",
        )
    return sheet


async def _read_all(browser: BlockSession, pages: Pages, options: TableOptions) -> Rows:
    await pages.to_first()
    address = browser.tab.page.url
    sheet = await pages.look(partial(_read_page, options=options))
    card_names = CardNames() if pages.listing.root.facts["is_cards"] else None
    if card_names:
        card_names.apply(sheet)
    if GROUP_KEY in sheet.columns:  # A later page may have too few to show that they are groups.
        grouped = replace(options, columns=[*options.columns, "Group"])
        pages.reopen = partial(_open, browser, grouped, 0)
    rows, lines, earlier = sheet.as_objects(), sheet.lines, [sheet.texts]
    guessed = sheet.guessed
    first = pager = await pages.pager()
    while True:
        if len(rows) != pager.total:  # A short last page may still say "Showing 20 of 45".
            _check_page(sheet, pager)
        turn = "more" if sheet.goes_on else await pages.to_next(pager)
        if turn is None:
            break
        if len(earlier) >= options.max_pages:
            raise BlockError(
                f"There are more than {options.max_pages:,} pages.",
                hint="Raise max_pages.",
                retryable=False,
            )
        before, sheet = sheet, await pages.look(sweep.read_page)
        if card_names:
            card_names.apply(sheet)
        before_pager, pager = pager, await pages.pager()
        was_last = before_pager.last and before_pager.last == before_pager.total
        is_past_end = _is_another(before, sheet) and (
            was_last or await browser.tab.ask_frames("saysItIsEmpty")
        )
        if is_past_end or not sheet.rows or (turn == "more" and sheet.texts == before.texts):
            sheet = before
            break
        _check_turn(before, sheet, before_pager, pager)
        if (GROUP_KEY in before.columns) != (GROUP_KEY in sheet.columns):
            raise IncompleteError(
                "Only some of the list's pages were read in groups.",
                hint='Add "Group" to the columns.',
            )
        is_longer = len(sheet.rows) > len(before.rows) or turn == "more"
        if is_longer and _begins_with(sheet, before):
            del rows[len(rows) - len(before.rows) :]
            lines -= before.lines
        elif sheet.texts in earlier and not (pager.first or pager.page):
            raise IncompleteError("The list's pages go round in a circle.", hint=PAGER_HINT)
        rows += sheet.as_objects()
        lines += sheet.lines
        earlier.append(sheet.texts)
        guessed += sheet.guessed
    doubts.warn_of_guesses(browser, list(dict.fromkeys(guessed)))
    if len(earlier) > 1:
        browser.ctx.log(f"Read {len(earlier):,} pages.")
        texts = [[text for text, _ in row.values()] for row in rows]
        seeking.remember_pages(browser.tab, sheet.names, texts)
    stated = max(first.total or 0, pager.total or 0)
    # "Showing 9 of 54" may count only the last page's rows.
    has_read_each = pager.page is None and pager.pages == len(earlier)
    has_more = pager.says_more and len(rows) != stated and not has_read_each
    if has_more or pager.is_doubtful or len(rows) < stated or lines < (sheet.stated or 0):
        raise _cut_short(len(rows), stated or sheet.stated, PAGER_HINT)
    if pager.leaves_out_rows(len(rows)):
        raise IncompleteError(
            f'Only {len(rows):,} rows could be read. The page says: "{pager.cut_short}"',
            hint=sweep.SCROLLING_HINT,
        )
    if len(rows) > stated and any(_ends_as_next_begins(*pair) for pair in pairwise(earlier)):
        of_all = f" of {stated:,}" if stated else ""
        browser.ctx.warn(f"Read {len(rows):,} rows{of_all}: the site shows a row on two pages.")
    if pager.next and len(sheet.rows) >= len(earlier[0]) and not (pager.total or pager.pages):
        link = Element(pages.listing.root.frame, pager.next)
        browser.ctx.warn(f"The {link} brought no more rows, so the list may be incomplete.")
    elif len(earlier) == 1:
        doubts.warn_of_count(browser, len(rows), pager)
    elif not stated and pager.counts and min(pager.counts) > len(rows):
        browser.ctx.warn(f"Read {len(rows):,} rows, but the page speaks of {pager.counts[0]:,}.")
    if urldefrag(browser.tab.page.url).url != urldefrag(address).url:
        await browser.go(address)  # A later block may come back here when the last page is gone.
    return rows


def _ends_as_next_begins(page: list[list[str]], following: list[list[str]]) -> bool:
    """In a list of equal rows, that says nothing."""
    return page[-1:] == following[:1] and page.count(following[0]) == 1


def _begins_with(sheet: Sheet, before: Sheet) -> bool:
    # Cards that are added may bring a column, or change what the others are known by.
    pairs = zip(sheet.texts, before.texts, strict=False)
    return len(sheet.rows) >= len(before.rows) and all(
        one[:1] == other[:1] and len(set(one) & set(other)) > len(set(other)) / 2
        for one, other in pairs
    )


def _check_page(sheet: Sheet, pager: Pager) -> None:
    """A page must have as many rows as it says, whatever the other pages have."""
    on_page = pager.last - pager.first + 1 if pager.first and pager.last else 0
    if pager.first and pager.first % ROUND_SIZE == 0 and sheet.lines == on_page - 1:
        on_page -= 1  # "10-20" may stand under the rows 11 to 20.
    if sheet.lines < on_page and not sheet.goes_on:
        raise _cut_short(len(sheet.rows), on_page, sweep.SCROLLING_HINT)
    has_pages = pager.is_there or pager.total or sheet.goes_on
    if sheet.stated and sheet.lines < sheet.stated and not has_pages:
        raise _cut_short(len(sheet.rows), sheet.stated, sweep.SCROLLING_HINT)


def _is_another(before: Sheet, sheet: Sheet) -> bool:
    shared = set(before.names) & set(sheet.names)
    return len(shared) * 2 < min(len(before.names), len(sheet.names))


def _check_turn(before: Sheet, sheet: Sheet, before_pager: Pager, pager: Pager) -> None:
    if _is_another(before, sheet):
        raise IncompleteError("The next page has another table.", hint=PAGER_HINT)
    if before_pager.total and pager.total and before_pager.total != pager.total:
        raise IncompleteError(
            f"The list went from {before_pager.total:,} to {pager.total:,} rows while it was read,"
            " so some may have moved between pages.",
            hint="Run it again.",
        )
    if not (pager.first or pager.page) and _has_same_keys(before, sheet):
        raise IncompleteError(
            "The next page has the same rows with other values, so it is another record's.",
            hint='Set Pages to "first".',
        )
    skips_rows = pager.first and before_pager.last and pager.first > before_pager.last + 1
    skips_pages = pager.page and before_pager.page and pager.page > before_pager.page + 1
    if skips_rows or skips_pages:
        raise IncompleteError("The pager passed over a page.", hint=PAGER_HINT)


def _has_same_keys(before: Sheet, sheet: Sheet) -> bool:
    keys, others = ([texts[0] for texts in it.texts if texts] for it in (before, sheet))
    are_names = len(set(keys)) == len(keys) > 2 and not any(key.isdigit() for key in keys)
    return are_names and keys == others and before.texts != sheet.texts


async def check_last_page(browser: BlockSession, options: TableOptions, count: int) -> None:
    """After a named link has been followed to its end, the pager must agree that it is the end."""
    with suppress(GoneError):
        if listing := await _open(browser, options, 0):
            pager = await pager_of(listing)
            if pager.says_more:
                raise _cut_short(count, pager.total, 'Check next_page, or set Pages to "all".')


async def _use(browser: BlockSession, control: Element, option: str | None) -> None:
    async def found() -> Element:
        return control

    await perform(browser, "click" if option is None else "select", found, option)


def _as_rows(read: Rows, options: TableOptions) -> Rows:
    names = dict.fromkeys(name for row in read for name in row)
    linked = {name for row in read for name, (_, link) in row.items() if link and options.links}
    rows = []
    for row in read:
        entry = {}
        for name in names:
            entry[name], link = row.get(name, ("", None))
            if name in linked:
                entry[f"{name}_url"] = link
        rows.append(entry)
    return rows


def _cut_short(count: int, stated: int | None, hint: str) -> IncompleteError:
    there_are = f"{stated:,}" if stated and stated > count else "more"
    return IncompleteError(
        f"Only {count:,} rows could be read, and the page says that there are {there_are}.",
        hint=hint,
    )


def _miss(options: TableOptions, text: str, hint: str) -> NotFoundError:
    miss = NotFoundError(text, hint=hint)
    miss.target = options.table or Target(**MAIN_TABLE)
    return miss


def _plain(name: str) -> str:
    return " ".join(name.lower().split()).rstrip(":* ")
