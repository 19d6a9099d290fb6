"""One block's use of the browser."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Error, Frame, Page

from blocks.base import OnInterrupt
from blocks.context import Context, File
from blocks.errors import BlockError
from blocks.language.values import to_text
from blocks.services.browser.fields import ENTERS, Action, OnRefusal, Target
from blocks.services.browser.inpage import FrozenError, call
from blocks.services.browser.learned import digest
from blocks.services.browser.proofs import Proof
from blocks.services.browser.session import Session, place_of
from blocks.services.browser.tab import Tab
from blocks.services.browser.trail import Checkpoint, Reached, Step, Trail
from blocks.workflows.registry import title_of

SCREENSHOT_SECONDS = 10
LOCAL = re.compile(r"(localhost|[\d.]+|\[[\da-f:]+\])(:\d+)?([/?#]|$)", re.I)


class WallError(BlockError):
    def __init__(self, kind: str) -> None:
        super().__init__(
            f"The site shows {kind}, which only a person may pass.",
            hint="Ask the site's owner for an API or an exemption for this machine.",
            retryable=False,
        )
        self.kind = kind


def web_address(text: str) -> str:
    url = text.strip()
    if not re.match(r"[a-z][a-z\d+.-]*:(?!\d+([/?#]|$))", url, re.I):
        url = f"{'http' if LOCAL.match(url) else 'https'}://{url}"
    with suppress(ValueError):
        parts = urlsplit(url)
        has_host = parts.hostname and not parts.hostname.startswith(".")
        if parts.scheme in ("http", "https") and has_host and parts.port != 0:
            return url
    raise BlockError(
        f'"{text}" is not the address of a web page.',
        hint="It should look like https://example.com/invoices.",
        retryable=False,
    )


def _trail_before(ctx: Context) -> Trail:
    if ctx.carried:
        return Trail.model_validate(ctx.carried)
    place = place_of(ctx)
    if "unsent" not in place:
        return Trail(id="none")
    # Version 0.1.0 kept only the address, and whether something had been typed there.
    start = Step(do="open", value=place["url"], reached="by_hand")
    return Trail(id="0.1.0", steps=[start], fields="lost" if place["unsent"] else "")


@dataclass
class BlockSession:
    ctx: Context
    session: Session
    tab: Tab
    policy: OnInterrupt  # What becomes of a send whose outcome is unknown.
    actions: list[Action] = field(default_factory=list)  # The written ones.
    acts: bool = True  # It does more than read.
    on_refusal: OnRefusal = "fail"
    error_text: Target | None = None  # Where the check that follows finds the site's refusals.
    refusals: list[str] = field(default_factory=list)  # Those that it has gone on after.
    watches_sign_in: bool = False
    has_sent: bool = False
    is_redoing: bool = False
    late_check: Callable[[], Awaitable[None]] | None = None
    last_check: Callable[[], Awaitable[None]] | None = None  # If no further step acts.
    address: str = ""  # Its own `url`.
    reopened_result: bool = False  # The page is one that a send led to, opened a second time.
    distrusts_page: bool = False  # That did not show what it first had.
    files: list[File] = field(default_factory=list)
    proofs: list[Proof] = field(default_factory=list)
    last_clicked: str = ""
    errors: list[dict[str, Any]] = field(default_factory=list)  # From `error_code_mapping`.
    first_page: Page | None = None
    stray_page: Page | None = None  # Opened for a file that turned out to be a page.
    loads_at_start: int = 0
    began: datetime = field(default_factory=lambda: datetime.now(UTC))
    verdict: str | None = None  # The planner's last word.
    on_success: Callable[[], None] = lambda: None
    opened: bool = False  # Whether the block went to its own `url`.
    steps_done: int = 0  # Of its written actions.
    stays: bool = False  # It has waited for a person, and goes on from the page as it is.
    was_handed_back: bool = False  # That person has used the page.

    def __post_init__(self) -> None:
        self.first_trail = self.trail = _trail_before(self.ctx)
        saved = self.ctx.checkpoint
        self.checkpoint = Checkpoint.model_validate(saved) if saved else None

    @property
    def site(self) -> str:
        url, failure = self.tab.page.url, self.tab.last_failure
        return urlsplit(failure.url if failure and url.startswith("chrome-error:") else url).netloc

    @property
    def title(self) -> str:
        return title_of(self.ctx.data)

    async def go(self, url: str) -> None:
        await self.session.go(self.tab, web_address(url))

    def note(self, trail: Trail, *, is_on_page: bool = True) -> None:
        """Steps that are being redone are on the trail already."""
        if not self.is_redoing:
            self.trail = trail
            self.tab.trail_id = trail.id if is_on_page else ""

    def note_opened(self, url: str, reached: Reached = "afresh") -> None:
        self.tab.entries, self.tab.form_watch = [], None
        if url.startswith("http"):
            step = Step(do="open", path=self.ctx.path, value=url, reached=reached)
            self.note(self.trail.opened(step))

    def plan_of(self, count: int) -> str:
        """A digest of the first written actions, or nothing if a model may choose others."""
        if not self.actions and self.acts:
            return ""
        # What earlier blocks typed is sent too, unless this one opens a page of its own.
        typed = [] if self.address else self.first_trail.route()
        steps: list[Step | Action] = [
            *(it for it in typed if it.do in ENTERS),
            *self.actions[:count],
        ]
        return digest([self.address, *([str(it), to_text(it.value)] for it in steps)])

    async def save_checkpoint(self, point: Checkpoint | None) -> None:
        if point is not self.checkpoint:
            self.checkpoint = point
            value = point.model_dump(exclude_defaults=True) if point else None
            await self.ctx.save_checkpoint(value, in_doubt=bool(point and point.doubt))

    async def digests(self) -> tuple[str, str]:
        """Of all that the page shows, and of its fields."""
        found = [it for _, it in await self.tab.ask_frames("pageDigests")]
        return " ".join(it["look"] for it in found), " ".join(it["fields"] for it in found)

    async def save(self, caption: str = "", *, with_databases: bool = False) -> None:
        """Leave the session and the trail in the journal, and with a caption a screenshot."""
        if self.tab.pages and self.tab.trail_id == self.trail.id:
            with suppress(Error, FrozenError):
                look, fields = await self.digests()
                seen = {"url": self.tab.page.url, "look": look, "fields": fields}
                self.trail = self.trail.model_copy(update=seen)
        if self.trail.steps:
            self.ctx.carry(self.trail.as_json())
        saving = self.session.save(self.ctx, with_databases=with_databases)
        await (asyncio.gather(self.screenshot(caption), saving) if caption else saving)

    async def refuse_wall(self) -> None:
        for _, kind in await self.tab.ask_frames("wall"):
            raise WallError(kind)

    def check_loaded(self) -> None:
        """A click can lead to the browser's own error page."""
        failed = self.tab.last_failure
        if failed and self.tab.page.url.startswith("chrome-error:"):
            raise self.session.why_not_loaded(self.tab, failed.url, failed.failure or "")

    async def picture(self) -> bytes | None:
        """The page as a JPEG with secrets dotted out, or None if it cannot be had."""
        with suppress(Error, TimeoutError, BlockError):
            async with asyncio.timeout(SCREENSHOT_SECONDS), self.secrets_veiled():
                return await self.tab.page.screenshot(type="jpeg", quality=70, caret="initial")
        return None

    @asynccontextmanager
    async def secrets_veiled(self, *, for_print: bool = False) -> AsyncIterator[None]:
        veiling = (self._veil_secrets(frame, for_print) for frame in self.tab.frames())
        veiled = await asyncio.gather(*veiling)
        yield
        for frame in filter(None, veiled):
            await call(frame, "veil", [])

    async def _veil_secrets(self, frame: Frame, for_print: bool) -> Frame | None:
        texts = await call(frame, "veilableTexts", for_print) or []
        masked = self.ctx.secrets.mask(texts)
        if indexes := [index for index, text in enumerate(texts) if text != masked[index]]:
            await call(frame, "veil", indexes)
            return frame
        return None

    async def screenshot(self, caption: str, picture: bytes | None = None) -> None:
        if picture := picture or await self.picture():
            details = {"caption": caption, "url": self.tab.page.url}
            name = f"{self.ctx.data['label']}.jpg"
            await self.ctx.save_file(name, picture, "screenshot", details)
