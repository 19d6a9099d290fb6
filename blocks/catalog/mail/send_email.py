import asyncio
import json
import uuid
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from blocks.base import Block, Group, Spec
from blocks.connections import ConnectionName, OffersMail, Uses
from blocks.context import Context
from blocks.errors import BlockError
from blocks.fields import Advanced, BlockData, Control, Files, Lazy, Multiline, Names, SeesSecrets
from blocks.language.evaluation import evaluate_html
from blocks.services.files import files_in
from blocks.wording import counted

if TYPE_CHECKING:
    from blocks.services.mail.smtp import MailServer

MAX_ATTACHMENTS = 50_000_000


def _joined(value: Any) -> Any:
    """An entry may itself be a list, as `[boss@example.com, "{{ team }}"]` gives."""
    if not isinstance(value, list):
        return value
    return [text for item in value for text in (item if isinstance(item, list) else [item])]


Addresses = Annotated[Names, BeforeValidator(_joined)]
Setting = Annotated[str | None, SeesSecrets(), Advanced()]


class SendEmail(Block):
    """Send an email, with files if you like."""

    spec = Spec(
        "send_email",
        "Send an email",
        Group.CONNECT,
        "mail",
        position=10,
        sample={"success": True},
        is_common=True,
        keywords="mail Outlook Gmail notify",
    )

    recipients: Addresses = Field(title="To")
    subject: str = Field(title="Subject")
    body: Multiline = Field("", title="Message")
    file_attachments: Files = Field(None, title="Attach")
    connection: Annotated[ConnectionName, Uses(OffersMail)] = Field(
        None, title="Send through", description="Empty: the mail server in Settings."
    )
    cc: Annotated[Addresses, Advanced()] = Field([], title="Copy to")
    bcc: Annotated[Addresses, Advanced()] = Field([], title="Blind copy to")
    sender: Annotated[str | None, Advanced()] = Field(
        None, title="From", description="Empty: the connection's address, or the one in Settings."
    )
    reply_to: Annotated[Addresses, Advanced()] = Field([], title="Replies go to")
    html_body: Annotated[str | None, Lazy(), Control("multiline"), Advanced()] = Field(
        None, title="Message as HTML", description="Data that you insert stays text."
    )
    custom_smtp_host: Setting = Field(
        None, title="Another mail server", description="Empty: the one in Settings."
    )
    custom_smtp_port: Annotated[int, SeesSecrets(), Advanced()] = Field(
        587, ge=1, le=65535, title="Its port"
    )
    custom_smtp_security: Annotated[Literal["starttls", "tls", "none"] | None, Advanced()] = Field(
        None, title="Its encryption", description="Empty: TLS on port 465, else STARTTLS."
    )
    custom_smtp_username: Setting = Field(None, title="Its username")
    custom_smtp_password: Setting = Field(
        None, title="Its password", description="Use a stored secret: {{ secrets.name }}."
    )

    @model_validator(mode="after")
    def _goes_one_way(self) -> Self:
        if self.connection and self.custom_smtp_host:
            raise ValueError("Give either a connection or another mail server, not both.")
        return self

    async def run(self, ctx: Context) -> dict[str, Any]:
        from blocks.services.mail import smtp
        from blocks.services.mail.message import build_message

        mailbox = await ctx.connection(self.connection, OffersMail) if self.connection else None
        files = await files_in(ctx, self.file_attachments)
        if sum(file.get("file_size", 0) for file in files) > MAX_ATTACHMENTS:
            raise BlockError(
                f"The attachments are larger than the limit of {MAX_ATTACHMENTS // 10**6} MB.",
                hint="Attach fewer files, or upload them and send a link.",
                retryable=False,
            )
        html = evaluate_html(self.html_body, ctx.scope)
        message = await asyncio.to_thread(
            build_message,
            self.recipients,
            self.subject,
            self.body,
            sender=self.sender,
            cc=self.cc,
            bcc=self.bcc,
            reply_to=self.reply_to,
            html=html,
            attachments=[(file["filename"], await ctx.read_file(file)) for file in files],
        )
        shown = {name: str(message[name]) for name in ("To", "Cc", "Bcc") if name in message}
        readers = ", ".join(shown.values())
        if ctx.run.captures:
            shown |= {"Subject": str(message["Subject"]), "Message": self.body}
            await ctx.capture("Email", shown | ({"HTML": html} if html else {}), files)
            return {"success": True, "captured": True}
        # Mailboxes drop a second email with the same id, so a retry's other words need another.
        said = [shown, self.subject, self.body, html, [file.get("checksum") for file in files]]
        key = str(uuid.uuid5(uuid.UUID(ctx.idempotency_key), json.dumps(said)))
        begin = partial(ctx.begin_effect, f"Did the email to {readers} go out?", "ask")
        if mailbox:
            await mailbox.send(message, key, begin)
        elif server := self._own_server(ctx):
            await smtp.deliver(
                ctx.settings, message, server=server, message_id=key, before_sending=begin
            )
        else:
            await ctx.send_mail(message, key, begin)
        ctx.summarize(f"Sent to {readers}" + f" with {counted(len(files), 'file')}" * bool(files))
        return {"success": True}

    def _own_server(self, ctx: Context) -> "MailServer | None":
        from blocks.services.mail.smtp import MailServer

        if not self.custom_smtp_host:
            return None
        port, security = self.custom_smtp_port, self.custom_smtp_security
        username, password = self.custom_smtp_username or "", self.custom_smtp_password or ""
        if security is None and (password or port == 465):
            security = "tls" if port == 465 else "starttls"
        return MailServer(self.custom_smtp_host, port, security, username, password, ctx.network)

    @classmethod
    def summary(cls, data: BlockData) -> str:
        recipients = data.get("recipients")
        if isinstance(recipients, list):
            return counted(len(recipients), "recipient")
        return str(recipients or "")
