"""Controls that have no role, or one that misleads."""

from tests.browser.portal import click, step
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
