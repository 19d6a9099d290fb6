import asyncio
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from blocks.connections import (
    Choices,
    ConnectionName,
    Email,
    MailFolder,
    MailSearch,
    OffersMail,
    Uses,
)
from blocks.triggers import Arrival, Poll, Trigger, TriggerContext, TriggerSpec

if TYPE_CHECKING:
    from blocks.services.mail.received import Received

LOOKED_AT_FOR_A_TEST = 10


class NewEmail(Trigger):
    """Start a run for each email that arrives. It stays unread."""

    spec = TriggerSpec("new_email", "A new email", "mail", position=10)

    connection: Annotated[ConnectionName, Uses(OffersMail)] = Field(title="Mailbox")
    path: Annotated[str, Choices("mail_folders")] = Field("INBOX", title="Folder")
    sender: str | None = Field(None, title="Sender contains")
    subject: str | None = Field(None, title="Subject contains")
    pattern: str | None = Field(
        None, title="With attachments named", description="Like *.pdf. Others are left out."
    )

    async def poll(self, ctx: TriggerContext, cursor: Any) -> Poll:
        from blocks.services.mail.received import fits

        folder = await self._folder(ctx)
        if ctx.skips_existing and cursor is None:
            return Poll(cursor=await folder.present())
        new = await folder.new_since(cursor)
        wanted = (it for it in new.headings if fits(it, MailSearch(self.sender, self.subject)))
        items = [Arrival(it.key, _title(it.subject), it.id) for it in wanted]
        return Poll(items, new.cursor, new.more)

    async def value(self, ctx: TriggerContext, item: Arrival) -> Any:
        email = await (await self._folder(ctx)).email(item.data)
        received = await asyncio.to_thread(self._if_wanted, email) if email else None
        return await received.described(ctx.save_file) if received else None

    async def is_wanted(self, ctx: TriggerContext, item: Arrival) -> bool:
        if not self.pattern:
            return True
        email = await (await self._folder(ctx)).email(item.data)
        return bool(email and await asyncio.to_thread(self._if_wanted, email))

    def rewound(self, cursor: Any, *, is_edited: bool) -> Any:
        """Mail from before the trigger was never listed, so it is known only by when it came."""
        if not isinstance(cursor, dict):
            return None
        return {name: cursor[name] for name in ("began", "first") if name in cursor}

    async def recent(self, ctx: TriggerContext) -> Arrival | None:
        limit = LOOKED_AT_FOR_A_TEST if self.pattern else 1
        folder = await self._folder(ctx)
        for email in await folder.search(MailSearch(self.sender, self.subject, limit=limit)):
            if received := await asyncio.to_thread(self._if_wanted, email):
                return Arrival(email.id, _title(received.subject), email.id)
        return None

    def summary(self) -> str:
        return f"in {self.path or 'INBOX'} of {self.connection}"

    async def _folder(self, ctx: TriggerContext) -> MailFolder:
        mailbox = await ctx.connection(self.connection, OffersMail)
        return mailbox.mail_folder(self.path or "INBOX")

    def _if_wanted(self, email: Email) -> "Received | None":
        from blocks.services.mail.received import Received, folded

        received = Received(email)
        if not self.pattern:
            return received
        patterns = [folded(it) for it in self.pattern.replace(";", ",").split(",")]
        received.attachments = [
            (name, content)
            for name, content in received.attachments
            if any(fnmatchcase(folded(name), pattern) for pattern in patterns)
        ]
        return received if received.attachments else None


def _title(subject: str) -> str:
    return " ".join(subject.split()) or "An email with no subject"
