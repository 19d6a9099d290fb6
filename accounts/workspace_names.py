"""Makes, renames and finds workspaces by the names that people type."""

from accounts.audit import audit
from accounts.columns import storable
from accounts.workspaces import Workspace, everywhere, has_several


def find_workspace(name: str) -> Workspace | None:
    wanted = name.strip().casefold()
    return next((it for it in Workspace.objects.all() if it.name.casefold() == wanted), None)


def with_workspace(subject: str, workspace_id: int) -> str:
    """A message's subject, which says where it comes from if there are several workspaces."""
    if not has_several():
        return subject
    name = " ".join(Workspace.objects.get(pk=workspace_id).name.split())
    return f"[{name}] {subject}"


def name_workspace(workspace: Workspace, name: str, by: object) -> None:
    """Saves a new workspace, or renames one. Raises `ValueError`."""
    name = name.strip()
    if not 0 < len(name) <= 100 or name != storable(name):
        raise ValueError("A workspace's name is 1 to 100 characters.")
    if find_workspace(name) not in (None, workspace):
        raise ValueError(f'There already is a workspace named "{name}".')
    action = (
        f"Renamed the workspace {workspace.name[:60]} to" if workspace.pk else "Made the workspace"
    )
    workspace.name = name
    workspace.save()
    with everywhere():
        audit(by, action, name)
