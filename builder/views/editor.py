"""The editor's page, and the one address through which it reads and changes its draft."""

from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.views.decorators.cache import never_cache
from pydantic import BaseModel, Field, ValidationError

from accounts.access import needs
from accounts.models import Role
from builder.editor import drafts, history
from builder.editor.canvas import Canvas, palette
from builder.editor.checklist import checklist
from builder.editor.document import RefusedError
from builder.editor.identity import Draft
from builder.editor.panel import panel_for
from builder.models import Workflow
from builder.views.together import notes_for

BY_ID = "#"  # Starts a selection that names a block by its lasting id, and so outlasts a rename.


class Sent(BaseModel):
    id: str = Field(max_length=64)
    change: drafts.Change
    seen: Draft | None = None
    was: drafts.Change | None = None
    since: list[drafts.Change] = []
    tab: str = Field("", pattern=r"^[\w-]{0,64}$")


@needs(Role.BUILDER)
@never_cache
def editor(request: HttpRequest, workflow_id: str) -> HttpResponse:
    workflow = get_object_or_404(Workflow, pk=workflow_id)
    context = {"workflow": workflow, "palette": palette(), "state": _state(request, workflow)}
    return render(request, "builder/editor.html", context)


@needs(Role.BUILDER)
@never_cache
def draft(request: HttpRequest, workflow_id: str) -> HttpResponse:
    """The editor's parts as they are now; for a POST, after one change."""
    workflow = get_object_or_404(Workflow, pk=workflow_id)
    if request.method != "POST":
        return JsonResponse(_state(request, workflow))
    # A refusal is part of editing, so it is an answer and not an HTTP error.
    try:
        sent = Sent.model_validate_json(request.body)
        origin = drafts.Origin(str(request.user), sent.seen, sent.was, sent.since, sent.tab)
        changed = drafts.change(workflow.id, sent.change, change_id=sent.id, origin=origin)
    except ValidationError:
        refused = "That change was not understood. Reload the page and try again."
        return JsonResponse(_state(request, workflow) | {"refused": refused})
    except RefusedError as error:
        return JsonResponse(_state(request, workflow) | {"refused": str(error)})
    told = {
        "made": changed.select,
        "notices": changed.notices,
        "remark": changed.remark,
        "made_on": changed.made_on,
    }
    return JsonResponse(_state(request, changed.workflow, changed.select) | told)


def _state(request: HttpRequest, workflow: Workflow, made: str | None = None) -> dict[str, Any]:
    document, draft = history.document_of(workflow), history.draft_of(workflow)
    by = str(request.user)
    ids = {key: BY_ID + lasting for key, lasting in draft.block_ids.items()}
    wanted = made or request.GET.get("block")
    panel = panel_for(document, next((key for key in ids if ids[key] == wanted), wanted), draft)
    steps = set(history.steps_by(workflow, by).values_list("tab", "is_redo"))
    entries = checklist(workflow, document)
    mistakes = len(document.mistakes)
    standing = {"workflow": workflow, "entries": entries, "mistakes": mistakes}
    panel["entries"] = [it for it in entries if it.block_id == panel.get("selected")]
    drawn = Canvas(document, set(history.pins_of(workflow)), entries)
    canvas = {"canvas": drawn, "workflow": workflow}
    return {
        "revision": workflow.revision,
        "title": drafts.title_of(workflow.draft) or workflow.title,
        "source": workflow.draft,
        "seen": draft.model_dump(exclude={"source"}),
        "ids": ids,
        "marks": [[it.line, it.severity, it.message] for it in document.loaded.problems],
        "selected": panel.get("selected"),
        "excerpt": panel.get("excerpt"),
        "tabs_that_can": {
            "undo": [tab for tab, is_redo in steps if not is_redo],
            "redo": [tab for tab, is_redo in steps if is_redo],
        },
        "canvas": document.is_readable and render_to_string("builder/canvas.html", canvas),
        "panel": render_to_string("builder/panel.html", panel | {"workflow": workflow}),
        "standing": render_to_string("builder/standing.html", standing),
        "together": render_to_string("builder/together.html", notes_for(workflow, draft, by)),
    }
