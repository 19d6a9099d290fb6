"""The admin's pages for people, API keys and the audit log."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.hashers import make_password
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts import members
from accounts.access import needs, user_of
from accounts.api_keys import create_key
from accounts.audit import audit
from accounts.encryption import decrypt, encrypt
from accounts.installation import current_settings
from accounts.models import ApiKey, AuditEntry, Membership, Role, User
from accounts.passwords import mail_link, password_link
from accounts.workspace_names import with_workspace
from accounts.workspaces import current_workspace_id, has_several, within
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
        if _listed().filter(email=email).exists():
            raise forms.ValidationError("That person is on the list already.")
        return email


class KeyForm(forms.Form):
    name = forms.CharField(max_length=200, help_text="What will use it.")
    role = forms.ChoiceField(choices=Role, initial=Role.RUNNER, help_text=ROLES)


def _listed() -> QuerySet[User]:
    """The workspace's people, and those who were removed from it."""
    own = Membership.objects.filter(user=OuterRef("pk"))
    people = User.objects.annotate(
        role_here=Subquery(own.values("role")), is_here=Exists(own.filter(is_active=True))
    )
    return people.filter(Exists(own) | Q(is_installation_admin=True)).order_by("-is_here", "email")


@never_cache
@needs(Role.ADMIN)
def team(request: HttpRequest) -> HttpResponse:
    form = InviteForm(request.POST or None)
    if form.is_valid():
        _invite(request, form.cleaned_data["email"], form.cleaned_data["role"])
        return redirect("team")
    context: dict[str, Any] = {"form": form, "people": _listed(), "roles": Role.choices}
    if invited := User.objects.filter(pk=request.session.pop("link for", None)).first():
        context |= {"invited": invited, "link": password_link(invited, current_settings())}
    return render(request, "accounts/team.html", context)


def _invite(request: HttpRequest, email: str, role: str) -> None:
    with transaction.atomic():
        person, is_new = User.objects.get_or_create(
            email=email, defaults={"password": make_password(None)}
        )
        members.set_role(person, role, user_of(request))
        audit(request.user, "Invited", f"{email} as {role}")
    if is_new or person.last_login is None:
        subject = f"{request.user} invites you to Blockwright"
        _send_link(request, person, with_workspace(subject, current_workspace_id()))
    else:
        messages.success(request, f"{email} has an account, and can switch to this workspace now.")


@require_POST
@needs(Role.ADMIN)
def change_person(request: HttpRequest, pk: int) -> HttpResponse:
    # Nobody changes themselves here, so there is always an admin left.
    admin, action = user_of(request), request.POST.get("do")
    person = get_object_or_404(_listed().exclude(pk=admin.pk), pk=pk)
    if (person.is_installation_admin or action == "dismiss") and not admin.is_installation_admin:
        raise PermissionDenied("This takes an admin of the whole installation.")
    if action == "link":
        audit(admin, "Made a password link for", person.email)
        _send_link(request, person, "Choose a new password for Blockwright")
    elif action in ("remove", "dismiss"):
        left = [it.pk for it in person.roles] if action == "dismiss" else [current_workspace_id()]
        told = [line for it in left for line in within(it, members.remove, person, admin)]
        tone = messages.WARNING if told else messages.SUCCESS
        messages.add_message(request, tone, " ".join([f"Removed {person.email}.", *told]))
    elif action == "restore":
        members.set_role(person, get_object_or_404(person.memberships).role, admin)
        audit(admin, "Gave access back to", person.email)
    elif (role := request.POST.get("role", "")) in Role.values:
        members.set_role(person, role, admin)
        audit(admin, "Changed the role of", f"{person.email} to {role}")
    return redirect("team")


def _send_link(request: HttpRequest, person: User, subject: str) -> None:
    # Whoever sees the link can become that person, in every workspace that they are ever in.
    may_see = user_of(request).is_installation_admin
    if may_see:
        request.session["link for"] = person.pk
    try:
        mail_link(person, current_settings(), subject)
        messages.success(request, f"The link was emailed to {person.email}.")
    except BlockError as error:
        who = "yourself" if may_see else "through an admin of the installation, who can see it"
        messages.warning(request, f"{error} Pass the link on {who}.")


@never_cache
@needs(Role.ADMIN)
def api_keys(request: HttpRequest) -> HttpResponse:
    if (revoked := request.POST.get("revoke", "")).isdecimal():
        key = get_object_or_404(ApiKey, pk=revoked)
        audit(request.user, "Revoked", key)
        key.delete()
        return redirect("api_keys")
    form = KeyForm(request.POST or None)
    if form.is_valid():
        made = create_key(form.cleaned_data["name"], Role(form.cleaned_data["role"]), request.user)
        request.session["new key"] = encrypt(made)
        return redirect("api_keys")
    kept = request.session.pop("new key", "")
    context = {
        "form": form,
        "made": kept and decrypt(kept),
        "keys": ApiKey.objects.order_by("name"),
    }
    return render(request, "accounts/api_keys.html", context)


@needs(Role.ADMIN)
def audit_log(request: HttpRequest) -> HttpResponse:
    entries = AuditEntry.objects.all()
    of_installation = AuditEntry._base_manager.filter(workspace=None)
    has_two_logs = user_of(request).is_installation_admin and has_several()
    shows_installation = has_two_logs and request.GET.get("of") == "installation"
    if shows_installation:
        entries = of_installation
    elif user_of(request).is_installation_admin and not has_two_logs:
        entries |= of_installation
    page = Paginator(entries.order_by("-id"), 100).get_page(request.GET.get("page"))
    context = {"page": page, "has_two_logs": has_two_logs, "shows_installation": shows_installation}
    return render(request, "accounts/audit.html", context)
