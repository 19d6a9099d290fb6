"""A Microsoft 365 mailbox."""

import asyncio
import base64
import io
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC, datetime
from email.message import EmailMessage
from typing import Any
from urllib.parse import quote

from blocks.catalog.microsoft.graph import Graph
from blocks.connections import Email, Heading, MailFolder, MailSearch, NewMail
from blocks.errors import BlockError, OutcomeUnknownError, did_you_mean
from blocks.services.mail.message import complete
from blocks.services.mail.received import first_emails, fits, folded

# Without the first, an email's id changes when it is moved.
PREFER = {"Prefer": 'IdType="ImmutableId", odata.maxpagesize=500'}
HEADING = "subject,from,receivedDateTime"
ONE_REQUEST = 2_900_000  # In base 64, that stays under Graph's 4 MB.
SMALL_ATTACHMENT = 3_000_000
AS_TEXT = {"Content-Type": "text/plain"}


@dataclass(frozen=True)
class Outlook:
    graph: Graph
    owner: str  # Like /me.

    async def address(self) -> str:
        if self.owner != "/me":
            return self.owner.rpartition("/")[2]
        me = await self.graph.get("/me", params={"$select": "mail,userPrincipalName"})
        return str(me.get("mail") or me["userPrincipalName"])

    async def folders(self, parent: str = "", above: str = "") -> dict[str, str]:
        """Their ids, by paths like Inbox/Invoices."""
        place = f"/mailFolders/{quote(parent, '')}/childFolders" if parent else "/mailFolders"
        params = {"$select": "displayName,childFolderCount", "$top": 200}
        found = {}
        async for folder in self.graph.each(self.owner + place, params=params):
            path = above + folder["displayName"]
            found[path] = folder["id"]
            if folder.get("childFolderCount"):
                found |= await self.folders(folder["id"], f"{path}/")
        return found

    async def send(
        self, message: EmailMessage, message_id: str, before_sending: Callable[[], Awaitable[None]]
    ) -> None:
        complete(message, await self.address(), message_id)
        content = await asyncio.to_thread(message.as_bytes)
        if len(content) > ONE_REQUEST:
            await self._send_as_draft(message, before_sending)
            return
        await before_sending()
        body = base64.b64encode(content)
        await self.graph.call("POST", f"{self.owner}/sendMail", headers=AS_TEXT, content=body)

    async def _send_as_draft(
        self, message: EmailMessage, before_sending: Callable[[], Awaitable[None]]
    ) -> None:
        bare, parts = deepcopy(message), list(message.iter_attachments())
        if parts:
            bare.set_payload([bare.get_payload(0)])
        draft = ""
        try:
            body = base64.b64encode(bare.as_bytes())
            made = await self.graph.call(
                "POST", f"{self.owner}/messages", headers=AS_TEXT, content=body
            )
            draft = f"{self.owner}/messages/{quote(made.json()['id'], '')}"
            for part in parts:
                content: Any = part.get_payload(decode=True)
                await self._attach(draft, part.get_filename() or "attachment", content)
        except BlockError as error:
            if draft:
                with suppress(BlockError):
                    await self.graph.call("DELETE", draft)
            if isinstance(error, OutcomeUnknownError):
                raise BlockError(f"{error} Nothing was sent.") from None
            raise
        await before_sending()
        await self.graph.call("POST", f"{draft}/send")

    async def _attach(self, draft: str, name: str, content: bytes) -> None:
        if len(content) < SMALL_ATTACHMENT:
            file = {"@odata.type": "#microsoft.graph.fileAttachment", "name": name}
            file["contentBytes"] = base64.b64encode(content).decode()
            await self.graph.call("POST", f"{draft}/attachments", json=file)
            return
        item = {"attachmentType": "file", "name": name, "size": len(content)}
        session = await self.graph.call(
            "POST", f"{draft}/attachments/createUploadSession", json={"AttachmentItem": item}
        )
        if (await self.graph.upload(session, content)).status != 201:
            raise BlockError(f'Microsoft 365 did not confirm the attachment "{name}".')


