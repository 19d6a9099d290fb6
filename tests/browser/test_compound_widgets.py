"""Widgets that hold more than a word: a time, a period, tags, a tree or a row of buttons."""

from datetime import time

import pytest

from blocks.services.browser.clocks import written_like
from tests.browser.portal import click, fill, step
from tests.browser.test_meant_control import form, sent_by

pytestmark = pytest.mark.slow

POP_UP = "hidden style='position: absolute; background: white; z-index: 1'"
MARCH = "<div>March 2027</div><div style='display: grid; grid-template-columns: repeat(7, 30px)'>{}</div>".format(
    "".join(
        f"<button type=button onclick=pick('2027-03-{n:02}')>{n}</button>" for n in range(1, 32)
    )
)
TAG = "<span style='background: silver'>{0} <a href=# onclick='parentNode.remove()'>×</a><input type=hidden name={0}></span>"
KINDS = f"""<label>Kinds</label><div role=combobox style='border: 1px solid; width: 400px; height: 24px'
    id=held onclick="list.hidden = event.target !== this">{TAG.format("Office")}</div>
  <div id=list {POP_UP}><div role=option>Office</div><div role=option>Travel</div></div>
  <p style='margin-top: 60px'><button>Save</button>
  <script>list.onclick = ({{ target: {{ textContent: name }} }}) => {{
    const tag = held.querySelector(`[name=${{name}}]`);
    tag ? tag.parentNode.remove() : held.insertAdjacentHTML('beforeend', `{TAG.format("${name}")}`);
  }}</script>"""


def select(target, value):
    return {"do": "select", "target": target, "value": value}


def column(name, numbers):
    entries = "".join(f"<li onclick=\"{name} = '{n:02}'\">{n:02}" for n in numbers)
    return f"<ul style='float: left; height: 90px; overflow: auto'>{entries}</ul>"


def delivery(minutes):
    return form(f"""<label>Delivery <input readonly name=at id=at onclick='picker.hidden = false'></label>
      <button>Save</button><div id=picker {POP_UP}>{MARCH}{column("hour", range(24))}{column("minute", minutes)}
      <button type=button onclick="at.value = `${{day}} ${{hour}}:${{minute}}`; picker.hidden = true">OK</button></div>
      <script>var [day, hour, minute] = ['', '09', '00'], pick = (it) => day = it</script>""")


def test_time_is_set_in_the_calendars_columns(engine, web):
    steps = [fill("Delivery", "2027-03-09 14:35"), click("Save")]
    assert sent_by(engine, web, delivery(range(60)), *steps) == [{"at": "2027-03-09 14:35"}]


def test_time_that_is_not_offered_fails(engine, web):
    steps = [fill("Delivery", "2027-03-09 14:35"), click("Save")]
    assert "should show the time 14:35" in sent_by(engine, web, delivery(range(0, 60, 15)), *steps)


@pytest.mark.parametrize(
    ("example", "clock", "text"),
    [
        ("1/15/2027, 9:00 AM", time(14, 30), "1/15/2027, 2:30 PM"),
        ("09:00pm", time(0, 7), "12:07am"),
        ("15.01.2027 09:00:00", time(8, 5), "15.01.2027 08:05:00"),
    ],
)
def test_time_is_written_as_the_field_writes_one(example, clock, text):
    assert written_like(example, clock) == text


ONE_CALENDAR = f"""<input readonly name=a id=a placeholder='Start date' onclick='picker.hidden = false'> –
  <input readonly name=b id=b placeholder='End date'></div><div id=picker {POP_UP}>{MARCH}
  <script>function pick(day) {{ picker.hidden = Boolean(a.value); (a.value ? b : a).value = day }}</script>"""


@pytest.mark.parametrize(
    "fields",
    [ONE_CALENDAR, "<input type=date name=a> to <input type=date name=b>"],
    ids=["calendar", "plain"],
)
def test_period_gets_both_days_and_is_read_whole(engine, web, fields):
    period = "2027-03-09 to 2027-03-21"
    web.routes["/"] = f"<meta charset=utf-8><label>Period</label><div>{fields}</div>"
    steps = [
        step("navigation", url=web.url, actions=[fill("Period", period)]),
        step("extraction", fields={"period": "Period"}),
    ]
    assert engine.result(steps) == {"period": period}


@pytest.mark.parametrize(
    ("value", "held"),
    [(["Office", "Travel"], ["Office", "Travel"]), ("Office", ["Office"]), ("", [])],
)
def test_tag_is_kept_by_its_own_name_and_taken_away_by_a_blank(engine, web, value, held):
    [sent] = sent_by(engine, web, form(KINDS), select("Kinds", value), click("Save"))
    assert list(sent) == held


def test_option_is_found_in_a_folded_branch(engine, web):
    branch = """<div role=treeitem aria-expanded=false><i class=expand-icon style='padding: 6px'
      onclick="parentNode.ariaExpanded = true; parentNode.nextSibling.hidden = false"></i><span>{}</span></div><div
      role=treeitem hidden style='padding-left: 30px' onclick='account.value = textContent; tree.hidden = true'>{}</div>"""
    page = form(f"""<label>Account <input readonly id=account name=k onclick='tree.hidden = false'></label>
      <button>Save</button><div id=tree {POP_UP}>{branch.format("Income", "Fees")}{branch.format("Costs", "Rent")}</div>""")
    assert sent_by(engine, web, page, select("Account", "Rent"), click("Save")) == [{"k": "Rent"}]


