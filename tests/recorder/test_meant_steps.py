"""A recording must mean the same record, control and state when the page or the item differs."""

import pytest
from playwright.async_api._generated import Screencast

from tests.support.engine import eventually

pytestmark = pytest.mark.slow
TELL = "<script>tell = (what) => fetch('/told', {method: 'POST', body: what})</script>"
ICONS = "<style>i {display: inline-block; width: 20px; height: 20px; cursor: pointer}</style>"
STATES = """<ul id=states hidden role=listbox style="position: absolute; top: 150px"
  onclick="hidden = true; field.textContent = event.target.textContent; tell(number)">
  <li role=option>Open<li role=option>Paid</ul>"""
SECOND = "tr:nth-child(3)"


def table(customers, cell, first="Number"):
    """The first column counts the lines. In `cell`, @ is the row's customer."""
    rows = (f"<tr><td>{n}<td>{it}<td>{cell.replace('@', it)}" for n, it in enumerate(customers, 1))
    return f"{TELL}<table><tr><th>{first}<th>Customer<th>State{''.join(rows)}</table>"


def replayed(hand, web, page=None, **inputs):
    """What the site is told by a run of the recording."""
    hand.finish()
    web.routes["/"] = page or web.routes["/"]
    recorded = len(web.at("/told"))
    hand.replay(**inputs)
    return [it.body.decode() for it in web.at("/told")[recorded:]]


@pytest.fixture(autouse=True)
def listener(web):
    web.routes["/told"] = "Saved."


def test_icon_is_known_by_its_picture_and_a_row_not_by_its_line_number(hand, web):
    eye, pencil, bin_ = (
        f"<i class=fa-{it} onclick=\"tell('{it} @')\"></i>" for it in ("eye", "pencil", "trash")
    )
    web.routes["/"] = ICONS + table(["Acme", "Bolt"], eye + pencil + bin_, first="#")
    hand.record(web.url)
    hand.click(f"{SECOND} .fa-pencil")
    tomorrow = ICONS + table(["Bolt", "Cyan"], pencil + bin_, first="#")
    assert replayed(hand, web, tomorrow) == ["pencil Bolt"]


def test_every_step_in_a_row_repeats_also_a_scripted_drop_down(hand, web):
    cell = """<div role=combobox onclick="states.hidden = false; field = this; number = '@'">Open</div>
      <td><a href=# onclick="tell('mail @')">@@example.org</a>""".replace("@@", "@ at ")
    web.routes["/"] = table(["Acme", "Bolt"], cell, first="#") + STATES
    hand.record(web.url)
    hand.click(f"{SECOND} [role=combobox]")
    hand.click("text=Paid")
    hand.click(f"{SECOND} a")
    hand.do("repeat", number=1)
    tomorrow = table(["Cyan", "Dora"], cell, first="#") + STATES
    assert replayed(hand, web, tomorrow) == ["Cyan", "mail Cyan", "Dora", "mail Dora"]


def test_in_a_loop_a_row_is_found_by_the_items_own_value(hand, web):
    web.routes["/"] = table(["Acme", "Bolt"], "<button onclick=\"tell('@')\">Edit</button>")
    rows = [{"Copies": 1, "Name": "Acme"}, {"Copies": 1, "Name": "Bolt"}]
    hand.record_for_each(rows, web.url)
    hand.click("button")
    assert replayed(hand, web, rows=rows[1:]) == ["Bolt"]


def test_in_a_loop_a_row_that_the_item_does_not_name_is_pointed_out(hand, web):
    web.routes["/"] = table(["Acme", "Bolt"], "<button>Edit</button>", first="#")
    hand.record_for_each([{"Name": "Cyan"}], web.url)
    hand.click("button")
    hand.hears("every item will use that row")
    assert "Acme" in str(hand.finish())


