"""The pages for schedules: what is coming, and the form for one."""

import calendar
from datetime import datetime, time
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST
from pydantic import ValidationError

from accounts.access import needs, user_of
from accounts.installation import current_settings
from accounts.members import members
from accounts.models import Role
from blocks.language.parameters import InputError
from blocks.language.problems import explain
from builder.models import Workflow
from runs.models import Schedule
from runs.start import parameters_of
from runs.triggers.recurrence import Rule
from runs.triggers.schedules import (
    delete_schedule,
    inputs_of,
    obstacle_to,
    rule_of,
    save_schedule,
    set_enabled,
)
from runs.views.forms import parameter_form

KINDS = {
    "daily": "Every day",
    "weekly": "On chosen days of the week",
    "monthly": "Every month",
    "hours": "Every few hours",
    "minutes": "Every few minutes",
    "cron": "By a cron expression",
}
DAYS = {"first_working": "The first working day", "last": "The last day"}
DAYS |= {str(day): f"Day {day}" for day in range(1, 32)}
FIELDS_OF = {
    "daily": ("at",),
    "weekly": ("at", "weekdays"),
    "monthly": ("at", "day"),
    "hours": ("every",),
    "minutes": ("every",),
    "cron": ("cron",),
}


class RuleForm(forms.Form):
    prefix = "when"  # A parameter's key has no dash, so the two forms never share a name.
    kind = forms.ChoiceField(label="Repeat", choices=KINDS)
    every = forms.IntegerField(label="Every", min_value=1, max_value=100_000, required=False)
    weekdays = forms.MultipleChoiceField(
        choices=list(enumerate(calendar.day_abbr)),
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    day = forms.ChoiceField(label="On", choices=DAYS, required=False)
    at = forms.TimeField(widget=forms.TimeInput({"type": "time"}, "%H:%M"), required=False)
    cron = forms.CharField(label="Cron expression", max_length=200, required=False)
    timezone = forms.ChoiceField(label="Time zone")
    overlap = forms.ChoiceField(label="If the last run is still going", choices=Schedule.Overlap)
    owner = forms.ChoiceField(required=False)
    alerts_owner = forms.BooleanField(
        label="Email the owner when something goes wrong or waits", required=False
    )

    def __init__(self, schedule: Schedule, sent: Any) -> None:
        zone = timezone.get_current_timezone_name()
        self.before = rule_of(schedule) if schedule.rule else None
        rule = self.before or Rule(
            kind="daily", timezone=zone, at=time(8), weekdays=[0, 1, 2, 3, 4]
        )
        own = {"overlap": schedule.overlap, "alerts_owner": schedule.alerts_owner}
        own["owner"] = schedule.owner
        super().__init__(sent, initial=rule.model_dump() | own)
        zones = {it for it in available_timezones() if "/" in it} | {"UTC", rule.timezone}
        self.fields["timezone"].choices = [(it, it.replace("_", " ")) for it in sorted(zones)]  # type: ignore[attr-defined]
        owners = dict.fromkeys([schedule.owner, *map(str, members(Role.BUILDER, Role.ADMIN))])
        self.fields["owner"].choices = [(it, it) for it in owners]  # type: ignore[attr-defined]
        self.rule: Rule | None = None if self.is_bound else rule

    def clean(self) -> None:
        # The page hides the fields of other kinds of rule, so nobody could mend those.
        shown = FIELDS_OF.get(self.cleaned_data.get("kind", ""), ())
        for name in {name for names in FIELDS_OF.values() for name in names}.difference(shown):
            self.errors.pop(name, None)
        if self.errors:
            return
        given = self.cleaned_data
        chosen = {name: given[name] for name in ("kind", "timezone", *FIELDS_OF[given["kind"]])}
        if missing := [name for name, it in chosen.items() if it is None or it == ""]:
            raise forms.ValidationError({missing[0]: "Fill this in."})
        if "every" in chosen:
            is_same = self.before and (self.before.kind, self.before.every) == (
                given["kind"],
                given["every"],
            )
            on_the_hour = datetime.now(ZoneInfo(given["timezone"])).replace(
                minute=0, second=0, microsecond=0
            )
            chosen["since"] = self.before.since if self.before and is_same else on_the_hour
        try:
            self.rule = Rule.model_validate(chosen)
        except ValidationError as error:
            raise forms.ValidationError(explain(error.errors()[0], Rule)) from None

    @property
    def next_times(self) -> list[str]:
        """In the schedule's own time zone."""
        if self.rule is None:
            return []
        times = (
            it.astimezone(ZoneInfo(self.rule.timezone))
            for it in self.rule.next_times(timezone.now())
        )
        return [f"{it:%a} {it.day} {it:%b %Y, %H:%M}" for it in times]


def described(schedules: Any) -> list[tuple[Schedule, str, str]]:
    return [(it, rule_of(it).sentence, obstacle_to(it)) for it in schedules]


def schedules_page(request: HttpRequest) -> HttpResponse:
    schedules = Schedule.objects.select_related("workflow__live").defer(
        "workflow__draft", "workflow__live__source"
    )
    listed, now = described(schedules.order_by("workflow__title", "created_at")), timezone.now()
    working = (it for it, _, obstacle in listed if it.next_due and not obstacle)
    soonest = sorted(working, key=lambda it: it.next_due or now)[:12]
    coming = [(due, it) for it in soonest for due in rule_of(it).next_times(now, 3)]
    context = {
        "schedules": listed,
        "coming": sorted(coming, key=lambda pair: pair[0])[:12],
        "workflows": Workflow.objects.exclude(live=None).order_by("title").values("id", "title"),
    }
    return render(request, "runs/schedules.html", context)


@needs(Role.BUILDER)
def new_schedule(request: HttpRequest) -> HttpResponse:
    workflow = get_object_or_404(
        Workflow.objects.exclude(live=None), pk=request.GET.get("workflow")
    )
    return _form_page(request, Schedule(workflow=workflow, owner=str(user_of(request)), rule={}))


@needs(Role.BUILDER)
def edit_schedule(request: HttpRequest, schedule_id: str) -> HttpResponse:
    return _form_page(request, get_object_or_404(Schedule, pk=schedule_id))


def _form_page(request: HttpRequest, schedule: Schedule) -> HttpResponse:
    assert schedule.workflow.live is not None
    is_new, saved = not schedule.rule, inputs_of(schedule)
    when = RuleForm(schedule, request.POST or None)
    if request.headers.get("HX-Request"):
        when.is_valid()
        return render(request, "runs/parts/next_times.html", {"when": when})
    parameters = parameters_of(schedule.workflow.live)
    form = parameter_form(parameters, request, saved)
    if when.is_valid() and when.rule and form.is_valid():
        schedule.overlap = when.cleaned_data["overlap"]
        schedule.alerts_owner = when.cleaned_data["alerts_owner"]
        schedule.owner = when.cleaned_data["owner"] or schedule.owner
        hidden = {it.key: form.earlier.get(it.key) for it in parameters if it.hidden}
        try:
            save_schedule(
                schedule,
                when.rule,
                hidden | form.given(),
                is_new or bool(schedule.next_due),
                request.user,
            )
            messages.success(request, f"Saved: {when.rule.sentence}.")
            return redirect("schedules")
        except InputError as error:
            form.show(error)
    context = {
        "schedule": schedule,
        "is_new": is_new,
        "obstacle": "" if is_new or form.is_bound else obstacle_to(schedule),
        "when": when,
        "form": form,
        "has_mail": current_settings().has_mail,
        "firings": []
        if is_new
        else schedule.firings.select_related("run").order_by("-due_at")[:10],
    }
    return render(request, "runs/schedule.html", context)


@require_POST
@needs(Role.BUILDER)
def change_schedule(request: HttpRequest, schedule_id: str) -> HttpResponse:
    schedule = get_object_or_404(Schedule, pk=schedule_id)
    if request.POST.get("do") == "delete":
        delete_schedule(schedule, request.user)
    else:
        set_enabled(schedule, request.POST.get("do") == "resume", request.user)
    return redirect("schedules")
