"""Controls that have no role, or one that misleads."""

from tests.browser.portal import click, fill, step
from tests.browser.test_meant_control import form, people, sent_by
from tests.browser.test_pagers import table_at
from tests.browser.test_tables import read


def listening(selector, action):
    return f"""<script>for (const it of document.querySelectorAll('{selector}'))
      it.addEventListener('click', () => {{ {action} }})</script>"""


def test_load_more_that_only_a_listener_makes_clickable(engine, web):
    adds = "document.querySelector('tbody').innerHTML += '<tr><td>11<td>Firm 11'; it.remove()"
    page = f"{table_at(1)}</table><div><span>Load more...</span></div>{listening('span', adds)}"
    assert len(read(engine, web, page, pages="all").result) == 11


def test_rows_menu_that_is_a_bare_picture(engine, web):
    dots = "<div class=kebab-menu><svg width=16 height=16 data-who=WHO></svg></div>"
    page = people(dots) + listening("svg", "location = '/meant?who=' + it.dataset.who")
    assert sent_by(engine, web, page, click({"words": "More", "row": "Bob"})) == [{"who": "Bob"}]


def test_switch_that_shows_one_of_two_icons(engine, web):
    web.routes["/"] = """<style>i { display: block; width: 20px; height: 20px }
      .on > .fa-toggle-off, :not(.on) > .fa-toggle-on { display: none }</style>
      <p>Active</p><div aria-label=Active><i class=fa-toggle-on></i><i class=fa-toggle-off></i></div>
      <dl><dt>Rank<dd><i class=medal></i></dl>""" + listening("div", "it.classList.toggle('on')")
    tick = step("navigation", url=web.url, actions=[{"do": "check", "target": "Active"}])
    run = engine.run([tick, step("extraction", fields={"active": "Active", "rank": "Rank"})])
    assert run.result == {"active": "true", "rank": ""}
    assert "an icon that has no name" in str(run.warnings)


def test_shut_drop_down_that_is_called_a_list(engine, web):
    pick = "kind.value = box.textContent = event.target.textContent; hidden = true"
    page = form(f"""<input type=hidden name=kind id=kind>
      <div id=box role=listbox tabindex=0 aria-label=Kind onclick="list.hidden = false">-</div>
      <div id=list hidden onclick="{pick}"><p role=option>Bill<p role=option>Credit</div>
      <button>Go</button>""")
    choose = {"do": "select", "target": "Kind", "value": "Credit"}
    assert sent_by(engine, web, page, choose, click("Go")) == [{"kind": "Credit"}]


def test_sign_in_whose_button_waits_for_the_field_to_be_left(engine, web):
    engine.credential("portal", username="ada", password="c0rrect-horse")
    web.routes["/"] = """<input placeholder=Email>
      <input type=password onchange="go.disabled = false">
      <button id=go disabled onclick="location = '/home'">Login</button>"""
    web.routes["/home"] = "<a href=/logout>Log out</a>"
    run = engine.run([step("login", url=web.url, credential="portal")])
    assert (run.status, len(web.at("/home"))) == ("completed", 1), run.failure_reason


def test_three_dots_are_known_by_their_shape(engine, web):
    dots = "".join(f"<circle cx={x} cy=12 r=2 />" for x in (5, 12, 19))
    lines = "<path stroke=black d='M4 6h16M4 12h16M4 18h16' />"
    button = "<form action=/{}><button><svg width=24 height=24>{}</svg></button></form>".format
    page = button("other", lines) + button("meant", dots)
    assert sent_by(engine, web, page, click("More")) == [{}]


def test_labelled_list_behind_a_widget_wins_over_one_that_only_stands_beside_the_word(
    engine, web, impatient
):
    page = form("""<div><label for=kind>Type</label><div>
      <select id=kind name=kind aria-hidden=true style="width: 1px"
        onchange="nextElementSibling.textContent = value"><option><option>Bill</select>
      <span style="cursor: pointer">Choose a type</span></div></div>
      <p style="margin-top: 50px"><span>Type</span> <select name=other><option><option>Bill</select>
      <button>Go</button>""")
    choose = {"do": "select", "target": "Type", "value": "Bill"}
    [sent] = sent_by(engine, web, page, choose, click("Go"))
    assert (sent["kind"], sent.get("other", "")) == ("Bill", "")


def test_caption_that_is_there_for_screen_readers_too(engine, web):
    web.routes["/"] = """<dl><dt style="position: absolute; clip: rect(0, 0, 0, 0)">Due date</dt>
      <dd><span>Due date</span> <time>Jan 2</time></dd></dl>"""
    assert engine.result([step("extraction", url=web.url, fields={"due": "Due date"})]) == {
        "due": "Jan 2"
    }


def test_tags_that_count_only_once_they_are_picked(engine, web):
    offer = "offers.innerHTML = `<p role=option>${value}`"
    take = """tags.add(new Option(textContent, textContent, true, true));
      chips.append(textContent + ' '); box.value = innerHTML = ''"""
    page = form(f"""<select id=tags name=tags multiple aria-hidden=true hidden></select>
      <span><b id=chips></b><input id=box aria-label=Tags oninput="{offer}"></span>
      <div id=offers style="position: absolute; top: 99px" onclick="{take}"></div>
      <input type=hidden name=all><button onclick="form.all.value = chips.textContent">Go</button>""")
    [sent] = sent_by(engine, web, page, fill("Tags", "north"), fill("Tags", "south"), click("Go"))
    assert sent["all"].split() == ["north", "south"]


def test_passing_error_from_before_is_no_refusal_of_a_sign_in(engine, web):
    engine.credential("portal", username="ada", password="c0rrect-horse")
    late = "note.textContent = 'Unauthenticated.'; setTimeout(() => location = '/home', 1100)"
    web.routes["/"] = f"""<p id=note role=alert></p><input placeholder=Email><input type=password>
      <button onclick="{late}">Login</button>"""
    web.routes["/home"] = "<a href=/logout>Log out</a>"
    assert engine.run([step("login", url=web.url, credential="portal")]).status == "completed"


def test_box_under_a_heading_that_has_a_button_beside_it(engine, web):
    group = """<div><div style="display: flex"><h3>{0}</h3><button type=button>Select all</button></div>
      <div><label><input type=checkbox name=view value={0}> View</label></div></div>""".format
    page = form(group("Tools") + group("Files") + "<button>Go</button>")
    tick = {"do": "check", "target": {"name": "View", "row": "Files"}}
    assert sent_by(engine, web, page, tick, click("Go")) == [{"view": "Files"}]


def test_refusal_after_a_menus_command(engine, web):
    web.routes["/"] = """<label>Limit <input></label><ul class=ErrorsList id=faults></ul>
      <p role=menuitem onclick="faults.innerHTML = '<li>It must be lower.'">Publish now</p>"""
    actions = [fill("Limit", "9"), click("Publish now")]
    run = engine.run([step("navigation", url=web.url, actions=actions)])
    assert "It must be lower." in run.failure_reason


def test_word_in_brackets_after_a_caption_is_no_value(engine, web):
    web.routes["/"] = """<div><label>Notes<span> (optional)</span></label>
      <div><div role=toolbar><button>Bold</button></div><div contenteditable>Pays late</div></div></div>"""
    read_notes = step("extraction", url=web.url, fields={"notes": "Notes"})
    assert engine.result([read_notes]) == {"notes": "Pays late"}
