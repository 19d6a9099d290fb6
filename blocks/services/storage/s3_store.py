"""A bucket of S3 or a look-alike. Botocore signs the requests, and our own client sends them."""

import asyncio
import base64
import hashlib
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache
from mimetypes import guess_type
from typing import IO, Any
from urllib.parse import quote, unquote_plus, urlencode

from botocore import UNSIGNED
from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.config import Config
from botocore.credentials import Credentials
from botocore.exceptions import BotoCoreError
from botocore.session import Session
from lxml import etree

from blocks.connections import Entry, FileStore
from blocks.errors import BlockError
from blocks.network import Network
from blocks.services.http.client import Reply, fetch, web_address
from blocks.services.storage import base

WRONG_REGION = "Check the region."
WRONG_KEY = "Check the key's id and its secret."
HINTS = {
    "NoSuchBucket": "Check the bucket's name.",
    "AccessDenied": "Let this key list, read, write and delete in the bucket.",
    "PermanentRedirect": WRONG_REGION,
    "TemporaryRedirect": WRONG_REGION,
    "AuthorizationHeaderMalformed": WRONG_REGION,
    "InvalidAccessKeyId": WRONG_KEY,
    "SignatureDoesNotMatch": WRONG_KEY,
    "ExpiredToken": "Give the connection a new session token.",
}
UNTOUCHED = (409, 429, 503)  # After other failures, the file may have been written.


