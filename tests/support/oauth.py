"""A strict OAuth 2 provider on a `Web`: it rotates refresh tokens, and takes reuse for theft."""

import base64
import hashlib
import secrets
import threading
import time
from urllib.parse import unquote, urlencode

from tests.support.web import Reply

CLIENT, SECRET = "blockwright-app", "s3cret +/&é"


class Provider:
    def __init__(self, web):
        self.web, self.lifetime, self.slowness = web, 3600, 0
        self.refresh_token, self.access_tokens, self.issued = "first-refresh-token", set(), []
        self._codes, self._lock = {}, threading.Lock()
        web.routes |= {"/authorize": self._authorize, "/token": self._token}
        web.routes["/me"] = self.guarded(lambda got: {"saw": got.headers["Authorization"]})

    def fields(self, **more):
        return {
            "type": "oauth2",
            "authorize_url": f"{self.web.url}/authorize",
            "token_url": f"{self.web.url}/token",
            "client_id": CLIENT,
            "client_secret": SECRET,
            "sites": [f"127.0.0.1:{self.web.port}"],
        } | more

    def guarded(self, answer):
        def route(got):
            token = got.headers.get("Authorization", "").removeprefix("Bearer ")
            return answer(got) if token in self.access_tokens else Reply({}, 401)

        return route

    def revoke(self):
        self.refresh_token = None
        self.access_tokens.clear()

    def _authorize(self, got):
        assert (got.query["client_id"], got.query["code_challenge_method"]) == (CLIENT, "S256")
        code = secrets.token_hex()
        self._codes[code] = (got.query["code_challenge"], got.query["redirect_uri"])
        back = urlencode({"code": code, "state": got.query["state"]})
        return Reply("", 302, {"Location": f"{got.query['redirect_uri']}?{back}"})

    def _token(self, got):
        basic = base64.b64decode(got.headers.get("Authorization", "")[6:]).decode()
        if list(map(unquote, basic.split(":"))) != [CLIENT, SECRET]:
            return Reply({"error": "invalid_client"}, 401)
        with self._lock:
            if not self._is_granted(got.form):
                self.revoke()
                return Reply({"error": "invalid_grant", "error_description": "Revoked"}, 400)
            access, self.refresh_token = secrets.token_hex(), secrets.token_hex()
            self.access_tokens.add(access)
            self.issued += [access, self.refresh_token]
            answer = {"access_token": access, "refresh_token": self.refresh_token}
        time.sleep(self.slowness)
        return answer | {"expires_in": self.lifetime, "token_type": "Bearer"}

    def _is_granted(self, form):
        if form["grant_type"] == "authorization_code":
            digest = hashlib.sha256(form["code_verifier"].encode()).digest()
            challenge = base64.urlsafe_b64encode(digest).decode().rstrip("=")
            return self._codes.pop(form["code"], None) == (challenge, form["redirect_uri"])
        if form["grant_type"] == "refresh_token":
            return form["refresh_token"] == self.refresh_token
        return form["grant_type"] == "client_credentials"
