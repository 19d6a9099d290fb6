"""Who may run a run, and for how long."""

import copy
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Min, Q, QuerySet
from django.utils import timezone

from accounts import sql
from runs import lifecycle
from runs.engine.turns import Limit, take_shared
from runs.models import Run, RunWait, Status
from runs.models.run import UNFINISHED
from runs.versions import version_with

LEASE = timedelta(seconds=15)
RENEW_SECONDS = 5
MAX_CRASHES = 5
RECHECK_QUEUE = timedelta(minutes=1)  # The run ahead wakes the next; this is only a safety net.


class LeaseLostError(Exception):
    """The run was cancelled, or another worker has it now."""


def due(holder: str = "") -> QuerySet[Run]:
    """The runs that a worker may take now. A `holder` takes only its own."""
    now = timezone.now()
    ours = Q(held_by=holder) if holder else Q(held_until=None) | Q(held_until__lt=now)
    return Run.objects.filter(ours, wake_at__lte=now)


@transaction.atomic(savepoint=False)
def claim(run_id: str, holder: str = "") -> Run | None:
    """Take the run, if it is due. Only one of any number of callers gets it."""
    # Waiting for a row that a frozen worker has locked would stop every other worker too.
    run = next(iter(sql.select(Run, lock=True, id=run_id)), None)
    now = timezone.now()
    if run is None or run.wake_at is None or run.wake_at > now:
        return None
    if (holder or run.held_until) and not due(holder).filter(pk=run_id).exists():
        return None
    if run.queue and run.started_at is None and _is_behind_another(run):
        Run.objects.filter(pk=run_id).update(wake_at=now + RECHECK_QUEUE)
        return None
    if not _gets_its_workflows_turn(run):
        return None
    run.crashes += run.status == Status.RUNNING
    if run.crashes >= MAX_CRASHES:
        reason = f"Its worker died {MAX_CRASHES} times in a row at the same place."
        lifecycle.end(run, Status.FAILED, f"{reason} A block may need too much memory.")
        return None
    run.status, run.lease, run.wake_at = Status.RUNNING, run.lease + 1, now + LEASE
    run.started_at, run.modified_at = run.started_at or now, now
    changed = ("status", "lease", "wake_at", "started_at", "modified_at", "crashes")
    # The row forgets that the run was paused; the caller's copy still knows.
    sql.update(
        Run,
        {name: getattr(run, name) for name in changed} | {"resting": False, "awaited_turn": ""},
        id=run_id,
    )
    return run


def _gets_its_workflows_turn(run: Run) -> bool:
    size = version_with(run.version_id).document.get("max_concurrent_runs")
    if not size or run.is_test:
        return True
    limit = Limit(f"workflow {run.workflow_id}", int(size), True, "its other runs", is_of_runs=True)
    claimed = copy.copy(run)
    claimed.lease += 1
    if take_shared(limit, claimed):
        return True
    Run.objects.filter(pk=run.pk).update(awaited_turn=limit.as_text())
    return False


def _is_behind_another(run: Run) -> bool:
    ahead = Run.objects.filter(queue=run.queue, number__lt=run.number, status__in=UNFINISHED)
    return ahead.exists()


def fence(run: Run, **changes: Any) -> None:
    """Start every write with this, inside its transaction. Raises `LeaseLostError`."""
    now = timezone.now()
    changes |= {"wake_at": now + LEASE, "modified_at": now}
    if not sql.update(Run, changes, id=run.pk, lease=run.lease, status="running"):
        raise LeaseLostError


def renew(leases: Mapping[str, int]) -> None:
    for run_id, lease in leases.items():  # One by one, so that no two rows are locked at once.
        held = Run.objects.filter(pk=run_id, lease=lease, status=Status.RUNNING)
        held.update(wake_at=timezone.now() + LEASE)


def release(run: Run, *, pausing: bool, turn: Limit | None = None) -> None:
    """Let go of a fenced run: until its first wait is over or its turn comes, or for the next
    worker."""
    now = timezone.now()
    if turn:
        # It keeps its place in the queue, however often it has had to wait.
        waiting = {"awaited_turn": turn.as_text(), "wake_at": run.created_at, "resting": pausing}
        Run.objects.filter(pk=run.pk).update(status=Status.QUEUED, crashes=0, **waiting)
        return
    pending = RunWait.objects.filter(run_id=run.pk, taken=False)
    wake_at: datetime = now
    # An answer may have come since the run last looked.
    if pausing and not pending.exclude(state=RunWait.State.OPEN).exists():
        wake_at = pending.aggregate(first=Min("wake_at"))["first"] or now
    status = Status.PAUSED if wake_at > now else Status.QUEUED
    Run.objects.filter(pk=run.pk).update(status=status, wake_at=wake_at, resting=pausing, crashes=0)
    (lifecycle.announce if status == Status.PAUSED else lifecycle.wake)(run.pk)
