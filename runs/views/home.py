"""The list of workflows."""

from collections import defaultdict
from dataclasses import dataclass

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import BooleanField, ExpressionWrapper, F, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import needs, user_of
from accounts.models import Role
from accounts.search import holds
from builder.models import Workflow
from builder.parents import parents_by_child
from builder.views.filing import folders
from runs.deletion import delete_workflow
from runs.models import PolledTrigger, Run, Schedule, Status, TriggerEndpoint
from runs.models.run import STATUS_FIELDS
from runs.triggers.edits import question_of
from runs.triggers.polled import sentence_of
from runs.triggers.schedules import obstacle_to, rule_of
from runs.views.inbox import questions
from runs.views.navigation import open_questions

LAST_RUNS = 20
MARKS = {
    "completed": "success",
    "partial": "partial",
    "failed": "failed",
    "timed_out": "failed",
    "needs_you": "waiting",
    "terminated": "cancelled",
    "canceled": "cancelled",
}


@dataclass
class Line:
    workflow: Workflow
    runs: list[Run]  # Oldest first.
    asking: set[str]
    schedule: Schedule | None  # The one that is due first.
    address: str
    triggers: list[PolledTrigger]
    parents: list[Workflow]  # Those that start it.

    @property
    def starts(self) -> str:
        if self.schedule:
            return rule_of(self.schedule).sentence
        if self.triggers:
            return sentence_of(self.triggers[0])
        return f"Starts from a {self.address}" if self.address else "Starts by hand"

    @property
    def is_watching(self) -> bool:
        return bool(self.workflow.live_id) and any(it.wake_at for it in self.triggers)

    @property
    def trigger_problem(self) -> str:
        if question := next(filter(None, map(question_of, self.triggers)), None):
            return question.heading
        return (
            "A trigger is failing" if any(it.error and it.wake_at for it in self.triggers) else ""
        )

    def status_of(self, run: Run) -> str:
        return "needs_you" if run.id in self.asking else run.shown_status

    @property
    def latest(self) -> Run | None:
        return self.runs[-1] if self.runs else None

    @property
    def latest_status(self) -> str:
        return self.status_of(self.runs[-1]) if self.runs else ""

    @property
    def marks(self) -> list[str]:
        marks = [MARKS.get(self.status_of(run), "running") for run in self.runs]
        return [""] * (LAST_RUNS - len(marks)) + marks

    @property
    def succeeded(self) -> int:
        return sum(run.shown_status == Status.COMPLETED for run in self.runs)

    @property
    def failed(self) -> int:
        return self.marks.count("failed")

    @property
    def success_rate(self) -> str:
        judged = self.succeeded + self.failed + self.marks.count("partial")
        return f"{self.succeeded / judged:.0%}" if judged else "–"


def home(request: HttpRequest) -> HttpResponse:
    text = request.GET.get("q", "").strip()
    is_changed = ExpressionWrapper(~Q(draft=F("live__source")), BooleanField())
    workflows = (
        Workflow.objects.annotate(is_changed=is_changed, live_number=F("live__number"))
        .filter(holds("title", text) | holds("folder", text) | holds("owner", text))
        .defer("draft", "identified")
        .order_by("-modified_at")
    )
    if folder := request.GET.get("folder"):
        workflows = workflows.filter(folder=folder)
    if (show := request.GET.get("show")) == "mine":
        workflows = workflows.filter(owner=str(request.user))
    elif show:
        workflows = workflows.filter(live__isnull=show == "drafts")
    page = Paginator(workflows, 50).get_page(request.GET.get("page"))
    recent = _recent_runs(list(page))
    asking = set(open_questions().values_list("run_id", flat=True))
    active = Schedule.objects.filter(workflow__in=list(page)).exclude(next_due=None)
    active = active.select_related("workflow__live").defer(
        "workflow__draft", "workflow__live__source"
    )
    stuck = {schedule.workflow_id for schedule in active if obstacle_to(schedule)}
    due_first = {schedule.workflow_id: schedule for schedule in active.order_by("-next_due")}
    addresses = dict(
        TriggerEndpoint.objects.filter(workflow__in=list(page)).values_list("workflow", "kind")
    )
    triggers = list(PolledTrigger.objects.filter(workflow__in=list(page)).order_by("created_at"))
    parents = parents_by_child() if user_of(request).may_build else {}
    context = {
        "page": page,
        "folders": folders(),
        "stuck": stuck,
        "lines": [
            Line(
                it,
                recent[it.id],
                asking,
                due_first.get(it.id),
                addresses.get(it.id, ""),
                [trigger for trigger in triggers if trigger.workflow_id == it.id],
                parents.get(it.id, []),
            )
            for it in page
        ],
        "questions": questions()[:3],
        "is_empty": not Workflow.objects.exists(),
    }
    return render(request, "runs/home.html", context)


def _recent_runs(workflows: list[Workflow]) -> dict[str, list[Run]]:
    # Runs are numbered per workflow, so an index finds the last ones however many there are.
    last = Q(pk="")
    for workflow in workflows:
        last |= Q(workflow=workflow, number__gt=workflow.run_count - 5 * LAST_RUNS)
    runs = Run.objects.filter(last, is_test=False).only("workflow", "created_at", *STATUS_FIELDS)
    recent: dict[str, list[Run]] = defaultdict(list)
    for run in runs.order_by("number"):
        recent[run.workflow_id] = [*recent[run.workflow_id][1 - LAST_RUNS :], run]
    return recent


@require_POST
@needs(Role.BUILDER)
def delete(request: HttpRequest, workflow_id: str) -> HttpResponse:
    workflow = get_object_or_404(Workflow, pk=workflow_id)
    messages.success(request, f'Deleted "{workflow.title}".')
    delete_workflow(workflow, request.user)
    return redirect("home")
