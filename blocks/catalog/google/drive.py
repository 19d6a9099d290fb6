"""Google Drive as folders and files. It lets two things share a name, which a path cannot."""

import posixpath
import re
from dataclasses import dataclass, field
from datetime import datetime
from mimetypes import guess_type
from typing import IO, Any

from blocks.catalog.google import apis
from blocks.connections import Entry, FileStore
from blocks.errors import BlockError

Item = dict[str, Any]
GOOGLES_OWN = "application/vnd.google-apps."
FOLDER, SHEET = f"{GOOGLES_OWN}folder", f"{GOOGLES_OWN}spreadsheet"
OFFICE = "application/vnd.openxmlformats-officedocument."
EXPORTS = {
    SHEET: f"{OFFICE}spreadsheetml.sheet",
    f"{GOOGLES_OWN}document": f"{OFFICE}wordprocessingml.document",
    f"{GOOGLES_OWN}presentation": f"{OFFICE}presentationml.presentation",
}
FIELDS = "id,name,mimeType,size,modifiedTime"
SHARED_TOO = {"supportsAllDrives": True}
MARK = re.compile(r" \[[\w-]{8}\]")


@dataclass
class Drive(FileStore):
    api: apis.Apis
    root: str
    _folders: dict[str, Item] = field(default_factory=dict)

    @property
    def files_url(self) -> str:
        return f"{apis.DRIVE}/drive/v3/files"

    async def entries(self, folder: str) -> list[Entry]:
        if not (item := await self.item(folder)) or item["mimeType"] != FOLDER:
            raise NotADirectoryError if item else FileNotFoundError
        children = await self._children(item)
        return [_entry(posixpath.join(folder, name), it) for name, it in children.items()]

    async def find(self, path: str) -> Entry | None:
        item = await self.item(path)
        return _entry(path, item) if item else None

    async def read(self, path: str, into: IO[bytes]) -> None:
        if not (item := await self.item(path)) or item["mimeType"] == FOLDER:
            raise IsADirectoryError if item else FileNotFoundError
        url, params = f"{self.files_url}/{item['id']}", {"alt": "media"} | SHARED_TOO
        if item["mimeType"] in EXPORTS:
            url, params = f"{url}/export", {"mimeType": EXPORTS[item["mimeType"]]}
        await self.api.call("GET", url, params=params, into=into)

    async def write(self, path: str, content: bytes, *, replace: bool) -> None:
        folder, name = posixpath.split(path)
        parent, there = await self._made(folder), await self.item(path)
        if there and (not replace or there["mimeType"].startswith(GOOGLES_OWN)):
            raise FileExistsError
        url, params = (
            f"{apis.DRIVE}/upload/drive/v3/files",
            {"uploadType": "resumable"} | SHARED_TOO,
        )
        if there:
            session = await self.api.call("PATCH", f"{url}/{there['id']}", params=params, json={})
        else:
            new = {"name": name, "parents": [parent["id"]]}
            session = await self.api.call("POST", url, params=params, json=new)
        headers = {"Content-Type": guess_type(name)[0] or "application/octet-stream"}
        sent = await self.api.call(
            "PUT", session.headers["location"], headers=headers, content=content
        )
        if not there and await self._older_twin(parent, name, sent.json()):
            if not replace:
                raise FileExistsError
            await self.write(path, content, replace=True)

    async def move(self, path: str, to: str) -> None:
        if not (item := await self.item(path)):
            raise FileNotFoundError
        if await self.item(to):
            raise FileExistsError
        folder, name = posixpath.split(to)
        old, new = await self._made(posixpath.dirname(path)), await self._made(folder)
        parents = {} if old == new else {"addParents": new["id"], "removeParents": old["id"]}
        await self._change(item, {"name": name}, **parents)

    async def item(self, path: str) -> Item | None:
        if path in self._folders:
            return self._folders[path]
        if path:
            folder, name = posixpath.split(path)
            parent = await self.item(folder)
            if not parent or parent["mimeType"] != FOLDER:
                return None
            item = (await self._children(parent, None if MARK.search(name) else name)).get(name)
        else:
            item = await self.api.get(f"{self.files_url}/{self.root}", fields=FIELDS, **SHARED_TOO)
        if item and item["mimeType"] == FOLDER:
            self._folders[path] = item
        return item

    async def _children(self, parent: Item, named: str | None = None) -> dict[str, Item]:
        """The oldest has the plain name, and its twins have a part of their id in theirs."""
        query = f"'{parent['id']}' in parents and trashed = false"
        if named:
            query += " and name = '" + re.sub(r"(['\\])", r"\\\1", named) + "'"
        params = {"q": query, "orderBy": "createdTime", "includeItemsFromAllDrives": True}
        params |= {"fields": f"nextPageToken,files({FIELDS})", "pageSize": 1000}
        found: dict[str, Item] = {}
        async for item in self.api.each(self.files_url, "files", **params, **SHARED_TOO):
            kind, name = item["mimeType"], item["name"]
            if kind.startswith(GOOGLES_OWN) and kind != FOLDER and kind not in EXPORTS:
                continue  # A shortcut may lead out of the root, and a form has no content.
            if name in found or re.search(r"[/\\\x00-\x1f]|^\.{0,2}$", name):
                stem, ending = posixpath.splitext(re.sub(r"[/\\\x00-\x1f]", "_", name))
                name = f"{stem} [{item['id'][-8:]}]{ending}"
            found[name] = item
        return found

    async def _made(self, folder: str) -> Item:
        item = await self.item(folder)
        if item is None:
            above, name = posixpath.split(folder)
            parent = await self._made(above)
            new = {"name": name, "mimeType": FOLDER, "parents": [parent["id"]]}
            params = {"fields": FIELDS} | SHARED_TOO
            made = (await self.api.call("POST", self.files_url, params=params, json=new)).json()
            item = self._folders[folder] = await self._older_twin(parent, name, made) or made
        if item["mimeType"] != FOLDER:
            raise NotADirectoryError
        return item

    async def _older_twin(self, parent: Item, name: str, ours: Item) -> Item | None:
        """One that another run made at the same moment. Ours then goes to the bin."""
        try:
            oldest = (await self._children(parent, name)).get(name)
        except BlockError:
            return None  # Ours is there, which is what counts.
        if oldest is None or oldest["id"] == ours["id"]:
            return None
        await self._change(ours, {"trashed": True})
        return oldest

    async def _change(self, item: Item, change: dict[str, Any], **params: Any) -> None:
        url = f"{self.files_url}/{item['id']}"
        await self.api.call("PATCH", url, params=params | SHARED_TOO, json=change)


def _entry(path: str, item: Item) -> Entry:
    modified = datetime.fromisoformat(item["modifiedTime"]) if "modifiedTime" in item else None
    return Entry(path, item["mimeType"] == FOLDER, int(item.get("size", 0)), modified)
