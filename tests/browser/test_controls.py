"""Targets and actions, on pages built the awkward ways."""

import pytest

from blocks.services.browser.option_names import Fit, fit_of
from tests.blocks.one import stored
from tests.browser.portal import click, fill, step
from tests.support.web import Web

pytestmark = pytest.mark.slow


def test_form_is_filled_as_a_person_reads_it_from_under_a_cookie_banner(engine, web):
    web.routes["/sent"] = "Sent"
    web.routes["/"] = """<form action=/sent onsubmit="return confirm('Sure?')">
      <table><tr><td>First name:<td><input name=a><tr><td>Name:<td><input name=b></table>
      <p>Due <input type=date name=c><p>Size <select name=d><option>S<option>XL<option>L</select>
      <p><label><input type=checkbox name=e hidden>Gift wrap</label><input type=hidden name=f id=f>
      <div role=combobox aria-label=Colour onclick="list.hidden = false">Choose</div>
      <ul id=list hidden><li role=option onclick="f.value = 'red'">Red</ul><button>Send</button></form>
      <div style="position: fixed; inset: 0">We use cookies <button>Accept all</button>
      <button onclick="parentNode.remove()">Reject all</button></div>"""
    chosen = [
        {"do": "select", "target": t, "value": v} for t, v in (("Size", "L"), ("Colour", "Red"))
    ]
    actions = [fill("Name", "Byron"), fill("First name", "Ada"), fill("Due", "31.01.2026"), *chosen]
    actions += [{"do": "check", "target": "Gift wrap"}, click("Never") | {"when": "1 > 2"}]
    engine.result([step("navigation", url=web.url, actions=[*actions, click("Send")])])
    expected = {"a": "Ada", "b": "Byron", "c": "2026-01-31", "d": "L", "e": "on", "f": "red"}
    assert [request.query for request in web.at("/sent")] == [expected]


def test_late_frame_and_shadow_root_are_searched_and_twins_are_refused(engine, web):
    with Web() as other:
        other.routes["/"] = """<div><template shadowrootmode=open><button>Pay later</button>
          <button onclick="fetch('/paid')">Pay</button><button>Undo</button><button>Undo</button>"""
        web.routes["/"] = f"""<body><script>setTimeout(() =>
          document.body.innerHTML = '<iframe src={other.url}></iframe>', 1000)</script>"""
        run = engine.run([step("action", url=web.url, actions=[click("Pay"), click("Undo")])])
    assert len(other.at("/paid")) == 1
    assert '2 things on the page match "Undo"' in run.failure_reason


def test_miss_names_what_the_page_has(engine, web, impatient):
    web.routes["/"] = "<button>Save draft</button>"
    run = engine.run([step("action", url=web.url, actions=[click("Safe")])])
    assert 'The page has: button "Save draft"' in run.failure_reason
    assert len(run.artifacts("screenshot")) == 1


def test_files_reach_a_plain_input_a_hidden_one_and_a_button_that_asks_for_one(engine, web):
    web.routes["/sent"] = "Sent"
    web.routes["/"] = """<form method=post action=/sent enctype=multipart/form-data>
      <p>Contract <input type=file name=a><p><label for=b>Photo</label><input type=file id=b name=b hidden>
      <p><button type=button onclick="c.click()">Attach more</button></p><div hidden><input type=file id=c name=c></div>
      <button>Send</button></form>"""
    uploads = [
        {"do": "upload", "target": target, "value": stored(f"{name}.txt", f"content of {name}")}
        for name, target in zip("abc", ("Contract", "Photo", "Attach more"), strict=True)
    ]
    uploads[0]["value"] = stored(
        "a.txt", "content of a".ljust(53_000_000)
    )  # Past Playwright's 50 MB.
    engine.result([step("navigation", url=web.url, actions=[*uploads, click("Send")])])
    for name in "abc":
        part = f'name="{name}"; filename="{name}.txt"\r\nContent-Type: text/plain\r\n\r\ncontent of {name}'
        assert web.at("/sent")[0].body.count(part.encode()) == 1


