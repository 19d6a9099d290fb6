"""Saves schedules, and starts exactly one run for each due time."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from accounts.credentials import credential_names, find_credential
from accounts.encryption import decrypt, encrypt
from blocks.errors import BlockError
from blocks.language.parameters import InputError
from blocks.secrets import Secrets
from runs.models import Run, Schedule
from runs.models.run import UNFINISHED
from runs.outbox.alerts import alert_of_a_miss
from runs.start import checked_inputs, start_run
from runs.triggers.recurrence import Rule


def rule_of(schedule: Schedule) -> Rule:
    return Rule.model_validate(schedule.rule)


def inputs_of(schedule: Schedule) -> dict[str, Any]:
    inputs: dict[str, Any] = decrypt(schedule.encrypted) if schedule.encrypted else {}
    return inputs


def save_schedule(schedule: Schedule, rule: Rule, given: Mapping[str, Any], enabled: bool) -> None:
    """Raises `InputError` now if its runs could not start."""
    if schedule.workflow.live is None:
        raise InputError({"workflow": "This workflow is only a draft. Publish it first."})
    checked_inputs(schedule.workflow.live, given, Secrets({}, find_credential, credential_names))
    schedule.rule = rule.model_dump(mode="json", exclude_defaults=True)
    schedule.encrypted = encrypt({key: it for key, it in given.items() if it is not None})
    set_enabled(schedule, enabled)


def set_enabled(schedule: Schedule, enabled: bool) -> None:
    """What was due while it was paused is not caught up."""
    schedule.next_due = (
        next(rule_of(schedule).times_after(timezone.now()), None) if enabled else None
    )
    schedule.save()


def start_due_runs() -> None:
    now = timezone.now()
    due = Schedule.objects.filter(next_due__lte=now)
    for schedule_id in due.values_list("id", flat=True)[:200]:
        fire(schedule_id, now)


@transaction.atomic
def fire(schedule_id: str, now: datetime) -> None:
    """Any number of workers may call this at once: the first to lock the schedule moves it on."""
    due = Schedule.objects.select_for_update(no_key=True).filter(pk=schedule_id, next_due__lte=now)
    schedule = due.first()
    if schedule is None or schedule.next_due is None:
        return
    rule, first = rule_of(schedule), schedule.next_due
    due_at = rule.last_until(first, now)
    due.update(next_due=next(rule.times_after(now), None))
    if due_at > first:
        reason = "No worker was running. One late run stands for all the times that were missed."
        _miss(schedule, first, reason)
    if schedule.firings.filter(due_at=due_at).exists():
        return
    is_busy = Run.objects.filter(
        firing__schedule=schedule, wake_at__isnull=False, status__in=UNFINISHED
    ).exists()
    if is_busy and schedule.overlap == Schedule.Overlap.SKIP:
        _miss(schedule, due_at, "The last run was still going.")
        return
    try:
        assert schedule.workflow.live is not None
        run = start_run(
            schedule.workflow.live,
            inputs_of(schedule),
            Run.Trigger.SCHEDULE,
            due_at=due_at,
            started_by=schedule.owner,
            queue=schedule.id,
        )
    except (InputError, BlockError) as error:
        _miss(schedule, due_at, f"Its inputs no longer fit the workflow. {error}")
    else:
        schedule.firings.create(due_at=due_at, run=run)


def _miss(schedule: Schedule, due_at: datetime, reason: str) -> None:
    schedule.firings.get_or_create(due_at=due_at, defaults={"note": reason})
    alert_of_a_miss(schedule, due_at, reason)
