"""Tests started from the editor: of the whole draft or of one block, and what they gave."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from accounts.access import needs, user_of
from accounts.columns import new_id
from accounts.models import Role
from accounts.templatetags.ui import status
from blocks.language.parameters import InputError, Parameter
from blocks.loader import Loaded
from blocks.workflows.registry import name_of
from blocks.workflows.tree import all_blocks
from builder.editor import test_plans
from builder.editor.document import Document, Found
from builder.editor.history import document_of, draft_of, pins_of
from builder.editor.sample_scope import blocks_before, loops_around, parameters_of, with_inner
from builder.models import Workflow
from builder.publishing import freeze
from runs.models import Artifact, Run
from runs.models.journal import ITEM
from runs.models.run import FAILURES
from runs.start import start_run
from runs.views.forms import ParameterForm, parameter_form
from runs.views.navigation import open_questions
from runs.views.run import missed_field_of
from runs.views.samples import latest_rows, result_of, samples_for
from runs.views.values import show

ASKED = "was-asked"  # No parameter can have this key.
ACTING_FIELDS = ("actions", "navigation_goal", "prompt", "code")
# In a loop a block has a row for each item, and its card shows the one that matters most.
BY_URGENCY = (*FAILURES, "running", "paused", "canceled", "completed", "queued", "skipped")


@needs(Role.BUILDER)
def start_test(request: HttpRequest, workflow_id: str) -> HttpResponse:
    """A POST starts a test, unless it needs inputs that were not asked for yet."""
    workflow = get_object_or_404(Workflow, pk=workflow_id)
    document = document_of(workflow)
    block = document.blocks.get(request.GET.get("block", ""))
    parameters = parameters_of(document)
    earlier = last_inputs(workflow, parameters)
    form = parameter_form(parameters, request, earlier)
    context: dict[str, Any] = {"workflow": workflow, "form": form, "found": block, "asked": ASKED}
    pins = pins_of(workflow)
    if not document.is_readable:
        loaded = document.loaded
    elif block:
        samples = samples_for(workflow, document, block)
        loaded, pins = test_plans.one_block(document, block, samples, pins)
        context["senders"] = _earlier_senders(workflow, document, block, loaded)
    else:
        loaded = test_plans.whole_draft(document)
    context["mistakes"] = loaded.mistakes

    was_asked = ASKED in request.POST
    if not was_asked:
        context["form"] = form = ParameterForm(parameters, values=earlier)
    is_known = all(it.key in earlier or not it.is_required for it in parameters)
    # A whole test shows its inputs each time; a block's test goes on with the last ones.
    needs_no_word = (not form.fields or (block and is_known)) and not context.get("senders")
    goes_ahead = form.is_valid() if was_asked else needs_no_word
    if request.method == "POST" and goes_ahead and not loaded.mistakes:
        given = form.given() if was_asked else earlier
        by, loops = str(user_of(request)), loops_around(document, block) if block else []
        try:
            run = start_trial(workflow, loaded, given, pins, by, first_pass_of=loops)
            return JsonResponse({"started": run.id})
        except InputError as error:
            context["problems"] = error.problems.items()
    return JsonResponse({"dialog": render_to_string("runs/testing/start.html", context, request)})


def _earlier_senders(
    workflow: Workflow, document: Document, block: Found, plan: Loaded
) -> list[Found]:
    """The blocks that run only to lead the browser to this one, and may send something."""
    earlier = with_inner(document, blocks_before(document, block))
    in_plan = {data["label"]: data for _, data in all_blocks(plan.document)}
    leading = [
        it
        for it in earlier
        if test_plans.uses_browser([it])
        and in_plan.get(it.label, {}).get("block_type") == it.data["block_type"]
    ]
    latest = latest_rows(workflow, leading, ("completed",))

    def may_send(other: Found) -> bool:
        known = latest.get(other.label)
        if known and known.row.footprint == "outside":
            return True
        return (not known or known.is_outdated) and any(map(other.data.get, ACTING_FIELDS))

    return list(filter(may_send, leading))


@transaction.atomic
def start_trial(
    workflow: Workflow,
    loaded: Loaded,
    given: dict[str, Any],
    pins: test_plans.Pins,
    by: str,
    trigger: Run.Trigger = Run.Trigger.TEST,
    *,
    first_pass_of: Iterable[Found] = (),
) -> Run:
    version = freeze(loaded, workflow, by, [loop.label for loop in first_pass_of])
    run = start_run(version, given, trigger, is_test=True, pins=pins, started_by=by)
    # What the pinned blocks once downloaded is among this run's files too.
    ids = {file["artifact_id"] for pin in pins.values() for file in pin["files"]}
    files = list(Artifact.objects.filter(id__in=ids))
    for file in files:
        file.id, file.run = new_id("a"), run
    Artifact.objects.bulk_create(files)
    return run


def last_inputs(
    workflow: Workflow, parameters: list[Parameter], run: Run | None = None
) -> dict[str, Any]:
    """Those that differ from that run's defaults, so that a changed default takes effect."""
    tests = workflow.runs.filter(is_test=True).order_by("-number").select_related("version")
    if (last := run or tests.first()) is None:
        return {}
    defaults = {it["key"]: it.get("default") for it in last.version.document.get("parameters", [])}
    keys = {it.key for it in parameters if it.type != "secret" and not it.hidden}
    given = last.inputs.items()
    return {key: it for key, it in given if key in keys and it not in (None, defaults.get(key))}


