"""The requests that a run has open, and the lanes that wait for them."""

import asyncio
import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from runs.engine.lanes import Lane
from runs.engine.turns import Limit
from runs.models import RunWait

TURN_POLL_SECONDS = 0.25


@dataclass
class Pending:
    path: str
    wake_at: datetime
    settled: bool = False  # Answered, or otherwise no longer open.
    is_child: bool = False


def load_pending(run_id: str) -> dict[str, Pending]:
    untaken = RunWait.objects.filter(run_id=run_id, taken=False)
    return {
        request_id: Pending(path, wake_at, state != RunWait.State.OPEN, kind == "child")
        for request_id, path, wake_at, state, kind in untaken.values_list(
            "id", "path", "wake_at", "state", "kind"
        )
    }


def _with_ancestors(path: str) -> list[str]:
    return [path[: match.start()] for match in re.finditer(r"[/\[]|$", path)]


class Waits:
    def __init__(self, pending: dict[str, Pending]) -> None:
        self.pending: dict[str, Pending] = {}
        self.naps = 0  # Short waits, which are not worth pausing the run for.
        self._held: Counter[str] = Counter()  # For each path: the requests at or inside it,
        self._ready: Counter[str] = Counter()  # and those of them that are due.
        self._children: Counter[str] = Counter()  # And those that are for a child run.
        self.turns: list[Limit] = []  # Those that lanes wait for.
        self._ready_ids: set[str] = set()
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._waiting: dict[str, asyncio.Future[None]] = {}
        for request_id, request in pending.items():
            self.expect(request_id, request)

    def expect(self, request_id: str, request: Pending) -> None:
        self.forget(request_id)
        self.pending[request_id] = request
        self._held.update(_with_ancestors(request.path))
        self._children.update(_with_ancestors(request.path) if request.is_child else ())
        delay = (request.wake_at - timezone.now()).total_seconds()
        if request.settled or delay <= 0:
            self._mark_ready(request_id)
        else:
            loop = asyncio.get_running_loop()
            self._timers[request_id] = loop.call_later(delay, self._mark_ready, request_id)

    def forget(self, request_id: str) -> None:
        if timer := self._timers.pop(request_id, None):
            timer.cancel()
        if request := self.pending.pop(request_id, None):
            self._held.subtract(_with_ancestors(request.path))
            self._children.subtract(_with_ancestors(request.path) if request.is_child else ())
            if request_id in self._ready_ids:
                self._ready_ids.remove(request_id)
                self._ready.subtract(_with_ancestors(request.path))

    def forget_inside(self, path: str) -> list[str]:
        """Drop the requests of a block that has ended, and give their ids."""
        if not self._held.get(path):
            return []
        dropped = [i for i, r in self.pending.items() if path in _with_ancestors(r.path)]
        for request_id in dropped:
            self.forget(request_id)
        return dropped

    def hear(self, current: dict[str, Pending]) -> None:
        """Take note of the answers that came while the run was at work."""
        for request_id, request in current.items():
            if request.settled and request_id in self.pending:
                self.pending[request_id].settled = True
                self._mark_ready(request_id)

    def is_dormant(self, path: str) -> bool:
        """Whether something at or inside `path` is waited for, and none of it is due."""
        return bool(self._held.get(path)) and not self._ready.get(path)

    async def until_due(self, lane: Lane, path: str, request_id: str | None = None) -> None:
        """Wait for a request, or for any inside `path`."""
        key = request_id or path
        if request_id in self._ready_ids or (not request_id and not self.is_dormant(path)):
            return
        self._waiting[key] = asyncio.get_running_loop().create_future()
        try:
            await lane.wait(self._waiting[key], keep_slot=bool(self._children.get(path)))
        finally:
            del self._waiting[key]

    async def nap(self, lane: Lane, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        wake: asyncio.Future[None] = loop.create_future()
        timer = loop.call_later(seconds, _wake, wake)
        self.naps += 1
        try:
            await lane.wait(wake, keep_slot=True, is_nap=True)
        finally:
            self.naps -= 1
            timer.cancel()

    async def for_turn(self, lane: Lane, limit: Limit) -> None:
        """Wait a moment before asking again. If all lanes wait, the run goes back to the queue."""
        loop = asyncio.get_running_loop()
        wake: asyncio.Future[None] = loop.create_future()
        timer = loop.call_later(TURN_POLL_SECONDS, _wake, wake)
        self.turns.append(limit)
        try:
            await lane.wait(wake, keep_slot=True)
        finally:
            self.turns.remove(limit)
            timer.cancel()

    def close(self) -> None:
        for timer in self._timers.values():
            timer.cancel()

    def _mark_ready(self, request_id: str) -> None:
        if request_id in self._ready_ids:
            return
        self._ready_ids.add(request_id)
        paths = _with_ancestors(self.pending[request_id].path)
        self._ready.update(paths)
        for key in (request_id, *paths):
            if key in self._waiting:
                _wake(self._waiting[key])


def _wake(future: asyncio.Future[None]) -> None:
    if not future.done():
        future.set_result(None)
