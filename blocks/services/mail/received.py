"""An email that has arrived, as workflows see it, whichever service it came from."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import suppress
from email.errors import MessageError
from mimetypes import guess_extension
from typing import Any
from unicodedata import normalize

from imap_tools import MailAttachment, MailMessage

from blocks.connections import Email, Heading, MailFolder, MailSearch
from blocks.context import File
from blocks.errors import BlockError
from blocks.services.mail import winmail
from blocks.services.mail.message import Attachment
from blocks.services.storage.paths import has_ending

MAX_TOTAL = 200_000_000
MAX_DEPTH = 5  # Of emails that are attached to each other as files.
SNIPPET = 200


class Received:
    def __init__(self, email: Email) -> None:
        self.id = email.id
        self.message = MailMessage.from_bytes(_with_clean_headers(email.content))
        self.subject = " ".join(self.message.subject.split())
        self.text = _text_of(self.message)
        self.attachments = _attachments_of(self.message)

    async def described(self, save: Callable[[str, bytes], Awaitable[File]]) -> dict[str, Any]:
        message = self.message
        return {
            "id": self.id,
            "message_id": str(message.obj.get("Message-ID", "")).strip(),
            "subject": self.subject,
            "from_email": message.from_,
            "from_name": message.from_values.name if message.from_values else "",
            "to": list(message.to),
            "cc": list(message.cc),
            "date": message.date.isoformat() if message.date_str else None,
            "snippet": " ".join(self.text[: SNIPPET * 5].split())[:SNIPPET],
            "body_text": self.text,
            "body_html": message.html or None,
            "attachments": [await save(name, content) for name, content in self.attachments],
        }


def _with_clean_headers(content: bytes) -> bytes:
    """The library drops a header's bytes that are not UTF-8. A mark shows that one is missing."""
    headers, *rest = re.split(rb"(\n\r?\n)", content, maxsplit=1)
    return headers.decode(errors="replace").encode() + b"".join(rest)


def fits(heading: Heading, search: MailSearch) -> bool:
    pairs = (search.sender, heading.sender), (search.subject, heading.subject)
    return all(folded(wanted or "") in folded(text) for wanted, text in pairs)


def folded(text: str) -> str:
    return " ".join(normalize("NFC", text).casefold().split())


async def first_emails(
    folder: MailFolder, ids: AsyncIterator[str], limit: int | None
) -> list[Email]:
    """Those that are gone by now do not count."""
    found: list[Email] = []
    async for id in ids:
        if email := await folder.email(id):
            found.append(email)
            require_small(found)
            if len(found) == limit:
                break
    return found


def require_small(emails: list[Email]) -> None:
    if sum(len(email.content) for email in emails) > MAX_TOTAL:
        reason = f"The messages are larger than the limit of {MAX_TOTAL // 10**6} MB."
        raise BlockError(reason, hint="Ask for fewer at a time.", retryable=False)


def _text_of(message: MailMessage) -> str:
    """Its plain text, which is made from the HTML if it has none."""
    if message.text.strip() or not message.html:
        return message.text.replace("\r\n", "\n").strip()
    from markdownify import markdownify

    try:
        return markdownify(message.html, escape_underscores=False, escape_asterisks=False).strip()
    except RecursionError:  # One email with endlessly nested tags must not hold up the others.
        from bs4 import BeautifulSoup

        return BeautifulSoup(message.html, "html.parser").get_text(" ", strip=True)


def _attachments_of(message: MailMessage, depth: int = 0) -> list[Attachment]:
    found: list[Attachment] = []
    for part in [*message.attachments, *_nameless_parts(message)]:
        # A picture that the HTML shows, such as a logo in a signature, is not an attachment.
        if part.content_id and f"cid:{part.content_id}" in message.html:
            continue
        inside = winmail.attachments_in(part.payload)
        found += [(_name_of(part), part.payload)] if inside is None else inside
        if _is_packed_email(part) and depth < MAX_DEPTH:
            with suppress(ValueError, LookupError, RecursionError, MessageError):  # It is damaged.
                found += _attachments_of(MailMessage.from_bytes(part.payload), depth + 1)
    return found


def _name_of(part: MailAttachment) -> str:
    """With the ending of its type if it has none, as in "Invoice 14.11.2026"."""
    name, kind = part.filename.strip(), part.content_type
    is_pdf = part.payload.startswith(b"%PDF-")
    ending = ".pdf" if is_pdf else guess_extension(kind) or ""
    if not name:
        return f"attachment{ending}"
    if is_pdf and kind == "application/pdf":  # Then the end of "Invoice no.A12" is no ending.
        return name if name.lower().endswith(ending) else name + ending
    says_nothing = not is_pdf and kind in ("application/octet-stream", "text/plain")
    return name if says_nothing or has_ending(name) else name + ending


def _is_packed_email(part: MailAttachment) -> bool:
    """The library looks into an attached email only if it is declared and not encoded."""
    if part.part.is_multipart():
        return str(part.part.get("Content-Transfer-Encoding", "")).strip().lower() == "base64"
    return part.filename.strip().lower().endswith(".eml")


def _nameless_parts(message: MailMessage) -> Iterator[MailAttachment]:
    """The library passes over a file that has neither a name nor an id."""
    for part in message.obj.walk():
        kind = part.get_content_maintype()
        is_file = kind in ("application", "image") or part.get_content_disposition() == "attachment"
        is_known = part.get_filename() is not None or "Content-ID" in part
        if is_file and not (is_known or part.is_multipart() or "pgp" in part.get_content_subtype()):
            yield MailAttachment(part)
