"""Reads tables and fields, page after page."""

import json
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from blocks.errors import BlockError
from blocks.services.browser import targets
from blocks.services.browser.actions import perform
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.fields import MAIN_TABLE, Target
from blocks.services.browser.inpage import Element
from blocks.services.browser.targets import NotFoundError

Rows = list[dict[str, Any]]
EMPTY_SECONDS = 2  # For rows to appear in a table that has only its header.


async def read_table(browser: BlockSession, target: Target, *, links: bool) -> Rows:
    tab, table = browser.tab, None
    async for spent in tab.poll(targets.PATIENCE):
        await tab.settle(targets.PATIENCE)
        if target.model_dump(exclude_none=True) == MAIN_TABLE:
            found = [it for _, it in await tab.ask_frames("readTable", None)]
            table = max(found, key=lambda it: it["worth"], default=None)
        else:
            anchor = await targets.find(tab, target, "table", any_one=bool(target.words))
            table = await anchor.call("readTable")
        if table and not table["loading"] and (table["rows"] != "[]" or spent >= EMPTY_SECONDS):
            return _as_objects(table["headers"], json.loads(table["rows"]), links=links)
    if table:
        raise BlockError("The table was still loading.", hint="Wait for one of its rows first.")
    miss = NotFoundError(
        f"There is no table on {tab.page.url}.",
        hint="Open the page that shows it first, or read single values with fields.",
    )
    miss.target = target
    raise miss


def _as_objects(headers: list[str], rows: list[list[list[Any]]], *, links: bool) -> Rows:
    linked = {x for row in rows for x, (_, link) in enumerate(row) if link and links}
    objects = []
    for row in rows:
        entry = {}
        for x, (text, link) in enumerate(row):
            entry[headers[x]] = text
            if x in linked:
                entry[f"{headers[x]}_url"] = link
        objects.append(entry)
    return objects


async def read_fields(browser: BlockSession, fields: dict[str, Target]) -> dict[str, str]:
    await browser.tab.settle(targets.PATIENCE)
    return {name: await read_text(browser, target) for name, target in fields.items()}


async def read_text(browser: BlockSession, target: Target, seconds: float | None = None) -> str:
    element = await targets.find(browser.tab, target, "read", seconds)
    return str(await element.call("readValue", target.words or target.label))


async def read_pages(
    browser: BlockSession, read: Callable[[], Awaitable[Any]], next_page: Target, max_pages: int
) -> list[Any]:
    """Join what `read` gives on each page, following `next_page` until it is gone or disabled."""
    tab = browser.tab
    rows: list[Any] = []
    seen: set[str] = set()
    last: list[Any] = []
    called = None
    while True:
        found = await read()
        page = found if isinstance(found, list) else [found]
        # "Load more" keeps the earlier rows on the page.
        rows += page[len(last) :] if last and page[: len(last)] == last else page
        last, text = page, await tab.text()
        seen.add(text)
        link = await _next_link(browser, next_page, called)
        if link is None:
            return rows
        if len(seen) >= max_pages:
            raise BlockError(
                f"There are more than {max_pages:,} pages.",
                hint="Raise max_pages.",
                retryable=False,
            )
        called, loads = link.called, tab.loads
        await perform(
            browser, "click", partial(targets.find, tab, next_page, "click", any_one=True)
        )
        async for _ in tab.poll(targets.PATIENCE):
            await tab.settle(targets.PATIENCE)
            if (now := await tab.text()) != text or tab.loads != loads:
                break
        if tab.status >= 400:
            raise BlockError(f"Page {len(seen) + 1} answered with an error ({tab.status}).")
        if now in seen:
            browser.ctx.log(f"{next_page} led to nothing new, so page {len(seen)} was the last.")
            return rows
        browser.ctx.log(f"Went on to page {len(seen) + 1}.")


async def _next_link(browser: BlockSession, target: Target, called: str | None) -> Element | None:
    matches = await targets.look(browser.tab, target, "click")
    # Pagers above and below a table lead to the same page.
    link = matches.meant_by(target) if target.nth else next(iter(matches.elements), None)
    if link is None and called is None:
        browser.ctx.log(f"The page has no {target}, so it is the only one.")
    if link is None or link.facts["disabled"] or not await link.call("isClickable"):
        return None
    # On the last page, a link that only resembles it may be the best match.
    return link if link.facts["exact"] or called in (None, link.called) else None
