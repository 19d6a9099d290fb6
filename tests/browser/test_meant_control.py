"""Which control is meant, where its words are not its whole name or stand on the page twice."""

import pytest

from tests.browser.portal import click, fill, step

pytestmark = pytest.mark.slow

ICON = "<i class='{}' style='display: inline-block; width: 14px; height: 14px'></i>".format
DELETE_BOB = click({"words": "Delete", "row": "Bob"})
TOOLTIP = """<script>function tip(text) { setTimeout(() => bubble.textContent = text, 200) }</script>
  <div id=bubble style='position: fixed; top: 0; left: 300px'></div>"""
OVER = "hidden style='position: absolute; top: 150px; z-index: 9; background: white'"


def people(cell):
    rows = "".join(f"<tr><td>{it}<td>Oslo<td>{cell.replace('WHO', it)}" for it in ("Ann", "Bob"))
    return f"<table><tr><th>Name<th>City<th>{rows}</table>"


def form(inside, to="meant"):
    return f"<form action=/{to}>{inside}</form>"


def sent_by(engine, web, page, *actions):
    web.routes |= {"/": f"<meta charset=utf-8>{page}", "/meant": "Saved.", "/other": "Saved."}
    run = engine.run([step("navigation", url=web.url, actions=list(actions))])
    assert not web.at("/other")
    return run.failure_reason or [it.query for it in web.at("/meant")]


@pytest.mark.parametrize(
    ("other", "meant", "rest"),
    [
        (f"data-original-title=Edit>{ICON('a')}", f"data-original-title=Delete>{ICON('b')}", ""),
        (f">{ICON('fa fa-pencil')}", f">{ICON('fa fa-trash')}", ""),
        (
            f"onmouseenter=tip('Edit')>{ICON('a')}",
            f"onmouseenter=tip('Delete')>{ICON('b')}",
            TOOLTIP,
        ),
        (">Edit", ">Delete", "<style>tr:not(:hover) a { display: none }</style>"),
    ],
    ids=["tooltip's attribute", "icon", "drawn tooltip", "under the pointer"],
)
def test_rows_button_that_shows_no_words(engine, web, other, meant, rest):
    links = f"<a href=/other {other}</a> <a href=/meant?who=WHO {meant}</a>"
    assert sent_by(engine, web, people(links) + rest, DELETE_BOB) == [{"who": "Bob"}]


def test_main_words_come_before_a_longer_name(engine, web):
    page = form("""<label>Name <small>Shown on bills</small> <input name=a></label>
      <label>Last name <input></label>
      <label>Price (EUR) <input name=b></label> <label>Price group <input></label>
      <a href=/other>Add many</a> <button>+ Add <b style='background: red'>3</b></button>""")
    steps = [fill("Name", "Bolt"), fill("Price", "2"), click("Add")]
    assert sent_by(engine, web, page, *steps) == [{"a": "Bolt", "b": "2"}]


def test_form_that_is_being_filled_in_has_the_meant_field_and_button(engine, web):
    fields = "<label>City <input name=city></label><button>Save</button>"
    own = form(f"<button>Save</button><label>Phone <input name=phone></label>{fields}")
    page = f"<a href=/other>Save</a>{form(fields, 'other')}{own}"
    steps = [fill("Phone", "1"), fill("City", "Oslo"), click("Save")]
    assert sent_by(engine, web, page, *steps) == [{"phone": "1", "city": "Oslo"}]


def test_ticked_row_does_not_make_its_own_button_the_meant_one(engine, web):
    delete = "<button onclick=\"location = '/other'\">Delete</button>"
    tick = {"do": "check", "target": {"row": "Bob"}}
    page = delete + people(f"<input type=checkbox>{delete}")
    assert "3 things on the page match" in sent_by(engine, web, page, tick, click("Delete"))


