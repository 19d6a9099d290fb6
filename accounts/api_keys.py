"""API keys: made once, shown once, stored as a hash."""

import hashlib
import secrets

from django.http import HttpRequest

from accounts import sql
from accounts.audit import COMMAND_LINE, audit
from accounts.models import ApiKey, Role
from accounts.workspaces import enter, everywhere


def create_key(name: str, role: Role = Role.ADMIN, by: object = COMMAND_LINE) -> str:
    key = f"bw_{secrets.token_urlsafe(32)}"
    made = ApiKey.objects.create(name=name[:200], role=role, digest=_digest(key), hint=key[:8])
    audit(by, "Made", f"{made}, as {role}")
    return key


def key_of(request: HttpRequest) -> ApiKey | None:
    """Whichever workspace it is of."""
    bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
    key = request.headers.get("x-api-key") or bearer
    with everywhere():
        return next(iter(sql.select(ApiKey, digest=_digest(key))), None) if key else None


def enter_by_key(request: HttpRequest) -> ApiKey | None:
    """Puts the request in the workspace of its key, if it has one."""
    if key := key_of(request):
        enter(key.workspace_id)
    return key


def _digest(key: str) -> str:
    # The key is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
