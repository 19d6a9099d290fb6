"""`file_upload` to S3 and its look-alikes, and to Azure Blob Storage."""

import asyncio
import binascii
import re
from datetime import UTC, datetime, timedelta
from mimetypes import guess_type
from urllib.parse import quote

from blocks.errors import BlockError
from blocks.services.storage.base import UPLOAD_SECONDS, Store, error_code

WRONG_KEY = "Check the account's name and key."
AZURE_HINTS = {
    "ContainerNotFound": "Check the container's name.",
    "AuthenticationFailed": WRONG_KEY,
    "AuthorizationFailure": WRONG_KEY,
}


class S3(Store):
    required = ("s3_bucket", "aws_access_key_id", "aws_secret_access_key")
    account_fields = ("aws_access_key_id", "aws_secret_access_key")

    @property
    def place(self) -> str:
        return f"s3://{self.options.s3_bucket}"

    async def put(self, name: str, content: bytes, unique: str) -> str:
        from blocks.services.storage.s3_store import S3Store

        options, key = self.options, self.key_for(name, unique)
        bucket = S3Store(
            self.ctx.network,
            options.s3_bucket or "",
            options.endpoint_url or "",
            options.region_name or "us-east-1",
            (self.username, self.password, None),
        )
        await bucket.write(key, content, replace=True)
        return f"{self.place}/{key}"


class Azure(Store):
    account_fields = ("azure_storage_account_name", "azure_storage_account_key")
    required = ("azure_blob_container_name", *account_fields)

    @property
    def place(self) -> str:
        if not re.fullmatch(r"[a-z0-9]+", self.username):
            raise BlockError("An Azure account's name is small letters and digits.")
        account = self.options.endpoint_url or f"https://{self.username}.blob.core.windows.net"
        return (
            f"{account.rstrip('/')}/{quote(self.options.azure_blob_container_name or '', safe='')}"
        )

    async def put(self, name: str, content: bytes, unique: str) -> str:
        key = self.key_for(name, unique)
        url, signature = f"{self.place}/{quote(key)}", await asyncio.to_thread(self._signature, key)
        kind = guess_type(name)[0] or "application/octet-stream"
        headers = {"Content-Type": kind, "x-ms-blob-type": "BlockBlob"}
        reply = await self.send(
            "PUT", f"{url}?{signature}", headers=headers, content=content, follow_redirects=False
        )
        if not reply.ok:
            code = error_code(reply)
            message = f'{self.place} refused "{name}": {code}.'
            raise BlockError(message, hint=AZURE_HINTS.get(code, ""))
        return url

    def _signature(self, key: str) -> str:
        from azure.storage.blob import generate_blob_sas

        try:
            return generate_blob_sas(
                self.username,
                self.options.azure_blob_container_name or "",
                key,
                account_key=self.password,
                permission="cw",
                expiry=datetime.now(UTC) + timedelta(seconds=UPLOAD_SECONDS),
            )
        except binascii.Error:
            hint = "Copy it from the storage account's Access keys."
            raise BlockError("That is not an Azure account key.", hint=hint) from None