def test_in_a_loop_buttons_and_equal_radio_groups_follow_their_columns(hand, web):
    answers = "".join(
        f"<label><input type=radio name=@ value={it}>{it}</label>" for it in ("Yes", "No")
    )
    web.routes["/"] = f"""<form method=post action=/told><input type=hidden name=size id=size>
      <p>Paid {answers.replace("@", "paid")}<p>Sent {answers.replace("@", "sent")}
      <p onclick="size.value = event.target.textContent">
        <button type=button>Small</button><button type=button>Large</button>
      <p><label>Copies <input name=copies value=1></label> <button>Save</button></form>"""
    first = {"Paid": True, "Sent": True, "Size": "Small", "Copies": 1}
    hand.record_for_each([first], web.url)
    for selector in ("[name=paid]", "[name=sent]", "text=Small", "[name=copies]"):
        hand.click(selector)
    hand.do("key", text="Control+a")
    hand.do("type", text="1")
    hand.click("text=Save")
    rows = [{"Paid": False, "Sent": True, "Size": "Large", "Copies": 4}]
    assert replayed(hand, web, rows=rows) == ["size=Large&paid=No&sent=Yes&copies=4"]


def test_toggle_is_set_and_keys_that_take_or_send_a_text_are_pressed(hand, web):
    def page(is_urgent):
        return f"""{TELL}<script>tags = []</script>
          <button id=urgent aria-pressed={is_urgent}
            onclick="ariaPressed = ariaPressed != 'true'">Urgent</button>
          <label>Tags <input onkeyup="if (value.endsWith(',')) [tags[tags.length], value] = [value, '']"></label>
          <label>Note <textarea onkeydown="if (event.ctrlKey && event.key == 'Enter')
            tell([urgent.ariaPressed, ...tags, value].join(' '))"></textarea></label>"""

    web.routes["/"] = page("false")
    hand.record(web.url)
    hand.click("button")
    hand.type("input", "red,blue,")
    hand.type("textarea", "Rush")
    hand.do("key", text="Control+Enter")
    eventually(lambda: web.at("/told"))
    assert replayed(hand, web, page("true")) == ["true red, blue, Rush"]


def test_counts_in_a_buttons_name_and_a_tiles_figure_may_change(hand, web):
    def page(count):
        return f"""{TELL}<button onclick="tell('paid')">Pay {count} invoices</button>
          <div style="display: flex"><div><h2>12</h2><p>Open orders</div>
          <div><h2 id=late>{count}</h2><p>Late orders</div></div>"""

    web.routes["/"] = page(2)
    hand.record(web.url)
    hand.click("button")
    hand.do("point", text="value")
    hand.click("#late")
    assert replayed(hand, web, page(5)) == ["paid"]
    assert hand.replay().result == {"late_orders": "5"}


def test_search_result_is_a_row_and_a_longer_name_never_stands_in(hand, web, impatient):
    def page(*numbers):
        row = """<div role=row style="position: absolute; top: ${30 * at + 30}px; cursor: pointer"
          onclick="tell('${it}')"><span role=gridcell>${it}</span> <span role=gridcell>Open</span></div>"""
        return f"""{TELL}<input type=search aria-label=Search oninput="draw(value)">
          <div role=grid style="position: relative; height: 200px">
          <div role=row><span role=columnheader>Number</span> <span role=columnheader>State</span></div>
          <div id=rows></div></div><style>span {{display: inline-block; width: 200px}}</style>
          <script>draw = (text) => rows.innerHTML = {list(numbers)}
            .filter((it) => it.includes(text)).map((it, at) => `{row}`).join('')</script>"""

    web.routes["/"] = page("SO-1", "SO-2")
    hand.record_for_each([{"Number": "SO-1"}], web.url)
    hand.type("input", "SO-1")
    hand.click("text=SO-1")
    assert replayed(hand, web, rows=[{"Number": "SO-2"}]) == ["SO-2"]
    web.routes["/"] = page("SO-3 (old)")
    missing = hand.engine.run(hand.source, {"rows": [{"Number": "SO-3"}]})
    assert 'No row has "SO-3"' in missing.failure_reason
    assert len(web.at("/told")) == 2


