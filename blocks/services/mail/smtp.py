"""Hands an email to a mail server."""

import asyncio
import socket
import ssl
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from email.message import EmailMessage
from typing import Literal
from urllib.parse import unquote, urlsplit

import aiosmtplib

from blocks.context import Settings
from blocks.errors import BlockError, OutcomeUnknownError
from blocks.network import Network
from blocks.services.mail.message import SIGN_IN_HINT, complete
from blocks.services.sockets import UnreachableError, is_silence
from blocks.services.tls import tls_context

Security = Literal["starttls", "tls", "none"]
SCHEMES: dict[str, tuple[Security, int]] = {
    "smtp": ("none", 25),
    "smtp+tls": ("starttls", 587),
    "smtps": ("tls", 465),
}
GREETING_SECONDS = 20
REPLY_SECONDS = 120
CONFIRM_SECONDS = 600  # RFC 5321 gives a server this long to check a message that it has got.
MODES = (
    "Port 587 usually takes STARTTLS (smtp+tls://), and port 465 takes TLS from the start "
    "(smtps://)."
)


@dataclass(frozen=True)
class MailServer:
    host: str
    port: int
    security: Security | None  # None: STARTTLS if the server offers it.
    username: str = ""
    password: str = field(default="", repr=False)
    network: Network | None = None  # Set for a server that a workflow names.

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


def server_of(settings: Settings) -> MailServer:
    if not settings.smtp_url:
        raise BlockError(
            "No mail server is set, so the email was not sent.",
            hint="An admin can set one on the Settings page, or in BLOCKWRIGHT_SMTP_URL.",
            retryable=False,
        )
    with suppress(KeyError, ValueError):
        url = urlsplit(settings.smtp_url.strip())
        security, port = SCHEMES[url.scheme]
        if url.hostname and not url.path.strip("/") and not url.query and not url.fragment:
            account = unquote(url.username or ""), unquote(url.password or "")
            return MailServer(url.hostname, url.port or port, security, *account)
    raise BlockError(
        "The mail server's address cannot be read.",
        hint="Write it like smtp+tls://user:password@mail.example.com:587, with %23, %2F and %3F "
        f"for any #, / and ? in the password. {MODES}",
        retryable=False,
    )


async def deliver(
    settings: Settings,
    message: EmailMessage,
    *,
    server: MailServer | None = None,
    message_id: str | None = None,
    before_sending: Callable[[], Awaitable[None]] | None = None,
) -> None:
    """Send to all of the recipients or to none.

    Raises `OutcomeUnknownError` if the server got the text and did not answer, else `BlockError`.
    """
    server = server or server_of(settings)
    account = server.username if "@" in server.username else "blockwright@localhost"
    complete(message, settings.mail_from or account, message_id or str(uuid.uuid4()))
    sender = message["From"].addresses[0]
    headers = (message[name] for name in ("To", "Cc", "Bcc") if name in message)
    recipients = dict.fromkeys(a.addr_spec for header in headers for a in header.addresses)
    content = await asyncio.to_thread(_without_bcc, message)
    client = await _client(server)
    try:
        try:
            await _greet(client, server)
            _require_room(client, server, len(content))
            await client.mail(sender.addr_spec)
            for recipient in recipients:
                await client.rcpt(recipient)
        except (aiosmtplib.SMTPException, OSError) as error:
            raise _not_sent(server, error) from None
        if before_sending:
            await before_sending()
        try:
            await client.data(content, timeout=CONFIRM_SECONDS)
        except aiosmtplib.SMTPResponseException as error:
            raise _not_sent(server, error) from None
        except (aiosmtplib.SMTPException, OSError):
            raise OutcomeUnknownError(f"{server} got the email but did not confirm it.") from None
        with suppress(aiosmtplib.SMTPException, OSError):
            await client.quit(timeout=2)
    finally:
        client.close()


async def sign_in(server: MailServer) -> None:
    """Try the account, and send nothing."""
    client = await _client(server)
    try:
        await _greet(client, server)
    except (aiosmtplib.SMTPException, OSError) as error:
        raise _not_sent(server, error) from None
    finally:
        client.close()


async def _client(server: MailServer) -> aiosmtplib.SMTP:
    return aiosmtplib.SMTP(
        hostname=server.host,
        use_tls=server.security == "tls",
        start_tls=server.security and server.security == "starttls",
        timeout=REPLY_SECONDS,
        tls_context=await asyncio.to_thread(tls_context),
    )


def _without_bcc(message: EmailMessage) -> bytes:
    shown = copy(message)
    del shown["Bcc"]
    return shown.as_bytes()


async def _greet(client: aiosmtplib.SMTP, server: MailServer) -> None:
    async with asyncio.timeout(GREETING_SECONDS):
        if server.network:
            connection: socket.socket = await server.network.connect(server.host, server.port)
            await client.connect(sock=connection)
        else:
            await client.connect(port=server.port)
    if server.username:
        await client.login(server.username, server.password)
    elif client.is_ehlo_or_helo_needed:
        await client.ehlo()


def _require_room(client: aiosmtplib.SMTP, server: MailServer, size: int) -> None:
    limit = client.esmtp_extensions.get("size", "").strip()
    if limit.isdecimal() and 0 < int(limit) < size:
        raise BlockError(
            f"The email is {size / 1e6:.1f} MB, and {server} takes {int(limit) / 1e6:.1f} MB.",
            hint="Attach fewer files, or upload them and send a link.",
            retryable=False,
        )


def _not_sent(server: MailServer, error: Exception) -> BlockError:
    cause = error.__cause__ or error
    if isinstance(cause, ssl.SSLCertVerificationError):
        hint = "Check the server's name. For a private authority, set SSL_CERT_FILE."
        return BlockError(f"The certificate of the mail server {server} is not trusted.", hint=hint)
    if isinstance(error, aiosmtplib.SMTPAuthenticationError):
        said = " ".join(error.message.split()).rstrip(".")[:300]
        said = said.replace(server.password, "…") if server.password else said
        if error.code < 500:  # A passing trouble of its own.
            return UnreachableError(f"The mail server {server}", f"{error.code} {said}.")
        message = f"The mail server {server} refused the username or password ({error.code})."
        return BlockError(f"{message} It said: {said}.", hint=SIGN_IN_HINT)
    if isinstance(error, aiosmtplib.SMTPResponseException):
        what = getattr(error, "recipient", None) or getattr(error, "sender", None) or "the email"
        return BlockError(
            f"The mail server {server} refused {what}: {error.code} {error.message.rstrip('.')}.",
            hint=f"Nothing was sent. {MODES if 'TLS' in error.message else ''}",
            retryable=error.code < 500,
        )
    if isinstance(cause, ConnectionRefusedError | socket.gaierror):
        return UnreachableError(f"The mail server {server}")
    if is_silence(cause):  # A port that expects the other kind of TLS is silent too.
        return UnreachableError(f"The mail server {server}", about_ports=MODES)
    reason = str(error).rstrip(".")
    return BlockError(f"The mail server {server} could not be used: {reason}.", hint=MODES)
