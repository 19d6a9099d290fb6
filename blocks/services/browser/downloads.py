"""Catches files, however a site hands them over."""

import asyncio
import base64
import mimetypes
import re
import time
from contextlib import suppress
from email.message import Message
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from playwright.async_api import APIResponse, Download, Error, Response

from blocks.errors import BlockError
from blocks.services.browser import targets
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.caught_files import Caught, NotTheFileError, check_content

START_SECONDS = 60
FINISH_SECONDS = 3600
MAX_SIZE = 2_000_000_000
# A script that fetched a file usually offers it as a download next, which must not count twice.
HAND_OVER_SECONDS = 5
NEXT_FILE_SECONDS = 1.5


class NoFileError(BlockError):
    """Nothing came at all."""


def has_file(browser: BlockSession) -> bool:
    return bool(browser.files or browser.tab.downloads)


async def collect(browser: BlockSession, filename: str | None = None) -> None:
    """Store the downloads that have begun."""
    while browser.tab.downloads:
        download = browser.tab.downloads.pop(0)
        await _store(browser, await _finished(browser, download), filename)
        await download.delete()
    if browser.files:
        await browser.tab.drop_blank_pop_ups()


async def wait_for_file(browser: BlockSession, filename: str | None, seconds: float | None) -> None:
    """Wait for at least one file. Nothing is clicked again, however slow it is."""
    tab, limit, busy_until = browser.tab, seconds or START_SECONDS, 0.0
    async for spent in tab.poll(limit):
        if has_file(browser):
            return await _collect_all(browser, filename)
        if spent < targets.SECOND_LOOK or tab.is_busy(limit):
            busy_until = spent
            continue
        is_kept_by_script = spent >= min(busy_until + HAND_OVER_SECONDS, limit)
        if shown := await _shown_in_place(browser, fetched_too=is_kept_by_script):
            return await _store(browser, shown, filename)
        if embedded := await _embedded(browser):
            return await _store(browser, embedded, filename)
        if tab.status >= 400:
            raise NotTheFileError(f"The site answered with an error ({tab.status}), not a file.")
        forms = await tab.ask_frames("signInForm") if tab.loads != browser.loads_at_start else []
        if forms and not await tab.ask_frames("offersSignOut"):
            raise NotTheFileError("The site showed a sign-in form in place of the file.")
    raise NoFileError(
        f"No file arrived within {limit:g} seconds.",
        hint="Check that the last step starts the download, or raise download_timeout.",
    )


async def _collect_all(browser: BlockSession, filename: str | None) -> None:
    """A click may start several files, with a pause after each."""
    tab, before = browser.tab, len(browser.files)
    await tab.settle()
    await tab.wait_out_delay("click")
    await collect(browser, filename)
    has_more = len(browser.files) > before + 1
    while has_more:
        await asyncio.sleep(NEXT_FILE_SECONDS)
        await tab.settle()
        has_more = bool(tab.downloads)
        await collect(browser, filename)


async def fetch(
    browser: BlockSession, url: str, filename: str | None, seconds: float | None
) -> None:
    """Download an address in a tab of its own, so that the lane's page stays as it is."""
    tab, home = browser.tab, browser.tab.page
    scratch = await home.context.new_page()
    tab.adopt(scratch)
    try:
        await browser.go(url)
        if not has_file(browser) and scratch.url.startswith("http") and not tab.file_replies:
            try:  # A page may start the download itself, after a moment.
                await wait_for_file(browser, filename, seconds or targets.PATIENCE)
            except NoFileError as error:
                hint = "To click something on that page, add steps (actions)."
                raise NotTheFileError(f"{url} is a web page, not a file.", hint=hint) from error
        await wait_for_file(browser, filename, seconds)
    except NotTheFileError:
        browser.stray_page = scratch  # It stays for the screenshot, and to tell a lapsed session.
        raise
    finally:
        if browser.stray_page is not scratch:
            await tab.close_page(scratch)


