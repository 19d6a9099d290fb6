"""Saves schedules, and starts exactly one run for each due time."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from accounts.audit import audit
from accounts.credentials import credential_names, find_credential
from accounts.encryption import decrypt, encrypt
from blocks.errors import BlockError
from blocks.language.parameters import InputError
from blocks.secrets import Secrets
from runs.deletion import delete_uploads
from runs.models import Artifact, Run, Schedule
from runs.models.run import UNFINISHED
from runs.outbox.alerts import alert_of_a_miss
from runs.start import checked_inputs, file_keys, misfit_of, parameters_of, start_run
from runs.triggers.recurrence import Rule
from runs.uploads import taking_files


def rule_of(schedule: Schedule) -> Rule:
    return Rule.model_validate(schedule.rule)


def inputs_of(schedule: Schedule) -> dict[str, Any]:
    inputs: dict[str, Any] = decrypt(schedule.encrypted) if schedule.encrypted else {}
    return inputs


def save_schedule(
    schedule: Schedule, rule: Rule, given: Mapping[str, Any], enabled: bool, by: object = ""
) -> None:
    """Raises `InputError` now if its runs could not start."""
    live = schedule.workflow.live
    if live is None:
        raise InputError({"workflow": "This workflow is only a draft. Publish it first."})
    checked_inputs(live, given, Secrets({}, find_credential, credential_names))
    inputs = {key: it for key, it in given.items() if it is not None}
    keys = file_keys(parameters_of(live))
    with taking_files(inputs, keys, schedule_id=schedule.id) as uploads, transaction.atomic():
        schedule.rule = rule.model_dump(mode="json", exclude_defaults=True)
        schedule.encrypted = encrypt(inputs)
        _set_next_due(schedule, enabled)
        Artifact.objects.bulk_create(uploads)
        files = (inputs[key] for key in keys if isinstance(inputs.get(key), dict))
        delete_uploads(schedule.uploads.exclude(pk__in=[file["artifact_id"] for file in files]))
        audit(by or schedule.owner, "Saved the schedule", name_of(schedule))


def set_enabled(schedule: Schedule, enabled: bool, by: object = "") -> None:
    _set_next_due(schedule, enabled)
    action = "Resumed the schedule" if enabled else "Paused the schedule"
    audit(by or schedule.owner, action, name_of(schedule))


def _set_next_due(schedule: Schedule, enabled: bool) -> None:
    """What was due while it was paused is not caught up."""
    schedule.next_due = (
        next(rule_of(schedule).times_after(timezone.now()), None) if enabled else None
    )
    schedule.save()


@transaction.atomic
def delete_schedule(schedule: Schedule, by: object) -> None:
    audit(by, "Deleted the schedule", name_of(schedule))
    delete_uploads(schedule.uploads.all())
    schedule.delete()


def name_of(schedule: Schedule) -> str:
    return f"{rule_of(schedule).sentence} ({schedule.workflow.title})"


def obstacle_to(schedule: Schedule) -> str:
    """Why its runs cannot start, if they cannot."""
    assert schedule.workflow.live is not None
    try:
        return misfit_of(schedule.workflow.live, inputs_of(schedule))
    except BlockError as error:  # It was encrypted with another key.
        return str(error)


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
    is_new = not schedule.firings.filter(due_at=due_at).exists()
    obstacle = _start(schedule, due_at) if is_new else ""
    if due_at > first:
        late = "One late run stands for all the times that were missed."
        instead = "No late run has started either." if obstacle else late
        _miss(schedule, first, f"No worker was running. {instead}")
    if obstacle:
        _miss(schedule, due_at, obstacle)


def _start(schedule: Schedule, due_at: datetime) -> str:
    """Gives the reason, if it does not start a run."""
    is_busy = Run.objects.filter(
        firing__schedule=schedule, wake_at__isnull=False, status__in=UNFINISHED
    ).exists()
    if is_busy and schedule.overlap == Schedule.Overlap.SKIP:
        return "The last run was still going."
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
        return f"Its inputs no longer fit the workflow. {error}"
    schedule.firings.create(due_at=due_at, run=run)
    return ""


def _miss(schedule: Schedule, due_at: datetime, reason: str) -> None:
    schedule.firings.get_or_create(due_at=due_at, defaults={"note": reason})
    alert_of_a_miss(schedule, due_at, reason)
