"""The changes of a run's status that pages, the API and workers all make."""

from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from accounts import sql
from accounts.columns import storable
from accounts.encryption import encrypt
from runs import signals
from runs.models import Run, RunWait, SeenItem, Status
from runs.models.run import UNFINISHED
from runs.receipts import keep_unfinished_sends
from runs.shortfalls import sends_cut_short, shortfalls_of


class TooLateError(Exception):
    """The request was already answered, or no longer takes an answer."""


def wake(run_id: str) -> None:
    """Tell the workers, once the transaction commits. If that gets lost, their tick finds it."""
    transaction.on_commit(partial(signals.run_due.send_robust, Run, run_id=run_id))


def announce(run_id: str) -> None:
    transaction.on_commit(partial(signals.run_settled.send_robust, Run, run_id=run_id))


def lock(run_id: str) -> Run:
    """Every change to a run's requests starts here, so that none slips past a pause."""
    return Run.objects.select_for_update(no_key=True).get(pk=run_id)


def end(run: Run, status: str, reason: str = "", **results: Any) -> None:
    """End a locked run, and all that hangs on it."""
    now = timezone.now()
    # A detached child may have added its own since the run was claimed.
    ((run.failed_items,),) = sql.values(Run, "failed_items", id=run.id)
    shortfalls = shortfalls_of([run])[run.id]
    if status != Status.COMPLETED:
        shortfalls.warnings += sends_cut_short(run)
    ending = {
        **vars(shortfalls),
        "status": status,
        "failure_reason": storable(reason),
        "finished_at": now,
        "modified_at": now,
        "wake_at": None,
        "lease": run.lease + 1,  # Whoever is running it can write no more.
        **results,
    }
    vars(run).update(ending)
    sql.update(Run, ending, id=run.id)
    if status != Status.COMPLETED:
        run.blocks.filter(status__in=UNFINISHED).update(status=Status.CANCELED, finished_at=now)
    if sql.values(RunWait, "id", run_id=run.id, taken=False):
        withdraw(run.requests.filter(taken=False))
    if sql.values(SeenItem, "id", run_id=run.id):
        if status == Status.COMPLETED:
            run.seen_items.filter(state=SeenItem.State.FINISHED).update(state=SeenItem.State.DONE)
        keep_unfinished_sends(run)
        run.seen_items.exclude(state=SeenItem.State.DONE).delete()
    if run.parent_id:
        _tell_parent(run)
    if run.queue:
        _wake_next(run)
    signals.run_ended.send(Run, run=run)
    announce(run.id)


def withdraw(requests: Any) -> None:
    """Close requests that nothing waits for any more, and cancel the child runs behind them."""
    found = list(requests.values_list("id", "kind", "state"))
    if not found:
        return
    requests.filter(state=RunWait.State.OPEN).update(state=RunWait.State.WITHDRAWN)
    requests.update(taken=True)
    for request_id, kind, state in found:
        if kind == "child" and state == RunWait.State.OPEN:
            cancel(child_id(request_id), "The run that was waiting for it has gone on or ended.")


@transaction.atomic
def cancel(run_id: str, reason: str) -> None:
    """Stop a run and its child runs. One that has ended stays as it is."""
    # Children first: one that ends locks itself and then its parent.
    _cancel_children(run_id, reason)
    run = Run.objects.select_for_update(no_key=True).filter(pk=run_id).first()
    if run and not run.has_ended:
        end(run, Status.CANCELED, reason)
        _cancel_children(run_id, reason)  # Any that it started in the meantime.


def _cancel_children(run_id: str, reason: str) -> None:
    children = Run.objects.filter(parent_id=run_id, status__in=UNFINISHED)
    for child in children.values_list("id", flat=True):
        cancel(child, reason)


@transaction.atomic
def answer(request: RunWait, values: dict[str, Any], by: str, outcome: str) -> None:
    """Record the one answer to a request, and wake its run. Raises `TooLateError`."""
    lock(request.run_id)
    now = timezone.now()
    is_first = RunWait.objects.filter(
        pk=request.pk, state=RunWait.State.OPEN, expires_at__gt=now
    ).update(
        state=RunWait.State.ANSWERED,
        answer=encrypt({**values, "by": by, "at": now.isoformat()}),
        outcome=storable(outcome),
        answered_by=storable(by)[:300],
        answered_at=now,
    )
    if not is_first:
        raise TooLateError
    runs = Run.objects.filter(pk=request.run_id)
    runs.update(signals=F("signals") + 1, modified_at=now)
    if runs.filter(status=Status.PAUSED).update(status=Status.QUEUED, wake_at=now):
        wake(request.run_id)


def child_id(request_id: str) -> str:
    """A child run and the request that waits for it differ only in their prefix."""
    return "wr_" + request_id.removeprefix("req_")


def _tell_parent(run: Run) -> None:
    waiting = RunWait.objects.filter(pk="req_" + run.id.removeprefix("wr_")).first()
    if waiting is None:
        _count_for_ancestors(run)
    elif waiting.is_open:
        try:
            answer(waiting, {}, str(run), run.get_status_display())
        except TooLateError:
            return


def _count_for_ancestors(run: Run) -> None:
    """No block of the parent waited for this child, so none has counted its failed items."""
    parent = run.parent
    while parent and run.failed_items:
        Run.objects.filter(pk=parent.pk).update(failed_items=F("failed_items") + run.failed_items)
        parent = parent.parent if parent.has_ended else None


def _wake_next(run: Run) -> None:
    queued = Run.objects.filter(queue=run.queue, status=Status.QUEUED, started_at=None)
    if following := queued.order_by("number").values_list("id", flat=True).first():
        queued.filter(pk=following).update(wake_at=timezone.now())
        wake(following)
