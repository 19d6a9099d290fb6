"""Forms that would send something else than they show."""

import pytest

from tests.browser.portal import click, fill, step

pytestmark = pytest.mark.slow


def save(engine, web, fields, *actions):
    web.routes["/"] = f"<form method=post action=/save>{fields}<button>Save</button></form>"
    web.routes["/save"] = "Saved"
    run = engine.run([step("navigation", url=web.url, actions=[*actions, click("Save")])])
    return run, [it.form for it in web.at("/save")]


def choose(value):
    return {"do": "select", "target": "Account", "value": value}


ACCOUNTS = """<label>Account <select name=account><option value=7>Cash
  <optgroup label=Sales><option value=1>Other<option value=3>-- Fees<option value=4>-- Fees EU</optgroup>
  <optgroup label=Costs><option value=2>Other<option value=7>Cash</optgroup></select></label>"""


def test_long_list_that_draws_its_options_a_moment_after_a_scroll(engine, web):
    fields = """<input type=hidden name=account id=kept>
      <div role=combobox aria-label=Account id=field onclick="pane.hidden = false">Choose</div>
      <div id=pane hidden style="height: 200px; overflow: auto; position: absolute">
        <div role=listbox id=list style="position: relative; width: 200px; height: 1200px"></div>
      </div><script>
      const draw = () => list.innerHTML = [...Array(60).keys()]
        .filter((n) => n * 20 + 20 > pane.scrollTop && n * 20 < pane.scrollTop + 200)
        .map((n) => `<div role=option style="position: absolute; top: ${n * 20}px">Fund ${n}</div>`)
        .join('');
      let timer;
      pane.onscroll = () => { clearTimeout(timer); timer = setTimeout(draw, 250) };
      list.onclick = ({target}) => {
        kept.value = field.textContent = target.textContent;
        pane.hidden = true;
      };
      draw()</script>"""
    run, sent = save(engine, web, fields, choose("Fund 33"))
    assert (run.failure_reason, sent) == (None, [{"account": "Fund 33"}])


def test_two_options_of_one_name_are_an_error(engine, web):
    run, sent = save(engine, web, ACCOUNTS, choose("Other"))
    assert '2 options called "Other"' in run.failure_reason
    assert '"Sales: Other", "Costs: Other"' in run.failure_reason
    assert sent == []


@pytest.mark.parametrize(("value", "code"), [("Costs: Other", "2"), ("Cash", "7"), ("Fees", "3")])
def test_option_in_a_group_repeated_or_set_in(engine, web, value, code):
    run, sent = save(engine, web, ACCOUNTS, choose(value))
    assert (sent, run.warnings) == ([{"account": code}], [])


SUGGESTS = """<label>Customer <input id=box></label><input type=hidden name=customer id=code>
<ul id=list hidden style="position: absolute; background: white"></ul><script>
box.oninput = () => setTimeout(() => {
  list.hidden = false;
  list.innerHTML = ['Acme Ltd', 'Acme North'].map((name, at) => name.includes(box.value) ?
    `<li onmousedown="[box.value, code.value] = ['${name}', ${at + 1}]">${name}` : '').join('');
}, 150);
box.onblur = () => setTimeout(() => list.hidden = true, 200);
</script>"""


def test_suggestion_with_the_typed_text_is_picked(engine, web):
    run, sent = save(engine, web, SUGGESTS, fill("Customer", "Acme North"))
    assert (sent, run.warnings) == ([{"customer": "2"}], [])


def test_suggestions_of_which_none_is_picked_are_a_warning(engine, web):
    run, _ = save(engine, web, SUGGESTS, fill("Customer", "Acme"))
    assert 'suggests "Acme Ltd", "Acme North"' in str(run.warnings)


def test_form_that_gets_its_values_a_moment_after_loading(engine, web):
    fields = """<label>Name <input name=name id=who></label><input name=city id=city>
      <script>setTimeout(() => [who.value, city.value] = ['Old', 'Oslo'], 900)</script>"""
    assert save(engine, web, fields, fill("Name", "New"))[1] == [{"name": "New", "city": "Oslo"}]


def test_field_that_is_switched_off_is_no_rival(engine, web):
    fields = "<label>Name <input disabled></label><label>Name <input name=name></label>"
    assert save(engine, web, fields, fill("Name", "Ann"))[1] == [{"name": "Ann"}]


