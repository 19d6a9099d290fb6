import pytest

from tests.browser.portal import click, step

GRID = """<div role=grid id=grid><div role=row><span role=columnheader>Nr</span>
  <span role=columnheader>File</span></div></div><button id=next onclick="show()">Next</button>
  <script>let n = 0; const head = grid.innerHTML; async function show() {
    const row = await (await fetch(`/row?n=${++n}`)).text();
    grid.innerHTML = %s + row; next.disabled = n == 3;
  } show()</script>"""


def test_table_with_spans_inside_a_layout_is_read_page_by_page(engine, web):
    def page(request):
        n = int(request.query.get("p", 1))
        pager = "<a href=?p=2>Next</a>" if n == 1 else "<span>Next</span>"
        return f"""<table><tr><td>Menu<td><table>
          <tr><th rowspan=2>Who<th colspan=2>Sum<tr><th>Net<th>Tax<tr><td colspan=3>Group
          <tr><td rowspan=2>00{n}<td>1<td>2<tr><td>3<td>4</table></table>{pager}
          <dl><dt>Total due<dd>£10</dl><p>Account: 0042</p>"""

    web.routes["/"] = page
    fields = step("extraction", "values", fields={"total": "Total due", "account": "Account"})
    run = engine.run([step("extraction", url=web.url, table=True, next_page="Next"), fields])
    assert run.output["extraction_output"]["extracted_information"] == [
        {"Who": who, "Sum Net": net, "Sum Tax": tax}
        for who in ("001", "002")
        for net, tax in ("12", "34")
    ]
    assert run.result == {"total": "£10", "account": "0042"}


@pytest.mark.parametrize("kept", ["head", "grid.innerHTML"], ids=["pages", "load more"])
def test_scripted_grid_is_read_with_its_links_until_next_is_disabled(engine, web, kept):
    row = "<div role=row><i role=gridcell>0{n}</i><i role=gridcell><a href=/{n}>PDF</a></i></div>"
    web.routes |= {"/": GRID % kept, "/row": lambda request: row.format(**request.query)}
    block = step("extraction", url=web.url, table=True, links=True, next_page="Next")
    rows = [{"Nr": f"0{n}", "File": "PDF", "File_url": f"{web.url}/{n}"} for n in (1, 2, 3)]
    assert engine.result([block]) == rows


def test_table_is_chosen_by_its_heading_and_too_many_pages_fail(engine, web):
    web.routes["/"] = lambda request: (
        f"""<h2>Paid</h2><table><tr><th>Nr<tr><td>1<tr><td>2</table>
      <h2>Open</h2><table><tr><th>Nr<tr><td>3</table><a href=?{len(web.received)}>Next</a>
      Page {len(web.received)}"""
    )
    endless = step("extraction", "endless", table=True, next_page="Next", max_pages=2)
    run = engine.run([step("extraction", url=web.url, table="Open"), endless])
    assert run.output["extraction_output"]["extracted_information"] == [{"Nr": "3"}]
    assert "more than 2 pages. Raise max_pages" in run.failure_reason


def read(engine, web, page, **fields):
    web.routes["/"] = page
    return engine.run([step("extraction", url=web.url, **{"table": True} | fields)])


def table_of(numbers):
    rows = "".join(f"<tr><td>INV-{n}<td><a href=/open/{n}>Open</a>" for n in numbers)
    return f"<table><tr><th>Number<th>Action{rows}</table>"


def numbers_in(run):
    assert run.status == "completed", run.failure_reason
    return [int(row["Number"][4:]) for row in run.result]


def paged(pager):
    def page(request):
        n = int(request.query.get("p", 1))
        return table_of(range(3 * n - 2, 3 * n + 1)) + pager(n)

    return page


def only_numbers(n):
    return " ".join(f"<b>{p}</b>" if p == n else f"<a href=?p={p}>{p}</a>" for p in (1, 2, 3))


