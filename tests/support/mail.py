"""A real SMTP server on loopback."""

import asyncio
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.server import free_port

SCHEMES = {"none": "smtp", "starttls": "smtp+tls", "tls": "smtps"}


class Mail:
    """`messages` are what it accepted, each with its `envelope`. It refuses nobody@….

    With `hangs_up`, it takes a message and then drops the connection without a word.
    """

    def __init__(self, security="none", tls=None, account=None, **options):
        self.messages, self.hangs_up, self.account = [], False, account
        self.busy_for = set()  # Addresses that get a passing refusal.
        self.port = free_port()
        self.url = f"{SCHEMES[security]}://127.0.0.1:{self.port}"
        self.variables = {
            "BLOCKWRIGHT_SMTP_URL": self.url,
            "BLOCKWRIGHT_MAIL_FROM": "flows@example.com",
        }
        if security == "starttls":
            options |= {"tls_context": tls, "require_starttls": True}
        if account:
            options |= {"authenticator": self._check, "auth_require_tls": security == "starttls"}
        self._controller = Controller(
            self,
            hostname="127.0.0.1",
            port=self.port,
            server_hostname="mail.test",
            ssl_context=tls if security == "tls" else None,
            ready_timeout=30,
            **options,
        )

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()

    def to(self, address):
        return [message for message in self.messages if address in message.envelope.rcpt_tos]

    def _check(self, server, session, envelope, mechanism, given):
        is_right = (given.login.decode(), given.password.decode()) == self.account
        return AuthResult(success=is_right, handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if self.account and not session.authenticated:
            return "530 Sign in first"
        if address in self.busy_for:
            return "421 Try again later"
        if address.startswith("nobody@"):
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        message = message_from_bytes(
            envelope.content.replace(b"\r\n", b"\n"), policy=policy.default
        )
        message.envelope = envelope
        self.messages.append(message)
        if self.hangs_up:
            server.transport.abort()
            await asyncio.sleep(0)
        return "250 OK"
