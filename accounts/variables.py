"""A workspace's variables, which workflows read as `run.variables.NAME`."""

from accounts import sql
from accounts.audit import audit
from accounts.columns import storable
from accounts.models import Variable
from accounts.workspaces import current_workspace_id

LONGEST_VALUE = 10_000


def variables() -> dict[str, str]:
    return dict(sorted(sql.values(Variable, "name", "value", workspace_id=current_workspace_id())))


def save_variable(name: str, value: str, by: object) -> None:
    """Raises `ValueError`."""
    if not name.isidentifier() or name.startswith("_") or len(name) > 200:
        raise ValueError("A variable's name is letters, digits and _, like portal_url.")
    if len(value) > LONGEST_VALUE or value != storable(value):
        raise ValueError(f"A variable holds plain text of up to {LONGEST_VALUE:,} characters.")
    Variable.objects.update_or_create(name=name, defaults={"value": value})
    audit(by, "Saved the variable", name)


def delete_variable(variable: Variable, by: object) -> None:
    variable.delete()
    audit(by, "Deleted the variable", variable.name)