PAGERS = {
    "numbers": only_numbers,
    "arrows": lambda n: (
        f"<a href=?p={n - 1}>‹</a> " * (n > 1)
        + f"Page {n} of 3"
        + f" <a href=?p={n + 1}>›</a> <a href=?p=3>»</a>" * (n < 3)
    ),
    "pictures with no name": lambda n: (
        f"""<div><button onclick="location = '?p={n - 1}'" {"disabled" * (n == 1)}></button>
        <span>Page {n} of 3</span>
        <button onclick="location = '?p={n + 1}'" {"disabled" * (n == 3)}></button></div>"""
    ),
    "words that post": lambda n: (
        f"<form method=post><button formaction=?p={n - 1} {'disabled' * (n == 1)}>previous</button>"
        f"<button formaction=?p={n + 1} {'disabled' * (n == 3)}>next</button>"
        "<button formaction=?p=3>last</button></form>"
    ),
    "arrows that post": lambda n: (
        f"<form method=post action=?p={n - 1}><input type=submit value='<' title=Previous></form>"
        * (n > 1)
        + f"<form method=post action=?p={n + 1}><input type=submit value='>' title=Next></form>"
        * (n < 3)
    ),
    "german": lambda n: (
        f"<a href=?p={n - 1}>Zurück</a> " * (n > 1) + f"<a href=?p={n + 1}>Weiter</a>" * (n < 3)
    ),
    "round and round": lambda n: f"{only_numbers(n)} <a href=?p={n % 3 + 1}>Next</a>",
    "drop-down": lambda n: (
        "Page <select onchange=\"location = '?p=' + value\">"
        + "".join(f"<option {'selected' * (p == n)}>{p}" for p in (1, 2, 3))
        + "</select>"
    ),
}


@pytest.mark.parametrize("pager", PAGERS)
def test_all_pages_are_read_from_the_first_wherever_the_list_was(engine, web, pager):
    web.routes["/"] = paged(PAGERS[pager])
    run = engine.run([step("extraction", url=f"{web.url}/?p=2", table=True, pages="all")])
    assert numbers_in(run) == list(range(1, 10))


@pytest.mark.parametrize(("pages", "warnings"), [({}, 1), ({"pages": "first"}, 0)])
def test_pages_left_unread_are_a_warning_unless_that_was_asked_for(engine, web, pages, warnings):
    run = read(engine, web, paged(only_numbers), **pages)
    assert (numbers_in(run), len(run.warnings)) == ([1, 2, 3], warnings)


@pytest.mark.parametrize(
    ("page", "fields"),
    [
        (table_of([1, 2, 3]) + "1-3 of 9", {"pages": "all"}),
        (table_of([1, 2, 3]) + "1-3 of 9", {"next_page": "Onward"}),
        (table_of([1, 2, 3]).replace("<table", "<table aria-rowcount=10"), {}),
        (table_of([1, 2, 3]) + "<form method=post><button>Next</button></form>", {"pages": "all"}),
    ],
    ids=["no way on", "renamed link", "stated count", "wizard"],
)
def test_fewer_rows_than_the_page_says_fail(engine, web, page, fields):
    assert "Only 3 rows could be read" in read(engine, web, page, **fields).failure_reason
    assert {request.method for request in web.received} == {"GET"}


GROWING = """<h1>Invoices</h1><table><thead><tr><th>Number<th>Sum<tbody id=rows></table>%s<script>
  let n = 0; async function add() { await fetch("/"); if (n >= 45) return;
    for (let i = 0; i < 15; i++) rows.insertRow().innerHTML = `<td height=70>INV-${++n}<td>5`;
    if (n == 45) document.querySelector("button")?.remove() }
  add().then(() => window.end && new IntersectionObserver(([it]) => it.isIntersecting && add())
    .observe(end))</script>"""
ENDINGS = {"button": "<button onclick=add()>Load more</button>", "scrolling": "<p id=end>.</p>"}


