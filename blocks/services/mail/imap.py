"""Reads a mailbox over IMAP. It needs no `Context`."""

import hashlib
import imaplib
import re
import socket
import ssl
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import pairwise
from typing import Any, Literal, TypeVar

from imap_tools import AND, BaseMailBox, MailMessage, errors

from blocks.connections import Email, Heading, MailFolder, MailSearch, NewMail
from blocks.errors import BlockError, did_you_mean
from blocks.network import Network
from blocks.services.mail.message import SIGN_IN_HINT
from blocks.services.mail.received import require_small
from blocks.services.sockets import UnreachableError, is_silence, talk_in_thread
from blocks.services.tls import tls_context

T = TypeVar("T")
BATCH = 20  # The body of each is fetched, within the time of one poll.
HEADING = "(UID INTERNALDATE BODY.PEEK[HEADER.FIELDS (MESSAGE-ID DATE FROM SUBJECT)])"
MODES = "Port 993 takes TLS from the start (security: tls), and port 143 takes starttls."


@dataclass(frozen=True)
class Mailbox:
    host: str
    username: str
    password: str = field(repr=False)
    port: int = 993
    security: Literal["tls", "starttls", "none"] | None = None  # None: by the port.


@dataclass(frozen=True)
class ImapFolder(MailFolder):
    network: Network
    mailbox: Mailbox
    name: str = "INBOX"

    async def search(self, search: MailSearch) -> list[Email]:
        return await self._talk(partial(_search, search))

    async def mark_read(self, ids: list[str]) -> None:
        def mark(box: BaseMailBox) -> None:
            status, said = box.client.uid("STORE", ",".join(ids), "+FLAGS", r"(\Seen)")
            if status != "OK":  # The same emails would be handled again in every run.
                message = f"{self.mailbox.host} refused to mark the emails as read: {_said(said)}"
                raise BlockError(message, hint="Check that the account may change this folder.")

        await self._talk(mark, readonly=False)

    async def present(self) -> Any:
        def look(box: BaseMailBox) -> Any:
            return {"numbering": _numbering(box), "after": max(_uids(box, "UID", "*"), default=0)}

        began = datetime.now(UTC).isoformat()
        first = await self._talk(look)
        return first | {"began": began, "first": first}

    async def new_since(self, cursor: Any) -> NewMail:
        return await self._talk(partial(_new_since, cursor or {}))

    async def email(self, id: str) -> Email | None:
        uid, _, numbering = id.partition("@")

        def get(box: BaseMailBox) -> Email | None:
            if numbering and numbering != _numbering(box):
                raise BlockError(f'The server has just renumbered the folder "{self.name}".')
            return _email(box, int(uid))

        return await self._talk(get)

    async def folders(self) -> list[str]:
        return await self._talk(lambda box: [folder.name for folder in box.folder.list()])

    async def _talk(self, work: Callable[[BaseMailBox], T], readonly: bool = True) -> T:
        talk = partial(_in_mailbox, self.mailbox, self.name, work, readonly)
        return await talk_in_thread(self.network, self.mailbox.host, self.mailbox.port, talk)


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


def _in_mailbox(
    mailbox: Mailbox,
    folder: str,
    work: Callable[[BaseMailBox], T],
    readonly: bool,
    connection: socket.socket,
) -> T:
    place = f"{mailbox.host}:{mailbox.port}"
    try:
        box = _Box(mailbox, connection)
        with closing(box.client.sock):
            _sign_in(box, mailbox, place)
            _open_folder(box, folder, readonly)
            return work(box)
    except ssl.SSLCertVerificationError:
        hint = "Check the server's name. For a private authority, set SSL_CERT_FILE."
        raise BlockError(f"The certificate of {place} is not trusted.", hint=hint) from None
    except (OSError, imaplib.IMAP4.error, errors.ImapToolsError) as error:
        if is_silence(error) or isinstance(error, imaplib.IMAP4.abort):
            raise UnreachableError(f"The mailbox at {place}", about_ports=MODES) from None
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
    except (imaplib.IMAP4.error, errors.MailboxLoginError, UnicodeError) as error:
        answer = (
            error.command_result[1] if isinstance(error, errors.MailboxLoginError) else error.args
        )
        if "[UNAVAILABLE]" in _said(answer):  # RFC 5530: what checks passwords is down.
            raise UnreachableError(f"The mailbox at {place}", _said(answer)) from None
        said = "" if isinstance(error, UnicodeError) else f" It said: {_said(answer)}"
        message = f"{place} refused the username or password.{said}"
        raise BlockError(message, hint=SIGN_IN_HINT) from None


def _open_folder(box: BaseMailBox, folder: str, readonly: bool) -> None:
    try:
        box.folder.set(" ".join(folder.splitlines()), readonly=readonly)
    except errors.MailboxFolderSelectError:
        names = [each.name for each in box.folder.list()]
        hint = did_you_mean(folder, names) or f"Its folders are: {', '.join(names[:30])}."
        raise BlockError(f'There is no folder "{folder}".', hint=hint, retryable=False) from None


def _said(answer: Sequence[Any]) -> str:
    parts = (it.decode(errors="replace") if isinstance(it, bytes) else str(it) for it in answer)
    return f"{' '.join(parts)[:300].rstrip('.')}."