def test_question_that_has_popped_up_has_the_meant_button(engine, web):
    page = people("<button onclick=\"asks.hidden = false; who = 'WHO'\">Delete</button>")
    page += f"""<div id=asks {OVER}>Sure?
      <button onclick="location = '/meant?who=' + who">Delete</button></div>"""
    assert sent_by(engine, web, page, DELETE_BOB, click("Delete")) == [{"who": "Bob"}]


def test_radio_buttons_a_date_in_lists_and_a_field_under_its_caption(engine, web):
    def radios(name):
        return f"<input type=radio name={name} value=y>Yes <input type=radio name={name} value=n>No"

    def drop_down(name, options):
        return f"<select name={name}>{''.join(f'<option>{it}' for it in options)}</select>"

    months = "- Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
    due = drop_down("d", range(1, 32)) + drop_down("m", months) + drop_down("y", [2026, 2027])
    page = form(f"""<table><tr><td>Admin<td>{radios("a")}<tr><td>Locked<td>{radios("l")}
      <tr><td>Due<td>{due}<tr><td><a href=/other>Phone</a><td>optional
      <tr><td colspan=2><input name=p> (add value)</table><button>Save</button>""")
    steps = [{"do": "select", "target": "Locked", "value": "Yes"}, fill("Due", "2027-03-09")]
    assert sent_by(engine, web, page, *steps, fill("Phone", "1"), click("Save")) == [
        {"l": "y", "d": "9", "m": "Mar", "y": "2027", "p": "1"}
    ]


def test_icon_is_clicked_and_not_its_tooltip(engine, web):
    page = f"<a href=/meant onmouseenter=tip('Create')>{ICON('a')}</a>{TOOLTIP}"
    assert sent_by(engine, web, page, click({"words": "Create"})) == [{}]


def test_dialog_that_comes_up_late_has_the_meant_button(engine, web):
    page = """<button onclick="veil.hidden = false; setTimeout(() => yes.hidden = false, 500)">Drop</button>
      <button onclick="location = '/other'">Delete</button>
      <div id=veil role=dialog hidden style='position: fixed; inset: 0'><p id=yes hidden>
      <button onclick="location = '/meant'">Delete</button></div>"""
    assert sent_by(engine, web, page, click("Drop"), click("Delete")) == [{}]


def test_code_editors_text_is_replaced(engine, web):
    page = form("""<label for=kept>Query</label><textarea id=kept name=q hidden>old</textarea>
      <div style='border: 1px solid'><div style='height: 0; overflow: hidden'>
      <textarea onkeydown="if (event.ctrlKey) kept.value = ''"
        oninput="drawn.textContent = kept.value += value; value = ''"></textarea></div>
      <pre id=drawn>old</pre></div><button>Save</button>""")
    assert sent_by(engine, web, page, fill("Query", "new"), click("Save")) == [{"q": "new"}]


def test_tick_boxes_and_fields_follow_their_captions(engine, web):
    page = form("""<p>Active: <input type=checkbox name=a> Locked: <input type=checkbox name=l></p>
      <table><tr><td>Qty<td>Price<tr><td><input name=q><td><input name=p></table>
      <label for=x>Name</label><input id=x name=n><label for=x>City</label><input id=x name=c>
      <select name=k aria-label=Account><option>1000--Bank<option>4000--Sales</select>
      <a onclick="parentNode.submit()" href=# style='background: blue'>Save</a>""")
    steps = [{"do": "check", "target": "Locked"}, fill("Price", "2"), fill("City", "Oslo")]
    steps += [{"do": "select", "target": "Account", "value": "Sales"}]
    assert sent_by(engine, web, page, *steps, click({"role": "button", "name": "Save"})) == [
        {"l": "on", "q": "", "p": "2", "n": "", "c": "Oslo", "k": "4000--Sales"}
    ]


