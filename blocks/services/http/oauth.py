"""OAuth 2 for connections. Authlib words the messages, and our guarded client sends them."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, quote

from authlib.oauth2.auth import ClientAuth
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri, prepare_token_request
from authlib.oauth2.rfc7636 import create_s256_code_challenge

from blocks.connections import OAuth
from blocks.errors import BlockError, OutcomeUnknownError
from blocks.network import Network
from blocks.services.http.client import Reply, fetch, site_of

SECONDS = 20
USUAL_LIFETIME = 3600
# Asking again will not help with these.
FINAL_ERRORS = (
    *("invalid_grant", "invalid_client", "unauthorized_client", "invalid_scope"),
    *("interaction_required", "consent_required", "access_denied", "bad_refresh_token"),
)


class GrantRefusedError(BlockError):
    pass


@dataclass(frozen=True)
class Tokens:
    access: str
    seconds: float
    refresh: str


def consent_address(oauth: OAuth, redirect: str, state: str, verifier: str) -> str:
    challenge = {
        "code_challenge": create_s256_code_challenge(verifier),
        "code_challenge_method": "S256",
    }
    extra = {**oauth.authorize_params, **challenge}
    url = oauth.authorize_url
    return str(
        prepare_grant_uri(url, oauth.client_id, "code", redirect, oauth.scope, state, **extra)
    )


async def request_tokens(network: Network, oauth: OAuth, grant: dict[str, str]) -> Tokens:
    body = prepare_token_request(**grant)
    for method in _ways_to_sign_in(oauth):
        reply = await _post(network, oauth, body, method)
        answer = _fields_of(reply)
        # The standard lets a server want the client's secret in the body.
        if reply.status not in (400, 401) or answer.get("error") == "invalid_grant":
            break
    if not (reply.ok and answer.get("access_token")):
        raise _refusal(reply, answer)
    try:
        seconds = float(answer.get("expires_in") or USUAL_LIFETIME)
    except (TypeError, ValueError):
        seconds = USUAL_LIFETIME
    return Tokens(str(answer["access_token"]), seconds, str(answer.get("refresh_token") or ""))


def _ways_to_sign_in(oauth: OAuth) -> list[str | None]:
    if not oauth.client_secret:
        return ["none" if oauth.client_id else None]
    in_header: list[str | None] = [] if oauth.secret_in_body else ["client_secret_basic"]
    return [*in_header, "client_secret_post"]


async def _post(network: Network, oauth: OAuth, body: str, method: str | None) -> Reply:
    url = oauth.token_url
    headers = {"Accept": "application/json", "Content-Type": "application/x-www-form-urlencoded"}
    if method:
        client = [oauth.client_id, oauth.client_secret]
        if method == "client_secret_basic":  # RFC 6749 section 2.3.1, which Authlib leaves to us.
            client = [quote(part, safe="") for part in client]
        url, headers, body = ClientAuth(*client, method).prepare("POST", url, headers, body)
    try:
        return await fetch(
            network,
            "POST",
            url,
            headers=headers,
            content=body,
            timeout=SECONDS,
            follow_redirects=False,
        )
    except OutcomeUnknownError as error:  # The block's own request has not been sent.
        raise BlockError(f"No OAuth token was given. {error}") from None


def _fields_of(reply: Reply) -> dict[str, Any]:
    try:
        answer = reply.json()
    except ValueError:
        return dict(parse_qsl(reply.text))
    return answer if isinstance(answer, dict) else {}


def _refusal(reply: Reply, answer: dict[str, Any]) -> BlockError:
    code = str(answer.get("error") or "")
    said = " ".join(f"{code} {answer.get('error_description') or ''}".split())
    said = said or f"{reply.status} {reply.reason}"
    words = f'{site_of(reply.url)} answered "{said}"'
    if code in FINAL_ERRORS or reply.status == 401:
        return GrantRefusedError(f"{words}.")
    return BlockError(f"No OAuth token was given: {words}.")
