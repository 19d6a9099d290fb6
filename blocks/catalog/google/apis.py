"""Requests to Google's APIs."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from blocks.connections import OffersHttp, Reply
from blocks.services.http.service_calls import call

AUTHORIZE = "https://accounts.google.com/o/oauth2/v2/auth"
TOKEN = "https://oauth2.googleapis.com/token"  # noqa: S105
SITE = "googleapis.com"
DRIVE = "https://www.googleapis.com"
GMAIL = "https://gmail.googleapis.com"
SHEETS = "https://sheets.googleapis.com"


@dataclass(frozen=True)
class Apis:
    connection: OffersHttp

    async def call(self, method: str, url: str, **options: Any) -> Reply:
        return await call("Google", self.connection.request, method, url, **options)

    async def get(self, url: str, **params: Any) -> Any:
        return (await self.call("GET", url, params=params)).json()

    async def each(self, url: str, kind: str, **params: Any) -> AsyncIterator[Any]:
        """A page may be short or empty, and still not be the last."""
        while True:
            page = await self.get(url, **params)
            for item in page.get(kind, []):
                yield item
            if "nextPageToken" not in page:
                return
            params["pageToken"] = page["nextPageToken"]