def test_captions_may_follow_their_fields(engine, web):
    page = form("<p><input name=h> Hours <input name=m> Minutes</p><button>Save</button>")
    steps = [fill("Hours", "3"), fill("Minutes", "30"), click("Save")]
    assert sent_by(engine, web, page, *steps) == [{"h": "3", "m": "30"}]


def test_two_captions_that_lead_to_one_field_are_a_warning(engine, web):
    web.routes["/"] = "<label>First and last name <input></label>"
    steps = [fill("First", "Ann"), fill("last name", "Lee")]
    [warning] = engine.run([step("navigation", url=web.url, actions=steps)]).warnings
    assert '"First" and "last name" led to the same field' in str(warning)


def test_icon_stands_in_for_no_optional_or_late_button(engine, web):
    page = f"""<a href=/other>{ICON("fa-trash")}</a>
      <a id=late href=/meant hidden>Delete</a><script>setTimeout(() => late.hidden = false, 2500)</script>"""
    assert sent_by(engine, web, page, click("Remove") | {"optional": True}, click("Delete")) == [{}]


def test_rows_button_in_its_second_line(engine, web):
    line = "<tr><td>{0}<td>Oslo<tr><td colspan=2><a href=/meant?who={0}>Delete</a>".format
    page = f"<table><tr><th>Name<th>City{line('Ann')}{line('Bob')}{line('Eve')}</table>"
    assert sent_by(engine, web, page, DELETE_BOB) == [{"who": "Bob"}]


@pytest.mark.parametrize("opener", ["Bob", "Ann"])
def test_menu_at_the_pages_end_is_the_rows_that_opened_it(engine, web, impatient, opener):
    opens = "<button onclick=\"menu.hidden = false; menu.href = '/meant?who=WHO'\">More</button>"
    page = f"{people(opens)}<a id=menu {OVER}>Delete</a>"
    sent = sent_by(engine, web, page, click({"words": "More", "row": opener}), DELETE_BOB)
    assert sent == [{"who": "Bob"}] if opener == "Bob" else "Could not find" in sent


def test_text_stands_for_the_icon_beside_it_only_if_they_say_the_same(engine, web):
    web.routes["/"] = f"""<p><span>Bob</span><a href=/other>{ICON("fa fa-trash")}</a>
      <p><a href=/meant>{ICON("fa fa-plus")}</a><span>Add phone</span>"""
    web.routes["/meant"] = "Added."
    run = engine.run([step("navigation", url=web.url, actions=[click("Bob"), click("Add phone")])])
    assert (len(web.at("/meant")), web.at("/other")) == (1, [])
    [warning] = run.warnings
    assert "It is no link or button" in str(warning)


def test_control_with_no_role_passes_for_a_link_and_its_icon_is_no_word(engine, web):
    page = """<table><tr><th>Users</table><ul><li style='cursor: pointer' onclick="location = '/meant'">
      <i style='font-family: Some Icons'>group</i> Users</ul>"""
    assert sent_by(engine, web, page, click({"role": "link", "name": "Users"})) == [{}]


@pytest.mark.parametrize(
    ("wanted", "shown", "is_doubted"),
    [
        ("Alder", "Alder Holdings", True),
        ("SO-26", "SO-26 (old)", True),
        ("Alder", "Alder (10023)", False),
        ("Alder", "Alder<br>Oslo", False),
        ("SO-26", "Order SO-26", False),
    ],
)
def test_row_with_a_longer_name_may_be_another_record(engine, web, wanted, shown, is_doubted):
    row = "<tr><td>{}<td>5<td><a href=/meant>Open</a>".format
    web.routes["/"] = f"<table><tr><th>Name<th>Sum<th>{row('Birch')}{row(shown)}</table>"
    web.routes["/meant"] = "Opened."
    reading = step("extraction", url=web.url, fields={"sum": {"label": "Sum", "row": wanted}})
    run = engine.run(
        [reading, step("navigation", actions=[click({"name": "Open", "row": wanted})])]
    )
    assert run.status == "completed"
    assert [f'took "{shown}"' in str(it) for it in run.warnings] == [True, True] * is_doubted