def test_scripted_widgets_are_worked_as_a_person_would(engine, web):
    web.routes["/sent"] = "Sent"
    web.routes["/"] = """<style>.menu a {display: none} .menu:hover a {display: block}</style>
      <div class=menu><span>Orders</span><a href=# onclick="setTimeout(() => f.hidden = false, 700)">New order</a></div>
      <form id=f action=/sent hidden><h2>Your order</h2>
      <p>Town <input role=combobox name=town oninput="setTimeout(() => towns.innerHTML =
        ['Leeds West', 'Leeds'].map(t => `<li role=option>${t}`).join(''), 300)"></p>
      <ul id=towns onclick="f.town.value = event.target.textContent + '!'; innerHTML = ''"></ul>
      <p>Delivery date <input name=day readonly></p>
      <p><label><input type=checkbox name=news checked>Newsletter</label></p>
      <div style="height: 3000px"></div><p>Note <input name=note></p><button hidden></button></form>"""
    actions = [
        {"do": "hover", "target": "Orders"},
        click("New order"),
        {"do": "wait_for", "target": "Your order"},
        {"do": "select", "target": "Town", "value": "Leeds"},
        fill("Delivery date", "31/01/2026"),
        {"do": "uncheck", "target": "Newsletter"},
        {"do": "scroll", "value": "bottom"},
        fill("Note", '3" <b>ü'),
        {"do": "press", "target": "Note", "value": "enter"},
    ]
    engine.result([step("navigation", url=web.url, actions=actions)])
    assert web.at("/sent")[0].query == {"town": "Leeds!", "day": "31/01/2026", "note": '3" <b>ü'}


def test_work_goes_on_in_a_new_tab_and_returns_when_that_closes(engine, web):
    web.routes["/"] = "<a href=/pick target=_blank rel=opener>Pick</a><p>Chosen: <b id=c>none</b>"
    web.routes["/pick"] = (
        """<button onclick="opener.c.textContent = 'Alder'; window.close()">Alder</button>"""
    )
    choose = step("action", url=web.url, actions=[click("Pick"), click("Alder")])
    assert engine.result([choose, step("extraction", fields={"who": "Chosen"})]) == {"who": "Alder"}


CALENDAR = """<label>Due <input id=due readonly onclick="draw()"></label><p><button onclick="fetch(`/sent?due=${due.value}`)">Save</button>
  <div id=box style="position: absolute; top: 30px; left: 0; background: white"></div><script>
  let month = new Date(2026, 10); function draw(by = 0) { month.setMonth(month.getMonth() + by);
    box.innerHTML = `<button onclick=draw(-1)>&lt;</button>${month.toLocaleString("de", {month: "long", year: "numeric"})}
      <button onclick=draw(1)>&gt;</button><div style="display: grid; grid-template-columns: repeat(7, 30px)">${
      Array.from({length: 28}, (_, n) => `<button ${n == 12 ? "disabled" : ""} onclick="pick(${n + 1})">${n + 1}</button>`).join("")}` }
  const pick = (day) => due.value = `${day}.${month.getMonth() + 1}.${month.getFullYear()}`;
  onmousedown = ({target}) => box.contains(target) || (box.innerHTML = "")</script>"""


def test_date_is_picked_in_a_calendar_which_is_then_put_away(engine, web):
    web.routes |= {"/": CALENDAR, "/sent": "Sent"}
    engine.result(
        [step("navigation", url=web.url, actions=[fill("Due", "2027-02-03"), click("Save")])]
    )
    assert [request.query for request in web.at("/sent")] == [{"due": "3.2.2027"}]
    run = engine.run([step("navigation", url=web.url, actions=[fill("Due", "2026-11-13")])])
    assert "does not offer 2026-11-13" in run.failure_reason


def test_date_is_typed_in_the_format_that_its_field_asks_for(engine, web):
    web.routes["/sent"] = "Sent"
    web.routes["/"] = """<form action=/sent><p>From <input name=a placeholder=MM/DD/YYYY>
      <p>Bis (TT.MM.JJJJ) <input name=b><p>Note <input name=c><p><button>Send</button>"""
    dates = [fill(field, "2027-02-03") for field in ("From", "Bis", "Note")]
    engine.result([step("navigation", url=web.url, actions=[*dates, click("Send")])])
    assert web.at("/sent")[0].query == {"a": "02/03/2027", "b": "03.02.2027", "c": "2027-02-03"}


