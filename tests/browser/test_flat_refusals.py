"""Refusals that have only their words to show for it."""

import pytest

from tests.browser.portal import click, fill, redirect, step
from tests.browser.test_proofs import by_script, form, shown_once, socket_answering
from tests.support.web import Reply

MENU = "<nav>" + "<a href=/>Another entry of the menu</a> " * 80 + "</nav>"
TAKEN = "<p>That customer already exists.</p>"


def saved(engine, web, email="ada", button="Save"):
    actions = [fill("Email", email), click(button)]
    return engine.run([step("navigation", url=web.url, actions=actions)])


@pytest.mark.parametrize(
    "routes",
    [
        {"/": form(), "/save": MENU + TAKEN + form()},
        {"/": form(), "/save": redirect("/list"), "/list": shown_once(MENU + TAKEN, MENU)},
        {"/": by_script(f"out.innerHTML = '{TAKEN}'"), "/save": ""},
    ],
    ids=["over a blank form", "after a redirect", "by a script"],
)
def test_plain_words_fail_the_step(engine, web, routes):
    web.routes |= routes
    run = saved(engine, web)
    assert run.status == "failed"
    assert "That customer already exists." in run.failure_reason
    assert len(web.at("/save")) == 1


def test_such_words_in_a_record_or_a_standing_text_are_no_refusal(engine, web):
    standing = f"{MENU}<p>You are not allowed to see the salaries.</p>"
    news = """<h1>Access denied at gate 4</h1><p>If it already exists, it is replaced.</p>
      <ul><li>Something went wrong at the printer <a href=/>Open</a></ul>"""
    web.routes |= {"/": form(), "/save": redirect("/list")}
    web.routes["/list"] = shown_once(standing + news, standing)
    run = saved(engine, web, "Access denied at gate 4")
    assert (run.status, run.warnings) == ("completed", [])


def test_alert_in_place_of_saving_is_a_refusal_in_any_words(engine, web):
    web.routes["/"] = by_script("", before="return alert('The two are different')")
    assert "The two are different" in saved(engine, web).failure_reason


def test_refusal_that_comes_over_a_socket_after_the_dialog_has_closed(engine, web):
    with socket_answering("That customer already exists.", after=0.7) as address:
        web.routes["/"] = f"""<p id=note></p><div id=box><label>Email <input></label>
          <button onclick="line.send('save'); box.remove()">OK</button></div>
          <script>line = new WebSocket('{address}');
          line.onmessage = (it) => note.textContent = it.data</script>"""
        assert "already exists" in saved(engine, web, button="OK").failure_reason


def test_block_that_reads_the_answer_still_gets_it(engine, web):
    web.routes |= {"/": form(), "/save": MENU + TAKEN}
    save = step("navigation", url=web.url, actions=[fill("Email", "ada"), click("Save")])
    run = engine.run([save, step("extraction", fields={"said": {"css": "p"}})])
    assert run.result == {"said": "That customer already exists."}
    assert "already exists" in str(run.warnings)


def test_alert_after_a_save_by_get_is_no_refusal(engine, web):
    saves = "await fetch('/note?email=' + f.email.value); return alert('Record updated')"
    web.routes |= {"/": by_script("", before=saves), "/note": "ok"}
    assert (saved(engine, web).status, len(web.at("/note"))) == ("completed", 1)


@pytest.mark.parametrize("answer", [False, {"saved": False}, {"d": False}])
def test_bare_no_under_a_standing_form_fails_the_step(engine, web, answer):
    web.routes |= {"/": by_script(""), "/save": Reply(answer)}
    assert "may not have been saved" in saved(engine, web).failure_reason
    assert len(web.at("/save")) == 1


def test_bare_no_is_a_warning_when_the_form_is_gone(engine, web):
    web.routes |= {"/": by_script("document.body.innerHTML = 'People'"), "/save": Reply(False)}
    run = saved(engine, web)
    assert run.failure_reason is None
    assert "only answer was false" in str(run.warnings)


@pytest.mark.parametrize(
    ("script", "answer"),
    [
        ("out.innerHTML = 'Saved.'", False),
        ("", {"id": 3, "sent": False}),
        ("", {"saved": True, "sent": False}),
        ("", True),
    ],
)
def test_false_beside_good_news_or_in_a_record_is_no_refusal(engine, web, script, answer):
    web.routes |= {"/": by_script(script), "/save": Reply(answer)}
    run = saved(engine, web)
    assert (run.failure_reason, run.warnings) == (None, [])


@pytest.mark.parametrize("said", ["Please review. Thanks!", "Thank you.</p><p>That name is taken."])
def test_thanks_in_an_error_message_is_no_good_news(engine, web, said):
    alert = f"<div class='alert alert-danger' role=alert><p>{said}</p></div>"
    web.routes |= {"/": form(), "/save": alert + form()}
    assert "refused" in saved(engine, web).failure_reason


@pytest.mark.slow
def test_red_words_under_a_field_with_no_mark_are_quoted(engine, web):
    web.routes["/"] = """<style>.x1 {color: #cd2b31}</style><div><p><input aria-label=Email>
      <div><span class=x1 id=why></span></div></div>
      <button onclick="why.textContent = 'It must have an @'">Save</button>"""
    assert "It must have an @" in saved(engine, web).failure_reason
