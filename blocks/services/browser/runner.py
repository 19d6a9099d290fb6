"""Runs any browser block: its page, a session that lapses, screenshots, and its output."""

import re
from contextlib import suppress
from itertools import takewhile
from typing import Any, ClassVar, Literal, Protocol

from playwright.async_api import Error

from blocks.base import OnInterrupt, Result
from blocks.context import Context
from blocks.errors import BlockError, OutcomeUnknownError
from blocks.fields import BlockData
from blocks.services.browser import downloads, drafts, entries, recovery
from blocks.services.browser.block_session import BlockSession, WallError, web_address
from blocks.services.browser.caught_files import NotTheFileError
from blocks.services.browser.clicks import Report
from blocks.services.browser.fields import ENTERS, Target, target_from
from blocks.services.browser.inpage import FrozenError
from blocks.services.browser.live import takeover
from blocks.services.browser.neighbours import following, is_last_on_page
from blocks.services.browser.options import Steps
from blocks.services.browser.sends import RefusedError, check_late_writes, note_interruption
from blocks.services.browser.session import Session, kept_of, place_of, take_turn_at
from blocks.services.browser.sign_in import sign_in_again
from blocks.services.browser.sign_in_form import SIGN_OUT, LapsedError, form_on, lapsed_sign_in
from blocks.services.browser.tab import BrowserLostError
from blocks.services.browser.targets import NotFoundError
from blocks.services.browser.watchdog import watching
from blocks.workflows.registry import class_of
from blocks.workflows.tree import walk_blocks

READS_THE_PAGE = ("validation", "extraction")


class PageWork(Protocol):
    """What a block does on the page."""

    if_interrupted: ClassVar[OnInterrupt]
    signs_in: ClassVar[bool]
    reads_error_pages: ClassVar[bool]
    url: str | None
    on_captcha: Literal["ask", "fail"]
    on_interrupt: OnInterrupt | None

    def steps(self) -> Steps: ...
    async def arrive(self, browser: BlockSession) -> None: ...

    async def work(self, browser: BlockSession) -> Any: ...

    def describe(self, value: Any) -> dict[str, Any]: ...

    def field_holding(self, target: Target) -> list[str | int] | None: ...


async def run_block(block: PageWork, ctx: Context) -> Result:
    own_url = block.url and block.url.strip() and web_address(block.url)
    await take_turn_at(ctx, own_url or place_of(ctx).get("url", ""))
    session = ctx.resource(Session)
    try:
        tab = await session.tab(ctx)
    except Error as error:
        raise BrowserLostError from error
    tab.file_replies.clear()
    steps, readers = block.steps(), _readers_after(ctx)
    browser = BlockSession(
        ctx,
        session,
        tab,
        block.on_interrupt or block.if_interrupted,
        steps.actions,
        acts=steps.acts,
        address=block.url or "",
        on_refusal=steps.on_refusal or ("continue" if readers or block.signs_in else "fail"),
        error_text=_error_text(ctx, readers),
    )
    try:
        value = await _with_help(block, browser)
    except recovery.ForgoneError:
        ctx.summarize("Passed by, as a person chose")
        ctx.warn("Its page was lost, and a person chose to go on without it. It has no result.")
        value = None
    except (BlockError, Error) as error:
        raise await _failed(block, browser, error) from None
    else:
        browser.on_success()
    is_judged = block.signs_in or any(data["block_type"] == "validation" for data in readers)
    for refusal in [] if is_judged else browser.refusals:
        ctx.warn(refusal)
    if browser.refusals and not block.signs_in:
        ctx.summarize("The site refused it")
    caption = browser.title if browser.tab.page.url != "about:blank" else ""
    await browser.save(caption, with_databases=block.signs_in)
    return Result(value, _output(browser, "completed", None) | block.describe(value))


def _readers_after(ctx: Context) -> list[BlockData]:
    """The blocks that go on to judge or read this very page."""
    return list(
        takewhile(
            lambda it: it["block_type"] in READS_THE_PAGE and not it.get("url"), following(ctx)
        )
    )


