"""A stand-in for Microsoft's sign-in and Graph."""

import base64
import re
from email import message_from_bytes, policy
from secrets import token_hex
from urllib.parse import unquote, urlencode

from blocks.services.documents.cell_details import column_number
from tests.support.clouds.base import ADDRESS, PAGE, Cloud, refusal
from tests.support.clouds.descriptions import CONFLICT, check_graph
from tests.support.web import Reply

MISSING = refusal(404, "The resource could not be found.")
TAKEN = refusal(409, "Name already exists")
SHEETS = [{"id": "{0001}", "name": "Orders"}, {"id": "{0002}", "name": "Sums"}]
TOP, LEFT = 2, 1  # Every table is Orders, with its corner at B3.


class Microsoft(Cloud):
    def point_here(self, monkeypatch):
        monkeypatch.setattr("blocks.catalog.microsoft.graph.API", f"{self.url}/v1.0")
        monkeypatch.setattr("blocks.catalog.microsoft.graph.LOGIN", self.url)
        self.drafts, self.is_app = {}, False
        account = {"tenant": "contoso", "client_id": "app", "client_secret": "app-secret"}
        self.fields = {"type": "microsoft", "refresh_token": self.refresh_token} | account

    def is_offline(self, consent):
        return "offline_access" in consent["scope"].split()

    def grant(self, form):
        assert (form["client_id"], form["client_secret"]) == ("app", "app-secret")
        self.is_app = form["grant_type"] == "client_credentials"
        if self.is_app:
            return form["scope"] == "https://graph.microsoft.com/.default" and {
                "token_type": "Bearer"
            }
        if form["refresh_token"] != self.refresh_token:
            return None
        self.refresh_token = token_hex()
        return {"refresh_token": self.refresh_token}

    def throttled(self):
        return refusal(429, "Too many requests", **{"Retry-After": "0.002"})

    def route(self, request):
        if request.path.startswith("/upload/"):
            assert "Authorization" not in request.headers
            return self._upload(request)
        if request.path.startswith("/download/"):
            return self.node(request.path.rpartition("/")[2]).content
        if barrier := self.barrier(request):
            return barrier
        path = request.path.removeprefix("/v1.0")
        assert not (self.is_app and (path.startswith("/me") or "/workbook" in path))
        by_id = re.sub(r"/root:/.*", "/items/x", path)
        check_graph(request, re.sub(r":/[^:]*:(?=/)|(?<=sharepoint.com):/.*", "", by_id))
        if path.startswith("/drives/"):
            return self._drive(request, path.split("/", 3)[3])
        if path.endswith(("/drive", "/drives")):
            return {"id": "b!1", "value": [{"id": "b!1", "name": "Documents"}]}
        if path.startswith("/sites/"):
            return {"id": "site-1"} if path.endswith(":/sites/Finance") else MISSING
        return self._mail(request, re.sub(r"^/me|^/users/[^/]+", "", path))

    def _page(self, request, items, **last):
        start = int(request.query.get("$skiptoken", 0))
        if start + PAGE < len(items):
            query = urlencode(request.query | {"$skiptoken": start + PAGE})
            last = {"@odata.nextLink": f"{self.url}{request.path}?{query}"}
        return {"value": items[start : start + PAGE]} | last

    def _mail(self, request, path):
        match request.method, *map(unquote, path.split("/")[1:]):
            case ("GET",):
                return {"mail": ADDRESS}
            case "GET", "mailFolders":
                names = {"Inbox": 1, "Archive": 0, "Sent Items": 0}
                return self._page(
                    request,
                    [{"id": n, "displayName": n, "childFolderCount": c} for n, c in names.items()],
                )
            case "GET", "mailFolders", "Inbox", "childFolders":
                return {"value": [{"id": "Bills", "displayName": "Bills"}]}
            case "GET", "mailFolders", folder, "messages", *delta:
                assert 'IdType="ImmutableId"' in request.headers["Prefer"]
                return self._messages(request, folder, delta)
            case "GET", "messages", id, "$value":
                return self.letter(id).message.as_bytes() if self.letter(id) else MISSING
            case "PATCH", "messages", id:
                self.letter(id).is_read = request.json["isRead"]
                return {}
            case "POST", "sendMail":
                self.sent.append(self._mime(request))
                return Reply(b"", 202)
            case "POST", "messages":
                self.drafts[id := f"{token_hex()}="] = self._mime(request)
                return Reply({"id": id}, 201)
            case "POST", "messages", id, "attachments":
                assert len(request.body) <= 4 * 2**20
                self._attach(
                    id, request.json["name"], base64.b64decode(request.json["contentBytes"])
                )
                return Reply({}, 201)
            case "POST", "messages", id, "attachments", "createUploadSession":
                item = request.json["AttachmentItem"]
                assert item["size"] >= 3_000_000
                return self._session(200, lambda content: self._attach(id, item["name"], content))
            case "POST", "messages", id, "send":
                self.sent.append(self.drafts.pop(id))
                return Reply(b"", 202)
        raise NotImplementedError

    def _mime(self, request):
        assert request.headers["Content-Type"] == "text/plain"
        assert len(request.body) <= 4 * 2**20
        return message_from_bytes(base64.b64decode(request.body), policy=policy.default)

    def _attach(self, id, name, content):
        self.drafts[id].add_attachment(content, "application", "octet-stream", filename=name)
        return Reply({}, 201)

    def _messages(self, request, folder, delta):
        query, start = request.query, int(request.query.get("$deltatoken", 0))
        if "$deltatoken" in query and start < self.forgets_before:
            return refusal(410, "The sync state is gone.")
        letters = [it for it in self.letters[start:] if it.folder.lower() == folder.lower()]
        last = {"@odata.deltaLink": f"{self.url}{request.path}?$deltatoken={len(self.letters)}"}
        if delta:
            assert start or "$deltatoken" in query or query["changeType"] == "created"
        else:
            since, unread = re.fullmatch(
                r"receivedDateTime ge (\S+)( and isRead eq false)?", query["$filter"]
            ).groups()
            letters = [it for it in letters if it.received >= since and not (unread and it.is_read)]
        shown = [
            {
                "id": it.id,
                "subject": it.message["Subject"],
                "receivedDateTime": it.received,
                "from": {
                    "emailAddress": {
                        "name": it.message["From"].addresses[0].display_name,
                        "address": it.message["From"].addresses[0].addr_spec,
                    }
                },
            }
            for it in letters
        ]
        is_rising = query.get("$orderby") == "receivedDateTime asc"
        return self._page(request, shown if is_rising else shown[::-1], **(last if delta else {}))

    def _session(self, more_status, finish):
        self.uploads[key := token_hex()] = (bytearray(), more_status, finish)
        return {"uploadUrl": f"{self.url}/upload/{key}"}

    def _upload(self, request):
        got, more_status, finish = self.uploads[request.path.rpartition("/")[2]]
        start, end, size = map(int, re.findall(r"\d+", request.headers["Content-Range"]))
        assert (start, end + 1 - start) == (len(got), len(request.body))
        got += request.body
        if len(got) == size:
            return finish(bytes(got))
        assert len(request.body) % 327_680 == 0
        assert len(request.body) < 4_000_000
        return Reply({}, more_status)

    def _drive(self, request, path):
        if path.startswith("root"):
            node = self.root
            for name in map(unquote, path.split("/")[1:]):
                node = node and next(iter(self.children(node, name)), None)
            return _item(node) if node else MISSING
        id, name, rest = re.fullmatch(r"items/(\w+)(?::/([^:]*):)?/?(.*)", path).groups("")
        node, name = self.node(id), unquote(name)
        match request.method, rest:
            case "GET", "children":
                return self._page(request, list(map(_item, self.children(node))))
            case "GET", "content":
                return Reply("", 302, {"Location": f"{self.url}/download/{id}"})
            case "POST", "children":
                return self._store(node, request.json["name"], None, request.json[CONFLICT])
            case "PUT", "content":
                return self._store(node, name, request.body, request.query[CONFLICT])
            case "POST", "createUploadSession":
                conflict = request.json["item"][CONFLICT]
                return self._session(
                    202, lambda content: self._store(node, name, content, conflict)
                )
            case "PATCH", "":
                parent = self.node(request.json["parentReference"]["id"])
                if self.children(parent, request.json["name"]):
                    return TAKEN
                node.parent, node.name = parent, request.json["name"]
                return _item(node)
        return self._workbook(request, node.cells, unquote(rest).split("/")[1:])

    def _store(self, parent, name, content, conflict):
        assert not re.search(r'["*:<>?/\\|]', name)
        if (there := self.children(parent, name)) and conflict == "fail":
            return TAKEN
        node = there[0] if there else self.add(parent, name)
        node.content = content
        return Reply(_item(node), 201)

    def _workbook(self, request, cells, parts):
        """A cell is a value, or a triple of value, format and formula."""
        match request.method, *parts:
            case "GET", "tables":
                return {"value": [{"name": "Orders", "showHeaders": True}] if cells else []}
            case "GET", "tables", "Orders", "worksheet":
                return SHEETS[0]
            case "GET", "worksheets":
                return {"value": SHEETS}
            case "GET", "worksheets", "{0002}", "usedRange(valuesOnly=true)":
                return {"rowIndex": 0, "columnIndex": 0, "formulas": [self.sums or [""]]}
            case ("GET", "tables", "Orders", "range") | ("GET", "worksheets", "{0001}", _):
                full = [
                    [it if isinstance(it, tuple) else (it, "General", None) for it in line]
                    for line in cells
                ]
                return {
                    "rowIndex": TOP,
                    "columnIndex": LEFT,
                    "values": [[it[0] for it in line] for line in full],
                    "numberFormat": [[it[1] for it in line] for line in full],
                    "formulas": [[it[2] or it[0] for it in line] for line in full],
                }
            case "POST", "tables", "Orders", "columns", "add":
                for line in cells:
                    line.append(request.json["name"] if line is cells[0] else "")
            case "POST", "tables", "Orders", "rows":
                for values in request.json["values"]:
                    cells.append(
                        [("", *it[1:]) if isinstance(it, tuple) else "" for it in cells[-1]]
                    )
                    _enter(cells[-1], values)
            case _, "worksheets", "{0001}", area, *deletes:
                left, top, right, bottom = re.search(
                    r"'([A-Z]+)(\d+):([A-Z]+)(\d+)'", area
                ).groups()
                assert (column_number(left), column_number(right) + 1) == (
                    LEFT,
                    LEFT + len(cells[0]),
                )
                lines = slice(int(top) - 1 - TOP, int(bottom) - TOP)
                if deletes:
                    del cells[lines]
                else:
                    for line, values in zip(cells[lines], request.json["values"], strict=True):
                        _enter(line, values)
            case _:
                raise NotImplementedError
        return {}


def _enter(line, values):
    """Excel reads what it is sent as if it were typed."""
    for at, (old, value) in enumerate(zip(line, values, strict=True)):
        if isinstance(value, str):
            assert not value.startswith("=")
            value = int(value) if value.isdecimal() else value.removeprefix("'")
        if value is not None:
            line[at] = (value, old[1], None) if isinstance(old, tuple) else value


def _item(node):
    kind = {"folder": {}} if node.content is None else {"file": {}, "size": len(node.content)}
    return {"id": node.id, "name": node.name, "lastModifiedDateTime": "2026-01-01T00:00:00Z"} | kind
