"""A place that holds rows, such as a table. The row blocks are written against this alone."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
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


@dataclass
class Grid:
    """A sheet's rows. Lines are numbered from 1, and the positions in a line from 0."""

    columns: dict[str, int] = field(default_factory=dict)
    rows: dict[int, Row] = field(default_factory=dict)  # By line.
    header: int = 1
    footer: int | None = None  # The first line below the rows that holds something else.

    @property
    def last_line(self) -> int:
        return max(self.rows, default=self.header)


@dataclass
class Changes:
    """What is to be done to a `Grid`. A cell is None, true or false, a number or a text."""

    new_columns: dict[int, str] = field(default_factory=dict)  # By position.
    updated: dict[int, dict[int, Any]] = field(default_factory=dict)  # By line, then position.
    added: list[dict[int, Any]] = field(default_factory=list)
    deleted: list[int] = field(default_factory=list)
    key: set[int] = field(default_factory=set)  # The positions that tell rows apart.

    def __bool__(self) -> bool:
        return bool(self.new_columns or self.updated or self.added or self.deleted)


class Sheet(ABC):
    """A spreadsheet at a connection. Blockwright matches keys, and has runs take turns."""

    name: str  # The file's name or id. Sheets that share it are changed one at a time.
    warnings: Sequence[str] = ()  # About the changes that were last prepared.

    @abstractmethod
    async def read(self) -> Grid | None:
        """None if it is not there, and saving would make it."""

    @abstractmethod
    async def prepare(self, changes: Changes) -> Callable[[], Awaitable[str]]:
        """Check the changes to what `read` last gave, and give the function that makes them.

        That returns a note for the log, or raises `OutcomeUnknownError` unless it is sure that
        nothing has changed."""
