"""Sign-in forms with more in them than two fields, and what may follow in place of the site."""

import pytest

from tests.browser.portal import step

pytestmark = pytest.mark.slow

HOME = "<h1>Orders</h1><a href=/out>Sign out</a>"
USER = "<label>Name <input name=user></label>"
PASSWORD = "<label>Password <input type=password name=password></label>"
BUTTON = "<button>Sign in</button>"
UNSEEN = "tabindex=-1 style='position: absolute; opacity: 0'"
SENT = {"user": "ada", "password": "open sesame"}


def sign_in(engine, web, form=USER + PASSWORD + BUTTON, then=HOME):
    form = f"<form method=post>{form}</form>"
    web.routes["/"] = lambda it: form if it.method == "GET" else then.replace("FORM", form)
    engine.credential("site", username="ada", password="open sesame")
    return engine.run([step("login", url=web.url, credential="site")])


def sent_to(web):
    forms = [it.form for it in web.received if it.method == "POST"]
    return [{name: value for name, value in form.items() if value} for form in forms]


FORMS = {
    "optional field": f"{USER}<label>Account (optional) <input name=a></label>{PASSWORD}{BUTTON}",
    "trap for robots": f"{USER}<input name=email {UNSEEN}>{PASSWORD}{BUTTON}",
    "decoy": f"<input type=password name=decoy {UNSEEN}>{USER}{PASSWORD}{BUTTON}",
    "list of users": f"<select name=user><option>admin<option>ada</select>{PASSWORD}{BUTTON}",
    "masked by style": USER + PASSWORD.replace("type=password", "style=-webkit-text-security:disc") + BUTTON,
    "guest": f"{USER}{PASSWORD}<button name=guest value=1>Log in as guest</button>{BUTTON}",
    "button of a script": f"{USER}{PASSWORD}<button type=button onclick=form.submit()>Ingia</button>",
    "password first": f"{PASSWORD}<input name=user placeholder=User>{BUTTON}",
    "link by mail": f"{USER}{PASSWORD}<button name=mail value=1>Send a sign-in link</button>{BUTTON}",
    "password that unlocks": USER.replace("name=", "oninput='form.password.disabled = false' name=")
    + PASSWORD.replace("name=", "disabled name=") + BUTTON,
    "folded": f"<details><summary>Local account</summary>{USER}{PASSWORD}{BUTTON}</details>",
    "behind a button": f"""<button type=button onclick="rest.hidden = false">Use password</button>
      <div id=rest hidden>{USER}{PASSWORD}{BUTTON}</div>""",
}  # fmt: skip


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_only_the_credential_is_sent(engine, web, form):
    run = sign_in(engine, web, form)
    assert (run.status, run.warnings, sent_to(web)) == ("completed", [], [SENT])


def test_form_for_another_user_is_a_warning(engine, web):
    run = sign_in(engine, web, f"<input name=user value=bob readonly>{PASSWORD}{BUTTON}")
    assert 'signs in as "bob"' in str(run.warnings)


def test_field_that_the_form_still_needs_is_named(engine, web):
    terms = "<label><input type=checkbox required> I agree</label>"
    run = sign_in(engine, web, USER + PASSWORD + terms + BUTTON)
    assert 'also needs "I agree"' in run.failure_reason


@pytest.mark.parametrize(
    ("page", "quoted"),
    [
        ("<h1>Your account is disabled</h1>", "account is disabled"),
        ("<p>Sorry, we could not sign you in.", "could not sign you in"),
        ("<b>Fatal error</b>: no database", "no database"),
        ("<a href=/>Log in</a><p>Wrong password.<p>" + "About us. " * 90, "Wrong password"),
        ("<script>alert('Wrong password')</script>" + "About us. " * 90, "Wrong password"),
        ("<a href=/out hidden>Log out</a>FORM", "did not let the sign-in go further"),
    ],
    ids=["disabled", "sorry", "crash", "long page", "alert", "hidden way out"],
)
@pytest.mark.usefixtures("impatient")
def test_page_that_turns_the_user_away_is_a_refusal(engine, web, page, quoted):
    run = sign_in(engine, web, then=page)
    assert (run.status, len(sent_to(web))) == ("terminated", 1)
    assert quoted in run.failure_reason


@pytest.mark.parametrize(
    "page",
    [
        "<h1>Security question</h1><label>Your first pet <input></label>",
        "<a href=/out>Sign out</a><h1>You must change your password</h1>" + PASSWORD * 2,
        "<h1>Welcome</h1><a href=/>Log in</a>",
        "<div id=app></div>",
    ],
    ids=["question", "new password", "still offered", "blank"],
)
@pytest.mark.usefixtures("impatient")
def test_unfinished_sign_in_is_not_called_one(engine, web, page):
    run = sign_in(engine, web, then=page)
    assert "may not have finished the sign-in" in str(run.warnings)
    assert run.row.blocks.get().summary == "Sent the sign-in"


@pytest.mark.parametrize(
    "page",
    [
        "<h1>Hello</h1><p>Last failed login: yesterday (wrong password).<p>3 locked orders"
        "<script>document.cookie = 'session=7'</script>",
        HOME + "<form><label>Code <input name=code></label><button>Look up</button></form>",
        "<ul hidden><li><a href=/logout/>Logout</a></ul><h1>Hello</h1><footer><a href=/>Login</a>",
    ],
    ids=["news of others", "a record's code", "login in the footer"],
)
def test_first_page_of_the_site_is_no_refusal(engine, web, page):
    run = sign_in(engine, web, then=page)
    assert (run.status, run.warnings) == ("completed", [])


def test_title_that_is_told_to_screen_readers_is_no_refusal(engine, web):
    web.routes["/home"] = HOME
    form = f"""{USER}{PASSWORD}<div id=told role=alert style='width: 1px; height: 1px; overflow: hidden'></div>
      <button type=button onclick="told.textContent = 'Login - Orders'; setTimeout(() => location = '/home', 4000)">Sign in</button>"""
    assert sign_in(engine, web, form).status == "completed"


@pytest.mark.parametrize(
    ("page", "is_doubted"),
    [("Who are you?", True), ("Orders<script>localStorage.token = 7</script>", False)],
)
def test_sign_in_that_leaves_no_session_and_no_way_out_is_a_warning(engine, web, page, is_doubted):
    assert ("no new session" in str(sign_in(engine, web, then=page).warnings)) == is_doubted
