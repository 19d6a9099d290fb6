"""A Gmail mailbox, whose folders are labels."""

import asyncio
import base64
import io
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from email.message import EmailMessage
from typing import Any

from pydantic import TypeAdapter

from blocks.catalog.google import apis
from blocks.connections import Email, Heading, MailFolder, MailSearch, NewMail
from blocks.errors import BlockError, did_you_mean
from blocks.services.mail.message import complete
from blocks.services.mail.received import first_emails, folded

BATCH = 50  # Gmail lets an account fetch 300 emails a minute.
MAX_SIZE = 36_700_160


@dataclass(frozen=True)
class Gmail:
    api: apis.Apis

    @property
    def base(self) -> str:
        return f"{apis.GMAIL}/gmail/v1/users/me"

    async def profile(self) -> Any:
        return await self.api.get(f"{self.base}/profile")

    async def labels(self) -> dict[str, str]:
        found = await self.api.get(f"{self.base}/labels")
        return {label["name"]: label["id"] for label in found.get("labels", [])}

    async def send(
        self, message: EmailMessage, message_id: str, before_sending: Callable[[], Awaitable[None]]
    ) -> None:
        complete(message, (await self.profile())["emailAddress"], message_id)
        content = await asyncio.to_thread(message.as_bytes)  # With Bcc, which Gmail goes by.
        if len(content) > MAX_SIZE:
            limit = MAX_SIZE // 10**6
            raise BlockError(
                f"The email is {len(content) / 1e6:.1f} MB, and Gmail takes {limit} MB.",
                hint="Attach fewer files, or upload them and send a link.",
                retryable=False,
            )
        await before_sending()
        await self.api.call(
            "POST",
            f"{apis.GMAIL}/upload/gmail/v1/users/me/messages/send",
            params={"uploadType": "media"},
            headers={"Content-Type": "message/rfc822"},
            content=content,
        )


@dataclass(frozen=True)
class GmailFolder(MailFolder):
    gmail: Gmail
    name: str

    async def search(self, search: MailSearch) -> list[Email]:
        ids = self._ids(_query(search))
        if search.oldest_first:
            ids = _backwards(ids)
        return await first_emails(self, ids, search.limit)

    async def mark_read(self, ids: list[str]) -> None:
        change = {"ids": ids, "removeLabelIds": ["UNREAD"]}
        await self.gmail.api.call("POST", f"{self.gmail.base}/messages/batchModify", json=change)

    async def present(self) -> Any:
        await self._label()
        began = datetime.now(UTC).isoformat()
        return {"history": (await self.gmail.profile())["historyId"], "began": began}

    async def new_since(self, cursor: Any) -> NewMail:
        """The cursor holds the ids that are still to be looked at, since a page may have 500."""
        cursor = dict(cursor or {})
        if not cursor.get("waiting"):
            cursor |= await self._history(cursor.get("history")) or await self._all(cursor)
        batch, cursor["waiting"] = cursor["waiting"][:BATCH], cursor["waiting"][BATCH:]
        headings = [heading for id in batch if (heading := await self._heading(id))]
        return NewMail(headings, cursor, more=bool(cursor["waiting"]))

    async def email(self, id: str) -> Email | None:
        content = io.BytesIO()
        if not (await self._message(id, {"format": "raw"}, into=content)).ok:
            return None
        return Email(id, base64.urlsafe_b64decode(json.loads(content.getvalue())["raw"] + "=="))

    async def _history(self, start: str | None) -> dict[str, Any] | None:
        """None if Gmail no longer knows what has happened since then."""
        if not start:
            return None
        label, ids = await self._label(), []
        params = {"startHistoryId": start, "labelId": label}
        kinds = {"historyTypes": ["messageAdded", "labelAdded"], "maxResults": 500}
        while True:
            reply = await self.gmail.api.call(
                "GET", f"{self.gmail.base}/history", params=params | kinds, also=[404]
            )
            if not reply.ok:
                return None
            page = reply.json()
            for record in page.get("history", []):
                added = [it["message"] for it in record.get("messagesAdded", [])]
                ids += [it["id"] for it in added if label in it.get("labelIds", [label])]
                moved = record.get("labelsAdded", [])
                ids += [it["message"]["id"] for it in moved if label in it["labelIds"]]
            if "nextPageToken" not in page:
                return {"history": page["historyId"], "waiting": list(dict.fromkeys(ids))}
            params["pageToken"] = page["nextPageToken"]

    async def _all(self, cursor: dict[str, Any]) -> dict[str, Any]:
        history = (await self.gmail.profile())["historyId"]  # First, so that nothing slips through.
        began = TypeAdapter[datetime | None](datetime | None).validate_python(cursor.get("began"))
        query = f"after:{int(began.timestamp())}" if began else ""
        return {"history": history, "waiting": [id async for id in _backwards(self._ids(query))]}

    async def _heading(self, id: str) -> Heading | None:
        params = {"format": "metadata", "metadataHeaders": ["From", "Subject"]}
        if not (reply := await self._message(id, params)).ok:
            return None
        found = reply.json().get("payload", {}).get("headers", [])
        headers = {header["name"].lower(): header["value"] for header in found}
        return Heading(id, id, headers.get("from", ""), headers.get("subject", ""))

    async def _message(self, id: str, params: dict[str, Any], **options: Any) -> Any:
        url = f"{self.gmail.base}/messages/{id}"
        return await self.gmail.api.call("GET", url, params=params, also=[404], **options)

    async def _ids(self, query: str) -> AsyncIterator[str]:
        """Newest first."""
        label = await self._label()
        params = {"labelIds": label, "q": query, "includeSpamTrash": label in ("SPAM", "TRASH")}
        url = f"{self.gmail.base}/messages"
        async for message in self.gmail.api.each(url, "messages", maxResults=500, **params):
            yield message["id"]

    async def _label(self) -> str:
        if folded(self.name) == "inbox":
            return "INBOX"
        known = await self.gmail.labels()
        for name, id in known.items():
            if folded(name) == folded(self.name):
                return id
        hint = did_you_mean(self.name, known) or f"Its labels are: {', '.join(known)}."
        raise BlockError(f'There is no label "{self.name}".', hint=hint, retryable=False)


async def _backwards(ids: AsyncIterator[str]) -> AsyncIterator[str]:
    for id in reversed([id async for id in ids]):
        yield id


def _query(search: MailSearch) -> str:
    terms = ["is:unread"] if search.unread_only else []
    if search.since:
        terms.append(f"after:{max(int(search.since.timestamp()), 1)}")
    for name, text in (("from", search.sender), ("subject", search.subject)):
        if words := " ".join((text or "").replace('"', " ").split()):
            terms.append(f'{name}:"{words}"')
    return " ".join(terms)
