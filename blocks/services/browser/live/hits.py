"""Finds what is under the pointer, or has the focus, through any frames."""

from contextlib import suppress
from dataclasses import dataclass

from playwright.async_api import Error, Page

from blocks.services.browser.inpage import Element, GoneError, call


@dataclass
class Hit:
    element: Element
    offset: tuple[float, float]  # Where its frame's corner is in the page.


async def under_pointer(page: Page, x: float, y: float) -> Hit | None:
    return await _innermost(page, (x, y))


async def in_focus(page: Page) -> Element | None:
    hit = await _innermost(page, None)
    return hit.element if hit else None


async def _innermost(page: Page, point: tuple[float, float] | None) -> Hit | None:
    frame, left, top = page.main_frame, 0.0, 0.0
    with suppress(GoneError, Error):
        while found := await call(frame, "hitAt", point and [point[0] - left, point[1] - top]):
            element = Element(frame, found)
            inner = found["corner"] and await (await element.handle()).content_frame()
            if not inner:
                return Hit(element, (left, top))
            frame, left, top = inner, left + found["corner"][0], top + found["corner"][1]
    return None
