"""Reads single values, and follows a named link from page to page."""

import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from blocks.errors import BlockError
from blocks.services.browser import targets
from blocks.services.browser.actions import perform
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.doubts import doubt_about
from blocks.services.browser.fields import Target
from blocks.services.browser.inpage import Element

COUNTING_SECONDS = 5
CUT_SHORT = re.compile(r"(…|\.\.\.) ?((show|read|see|view) )?more$", re.I)


async def read_fields(browser: BlockSession, fields: dict[str, Target]) -> dict[str, str]:
    await browser.tab.wait_out_delay("typing", "click")
    await browser.tab.settle(targets.PATIENCE)
    values: dict[str, str] = {}
    async for _ in browser.tab.poll(COUNTING_SECONDS):
        before = values
        values = {name: await read_text(browser, target) for name, target in fields.items()}
        if values == before or not await browser.tab.let_timers_run():
            return values
    moving = ", ".join(f'"{name}"' for name in values if values[name] != before.get(name))
    browser.ctx.warn(f"The page kept changing {moving}, so that is only a moment's value.")
    return values


async def read_text(browser: BlockSession, target: Target, seconds: float | None = None) -> str:
    async for _ in browser.tab.poll(targets.PATIENCE):
        element = await targets.find(browser.tab, target, "read", seconds)
        value = await element.call("valueFor", target.words or target.label)
        if not value["is_awaited"]:
            break
    else:
        browser.ctx.warn(f"The page seemed to be still loading the value of {target}.")
    in_row = target.model_dump(include={"row", "also", "nth"}, exclude_none=True)
    if target.row and (doubt := await doubt_about("read", in_row, element)):
        browser.ctx.warn(f"Read {target}: {doubt}")
    if doubt := _doubt_about_value(value, target):
        browser.ctx.warn(doubt)
    text, caption = str(value["text"]), (target.words or target.label or "").casefold()
    is_in_a_value = not element.facts["exact"] and element.facts["tag"] in ("dd", "td")
    if is_in_a_value and caption and not target.row and text.casefold().find(caption) > 0:
        browser.ctx.warn(f"The page has no caption {target}, so a text that mentions it was read.")
    return text


def _doubt_about_value(value: dict[str, Any], target: Target) -> str:
    """`value` is what `valueFor` in the scripts gives."""
    if value.get("has_more_rows"):
        return f"{target} is a list's column, and its first row was read. Name the row."
    if value.get("lacks_row"):
        return f"{target} is a list's column, and nothing was read. Name the row."
    if longer := value.get("caption"):
        return f'No caption is just {target}, so the value of "{longer}" was read.'
    if line := value.get("left_out"):
        return f'Only the first line after {target} was read, and not "{line[:80]}".'
    if value.get("is_caption") and not (target.row or target.role):
        return f"No value stands with {target}, so those words themselves were read."
    if value.get("is_icon"):
        return f"{target} shows an icon that has no name, so it reads as blank."
    if CUT_SHORT.search(value["text"]):
        return f"The page shows only the start of {target}. Click its link to the rest."
    return ""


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
