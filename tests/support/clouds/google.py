"""A stand-in for Google's sign-in, Gmail, Drive and Sheets."""

import base64
import json
import re
from copy import deepcopy
from datetime import datetime
from email import message_from_bytes, policy
from secrets import token_hex
from urllib.parse import unquote

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.clouds.base import ADDRESS, PAGE, Cloud, refusal
from tests.support.clouds.descriptions import google_method
from tests.support.web import Reply

APIS = {"gmail": "gmail.v1", "drive": "drive.v3", "v4": "sheets.v4"}
LABELS = {"INBOX": "Inbox", "Label_1": "Bills"}
FOLDER, SHEET = "application/vnd.google-apps.folder", "application/vnd.google-apps.spreadsheet"
MISSING = refusal(404, "Requested entity was not found.")


class Google(Cloud):
    def point_here(self, monkeypatch):
        monkeypatch.setattr("blocks.services.http.service_calls.PAUSES", (0.001,) * 3)
        places = dict.fromkeys(("DRIVE", "GMAIL", "SHEETS"), self.url)
        places |= {"TOKEN": f"{self.url}/token", "SITE": f"127.0.0.1:{self.port}"}
        places["AUTHORIZE"] = f"{self.url}/authorize"
        for name, value in places.items():
            monkeypatch.setattr(f"blocks.catalog.google.apis.{name}", value)
        self.scope = (
            "https://www.googleapis.com/auth/gmail.modify https://www.googleapis.com/auth/drive"
        )
        account = {"client_id": "app", "client_secret": "app-secret"}
        self.fields = {"type": "google", "refresh_token": self.refresh_token} | account

    def service_account(self):
        self._key = rsa.generate_private_key(65537, 2048)
        form = (
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        return json.dumps(
            {
                "client_email": "robot@example.com",
                "private_key": self._key.private_bytes(*form).decode(),
            }
        )

    def is_offline(self, consent):
        return consent.get("access_type") == "offline"

    def grant(self, form):
        if "assertion" in form:
            claims = jwt.decode(
                form["assertion"], self._key.public_key(), ["RS256"], audience=f"{self.url}/token"
            )
            self.scope = claims["scope"]
        elif (form["client_secret"], form["refresh_token"]) != ("app-secret", self.refresh_token):
            return None
        return {"scope": self.scope}

    def throttled(self):
        return Reply(
            {"error": {"message": "Slow down", "errors": [{"reason": "userRateLimitExceeded"}]}},
            403,
        )

    def route(self, request):
        if barrier := self.barrier(request):
            return barrier
        if request.path.startswith("/session/"):
            return _file(self.uploads.pop(request.path)(request.body))
        api = APIS[request.path.removeprefix("/upload").split("/")[1]]
        method, values, scopes = google_method(api, request)
        if not set(scopes) & set(self.scope.split()):
            return refusal(403, "Request had insufficient authentication scopes.")
        values.pop("userId", None)
        name = "_".join(method.replace("users.", "").split(".")[1:]).lower()
        assert (
            api != "drive.v3"
            or name == "files_export"
            or request.query["supportsAllDrives"] == "true"
        )
        return getattr(self, f"_{name}")(request, *map(unquote, values.values()))

    def _page(self, request, kind, items):
        start = int(request.query.get("pageToken", 0))
        page = {kind: items[start : start + PAGE]} if items else {}
        has_more = start + PAGE < len(items) and "nextPageToken" in request.query.get(
            "fields", "nextPageToken"
        )
        return page | ({"nextPageToken": str(start + PAGE)} if has_more else {})

    def _getprofile(self, request):
        return {"emailAddress": ADDRESS, "historyId": str(len(self.letters))}

    def _labels_list(self, request):
        return {"labels": [{"id": id, "name": name} for id, name in LABELS.items()]}

    def _messages_list(self, request):
        def fits(letter, name, text):
            if name == "after":
                return datetime.fromisoformat(letter.received).timestamp() >= int(text)
            return (
                not letter.is_read
                if name == "is"
                else text.strip('"').lower() in letter.message[name].lower()
            )

        terms = re.findall(r'(\w+):("[^"]*"|\S+)', request.query["q"])
        letters = (
            it for it in self.letters[::-1] if it.folder == LABELS[request.query["labelIds"]]
        )
        return self._page(
            request,
            "messages",
            [{"id": it.id} for it in letters if all(fits(it, *term) for term in terms)],
        )

    def _messages_get(self, request, id):
        if not (letter := self.letter(id)):
            return MISSING
        if request.query["format"] == "raw":
            return {"raw": base64.urlsafe_b64encode(letter.message.as_bytes()).decode().rstrip("=")}
        return {
            "payload": {
                "headers": [{"name": it, "value": letter.message[it]} for it in ("From", "Subject")]
            }
        }

    def _messages_batchmodify(self, request):
        for id in request.json["ids"]:
            self.letter(id).is_read = "UNREAD" in request.json["removeLabelIds"]
        return Reply(b"", 204)

    def _messages_send(self, request):
        self.sent.append(message_from_bytes(request.body, policy=policy.default))
        return {"id": "1"}

    def _history_list(self, request):
        start, label = int(request.query["startHistoryId"]), request.query["labelId"]
        if start < self.forgets_before:
            return MISSING
        added = [
            {"id": it.id, "labelIds": [label]}
            for it in self.letters[start:]
            if it.folder == LABELS[label]
        ]
        records = [{"messagesAdded": [{"message": it}]} for it in added]
        return self._page(request, "history", records) | {"historyId": str(len(self.letters))}

    def _files_get(self, request, id):
        node = self.root if id == "root" else self.node(id)
        return node.content if request.query.get("alt") == "media" else _file(node)

    def _files_list(self, request):
        query = r"'(\w+)' in parents and trashed = false(?: and name = '((?:[^'\\]|\\.)*)')?"
        parent, name = re.fullmatch(query, request.query["q"]).groups()
        found = self.children(self.node(parent), name and re.sub(r"\\(.)", r"\1", name))
        return self._page(request, "files", list(map(_file, found)))

    def _files_create(self, request):
        (parent,), name = request.json["parents"], request.json["name"]
        if request.json.get("mimeType") == FOLDER:
            return _file(self.add(self.node(parent), name))
        return self._session(lambda content: self.add(self.node(parent), name, content=content))

    def _files_update(self, request, id):
        node = self.node(id)
        if "uploadType" in request.query:
            return self._session(lambda content: setattr(node, "content", content) or node)
        if "addParents" in request.query:
            assert request.query["removeParents"] == node.parent.id
            node.parent = self.node(request.query["addParents"])
        node.name = request.json.get("name", node.name)
        if request.json.get("trashed"):
            self.nodes.remove(node)
        return _file(node)

    def _session(self, finish):
        self.uploads[path := f"/session/{token_hex()}"] = finish
        return Reply({}, 200, {"Location": self.url + path})

    def _spreadsheets_get(self, request, id):
        """Every spreadsheet has its rows in Orders. A cell is as in the Microsoft stand-in."""
        cells = self.node(id).cells
        sheet = {
            "properties": {
                "sheetId": 7,
                "title": "Orders",
                "gridProperties": {"columnCount": len(cells[0])},
            }
        }
        if "data/" in request.query["fields"]:
            sheet["data"] = [
                {"rowData": [{"values": list(map(_cell, _trimmed(line)))} for line in cells]}
            ]
        if "formulaValue" not in request.query["fields"]:
            return {"sheets": [sheet]}
        sums = [{"rowData": [{"values": [_cell((0, None, it)) for it in self.sums]}]}]
        return {"sheets": [sheet, {"properties": {"title": "Sums"}, "data": sums}]}

    def _spreadsheets_batchupdate(self, request, id):
        cells = deepcopy(self.node(id).cells)
        for ((kind, change),) in map(dict.items, request.json["requests"]):
            lines = slice(*(change.get("range", {}).get(it) for it in ("startIndex", "endIndex")))
            if kind == "appendDimension":
                cells = [line + [""] * change["length"] for line in cells]
            elif kind == "deleteDimension":
                del cells[lines]
            elif kind == "insertDimension":
                like = [
                    ("", it[1], None) if isinstance(it, tuple) else ""
                    for it in cells[lines.start - 1]
                ]
                cells[lines.start : lines.start] = [
                    list(like) for _ in range(lines.stop - lines.start)
                ]
            elif kind == "copyPaste":
                source, target = change["source"], change["destination"]
                for line in cells[target["startRowIndex"] : target["endRowIndex"]]:
                    line[target["startColumnIndex"]] = (
                        "",
                        *cells[source["startRowIndex"]][source["startColumnIndex"]][1:],
                    )
            else:
                for line, row in enumerate(change["rows"], change["start"]["rowIndex"]):
                    for at, cell in enumerate(row["values"], change["start"]["columnIndex"]):
                        value, old = (
                            next(iter(cell.get("userEnteredValue", {}).values()), ""),
                            cells[line][at],
                        )
                        cells[line][at] = (value, old[1], None) if isinstance(old, tuple) else value
        self.node(id).cells[:] = cells
        return {}

    def _spreadsheets_values_get(self, request, id, area):
        assert area == "'Orders'"
        return {
            "range": "Orders!A1:Z1000",
            "values": [list(map(str, _trimmed(it))) for it in self.node(id).cells],
        }

    def _spreadsheets_values_append(self, request, id, area):
        assert (request.query["valueInputOption"], request.query["insertDataOption"]) == (
            "RAW",
            "INSERT_ROWS",
        )
        self.node(id).cells += [
            ["" if it is None else it for it in line] for line in request.json["values"]
        ]
        return {
            "updates": {"updatedRange": "Orders!A3:C3", "updatedRows": len(request.json["values"])}
        }


def _trimmed(line):
    return _trimmed(line[:-1]) if line and line[-1] == "" else line


def _cell(cell):
    value, pattern, formula = cell if isinstance(cell, tuple) else (cell, None, None)
    data = (
        {"effectiveValue": {"stringValue" if isinstance(value, str) else "numberValue": value}}
        if value != ""
        else {}
    )
    data |= {"userEnteredValue": data["effectiveValue"]} if data else {}
    data |= {"effectiveFormat": {"numberFormat": {"pattern": pattern}}} if pattern else {}
    return data | ({"userEnteredValue": {"formulaValue": formula}} if formula else {})


def _file(node):
    kind = SHEET if node.cells else FOLDER if node.content is None else "application/octet-stream"
    size = {"size": str(len(node.content))} if node.content else {}
    return {
        "id": node.id,
        "name": node.name,
        "mimeType": kind,
        "modifiedTime": "2026-01-01T00:00:00.000Z",
    } | size
