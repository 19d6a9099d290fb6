"""Calls the scripts that run inside every page, and stands for the elements that they find."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from weakref import WeakSet

from playwright.async_api import ElementHandle, Error, Frame, Page

from blocks.errors import BlockError, OutcomeUnknownError

ANSWER_SECONDS = 15
MOVED_ON = re.compile(r"context was destroyed|detached|navigat|has been closed|find context", re.I)
CALL = "([name, ...given]) => window.__blockwright?.[name](...given)"
CALL_ON = """async ([name, number, ...given]) => {
  const element = window.__blockwright?.elementNumbered(number);
  if (!element?.isConnected) return null;
  return {value: await window.__blockwright[name](element, ...given)};
}"""


LOADING: "WeakSet[Page]" = WeakSet()


class FrozenError(OutcomeUnknownError):
    def __init__(self) -> None:
        super().__init__(
            f"The page froze: it did not answer for {ANSWER_SECONDS} seconds, and was closed.",
            hint="One of its scripts never ends, or the worker's machine is overloaded.",
        )


class GoneError(BlockError):
    """The page replaced an element between finding it and using it."""

    def __init__(self) -> None:
        super().__init__("The page kept replacing the control while it was being used.")


async def call(frame: Frame, name: str, *given: Any) -> Any:
    """The answer of a script's function, or None if the frame is between two documents."""
    return await _evaluate(frame, CALL, [name, *given])


async def _evaluate(frame: Frame, source: str, given: list[Any]) -> Any:
    try:
        async with asyncio.timeout(ANSWER_SECONDS if frame.parent_frame is None else 5):
            return await frame.evaluate(source, given)
    except TimeoutError:
        # A page does not answer while the next one is on its way.
        if frame.parent_frame is not None or frame.page in LOADING:
            return None
        with suppress(Error):
            await frame.page.close()
        raise FrozenError from None
    except Error as error:
        if MOVED_ON.search(error.message):
            return None
        raise


@dataclass
class Element:
    frame: Frame
    facts: dict[str, Any]  # What `describe` in the scripts says of it.

    @property
    def called(self) -> str:
        return str(self.facts["name"] or self.facts["beside"] or self.facts["placeholder"])

    @property
    def takes_typing(self) -> bool:
        return bool(self.facts["is_typed"] and not self.facts["is_read_only"])

    def __str__(self) -> str:
        called = self.called if len(self.called) <= 200 else ""
        return f'{self.facts["role"] or "text"} "{called}"' if called else str(self.facts["tag"])

    def is_same(self, other: "Element") -> bool:
        return (self.frame, self.facts["number"]) == (other.frame, other.facts["number"])

    async def call(self, name: str, *given: Any) -> Any:
        answer = await _evaluate(self.frame, CALL_ON, [name, self.facts["number"], *given])
        if answer is None:
            raise GoneError
        return answer.get("value")

    async def shown(self) -> str:
        """The text that a field or a widget shows itself."""
        return str((await self.call("shownValue"))["own"])

    async def handle(self, *, face: bool = False) -> ElementHandle:
        """With `face`, what a person would click: the label of a restyled checkbox."""
        source = """([number, face]) => {
          const element = window.__blockwright?.elementNumbered(number);
          return element && face ? window.__blockwright.faceOf(element) : element;
        }"""
        try:
            found = await self.frame.evaluate_handle(source, [self.facts["number"], face])
        except Error as error:
            raise GoneError from error
        if handle := found.as_element():
            return handle
        raise GoneError


async def element_numbered(frame: Frame, number: int) -> Element:
    return Element(frame, await Element(frame, {"number": number}).call("describe"))