def _is_continued(ctx: Context) -> bool:
    """Whether a later block acts on this very page."""
    for _, data in walk_blocks(following(ctx)):
        if class_of(data).uses_browser(data) and data.get("url"):
            return False
        only_reads = data["block_type"] in READS_THE_PAGE and not data.get("actions")
        if class_of(data).uses_browser(data) and not only_reads:
            return True
    return False


def _error_text(ctx: Context, readers: list[BlockData]) -> Target | None:
    for data in readers:
        with suppress(BlockError, ValueError):  # It may use what has not been read yet.
            return target_from(ctx.evaluate(data.get("error_text")))
    return None


async def _failed(block: PageWork, browser: BlockSession, error: BlockError | Error) -> BlockError:
    failure = error if isinstance(error, BlockError) else await _explained(browser, error)
    if browser.checkpoint and browser.checkpoint.doubt and isinstance(error, Error):
        failure = OutcomeUnknownError(str(failure))
    if isinstance(failure, FrozenError):
        await note_interruption(browser, str(failure))
    if browser.refusals and not block.signs_in:
        failure.args = (f"{browser.refusals[-1]} Then: {failure}",)
    await browser.screenshot(f"Stopped here: {failure}")
    if browser.stray_page:
        await browser.tab.close_page(browser.stray_page)
    await browser.save()
    failure.output = _output(browser, failure.status, failure) | block.describe(None)
    if isinstance(failure, NotFoundError) and failure.target:
        failure.output["missed_field"] = block.field_holding(failure.target)
    return failure


async def _with_help(block: PageWork, browser: BlockSession) -> Any:
    while True:
        if need := takeover.recorded_need(browser.ctx):
            await takeover.get_help(browser, need)
        if browser.stray_page:
            await browser.tab.close_page(browser.stray_page)
            browser.stray_page = None
        try:
            async with watching(browser):
                return await _with_session_kept_alive(block, browser)
        except takeover.PersonNeededError as needed:
            need = needed.need
        except (BlockError, Error) as error:
            failure = await _explained(browser, error)
            if not isinstance(failure, WallError) or block.on_captcha == "fail":
                raise failure from None
            info = "Take the browser over, pass it, and hand the browser back."
            need = takeover.Need(f"{browser.site} shows {failure.kind}", info, str(failure))
            need.is_wall = True
        await takeover.note_need(browser, need)


async def _with_session_kept_alive(block: PageWork, browser: BlockSession) -> Any:
    ctx, tab = browser.ctx, browser.tab
    sign_ins = kept_of(ctx)["sign_ins"]
    is_on_trail = tab.trail_id == browser.trail.id and not block.url
    was_at_form = bool(sign_ins) and is_on_trail and await form_on(browser)
    browser.watches_sign_in = not (block.signs_in or was_at_form)
    try:
        return await _attempt(block, browser)
    except BlockError as error:
        if not (browser.watches_sign_in and tab.pages) or isinstance(error, OutcomeUnknownError):
            raise
        is_turned_away = isinstance(error, NotTheFileError) or (
            isinstance(error, RefusedError) and error.http_status == 401
        )
        if sign_ins and isinstance(error, NotFoundError):  # Some say so, and show no form.
            is_turned_away = bool((await Report.of(tab)).all("lapses"))
        known = await lapsed_sign_in(browser) or (is_turned_away and sign_ins.get(browser.site))
        # A page that a send led to may say "Thank you" only the first time that it is opened.
        is_missed = isinstance(error, NotFoundError) or error.status == "terminated"
        browser.distrusts_page = browser.reopened_result and is_missed and not browser.acts
        if not (known or browser.distrusts_page):
            raise
        first_error = error
    if browser.stray_page:
        await tab.close_page(browser.stray_page)
    browser.stray_page, browser.refusals = None, []
    browser.stays = browser.was_handed_back = False
    had_lapsed = known and await sign_in_again(browser, known)
    try:
        return await _attempt(block, browser)
    except NotFoundError:
        # Some sites refuse a signed-in user with 401, and that says more than a failed second try.
        if isinstance(first_error, RefusedError) and not (had_lapsed or browser.has_sent):
            raise first_error from None
        raise


