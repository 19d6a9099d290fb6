"""An application that reads by POST too, and whose blank form has no address of its own."""

import pytest

from blocks.services.browser import targets
from blocks.workflows.registry import name_of
from tests.browser.portal import click, fill, step
from tests.browser.test_sent_once import each, question_of, restart, retried
from tests.support.web import Reply

pytestmark = pytest.mark.slow

APP = """<button onclick="blank()">New</button><main id=view></main><script>
const ask = (path, body) => fetch(path, {method: 'POST', body});
function show(number) {
  view.innerHTML = `<input type=hidden id=record value="${number}">
    <label>Name <input id=called></label><button onclick="save()">Save</button>`;
}
async function blank() { await ask('/defaults', '{}'); show(''); location.hash = 'form'; }
async function save() {
  const reply = await ask('/save', new URLSearchParams({record: record.value, name: called.value}));
  if (reply.ok) location.hash = 'saved';
}
ON_LOAD
</script>"""
REOPENS_AS = {"list": "", "another record": "if (location.hash === '#form') show(7)"}
SAVE = step("action", "send", actions=[click("Save")])


def app(web, on_load=""):
    web.routes |= {"/": APP.replace("ON_LOAD", on_load), "/defaults": {}}
    web.routes["/save"] = lambda request: Reply("", 422 if request.form["name"] == "Bobb" else 200)
    return step("goto_url", url=web.url)


def typing(*more, **marks):
    actions = [click("New") | marks, fill("Name", "{{ current_item }}"), *more]
    return step("navigation", "key_in", actions=actions)


def saves(web):
    return [(it.form.get("record", ""), it.form["name"]) for it in web.at("/save")]


@pytest.mark.parametrize("shown", REOPENS_AS)
def test_form_that_its_address_does_not_bring_back_is_asked_about(engine, web, impatient, shown):
    loop = each(typing(), step("wait_for_input"), SAVE, names=["Ann", "Bob"])
    run = engine.run([app(web, REOPENS_AS[shown]), loop]).answer(data={})
    restart(engine)

    question = question_of(run.answer(data={}))

    assert 'a second time: Click "New"' in question["reason"]
    assert "harmless: true" in question["reason"]
    assert len(web.at("/defaults")) == 2
    assert run.answer(decision="retry").failed_items == 0
    assert saves(web) == [("", "Ann"), ("", "Bob")]


def test_click_that_sends_only_on_a_fresh_page_is_asked_about(engine, web, impatient):
    caches = "const fetchBlank = blank; blank = () => { blank = () => show(''); fetchBlank() }"
    loop = each(typing(), step("wait_for_input"), SAVE, names=["Ann", "Bob"])
    run = engine.run([app(web, caches), loop]).answer(data={})
    restart(engine)

    assert "It had not the first time" in question_of(run.answer(data={}))["reason"]
    assert run.answer(decision="retry").failed_items == 0
    assert saves(web) == [("", "Ann"), ("", "Bob")]


def test_harmless_click_is_redone_and_a_save_beside_it_is_not(engine, web):
    form = typing(click("Save"), harmless=True) | {"on_interrupt": "ask"}
    check = step("evaluate", value="$ 1 / (current_item != 'Bob')")
    first = engine.run([app(web), each(form, check, names=["Bobb"])])

    second = retried(first, {"each[0]": "Bob"})
    assert (second.status, second.failed_items) == ("completed", 1)
    question = question_of(retried(second, {"each[0]": "Rob"}))

    assert question["values"]["Name"] == "Bob"
    assert "harmless" not in question["reason"]
    assert saves(web) == [("", "Bobb"), ("", "Bob")]


def test_question_about_a_click_without_values_promises_none(engine, web):
    opening = app(web)
    web.routes["/defaults"] = Reply("", 504)

    run = engine.run([opening, each(typing(), names=["Ann"])])
    question = question_of(run)

    assert question["question"].startswith(f'Did "{name_of(typing())}" (key_in) go through')
    assert "values below" not in question["reason"]
    assert "harmless: true" in question["reason"]


def test_field_is_waited_for_until_its_form_unlocks_it(engine, web):
    web.routes["/"] = """<label>Name <input readonly
      onfocus="setTimeout(() => this.readOnly = false, 300)"></label>"""
    run = engine.run([step("navigation", url=web.url, actions=[fill("Name", "Ann")])])
    assert run.status == "completed", run


