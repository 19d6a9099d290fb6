"""A bucket of S3 or a look-alike. Botocore signs the requests, and our own client sends them."""

import asyncio
import base64
import hashlib
import re
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime
from mimetypes import guess_type
from typing import IO, Any
from urllib.parse import quote, unquote_plus, urlencode

from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from lxml import etree

from blocks.connections import Entry, FileStore
from blocks.errors import BlockError
from blocks.network import Network
from blocks.services.http.client import Reply, fetch
from blocks.services.storage import base
from blocks.services.storage.buckets import HINTS

OWN_HINTS = {
    "AccessDenied": "Let this key list, read, write and delete in the bucket.",
    "PermanentRedirect": "Check the connection's region.",
    "AuthorizationHeaderMalformed": "Check the connection's region.",
    "ExpiredToken": "Give the connection a new session token.",
}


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
        url = f"{self._address}/{quote(path)}"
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
            # Other failures may have written the file, which only the caller can settle.
            if pause is None or reply.status not in (409, 429, 503):
                break
            await asyncio.sleep(pause)
        return reply

    @property
    def _address(self) -> str:
        if not self.endpoint_url and "." not in self.bucket:
            return f"https://{self.bucket}.s3.{self.region}.amazonaws.com"
        endpoint = self.endpoint_url or f"https://s3.{self.region}.amazonaws.com"
        return f"{endpoint.rstrip('/')}/{self.bucket}"

    def _require(self, reply: Reply) -> Reply:
        if reply.status == 412:
            raise FileExistsError
        if "NoSuchKey" in reply.text[:500] and reply.status == 404:
            raise FileNotFoundError
        if not reply.ok:
            raise self._failure(reply)
        return reply

    def _failure(self, reply: Reply) -> BlockError:
        found = re.search(r"<Code>(\w+)</Code>", reply.text)
        code = found[1] if found else f"{reply.status} {reply.reason}"
        hint = (HINTS | OWN_HINTS).get(code, "")
        return BlockError(f"s3://{self.bucket} answered {code}.", hint=hint)
