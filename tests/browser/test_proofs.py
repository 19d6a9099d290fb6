"""A step counts only with its proof, and a save that worked raises no false alarm."""

import threading
import time
from contextlib import contextmanager

import pytest
from websockets.sync.server import serve

from blocks.errors import BlockError
from blocks.services.browser import reactions
from blocks.services.browser.values import is_same, is_yes
from tests.browser.portal import PDF, click, fill, redirect, step
from tests.support.web import Reply

FORM = """{note}<form method=post action=/save id=f><p><label>Email <input name=email value="{email}"></label>{beside}</p>
<button>Save</button></form><div id=out></div>"""
RED_HINTS = "<style>small { color: #a94442 }</style>"
SAVE = [fill("Email", "ada@example"), click("Save")]


def form(note="", beside="", email=""):
    return FORM.format(note=note, beside=beside, email=email)


def by_script(then, before=""):
    return (
        form()
        + f"""<script>f.onsubmit = async (event) => {{ event.preventDefault(); {before}
      const reply = await fetch('/save', {{method: 'POST', body: JSON.stringify({{email: f.email.value}})}}); {then} }}</script>"""
    )


@contextmanager
def socket_answering(words, after):
    def answer(socket):
        for _ in socket:
            time.sleep(after)
            socket.send(words)

    with serve(answer, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}"


def shown_once(first, later):
    pages = [later, first]
    return lambda _: pages.pop() if len(pages) > 1 else later


REFUSALS = {
    "status 500": (form(), Reply("<h1>The ledger is closed</h1>", 500), "The ledger is closed"),
    "form comes back": (
        form(),
        form(beside="<span class=errorlist>Enter a valid email.</span>"),
        "Enter a valid email.",
    ),
    "unmarked": (
        form(),
        form("<p>That address is not valid.</p>", email="ada@example"),
        "not valid",
    ),
    "only the field's box is marked": (
        form(beside="<small>Where we write to</small>"),
        RED_HINTS
        + form(beside="<small>Too long by half</small>").replace("<p>", "<p class=has-error>"),
        "Email: Too long by half",
    ),
    "only the field is marked": (
        form(),
        RED_HINTS
        + form(beside="<small>Too long by half</small>").replace(
            "<input", "<input aria-invalid=true"
        ),
        "Email: Too long by half",
    ),
    "a field is marked, and a script says why": (
        by_script("f.email.className = 'boxError'; out.innerHTML = '<p>Save failed.</p>'"),
        "ok",
        'marks "Email" as wrong, and says: "Save failed."',
    ),
    "plain words from a script": (
        by_script("out.innerHTML = '<div role=dialog>Sorry, that did not work.</div>'"),
        "ok",
        "Sorry, that did not work.",
    ),
    "red text": (form(), form("<font color=red>Domain on hold</font>"), "Domain on hold"),
    "422 unseen": (
        by_script(""),
        Reply({"errors": {"email": ["has no domain"]}}, 422),
        "has no domain",
    ),
    "200 in JSON": (by_script(""), {"success": False, "message": "Quota used up"}, "Quota used up"),
    "alert role": (
        by_script("out.innerHTML = '<p role=alert>Could not save.</p>'"),
        "ok",
        "Could not save.",
    ),
    "alert box": (by_script("alert('Duplicate address')"), "ok", "Duplicate address"),
    "422 beside a beacon": (
        by_script("", "fetch('/collect', {method: 'POST'});"),
        Reply("", 422),
        "422",
    ),
    "browser's check": (
        form().replace("name=email", "name=email pattern=[0-9]+"),
        "Saved",
        "Email: Please match",
    ),
    "script's check": (
        by_script("", "out.innerHTML = '<b class=text-danger>No domain</b>'; return;"),
        "ok",
        "No domain",
    ),
    "dead button": (by_script("", "return;"), "ok", "Nothing was sent"),
    "error page after a redirect": (form(), redirect("/closed"), "Books are shut"),
    "warning that says no": (
        form(),
        form("<p class=alert-warning>It exists. Nothing was saved.</p>"),
        "Nothing was saved",
    ),
    "question left open": (
        by_script("", "out.innerHTML = '<div role=dialog>Save anyway?</div>'; return;"),
        "ok",
        "Save anyway?",
    ),
    "in the background": (
        by_script(
            "out.innerHTML = 'Saving…'; setTimeout(() => out.innerHTML = '<p class=error>Over the limit</p>', 1500)"
        ),
        Reply({}, 202),
        "Over the limit",
    ),
    "by a redirect": (form(), redirect("/flash"), "Period is locked"),
}
OLD = "<div class='alert alert-danger'>Your last payment failed.</div>"
SUCCESSES = {
    "old warning": (form(OLD), OLD + "<p>Record 7</p>"),
    "success alert": (by_script("out.innerHTML = '<p role=alert>Record 7 is in.</p>'"), "ok"),
    "failed beacon": (
        by_script(
            "fetch('/analytics', {method: 'POST'}); navigator.sendBeacon('/x'); out.append('7')"
        ),
        "ok",
    ),
    "red data": (
        form(),
        "<table><tr><th>No<th>State<tr><td>7<td><span class=text-danger>Overdue</span></table><button class=btn-danger>Delete</button>",
    ),
    "notice on the next page": (form(), redirect("/list")),
    "slow check first": (by_script("out.append('7')", "await fetch('/slow');"), "ok"),
    "offer to undo": (
        by_script(
            "out.innerHTML = '7'",
            "out.innerHTML = 'Sending… Undo'; await new Promise((go) => setTimeout(go, 2500));",
        ),
        "ok",
    ),
}


