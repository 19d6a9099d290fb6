"""What a list's values are, and whether a page has a list at all."""

import pytest

from tests.browser.portal import click, step
from tests.browser.test_tables import numbers_in, only_numbers, read, table_of

pytestmark = pytest.mark.slow


def test_cell_gives_what_is_seen_once(engine, web):
    cells = {
        "Bar": "<div style='position: absolute; color: white'>40%</div><div>40%</div>",
        "Twice": "<span>Bora</span> <span>Bora</span>",
        "Faded": "Ann <a href=/edit style='opacity: 0'>Edit</a>",
        "Folded": "Bob<div style='height: 0; overflow: hidden'>Since May</div>",
        "Sorted": "<span style='font-size: 0'>20260501</span>1 May",
        "Badges": "<b style='padding: 0 6px'>red</b><b style='padding: 0 6px'>big</b>",
        "Font": "<i style='font-family: Some Icons'>person</i>Eve",
        "Initials": "<b style='float: left; width: 2em; height: 2em; border-radius: 50%'>K</b>Kim",
        "Switch": "<button role=switch aria-checked=false></button>",
        "Icon": "<i title=Late style='display: block; height: 9px'></i>",
    }
    page = f"<table><tr><th>{'<th>'.join(cells)}<tr><td>{'<td>'.join(cells.values())}</table>"
    [row] = read(engine, web, page).result
    assert "|".join(row.values()) == "40%|Bora Bora|Ann|Bob|1 May|red big|Eve|Kim|false|Late"


def test_cards_keep_marked_words_and_prose_whole_and_hidden_text_out(engine, web):
    long = "Call the <code class=c>yard</code> on the day before you want to <a href=/>come</a> by."
    card = """<div><h3><a href=/><span class=w>Carrier</span> {0}</a></h3>
      <p style="visibility: hidden">Saved</p><div class=description>{1}</div>
      <div class=tags>{2}</div></div>""".format
    cards = card(1, f"<p>{long}<p>Thanks", "<a href=/>sea</a> · <a href=/>air</a>")
    cards += card(2, "<p>Closed", "<a href=/>air</a>")
    text = "Call the yard on the day before you want to come by. Thanks"
    assert read(
        engine, web, f"<style>.w {{background: gold}}</style><div>{cards}</div>"
    ).result == [
        {"Title": "Carrier 1", "Description": text, "Tags": "sea, air"},
        {"Title": "Carrier 2", "Description": "Closed", "Tags": "air"},
    ]


def test_value_that_some_cards_lack_keeps_its_column_on_every_page(engine, web):
    extras = [("Ann", "Rush"), ("Bob", ""), ("", "Fragile"), ("", "Cold"), ("", ""), ("", "Dry")]
    extras += [("Eve", "Wet"), ("Dan", "Big"), ("Kim", "")]

    def card(n):
        who, note = extras[n]
        values = f"<p class=who>{who}</p>" * bool(who) + f"<p class=note>{note}</p>" * bool(note)
        return f"<div class=card><h3>Job {n}</h3><time>2026-01-0{n + 1}</time>{values}</div>"

    def page(request):
        at = int(request.query.get("p", 1))
        return f"<div>{''.join(map(card, range(3 * at - 3, 3 * at)))}</div>{only_numbers(at)}"

    rows = read(engine, web, page, pages="all").result
    assert [(row["Text"], row["Text 2"]) for row in rows] == extras


EMPTY = {
    "notice as a row": "<table><tr><th>Name<th>Sum<tr><td>No users found<td></table>",
    "bar of filters": "<table><tr><th>Page<th>Filter: <input></table><p>... no connections ...",
    "blank line": "<table><tr><th>Name<tr><td>&nbsp;<a href=/edit></a></table>",
    "never any": "<p>You haven't placed any orders.",
}


@pytest.mark.parametrize("page", EMPTY)
def test_notice_that_a_list_is_empty_is_no_row(engine, web, impatient, page):
    assert read(engine, web, EMPTY[page]).result == []


