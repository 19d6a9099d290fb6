"""Which options of a list are chosen, and which are kept."""

import pytest

from blocks.services.browser.option_names import Fit, fit_of
from tests.browser.portal import click, fill, step
from tests.browser.test_meant_control import form, sent_by

pytestmark = pytest.mark.slow


def test_link_that_sorts_a_list_is_not_chosen_from(engine, web, impatient):
    page = "<table><tr><th>No<th><a href=/other>Status</a><tr><td>1<td>Paid</table>"
    choice = {"do": "select", "target": "Status", "value": "Paid"}
    assert 'Could not find "Status"' in sent_by(engine, web, page, choice)


SCRIPTED_KINDS = """<label for=kept>Kinds</label>
      <select id=kept name=kinds multiple aria-hidden=true style='width: 1px; height: 1px'>
      <option>Freight<option>Office<option>Travel</select>
      <div role=combobox onclick='menu.hidden = false'>Chosen: <span id=shown></span></div>
      <div id=menu hidden style='position: absolute; top: 99px'
        onclick="kept[event.target.id].selected = hidden = true; shown.append(event.target.textContent)">
      <p role=option id=0>Freight<p role=option id=1>Office<p role=option id=2>Travel</div>
      <button onclick="location = '/meant?kinds=' + [...kept.selectedOptions].map(it => it.value)">Save</button>"""


def test_second_choice_adds_to_a_scripted_list_of_several(engine, web):
    steps = [{"do": "select", "target": "Kinds", "value": it} for it in ("Freight", "Travel")]
    assert sent_by(engine, web, SCRIPTED_KINDS, *steps, click("Save")) == [
        {"kinds": "Freight,Travel"}
    ]


@pytest.mark.parametrize("opens", [True, False])
def test_list_that_resets_itself_is_believed_only_if_it_opens_a_form(engine, web, opens):
    page = f"""<select aria-label=Add onchange="selectedIndex = 0; {"box.showModal()" * opens}">
      <option>Choose<option>Folder</select>
      <dialog id=box>{form("<label>Name <input name=a></label><button>Create</button>")}</dialog>"""
    steps = [
        {"do": "select", "target": "Add", "value": "Folder"},
        fill("Name", "x"),
        click("Create"),
    ]
    sent = sent_by(engine, web, page, *steps)
    assert sent == [{"a": "x"}] if opens else 'should show "Folder"' in sent


@pytest.mark.parametrize(
    ("options", "value"),
    [
        ("<option value=12>Net 30<option value=30>Net 60", "30"),
        ("<option value=1 disabled>Alder (100)<option value=2>Alder (200)", "Alder"),
    ],
)
def test_option_that_may_be_another_is_not_chosen(engine, web, impatient, options, value):
    page = form(f"<label>Kind <select name=k><option>{options}</select></label><button>Go</button>")
    choose = {"do": "select", "target": "Kind", "value": value}
    assert "option" in sent_by(engine, web, page, choose, click("Go"))
    assert not web.at("/meant")


def test_scripted_list_of_several_keeps_what_it_had(engine, web):
    page = SCRIPTED_KINDS.replace("<option>Office", "<option selected>Office")
    choose = {"do": "select", "target": "Kinds", "value": "Travel"}
    assert sent_by(engine, web, page, choose, click("Save")) == [{"kinds": "Office,Travel"}]


def test_line_of_help_is_no_part_of_an_options_name():
    assert fit_of("Static", ["Static", "Value is read from below"]) is Fit.SAME
    assert fit_of("Nordwind", ["Nordwind", "Bad Homburg Nord"]) is Fit.LIKELY


