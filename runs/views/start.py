"""The pages that start a run: the run form and the demo."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import needs, user_of
from accounts.models import Role
from blocks.language.parameters import InputError
from builder.models import Workflow
from runs.demo.workflow import demo_version
from runs.models import Run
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
                    started_by=str(user_of(request)),
                )
            )
        except InputError as error:
            form.show(error)
    context = {"workflow": workflow, "form": form}
    return render(request, "runs/run_form.html", context)


@require_POST
@needs(Role.BUILDER)
def demo(request: HttpRequest) -> HttpResponse:
    """It needs no mail server, since this run shows its email in place of sending it."""
    by = str(user_of(request))
    run = start_run(demo_version(by), {}, Run.Trigger.MANUAL, started_by=by, captures=True)
    return redirect(run)
