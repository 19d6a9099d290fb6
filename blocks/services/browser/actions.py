"""Carries out actions on a page."""

import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any
from urllib.parse import urljoin

from playwright.async_api import Error

from blocks.errors import BlockError
from blocks.language.conditions import holds
from blocks.language.values import to_text
from blocks.services.browser import controls, targets
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.fields import Action, Verb
from blocks.services.browser.inpage import Element, GoneError, call
from blocks.services.browser.targets import NotFoundError, Purpose

PURPOSES: dict[str, Purpose] = {
    "fill": "fill",
    "select": "select",
    "check": "check",
    "uncheck": "check",
    "upload": "upload",
    "wait_for": "see",
    "scroll": "see",
}
ONLY_LOOK = ("hover", "wait_for", "goto", "scroll")
KEYS = {
    "ctrl": "Control", "cmd": "Meta", "esc": "Escape", "return": "Enter", "del": "Delete",
    "up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight",
    "pageup": "PageUp", "pagedown": "PageDown",
}  # fmt: skip
WAIT_FOR_SECONDS = 30
Finder = Callable[[], Awaitable[Element]]


def purpose_of(do: str) -> Purpose:
    return PURPOSES.get(do, "click")


async def follow(browser: BlockSession, actions: list[Action]) -> None:
    ctx = browser.ctx
    for action in actions:
        if action.when not in (None, "") and not holds(action.when, ctx.scope, ctx.scope.last):
            ctx.log(f"Skipped, as its condition is false: {action}")
            continue
        try:
            await perform(browser, action.do, _finder(browser, action), action.value)
        except NotFoundError:
            is_absent = (
                action.target
                and not (
                    await targets.look(browser.tab, action.target, purpose_of(action.do))
                ).count
            )
            if not (action.optional and is_absent):
                raise
            ctx.log(f"Skipped, as it is not on the page: {action}")
        else:
            ctx.log(str(action))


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


async def perform(browser: BlockSession, do: Verb, find: Finder | None, value: Any = None) -> None:
    """Find an element, act on it and let the page react. One that is replaced is found again."""
    tab = browser.tab
    for tries_left in reversed(range(4)):
        element = await find() if find else None
        if do not in ONLY_LOOK:
            await browser.about_to_change()
        try:
            await _apply(browser, do, element, value)
            break
        except GoneError:
            if not tries_left:
                raise
        except Error as error:
            if element and element.frame.is_detached() and do in ("click", "press") and tab.pages:
                break  # The click closed its own pop-up or frame.
            if not (tries_left and "not attached" in error.message):
                raise _in_plain_words(error, do, element) from error
    if do in ("click", "press"):
        browser.commits += 1
        browser.last_used = element.called if element else ""
    elif do not in ONLY_LOOK:
        tab.has_unsent_input = True
    await tab.settle(still_ms=80 if do != "fill" else 30)
    while tab.dialogs:
        browser.ctx.log(f'The page said "{tab.dialogs.pop(0)}", and got OK.')
    browser.check_loaded()


async def _apply(browser: BlockSession, do: Verb, element: Element | None, value: Any) -> None:
    text, page = to_text(value), browser.tab.page
    if do == "goto":
        await browser.go(urljoin(page.url, text) if text.startswith(("/", "?", "#", ".")) else text)
    elif do == "press":
        if element:
            await (await element.handle()).focus()
        await page.keyboard.press("+".join(map(_key, re.split(r"(?<=.)\+", text.strip()))))
    elif element is None:
        if not re.fullmatch(r"|up|down|top|bottom|-?\d+", text.lower()):
            raise BlockError(f'"{text}" is not up, down, top, bottom or a number of pixels.')
        await call(page.main_frame, "scrollPage", text.lower() or "down")
    elif do == "scroll":
        await (await element.handle()).scroll_into_view_if_needed()
    elif do == "hover":
        await controls.uncover(browser, element)
        await (await element.handle(face=True)).hover(timeout=targets.PATIENCE * 1000)
    elif do == "click":
        await controls.click(browser, element)
    elif do == "fill":
        await controls.fill(browser, element, text)
    elif do == "select":
        wanted = value if isinstance(value, list) else [value]
        await controls.select(browser, element, [to_text(option) for option in wanted])
    elif do == "upload":
        await controls.upload(browser, element, value)
    elif do in ("check", "uncheck"):
        is_no = value is not None and text.strip().lower() in ("false", "no", "0", "off", "")
        await controls.tick(browser, element, wanted=do == "check" and not is_no)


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
    return BlockError(f"Could not {do} {element or 'that'}: {reason}.")