def test_form_or_message_is_no_list(engine, web, impatient):
    page = """<div><p><b>Version 1 ends soon</b><p>Move to version 2</div>
      <table><tr><th>Host:<td><select></select><tr><th>Limit:<td><input> *</table>"""
    assert "There is no table" in read(engine, web, page).failure_reason


def test_notice_about_something_else_does_not_empty_a_list(engine, web):
    cards = "".join(f"<div><h3>Job {n}</h3><p>{n}.00</div>" for n in range(3))
    page = f"""<div style="display: flex"><div style="flex: 1"><p>0 selected<div>{cards}</div></div>
      <p>Your basket is empty</div>"""
    assert len(read(engine, web, page).result) == 3


def test_column_under_a_group_may_be_asked_for_by_its_own_heading(engine, web):
    page = "<table><tr><th colspan=2>Sum<th><tr><th>Net<th>Tax<th>Nr<tr><td>1<td>2<td>3</table>"
    [row] = read(engine, web, page, columns=["Net"]).result
    assert row == {"Net": "1", "Sum Tax": "2", "Nr": "3"}


def test_list_that_is_drawn_anew_on_every_page_is_read_through(engine, web):
    tables = [table_of([n]).replace("<table", "<table style='margin: 900px 0'") for n in (1, 2, 3)]
    page = f"""<button id=next onclick="at++; show()">Next</button><div id=view></div><script>
      let at = 0, isStale; const draw = () => view.innerHTML = {tables}[at];
      function show() {{ draw(); isStale = true; next.disabled = at == 2 }}
      onscroll = () => {{ if (isStale && scrollY) {{ isStale = false; draw() }} }}; show()</script>"""
    assert numbers_in(read(engine, web, page, pages="all")) == [1, 2, 3]


@pytest.mark.parametrize(
    ("count", "warnings"),
    [("130 items", 1), ("Total: 130", 1), ("10 items", 0), ("Total 130.50", 0)],
)
def test_list_that_stops_short_of_its_count_is_warned_of(engine, web, count, warnings):
    run = read(engine, web, f"<p>{count}</p>{table_of(range(10))}", pages="all")
    assert len(run.warnings) == warnings


@pytest.mark.parametrize("columns", [[], ["Sum sort"]])
def test_heading_has_its_hidden_text_only_if_asked_for_so(engine, web, columns):
    page = "<table><tr><th>Sum <span style='opacity: 0'>sort</span><tr><td>1</table>"
    assert read(engine, web, page, columns=columns).result == [
        dict.fromkeys(columns or ["Sum"], "1")
    ]


def test_filters_pager_and_folded_details_among_the_rows_are_no_rows(engine, web):
    details = f"<div style='height: 0; overflow: hidden'>{table_of(range(50, 60))}</div>"

    def page(request):
        n = int(request.query.get("p", 1))
        return f"""<table><thead><tr><th>Number<th>Name<th>State<tbody>
          <tr><td><input><td><input><td><select><option>All</select>
          <tr><td>INV-{n}<td>Ann<td>Open<tr><td colspan=3>{details}
          <tr><td colspan=2>Page {n} of 2<td>{"<a href=?p=2>Next</a>" * (n == 1)}</table>"""

    assert numbers_in(read(engine, web, page, pages="all")) == [1, 2]


def test_floating_header_names_the_columns_without_its_filters_and_loses_no_cell(engine, web):
    rows = "".join(f"<tr><td>{n}<td>Firm {n}<td>*{n}<td>Oslo" for n in range(3))
    widths = "<col width=100><col width=150><col width=50><col width=100>"
    page = f"""<style>table {{table-layout: fixed; width: 400px; border-spacing: 0}}</style>
      <table style="position: absolute; background: white">{widths}<thead>
        <tr style="height: 30px"><th>No<th colspan=2>Name<th>City
        <tr style="height: 30px"><th>Find<th colspan=2><input size=5><th><input size=5></table>
      <table>{widths}<thead><tr style="height: 60px"><th><th><th><th><tbody>{rows}</table>"""
    assert read(engine, web, page).result == [
        {"No": str(n), "Name": f"Firm {n}", "Name 2": f"*{n}", "City": "Oslo"} for n in range(3)
    ]


