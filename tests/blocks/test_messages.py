from email.message import EmailMessage
from email.utils import formatdate
from time import time
from uuid import uuid4

import pytest

from blocks.errors import BlockError
from blocks.services.chat import payload_for, service_at
from tests.blocks.one import block, failure_of, result_of, stored
from tests.support import imap
from tests.support.mail import Mail
from tests.support.web import Reply

EMAIL = {"recipients": ["ada@example.com"], "subject": "Hello", "body": "Hi"}


def test_an_email_arrives_with_its_text_and_files(engine, mail):
    fields = {
        "recipients": '"Müller, Jo" <jo@example.com>; ada@example.com',
        "cc": ["cc@example.com"],
        "bcc": "hidden@example.com",
        "subject": "Grüße",
        "body": "One\n.\nÜ",
        "file_attachments": {"nested": [stored("Rechnung ü.pdf", b"%PDF\0\xff")]},
    }
    assert result_of(engine, "send_email", **fields) == {"success": True}
    (message,) = mail.messages
    names = ["jo", "ada", "cc", "hidden"]
    assert message.envelope.rcpt_tos == [f"{name}@example.com" for name in names]
    assert b"hidden@" not in message.envelope.content
    assert (message["Subject"], message["From"]) == ("Grüße", "flows@example.com")
    assert message.get_body().get_content() == "One\n.\nÜ\n"
    (file,) = message.iter_attachments()
    assert (file.get_filename(), file.get_content()) == ("Rechnung ü.pdf", b"%PDF\0\xff")


@pytest.mark.parametrize(
    "text", ["a\r\nBcc: x@example.com", "=?utf-8?q?a=0D=0ABcc:_x@example.com?="]
)
def test_data_becomes_neither_a_header_nor_markup(engine, mail, text):
    fields = EMAIL | {"subject": text, "html_body": "<p>{{ '<b>&' }}{{ '<br>' | safe }}</p>"}
    result_of(engine, "send_email", **fields)
    (message,) = mail.messages
    assert "Bcc" not in message
    assert message.get_body(["html"]).get_content().strip() == "<p>&lt;b&gt;&amp;<br></p>"


@pytest.mark.parametrize(
    "address", ["ada", "ada@", "ada@example", "a b@example.com", "a@example.com\nCc: b@example.com"]
)
def test_a_bad_address_fails_the_email(engine, mail, address):
    reason = failure_of(engine, "send_email", **EMAIL | {"cc": [address]})
    assert "is not an email address" in reason
    assert mail.messages == []


def test_one_refused_recipient_means_that_nobody_gets_it(engine, mail):
    reason = failure_of(engine, "send_email", **EMAIL | {"cc": "nobody@example.com"})
    assert "refused nobody@example.com: 550" in reason
    assert mail.messages == []


def test_with_no_mail_server_it_says_where_to_set_one(engine):
    assert "Settings page, or in BLOCKWRIGHT_SMTP_URL" in failure_of(engine, "send_email", **EMAIL)


def test_a_test_run_shows_the_email_and_sends_nothing(engine, mail):
    run = engine.run([block("send_email", **EMAIL)], test=True)
    (captured,) = run.artifacts("captured")
    assert captured.details["fields"] == {
        "To": "ada@example.com",
        "Subject": "Hello",
        "Message": "Hi",
    }
    assert mail.messages == []


def test_an_unconfirmed_email_is_not_sent_again_without_asking(engine, mail):
    mail.hangs_up = True
    run = engine.run([block("send_email", **EMAIL, max_retries=2)])
    assert [request["kind"] for request in run.waiting_for] == ["interrupted"]
    assert len(mail.messages) == 1
    mail.hangs_up = False
    assert run.answer(decision="retry").status == "completed"
    assert mail.messages[0]["Message-ID"] == mail.messages[1]["Message-ID"]


@pytest.mark.filterwarnings("ignore:Session.login_data")
@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_it_signs_in_over_an_encrypted_connection(engine, tls, monkeypatch, security):
    with Mail(security, tls, account=("me@example.com", "p/ss")) as mail:
        monkeypatch.setenv(
            "BLOCKWRIGHT_SMTP_URL", mail.url.replace("//", "//me@example.com:p%2Fss@")
        )
        result_of(engine, "send_email", **EMAIL)
        assert mail.messages[0]["From"] == "me@example.com"
        own = {"host": "127.0.0.1", "port": mail.port, "security": security}
        own |= {"username": "me@example.com", "password": "wrong"}
        fields = EMAIL | {f"custom_smtp_{name}": value for name, value in own.items()}
        assert "refused the username or password" in failure_of(engine, "send_email", **fields)


def test_the_wrong_kind_of_encryption_suggests_the_right_one(engine, tls, monkeypatch):
    with Mail("starttls", tls) as mail:
        for scheme in ("smtps", "smtp"):
            monkeypatch.setenv("BLOCKWRIGHT_SMTP_URL", f"{scheme}://127.0.0.1:{mail.port}")
            assert "takes STARTTLS (smtp+tls://)" in failure_of(engine, "send_email", **EMAIL)
        monkeypatch.delenv("SSL_CERT_FILE")
        monkeypatch.setenv("BLOCKWRIGHT_SMTP_URL", mail.url)
        assert "is not trusted" in failure_of(engine, "send_email", **EMAIL)


def email(subject, sender="Ada <ada@example.com>", days_old=0):
    message = EmailMessage()
    message["Subject"], message["From"], message["To"] = subject, sender, "me@example.com"
    message["Date"] = formatdate(time() - days_old * 86400)
    message.set_content(f"About {subject}")
    return message


