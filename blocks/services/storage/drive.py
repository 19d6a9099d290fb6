"""Google Drive, by version 3 of its API."""

import json
import time
from mimetypes import guess_type
from typing import Any

from blocks.errors import BlockError
from blocks.services.http.auth import request_token
from blocks.services.http.client import Reply
from blocks.services.http.google_key import signed_grant
from blocks.services.storage.base import Store

API = "https://www.googleapis.com"
TOKEN_URL = "https://oauth2.googleapis.com/token"  # noqa: S105
SCOPE = "https://www.googleapis.com/auth/drive"
ALREADY_THERE = 409


class GoogleDrive(Store):
    required = ("google_credential_id",)
    _token: tuple[str, float] = ("", 0)

    @property
    def place(self) -> str:
        return "Google Drive"

    async def put(self, name: str, content: bytes, unique: str) -> str:
        ctx, api = self.ctx, (self.options.endpoint_url or API).rstrip("/")
        # Drive allows two files of one name. With an id chosen first, a repeat is refused instead.
        if not (file_id := ctx.recorded(unique)):
            reply = await self._call("GET", f"{api}/drive/v3/files/generateIds?count=1")
            ctx.record(unique, file_id := reply.json()["ids"][0])
            ctx.end_effect()
            await ctx.begin_effect(f'Did "{name}" reach Google Drive?', "retry")
        folder = (self.options.google_drive_folder_id or "").partition("?")[0].rstrip("/")
        parents = {"parents": [folder.rpartition("/")[2]]} if folder else {}
        url = f"{api}/upload/drive/v3/files?uploadType=resumable&supportsAllDrives=true"
        reply = await self._call("POST", url, json={"id": file_id, "name": name} | parents)
        if reply.status != ALREADY_THERE:
            kind = guess_type(name)[0] or "application/octet-stream"
            await self._call("PUT", reply.headers["location"], kind, content=content)
        return f"https://drive.google.com/file/d/{file_id}/view"

    async def _call(self, method: str, url: str, kind: str = "", **body: Any) -> Reply:
        if self._token[1] < time.monotonic():
            self._token = await self._new_token()
        headers = {"Authorization": f"Bearer {self._token[0]}"}
        headers |= {"Content-Type": kind} if kind else {}
        reply = await self.send(method, url, headers=headers, **body)
        if reply.status in (403, 404):
            hint = "Check the folder, and that it is shared with the account as an editor."
            if "storageQuotaExceeded" in reply.text:
                hint = "Free some space. A service account has none, and needs a shared drive."
            raise BlockError(str(reply.failure()).rpartition(" Check ")[0], hint=hint)
        if not reply.ok and reply.status != ALREADY_THERE:
            raise reply.failure()
        return reply

    async def _new_token(self) -> tuple[str, float]:
        stored = self.ctx.secrets.credential(self.options.google_credential_id or "")
        try:
            key = json.loads(stored.secret_value)
            url = key.get("token_uri") or TOKEN_URL
            for part in ("private_key", "client_secret", "refresh_token"):
                if part in key:
                    self.ctx.secrets.protect(key[part])
            grant = _grant(key, url)
        except (ValueError, KeyError, AttributeError, TypeError):
            raise BlockError(
                f'The credential "{stored.name}" is not a Google key.',
                hint="Store a service account's JSON key, or JSON with client_id, client_secret "
                "and refresh_token, as a plain secret.",
                retryable=False,
            ) from None
        return await request_token(self.ctx, url, grant)


def _grant(key: dict[str, Any], url: str) -> dict[str, str]:
    if "refresh_token" in key:
        parts = {name: key[name] for name in ("client_id", "client_secret", "refresh_token")}
        return parts | {"grant_type": "refresh_token"}
    return signed_grant(key, url, SCOPE)