@pytest.mark.parametrize(
    ("value", "kinds", "warning"),
    [
        ("Freight; Travel", "Freight,Travel", "[]"),
        ("", "", "[]"),
        ([], "", "[]"),
    ],
)
def test_cell_with_several_options_or_none(engine, web, value, kinds, warning):
    web.routes |= {"/": SCRIPTED_KINDS, "/meant": "Saved."}
    actions = [{"do": "select", "target": "Kinds", "value": value}, click("Save")]
    run = engine.run([step("navigation", url=web.url, actions=actions)])
    assert [it.query.get("kinds", "") for it in web.at("/meant")] == [kinds]
    assert warning in str(run.warnings)


def test_blank_value_puts_a_scripted_list_back_to_its_blank_option(engine, web):
    page = SCRIPTED_KINDS.replace(" multiple", "").replace(
        "<option>Office", "<option selected>Office"
    )
    page = page.replace("</select>", "<option></option></select>")
    clear = {"do": "select", "target": "Kinds", "value": ""}
    [sent] = sent_by(engine, web, page, clear, click("Save"))
    assert not sent.get("kinds")


def drop_down(on_pick, shown="Choose", options=("Ann", "Bob", "No"), face=""):
    items = "".join(f"<li>{it}" for it in options)
    return form(f"""<label for=face>Owner</label><input type=hidden name=owner id=owner>
      <button type=button id=face {face} onclick='menu.hidden = !menu.hidden'>{shown}</button>
      <ul id=menu hidden style='position: absolute; top: 50px; cursor: pointer'
        onclick="const picked = event.target.textContent; {on_pick}">{items}</ul>
      <button>Save</button>""")


def owned_by(engine, web, page, value):
    choice = {"do": "select", "target": "Owner", "value": value}
    return sent_by(engine, web, page, choice, click("Save"))


TAKES = "hidden = true; face.textContent = owner.value = {}".format


@pytest.mark.parametrize(
    ("page", "value"),
    [
        (drop_down("hidden = true"), "Bob"),
        (drop_down(TAKES("'Ann'")), "Bob"),
        (drop_down(TAKES("picked")), ["Ann", "Bob"]),
        (drop_down("hidden = true", "Not set", face="role=combobox"), "No"),
    ],
    ids=["nothing", "another", "one of two", "its letters by chance"],
)
def test_button_that_does_not_show_its_choice_is_not_believed(engine, web, page, value):
    assert "should show" in owned_by(engine, web, page, value)


def test_choice_that_a_second_click_takes_back_is_kept(engine, web):
    page = drop_down(TAKES("face.textContent === picked ? '' : picked"), "Bob")
    assert owned_by(engine, web, page, "Bob") == [{"owner": "Bob"}]


def test_list_of_tick_boxes_keeps_those_that_are_ticked(engine, web):
    box = "<label><input type=checkbox name={0} {1}>{0}</label>".format
    page = drop_down("", "1 chosen", [box("Ann", ""), box("Bob", "checked"), box("Kim", "")])
    [sent] = owned_by(engine, web, page, ["Ann", "Bob", "Kim"])
    assert sent.keys() >= {"Ann", "Bob", "Kim"}


def test_input_that_only_keeps_a_widgets_value_is_no_second_list(engine, web):
    page = drop_down(TAKES("picked"), "", face="aria-haspopup=listbox style='padding: 9px 50px'")
    keeper = "<input aria-hidden=true tabindex=-1 style='position: absolute; left: 50px; opacity: 0; pointer-events: none'>"
    page = page.replace(" for=face", "").replace("<ul", f"{keeper}<ul")
    assert owned_by(engine, web, page, "Bob") == [{"owner": "Bob"}]


def test_widget_that_stands_in_for_a_text_field(engine, web):
    kept = "<input type=text id=owner name=owner aria-hidden=true tabindex=-1 style='width: 1px'>"
    page = drop_down(TAKES("picked"), face="role=combobox").replace("for=face", "for=owner")
    page = page.replace("<input type=hidden name=owner id=owner>", f"{kept}<span>")
    assert owned_by(engine, web, page.replace("<ul", "</span><ul"), "Bob") == [{"owner": "Bob"}]