def test_sort_and_filter_rows_are_no_records_and_the_page_may_be_in_a_box(engine, web):
    def page(request):
        at = int(request.query.get("p", 1))
        box = f"<input type=number value={at} style='width: 40px'>"
        pager = " ".join(box if n == at else f"<a href=?p={n}>{n}</a>" for n in (1, 2, 3))
        return f"""{pager}<table><thead><tr><th>No<th>Name<th>City<th>Team<tbody>
          <tr><td>Sort order{"<td><a href=?s><img width=9 height=9 alt=''></a>" * 3}
          <tr><td>Filter<td><input><td><input value=Oslo><td><input>
          <tr><td>{at}<td>Ann<td>Oslo<td>A</table>"""

    assert [row["No"] for row in read(engine, web, page, pages="all").result] == ["1", "2", "3"]


def test_grid_of_boxes_may_have_a_sign_for_a_heading_and_more_in_a_side_bar(engine, web):
    def row(*cells):
        boxes = "".join(f"<div style='width: 100px'>{cell}</div>" for cell in cells)
        return f"<div style='display: flex'>{boxes}</div>"

    rows = "".join(row(f"Firm {n}", f"{n}.00", "x") for n in range(3))
    page = f"""<div style="display: flex"><div><button style="margin-top: 45px">More</button></div>
      <div>{row("Payee", "Payment", "&check;")}<div>{rows}</div></div></div>"""
    run = read(engine, web, page)
    assert (run.result[2], run.warnings) == ({"Payee": "Firm 2", "Payment": "2.00", "✓": "x"}, [])


def test_rows_left_over_from_the_end_do_not_close_a_gap(engine, web):
    page = """<style>p {display: flex; margin: 0; height: 30px} p > * {width: 150px}</style>
      <p><b>Number</b><b>Sum</b></p><div id=pane style="height: 300px; width: 330px; overflow: auto">
      <div id=rows style="height: 1500px; position: relative"></div></div><script>
      let hasSeenEnd; (pane.onscroll = () => {
        const first = Math.floor(pane.scrollTop / 30); hasSeenEnd ||= first >= 40;
        const isDrawn = (n) => (n >= first && n < first + 11) || (hasSeenEnd && n >= 42);
        rows.innerHTML = [...Array(50).keys()].filter(isDrawn).map((n) =>
          `<p style="position: absolute; top: ${n * 30}px"><i>INV-${n}</i><i>5</i></p>`).join("");
      })()</script>"""
    assert numbers_in(read(engine, web, page)) == list(range(50))


def test_tools_titles_and_remarks_are_no_part_of_a_table(engine, web):
    days = "".join(f"{'<tr>' * (n % 7 == 1)}<td>{n}" for n in range(1, 29))
    page = f"""<script>Array.from = (it) => [...it]</script>
      <table><tr><th>Mo<th>Tu<th>We<th>Th<th>Fr<th>Sa<th>Su{days}</table>
      <table><tr><td>Customers<td><td><a href=/new>New</a>
      <tr><th>Name <span style='cursor: help'>?</span><th>Sum <button>Refresh</button><th>Paid
      <tr><td><span title='Ann Marie Lee'>Ann Ma...</span><td>1 <button>Copy</button>
        <td><img src=/icon-yes.svg width=9 height=9>
      <tr><td><td colspan=2>Pays late
      <tr><td>Bob<b style='position: absolute; clip: rect(0 0 0 0)'>menu</b><td>2
        <td><svg width=9 height=9 data-testid=CloseIcon></svg>
      <tr><td><input><td><input><td><button>Add</button></table>"""
    assert read(engine, web, page).result == [
        {"Name": "Ann Marie Lee", "Sum": "1", "Paid": "true"},
        {"Name": "Bob", "Sum": "2", "Paid": "false"},
    ]