def test_date_in_segments_and_a_drop_down_called_by_its_value_follow_their_columns(hand, web):
    def page(state):
        segment = "<span role=spinbutton contenteditable aria-label={0} id={0}></span>"
        return f"""{TELL}<style>span {{display: inline-block; width: 60px; height: 20px}}</style>
          <p id=due>Due</p><div role=group aria-labelledby=due>
          {" / ".join(map(segment.format, ("month", "day", "year")))}</div>
          <p id=caption>State</p><button aria-haspopup=listbox aria-labelledby="value caption"
            onclick="states.hidden = false"><b id=value>{state}</b></button>
          <ul id=states hidden role=listbox style="position: absolute" onclick="hidden = true;
            document.all.value.textContent = event.target.textContent"><li role=option>Paid<li role=option>Lost</ul>
          <p><button onclick="tell([year, month, day, document.all.value].map((it) => it.textContent))">Save</button>"""

    web.routes["/"] = page("Open")
    hand.record_for_each([{"Due": "2027-03-09", "State": "Paid"}], web.url)
    for part, digits in {"month": "03", "day": "09", "year": "2027"}.items():
        hand.type(f"#{part}", digits)
    for selector in ("#value", "text=Paid", "text=Save"):
        hand.click(selector)
    rows = [{"Due": "2028-02-29", "State": "Lost"}]
    assert replayed(hand, web, page("New"), rows=rows) == ["2028,02,29,Lost"]


@pytest.mark.parametrize(
    "field", ["<textarea id=note>{}</textarea>", "<div id=note contenteditable><p>{}</p></div>"]
)
def test_text_typed_after_a_records_own_is_added_to_each_ones_own(hand, web, field):
    def page(text):
        return f"""{TELL}<label for=note>Note</label>{field.format(text)}
          <button onclick="tell(note.value ?? note.textContent)">Save</button>"""

    web.routes["/"] = page("Ask desk 100.")
    hand.record_for_each([{"Remark": "Reviewed"}], web.url)
    hand.click("#note")
    hand.do("key", text="End")
    hand.do("type", text=" Rev")
    hand.click("#note")
    hand.do("key", text="End")
    hand.do("type", text="iewed")
    hand.click("text=Save")
    assert replayed(hand, web, page("Ask Ada."), rows=[{"Remark": "Moved"}]) == ["Ask Ada. Moved"]


def test_value_that_is_absent_is_not_read_from_a_text_that_mentions_its_caption(
    hand, web, impatient
):
    web.routes["/"] = "<dl><dt>email<dd>ada@example.org</dl>"
    hand.record(web.url)
    hand.do("point", text="value")
    hand.click("dd")
    hand.finish()
    web.routes["/"] = "<dl><dt>notes<dd>Send no email</dl>"
    assert 'Could not find "email"' in hand.engine.run(hand.source).failure_reason
    written = hand.engine.run(hand.source.replace("exact: true", "exact: false"))
    assert "mentions it" in str(written.warnings)


def test_in_a_loop_a_password_follows_its_column_and_a_switch_its_caption(hand, web):
    web.routes["/"] = """<form method=post action=/told><a href=/out>Sign out</a>
      <p><label>Password <input type=password name=key></label>
      <p><label>Repeat <input type=password name=again></label>
      <div><div><label>Active</label></div><div><label><input type=checkbox name=active
        onchange="state.textContent = checked ? 'Yes' : 'No'"><span id=state>No</span></label></div></div>
      <button>Save</button></form>"""
    hand.record_for_each([{"Password": "First-Day-77", "Active": "yes"}], web.url)
    hand.type("[name=key]", "First-Day-77")
    hand.click("[name=active]")
    hand.click("text=Save")
    rows = [{"Password": "Own-11", "Active": "no"}, {"Password": "Own-33", "Active": "yes"}]
    assert replayed(hand, web, rows=rows) == ["key=Own-11&again=", "key=Own-33&again=&active=on"]


def test_menu_that_opens_under_the_pointer_repeats_for_every_row(hand, web):
    cell = """<div class=more><div><button aria-haspopup=true><i class=dots></i></button></div>
      <div role=menu><a href=# onclick="tell('@')">Archive</a></div></div>"""
    style = """<style>.more {position: relative} .more:not(:hover) [role=menu] {display: none}
      [role=menu] {position: absolute; z-index: 1; background: white}</style>"""
    web.routes["/"] = ICONS + style + table(["Acme", "Bolt"], cell, first="#")
    hand.record(web.url)
    hand.do("move", **hand.spot(f"{SECOND} button"))
    hand.click(f"{SECOND} a")
    hand.do("repeat", number=1)
    tomorrow = ICONS + style + table(["Cyan", "Dora"], cell, first="#")
    assert replayed(hand, web, tomorrow) == ["Cyan", "Dora"]