@pytest.mark.parametrize("speed", ["Post", "Express"])
def test_row_of_buttons_is_chosen_from(engine, web, speed):
    page = form("""<label>Speed</label><div id=row><button type=button aria-pressed=true>Post</button>
      <button type=button aria-pressed=false>Express</button></div><input type=hidden name=s id=s value=Post>
      <button>Save</button><script>row.onclick = ({ target }) => {
        s.value = target.ariaPressed === 'true' ? '' : target.textContent;
        for (const it of row.children) it.ariaPressed = it.textContent === s.value;
      }</script>""")
    assert sent_by(engine, web, page, select("Speed", speed), click("Save")) == [{"s": speed}]


def test_prompt_is_blank_and_a_name_like_one_is_not(engine, web):
    shown = {
        "Payer": "Select a payer",
        "Owner": "Choose…",
        "Due": "dd/mm/yyyy",
        "Client": "Select Medical",
    }
    web.routes["/"] = "<meta charset=utf-8>" + "".join(
        f"<p><label>{name}</label> <span role=combobox style='cursor: pointer'>{text}</span>"
        for name, text in shown.items()
    )
    read = engine.result([step("extraction", url=web.url, fields={it: it for it in shown})])
    assert read == {"Payer": "", "Owner": "", "Due": "", "Client": "Select Medical"}


def test_code_editor_is_proved_and_read_without_its_line_numbers(engine, web):
    web.routes[
        "/"
    ] = """<div class=editor style='height: 80px'><textarea style='opacity: 0; height: 14px'
      oninput="drawn.textContent = value; value = '\\x01\\x01'"></textarea><div class=gutter>1</div><pre id=drawn></pre></div>"""
    editor = {"css": ".editor"}
    steps = [
        step("navigation", url=web.url, actions=[fill(editor, "select 2")]),
        step("extraction", fields={"code": editor}),
    ]
    assert engine.result(steps) == {"code": "select 2"}


def test_control_is_known_by_its_prompt_its_shared_label_or_its_seen_words(engine, web):
    page = form("""<select name=c><option value=''>... choose connection<option>Sales</select>
      <div><input name=cost id=cost_0><select id=cost_1><option>USD</select><label for=cost>Unit cost</label></div>
      <button formaction=/other title=Send>3 waiting</button><button>Send</button>""")
    steps = [select("choose connection", "Sales"), fill("Unit cost", "2"), click("Send")]
    assert sent_by(engine, web, page, *steps) == [{"c": "Sales", "cost": "2"}]


def test_cross_beside_a_field_is_not_taken_for_its_own(engine, web):
    page = form("""<span><input name=due aria-label=Due value=2027-03-09><button formaction=/other>×</button></span>
      <p><button>Save</button>""")
    [sent] = sent_by(engine, web, page, fill("Due", ""), click("Save"))
    assert not sent.get("due")


def test_time_is_typed_where_the_calendar_knows_only_days(engine, web):
    page = form(f"""<label>Delivery <input name=at id=at onclick='picker.hidden = false'></label><button>Save</button>
      <div id=picker {POP_UP}>{MARCH}</div><script>pick = (day) => [at.value, picker.hidden] = [day, true]</script>""")
    steps = [fill("Delivery", "2027-03-09 14:35"), click("Save")]
    assert sent_by(engine, web, page, *steps) == [{"at": "2027-03-09 14:35"}]


def test_midnight_is_left_out_where_the_field_asks_for_a_day(engine, web):
    page = form("<input name=due aria-label=Due placeholder=yyyy-mm-dd><button>Save</button>")
    steps = [fill("Due", "2027-03-09 00:00:00"), click("Save")]
    assert sent_by(engine, web, page, *steps) == [{"due": "2027-03-09"}]


def test_action_in_brackets_is_no_part_of_a_value(engine, web):
    web.routes["/"] = (
        "<div><div>Maker:</div><div>Nordwind <a href=/e>&nbsp;[change]</a></div></div>"
    )
    assert engine.result([step("extraction", url=web.url, fields={"maker": "Maker"})]) == {
        "maker": "Nordwind"
    }


@pytest.mark.parametrize("shown", ["2027-03-09 to 2027-03-21", "2027-03-21"])
def test_period_that_the_field_changes_fails(engine, web, shown):
    page = form(f"""<label>Period <input readonly name=p id=p onclick='picker.hidden = false'></label>
      <button>Save</button><div id=picker {POP_UP}>{MARCH}</div>
      <script>var clicks = 0, pick = () => clicks++ && (p.value = '{shown}')</script>""")
    steps = [fill("Period", "2027-03-03 to 2027-03-21"), click("Save")]
    assert f'but shows "{shown}"' in sent_by(engine, web, page, *steps)


def test_seconds_that_are_not_taken_are_a_warning(engine, web):
    web.routes |= {"/": delivery(range(60)), "/meant": "Saved."}
    steps = [fill("Delivery", "2027-03-09 14:35:20"), click("Save")]
    run = engine.run([step("navigation", url=web.url, actions=steps)])
    assert "did not take the seconds" in str(run.warnings)


def test_day_and_time_side_by_side_are_no_period(engine, web):
    web.routes["/"] = (
        "<label>Due</label><div class=datepicker><input value=2027-03-09><input value=14:30></div>"
    )
    assert engine.result([step("extraction", url=web.url, fields={"due": "Due"})]) == {
        "due": "2027-03-09 14:30"
    }


def test_time_is_set_on_sliders(engine, web):
    page = form(f"""<label>Opens <input readonly name=at id=at onclick='picker.hidden = false'></label>
      <button>Save</button><div id=picker {POP_UP} oninput="at.value = h.value + ':' + m.value.padStart(2, 0)">
      <span>pm</span><input type=range form=none id=h name=hours max=23><input type=range form=none id=m name=minutes max=59></div>""")
    assert sent_by(engine, web, page, fill("Opens", "14:05"), click("Save")) == [{"at": "14:05"}]
