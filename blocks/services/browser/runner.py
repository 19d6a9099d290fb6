"""Runs any browser block: its page, a session that lapses, screenshots, and its output."""

import re
from contextlib import suppress
from typing import Any

from playwright.async_api import Error

from blocks.base import Result
from blocks.catalog.website.base import BrowserBlock
from blocks.context import Context
from blocks.errors import BlockError, OutcomeUnknownError
from blocks.services.browser import downloads
from blocks.services.browser.block_session import Visit, WallError, web_address
from blocks.services.browser.live import takeover
from blocks.services.browser.missed_field import missed_field
from blocks.services.browser.session import Session, kept_of, place_of
from blocks.services.browser.sign_in import form_on, lapsed_sign_in, sign_in_again
from blocks.services.browser.tab import BrowserLostError
from blocks.services.browser.targets import NotFoundError

SIGN_OUT = re.compile(r"(sign|log)[ _-]?(out|off)|abmelden|d[ée]connex", re.I)


class LapsedError(BlockError):
    def __init__(self) -> None:
        super().__init__("The site asked to sign in again, so the step did not go through.")


async def run_block(block: BrowserBlock, ctx: Context) -> Result:
    session = ctx.resource(Session)
    try:
        tab = await session.tab(ctx)
    except Error as error:
        raise BrowserLostError from error
    tab.file_replies.clear()
    visit = Visit(ctx, session, tab, block.if_interrupted)
    try:
        value = await _with_help(block, visit)
    except (BlockError, Error) as error:
        failure = error if isinstance(error, BlockError) else await _explained(visit, error)
        await visit.screenshot(f"Stopped here: {failure}")
        if visit.stray_page:
            await visit.tab.close_page(visit.stray_page)
        await session.save(ctx)
        failure.output = _output(visit, failure.status, failure) | block.describe(None)
        if isinstance(failure, NotFoundError):
            failure.output["missed_field"] = missed_field(block, str(failure), visit.steps_done)
        raise failure from None
    visit.on_success()
    if visit.tab.page.url != "about:blank":
        await visit.screenshot(visit.title)
    await session.save(ctx, with_databases=block.signs_in)
    return Result(value, _output(visit, "completed", None) | block.describe(value))


async def _with_help(block: BrowserBlock, visit: Visit) -> Any:
    while True:
        if need := takeover.recorded_need(visit.ctx):
            await takeover.get_help(visit, need)
        if visit.stray_page:
            await visit.tab.close_page(visit.stray_page)
            visit.stray_page = None
        try:
            return await _with_session_kept_alive(block, visit)
        except takeover.PersonNeededError as needed:
            need = needed.need
        except (BlockError, Error) as error:
            failure = await _explained(visit, error)
            if not isinstance(failure, WallError) or block.on_captcha == "fail":
                raise failure from None
            info = "Take the browser over, pass it, and hand the browser back."
            need = takeover.Need(f"{visit.site} shows {failure.kind}", info, str(failure))
            need.is_wall = True
        await takeover.note_need(visit, need)


async def _with_session_kept_alive(block: BrowserBlock, visit: Visit) -> Any:
    ctx, tab = visit.ctx, visit.tab
    home = place_of(ctx).get("url") if tab.page.url == "about:blank" else tab.page.url
    relies_on_input = tab.has_unsent_input and not block.url
    was_at_form = bool(kept_of(ctx)["sign_ins"]) and not block.url and await form_on(visit)
    try:
        return await _attempt(block, visit, watch=not (block.signs_in or was_at_form))
    except BlockError as error:
        if block.signs_in or was_at_form or isinstance(error, OutcomeUnknownError) or not tab.pages:
            raise
        sign_ins = kept_of(ctx)["sign_ins"]
        is_wrong_file = isinstance(error, downloads.NotTheFileError)
        known = await lapsed_sign_in(visit) or (is_wrong_file and sign_ins.get(visit.site))
        if not known:
            raise
        if block.if_interrupted != "retry" and (relies_on_input or visit.commits > 1):
            raise BlockError(
                f"The session on {visit.site} lapsed part of the way through.",
                hint="Nothing was repeated. Check on the site what went through.",
                retryable=False,
            ) from error
    if visit.stray_page:
        await tab.close_page(visit.stray_page)
    visit.stray_page, visit.commits, visit.steps_done = None, 0, 0
    visit.stays = visit.was_handed_back = False
    await sign_in_again(visit, known)
    if home:
        await visit.go(home)
    return await _attempt(block, visit, watch=True)


async def _attempt(block: BrowserBlock, visit: Visit, *, watch: bool) -> Any:
    tab = visit.tab
    if not visit.stays:
        await block.arrive(visit)
    visit.first_page, visit.loads_at_start = tab.page, tab.loads
    # Whoever asks for the sign-in page, or the way out, by its address means to be there.
    asked = web_address(block.url) if block.url and block.url.strip() else ""
    sign_ins = kept_of(visit.ctx)["sign_ins"]
    if SIGN_OUT.search(asked):
        sign_ins.clear()
    if (
        watch
        and (known := await lapsed_sign_in(visit))
        and not (asked == known["url"] == tab.page.url)
    ):
        raise LapsedError
    if asked and (visit.opened or visit.stays) and not tab.downloads:
        await _check_arrival(block, visit)
    value = await block.work(visit)
    if visit.commits:
        await tab.settle(10, still_ms=0)  # The run may end here, and a save must not be cut off.
    await downloads.collect(visit)
    if SIGN_OUT.search(visit.last_used):
        sign_ins.pop(visit.site, None)
    elif watch and visit.commits and await lapsed_sign_in(visit):
        raise LapsedError
    return value


async def _check_arrival(block: BrowserBlock, visit: Visit) -> None:
    status = visit.tab.status
    if status in (401, 403, 429, 503):
        await visit.refuse_wall()
    # 401 and 403 often come with the way to sign in.
    if status >= 400 and status not in (401, 403) and not block.reads_error_pages:
        raise BlockError(
            f"{visit.tab.page.url} answered with an error ({status}).",
            hint="Check the address." if status < 500 else "The site may be down.",
        )


async def _explained(visit: Visit, error: BlockError | Error) -> BlockError:
    if not visit.tab.pages or (
        isinstance(error, Error) and re.search("closed|crashed", error.message)
    ):
        return BrowserLostError()
    if isinstance(error, Error):
        return BlockError(f"The browser reported: {error.message.splitlines()[0]}")
    if error.retryable and not isinstance(error, OutcomeUnknownError):
        try:
            with suppress(Error):
                await visit.refuse_wall()
        except WallError as wall:
            visit.ctx.log(str(error))
            return wall
    return error


def _output(visit: Visit, status: str, failure: BlockError | None) -> dict[str, Any]:
    """Skyvern's keys, and the page on which the block ended."""
    files = visit.files
    is_walled = isinstance(failure, WallError) or (
        isinstance(failure, takeover.NobodyHelpedError) and failure.need.is_wall
    )
    return {
        "task_id": f"tsk_{visit.ctx.idempotency_key.replace('-', '')}",
        "status": status,
        "extracted_information": None,
        "failure_reason": str(failure) if failure else None,
        "errors": visit.errors,
        "failure_category": "bot_detection" if is_walled else None,
        "downloaded_files": files or None,
        "downloaded_file_urls": [file["url"] for file in files] or None,
        "downloaded_file_artifact_ids": [file["artifact_id"] for file in files] or None,
        **({"summary": visit.verdict} if visit.verdict else {}),
        "page_url": visit.tab.page.url if visit.tab.pages else None,
    }
