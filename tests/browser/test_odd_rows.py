"""Lists in which not every row is built like the others, and not every line is a row."""

import pytest

from tests.browser.portal import click, step
from tests.browser.test_tables import read

pytestmark = pytest.mark.slow

PEOPLE = [
    ("Ann", "Oslo", "12.50"),
    ("Bob", "Rome", "7.00"),
    ("Cy", "", "3.10"),
    ("Di", "Bern", "8.00"),
    ("Ed", "Kyiv", "99.00"),
]
RECORDS = [dict(zip(("Name", "City", "Total"), it, strict=True)) for it in PEOPLE]
STYLE = (
    "<style>.row {display: flex; width: 810px} .row > * {flex: 1} .head {font-weight: bold}</style>"
)


def line(*cells, more="", style=""):
    boxes = "".join(f"<div>{cell}</div>" for cell in cells)
    return f"<div class=row style='{style}'>{boxes}{more}</div>"


HEAD = line("Name", "City", "Total").replace("class=row", "class='row head'")
ANN, BOB, CY, DI, ED = (line(*it) for it in PEOPLE)
DETAILS = "<div><p>Call first</p><p>Since 2020</p></div>"
GRIDS = {
    "badge": [ANN, line(*PEOPLE[1], more="<i style='position: absolute; left: 850px'></i>"), CY, DI, ED],
    "button": [ANN, line(*PEOPLE[1], more="<a style='flex: 0 0 40px; height: 9px'></a>"), CY, DI, ED],
    "selected": [ANN, BOB, line(*PEOPLE[2], style="border-left: 6px solid"), DI, ED],
    "details after": [ANN, BOB, DETAILS, CY, DI, ED],
    "details inside": [ANN, f"<div>{BOB}{DETAILS}</div>", CY, DI, ED],
    "branch": [ANN, BOB, f"<div>{CY}{DI}</div>", ED],
    "groups": [f"<div><h4>North</h4>{ANN}{BOB}{CY}</div><div><h4>South</h4>{DI}{ED}</div>"],
    "cells in one box": [
        f"<div class=row><div>{name}</div>{line(*rest, style='flex: 2')}</div>" for name, *rest in PEOPLE
    ],
    "filters": [line("<input>", "<select><option>All</select>", "<input>"), ANN, BOB, CY, DI, ED],
    "pager": [ANN, BOB, CY, DI, ED, line("Rows: 10", "1-5 of 5", "<button disabled>Next</button>")],
}  # fmt: skip


@pytest.mark.parametrize("rows", GRIDS.values(), ids=GRIDS)
def test_grid_without_markup_gives_each_record_once(engine, web, rows):
    run = read(engine, web, f"{STYLE}<div>{HEAD}{''.join(rows)}</div>", pages="all")
    assert (run.result, run.warnings) == (RECORDS, [])


ONE_LINE, ROW = "<tr><th>Name<th>City<th>Total", "<tr><td>{0}<td>{1}<td>{2}"
TABLES = {
    "wide group": (ONE_LINE, "<tr><td colspan=2>Group<td>" + ROW),
    "group as a heading": (ONE_LINE, "<tr><th>Group<th><th>" + ROW),
    "group in one cell": (ONE_LINE, "<tr><td>Group" + ROW),
    "second line": (ONE_LINE, ROW + "<tr><td colspan=2>A note<td><a href=/>Edit</a>"),
    "two lines": (
        "<tr><th rowspan=2>Name<th>City<tr><th>Total",
        "<tr><td rowspan=2>{0}<td>{1}<tr><td>{2}",
    ),
}


@pytest.mark.parametrize(("head", "record"), TABLES.values(), ids=TABLES)
def test_table_gives_each_record_once(engine, web, head, record):
    body = "".join(record.format(*it) for it in PEOPLE)
    assert read(engine, web, f"<table><thead>{head}<tbody>{body}</table>").result == RECORDS


def test_two_lines_of_headings_are_two_lines_of_a_record_only_if_the_rows_alternate(engine, web):
    head = "<table><thead><tr><th>Name<th>Total<tr><th>Phone<th>City<tbody>"
    pairs = "".join(
        f"<tr><td>{name}<td>{total}<tr><td>55<td>{city}" for name, city, total in PEOPLE
    )
    assert read(engine, web, head + pairs).result == [it | {"Phone": "55"} for it in RECORDS]
    single = "".join(f"<tr><td>{name}<td>{total}" for name, _, total in PEOPLE[:4])
    assert len(read(engine, web, head + single).result) == 4


def test_record_with_only_a_name_is_a_row(engine, web):
    page = f"<table>{ONE_LINE}<tr><td>Zed<td><td>{ROW.format(*PEOPLE[0])}</table>"
    assert [row["Name"] for row in read(engine, web, page).result] == ["Zed", "Ann"]


