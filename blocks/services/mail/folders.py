"""The folder that a block names: at a connection, or on an IMAP server with a password."""

from typing import Literal, Protocol

from blocks.connections import MailFolder, OffersMail
from blocks.context import Context
from blocks.errors import BlockError
from blocks.services.mail.imap import ImapFolder, Mailbox


class MailboxFields(Protocol):
    connection: str | None
    host: str | None
    credential: str | None
    port: int
    security: Literal["tls", "starttls", "none"] | None


async def chosen_folder(ctx: Context, fields: MailboxFields, name: str) -> MailFolder:
    if fields.connection or not fields.host:
        return (await ctx.connection(fields.connection, OffersMail)).mail_folder(name)
    if not fields.credential:
        raise BlockError("Choose the credential for the mailbox.", retryable=False)
    account = ctx.secrets.credential(fields.credential)
    mailbox = Mailbox(fields.host, account.username, account.password, fields.port, fields.security)
    return ImapFolder(ctx.network, mailbox, name)
