"""Works a page's controls as a person would, also those that sites build from scripts."""

import asyncio
import re
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from playwright.async_api import TimeoutError as PlaywrightTimeoutError

from blocks.context import Context, File, Resource
from blocks.errors import BlockError
from blocks.secrets import PLACEHOLDER
from blocks.services.browser import targets
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.inpage import Element, GoneError, call, element_numbered
from blocks.services.browser.native_formats import in_format
from blocks.services.files import files_in, flat_name

CODE_PERIOD, CODE_MARGIN = 30, 3  # Seconds that a code lasts, and that it needs to get there.
FADING_SECONDS = 1
TAKING_SECONDS = 1.5


class CoveredError(BlockError):
    """Something has stayed over a control."""


class UnderDialogError(GoneError):
    """A dialog has come up since the control was found, and may have the one that is meant."""

    def __init__(self, element: Element) -> None:
        super().__init__()
        self.args = (f"The {element} is covered by a dialog. Add a step that closes it.",)


def _patience_ms() -> float:
    return targets.PATIENCE * 1000


async def uncover(browser: BlockSession, element: Element) -> bool:
    """Wait until nothing lies over the element. True if only a part of its own widget does."""
    dismissals = 0
    async for _ in browser.tab.poll(targets.PATIENCE):
        cover = await element.call("coverOf", element.called)
        if cover is None and element.frame.parent_frame is None:
            return False
        if cover and cover["own"]:
            return True
        if cover and cover["has_twin"]:
            raise UnderDialogError(element)
        if cover and cover["clear_point"]:
            await element.frame.page.mouse.move(*cover["clear_point"])
        if cover and cover["is_left_open"] and dismissals < 2:
            await _put_away(browser, element, by_key=dismissals > 0)
            dismissals += 1
        for frame, facts in await browser.tab.ask_frames("consent"):
            button = Element(frame, facts)
            if (frame, facts["number"]) != (element.frame, element.facts["number"]):
                await (await button.handle()).click(timeout=_patience_ms(), no_wait_after=True)
                browser.ctx.log(f"Put a cookie banner away with {button}.")
                await browser.tab.settle()
        if cover is None:
            return False
    what = f'"{cover["text"]}"' if cover["text"] else "something else"
    raise CoveredError(
        f"The {element} is covered by {what}.", hint="Add a step before this one that closes it."
    )


async def _put_away(browser: BlockSession, element: Element, *, by_key: bool) -> None:
    """A calendar or a list that was left open. Escape comes last: it may close a dialog too."""
    if by_key:
        await element.frame.page.keyboard.press("Escape")
    else:
        await call(element.frame, "clickOnNothing")
    async for _ in browser.tab.poll(FADING_SECONDS):
        if await element.call("coverOf") is None:
            break


async def note_what_shows(browser: BlockSession, field: Element) -> None:
    """Its dialog must have come in first, or all of that would pass for what the field opens."""
    async for _ in browser.tab.poll(FADING_SECONDS):
        if not await field.call("isComingIn"):
            break
    await call(field.frame, "noteWhatShows")


async def click(browser: BlockSession, element: Element, do: str = "click") -> None:
    if do == "click" and await _click_if_steady(browser, element):
        return
    position, is_under_own = None, False
    try:
        is_under_own = await uncover(browser, element)
    except CoveredError:
        if not (position := await element.call("uncoveredPoint")):
            raise
    handle = await element.handle(face=True)
    await element.call("guardPress", is_under_own)
    try:
        # The tab waits for what follows: a timeout here would hide that it was clicked.
        await handle.click(
            timeout=_patience_ms(),
            no_wait_after=True,
            force=is_under_own,
            position=position,
            button="right" if do == "right_click" else "left",
            click_count=2 if do == "double_click" else 1,
        )
    finally:
        was_held_back = await call(element.frame, "endGuard")
    if was_held_back:
        is_plain = do == "click" and element.frame.parent_frame is None
        await _click_copy(element, await call(element.frame, "placeOfCopy") if is_plain else None)


