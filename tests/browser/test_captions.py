"""Fields that only their place ties to a caption, and widgets that take a value their own way."""

import pytest

from tests.browser.portal import click, fill, step

pytestmark = pytest.mark.slow

MENU = "<button type=button aria-haspopup=menu style='width: 24px'>⋮</button>"
WIDE = "style='width: 300px; height: 24px; text-align: left'"


def select(target, value):
    return {"do": "select", "target": target, "value": value}


def sent(engine, web, form, actions):
    web.routes["/sent"] = "Sent"
    web.routes["/"] = f"<form action=/sent>{form}<p><button>Send</button></form>"
    engine.result([step("navigation", url=web.url, actions=[*actions, click("Send")])])
    [request] = web.at("/sent")
    return request.query


def test_caption_means_the_field_under_it_and_not_its_menu_or_a_link(engine, web):
    form = f"""<aside><a href=/groups>Groups</a></aside><input type=hidden name=group id=group>
      <div><div><label>Groups (optional)</label>{MENU}</div>
      <div><button type=button id=box {WIDE} onclick="list.hidden = false"></button></div></div>
      <ul id=list hidden onclick="group.value = box.textContent = 'Buyers'; hidden = true"><li>Buyers</ul>
      <div><label for=title>Title</label><div><select name=space><option>Main<option>Help</select><input id=title name=title></div></div>
      <div><label>Since</label><div><input name=since></div></div>
      <div><b>Notes</b><div><button type=button>B</button></div><div contenteditable>-</div></div>"""
    actions = [select("Groups", "Buyers"), select("Title", "Help"), fill("Title", "Desk")]
    got = sent(engine, web, form, [*actions, fill("Since", "May")])
    assert got == {"group": "Buyers", "space": "Help", "title": "Desk", "since": "May"}


def test_button_drawn_as_a_field_must_show_its_choice(engine, web):
    web.routes["/"] = f"""<label>Region</label>
      <div><button {WIDE} onkeydown="list.hidden = event.key != 'ArrowDown'">Choose</button></div>
      <ul id=list hidden onclick="hidden = true"><li>South</ul>"""
    run = engine.run([step("action", url=web.url, actions=[select("Region", "South")])])
    assert 'should show "South", but shows "Choose"' in run.failure_reason


def test_tag_is_taken_from_the_list_of_a_field_that_drops_typed_text(engine, web):
    form = """<input type=hidden name=cc id=cc><label for=box>Cc</label>
      <div><span id=tags></span><input id=box onblur="value = ''; offer.hidden = true"
        oninput="offer.hidden = !value; offer.textContent = `Add ${value}…`"></div>
      <div id=offer role=option hidden onmousedown="event.preventDefault()"
        onclick="tags.textContent = cc.value = box.value; box.value = ''; hidden = true"></div>"""
    assert sent(engine, web, form, [fill("Cc", "ann@example.com")]) == {"cc": "ann@example.com"}


def test_hidden_tick_boxes_are_clicked_where_they_are_drawn(engine, web):
    form = """<label onclick="event.preventDefault(); control.checked = true">Random
        <input type=radio name=order value=random hidden></label>
      <p><label><input type=checkbox name=terms hidden><a href=/terms>The terms</a></label>
      <table><tr onclick="location = '/opened'"><td><span style="display: inline-block">
        <input type=checkbox name=row id=row style="position: absolute; width: 1px; height: 1px">
        <a style="cursor: pointer" onclick="event.stopPropagation(); row.checked = true">☐</a></span>
        <td>INV-1</table>"""
    ticks = [{"do": "check", "target": it} for it in ("Random", "The terms", {"row": "INV-1"})]
    assert sent(engine, web, form, ticks) == {"order": "random", "terms": "on", "row": "on"}


def test_window_in_front_counts_and_a_shut_drawer_does_not(engine, web):
    form = """<div style="height: 95vh"><button type=button>Add</button><p>City <input name=city></div>
      <div style="position: fixed; top: 0; left: 100%"><label>City <input name=filter></label></div>
      <input type=hidden name=added id=added>
      <div style="position: absolute; z-index: 9; inset: 30%; background: white">
      <button type=button onclick="added.value = 'yes'; parentNode.remove()">Add</button></div>"""
    got = sent(engine, web, form, [click("Add"), fill("City", "Bern")])
    assert (got["added"], got["city"], got.get("filter", "")) == ("yes", "Bern", "")


def test_choices_in_a_line_of_text_tick_boxes_and_suggestions(engine, web):
    sizes = (
        "<input type=radio name={0} value=s>Small <input type=radio name={0} value=l>Large".format
    )
    form = f"""<p>Plate: {sizes("plate")}</p><p>Cup: {sizes("cup")}</p><p><b>Bowl</b> {sizes("bowl")}</p>
      <div>Roles</div><div><label><input type=checkbox name=role value=a>Admin</label>
      <label><input type=checkbox name=role value=c>Clerk</label></div>
      <label>Land <input name=land list=lands></label><datalist id=lands><option>France</datalist>"""
    choices = {"Cup": "Large", "Bowl": "Small", "Roles": "Clerk", "Land": "France"}
    got = sent(engine, web, form, [select(*it) for it in choices.items()])
    assert got == {"cup": "l", "bowl": "s", "role": "c", "land": "France"}


def test_rows_name_means_its_own_tick_box(engine, web):
    rows = "".join(f"<tr><td><input type=checkbox name={it}><td>1<td>{it}" for it in "AB")
    drawn = """<tr><td><div style='cursor: pointer; width: 20px; height: 20px' class=checkbox-blank
      onclick="className = 'checkbox-marked'; c.value = 'on'"></div><td>2<td>Cy"""
    form = f"<input type=hidden id=c name=C><table>{rows}{drawn}</table>"
    steps = [{"do": "check", "target": it} for it in ("A", {"row": "Cy"})]
    assert sent(engine, web, form, steps) == {"A": "on", "C": "on"}


