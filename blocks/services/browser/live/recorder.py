"""Reports what a person does in the browser as steps that a run can repeat.

Every gesture passes through here before the page gets it. So a target is checked against the page
as it was when the person chose, in all its frames, however quickly the click then leads away.
"""

import asyncio
import math
import time
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from playwright.async_api import Page

from blocks.live_channel import Gesture
from blocks.services.browser import downloads
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.inpage import Element, GoneError, call
from blocks.services.browser.live import steps
from blocks.services.browser.live.aims import Aim
from blocks.services.browser.live.hits import Hit, in_focus, under_pointer
from blocks.services.browser.live.notices import NoticeWatch
from blocks.services.browser.live.pickers import Picking
from blocks.services.browser.live.picks import Table, name_value
from blocks.services.browser.live.pointer import NO_TARGET, Pointer, address_to_open
from blocks.services.browser.live.selectors import Named, name_control, name_upload
from blocks.services.browser.live.sign_ins import SignInWatch
from blocks.services.browser.live.steps import Acted, Done, Row
from blocks.services.browser.targets import purpose_of

TYPING_PAUSE = 0.7  # Seconds after which typed text is reported, to be corrected if more follows.
REACTION_SECONDS = 0.3
LOOK_SECONDS = 0.3
DRAG_PIXELS = 12
MOVING_KEYS = ("Tab", "Arrow", "Page", "Home", "End")