def test_place_in_a_list_is_no_part_of_a_name(engine, web):
    page = "<a href=/meant>1. Open tickets</a> <a href=/other>2. Open tickets by owner</a>"
    assert sent_by(engine, web, page, click("Open tickets")) == [{}]


def test_calendars_arrows_that_share_one_picture(engine, web):
    arrow = "<a class={} onclick='turn({})'><i class=arrow-right>&nbsp;·&nbsp;</i></a>".format
    days = "".join(f"<span>{day}</span>" for day in range(1, 29))
    page = form(f"""<label>Due <input name=due id=due readonly onclick="box.hidden = false"></label>
      <div id=box hidden style='position: absolute; background: white'>
      <p>{arrow("prev", -12)}{arrow("prev", -1)}<b id=month></b>{arrow("next", 1)}{arrow("next", 12)}</p>
      <div style='display: grid; grid-template-columns: repeat(7, 40px)'
        onclick="due.value = month.textContent + '-' + event.target.textContent; box.hidden = true">{days}</div></div>
      <script>shown = new Date(Date.UTC(2027, 0, 9)); function turn(by) {{
        shown.setUTCMonth(shown.getUTCMonth() + by); month.textContent = shown.toISOString().slice(0, 7)
      }} turn(0)</script><button>Save</button>""")
    for day in ("2027-03-15", "2026-11-20"):
        assert sent_by(engine, web, page, fill("Due", day), click("Save"))[-1] == {"due": day}


def test_icon_before_a_rows_name_is_no_part_of_it(engine, web):
    name = "<a href=/meant><span><i style='font-family: Some Icons'>business</i> Alder</span></a>"
    page = f"<table><tr><th>Name<th>City<tr><td>{name}<td>Oslo</table>"
    web.routes |= {"/": page, "/meant": "Alder"}
    actions = [click({"words": "Alder", "row": "Alder"})]
    run = engine.run([step("navigation", url=web.url, actions=actions)])
    assert (run.warnings, len(web.at("/meant"))) == ([], 1)


@pytest.mark.parametrize(("name", "opened"), [("Spares", [{"n": "3"}]), ("South", [])])
def test_row_is_named_only_by_its_own_column_on_any_page(engine, web, impatient, name, opened):
    row = "<tr><td>{}<td>{}<td><a href=/meant?n={}>Open</a>".format
    head = "<table><tr><th>Name<th>Store<th>"
    first = row("Washer", "Spares", 1) + row("Nut", "South", 2)
    web.routes["/"] = f"{head}{first}</table><a href=/2>Next</a>"
    web.routes |= {"/2": f"{head}{row('Spares', 'North', 3)}</table>", "/meant": "Opened"}
    target = {"words": "Open", "row": name, "column": "Name"}
    run = engine.run([step("navigation", url=web.url, actions=[click(target)])])
    assert [it.query for it in web.at("/meant")] == opened
    assert opened or 'No row has "South" under "Name"' in run.failure_reason


@pytest.mark.parametrize(
    "menu", ["aria-haspopup=true aria-label='Row actions'", "aria-haspopup=menu"]
)
def test_three_dots_that_open_a_menu_are_more(engine, web, menu):
    page = people(f"<a href=/meant?who=WHO {menu}>{ICON('a')}</a>")
    assert sent_by(engine, web, page, click({"words": "More", "row": "Bob"})) == [{"who": "Bob"}]


