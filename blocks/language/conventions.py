"""How the workflow at work reads a date or an amount that could be read two ways."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

DAY_FIRST: ContextVar[bool | None] = ContextVar("day_first", default=None)
DECIMAL: ContextVar[str | None] = ContextVar("decimal", default=None)


@contextmanager
def conventions(day_first: bool | None, decimal: str | None) -> Iterator[None]:
    """They hold in every task and thread that is started inside."""
    days, decimals = DAY_FIRST.set(day_first), DECIMAL.set(decimal)
    try:
        yield
    finally:
        DAY_FIRST.reset(days)
        DECIMAL.reset(decimals)
