"""The audit log: who changed or decided what. It names secrets, and never holds one."""

from accounts.columns import storable
from accounts.models import AuditEntry
from accounts.workspaces import entered_workspace_id

COMMAND_LINE = "the command line"


def audit(who: object, action: str, subject: object = "") -> None:
    """Outside a workspace, the entry is the installation's."""
    AuditEntry.objects.create(
        workspace_id=entered_workspace_id() or None,
        who=storable(str(who))[:300],
        action=action,
        subject=storable(str(subject))[:2000],
    )
