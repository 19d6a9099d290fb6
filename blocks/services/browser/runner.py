"""Runs any browser block: its page, a session that lapses, screenshots, and its output."""

import re
from contextlib import suppress
from typing import Any, ClassVar, Literal, Protocol

from playwright.async_api import Error

from blocks.base import OnInterrupt, Result
from blocks.context import Context
from blocks.errors import BlockError, OutcomeUnknownError
from blocks.services.browser import downloads
from blocks.services.browser.block_session import BlockSession, WallError, web_address
from blocks.services.browser.fields import Target
from blocks.services.browser.live import takeover
from blocks.services.browser.session import Session, kept_of, place_of
from blocks.services.browser.sign_in import form_on, lapsed_sign_in, sign_in_again
from blocks.services.browser.tab import BrowserLostError
from blocks.services.browser.targets import NotFoundError

SIGN_OUT = re.compile(r"(sign|log)[ _-]?(out|off)|abmelden|d[ée]connex", re.I)


class PageWork(Protocol):
    """What a block does on the page."""

    if_interrupted: ClassVar[OnInterrupt]
    signs_in: ClassVar[bool]
    reads_error_pages: ClassVar[bool]
    url: str | None
    on_captcha: Literal["ask", "fail"]

    async def arrive(self, browser: BlockSession) -> None: ...

    async def work(self, browser: BlockSession) -> Any: ...

    def describe(self, value: Any) -> dict[str, Any]: ...

    def field_holding(self, target: Target) -> list[str | int] | None: ...


class LapsedError(BlockError):
    def __init__(self) -> None:
        super().__init__("The site asked to sign in again, so the step did not go through.")


async def run_block(block: PageWork, ctx: Context) -> Result:
    session = ctx.resource(Session)
    try:
        tab = await session.tab(ctx)
    except Error as error:
        raise BrowserLostError from error
    tab.file_replies.clear()
    browser = BlockSession(ctx, session, tab, block.if_interrupted)
    try:
        value = await _with_help(block, browser)
    except (BlockError, Error) as error:
        failure = error if isinstance(error, BlockError) else await _explained(browser, error)
        await browser.screenshot(f"Stopped here: {failure}")
        if browser.stray_page:
            await browser.tab.close_page(browser.stray_page)
        await session.save(ctx)
        failure.output = _output(browser, failure.status, failure) | block.describe(None)
        if isinstance(failure, NotFoundError) and failure.target:
            failure.output["missed_field"] = block.field_holding(failure.target)
        raise failure from None
    browser.on_success()
    if browser.tab.page.url != "about:blank":
        await browser.screenshot(browser.title)
    await session.save(ctx, with_databases=block.signs_in)
    return Result(value, _output(browser, "completed", None) | block.describe(value))


async def _with_help(block: PageWork, browser: BlockSession) -> Any:
    while True:
        if need := takeover.recorded_need(browser.ctx):
            await takeover.get_help(browser, need)
        if browser.stray_page:
            await browser.tab.close_page(browser.stray_page)
            browser.stray_page = None
        try:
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
    home = place_of(ctx).get("url") if tab.page.url == "about:blank" else tab.page.url
    relies_on_input = tab.has_unsent_input and not block.url
    was_at_form = bool(kept_of(ctx)["sign_ins"]) and not block.url and await form_on(browser)
    try:
        return await _attempt(block, browser, watch=not (block.signs_in or was_at_form))
    except BlockError as error:
        if block.signs_in or was_at_form or isinstance(error, OutcomeUnknownError) or not tab.pages:
            raise
        sign_ins = kept_of(ctx)["sign_ins"]
        is_wrong_file = isinstance(error, downloads.NotTheFileError)
        known = await lapsed_sign_in(browser) or (is_wrong_file and sign_ins.get(browser.site))
        if not known:
            raise
        if block.if_interrupted != "retry" and (relies_on_input or browser.commits > 1):
            raise BlockError(
                f"The session on {browser.site} lapsed part of the way through.",
                hint="Nothing was repeated. Check on the site what went through.",
                retryable=False,
            ) from error
    if browser.stray_page:
        await tab.close_page(browser.stray_page)
    browser.stray_page, browser.commits, browser.steps_done = None, 0, 0
    browser.stays = browser.was_handed_back = False
    await sign_in_again(browser, known)
    if home:
        await browser.go(home)
    return await _attempt(block, browser, watch=True)


async def _attempt(block: PageWork, browser: BlockSession, *, watch: bool) -> Any:
    tab = browser.tab
    if not browser.stays:
        await block.arrive(browser)
    browser.first_page, browser.loads_at_start = tab.page, tab.loads
    # Whoever asks for the sign-in page, or the way out, by its address means to be there.
    asked = web_address(block.url) if block.url and block.url.strip() else ""
    sign_ins = kept_of(browser.ctx)["sign_ins"]
    if SIGN_OUT.search(asked):
        sign_ins.clear()
    if (
        watch
        and (known := await lapsed_sign_in(browser))
        and not (asked == known["url"] == tab.page.url)
    ):
        raise LapsedError
    if asked and (browser.opened or browser.stays) and not tab.downloads:
        await _check_arrival(block, browser)
    value = await block.work(browser)
    if browser.commits:
        await tab.settle(10, still_ms=0)  # The run may end here, and a save must not be cut off.
    await downloads.collect(browser)
    if SIGN_OUT.search(browser.last_used):
        sign_ins.pop(browser.site, None)
    elif watch and browser.commits and await lapsed_sign_in(browser):
        raise LapsedError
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
        "page_url": browser.tab.page.url if browser.tab.pages else None,
    }
