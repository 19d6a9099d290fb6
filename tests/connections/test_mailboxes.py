import asyncio
import base64
import re
import socket
import struct
import threading
from email.message import EmailMessage
from secrets import token_hex

import pytest

from accounts.installation import current_settings, store_setting
from accounts.models import User
from accounts.passwords import mail_link
from blocks.connections import Email, MailSearch
from blocks.errors import BlockError
from blocks.network import Network
from blocks.services.mail import winmail
from blocks.services.mail.imap import ImapFolder, Mailbox
from blocks.services.mail.received import Received
from tests.blocks.one import block, failure_of, result_of
from tests.connections.test_triggers import look
from tests.support.client import admin_client
from tests.support.imap import PASSWORD
from tests.support.mail import Mail
from tests.support.mailboxes import email, mailbox_fields


@pytest.fixture
def address():
    return f"{token_hex(4)}@example.com"


@pytest.fixture
def smtp(engine, dovecot, tls, address):
    """The connection "mail" reads at Dovecot, and sends through this."""
    with Mail("starttls", tls, (address, PASSWORD)) as server:
        sending = {"smtp_host": "127.0.0.1", "smtp_port": server.port}
        server.fields = mailbox_fields(dovecot, address) | sending | {"imap_security": None}
        engine.credential("mail", **server.fields)
        yield server


def test_a_mailbox_sends_and_reads(engine, smtp, dovecot, address):
    result_of(engine, "send_email", connection="mail", recipients="b@example.com", subject="Hi")
    assert [(it["From"], it["Subject"]) for it in smtp.messages] == [(address, "Hi")]

    dovecot.put(
        address,
        email("Rechnung März", "Jörg Müller <j@example.com>", ("a.pdf", b"1")),
        email("Rechnung März", "Ada <a@example.com>"),
        email('Rechnung "Mai"', "Jörg Müller <j@example.com>"),
    )
    wanted = {"connection": "mail", "sender": "müller", "unread_only": True, "mark_read": True}
    (found,) = result_of(engine, "email_inbox", subject="märz", **wanted)
    assert (found["from_name"], found["attachments"][0]["filename"]) == ("Jörg Müller", "a.pdf")
    assert [it["subject"] for it in result_of(engine, "email_inbox", **wanted)] == [
        'Rechnung "Mai"'
    ]


def test_refusals_are_in_the_servers_own_words(engine, smtp):
    engine.credential("mail", **smtp.fields | {"password": "a wrong one"})
    sending = {"connection": "mail", "recipients": "b@example.com", "subject": "Hi"}

    assert "[AUTHENTICATIONFAILED]" in failure_of(engine, "email_inbox", connection="mail")
    assert "5.7.8 Authentication credentials invalid" in failure_of(engine, "send_email", **sending)
    assert (
        "private address" in engine.run([block("send_email", **sending)], allow="").failure_reason
    )


def test_accents_are_never_sent_in_quotes(dovecot, address):
    """Gmail refuses that, and Dovecot does not. So this listens in."""
    dovecot.put(address, email("März", "Jörg <j@example.com>"))
    sent = bytearray()

    def copy(source, target, seen):
        while data := source.recv(65536):
            seen += data
            target.sendall(data)

    def relay():
        with (
            listener.accept()[0] as ours,
            socket.create_connection(("127.0.0.1", dovecot.port)) as theirs,
        ):
            back = threading.Thread(target=copy, args=(theirs, ours, bytearray()), daemon=True)
            back.start()
            copy(ours, theirs, sent)
            theirs.shutdown(socket.SHUT_RDWR)
            back.join()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, daemon=True).start()
        mailbox = Mailbox("127.0.0.1", address, PASSWORD, listener.getsockname()[1], "none")
        folder = ImapFolder(Network("127.0.0.1"), mailbox)
        assert len(asyncio.run(folder.search(MailSearch("Jörg", "März")))) == 1

    assert re.findall(r"CHARSET UTF-8 \w+ \{5\}\r\n(\w+)", sent.decode()) == ["Jörg", "März"]


def test_new_mail_comes_once_even_if_the_server_renumbers(dovecot, address, monkeypatch):
    monkeypatch.setattr("blocks.services.mail.imap.BATCH", 2)
    folder = ImapFolder(
        Network("127.0.0.1"), Mailbox("127.0.0.1", address, PASSWORD, dovecot.port, "none")
    )

    def all_since(cursor):
        new = asyncio.run(folder.new_since(cursor))
        later, cursor = all_since(new.cursor) if new.more else ([], new.cursor)
        return new.headings + later, cursor

    dovecot.put(address, email("Old"), arrived=1_000_000_000)
    start = asyncio.run(folder.present())
    dovecot.put(address, *(email(f"New {n}") for n in range(3)))
    found, cursor = all_since(start)
    assert [it.subject for it in found] == ["New 0", "New 1", "New 2"]
    assert all_since(cursor)[0] == []
    assert [it.key for it in all_since(cursor | {"numbering": "0"})[0]] == [it.key for it in found]
    assert len(all_since(None)[0]) == 4
    assert b"New 0" in asyncio.run(folder.email(found[0].id)).content


