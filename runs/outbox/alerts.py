"""Decides who hears about a run, and puts the messages in the outbox."""

import hashlib
import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone

from accounts import sql
from accounts.columns import storable
from accounts.encryption import decrypt, encrypt
from accounts.installation import current_settings
from accounts.models import StoredCredential
from accounts.workspace_names import with_workspace
from blocks.workflows.registry import title_of
from blocks.workflows.tree import all_blocks
from builder.models import Workflow
from runs import signals
from runs.models import Alert, Delivery, PolledTrigger, Run, RunWait, Schedule
from runs.models.run import FAILURES
from runs.models.wait import FOR_PEOPLE

Event = Alert.Event
WORDS_AND_QUOTES = re.compile(r""""[^"\n]*"|(?<!\w)'[^'\n]*'|[^\s"']+""")


def shown(target: str) -> str:
    """A webhook's path is its secret."""
    return urlsplit(target).hostname or "" if "://" in target else target


@receiver(signals.run_ended)
def _on_end(run: Run, **_: Any) -> None:
    if run.is_test:
        return
    if run.webhook_url:
        summary = f"The result of {str(run).lower()}, to a webhook"
        _post("webhook", run.workflow_id, run, run.id, summary, {"target": run.webhook_url})
    if run.status in FAILURES and not run.deliberate:
        _alert_of_failures(run, Event.FAILED, "failed", run.failure_reason, [run.failure_reason])
    elif run.failed_items:
        failed = run.blocks.filter(failed_items__gt=0).order_by("id")
        lines = [f"{row.summary}: {row.failure_reason}" for row in failed[:10]]
        what = f"passed over {run.failed_items} failed item(s)"
        reasons = failed.values_list("failure_reason", flat=True)
        _alert_of_failures(run, Event.PASSED_OVER, what, "\n".join(lines), reasons)


@receiver(signals.requests_opened)
def _on_question(requests: list[RunWait], **_: Any) -> None:
    for request in requests:
        if request.kind in FOR_PEOPLE and not request.run.is_test:
            run, link = request.run, request.get_absolute_url()
            targets, cause = _targets_for(run, Event.WAITING), f"{run.id} {Event.WAITING}"
            if targets:
                subject = _subject(run, "waits for a person")
                _alert(targets, run.workflow, run, cause, subject, request.heading, link)


def alert_of_a_miss(schedule: Schedule, due_at: datetime, reason: str) -> None:
    local = due_at.astimezone(ZoneInfo(schedule.rule.get("timezone", "UTC")))
    subject = f"{schedule.workflow.title}: the run due on {local:%d %B at %H:%M} did not start"
    targets = _targets(schedule.workflow_id, schedule, Event.MISSED)
    _alert(
        targets,
        schedule.workflow,
        None,
        schedule.id + reason,
        subject,
        reason,
        schedule.get_absolute_url(),
    )


def alert_of_a_trigger(trigger: PolledTrigger, what: str, reason: str, cause: str = "") -> None:
    targets = _targets(trigger.workflow_id, None, Event.MISSED) | _person(trigger.owner)
    subject, path = f"{trigger.workflow.title}: {what}", trigger.get_absolute_url()
    _alert(targets, trigger.workflow, None, trigger.id + cause, subject, reason, path)


def alert_of_a_lapse(stored: StoredCredential, workflow: Workflow, problem: str) -> None:
    """Whoever is told for several workflows gets one message."""
    targets = _targets(workflow.id, None, Event.FAILED) | _person(workflow.owner)
    subject = f'The connection "{stored.name}" must be connected again'
    text = f"{problem} Runs that failed can be retried afterwards."
    path = reverse("edit_credential", args=(stored.pk,))
    _alert(targets, workflow, None, f"connection {stored.pk}", subject, text, path)


def _person(owner: str) -> set[str]:
    """An owner may also be an API key."""
    return {owner} if "@" in owner and " " not in owner else set()


def _alert_of_failures(run: Run, event: str, what: str, text: str, reasons: Iterable[str]) -> None:
    """Runs of one version that fail alike have one cause."""
    if targets := _targets_for(run, event):
        titles = {f'"{title_of(data)}"' for _, data in all_blocks(run.version.document)}
        kinds = sorted({_kind_of(reason, titles) for reason in reasons})
        cause, subject = f"{run.version_id} {event} {kinds}", _subject(run, what)
        text += "\n\nOther runs that fail in this way today send no message. They are under Runs."
        _alert(targets, run.workflow, run, cause, subject, text, run.get_absolute_url())


def _kind_of(reason: str, titles: set[str]) -> str:
    """Without what differs from item to item: numbers, and what is quoted, but for its block."""
    parts = WORDS_AND_QUOTES.findall(reason)
    return " ".join(it for it in parts if it in titles or not re.search(r"""^["']|\d""", it))


def _subject(run: Run, what: str) -> str:
    return f"{run.workflow.title}: {str(run).lower()} {what}"


def _targets_for(run: Run, event: str) -> set[str]:
    is_scheduled = run.trigger == Run.Trigger.SCHEDULE
    schedule = Schedule.objects.filter(firings__run=run).first() if is_scheduled else None
    targets = _targets(run.workflow_id, schedule, event)
    return targets | _person(run.started_by) if run.trigger == Run.Trigger.ARRIVAL else targets


def _targets(workflow_id: str, schedule: Schedule | None, event: str) -> set[str]:
    alerts = sql.select(Alert, workflow_id=workflow_id)
    targets = {decrypt(alert.encrypted) for alert in alerts if event in alert.events}
    return targets | (_person(schedule.owner) if schedule and schedule.alerts_owner else set())


def _alert(
    targets: set[str],
    workflow: Workflow,
    run: Run | None,
    cause: str,
    subject: str,
    text: str,
    path: str,
) -> None:
    text = f"{text}\n\n{current_settings().url}{path}"
    heading = with_workspace(subject, workflow.workspace_id)
    for target in targets:
        # One cause makes one message a day, however many items wait or due times are skipped.
        name = f"{cause} {target} {timezone.now().date()}"
        message = {"target": target, "subject": heading, "text": text}
        kind = "chat" if "://" in target else "email"
        _post(kind, workflow.id, run, name, f"{subject} (to {shown(target)})", message)


def _post(
    kind: str, workflow_id: str, run: Run | None, name: str, summary: str, message: dict[str, str]
) -> None:
    delivery = Delivery(
        id=f"msg_{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:32]}",
        kind=kind,
        workflow_id=workflow_id,
        run=run,
        summary=storable(summary),
        encrypted=encrypt(message),
        next_at=timezone.now(),
    )
    Delivery.objects.bulk_create([delivery], ignore_conflicts=True)
