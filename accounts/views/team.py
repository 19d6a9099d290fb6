"""The admin's pages for people, API keys and the audit log."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.access import needs, user_of
from accounts.api_keys import create_key
from accounts.audit import audit
from accounts.installation import current_settings
from accounts.models import ApiKey, AuditEntry, Role, User
from accounts.passwords import mail_link, password_link
from blocks.errors import BlockError

ROLES = (
    "A viewer sees workflows, runs and files. A runner also starts runs and answers them. A "
    "builder also edits workflows, schedules and credentials. An admin also manages all this."
)


class InviteForm(forms.Form):
    email = forms.EmailField()
    role = forms.ChoiceField(choices=Role, initial=Role.RUNNER, help_text=ROLES)

    def clean_email(self) -> str:
        email: str = self.cleaned_data["email"].lower()
        if User.objects.filter(email=email).exists():
            raise forms.ValidationError("That person is on the list already.")
        return email


class KeyForm(forms.Form):
    name = forms.CharField(max_length=200, help_text="What will use it.")
    role = forms.ChoiceField(choices=Role, initial=Role.RUNNER, help_text=ROLES)


@never_cache
@needs(Role.ADMIN)
def team(request: HttpRequest) -> HttpResponse:
    form = InviteForm(request.POST or None)
    if not form.is_valid():
        return _team_page(request, form=form)
    person = User(**form.cleaned_data)
    person.set_unusable_password()
    person.save()
    audit(request.user, "Invited", f"{person.email} as {person.role}")
    return _with_link(request, person, f"{request.user} invites you to Blockwright")


@require_POST
@never_cache
@needs(Role.ADMIN)
def change_person(request: HttpRequest, pk: int) -> HttpResponse:
    # Nobody changes themselves here, so there is always an admin left.
    person = get_object_or_404(User.objects.exclude(pk=user_of(request).pk), pk=pk)
    action = request.POST.get("do")
    if action == "link":
        audit(request.user, "Made a password link for", person.email)
        return _with_link(request, person, "Choose a new password for Blockwright")
    if action in ("remove", "restore"):
        person.is_active = action == "restore"
        audit(request.user, "Gave access back to" if person.is_active else "Removed", person.email)
    elif request.POST.get("role") in Role.values:
        person.role = request.POST["role"]
        audit(request.user, "Changed the role of", f"{person.email} to {person.role}")
    person.save()
    return redirect("team")


def _with_link(request: HttpRequest, person: User, subject: str) -> HttpResponse:
    settings = current_settings()
    try:
        mail_link(person, settings, subject)
        messages.success(request, f"The link was emailed to {person.email}.")
    except BlockError as error:
        messages.warning(request, f"{error} Pass the link on yourself.")
    return _team_page(
        request, form=InviteForm(), invited=person, link=password_link(person, settings)
    )


def _team_page(request: HttpRequest, **context: Any) -> HttpResponse:
    context |= {"people": User.objects.order_by("-is_active", "email"), "roles": Role.choices}
    return render(request, "accounts/team.html", context)


@never_cache
@needs(Role.ADMIN)
def api_keys(request: HttpRequest) -> HttpResponse:
    if (revoked := request.POST.get("revoke", "")).isdecimal():
        key = get_object_or_404(ApiKey, pk=revoked)
        audit(request.user, "Revoked", key)
        key.delete()
        return redirect("api_keys")
    form, made = KeyForm(request.POST or None), ""
    if form.is_valid():
        made = create_key(form.cleaned_data["name"], Role(form.cleaned_data["role"]), request.user)
        form = KeyForm()
    context = {"form": form, "made": made, "keys": ApiKey.objects.order_by("name")}
    return render(request, "accounts/api_keys.html", context)


@needs(Role.ADMIN)
def audit_log(request: HttpRequest) -> HttpResponse:
    page = Paginator(AuditEntry.objects.order_by("-id"), 100).get_page(request.GET.get("page"))
    return render(request, "accounts/audit.html", {"page": page})
