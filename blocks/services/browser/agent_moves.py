"""What the model can do to see more. None of it changes anything on a site."""

import asyncio
import re
from contextlib import suppress

from playwright.async_api import Error

from blocks.errors import BlockError
from blocks.services.browser import targets
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.fields import Target
from blocks.services.browser.prompts import snapshot
from blocks.services.browser.tab import PAGE_SECONDS

MOVES = ("search", "wait", "back", "switch_tab")
LONGEST_WAIT, USUAL_WAIT = 30, 2
MOST_HITS, LONGEST_HIT = 10, 200


async def make(browser: BlockSession, move: str, value: str) -> str:
    """What came of it, for the model's next turn."""
    if move == "search":
        return await _search(browser, value.strip())
    if move == "wait":
        seconds = min(int(value), LONGEST_WAIT) if value.isdecimal() else USUAL_WAIT
        await asyncio.sleep(seconds)
        return f"Waited {seconds} seconds"
    return await (_go_back(browser) if move == "back" else _switch_tab(browser, value))


async def tabs(browser: BlockSession) -> str:
    """Numbered, the one in front first. Empty if there is only one."""
    pages = browser.tab.pages[::-1] if len(browser.tab.pages) > 1 else []
    lines = [f"{number}: {await page.title()} {page.url}" for number, page in enumerate(pages)]
    return browser.ctx.secrets.mask("\n".join(lines))


async def _search(browser: BlockSession, words: str) -> str:
    """Scrolls to the first place that has the words, also to a row that a grid has not drawn."""
    if not words:
        raise BlockError("Say what to search for, in value.")
    for target in (Target(words=words), Target(row=words)):
        with suppress(targets.NotFoundError):
            found = await targets.find(browser.tab, target, "see", 0, any_one=True)
            await (await found.handle()).scroll_into_view_if_needed()
            break
    lines = (await snapshot(browser)).whole.splitlines()
    hits = [line[:LONGEST_HIT] for line in lines if words.casefold() in line.casefold()]
    # Controls are numbered anew at each look.
    listed = re.sub(r"\[\d+\] ", "", " / ".join(hits[:MOST_HITS]))
    return f'Searched for "{words}": {len(hits)} found. {listed}'


async def _go_back(browser: BlockSession) -> str:
    page = browser.tab.page
    before = page.url
    try:
        await page.go_back(wait_until="commit", timeout=PAGE_SECONDS * 1000)
    except Error:
        raise BlockError("The page before was a form's answer. Use goto.") from None
    if page.url == "about:blank":
        await browser.go(before)
        raise BlockError("There is no page before this one.")
    await browser.tab.settle()
    browser.note_opened(page.url)
    return "Went back"


async def _switch_tab(browser: BlockSession, number: str) -> str:
    pages = browser.tab.pages[::-1]
    if not (number.isdecimal() and int(number) < len(pages)):
        raise BlockError(f"TABS has no tab {number}.")
    page = pages[int(number)]
    browser.tab.bring_forward(page)
    await page.bring_to_front()
    return f"Switched to the tab {page.url}"
