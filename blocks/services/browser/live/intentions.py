"""Works out which step a click or a key is. Typing and choosing take several to make one."""

import re
import time
from contextlib import suppress
from dataclasses import replace

from playwright.async_api import Frame

from blocks.live_channel import Gesture
from blocks.services.browser.inpage import Element, GoneError
from blocks.services.browser.live.aims import Aim
from blocks.services.browser.live.hits import in_focus
from blocks.services.browser.live.pickers import SHOWING_SECONDS, Picking
from blocks.services.browser.live.picks import Table
from blocks.services.browser.live.selectors import name_by_value, name_control, name_group
from blocks.services.browser.live.transcript import Transcript
from blocks.services.browser.targets import purpose_of

TYPING_PAUSE = 0.7  # Seconds after which typed text is reported, to be corrected if more follows.
MOVING_KEYS = ("Tab", "Arrow", "Page", "Home", "End")
SAVING_KEYS = re.compile(r"(Control|Meta|ControlOrMeta|Alt)\+(Enter|s)")
TAKING_KEYS = (",", ";", " ", "Enter", "Tab")  # They end a tag or a message.


async def meaning_of(element: Element) -> Element:
    """The control that a click or a key on the element is meant for."""
    return Element(element.frame, await element.call("meaning"))


class Intentions:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript, self.tab = transcript, transcript.driver.tab
        self.picking: Picking | None = None
        self.typing: Aim | None = None
        self._typed_in: dict[tuple[int, Frame, int], Aim] = {}  # By the page's load and the field.

    async def aim(self, element: Element, do: str) -> Aim:
        return (await self.aims(element, [do]))[do]

    async def aims(self, element: Element, verbs: list[str]) -> dict[str, Aim]:
        """Finding the table around an element is slow, so that is done once for all verbs."""
        table = await Table.around(element) if element.facts["may_be_in_row"] else None
        return {do: await self._aim_in(table, element, do) for do in verbs}

    async def _aim_in(self, table: Table | None, element: Element, do: str) -> Aim:
        row, rows = table.row() if table else None, self.transcript.rows
        if row and do in ("fill", "select") and row.key == element.facts["name"]:
            row = None  # Fields beside their labels line up like rows, but are a form.
        item, purpose = rows.given_item, purpose_of(do)
        own_row = table.row_named_in(item) if table and item and (row or do == "click") else None
        column = table.column if table else ""
        named = await name_control(self.tab, element, purpose, own_row or row, column)
        if own_row and named and named.target.get("row") == own_row.key:
            return Aim(element, do, named, None)
        if item and named and do == "click":
            by_value = await name_by_value(self.tab, element, item, named)
            if by_value:
                return Aim(element, do, by_value, None)
        if table and row and named and "row" in named.target and not rows.repeats:
            row.table, row.count = await table.target(self.tab), await table.count()
            if rows.row and rows.is_last_used(row):
                row = rows.row.model_copy(update={"values": rows.row.values | row.values})
            if row.table and row != rows.row:
                return Aim(element, do, named, row, place=(self.tab.page, self.tab.page.url))
        return Aim(element, do, named, None)

    async def aim_to_click(self, element: Element) -> Aim | None:
        facts = element.facts
        if (facts["takes_text"] and not facts["opens_choices"]) or facts["disabled"]:
            return None
        if facts["is_blank_space"]:
            return None
        if facts["tag"] == "select":  # A list that shows its options, which the click chooses.
            self.typing = await self.aim(element, "select")
            self.typing.value = self.typing.reported = await element.call("chosenIn")
            return None
        do = "click" if facts["ticked"] is None else "check"
        unticks = facts["ticked"] and "radio" not in facts["role"]
        aim = await self.aim(element, "uncheck" if unticks else do)
        if do == "check" and not facts["is_tick_box"]:
            aim.as_click = await self.aim(element, "click")
        if facts["role"] == "radio" and (group := await name_group(self.tab, element)):
            return Aim(element, "select", group, None, value=element.called)
        may_save = facts["role"] in ("button", "menuitem", "link", "") and not self.picking
        if may_save and not await element.call("leadsToPage"):
            aim.news_before = await self.transcript.notices.note_page()
        if facts["opener"]:
            opener = await meaning_of(Element(element.frame, facts["opener"]))
            aim.opener = (await self.aim(opener, "click")).named
        return aim

    async def aim_to_press(self, gesture: Gesture) -> Aim | None:
        """The step that this key is, if it does more than edit a field."""
        key = gesture.text if gesture.do == "key" else ""
        if not (focused := await in_focus(self.tab.page)):
            return None
        typing, place = self.typing, (focused.frame, focused.facts["number"])
        if typing and (typing.element.frame, typing.element.facts["number"]) == place:
            element = typing.element
        else:
            await self.turn_to(focused)
            element = await meaning_of(focused)
        facts = element.facts
        is_field = facts["takes_text"] or facts["tag"] == "select"
        is_edited = facts["is_multiline"] or facts["tag"] == "select" or facts["type"] == "number"
        acts = ("Escape",) if is_edited else ("Escape", "Enter", "ArrowDown", "ArrowUp")
        if key == "Escape" or (is_field and key in acts) or SAVING_KEYS.fullmatch(key):
            await self.turn_to(focused)
            may_save = key == "Enter" or SAVING_KEYS.fullmatch(key)
            before = await self.transcript.notices.note_page() if may_save else None
            return Aim(element, "press", None, None, value=key, news_before=before)
        if is_field:
            if self.typing is None:
                self.typing = await self.aim(element, "fill" if facts["takes_text"] else "select")
                reading = "readValue" if facts["takes_text"] else "chosenIn"
                self.typing.value = self.typing.reported = await element.call(reading)
                if facts["takes_text"]:
                    self._note_earlier_text(self.typing)
        elif facts["is_control"] and (key == "Enter" or gesture.text == " "):
            return await self.aim_to_click(element)
        elif facts["ticked"] is not None and key.startswith("Arrow"):
            await self.transcript.driver.say(
                "Arrow keys are not recorded here. Click the choice.", "warning"
            )
        elif gesture.text != " " and not any(word in key for word in MOVING_KEYS):
            # It may be a password that missed its field.
            await self.transcript.driver.say("Keys outside a field are not recorded.", "warning")
        return None

    def _note_earlier_text(self, typing: Aim) -> None:
        """What the person typed there before is no text of the record's own."""
        field = self.tab.loads, typing.element.frame, typing.element.facts["number"]
        before, self._typed_in[field] = self._typed_in.get(field), typing
        if before and before is self.transcript.last:  # This step will take that one's place.
            typing.earlier_text = before.earlier_text
        elif before is None or before.earlier_text:
            typing.earlier_text = typing.value

    async def note_key(self, gesture: Gesture) -> None:
        """The page has had the key."""
        if not (typing := self.typing):
            return
        before, typed = typing.value, "" if gesture.do == "key" else gesture.text
        try:
            typing.value = await typing.element.call(
                "readValue" if typing.do == "fill" else "chosenIn"
            )
        except GoneError:  # The last character sent the form.
            typing.value = f"{before}{typed}" if typing.do == "fill" else before
        typing.changed_at = time.monotonic()
        is_typed_over = typed.strip() and len(typing.value) < len(before) + len(typed.strip())
        if is_typed_over or len(typing.value) <= len(typing.earlier_text) // 2:
            typing.earlier_text = ""
        if typed.strip():
            typing.reported = None  # It is a step even if the field had that text already.
        if typing.do == "fill" and before and not typing.value and gesture.text in TAKING_KEYS:
            typing.value, self.typing = before, None
            await self._report_typing(typing)
            key = gesture.text.strip() or "Space"
            await self.record(Aim(typing.element, "press", None, None, value=key))

    async def report_paused_typing(self) -> None:
        typing = self.typing
        # A secret is stored only once it is complete.
        if typing and not typing.is_private and time.monotonic() - typing.changed_at > TYPING_PAUSE:
            await self._report_typing(typing)

    async def turn_to(self, element: Element | None) -> None:
        """The person goes on to this element, which may still be part of making one choice."""
        is_part = bool(element and self.picking and await self.picking.includes(element))
        await self.settle(keeps_picking=is_part)
        if element and not is_part:
            self.picking = await Picking.begin(self.tab, element, self.aims)
            if self.picking:
                await self.picking.includes(element)

    async def settle(self, *, keeps_picking: bool = False) -> None:
        """Report what is under way, before the person goes on to something else."""
        await self.transcript.report_confirmation()
        self.transcript.notices.watch(None)
        typing, self.typing = self.typing, None
        if typing:
            if typing.do == "select":
                with suppress(GoneError):
                    typing.value = await typing.element.call("chosenIn")
            await self._report_typing(typing)
        if not keeps_picking:
            picking, self.picking = self.picking, None
            for aim in picking.held if picking else ():
                await self.record(aim)
        await self.transcript.report_sign_in()

    async def _report_typing(self, aim: Aim) -> None:
        if aim.value != aim.reported:
            aim.reported = aim.value
            await self.record(aim)
            aim.row = None

    async def record(self, aim: Aim) -> None:
        picking = self.picking
        if aim.as_click and not (aim.named and await self._has_switched(aim)):
            aim = aim.as_click
        if picking is None or self.transcript.sign_in.covers(aim.element):
            return await self.transcript.write(aim)
        with suppress(GoneError):
            if choice := await picking.outcome(aim):
                picking.held.clear()
                return await self.transcript.write(await self._with_earlier_choices(choice))
        if picking.only_ends_moment():
            return None
        if picking.holds(aim) or await picking.has_opened_calendar(aim):
            return picking.held.append(replace(aim))
        return await self.transcript.write(aim)

    async def _has_switched(self, aim: Aim) -> bool:
        with suppress(GoneError):
            async for _ in self.tab.poll(SHOWING_SECONDS):
                if await aim.element.call("isTicked") == (aim.do == "check"):
                    return True
        return False

    async def _with_earlier_choices(self, choice: Aim) -> Aim:
        """A list that takes several options still shows the ones chosen before."""
        last = self.transcript.last
        if (
            choice.do == "select"
            and last
            and last.do == "select"
            and last.element.is_same(choice.element)
        ):
            if choice.empties_first:
                return replace(choice, named=last.named, row=None)
            await self.tab.settle()
            shown = await choice.element.call("choicesShown")
            earlier = last.value if isinstance(last.value, list) else [last.value]
            kept = [it for it in earlier if it in shown and it != choice.value]
            return replace(last, row=None, value=[*kept, choice.value])
        return choice
