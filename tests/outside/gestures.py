"""Works the gallery's widgets with the mouse, for the recorder."""

import asyncio
import time
from datetime import time as clock

import pytest

from blocks.services.browser import clocks, targets
from blocks.services.browser.fields import Target
from blocks.services.browser.inpage import Element, call
from tests.support.engine import eventually


def in_browser(hand, asking):
    return asyncio.run_coroutine_threadsafe(asking, hand.engine.worker.loop).result()


def click_on(hand, element, across=60):
    async def box_of():
        handle = await element.handle(face=True)
        await handle.scroll_into_view_if_needed()
        return await handle.bounding_box()

    box, size = in_browser(hand, box_of()), element.frame.page.viewport_size
    x, y = (
        box["x"] + min(box["width"] / 2, across),
        box["y"] + min(box["height"] / 2, 16),
    )
    for do in ("down", "up"):
        hand.do(do, x=x / size["width"], y=y / size["height"], number=1)
    eventually(lambda: hand.carried_out == hand.made, 20)


async def what_is_seen_of(tab, action):
    """The test's eyes. What the recorder makes of a click there is its own affair."""
    field = await targets.find(
        tab, Target(words=action["target"]), targets.purpose_of(action["do"])
    )
    if field.facts["tag"] != "select":
        return field
    if stand_in := await field.call("standInFor"):
        return Element(field.frame, stand_in)
    return await targets.find(tab, Target(role="button", name=action["target"]), "click")


def choose(hand, field, option):
    def in_sight():
        time.sleep(1)  # For the answers to earlier keys, and for the list to come to rest.
        offer = in_browser(hand, field.call("optionsLike", option))
        found = offer["matches"] and Element(field.frame, offer["matches"][0])
        is_busy = hand.carried_out < hand.made or hand.driver.tab.is_busy(10)
        return found and not is_busy and not in_browser(hand, found.call("revealOption")) and found

    click_on(hand, eventually(lambda: in_sight() and in_sight(), 20))


def enter_date(hand, field, day):
    def calendar():
        time.sleep(0.7)
        return in_browser(hand, call(field.frame, "calendar", day))

    shown = calendar()
    if not shown and (button := in_browser(hand, field.call("calendarButton"))):
        click_on(hand, Element(field.frame, button))
        shown = calendar()
    if not shown:
        pytest.skip("It has no calendar.")
    click_on(hand, Element(field.frame, shown["day"]))
    if (shown := calendar()) and shown["confirm"]:
        click_on(hand, Element(field.frame, shown["confirm"]))


def click_what(hand, field, script, *given):
    """Clicks what the script sees in the field's pop-up, if anything."""
    time.sleep(0.7)
    seen = in_browser(hand, call(field.frame, script, *given))
    if facts := seen and (seen["day"] if script == "calendar" else seen):
        click_on(hand, Element(field.frame, facts))


def enter_time(hand, field, hour, minute):
    click_what(hand, field, "clockSwitch")
    parts = 0
    for part in clocks.PARTS:
        time.sleep(0.4)
        if not (found := in_browser(hand, call(field.frame, "clockPart", part, [hour, minute, 0]))):
            continue
        if "index" in found:
            pytest.skip("Its clock is made of the browser's own lists.")
        control, parts = Element(field.frame, found["control"]), parts + 1
        click_on(hand, control)
        if "text" in found or "example" in found:
            hand.do("key", text="ControlOrMeta+a")
            text = found.get("text") or clocks.written_like(found["example"], clock(hour, minute))
            hand.do("type", text=text)
            hand.do("key", text="Tab")
    if not parts:
        pytest.skip("Its clock has only arrows.")
