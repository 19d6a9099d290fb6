"""The limits of one evaluation.

The clock is read between steps, so no single step may be slow. That is why sizes are checked
before the operations that could multiply them.
"""

import math
import sys
import time
from collections.abc import Callable, Iterator, Mapping, MappingView
from contextlib import contextmanager
from contextvars import ContextVar
from copy import deepcopy
from functools import cached_property
from typing import Any

from blocks.language.scope import MISSING, Scope

CPU_SECONDS = 1.0
UNTIMED_SECONDS = 0.001  # Most expressions take less time than reading the CPU clock does.
MAX_TEXT = 10_000_000
MAX_RANGE = 1_000_000
MAX_INTEGER_BITS = 14_000  # About the 4,300 digits that Python will print.
MAX_WEIGHT = 60_000_000  # Characters in a list or object, with 8 added per value.
MAX_ALLOCATED = 200_000_000  # Bytes made along the way, roughly.
CONTAINERS = (list, tuple, dict, set, MappingView)


class ExpressionError(Exception):
    """An expression or template that cannot be read or evaluated, in its author's words."""


class BadSyntaxError(ExpressionError):
    pass


class LimitError(ExpressionError):
    pass


class SlowError(BaseException):
    """The time that `briefly` allowed is up. It is no fault, so nothing on its way may catch it."""


_give_up_at: ContextVar[float] = ContextVar("give_up_at", default=math.inf)


@contextmanager
def briefly(seconds: float) -> Iterator[None]:
    token = _give_up_at.set(time.monotonic() + seconds)
    try:
        yield
    finally:
        _give_up_at.reset(token)


class Evaluation:
    """One run of an expression: where it finds names, and how much it has used."""

    def __init__(
        self, scope: Scope, *, copies: bool = False, reveal: Callable[[Any], Any] | None = None
    ) -> None:
        self.scope, self.reveal = scope, reveal
        self._copies: dict[int, Any] | None = {} if copies else None
        self._look_again = min(time.monotonic() + UNTIMED_SECONDS, _give_up_at.get())
        self._allocated = 0
        self.dialects: dict[str, Any] = {}  # Those that it has registered with `csv`.
        self._weights: dict[int, tuple[int, Any]] = {}

    @cached_property
    def _cpu_start(self) -> float:
        return time.thread_time()

    def own(self, value: Any) -> Any:
        """A stored value, made safe to hand to this expression."""
        if value is MISSING:
            return value
        if self._copies is not None and isinstance(value, list | dict):
            value = deepcopy(value, self._copies)
        return self.reveal(value) if self.reveal else value

    def tick(self) -> None:
        # The wall clock is far cheaper to read, and CPU time cannot run ahead of it.
        if time.monotonic() > self._look_again:
            if time.monotonic() > _give_up_at.get():
                raise SlowError
            left = CPU_SECONDS - (time.thread_time() - self._cpu_start)
            if left <= 0:
                raise LimitError(
                    f"This took longer than the limit of {CPU_SECONDS:g} second. For heavy work, "
                    "use a list block or a code block."
                )
            self._look_again = min(time.monotonic() + left, _give_up_at.get())

    def made(self, value: Any) -> Any:
        """Count a new value, and give it back."""
        if isinstance(value, str):
            check_text(len(value))
            self.allocate(len(value))
        elif isinstance(value, list | tuple | dict | set):
            self.allocate(8 * len(value))
        elif isinstance(value, int):
            check_bits(value.bit_length())
        return value

    def allocate(self, size: int) -> None:
        self._allocated += size
        if self._allocated > MAX_ALLOCATED:
            raise LimitError("This makes too much data: the limit is about 200 MB.")

    def weigh(self, value: Any, *, timed: bool = True) -> int:
        """The size of `value` if it were printed. A list can hold one huge part many times."""
        if isinstance(value, str):
            return 8 + len(value)
        if not isinstance(value, CONTAINERS):
            if isinstance(value, range):
                return 16 * len(value)
            return 8 + (value.bit_length() // 3 if isinstance(value, int) else 0)
        if known := self._weights.get(id(value)):
            return known[0]
        weight = 8
        members: Any = (*value, *value.values()) if isinstance(value, Mapping) else value
        for count, member in enumerate(members):
            weight += 8 + len(member) if type(member) is str else self.weigh(member, timed=timed)
            if weight > MAX_WEIGHT:
                raise LimitError("This list or object is too large: the limit is about 60 MB.")
            if timed and not count % 4096:
                self.tick()
        self._weights[id(value)] = (weight, value)  # Keeping it alive keeps its id its own.
        return weight

    def forget_weights(self) -> None:
        self._weights.clear()

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """For loading a library, which happens once and is not the expression's doing."""
        used = time.thread_time() - self._cpu_start
        yield
        self._cpu_start = time.thread_time() - used

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Keep to the time limit inside a library's Python code."""
        before = sys.getprofile()
        sys.setprofile(lambda *_: self.tick())
        try:
            yield
        finally:
            sys.setprofile(before)


current: ContextVar[Evaluation] = ContextVar("evaluation")


def check_text(length: float) -> None:
    if length > MAX_TEXT:
        raise LimitError("This makes text that is too long: the limit is 10 MB.")


def check_count(count: float) -> None:
    if count > MAX_RANGE:
        raise LimitError(f"This makes too many items: the limit is {MAX_RANGE:,}.")


def check_bits(bits: float) -> None:
    if bits > MAX_INTEGER_BITS:
        raise LimitError("This makes a number that is too large: the limit is 4,200 digits.")