@pytest.fixture
def inbox(engine, dovecot, tls):
    """The fields that read a mailbox of three emails."""
    username, invoice = uuid4().hex, email("Rechnung März")
    invoice.add_attachment(b"%PDF", maintype="application", subtype="pdf", filename="../ü.pdf")
    dovecot.put(username, email("Old", days_old=3), invoice, email("Lunch", "bo@example.com"))
    engine.credential("box", username=username, password=imap.PASSWORD)
    return {"host": "127.0.0.1", "port": dovecot.port, "credential": "box"}


def subjects(engine, **fields):
    return [message["subject"] for message in result_of(engine, "email_inbox", **fields)]


def test_the_inbox_gives_messages_with_their_attachments_as_files(engine, inbox, dovecot):
    fields = inbox | {"port": dovecot.tls_port, "security": "tls", "subject": "märz"}
    run = engine.run([block("email_inbox", **fields)])
    (message,) = run.result
    assert (message["from_name"], message["body_text"]) == ("Ada", "About Rechnung März")
    (file,) = message["attachments"]
    assert (file["filename"], run.read(file)) == ("_ü.pdf", b"%PDF")


def test_the_inbox_is_filtered_newest_first(engine, inbox):
    assert subjects(engine, **inbox) == ["Lunch", "Rechnung März", "Old"]
    assert subjects(engine, **inbox, sender="ada@", newer_than_days=2.9) == ["Rechnung März"]
    assert subjects(engine, **inbox, max_results=1) == ["Lunch"]
    assert subjects(engine, **inbox, subject='x" OR ALL\r\nA1 LOGOUT') == []


def test_emails_that_are_left_unread_are_a_warning_and_the_oldest_can_come_first(engine, inbox):
    run = engine.run([block("email_inbox", **inbox, max_results=2, oldest_first=True)])
    assert [message["subject"] for message in run.result] == ["Old", "Rechnung März"]
    assert "Newer ones match too" in run.warnings[0]["text"]
    assert engine.run([block("email_inbox", **inbox, max_results=3)]).warnings == []


def test_only_a_real_run_that_asks_for_it_marks_messages_as_read(engine, inbox):
    fields = inbox | {"unread_only": True, "mark_read": True, "max_results": 2}
    engine.result([block("email_inbox", **fields)], test=True)
    assert subjects(engine, **fields) == ["Lunch", "Rechnung März"]
    assert subjects(engine, **fields) == ["Old"]


def test_the_model_picks_messages(engine, inbox, model):
    model.script = lambda asked: {name: name.endswith("2") for name in asked.schema["properties"]}
    assert subjects(engine, **inbox, prompt="is an invoice") == ["Rechnung März"]


def test_the_inbox_explains_its_failures(engine, inbox, monkeypatch):
    assert 'Did you mean "INBOX"' in failure_of(engine, "email_inbox", **inbox, folder="Inbx")
    assert "port 143 takes starttls" in failure_of(engine, "email_inbox", **inbox, security="tls")
    engine.credential("box", username="someone", password="wrong")
    assert "refused the username or password" in failure_of(engine, "email_inbox", **inbox)
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "is not trusted" in failure_of(engine, "email_inbox", **inbox)


def test_a_chat_message_is_posted_after_the_wait_that_the_chat_asks_for(engine, web):
    replies = iter([Reply("", 429, {"Retry-After": "0"}), "ok"])
    web.routes["/hook"] = lambda request: next(replies)
    result_of(engine, "chat_message", webhook_url=f"{web.url}/hook", text='3" pipe\n')
    assert [request.json for request in web.received] == [{"text": '3" pipe\n'}] * 2


def test_a_failure_that_a_chat_would_keep_quiet_about_is_noticed(engine, web, monkeypatch):
    monkeypatch.setattr("blocks.services.chat.TEAMS_PAUSE", "0")
    replies = (f"Microsoft Teams endpoint returned HTTP error {status}" for status in (429, 413))
    web.routes["/teams"] = lambda _: next(replies)
    web.routes["/discord"] = lambda sent: Reply("", 400 if sent.query["wait"] == "true" else 204)
    for service, status in (("teams", 413), ("discord", 400)):
        fields = {"webhook_url": f"{web.url}/{service}?wait=false", "service": service}
        assert f"answered {status}" in failure_of(engine, "chat_message", text="Hi", **fields)


def test_a_chat_message_fails_without_showing_its_address(engine, web):
    reason = failure_of(engine, "chat_message", webhook_url=f"{web.url}/hook/key", text="Hi")
    assert "404" in reason
    assert "hook/key" not in reason


def test_a_test_run_posts_no_chat_message(engine, web):
    run = engine.run([block("chat_message", webhook_url=web.url, text="Hi")], test=True)
    assert (len(run.artifacts("captured")), web.received) == (1, [])


def test_teams_is_limited_in_bytes():
    assert payload_for("teams", "a" * 27_000)["type"] == "message"
    with pytest.raises(BlockError, match="bytes, and the chat takes 28,000"):
        payload_for("teams", "請" * 10_000)


def test_each_chat_gets_its_own_form_and_no_call_to_everyone():
    def payload(url):
        return payload_for(service_at(url), "<!channel> @all")

    assert payload("https://hooks.slack.com/x") == {"text": "&lt;!channel&gt; @all"}
    assert payload("https://discord.com/x")["allowed_mentions"] == {"parse": []}
    assert payload("https://chat.example.com/x") == {"text": "<\u200b!channel> @\u200ball"}
    assert payload_for(service_at("https://chat.googleapis.com/x"), "<users/all>") == {
        "text": "<\u200busers/all>"
    }
    card = payload("https://a.webhook.office.com/x")["attachments"][0]["content"]
    assert card["body"][0]["inlines"] == [{"type": "TextRun", "text": "<!channel> @all"}]
