"""The places that files can be uploaded to.

The makers' libraries only sign requests here. Our own client sends them, so they keep to the
allowed hosts, stop when cancelled, and never use an account that the machine happens to have.
"""

import asyncio
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from blocks.context import Context
from blocks.errors import BlockError
from blocks.services.http.client import Reply, fetch
from blocks.services.storage.paths import folders_in

UPLOAD_SECONDS = 1800
PAUSES = (1, 2, 4, 8, 16)
BUSY = (429, 500, 502, 503, 504)


@dataclass(frozen=True)
class UploadOptions:
    """See the fields of `file_upload`."""

    storage_type: str
    credential: str | None
    keep_names: bool
    sftp_port: int
    path: str | None
    s3_bucket: str | None
    region_name: str | None
    endpoint_url: str | None
    aws_access_key_id: str | None
    aws_secret_access_key: str | None
    azure_blob_container_name: str | None
    azure_storage_account_name: str | None
    azure_storage_account_key: str | None
    google_credential_id: str | None
    google_drive_folder_id: str | None
    sftp_host: str | None
    sftp_username: str | None
    sftp_password: str | None
    sftp_private_key: str | None
    sftp_private_key_passphrase: str | None
    sftp_remote_path: str | None
    sftp_host_key: str | None


class Store(ABC):
    required: ClassVar[tuple[str, ...]]  # The block's fields that it cannot do without.
    account_fields: ClassVar[tuple[str, ...]] = ()  # What a `credential` stands in for.

    def __init__(self, options: UploadOptions, ctx: Context) -> None:
        self.options, self.ctx = options, ctx
        given: list[str] = [getattr(options, name) or "" for name in self.account_fields]
        self.username, self.password = given or ["", ""]
        if options.credential:
            stored = ctx.secrets.credential(options.credential)
            self.username = self.username or stored.username
            self.password = self.password or stored.password or stored.secret_value
        values = dict(zip(self.account_fields, (self.username, self.password), strict=False))
        if missing := [n for n in self.required if not (values.get(n) or getattr(options, n))]:
            message = f"An upload to {options.storage_type} needs {' and '.join(missing)}."
            lacks_account = any(name in values for name in missing)
            hint = "A credential can give the account." if lacks_account else ""
            raise BlockError(message, hint=hint, retryable=False)

    @property
    @abstractmethod
    def place(self) -> str:
        """Where the files go, for people to read."""

    @abstractmethod
    async def put(self, name: str, content: bytes, unique: str) -> str:
        """Store one file and give its URI. `unique` is the same if this upload is repeated."""

    async def send(self, method: str, url: str, **extra: Any) -> Reply:
        """Azure and Drive count on a client to try again, ever slower, when busy."""
        for pause in (*PAUSES, None):
            reply = await fetch(self.ctx.network, method, url, timeout=UPLOAD_SECONDS, **extra)
            is_throttled = reply.status == 403 and "ratelimitexceeded" in reply.text.lower()
            if pause is None or not (reply.status in BUSY or is_throttled):
                break
            self.ctx.log(f"{self.place} answered {reply.status}. Trying again in {pause} s.")
            await asyncio.sleep(pause)
        return reply

    def key_for(self, name: str, unique: str) -> str:
        folders = folders_in(self.options.path if self.options.path else self.ctx.run.id)
        return "/".join([*folders, name if self.options.keep_names else f"{unique}_{name}"])


def error_code(reply: Reply) -> str:
    """S3 and Azure word their refusals alike."""
    found = re.search(r"<Code>(\w+)</Code>", reply.text)
    return found[1] if found else f"{reply.status} {reply.reason}"
