"""A workflow's folder and owner. They are the installation's, so no file holds them."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.access import needs
from accounts.audit import audit
from accounts.members import members
from accounts.models import Role
from builder.models import Workflow


def folders() -> list[str]:
    names = Workflow.objects.exclude(folder="").values_list("folder", flat=True).distinct()
    return sorted(names, key=str.casefold)


class FilingForm(forms.Form):
    folder = forms.CharField(
        max_length=100,
        required=False,
        widget=forms.TextInput({"list": "folders", "autocomplete": "off"}),
        help_text="Choose one, or type a new name.",
    )
    owner = forms.ChoiceField(required=False, help_text="Whom to ask about it.")

    def clean_folder(self) -> str:
        typed: str = self.cleaned_data["folder"]
        return next((it for it in folders() if it.casefold() == typed.casefold()), typed)


@needs(Role.BUILDER)
def file_workflow(request: HttpRequest, workflow_id: str) -> HttpResponse:
    workflow = get_object_or_404(Workflow, pk=workflow_id)
    initial = {"folder": workflow.folder, "owner": workflow.owner}
    form = FilingForm(request.POST or None, initial=initial)
    owners = dict.fromkeys(["", workflow.owner, *map(str, members())])
    form.fields["owner"].choices = [(it, it or "Nobody") for it in owners]  # type: ignore[attr-defined]
    if not form.is_valid():
        context = {"workflow": workflow, "form": form, "folders": folders()}
        return render(request, "builder/filing.html", context)
    Workflow.objects.filter(pk=workflow.pk).update(**form.cleaned_data)
    if "owner" in form.changed_data:
        owner = form.cleaned_data["owner"] or "nobody"
        audit(request.user, "Changed the owner of", f"{workflow} to {owner}")
    return redirect("home")
