"""Waits until a page has done all that a click set off."""

import asyncio
from contextlib import suppress

from playwright.async_api import Error

from blocks.errors import BlockError
from blocks.services.browser import targets
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.clicks import Click, Report
from blocks.services.browser.inpage import GoneError
from blocks.services.browser.tab import PAGE_SECONDS, Tab

UNDO_SECONDS = 35  # The longest that sites hold a step back while they offer to undo it.
BOAST_SECONDS = 6  # For a page that says "Saved" to send something.
SOCKET_SECONDS = 3
GLANCE_SECONDS = 0.5
START_SECONDS = 1.2  # For a button that has sent nothing yet to begin.


async def await_reaction(browser: BlockSession, click: Click) -> Report:
    """Wait for the answers to what the click sent, and for the page to show them."""
    watch = asyncio.create_task(_watch_for_expected(browser.tab, click))
    try:
        return await _await_answers(browser, click)
    finally:
        watch.cancel()


async def _watch_for_expected(tab: Tab, click: Click) -> None:
    """A message may have gone again before a slow page has come to rest."""
    while click.has_own_proof and not click.saw_expected:
        await asyncio.sleep(GLANCE_SECONDS)
        with suppress(BlockError, Error):
            click.saw_expected = await is_newly_expected(tab, click) or click.saw_expected


async def _await_answers(browser: BlockSession, click: Click) -> Report:
    tab, rejected = browser.tab, []
    await tab.settle()
    await _await_socket_answer(tab, click)
    busy_at, seen = 0.0, -1
    async for spent in tab.poll(PAGE_SECONDS):
        own = tab.traffic.own_writes(click.url, click.values)
        if len(tab.traffic.exchanges) != seen and tab.traffic.exchanges:
            await tab.settle(still_ms=80 if own else 0)
        seen = len(tab.traffic.exchanges)
        was_open = any(it.is_open for it in own)
        after = await Report.of(tab)
        rejected += after.all("rejected")
        if was_open or await _is_at_work(tab, click, after, has_spoken=bool(rejected)):
            busy_at, seen = spent, -1
            matters = click.submits or any(it.is_page or it.carries(click.values) for it in own)
            if spent > (PAGE_SECONDS if matters else targets.PATIENCE):
                click.is_unfinished = True
                break
        elif not own and spent < UNDO_SECONDS and _offers_undo(click, after):
            busy_at, click.was_held_back = spent, True
        elif not own and spent < targets.PATIENCE and awaits_socket(tab, click, after):
            busy_at = spent
        elif not own and spent < BOAST_SECONDS and only_boasts(tab, click, after):
            click.saw_expected = click.saw_expected or await is_newly_expected(tab, click)
        elif seen == len(tab.traffic.exchanges):
            may_yet_send = not (own or rejected) and _may_yet_send(tab, click, after)
            may_yet_answer = own and _may_yet_answer(tab, click, after)
            if not (may_yet_send or may_yet_answer) or spent - busy_at > START_SECONDS:
                break
    if after.parts:
        after.parts[0]["rejected"] = list(dict.fromkeys(rejected))
    click.dialogs += tab.dialogs
    return after


async def _await_socket_answer(tab: Tab, click: Click) -> None:
    """A dialog may close at once, and the site refuse what it sent only afterwards."""
    if not (click.is_button and click.values and tab.traffic.socket_messages):
        return
    async for _ in tab.poll(SOCKET_SECONDS):
        if tab.traffic.is_socket_answered:
            await tab.settle()
            return


def _offers_undo(click: Click, after: Report) -> bool:
    """Many pages say "Deleted", and send it only when their offer to undo has run out."""
    offers = after.all("undo_offers") if click.is_final else after.new("undo_offers", click.before)
    return bool(offers) and not click.is_entry


def awaits_socket(tab: Tab, click: Click, after: Report) -> bool:
    """No status comes back over a socket, so only a change to the page is an answer."""
    is_unchanged = after.each("look") == click.before.each("look") and tab.page.url == click.url
    is_answered = not is_unchanged or _has_ended(tab, click, after)
    return click.is_final and bool(tab.traffic.socket_messages) and not is_answered


def only_boasts(tab: Tab, click: Click, after: Report) -> bool:
    """A page may show its good news first, and send a while later."""
    if not click.is_final or tab.traffic.socket_messages or tab.downloads:
        return False
    has_asked = any(it.is_page or it.carries(click.values) for it in tab.traffic.exchanges)
    is_same_page = after.each("document") == click.before.each("document")
    return is_same_page and not has_asked and bool(after.new("good_news", click.before))


def _may_yet_send(tab: Tab, click: Click, after: Report) -> bool:
    """Any button may end a form, and its own check may speak only after a moment."""
    is_as_it_was = after.each("look") == click.before.each("look") and not tab.traffic.exchanges
    may_end_form = click.is_final or bool(click.is_button and click.values and is_as_it_was)
    return click.was_held_back or (may_end_form and not _has_ended(tab, click, after))


def _may_yet_answer(tab: Tab, click: Click, after: Report) -> bool:
    """A form that stands as it was may show the site's verdict only after a pause."""
    is_as_it_was = after.each("look") == click.before.each("look") and tab.page.url == click.url
    is_waiting = is_as_it_was and any(after.each("has_timer"))
    return (
        bool(click.is_final and click.values) and is_waiting and not _has_ended(tab, click, after)
    )


def _has_ended(tab: Tab, click: Click, after: Report) -> bool:
    """Whether the page has had its say, or has made way for another."""
    is_new_page = after.each("document") != click.before.each("document")
    kinds = ("errors", "good_news", "dialogs", "questions")
    news = (after.new(kind, click.before) for kind in kinds)
    return is_new_page or bool(tab.dialogs or tab.downloads) or any(news)


async def _is_at_work(tab: Tab, click: Click, after: Report, *, has_spoken: bool) -> bool:
    """A save may first ask the site something, offer to undo, or go on in the background."""
    if not click.submits or has_spoken or after.new("errors", click.before):
        return False
    if after.new("progress", click.before):
        return not after.new("good_news", click.before)
    if tab.traffic.own_writes(click.url, click.values) or _has_ended(tab, click, after):
        return False
    if any(it.is_open for it in tab.traffic.own_reads()):
        return True
    is_kept_here = after.each("storage") != click.before.each("storage")
    if click.element and click.is_final and not (is_kept_here or tab.traffic.socket_messages):
        with suppress(GoneError, Error):
            return bool(await click.element.call("isSwitchedOff"))
    return False


async def is_newly_expected(tab: Tab, click: Click) -> bool:
    if click.expect is None or click.was_expected:
        return False
    return bool((await targets.look(tab, click.expect, "see")).count)