@pytest.mark.parametrize("tag", ["mark", "b", "span class=highlight"])
@pytest.mark.parametrize("key", ["row", "words"])
@pytest.mark.parametrize(
    ("names", "opened"),
    [(["@ Inc"], []), (["Old @"], []), (["@wood"], []), (["@ Inc", "@"], [{"n": "1"}])],
)
def test_searched_word_that_is_marked_in_a_name_is_not_that_name(
    engine, web, impatient, tag, key, names, opened
):
    marked = [it.replace("@", f"<{tag}>Hazel</{tag.split()[0]}>") for it in names]
    rows = "".join(f"<tr><td><a href=/meant?n={n}>{it}</a><td>Oslo" for n, it in enumerate(marked))
    web.routes["/"] = f"<input value=hazel><table><tr><th>Name<th>City{rows}</table>"
    web.routes["/meant"] = "Opened"
    target = {key: "Hazel", "exact": True} | ({"role": "link"} if key == "row" else {})
    engine.run([step("navigation", url=web.url, actions=[click(target)])])
    assert [it.query for it in web.at("/meant")] == opened


def test_icon_with_words_for_screen_readers_is_known_by_its_tooltip(engine, web):
    unseen = "<span style='position: absolute; clip: rect(0, 0, 0, 0)'>Show</span>"
    link = f"<a href=/meant?who=WHO data-original-title='Show record'>{unseen}{ICON('a')}</a>"
    target = {"words": "Show record", "row": "Bob"}
    assert sent_by(engine, web, people(link), click(target)) == [{"who": "Bob"}]


def test_row_that_lacks_the_control_says_what_it_has(engine, web, impatient):
    said = sent_by(engine, web, people("<a href=/other>Archive</a>"), DELETE_BOB)
    assert said.endswith('That row has: link "Archive".')


def test_button_that_is_drawn_twice_in_one_place_is_the_upper_one(engine, web):
    drawer = "<div style='position: fixed; top: 9px'>{}</div>".format
    page = drawer(form("<button>Import</button>", "other")) + drawer(
        form("<button>Import</button>")
    )
    assert sent_by(engine, web, page, click("Import")) == [{}]


@pytest.mark.parametrize(
    ("more", "second", "warns"), [(True, None, True), (True, "Oslo", False), (False, None, False)]
)
def test_name_among_several_pages_of_a_search_may_have_a_twin(engine, web, more, second, warns):
    page = "<input type=search value=Bob>" + people("<a href=/meant>Open</a>")
    web.routes |= {"/": page + "<a href=/?page=2>Next</a>" * more, "/meant": "Bob"}
    opens = click({"words": "Open", "row": "Bob"} | ({"also": second} if second else {}))
    run = engine.run([step("action", url=web.url, actions=[opens])])
    assert (run.status, "second row of that name" in str(run.warnings)) == ("completed", warns)


@pytest.mark.parametrize(
    "control",
    [
        """<button style='position: relative' GO><i style='position: absolute; inset: 0; opacity: 0'></i>
          <div><div><p>Limits</p></div><div>Quotas and more</div></div></button>""",
        "<ul><li GO><div style='pointer-events: none'><p>Limits<p>Quotas and more</div></ul>",
    ],
    ids=["under its button's shade", "lets the pointer through"],
)
def test_text_is_not_covered_by_its_own_control(engine, web, control):
    page = control.replace("GO", "onclick=\"location = '/meant'\"")
    assert sent_by(engine, web, page, click("Limits")) == [{}]


def test_labels_own_tools_are_not_its_field(engine, web):
    page = form("""<div><label><span>Mode</span><span style='opacity: 0'><button type=button role=button></button>
      <span role=radiogroup><button type=button role=radio aria-label=Fixed>Fixed</button></span></span></label></div>
      <div><select name=mode aria-label=Parameter><option>All<option>Some</select></div><button>Save</button>""")
    steps = [{"do": "select", "target": "Mode", "value": "Some"}, click("Save")]
    assert sent_by(engine, web, page, *steps) == [{"mode": "Some"}]