def wrapped(name, content):
    def attribute(number, value):
        return (
            struct.pack("<BHHI", 2, number, 6, len(value))
            + value
            + struct.pack("<H", sum(value) % 65536)
        )

    long_name = f"{name}\0".encode("utf-16-le")
    properties = struct.pack("<IHHIHHII", 2, 3, 0x3705, 1, 0x1F, 0x3707, 1, len(long_name))
    parts = {0x9002: bytes(14), 0x8010: b"SHORT~1.PDF\0", 0x800F: content}
    parts[0x9005] = properties + long_name + bytes(-len(long_name) % 4)
    return winmail.SIGNATURE + b"\1\0" + b"".join(attribute(*it) for it in parts.items())


def test_winmail_is_opened_and_a_damaged_one_is_kept(engine, smtp, dovecot, address):
    whole = wrapped("Rechnung März.pdf", b"%PDF-1")
    damaged = whole.replace(b"PDF-1", b"PDF-2")
    files = [("winmail.dat", it) for it in (whole, whole[:-9], damaged)]
    dovecot.put(address, email("From Outlook", "a@example.com", *files))

    run = engine.run([block("email_inbox", connection="mail")])

    got = [(file["filename"], run.read(file)) for file in run.result[0]["attachments"]]
    assert got == [("Rechnung März.pdf", b"%PDF-1"), files[1], ("winmail (2).dat", damaged)]


def test_the_installations_own_mail_goes_through_a_connection(engine, smtp):
    client = admin_client()
    assert '<option value="1/mail">mail</option>' in client.get("/settings/").text
    client.post(
        "/settings/", {"mail_connection": "1/mail", "allow_hosts": "127.0.0.1", "test": "mail"}
    )
    result_of(engine, "send_email", recipients="b@example.com", subject="From a run")
    viewer = User.objects.create(email="viewer@example.com")
    mail_link(viewer, current_settings(), "A link")
    subjects = [it["Subject"] for it in smtp.messages]
    assert subjects == ["A test from Blockwright", "From a run", "A link"]

    User.objects.create(email="builder@example.com", role="builder")
    with pytest.raises(BlockError, match="Builders can read"):
        mail_link(viewer, current_settings(), "A link")
    store_setting("mail_connection", "1/other")
    assert "is gone" in failure_of(engine, "send_email", recipients="b@example.com", subject="x")


def test_a_file_with_no_name_is_an_attachment():
    message = EmailMessage()
    message.set_content("See attached")
    message.add_attachment(b"%PDF", maintype="application", subtype="pdf")
    assert Received(Email("1", bytes(message))).attachments == [("attachment.pdf", b"%PDF")]


PDF = b"%PDF-1.4 one"
FORWARDED = email("Inner", "ada@example.com", ("a.pdf", PDF)).as_bytes()


@pytest.mark.parametrize(
    ("kind", "name", "content", "names"),
    [
        ("message/rfc822", "fw.eml", FORWARDED, ["fw.eml", "a.pdf"]),
        ("application/octet-stream", "FW.EML", FORWARDED, ["FW.EML", "a.pdf"]),
        ("application/pdf", "Invoice 14.11.2026", PDF, ["Invoice 14.11.2026.pdf"]),
        ("application/pdf", "No.A12", PDF, ["No.A12.pdf"]),
        ("application/pdf", "A.PDF", PDF, ["A.PDF"]),
        ("application/octet-stream", "Invoice 19", PDF, ["Invoice 19.pdf"]),
        ("application/octet-stream", "logo.ai", PDF, ["logo.ai"]),
        ("application/octet-stream", "DATA", b"1", ["DATA"]),
        ("text/csv", "Orders", b"1", ["Orders.csv"]),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_an_attachment_is_found_however_it_is_packed_or_named(kind, name, content, names):
    head = f"""Content-Type: multipart/mixed; boundary=b

--b
Content-Type: {kind}
Content-Disposition: attachment; filename="{name}"
Content-Transfer-Encoding: base64

"""
    sent = head.encode() + base64.encodebytes(content) + b"--b--\n"
    found = Received(Email("1", sent)).attachments
    assert [it for it, _ in found] == names
    assert found[-1][1] == (PDF if len(names) == 2 else content)


def test_emails_of_one_id_and_size_are_told_apart_by_their_bodies(smtp, dovecot, address, watch):
    def with_text(text):
        message = EmailMessage()
        message["Message-ID"] = "<1@erp>"
        message.set_content(text)
        return message

    body = {"type": "new_email", "connection": "mail"}
    trigger = watch(body, parameters=[{"key": "email", "type": "json"}])
    rerouted = with_text("A")
    rerouted["Received"] = "from another.example.com"
    dovecot.put(address, with_text("A"), with_text("B"), with_text("A"), rerouted)

    assert [run.row.inputs["email"]["body_text"] for run in look(trigger)] == ["A", "B"]
    dovecot.put(address, with_text("B"))
    assert look(trigger) == []


def test_a_letter_of_a_subject_in_no_known_charset_is_marked_and_not_dropped():
    sent = b"Subject: M\xe4rz\r\nContent-Type: text/plain; charset=latin-1\r\n\r\nM\xe4rz"
    received = Received(Email("1", sent))
    assert (received.subject, received.text) == ("M\ufffdrz", "März")