async def _finished(browser: BlockSession, download: Download) -> Caught:
    name, proxy = download.suggested_filename, browser.session.proxy
    assert proxy is not None
    # Playwright tells nothing of a download under way, but all of it passes through the proxy.
    ending, before = asyncio.ensure_future(download.failure()), proxy.received
    deadline = time.monotonic() + FINISH_SECONDS
    try:
        while proxy.received - before <= MAX_SIZE and time.monotonic() < deadline:
            if (await asyncio.wait([ending], timeout=0.2))[0]:
                break
        is_over = ending.done()
        failure = ending.result() if is_over else "it took more than an hour"
    finally:
        ending.cancel()
    size = (await download.path()).stat().st_size if not failure else proxy.received - before
    if not is_over:
        await download.cancel()
    if size > MAX_SIZE:
        raise BlockError(f'"{name}" is larger than the limit of 2 GB.', retryable=False)
    if failure:
        raise BlockError(f'The download of "{name}" broke off ({failure}).')
    return Caught(name, await download.path())


async def _shown_in_place(browser: BlockSession, *, fetched_too: bool) -> Caught | None:
    """A file that the browser or the page displays: text, an image, a PDF in a frame or viewer."""
    tab = browser.tab
    page = tab.page
    caught = await _blob(browser, page.url)
    for reply in reversed(tab.file_replies[:]):
        if caught or not (fetched_too or reply.request.is_navigation_request()):
            continue
        tab.file_replies.remove(reply)
        with suppress(Error):
            caught = await _blob(browser, reply.url) or await _body_of(browser, reply)
            if reply.url != page.url:
                return caught
    if caught and len(tab.pages) > 1 and page is not browser.first_page:
        await tab.close_page(page)
    elif caught:
        await page.go_back(wait_until="commit")
        await tab.settle()
    return caught


async def _embedded(browser: BlockSession) -> Caught | None:
    """The one PDF that the page shows in an `<embed>` or `<object>`. It raises no download."""
    tab, page = browser.tab, browser.tab.page
    urls = [url for _, found in await tab.ask_frames("embeddedFiles") for url in found]
    if len(urls) != 1:
        return None
    caught = await _blob(browser, urls[0].partition("#")[0])
    if urls[0].startswith("http"):
        try:
            reply = await page.context.request.get(urls[0], headers={"Referer": page.url})
        except Error:
            raise BlockError("The file that the page shows could not be fetched.") from None
        if not reply.ok:
            raise NotTheFileError(f"The site answered with an error ({reply.status}), not a file.")
        caught = Caught(_name_of(reply), await reply.body())
    if caught and len(tab.pages) > 1 and page is not browser.first_page:
        await tab.close_page(page)
    return caught and Caught(f"{PurePosixPath(caught.name).stem}.pdf", caught.content)


async def _blob(browser: BlockSession, url: str) -> Caught | None:
    """The page that made it can read it. A document that shows an image runs no script of ours."""
    for maker in browser.tab.pages if url.startswith(("blob:", "data:")) else []:
        for _, blob in await browser.tab.ask_frames("readBlob", url, page=maker):
            name = f"download{mimetypes.guess_extension(blob['type'].split(';')[0]) or ''}"
            return Caught(name, base64.b64decode(blob["data"]))
    return None


async def _body_of(browser: BlockSession, reply: Response) -> Caught:
    # The browser keeps only decoded text of what it shows, and nothing of a PDF or a blob.
    request = reply.request
    if request.method == "GET" and (request.is_navigation_request() or not await reply.body()):
        again = await browser.tab.page.context.request.fetch(request)
        if again.ok:
            return Caught(_name_of(reply), await again.body())
    return Caught(_name_of(reply), await reply.body())


def _name_of(reply: Response | APIResponse) -> str:
    headers = Message()
    headers["content-disposition"] = reply.headers.get("content-disposition", "")
    name = headers.get_filename() or unquote(PurePosixPath(urlsplit(reply.url).path).name)
    extension = mimetypes.guess_extension(reply.headers.get("content-type", "").split(";")[0])
    return name if "." in name else f"{name or 'download'}{extension or ''}"


async def _store(browser: BlockSession, caught: Caught, filename: str | None) -> None:
    extension = PurePosixPath(caught.name).suffix.lower()
    name = re.sub(r"[/\\]", "_", filename.strip()) if filename and filename.strip() else caught.name
    if not mimetypes.guess_type(name)[0] and not name.lower().endswith(extension):
        name += extension
    if doubt := check_content(caught, name):
        browser.ctx.warn(doubt)
    file = await browser.ctx.save_file(name, caught.content)
    browser.files.append(file)
    browser.ctx.log(f'Downloaded "{file["filename"]}" ({file["file_size"]:,} bytes).')