def test_box_under_no_heading_has_a_value_only_if_it_is_ticked(engine, web):
    row = "<tr><td><input type=checkbox {}><td>Ann<td><input type=checkbox>".format
    page = f"<table><tr><th><th>Name<th>Paid{row('')}{row('checked')}</table>"
    read_boxes = [(it["Column 1"], it["Paid"]) for it in read(engine, web, page).result]
    assert read_boxes == [("", "false"), ("true", "false")]


def test_header_in_a_table_of_its_own_that_scrolls_out_of_its_pane(engine, web):
    table = "<div><table style='table-layout: fixed; width: 600px'>{}</table></div>".format
    rows = "".join(f"<tr><td>{n}<td>Firm {n}" for n in range(90))
    grid = table("<thead><tr><th>No<th>Name</thead>") + table(rows)
    page = f"<div style='height: 400px; overflow: auto'><div>{grid}</div></div>"
    assert [row["No"] for row in read(engine, web, page).result] == [str(n) for n in range(90)]


def test_heading_over_an_icon_and_a_name_is_the_names(engine, web):
    rows = "".join(f"<tr><td><svg width=9 height=9></svg><td>{it[0]}<td>{it[1]}" for it in PEOPLE)
    run = read(engine, web, f"<table><tr><th colspan=2>Name<th>City{rows}</table>")
    assert [row["Name"] for row in run.result] == [it[0] for it in PEOPLE]


def test_heading_means_the_table_under_it_and_not_two_that_stand_side_by_side(engine, web):
    def table(*names):
        rows = "".join(f"<tr><td>{names[0]} {n}<td>{n}" for n in range(3))
        return f"<table style='width: 300px; border-spacing: 0'><tr><th>{names[0]}<th>{names[1]}{rows}</table>"

    page = f"""<div style='display: flex'><div>{table("Who", "Balance")}</div>
      <div>{table("Paid", "Owed")}<h2>By month</h2>{table("Month", "Sum")}</div></div>"""
    assert list(read(engine, web, page, table="By month").result[0]) == ["Month", "Sum"]


def test_red_label_in_a_row_with_a_tick_box_is_no_refusal(engine, web):
    row = "<tr><td><input type=checkbox><td>{}<td><span class=label-danger>{}</span>".format
    head = "<table><tr><th><th>Name<th>Team"
    web.routes["/2"] = f"{head}{row('Bob', 'Support')}</table>"
    page = f"""<div id=list>{head}{row("Ann", "Sales")}</table></div><button
      onclick="disabled = true; fetch('/2', {{method: 'POST'}}).then((it) => it.text()).then((it) => list.innerHTML = it)">Next</button>"""
    assert [it["Name"] for it in read(engine, web, page, pages="all").result] == ["Ann", "Bob"]


def scrolled_by_script(names, height):
    line = "<div role=row style='display: flex; height: 20px; {}'>{}</div>".format
    cell = "<div role={} style='width: 100px'>{}</div>".format
    head = line("", cell("columnheader", "Name") + cell("columnheader", "Price"))
    row = line(
        "position: absolute; top: ${n * 20 - offset}px",
        cell("gridcell", "${names[n]}") + cell("gridcell", "5.00"),
    )
    return f"""<!doctype html><div role=grid>{head}
      <div id=pane style="position: relative; height: {height}px; overflow: hidden"></div></div><script>
      const names = {names};
      let offset = 0;
      const draw = () => pane.innerHTML = [...names.keys()]
        .filter((n) => n * 20 + 20 > offset && n * 20 < offset + {height}).map((n) => `{row}`).join('');
      pane.onwheel = (event) => {{
        event.preventDefault();
        offset = Math.max(0, Math.min({len(names) * 20 - height}, offset + event.deltaY));
        draw();
      }};
      draw()</script>"""


@pytest.mark.parametrize("height", [200, 210])
@pytest.mark.parametrize("equal", [0, 4])
def test_grid_that_a_script_scrolls_is_read_though_its_rows_just_fit(engine, web, equal, height):
    names = ["Fee" if 8 <= n < 8 + equal else f"Part {n}" for n in range(40)]
    run = read(engine, web, scrolled_by_script(names, height))
    assert [it["Name"] for it in run.result] == names


@pytest.mark.parametrize("height", [200, 210])
@pytest.mark.parametrize("equal", [range(10, 40), range(30), range(60)], ids=str)
def test_grid_that_a_script_scrolls_fails_at_a_screen_of_equal_rows(engine, web, equal, height):
    names = ["Fee" if n in equal else f"Part {n}" for n in range(60)]
    run = read(engine, web, scrolled_by_script(names, height))
    assert "only equal rows" in run.failure_reason