def test_what_a_loop_reads_is_in_its_result_whatever_follows(hand, web):
    def record(request):
        roles = {"Acme": ["Sales", "Stock"], "Bolt": ["Audit"]}[request.query["name"]]
        return f"""{TELL}<div><label>Roles</label><div><div><ul><li>{"<li>".join(roles)}</ul></div></div></div>
          <button onclick="tell('done')">Save</button>"""

    web.routes["/"] = table(["Acme", "Bolt"], "<a href=/record?name=@>Open</a>", first="#")
    web.routes["/record"] = record
    hand.record(web.url)
    hand.click("a")
    hand.do("repeat", number=1)
    hand.do("point", text="value")
    hand.click("text=Stock")
    hand.click("text=Save")
    hand.finish()
    assert hand.replay().result == [{"roles": "Sales Stock"}, {"roles": "Audit"}]


def test_option_that_is_reached_by_the_arrow_keys_is_one_choice(hand, web):
    web.routes["/"] = f"""{TELL}<label>Priority <input id=box></label>
      <ul id=list hidden style="position: absolute; background: white"></ul><script>
      box.oninput = () => {{
        list.hidden = false;
        list.innerHTML = ['2 low', '4 high'].filter((it) => it.includes(box.value))
          .map((it) => `<li role=treeitem><a href=#>${{it}}</a>`).join('');
      }};
      box.onkeydown = (event) => {{ if (event.key == 'ArrowDown') list.querySelector('a').focus() }};
      list.onclick = (event) => [box.value, list.hidden] = [event.target.textContent, true];
      </script><p><button onclick="tell(box.value)">Save</button>"""
    hand.record_for_each([{"Priority": "4 high"}], web.url)
    hand.type("input", "4 h")
    hand.do("key", text="ArrowDown")
    hand.do("key", text="Enter")
    hand.click("button")
    assert replayed(hand, web, rows=[{"Priority": "2 low"}]) == ["2 low"]


def test_in_a_loop_a_fixed_day_or_file_name_is_pointed_out(hand, web):
    web.routes["/"] = "<a href=#a>14</a> <a href=#b>Download order.csv</a>"
    hand.record_for_each([{"Until": "2027-01-14"}], web.url)
    hand.click("text=14")
    hand.hears("not as the date in Until")
    hand.click("text=Download")
    hand.hears("look for the file “order.csv”")
    assert "14" in str(hand.finish())


def test_pictures_that_failed_to_start_are_asked_for_again(hand, web, monkeypatch):
    start, starts = Screencast.start, []

    async def fail_once(screencast, **options):
        starts.append(options)
        if len(starts) > 1:
            await start(screencast, **options)

    monkeypatch.setattr(Screencast, "start", fail_once)
    web.routes["/"] = "Hello"
    hand.record(web.url)
    assert eventually(lambda: hand.do("move", x=0.5, y=0.5) or hand.pictures(), 20)
    hand.finish()


def test_drop_down_that_holds_its_caption_is_known_by_that_alone(hand, web):
    def page(state):
        return f"""{TELL}<div role=button aria-haspopup=listbox aria-labelledby="caption shown"
          onclick="states.hidden = false; field = shown; number = 'chosen'">
          <span id=caption>Stage</span> <span id=shown>{state}</span></div>{STATES}"""

    web.routes["/"] = page("Open")
    hand.record(web.url)
    hand.do("point", text="value")
    for selector in ("#shown", "#shown", "text=Paid"):
        hand.click(selector)
    assert replayed(hand, web, page("Late")) == ["chosen"]
    assert hand.replay().output["values_on_page_output"]["extracted_information"] == {
        "stage": "Late"
    }