def test_field_that_stays_read_only_fails(engine, web, impatient):
    web.routes["/"] = "<label>Name <input readonly></label>"
    run = engine.run([step("navigation", url=web.url, actions=[fill("Name", "Ann")])])
    assert "is read-only" in run.failure_reason


def test_page_that_loads_by_one_request_after_another_is_waited_for(engine, web, monkeypatch):
    monkeypatch.setattr(targets, "PATIENCE", 2)
    web.routes["/part"] = {}
    web.routes["/"] = """<script>const loading = setInterval(() => fetch('/part'), 200);
      setTimeout(() => { clearInterval(loading); document.body.append('Ready') }, 3500)</script><p>"""
    wait = {"do": "hover", "target": "Ready"}
    run = engine.run([step("action", url=web.url, actions=[wait])])
    assert run.status == "completed", run


def test_box_with_suggestions_is_a_combobox_called_by_its_own_hint(engine, web, impatient):
    web.routes["/"] = """<div><button>Filters</button><input placeholder=Search list=known></div>
      <datalist id=known></datalist>"""
    actions = [fill({"role": "combobox", "name": "Search"}, "a"), fill("Town", "b")]
    run = engine.run([step("navigation", url=web.url, actions=actions)])
    assert 'Could not find "Town"' in run.failure_reason
    assert 'The page has: textbox "Search".' in run.failure_reason


def test_work_that_a_worker_sends_later_is_waited_for(engine, web):
    web.routes["/sync"] = {}
    later = "onmessage = ({data}) => setTimeout(() => fetch(data.to, {method: 'POST', body: data.note}), 2500)"
    web.routes[
        "/"
    ] = f"""<script>const keeper = new Worker(URL.createObjectURL(new Blob([`{later}`])))</script>
      <label>Note <input id=note></label><button onclick="this.after('1 note');
        keeper.postMessage({{to: origin + '/sync', note: note.value}})">Take over</button>"""
    actions = [fill("Note", "Taxi"), click("Take over")]
    engine.result([step("navigation", url=web.url, actions=actions)])
    assert [request.body for request in web.at("/sync")] == [b"Taxi"]


def test_row_is_still_known_while_the_cell_that_names_it_is_edited(engine, web):
    edit = "this.onclick = null; this.innerHTML = `<input value='${this.textContent}'>`"
    rows = "".join(f'<tr><td>{n}.00<td onclick="{edit}">Bill {n}</td>' for n in (7, 8))
    web.routes["/"] = f"<table><tr><th>Amount<th>Notes{rows}</table>"
    actions = [click("Bill 8"), fill({"label": "Notes", "row": "Bill 8"}, "Disputed")]
    blocks = [step("navigation", url=web.url, actions=actions), step("extraction", table=True)]
    assert [row["Notes"] for row in engine.result(blocks)] == ["Bill 7", "Disputed"]


def test_script_that_saves_and_opens_the_records_own_form_is_believed(engine, web):
    form = "<label>Code <input value='{}'></label><button onclick=\"{}\">Save</button>".format
    save = "fetch('/api', {method: 'POST', body: 'A7'}).then(() => location = '/edit/7')"
    web.routes |= {"/": form("", save), "/api": {"id": 7}, "/edit/7": form("A7", "")}
    run = engine.run([step("navigation", url=web.url, actions=[fill("Code", "A7"), click("Save")])])
    assert (run.status, run.warnings) == ("completed", [])


def test_dialog_with_a_red_title_is_quoted_with_its_reason(engine, web):
    web.routes["/api"] = Reply("", 500)
    web.routes["/"] = """<label>Name <input></label><div role=dialog id=box hidden>
      <div class=alert-danger><button>x</button><h5>Not created</h5></div><p>The name is taken</div>
      <button onclick="fetch('/api', {method: 'POST'}).then(() => box.hidden = false)">Save</button>"""
    run = engine.run([step("navigation", url=web.url, actions=[fill("Name", "A"), click("Save")])])
    assert '"Not created The name is taken"' in run.failure_reason


def test_late_refusal_after_a_button_with_any_name(engine, web):
    web.routes["/"] = """<label>PIN <input></label><p id=said aria-live=polite></p>
      <button onclick="setTimeout(() => said.textContent = 'PINs do not match.', 600)">Lock it</button>"""
    run = engine.run(
        [step("navigation", url=web.url, actions=[fill("PIN", "1"), click("Lock it")])]
    )
    assert "PINs do not match" in run.failure_reason
