import asyncio
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from blocks.base import Block, Group, Result, Spec
from blocks.connections import Choices, ConnectionName, Email, MailSearch, OffersMail, Uses
from blocks.context import Context
from blocks.fields import Advanced, BlockData, CredentialName
from blocks.services.llm.judge import judge
from blocks.wording import counted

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
        is_common=True,
        keywords="mail inbox Outlook Gmail attachments",
    )

    connection: Annotated[ConnectionName, Uses(OffersMail)] = Field(None, title="Mailbox")
    sender: str | None = Field(None, title="Sender contains")
    subject: str | None = Field(None, title="Subject contains")
    newer_than_days: float | None = Field(None, gt=0, le=36_500, title="At most this many days old")
    unread_only: bool = Field(False, title="Only unread ones")
    mark_read: Annotated[bool, Advanced()] = Field(False, title="Mark them as read")
    folder: Annotated[str, Choices("mail_folders"), Advanced()] = Field("INBOX", title="Folder")
    max_results: Annotated[int, Advanced()] = Field(25, ge=1, le=1000, title="Most emails")
    oldest_first: Annotated[bool, Advanced()] = Field(
        False, title="Start with the oldest", description="For working through unread emails."
    )
    include_body: Annotated[bool, Advanced()] = Field(True, title="Include their text")
    prompt: Annotated[str | None, Advanced()] = Field(
        None, title="Let the model keep those that", description="Such as: are invoices."
    )
    host: Annotated[str | None, Advanced()] = Field(
        None, title="Or a mail server (IMAP)", description="Like imap.example.com."
    )
    credential: Annotated[CredentialName, Advanced()] = Field(None, title="Sign in there with")
    port: Annotated[int, Advanced()] = Field(993, ge=1, le=65535, title="Port")
    security: Annotated[Literal["tls", "starttls", "none"] | None, Advanced()] = Field(
        None, title="Encryption", description="Empty: TLS on port 993, else STARTTLS."
    )

    @model_validator(mode="after")
    def _has_a_mailbox(self) -> Self:
        if not (self.connection or self.host):
            raise ValueError("Choose a mailbox.")
        return self

    async def run(self, ctx: Context) -> Result:
        from blocks.services.mail.folders import chosen_folder

        folder = await chosen_folder(ctx, self, self.folder)
        # Those that an interrupted attempt may have marked are no longer found as unread.
        if (output := ctx.recorded("output")) is None:
            age = self.newer_than_days
            since = datetime.now(UTC) - timedelta(days=age) if age else None
            search = MailSearch(
                self.sender,
                self.subject,
                since,
                self.unread_only,
                self.max_results + 1,
                self.oldest_first,
            )
            found = await folder.search(search)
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
            await folder.mark_read(ids)
        ctx.summarize(counted(len(ids), "email"))
        return Result(output["emails"], output)

    async def _output(self, ctx: Context, found: list[Email]) -> dict[str, Any]:
        from blocks.services.mail.received import Received

        kept = await asyncio.to_thread(lambda: [Received(email) for email in found])
        if self.prompt and found:
            shown = {
                f"email {number}": [it.message.from_, it.subject, it.text[:SHOWN_TO_THE_MODEL]]
                for number, it in enumerate(kept, 1)
            }
            verdicts = await judge(ctx, [f"{name} fits: {self.prompt}" for name in shown], shown)
            kept = [email for email, fits in zip(kept, verdicts, strict=True) if fits]
        hidden = {} if self.include_body else {"body_text": None, "body_html": None}
        return {
            "folder": self.folder,
            "candidate_count": len(found),
            "matched_count": len(kept),
            "emails": [await email.described(ctx.save_file) | hidden for email in kept],
        }

    @classmethod
    def summary(cls, data: BlockData) -> str:
        telling = (data.get(name) for name in ("subject", "sender", "connection", "host"))
        return str(next(filter(None, telling), ""))

    @classmethod
    def needs_model(cls, data: BlockData) -> bool:
        return bool(data.get("prompt"))
