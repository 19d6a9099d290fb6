"""Workspaces, and the one place that keeps queries inside one.

A request starts in no workspace, where it finds nothing, until its sign-in or key enters one.
A worker starts outside them all, where it finds every workspace's due work, and goes `inside`
one to look anything up by name.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any, ClassVar, Self, TypeVar

from django.db import models

FIRST = 1  # A migration makes it, and it is never deleted.
NOWHERE = 0  # No workspace has this id.
M = TypeVar("M", bound=models.Model)
T = TypeVar("T")
_entered: ContextVar[int | None] = ContextVar("workspace", default=None)


class NoWorkspaceError(RuntimeError):
    """Code that needs a workspace did not say which. It is a mistake of ours, never a user's."""


class Workspace(models.Model):
    name = models.CharField(max_length=100, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("id",)

    def __str__(self) -> str:
        return self.name


@contextmanager
def inside(workspace_id: int | None) -> Iterator[None]:
    """Not around an `await`: tasks that runs share, such as the browser's, would inherit it."""
    token = _entered.set(workspace_id)
    try:
        yield
    finally:
        _entered.reset(token)


def everywhere() -> AbstractContextManager[None]:
    """For finding out which workspace a key or a secret address belongs to."""
    return inside(None)


def enter(workspace_id: int) -> None:
    """For the rest of this request."""
    _entered.set(workspace_id)


def within(workspace_id: int, work: Callable[..., T], *args: Any) -> T:
    """Like `database.read(within, run.workspace_id, find_credential, name)`."""
    with inside(workspace_id):
        return work(*args)


def entered_workspace_id() -> int | None:
    """None outside them all."""
    return _entered.get()


def current_workspace_id() -> int:
    """Where new rows go and names are looked up. While there is only one, it need not be said."""
    entered = _entered.get()
    if entered is not None:
        return entered
    if has_several():
        raise NoWorkspaceError("There are several workspaces. Go inside one first.")
    return FIRST


def has_several() -> bool:
    return Workspace.objects.exclude(pk=FIRST).exists()


class Scoped(models.Manager[M]):
    """Finds only the entered workspace's rows. The model's `workspace_path` leads to theirs."""

    def get_queryset(self) -> models.QuerySet[M]:
        rows, model = super().get_queryset(), self.model
        workspace_id = current_workspace_id() if issubclass(model, Named) else _entered.get()
        if workspace_id is None:
            return rows
        assert issubclass(model, InWorkspace)
        return rows.filter(**{model.workspace_path: workspace_id})


class InWorkspace(models.Model):
    """A row that is in a workspace through its owner, as in `run__workspace`."""

    workspace_path: ClassVar[str]
    objects: ClassVar[Scoped[Self]] = Scoped()

    class Meta:
        abstract = True


class Owned(InWorkspace):
    """A row that a workspace owns itself."""

    workspace_path = "workspace"
    # Most rows share one workspace, so an index would only draw SQLite away from a better one.
    workspace = models.ForeignKey(
        Workspace, models.PROTECT, default=current_workspace_id, db_index=False, related_name="+"
    )

    class Meta:
        abstract = True


class Named(Owned):
    """A row that workflows find by name. Not even a worker can look through all of these."""

    name = models.CharField(max_length=200)

    class Meta:
        abstract = True
        constraints = (models.UniqueConstraint(fields=("workspace", "name"), name="one_%(class)s"),)

    def __str__(self) -> str:
        return self.name
