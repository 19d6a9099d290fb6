"""Who else has a draft open, what they changed, and where two people's changes clashed."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from accounts.access import needs
from accounts.columns import storable
from accounts.models import Role
from builder.editor import changes, drafts, history
from builder.editor.changes import Sentence
from builder.editor.identity import Draft, fresh_ids
from builder.models import Clash, Snapshot, Workflow

STILL_HERE = timedelta(seconds=10)
STILL_NEWS = timedelta(minutes=10)
CLASHES_IN_THE_EDITOR = 3


@dataclass(frozen=True)
class Told:
    row: Clash | Snapshot
    sentences: list[Sentence]


def _of_clash(clash: Clash) -> Told:
    return Told(clash, changes.between(Draft(**clash.other), Draft(**clash.kept)))


def _of_open_clash(clash: Clash, now: Draft) -> Told:
    """The draft may have changed since, and the choice is about what it holds today."""
    return Told(clash, changes.between(history.with_set_aside(clash, now, fresh_ids(-1)), now))


def _of_step(step: Snapshot) -> Told:
    if "ids" not in step.before:
        return Told(step, changes.between_texts(step.before["source"], step.after["source"]))
    return Told(step, changes.between(Draft(**step.before), Draft(**step.after)))


def notes_for(workflow: Workflow, now: Draft, by: str) -> dict[str, Any]:
    """What the editor shows above the canvas."""
    unsettled = workflow.clashes.filter(is_settled=False).order_by("-id")
    steps = workflow.snapshots.filter(created_at__gt=timezone.now() - STILL_NEWS)
    last = steps.defer("before", "after").order_by("id").last()
    return {
        "workflow": workflow,
        "me": by,
        "clashes": [_of_open_clash(it, now) for it in unsettled[:CLASHES_IN_THE_EDITOR]],
        "news": _of_step(last) if last and last.by not in (by, "") else None,
    }


@require_POST
@needs(Role.BUILDER)
def presence(request: HttpRequest, workflow_id: str) -> HttpResponse:
    """An open editor says that it is here, and hears who else is and whether the draft changed."""
    workflow = get_object_or_404(Workflow.objects.only("id", "revision"), pk=workflow_id)
    who, block = str(request.user), storable(request.POST.get("block", ""))[:200]
    workflow.presences.update_or_create(who=who, defaults={"block": block})
    others = workflow.presences.filter(seen_at__gt=timezone.now() - STILL_HERE).exclude(who=who)
    people = list(others.order_by("who").values("who", "block"))
    return JsonResponse({"revision": workflow.revision, "people": people})


@needs(Role.BUILDER)
def draft_history(request: HttpRequest, workflow_id: str) -> HttpResponse:
    workflow = get_object_or_404(Workflow, pk=workflow_id)
    if request.method == "POST":
        clash = request.POST.get("clash", "")
        wanted = drafts.Settle(clash=int(clash) if clash.isdecimal() else 0, use_other=True)
        drafts.change(workflow.id, wanted, origin=drafts.Origin(str(request.user)))
        return redirect("editor", workflow.id)
    shows_clashes = request.GET.get("show") == "clashes"
    rows = (workflow.clashes if shows_clashes else workflow.snapshots).order_by("-id")
    page: Page[Any] = Paginator(rows, 20).get_page(request.GET.get("page"))
    told = [_of_clash(it) if shows_clashes else _of_step(it) for it in page]
    context = {"workflow": workflow, "page": page, "entries": told, "shows_clashes": shows_clashes}
    return render(request, "builder/history.html", context)
