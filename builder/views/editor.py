"""The editor's page, and the one address through which it reads and changes its draft."""

from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.views.decorators.cache import never_cache
from pydantic import BaseModel, Field, ValidationError

from accounts.access import needs
from accounts.models import Role
from builder.editor import drafts
from builder.editor.canvas import Canvas, palette
from builder.editor.document import Document, RefusedError
from builder.editor.panel import panel_for
from builder.models import Workflow


class Sent(BaseModel):
    id: str = Field(max_length=64)
    revision: int | None
    change: drafts.Change


@needs(Role.BUILDER)
@never_cache
def editor(request: HttpRequest, workflow_id: str) -> HttpResponse:
    workflow = get_object_or_404(Workflow, pk=workflow_id)
    state = _state(workflow, request.GET.get("block"))
    context = {"workflow": workflow, "palette": palette(), "state": state}
    return render(request, "builder/editor.html", context)


@needs(Role.BUILDER)
@never_cache
def draft(request: HttpRequest, workflow_id: str) -> HttpResponse:
    """The editor's parts as they are now; for a POST, after one change."""
    workflow = get_object_or_404(Workflow, pk=workflow_id)
    selected = request.GET.get("block")
    if request.method != "POST":
        return JsonResponse(_state(workflow, selected))
    # Refusals and conflicts are part of editing, so they are answers and not HTTP errors.
    try:
        sent = Sent.model_validate_json(request.body)
        changed = drafts.change(workflow.id, sent.change, sent.revision, sent.id)
    except ValidationError:
        refused = "That change was not understood. Reload the page and try again."
        return JsonResponse(_state(workflow, selected) | {"refused": refused})
    except RefusedError as error:
        return JsonResponse(_state(workflow, selected) | {"refused": str(error)})
    except drafts.ConflictError:
        return JsonResponse({"conflict": True})
    state = _state(changed.workflow, changed.select or selected)
    return JsonResponse(state | {"made": changed.select, "notices": changed.notices})


def _state(workflow: Workflow, selected: str | None) -> dict[str, Any]:
    document = Document(workflow.draft)
    pinned = set(workflow.pins.values_list("label", flat=True))
    panel = panel_for(document, selected)
    directions = set(workflow.snapshots.values_list("is_redo", flat=True).distinct())
    problems = [
        (document.blocks.get(block_id), problem)
        for block_id, found in document.problems.items()
        for problem in found
    ]
    standing = {
        "workflow": workflow,
        "problems": problems,
        "mistakes": len(document.loaded.mistakes),
    }
    canvas = {"canvas": Canvas(document, pinned), "workflow": workflow}
    return {
        "revision": workflow.revision,
        "title": drafts.title_of(workflow.draft) or workflow.title,
        "source": workflow.draft,
        "marks": [[it.line, it.severity, it.message] for it in document.loaded.problems],
        "selected": panel.get("selected"),
        "excerpt": panel.get("excerpt"),
        "can": {"undo": False in directions, "redo": True in directions},
        "canvas": document.is_readable and render_to_string("builder/canvas.html", canvas),
        "panel": render_to_string("builder/panel.html", panel | {"workflow": workflow}),
        "standing": render_to_string("builder/standing.html", standing),
    }