def test_value_may_stand_over_its_caption_or_be_in_pieces(engine, web):
    web.routes["/"] = """<nav><a href=/>Owner</a></nav>
      <div><b>12</b><div>Open orders</div></div><div><b>7</b><div>Late orders</div></div>
      <p><b>Owner:</b> Ann Lee <b>Due:</b> <span>3</span> <span>May</span><br>Thanks</p>
      <table><tr><td>Net<td>Tax<tr><td>10<td>2</table><table><tr><td>Team<td>:<td>North</table>
      <p>Town: Oslo<br>Street: Mill Road<br>Floor: 3</p><dl><dt>Terms <a href=/>?</a><dd>Cash</dl>
      <p><b>Note:</b> <br><b>Copy to:</b> <a href=/>Ann</a>, <a href=/>Bob</a></p>"""
    wanted = {"Open orders": "12", "Owner": "Ann Lee", "Due": "3 May", "Net": "10", "Team": "North"}
    wanted |= {"Street": "Mill Road", "Terms": "Cash", "Note": "", "Copy to": "Ann, Bob"}
    fields = {caption: caption for caption in wanted}
    assert engine.result([step("extraction", url=web.url, fields=fields)]) == wanted


def test_card_that_is_one_link_has_captions_too(engine, web):
    card = (
        "<div><a href=/><h3>Study {}</h3><p>Goal: least</p></a><button>Drop</button></div>".format
    )
    assert read(engine, web, card(1) + card(2)).result[1] == {
        "Title": "Study 2",
        "Goal": "least",
        "Drop": "Drop",
    }


def test_rows_that_a_script_places_are_read_as_they_stand(engine, web):
    rows = "".join(
        f"<tr style='position: absolute; top: {40 + n * 20}px'><td>{n}<td>A" for n in (2, 0, 1)
    )
    page = f"<table><thead><tr><th>No<th>Name<tbody>{rows}</table>"
    assert [row["No"] for row in read(engine, web, page).result] == ["0", "1", "2"]


def test_row_of_boxes_may_lay_one_cell_out_with_a_table(engine, web):
    def row(*cells):
        boxes = "".join(f"<div style='width: 150px'>{cell}</div>" for cell in cells)
        return f"<div style='display: flex'>{boxes}</div>"

    rows = "".join(row(f"<table><tr><td width=9><td>Topic {n}</table>", n, 9) for n in range(3))
    page = f"{row('Topic', 'Replies', 'Views')}<div>{rows}</div>"
    assert read(engine, web, page).result[2] == {"Topic": "Topic 2", "Replies": "2", "Views": "9"}


@pytest.mark.parametrize("count", ["0 kB/s", "0 alerts"])
def test_zero_of_something_else_does_not_make_a_list_empty(engine, web, count):
    cards = "".join(f"<li><h3>File {n}</h3><p>Paused</p>" for n in range(12))
    assert len(read(engine, web, f"<p>{count}</p><ul>{cards}</ul>").result) == 12


def test_cells_that_are_still_loading_are_waited_for(engine, web):
    spinner = "<div role=progressbar style='height: 4px'></div>"
    page = f"""<table><tr><th>Name<th>Owner<tr><td>Bolt<td id=owner>{spinner}</table>
      <script>setTimeout(() => owner.textContent = 'Ann', 900)</script>"""
    assert read(engine, web, page).result == [{"Name": "Bolt", "Owner": "Ann"}]


def test_column_under_an_icon_goes_by_its_tooltip_when_asked_for(engine, web):
    page = """<meta charset=utf-8><style>.yes::before { content: '✓' }</style>
      <table><tr><th>Name<th><i title=Paid></i><tr><td><button>▸</button> Bolt<td><i class=yes></i></table>"""
    assert read(engine, web, page, columns=["Paid"]).result == [{"Name": "Bolt", "Paid": "true"}]


def customers(numbers):
    return "".join(f"<li><h3>Firm {n}</h3><p>Oslo</p><time>2026-01-01</time>" for n in numbers)