@dataclass
class S3Store(FileStore):
    network: Network
    bucket: str
    endpoint_url: str
    region: str
    keys: tuple[str, str, str | None]  # The key's id, its secret and a session token.

    async def entries(self, folder: str) -> list[Entry]:
        """A folder is only the start of some names, so none is ever missing."""
        found, token = await self._page(folder)
        while token:
            more, token = await self._page(folder, **{"continuation-token": token})
            found += more
        return [entry for entry in found if entry.path != folder]

    async def find(self, path: str) -> Entry | None:
        if path and (head := await self._head(path)):
            modified = parsedate_to_datetime(head.headers["last-modified"])
            return Entry(path, False, int(head.headers["content-length"]), modified)
        inside, _ = await self._page(path, **{"max-keys": "1"})
        return Entry(path, is_folder=True) if inside or not path else None

    async def read(self, path: str, into: IO[bytes]) -> None:
        self._require(await self._send("GET", path, into=into))

    async def write(self, path: str, content: bytes, *, replace: bool) -> None:
        digest = hashlib.md5(content, usedforsecurity=False).digest()
        headers = {
            "Content-Type": guess_type(path)[0] or "application/octet-stream",
            "Content-MD5": base64.b64encode(digest).decode(),
        }
        condition = {} if replace else {"If-None-Match": "*"}
        reply = await self._send("PUT", path, headers | condition, content=content)
        if reply.status == 501 and condition:  # Not every look-alike has conditions.
            if await self._head(path):
                raise FileExistsError
            reply = await self._send("PUT", path, headers, content=content)
        self._require(reply)

    async def move(self, path: str, to: str) -> None:
        """A copy and a delete. A move that was cut short between them is finished."""
        if not (source := await self._head(path)):
            raise FileNotFoundError
        mark = hashlib.sha256(f"{path} {source.headers['last-modified']}".encode()).hexdigest()
        if taken := await self._head(to):
            if taken.headers.get("x-amz-meta-moved-from") != mark:
                raise FileExistsError
        else:
            kept = ("content-type", "content-encoding", "content-disposition", "x-amz-meta-")
            headers = {name: it for name, it in source.headers.items() if name.startswith(kept)}
            headers |= {
                "x-amz-copy-source": quote(f"/{self.bucket}/{path}"),
                "x-amz-metadata-directive": "REPLACE",
                "x-amz-meta-moved-from": mark,
            }
            reply = self._require(await self._send("PUT", to, headers))
            if "<CopyObjectResult" not in reply.text:  # A copy can fail after its 200.
                raise self._failure(reply)
        self._require(await self._send("DELETE", path))

    async def _head(self, path: str) -> Reply | None:
        reply = await self._send("HEAD", path)
        if reply.status in (301, 400, 403):  # It has no body to say why, and a listing has.
            await self._page(path, **{"max-keys": "1"})
        return None if reply.status == 404 else self._require(reply)

    async def _page(self, folder: str, **more: str) -> tuple[list[Entry], str]:
        query = {"list-type": "2", "delimiter": "/", "encoding-type": "url"} | more
        query["prefix"] = f"{folder}/" if folder else ""
        reply = self._require(await self._send("GET", "", query=query))
        if "<ListBucketResult" not in reply.text:
            raise BlockError("That address does not answer as S3 does.", retryable=False)
        page = etree.fromstring(reply.content, etree.XMLParser(resolve_entities=False))
        decode = unquote_plus if page.findtext("{*}EncodingType") == "url" else str
        found = [
            Entry(decode(it.text or "").removesuffix("/"), is_folder=True)
            for it in page.iterfind("{*}CommonPrefixes/{*}Prefix")
        ]
        for it in page.iterfind("{*}Contents"):
            key, size = decode(it.findtext("{*}Key", "")), int(it.findtext("{*}Size", "0"))
            modified = datetime.fromisoformat(it.findtext("{*}LastModified", ""))
            is_folder = key.endswith("/")
            found.append(Entry(key.rstrip("/"), is_folder, size, modified.replace(microsecond=0)))
        return found, page.findtext("{*}NextContinuationToken", "")

    async def _send(
        self,
        method: str,
        path: str,
        headers: dict[str, str] | None = None,
        query: dict[str, str] | None = None,
        **body: Any,
    ) -> Reply:
        address = await asyncio.to_thread(_address, self.bucket, self.region, self.endpoint_url)
        url = f"{address}/{quote(path)}"
        overwrites = "content" in body and "If-None-Match" not in (headers or {})
        repeated = (*UNTOUCHED, *base.BUSY) if overwrites else UNTOUCHED
        url += f"?{urlencode(query, quote_via=quote)}" if query else ""
        for pause in (*base.PAUSES, None):
            request = AWSRequest(method, url, headers, body.get("content", b""))
            signer = S3SigV4Auth(Credentials(*self.keys), "s3", self.region)
            await asyncio.to_thread(signer.add_auth, request)  # It hashes the content.
            reply = await fetch(
                self.network,
                method,
                url,
                headers=dict(request.headers),
                timeout=base.UPLOAD_SECONDS if "content" in body else 120,
                follow_redirects=False,
                **body,
            )
            if pause is None or reply.status not in repeated:
                break
            await asyncio.sleep(pause)
        return reply

    def _require(self, reply: Reply) -> Reply:
        if reply.status == 412:
            raise FileExistsError
        if "NoSuchKey" in reply.text[:500] and reply.status == 404:
            raise FileNotFoundError
        if not reply.ok:
            raise self._failure(reply)
        return reply

    def _failure(self, reply: Reply) -> BlockError:
        code = base.error_code(reply)
        return BlockError(f"s3://{self.bucket} answered {code}.", hint=HINTS.get(code, ""))


@lru_cache(256)
def _address(bucket: str, region: str, endpoint_url: str) -> str:
    try:
        place = {"Bucket": bucket, "Key": "x"}
        url: str = _client(region, endpoint_url).generate_presigned_url("get_object", place)
    except (BotoCoreError, ValueError) as error:
        reason = " ".join(str(error).split()).partition(": Bucket name must")[0]
        raise BlockError(f"The S3 settings cannot be used: {reason}", retryable=False) from None
    return url.removesuffix("/x")


@lru_cache(16)
def _client(region: str, endpoint_url: str) -> Any:
    """It only works out addresses. Unsigned, it looks for no account of the machine's."""
    config = Config(
        signature_version=UNSIGNED,
        defaults_mode="legacy",
        ignore_configured_endpoint_urls=True,
        s3={"addressing_style": "path" if endpoint_url else "virtual"},
    )
    endpoint = str(web_address(endpoint_url)) if endpoint_url else None
    return Session().create_client("s3", region, endpoint_url=endpoint, config=config)
