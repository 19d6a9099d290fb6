"""The words in which a page objects to what a click did."""

import re
from contextlib import suppress
from typing import Any

from playwright.async_api import Error

from blocks.language.values import to_text
from blocks.services.browser import targets
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.clicks import Click, Report
from blocks.services.browser.inpage import call
from blocks.services.browser.tab import PAGE_SECONDS, Tab

LOOKS_UP = re.compile(r"\b(search|find|filter|go|show|view|open|next|more|refresh|suchen)\b", re.I)
SHORT_VALUE = 4  # Characters. So short a one may stand in any sentence.
LONG_MESSAGE = 200  # Characters.


async def flat_refusal(
    tab: Tab, click: Click, after: Report, *, was_redirected: bool = False
) -> str:
    """New words like "It already exists" that nothing marks as an error."""
    if not click.is_button or LOOKS_UP.search(click.called):
        return ""
    typed = " ".join(click.values).casefold()
    new = after.new("flat_refusals", click.before)
    said = [it for it in new if it["wording"].casefold() not in typed]
    if said and was_redirected and await always_says(tab, said, "flat_refusals"):
        return ""
    return quoted(said)


def own_words(after: Report, kind: str, click: Click) -> list[str]:
    """New sentences of that kind, but for those that repeat an entry like "Login failed"."""
    entered = [value for value in click.values if len(value) > SHORT_VALUE]
    return [it for it in after.new(kind, click.before) if not any(one in it for one in entered)]


async def alert_in_place_of_saving(tab: Tab, click: Click, after: Report) -> str:
    """A script's own check may object in any words."""
    has_done_something = (
        any(not it.is_routine for it in tab.traffic.exchanges)
        or tab.traffic.socket_messages
        or after.each("storage") != click.before.each("storage")
        or after.each("fields_shown") != click.before.each("fields_shown")
    )
    alerts = [text for text in click.dialogs if text in tab.alerts]
    if has_done_something or not (alerts and click.is_final and click.values):
        return ""
    return "" if await call(tab.page.main_frame, "isGoodNews", alerts[0]) else alerts[0]


async def refusing_dialog(tab: Tab, click: Click) -> str:
    for text in click.dialogs:
        if text in tab.alerts and await call(tab.page.main_frame, "soundsLikeRefusal", text):
            return text
    return ""


async def quoted_by_validation(browser: BlockSession) -> str:
    """The check that follows may say where this site shows its refusals."""
    if browser.error_text is None:
        return ""
    found = (await targets.look(browser.tab, browser.error_text, "see")).elements
    return to_text(await found[0].call("readValue")) if found else ""


async def always_says(tab: Tab, errors: list[dict[str, Any]], kind: str = "errors") -> bool:
    """A refusal that comes by a redirect is shown once. A standing notice is there again."""
    with suppress(Error):
        async with await tab.page.context.new_page() as again:
            await again.goto(tab.page.url, timeout=PAGE_SECONDS * 1000)
            report = await call(again.main_frame, "pageReport") or {kind: []}
            return {it["text"] for it in errors} <= {it["text"] for it in report[kind]}
    return True


def quoted(errors: list[dict[str, Any]]) -> str:
    """Messages at fields first, since "Please correct the error below" says little."""
    at_fields = [it for it in errors if it["field"]]
    texts = [
        it["text"] if it["field"].lower() in it["text"].lower() else f"{it['field']}: {it['text']}"
        for it in at_fields
    ]
    # A long one is more often a warning about the whole page than the reason.
    said = [it["text"] for it in at_fields]
    others = [it["text"] for it in errors if not it["field"] and it["text"] not in said]
    texts += sorted(others, key=lambda text: len(text) > LONG_MESSAGE)
    return " ".join(list(dict.fromkeys(texts))[:4])[:800]
