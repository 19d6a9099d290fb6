"""Which of a page's frames a person has in front of them."""

from contextlib import suppress

from playwright.async_api import Error, Frame

PLAIN = 2  # As `standingOf` in the scripts counts.


async def foremost(frames: list[Frame]) -> list[Frame]:
    """One in a dialog comes before the page, and the page before one that is hidden."""
    standings = {frame: await _standing_of(frame) for frame in frames}
    return [frame for frame in frames if standings[frame] == max(standings.values())]


async def _standing_of(frame: Frame) -> int:
    if frame.parent_frame is None:
        return PLAIN
    own = PLAIN
    with suppress(Error):
        box = await frame.frame_element()
        own = await box.evaluate("(it) => window.__blockwright.standingOf(it)")
    outer = await _standing_of(frame.parent_frame)
    return min(own, outer) if min(own, outer) < PLAIN else max(own, outer)
