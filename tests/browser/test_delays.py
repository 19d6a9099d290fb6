"""Pages whose scripts act a moment after the key or the click."""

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
