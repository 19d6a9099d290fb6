"""Reads a mailbox over IMAP. It needs no `Context`."""

import imaplib
import socket
import ssl
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any, Literal

from imap_tools import AND, BaseMailBox, MailMessage, errors

from blocks.errors import BlockError, did_you_mean
from blocks.network import Network
from blocks.services.sockets import talk_in_thread
from blocks.services.tls import tls_context

MAX_TOTAL = 200_000_000
MODES = "Port 993 takes TLS from the start (security: tls), and port 143 takes starttls."


@dataclass(frozen=True)
class Mailbox:
    host: str
    username: str
    password: str = field(repr=False)
    port: int = 993
    security: Literal["tls", "starttls", "none"] | None = None  # None: by the port.
    folder: str = "INBOX"


@dataclass(frozen=True)
class Search:
    sender: str | None = None
    subject: str | None = None
    since: datetime | None = None
    unread_only: bool = False
    limit: int = 25
    oldest_first: bool = False


async def read_mail(network: Network, mailbox: Mailbox, search: Search) -> list[MailMessage]:
    """The first of the matching messages, in the search's order. They stay unread."""
    talk = partial(_in_mailbox, mailbox, partial(_fetch, search), True)
    messages: list[MailMessage] = await talk_in_thread(network, mailbox.host, mailbox.port, talk)
    return messages


async def mark_read(network: Network, mailbox: Mailbox, ids: list[str]) -> None:
    def mark(box: BaseMailBox) -> None:
        status, _ = box.client.uid("STORE", ",".join(ids), "+FLAGS", r"(\Seen)")
        if status != "OK":  # The same emails would be handled again in every run.
            hint = "Check that the account may change this folder."
            raise BlockError(f"{mailbox.host} refused to mark the emails as read.", hint=hint)

    await talk_in_thread(
        network, mailbox.host, mailbox.port, partial(_in_mailbox, mailbox, mark, False)
    )


def text_of(message: MailMessage) -> str:
    """Its plain text, which is made from the HTML if it has none."""
    if message.text.strip() or not message.html:
        return message.text.replace("\r\n", "\n").strip()
    from markdownify import markdownify

    return markdownify(message.html, escape_underscores=False, escape_asterisks=False).strip()


class _Client(imaplib.IMAP4):
    def __init__(self, host: str, connection: socket.socket) -> None:
        self._connection = connection
        super().__init__(host)

    def _create_socket(self, timeout: float | None) -> socket.socket:
        return self._connection


class _Box(BaseMailBox):
    def __init__(self, mailbox: Mailbox, connection: socket.socket) -> None:
        self._mailbox, self._connection = mailbox, connection
        super().__init__()

    def _get_mailbox_client(self) -> imaplib.IMAP4:
        host, connection, tls = self._mailbox.host, self._connection, tls_context()
        security = self._mailbox.security or ("tls" if self._mailbox.port == 993 else "starttls")
        if security == "tls":
            connection = tls.wrap_socket(connection, server_hostname=host)
        client = _Client(host, connection)
        if security == "starttls":
            client.starttls(tls)
        return client


def _in_mailbox(mailbox: Mailbox, work: Any, readonly: bool, connection: socket.socket) -> Any:
    place = f"{mailbox.host}:{mailbox.port}"
    try:
        box = _Box(mailbox, connection)
        with closing(box.client.sock):
            _sign_in(box, mailbox, place)
            _open_folder(box, mailbox.folder, readonly)
            return work(box)
    except ssl.SSLCertVerificationError:
        hint = "Check the server's name. For a private authority, set SSL_CERT_FILE."
        raise BlockError(f"The certificate of {place} is not trusted.", hint=hint) from None
    except (OSError, imaplib.IMAP4.error, errors.ImapToolsError) as error:
        message = f"The mailbox at {place} could not be read: {str(error)[:200].rstrip('.')}."
        raise BlockError(message, hint=MODES) from None


def _sign_in(box: BaseMailBox, mailbox: Mailbox, place: str) -> None:
    account = f"\0{mailbox.username}\0{mailbox.password}"
    try:
        if "AUTH=PLAIN" in box.client.capabilities:  # Unlike LOGIN, it takes any character.
            box.client.authenticate("PLAIN", lambda _: account.encode())
        else:
            box.login(mailbox.username, mailbox.password, initial_folder=None)
    except imaplib.IMAP4.abort:
        raise
    except (imaplib.IMAP4.error, errors.MailboxLoginError, UnicodeError):
        hint = "Check the credential; some providers want an app password."
        raise BlockError(f"{place} refused the username or password.", hint=hint) from None


def _open_folder(box: BaseMailBox, folder: str, readonly: bool) -> None:
    try:
        box.folder.set(" ".join(folder.splitlines()), readonly=readonly)
    except errors.MailboxFolderSelectError:
        names = [each.name for each in box.folder.list()]
        hint = did_you_mean(folder, names) or f"Its folders are: {', '.join(names[:30])}."
        raise BlockError(f'There is no folder "{folder}".', hint=hint, retryable=False) from None


def _fetch(search: Search, box: BaseMailBox) -> list[MailMessage]:
    texts = {"from_": search.sender, "subject": search.subject}
    rules: dict[str, Any] = {name: " ".join(t.split()) for name, t in texts.items() if t}
    if search.since:  # Servers compare whole days, in a time zone of their own.
        rules["date_gte"] = (search.since - timedelta(days=1)).date()
    if search.unread_only:
        rules["seen"] = False
    criteria = str(AND(**rules)) if rules else "ALL"
    charset = "US-ASCII" if criteria.isascii() else "UTF-8"
    found: list[MailMessage] = []
    for message in box.fetch(criteria, charset, mark_seen=False, reverse=not search.oldest_first):
        sent = message.date.replace(tzinfo=message.date.tzinfo or UTC)
        if not (search.since and message.date_str and sent < search.since):
            found.append(message)
        if sum(each.size_rfc822 for each in found) > MAX_TOTAL:
            reason = f"The messages are larger than the limit of {MAX_TOTAL // 10**6} MB."
            raise BlockError(reason, hint="Ask for fewer at a time.", retryable=False)
        if len(found) == search.limit:
            break
    return found
