"""What the list blocks share: rows, their columns, and columns read as amounts or dates."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field

from blocks.base import Block
from blocks.errors import BlockError
from blocks.fields import Advanced, Control
from blocks.language.dates import NUMERIC, to_date
from blocks.language.numbers import AmbiguousError, to_number
from blocks.language.rules import LOOKS_LIKE_A_DATE, field_of, is_empty, key_of
from blocks.language.values import kind_of, to_text
from blocks.services.processes import run_apart

T = TypeVar("T")
Rows = Annotated[Any, Control("list")]
MANY_ROWS = 2000


class ListBlock(Block):
    items: Rows = Field(title="List")
    decimal: Annotated[Literal[".", ","] | None, Advanced()] = Field(
        None, title="Decimal mark", description="Settles amounts like 1.234."
    )
    day_first: Annotated[bool | None, Advanced()] = Field(
        None, title="Day comes first", description="Settles dates like 01/02/2026."
    )

    def amounts(self, values: list[Any]) -> list[Decimal | None]:
        """A column as numbers. Its other cells settle one that could be read two ways."""
        try:
            return _each(values, lambda value: to_number(value, self.decimal))
        except UnreadableError as error:
            if not error.is_ambiguous:
                raise
            readings = []
            for mark in ".,":
                with suppress(UnreadableError):
                    readings.append(_each(values, lambda value, mark=mark: to_number(value, mark)))
            if len(readings) != 1:
                raise
            return readings[0]

    def dates(self, values: list[Any]) -> list[date | None]:
        """A column as dates. A day above 12 anywhere in it says which comes first."""
        day_first = self.day_first
        if day_first is None:
            parts = [found for value in values if (found := NUMERIC.match(to_text(value).strip()))]
            days, months = (any(int(found[at]) > 12 for found in parts) for at in (1, 3))
            day_first = days if days != months else None
        return _each(values, lambda value: to_date(value, day_first))

    def comparable(self, values: list[Any], name: str) -> list[Any]:
        """A column as numbers, else as dates, else as text. Empty cells are None."""
        readers: list[Callable[[list[Any]], list[Any]]] = [self.amounts]
        if all(is_empty(v) or LOOKS_LIKE_A_DATE.search(to_text(v)[:80]) for v in values):
            readers.append(self.dates)
        for read in readers:
            try:
                return read(values)
            except UnreadableError as error:
                if error.is_ambiguous:
                    raise error.in_column(name) from None
        return [None if is_empty(value) else key_of(value) for value in values]


class UnreadableError(Exception):
    def __init__(self, index: int, cause: ValueError) -> None:
        self.index, self.cause = index, cause
        self.is_ambiguous = isinstance(cause, AmbiguousError)

    def in_column(self, name: str) -> BlockError:
        reason = str(self.cause)
        if isinstance(self.cause, AmbiguousError):
            reason = f"{self.cause.doubt} Set this block's {self.cause.setting}, or the workflow's."
        where = f'Row {self.index + 1}, "{name}"' if name else f"Item {self.index + 1}"
        return BlockError(f"{where}: {reason}", retryable=False)


def _each(values: list[Any], read: Callable[..., T]) -> list[T | None]:
    results: list[T | None] = []
    ambiguity = None
    for index, value in enumerate(values):
        try:
            results.append(None if is_empty(value) else read(value))
        except AmbiguousError as error:
            ambiguity = ambiguity or UnreadableError(index, error)
        except ValueError as error:
            raise UnreadableError(index, error) from None
    if ambiguity:
        raise ambiguity
    return results


def rows_of(value: Any, field: str = "items") -> list[Any]:
    if not isinstance(value, list):
        raise BlockError(
            f"{field} must be a list, but it is {kind_of(value)}.",
            hint="Pick a list, such as the rows of a table.",
            retryable=False,
        )
    return value


def column(rows: list[Any], name: str | None) -> list[Any]:
    """A field of every row. Some rows may lack it, but not all of them."""
    values, lacking = [], []
    for row in rows:
        try:
            values.append(field_of(row, name))
        except BlockError as error:
            values.append(None)
            lacking.append(error)
    if lacking and len(lacking) == len(rows) - rows.count(None):
        raise lacking[0]
    return values


def keys_of(rows: list[Any], names: list[str]) -> list[tuple[str, ...]]:
    return list(zip(*(map(key_of, column(rows, name)) for name in names), strict=True))


async def worked_out(work: Callable[[], T], size: int) -> T:
    """Long lists are worked on in a process, so that other runs go on and a timeout stops it."""
    return await run_apart(work) if size > MANY_ROWS else work()