@pytest.mark.parametrize(
    ("other", "count", "warning"),
    [
        ("<table><tr><th>Total<th>Open<tr><td>6<td>2</table>", 6, ""),
        ("<table><tr><th>Buyer<th>City<tr><td>Alder<td>Oslo</table>", 1, "also has another list"),
        (f"<h2>Closed</h2><ul>{customers([7, 8])}</ul>", 6, "several lists with these columns"),
    ],
    ids=["figures", "a short table", "another group"],
)
def test_list_that_is_passed_over_is_a_warning(engine, web, other, count, warning):
    run = read(engine, web, f"{other}<h2>Open</h2><ul>{customers(range(6))}</ul>")
    assert len(run.result) == count
    assert [warning in str(it) for it in run.warnings] == [True] * bool(warning)


def test_tables_that_are_folded_faded_or_slid_away_are_not_read(engine, web):
    old = table_of(range(9))
    page = f"""<div style='height: 0; overflow: hidden'>{old}</div>
      <div style='position: absolute; opacity: 0'>{old}</div>
      <div style='width: 400px; overflow: hidden'><div style='display: flex; width: 800px'>
      <div style='width: 400px'>{table_of([20, 21])}</div>{old}</div></div>"""
    assert numbers_in(read(engine, web, page)) == [20, 21]


def test_table_in_a_dialog_that_was_opened_comes_before_the_pages(engine, web):
    web.routes["/"] = f"""{table_of(range(9))}<button onclick=lines.showModal()>Lines</button>
      <dialog id=lines><table><tr><th>Item<th>Count<tr><td>Bolt<td>2</table></dialog>"""
    blocks = [
        step("navigation", url=web.url, actions=[click("Lines")]),
        step("extraction", table=True),
    ]
    assert engine.result(blocks) == [{"Item": "Bolt", "Count": "2"}]


def test_links_in_place_of_cells_and_a_line_for_selecting_all(engine, web):
    page = """<table><tr><th>Name<th>City<th>Size<tr id=first><tr><td>Bob<td>Rome<td>2
      <tr><td><input type=checkbox> Select all<td colspan=2><button>Restore</button></table><script>
      for (const text of ['Ann', 'Oslo', '1'])
        first.append(Object.assign(document.createElement('a'), {text, style: 'display: table-cell'}))</script>"""
    rows = read(engine, web, page).result
    assert [list(row.values()) for row in rows] == [["Ann", "Oslo", "1"], ["Bob", "Rome", "2"]]


def test_list_of_bare_names_and_a_table_of_fields(engine, web):
    names = "".join(
        f"<li><a href=/foods/{n}/view>{it}</a>" for n, it in enumerate(["Rice", "Oats"])
    )
    assert read(engine, web, f"<ul>{names}</ul>").result == [{"Title": "Rice"}, {"Title": "Oats"}]
    fields = "<tr><td><input value=key><td><input value=on>" * 9
    page = f"{table_of([1, 2])}<hr><p>Settings<table><tr><th>Key<th>Value{fields}</table>"
    assert read(engine, web, page).result == [{"Key": "key", "Value": "on"}] * 9


def test_row_is_found_where_the_page_draws_rows_late_and_has_a_footer(engine, web):
    web.routes["/open"] = "Open"
    web.routes["/"] = """<div style='height: 3000px'><table style='display: block; height: 3000px'>
      <thead><tr><th>Name<th>Action<tbody id=rows></table></div><footer>Imprint</footer><script>
      const row = (_, n) => `<tr style='height: 28px'><td>Firm ${n}<td><a href=/open?n=${n}>Open</a>`;
      (onscroll = () => rows.innerHTML = [...Array(scrollY > 500 ? 95 : 45)].map(row).join(''))()</script>"""
    engine.result(
        [step("navigation", url=web.url, actions=[click({"words": "Open", "row": "Firm 90"})])]
    )
    assert [it.query for it in web.at("/open")] == [{"n": "90"}]
