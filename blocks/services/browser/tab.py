"""One lane's page, with the pop-ups that it opened and what is going on in them."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from playwright.async_api import Dialog, Download, Error, Frame, Page, Request, Response

from blocks.errors import OutcomeUnknownError
from blocks.services.browser.autosaves import FormWatch
from blocks.services.browser.inpage import LOADING, Element, call
from blocks.services.browser.lookups import Lookups
from blocks.services.browser.traffic import Traffic
from blocks.services.browser.trail import Step

MOST_PAGES = 8
PAGE_SECONDS = 60  # For a page to start arriving.
DELAYED_DATA_SECONDS = 10
LULL = 0.3  # Of a wait: for that long after an answer, the page may still be drawing it.
FILE_TYPES = ("pdf", "zip", "csv", "octet-stream", "vnd.ms-", "officedocument", "opendocument")


class BrowserLostError(OutcomeUnknownError):
    def __init__(self) -> None:
        super().__init__(
            "The browser crashed or was closed.",
            hint="The next block or attempt gets a new one. If it recurs, check the free memory.",
        )


@dataclass
class Entry:
    """A value that a step has given to a control of the page."""

    step: Step
    element: Element
    group: str = ""  # The name that a radio button shares with its rivals.
    rivals: list[str] = field(default_factory=list)  # The other options that its list offered.
    shows_choice: bool = False  # Of a button or box, which might also have been a menu's.
    earlier_text: str | None = None  # Of a field that was added to.
    way: int = 0  # Which of the ways to type it was last tried.
    has_focus: bool = False
    is_provable: bool = True
    was_shown: bool = False  # When the control was last looked at.
    shows: str | None = None  # How a date field has written its date.


class Tab:
    def __init__(self, page: Page) -> None:
        self.pages: list[Page] = []  # The last one is in front.
        self.downloads: list[Download] = []
        self.file_replies: list[Response] = []  # Files that raised no download.
        self.dialogs: list[str] = []
        self.alerts: list[str] = []  # Those of the dialogs that only told something.
        self.accepts_dialogs = True
        self.answer: str | None = None  # For a dialog that asks for a text.
        self.unanswered: list[str] = []  # Those that got none.
        self.agreed: list[str] | None = None  # If set, the only questions that get OK.
        self.declined: list[str] = []  # The questions that were not among those.
        self.traffic = Traffic()
        self.lookups = Lookups()
        self.entries: list[Entry] = []
        self.form_watch: FormWatch | None = None
        self.refusals: list[str] = []  # The site's words when it last refused something.
        self.trail_id = ""  # Of the trail at whose end the page is.
        self.loads = 0
        self.frame_in_use: Frame | None = None  # That of the last step's element.
        self.last_failure: Request | None = None
        self._statuses: dict[Page, int] = {}
        self._pending: dict[Request, float] = {}
        self._request_ended = asyncio.Event()
        self._answered_at = 0.0
        self._is_printing = False
        self._background: set[str] = set()
        self._chores: set[asyncio.Task[None]] = set()
        self.adopt(page)

    @property
    def page(self) -> Page:
        if not self.pages:
            raise BrowserLostError
        return self.pages[-1]

    @property
    def status(self) -> int:
        return self._statuses.get(self.page, 200)

    @property
    def is_loading(self) -> bool:
        return any(request.is_navigation_request() for request in self._pending)

    @property
    def may_be_silent(self) -> bool:
        """A page does not answer while it prints, or waits for the site with nothing else to do."""
        return self._is_printing or any(
            request.resource_type in ("document", "xhr")
            and request.existing_response is None
            and time.monotonic() - began < PAGE_SECONDS
            for request, began in self._pending.items()
        )

    @contextmanager
    def printing(self) -> Iterator[None]:
        self._is_printing = True
        try:
            yield
        finally:
            self._is_printing = False

    def adopt(self, page: Page) -> None:
        if page in self.pages:
            return
        self.pages.append(page)
        page.on("popup", self.adopt)
        page.on("close", self._forget)
        page.on("crash", self._crashed)
        page.on("download", lambda download: self.downloads.append(download))
        page.on("dialog", self._answer)
        page.on("websocket", self.traffic.watch_socket)
        page.on("framenavigated", self._navigated)
        if len(self.pages) > MOST_PAGES:
            self._discard(self.pages[1])

    def bring_forward(self, page: Page) -> None:
        self.pages.sort(key=lambda other: other is page)

    def frames(self, page: Page | None = None) -> list[Frame]:
        # A frame with no address has not begun to load, and would keep a script waiting.
        return [frame for frame in (page or self.page).frames if frame.url]

    async def ask_frames(
        self, name: str, *given: Any, page: Page | None = None
    ) -> list[tuple[Frame, Any]]:
        """The answers of the frames that have one."""
        frames = self.frames(page)
        answers = await asyncio.gather(*(call(frame, name, *given) for frame in frames))
        return [(frame, answer) for frame, answer in zip(frames, answers, strict=True) if answer]

    async def text(self) -> str:
        return " ".join(text for _, text in await self.ask_frames("pageText"))

    def request_began(self, request: Request) -> None:
        if request.resource_type in ("document", "xhr", "fetch", "script"):
            self._pending[request] = time.monotonic()
        self.lookups.began(request)
        exchange = self.traffic.request_began(request)
        if exchange and self.form_watch:
            self.form_watch.add(exchange)
        if request.is_navigation_request() and (page := page_of(request)) and _is_top(request):
            LOADING.add(page)

    def request_ended(self, request: Request) -> None:
        self.traffic.request_ended(request)
        self.lookups.ended(request)
        self._request_ended.set()
        was_ours = self._pending.pop(request, None) is not None
        if was_ours and request.url.partition("?")[0] not in self._background:
            self._answered_at = time.monotonic()
        if was_ours and not self.is_loading:
            for page in self.pages:
                LOADING.discard(page)
        if was_ours and request.failure and request.is_navigation_request():
            self.last_failure = request

    def reply_came(self, response: Response, page: Page | None) -> None:
        request, kind = response.request, response.headers.get("content-type", "")
        self.traffic.reply_came(response)
        self.lookups.answered(response)
        is_document = request.is_navigation_request()
        if is_document and page and request.frame is page.main_frame:
            self._statuses[page] = response.status
            if "html" in kind:
                self.lookups.forget_page()
        is_file = any(mark in kind for mark in FILE_TYPES)
        if response.status == 200 and (is_file or (is_document and kind and "html" not in kind)):
            self.file_replies.append(response)

    def is_busy(self, data_seconds: float) -> bool:
        """Whether a page is on its way, or data that was asked for within `data_seconds`."""
        now = time.monotonic()
        for request, began in self._pending.items():
            address = request.url.partition("?")[0]
            if request.is_navigation_request():
                if now - began < (PAGE_SECONDS if _is_top(request) else data_seconds):
                    return True
            elif now - began > 25:
                self._background.add(address)  # A long poll, which never means "still loading".
            elif now - began < data_seconds and address not in self._background:
                return True
        return False

    def note_entry(self, entry: Entry) -> None:
        """A later value for the same control, or a later choice of radio button, replaces it."""

        def is_replaced(earlier: Entry) -> bool:
            is_rival = earlier.element.facts["role"] == entry.element.facts["role"] == "radio"
            same_group = is_rival and earlier.group == entry.group
            return same_group or earlier.element.is_same(entry.element)

        self.entries = [*(it for it in self.entries if not is_replaced(it)), entry]

    async def settle(self, data_seconds: float = 2, still_ms: int = 80) -> None:
        """Wait until the page has what it asked for and has stopped changing, within limits."""
        start = time.monotonic()
        while True:
            loads, elapsed = self.loads, time.monotonic() - start
            if self.is_busy(data_seconds if elapsed < data_seconds else 0):
                self._request_ended.clear()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._request_ended.wait(), 0.05)
                continue
            has_frames = len(self.page.frames) > 1
            answer = await call(self.page.main_frame, "stillness", still_ms, 1000, has_frames)
            is_calm = answer is not None and loads == self.loads and not self.is_busy(data_seconds)
            if is_calm or elapsed > data_seconds:
                return

    async def wait_out_delay(self, *causes: Literal["typing", "click", "loading"]) -> None:
        """Wait for what the page's scripts have put off, such as a search as you type."""
        if delays := await self.ask_frames("delayLeft", causes):
            await asyncio.sleep(max(ms for _, ms in delays) / 1000 + 0.02)
            await self.settle(DELAYED_DATA_SECONDS)

    async def let_timers_run(self) -> bool:
        """A script may add rows one by one, or count a figure up. False if none can be at it."""
        if delays := await self.ask_frames("nextTurnIn"):
            await asyncio.sleep(max(ms for _, ms in delays) / 1000 + 0.05)
        return bool(delays)

    async def wait_for_lookups(self, seconds: float) -> None:
        """Until the answers come, a form may still hold the last record, price or options."""
        while self.lookups.are_awaited(seconds):
            await asyncio.sleep(0.05)
            await self.settle(0)

    async def poll(self, seconds: float) -> AsyncIterator[float]:
        """Yields the time spent, for `seconds`, and up to three times that while the page loads."""
        start, pause = time.monotonic(), 0.03
        while True:
            spent = time.monotonic() - start
            yield spent
            # A page that loads by one request after another is idle between them.
            is_in_lull = time.monotonic() - self._answered_at < seconds * LULL
            is_loading = spent >= seconds and (is_in_lull or self.is_busy(3 * seconds))
            if spent >= (3 * seconds if is_loading else seconds):
                return
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, 0.3)

    async def drop_blank_pop_ups(self) -> None:
        """A link that opens a file in a new tab leaves that tab behind."""
        for page in self.pages[:]:
            is_pop_up = page is not self.pages[0]
            if (
                is_pop_up
                and not page.url.startswith("http")
                and not await call(page.main_frame, "pageText")
            ):
                await self.close_page(page)

    async def close_page(self, page: Page) -> None:
        self._forget(page)
        with suppress(Error):
            await page.close()

    async def close_pop_ups(self) -> None:
        for page in self.pages[1:]:
            await self.close_page(page)

    async def close(self) -> None:
        for page in self.pages[:]:
            await self.close_page(page)

    def _discard(self, page: Page) -> None:
        self._forget(page)
        chore = asyncio.create_task(self.close_page(page))
        self._chores.add(chore)
        chore.add_done_callback(self._chores.discard)

    def _crashed(self, page: Page) -> None:
        for other in self.pages[:]:
            self._discard(other)

    def _forget(self, page: Page) -> None:
        if page in self.pages:
            self.pages.remove(page)
        self._statuses.pop(page, None)
        self._pending = {r: at for r, at in self._pending.items() if page_of(r) is not page}

    def _navigated(self, frame: Frame) -> None:
        if frame.parent_frame is None:
            self.loads += 1

    def accepts(self, question: str) -> bool:
        return self.accepts_dialogs and (self.agreed is None or question in self.agreed)

    async def _answer(self, dialog: Dialog) -> None:
        if dialog.type != "beforeunload":
            self.dialogs.append(dialog.message)
        if dialog.type == "alert":
            self.alerts = [*self.alerts[-9:], dialog.message]
        elif (
            dialog.type != "beforeunload"
            and self.agreed is not None
            and not self.accepts(dialog.message)
        ):
            self.declined.append(dialog.message)
        with suppress(Error):
            if self.accepts(dialog.message) or dialog.type == "beforeunload":
                if dialog.type == "prompt" and self.answer is None:
                    self.unanswered.append(dialog.message)
                await dialog.accept(dialog.default_value if self.answer is None else self.answer)
            else:
                await dialog.dismiss()


def page_of(request: Request) -> Page | None:
    """None for a pop-up's first request, which comes before its page, and for a worker's."""
    try:
        return request.frame.page
    except Error:
        return None


def _is_top(request: Request) -> bool:
    return page_of(request) is None or request.frame.parent_frame is None