def test_option_that_is_missing_or_twice_there_is_not_guessed(engine, web, impatient):
    web.routes[
        "/"
    ] = """<div role=combobox aria-label=Customer onclick="list.hidden = false">Choose</div>
      <ul id=list hidden onclick="fetch('/chosen')"><li>Ada Ltd<li>Ada plc<li>Bob<li>Bob
      <li><b>Dee</b> Trading</ul><p>Cy"""
    for option, problem in (
        ("Ada", "several options"),
        ("Bob", "several options"),
        ("Cy", "no option"),
        ("Dee", 'nearest is "Dee Trading"'),
    ):
        choose = {"do": "select", "target": "Customer", "value": option}
        assert problem in engine.run([step("action", url=web.url, actions=[choose])]).failure_reason
    assert web.at("/chosen") == []


def test_option_with_a_longer_name_is_chosen_only_if_the_rest_stands_apart(engine, web, impatient):
    web.routes["/"] = """<label>Payer <select><option><option>Nordwind Trading</select></label>
      <div role=combobox aria-label=Customer onclick="list.hidden = false">Choose</div>
      <ul id=list hidden onclick="hidden = true; previousElementSibling.textContent = 'Nordwind'">
      <li role=option>Nordwind<div>Hamburg</div></ul>"""
    actions = [{"do": "select", "target": it, "value": "Nordwind"} for it in ("Customer", "Payer")]
    run = engine.run([step("action", url=web.url, actions=actions)])
    assert 'nearest is "Nordwind Trading"' in run.failure_reason
    assert '"Nordwind Hamburg" was chosen' in str(run.warnings)


@pytest.mark.parametrize(
    ("wanted", "option", "fit"),
    [
        ("nordwind", "Nordwind (10023)", Fit.SAME),
        ("Nordwind", "10023 Nordwind", Fit.SAME),
        ("GBP", "GBP - Pound sterling", Fit.SAME),
        ("France", "🇫🇷 France", Fit.SAME),
        ("Nordwind", "Nordwind (closed)", Fit.LIKELY),
        ("Lee, Ann", "Lee, Ann <ann@example.com>", Fit.LIKELY),
        ("Nordwind", "Nordwind AG", Fit.OTHER),
        ("Customer", "Customer 173", Fit.OTHER),
        ("Guinea", "Guinea-Bissau", Fit.OTHER),
        ("Approved", "Not approved", Fit.OTHER),
    ],
)
def test_what_an_option_may_have_besides_the_wanted_words(wanted, option, fit):
    assert fit_of(wanted, [option]) is fit


def test_drop_down_is_never_searched_in_another_widgets_transparent_input(engine, web):
    web.routes["/"] = """<input id=other style="position: absolute; top: 300px; opacity: 0">
      <label>Customer <input role=combobox id=box onclick="menu.hidden = false"
        oninput="menu.firstChild.textContent = value"></label>
      <ul role=listbox id=menu hidden onclick="fetch('/chose?' + box.value + '=' + other.value);
        hidden = true"><li role=option>Birch</ul>"""
    web.routes["/chose"] = "ok"
    choose = {"do": "select", "target": "Customer", "value": "Alder"}
    engine.result([step("action", url=web.url, actions=[choose])])
    assert len(web.at("/chose")) == 1


@pytest.mark.parametrize(
    ("box", "called"),
    [
        ("<input name=q placeholder=Search…>", "Search…"),
        ("<input name=q aria-label=search>", "search"),
    ],
)
def test_menus_search_box_is_not_taken_for_the_lists(engine, web, box, called):
    web.routes["/"] = f"<nav><input aria-label=Search></nav><form>{box}</form>"
    search = [fill({"words": "Search", "nth": 1}, "Bolt")]
    search += [{"do": "press", "value": "Enter"}, fill("Search", "Acme")]

    run = engine.run([step("navigation", url=web.url, actions=search)])

    assert f'textbox "Search" in the navigation, textbox "{called}"' in run.failure_reason
    assert web.at("/")[-1].query == {"q": "Bolt"}


