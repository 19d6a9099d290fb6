"""A place that holds rows, such as a table. The row blocks are written against this alone."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, TypedDict

Row = dict[str, Any]
Choose = Callable[[list[Row]], list[Row]]
"""Gives some of the very rows that it is given."""


class Saved(TypedDict):
    added: int
    updated: int


class Rows(ABC):
    """One block's use of the place. A change must hold once, however often the block is begun,
    and a test run must change nothing."""

    @abstractmethod
    async def columns(self) -> list[str] | None:
        """None if the place is not there yet."""

    @abstractmethod
    async def read(self, holding: Sequence[str] = ()) -> list[Row]:
        """Its rows in order, each with every column. To save time, it may leave out those that
        lack one of the texts `holding`, whatever their case and spacing."""

    @abstractmethod
    async def save(self, rows: list[Row], key: list[str]) -> Saved:
        """Update the given columns of each row whose `key` is known, and add the others."""

    @abstractmethod
    async def delete(self, choose: Choose) -> int:
        """Delete the rows that `choose` picks, and count them."""
