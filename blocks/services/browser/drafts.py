"""Typing that has made a record on the site is, like a send, never done again unasked."""

import asyncio
import time
from collections.abc import Awaitable
from contextlib import suppress

from playwright.async_api import Error

from blocks.language.values import to_text
from blocks.services.browser import sends, targets
from blocks.services.browser.autosaves import FormWatch, record_ids
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.clicks import SENDS
from blocks.services.browser.fields import ENTERS
from blocks.services.browser.inpage import Element, FrozenError, GoneError
from blocks.services.browser.learned import digest
from blocks.services.browser.tab import Tab
from blocks.services.browser.trail import Checkpoint, Step, Trail

AUTOSAVE_SECONDS = 2.5  # After the last key, for a page's timer to save the form.
LOOK_SECONDS = 0.3


async def before_typing(browser: BlockSession, step: Step) -> None:
    tab = browser.tab
    if step.policy == "retry":
        return
    if tab.form_watch is None:
        plan = browser.plan_of(len(browser.actions))
        receipt = digest([step.path.rpartition("/")[2], plan, str(step), to_text(step.value)])
        if not browser.is_redoing:
            typed = _as_saved(browser, step)
            attempt = _checkpoint(browser, typed, browser.trail.then(typed), receipt)
            await sends.refuse_repeat(browser, attempt)
        tab.form_watch = FormWatch(receipt, tab.page.url, await _ids_on_page(tab))
    tab.form_watch.values.append(to_text(step.value))


async def note_while(browser: BlockSession, finding: Awaitable[Element]) -> Element:
    """A step may wait for long, and the worker may not outlive that."""
    if browser.tab.form_watch is None:
        return await finding
    task = asyncio.ensure_future(finding)
    try:
        while not task.done():
            await asyncio.wait([task], timeout=LOOK_SECONDS)
            if not task.done():
                await note(browser)
        return task.result()
    finally:
        task.cancel()


async def note_at_end(browser: BlockSession) -> None:
    """Nobody looks at the page after its block, so a save that is due is waited for."""
    tab, watch = browser.tab, browser.tab.form_watch
    if watch is None:
        return
    with suppress(Error, FrozenError):
        async for _ in tab.poll(max(targets.PATIENCE, AUTOSAVE_SECONDS)):
            await note(browser)
            if tab.form_watch is None or not tab.pages:
                break
            left = watch.typed_at + AUTOSAVE_SECONDS - time.monotonic()
            is_due = left > 0 and await tab.ask_frames("hasTimerRunning")
            if not (is_due or watch.awaits_reply()):
                break
        if watch.writes and tab.pages:
            await tab.settle(still_ms=30)
    await note(browser, is_last_look=True)


async def warn_if_unsent(browser: BlockSession) -> None:
    """For a page that no later block comes back to."""
    tab, watch = browser.tab, browser.tab.form_watch
    if not (watch and tab.entries and tab.pages) or watch.writes:
        return
    with suppress(GoneError):
        buttons = await tab.entries[-1].element.call("buttonsAround")
        if sender := next(filter(SENDS.search, buttons), None):
            browser.ctx.warn(
                f'The form was filled in, but no step clicks "{sender}", so it may not be saved.'
            )


async def note(browser: BlockSession, *, is_last_look: bool = False) -> None:
    tab, watch = browser.tab, browser.tab.form_watch
    if not (watch and watch.writes) or tab.trail_id != browser.trail.id:
        return
    is_unknown = is_last_look and watch.has_unanswered_save()
    if not (is_unknown or await watch.has_made_record(await _ids_on_page(tab))):
        return
    await sends.check_late_writes(browser)  # It may be the work of the last click.
    typed = [step for step in browser.trail.route() if step.do in ENTERS and step.policy != "retry"]
    is_in_doubt = browser.checkpoint and browser.checkpoint.doubt
    if tab.form_watch is None or is_in_doubt or not typed:
        return
    tab.form_watch = None
    saved = _as_saved(browser, typed[-1])
    steps = [saved if step is typed[-1] else step for step in browser.trail.steps]
    browser.note(browser.trail.changed(steps=steps))
    browser.ctx.log("The form seems to have saved itself as a new record.")
    browser.ctx.leave_footprint("outside")
    await browser.save_checkpoint(_checkpoint(browser, saved, browser.trail, watch.receipt))


def _as_saved(browser: BlockSession, step: Step) -> Step:
    return step.model_copy(update={"made_record": True, "run": browser.ctx.run.id})


def _checkpoint(browser: BlockSession, typed: Step, trail: Trail, receipt: str) -> Checkpoint:
    earlier = browser.checkpoint.receipts if browser.checkpoint else []
    return Checkpoint(
        run=browser.ctx.run.id,
        policy=typed.policy,
        step=f"{typed}, which the form saved as a new record",
        steps_done=browser.steps_done,
        plan=browser.plan_of(browser.steps_done),
        trail=trail,
        receipts=[*earlier, receipt],
    )


async def _ids_on_page(tab: Tab) -> set[str]:
    ids: set[str] = set()
    with suppress(Error):
        for _, marks in await tab.ask_frames("recordMarks") if tab.pages else []:
            ids |= record_ids(marks["addresses"], marks["hidden_fields"])
    return ids
