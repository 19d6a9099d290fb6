"""A date or a time reaches the site as the one that was meant, or not at all."""

import pytest

from blocks.errors import BlockError
from blocks.language.conventions import conventions
from blocks.services.browser.native_formats import in_format
from blocks.services.browser.values import is_same
from tests.browser.portal import click, fill, step
from tests.browser.test_form_values import save


@pytest.mark.parametrize(
    ("text", "kind", "given"),
    [
        ("14.30", "time", "14:30"),
        ("2 pm", "time", "14:00"),
        ("0:00", "time", "00:00"),
        ("04.03.2027", "month", "2027-03"),
        ("03/2027", "month", "2027-03"),
        ("04.03.2027 9.05", "datetime-local", "2027-03-04T09:05"),
        ("04.03.27", "datetime-local", "2027-03-04T00:00"),
    ],
)
def test_browsers_own_field_gets_its_format(text, kind, given):
    with conventions(day_first=True, decimal=None):
        assert in_format(text, kind) == given


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("1430", "time"),
        ("9", "time"),
        ("2027-03-04", "time"),
        ("March", "month"),
        ("03/27", "month"),
    ],
)
def test_what_a_text_leaves_out_is_not_made_up(text, kind):
    with pytest.raises(BlockError, match=f"takes a {kind}"):
        in_format(text, kind)


def test_mask_for_another_order_has_not_taken_the_date():
    assert not is_same("2027-03-04", "20/27/0304")
    assert is_same("2027-03-04", "2027/03/04")


@pytest.mark.slow
def test_field_gets_the_format_that_it_asks_for(engine, web):
    cases = [
        ("placeholder=DD-MON-YYYY", "2027-03-04", "04-Mar-2027"),
        ("placeholder=YYYYMMDD", "2027-03-04", "20270304"),
        ("placeholder='DD / MM / YYYY'", "2027-03-04", "04 / 03 / 2027"),
        ("placeholder='e.g. 12/31/2026'", "2027-03-04", "03/04/2027"),
        ("placeholder='e.g. 01/02/2026'", "2027-03-04", "2027-03-04"),
        ("title='As TT.MM.JJJJ'", "4 March 2027", "04.03.2027"),
        ("placeholder='mm/dd/yyyy hh:mm aa'", "2027-03-04 18:05", "03/04/2027 06:05 PM"),
        ("", "4 March 2027", "4 March 2027"),
    ]
    fields = "".join(
        f"<p><label>Due {n} <input name={n} {it[0]}></label>" for n, it in enumerate(cases)
    )
    run, [form] = save(
        engine, web, fields, *(fill(f"Due {n}", it[1]) for n, it in enumerate(cases))
    )
    assert (list(form.values()), run.warnings) == ([sent for *_, sent in cases], [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("value", "day_first", "is_doubted"),
    [("31/03/2027", None, True), ("04/03/2027", True, True), ("03/31/2027", True, False)],
)
def test_date_in_the_other_order_is_a_warning(engine, web, value, day_first, is_doubted):
    web.routes["/"] = "<form><label>Due <input name=due placeholder=mm/dd/yyyy></label><button>Save"
    steps = [step("navigation", url=web.url, actions=[fill("Due", value), click("Save")])]
    run = engine.run(steps, day_first=day_first)
    assert ("asks for the month first" in str(run.warnings)) == is_doubted


@pytest.mark.slow
@pytest.mark.parametrize(
    "fields",
    [
        """<fieldset><legend>Due</legend><label>Day <input name=d></label>
          <label>Month <input name=m></label> <label>Year <input name=y></label></fieldset>""",
        """<div><label for=m>Due</label><input id=m name=m placeholder=MM>
          <input name=d placeholder=DD> <input name=y placeholder=YYYY></div>""",
    ],
    ids=["labels", "hints"],
)
def test_date_in_three_text_fields(engine, web, fields):
    _, forms = save(engine, web, fields, fill("Due", "2027-03-04"))
    assert forms == [{"d": "04", "m": "03", "y": "2027"}]


@pytest.mark.slow
def test_three_text_fields_still_take_a_part_each(engine, web):
    fields = """<div><label>Due</label><input name=m placeholder=MM>
      <input name=d placeholder=DD> <input name=y placeholder=YYYY></div>"""
    _, forms = save(engine, web, fields, fill("Due", "3"), fill("DD", "4"), fill("YYYY", "2027"))
    assert forms == [{"d": "4", "m": "3", "y": "2027"}]
