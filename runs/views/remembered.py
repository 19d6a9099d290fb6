"""Shows what a workflow remembers between runs, to make it forget some or all of it."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.access import needs, user_of
from accounts.audit import audit
from accounts.columns import storable
from accounts.encryption import decrypt
from accounts.models import Role
from accounts.search import holds
from blocks.language.values import to_text
from blocks.secrets import PLACEHOLDER
from blocks.wording import counted
from builder.editor.document import Document
from builder.models import Workflow
from runs.models import SeenItem

VALUE_TOPICS = ("values", "secrets of values")


@needs(Role.BUILDER)
def remembered(request: HttpRequest, workflow_id: str) -> HttpResponse:
    workflow = get_object_or_404(Workflow, pk=workflow_id)
    if request.method == "POST":
        told = _forget(workflow, {key: storable(str(it)) for key, it in request.POST.items()})
        audit(user_of(request), "Reset what a workflow remembers", f"{workflow.title}: {told}")
        messages.success(request, f"Forgot {told}.")
        return redirect(request.get_full_path())
    done = workflow.seen_items.filter(state=SeenItem.State.DONE)
    blocks = Document(workflow.draft).blocks.values()
    titles = {it.data.get("seen_as") or it.label: it.title for it in blocks}
    loops = done.values("label").annotate(count=Count("id")).order_by("label")
    found = done.filter(holds("name", request.GET.get("q", "")))
    listed = found.values("id", "label", "name", "run_id", "run__number").order_by("-id")
    page = Paginator(listed, 50).get_page(request.GET.get("page"))
    context = {
        "workflow": workflow,
        "loops": [it | {"title": titles.get(it["label"], it["label"])} for it in loops],
        "page": page,
        "items": [it | {"title": titles.get(it["label"], it["label"])} for it in page],
        "values": [
            (row, PLACEHOLDER.sub("••••••", to_text(decrypt(row.encrypted))))
            for row in workflow.memories.filter(topic="values").order_by("key")
        ],
    }
    return render(request, "runs/remembered.html", context)


def _forget(workflow: Workflow, asked: dict[str, str]) -> str:
    if "value" in asked:
        workflow.memories.filter(topic__in=VALUE_TOPICS, key=asked["value"]).delete()
        return f'the value "{asked["value"]}"'
    done = workflow.seen_items.filter(state=SeenItem.State.DONE, label=asked.get("loop", ""))
    count, _ = (done.filter(name=asked["item"]) if "item" in asked else done).delete()
    return counted(count, "item")
