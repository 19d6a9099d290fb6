"""The variables page."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.access import needs
from accounts.columns import storable
from accounts.models import Role, Variable
from accounts.variables import delete_variable, save_variable, variables


class VariableForm(forms.Form):
    name = forms.CharField(help_text="Like portal_url. Workflows read run.variables.portal_url.")
    value = forms.CharField(required=False, widget=forms.Textarea({"rows": 2}))


@needs(Role.BUILDER)
def variables_page(request: HttpRequest) -> HttpResponse:
    if deleted := request.POST.get("delete"):
        delete_variable(get_object_or_404(Variable, name=storable(deleted)), request.user)
        return redirect("variables")
    stored, changed = variables(), request.GET.get("name", "")
    form = VariableForm(
        request.POST or None, initial={"name": changed, "value": stored.get(changed)}
    )
    form.fields["name"].disabled = changed in stored
    if form.is_valid():
        name, value = form.cleaned_data["name"], form.cleaned_data["value"].replace("\r\n", "\n")
        try:
            if name in stored and name != changed:
                raise ValueError("There already is a variable of this name.")
            save_variable(name, value, request.user)
            messages.success(request, f'Saved "{name}".')
            return redirect("variables")
        except ValueError as error:
            form.add_error(None, str(error))
    context = {"variables": sorted(stored.items()), "form": form, "is_change": changed in stored}
    return render(request, "accounts/variables.html", context)
