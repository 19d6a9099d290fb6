"""Opens and closes the browser in which the editor records, or picks a target."""

from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST
from pydantic import BaseModel, ValidationError

from accounts.access import needs, user_of
from accounts.models import Role
from blocks.language.parameters import InputError
from builder.editor import test_plans
from builder.editor.document import Place, RefusedError
from builder.editor.history import pins_of
from builder.editor.recorder_setup import Approach
from builder.editor.sample_scope import loops_around, parameters_of
from builder.models import Workflow
from runs.demo import portal
from runs.live import viewer_sessions
from runs.models import Run, Viewing
from runs.views.forms import ParameterForm, parameter_form
from runs.views.samples import samples_for
from runs.views.test_runs import last_inputs, start_trial

WHERE, HOW = "record-where", "record-how"  # No parameter can have these keys.


class Where(BaseModel):
    """A gap to record into, or the field to pick a target for."""

    place: Place = Place()
    block: str = ""
    path: list[str | int] = []
    run: str = ""  # The one that failed there. Its inputs lead to the same page.


@require_POST
@needs(Role.BUILDER)
def start(request: HttpRequest, workflow_id: str) -> HttpResponse:
    """Opens the browser at once, unless blocks have to run first: that is asked."""
    workflow = get_object_or_404(Workflow, pk=workflow_id)
    try:
        where = Where.model_validate_json(request.POST.get(WHERE, "{}"))
        if where.block:
            approach = Approach.to_pick(workflow.draft, where.block, where.path)
        else:
            approach = Approach.to_record(workflow.draft, where.place)
    except (ValidationError, RefusedError) as error:
        is_explained = isinstance(error, RefusedError)
        return JsonResponse({"refused": str(error) if is_explained else "Reload the page first."})
    document, leading = approach.document, approach.leading_blocks
    loops = loops_around(document, approach.holder)
    # An empty browser has no row, so every value would be recorded as fixed.
    needs_row = not where.block and any(it.data.get("block_type") == "for_loop" for it in loops)
    how = request.POST.get(HOW) if leading or needs_row else "empty"
    parameters = parameters_of(document)
    earlier = last_inputs(workflow, parameters, workflow.runs.filter(pk=where.run).first())
    form = parameter_form(parameters, request, earlier)
    if how is None:
        form = ParameterForm(parameters, values=earlier)
    pins: test_plans.Pins = {}
    if how == "empty":
        loaded = approach.from_nowhere()
    else:
        samples, pins = (
            samples_for(workflow, document, approach.holder),
            pins_of(workflow),
        )
        if how and form.is_valid():
            test_plans.outdate_for(form.given(), document, samples)
        for block in leading:  # A pinned result does not bring the browser anywhere.
            pins.pop(block.label, None)
        loaded, pins = test_plans.one_block(document, approach.holder, samples, pins)
    context: dict[str, Any] = {"form": form, "leading": leading, "mistakes": loaded.mistakes}
    if not loaded.mistakes and (how == "empty" or (how and form.is_valid())):
        try:
            with transaction.atomic():
                given, user = {} if how == "empty" else form.given(), user_of(request)
                run = start_trial(
                    workflow,
                    loaded,
                    given,
                    pins,
                    str(user),
                    Run.Trigger.RECORDING,
                    first_pass_of=loops,
                )
                viewer_sessions.give_to(run.id, user, approach.wish)
        except InputError as error:
            context["problems"] = error.problems.items()
        else:
            shown = {"run": run, "mode": approach.wish.mode, "how": how, "portal": portal}
            return JsonResponse({"pane": render_to_string("runs/live/recorder.html", shown)})
    context |= {
        "where": where.model_dump_json(),
        "picks": bool(where.block),
        "needs_row": needs_row,
    }
    return JsonResponse({"dialog": render_to_string("runs/live/start.html", context, request)})


@require_POST
@needs(Role.BUILDER)
def close(request: HttpRequest, run_id: str) -> HttpResponse:
    own = Viewing.objects.filter(driver=user_of(request), run__trigger=Run.Trigger.RECORDING)
    if own.filter(pk=run_id).exists():
        viewer_sessions.close_recording(run_id, "The editor closed the browser.")
    return JsonResponse({})