class Recorder(Pointer):
    mode = "record"

    def __init__(self, browser: BlockSession) -> None:
        super().__init__(browser)
        self.sign_in = SignInWatch(browser)
        self.notices = NoticeWatch(self.tab)
        self.picking: Picking | None = None
        self.row_paths: set[str] = set()  # Of the pages seen since the last row was used.
        self.pressed: Aim | None = None
        self.typing: Aim | None = None
        self.last: Aim | None = None  # What the last step used.
        self.row: tuple[Row, Page, str] | None = None  # The last one used, and where it was.
        self.list_page: tuple[Page, str] | None = None  # While rows repeat and it is still open.
        self.outer_item = self.item
        self._said: set[str] = set()
        self._looked = 0.0

    async def begin(self) -> None:
        await super().begin()
        self._show_item()

    def _show_item(self) -> None:
        cells = self.item and (self.item.cells or self.item.values)
        self.cast.show(item=self.browser.ctx.secrets.mask(cells))

    async def say_once(self, text: str, tone: str = "warning") -> None:
        if text not in self._said:
            self._said.add(text)
            await self.say(text, tone)

    # The mouse

    async def before_press(self, hit: Hit | None) -> None:
        self.pressed = None
        await self._turn_to(hit.element if hit else None)
        if hit:
            self.pressed = await self._aim_to_click(await self._meaning(hit.element))
        if self.pressed and not self.pressed.element.facts["is_control"]:
            await call(self.pressed.element.frame, "awaitReaction")

    async def on_up(self, gesture: Gesture) -> None:
        aim, start, pages = self.pressed, self.pressed_at, len(self.tab.pages)
        self.pressed = None
        if aim and start and math.dist(start, self.point_of(gesture)) > DRAG_PIXELS:
            aim = await self._aim_to_drag(aim, gesture)
        elif aim and aim.do == "click" and gesture.number == 2:
            is_same = self.last and self.last.element.is_same(aim.element)
            aim = replace(aim, do="double_click", row=None if is_same else aim.row)
        try:
            await super().on_up(gesture)
        finally:  # The click may have closed its own pop-up.
            if aim and start:
                await self._released(aim, pages)

    async def _aim_to_drag(self, aim: Aim, gesture: Gesture) -> Aim:
        hit = await under_pointer(self.tab.page, *self.point_of(gesture))
        onto = hit and await self._meaning(hit.element)
        if onto and onto.is_same(aim.element) and aim.element.facts["is_control"]:
            return (
                aim if aim.element.facts["role"] in ("button", "link") else replace(aim, do="drag")
            )
        named = await name_control(self.tab, onto, "see") if onto else None
        is_named = named and not named.is_by_place and onto and not onto.is_same(aim.element)
        return replace(aim, do="drag", value=named.target if named and is_named else None)

    async def _released(self, aim: Aim, pages: int) -> None:
        facts = aim.element.facts
        is_choice = self.picking and self.picking.part and self.picking.part["is_in_popup"]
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
            await self._record(aim)

    async def on_right_click(self, gesture: Gesture) -> None:
        await self._settle()
        hit = await under_pointer(self.tab.page, *self.point_of(gesture))
        aim = await self._aim(await self._meaning(hit.element), "right_click") if hit else None
        await super().on_right_click(gesture)
        if aim:
            await self._record(aim)

    async def on_choose(self, gesture: Gesture) -> None:
        if self.menu:
            await self._settle()
            aim = await self._aim(await self._meaning(self.menu), "select")
            options = (await self.menu.call("menuOf"))["options"]
            await super().on_choose(gesture)
            for aim.value, _ in options[gesture.number :][:1]:
                await self._record(aim)

    async def on_upload(self, gesture: Gesture) -> None:
        aim = self.last if self.chooser else None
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
        aim = await self._aim_to_press(gesture)
        try:
            await getattr(super(), f"on_{gesture.do}")(gesture)
        finally:
            if aim:
                await self._record(aim)
        if typing := self.typing:
            reading = "chosenIn" if typing.do == "select" else "readValue"
            try:
                typing.value = await typing.element.call(reading)
            except GoneError:  # The last character sent the form.
                typed = "" if gesture.do == "key" else gesture.text
                typing.value = f"{typing.value}{typed}" if typing.do == "fill" else typing.value
            typing.changed_at = time.monotonic()

    async def _aim_to_press(self, gesture: Gesture) -> Aim | None:
        """The step that this key is, if it does more than edit a field."""
        key = gesture.text if gesture.do == "key" else ""
        if not (focused := await in_focus(self.tab.page)):
            return None
        typing, place = self.typing, (focused.frame, focused.facts["number"])
        if typing and (typing.element.frame, typing.element.facts["number"]) == place:
            element = typing.element
        else:
            await self._turn_to(focused)
            element = await self._meaning(focused)
        facts = element.facts
        is_field = facts["takes_text"] or facts["tag"] == "select"
        is_edited = facts["is_multiline"] or facts["tag"] == "select" or facts["type"] == "number"
        acts = ("Escape",) if is_edited else ("Escape", "Enter", "ArrowDown", "ArrowUp")
        if key == "Escape" or (is_field and key in acts):
            await self._turn_to(focused)
            before = await self.notices.note_page() if key == "Enter" else None
            return Aim(element, "press", None, None, value=key, news_before=before)
        if is_field:
            if self.typing is None:
                self.typing = await self._aim(element, "fill" if facts["takes_text"] else "select")
                reading = "readValue" if facts["takes_text"] else "chosenIn"
                self.typing.value = self.typing.reported = await element.call(reading)
        elif facts["is_control"] and (key == "Enter" or gesture.text == " "):
            return await self._aim_to_click(element)
        elif facts["ticked"] is not None and key.startswith("Arrow"):
            await self.say("Arrow keys are not recorded here. Click the choice.", "warning")
        elif gesture.text != " " and not any(word in key for word in MOVING_KEYS):
            # It may be a password that missed its field.
            await self.say("Keys outside a field are not recorded.", "warning")
        return None

    # The browser's own controls

    async def on_open(self, gesture: Gesture) -> None:
        await self._settle()
        await super().on_open(gesture)
        await self._withdraw_row()
        await self._step(steps.Opened(url=address_to_open(gesture.text)))

    async def on_back(self, gesture: Gesture) -> None:
        await self._settle()
        before = self.tab.page.url
        await super().on_back(gesture)
        url = self.tab.page.url
        is_back_at_list = self.item is not self.outer_item and self.row and url == self.row[2]
        if url.startswith("http") and url != before and not is_back_at_list:
            await self._step(steps.Opened(url=url))

    async def on_reload(self, gesture: Gesture) -> None:
        await self._settle()
        await super().on_reload(gesture)
        await self.say("Reloading is not recorded.", "warning")

    async def on_show_tab(self, gesture: Gesture) -> None:
        await self._settle()
        await super().on_show_tab(gesture)
        await self._explain_tabs()

    async def on_close_tab(self, gesture: Gesture) -> None:
        await self._settle()
        await super().on_close_tab(gesture)
        await self._explain_tabs()

    async def _explain_tabs(self) -> None:
        await self.say_once("Changing tabs is no step: a run looks in every tab, newest first.")

    async def on_repeat(self, gesture: Gesture) -> None:
        """With `number` 1, what follows is for every row; with 0, that is over."""
        await self._settle()
        if gesture.number and self.row:
            self.item, self.list_page = self.row[0], self.row[1:]
        else:
            self.item, self.list_page, self.row, self.last = self.outer_item, None, None, None
        self._show_item()
        await self.tell(repeats=self.list_page is not None)

    async def on_finish(self, gesture: Gesture) -> None:
        await self._settle()
        await self.tab.settle()
        await self.look_around()
        await self._settle()
        await self._step(None)
        await super().on_finish(gesture)

    async def pointed_at(self, element: Element) -> None:
        await self._settle()
        if self.pointing == "table":
            table, target = await self.table_at(element)
            heading, headers = table.facts["heading"], ", ".join(table.facts["headers"])
            await self._step(steps.ReadTable(table=target, heading=heading, columns=table.columns))
            await self.say(f"Read {len(table.rows)} rows of {headers}. A run reads all its pages.")
        else:
            value = await name_value(self.tab, element)
            await self._step(steps.ReadValue(name=value.name, target=value.named.target))
            await self.say(f"Read {value.name}: {value.text[:200]}")
            await self._mention_place(value.named)
        self.point("")

    # What pages do by themselves

    async def look_around(self) -> None:
        await super().look_around()
        now, typing = time.monotonic(), self.typing
        # A secret is stored only once it is complete.
        if typing and not typing.is_private and now - typing.changed_at > TYPING_PAUSE:
            await self._report_typing(typing)
        if now - self._looked > LOOK_SECONDS:
            self._looked = now
            await self._report_sign_in()
            await self._report_confirmation()
        await self._report_files()
        if self.row and self.item is self.outer_item:
            # The list, and the page that its row leads to.
            self.row_paths.add(urlsplit(self.tab.page.url).path)
            if len(self.row_paths - {"blank", ""}) > 2:
                await self._withdraw_row()
        if self.list_page and self.list_page[0].url != self.list_page[1]:
            self.list_page = None
            await self.report(steps.LeftList())

    async def _withdraw_row(self) -> None:
        if self.row and self.item is self.outer_item:
            self.row = None
            await self.report(steps.LeftRow())

    async def _report_confirmation(self) -> None:
        self.notices.entered.update(self.item.cells.values() if self.item else ())
        self.notices.entered.update(self.row[0].cells.values() if self.row else ())
        if words := await self.notices.confirmation():
            await self.report(steps.Saw(words=words))
            await self.say(f'A run will check that the page says "{words}".')

    async def _report_files(self) -> None:
        tab = self.tab
        is_shown = any(reply.url == tab.page.url for reply in tab.file_replies)
        if tab.downloads:
            download = tab.downloads.pop(0)
            name = download.suggested_filename
            await download.cancel()
            await tab.drop_blank_pop_ups()
        elif is_shown:
            try:  # As in a run, this takes the file and goes back to the page.
                await downloads.wait_for_file(self.browser, None, 5)
            finally:
                tab.file_replies.clear()
            name = self.browser.files.pop()["filename"]
        else:
            return
        tab.file_replies.clear()
        await self.report(steps.Downloaded())
        await self.say(f'"{name}" will be downloaded when the workflow runs.')

    async def _report_sign_in(self) -> None:
        if step := await self.sign_in.outcome():
            await self.report(step)
            stored = f'Your password is stored, encrypted, as the credential "{step.credential}".'
            await self.say(f"{stored} It is not in the workflow.")

    # Making steps

    async def _meaning(self, element: Element) -> Element:
        return Element(element.frame, await element.call("meaning"))

    async def _aim_to_click(self, element: Element) -> Aim | None:
        facts = element.facts
        if (facts["takes_text"] and not facts["opens_choices"]) or facts["disabled"]:
            return None
        if facts["tag"] in ("html", "body"):
            return None
        if facts["tag"] == "select":  # A list that shows its options, which the click chooses.
            self.typing = await self._aim(element, "select")
            self.typing.value = self.typing.reported = await element.call("chosenIn")
            return None
        do = "click" if facts["ticked"] is None else "check"
        unticks = facts["ticked"] and "radio" not in facts["role"]
        aim = await self._aim(element, "uncheck" if unticks else do)
        if facts["role"] in ("button", "menuitem", "link", "") and not self.picking:
            aim.news_before = await self.notices.note_page()
        if facts["opener"]:
            opener = Element(element.frame, facts["opener"])
            aim.opener = await name_control(self.tab, opener, "click")
        return aim

    async def _aim(self, element: Element, do: str) -> Aim:
        table = await Table.around(element) if element.facts["may_be_in_row"] else None
        row = table.row() if table else None
        named = await name_control(self.tab, element, purpose_of(do), row)
        if table and row and named and "row" in named.target and self.item is self.outer_item:
            row.table, row.count = await table.target(self.tab), await table.count()
            if row.table and (not self.row or row != self.row[0]):
                return Aim(element, do, named, row, place=(self.tab.page, self.tab.page.url))
        return Aim(element, do, named, None)

    async def _turn_to(self, element: Element | None) -> None:
        """The person goes on to this element, which may still be part of making one choice."""
        is_part = bool(element and self.picking and await self.picking.includes(element))
        await self._settle(keeps_picking=is_part)
        if element and not is_part:
            self.picking = await Picking.begin(self.tab, element)
            if self.picking:
                await self.picking.includes(element)

    async def _settle(self, *, keeps_picking: bool = False) -> None:
        """Report what is under way, before the person goes on to something else."""
        await self._report_confirmation()
        self.notices.watch(None)
        typing, self.typing = self.typing, None
        if typing:
            if typing.do == "select":
                with suppress(GoneError):
                    typing.value = await typing.element.call("chosenIn")
            await self._report_typing(typing)
        if not keeps_picking:
            picking, self.picking = self.picking, None
            for aim in picking.held if picking else ():
                await self._record(aim)
        await self._report_sign_in()

    async def _report_typing(self, aim: Aim) -> None:
        if aim.value != aim.reported:
            aim.reported = aim.value
            await self._record(aim)
            aim.row = None

    async def _record(self, aim: Aim) -> None:
        picking = self.picking
        if picking is None or self.sign_in.covers(aim.element):
            return await self._write(aim)
        with suppress(GoneError):
            if choice := await picking.outcome(aim):
                picking.held.clear()
                return await self._write(await self._with_earlier_choices(choice))
        if picking.holds_steps:
            return picking.held.append(replace(aim))
        return await self._write(aim)

    async def _with_earlier_choices(self, choice: Aim) -> Aim:
        """A list that takes several options still shows the ones chosen before."""
        last = self.last
        if (
            choice.do == "select"
            and last
            and last.do == "select"
            and last.element.is_same(choice.element)
        ):
            await self.tab.settle()
            shown = await choice.element.call("choicesShown")
            earlier = last.value if isinstance(last.value, list) else [last.value]
            kept = [it for it in earlier if it in shown and it != choice.value]
            return replace(choice, named=last.named, value=[*kept, choice.value])
        return choice

    async def _write(self, aim: Aim) -> None:
        element, facts = aim.element, aim.element.facts
        if facts["is_robot_check"]:
            await self.say_once("A CAPTCHA is not recorded: a run asks a person to pass it.")
        elif self.sign_in.covers(element):
            await self._note_sign_in(aim)
        elif aim.named or aim.do == "press":
            action = self._action(aim)
            if facts["is_secret"] and aim.do == "fill" and aim.value:
                action.value, action.secret = None, await self._keep_secret(aim)
            hover = [Done(do="hover", target=aim.opener.target)] if aim.opener else []
            is_open = self.last and self.last.named == aim.opener  # A click has opened the menu.
            await self._step(Acted(actions=[*([] if is_open else hover), action], row=aim.row))
            self.last = aim
            self.notices.watch(aim.news_before)
            if aim.do in ("fill", "select") and isinstance(action.value, str):
                self.notices.entered.add(action.value)
            if aim.row and aim.place:
                self.row, self.row_paths = (aim.row, *aim.place), {urlsplit(aim.place[1]).path}
            await self._mention_place(aim.named)
        else:
            await self.say(f"{NO_TARGET}, so it was not recorded.", "error")

    def _action(self, aim: Aim) -> Done:
        value = aim.value[0] if isinstance(aim.value, list) and len(aim.value) == 1 else aim.value
        target = aim.named.target if aim.named else None
        called = aim.element.called or (target or {}).get("words", "")
        if aim.do in ("fill", "select") and target and "words" in target:
            called = target["words"]
        is_choice = aim.element.facts["role"] in ("radio", "option") and "words" in (target or {})
        return Done(do=aim.do, target=target, value=value, called=called[:60], is_choice=is_choice)

    async def _note_sign_in(self, aim: Aim) -> None:
        if aim.do == "fill":
            self.sign_in.typed(aim.element, str(aim.value))
        elif aim.do == "click" or aim.value == "Enter":
            self.sign_in.sent()
        if aim.named or aim.do == "press":
            self.sign_in.hold(aim.element, Acted(actions=[self._action(aim)]))
        if aim.element.facts["sign_in"]["part"] == "code":
            advice = "unless you add the authenticator's key to the credential"
            await self.say_once(f"A run asks a person for this code, {advice}.")

    async def _keep_secret(self, aim: Aim) -> str:
        site, text = aim.element.facts["site"], str(aim.value)
        self.browser.ctx.secrets.protect(text)
        like = f"{aim.element.called[:60] or 'Secret'} on {site}"
        name = await self.line.keep_credential(like, [site], secret_value=text)
        await self.say(f'What you typed is stored, encrypted, as the secret "{name}".')
        return name

    async def _step(self, step: steps.Step | None) -> None:
        for each in (*await self.sign_in.went_elsewhere(), step):
            if each:
                await self.report(each)

    async def _mention_place(self, named: Named | None) -> None:
        if named and named.is_by_place:
            risk = "so check this step if the site changes"
            await self.say(f"That could only be recorded by its place, {risk}.", "warning")
