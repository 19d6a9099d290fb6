"""Pages whose scripts act a moment after the key or the click."""

import pytest

from tests.browser.portal import click, fill, step
from tests.browser.test_tables import table_of


def test_text_that_a_field_passes_on_after_a_pause_is_saved(engine, web):
    web.routes["/save"] = "Saved."
    web.routes["/"] = """<script>note = ''</script>
      <label>Note <textarea oninput="setTimeout(() => note = value, 500)"></textarea></label>
      <button onclick="location = '/save?note=' + note">Save</button>"""
    engine.result([step("navigation", url=web.url, actions=[fill("Note", "Rush"), click("Save")])])
    assert [it.query for it in web.at("/save")] == [{"note": "Rush"}]


def test_list_is_read_once_the_click_has_taken_effect(engine, web):
    web.routes["/"] = f"""<div id=list>{table_of([1, 2])}</div>
      <button onclick="setTimeout(() => list.innerHTML = '{table_of([3])}', 600)">Closed</button>"""
    blocks = [
        step("navigation", url=web.url, actions=[click("Closed")]),
        step("extraction", table=True),
    ]
    assert [row["Number"] for row in engine.result(blocks)] == ["INV-3"]


@pytest.mark.parametrize(
    "again", ["setTimeout(add, 400)", "n == 1 && (timer = setInterval(add, 400))"]
)
def test_rows_that_a_timer_adds_one_by_one_are_all_read(engine, web, again):
    web.routes["/"] = f"""<table id=list><tr><th>Number<th>City</table><script>n = timer = 0
      function add() {{
        list.insertRow().innerHTML = `<td>INV-${{++n}}<td>Oslo`;
        if (n < 8) {again}; else clearInterval(timer);
      }} add()</script>"""
    rows = engine.result([step("extraction", url=web.url, table=True)])
    assert [row["Number"] for row in rows] == [f"INV-{n}" for n in range(1, 9)]


COUNTER = """<dl><dt>Open orders<dd id=figure>0</dl><script>began = Date.now();
  function count() {
    figure.textContent = Math.min(%s, Date.now() - began);
    if (figure.textContent != 3000) requestAnimationFrame(count);
  } count()</script>"""


def test_figure_that_counts_up_is_read_at_its_end(engine, web):
    web.routes["/"] = COUNTER % 3000
    run = engine.run([step("extraction", url=web.url, fields={"open": "Open orders"})])
    assert (run.result, run.warnings) == ({"open": "3000"}, [])


def test_figure_that_never_rests_is_a_warning(engine, web):
    web.routes["/"] = COUNTER % "Infinity" + "<script>began -= 5000</script>"
    run = engine.run([step("extraction", url=web.url, fields={"open": "Open orders"})])
    assert 'kept changing "open"' in str(run.warnings)