@pytest.mark.usefixtures("impatient")
def test_button_is_clicked_where_it_is_not_covered(engine, web):
    fields = """<style>button {position: absolute; left: 0; top: 0; width: 200px}</style>
      <div style="position: absolute; left: 60px; top: 0; width: 300px; height: 40px; z-index: 1">Help</div>"""
    assert save(engine, web, fields)[1] == [{}]


def test_field_that_shows_its_text_only_after_a_pause_gets_it_once(engine, web):
    fields = """<label>Search <input name=q id=box></label><script>let taken = '';
      box.oninput = () => { const typed = box.value; box.value = taken;
        setTimeout(() => box.value = taken = typed, 300) }</script>"""
    assert save(engine, web, fields, fill("Search", "Moreau"))[1] == [{"q": "Moreau"}]


def test_panel_over_a_veil_has_the_field_that_is_meant(engine, web):
    fields = """<label>Name <input name=behind></label>
      <div style="position: fixed; inset: 0; background: rgb(0 0 0 / 0.5)"></div>
      <div style="position: fixed; inset: 0 0 0 50%; background: white">
        <label>Name <input name=panel></label><button>Save</button></div>"""
    assert save(engine, web, fields, fill("Name", "Ann"))[1] == [{"behind": "", "panel": "Ann"}]


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize(("words", "sent"), [("Invoice Birch", [{"id": "2"}]), ("Late", [])])
def test_part_of_a_rows_name_ticks_it_and_a_later_cell_does_not(engine, web, words, sent):
    row = "<tr><td><input type=checkbox name=id value={}><td>Invoice {} (2)<td>May<td>{}".format
    fields = f"<table>{row(1, 'Alder', 'Late')}{row(2, 'Birch', 'Paid')}</table>"
    assert save(engine, web, fields, {"do": "check", "target": words})[1] == sent


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize(
    ("fields", "action"),
    [
        ("<button>Undo pay</button>", click("Pay")),
        ("<label><input type=checkbox>Do not remind</label>", {"do": "check", "target": "Remind"}),
        (
            "<ul><li>Ann<ul><li>Bob <button>Pay</button></ul></ul>",
            click({"words": "Pay", "row": "Ann"}),
        ),
    ],
    ids=["undo", "do not", "a branch's"],
)
def test_control_that_means_something_else_is_not_used(engine, web, fields, action):
    run, sent = save(engine, web, fields, action)
    assert "Could not find" in run.failure_reason
    assert sent == []


@pytest.mark.parametrize(
    ("fields", "action"),
    [
        ("<button type=button onclick=remove()>Export all</button>", click("Export")),
        ("<input placeholder='Search by name'>", fill("Name", "Ann")),
    ],
)
def test_control_that_may_do_something_else_is_a_warning(engine, web, fields, action):
    assert "nothing is called just that" in str(save(engine, web, fields, action)[0].warnings)


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize(("shown", "sent"), [("Acme North", [{"customer": "2"}]), ("Acme Ltd", [])])
def test_choice_that_is_listed_under_its_field(engine, web, shown, sent):
    moves_it = f"""<p id=chosen></p><script>list.onclick = () => {{
      [chosen.textContent, box.value, list.hidden] = ['{shown}', '', true] }}</script>"""
    fields = f"<div>{SUGGESTS}{moves_it}</div>"
    action = {"do": "select", "target": "Customer", "value": "Acme North"}
    assert save(engine, web, fields, action)[1] == sent


@pytest.mark.parametrize("marks", ["><tr class=invalid", "aria-live=polite><tr"])
def test_row_of_the_list_that_follows_a_save_is_no_refusal(engine, web, marks):
    form = "<form method=post><label>Name <input name=name></label><button>Save</button></form>"
    listed = f"<table><thead><tr><th>Name<th>City<th>State<tbody {marks}><td>Bob<td>Oslo<td>invalid</table>"
    web.routes["/"] = lambda request: form if request.method == "GET" else listed
    run = engine.run(
        [step("navigation", url=web.url, actions=[fill("Name", "Ann"), click("Save")])]
    )
    assert (run.status, run.warnings) == ("completed", []), run.failure_reason


def test_radio_buttons_under_a_label_that_is_tied_to_nothing(engine, web):
    radio = "<div><label><input type=radio name=account value={0}>{0}</label></div>".format
    fields = f"<div><label for=''>Account</label><p>Where it goes.</p>{radio('Cash')}{radio('Bank')}</div>"
    assert save(engine, web, fields, choose("Bank"))[1] == [{"account": "Bank"}]


