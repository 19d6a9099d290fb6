import asyncio
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from blocks.base import Block, Group, Result, Spec
from blocks.context import Context
from blocks.errors import BlockError
from blocks.fields import Advanced, BlockData, CredentialName
from blocks.services.llm.judge import judge
from blocks.wording import counted

if TYPE_CHECKING:
    from imap_tools import MailMessage

SNIPPET = 200
SHOWN_TO_THE_MODEL = 2000
SAMPLE = {"subject": "Invoice", "from_email": "ada@example.com", "body_text": "", "attachments": []}


class EmailInbox(Block):
    """Read the emails of a mailbox, with their attachments."""

    spec = Spec(
        "email_inbox",
        "Read emails",
        Group.CONNECT,
        "inbox",
        position=40,
        starts_with={"max_results": 1000, "oldest_first": True},
        sample=[SAMPLE],
    )

    host: str = Field(title="Mail server (IMAP)", description="Like imap.example.com.")
    credential: CredentialName = Field(title="Sign in with")
    sender: str | None = Field(None, title="Sender contains")
    subject: str | None = Field(None, title="Subject contains")
    newer_than_days: float | None = Field(None, gt=0, le=36_500, title="At most this many days old")
    unread_only: bool = Field(False, title="Only unread ones")
    mark_read: Annotated[bool, Advanced()] = Field(False, title="Mark them as read")
    folder: Annotated[str, Advanced()] = Field("INBOX", title="Folder")
    max_results: Annotated[int, Advanced()] = Field(25, ge=1, le=1000, title="Most emails")
    oldest_first: Annotated[bool, Advanced()] = Field(
        False, title="Start with the oldest", description="For working through unread emails."
    )
    include_body: Annotated[bool, Advanced()] = Field(True, title="Include their text")
    prompt: Annotated[str | None, Advanced()] = Field(
        None, title="Let the model keep those that", description="Such as: are invoices."
    )
    port: Annotated[int, Advanced()] = Field(993, ge=1, le=65535, title="Port")
    security: Annotated[Literal["tls", "starttls", "none"] | None, Advanced()] = Field(
        None, title="Encryption", description="Empty: TLS on port 993, else STARTTLS."
    )

    async def run(self, ctx: Context) -> Result:
        from blocks.services.mail import imap

        if not self.credential:
            raise BlockError("Choose the credential for the mailbox.", retryable=False)
        account = ctx.secrets.credential(self.credential)
        mailbox = imap.Mailbox(
            self.host, account.username, account.password, self.port, self.security, self.folder
        )
        # Those that an interrupted attempt may have marked are no longer found as unread.
        if (output := ctx.recorded("output")) is None:
            age = self.newer_than_days
            since = datetime.now(UTC) - timedelta(days=age) if age else None
            search = imap.Search(
                self.sender,
                self.subject,
                since,
                self.unread_only,
                self.max_results + 1,
                self.oldest_first,
            )
            found = await imap.read_mail(ctx.network, mailbox, search)
            if len(found) > self.max_results:
                read, left = ("oldest", "Newer") if self.oldest_first else ("newest", "Older")
                ctx.warn(
                    f"Only the {self.max_results} {read} emails were read. {left} ones match too: "
                    'raise "Most emails", or read only unread ones and mark them as read.'
                )
            output = await self._output(ctx, found[: self.max_results])
        ids = [email["id"] for email in output["emails"]]
        if self.mark_read and ids and not ctx.run.captures:
            ctx.record("output", output)
            await ctx.begin_effect("Were the emails marked as read?", "retry")
            await imap.mark_read(ctx.network, mailbox, ids)
        ctx.summarize(counted(len(ids), "email"))
        return Result(output["emails"], output)

    async def _output(self, ctx: Context, found: "list[MailMessage]") -> dict[str, Any]:
        from blocks.services.mail.imap import text_of

        texts = await asyncio.to_thread(lambda: [text_of(message) for message in found])
        kept = list(zip(found, texts, strict=True))
        if self.prompt and found:
            shown = {
                f"email {number}": [message.from_, message.subject, text[:SHOWN_TO_THE_MODEL]]
                for number, (message, text) in enumerate(kept, 1)
            }
            verdicts = await judge(ctx, [f"{name} fits: {self.prompt}" for name in shown], shown)
            kept = [pair for pair, fits in zip(kept, verdicts, strict=True) if fits]
        return {
            "folder": self.folder,
            "candidate_count": len(found),
            "matched_count": len(kept),
            "emails": [await self._described(ctx, message, text) for message, text in kept],
        }

    async def _described(self, ctx: Context, message: "MailMessage", text: str) -> dict[str, Any]:
        # A picture that the HTML shows, such as a logo in a signature, is not an attachment.
        attached = [
            part
            for part in message.attachments
            if not (part.content_id and f"cid:{part.content_id}" in message.html)
        ]
        return {
            "id": message.uid,
            "message_id": str(message.obj.get("Message-ID", "")).strip(),
            "subject": " ".join(message.subject.split()),
            "from_email": message.from_,
            "from_name": message.from_values.name if message.from_values else "",
            "to": list(message.to),
            "cc": list(message.cc),
            "date": message.date.isoformat() if message.date_str else None,
            "snippet": " ".join(text[: SNIPPET * 5].split())[:SNIPPET],
            "body_text": text if self.include_body else None,
            "body_html": (message.html or None) if self.include_body else None,
            "attachments": [
                await ctx.save_file(part.filename or "attachment", part.payload)
                for part in attached
            ],
        }

    @classmethod
    def summary(cls, data: BlockData) -> str:
        return str(data.get("subject") or data.get("sender") or data.get("host") or "")

    @classmethod
    def needs_model(cls, data: BlockData) -> bool:
        return bool(data.get("prompt"))