def test_button_beside_the_filled_field_comes_before_a_side_bars_link(engine, web):
    form = "<form><input name=q aria-label=Number><button>Search orders</button></form>"
    web.routes["/"] = f"<aside><a href=/all>Search</a> <a href=/all>Orders</a></aside>{form}"
    web.routes["/all"] = f"<aside><button>Search</button></aside>{form}"
    steps = [fill("Number", "7"), click("Search"), fill("Number", "8"), click("Orders")]
    steps += [fill("Number", "9"), click("Search")]

    run = engine.run([step("navigation", url=web.url, actions=steps)])

    assert [it.query for it in web.at("/") + web.at("/all")] == [{}, {"q": "7"}, {}, {"q": "9"}]
    assert run.status == "completed"


def test_link_elsewhere_is_no_option_of_a_field_that_offers_none(engine, web, impatient):
    web.routes["/"] = "<a href=/help>Help</a><p><label>Section <input role=combobox></label>"
    choice = {"do": "select", "target": "Section", "value": "Help"}

    run = engine.run([step("navigation", url=web.url, actions=[choice])])

    assert 'has no option "Help"' in run.failure_reason
    assert not web.at("/help")


@pytest.mark.parametrize(("role", "tint"), [("dialog", "none"), ("form", "#0008")])
def test_dialog_over_a_veil_has_the_button_that_is_meant(engine, web, role, tint):
    web.routes["/made"] = "Made"
    web.routes["/"] = f"""<button onclick="veil.hidden = false">Create</button>
      <div id=veil hidden style="position: fixed; inset: 0; padding: 99px; background: {tint}">
      <form role={role} id=form method=post action=/made><label>Name <input name=a></label>
      <button type=button onclick="this.innerText = 'Loading'; setTimeout(() => form.submit(), 600)">
      Create</button></form></div>"""
    steps = [click("Create"), fill("Name", "Ann"), click("Create")]

    engine.result([step("navigation", url=web.url, actions=steps)])

    assert len(web.at("/made")) == 1


def test_option_that_is_only_highlighted_is_still_clicked(engine, web):
    web.routes["/sent"] = "Sent"
    web.routes["/"] = """<form action=/sent><input type=hidden name=track id=track>
      <div style="position: relative; border: solid"><span id=chips role=listbox></span>
        <input aria-label=Tracks style="border: 0" onclick="offer.hidden = false">
        <div id=offer hidden role=listbox aria-multiselectable=true style="position: absolute">
          <div role=option aria-selected=true
            onclick="track.value = chips.textContent = 'People'; offer.hidden = true">People</div>
      </div></div><p style="margin-top: 80px"><button>Search</button></form>"""
    choose = {"do": "select", "target": "Tracks", "value": "People"}
    engine.result([step("navigation", url=web.url, actions=[choose, choose, click("Search")])])
    assert [request.query for request in web.at("/sent")] == [{"track": "People"}]


def test_matches_that_lead_to_one_place_are_no_tie_but_rows_are(engine, web):
    web.routes["/"] = "<nav><a href=/files>Files</a></nav><a href=/files>Files</a>"
    web.routes["/files"] = "<a href=/file><p>a.csv</p><p>25 B</p><div>a.csv</div></a>"
    web.routes["/file"] = "<p>One <a href=/go data-id=1>Pay</a><p>Two <a href=/go data-id=2>Pay</a>"
    actions = [click("Files"), click("a.csv"), click("Pay")]
    run = engine.run([step("navigation", url=web.url, actions=actions)])
    assert '2 things on the page match "Pay"' in run.failure_reason


def test_form_that_opens_with_a_complaint_has_refused_nothing(engine, web):
    web.routes["/"] = """<button onclick="sheet.hidden = false">Create bucket</button>
      <div id=sheet hidden><label>Name <input aria-invalid=true></label>
      <p class=error>Invalid name</div>"""
    actions = [click("Create bucket"), fill("Name", "Payslips")]
    assert engine.run([step("navigation", url=web.url, actions=actions)]).status == "completed"


