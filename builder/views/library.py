"""Ways to come by a workflow (empty, from a template, from a file), and to take one away."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from django import forms
from django.conf import settings
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_POST
from pydantic import BaseModel, Field, ValidationError

from accounts.access import needs
from accounts.columns import storable
from accounts.models import Role
from blocks.base import Spec
from blocks.language import yaml_io
from blocks.language.workflow import FORMAT
from blocks.loader import Loaded, load, load_bytes
from blocks.workflows.registry import class_of
from blocks.workflows.tree import all_blocks
from builder.editor import drafts
from builder.editor.checklist import with_findings_to_do
from builder.editor.document import Document
from builder.editor.identity import Draft
from builder.models import Workflow
from builder.syncing import plain
from builder.views.versions import difference, replace_draft


@dataclass(frozen=True)
class Template:
    loaded: Loaded
    specs: list[Spec]


@cache
def _templates() -> dict[str, Template]:
    found = {}
    for path in sorted((settings.ASSETS / "examples").glob("*.yaml")):
        if path.stem != "demo":  # It only runs against its own portal.
            loaded = load_bytes(path.read_bytes())
            types = dict.fromkeys(class_of(data) for _, data in all_blocks(loaded.document))
            found[path.stem] = Template(loaded, [cls.spec for cls in types])
    return found


@require_POST
@needs(Role.BUILDER)
def new_workflow(request: HttpRequest) -> HttpResponse:
    source = yaml_io.dump({"format": FORMAT, "title": drafts.UNTITLED, "blocks": []})
    return redirect("editor", drafts.create(source, str(request.user)).id)


class Shown(BaseModel):
    draft: Draft
    revision: int = Field(ge=0, le=10**9)


@require_POST
@needs(Role.BUILDER)
def revive_workflow(request: HttpRequest) -> HttpResponse:
    """From an editor that is still open on a deleted workflow."""
    try:
        shown = Shown.model_validate_json(request.POST.get("shown", ""))
    except ValidationError:
        return HttpResponseBadRequest()
    workflow = drafts.revive(shown.draft, shown.revision, str(request.user))
    return JsonResponse({"workflow": workflow.id, "address": reverse("editor", args=[workflow.id])})


@needs(Role.BUILDER)
def templates(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "builder/templates.html", {"templates": _templates().items()})
    if not (chosen := _templates().get(request.POST.get("template", ""))):
        raise Http404
    return redirect("editor", drafts.create(chosen.loaded.source, str(request.user)).id)


class ImportForm(forms.Form):
    file = forms.FileField(required=False, label="Choose a file")
    text = forms.CharField(
        required=False,
        strip=False,
        label="Or paste its text",
        widget=forms.Textarea({"rows": 14, "spellcheck": "false"}),
    )

    def loaded(self) -> Loaded | None:
        """The workflow, even one with mistakes. With none to be read, the form says why."""
        file, text = self.cleaned_data["file"], self.cleaned_data["text"]
        if bool(file) == bool(text.strip()):
            self.add_error(None, "Choose a file or paste a workflow: one of the two.")
            return None
        loaded = load_bytes(file.read()) if file else load(text)
        if isinstance(loaded.document, dict):
            return loaded
        self.add_error("file" if file else "text", str(loaded.problems[0]))
        return None


@needs(Role.BUILDER)
def import_workflow(request: HttpRequest) -> HttpResponse:
    if request.method != "POST" and (done := request.session.pop("imported", None)):
        workflow = get_object_or_404(Workflow, pk=done["workflow"])
        return render(request, "builder/imported.html", done | {"workflow": workflow})
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if not (form.is_valid() and (loaded := form.loaded())):
        return render(request, "builder/import.html", {"form": form})
    source, into = plain(loaded.source), request.POST.get("into")
    if source.lstrip()[:1] == "{":  # JSON has no comments to keep, and is hard to go on editing.
        source = yaml_io.dump(loaded.document)
    source = with_findings_to_do(source, loaded)
    if into is None and (known := _already_there(drafts.title_of(source), form)):
        changes = [(it, difference(it.draft, source)) for it in known]
        context = {"changes": changes, "source": source, "notices": loaded.notices}
        return render(request, "builder/import_again.html", context)
    if into:
        workflow = get_object_or_404(Workflow, pk=storable(into))
        replace_draft(request, workflow, source, "the imported file")
    else:
        workflow = drafts.create(source, str(request.user))
    if not loaded.notices:  # Mistakes alone are best seen on their cards.
        return redirect("editor", workflow.id)
    titles = {key: block.title for key, block in Document(source).blocks.items()}
    notices = [
        {"block": titles.get(it.block or ""), "message": it.message, "severity": it.severity}
        for it in loaded.mistakes + loaded.notices
    ]
    request.session["imported"] = {"workflow": workflow.id, "notices": notices}
    return redirect("import_workflow")


def _already_there(title: str, form: ImportForm) -> list[Workflow]:
    """The workflows that have this title, or that the file is named after."""
    alike = Q(title=title)
    if (file := form.cleaned_data["file"]) and (key := Path(file.name).stem):
        alike |= Q(key=key)
    return list(Workflow.objects.filter(alike).order_by("-modified_at")[:10])


@needs(Role.BUILDER)
def export_workflow(request: HttpRequest, workflow_id: str) -> HttpResponse:
    """The draft, or `?version=`."""
    workflow = get_object_or_404(Workflow, pk=workflow_id)
    number, source = request.GET.get("version", ""), workflow.draft
    if number.isdecimal():
        source = get_object_or_404(workflow.versions, number=int(number)).source
    stem = workflow.key or slugify(drafts.title_of(source), allow_unicode=True)[:100]
    name = f"{stem or 'workflow'}.yaml"
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return HttpResponse(source, content_type="application/yaml; charset=utf-8", headers=headers)
