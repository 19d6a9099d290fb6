"""A field is the one that a person sees at its caption, whatever the order of the markup."""

import pytest

from tests.browser.portal import click, fill
from tests.browser.test_meant_control import form, sent_by

pytestmark = pytest.mark.slow

GRID = "style='display: grid; grid-template-columns: 200px 200px'"
AT = "style='position: absolute; left: {}px; top: {}px'".format
CITY, LAND = "<input name=city>", "<input name=land>"
LAYOUTS = {
    "one grid": f"<div {GRID}><span>City</span><span>Land</span>{CITY}{LAND}</div>",
    "a line for captions": f"<div {GRID}><div>City</div><div>Land</div></div><div {GRID}>{CITY}{LAND}</div>",
    "a column for captions": f"<div {GRID}><div><p>City<p>Land</div><div><p>{CITY}<p>{LAND}</div></div>",
    "in pixels": f"""<span {AT(0, 60)}>City</span><span {AT(0, 99)}>Land</span>
      <input name=city {AT(90, 60)}><input name=land {AT(90, 99)}>""",
    "captions under": f"<table><tr><td>{CITY}<tr><td>City<tr><td>{LAND}<tr><td>Land</table>",
    "labels select their rows": f"""<table><tr><td><input type=checkbox id=c><td><label for=c>City</label><td>{CITY}
      <tr><td><input type=checkbox id=l><td><label for=l>Land</label><td>{LAND}</table>""",
    "two labels name one field": f"""<p><label for=b>City</label>{CITY}
      <p><label for=b>Land</label><input name=land id=b>""",
    "a hint like another's caption": f"""<p><span>City</span>{CITY}
      <p><span>Land</span><input name=land placeholder=City>""",
}


@pytest.mark.parametrize("fields", LAYOUTS.values(), ids=LAYOUTS)
def test_each_value_goes_to_its_field(engine, web, fields):
    steps = [fill("Land", "Norway"), fill("City", "Oslo"), click("Save")]
    sent = sent_by(engine, web, form(f"{fields}<p><button>Save</button>"), *steps)
    assert sent == [{"city": "Oslo", "land": "Norway"}]


SETTING = "<div style='display: flex'><input type=checkbox name={0} {1}>{2}</div>".format
TICK_BOXES = {
    "before a name and its help": SETTING("a", "", "<div><b>Alerts</b><p>Each day.</div>")
    + SETTING("n", "", "<div><b>News</b><p>Each week.</div>"),
    "with one name for all": SETTING("a", "aria-label=toggle", "<span>Alerts</span>")
    + SETTING("n", "aria-label=toggle", "<span>News</span>"),
    "at the end of its line": """<h3>Mail</h3>News <input type=checkbox name=n><br>
      Alerts <input type=checkbox name=a><br>Thank you""",
}


@pytest.mark.parametrize("boxes", TICK_BOXES.values(), ids=TICK_BOXES)
def test_tick_box_is_the_one_on_its_captions_line(engine, web, boxes):
    steps = [{"do": "check", "target": "Alerts"}, click("Save")]
    assert sent_by(engine, web, form(f"{boxes}<p><button>Save</button>"), *steps) == [{"a": "on"}]
