"""What a trigger type is made from. It only looks; Blockwright starts one run for each item."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal

from blocks.connections import C
from blocks.context import File, T
from blocks.fields import Model


@dataclass(frozen=True)
class TriggerSpec:
    type: str  # Stored triggers hold this, so it never changes.
    name: str  # Like "A new file".
    icon: str  # The name of a Lucide icon.
    position: int = 50
    gives: Literal["file", "json"] = "json"  # The type of parameter that an item fills.


@dataclass(frozen=True)
class Arrival:
    """One item. An `id` that was given before starts nothing, so a poll may repeat itself.
    It should not hold the place's name: then the item is still known after an edit."""

    id: str
    title: str
    data: Any = None


@dataclass(frozen=True)
class Poll:
    items: list[Arrival] = field(default_factory=list)  # Oldest first.
    cursor: Any = None  # JSON for the next poll. It is saved once every item has its run.
    more: bool = False  # Poll again at once, for the next part of a backlog.


class TriggerContext(ABC):
    skips_existing: bool
    """This poll only finds out what is there already: its items start nothing, now or later.
    A trigger whose cursor says as much need not list them."""

    @abstractmethod
    async def connection(self, name: str | None, offer: type[C]) -> C: ...

    @abstractmethod
    async def unseen(self, ids: Iterable[str]) -> set[str]:
        """Those that no earlier poll has given."""

    @abstractmethod
    async def keep_open(self, resource: AbstractAsyncContextManager[T]) -> T:
        """Enter it until this look ends, so that `poll` and each `value` share one sign-in."""

    @abstractmethod
    async def table_rows(self, name: str, after: int, limit: int) -> dict[int, dict[str, Any]]:
        """The next rows of a built-in table, by number. A later row has a higher one."""

    @abstractmethod
    async def save_file(self, filename: str, content: bytes | Path) -> File:
        """In `value`: store a file, which will belong to the item's run."""


class Trigger(Model):
    """A type sets `spec`, adds fields and writes `poll`. Fields are never templates."""

    spec: ClassVar[TriggerSpec]

    async def poll(self, ctx: TriggerContext, cursor: Any) -> Poll:
        """What has arrived since `cursor`, which is None at first. Raise `BlockError` to fail."""
        raise NotImplementedError

    async def value(self, ctx: TriggerContext, item: Arrival) -> Any:
        """What the item's run gets. Fetch what is large here. None starts no run, and does not
        count the item as seen."""
        return item.data

    async def is_wanted(self, ctx: TriggerContext, item: Arrival) -> bool:
        """False if `value` would pass it over. Nobody is then asked about it after an edit."""
        return True

    def rewound(self, cursor: Any, *, is_edited: bool) -> Any:
        """A cursor from which all that may need a run is listed again. If `is_edited`, the given
        one was made with other fields."""
        return None

    async def recent(self, ctx: TriggerContext) -> Arrival | None:
        """An item to test a workflow on."""
        poll = await self.poll(ctx, None)
        while poll.more and (later := await self.poll(ctx, poll.cursor)).items:
            poll = later
        return poll.items[-1] if poll.items else None

    def summary(self) -> str:
        """A few words on where it looks."""
        return ""