def test_two_lines_that_look_alike_are_in_doubt_until_the_columns_say(engine, web):
    people = [{"Name": it, "Team": "Sales", "Street": f"{it} Road", "City": "Oslo"} for it in "AB"]
    lines = "<tr><td>{Name}<td>{Team}<tr><td>{Street}<td>{City}"
    body = "".join(lines.format(**it) for it in people)
    page = f"<table><thead><tr><th>Name<th>Team<tr><th>Street<th>City<tbody>{body}</table>"
    assert "several lines of headings" in str(read(engine, web, page).warnings)
    apart = read(engine, web, page, columns=["Name", "Street"])
    assert (apart.result, apart.warnings) == (people, [])
    joined = read(engine, web, page, columns=["Name Street"])
    assert (len(joined.result), joined.warnings) == (4, [])


def under_sticky_header(body, script=""):
    head = line("Name", "City", "Total", style="font-weight: bold; background: white")
    return f"""<!doctype html>{STYLE}<div id=pane style="height: 400px; overflow: auto"><div>
      <div style="position: sticky; top: 0; z-index: 1">{head}</div>{body}</div></div>{script}"""


def test_rows_that_are_drawn_as_they_scroll_under_a_header_with_no_markup(engine, web):
    row = line("Firm ${n}", "Oslo", "${n}.50", style="position: absolute; top: ${n * 30}px")
    script = f"""<script>(pane.onscroll = () => rows.innerHTML = [...Array(90).keys()]
      .filter((n) => Math.abs(n * 30 - pane.scrollTop - 200) < 500).map((n) => `{row}`).join(''))()
      </script>"""
    page = under_sticky_header(
        "<div id=rows style='position: relative; height: 2700px'></div>", script
    )
    assert [it["Name"] for it in read(engine, web, page).result] == [f"Firm {n}" for n in range(90)]


def test_rows_that_scroll_under_a_header_in_their_own_box(engine, web):
    page = under_sticky_header("".join(line(f"Firm {n}", "Oslo", f"{n}.50") for n in range(90)))
    assert [it["Name"] for it in read(engine, web, page).result] == [f"Firm {n}" for n in range(90)]


def test_grid_of_one_row_with_a_button_and_a_tick_box(engine, web):
    head = line("", "Name", "City", "Active", style="font-weight: bold")
    row = line("<button aria-label=Edit></button>", "Ann", "Oslo", "<input type=checkbox checked>")
    page = f"{STYLE}<div><div>{head}</div><div>{row}</div></div>"
    assert read(engine, web, page).result == [
        {"Column 1": "", "Name": "Ann", "City": "Oslo", "Active": "true"}
    ]


def test_red_icon_in_a_list_that_follows_a_save_is_no_complaint(engine, web):
    icon = "<div style='color: red'><i style='font-family: Some Icons'>close_small</i></div>"
    web.routes["/"] = "<form method=post action=/save><button>Save</button></form>"
    web.routes["/save"] = f"<p>Saved.</p><table><tr><td><input><td>Ann<td>{icon}</table>"
    run = engine.run([step("navigation", url=web.url, actions=[click("Save")])])
    assert (run.failure_reason, run.warnings) == (None, [])


HEADS = "<tr><th>No<th>Name<th>Amount"
TWO_ROWS = "<tr {0}><td>7<td>Alder<td>1.50<tr {0}><td>8<td>Birch<td>2.50".format


@pytest.mark.parametrize(
    ("rest", "warning"),
    [
        (f"<tr><td colspan=3>Paid (2){TWO_ROWS('hidden')}", "are folded"),
        (TWO_ROWS("aria-level=1 aria-expanded=false"), "are folded"),
        (f"<tr><th>No<th>Amount<th>Supplier{TWO_ROWS('')}", "other headings"),
        (f"</table><p>Page 2</p><table>{TWO_ROWS('')}", "may continue it"),
    ],
)
def test_rows_that_are_left_out_or_may_be_misread_are_a_warning(engine, web, rest, warning):
    run = read(engine, web, f"<table>{HEADS}{TWO_ROWS('')}{rest}</table>")
    assert warning in str(run.warnings)


def test_small_table_in_each_row_is_one_value(engine, web):
    details = "<table><tr><th>Groups<td>Staff<tr><th>Rights<td>Read</table>"
    rows = "".join(f"<tr><td>{name}<td>{details}<td>yes" for name, _, _ in PEOPLE)
    page = f"<table><thead><tr><th>Name<th>Details<th>Active<tbody>{rows}</table>"
    assert [it["Name"] for it in read(engine, web, page).result] == [it[0] for it in PEOPLE]


