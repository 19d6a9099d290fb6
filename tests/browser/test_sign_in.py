import time
from email.message import EmailMessage

import pyotp
import pytest

from blocks.services.browser import controls
from tests.browser.portal import FORM, PASSWORD, PDF, Portal, click, fill, redirect, step
from tests.support import imap
from tests.support.mailboxes import mailbox_fields
from tests.support.web import Reply

TABLE = step("extraction", table=True)
SEED = "JBSWY3DPEHPK3PXP" * 2


def test_signs_in_among_other_forms_then_reads_and_downloads(engine, web):
    portal = Portal(web, engine)
    download = step("file_download", actions=[click({"name": "PDF", "row": "INV-1"})])
    run = engine.run([portal.login, TABLE, download])
    assert run.status == "completed", run.failure_reason
    assert [request.form for request in portal.attempts] == [{"a": "ada", "b": PASSWORD}]
    rows = run.output["extraction_output"]["extracted_information"]
    assert [row["Number"] for row in rows] == ["INV-1", "INV-10", "INV-11"]
    assert [(file["filename"], run.read(file)) for file in run.result] == [
        ("INV-1.pdf", PDF + b"1")
    ]
    shots = run.artifacts("screenshot")
    assert [shot.label for shot in shots] == ["login", "extraction", "file_download"]
    assert run.read(shots[0]).startswith(b"\xff\xd8")


def test_refused_password_is_sent_once_despite_retries_and_a_loop(engine, web):
    portal = Portal(web, engine, password="not the password")
    login = portal.login | {"max_retries": 2, "continue_on_failure": True}
    run = engine.run([step("for_loop", loop_over=[1, 2], loop_blocks=[login])])
    logins = [block for block in run.blocks.values() if block.block_type == "login"]
    assert [block.status for block in logins] == ["terminated", "terminated"]
    assert "Those details are not right." in logins[0].failure_reason
    assert len(portal.attempts) == 1
    assert "Stopped here" in run.artifacts("screenshot")[0].details["caption"]


@pytest.mark.parametrize(
    "refusal", [FORM, Reply("Nope", 401), "<h1>Invalid password</h1><a href=/login>Back</a>"],
    ids=["same form", "status only", "page without a form"],
)  # fmt: skip
def test_refusal_is_known_however_the_site_shows_it(engine, web, refusal):
    portal = Portal(web, engine)
    web.routes["/login"] = lambda request: FORM if request.method == "GET" else refusal
    run = engine.run([portal.login])
    assert (run.status, "refused the credential" in run.failure_reason) == ("terminated", True)


@pytest.mark.parametrize(("password", "status"), [(PASSWORD, "completed"), ("nope", "terminated")])
def test_scripted_form_with_a_slow_answer_is_judged_by_that_answer(engine, web, password, status):
    portal = Portal(web, engine, password=password)
    web.routes["/check"] = lambda request: time.sleep(1) or request.body.decode() == PASSWORD
    web.routes["/"] = """<a href=# onclick="box.hidden = false">Sign in</a>
      <div id=box hidden><input id=word type=password><div role=button onclick="go()">Unlock</div>
      <p id=note></p></div><script>async function go() {
        const ok = await (await fetch('/check', {method: 'POST', body: word.value})).json();
        if (ok) document.body.innerHTML = 'Welcome'; else note.textContent = 'Wrong password';
      }</script>"""
    assert engine.run([portal.login]).status == status
    assert len(web.at("/check")) == 1


def with_code(portal, is_right):
    """User name, password and six code boxes, each on a page of its own."""
    boxes = "<input name=d{} maxlength=1 oninput='this.nextElementSibling.focus()'>"

    def code(request):
        if request.method == "POST" and is_right("".join(request.form.values())):
            return portal.admit()
        fields = "".join(map(boxes.format, range(6)))
        return f"<p>Enter the code we sent.</p><form method=post>{fields}<button>Verify</button>"

    portal.web.routes |= {
        "/login": "<h1>Sign in</h1><form action=/word>Email <input name=u><button>Next</button>",
        "/word": lambda request: (
            redirect("/code")
            if request.form.get("p") == PASSWORD and request.query["u"] == "ada"
            else "<form method=post><input type=password name=p><button>Next</button></form>"
        ),
        "/code": code,
    }


