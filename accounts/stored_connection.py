"""What the encrypted column of a credential holds, where it is a connection."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from blocks.connections import Connection, OAuth
from blocks.errors import BlockError
from blocks.workflows.registry import connection_types


@dataclass
class StoredConnection:
    type: str
    fields: dict[str, Any]
    refresh_token: str = ""
    # By scope: {"token", "good_until"}, the latter in seconds since 1970.
    access: dict[str, dict[str, Any]] = field(default_factory=dict)
    pins: dict[str, str] = field(default_factory=dict)
    problem: str = ""  # Why it must be connected again.

    def connection(self) -> Connection:
        """It has no link yet."""
        if self.type not in connection_types():
            raise BlockError(
                f'This installation has no connections of the type "{self.type}".',
                hint="Install the package that adds it.",
                retryable=False,
            )
        try:
            return connection_types()[self.type].model_validate(self.fields)
        except ValidationError:  # Its text would repeat the secrets.
            message = f'The stored fields no longer fit the type "{self.type}".'
            raise BlockError(message, hint="Enter it again.", retryable=False) from None

    @property
    def consent(self) -> OAuth | None:
        """Set where a person has to press Connect."""
        oauth = self.connection().oauth()
        return oauth if oauth and oauth.authorize_url and not oauth.grant else None

    @property
    def is_unconnected(self) -> bool:
        oauth = self.consent
        return bool(oauth and not (oauth.refresh_token or self.refresh_token or self.access))

    def secrets(self) -> tuple[str, ...]:
        tokens = [self.refresh_token, *(it["token"] for it in self.access.values())]
        try:
            return (*self.connection().secrets(), *tokens)
        except BlockError:  # Nothing can use it, so nothing can show its fields.
            return tuple(tokens)

    def has_account_of(self, other: "StoredConnection") -> bool:
        """Whether the other's tokens are good for this one."""
        return _account_of(self.connection()) == _account_of(other.connection())


def _account_of(connection: Connection) -> object:
    oauth = connection.oauth()
    if oauth is None or oauth.grant:
        return connection.model_dump()
    return oauth.authorize_url, oauth.token_url, oauth.client_id, oauth.scope, oauth.refresh_token
