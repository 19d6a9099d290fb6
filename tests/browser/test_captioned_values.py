"""The value that a caption stands for, in `fields`."""

import pytest

from tests.browser.portal import step

UNSEEN = "style='position: absolute; clip: rect(0, 0, 0, 0)'"


def values(engine, web, page, *captions):
    web.routes["/"] = f"<meta charset=utf-8>{page}"
    run = engine.run([step("extraction", url=web.url, fields={it: it for it in captions})])
    assert (run.status, run.warnings) == ("completed", []), run.failure_reason
    return list(run.result.values())


def test_value_is_what_is_seen_without_its_tools(engine, web):
    page = f"""<ul><li><a href=/>Key</a><li><a href=/>People</a></ul><h2>Status</h2><dl><dt>Key:<dd>abc <button>Copy</button>
      <dt>Owner<dd><span {UNSEEN}>Picture of</span>Ann <a href=/>(edit)</a>
      <dt>Readers<dd>Bob<dd>Eve<dt>Status<dd>Open</dl>
      <table><tr><th>Lost<th>Count<tr><td>Key<td>2</table>
      <div><div><h4>Address</h4><button>Edit</button></div><div>Quay 1</div></div>"""
    captions = ["Key", "Owner", "Readers", "Status", "Address"]
    assert values(engine, web, page, *captions) == ["abc", "Ann", "Bob, Eve", "Open", "Quay 1"]


def test_value_of_a_group_or_a_widget_is_its_choice(engine, web):
    page = """<table><tr><th>Plan<td><label><input type=radio name=p>Free</label>
      <label><input type=radio name=p checked>Pro</label></table>
      <div><label for=a>Buyer</label><div><span>Ann</span><input id=a role=combobox style='border: 0'></div></div>
      <div><label for=b>Seller</label><div><span class=placeholder>Choose</span><input id=b role=combobox style='border: 0'></div></div>
      <div><label>City</label><p class=help>Where it goes.</p><input value=Oslo></div>"""
    captions = ["Plan", "Buyer", "Seller", "City"]
    assert values(engine, web, page, *captions) == ["Pro", "Ann", "", "Oslo"]


def test_value_that_is_still_loading_is_waited_for(engine, web):
    page = """<dl><dt>Owner<dd id=owner>Loading…</dl>
      <script>setTimeout(() => owner.textContent = 'Ann', 900)</script>"""
    assert values(engine, web, page, "Owner") == ["Ann"]


def test_caption_in_running_text_wins_over_a_menus_word_but_not_over_a_caption(engine, web):
    page = """<nav><span>Running</span> <span>Paused</span></nav><div>Running: 0<br>Pending: 12</div>
      <dl><dt>Status:<dd>Open</dl><p>Status: changed by Ann</p>"""
    assert values(engine, web, page, "Running", "Pending", "Status") == ["0", "12", "Open"]


LIST = "<table><tr><th>Name<th>Country<tr><td>Ann<td>Norway<tr><td>Bob<td>Spain</table>"
SHOWN_IN_FIELDS = {
    "after a blank list": "<table><tr><th>Country<td><select><option></select><td><input value=Spain></table>",
    "button in a dialog over a list": f"""{LIST}<div role=dialog aria-modal=true>
      <label for=it>Country</label><button id=it>Spain</button></div>""",
    "caption inside its drop-down": """<div role=button aria-haspopup=listbox aria-labelledby="a b">
      <span id=a>Country</span> <span id=b>Spain</span></div>""",
}


def read_country(engine, web, page):
    web.routes["/"] = page
    return engine.run([step("extraction", url=web.url, fields={"country": "Country"})])


@pytest.mark.parametrize("page", SHOWN_IN_FIELDS.values(), ids=SHOWN_IN_FIELDS)
def test_value_is_read_from_the_field_that_shows_it(engine, web, page):
    run = read_country(engine, web, page)
    assert (run.result, run.warnings) == ({"country": "Spain"}, [])


def test_first_row_of_a_column_is_read_with_a_warning(engine, web):
    assert "its first row was read" in str(read_country(engine, web, LIST).warnings)


def test_records_own_line_wins_over_a_column_of_a_list_on_its_page(engine, web):
    page = """<h2>Author: <a href=/>Zoe</a></h2><h2>Plans</h2>
      <table><thead><tr><th>Plan<th>Author<tbody><tr><td>Spring<td>Ann</table>"""
    assert values(engine, web, page, "Author") == ["Zoe"]
    page = "<p>Total: 1 order</p><table><tr><th>No<th>Total<tr><td>7<td>12.50</table>"
    assert values(engine, web, page, "Total") == ["12.50"]


def test_badge_on_a_fields_caption_is_not_its_value(engine, web):
    page = """<div><div><span>Reference</span> <b>Required</b></div><input value=SH-5></div>
      <div><div>Port (optional)</div><select><option>Oslo</select></div>
      <div><span>Approval</span> <b>Required</b></div><div><label>Note <input value=x></label></div>"""
    assert values(engine, web, page, "Reference", "Port", "Approval") == [
        "SH-5",
        "Oslo",
        "Required",
    ]


def test_help_button_and_unseen_words_are_no_part_of_a_value(engine, web):
    page = f"""<div><label>Status <button type=button style='width: 16px; height: 16px'></button></label>
      <div><label><input type=radio name=s>Off</label><label><input type=radio name=s checked>On</label></div></div>
      <h3>Owner: Ann <a href=/mail><span {UNSEEN}>Write to the owner</span></a></h3>
      <p>Buyer: Bob <span {UNSEEN}>(verified)</span><br>Seller: Cy</p>
      <dl><dt>City <span {UNSEEN}>of birth</span><dd>Oslo</dl>"""
    captions = ["Status", "Owner", "Buyer", "City"]
    assert values(engine, web, page, *captions) == ["On", "Ann", "Bob", "Oslo"]


@pytest.mark.slow
def test_caption_with_no_value_is_blank_or_a_warning(engine, web):
    line = "<div style='display: flex'><p>★</p><h5>{}</h5><div><h5>{}</h5></div></div>".format
    pairs = (line("Owner", "Ann") + line("Alerts", "")).replace("★", "<i></i>")
    web.routes["/"] = f"<div>{pairs}</div><section><p>Remarks</p></section>"
    fields = {"alerts": "Alerts", "remarks": "Remarks"}
    run = engine.run([step("extraction", url=web.url, fields=fields)])
    assert run.result["alerts"] == ""
    assert ['"Remarks"' in it["text"] for it in run.warnings] == [True]