def test_code_near_its_expiry_is_passed_over_for_the_next(engine, web, monkeypatch):
    seed = pyotp.TOTP(SEED, interval=2)
    monkeypatch.setattr(controls, "CODE_PERIOD", 2)
    monkeypatch.setattr(controls, "CODE_MARGIN", 2)
    portal, typed, asked_at = Portal(web, engine, totp=seed.provisioning_uri("ada")), [], []
    with_code(portal, lambda code: typed.append(code) or seed.verify(code, valid_window=5))
    page = web.routes["/code"]
    web.routes["/code"] = lambda request: asked_at.append(time.time()) or page(request)
    assert len(engine.result([portal.login, TABLE])) == 3
    assert len(typed) == 1
    assert typed[0] != seed.at(int(asked_at[0]))


def test_code_is_asked_of_a_person_and_the_sign_in_goes_on_where_it_was(engine, web):
    portal = Portal(web, engine)
    with_code(portal, lambda code: code == "004219")
    run = engine.run([portal.login, TABLE])
    assert [request["kind"] for request in run.waiting_for] == ["code"]
    run.answer(data={"code": "004219"})
    assert run.status == "completed", run.failure_reason
    assert len([request for request in web.at("/word") if request.method == "POST"]) == 1
    assert "004219" not in str(list(run.row.blocks.values()))


def test_code_is_fetched_from_an_address_until_it_is_there(engine, web):
    portal, answers = Portal(web, engine), [{}, {"verification_code": "004 219"}]
    with_code(portal, lambda code: code == "004219")
    web.routes["/codes"] = lambda _: answers.pop(0)
    source = {"totp_verification_url": f"{web.url}/codes", "totp_identifier": "ada@example.com"}
    assert len(engine.result([portal.login | source, TABLE])) == 3
    assert web.at("/codes")[0].json["totp_identifier"] == "ada@example.com"


@pytest.mark.parametrize("way", ["host", "connection"])
def test_code_is_read_from_the_sites_email_and_not_from_anothers(engine, web, dovecot, way):
    portal = Portal(web, engine)
    with_code(portal, lambda code: code == "004219")
    for sender, code in (("portal@example.com", "004219"), ("other@example.com", "111111")):
        message = EmailMessage()
        message["From"], message["Subject"] = sender, "Sign in"
        message.set_content(f"Order 20261. Your code is {code}.")
        dovecot.put("codes", message)
    engine.credential("mail", username="codes", password=imap.PASSWORD)
    mailbox = {"host": "127.0.0.1", "port": dovecot.port, "security": "none"}
    mailbox |= {"credential": "mail", "sender": "portal@"}
    if way == "connection":
        engine.credential("mail", **mailbox_fields(dovecot, "codes"))
        mailbox = {"connection": "mail", "sender": "portal@"}
    assert len(engine.result([portal.login | {"totp_mailbox": mailbox}, TABLE])) == 3


@pytest.mark.parametrize(
    ("page", "name"),
    [
        (FORM + "<div class=g-recaptcha style='height: 70px'></div>", "a CAPTCHA"),
        (Reply("<h1>Checking your browser before you go on</h1>", 403), "a check against robots"),
    ],
    ids=["CAPTCHA", "bot wall"],
)
def test_wall_is_named_and_the_password_is_not_sent(engine, web, impatient, page, name):
    portal = Portal(web, engine)
    web.routes["/login"] = page
    run = engine.run([portal.login | {"max_retries": 3, "on_captcha": "fail"}])
    assert (run.status, run.blocks["login"].attempt) == ("failed", 1)
    assert name in run.failure_reason
    assert portal.attempts == []


def test_persisted_session_skips_the_sign_in_until_it_lapses(engine, web):
    portal = Portal(web, engine)
    version = engine.publish([portal.login, TABLE], persist_browser_session=True)
    assert engine.result(version) == engine.result(version)
    assert len(portal.attempts) == 1
    portal.sessions.clear()
    assert len(engine.result(version)) == 3
    assert len(portal.attempts) == 2


def test_second_credential_does_not_ride_on_the_first_ones_session(engine, web):
    portal = Portal(web, engine)
    engine.credential("other", username="bob", password=PASSWORD)
    engine.result([portal.login, portal.login | {"label": "again", "credential": "other"}])
    assert [request.form["a"] for request in portal.attempts] == ["ada", "bob"]


