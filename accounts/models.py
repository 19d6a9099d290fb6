from functools import cached_property
from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models

from accounts.workspaces import (
    InWorkspace,
    Named,
    Owned,
    Workspace,
    current_workspace_id,
    has_several,
)


class Role(models.TextChoices):
    """Each role may do all that the ones before it may."""

    VIEWER = "viewer"
    RUNNER = "runner"
    BUILDER = "builder"
    ADMIN = "admin"


class HasRole:
    role: Any  # Empty for someone who is not in the workspace.

    def may(self, role: Role) -> bool:
        return self.role in Role.values[Role.values.index(role) :]

    @property
    def may_run(self) -> bool:
        return self.may(Role.RUNNER)

    @property
    def may_build(self) -> bool:
        return self.may(Role.BUILDER)

    @property
    def is_admin(self) -> bool:
        return self.may(Role.ADMIN)


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(email=(username or "").lower())

    def create(self, role: str = Role.VIEWER, **fields: Any) -> "User":
        """A member of the current workspace. The only workspace's admins run the installation."""
        fields.setdefault("is_installation_admin", role == Role.ADMIN and not has_several())
        user = super().create(**fields)
        Membership.objects.create(user=user, role=role)
        return user


class User(HasRole, AbstractBaseUser):
    email = models.EmailField(unique=True)  # In lower case.
    is_active = models.BooleanField(default=True)  # False once removed from every workspace.
    is_installation_admin = models.BooleanField(default=False)  # And so of every workspace.
    removals = models.PositiveIntegerField(default=0)  # Each one ends all their sessions.
    created_at = models.DateTimeField(auto_now_add=True)

    objects: ClassVar[UserManager] = UserManager()
    USERNAME_FIELD = EMAIL_FIELD = "email"

    @cached_property
    def roles(self) -> dict[Workspace, str]:
        """Their workspaces, oldest first, with their role in each."""
        if not self.is_active:
            return {}
        if self.is_installation_admin:
            return dict.fromkeys(Workspace.objects.all(), Role.ADMIN.value)
        own = Membership._base_manager.filter(user=self, is_active=True).select_related("workspace")
        return {it.workspace: it.role for it in own.order_by("workspace")}

    @property
    def workspace(self) -> Workspace | None:
        """The current one, if they are in it."""
        current = current_workspace_id()
        return next((it for it in self.roles if it.pk == current), None)

    @property
    def role(self) -> str:
        return self.roles[self.workspace] if self.workspace else ""

    def get_session_auth_hash(self) -> str:
        return super().get_session_auth_hash() + (f"-{self.removals}" if self.removals else "")


class Membership(Owned):
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role, default=Role.VIEWER)
    is_active = models.BooleanField(default=True)  # Kept after a removal, so that it is known.

    class Meta:
        constraints = (models.UniqueConstraint(fields=("user", "workspace"), name="one_role"),)


class ApiKey(HasRole, Owned):
    role = models.CharField(max_length=10, choices=Role, default=Role.VIEWER)
    name = models.CharField(max_length=200)
    digest = models.CharField(max_length=64, unique=True)  # The key itself is never stored.
    hint = models.CharField(max_length=12)  # Its first characters, to tell keys apart.
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f'API key "{self.name}"'


class StoredCredential(Named):
    encrypted = models.TextField()
    locked_until = models.DateTimeField(null=True)  # While someone renews a connection's token.
    created_at = models.DateTimeField(auto_now_add=True)
    modified_at = models.DateTimeField(auto_now=True)


class Variable(Named):
    """`run.variables.NAME`. It is no secret."""

    value = models.TextField()


class Setting(models.Model):
    name = models.CharField(max_length=50, primary_key=True)
    encrypted = models.TextField()

    def __str__(self) -> str:
        return self.name


class AuditEntry(InWorkspace):
    workspace_path = "workspace"
    # None for what concerns the whole installation.
    workspace = models.ForeignKey(Workspace, models.SET_NULL, null=True, related_name="+")
    who = models.CharField(max_length=300)
    action = models.CharField(max_length=100)
    subject = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)


class Attempt(models.Model):
    """A failed sign-in, or a request for a reset link."""

    key = models.CharField(max_length=64, db_index=True)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)


class Submission(models.Model):
    """A form that was sent, and where that led. See `accounts.repeats`."""

    digest = models.CharField(primary_key=True, max_length=64)
    encrypted = models.TextField(default="")
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
    settled_at = models.DateTimeField(null=True)