def test_red_state_beside_good_news_is_no_warning(engine, web):
    web.routes["/saved"] = "<p>The contact has been saved.<p style='color: red'>Never contacted"
    web.routes["/"] = "<form method=post action=/saved><label>Name <input></label><button>Save"
    run = engine.run(
        [step("navigation", url=web.url, actions=[fill("Name", "Ida"), click("Save")])]
    )
    assert (run.status, run.warnings) == ("completed", [])


def test_file_input_goes_by_what_the_browser_writes_on_it(engine, web):
    web.routes["/sent"] = "Sent"
    web.routes["/"] = """<form method=post action=/sent enctype=multipart/form-data>
      <label>Document <input type=file name=it></label><button>Send</button></form>"""
    upload = {"do": "upload", "target": "Choose File", "value": stored("a.txt", "I agree")}
    engine.result([step("navigation", url=web.url, actions=[upload, click("Send")])])
    assert b"I agree" in web.at("/sent")[0].body


def test_menu_item_wins_over_a_heading_and_an_open_menu_over_what_it_covers(engine, web):
    web.routes["/picked"] = {}
    web.routes["/"] = """<h2 style="cursor: pointer">Invoices</h2><button>Status</button>
      <p role=menuitem onclick="layer.hidden = false">Invoices</p>
      <div id=layer hidden><div style="position: fixed; inset: 0"></div>
        <ul role=menu style="position: fixed; top: 200px">
          <li role=menuitemcheckbox onclick="fetch('/picked')">Status</ul></div>"""
    engine.result([step("navigation", url=web.url, actions=[click("Invoices"), click("Status")])])
    assert len(web.at("/picked")) == 1


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ("<div class=messages>Password not updated.</div>", "refused"),
        ("<b>Could not perform the change.</b>", "Could not perform the change."),
        ("The surname is needed. <a href=/>Go back</a>", "The surname is needed."),
        ("<p>Step 2. A phone is required.<input><input>", ""),
        ("<p>Shall I <font color=red>add</font> her? <a href=/>Coming events...</a>", ""),
        ("<h1>Ida</h1><p style='opacity: 0'>Loading, please wait...</p>", ""),
        ("<table><tr><th>Issue<th>No<tr><td>Cannot print<td>7</table>", ""),
    ],
)
def test_answer_that_nothing_marks_as_an_error(engine, web, answer, said):
    web.routes["/sent"] = answer
    web.routes["/"] = "<form method=post action=/sent><label>Name <input></label><button>Save"
    run = engine.run(
        [step("navigation", url=web.url, actions=[fill("Name", "Ida"), click("Save")])]
    )
    assert (run.status, run.warnings) == ("failed" if said else "completed", [])
    assert said in (run.failure_reason or "")


@pytest.mark.parametrize(("then", "status"), [("who.value = ''", "completed"), ("", "failed")])
def test_form_that_is_emptied_after_saving_may_ask_again(engine, web, then, status):
    web.routes["/api"] = {"id": 7}
    web.routes["/"] = f"""<label>Name <input id=who></label><p id=said class=error></p>
      <button onclick="fetch('/api', {{method: 'POST', body: who.value}})
        .then(() => {{ {then}; said.textContent = 'Required' }})">Save</button>"""
    actions = [fill("Name", "Ida"), click("Save")]
    assert engine.run([step("navigation", url=web.url, actions=actions)]).status == status


def test_page_whose_library_takes_a_method_from_all_arrays(engine, web):
    table = "<table><tr><th>Name<th>City<tr><td>Ann<td>Oslo<tr><td>Bob<td>Rome</table>"
    web.routes["/sent"] = "Sent"
    web.routes["/"] = f"<script>delete Array.prototype.entries</script>{CALENDAR}{table}"
    city = {"city": {"label": "City", "row": "Bob", "column": "Name"}}
    assert engine.result([step("extraction", url=web.url, fields=city)]) == {"city": "Rome"}
    engine.result(
        [step("navigation", actions=[fill("Due", "2027-02-03"), click("Save")], url=web.url)]
    )
    assert [request.query for request in web.at("/sent")] == [{"due": "3.2.2027"}]