def run_save(engine, web, page, answer, *after, **fields):
    web.routes |= {
        "/": page,
        "/save": answer,
        "/collect": "ok",
        "/list": "<p class=text-danger>3 are overdue</p>",
    }
    web.routes["/slow"] = lambda _: time.sleep(3.5) or "ok"
    web.routes["/closed"] = "<div class='alert alert-danger'>Books are shut</div>"
    web.routes["/flash"] = shown_once("<p class='flash error'>Period is locked</p>", "<p>List</p>")
    return engine.run([step("navigation", url=web.url, **{"actions": SAVE} | fields), *after])


@pytest.mark.parametrize("kind", REFUSALS)
def test_refusal_fails_the_block_in_the_sites_words_and_is_not_tried_again(engine, web, kind):
    page, answer, words = REFUSALS[kind]
    run = run_save(engine, web, page, answer, max_retries=1)
    assert (run.status, run.blocks["navigation"].attempt) == ("failed", 1)
    assert words in run.failure_reason
    assert "Not proven" not in str(run.output)


@pytest.mark.parametrize("kind", SUCCESSES)
def test_save_that_worked_raises_no_alarm(engine, web, kind):
    run = run_save(engine, web, *SUCCESSES[kind])
    assert (run.status, run.warnings, len(web.at("/save"))) == ("completed", [], 1), run


HELD_BACK = """<button onclick="note.innerHTML = 'Archived <button>Undo</button>';
  setTimeout(async () => { note.innerHTML = '';
    if (!(await fetch('/save', {method: 'DELETE'})).ok) note.innerHTML = 'Could not archive' }, 2000)
">Archive</button><div id=note role=alert></div>"""


@pytest.mark.parametrize(("status", "ends"), [(200, "completed"), (422, "failed")])
def test_step_that_can_be_undone_counts_once_it_has_been_sent(engine, web, status, ends):
    archive = click("Archive") | {"expect": "Archived"}
    run = run_save(engine, web, HELD_BACK, Reply("", status), actions=[archive])
    assert (run.status, run.warnings, len(web.at("/save"))) == (ends, [], 1), run


def test_good_news_that_comes_before_the_request_proves_nothing(engine, web):
    page = """<label>Email <input></label><p id=note></p><button onclick="note.innerHTML = 'Saved';
      setTimeout(() => fetch('/save', {method: 'POST'}), 2000)">Save</button>"""
    assert "status 422" in run_save(engine, web, page, Reply("", 422)).failure_reason


