"""A OneDrive, or a library of a SharePoint site."""

import posixpath
import re
from dataclasses import dataclass
from datetime import datetime
from typing import IO, Any
from urllib.parse import quote, unquote, urlsplit

from blocks.catalog.microsoft.graph import Graph
from blocks.connections import Entry, FileStore, Reply
from blocks.errors import BlockError, OutcomeUnknownError, did_you_mean
from blocks.services.storage.paths import windows_name

FIELDS = {"$select": "id,name,size,file,folder,lastModifiedDateTime"}
CONFLICT = "@microsoft.graph.conflictBehavior"
ONE_REQUEST = 4_000_000
REFUSALS = {404: FileNotFoundError, 409: FileExistsError, 423: PermissionError}


async def open_drive(graph: Graph, owner: str, site: str, library: str) -> "Drive":
    if site:
        address = urlsplit(site)
        own_part = re.match(r"/(sites|teams|personal)/[^/]+", unquote(address.path))
        place = f"/sites/{address.hostname}" + (f":{quote(own_part[0])}" if own_part else "")
        owner = f"/sites/{(await graph.get(place, params={'$select': 'id'}))['id']}"
    if not library:
        drive = await graph.get(f"{owner}/drive", params={"$select": "id"})
        return Drive(graph, f"/drives/{drive['id']}")
    names = []
    async for drive in graph.each(f"{owner}/drives", params={"$select": "id,name"}):
        if drive["name"].casefold() == library.strip().casefold():
            return Drive(graph, f"/drives/{drive['id']}")
        names.append(drive["name"])
    hint = did_you_mean(library, names) or f"It has: {', '.join(names)}."
    raise BlockError(f'The site has no library "{library}".', hint=hint, retryable=False)


@dataclass(frozen=True)
class Drive(FileStore):
    graph: Graph
    root: str  # Like /drives/b!x.

    async def entries(self, folder: str) -> list[Entry]:
        if not (item := await self.item(folder)) or "folder" not in item:
            raise NotADirectoryError if item else FileNotFoundError
        children = self.graph.each(f"{self.address(item)}/children", params=FIELDS)
        return [
            _entry(posixpath.join(folder, it["name"]), it)
            async for it in children
            if "file" in it or "folder" in it
        ]

    async def find(self, path: str) -> Entry | None:
        item = await self.item(path)
        return _entry(path, item) if item else None

    async def read(self, path: str, into: IO[bytes]) -> None:
        if not (item := await self.item(path)) or "folder" in item:
            raise IsADirectoryError if item else FileNotFoundError
        await self._call("GET", f"{self.address(item)}/content", into=into)

    async def write(self, path: str, content: bytes, *, replace: bool) -> None:
        folder, name = posixpath.split(path)
        target = f"{self.address(await self._made(folder))}:/{quote(name, '')}:"
        conflict = {CONFLICT: "replace" if replace else "fail"}
        if len(content) <= ONE_REQUEST:
            headers = {"Content-Type": "application/octet-stream"}
            await self._call(
                "PUT", f"{target}/content", params=conflict, headers=headers, content=content
            )
            return
        session = await self._call("POST", f"{target}/createUploadSession", json={"item": conflict})
        if _required(await self.graph.upload(session, content, also=REFUSALS)).status == 202:
            raise OutcomeUnknownError(f'Microsoft 365 did not confirm "{name}".')

    async def move(self, path: str, to: str) -> None:
        if not (item := await self.item(path)):
            raise FileNotFoundError
        folder, name = posixpath.split(to)
        change = {"name": name, "parentReference": {"id": (await self._made(folder))["id"]}}
        await self._call("PATCH", self.address(item), json=change)

    def fitting(self, name: str) -> str:
        return windows_name(name.strip())

    async def item(self, path: str) -> dict[str, Any] | None:
        place = f"{self.root}/root" + (f":/{quote(path)}" if path else "")
        reply = await self.graph.call("GET", place, params=FIELDS, also=[404])
        return reply.json() if reply.ok else None

    def address(self, item: dict[str, Any]) -> str:
        return f"{self.root}/items/{item['id']}"

    async def _made(self, folder: str) -> dict[str, Any]:
        item = await self.item(folder)
        if item is None and folder:
            above, name = posixpath.split(folder)
            children = f"{self.address(await self._made(above))}/children"
            new = {"name": name, "folder": {}, CONFLICT: "fail"}
            reply = await self.graph.call("POST", children, json=new, also=[409])
            item = reply.json() if reply.ok else await self.item(folder)  # Another run was faster.
        if item is None or "folder" not in item:
            raise NotADirectoryError if item else FileNotFoundError
        return item

    async def _call(self, method: str, path: str, **options: Any) -> Reply:
        return _required(await self.graph.call(method, path, also=REFUSALS, **options))


def _required(reply: Reply) -> Reply:
    if reply.status in REFUSALS:
        raise REFUSALS[reply.status]
    return reply


def _entry(path: str, item: dict[str, Any]) -> Entry:
    modified = datetime.fromisoformat(item["lastModifiedDateTime"])
    return Entry(path, "folder" in item, item.get("size", 0), modified)
