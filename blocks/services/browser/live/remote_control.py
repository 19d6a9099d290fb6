"""Lets a person work the browser: each gesture from the line is carried out on the page."""

import asyncio
import base64
import mimetypes
import time
from contextlib import suppress
from typing import Any

from playwright.async_api import Error, FileChooser, FilePayload, Page

from blocks.errors import BlockError
from blocks.live_channel import Gesture
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.inpage import Element, GoneError
from blocks.services.browser.live.hits import Hit, under_pointer
from blocks.services.browser.live.screencast import in_order
from blocks.services.browser.tab import BrowserLostError

POLL_SECONDS = 0.015
RESTING_POLL_SECONDS = 0.06  # Once nothing has come for a few seconds.
IDLE_SECONDS = 15 * 60  # With the page open, and nobody at it.
STEP_MS = 10_000


class Driver:
    """Has a method for each kind of gesture that a person who takes over may make."""

    mode = "take_over"

    def __init__(self, browser: BlockSession) -> None:
        assert browser.session.cast is not None
        self.browser, self.tab, self.line = browser, browser.tab, browser.ctx.line
        self.cast = browser.session.cast
        self.is_finished = False
        self.pressed_at: tuple[float, float] | None = None
        self.menu: Element | None = None  # The drop-down list whose options are on offer.
        self.chooser: FileChooser | None = None
        self._heard: list[Page] = []
        self._pointer: tuple[Page, tuple[float, float]] | None = None

    async def drive(self) -> bool:
        """True once the person has finished, and False if they went away."""
        async with self.browser.session.lending:
            self.cast.lend(self.tab)
            self.cast.show(mode=self.mode)
            try:
                await self.begin()
                return await self._until_finished()
            finally:
                self.cast.lend(None)
                for page in self._heard:
                    page.remove_listener("filechooser", self._asked_for_file)

    async def _until_finished(self) -> bool:
        last_gesture = last_look = time.monotonic()
        while not self.is_finished:
            if not self.tab.pages:
                raise BrowserLostError
            gestures, now = await self.line.gestures(), time.monotonic()
            for gesture, following in zip(gestures, [*gestures[1:], None], strict=False):
                if not (following and gesture.do == following.do == "move"):
                    await self._guarded(gesture)
            await self._guarded(None)
            if gestures:
                last_gesture = time.monotonic()
                continue
            if now - last_look > 1:
                last_look = now
                if now - last_gesture > IDLE_SECONDS or not await self.line.control_request():
                    return False
            await asyncio.sleep(POLL_SECONDS if now - last_gesture < 5 else RESTING_POLL_SECONDS)
        return True

    async def _guarded(self, gesture: Gesture | None) -> None:
        try:
            if gesture is None:
                await self.look_around()
            elif carry_out := getattr(self, f"on_{gesture.do}", None):
                await carry_out(gesture)
        except (Error, GoneError):
            # The page moved on or closed. Playwright's message may repeat what was typed.
            return
        except BlockError as error:
            await self.say(str(error), "error")

    async def say(self, text: str, tone: str = "info") -> None:
        await self.tell(note=self.browser.ctx.secrets.mask(text), tone=tone)

    async def tell(self, **event: Any) -> None:
        await self.line.send("event", event)

    async def begin(self) -> None:
        await self.look_around()

    async def look_around(self) -> None:
        """Called between gestures, for what pages do by themselves."""
        for page in self.tab.pages:
            if page not in self._heard:
                self._heard.append(page)
                page.on("filechooser", self._asked_for_file)
        while self.tab.dialogs:
            await self.say(f'The page said "{self.tab.dialogs.pop(0)}", and got OK.')
        if self.tab.last_failure and self.tab.page.url.startswith("chrome-error:"):
            try:
                self.browser.check_loaded()
            finally:
                self.tab.last_failure = None

    def point_of(self, gesture: Gesture) -> tuple[float, float]:
        size = self.tab.page.viewport_size
        assert size is not None
        return gesture.x * size["width"], gesture.y * size["height"]

    async def on_move(self, gesture: Gesture) -> None:
        await self._move_to(self.point_of(gesture))

    async def _move_to(self, point: tuple[float, float]) -> None:
        """A move takes a frame's time, and the pointer is mostly there already."""
        if self._pointer != (self.tab.page, point):
            self._pointer = (self.tab.page, point)
            await self.tab.page.mouse.move(*point)

    async def on_down(self, gesture: Gesture) -> None:
        point = self.point_of(gesture)
        await self._move_to(point)
        hit = await under_pointer(self.tab.page, *point)
        # Chromium draws a list's options outside the page, where the picture does not show them.
        if hit and hit.element.facts["drops_down"]:
            self.menu = hit.element
            self.cast.show(menu={"at": [gesture.x, gesture.y], **await self.menu.call("menuOf")})
            return
        await self.before_press(hit, point)
        self.pressed_at = point
        await self.tab.page.mouse.down(click_count=gesture.number or 1)

    async def before_press(self, hit: Hit | None, point: tuple[float, float]) -> None:
        """The last moment at which the page is as the person saw it."""

    async def on_up(self, gesture: Gesture) -> None:
        if self.pressed_at:
            self.pressed_at = None
            await self._move_to(self.point_of(gesture))
            await self.tab.page.mouse.up(click_count=gesture.number or 1)

    async def on_right_click(self, gesture: Gesture) -> None:
        await self.tab.page.mouse.click(*self.point_of(gesture), button="right")

    async def on_wheel(self, gesture: Gesture) -> None:
        await self._move_to(self.point_of(gesture))
        await self.tab.page.mouse.wheel(*gesture.by)

    async def on_key(self, gesture: Gesture) -> None:
        await self.tab.page.keyboard.press(gesture.text)

    async def on_type(self, gesture: Gesture) -> None:
        await self.tab.page.keyboard.type(gesture.text)

    async def on_paste(self, gesture: Gesture) -> None:
        await self.tab.page.keyboard.insert_text(gesture.text)

    async def on_choose(self, gesture: Gesture) -> None:
        if menu := self.menu:
            await self.on_dismiss(gesture)
            handle = await menu.handle()
            await handle.select_option(index=gesture.number, force=True, timeout=STEP_MS)

    def _asked_for_file(self, chooser: FileChooser) -> None:
        self.chooser = chooser
        self.cast.show(wants_file=True)

    async def on_upload(self, gesture: Gesture) -> None:
        if chooser := self.chooser:
            await self.on_dismiss(gesture)
            kind = mimetypes.guess_type(gesture.text)[0] or "application/octet-stream"
            with suppress(ValueError):
                content = base64.b64decode(gesture.file)
                await chooser.set_files(
                    FilePayload(name=gesture.text, mimeType=kind, buffer=content)
                )

    async def on_dismiss(self, gesture: Gesture) -> None:
        self.menu = self.chooser = None
        self.cast.show(menu=None, wants_file=False)

    async def on_back(self, gesture: Gesture) -> None:
        await self.tab.page.go_back(wait_until="commit", timeout=STEP_MS)

    async def on_reload(self, gesture: Gesture) -> None:
        await self.tab.page.reload(wait_until="commit", timeout=STEP_MS)

    async def on_show_tab(self, gesture: Gesture) -> None:
        for page in in_order(self.tab)[gesture.number :][:1]:
            self.tab.bring_forward(page)
            await page.bring_to_front()

    async def on_close_tab(self, gesture: Gesture) -> None:
        if len(self.tab.pages) > 1:
            for page in in_order(self.tab)[gesture.number :][:1]:
                await self.tab.close_page(page)

    async def on_finish(self, gesture: Gesture) -> None:
        self.is_finished = True