def test_name_in_a_list_that_draws_only_what_is_in_view(engine, web):
    page = """<div id=pane style='height: 300px; overflow: auto' onscroll=draw()>
      <div id=list style='height: 4000px; position: relative'></div></div>
      <script>(draw = () => list.innerHTML = [...Array(80).keys()]
        .filter(n => Math.abs(n * 50 - pane.scrollTop - 125) < 250)
        .map(n => `<div class=card style='position: absolute; top: ${n * 50}px; height: 50px'>
          <a href=/meant?n=${n}>Firm ${n}</a><div>Oslo ${n + 100}</div></div>`).join(''))()</script>"""
    assert sent_by(engine, web, page, click("Firm 61")) == [{"n": "61"}]


def test_values_that_a_script_ticked_do_not_hold_the_page(engine, web):
    page = people("<a href=/other>Open</a><td><input type=checkbox>").replace(
        "<th><tr>", "<th><th>Paid<tr>"
    )
    ticks = (
        "<script>for (const it of document.querySelectorAll('input')) it.checked = true</script>"
    )
    web.routes["/2"] = page.replace("Bob", "Cy").replace("/other", "/meant")
    opens = click({"words": "Open", "row": "Cy"})
    assert sent_by(engine, web, f"{page}<a href=/2>Next</a>{ticks}", opens) == [{}]


def test_target_that_comes_out_blank_names_its_column(engine, web):
    pays = step(
        "action", url=web.url, actions=[click({"words": "Pay", "row": "{{ current_item.Name }}"})]
    )
    run = engine.run([step("for_loop", loop_over=[{"Name": ""}], loop_blocks=[pays])])
    assert "{{ current_item.Name }} is blank." in run.failure_reason


def test_row_on_an_earlier_page_whose_count_names_no_first_row(engine, web):
    pager = "<p>Showing 2 of 4</p><a href=/{} {}>{}</a> <a href=/{} {}>{}</a>".format
    web.routes["/1"] = people("<a href=/meant>Open</a>") + pager(1, "class=active", 1, 2, "", 2)
    second = people("<a href=/other>Open</a>").replace("Ann", "Cy").replace("Bob", "Di")
    second += pager(1, "", 1, 2, "class=active", 2)
    assert sent_by(engine, web, second, click({"words": "Open", "row": "Bob"})) == [{}]


def test_id_with_hyphens_is_no_part_of_a_longer_one(engine, web):
    page = "<a href=/other>oak-ltd-north (North)</a> <a href=/meant>oak-ltd (Oak)</a>"
    assert sent_by(engine, web, page, click("oak-ltd")) == [{}]


def test_cells_editor_is_known_by_its_column_whatever_it_is_called(engine, web):
    page = people("<input name=WHO aria-label='Input Editor'>").replace("<th><tr>", "<th>Sum<tr>")
    steps = [fill({"label": "Sum", "row": "Bob"}, "5"), click("Save")]
    assert sent_by(engine, web, form(f"{page}<button>Save</button>"), *steps) == [
        {"Ann": "", "Bob": "5"}
    ]


def test_link_is_called_what_it_shows_too(engine, web):
    page = "<a href=/meant aria-label='User link'>jon</a> <a href=/other>jon@example.org</a>"
    assert sent_by(engine, web, page, click({"name": "jon"})) == [{}]


@pytest.mark.parametrize(
    ("page", "words"),
    [
        (form("<button>Save as draft</button>"), "Save"),
        (form("<button>Re-send</button>"), "Send"),
        (people("<a href=/meant>WHO Holdings</a>").replace("<td>Bob<", "<td>B-2<"), "Bob"),
    ],
)
def test_longer_name_that_may_mean_something_else_is_a_warning(engine, web, page, words):
    web.routes |= {"/": page, "/meant": "Done."}
    run = engine.run([step("navigation", url=web.url, actions=[click(words)])])
    assert "nothing is called just that" in str(run.warnings)


def test_name_does_not_mean_the_button_that_removes_it(engine, web, impatient):
    page = form("<button aria-label='Remove Ann Lee'>x</button>", "other")
    assert "Could not find" in sent_by(engine, web, page, click("Ann Lee"))
