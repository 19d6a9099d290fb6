"""An email from plain texts. None of them can add a header."""

import re
from collections.abc import Sequence
from email import policy
from email.errors import HeaderParseError
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate
from mimetypes import guess_type

from blocks.errors import BlockError

Attachment = tuple[str, bytes]
"""A filename and the content."""
SIGN_IN_HINT = (
    "Check them; some providers want an app password. Microsoft 365 takes no password, and needs "
    "a Microsoft connection."
)
LOCAL_PART = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+", re.ASCII)
DOMAIN = re.compile(r"localhost|(?:[a-z0-9-]+\.)+[a-z0-9-]{2,}", re.IGNORECASE)


def addresses_in(texts: Sequence[str]) -> list[Address]:
    """Each text is one or more of `ada@example.com` and `Ada <ada@example.com>`."""
    return [address for text in texts if text.strip() for address in _parsed(text.strip())]


def _parsed(text: str) -> list[Address]:
    try:
        header = policy.default.header_factory("To", text.replace(";", ",").strip(", "))
        found = [
            Address(address.display_name, address.username, address.domain.encode("idna").decode())
            for address in header.addresses
        ]
        # A full stop in a name, as in "J. Doe", is an obsolete form but a harmless one.
        is_sound = all("period in 'phrase'" in str(defect) for defect in header.defects)
        fits = all(LOCAL_PART.fullmatch(a.username) and DOMAIN.fullmatch(a.domain) for a in found)
        if found and is_sound and fits and not re.search(r"[\r\n]", text):
            return found
    except (ValueError, HeaderParseError, IndexError, AttributeError):
        pass
    raise BlockError(
        f'"{text[:200]}" is not an email address.',
        hint="Write it like ada@example.com, with commas between several.",
        retryable=False,
    )


def build_message(
    to: Sequence[str],
    subject: str,
    body: str,
    *,
    sender: str | None = None,
    cc: Sequence[str] = (),
    bcc: Sequence[str] = (),
    reply_to: Sequence[str] = (),
    html: str | None = None,
    attachments: Sequence[Attachment] = (),
) -> EmailMessage:
    """With no `sender`, `deliver` fills in the installation's."""
    message = EmailMessage(policy.SMTP.clone(cte_type="7bit"))
    headers = {"From": [sender or ""], "To": to, "Cc": cc, "Bcc": bcc, "Reply-To": reply_to}
    for name, texts in headers.items():
        if addresses := addresses_in(texts):
            message[name] = addresses
    if not any(name in message for name in ("To", "Cc", "Bcc")):
        raise BlockError("The email has no recipient.", retryable=False)
    message["Subject"] = _one_line(subject)
    message["Date"] = formatdate(usegmt=True)
    message.set_content(body)
    if html:
        message.add_alternative(html, subtype="html")
    for filename, content in attachments:
        media_type, packing = guess_type(filename)
        if not media_type or packing or media_type.startswith(("message/", "multipart/")):
            media_type = "application/octet-stream"
        maintype, _, subtype = media_type.partition("/")
        message.add_attachment(
            content, maintype=maintype, subtype=subtype, filename=_one_line(filename)
        )
    return message


def complete(message: EmailMessage, sender: str, message_id: str) -> None:
    """Give it a sender and an id, where it has none."""
    if "From" not in message:
        message["From"] = addresses_in([sender])
    if "Message-ID" not in message:
        message["Message-ID"] = f"<{message_id}@{message['From'].addresses[0].domain}>"


def _one_line(text: str) -> str:
    # The email package decodes "=?…?=" in what it is given, which could hide a line break.
    return " ".join(text.replace("\0", "").replace("=?", "=\u200b?").split())