async def _click_copy(element: Element, point: list[float] | None) -> None:
    """A row may be drawn anew whenever the pointer comes, so that only its place lasts."""
    if not (point and await call(element.frame, "guardCopy")):
        raise GoneError
    await element.frame.page.mouse.click(point[0], point[1])
    if await call(element.frame, "endGuard"):
        raise GoneError


async def _click_if_steady(browser: BlockSession, element: Element) -> bool:
    """Playwright watches a control for some frames first, which a page at rest does not need."""
    if element.frame.parent_frame or browser.tab.is_busy(targets.PATIENCE):
        return False
    if not (point := await element.call("steadyPoint", False)):
        return False
    mouse = element.frame.page.mouse
    await mouse.move(*point)
    try:  # The pointer may bring up something else.
        if await element.call("steadyPoint", True) != point:
            return False
    except GoneError:
        await _click_copy(element, point)
        return True
    await mouse.click(*point)
    return True


async def drag(browser: BlockSession, element: Element, onto: Element) -> None:
    """In small moves, since scripts only begin to drag after the pointer has gone some way."""
    mouse, source, goal = element.frame.page.mouse, await element.handle(), await onto.handle()
    await uncover(browser, element)
    await source.hover(timeout=_patience_ms())
    await mouse.down()
    try:
        await goal.scroll_into_view_if_needed(timeout=_patience_ms())
        if not (box := await goal.bounding_box()):
            raise BlockError(f"The {onto} is not visible, so nothing can be dropped on it.")
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        await mouse.move(x - 2, y - 2, steps=12)
        await mouse.move(x, y, steps=2)
    finally:
        await mouse.up()


async def tick(browser: BlockSession, element: Element, *, wanted: bool) -> None:
    if await element.call("isTicked") == wanted:
        return
    is_restyled = element.facts["type"] and not await element.call("showsItself")
    await (element.call("clickFace") if is_restyled else click(browser, element))
    if await _becomes(browser, element, ticked=wanted):
        return
    if is_restyled:
        await (await element.handle()).dispatch_event("click")
        if await _becomes(browser, element, ticked=wanted):
            return
    state = "ticked" if wanted else "unticked"
    raise BlockError(f"The {element} was clicked, but did not become {state}.")


async def _becomes(browser: BlockSession, element: Element, *, ticked: bool) -> bool:
    async for _ in browser.tab.poll(2):
        if await element.call("isTicked") == ticked:
            return True
    return False


def ways_to_type(text: str, kind: str) -> list[tuple[str, bool]]:
    """Each is a spelling, and whether it goes in key by key. Masks and amount fields want keys."""
    ways = [(text, False)]
    if (
        kind not in ("date", "time", "month", "datetime-local", "range", "color")
        and len(text) <= 500
    ):
        ways.append((text, True))
    if kind != "number" and re.fullmatch(r"-?\d+[.,](\d{1,2}|\d{4,})", text):
        ways.append((text.translate(str.maketrans(".,", ",.")), True))
    return ways


async def fill(
    browser: BlockSession, element: Element, text: str, *, by_keys: bool = False
) -> bool:
    """Type text, and say whether the field should now show it: a one-time code may not.

    Secrets replace their placeholders here, and only on their own sites.
    """
    is_plain = text and not (by_keys or PLACEHOLDER.search(text))
    if is_plain and element.facts["tag"] == "textarea" and await element.call("focusEditorProxy"):
        await element.frame.page.keyboard.press("ControlOrMeta+A")
        await element.frame.page.keyboard.insert_text(text)
        return True
    if is_plain and await element.call("beginTyping"):
        # What Playwright's `fill` does, in a fraction of its trips to the page.
        await element.frame.page.keyboard.insert_text(text)
        await _release_key(element)
        return True
    is_code = text.endswith("_totp")
    if is_code and (left := -time.time() % CODE_PERIOD) < CODE_MARGIN:
        await asyncio.sleep(left)
    origin = await element.call("pageOrigin") if PLACEHOLDER.search(text) else ""
    real = browser.ctx.secrets.reveal_on(origin, text)
    boxes = await element.call("codeBoxes") if 4 <= len(real) <= 12 else []
    if boxes and len(boxes) == len(real):
        for number, character in zip(boxes, real, strict=True):
            box = await element_numbered(element.frame, number)
            await _type(browser, box, character, is_secret=real != text, by_keys=True)
        return False
    typed = in_format(real, element.facts["type"])
    await _type(browser, element, typed, is_secret=real != text, by_keys=by_keys)
    return not is_code


