"""S3 and its look-alikes, and Azure Blob Storage."""

import asyncio
import binascii
import re
from datetime import UTC, datetime, timedelta
from functools import cached_property
from mimetypes import guess_type
from typing import Any
from urllib.parse import quote

from blocks.errors import BlockError
from blocks.services.http.client import web_address
from blocks.services.storage.base import UPLOAD_SECONDS, Store, require_extra

WRONG_KEY = "Check the account's name and key."
HINTS = {
    "NoSuchBucket": "Check the bucket's name.",
    "ContainerNotFound": "Check the container's name.",
    "PermanentRedirect": "Set region_name to the bucket's region.",
    "TemporaryRedirect": "Set region_name to the bucket's region.",
    "AuthorizationQueryParametersError": "Set region_name to the bucket's region.",
    "AccessDenied": "Let this key write to the bucket.",
    "InvalidAccessKeyId": WRONG_KEY,
    "SignatureDoesNotMatch": WRONG_KEY,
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
        key = self.key_for(name, unique)
        await _put(self, await asyncio.to_thread(self._signed, key), name, content)
        return f"{self.place}/{key}"

    @cached_property
    def _signer(self) -> Any:
        import boto3
        from botocore.config import Config

        endpoint = self.options.endpoint_url and str(web_address(self.options.endpoint_url))
        return boto3.Session(self.username, self.password).client(
            "s3",
            region_name=self.options.region_name or "us-east-1",
            endpoint_url=endpoint or None,
            config=Config(
                signature_version="s3v4",
                defaults_mode="legacy",
                ignore_configured_endpoint_urls=True,
                s3={"addressing_style": "path" if endpoint else "virtual"},
            ),
        )

    def _signed(self, key: str) -> str:
        from botocore.exceptions import BotoCoreError

        try:
            target = {"Bucket": self.options.s3_bucket, "Key": key}
            return str(self._signer.generate_presigned_url("put_object", target, UPLOAD_SECONDS))
        except (BotoCoreError, ValueError) as error:
            reason = " ".join(str(error).split()).partition(": Bucket name must")[0]
            raise BlockError(f"The S3 settings cannot be used: {reason}", retryable=False) from None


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
        headers = {"x-ms-blob-type": "BlockBlob"}
        await _put(self, f"{url}?{signature}", name, content, headers)
        return url

    def _signature(self, key: str) -> str:
        require_extra("azure", "azure")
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


async def _put(
    store: Store, url: str, name: str, content: bytes, headers: dict[str, str] | None = None
) -> None:
    headers = {"Content-Type": guess_type(name)[0] or "application/octet-stream"} | (headers or {})
    reply = await store.send("PUT", url, headers=headers, content=content, follow_redirects=False)
    if not reply.ok:
        found = re.search(r"<Code>(\w+)</Code>", reply.text)
        code = found[1] if found else f"{reply.status} {reply.reason}"
        raise BlockError(f'{store.place} refused "{name}": {code}.', hint=HINTS.get(code, ""))