def test_row_may_be_a_section_under_its_heading(engine, web):
    form = "".join(
        f"<h2>{it}</h2><p><label>City <input name={it}></label>" for it in ("From", "To")
    )
    steps = [fill({"words": "City", "row": "From"}, "Oslo")]
    assert sent(engine, web, form, steps) == {"From": "Oslo", "To": ""}


def test_caption_whose_cell_has_a_tick_box_of_its_own(engine, web):
    line = "<tr><td><a href=/>{0}</a><br><input type=checkbox> Override<td><input name={0}>".format
    form = f"<table>{line('Period')}{line('Count')}</table>"
    assert sent(engine, web, form, [fill("Count", "3")]) == {"Period": "", "Count": "3"}


def test_date_that_can_only_be_set_directly_is_a_warning(engine, web):
    web.routes["/"] = "<label>Date <input readonly></label>"
    run = engine.run([step("navigation", url=web.url, actions=[fill("Date", "2027-03-31")])])
    assert "the site may not notice" in str(run.warnings)


def test_drop_down_filled_with_what_it_lacks_names_its_options(engine, web, impatient):
    web.routes["/"] = "<label>Land <select><option>France</select></label>"
    run = engine.run([step("navigation", url=web.url, actions=[fill("Land", "Spain")])])
    assert "Spain" in run.failure_reason
    assert "France" in run.failure_reason


def test_number_field_takes_an_amount_as_people_write_it(engine, web):
    form = "".join(f"<label>{it} <input type=number step=any name={it}></label>" for it in "AB")
    steps = [fill("A", "1,234.50"), fill("B", "1.234,50")]
    assert sent(engine, web, form, steps) == {"A": "1234.50", "B": "1234.50"}


def test_widgets_whose_own_parts_stand_between_them_and_their_caption(engine, web):
    form = """<div style='display: flex'><label>Automated</label><div><div style='width: 90px'>
        <span>Yes</span> <span>No</span><input name=auto type=checkbox style='visibility: hidden'></div></div>
      <label>Shared</label></div>
      <table><tr><th>Updated<td><div><div><input value=v readonly role='button presentation' tabindex=-1 aria-hidden=true></div>
        <div><input name=updated></div></div></table>
      <div><div role=tab aria-selected=true>Query</div></div><div role=tabpanel><div style='display: flex'>
        <div aria-hidden=true>1</div><textarea name=query></textarea></div></div>"""
    actions = [{"do": "check", "target": "Automated"}, fill("Updated", "May"), fill("Query", "all")]
    assert sent(engine, web, form, actions) == {"auto": "on", "updated": "May", "query": "all"}


def test_label_of_a_hidden_field_means_its_widget_and_not_a_lists_heading(engine, web):
    form = """<div style='cursor: pointer'>Role</div><p style='height: 90px'></p>
      <div><div><label for=role>Role</label></div><div><div><span id=shown>User</span>
        <input role=combobox onclick="offers.hidden = false"></div><input id=role name=role hidden></div></div>
      <ul id=offers role=listbox hidden onclick="document.all.role.value = shown.textContent = 'Admin'; hidden = true">
        <li role=option>Admin</ul>"""
    assert sent(engine, web, form, [select("Role", "Admin")]) == {"role": "Admin"}


def test_drop_down_that_is_labelled_by_its_choice_and_then_by_its_caption(engine, web):
    form = """<p>admin</p><p>admin</p><input type=hidden name=kind id=kind>
      <span id=caption onclick="opens.focus()">Role</span>
      <button type=button id=opens aria-haspopup=listbox aria-labelledby='shown opens caption'
        onclick="offers.hidden = false"><span id=shown>member</span></button>
      <ul id=offers role=listbox hidden onclick="kind.value = shown.textContent = 'admin'; hidden = true">
        <li role=option>admin</ul>"""
    assert sent(engine, web, form, [select("Role", "admin")]) == {"kind": "admin"}


@pytest.mark.parametrize("listed", ["Nordwind", "Südwind"])
def test_choice_that_only_shows_in_a_list_under_its_field(engine, web, listed):
    item = f"<li style=position:absolute>{listed}</li>"
    web.routes["/"] = f"""<label>Supplier <input role=combobox aria-expanded=false readonly
        onclick="offers.hidden = false"></label><div><div><div><div>
      <ol id=chosen style='position: relative; height: 40px'></ol></div></div></div></div><input>
      <ul id=offers role=listbox hidden onclick="chosen.innerHTML = '{item}'; hidden = true">
        <li role=option>Nordwind</ul>"""
    run = engine.run([step("action", url=web.url, actions=[select("Supplier", "Nordwind")])])
    assert run.status == ("completed" if listed == "Nordwind" else "failed")


def test_group_of_cards_to_choose_from_with_unseen_radio_buttons_beside_them(engine, web):
    card = """<button type=button role=radio aria-checked=false
        onclick="ariaChecked = nextElementSibling.checked = true">{0}</button><input type=radio name=kind
        value={0} aria-hidden=true tabindex=-1 style='position: absolute; opacity: 0; pointer-events: none'>"""
    cards = card.format("Usage") + card.format("Spend")
    form = f"<label for=kinds>Type</label><div role=radiogroup id=kinds>{cards}</div>"
    assert sent(engine, web, form, [select("Type", "Spend")]) == {"kind": "Spend"}