@pytest.mark.parametrize("ending", ENDINGS)
def test_list_that_grows_is_read_to_its_end_or_warned_of(engine, web, ending):
    page = GROWING % ENDINGS[ending]
    assert numbers_in(read(engine, web, page, pages="all")) == list(range(1, 46))
    run = read(engine, web, page)
    assert (numbers_in(run), len(run.warnings)) == (list(range(1, 16)), 1)


# No markup, a header apart, a pinned column, and only the rows in sight drawn. Twenty are equal.
VIRTUAL = """<style>.line {display: flex; height: 30px} .line div {width: 150px}</style>
  <div class=line><div>Number</div><div>Supplier</div><div>Action</div></div>
  <div id=pane style="height: 300px; width: 480px; overflow: auto"><div style="height: 2400px;
    display: flex; align-items: start"><div id=pinned></div><div id=rest></div></div></div>
  <script>const nr = (n) => n >= 30 && n < 50 ? 30 : n;
  (pane.onscroll = () => {
    const first = Math.min(Math.floor(pane.scrollTop / 30), 69), lines = (make) =>
      Array.from({length: 11}, (_, i) => `<div class=line>${make(first + i)}</div>`).join("");
    pinned.innerHTML = lines((n) => `<div>INV-${nr(n)}</div>`);
    rest.innerHTML = lines((n) =>
      `<div>S${nr(n) % 3}</div><div><a href=/open/${n}>Open</a></div>`);
    pinned.style.marginTop = rest.style.marginTop = `${first * 30}px`;
  })()</script>"""


def test_grid_that_draws_only_what_is_in_sight_gives_every_row_once(engine, web):
    run = read(engine, web, VIRTUAL)
    numbers = [30 if 30 <= n < 50 else n for n in range(80)]
    wanted = [{"Number": f"INV-{n}", "Supplier": f"S{n % 3}", "Action": "Open"} for n in numbers]
    assert (run.result, run.warnings) == (wanted, [])


def test_grid_that_stops_drawing_fails(engine, web):
    run = read(engine, web, VIRTUAL.replace("30), 69)", "30), 15)"))
    assert "more rows than the 26 that scrolling brought up" in run.failure_reason


@pytest.mark.parametrize(
    ("page", "row"), [(VIRTUAL, 71), (paged(only_numbers), 8)], ids=["scrolled", "paged"]
)
def test_row_that_is_out_of_sight_is_found(engine, web, page, row):
    web.routes |= {"/": page, f"/open/{row}": "Here it is"}
    actions = [click({"words": "Open", "row": f"INV-{row}"})]
    engine.result([step("action", url=web.url, actions=actions)])
    assert len(web.at(f"/open/{row}")) == 1


@pytest.mark.parametrize(
    ("row", "opened", "warns"),
    [
        ("INV-22", 3, False),
        ("Birch", 3, False),
        ("Cedar", 2, True),
        ("INV-9", None, False),
        ("Oak", 4, False),
        ("Fir", 2, False),
        ("Hall", None, False),
        ("yew", None, False),
    ],
)
def test_row_that_only_mentions_a_text_gives_way(engine, web, impatient, row, opened, warns):
    def page(rows, pager):
        lines = "".join(f"<tr><td>{cells}<td><a href=/open/{n}>Open</a>" for n, cells in rows)
        return f"<table><thead><tr><th>Number<th>Supplier<th>Note<th><tbody>{lines}</table>{pager}"

    first = [
        (0, "INV-5<td>Alder<td>Replaces INV-22 and INV-9"),
        (1, "INV-6<td>Oak Hall<td>Taken over from Birch"),
        (2, "INV-7<td>Fir Ltd<td>Ask Cedar first"),
    ]
    web.routes["/"] = page(first, "<a href=/2>Next</a>")
    web.routes["/2"] = page(
        [
            (3, "INV-22<td>Birch<td>yew@example.com"),
            (4, "INV-8<td>Oak<td>"),
            (5, "INV-3<td>Ash Hall<td>"),
        ],
        "<a href=/>Previous</a>",
    )
    web.routes |= {f"/open/{n}": "Here it is" for n in range(5)}
    run = engine.run([step("action", url=web.url, actions=[click({"words": "Open", "row": row})])])
    assert [n for n in range(5) if web.at(f"/open/{n}")] == ([opened] if opened else []), run
    assert bool(run.warnings) == warns