def test_good_news_with_no_request_at_all_is_a_warning(engine, web, monkeypatch):
    monkeypatch.setattr(reactions, "BOAST_SECONDS", 0.2)
    page = """<label>Email <input></label><p id=note></p>
      <button onclick="note.innerHTML = 'Saved'">Save</button>"""
    assert "sent nothing to the site" in str(run_save(engine, web, page, "").warnings)


@pytest.mark.parametrize("button", ["Delete", "Archive"])
def test_question_in_a_bubble_must_be_answered(engine, web, button):
    page = f"""<button onclick="bubble.hidden = false">{button}</button>
      <div id=bubble hidden><p>Are you sure?</p><div><button>Cancel</button>
      <button onclick="bubble.hidden = true; fetch('/save', {{method: 'POST'}})">OK</button></div></div>"""
    left_open = run_save(engine, web, page, "", actions=[click(button)])
    assert "no step answers" in left_open.failure_reason
    answered = run_save(engine, web, page, "", actions=[click(button), click("OK")])
    assert (answered.status, answered.warnings, len(web.at("/save"))) == ("completed", [], 1)


def test_late_refusal_over_a_socket_is_waited_for(engine, web):
    with socket_answering("The address is invalid", after=2) as address:
        page = f"""<label>Email <input></label><p id=note role=alert></p>
          <button onclick="line.send('save')">Save</button>
          <script>line = new WebSocket('{address}');
          line.onmessage = (it) => note.textContent = it.data</script>"""
        assert "The address is invalid" in run_save(engine, web, page, "").failure_reason


def test_outage_is_tried_again(engine, web):
    answers = ["Saved", Reply("Back soon", 503)]
    assert (
        run_save(engine, web, form(), lambda _: answers.pop(), max_retries=1).status == "completed"
    )


def test_refusal_is_left_to_the_block_that_reads_it_and_is_a_warning_unless_judged(engine, web):
    page, answer, words = REFUSALS["form comes back"]
    read, check = (
        step("extraction", fields={"why": {"css": ".errorlist"}}),
        step("validation", expect=words),
    )

    run = run_save(engine, web, page, answer, read)
    assert (run.result, [it["label"] for it in run.warnings]) == ({"why": words}, ["navigation"])
    run = run_save(engine, web, page, answer, check)
    assert (run.status, run.warnings) == ("completed", [])
    assert run_save(engine, web, page, answer, check, on_refusal="fail").status == "failed"


def test_step_fails_without_what_it_expects_and_is_not_sent_again(engine, web, impatient):
    actions = [SAVE[0], SAVE[1] | {"expect": "Thank you"}]
    assert run_save(engine, web, form(), "Thank you", actions=actions).status == "completed"
    run = run_save(engine, web, form(), "Hm", actions=actions, max_retries=1)
    assert 'did not show "Thank you"' in run.waiting_for[0]["info"]["reason"]
    assert len(web.at("/save")) == 2


def sent(engine, web, fields, *actions):
    web.routes |= {
        "/": f"<form method=post action=/save id=f>{fields}<button>Save</button></form>",
        "/save": "Saved",
    }
    run = engine.run([step("navigation", url=web.url, actions=[*actions, click("Save")])])
    return run, [request.form for request in web.at("/save")]


def test_field_that_keeps_its_own_value_gets_keys(engine, web):
    amount = """<label>Amount <input name=a value=7.00 data-kept=7 onkeydown="this.dataset.keyed = 1"
      oninput="if (dataset.keyed) dataset.kept = value" onblur="value = Number(dataset.kept).toLocaleString('en', {minimumFractionDigits: 2})"></label>"""
    assert sent(engine, web, amount, fill("Amount", 1234.5))[1] == [{"a": "1,234.50"}]


def test_field_that_a_later_choice_empties_is_filled_again(engine, web):
    fields = "<label>Amount <input name=a></label><label>Unit <select name=u onchange=\"f.a.value = ''\"><option>kg<option>t</select></label>"
    choice = {"do": "select", "target": "Unit", "value": "t"}
    assert sent(engine, web, fields, fill("Amount", "5"), choice)[1] == [{"a": "5", "u": "t"}]