@needs(Role.BUILDER)
def test_progress(request: HttpRequest, workflow_id: str) -> HttpResponse:
    """The newest test: a line about it, and a status for each card."""
    workflow = get_object_or_404(Workflow.objects.only("id"), pk=workflow_id)
    tests = workflow.runs.filter(is_test=True, parent=None)
    tests = tests.exclude(trigger=Run.Trigger.RECORDING)
    run = tests.order_by("-number").first()
    if run is None:
        return JsonResponse({"has_ended": True, "cards": {}, "line": ""})
    rows = run.blocks.exclude(block_type=ITEM).exclude(label__in=list(run.pins))
    found = sorted(rows.values_list("label", "status").distinct(), key=_least_urgent_first)
    questions = open_questions().filter(run=run)
    context = {"run": run, "question": questions.first()}
    return JsonResponse(
        {
            "has_ended": run.has_ended,
            "cards": {label: status(name) for label, name in found},
            "line": render_to_string("runs/testing/progress.html", context),
        }
    )


def _least_urgent_first(row: tuple[str, str]) -> int:
    return -BY_URGENCY.index(row[1])


def _chosen(request: HttpRequest, workflow_id: str) -> tuple[Workflow, Found | None]:
    workflow = get_object_or_404(Workflow, pk=workflow_id)
    return workflow, Document(workflow.draft).blocks.get(request.GET.get("block", ""))


@needs(Role.BUILDER)
def last_test(request: HttpRequest, workflow_id: str) -> HttpResponse:
    """What a block did the last time that it ran."""
    workflow, block = _chosen(request, workflow_id)
    statuses = tuple(name for name in BY_URGENCY if name != "skipped")
    latest = latest_rows(workflow, [block], statuses).get(block.label) if block else None
    pin = pins_of(workflow).get(block.id) if block else None
    context: dict[str, Any] = {"pin": pin, "pinned": pin and show(pin["value"])}
    if latest and block:
        run = latest.row.run
        row = run.blocks.filter(label=latest.row.label, status__in=FAILURES).first() or latest.row
        earlier = all_blocks(run.version.document)
        artifacts = list(row.run.artifacts.filter(path=row.path))
        captured = [it.details for it in artifacts if it.artifact_type == "captured"]
        context |= {
            "row": row,
            "block_id": block.id,
            "is_outdated": latest.is_outdated,
            "not_run": [name_of(it) for _, it in earlier if it["label"] in run.pins],
            "missed": missed_field_of(row),
            "shown": show(result_of(row)["value"]),
            "screenshots": [it for it in artifacts if it.artifact_type == "screenshot"][-1:],
            "captured": [
                (it["kind"], show(it["fields"]), list(map(show, it["files"]))) for it in captured
            ],
        }
    return render(request, "runs/testing/last_test.html", context)


@require_POST
@needs(Role.BUILDER)
def pin(request: HttpRequest, workflow_id: str) -> HttpResponse:
    """Pin a block's last result, or with `unpin` let it run again."""
    workflow, block = _chosen(request, workflow_id)
    if block is None:
        raise Http404
    lasting = draft_of(workflow).block_ids[block.id]
    if "unpin" in request.POST:
        workflow.pins.filter(block=lasting).delete()
    elif latest := latest_rows(workflow, [block], ("completed",)).get(block.label):
        workflow.pins.update_or_create(block=lasting, defaults={"result": result_of(latest.row)})
    return HttpResponse(status=204)