def test_row_whose_twin_is_out_of_sight_is_not_guessed(engine, web):
    web.routes["/"] = VIRTUAL.replace("n >= 30 && n < 50 ? 30 : n", "n == 70 ? 2 : n")
    run = engine.run(
        [step("action", url=web.url, actions=[click({"words": "Open", "row": "INV-2"})])]
    )
    assert '2 rows have "INV-2"' in run.failure_reason


def test_page_is_not_turned_away_from_what_was_ticked(engine, web, impatient):
    web.routes["/"] = lambda request: paged(only_numbers)(request).replace(
        "<a href=/open", "<input type=checkbox><a href=/open"
    )
    ticks = [{"do": "check", "target": {"role": "checkbox", "row": f"INV-{n}"}} for n in (1, 8)]
    run = engine.run([step("navigation", url=web.url, actions=ticks)])
    assert "Its other pages were not opened" in run.failure_reason


LAYOUTS = {
    "cell by cell": """<div style="display: grid; grid-template-columns: 9em 9em"><b>Number</b>
      <b>Sum</b><span>INV-1</span><span>5</span><span>INV-2</span><span>6</span></div>""",
    "column by column": """<div style="display: flex; gap: 3em"><div><h4>Number</h4><p>INV-1<p>INV-2
      </div><div><h4>Sum</h4><p>5<p>6</div></div>""",
    "table for each row": """<style>td, th {width: 9em}</style><table><tr><th>Number<th>Sum</table>
      <table><tr><td>INV-1<td>5</table><table><tr><td>INV-2<td>6</table>""",
    "wider header": """<table width=630 style="table-layout: fixed"><tr><th>Number<th>Sum</table>
      <div><div role=row><i role=cell>INV-1</i><i role=cell>5</i></div><div role=row>
      <i role=cell>INV-2</i><i role=cell>6</i></div></div><style>i {display: inline-block; width: 300px}</style>""",
    "header under its copy": """<style>b, i {float: left; width: 9em} p {margin: 0; height: 2em}</style>
      <div><div><p><b>Number</b><b>Sum</b></div><div><p><i>INV-1</i><i>5</i><p><i>INV-2</i><i>6</i></div>
      <div style="position: absolute; top: 8px"><p><b>Number</b><b>Sum</b></div></div>""",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_cells_that_line_up_under_headings_are_a_table(engine, web, layout):
    rows = [{"Number": "INV-1", "Sum": "5"}, {"Number": "INV-2", "Sum": "6"}]
    assert read(engine, web, LAYOUTS[layout]).result == rows


@pytest.mark.parametrize("count", [3, 1])
def test_cards_get_names_for_their_values(engine, web, count):
    card = """<div class=card><h3>INV-{0}</h3><p>2026-01-0{0}</p><p>Due: <b>{0}0.00</b></p>
      <dl><dt>Supplier<dd>S{0}</dl><a href=/{0}.pdf>Download</a></div>"""
    cards = "".join(card.format(n) for n in range(1, count + 1))
    page = f"<ul><li><a href=/>Home</a><li><a href=/>Help</a></ul><h1>Bills</h1><div>{cards}</div>"
    run = read(engine, web, page, links=True, columns=["Title", "Due"] if count == 1 else [])
    assert run.result == [
        {"Title": f"INV-{n}", "Date": f"2026-01-0{n}", "Due": f"{n}0.00", "Supplier": f"S{n}"}
        | {"Download": "Download", "Download_url": f"{web.url}/{n}.pdf"}
        for n in range(1, count + 1)
    ]


def test_filters_over_a_list_are_not_its_headings(engine, web):
    card = "<div style='display: flex'><b>#{0}</b><div style='flex: 1'><h3>Job {0}</h3></div></div>"
    filters = "".join(f"<button>{it}</button>" for it in ("Open", "Closed", "Label", "Author"))
    page = f"""<style>b {{width: 3em}}</style><form>{filters}<input type=hidden name=labels></form>
      <div>{card.format(1)}{card.format(2)}{card.format(3)}</div>"""
    assert [list(row.values()) for row in read(engine, web, page).result] == [
        [f"#{n}", f"Job {n}"] for n in (1, 2, 3)
    ]


def test_toolbar_is_not_read_in_place_of_an_empty_list(engine, web, impatient):
    bar = "".join(f"<div><button>{it}</button> <a href=/>3</a></div>" for it in ("Watch", "Star"))
    page = f"<div style='display: flex'>{bar}</div><p>No results"
    assert read(engine, web, page, columns=["Title", "Text"]).result == []


SIDEBAR = "<nav><table><tr><th>Model<th>Link<tr><td>Orders<td>Add<tr><td>Users<td>Add</table></nav>"


@pytest.mark.parametrize("columns", [[], ["Number"]])
def test_no_rows_only_where_the_page_says_so(engine, web, impatient, columns):
    assert read(engine, web, f"{SIDEBAR}<p>0 orders</p>", columns=columns).result == []
    run = read(engine, web, f"{SIDEBAR}<p>Try again later</p>", columns=columns)
    assert "There is no table" in run.failure_reason


def test_columns_choose_the_table_and_no_other_is_read_in_its_place(engine, web, impatient):
    page = table_of(range(9)) + "<hr><table><tr><th>Number<th>Paid on<tr><td>INV-1<td>May</table>"
    assert numbers_in(read(engine, web, page, columns=["number", "Paid on"])) == [1]
    run = read(engine, web, page + "No results found", columns=["Number", "Due on"])
    assert 'The table has no column "Due on"' in run.failure_reason


def test_yes_and_no_that_are_only_icons_are_read(engine, web):
    icon = "<tr><td>{}<td><i class='icon icon-{}' style='display: block; height: 9px'></i>".format
    rows = icon("A", "check-circle") + icon("B", "times-circle") + icon("C", "star")
    web.routes["/"] = f"<table><tr><th>Name<th>Urgent{rows}</table>"
    read = engine.result([step("extraction", url=web.url, table=True)])
    assert [row["Urgent"] for row in read] == ["true", "false", ""]


def test_cell_is_clicked_by_its_row_and_heading(engine, web):
    web.routes["/"] = """<table onclick="fetch('/edit?' + event.target.textContent + '=1')">
      <tr><th>Name<th>Amount<tr><td>A<td>10<tr><td>B<td>20</table>"""
    web.routes["/edit"] = "ok"
    cell = {"do": "click", "target": {"label": "Amount", "row": "B"}}
    engine.result([step("action", url=web.url, actions=[cell])])
    assert [it.query for it in web.at("/edit")] == [{"20": "1"}]


def test_span_that_means_the_rest_adds_no_columns(engine, web):
    page = "<table><tr><th>Number<th colspan=100>Sum<tr><td>INV-1<td colspan=100>5</table>"
    assert read(engine, web, page).result == [{"Number": "INV-1", "Sum": "5"}]


@pytest.mark.parametrize(("count", "start"), [(2, 1), (3, 2)])
def test_pager_whose_open_page_is_plain_text_is_read_from_end_to_end(engine, web, count, start):
    def page(request):
        at = int(request.query["p"])
        numbers = (f"<a href=?p={n}>{n}</a>" if n != at else str(n) for n in range(1, count + 1))
        return f"""<table><tr><th>Nr<th>Name<tr><td>A{at}<td>Ann<tr><td>B{at}<td>Bob</table>
          <p>Page: {" ".join(numbers)}"""

    web.routes["/"] = page
    rows = engine.result([step("extraction", url=f"{web.url}/?p={start}", table=True, pages="all")])
    assert [row["Nr"] for row in rows] == ["A1", "B1", "A2", "B2", "A3", "B3"][: 2 * count]


def test_cells_give_neither_the_selection_nor_what_is_out_of_sight(engine, web):
    page = """<style>u {position: absolute; width: 1px; height: 1px; overflow: hidden}
      div {position: relative; left: -9999px}</style>
      <table><tr><th><input type=checkbox><th>Name<th>Paid<th>Sent
      <tr><td><input type=checkbox checked><td><u>Open</u> Ann<div><a href=/edit>Edit</a></div>
      <td><input type=checkbox checked><td><u>Yes</u></table>"""

    assert read(engine, web, page).result == [
        {"Column 1": "", "Name": "Ann", "Paid": "true", "Sent": "Yes"}
    ]


def test_count_that_is_only_of_the_open_page_does_not_say_that_there_is_more(engine, web):
    page = paged(lambda n: f"<a href=?p={n + 1}>Next</a>" * (n < 3) + "<p>Showing 3 of 9 results")
    assert numbers_in(read(engine, web, page, pages="all")) == list(range(1, 10))


def test_unmarked_headings_may_scroll_away_and_a_drawn_separator_parts_words(engine, web):
    rows = "".join(f"<li><span>INV-{n}</span><span>Ann<i></i>Rent</span>" for n in range(30))
    page = f"""<style>li {{display: flex}} span {{width: 200px}} i::before {{content: "•"}}</style>
      <main style="height: 300px; overflow: auto"><h1>Journal</h1>
      <ol><li><span>Number</span><span>Text</span></ol><ol>{rows}</ol></main>"""

    assert read(engine, web, page).result == [
        {"Number": f"INV-{n}", "Text": "Ann Rent"} for n in range(30)
    ]


def test_values_that_share_one_cell_are_read_as_a_cards(engine, web):
    row = (
        "<tr><td><input type=checkbox><td><div>{}@example.com</div><div class=title>Order {}</div>"
    )
    page = f"<table>{row.format('ann', 1)}{row.format('bob', 2)}</table>"

    assert read(engine, web, page).result == [
        {"Email": "ann@example.com", "Title": "Order 1"},
        {"Email": "bob@example.com", "Title": "Order 2"},
    ]


def test_application_that_starts_late_is_not_believed_at_its_first_zero(engine, web):
    page = f"""<main id=view></main><script>setTimeout(() => {{
      view.innerHTML = '<p>0 orders';
      setTimeout(() => view.innerHTML = '{table_of([1, 2])}', 900);
    }}, 2500)</script>"""
    assert numbers_in(read(engine, web, page)) == [1, 2]


@pytest.mark.parametrize("count", [1, 2])
def test_record_that_takes_two_lines_is_one_row(engine, web, count):
    head = "<tbody><tr><th>Number<th>State<tr><th>Owner<th>Due"
    body = "".join(f"<tbody><tr><td>INV-{n}<td>open<tr><td>Ann<td>May" for n in range(count))

    assert read(engine, web, f"<table>{head}{body}</table>").result == [
        {"Number": f"INV-{n}", "State": "open", "Owner": "Ann", "Due": "May"} for n in range(count)
    ]


def test_a_blank_or_drawn_value_is_not_taken_from_the_next_line(engine, web):
    values = {
        "Login": "",
        "Uploads": "<span class='icon-remove'></span>",
        "Mail": "<i class=icon-ok></i>",
        "Host": "a.example",
    }
    lines = "".join(
        f"<div style='display: flex'><div>{k}</div><div>{v}</div></div>" for k, v in values.items()
    )
    web.routes["/"] = f"<style>[class^=icon]::before {{content: '*'}}</style>{lines}"
    fields = {caption: caption for caption in values}
    read = engine.result([step("extraction", url=web.url, fields=fields)])
    assert read == {"Login": "", "Uploads": "false", "Mail": "true", "Host": "a.example"}
