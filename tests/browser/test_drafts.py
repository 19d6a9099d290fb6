"""A form that saves itself as a new record is not typed into again unasked. Other forms are."""

import pytest

from tests.browser.portal import click, fill, step
from tests.browser.test_sent_once import each, question_of, restart, retried
from tests.support.web import Reply

FORM = """<form id=f method=post action=/pages/add><input type=hidden name=id><input type=hidden name=customer_id>
<label>Title <input name=heading></label><label>Text <input name=text></label><button>Publish</button></form>
<script>let timer, kept = '';
f.oninput = () => { clearTimeout(timer); timer = setTimeout(async () => {
  const reply = await fetch('/api' + kept, {method: 'POST', body: f.heading.value + '&' + f.text.value});
  const said = await reply.json().catch(() => ({}));
  THEN;
}, PAUSE) };</script>"""
NEVER = {"do": "wait_for", "target": "All done", "wait_seconds": 0.2}
JSON = {"Content-Type": "application/json"}
MOVES = ({"pk": 7}, "history.replaceState(null, '', `/pages/${said.pk}/edit`)")
CREATES = {
    "address": MOVES,
    "action": ({"to": "/pages/7"}, "f.action = said.to"),
    "hidden id": ({"page": {"id": 7}}, "f.elements.id.value = said.page.id"),
    "later request": ({"noteId": 7}, "fetch(`/notes/${said.noteId}`, {method: 'PUT'})"),
    "201": (Reply('{"id": 7}', 201, JSON), ""),
    "location": (Reply("{}", 201, JSON | {"Location": "/pages/7"}), ""),
}
ONLY_ASKS = {
    "check answered with 201": (Reply('{"valid": true}', 201, JSON), ""),
    "search": ({"hits": [{"id": 7}], "page": 1}, "history.replaceState(null, '', '?page=1')"),
    "look-up": ({"id": 7, "name": "Bolt"}, "f.customer_id.value = said.id"),
}


def form(web, reply, then, *more, pause=0, title="News", **fields):
    web.routes |= {"/api": reply, "/notes/7": {}, "/pages/add": "Published"}
    web.routes["/"] = FORM.replace("THEN", then).replace("PAUSE", str(pause))
    return step("navigation", "form", url=web.url, actions=[fill("Title", title), *more], **fields)


@pytest.mark.parametrize("sign", CREATES)
def test_retry_asks_before_it_makes_a_second_record(engine, web, sign):
    first = engine.run([form(web, *CREATES[sign], NEVER)])

    question = question_of(retried(first))

    assert "saved itself as a new record" in question["reason"]
    assert question["values"] == {"Title": "News"}
    assert len(web.at("/api")) == 1


@pytest.mark.parametrize("kind", ONLY_ASKS)
def test_field_that_only_asks_the_site_is_typed_into_again(engine, web, kind):
    first = engine.run([form(web, *ONLY_ASKS[kind], NEVER)])
    assert retried(first).status == "failed"
    assert len(web.at("/api")) == 2


def test_further_attempt_goes_on_with_the_record_that_was_saved_after_the_failure(engine, web):
    run = engine.run([form(web, *MOVES, NEVER, pause=700, max_retries=1)])
    assert (run.status, run.blocks["form"].attempt) == ("failed", 2)
    assert len(web.at("/api")) == 1


def test_lost_page_is_typed_into_again_only_if_a_person_says_so(engine, web):
    typing = form(web, *CREATES["201"], pause=400)
    more = step("action", "more", actions=[fill("Text", "Hello")])
    run = engine.run(
        [typing, more, step("wait_for_input"), step("action", actions=[click("Publish")])]
    )
    restart(engine)
    saves = len(web.at("/api"))

    assert question_of(run.answer(data={}))["choices"]["retry"] == "Type it again"
    assert len(web.at("/api")) == saves
    assert run.answer(decision="retry").status == "completed"
    assert [it.form["heading"] for it in web.at("/pages/add")] == ["News"]


def test_next_run_asks_before_it_types_what_a_failed_item_had_saved(engine, web):
    loop = each(form(web, *MOVES, NEVER, title="{{ current_item }}"), names=["News"])
    version = engine.publish([loop | {"skip_seen": "{{ current_item }}"}])
    engine.run(version)

    assert "a second time" in question_of(engine.run(version))["question"]
    assert len(web.at("/api")) == 1


@pytest.mark.parametrize(
    ("button", "later", "warns"),
    [
        ("Save", [], True),
        ("Save", [step("goto_url", url="{{ home }}")], True),
        ("Save", [step("action", actions=[click("Save")])], False),
        ("Search", [], False),
    ],
    ids=["last block", "page is left", "saved after the loop", "nothing to save"],
)
def test_form_that_no_step_sends_is_a_warning(engine, web, button, later, warns):
    page = f"<form method=post action=/add><label>Title <input name=a></label><button>{button}"
    web.routes |= {"/": page, "/add": "Saved."}
    typing = step("navigation", "form", actions=[fill("Title", "{{ current_value }}")])
    loop = step("for_loop", loop_over=["News"], loop_blocks=[typing])
    blocks = [step("goto_url", "open", url=web.url), loop, *later]
    run = engine.run(blocks, {"home": web.url}, parameters=[{"key": "home"}])
    assert run.status == "completed", run.failure_reason
    assert ('no step clicks "Save"' in str(run.warnings)) == warns
    assert bool(run.warnings) == warns
