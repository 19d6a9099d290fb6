"""The API's routes for schedules."""

from datetime import UTC, datetime
from typing import Any, Literal

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja import Field, Query, Router, Schema
from pydantic import ValidationError

from accounts.access import KeyWith, caller_of
from accounts.models import Role
from accounts.paging import Page
from blocks.language.parameters import InputError
from blocks.language.problems import explain
from builder.models import Workflow
from runs.models import Schedule
from runs.start import parameters_of
from runs.triggers import schedules
from runs.triggers.recurrence import Rule
from runs.triggers.schedules import inputs_of, rule_of, save_schedule, set_enabled

router = Router(tags=["Schedules"])
BUILDER = KeyWith(Role.BUILDER)


class Cron(Schema):
    cron_expression: str = Field(max_length=200)
    timezone: str = "UTC"

    def rule(self) -> Rule:
        try:
            return Rule(kind="cron", cron=self.cron_expression, timezone=self.timezone)
        except ValidationError as error:
            raise InputError({"schedule": explain(error.errors()[0], Rule)}) from None


class Preview(Cron):
    after: datetime | None = None
    count: int = Field(5, ge=1, le=1000)


class NewSchedule(Cron):
    parameters: dict[str, Any] | None = None
    enabled: bool = True
    overlap: Literal["skip", "queue"] = "skip"


class ScheduleOut(Schema):
    schedule_id: str
    workflow_id: str
    description: str
    cron_expression: str | None
    timezone: str
    parameters: dict[str, Any]
    enabled: bool
    overlap: str
    obstacle: str | None = Field(None, description="Why its runs cannot start, if they cannot.")
    created_at: datetime
    modified_at: datetime


class Scheduled(Schema):
    schedule: ScheduleOut
    next_runs: list[datetime]


@router.get("/schedules/preview", response=list[datetime])
def preview(request: HttpRequest, asked: Query[Preview]) -> list[datetime]:
    """The next due times, in UTC. An `after` with no offset is in UTC too."""
    after = asked.after or timezone.now()
    if not 1970 <= after.year <= 5000:
        raise InputError({"after": "Give a time between the years 1970 and 5000."})
    return asked.rule().next_times(
        after if after.tzinfo else after.replace(tzinfo=UTC), asked.count
    )


@router.post("/workflows/{workflow_id}/schedules", auth=BUILDER, response=Scheduled)
def create_schedule(request: HttpRequest, workflow_id: str, body: NewSchedule) -> Scheduled:
    workflow = get_object_or_404(Workflow, pk=workflow_id)
    schedule = Schedule(workflow=workflow, owner=str(caller_of(request)), overlap=body.overlap)
    save_schedule(schedule, body.rule(), body.parameters or {}, body.enabled, caller_of(request))
    return _scheduled(schedule)


@router.get("/schedules", response=list[ScheduleOut])
def list_schedules(
    request: HttpRequest, page: Query[Page], workflow_id: str = ""
) -> list[ScheduleOut]:
    newest = Schedule.objects.select_related("workflow__live").order_by("-created_at")
    chosen = newest.filter(workflow_id=workflow_id) if workflow_id else newest
    return list(map(_described, page.of(chosen)))


@router.get("/schedules/{schedule_id}", response=Scheduled)
def get_schedule(request: HttpRequest, schedule_id: str) -> Scheduled:
    return _scheduled(get_object_or_404(Schedule, pk=schedule_id))


@router.post("/schedules/{schedule_id}/{action}", auth=BUILDER, response=Scheduled)
def switch_schedule(
    request: HttpRequest, schedule_id: str, action: Literal["enable", "disable"]
) -> Scheduled:
    schedule = get_object_or_404(Schedule, pk=schedule_id)
    set_enabled(schedule, action == "enable", caller_of(request))
    return _scheduled(schedule)


@router.delete("/schedules/{schedule_id}", auth=BUILDER, response={204: None})
def delete_schedule(request: HttpRequest, schedule_id: str) -> None:
    schedules.delete_schedule(get_object_or_404(Schedule, pk=schedule_id), caller_of(request))


def _scheduled(schedule: Schedule) -> Scheduled:
    times = rule_of(schedule).next_times(timezone.now()) if schedule.next_due else []
    return Scheduled(schedule=_described(schedule), next_runs=times)


def _described(schedule: Schedule) -> ScheduleOut:
    rule, live = rule_of(schedule), schedule.workflow.live
    shown = {it.key for it in (parameters_of(live) if live else []) if it.type != "secret"}
    return ScheduleOut(
        schedule_id=schedule.id,
        workflow_id=schedule.workflow_id,
        description=rule.sentence,
        cron_expression=rule.cron or None,
        timezone=rule.timezone,
        parameters={key: it for key, it in inputs_of(schedule).items() if key in shown},
        enabled=schedule.next_due is not None,
        overlap=schedule.overlap,
        obstacle=schedules.obstacle_to(schedule) or None,
        created_at=schedule.created_at,
        modified_at=schedule.modified_at,
    )
