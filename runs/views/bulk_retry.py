"""The pages that retry many runs: what would be started, and then what was."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from accounts.access import needs, user_of
from accounts.columns import storable
from accounts.models import Role
from runs.bulk_retries import Outcome, awaiting_retry, foresee, retry_all
from runs.models import Run
from runs.retries import mended_version
from runs.views.history import RunFilters
from runs.views.retry import preview

MOST_RUNS = 200


@needs(Role.RUNNER)
def retry_runs(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        return _start(request)
    if "all" in request.GET:
        chosen = awaiting_retry(RunFilters(request.GET).runs())
    else:
        chosen = Run.objects.filter(pk__in=request.GET.getlist("run"))
    runs = list(_oldest_first(chosen)[: MOST_RUNS + 1])
    back = request.GET.copy()
    for name in ("all", "run", "version"):
        back.pop(name, None)
    list_url = f"{reverse('runs')}?{back.urlencode()}"
    if not runs:
        told = "No failed run here awaits a retry." if "all" in request.GET else "Tick a run first."
        messages.info(request, told)
        return redirect(list_url)
    uses_live = request.GET.get("version") != "same"
    outcomes = list(foresee(runs[:MOST_RUNS], uses_live=uses_live))
    ready = [it.run for it in outcomes if not it.obstacle]
    context = {
        "ready": [(run, _repeated_blocks(run, uses_live=uses_live)) for run in ready],
        "refused": [it for it in outcomes if it.obstacle],
        "ids": " ".join(it.run.id for it in outcomes),
        "has_more": len(runs) > MOST_RUNS,
        "most": MOST_RUNS,
        "has_newer_version": any(map(mended_version, runs)),
        "uses_live": uses_live,
        "list_url": list_url,
    }
    return render(request, "runs/retry_many.html", context)


def _start(request: HttpRequest) -> HttpResponse:
    """Only the runs that the page showed, whatever has failed since."""
    ids = set(storable(request.POST.get("runs", "")).split()[:MOST_RUNS])
    runs = list(_oldest_first(Run.objects.filter(pk__in=ids)))
    uses_live = request.POST.get("version") != "same"
    outcomes = retry_all(runs, str(user_of(request)), uses_live=uses_live)
    request.session["retried"] = {
        "outcomes": [
            [it.run.id, it.obstacle, it.retried_as and it.retried_as.id] for it in outcomes
        ],
        "deleted": len(ids) - len(runs),
    }
    return redirect("retried_runs")


@needs(Role.RUNNER)
def retried_runs(request: HttpRequest) -> HttpResponse:
    kept = request.session.get("retried")
    if kept is None:
        return redirect("runs")
    ids = [run_id for old, _, new in kept["outcomes"] for run_id in (old, new) if run_id]
    runs = Run.objects.select_related("workflow").in_bulk(ids)
    found = [
        Outcome(runs[old], why, runs.get(new)) for old, why, new in kept["outcomes"] if old in runs
    ]
    context = {
        "started": [it for it in found if not it.obstacle],
        "refused": [it for it in found if it.obstacle],
        "deleted": kept["deleted"],
    }
    return render(request, "runs/retried_many.html", context)


def _oldest_first(runs: QuerySet[Run]) -> QuerySet[Run]:
    return runs.prefetch_related("workflow__live", "version").order_by("created_at")


def _repeated_blocks(run: Run, *, uses_live: bool) -> list[object]:
    mended = mended_version(run) if uses_live else None
    return [line["title"] for line in preview(run, mended or run.version) if line["repeats"]]
