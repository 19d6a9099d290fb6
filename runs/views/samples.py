"""What earlier tests and runs recorded, for the editor's data picker and previews."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Min, Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from accounts.access import needs
from accounts.models import Role
from blocks.errors import BlockError
from blocks.fields import AfterItem, PerItem
from blocks.language.evaluation import evaluate
from blocks.language.scope import Record
from blocks.language.shapes import shape_of
from blocks.workflows.registry import class_of
from builder.editor import picker
from builder.editor.document import Document, Found
from builder.editor.fingerprints import Fingerprint, fingerprints
from builder.editor.history import draft_of, pins_of
from builder.editor.sample_scope import Samples, Sight, blocks_in_sight, with_inner
from builder.models import Workflow
from runs.engine.rows import under
from runs.models import Artifact, BlockRun
from runs.models.run import FAILURES
from runs.storage import unpack
from runs.views.values import show

RUNS_LOOKED_AT = 50


@dataclass(frozen=True)
class Latest:
    row: BlockRun
    is_outdated: bool  # The block has changed since, or one that it takes data from.


def latest_rows(
    workflow: Workflow, blocks: Iterable[Found], statuses: tuple[str, ...]
) -> dict[str, Latest]:
    """By today's label: the block's first row in the newest run where it had such a status."""
    now = fingerprints(draft_of(workflow))
    # The recorder asks about a copy of the draft, which has blocks of its own.
    wanted = {now[block.id].block_id: block for block in blocks if block.id in now}
    newest = workflow.runs.order_by("-created_at").values_list("id", "pins", "version__block_ids")
    found: dict[int, tuple[str, bool]] = {}
    for run_id, pins, then in newest[:RUNS_LOOKED_AT]:
        # An older version has no fingerprints, and a block's id is the label that it had.
        then = then or {key: now[block.id] for key, block in wanted.items()}
        labels = [label for label, it in then.items() if it[0] in wanted and label not in pins]
        rows = BlockRun.objects.filter(run_id=run_id, label__in=labels, status__in=statuses)
        for label, kind, row_id in rows.values_list("label", "block_type").annotate(Min("id")):
            then_was = Fingerprint(*then[label])
            key = then_was.block_id
            if key in wanted and wanted[key].data.get("block_type") == kind:
                block = wanted.pop(key)
                found[row_id] = block.label, then_was.digest != now[block.id].digest
    rows = BlockRun.objects.filter(id__in=found)
    return {found[row.id][0]: Latest(row, found[row.id][1]) for row in rows}


def result_of(row: BlockRun) -> dict[str, Any]:
    """What a pin keeps of a row."""
    output = unpack(row.output)
    downloads = Artifact.objects.filter(run_id=row.run_id, artifact_type="download")
    files = [it.as_file("") for it in downloads.filter(Q(path=row.path) | under(row.path))]
    return {"output": output, "value": unpack(row.value, output), "files": files}


def samples_for(
    workflow: Workflow, document: Document, block: Found | None, *, after_item: bool = False
) -> Samples:
    blocks = blocks_in_sight(document, block) if block else []
    if block and after_item:
        blocks += with_inner(document, [block])[1:]
    # A failure that was passed over has something to pick too, such as its status code.
    passed_over = [it for it in blocks if it.data.get("continue_on_failure")]
    latest = latest_rows(workflow, passed_over, FAILURES) if passed_over else {}
    latest |= latest_rows(workflow, blocks, ("completed",))
    rows = {label: it.row for label, it in latest.items()}
    results = {label: result_of(row) for label, row in rows.items()} | pins_of(workflow)
    states = {label: unpack(row.ending, {}).get("state") for label, row in rows.items()}
    # A block's files include those of the blocks in it, whose own may come from a later test.
    held = {it.label for it in blocks if rows.keys() & _holders(document, it)}
    return Samples(
        {key: Record(key, "", it["output"], it["value"], True) for key, it in results.items()},
        {label: state for label, state in states.items() if state},
        workflow.runs.order_by("-created_at").values_list("inputs", flat=True).first() or {},
        {label: [] if label in held else result["files"] for label, result in results.items()},
        {label for label, it in latest.items() if it.is_outdated or it.row.status in FAILURES},
    )


def _holders(document: Document, block: Found) -> set[str]:
    return {outer.label for outer in document.around(block.at)[:-1]}


def _sight(request: HttpRequest, workflow_id: str) -> tuple[Sight, Found | None]:
    workflow = get_object_or_404(Workflow, pk=workflow_id)
    document = Document(workflow.draft)
    block = document.blocks.get(request.GET.get("block", ""))
    field = request.GET.get("field", "")
    after_item = bool(block and shape_of(class_of(block.data)).part(field).mark(AfterItem))
    samples = samples_for(workflow, document, block, after_item=after_item)
    return Sight(document, block, samples, after_item=after_item), block


@needs(Role.BUILDER)
def data_in_sight(request: HttpRequest, workflow_id: str) -> HttpResponse:
    sight, block = _sight(request, workflow_id)
    nodes = picker.tree(sight)
    if block and shape_of(class_of(block.data)).part(request.GET.get("field", "")).mark(PerItem):
        nodes = picker.item_names(sight, block) + [it for it in nodes if it.words == "Parameters"]
    context = {"nodes": nodes, "has_guesses": bool(sight.guessed)}
    tree = render_to_string("builder/picker.html", context)
    return JsonResponse({"tree": tree, "columns": picker.columns(sight, block) if block else []})


@require_POST
@needs(Role.BUILDER)
def preview(request: HttpRequest, workflow_id: str) -> HttpResponse:
    sight, _ = _sight(request, workflow_id)
    context: dict[str, Any] = {"has_guesses": bool(sight.guessed)}
    try:
        context["shown"] = show(evaluate(request.POST.get("text", ""), sight.scope), most_rows=3)
    except BlockError as error:
        context["error"] = str(error)
    return HttpResponse(render_to_string("runs/testing/preview.html", context))
