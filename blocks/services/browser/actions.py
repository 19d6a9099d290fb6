"""Carries out actions on a page, each with its proof."""

import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import urljoin

from playwright.async_api import Error

from blocks.errors import BlockError
from blocks.language.conditions import holds
from blocks.language.values import to_text
from blocks.secrets import PLACEHOLDER
from blocks.services.browser import controls, drafts, entries, proofs, sends, targets
from blocks.services.browser.block_session import BlockSession, web_address
from blocks.services.browser.doubts import doubt_about, doubt_about_value
from blocks.services.browser.fields import (
    ENTERS,
    ONLY_LOOK,
    Action,
    Target,
    Verb,
    target_from,
    verb_in_words,
)
from blocks.services.browser.inpage import Element, GoneError, call
from blocks.services.browser.proofs import Proof
from blocks.services.browser.tab import Entry
from blocks.services.browser.targets import ChoiceError, NotFoundError, purpose_of
from blocks.services.browser.trail import Step
from blocks.services.browser.values import is_yes

CLOSING_SECONDS = 2
KEYS = {
    "ctrl": "Control", "cmd": "Meta", "esc": "Escape", "return": "Enter", "del": "Delete",
    "up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight",
    "pageup": "PageUp", "pagedown": "PageDown",
}  # fmt: skip
WAIT_FOR_SECONDS = 30

Finder = Callable[[], Awaitable[Element]]


class SentAnewError(BlockError):
    """A step has sent something only when it was redone, as on a page that has nothing cached."""


async def follow(browser: BlockSession, actions: list[Action]) -> None:
    """Do a block's written actions, from the first that has not been done."""
    for action in actions[browser.steps_done :]:
        await follow_one(browser, action)
        browser.steps_done += 1


async def follow_one(browser: BlockSession, action: Action) -> None:
    ctx, do = browser.ctx, action.do
    if action.when not in (None, "") and not holds(action.when, ctx.scope, ctx.scope.last):
        return ctx.log(f"Skipped, as its condition is false: {action}")
    if do == "check" and "value" in action.model_fields_set and not is_yes(action.value):
        do = "uncheck"
    if PLACEHOLDER.search(action.answer or ""):
        raise BlockError("A secret cannot be the answer to a dialog.", retryable=False)
    target = action.target.model_dump(exclude_none=True) if action.target else None
    step = _step(browser, do, action.value).model_copy(
        update={"target": target, "dialog": action.dialog, "answer": action.answer}
    )
    step.appends = action.append and do == "fill"
    if action.harmless and do not in ENTERS:
        step.policy, step.is_harmless = "retry", True
    try:
        await _do(browser, step, _finder(browser, action), action.expect)
    except ChoiceError:
        value = action.value if do == "fill" else do == "check"
        return await follow_one(browser, action.model_copy(update={"do": "select", "value": value}))
    except NotFoundError as miss:
        if not (action.optional and action.target and miss.target is action.target):
            raise
        if (await targets.look(browser.tab, action.target, purpose_of(do))).count:
            raise
        return ctx.log(f"Skipped, as it is not on the page: {action}")
    return ctx.log(str(step))


def _finder(browser: BlockSession, action: Action) -> Finder | None:
    if action.target is None:
        return None
    seconds = action.wait_seconds
    if seconds is None and action.optional:
        seconds = 1
    elif seconds is None and action.do == "wait_for":
        seconds = WAIT_FOR_SECONDS
    purpose = purpose_of(action.do)
    return partial(
        targets.find, browser.tab, action.target, purpose, seconds, any_one=action.do == "wait_for"
    )


async def perform(
    browser: BlockSession, do: Verb, find: Finder | None, value: Any = None, dialog: str = "accept"
) -> None:
    """A step that is not written in the workflow: a model's, a learned one or a pager's."""
    if do == "check" and value is not None and not is_yes(value):
        do = "uncheck"
    await _do(browser, _step(browser, do, value).model_copy(update={"dialog": dialog}), find, None)


async def redo(browser: BlockSession, step: Step) -> None:
    """A step of the trail, to get its page back."""
    action = Action.model_validate({"do": step.do, "target": step.target, "value": step.value})
    had_sent, browser.has_sent = browser.has_sent, False
    await _do(browser, step, _finder(browser, action), None)
    if browser.has_sent and not step.outcome and step.policy != "retry":
        raise SentAnewError(
            f"While the page was being got back, this step sent something: {step}.",
            hint="It had not the first time. Check on the site what went through.",
            retryable=False,
        )
    browser.has_sent = browser.has_sent or had_sent