def test_field_that_cuts_its_value_short_fails_before_anything_is_sent(engine, web):
    run, forms = sent(
        engine, web, "<label>Code <input name=a maxlength=4></label>", fill("Code", "AB-1234")
    )
    assert 'should show "AB-1234", but shows "AB-1"' in run.failure_reason
    assert forms == []


def test_field_that_rewrites_its_value_as_the_mouse_goes_down_on_save_is_not_sent(engine, web):
    field = """<label>Due <input name=a></label><script>
      addEventListener("mousedown", () => f.a.value = f.a.value.replace("04-31", "05-01"))</script>"""
    run, forms = sent(engine, web, field, fill("Due", "2027-04-31"))
    assert 'but shows "2027-05-01"' in run.failure_reason
    assert forms == []


def test_suggestion_that_was_picked_and_a_line_that_was_added_are_not_typed_again(engine, web):
    fields = """<label>Town <input name=town oninput="hint.hidden = false" onblur="setTimeout(() => hint.hidden = true, 200)"></label>
      <p id=hint hidden style="cursor: pointer" onclick="f.town.value = textContent">Leeds West</p>
      <label>Part <input name=item></label><input type=hidden name=parts>
      <button type=button onclick="parts.value += item.value; item.value = ''">Add</button>"""
    actions = fill("Town", "Lee"), click("Leeds West"), fill("Part", "nut"), click("Add")
    assert sent(engine, web, fields, *actions)[1] == [
        {"town": "Leeds West", "item": "", "parts": "nut"}
    ]


def test_tick_follows_yes_no_and_blank(engine, web):
    cells = {"a": "N", "b": None, "c": "", "d": "Nein", "e": "Oui", "f": True}
    boxes = "".join(
        f"<label><input type=checkbox name={n} {'checked' * (n < 'e')}>Box {n}</label>"
        for n in cells
    )
    ticks = [
        {"do": "check", "target": f"Box {name}", "value": f"$ {value!r}"}
        for name, value in cells.items()
    ]
    assert sent(engine, web, boxes, *ticks)[1] == [{"e": "on", "f": "on"}]
    with pytest.raises(BlockError, match="neither yes nor no"):
        is_yes("maybe")


def test_dialog_is_dismissed_and_the_pointer_does_more_than_click(engine, web):
    web.routes[
        "/"
    ] = """<p id=out></p><button onclick="out.append(confirm('Sure?') + ' ')">Ask</button>
      <p ondblclick="out.append('double ')" oncontextmenu="out.append('right ')" draggable=true>Card</p>
      <p ondragover="event.preventDefault()" ondrop="out.append('dropped')">Bin</p>"""
    actions = [
        click("Ask") | {"dialog": "dismiss"},
        *({"do": do, "target": "Card"} for do in ("double_click", "right_click")),
    ]
    actions.append({"do": "drag", "target": "Card", "value": "Bin"})
    read = step("extraction", fields={"out": {"css": "#out"}})
    assert engine.result([step("action", url=web.url, actions=actions), read]) == {
        "out": "false double right dropped"
    }


def test_download_by_address_can_be_the_first_browser_block(engine, web):
    web.routes["/a.pdf"] = Reply(PDF, headers={"Content-Type": "application/pdf"})
    run = engine.run([step("file_download", url=f"{web.url}/a.pdf")])
    assert [run.read(file) for file in run.downloaded_files] == [PDF], run


@pytest.mark.parametrize(
    ("wanted", "shown", "same"),
    [
        ("1234.5", "1,234.50", True), ("1234.5", "1.234,50 €", True), ("-5", "($5.00)", True), ("1250", "EUR 1 250", True),
        ("12.50", "1,250", False), ("1250", "12.50", False), ("12.5", "125", False), ("5", "-5", False), ("11.10", "11.1", True),
        ("007", "7", False), ("5551234567", "+1 (555) 123-4567", True), ("5551234567", "(555) 123-456_", False),
        ("de89370400440532013000", "DE89 3704 0044 0532 0130 00", True), ("a.b@c.de", "ab@c.de", False),
        ("2026-01-31", "31.01.2026", True), ("1/2/2026", "01/02/2026", True), ("01/02/2026", "02/01/2026", False),
        ("2026-01-31", "Jan 30, 2026", False), ("", "__/__/____", True), ("", "old", False), ("Ann", "", False),
    ],
)  # fmt: skip
def test_values_are_compared_by_what_they_mean(wanted, shown, same):
    assert is_same(wanted, shown) is same


