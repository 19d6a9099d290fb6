"""Reports a recording's steps to the editor, with what the site did in answer to them."""

import re

from blocks.services.browser import downloads
from blocks.services.browser.live import steps
from blocks.services.browser.live.aims import Aim
from blocks.services.browser.live.following import columns_in, day_clicked, is_order_open
from blocks.services.browser.live.notices import NoticeWatch
from blocks.services.browser.live.pointer import NO_TARGET, Pointer
from blocks.services.browser.live.repeats import RowWatch
from blocks.services.browser.live.selectors import Named, shows_state
from blocks.services.browser.live.sign_ins import SignInWatch
from blocks.services.browser.live.steps import Acted, Done

NUMBER = re.compile(r"-?[\d.,]+")
FILE_NAME = re.compile(r"\S+\.(pdf|csv|xlsx?|docx?|zip|txt|xml|png|jpe?g)\b", re.I)


class Transcript:
    def __init__(self, driver: Pointer) -> None:
        self.driver, self.browser = driver, driver.browser
        self.sign_in = SignInWatch(driver.browser)
        self.notices = NoticeWatch(driver.tab)
        self.rows = RowWatch(driver)
        self.last: Aim | None = None  # What the last step used.
        self._said: set[str] = set()

    async def write(self, aim: Aim) -> None:
        element, facts = aim.element, aim.element.facts
        if aim.earlier_text and self._is_one_value(str(aim.value)):
            aim.earlier_text = ""
        if facts["is_robot_check"]:
            await self.say_once("A CAPTCHA is not recorded: a run asks a person to pass it.")
        elif self.sign_in.covers(element):
            await self._note_sign_in(aim)
        elif aim.named or aim.do == "press":
            action = self._action(aim)
            if facts["is_secret"] and aim.do == "fill" and aim.value:
                action.column = self._column_with(aim.value)
                action.is_fixed = self.driver.item is not None and action.column is None
                action.value, action.secret = None, await self._keep_secret(aim)
            hover = [Done(do="hover", target=aim.opener.target)] if aim.opener else []
            is_open = self.last and self.last.named == aim.opener  # A click has opened the menu.
            actions = [*([] if is_open else hover), action]
            if aim.empties_first:
                actions.insert(-1, action.model_copy(update={"value": "", "is_fixed": True}))
            is_same_row = bool(aim.row and self.rows.is_last_used(aim.row))
            await self.step(Acted(actions=actions, row=aim.row, is_same_row=is_same_row))
            self.last = aim
            self.notices.watch(aim.news_before)
            if aim.do in ("fill", "select") and isinstance(action.value, str):
                self.notices.entered.add(action.value)
            if aim.row and aim.place:
                self.rows.used(aim.row, aim.place)
                await self.mention_table_by_place(aim.row.table)
            await self.mention_place(aim.named)
            await self._mention_doubts(aim, action)
        else:
            await self.driver.say(f"{NO_TARGET}, so it was not recorded.", "error")

    def _is_one_value(self, text: str) -> bool:
        """A 2 that is typed after a field's 1 means 12, and not a 2 after any number."""
        return bool(NUMBER.fullmatch(text)) or self._column_with(text) is not None

    def _column_with(self, text: str) -> str | None:
        cells = self.driver.item.cells if self.driver.item else {}
        return next((column for column, cell in cells.items() if cell == text), None)

    async def step(self, step: steps.Step | None) -> None:
        await self.report_sign_in(has_gone_on=True)
        for each in (*await self.sign_in.went_elsewhere(), step):
            if each:
                await self.driver.report(each)

    def _action(self, aim: Aim) -> Done:
        value = aim.value[0] if isinstance(aim.value, list) and len(aim.value) == 1 else aim.value
        target = aim.named.target if aim.named else None
        called = aim.element.facts.get("plain_name") or aim.element.called
        called = called or (target or {}).get("words", "")
        if (
            (aim.do in ("fill", "select") or shows_state(aim.element))
            and target
            and "words" in target
        ):
            called = target["words"]
        is_choice = aim.element.facts["role"] in ("radio", "option") and "words" in (target or {})
        appends = aim.is_addition and not aim.is_private
        return Done(
            appends=appends,
            repeats_text=bool(aim.earlier_text) and not (appends or aim.is_private),
            do=aim.do,
            target=target,
            value=value.removeprefix(aim.earlier_text) if appends else value,
            called=called[:60],
            is_choice=is_choice and aim.do != "select",
            code=aim.code,
            is_picked_day=aim.is_picked_day,
            asked_format=aim.element.facts["date_format"],
            is_amount=aim.element.facts["is_amount"],
        )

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
        name = await self.driver.line.keep_credential(like, [site], secret_value=text)
        await self.driver.say(f'What you typed is stored, encrypted, as the secret "{name}".')
        return name

    async def _mention_doubts(self, aim: Aim, action: Done) -> None:
        """What holds for this item, and may not for the next."""
        item, row = self.rows.given_item, (action.target or {}).get("row")
        if aim.earlier_text and not action.appends and self.driver.item:
            await self.say_once(
                f"Every item's {action.called} will get this whole text, with what this one held."
                " To keep each one's own, only type at its end."
            )
        is_note = action.do == "fill" and aim.element.facts["is_multiline"]
        if is_note and self.rows.row and not (aim.earlier_text or action.appends):
            await self.say_once(
                f"Where a record's {action.called} has a text already, this step replaces it."
                ' To keep that, tick "Type after the text that is there" in the step.'
            )
        words = str((action.target or {}).get("words", ""))
        if self.driver.item and (name := _fixed_file_name(words, self.driver.item)):
            await self.say_once(
                f"Every item will look for the file “{name}”."
                " If theirs have other names, shorten the step's words."
            )
        if item is None:
            return
        if action.do == "click" and (column := day_clicked(words, item)):
            await self.driver.say(
                f"That is recorded as a click on “{words}”, and not as the date in {column}."
                " Undo it, and type the date or choose it in its lists.",
                "error",
            )
        if row and row not in item.cells.values() and not columns_in(row, item):
            await self.say_once(
                f"No value of this item names the row “{row}”, so every item will use that row."
            )
        if any(is_order_open(action, cell) for cell in item.cells.values()):
            await self.say_once(
                "This date's day and month are equal, so it does not show which comes first."
                " A run will use the field's calendar, or type dates like 2027-03-31."
                " If the site refuses that, record again with another row first."
            )

    async def mention_place(self, named: Named | None) -> None:
        if named and named.is_by_place:
            risk = "so check this step if the site changes"
            await self.driver.say(f"That could only be recorded by its place, {risk}.", "warning")

    async def mention_table_by_place(self, target: object) -> None:
        if isinstance(target, dict) and "nth" in target:
            await self.say_once(
                "That table has no title, so it is recorded by its place."
                " On a day when it is missing, a run may read the next one."
            )

    async def say_once(self, text: str, tone: str = "warning") -> None:
        if text not in self._said:
            self._said.add(text)
            await self.driver.say(text, tone)

    async def report_confirmation(self) -> None:
        for row in filter(None, (self.driver.item, self.rows.row)):
            self.notices.entered.update(row.cells.values())
        if words := await self.notices.confirmation():
            await self.driver.report(steps.Saw(words=words))
            await self.driver.say(f'A run will check that the page says "{words}".')

    async def report_files(self) -> None:
        tab = self.driver.tab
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
        await self.driver.report(steps.Downloaded())
        await self.driver.say(f'"{name}" will be downloaded when the workflow runs.')

    async def report_sign_in(self, *, has_gone_on: bool = False) -> None:
        if step := await self.sign_in.outcome(has_gone_on=has_gone_on):
            await self.driver.report(step)
            stored = f'Your password is stored, encrypted, as the credential "{step.credential}".'
            await self.driver.say(f"{stored} It is not in the workflow.")


def _fixed_file_name(words: str, item: steps.Row) -> str:
    name = FILE_NAME.search(words)
    return name[0] if name and not columns_in(words, item) else ""
