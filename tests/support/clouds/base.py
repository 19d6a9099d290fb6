"""What the stand-ins for Microsoft and Google share: tokens, throttling, mail and files."""

import base64
import hashlib
import threading
import traceback
from dataclasses import dataclass, field
from datetime import UTC, datetime
from secrets import token_hex
from urllib.parse import urlencode

from tests.support.web import Reply, Web

PAGE = 2  # So that every list has pages.
ADDRESS = "us@example.com"


def now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def refusal(status, message, **headers):
    return Reply({"error": {"message": message}}, status, headers)


@dataclass
class Letter:
    message: object
    folder: str
    received: str
    is_read: bool = False
    id: str = field(default_factory=token_hex)


@dataclass(eq=False)
class Node:
    name: str
    parent: "Node | None"
    content: bytes | None = None  # None for a folder.
    cells: list | None = None  # For a spreadsheet.
    id: str = field(default_factory=lambda: token_hex(8))

    @property
    def path(self):
        return f"{self.parent.path}/{self.name}".lstrip("/") if self.parent else ""


class Cloud(Web):
    """It throttles every seventh request, and a token ends after twenty. `faults` gives, by a
    part of a path, a status that answers one write after it has been made."""

    def __init__(self):
        super().__init__()
        self.routes, self.mistakes, self.faults = self, [], {}
        self.tokens, self.refresh_token, self.scope = {}, "first-refresh-token", ""
        self.letters, self.sent, self.uploads = [], [], {}
        self.sums = []  # The formulas in line 1 of each spreadsheet's other sheet, Sums.
        self.root = Node("", None)
        self.nodes, self.forgets_before = [self.root], 0
        self._lock, self._count, self._consents = threading.RLock(), 0, {}

    def __exit__(self, *_):
        super().__exit__()
        assert not self.mistakes, "\n".join(self.mistakes)

    def get(self, path, default):
        return self._answer

    def _answer(self, request):
        try:
            with self._lock:
                if request.path.endswith("/token"):
                    return self._token(request.form)
                if request.path.endswith("/authorize"):
                    return self._consent(request.query)
                reply = self.route(request)
                for part in list(self.faults):
                    if (
                        part in request.path
                        and request.method != "GET"
                        and getattr(reply, "status", 200) < 300
                    ):
                        return refusal(self.faults.pop(part), "Gateway timeout")
                return reply
        except Exception:
            self.mistakes.append(f"{request.method} {request.path}: {traceback.format_exc()}")
            return refusal(400, self.mistakes[-1][-380:])

    def _consent(self, query):
        """The person agrees to everything."""
        assert (query["client_id"], query["response_type"]) == ("app", "code")
        assert query["code_challenge_method"] == "S256"
        self._consents[code := token_hex()] = query
        back = urlencode({"code": code, "state": query["state"]})
        return Reply("", 302, {"Location": f"{query['redirect_uri']}?{back}"})

    def _exchange(self, form):
        asked = self._consents.pop(form["code"])
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        assert base64.urlsafe_b64encode(digest).decode().rstrip("=") == asked["code_challenge"]
        assert (form["client_secret"], form["redirect_uri"]) == (
            "app-secret",
            asked["redirect_uri"],
        )
        self.scope, self.refresh_token = asked["scope"], token_hex()
        lasting = {"refresh_token": self.refresh_token} if self.is_offline(asked) else {}
        return {"scope": self.scope} | lasting

    def _token(self, form):
        grant = self._exchange if form["grant_type"] == "authorization_code" else self.grant
        if not (granted := grant(form)):
            return Reply({"error": "invalid_grant", "error_description": "It has expired."}, 400)
        self.tokens[token := token_hex()] = 20
        return {"access_token": token, "expires_in": 3600} | granted

    def barrier(self, request):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if not self.tokens.get(token):
            return refusal(401, "The token has expired.")
        self.tokens[token] -= 1
        self._count += 1
        return self.throttled() if self._count % 7 == 0 else None

    def deliver(self, *messages, folder="Inbox", received=None):
        self.letters += [Letter(it, folder, received or now()) for it in messages]

    def letter(self, id):
        return next((it for it in self.letters if it.id == id), None)

    def children(self, parent, name=None):
        return [it for it in self.nodes if it.parent is parent and name in (None, it.name)]

    def node(self, id):
        return next(it for it in self.nodes if it.id == id)

    def add(self, parent, name, **values):
        self.nodes.append(node := Node(name, parent, **values))
        return node

    def put(self, path, content, **values):
        *folders, name = path.split("/")
        parent = self.root
        for folder in folders:
            parent = next(iter(self.children(parent, folder)), None) or self.add(parent, folder)
        return self.add(parent, name, content=content, **values)

    def files(self):
        return {it.path: it.content for it in self.nodes if it.content is not None}
