"""Lanes: the main flow and each parallel branch or item, and whether they work or wait."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, TypeVar

from blocks.context import LaneId

T = TypeVar("T")


class HaltedError(Exception):
    """This lane starts no more blocks: a sibling failed or returned, or time ran out."""


class Lane:
    """The main lane tells `on_change` when all of the run waits, and when it works again."""

    def __init__(
        self,
        lane_id: LaneId = (),
        fork: "Fork | None" = None,
        on_change: Callable[[bool], None] = lambda _: None,
    ) -> None:
        self.id, self.fork, self._on_change = lane_id, fork, on_change
        self.carried: Any = fork.owner.carried if fork else None  # See Context.carry.
        self.changes = 0  # How many blocks in it have changed the world.
        self.idle = self.has_slot = self.halted = False
        self.waiting: set[asyncio.Future[Any]] = set()  # Of this lane and those inside it.

    @property
    def must_stop(self) -> bool:
        return self.halted or bool(self.fork and (self.fork.stopping or self.fork.owner.must_stop))

    def count_change(self) -> None:
        for lane in self._chain():
            lane.changes += 1

    async def wait(
        self, wake: asyncio.Future[T], *, keep_slot: bool = False, is_nap: bool = False
    ) -> T:
        """Be idle until `wake` is done. Raises `HaltedError` if a sibling ends the wait, which it
        cannot do to a nap."""
        if self.must_stop and not is_nap:
            raise HaltedError
        chain = [] if is_nap else self._chain()
        for lane in chain:
            lane.waiting.add(wake)
        self.become_idle(keep_slot=keep_slot)
        try:
            result = await wake
        finally:
            for lane in chain:
                lane.waiting.discard(wake)
            # All the way up before anything else runs, so that no one takes the run for paused.
            woken = [lane for lane in self._chain() if lane._work()]
        for lane in woken:
            await lane.take_slot()
        return result

    def become_idle(self, *, keep_slot: bool = False) -> None:
        if not keep_slot:
            self.free_slot()
        if not self.idle:
            self.idle = True
            if self.fork:
                self.fork.count(-1)
            self._on_change(True)

    def _work(self) -> bool:
        was_idle, self.idle = self.idle, False
        if was_idle:
            if self.fork:
                self.fork.count(+1)
            self._on_change(False)
        return was_idle

    async def take_slot(self) -> None:
        if self.fork and not self.has_slot:
            await self.fork.slots.acquire()
            self.has_slot = True

    def free_slot(self) -> None:
        if self.fork and self.has_slot:
            self.has_slot = False
            self.fork.slots.release()
            self.fork.count(0)

    def _chain(self) -> list["Lane"]:
        return [self, *self.fork.owner._chain()] if self.fork else [self]


class Fork:
    """Runs lanes side by side, at most `limit` at work at once. One that waits for a person or a
    time frees its slot, and one that waits for a child run or a turn does not."""

    def __init__(self, owner: Lane, limit: int) -> None:
        self.owner, self.slots = owner, asyncio.Semaphore(limit)
        self.stopping = False
        self._working = 0
        self._changed = asyncio.Event()
        self._lanes: set[Lane] = set()

    def count(self, change: int) -> None:
        self._working += change
        self._changed.set()

    def stop(self) -> None:
        """Let each lane finish its block and start no other. Those that wait give up."""
        self.stopping = True
        for lane in self._lanes:
            for wake in lane.waiting:
                if not wake.done():
                    wake.set_exception(HaltedError())

    async def run(self, work: Iterable[tuple[str, Callable[[Lane], Awaitable[None]]]]) -> None:
        async with asyncio.TaskGroup() as group:
            for name, job in work:
                lane = Lane((*self.owner.id, name), self)
                while self.slots.locked():
                    await self._next_change()
                await lane.take_slot()
                if self.stopping or self.owner.must_stop:
                    lane.free_slot()
                    break
                self.count(+1)
                self._lanes.add(lane)
                group.create_task(self._drive(lane, job))
            while self._lanes:
                await self._next_change()

    async def _next_change(self) -> None:
        if not self._working:
            holds_a_slot = any(lane.has_slot for lane in self._lanes)
            self.owner.become_idle(keep_slot=holds_a_slot)
        self._changed.clear()
        await self._changed.wait()

    async def _drive(self, lane: Lane, job: Callable[[Lane], Awaitable[None]]) -> None:
        try:
            await job(lane)
        finally:
            self._lanes.remove(lane)
            lane.free_slot()
            self.count(-1)