@pytest.mark.parametrize("answer", ["redirect", "login page as the file"])
def test_session_that_lapses_mid_run_is_signed_in_again(engine, web, answer):
    portal = Portal(web, engine)
    real = web.routes["/INV-10.pdf"]

    def lapse(request):
        web.routes["/INV-10.pdf"] = real
        portal.sessions.clear()
        fake = Reply(f"<html>{FORM}".encode(), headers={"Content-Disposition": "attachment"})
        return real(request) if answer == "redirect" else fake

    web.routes["/INV-10.pdf"] = lapse
    download = step("file_download", actions=[click({"name": "PDF", "row": "INV-10"})])
    run = engine.run([portal.login, download])
    assert [run.read(file) for file in run.downloaded_files] == [PDF + b"10"], run
    assert len(portal.attempts) == 2


def test_lapse_that_shows_no_form_is_signed_in_again(engine, web, impatient):
    portal = Portal(web, engine)

    def orders(_):
        if len(web.at("/orders")) == 1:
            portal.sessions.clear()
        return "<label>Order <input></label>" if portal.sessions else "You are not logged in."

    web.routes["/orders"] = orders
    typing = step("action", url=f"{web.url}/orders", actions=[fill("Order", "7")])
    assert (engine.run([portal.login, typing]).status, len(portal.attempts)) == ("completed", 2)


def test_signing_out_on_purpose_is_not_undone(engine, web):
    portal = Portal(web, engine)
    web.routes["/logout"] = lambda _: portal.sessions.clear() or redirect("/login")
    leave = step("action", actions=[click("Log out")])
    engine.result([portal.login, leave, step("validation", expect="Secret word")])
    assert len(portal.attempts) == 1


def test_credential_is_not_typed_on_another_site(engine, web):
    portal = Portal(web, engine, sites=["portal.example.com"])
    run = engine.run([portal.login])
    assert "is for portal.example.com" in run.failure_reason
    assert portal.attempts == []


def test_mistyped_code_is_asked_for_again(engine, web):
    portal = Portal(web, engine)
    with_code(portal, lambda code: code == "004219")
    run = engine.run([portal.login, TABLE]).answer(data={"code": "004291"})
    assert "did not take the last one" in run.waiting_for[0]["info"]
    assert run.answer(data={"code": "004219"}).status == "completed"


def test_menu_drawn_before_the_site_knows_the_user_is_no_sign_of_being_in(engine, web):
    portal = Portal(web, engine)
    web.routes["/app"] = """<a href=/logout>Log out</a>
      <script>setTimeout(() => fetch('/who').then(() => location = '/login'), 300)</script>"""

    engine.result([portal.login | {"url": f"{web.url}/app"}])

    assert len(portal.attempts) == 1


def test_refusal_with_401_of_a_user_who_is_still_signed_in_stays_the_reason(engine, web, impatient):
    portal = Portal(web, engine)
    web.routes["/add"] = Reply("That name is reserved", 401)
    web.routes["/"] = portal.private(
        lambda _: (
            """<a href=/logout>Sign out</a><script>if (!localStorage.asked) document.write(
          `<button onclick="localStorage.asked = 1; fetch('/add', {method: 'POST'})">Save</button>`)
          </script>"""
        )
    )
    run = engine.run([portal.login, step("action", actions=[click("Save")])])
    assert 'refused "Save". It answered with status 401' in run.failure_reason


def test_way_out_that_is_drawn_before_the_form_is_no_proof_of_a_sign_in(engine, web):
    portal = Portal(web, engine)
    web.routes["/app"] = f"""<body><button>Log out</button>
      <script>setTimeout(() => document.body.innerHTML += `{FORM}`, 1200)</script>"""
    engine.result([portal.login | {"url": f"{web.url}/app"}])
    assert len(portal.attempts) == 1


def test_password_is_not_typed_into_a_token_field_that_is_shown_first(engine, web):
    portal = Portal(web, engine)
    web.routes[
        "/token"
    ] = """<form method=post action=/tokens><label>Token <input type=password name=t></label>
      <button>Sign in</button></form><a href=/login>Sign in with your password</a>"""
    engine.result([portal.login | {"url": f"{web.url}/token"}])
    assert (len(portal.attempts), web.at("/tokens")) == (1, [])


def test_form_that_lingers_after_the_address_has_changed_is_no_refusal(engine, web):
    web.routes["/"] = """<form onsubmit="history.pushState(0, '', '/home');
        setTimeout(() => document.body.innerHTML = '<a href=/out>Sign out</a>', 2000); return false">
      <label>Email <input></label><label>Password <input type=password></label><button>Sign in</button></form>"""
    engine.credential("shop", username="ada", password="open sesame")
    assert engine.run([step("login", url=web.url, credential="shop")]).status == "completed"
