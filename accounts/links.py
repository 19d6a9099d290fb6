"""Opens connections, and keeps their OAuth tokens fresh."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django import db
from django.db.models import Q
from django.utils import timezone

from accounts.connections import change_connection, server_path, stored_connection
from accounts.credentials import credential_names, find_credential
from accounts.installation import current_settings
from accounts.models import StoredCredential
from accounts.stored_connection import StoredConnection
from accounts.workspaces import inside, within
from blocks.connections import C, ConnectAgainError, Connection, Link, OAuth, Reply
from blocks.errors import BlockError
from blocks.network import Network
from blocks.secrets import Secrets

if TYPE_CHECKING:
    from blocks.services.http.oauth import Tokens

LOCK = timedelta(seconds=60)  # Longer than both tries of a token request.
EXPIRY_MARGIN = 60
_renewals: set[asyncio.Task[str]] = set()  # The event loop holds its tasks only weakly.


@dataclass(frozen=True)
class Opener:
    workspace_id: int
    network: Network
    secrets: Secrets
    call_database: Callable[..., Awaitable[Any]]  # Calls `work(*args)` off the event loop.

    async def open(self, name: str | None, offer: type[C]) -> C:
        if not name:
            raise BlockError("No connection is chosen.", retryable=False)
        credential = self.secrets.credential(name)
        connection = None
        if credential.type:
            connection = StoredConnection(credential.type, credential.fields).connection()
        if not isinstance(connection, offer):
            raise BlockError(
                f'"{name}" is not a connection that offers {offer.offer}.',
                hint="Choose another, or add one on the Credentials page.",
                retryable=False,
            )
        connection._link = StoredLink(self, name, connection)
        return connection


def opener_for(workspace_id: int, *names: str) -> Opener:
    """For use outside a run. It opens only these connections."""
    with inside(workspace_id):
        found, known = {name: find_credential(name) for name in names}, credential_names()
    secrets = Secrets({}, found.get, lambda: known)
    return Opener(workspace_id, current_settings().network(), secrets, in_a_thread)


async def in_a_thread(work: Callable[..., Any], *args: Any) -> Any:
    def call() -> Any:
        try:
            return work(*args)
        finally:
            db.connection.close()

    return await asyncio.to_thread(call)


class StoredLink(Link):
    def __init__(self, opener: Opener, name: str, connection: Connection) -> None:
        self.name, self.network = name, opener.network
        self._opener, self._connection = opener, connection
        self._kept: StoredConnection | None = None

    async def fetch(self, method: str, url: str, **options: Any) -> Reply:
        from blocks.services.http.client import fetch

        return await fetch(self.network, method, url, **options)

    def hide(self, secret: str) -> None:
        self._opener.secrets.hide(self.name, secret)

    def server_path(self, path: str) -> Path:
        return server_path(path)

    async def pin(self, key: str, value: str) -> str:
        kept = await self._read()
        if key not in kept.pins:
            kept = await self._change(lambda it: it.pins.setdefault(key, value))
        return kept.pins[key]

    async def access_token(self, scope: str = "", *, refused: str = "") -> str:
        pause = 0.02
        token = self._kept and _good_token(self._kept, scope, refused)
        while not (token := token or _good_token(await self._read(), scope, refused)):
            # A run that is cancelled must not take a rotated refresh token with it.
            renewal = asyncio.create_task(self._renew_under_lock(scope, refused))
            _renewals.add(renewal)
            renewal.add_done_callback(_forget)
            if not (token := await asyncio.shield(renewal)):
                await asyncio.sleep(pause)
                pause = min(pause * 2, 1)
        self.hide(token)
        return token

    async def connect(self, code: str, redirect: str, verifier: str) -> None:
        """Exchange the code that a person's consent gave."""
        grant = {"code": code, "redirect_uri": redirect, "code_verifier": verifier}
        tokens = await self._ask(self._oauth(), {"grant_type": "authorization_code"} | grant)

        def keep(kept: StoredConnection) -> None:
            kept.refresh_token, kept.access = "", {}
            _keep_tokens(kept, "", tokens)

        await self._change(keep)

    async def _renew_under_lock(self, scope: str, refused: str) -> str:
        """Empty while someone else has the lock. Providers rotate refresh tokens, and some take
        a second use of one for theft."""
        until = timezone.now() + LOCK
        if not await self._database(_lock, self.name, until):
            return ""
        try:
            kept = await self._read()
            return _good_token(kept, scope, refused) or await self._renew(kept, scope)
        finally:
            await self._database(_unlock, self.name, until)

    async def _renew(self, before: StoredConnection, scope: str) -> str:
        from blocks.services.http.oauth import GrantRefusedError

        oauth = self._oauth(before)

        try:
            if oauth.grant:
                grant = oauth.grant(scope or oauth.scope)
            elif refresh_token := before.refresh_token or oauth.refresh_token:
                grant = {"grant_type": "refresh_token", "refresh_token": refresh_token}
                grant |= {"scope": scope} if scope else {}
            elif before.access:
                raise GrantRefusedError("Its token has ended, and no refresh token was given.")
            else:
                message = f'The connection "{self.name}" has not been connected yet.'
                hint = "Press Connect on the Credentials page, then retry the run."
                raise ConnectAgainError(message, hint=hint, retryable=False)
            tokens = await self._ask(oauth, grant)
        except GrantRefusedError as error:
            problem = str(error)
            await self._if_still(before, lambda kept: setattr(kept, "problem", problem))
            raise ConnectAgainError(
                f'The connection "{self.name}" must be connected again. {problem}',
                hint="Open it on the Credentials page, then retry the run.",
                retryable=False,
            ) from None
        await self._if_still(before, lambda kept: _keep_tokens(kept, scope, tokens))
        return tokens.access

    async def _if_still(
        self, before: StoredConnection, change: Callable[[StoredConnection], None]
    ) -> None:
        """Someone may have given it another account, or connected it again, in the meantime."""

        def guarded(kept: StoredConnection) -> None:
            if kept.has_account_of(before) and kept.refresh_token == before.refresh_token:
                change(kept)

        await self._change(guarded)

    async def _ask(self, oauth: OAuth, grant: dict[str, str]) -> "Tokens":
        from blocks.services.http.oauth import request_tokens

        try:
            tokens = await request_tokens(self.network, oauth, grant)
        except BlockError as error:
            raise type(error)(self._opener.secrets.mask(str(error))[:600]) from None
        self.hide(tokens.refresh)
        return tokens

    def _oauth(self, kept: StoredConnection | None = None) -> OAuth:
        oauth = (kept.connection() if kept else self._connection).oauth()
        if oauth is None:
            raise BlockError(f'The connection "{self.name}" has no OAuth tokens.', retryable=False)
        return oauth

    async def _read(self) -> StoredConnection:
        return self._noted(await self._database(_read, self.name))

    async def _change(self, change: Callable[[StoredConnection], object]) -> StoredConnection:
        return self._noted(await self._database(change_connection, self.name, change))

    def _noted(self, kept: StoredConnection) -> StoredConnection:
        self._kept = kept
        self.hide(kept.refresh_token)
        return kept

    async def _database(self, work: Callable[..., Any], *args: Any) -> Any:
        return await self._opener.call_database(within, self._opener.workspace_id, work, *args)