def test_empty_box_beside_ticked_ones_is_false(engine, web):
    icon = "<tr><td>Ann<td><i class='far fa-{}' style='padding: 5px'></i>".format
    page = f"<table><tr><th>Name<th>Active{icon('check-square')}{icon('square')}</table>"
    assert [it["Active"] for it in read(engine, web, page).result] == ["true", "false"]


def test_endless_list_whose_rows_keep_their_values_in_one_box(engine, web):
    """Its rows come in batches, show a button under the pointer, and leave room at the end."""
    page = f"""{STYLE}<style>.row .row {{width: 600px}} .row {{height: 40px}}
        .row:has(.row) > :first-child {{flex: 0 0 40px}}
        .row:not(:hover) > a {{display: none}} a {{position: absolute; left: 750px}}</style>
      <div>{line("", HEAD)}<div id=pane style='height: 400px; overflow: auto'>
      <div id=batches style='padding-bottom: 200px; position: relative'></div></div></div><script>
      const row = (n) => `{line("<input type=checkbox>", line("INV-${n}", "Oslo", "${n}.50"), more="<a href=/open?n=${n}>Open</a>")}`;
      function more() {{
        const first = batches.children.length * 15;
        const rows = Array.from({{length: 15}}, (_, at) => row(first + at)).join("");
        if (first < 60) batches.insertAdjacentHTML("beforeend", `<div>${{rows}}</div>`);
      }}
      pane.onscroll = () => pane.scrollHeight - pane.scrollTop < 700 && more();
      more();</script>"""
    web.routes |= {"/": page, "/open": "Opened"}
    run = engine.run(
        [
            step("extraction", url=web.url, table=True, columns=["Name", "Total"], pages="all"),
            step("navigation", url=web.url, actions=[click({"words": "Open", "row": "INV-37"})]),
        ]
    )
    assert run.status == "completed", run.failure_reason
    rows = run.output["extraction_output"]["extracted_information"]
    assert [it["Total"] for it in rows] == [f"{n}.50" for n in range(60)]
    assert [it.query for it in web.at("/open")] == [{"n": "37"}]


def test_table_in_a_dialog_is_no_part_of_the_one_behind_it(engine, web):
    def table(names):
        rows = "".join(f"<tr><td>{it}<td>Oslo" for it in names)
        return f"<table width=400 style='table-layout: fixed'><tr><th>Name<th>City{rows}</table>"

    veil = "id=veil hidden style='position: fixed; inset: 0; padding: 40px 8px; background: #0008'"
    page = f"""<button onclick='veil.hidden = false'>Choose</button>{table(["Ann", "Bob", "Cy"])}
      <div {veil}>{table(["Di", "Ed"])}</div>"""
    web.routes["/"] = page
    run = engine.run(
        [step("action", url=web.url, actions=[click("Choose")]), step("extraction", table=True)]
    )
    assert [it["Name"] for it in run.result] == ["Di", "Ed"]


def test_heading_that_holds_only_an_icon_begins_no_section(engine, web):
    table = "<table><tr><th>Name<th>City<tr><td>Ann<td>Oslo</table>"
    page = f"<h3>Checks</h3><h3 style='height: 20px'><i class=plus></i></h3><hr>{table}"
    assert read(engine, web, page, table="Checks").result == [{"Name": "Ann", "City": "Oslo"}]


@pytest.mark.parametrize("asked", [{"columns": ["Name", "City"]}, {"table": "People"}])
def test_table_of_headings_over_rows_with_no_markup_is_not_empty(engine, web, asked):
    head = "<table width=810 cellspacing=0><tr align=left><th width=33%>Name<th width=33%>City<th>Total</table>"
    page = f"{STYLE}<h2>People</h2><div>{head}<div>{ANN}{BOB}{CY}{DI}{ED}</div></div>"
    assert read(engine, web, page, **asked).result == RECORDS


def test_row_is_found_beyond_two_pages_of_equal_rows(engine, web):
    def page(request):
        number = int(request.query.get("page", 1))
        names = ["Ann", "Bob"] if number == 3 else ["Cash sale"] * 2
        rows = "".join(f"<tr><td>{it}<td><a href=/open>Open</a>" for it in names)
        more = f"<a href=/?page={number + 1}>Next</a>" if number < 3 else ""
        return f"<table><tr><th>Name<th>Action{rows}</table><p>Page {number} of 3 {more}"

    web.routes |= {"/": page, "/open": "Opened"}
    run = engine.run(
        [step("action", url=web.url, actions=[click({"words": "Open", "row": "Bob"})])]
    )
    assert (run.failure_reason, len(web.at("/open"))) == (None, 1)
