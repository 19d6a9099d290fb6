"""Publishing a draft, and looking back at what was published."""

from difflib import SequenceMatcher
from itertools import zip_longest

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import needs, user_of
from accounts.models import Role
from builder import publishing
from builder.editor import drafts, history
from builder.editor.changes import between_texts, former_labels, lasting_ids
from builder.models import Workflow

CONTEXT_LINES = 3


def difference(old: str, new: str) -> list[list[tuple[str, str]]]:
    """Stretches of lines around what changed, each line "same", "removed" or "added"."""
    before, after = old.splitlines(), new.splitlines()
    stretches = []
    for group in SequenceMatcher(None, before, after).get_grouped_opcodes(CONTEXT_LINES):
        lines = []
        for change, start, end, new_start, new_end in group:
            kind = "same" if change == "equal" else "removed"
            lines += [(kind, line) for line in before[start:end]]
            lines += [("added", line) for line in after[new_start:new_end] if kind != "same"]
        stretches.append(lines)
    return stretches


@needs(Role.BUILDER)
def publish(request: HttpRequest, workflow_id: str) -> HttpResponse:
    """The inside of the editor's dialog: what would change, then that it is live."""
    with transaction.atomic():  # The second click of a double click waits, and finds it live.
        workflow = get_object_or_404(Workflow.objects.select_for_update(), pk=workflow_id)
        document, published = history.document_of(workflow), None
        is_new = not workflow.live or workflow.live.source != workflow.draft
        is_ready = is_new and not document.mistakes
        consequences = publishing.consequences(workflow, document.loaded) if is_ready else []
        # Only the draft whose difference was looked at is published.
        is_as_shown = request.POST.get("revision") == str(workflow.revision)
        if is_as_shown and is_ready:
            published = publishing.publish(document.loaded, workflow, str(user_of(request)))
    live = workflow.live.source if workflow.live else ""
    renamed = former_labels(workflow.live, history.draft_of(workflow).block_ids)
    context = {
        "workflow": workflow,
        "published": published,
        "is_new": is_new,
        "consequences": consequences,
        "open_clashes": workflow.clashes.filter(is_settled=False).count(),
        "has_moved_on": request.method == "POST" and not is_as_shown,
        "mistakes": [
            (document.blocks.get(block_id), problem)
            for block_id, problems in document.problems.items()
            for problem in problems
            if problem.severity == "mistake"
        ],
        "stretches": difference(live, workflow.draft),
        "sentences": between_texts(live, workflow.draft, renamed),
    }
    return render(request, "builder/publish.html", context)


@needs(Role.BUILDER)
def versions(request: HttpRequest, workflow_id: str) -> HttpResponse:
    workflow = get_object_or_404(Workflow, pk=workflow_id)
    published = workflow.versions.exclude(number=None).order_by("-number").defer("document")
    page = Paginator(published, 20).get_page(request.GET.get("page"))
    listed = list(published[max(page.start_index() - 1, 0) : page.end_index() + 1])
    changes = []
    for version, earlier in zip_longest(listed, listed[1:]):
        old = earlier.source if earlier else ""
        renamed = former_labels(earlier, lasting_ids(version))
        sentences = between_texts(old, version.source, renamed)
        changes.append((version, sentences, difference(old, version.source)))
    context = {"workflow": workflow, "page": page, "changes": changes[: len(page)]}
    return render(request, "builder/versions.html", context)


@require_POST
@needs(Role.BUILDER)
def restore(request: HttpRequest, workflow_id: str, number: int) -> HttpResponse:
    workflow = get_object_or_404(Workflow, pk=workflow_id)
    version = get_object_or_404(workflow.versions, number=number)
    replace_draft(request, workflow, version.source, f"version {number}")
    return redirect("editor", workflow.id)


def replace_draft(request: HttpRequest, workflow: Workflow, source: str, name: str) -> None:
    by = str(request.user)
    told = f"The draft is now {name}. Publish it to make it live, or undo to get your draft back."
    if source != workflow.draft and (others := history.others_since_publishing(workflow, by)):
        told += f" It replaced changes by {', '.join(others)}, which are set aside."
    drafts.change(workflow.id, drafts.Rewrite(source=source), origin=drafts.Origin(by))
    messages.success(request, told)
