"""Pagers in the many forms that applications give them, and what only looks like one."""

import pytest

from tests.browser.portal import click, step
from tests.browser.test_tables import read

pytestmark = pytest.mark.slow

PICTURE = "<svg width=9 height=9 class='{}'></svg>".format
SPANS = ["1-10", "11-20", "21-23"]


def table_at(page):
    numbers = range(page * 10 - 9, min(page * 10, 23) + 1)
    return f"<table><tr><th>No<th>Name{''.join(f'<tr><td>{n}<td>Firm {n}' for n in numbers)}"


def link(page, text):
    return f"<a href=?p={page}>{text}</a>" if 1 <= page <= 3 else ""


def button(page, text):
    off = "" if 1 <= page <= 3 else "disabled"
    return f"<button {off} onclick=\"location = '?p={page}'\">{text}</button>"


def scripted(page, texts):
    turn = "<span style='cursor: pointer' onclick=\"location = '?p={}'\">{}</span>".format
    return " ".join(f"<b>{it}</b>" if n == page else turn(n, it) for n, it in enumerate(texts, 1))


def drop_down(page):
    options = "".join(f"<option {'selected' * (n == page)}>{it}" for n, it in enumerate(SPANS, 1))
    return f"<select onchange=\"location = '?p=' + (selectedIndex + 1)\">{options}</select>"


def between_pictures(page, text, on=""):
    return f"{button(page - 1, PICTURE(''))} {text} {button(page + 1, PICTURE(on))}"


def bare_items(page):
    def item(name, to, side):
        off = "" if 1 <= to <= 3 else "disabled"
        return f"<ul><li class='{name} {off}' value={to}>{PICTURE(f'angle-{side}')}</ul>"

    turns = "if (to = event.target.closest('li:not(.disabled)')) location = '?p=' + to.value"
    return f"""<div class=paginate style="display: flex" onclick="{turns}">
      {item("prev", page - 1, "left")}<div><input value={page} size=2> <span>of 3</span></div>
      {item("next", page + 1, "right")}</div>"""


PAGERS = {
    "address": lambda page: link(page + 1, "Forward"),
    "drawn arrow": lambda page: button(page + 1, "next page -->"),
    "spans": lambda page: scripted(page, SPANS),
    "brackets": lambda page: scripted(page, ["[1]", "[2]", "[3]"]),
    "drop-down": drop_down,
    "slash": lambda page: between_pictures(page, f"{page} / 3"),
    "box": lambda page: between_pictures(page, f"Page <input value={page} size=2> of 3"),
    "lone arrow": lambda page: (
        f"{button(page - 1, PICTURE('')) * (page > 1)} <span>Page {page} of 3</span> "
        + button(page + 1, PICTURE("")) * (page < 3)
    ),
    "word for screen readers": lambda page: " ".join(
        f"<span>{n} <i style='position: absolute; clip: rect(0, 0, 0, 0)'>(current)</i></span>"
        if n == page
        else link(n, n)
        for n in (1, 2, 3)
    ),
    "bare items": bare_items,
    "range from nought": lambda page: (
        f"{max(page * 10 - 10, 1)}-{min(page * 10, 23)} of 23 {link(page + 1, 'Next')}"
    ),
    "more transactions": lambda page: button(page + 1, "Load more transactions") * (page < 3),
    "chevron": lambda page: between_pictures(page, "", on="chevron-right"),
}


def numbers_read(engine, web, draw):
    run = read(engine, web, lambda request: draw(int(request.query.get("p", 1))), pages="all")
    return [row["No"] for row in run.result], run.warnings


@pytest.mark.parametrize("pager", PAGERS.values(), ids=PAGERS)
def test_every_page_is_read(engine, web, pager):
    found = numbers_read(engine, web, lambda at: f"{table_at(at)}</table><div>{pager(at)}</div>")
    assert found == ([str(n) for n in range(1, 24)], [])


def test_arrows_over_a_list_turn_its_pages_only_in_a_pager(engine, web):
    def draw(at, box):
        icon = "<i class=icon-{} style='display: block; width: 9px; height: 9px'></i>".format
        arrows = button(at - 1, icon("backward")) + button(at + 1, icon("forward"))
        return f"<div id={box}>{arrows}</div>{table_at(at)}</table>"

    assert len(numbers_read(engine, web, lambda at: draw(at, "pageNav"))[0]) == 23
    numbers, [said] = numbers_read(engine, web, lambda at: draw(at, "records"))
    assert len(numbers) == 10
    assert "The arrows over them may lead to more" in str(said)


def test_page_number_in_the_path_is_followed_in_any_words(engine, web):
    web.routes["/page/2"] = f"{table_at(2)}</table><a href=/>Vissza</a> <a href=/page/3>Tovabb</a>"
    web.routes["/page/3"] = f"{table_at(3)}</table><a href=/page/2>Vissza</a>"
    first = f"{table_at(1)}</table><a href=/page/2>Tovabb</a>"
    assert len(read(engine, web, first, pages="all").result) == 23


def test_pager_in_the_last_line_is_no_row(engine, web):
    def draw(at):
        return f"{table_at(at)}<tr><td>{link(at - 1, 'Previous')}<td>{link(at + 1, 'Next')}</table>"

    assert numbers_read(engine, web, draw) == ([str(n) for n in range(1, 24)], [])