@dataclass(frozen=True)
class OutlookFolder(MailFolder):
    outlook: Outlook
    name: str

    async def search(self, search: MailSearch) -> list[Email]:
        ids = (it.id async for it in self._headings(search) if fits(it, search))
        return await first_emails(self, ids, search.limit)

    async def mark_read(self, ids: list[str]) -> None:
        for id in ids:
            await self._call("PATCH", self._message(id), json={"isRead": True}, also=[404])

    async def present(self) -> Any:
        await self._messages()
        return {"began": _stamp(datetime.now(UTC))}

    async def new_since(self, cursor: Any) -> NewMail:
        """The first round lists the whole folder, and later ones what has come into it."""
        cursor = cursor or {}
        if link := cursor.get("link"):
            reply = await self._call("GET", link, also=[410])
            if reply.status == 410:
                return NewMail([], {"began": cursor.get("began")}, more=True)
        else:
            params = {"$select": HEADING, "changeType": "created"}
            reply = await self._call("GET", f"{await self._messages()}/delta", params=params)
        page = reply.json()
        not_before = "" if cursor.get("is_in_step") else cursor.get("began") or ""
        arrived = (it for it in page["value"] if it.get("receivedDateTime", "") >= not_before)
        new = sorted(
            (it for it in arrived if "@removed" not in it),
            key=lambda it: it.get("receivedDateTime", ""),
        )
        if more := page.get("@odata.nextLink"):
            cursor = cursor | {"link": more}
        else:
            cursor = cursor | {"link": page["@odata.deltaLink"], "is_in_step": True}
        return NewMail(list(map(_heading, new)), cursor, bool(more))

    async def email(self, id: str) -> Email | None:
        content = io.BytesIO()
        reply = await self._call("GET", f"{self._message(id)}/$value", into=content, also=[404])
        return Email(id, content.getvalue()) if reply.ok else None

    async def _headings(self, search: MailSearch) -> AsyncIterator[Heading]:
        # Graph sorts only by what the filter begins with.
        rules = f"receivedDateTime ge {_stamp(search.since or datetime(1971, 1, 1, tzinfo=UTC))}"
        params = {
            "$select": HEADING,
            "$filter": rules + (" and isRead eq false" if search.unread_only else ""),
            "$orderby": f"receivedDateTime {'asc' if search.oldest_first else 'desc'}",
            "$top": 500,
        }
        seen = set()  # Mail that arrives meanwhile pushes others onto the next page.
        async for it in self.outlook.graph.each(
            await self._messages(), params=params, headers=PREFER
        ):
            if it["id"] not in seen:
                seen.add(it["id"])
                yield _heading(it)

    async def _messages(self) -> str:
        folder = "inbox"  # It has this name in every language.
        if folded(self.name) != folder:
            known = await self.outlook.folders()
            by_name = {folded(path): id for path, id in known.items()}
            if not (folder := by_name.get(folded(self.name), "")):
                hint = did_you_mean(self.name, known) or f"Its folders are: {', '.join(known)}."
                raise BlockError(f'There is no folder "{self.name}".', hint=hint, retryable=False)
        return f"{self.outlook.owner}/mailFolders/{quote(folder, '')}/messages"

    def _message(self, id: str) -> str:
        return f"{self.outlook.owner}/messages/{quote(id, '')}"

    async def _call(self, method: str, path: str, **options: Any) -> Any:
        return await self.outlook.graph.call(method, path, headers=PREFER, **options)


def _heading(message: dict[str, Any]) -> Heading:
    sender = (message.get("from") or {}).get("emailAddress", {})
    shown = f"{sender.get('name', '')} <{sender.get('address', '')}>"
    return Heading(message["id"], message["id"], shown, message.get("subject") or "")


def _stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