def _good_token(kept: StoredConnection, scope: str, refused: str) -> str:
    found = kept.access.get(scope)
    is_good = found and found["token"] != refused and time.time() < found["good_until"]
    return str(found["token"]) if found and is_good and not kept.problem else ""


def _keep_tokens(kept: StoredConnection, scope: str, tokens: "Tokens") -> None:
    good_for = max(tokens.seconds - EXPIRY_MARGIN, tokens.seconds / 2)
    kept.access[scope] = {"token": tokens.access, "good_until": time.time() + good_for}
    kept.refresh_token, kept.problem = tokens.refresh or kept.refresh_token, ""


def _forget(renewal: asyncio.Task[str]) -> None:
    _renewals.discard(renewal)
    if not renewal.cancelled():
        renewal.exception()  # Whoever asked may be gone.


def _read(name: str) -> StoredConnection:
    return stored_connection(StoredCredential.objects.filter(name=name).first())


def _lock(name: str, until: datetime) -> bool:
    """A column, and not a transaction: on SQLite that would stop every writer for the request."""
    is_free = Q(locked_until=None) | Q(locked_until__lt=timezone.now())
    return bool(StoredCredential.objects.filter(is_free, name=name).update(locked_until=until))


def _unlock(name: str, until: datetime) -> None:
    StoredCredential.objects.filter(name=name, locked_until=until).update(locked_until=None)
