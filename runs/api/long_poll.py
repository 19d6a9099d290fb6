"""Lets a web request wait for a run without holding a thread."""

import asyncio
import re
import time
from collections import defaultdict
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from django.dispatch import receiver
from django.http import HttpRequest

from accounts import sql
from accounts.api_keys import key_of
from runs import signals
from runs.engine import database
from runs.models import Run, RunWait, Status
from runs.models.run import UNFINISHED
from runs.models.wait import FOR_PEOPLE

RUN_ROUTE = re.compile(r"/v1/runs/(\w+)")
LONGEST_WAIT = 3600
_watchers: dict[str, set[Callable[[], object]]] = defaultdict(set)


@receiver(signals.run_settled)
def _tell_watchers(run_id: str, **_: Any) -> None:
    for tell in list(_watchers.get(run_id, ())):
        tell()


def hold(request: HttpRequest) -> Coroutine[Any, Any, None] | None:
    """For a request to read a run with `wait`: what to wait for before answering it."""
    asked = RUN_ROUTE.fullmatch(request.path)
    with suppress(ValueError):
        if asked and (seconds := float(request.GET.get("wait", 0))) > 0:
            return _until_settled(request, asked[1], min(seconds, LONGEST_WAIT))
    return None


def _is_busy(run_id: str, caller: HttpRequest | None = None) -> bool:
    found = sql.values(Run, "status", "workspace_id", id=run_id, status=list(UNFINISHED))
    if not found:
        return False
    if caller and not ((key := key_of(caller)) and key.workspace_id == found[0][1]):
        return False
    asking = {"taken": False, "state": "open", "kind": list(FOR_PEOPLE)}
    return found[0][0] != Status.PAUSED or not sql.values(RunWait, "id", run_id=run_id, **asking)


async def _until_settled(request: HttpRequest, run_id: str, seconds: float) -> None:
    """Return when the run has ended or needs a person, or after `seconds`."""
    loop, changed = asyncio.get_running_loop(), asyncio.Event()
    deadline, pause = time.monotonic() + seconds, 0.02

    def tell() -> None:
        loop.call_soon_threadsafe(changed.set)

    _watchers[run_id].add(tell)
    try:
        is_busy = await database.read(_is_busy, run_id, request)
        while is_busy and (left := deadline - time.monotonic()) > 0:
            # A worker in this process says when it is done; one elsewhere has to be polled.
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), min(pause, left))
            changed.clear()
            is_busy, pause = await database.read(_is_busy, run_id), min(pause * 1.3, 0.5)
    finally:
        _watchers[run_id].discard(tell)
        if not _watchers[run_id]:
            del _watchers[run_id]