async def perform_unproven(
    browser: BlockSession, do: Verb, find: Finder, value: str | None = None
) -> None:
    """For signing in, which knows success from refusal by itself, and is never redone."""

    async def act(element: Element | None) -> None:
        assert element is not None
        if do != "fill":
            return await _act_or_explain(browser, Step(do=do, value=value), element)
        shows_it = await controls.fill(browser, element, value or "")
        with suppress(GoneError):  # A code's field may send itself.
            if shows_it and not await element.call(
                "readValue"
            ):  # It drops what comes without keys.
                await controls.fill(browser, element, value or "", by_keys=True)
        return None

    await _on_element(browser, do, find, act)
    await browser.tab.settle(still_ms=30 if do == "fill" else 80)
    _log_dialogs(browser)
    browser.check_loaded()


def _step(browser: BlockSession, do: Verb, value: Any) -> Step:
    return Step(do=do, path=browser.ctx.path, value=value, policy=browser.policy)


async def _do(
    browser: BlockSession, step: Step, find: Finder | None, expect: Target | None
) -> None:
    tab = browser.tab

    async def act(element: Element | None) -> None:
        if element and step.target is None:
            step.target = await _target_of(element)
        if step.do in ONLY_LOOK:
            await _look(browser, step, element)
            proofs.note(browser.proofs, Proof(step, "It was on the page." if element else "Done."))
            return
        await sends.check_late_writes(browser)
        if element and (doubt := await doubt_about(step.do, step.target or {}, element)):
            browser.ctx.warn(f"{step}: {doubt}")
        if element and step.do in ENTERS:
            with tab.lookups.of_a_step():
                await _enter(browser, step, element)
            return
        click = await sends.prepare(browser, step, element, expect)
        browser.last_clicked = click.called
        with tab.lookups.of_a_step():
            await sends.send(browser, step, click, partial(_act_or_explain, browser, step, element))

    if tab.entries and step.do not in (*ONLY_LOOK, *ENTERS):
        await tab.wait_out_delay("typing", "loading")
    if step.do not in ONLY_LOOK:
        await tab.wait_for_lookups(targets.PATIENCE)
    tab.accepts_dialogs, tab.answer = step.dialog == "accept", step.answer
    try:
        await _on_element(browser, step.do, find, act)
    finally:
        _log_dialogs(browser)
        tab.accepts_dialogs, tab.answer = True, None
    if expect and step.do in (*ONLY_LOOK, *ENTERS):
        await sends.await_expected(browser, step, expect)


async def _on_element(
    browser: BlockSession,
    do: str,
    find: Finder | None,
    act: Callable[[Element | None], Awaitable[None]],
) -> None:
    """An element that the page replaces before it is used is found again."""
    for tries_left in reversed(range(4)):
        element = await drafts.note_while(browser, find()) if find else None
        browser.tab.frame_in_use = element.frame if element else None
        await drafts.note(browser)
        settled = browser.checkpoint
        try:
            return await act(element)
        except (GoneError, Error) as error:
            if browser.checkpoint is not settled:  # It was used, and may have sent something.
                raise
            if isinstance(error, Error) and "not attached" not in error.message:
                raise _in_plain_words(error, do, element) from error
            if not tries_left and isinstance(error, GoneError):
                raise
            if not tries_left:
                raise GoneError from error
    return None


async def _target_of(element: Element) -> dict[str, Any]:
    """Its place and its words together, so that no other control can stand in for it."""
    facts = await element.call("fingerprint")
    parts = {"css": facts["path"], "name": facts["name"] if len(facts["name"]) < 200 else ""}
    if facts["in_table"]:
        parts["row"] = max(facts["cells"], key=len, default="")
    return {key: part for key, part in parts.items() if part.strip()}


async def _enter(browser: BlockSession, step: Step, element: Element) -> None:
    tab, entry = browser.tab, Entry(step, element)
    for earlier in (it.step for it in tab.entries if it.element.is_same(element)):
        if earlier.path == step.path and earlier.field != step.field and step.do == "fill":
            browser.ctx.warn(f"{earlier.field} and {step.field} led to the same field.")
    if step.do == "fill" and (doubt := await doubt_about_value(to_text(step.value), element)):
        browser.ctx.warn(f"{step}: {doubt}")
    await entries.before_another_value(browser, entry)
    tab.entries = [it for it in tab.entries if not it.element.is_same(element)]
    await entries.leave_last(browser)
    await tab.wait_for_lookups(targets.PATIENCE)
    if element.facts["role"] == "radio":
        entry.group = (await element.call("fingerprint"))["field_name"]
    await drafts.before_typing(browser, step)
    tab.traffic.begin_step(is_click=False)
    if browser.policy != "retry":  # A sign-in, for one, is better not done again.
        browser.ctx.leave_footprint("page")
    browser.note(browser.trail.then(step))
    proofs.note(browser.proofs, Proof(step, entry=entry))
    try:
        await entries.enter(browser, entry)
    finally:
        if tab.form_watch:
            tab.form_watch.typed_at = time.monotonic()
    tab.note_entry(entry)
    await sends.check_autosave(browser, step)
    browser.check_loaded()