def test_form_that_comes_back_filled_in_with_no_good_news_is_not_taken_on_trust(engine, web):
    run = run_save(engine, web, form(), form("<p>Too long by half</p>", email="ada@example"))
    assert "no word that it was saved" in run.warnings[0]["text"]


def test_save_that_ends_on_a_signed_out_page_without_a_form_is_asked_about(engine, web):
    run = run_save(engine, web, form(), "<p>You have been logged out.</p><a href=/>Go back</a>")
    assert "You have been logged out." in run.waiting_for[0]["info"]["reason"]


@pytest.mark.parametrize("subject", ["Login failed", "Session expired at checkout"])
def test_page_that_repeats_what_was_typed_has_refused_nothing(engine, web, subject):
    page = by_script("out.textContent = 'Ticket 7: ' + f.email.value")
    run = run_save(engine, web, page, "ok", actions=[fill("Email", subject), click("Save")])
    assert (run.status, run.warnings) == ("completed", []), run


def test_list_that_follows_a_form_of_choices_is_no_refusal(engine, web):
    page = "<form method=post action=/save><label>State <select name=s><option>New<option>Paid</select></label><button>Save</button></form>"
    web.routes["/jobs"] = "<p>Job 6 failed</p><p>Job 7</p>"
    choose = {"do": "select", "target": "State", "value": "Paid"}
    run = run_save(engine, web, page, redirect("/jobs"), actions=[choose, click("Save")])
    assert (run.status, run.warnings) == ("completed", []), run


def test_error_is_told_by_its_colour_in_any_notation_and_not_by_a_conditional_class(engine, web):
    web.routes["/save"] = "{}"
    web.routes["/"] = f"""<style>.destructive {{color: oklch(0.58 0.24 27)}}</style>
      <label>Name <input></label><div id=said></div>
      <button onclick="fetch('/save', {{method: 'POST'}}).then(() => said.innerHTML = `
        <p class=error>{"This page is old. " * 30}<p class=error>{"It has a history. " * 30}
        <p class='invalid:border-2'>north<p class=destructive>Too short`)">Save</button>"""
    run = engine.run([step("navigation", url=web.url, actions=[fill("Name", "A"), click("Save")])])
    assert 'It says: "Too short This page is old.' in run.failure_reason


def test_form_that_opens_with_a_complaint_about_its_empty_field_has_refused_nothing(engine, web):
    web.routes["/layout"] = "{}"
    web.routes["/"] = """<form id=f hidden><label>Name <input></label><p class=error>It is required.
      </form><button onclick="fetch('/layout', {method: 'POST'}); f.hidden = false">New</button>"""
    run = engine.run([step("navigation", url=web.url, actions=[click("New"), fill("Name", "A")])])
    assert (run.status, run.warnings) == ("completed", [])


@pytest.mark.parametrize(
    ("wanted", "shown"),
    [
        ("0.125", "125"),
        ("10 EUR", "10 USD"),
        ("1/2", "12"),
        ("1:30", "13:0_"),
        ("10.0.0.1", "100.0.1"),
    ],
)
def test_value_that_a_field_has_made_into_another_is_not_the_same(wanted, shown):
    assert not is_same(wanted, shown)


def test_number_with_three_decimals_is_not_taken_for_thousands(engine, web):
    web.routes["/"] = (
        "<label>Weight <input onblur=\"value = value.slice(0, 6) + ',00'\"></label><button>Save</button>"
    )
    actions = [fill("Weight", "{{ 12345 / 1000 }}"), click("Save")]
    run = engine.run([step("navigation", url=web.url, actions=actions)])
    assert "12.345,00" in run.failure_reason


def test_prefix_may_stand_before_a_number_with_dots():
    assert is_same("555.123.4567", "+1 555.123.4567")