@pytest.mark.usefixtures("impatient")
def test_button_for_all_records_is_not_taken_for_one(engine, web):
    fields = "<button formaction=/all>Delete all</button>"
    run, _ = save(engine, web, fields, click("Delete"))
    assert "Could not find" in run.failure_reason
    assert web.at("/all") == []


COUNTRY = "<label>Country <select name=country><option>Spain<option>France</select></label>"
ACTIVE = "<label>Active <select name=active><option>No<option>Yes</select></label>"
BUTTONS = """<fieldset><legend>Active</legend><label><input type=radio name=active value=y>Yes</label>
  <label><input type=radio name=active value=n>No</label></fieldset>"""
CHECK, UNCHECK = ({"do": do, "target": "Active"} for do in ("check", "uncheck"))


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize(
    ("fields", "action", "sent"),
    [
        (COUNTRY, fill("Country", "France"), {"country": "France"}),
        (f"<input aria-label='Country code'>{COUNTRY}", fill("Country", "France"), {"country": "France"}),
        (f"<label><input type=checkbox name=x>Active user</label>{ACTIVE}", CHECK, {"active": "Yes"}),
        (BUTTONS, CHECK | {"value": "no"}, {"active": "n"}),
        (BUTTONS, UNCHECK, {"active": "n"}),
    ],
)  # fmt: skip
def test_list_is_chosen_from_when_it_is_filled_or_ticked(engine, web, fields, action, sent):
    assert save(engine, web, fields, action)[1] == [sent]


def test_folded_section_is_opened_for_its_field(engine, web):
    fields = """<label>Phone type <input name=kind></label>
      <details><summary>More</summary><label>Phone: <input name=phone></label></details>"""
    assert save(engine, web, fields, fill("Phone", "1"))[1] == [{"kind": "", "phone": "1"}]


@pytest.mark.parametrize("target", ["Shipping city", {"words": "City", "row": "Shipping address"}])
def test_field_is_named_with_its_group(engine, web, target):
    group = "<fieldset><legend>{0} address</legend><label>City <input name={0}></label></fieldset>"
    fields = group.format("Billing") + group.format("Shipping")
    assert save(engine, web, fields, fill(target, "Oslo"))[1] == [
        {"Billing": "", "Shipping": "Oslo"}
    ]


@pytest.mark.parametrize(("clock", "warnings"), [("14:30", 1), ("00:00:00", 0)])
def test_time_that_a_date_field_drops_is_a_warning(engine, web, clock, warnings):
    fields = "<label>Due <input type=date name=due></label>"
    run, sent = save(engine, web, fields, fill("Due", f"2027-03-31 {clock}"))
    assert (sent, len(run.warnings)) == ([{"due": "2027-03-31"}], warnings)


OPERATOR = "<select name=how><option>is<option>is not</select><script>let unread</script>"


@pytest.mark.parametrize(
    "line",
    [
        f"<table><tr><th>Owner<td>{OPERATOR}<td><input name=who></table>",
        f"<fieldset><legend>Owner</legend><div>{OPERATOR}<input name=who></div></fieldset>",
    ],
)
def test_text_goes_to_the_field_after_its_captions_list(engine, web, line):
    assert save(engine, web, line, fill("Owner", "Ann"))[1] == [{"how": "is", "who": "Ann"}]


def test_fields_that_show_only_a_prompt_or_stand_under_a_heading(engine, web):
    fields = """<select name=payer aria-label=Payer><option>Any payer<option>Ann</select>
      <h3><a href=#new>Add comment</a></h3><div><label>Markdown works <textarea name=text></textarea></label></div>
      <input type=hidden name=q id=q><p><div contenteditable data-placeholder="Search term..."
        oninput="q.value = textContent"></div>"""
    steps = [choose("Ann") | {"target": "Any payer"}, fill("Add comment", "Hi")]
    assert save(engine, web, fields, *steps, fill("Search term", "x"))[1] == [
        {"payer": "Ann", "text": "Hi", "q": "x"}
    ]


