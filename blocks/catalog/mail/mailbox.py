from collections.abc import Awaitable, Callable, Mapping
from email.message import EmailMessage
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from blocks.connections import ConnectionSpec, OffersMail, SecretText
from blocks.context import Settings
from blocks.errors import BlockError
from blocks.fields import Advanced
from blocks.wording import counted

if TYPE_CHECKING:
    from blocks.services.mail.imap import ImapFolder
    from blocks.services.mail.smtp import MailServer

Security = Annotated[Literal["tls", "starttls", "none"] | None, Advanced()]
Port = Annotated[int, Advanced()]


class Mailbox(OffersMail):
    """Any mailbox with a password, over IMAP and SMTP."""

    spec = ConnectionSpec(
        "mailbox",
        "Mailbox (IMAP and SMTP)",
        "mail",
        position=30,
        guide=(
            "Your provider's help names its servers. Leave one empty to only read, or only send.",
            "Gmail and others want an app password. For Microsoft 365, add a Microsoft connection.",
        ),
    )

    imap_host: str = Field(
        "", title="Server for reading (IMAP)", description="Like imap.example.com."
    )
    smtp_host: str = Field(
        "", title="Server for sending (SMTP)", description="Like smtp.example.com."
    )
    username: str = Field("", title="Username")
    password: SecretText = Field("", title="Password")
    address: Annotated[str, Advanced()] = Field(
        "", title="Send as", description="Empty: the username."
    )
    imap_port: Port = Field(993, ge=1, le=65535, title="IMAP port")
    imap_security: Security = Field(
        None, title="IMAP encryption", description="Empty: TLS on port 993, else STARTTLS."
    )
    smtp_port: Port = Field(587, ge=1, le=65535, title="SMTP port")
    smtp_security: Security = Field(
        None, title="SMTP encryption", description="Empty: TLS on port 465, else STARTTLS."
    )

    @model_validator(mode="after")
    def _has_a_server(self) -> Self:
        if not (self.imap_host or self.smtp_host):
            raise ValueError("Name the server for reading, the one for sending, or both.")
        return self

    def summary(self) -> str:
        return f"{self.username} at {self.imap_host or self.smtp_host}".removeprefix(" at ")

    async def test(self) -> str:
        from blocks.services.mail.smtp import sign_in

        found = []
        if self.imap_host:
            folders = await self.mail_folder("INBOX").folders()
            found.append(f"It has {counted(len(folders), 'folder')}.")
        if self.smtp_host:
            await sign_in(self._server())
            found.append(f"{self.smtp_host} accepts the account for sending.")
        return " ".join(found)

    async def choices(self, what: str, fields: Mapping[str, Any]) -> list[str]:
        return await self.mail_folder("INBOX").folders() if what == "mail_folders" else []

    def mail_folder(self, name: str) -> "ImapFolder":
        from blocks.services.mail import imap

        if not self.imap_host:
            raise self._lacks("reading")
        account = self.username, self.password
        mailbox = imap.Mailbox(self.imap_host, *account, self.imap_port, self.imap_security)
        return imap.ImapFolder(self.link.network, mailbox, name)

    async def send(
        self, message: EmailMessage, message_id: str, before_sending: Callable[[], Awaitable[None]]
    ) -> None:
        from blocks.services.mail.smtp import deliver

        await deliver(
            Settings(mail_from=self.address),
            message,
            server=self._server(),
            message_id=message_id,
            before_sending=before_sending,
        )

    def _server(self) -> "MailServer":
        from blocks.services.mail.smtp import MailServer

        if not self.smtp_host:
            raise self._lacks("sending")
        security = self.smtp_security or ("tls" if self.smtp_port == 465 else "starttls")
        account = self.username, self.password
        return MailServer(self.smtp_host, self.smtp_port, security, *account, self.link.network)

    def _lacks(self, purpose: str) -> BlockError:
        message = f'The connection "{self.link.name}" has no server for {purpose}.'
        return BlockError(message, hint="Add it on the Credentials page.", retryable=False)