async def _attempt(block: PageWork, browser: BlockSession) -> Any:
    ctx, tab, steps = browser.ctx, browser.tab, block.steps()
    if not browser.stays:
        await recovery.take_up(browser)
        if browser.checkpoint and steps.is_all and browser.steps_done >= len(steps.actions):
            return ctx.summarize("It had been sent already")
        await block.arrive(browser)
        tab = browser.tab  # A sign-in may have started the session anew.
    browser.first_page, browser.loads_at_start = tab.page, tab.loads
    asked = web_address(block.url) if block.url and block.url.strip() else ""
    sign_ins = kept_of(ctx)["sign_ins"]
    if SIGN_OUT.search(asked):
        sign_ins.clear()
    if browser.watches_sign_in and await lapsed_sign_in(browser, asked):
        raise LapsedError
    if asked and (browser.opened or browser.stays) and not tab.downloads:
        await _check_arrival(block, browser)
    try:
        value = await block.work(browser)
        # Unless the next block goes on typing or picks a suggestion, the field is done with.
        if not any(data.get("actions") for data in following(ctx)[:1]):
            await entries.leave_last(browser)
        if browser.last_check and not _is_continued(ctx):
            await browser.last_check()
    except BlockError:
        await check_late_writes(browser)
        await drafts.note_at_end(browser)
        raise
    except Error:
        await drafts.note_at_end(browser)
        raise
    await check_late_writes(browser)
    await drafts.note_at_end(browser)
    if steps.actions and steps.actions[-1].do in ENTERS and is_last_on_page(ctx):
        await drafts.warn_if_unsent(browser)
    await downloads.collect(browser)
    if SIGN_OUT.search(browser.last_clicked):
        sign_ins.pop(browser.site, None)
    elif browser.watches_sign_in and browser.last_clicked and await lapsed_sign_in(browser):
        raise LapsedError
    if block.signs_in:  # What a sign-in or a person did is never redone.
        browser.note_opened(tab.page.url, "by_hand" if browser.was_handed_back else "afresh")
    return value


async def _check_arrival(block: PageWork, browser: BlockSession) -> None:
    status = browser.tab.status
    if status in (401, 403, 429, 503):
        await browser.refuse_wall()
    # 401 and 403 often come with the way to sign in.
    if status >= 400 and status not in (401, 403) and not block.reads_error_pages:
        raise BlockError(
            f"{browser.tab.page.url} answered with an error ({status}).",
            hint="Check the address." if status < 500 else "The site may be down.",
        )


async def _explained(browser: BlockSession, error: BlockError | Error) -> BlockError:
    if isinstance(error, FrozenError):
        return error
    if not browser.tab.pages or (
        isinstance(error, Error) and re.search("closed|crashed", error.message)
    ):
        return BrowserLostError()
    if isinstance(error, Error):
        return BlockError(f"The browser reported: {error.message.splitlines()[0]}")
    if error.retryable and not isinstance(error, OutcomeUnknownError):
        try:
            with suppress(Error):
                await browser.refuse_wall()
        except WallError as wall:
            browser.ctx.log(str(error))
            return wall
    return error


def _output(browser: BlockSession, status: str, failure: BlockError | None) -> dict[str, Any]:
    """Skyvern's keys, and the page on which the block ended."""
    files = browser.files
    is_walled = isinstance(failure, WallError) or (
        isinstance(failure, takeover.NobodyHelpedError) and failure.need.is_wall
    )
    return {
        "task_id": f"tsk_{browser.ctx.idempotency_key.replace('-', '')}",
        "status": status,
        "extracted_information": None,
        "failure_reason": str(failure) if failure else None,
        "errors": browser.errors,
        "failure_category": "bot_detection" if is_walled else None,
        "downloaded_files": files or None,
        "downloaded_file_urls": [file["url"] for file in files] or None,
        "downloaded_file_artifact_ids": [file["artifact_id"] for file in files] or None,
        **({"summary": browser.verdict} if browser.verdict else {}),
        **({"proven_steps": [it.as_output() for it in browser.proofs]} if browser.proofs else {}),
        "page_url": browser.tab.page.url if browser.tab.pages else None,
    }