async def _unlocks(browser: BlockSession, element: Element) -> bool:
    """Some fields unlock on focus, or once their form has loaded. One with a picker need not."""
    async for _ in browser.tab.poll(targets.PATIENCE):
        await (await element.handle()).focus()
        if not (await element.call("describe"))["is_read_only"]:
            await browser.tab.settle(still_ms=30)
            return True
        if await element.call("isPicker"):
            return False
    raise BlockError(f"The {element} is read-only.")


async def _type(
    browser: BlockSession, element: Element, text: str, *, is_secret: bool, by_keys: bool
) -> None:
    handle = await element.handle()
    if is_secret:
        await element.call("conceal")
    if await handle.get_attribute("readonly") is not None and not await _unlocks(browser, element):
        await element.call("assign", text)
        if not await element.call("isSentWithForm"):
            browser.ctx.warn(
                f"The {element} takes no typing, and no picker opened. Its text was set directly,"
                " which the site may not notice."
            )
        return
    if not by_keys:
        await handle.fill(text, timeout=_patience_ms())
        await _release_key(element)
        return
    await type_keys(element, text)


async def _release_key(element: Element) -> None:
    with suppress(GoneError):  # The text is in, and the page has drawn the field anew.
        await element.call("releaseKey")


async def type_keys(element: Element, text: str) -> None:
    """Scripts that keep a field's value for themselves follow only keys, also to empty it."""
    keyboard = element.frame.page.keyboard
    await (await element.handle()).focus()
    if await element.call("readValue"):  # In an empty search box, the key would undo a choice.
        await keyboard.press("ControlOrMeta+A")
        await keyboard.press("Backspace")
    await keyboard.type(text if element.facts["tag"] != "input" else " ".join(text.splitlines()))


class Uploads(Resource):
    """Playwright takes large files only by path, and Chromium reads them when a form is sent."""

    def __init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="blockwright-uploads-")

    async def path_of(self, ctx: Context, file: File) -> Path:
        path = Path(mkdtemp(dir=self._folder.name), flat_name(file))
        await asyncio.to_thread(path.write_bytes, await ctx.read_file(file))
        return path

    async def close(self) -> None:
        self._folder.cleanup()


async def upload(browser: BlockSession, element: Element, value: Any) -> None:
    ctx = browser.ctx
    paths = [await ctx.resource(Uploads).path_of(ctx, file) for file in await files_in(ctx, value)]
    if not paths:
        raise BlockError(f"There is no file to give to the {element}.", retryable=False)
    before = await browser.digests()
    await _give_files(browser, element, paths)
    async for spent in browser.tab.poll(targets.PATIENCE / 2):
        await browser.tab.settle()
        try:
            state = await element.call("uploadState", paths[0].name)
        except GoneError:
            return
        if state["is_shown"] or browser.tab.traffic.writes(browser.tab.page.url):
            return
        # A script may take a moment to fetch the files from its input.
        is_late = spent > min(TAKING_SECONDS, targets.PATIENCE / 4)
        if is_late and (state["is_held"] or await browser.digests() != before):
            return
    raise BlockError(f'The {element} shows no sign of "{paths[0].name}".', retryable=False)


async def _give_files(browser: BlockSession, element: Element, paths: list[Path]) -> None:
    if element.facts["type"] == "file":
        await (await element.handle()).set_input_files(paths)
        return
    try:
        async with element.frame.page.expect_file_chooser(timeout=_patience_ms()) as chooser:
            await click(browser, element)
    except PlaywrightTimeoutError:
        raise BlockError(f"Clicking the {element} did not ask for a file.") from None
    await (await chooser.value).set_files(paths)
