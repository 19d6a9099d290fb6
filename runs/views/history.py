"""The list of runs, and how a workflow has been doing."""

import re
from collections import defaultdict
from datetime import date, datetime, time, timedelta
from statistics import median
from typing import Any

from django import forms
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from accounts.access import user_of
from accounts.search import holds
from builder.models import Workflow
from runs.bulk_retries import failed_without_retry
from runs.models import Run, Status, TriggerItem
from runs.models.run import STATUS_FIELDS, WENT_WRONG
from runs.views.home import MARKS
from runs.views.navigation import open_questions

PAGE_SIZE = 50
RUNS_IN_A_TREND = 500
LISTED = (
    "number",
    "is_test",
    *STATUS_FIELDS,
    "warnings",
    "trigger",
    "failure_reason",
    "created_at",
    "started_at",
    "finished_at",
)
SHOWN_AS = {
    "failed": WENT_WRONG,
    "terminated": Q(status=Status.TERMINATED, deliberate=True),
    "completed": Q(status=Status.COMPLETED, failed_items=0),
    "partial": Q(status=Status.COMPLETED, failed_items__gt=0),
}


class Filters(forms.Form):
    """What the runs page and the files page have in common. A bad value filters nothing."""

    q = forms.CharField(label="Search", required=False)
    workflow: "forms.ModelChoiceField[Workflow]" = forms.ModelChoiceField(
        None, empty_label="Any workflow", required=False
    )
    since = forms.DateField(label="From", widget=forms.DateInput({"type": "date"}), required=False)
    until = forms.DateField(label="To", widget=forms.DateInput({"type": "date"}), required=False)
    page = forms.IntegerField(
        min_value=1, max_value=10**6, widget=forms.HiddenInput, required=False
    )

    def __init__(self, given: Any) -> None:
        super().__init__(given)
        workflows = Workflow.objects.only("title").order_by("title")
        self.fields["workflow"].queryset = workflows  # type: ignore[attr-defined]

    def chosen(self, name: str) -> Any:
        self.is_valid()
        return self.cleaned_data.get(name)

    def in_period(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        for name, lookup, edge in (("since", "gte", time.min), ("until", "lte", time.max)):
            if (day := self.chosen(name)) and 1970 < day.year < 9000:
                moment = datetime.combine(day, edge, timezone.get_current_timezone())
                rows = rows.filter(**{f"created_at__{lookup}": moment})
        return rows

    def page_of(self, rows: QuerySet[Any]) -> dict[str, Any]:
        """Counting all that match would take longer than finding one page of them."""
        number = self.chosen("page") or 1
        found = list(rows[(number - 1) * PAGE_SIZE : number * PAGE_SIZE + 1])
        later = number + 1 if len(found) > PAGE_SIZE else None
        return {"filters": self, "rows": found[:PAGE_SIZE], "earlier": number - 1, "later": later}


class RunFilters(Filters):
    status = forms.ChoiceField(
        choices=[("", "Any status"), *Status.choices[:-1], ("partial", "Items failed")],
        required=False,
    )
    trigger = forms.ChoiceField(choices=[("", "Any trigger"), *Run.Trigger.choices], required=False)
    field_order = ("q", "workflow", "status", "trigger")

    def runs(self) -> QuerySet[Run]:
        runs = self.in_period(Run.objects.all())
        if status := self.chosen("status"):
            runs = runs.filter(SHOWN_AS.get(status, Q(status=status)))
        for name in ("workflow", "trigger"):
            if chosen := self.chosen(name):
                runs = runs.filter(**{name: chosen})
        if text := self.chosen("q"):
            titled = list(
                Workflow.objects.filter(holds("title", text)).values_list("id", flat=True)
            )
            told = holds("failure_reason", text) | holds("started_by", text)
            given = holds("inputs", text, as_json=True)
            runs = runs.filter(Q(workflow__in=titled) | told | given | run_named(text))
        return runs


def run_named(text: str, through: str = "") -> Q:
    """The run with this id, or those with this number: 42, #42 or Run 42."""
    if number := re.fullmatch(r"(?:run\s*|test\s*)?#?([0-9]{1,9})", text, re.IGNORECASE):
        return Q(**{f"{through}number": int(number[1])})
    return Q(**{f"{through}id": text})


def history(request: HttpRequest) -> HttpResponse:
    filters = RunFilters(request.GET)
    workflow = filters.chosen("workflow")
    runs = filters.runs().select_related("workflow").only(*LISTED, "workflow__title")
    items = TriggerItem.objects.filter(run_id=OuterRef("key_seed"))  # A retry's first run's id.
    runs = runs.annotate(item=Subquery(items.values("title")))
    context = filters.page_of(runs.order_by("-created_at"))
    context |= {"workflow": workflow, **(_trend(workflow) if workflow else {})}
    shown = Run.objects.filter(pk__in=[run.id for run in context["rows"]])
    context["asking"] = set(open_questions().filter(run__in=shown).values_list("run_id", flat=True))
    if user_of(request).may_run:
        context["retriable"] = set(failed_without_retry(shown).values_list("id", flat=True))
    return render(request, "runs/history.html", context)


def _trend(workflow: Workflow) -> dict[str, Any]:
    latest = workflow.runs.order_by("-created_at").only(*LISTED, "workflow")[:RUNS_IN_A_TREND]
    runs = [run for run in latest if run.finished_at and run.started_at and not run.is_test]
    by_week: dict[date, list[Run]] = defaultdict(list)
    for run in runs:
        day = timezone.localdate(run.created_at)
        by_week[day - timedelta(days=day.weekday())].append(run)
    longest = max(map(_seconds, runs[:60]), default=0) or 1
    bars = [
        (run, MARKS[run.shown_status], round(100 * _seconds(run) / longest)) for run in runs[:60]
    ]
    weeks = [{"start": start, **_figures(its)} for start, its in list(by_week.items())[:6]]
    return {"bars": bars[::-1], "weeks": weeks}


def _seconds(run: Run) -> float:
    return run.duration.total_seconds() if run.duration else 0


def _figures(runs: list[Run]) -> dict[str, Any]:
    marks = [MARKS[run.shown_status] for run in runs]
    judged = sum(map(marks.count, ("success", "partial", "failed")))
    return {
        "count": len(runs),
        "success_rate": f"{marks.count('success') / judged:.0%}" if judged else "–",
        "duration": timedelta(seconds=median(map(_seconds, runs))),
    }
