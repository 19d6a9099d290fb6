"""Reports what a person does in the browser as steps that a run can repeat.

Every gesture passes through here before the page gets it. So a target is checked against the page
as it was when the person chose, in all its frames, however quickly the click then leads away.
"""

import asyncio
import math
import time
from contextlib import suppress
from dataclasses import replace

from playwright.async_api import Error

from blocks.live_channel import Gesture
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.inpage import Element, GoneError, call
from blocks.services.browser.live import steps
from blocks.services.browser.live.aims import Aim
from blocks.services.browser.live.hits import Hit, under_pointer
from blocks.services.browser.live.intentions import Intentions, meaning_of
from blocks.services.browser.live.picks import name_value
from blocks.services.browser.live.pointer import Pointer, address_to_open
from blocks.services.browser.live.selectors import name_control, name_upload
from blocks.services.browser.live.steps import Done
from blocks.services.browser.live.transcript import Transcript

REACTION_SECONDS = 0.3
LOOK_SECONDS = 0.3
OPENING_SECONDS = 1
MOST_LOOKS = 3
DRAG_PIXELS = 12


class Recorder(Pointer):
    mode = "record"

    def __init__(self, browser: BlockSession) -> None:
        super().__init__(browser)
        self.transcript = Transcript(self)
        self.intentions = Intentions(self.transcript)
        self.pressed: Aim | None = None
        self._looked = 0.0

    async def begin(self) -> None:
        await super().begin()
        self._show_item()

    def _show_item(self) -> None:
        cells = self.item and (self.item.cells or self.item.values)
        self.cast.show(item=self.browser.ctx.secrets.mask(cells))

    # The mouse

    async def on_down(self, gesture: Gesture) -> None:
        if self.intentions.picking:
            await self.tab.settle(OPENING_SECONDS)  # Its list may still be on its way.
        await super().on_down(gesture)

    async def before_press(self, hit: Hit | None, point: tuple[float, float]) -> None:
        """Naming a control takes time, in which a slow page may put another under the pointer."""
        for _ in range(MOST_LOOKS):
            await self._aim_at(hit)
            now = await under_pointer(self.tab.page, *point)
            if not (hit and now) or now.element.is_same(hit.element):
                return
            hit = now

    async def _aim_at(self, hit: Hit | None) -> None:
        self.pressed = None
        try:
            await self.intentions.turn_to(hit.element if hit else None)
            if hit:
                self.pressed = await self.intentions.aim_to_click(await meaning_of(hit.element))
        except Error:  # The page must still get the click.
            await self.say("That click was not recorded: the page could not be read.", "error")
        if self.pressed and not self.pressed.element.facts["is_control"]:
            await call(self.pressed.element.frame, "awaitReaction")

    async def on_up(self, gesture: Gesture) -> None:
        aim, start, pages = self.pressed, self.pressed_at, len(self.tab.pages)
        self.pressed = None
        if aim and start and math.dist(start, self.point_of(gesture)) > DRAG_PIXELS:
            aim = await self._aim_to_drag(aim, gesture)
        elif aim and aim.do == "click" and gesture.number == 2:
            is_same = self.transcript.last and self.transcript.last.element.is_same(aim.element)
            aim = replace(aim, do="double_click", row=None if is_same else aim.row)
        try:
            await super().on_up(gesture)
        finally:  # The click may have closed its own pop-up.
            if aim and start:
                await self._released(aim, pages)

    async def _aim_to_drag(self, aim: Aim, gesture: Gesture) -> Aim:
        hit = await under_pointer(self.tab.page, *self.point_of(gesture))
        onto = hit and await meaning_of(hit.element)
        if onto and onto.is_same(aim.element) and aim.element.facts["is_control"]:
            return (
                aim if aim.element.facts["role"] in ("button", "link") else replace(aim, do="drag")
            )
        named = await name_control(self.tab, onto, "see") if onto else None
        is_named = named and not named.is_by_place and onto and not onto.is_same(aim.element)
        return replace(aim, do="drag", value=named.target if named and is_named else None)

    async def _released(self, aim: Aim, pages: int) -> None:
        facts = aim.element.facts
        picking = self.intentions.picking
        is_choice = picking and picking.part and picking.part["is_in_popup"]
        if not (facts["is_control"] or facts["is_drawn"] or is_choice):
            await asyncio.sleep(REACTION_SECONDS)
            is_same = pages == len(self.tab.pages) and not self.tab.is_loading
            if is_same and await call(aim.element.frame, "hasReacted") is False:
                return
        is_lost = facts["is_drawn"] or (aim.do == "drag" and not aim.value)
        if is_lost and not facts["is_robot_check"]:
            what = "Sliders, drawings and drags onto something with no name"
            await self.say(f"{what} cannot be recorded.", "warning")
        else:
            await self.intentions.record(aim)

    async def on_right_click(self, gesture: Gesture) -> None:
        await self.intentions.settle()
        hit = await under_pointer(self.tab.page, *self.point_of(gesture))
        aim = (
            await self.intentions.aim(await meaning_of(hit.element), "right_click") if hit else None
        )
        await super().on_right_click(gesture)
        if aim:
            await self.intentions.record(aim)

    async def on_choose(self, gesture: Gesture) -> None:
        if self.menu:
            await self.intentions.settle()
            aim = await self.intentions.aim(await meaning_of(self.menu), "select")
            options = await self.menu.call("optionsOf")
            await super().on_choose(gesture)
            for option in options[gesture.number :][:1]:
                aim.value, aim.code = option["label"], option["value"]
                await self.intentions.record(aim)

    async def on_upload(self, gesture: Gesture) -> None:
        aim = self.transcript.last if self.chooser else None
        if aim and self.chooser:
            # A drop zone is better known by its caption than by "Browse", which others have too.
            with suppress(GoneError):
                aim.for_upload = await name_upload(self.tab, aim.element)
        await super().on_upload(gesture)
        if aim and aim.named:
            named = aim.for_upload or aim.named
            called = named.target.get("words") or aim.element.called
            action = Done(do="upload", target=named.target, value=gesture.text, called=called)
            await self.report(steps.Uploaded(action=action))
            if not self.item:
                await self.say("The workflow now asks for this file each time it is started.")

    # The keyboard

    async def on_type(self, gesture: Gesture) -> None:
        # A tab or a line break may move the focus, so what follows it is for another field.
        for character in gesture.text:
            await self._key(Gesture(do="type", text=character))

    async def on_paste(self, gesture: Gesture) -> None:
        await self._key(gesture)

    async def on_key(self, gesture: Gesture) -> None:
        await self._key(gesture)

    async def _key(self, gesture: Gesture) -> None:
        aim = await self.intentions.aim_to_press(gesture)
        try:
            await getattr(super(), f"on_{gesture.do}")(gesture)
        finally:
            if aim:
                await self.intentions.record(aim)
        await self.intentions.note_key(gesture)

    # The browser's own controls

    async def on_open(self, gesture: Gesture) -> None:
        await self.intentions.settle()
        await super().on_open(gesture)
        await self.transcript.rows.withdraw()
        await self.transcript.step(steps.Opened(url=address_to_open(gesture.text)))

    async def on_back(self, gesture: Gesture) -> None:
        await self.intentions.settle()
        before = self.tab.page.url
        await super().on_back(gesture)
        url = self.tab.page.url
        if url.startswith("http") and url != before and not self.transcript.rows.is_list(url):
            await self.transcript.step(steps.Opened(url=url))

    async def on_reload(self, gesture: Gesture) -> None:
        await self.intentions.settle()
        await super().on_reload(gesture)
        await self.say("Reloading is not recorded.", "warning")

    async def on_show_tab(self, gesture: Gesture) -> None:
        await self.intentions.settle()
        await super().on_show_tab(gesture)
        await self._explain_tabs()

    async def on_close_tab(self, gesture: Gesture) -> None:
        await self.intentions.settle()
        await super().on_close_tab(gesture)
        await self._explain_tabs()

    async def _explain_tabs(self) -> None:
        await self.transcript.say_once(
            "Changing tabs is no step: a run looks in every tab, newest first."
        )

    async def on_repeat(self, gesture: Gesture) -> None:
        """With `number` 1, what follows is for every row; with 0, that is over."""
        await self.intentions.settle()
        rows = self.transcript.rows
        if gesture.number and rows.row:
            rows.begin_repeating()
        else:
            rows.end_repeating()
            self.transcript.last = None
        self._show_item()
        await self.tell(repeats=rows.repeats)

    async def on_finish(self, gesture: Gesture) -> None:
        await self.intentions.settle()
        await self.tab.settle()
        await self.look_around()
        await self.intentions.settle()
        await self.transcript.step(None)
        await super().on_finish(gesture)

    async def pointed_at(self, element: Element) -> None:
        await self.intentions.settle()
        if self.pointing == "table":
            table, target = await self.table_at(element)
            heading, headers = table.facts["heading"], ", ".join(table.facts["headers"])
            await self.transcript.step(
                steps.ReadTable(table=target, heading=heading, columns=table.columns)
            )
            await self.say(f"Read {len(table.rows)} rows of {headers}. A run reads all its pages.")
            await self.transcript.mention_table_by_place(target)
        else:
            value = await name_value(self.tab, element, self.transcript.rows.given_item)
            await self.transcript.step(steps.ReadValue(name=value.name, target=value.named.target))
            await self.say(f"Read {value.name}: {value.text[:200]}")
            await self.transcript.mention_place(value.named)
        self.point("")

    # What pages do by themselves

    async def look_around(self) -> None:
        await super().look_around()
        while self.tab.unanswered:
            await self.say(
                f'The page asked "{self.tab.unanswered.pop(0)}", which cannot be answered here.'
                ' Write the answer into the step, under "If the page asks for a text".',
                "warning",
            )
        await self.intentions.report_paused_typing()
        if (now := time.monotonic()) - self._looked > LOOK_SECONDS:
            self._looked = now
            await self.transcript.report_sign_in()
            await self.transcript.report_confirmation()
        await self.transcript.report_files()
        await self.transcript.rows.look_around()
