"""Switching between workspaces, and the page on which they and their admins are managed."""

from django.contrib import messages
from django.db import transaction
from django.db.models import ProtectedError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from accounts import members
from accounts.access import needs_installation_admin, user_of
from accounts.audit import audit
from accounts.models import Membership, User
from accounts.workspace_names import name_workspace
from accounts.workspaces import FIRST, Workspace, everywhere, inside


@require_POST
def switch_workspace(request: HttpRequest) -> HttpResponse:
    wanted, back = request.POST.get("workspace"), request.POST.get("next", "")
    if wanted not in {str(it.pk) for it in user_of(request).roles}:
        raise Http404
    request.session["workspace"] = wanted
    is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, None)
    return redirect(back if is_ours else "home")


@needs_installation_admin
def workspaces_page(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        people = User.objects.filter(is_active=True).order_by("email")
        context = {"workspaces": Workspace.objects.all(), "people": people, "first": FIRST}
        return render(request, "accounts/workspaces.html", context)
    action, subject = request.POST.get("do"), request.POST.get("id", "")
    pk, name = int(subject[:9]) if subject.isdecimal() else 0, request.POST.get("name", "")
    try:
        if action in ("create", "rename"):
            workspace = Workspace() if action == "create" else get_object_or_404(Workspace, pk=pk)
            name_workspace(workspace, name, request.user)
            messages.success(request, f'Saved "{workspace}".')
        elif action == "delete":
            _delete(get_object_or_404(Workspace.objects.exclude(pk=FIRST), pk=pk), user_of(request))
        elif action in ("promote", "demote"):
            others = User.objects.filter(is_active=True).exclude(pk=user_of(request).pk)
            _set_admin(get_object_or_404(others, pk=pk), action == "promote", user_of(request))
    except ValueError as error:
        messages.error(request, str(error))
    return redirect("workspaces")


@transaction.atomic
def _delete(workspace: Workspace, by: User) -> None:
    with inside(workspace.pk):
        if Membership.objects.filter(is_active=True).exists():
            raise ValueError(f'"{workspace}" still has people. Remove them first.')
        Membership.objects.all().delete()
    try:
        workspace.delete()
    except ProtectedError:
        left = "workflows, credentials, variables, files or API keys"
        raise ValueError(f'"{workspace}" still has {left}. Delete them first.') from None
    with everywhere():
        audit(by, "Deleted the workspace", workspace.name)


@transaction.atomic
def _set_admin(person: User, is_admin: bool, by: User) -> None:
    if not is_admin:
        for workspace in Workspace.objects.all():
            with inside(workspace.pk):
                if not person.memberships.filter(is_active=True).exists():
                    members.remove(person, by)
    person.is_installation_admin = is_admin
    person.save()
    with everywhere():
        action = "Made an installation admin of" if is_admin else "Took installation admin from"
        audit(by, action, person.email)
