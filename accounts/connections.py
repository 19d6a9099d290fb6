"""Saves connections, and changes what is stored with one."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.dispatch import Signal
from pydantic import ValidationError

from accounts.columns import storable
from accounts.credentials import CredentialValues, save_credential, store
from accounts.encryption import decrypt, encrypt
from accounts.models import StoredCredential
from accounts.stored_connection import StoredConnection
from blocks.connections import Connection, Uses
from blocks.errors import BlockError, did_you_mean
from blocks.workflows.registry import connection_types

connection_lapsed = Signal()
"""Sent with `stored` and `problem` when it must be connected again, inside the transaction."""


class AdminsOnlyError(ValueError):
    pass


def save_given(name: str, given: Any, *, by_admin: bool) -> StoredCredential:
    """A credential or a connection, as the API and the command line take it.

    Raises `ValueError`, in words that hold no secret.
    """
    try:
        if isinstance(given, dict) and given.get("type") is not None:
            return save_connection(name, connection_from(given), by_admin=by_admin)
        if isinstance(given, dict):
            given = {key: value for key, value in given.items() if key != "type"}
        return save_credential(name, CredentialValues.model_validate(given))
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, e['loc']))} {e['msg']}".strip() for e in error.errors())
        raise ValueError("\n".join(problems).replace("Value error, ", "")) from None


def connection_from(given: dict[str, Any]) -> Connection:
    """From `type` and that type's fields. Raises `ValueError`, often pydantic's."""
    types, kind = connection_types(), str(given.get("type"))
    if kind not in types:
        hint = did_you_mean(kind, types) or f"The types are {', '.join(types)}."
        raise ValueError(f'There is no connection type "{kind}". {hint}')
    fields = {name: it for name, it in given.items() if name != "type" and it is not None}
    return types[kind].model_validate(fields)


@transaction.atomic
def save_connection(name: str, connection: Connection, *, by_admin: bool) -> StoredCredential:
    """In place of any credential of that name. It stays connected if its account is the same."""
    for path in connection.server_paths():
        if not by_admin:
            raise AdminsOnlyError(
                "Only an admin of the installation may give workflows a place on the server."
            )
        try:
            server_path(path)
        except BlockError as error:
            raise ValueError(str(error)) from None
    kept = StoredConnection(connection.spec.type, connection.model_dump(mode="json"))
    row = StoredCredential.objects.select_for_update().filter(name=storable(name.strip())).first()
    before = readable_connection(row) if row else None
    if before and before.type == kept.type:
        kept.pins = before.pins
        if kept.has_account_of(before):
            kept.refresh_token, kept.access = before.refresh_token, before.access
            kept.problem = before.problem if before.fields == kept.fields else ""
    return store(name, asdict(kept))


def readable_connection(row: StoredCredential) -> StoredConnection | None:
    """None for a password, and for a connection that this installation cannot use."""
    try:
        kept = stored_connection(row)
        kept.connection()
    except BlockError:
        return None
    return kept


def connections_for(uses: Uses) -> list[str]:
    found = ((row.name, readable_connection(row)) for row in StoredCredential.objects.all())
    return sorted(name for name, kept in found if kept and uses.accepts(kept.connection()))


def obstacle_to_using(name: str, uses: Uses) -> str:
    """What is known, without asking the service, to keep it from working."""
    row = StoredCredential.objects.filter(name=storable(name)).first()
    if row is None:
        return f'There is no connection named "{name}".'
    kept = readable_connection(row)
    if not (kept and uses.accepts(kept.connection())):
        return f'"{name}" is not a connection that offers {uses.offer.offer}.'
    if kept.problem:
        return f'The connection "{name}" must be connected again.'
    return f'The connection "{name}" has not been connected yet.' if kept.is_unconnected else ""


def stored_connection(row: StoredCredential | None) -> StoredConnection:
    values = decrypt(row.encrypted) if row else {}
    if "type" not in values:
        raise BlockError("The connection has been deleted or replaced.", retryable=False)
    return StoredConnection(**values)


@transaction.atomic
def change_connection(name: str, change: Callable[[StoredConnection], object]) -> StoredConnection:
    """For what is no edit, such as a new token, so `modified_at` stays."""
    rows = StoredCredential.objects.filter(name=name)
    row = rows.select_for_update().first()
    kept = stored_connection(row)
    was_fine = not kept.problem
    change(kept)
    rows.update(encrypted=encrypt(asdict(kept)))
    if was_fine and kept.problem:
        connection_lapsed.send(StoredCredential, stored=row, problem=kept.problem)
    return kept


def server_path(path: str) -> Path:
    if "\0" in path or not Path(path).is_absolute():
        hint = "Give its whole path, like /srv/invoices."
        raise BlockError(f'"{path}" is not a place on the server.', hint=hint, retryable=False)
    place, database = Path(path).resolve(), settings.DATABASES["default"]
    ours = [settings.HOME, Path("/proc")]  # The latter has our environment, and so our keys.
    if str(database["ENGINE"]).endswith("sqlite3"):
        ours.append(Path(str(database["NAME"])).resolve())
    if any(place.is_relative_to(it) or it.is_relative_to(place) for it in ours):
        raise BlockError(
            f'"{path}" would open Blockwright\'s own data folder or keys to workflows.',
            hint="Choose a place that is neither in the data folder nor around it.",
            retryable=False,
        )
    return place