def test_drop_down_in_a_dialog_that_is_still_fading_in(engine, web):
    fields = """<div role=menuitem style='opacity: 0'>More</div>
      <button type=button onclick="box.hidden = false; setTimeout(() => box.style.opacity = 1, 700)">New</button>
      <div id=box hidden style='position: fixed; top: 99px; opacity: 0'>
      <label>Count <input name=count></label><input type=hidden name=account id=kept>
      <div id=field role=combobox aria-label=Account onclick="list.hidden = false">Cash</div></div>
      <div id=list hidden style='position: fixed; top: 200px' onclick="hidden = true;
        kept.value = field.textContent = event.target.textContent"><p>Cash</p><p>Sales</p></div>"""
    assert save(engine, web, fields, click("New"), choose("Sales"))[1] == [
        {"count": "", "account": "Sales"}
    ]


def test_list_that_asks_for_its_next_page_a_moment_after_its_end_is_reached(engine, web):
    more = "setTimeout(() => offers.insertAdjacentHTML('beforeend', '<li role=option>Zeta'), 500)"
    options = "".join(f"<li role=option>Acme Zeta {n}" for n in range(12))
    fields = f"""<label>Account <input name=account id=account role=combobox readonly
        onclick="offers.hidden = false"></label>
      <ul id=offers role=listbox hidden style='position: absolute; height: 90px; overflow: auto'
        onscroll="if (scrollTop + clientHeight > scrollHeight - 2) {{ onscroll = null; {more} }}"
        onclick="account.value = event.target.textContent; hidden = true">{options}</ul>"""
    assert save(engine, web, fields, choose("Zeta"))[1] == [{"account": "Zeta"}]


def test_field_of_a_dialog_that_comes_up_over_a_link_of_its_name(engine, web):
    fields = """<a href=/sort style='position: absolute; top: 300px; left: 400px'>Account</a>
      <button type=button onclick="veil.hidden = false; setTimeout(() => box.hidden = false, 1200)">Filter</button>
      <div id=veil hidden style='position: fixed; inset: 0; z-index: 1; background: black; opacity: 0.5'></div>
      <div id=box hidden style='position: fixed; inset: 0; z-index: 2'>
        <div style='margin: 200px; height: 300px; background: white'>
        <p><label for=list>Account</label></p><select id=list name=account><option>Cash<option>Sales</select>
        <button>Save</button></div></div>"""
    assert save(engine, web, fields, click("Filter"), choose("Sales"))[1] == [{"account": "Sales"}]


def test_twins_are_told_apart_by_what_stands_near_them(engine, web, impatient):
    fields = "<p>Orders <a href=/a>Menu</a><p>Invoices <a href=/b>Menu</a></p>"
    run, _ = save(engine, web, fields, click("Menu"))
    assert 'link "Menu" near "Orders", link "Menu" near "Invoices"' in run.failure_reason


@pytest.mark.parametrize(
    ("language", "amount", "warnings"), [("en", "12,50", 1), ("de", "12,50", 0), ("de", "1.5", 1)]
)
def test_amount_with_another_decimal_mark_than_the_pages_is_a_warning(
    engine, web, language, amount, warnings
):
    fields = f"<html lang={language}><label>Amount <input name=sum inputmode=decimal></label>"
    run, _ = save(engine, web, fields, fill("Amount", amount))
    assert ["may misread" in it["text"] for it in run.warnings] == [True] * warnings


def test_list_that_shows_a_headings_name_is_not_the_box_beside_that_heading(engine, web):
    fields = """<select name=by><option>id<option>name</select>
      <table><tr><th><input type=checkbox><th>id<tr><td><input type=checkbox><td>1</table>"""
    choice = {"do": "select", "target": "id", "value": "name"}
    assert save(engine, web, fields, choice)[1] == [{"by": "name"}]


def test_click_waits_for_suggestions_that_hide_a_moment_after_their_field_is_left(engine, web):
    fields = """<label>Town <input id=town oninput="hint.hidden = false"
        onblur="setTimeout(() => hint.hidden = true, 950)"></label>
      <p id=hint hidden style="cursor: pointer" onclick="town.value = textContent">Leeds West</p>
      <label>Part <input></label><input type=hidden name=had_hidden id=kept>
      <button type=button onclick="kept.value = hint.hidden">Add</button>"""
    steps = fill("Town", "Lee"), click("Leeds West"), fill("Part", "nut"), click("Add")
    assert save(engine, web, fields, *steps)[1] == [{"had_hidden": "true"}]