async def _look(browser: BlockSession, step: Step, element: Element | None) -> None:
    text, tab = to_text(step.value), browser.tab
    if step.do == "goto":
        await sends.check_late_writes(browser)
        url = urljoin(tab.page.url, text) if text.startswith(("/", "?", "#", ".")) else text
        await browser.go(url)
        if not tab.downloads:
            browser.note_opened(web_address(url))
        return await sends.check_page(browser)
    if element is None:
        if not re.fullmatch(r"|up|down|top|bottom|-?\d+", text.lower()):
            raise BlockError(f'"{text}" is not up, down, top, bottom or a number of pixels.')
        await call(tab.page.main_frame, "scrollPage", text.lower() or "down")
    elif step.do == "scroll":
        await (await element.handle()).scroll_into_view_if_needed()
    elif step.do == "hover":
        await controls.uncover(browser, element)
        await (await element.handle(face=True)).hover(force=True)  # Its menu may open over it.
    browser.note(browser.trail.then(step))
    return await tab.settle()


async def _act_or_explain(browser: BlockSession, step: Step, element: Element | None) -> None:
    """A `BlockError` from here means that nothing was clicked."""
    try:
        await _act(browser, step, element)
    except Error as error:
        if element and await _has_closed(browser, element, error) and browser.tab.pages:
            return  # The click closed its own pop-up or frame.
        if "not attached" in error.message:
            raise GoneError from error
        has_acted = browser.tab.traffic.writes(browser.tab.page.url)
        if not has_acted:
            raise _in_plain_words(error, step.do, element) from error


async def _has_closed(browser: BlockSession, element: Element, error: Error) -> bool:
    """The click's error may come before the news that its window has closed."""
    async for _ in browser.tab.poll(CLOSING_SECONDS if "has been closed" in error.message else 0):
        if element.frame.is_detached() or element.frame.page.is_closed():
            return True
    return False


async def _act(browser: BlockSession, step: Step, element: Element | None) -> None:
    if step.do == "press":
        if element:
            await (await element.handle()).focus()
        keys = re.split(r"(?<=.)\+", to_text(step.value).strip())
        return await browser.tab.page.keyboard.press("+".join(map(_key, keys)))
    assert element is not None
    if step.do != "drag":
        return await controls.click(browser, element, step.do)
    try:
        onto = target_from(step.value)
    except ValueError:
        raise BlockError("Say what to drop it on, in value.", retryable=False) from None
    return await controls.drag(browser, element, await targets.find(browser.tab, onto, "see"))


def _log_dialogs(browser: BlockSession) -> None:
    tab = browser.tab
    while tab.unanswered:
        asked = tab.unanswered.pop(0)
        browser.ctx.warn(f'The page asked "{asked}", and the step has no answer to give it.')
    while tab.dialogs:
        said = tab.dialogs.pop(0)
        answer = "OK" if tab.accepts(said) or said in tab.alerts else "Cancel"
        browser.ctx.log(f'The page said "{said}", and got {answer}.')


def _key(name: str) -> str:
    name = name.strip()
    return name if len(name) == 1 else KEYS.get(name.lower(), name[:1].upper() + name[1:])


def _in_plain_words(error: Error, do: str, element: Element | None) -> Exception:
    """Playwright's own message is not passed on whole: its log repeats what was typed."""
    if "closed" in error.message or "crashed" in error.message:
        return error
    reasons = {
        "not enabled": "it stayed disabled",
        "intercepts pointer": "something else covers it",
        "not visible": "it is hidden",
        "not stable": "it keeps moving",
        "not editable": "it cannot be edited",
        "Malformed value": "it does not take that value",
        "Cannot type text": "it takes only a number",
        "Unknown key": "there is no such key (try Enter, Tab or Control+A)",
    }
    first_line = error.message.splitlines()[0].partition(": ")[2].rstrip(".")
    reason = next((words for mark, words in reasons.items() if mark in error.message), first_line)
    return BlockError(f"Could not {verb_in_words(do).lower()} {element or 'that'}: {reason}.")