def _command(box: BaseMailBox, *words: str) -> list[Any]:
    status, answer = box.client.uid(*words)
    if status != "OK":
        raise BlockError(f"The mail server refused to {words[0].lower()}: {_said(answer)}")
    return answer


def _uids(box: BaseMailBox, *criteria: str) -> set[int]:
    return {int(uid) for line in _command(box, "SEARCH", *criteria) if line for uid in line.split()}


def _numbering(box: BaseMailBox) -> str:
    """Numbers mean the same emails only while this stays the same."""
    return str(int(box.client.untagged_responses["UIDVALIDITY"][-1]))  # type: ignore[arg-type]


def _email(box: BaseMailBox, uid: int) -> Email | None:
    parts = [
        it for it in _command(box, "FETCH", str(uid), "(BODY.PEEK[])") if isinstance(it, tuple)
    ]
    return Email(str(uid), parts[0][1]) if parts else None


def _search(search: MailSearch, box: BaseMailBox) -> list[Email]:
    rules: dict[str, Any] = {"seen": False} if search.unread_only else {}
    if search.since:  # Servers compare whole days, in a time zone of their own.
        rules["date_gte"] = (search.since - timedelta(days=1)).date()
    uids = _uids(box, str(AND(**rules)) if rules else "ALL")
    for header, text in (("FROM", search.sender), ("SUBJECT", search.subject)):
        if words := " ".join((text or "").split()):
            # Only ASCII may stand in quotes, and imaplib sends one literal with a command.
            box.client.literal = words.encode()  # type: ignore[assignment]
            uids &= _uids(box, *(() if words.isascii() else ("CHARSET", "UTF-8")), header)
    found: list[Email] = []
    for uid in sorted(uids, reverse=not search.oldest_first):
        email = _email(box, uid)
        if email and not (search.since and _is_older(email, search.since)):
            found.append(email)
        require_small(found)
        if len(found) == search.limit:
            break
    return found


def _is_older(email: Email, moment: datetime) -> bool:
    message = MailMessage.from_bytes(re.split(rb"\r?\n\r?\n", email.content, maxsplit=1)[0])
    sent = message.date.replace(tzinfo=message.date.tzinfo or UTC)
    return bool(message.date_str) and sent < moment


def _new_since(cursor: dict[str, Any], box: BaseMailBox) -> NewMail:
    numbering = _numbering(box)
    if cursor.get("numbering") != numbering:
        # All is looked at again. Keys tell what was given before, and the time what was skipped.
        cursor = cursor | {"numbering": numbering, "after": 0, "not_before": cursor.get("began")}
    after, not_before = cursor["after"], cursor.get("not_before")
    uids = sorted(uid for uid in _uids(box, "UID", f"{after + 1}:*") if uid > after)
    # What was moved here since the beginning keeps its old time, but has a later number.
    first = cursor.get("first", {})
    last_old = first["after"] if first.get("numbering") == numbering else max(uids, default=0)
    if not_before:
        day = datetime.fromisoformat(not_before).date() - timedelta(days=1)  # In any time zone.
        recent = set(_uids(box, str(AND(date_gte=day))))
        uids = [uid for uid in uids if uid in recent or uid > last_old]
    batch, more = uids[:BATCH], len(uids) > BATCH
    answer = _command(box, "FETCH", ",".join(map(str, batch)), HEADING) if batch else []
    headings = {}
    for part, rest in pairwise([*answer, b""]):
        if isinstance(part, tuple):
            facts = part[0] + (rest if isinstance(rest, bytes) else b"")
            arrived = imaplib.Internaldate2tuple(facts)
            is_old = not_before and arrived and _is_before(arrived, not_before)
            if not is_old or _uid_in(facts) > last_old:
                uid, heading = _heading(box, facts, part[1], numbering)
                headings[uid] = heading
    cursor = cursor | {"after": max([after, *batch]), "not_before": not_before if more else None}
    return NewMail([headings[uid] for uid in sorted(headings)], cursor, more)


def _uid_in(facts: bytes) -> int:
    return int(re.findall(rb"UID (\d+)", facts)[0])


def _is_before(arrived: time.struct_time, moment: str) -> bool:
    return time.mktime(arrived) < int(datetime.fromisoformat(moment).timestamp())


def _heading(box: BaseMailBox, facts: bytes, headers: bytes, numbering: str) -> tuple[int, Heading]:
    uid, message = _uid_in(facts), MailMessage.from_bytes(headers)
    own_id = f"{uid}@{numbering}"
    sender = message.from_values.full if message.from_values else ""
    # Scanners and the like give no Message-ID, and may send the very same email twice.
    if not message.obj["Message-ID"]:
        return uid, Heading(own_id, _digest(own_id.encode()), sender, message.subject)
    # Some programs give one Message-ID to several emails, which only their bodies tell apart.
    answer = _command(box, "FETCH", str(uid), "(BODY.PEEK[TEXT])")
    body = b"".join(it[1] for it in answer if isinstance(it, tuple))
    return uid, Heading(own_id, _digest(headers + b"\0" + body), sender, message.subject)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
