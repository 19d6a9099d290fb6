"""The pages that start a run: the run form, the demo and a retry."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import needs, user_of
from accounts.columns import new_id
from accounts.models import Role
from blocks.language.parameters import InputError
from blocks.workflows.registry import title_of
from blocks.workflows.tree import all_blocks
from builder.models import Version, Workflow
from runs.demo.workflow import demo_version
from runs.models import Run
from runs.models.journal import ITEM
from runs.retries import can_retry, plan_retry, retry
from runs.start import parameters_of, start_run
from runs.views.forms import parameter_form


def inputs_to_reuse(run: Run | None) -> dict[str, Any]:
    """A secret was typed for that run alone."""
    secret = {it.key for it in parameters_of(run.version) if it.type == "secret"} if run else ()
    return {key: it for key, it in (run.inputs if run else {}).items() if key not in secret}


@needs(Role.RUNNER)
def run_form(request: HttpRequest, workflow_id: str) -> HttpResponse:
    workflow = get_object_or_404(Workflow.objects.select_related("live"), pk=workflow_id)
    if workflow.live is None:
        messages.warning(request, f'"{workflow.title}" is only a draft. Publish it first.')
        return redirect("home")
    earlier = workflow.runs.filter(pk=request.GET.get("like", "")).first()
    form = parameter_form(parameters_of(workflow.live), request, inputs_to_reuse(earlier))
    if form.is_valid():
        try:
            return redirect(
                start_run(
                    workflow.live,
                    form.given(),
                    Run.Trigger.MANUAL,
                    request_key=request.POST.get("form-id"),  # A double click starts one run.
                    started_by=str(user_of(request)),
                )
            )
        except InputError as error:
            form.show(error)
    context = {"workflow": workflow, "form": form, "form_id": new_id("form")}
    return render(request, "runs/run_form.html", context)


@require_POST
@needs(Role.BUILDER)
def demo(request: HttpRequest) -> HttpResponse:
    """It needs no mail server, since this run shows its email in place of sending it."""
    by = str(user_of(request))
    run = start_run(demo_version(by), {}, Run.Trigger.MANUAL, started_by=by, captures=True)
    return redirect(run)


@needs(Role.RUNNER)
def retry_run(request: HttpRequest, run_id: str) -> HttpResponse:
    run = get_object_or_404(Run, pk=run_id)
    if not can_retry(run):
        return redirect(run)
    live = run.workflow.live
    mended = live if live and live != run.version and not run.is_test else None
    version = mended if mended and request.GET.get("version") != "same" else run.version
    if request.method == "POST":
        try:
            return redirect(retry(run, version, str(user_of(request))))
        except InputError as error:
            messages.error(request, str(error))
    context = {"run": run, "version": version, "mended": mended, "lines": _preview(run, version)}
    return render(request, "runs/retry.html", context)


def _preview(run: Run, version: Version) -> list[dict[str, object]]:
    """For each block of the main flow: whether the retry keeps its result or runs it."""
    plan = plan_retry(run, version)
    kept = {row.path for row in plan.kept}
    reopened = {row.path: row for row in plan.reopened}
    done_before = set(
        run.blocks.filter(parent="", status="completed").values_list("path", flat=True)
    )
    lines: list[dict[str, object]] = []
    for at, data in all_blocks(version.document):
        if len(at) != 2:
            continue
        label = data["label"]
        items = [row for row in plan.kept if row.parent == label and row.block_type == ITEM]
        if label in kept:
            note = "Kept; it does not run again"
        elif items and label in reopened:
            again = [row.summary for row in plan.reopened if row.parent == label]
            left = (reopened[label].item_count or 0) - len(items)
            names = f" ({', '.join(again[:10])}{', …' * (len(again) > 10)})" if again else ""
            note = f"Keeps {len(items):,} finished; runs {left if left > 0 else 'the rest'}{names}"
        elif label in reopened and any(row.parent == label for row in plan.kept):
            note = "Goes on from its failure"
        else:
            note = "Runs again, although it succeeded" if label in done_before else "Runs"
        lines.append({"title": title_of(data), "note": note, "kept": label in kept})
    return lines
