"""Retries many failed runs at once, each by the rules of a single retry."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from blocks.language.parameters import InputError
from builder.models import Workflow
from runs.lifecycle import child_id
from runs.models import BlockRun, Run, Status
from runs.models.run import WENT_WRONG
from runs.retries import FELL_SHORT, can_retry, mended_version, newest_of_line, retry
from runs.retry_versions import misfit_for_retry


@dataclass
class Outcome:
    run: Run
    obstacle: str = ""  # Why it is not retried.
    retried_as: Run | None = None


def failed_without_retry(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Those that failed, wholly or in part. Indexes answer this, so a list can afford it."""
    failure = BlockRun.objects.filter(FELL_SHORT, run=OuterRef("pk"))
    in_part = Q(status=Status.COMPLETED, failed_items__gt=0) & Exists(failure)
    return runs.filter(WENT_WRONG | in_part, retries=None)


def awaiting_retry(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Nor has a parent started them anew."""
    later = Run.objects.filter(
        workflow=OuterRef("workflow"), key_seed=OuterRef("key_seed"), number__gt=OuterRef("number")
    )
    return failed_without_retry(runs).filter(~Exists(later))


def foresee(runs: Iterable[Run], *, uses_live: bool) -> Iterator[Outcome]:
    """What `retry_all` would do, as far as that is known beforehand."""
    covered: set[str] = set()
    for run in runs:
        obstacle = _obstacle(run, covered, uses_live=uses_live)
        if not obstacle:
            covered.add(run.key_seed)
        yield Outcome(run, obstacle)


def retry_all(runs: Iterable[Run], by: str, *, uses_live: bool) -> list[Outcome]:
    """`runs` come oldest first, so that they queue as they did, and parents before children."""
    covered: set[str] = set()
    outcomes = []
    for run in runs:
        try:
            outcomes.append(_retry_once(run, by, covered, uses_live=uses_live))
        except InputError as error:
            problems = (f'"{key}": {problem}' for key, problem in error.problems.items())
            outcomes.append(Outcome(run, " ".join(problems)))
    return outcomes


@transaction.atomic
def _retry_once(run: Run, by: str, covered: set[str], *, uses_live: bool) -> Outcome:
    # Someone else's retry must not come between the look and the start.
    Workflow.objects.select_for_update(no_key=True).only("id").get(pk=run.workflow_id)
    if obstacle := _obstacle(run, covered, uses_live=uses_live):
        return Outcome(run, obstacle)
    new = retry(run, mended_version(run) if uses_live else None, by)
    covered.add(run.key_seed)
    return Outcome(run, retried_as=new)


def _obstacle(run: Run, covered: set[str], *, uses_live: bool) -> str:
    """`covered` has the seeds of the runs that are done again, and gains that of such a child."""
    parent = _parent_that_failed_with(run)
    if parent and parent.key_seed in covered:
        covered.add(run.key_seed)
        return f"It is done again as a part of {str(parent).lower()} of {parent.workflow}."
    if (newest := newest_of_line(run)) != run:
        return f"It has been retried, as {str(newest).lower()}."
    if not can_retry(run):
        return "Nothing failed in it." if run.has_ended else "It has not ended."
    live = mended_version(run) if uses_live else None
    return misfit_for_retry(run, live) if live else ""


def _parent_that_failed_with(run: Run) -> Run | None:
    """A retry of such a parent starts its child again, and would fail if that were at work."""
    if run.depth == 0 and run.trigger != Run.Trigger.RETRY:
        return None
    line = Run.objects.filter(workflow=run.workflow_id, key_seed=run.key_seed)
    child = line.exclude(parent=None).order_by("number").last()
    if child is None or child.parent is None:
        return None
    failed = child.parent.blocks.filter(FELL_SHORT).values("path")
    waits = child.parent.requests.filter(kind="child", path__in=failed).values_list("id", flat=True)
    return child.parent if child.id in map(child_id, waits) else None
