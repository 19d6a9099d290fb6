"""Dates and times that a form takes in several parts."""

import calendar

import pytest

from tests.browser.portal import click, fill, step
from tests.browser.test_controls import CALENDAR
from tests.browser.test_form_values import save

pytestmark = pytest.mark.slow

DAY = ["Year", "Month", "Day"]


def in_parts(*names, hours=""):
    part = "<span role=spinbutton contenteditable aria-label={} style='padding: 9px'>{}</span>"
    parts = "".join(part.format(it, hours if it == "Hours" else "") for it in names)
    joined = "[...children].map((it) => it.textContent).join()"
    return f"""<p id=caption>Until</p><input type=hidden name=until id=until>
      <div role=group aria-labelledby=caption oninput="until.value = {joined}">{parts}</div>"""


@pytest.mark.parametrize(
    ("field", "value", "sent"),
    [
        (in_parts(*DAY, "Hours", "Minutes", "Seconds"), "2027-06-30 18:05:09", "18,05,09"),
        (in_parts(*DAY, "Hours", "Minutes", "AM/PM"), "2027-06-30T18:05", "06,05,P"),
        (in_parts(*DAY, "Hours", "Minutes"), "2027-06-30", "00,00"),
        (in_parts(*DAY, "Hours", hours="09"), "2027-06-30", "09"),
    ],
    ids=["24 hours", "12 hours", "no time", "its own time"],
)
def test_time_goes_into_its_parts(engine, web, field, value, sent):
    run, forms = save(engine, web, field, fill("Until", value))
    assert (forms, run.warnings) == ([{"until": f"2027,06,30,{sent}"}], [])


def test_time_that_has_no_parts_is_a_warning(engine, web):
    run, forms = save(engine, web, in_parts(*DAY), fill("Until", "2027-06-30 18:00"))
    assert forms == [{"until": "2027,06,30"}]
    assert "the time was left out" in str(run.warnings)


def test_mask_whose_time_stays_blank_is_not_sent(engine, web):
    field = """<label>Until <input name=until placeholder='YYYY-MM-DD hh:mm'
      onblur="value += ' hh:mm'"></label>"""
    run, forms = save(engine, web, field, fill("Until", "2027-06-30"))
    assert "wants a time too" in run.failure_reason
    assert forms == []


def test_date_in_three_lists_holds_while_another_tab_of_the_form_is_open(engine, web):
    def offer(name, numbers):
        return f"<select name={name}>{''.join(f'<option>{it}' for it in numbers)}</select>"

    lists = offer("m", range(1, 13)) + offer("d", range(1, 32)) + offer("y", range(1980, 1990))
    form = f"""<button type=button onclick="own.hidden = true">Company</button>
      <table id=own><tr><td>Birthday<td>{lists}</table>"""
    _, forms = save(engine, web, form, fill("Birthday", "1981-11-05"), click("Company"))
    assert forms == [{"m": "11", "d": "5", "y": "1981"}]


def test_calendar_with_drop_downs_in_place_of_arrows(engine, web):
    months = "".join(f"<option>{it}" for it in calendar.month_name[1:])
    days = "".join(f"<a href=#>{day}</a>" for day in range(1, 32))
    picked = "[event.target.textContent, month.selectedIndex + 1, year.value].join('.')"
    form = f"""<label>Due <input name=due id=due onclick="box.hidden = false"></label>
      <div id=box hidden style='position: absolute; background: white'>
      <select id=month>{months}</select><select id=year><option>2027<option>2028</select>
      <div style='display: grid; grid-template-columns: repeat(7, 40px)'
        onclick="due.value = {picked}; box.hidden = true">{days}</div></div>"""
    assert save(engine, web, form, fill("Due", "2028-03-04"))[1] == [{"due": "4.3.2028"}]


@pytest.mark.parametrize(
    ("written", "sent"), [("25/02/2027", [{"due": "25.2.2027"}]), ("03/04/2027", [])]
)
def test_date_that_its_field_drops_is_picked_if_it_reads_only_one_way(engine, web, written, sent):
    drops = "<script>due.readOnly = false; due.className = 'date'; due.onblur = () => due.value = due.value.includes('/') ? '' : due.value</script>"
    web.routes |= {"/": CALENDAR + drops, "/sent": "Sent"}
    run = engine.run(
        [step("navigation", url=web.url, actions=[fill("Due", written), click("Save")])]
    )
    assert [it.query for it in web.at("/sent")] == sent
    assert sent or "can be read two ways" in run.failure_reason


@pytest.mark.parametrize(
    "fields",
    [
        "<input name=day value=2027-01-01> <input name=time value=07:06:10>",
        "<input name=day type=date> <input name=time type=time>",
        "<input name=day><br>Time: <input name=time>",
    ],
)
def test_day_and_time_go_into_the_two_fields_under_one_caption(engine, web, fields):
    form = f"<div><label>Start</label><div>{fields}</div></div>"
    run, forms = save(engine, web, form, fill("Start", "2027-03-01 09:00"))
    assert (forms, run.warnings) == ([{"day": "2027-03-01", "time": "09:00"}], [])


def test_time_field_with_a_caption_of_its_own_is_left_alone(engine, web):
    form = "<p><label>Start <input name=day></label> <label>Break <input name=time value=00:30></label>"
    _, forms = save(engine, web, form, fill("Start", "2027-03-01 09:00"))
    assert forms == [{"day": "2027-03-01 09:00", "time": "00:30"}]


@pytest.mark.parametrize(
    ("held", "added", "saved"),
    [("", "04:52", "00:00"), ("", "4:52 PM", "12:00 AM"), ("01.03.2027 09:30", "04:52", "09:30")],
)
def test_calendar_does_not_add_the_present_time(engine, web, held, added, saved):
    days = "".join(f"<a href=#>{day}</a>" for day in range(1, 32))
    web.routes["/saved"] = "Saved."
    web.routes["/"] = f"""<form action=/saved>
      <label>Start <input name=start value='{held}' onclick="box.hidden = false"></label><button>Save</button>
      <div id=box hidden style='position: absolute; background: white'><p>March 2027</p>
      <div style='display: grid; grid-template-columns: repeat(7, 40px)' onclick="box.hidden = true;
        document.forms[0].start.value = event.target.textContent + '.03.2027 {added}'">{days}</div></div>"""
    steps = [fill("Start", "2027-03-15"), click("Save")]
    assert engine.run([step("navigation", url=web.url, actions=steps)]).warnings == []
    assert web.at("/saved")[0].query == {"start": f"15.03.2027 {saved}"}