def test_calendars_button_is_no_step_and_an_icons_word_no_name(hand, web):
    days = "".join(f"<span>{day}</span>" for day in range(1, 32))
    web.routes["/"] = f"""{TELL}<label for=due>Due</label>
      <span style='border: 1px solid'><input id=due style='border: 0'><button id=opens onclick="box.hidden = false">·</button></span>
      <p><button id=save onclick="tell(due.value)"><i style='font-family: Some Icons'>check</i> Save</button>
      <div id=box hidden style='position: absolute; background: white'><p>March 2027</p>
      <div style='display: grid; grid-template-columns: repeat(7, 40px)'
        onclick="due.value = '2027-03-' + event.target.textContent; box.hidden = true">{days}</div></div>"""
    hand.record(web.url)
    for selector in ("#opens", "text='15'", "#save"):
        hand.click(selector)
    fill, click = hand.finish()[-1]["actions"]
    assert fill == {"do": "fill", "target": "Due", "value": "2027-03-15"}
    assert click["target"] == {"words": "Save", "role": "button"}
    assert hand.source.count("do: ") == 2


def test_typing_in_a_rows_empty_note_says_that_other_notes_are_replaced(hand, web):
    web.routes["/"] = table(["Acme", "Bolt"], "<a href=/record>Open</a>", first="#")
    web.routes["/record"] = "<label>Note <textarea></textarea></label>"
    hand.record(web.url)
    hand.click(f"{SECOND} a")
    hand.type("textarea", "Checked")
    hand.finish()
    assert "this step replaces it" in str(hand.notes)


def test_values_in_a_records_own_table_are_called_after_their_lines(hand, web):
    web.routes["/"] = f"""{ICONS}<table><tr><th>Attribute<th>Value<tr><td>Name<td>Acme
      <tr><td>Phone<td id=phone>0200<tr><td>Approved<td><i class=fa-check style='cursor: auto'></i></table>"""
    hand.record(web.url)
    for selector in ("#phone", "i"):
        hand.do("point", text="value")
        hand.click(selector)
    hand.finish()
    assert hand.replay().result == {"phone": "0200", "approved": "true"}


def test_button_before_a_hidden_list_is_recorded_as_a_choice(hand, web):
    web.routes["/"] = f"""{TELL}<label for=role>Role</label><div>
      <button id=face aria-expanded=false onclick='menu.hidden = false'>Open</button>
      <ul id=menu hidden style='position: absolute; cursor: pointer' onclick="hidden = true;
        face.textContent = role.value = event.target.textContent"><li><a>Open</a><li><a>Paid</a></ul>
      <select id=role hidden><option>Open<option>Paid</select></div>"""
    hand.record(web.url)
    hand.click("#face")
    hand.click("li:last-child a")
    assert hand.finish()[-1]["actions"] == [{"do": "select", "target": "Role", "value": "Paid"}]


@pytest.mark.parametrize("is_asked_first", [True, False])
def test_row_that_was_searched_for_follows_the_parameter(hand, web, is_asked_first):
    link = """<a href=# onclick="tell('@')">Open</a>"""
    web.routes["/"] = "<input aria-label=Search>" + table(["Acme", "Bolt", "Cyan"], link, "#")
    hand.record(web.url)
    hand.type("input", "Bolt")
    eventually(lambda: hand.listen() or hand.steps[-1]["did"] == "act")
    ask = {"op": "ask_for", "block": hand.last, "action": hand.steps[-1]["actions"][0]}
    if is_asked_first:
        hand.change(**ask)
    hand.click(f"{SECOND} a")
    eventually(lambda: hand.listen() or hand.row)
    if not is_asked_first:
        hand.change(**ask)
    assert replayed(hand, web, search="Cyan") == ["Cyan"]


def test_every_row_is_not_the_one_that_was_searched_for(hand, web):
    link = """<a href=# onclick="tell('@')">Open</a>"""
    web.routes["/"] = "<input aria-label=Search>" + table(["Acme", "Bolt"], link, "#")
    hand.record(web.url)
    hand.type("input", "Bolt")
    eventually(lambda: hand.listen() or hand.steps[-1]["did"] == "act")
    hand.change(op="ask_for", block=hand.last, action=hand.steps[-1]["actions"][0])
    hand.click(f"{SECOND} a")
    eventually(lambda: hand.listen() or hand.row)
    hand.do("repeat", number=1)
    assert replayed(hand, web) == ["Acme", "Bolt"]
