"""Which control is meant, where frames, dialogs, menus or unseen names come between."""

import pytest

from tests.browser.portal import click, fill, step
from tests.browser.test_meant_control import DELETE_BOB, OVER, form, people, sent_by

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "page",
    [
        "<iframe src=/twin style='visibility: hidden'></iframe><iframe src=/own></iframe>",
        """<iframe src=/twin style='position: absolute'></iframe>
          <iframe src=/own style='position: absolute; background: white'></iframe>""",
        """<form action=/other><label>City <input></label><button>Save</button></form>
          <dialog id=box><iframe src=/own></iframe></dialog><script>box.showModal()</script>""",
    ],
    ids=["hidden", "covered", "in a dialog"],
)
def test_frame_in_front_has_the_meant_field(engine, web, page):
    fields = "<label>City <input name=city></label><button>Save</button>"
    web.routes |= {"/own": form(fields), "/twin": form(fields, "other")}
    assert sent_by(engine, web, page, fill("City", "Oslo"), click("Save")) == [{"city": "Oslo"}]


def test_menu_that_opened_under_the_resting_pointer_is_left(engine, web):
    page = """<style>div:not(:hover) > p {display: none}</style><div><button>Shop</button>
      <p style='position: absolute; width: 90%; height: 99px; margin: 0; background: white'>Offers
      </div><a href=/meant>Orders</a>"""
    assert sent_by(engine, web, page, click("Shop"), click("Orders")) == [{}]


def test_dialog_that_comes_late_has_the_meant_list(engine, web):
    choice = (
        "<label for=own>Health:</label><select id=own name=health><option>Good<option>Bad</select>"
    )
    page = f"""<dl><dt>Health<dd><button title=Edit onclick='opened()'>✎</button></dl>
      <dialog id=box>{form(f"{choice}<button>Save</button>")}</dialog>
      <script>const opened = () => fetch('/').then(() => box.showModal())</script>"""
    steps = [click("Edit"), {"do": "select", "target": "Health", "value": "Bad"}, click("Save")]
    assert sent_by(engine, web, page, *steps) == [{"health": "Bad"}]


def test_label_right_before_a_field_that_has_another(engine, web):
    page = form("<label for=k>Extra</label><p><label>Key</label><input id=k name=k><button>Save")
    assert sent_by(engine, web, page, fill("Key", "a"), click("Save")) == [{"k": "a"}]


def test_tick_box_on_a_captions_line_does_not_hide_its_field(engine, web):
    page = form("""<div><div style='display: flex; justify-content: space-between'><span>Due</span>
      <label><input type=checkbox>Never</label></div><div><input name=due></div></div><button>Save""")
    assert sent_by(engine, web, page, fill("Due", "May"), click("Save")) == [{"due": "May"}]


def test_field_that_shows_the_words_wins_over_one_that_hides_them(engine, web):
    field = "<input name=q aria-label='Find orders' placeholder='{}'>".format
    page = form(field("Search"), "other") + form(field("Find orders") + "<button>Go</button>")
    assert sent_by(engine, web, page, fill("Find orders", "7"), click("Go")) == [{"q": "7"}]


def test_link_whose_inside_is_only_not_to_be_dragged(engine, web):
    page = "<a href=/meant><div role=button aria-disabled=true>Invoices</div></a>"
    assert sent_by(engine, web, page, click("Invoices")) == [{}]


def test_rows_buttons_with_no_name_are_counted(engine, web, impatient):
    page = people("<button style='padding: 9px'></button>" * 3)
    assert "3 with no name" in sent_by(engine, web, page, DELETE_BOB)


def test_cells_editor_that_opens_over_the_page(engine, web):
    page = f"""{people("")}<form action=/meant id=editor {OVER}><input name=city id=city>
      <input type=hidden name=who id=who></form><script>ondblclick = ({{target}}) => {{
        editor.hidden = false; who.value = target.parentNode.cells[0].textContent; city.focus() }}</script>"""
    cell = {"label": "City", "row": "Bob"}
    steps = [{"do": "double_click", "target": cell}, fill(cell, "Rome")]
    sent = sent_by(engine, web, page, *steps, {"do": "press", "value": "Enter"})
    assert sent == [{"city": "Rome", "who": "Bob"}]


def test_label_that_is_seen_counts_beside_a_name_for_screen_readers(engine, web):
    field = "<label for=n>Name</label><input id=n name=n aria-label='As upstream has it'>"
    page = form(f"{field}<button>Save</button>")
    assert sent_by(engine, web, page, fill({"label": "Name"}, "a"), click("Save")) == [{"n": "a"}]


def test_value_in_a_dialog_comes_before_the_column_behind_it(engine, web):
    dialog = "<dialog id=box><p>Name <b>Bob</b><div>Created at 4 May 2026</div></dialog>"
    page = people("x").replace("City", "Created at") + dialog + "<script>box.showModal()</script>"
    web.routes["/"] = page
    run = engine.run([step("extraction", url=web.url, fields={"day": "Created at"})])
    assert (run.result, run.warnings) == ({"day": "4 May 2026"}, [])
