"""Shows what a workflow's browser blocks have learned, to forget it or write it into the draft."""

from dataclasses import dataclass

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.access import needs
from accounts.encryption import decrypt
from accounts.models import Role
from blocks.services.browser.learned import OF_DRAFT, TOPIC, Lesson, goal_key
from builder.editor import drafts
from builder.editor.document import Document, RefusedError
from builder.editor.operations import Operation
from builder.models import Workflow


@dataclass
class Entry:
    label: str
    title: str
    lesson: Lesson
    obstacle: str  # Why the steps cannot be written into the draft.


class WriteActions(Operation):
    label: str
    lesson: Lesson

    def apply(self, document: Document) -> str | None:
        if obstacle := _obstacle(document, self.label, self.lesson):
            raise RefusedError(obstacle)
        document.block(self.label).data["actions"] = [s.as_action() for s in self.lesson.steps]
        return self.label


def _obstacle(document: Document, label: str, lesson: Lesson) -> str:
    if label not in document.blocks:
        return "This block is no longer in the draft."
    if goal_key(document.blocks[label].data) != lesson.goal:
        return "The block's goal has changed since it learned this."
    if lesson.pinned or any(step.needs_judgement for step in lesson.steps):
        return "These steps depend on the model's judgement, so they cannot be fixed."
    return ""


@needs(Role.BUILDER)
def learned_steps(request: HttpRequest, workflow_id: str) -> HttpResponse:
    workflow = get_object_or_404(Workflow, pk=workflow_id)
    stored = workflow.memories.filter(topic=TOPIC).order_by("key")
    lessons = {row.key: Lesson.model_validate(decrypt(row.encrypted)) for row in stored}
    if request.method == "POST":
        label = request.POST.get("label", "")
        if request.POST.get("do") == "write" and label in lessons:
            try:
                drafts.change(
                    workflow.id,
                    WriteActions(label=label.removesuffix(OF_DRAFT), lesson=lessons[label]),
                    origin=drafts.Origin(str(request.user)),
                )
                messages.success(request, "The steps are in the draft. Publish it to use them.")
            except RefusedError as error:
                messages.error(request, str(error))
        elif request.POST.get("do") == "forget":
            stored.filter(key=label).delete()
            messages.success(request, "Forgotten. The next run asks the model again.")
        return redirect("learned_steps", workflow.id)
    document = Document(workflow.draft)
    titles = {label: block.title for label, block in document.blocks.items()}
    entries = []
    for key, lesson in lessons.items():
        label = key.removesuffix(OF_DRAFT)
        title = titles.get(label, label) + ("" if key == label else ", as a test learned it")
        entries.append(Entry(key, title, lesson, _obstacle(document, label, lesson)))
    return render(request, "runs/learned.html", {"workflow": workflow, "entries": entries})
