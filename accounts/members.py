"""Who is in the current workspace, and what follows when someone leaves it."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import Signal

from accounts.audit import audit
from accounts.models import Membership, Role, User
from accounts.workspaces import current_workspace_id, has_several

member_removed = Signal()
"""Sent with `email` and `by`, inside the workspace. A receiver returns sentences to tell `by`."""


def members(*roles: Role) -> QuerySet[User]:
    """The people in the workspace, or those of them who have one of these roles."""
    listed = Membership.objects.filter(
        workspace=current_workspace_id(), is_active=True, role__in=roles or Role.values
    )
    people = User.objects.filter(Q(pk__in=listed.values("user")) | Q(is_installation_admin=True))
    return people.filter(is_active=True).order_by("email")


def was_removed(email: str) -> bool:
    """An address that never was a member's, such as an outside approver's, was not."""
    person = User.objects.filter(email=email.lower()).first()
    if person is None or person.role:
        return False
    return not person.is_active or person.memberships.exists()


@transaction.atomic
def set_role(person: User, role: str, by: User) -> None:
    """Also adds someone to the workspace, or gives them their access back."""
    defaults = {"role": role, "is_active": True}
    Membership.objects.update_or_create(user=person, defaults=defaults)
    person.is_active = True
    if by.is_installation_admin and not has_several():
        person.is_installation_admin = role == Role.ADMIN
    person.save()


@transaction.atomic
def remove(person: User, by: User) -> list[str]:
    """Says what else changed. Whoever is left in no workspace is signed out, and stays out."""
    Membership.objects.update_or_create(user=person, defaults={"is_active": False})
    person.is_installation_admin = False
    if not Membership._base_manager.filter(user=person, is_active=True).exists():
        person.is_active, person.removals = False, person.removals + 1
    person.save()
    audit(by, "Removed", person.email)
    answers = member_removed.send(User, email=person.email, by=by.email)
    return [sentence for _, sentences in answers for sentence in sentences or ()]
