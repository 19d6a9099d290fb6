"""Posts a message to a chat's incoming webhook. It needs no `Context`."""

import html
import json
import re
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import urlsplit

from blocks.errors import BlockError
from blocks.network import Network

if TYPE_CHECKING:
    from blocks.services.http.client import Reply

Service = Literal["slack", "teams", "discord", "mattermost", "google_chat"]
DOMAINS: dict[Service, tuple[str, ...]] = {
    "slack": (".slack.com", ".slack-gov.com"),
    "discord": (".discord.com", ".discordapp.com"),
    "teams": (".office.com", ".logic.azure.com", ".powerplatform.com"),
    "google_chat": (".chat.googleapis.com",),
}
MOST_CHARACTERS = {"slack": 40_000, "discord": 2000, "mattermost": 16_000}
MOST_BYTES = {"teams": 28_000, "google_chat": 32_000}  # Of the whole request.
TEAMS_ERROR = re.compile(r"Teams endpoint returned HTTP error (\d{3})")  # It comes with a 200.
TEAMS_PAUSE = "2"
CALL_TO_ALL = re.compile(r"(?<!\w)@(?=(?:channel|all|here|everyone)\b)|<(?=[!@])", re.IGNORECASE)


def service_at(url: str) -> Service:
    """Mattermost's form is also what most other chats take."""
    host = f".{urlsplit(url).hostname}"
    return next((name for name, ends in DOMAINS.items() if host.endswith(ends)), "mattermost")


def payload_for(service: Service, text: str) -> dict[str, Any]:
    """The text can neither call the whole channel nor use the service's own tags."""
    if not text.strip():
        raise BlockError("The message is empty.", retryable=False)
    payload = _form_for(service, text)
    if service in MOST_BYTES:
        size = len(json.dumps(payload, ensure_ascii=False).encode())
        most, unit = MOST_BYTES[service], "bytes"
    else:
        size, most, unit = len(text), MOST_CHARACTERS[service], "characters"
    if size > most:
        raise BlockError(
            f"The message has {size:,} {unit}, and the chat takes {most:,}.",
            hint="Shorten it, or send an email.",
            retryable=False,
        )
    return payload


def _form_for(service: Service, text: str) -> dict[str, Any]:
    if service == "google_chat":  # Its mentions and links all open with this sign.
        return {"text": text.replace("<", "<\u200b")}
    if service == "slack":
        return {"text": html.escape(text, quote=False)}
    if service == "discord":
        return {"content": text, "allowed_mentions": {"parse": []}}
    if service == "mattermost":
        return {"text": CALL_TO_ALL.sub("\\g<0>\u200b", text)}
    lines = [{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": text}]}]
    card = {"type": "AdaptiveCard", "version": "1.2", "body": lines}
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return {"type": "message", "attachments": [attachment]}


async def post_payload(
    network: Network, url: str, service: Service, payload: dict[str, Any], **options: Any
) -> "Reply":
    """A reply that is only `ok` if the chat took the message."""
    from blocks.services.http.client import fetch, web_address

    address = web_address(url)
    if service == "discord":  # Otherwise it reports no message that it fails to save.
        address = address.copy_set_param("wait", "true")
    reply = await fetch(network, "POST", address, json=payload, follow_redirects=False, **options)
    if service == "teams" and (hidden := TEAMS_ERROR.search(reply.text)):
        reply.status, reply.reason = int(hidden[1]), ""
        reply.headers.setdefault("retry-after", TEAMS_PAUSE)
    return reply


async def post_message(network: Network, url: str, text: str) -> None:
    """Raises `OutcomeUnknownError` if it was sent and no answer came, else `BlockError`."""
    from blocks.services.http.client import web_address

    service = service_at(str(web_address(url)))
    reply = await post_payload(network, url, service, payload_for(service, text))
    if not reply.ok:
        raise reply.failure()
