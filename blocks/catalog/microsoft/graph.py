"""Requests to Microsoft Graph."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from blocks.connections import OffersHttp, Reply
from blocks.services.http.service_calls import call

API = "https://graph.microsoft.com/v1.0"
LOGIN = "https://login.microsoftonline.com"
NAME = "Microsoft 365"
PART = 10 * 327_680  # Drives take multiples of the latter, and Outlook less than 4 MB.


@dataclass(frozen=True)
class Graph:
    connection: OffersHttp

    async def call(self, method: str, path: str, **options: Any) -> Reply:
        url = path if "://" in path.partition("?")[0] else API + path
        return await call(NAME, self.connection.request, method, url, **options)

    async def get(self, path: str, **options: Any) -> Any:
        return (await self.call("GET", path, **options)).json()

    async def each(self, path: str, **options: Any) -> AsyncIterator[Any]:
        while path:
            page = await self.get(path, **options)
            for item in page["value"]:
                yield item
            path = page.get("@odata.nextLink")
            options.pop("params", None)

    async def upload(self, session: Reply, content: bytes, **options: Any) -> Reply:
        """The last part's reply. The session's address is its key, so the token stays here."""
        link, url = self.connection.link, session.json()["uploadUrl"]
        link.hide(url)
        for start in range(0, len(content), PART):
            part = content[start : start + PART]
            headers = {
                "Content-Range": f"bytes {start}-{start + len(part) - 1}/{len(content)}",
                "Content-Type": "application/octet-stream",
            }
            reply = await call(
                NAME, link.fetch, "PUT", url, headers=headers, content=part, **options
            )
            if not reply.ok:
                break
        return reply
