"""Emails to put in a mailbox, and the connection that reads them."""

from secrets import token_hex

from blocks.services.mail.message import build_message, complete
from tests.support.imap import PASSWORD


def email(subject, sender="ada@example.com", *attachments, text="Hello"):
    message = build_message(["us@example.com"], subject, text, attachments=attachments)
    complete(message, sender, token_hex(8))
    return message


def mailbox_fields(dovecot, username):
    server = {"imap_host": "127.0.0.1", "imap_port": dovecot.port, "imap_security": "none"}
    return {"type": "mailbox", "username": username, "password": PASSWORD} | server