@pytest.mark.parametrize(
    ("pager", "warning"),
    [
        (between_pictures(1, ""), "The buttons under them may lead to more"),
        (link(3, "Show all 23").replace("p=", "all="), "the page speaks of 23"),
        ("<p>Type: list (23 items)", "the page speaks of 23"),
        ("<p><a href=/all>Show all</a>", "may lead to more"),
        ("".join(f"<a href=/{it}>{it}</a> " for it in "BCDEF"), "letters of the alphabet"),
        ("<p>10 of 23 firms", "the page speaks of 23"),
        ("<p><a href=?after=10>Tovabb</a>", "may lead to more"),
        ("<p>Rows per page <select><option>10<option>50</select>", "A larger page size"),
        ("<p>Entries <select><option>10<option>50<option>500</select>", "A larger page size"),
    ],
)
def test_way_to_more_rows_that_is_not_taken_is_a_warning(engine, web, pager, warning):
    numbers, [said] = numbers_read(engine, web, lambda at: f"{table_at(at)}</table>{pager}")
    assert len(numbers) == 10
    assert warning in str(said)


def test_links_to_another_record_or_another_filter_are_not_followed(engine, web):
    def draw(at):
        tabs = "<div role=tablist><button role=tab>Lines</button></div>"
        other = "<a href='?inactive=1&p=2'>Show inactive</a>"
        return f"{link(at + 1, 'Next')}{tabs}{other}{table_at(at)}</table>"

    assert numbers_read(engine, web, draw) == ([str(n) for n in range(1, 11)], [])


def test_next_record_with_the_same_lines_is_not_joined_on(engine, web):
    def page(request):
        at = int(request.query.get("p", 1))
        lines = "".join(f"<tr><td>{name}<td>{at}" for name in ("Net", "Tax", "Gross"))
        return f"{link(at + 1, 'Next')}<table><tr><th>Kind<th>Sum{lines}</table>"

    assert "it is another record's" in read(engine, web, page, pages="all").failure_reason


def test_list_that_says_it_is_cut_short_fails_once_it_reaches_its_limit(engine, web):
    page = f"<p>Only the first {{}} results are shown.</p>{table_at(1)}</table>".format
    assert "Only the first 10 results" in read(engine, web, page(10), pages="all").failure_reason
    assert len(read(engine, web, page(500), pages="all").result) == 10


def test_row_is_found_from_a_last_page_of_one_row_beside_another_table(engine, web):
    def draw(request):
        at = int(request.query.get("p", 1))
        names = ["Ann Lee", "Kim Lee"] if at == 1 else ["Zoe Ray"]
        rows = "".join(f"<tr><td>{it}<td><a href='/open?who={it}'>Open</a>" for it in names)
        turner = "<a href=?p=2>Next</a>" if at == 1 else "<a href=?p=1>Previous</a>"
        other = (
            "<aside><table><tr><th>Team<th>Size<tr><td>Sales<td>3<tr><td>Yard<td>2</table></aside>"
        )
        return (
            f"<div><table><tr><th>Name<th>Action{rows}</table>Page {at} of 2 {turner}</div>{other}"
        )

    web.routes |= {"/": draw, "/open": "Open"}
    engine.result(
        [step("navigation", url=web.url, actions=[click({"words": "Open", "row": "Kim"})])]
    )
    assert [it.query for it in web.at("/open")] == [{"who": "Kim Lee"}]


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize("second", ["<tr><td>Cy<td>Hello<td><a href=/cy>Edit</a>", ""])
def test_row_that_is_passed_over_is_come_back_to_in_a_pager_from_nought(engine, web, second):
    first = """<tr><td>Ann<td>About order 41<td><a href=/ann>Edit</a>
      <tr><td>Bob<td>Thanks<td><a href=/bob>Edit</a><tr><td>Di<td>Yes<td><a href=/di>Edit</a>"""

    def page(request):
        at = int(request.query.get("page", 0))
        rows, arrow = [first, second][at], ["»", "«"][at]
        pager = f"<div class=pager>Page {at} of 1 <a href=?page={1 - at}>{arrow}</a></div>"
        return pager + f"<table><tr><th>Who<th>Text<th>{rows}</table>" * bool(rows)

    web.routes |= {"/": page, "/ann": "Ann"}
    action = {"do": "click", "target": {"words": "Edit", "row": "order 41"}}
    engine.result([step("navigation", url=web.url, actions=[action])])
    assert len(web.at("/ann")) == 1


def test_box_for_the_pages_number_shows_that_there_is_more_without_any_arrow(engine, web):
    pager = "<div class=pager><div><input value=1 size=2> <span>of 3</span></div></div>"
    run = read(engine, web, f"{table_at(1)}</table>{pager}", pages="all")
    assert "Only 10 rows could be read" in run.failure_reason


def test_button_that_may_be_switched_off_is_not(engine, web):
    def draw(at):
        on = button(at + 1, "Next").replace("<button", "<button class=disabled-interactive")
        return f"{table_at(at)}</table>{on}"

    assert len(numbers_read(engine, web, draw)[0]) == 23


def test_last_page_may_state_the_size_of_a_full_one(engine, web):
    def draw(at):
        return f"{table_at(at)}</table><p>Showing 10 of 23</p>{link(at + 1, 'Next')}"

    assert numbers_read(engine, web, draw) == ([str(n) for n in range(1, 24)], [])


def test_pager_that_marks_neither_the_open_page_nor_its_end(engine, web):
    def draw(at):
        numbers = " ".join(link(n, n) for n in (1, 2, 3))
        onwards = link(at + 1, "Next") or "<a href=#>Next</a>"
        return f"{table_at(at)}</table><div class=pager>{numbers} {onwards}</div>"

    assert numbers_read(engine, web, draw) == ([str(n) for n in range(1, 24)], [])


def test_row_on_two_pages_is_a_warning_also_with_no_stated_size(engine, web):
    def draw(at):
        again = f"<tr><td>{at * 10 + 1}<td>Firm {at * 10 + 1}" * (at < 3)
        return f"{table_at(at)}{again}</table>{link(at + 1, 'Next')}"

    assert "a row on two pages" in str(numbers_read(engine, web, draw)[1])
