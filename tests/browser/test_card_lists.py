"""Lists of cards, among things that look like them."""

import pytest

from tests.browser.portal import click, step
from tests.browser.test_tables import read

pytestmark = pytest.mark.slow

NAMES = ["Ann Lee", "Bob Ray", "Cy Young", "Di Moss"]
CARD = "<div class=card><h3>{name}</h3><p>Desk {n}</p></div>"
FIGURE = "<div class=figure><span>{}</span><span>{}</span></div>"
SIDE_BAR = "".join(f"<li><a href=/?tag={n}>Tag {n}</a> <span>{n}</span>" for n in range(12))
TILES = "".join(
    f"<div><h2>{n}4</h2><p>{it}</div>" for n, it in enumerate("Open Late Paid Lost New".split())
)
BAR = "<div class=card style='position: sticky; top: 0'><h3>Waiting</h3><p>4 people</p></div>"
LISTS = {
    "terms": ("<dl>{}</dl>", "<dt><a href=/{n}>{name}</a><dd>Desk {n}"),
    "headings": ("<div>{}</div>", "<h3>{name}</h3><p>Desk {n}</p><p>Floor {n}</p>"),
    "links over lines": (
        "<div>{}</div>",
        "<div class=a><a href=/{n}>{name}</a></div><div>Desk {n}</div>",
    ),
    "one line of links": (
        "<div>{}</div>",
        "<a href=/{n}><div style='display: inline-block; width: 150px'><h3>{name}</h3>"
        "<p><b>Desk {n}</b> <i>west</i><p><b>{n}</b> <i>calls</i></div></a>",
    ),
    "with figures": (
        "<div>{}</div>",
        f"<div><h3>{{name}}, Desk {{n}}</h3>{FIGURE.format('1{n}', 'open')}{FIGURE.format('2{n}', 'closed')}</div>",
    ),
    "with tables": (
        "<div>{}</div>",
        "<div><h3>{name}</h3><table><tr><th>Seat<td>Desk {n}<tr><th>Phone<td>55{n}</table></div>",
    ),
    "under a bar": (f"<div>{BAR}{{}}</div>", CARD),
    "before a button": ("<div>{}<div class=card><button>Add a person</button></div></div>", CARD),
    "under figures": (f"<div style='display: flex; gap: 99px'>{TILES}</div><div>{{}}</div>", CARD),
    "beside a side bar": (
        f"<div style='display: flex'><ul style='width: 200px'>{SIDE_BAR}</ul><div style='flex: 1'>{{}}</div></div>",
        CARD,
    ),
}


def assert_all_are_read(engine, web):
    rows = [
        " ".join(row.values())
        for row in engine.result([step("extraction", url=web.url, table=True)])
    ]
    assert len(rows) == len(NAMES), rows
    for n, (name, row) in enumerate(zip(NAMES, rows, strict=True)):
        assert name in row
        assert f"Desk {n}" in row


@pytest.mark.parametrize("kind", LISTS)
def test_each_card_is_one_row_with_its_values(engine, web, kind):
    page, card = LISTS[kind]
    web.routes["/"] = page.format("".join(card.format(n=n, name=it) for n, it in enumerate(NAMES)))
    assert_all_are_read(engine, web)


def test_card_with_another_tag_is_not_left_out(engine, web):
    first, *rest = (CARD.format(n=n, name=it) for n, it in enumerate(NAMES))
    web.routes["/"] = f"<div>{first.replace('div', 'section')}{''.join(rest)}</div>"
    assert_all_are_read(engine, web)


def test_heading_means_the_list_under_it_and_not_one_in_the_next_column(engine, web):
    items = "<ul><li><b>{0} 1</b> <i>May</i><li><b>{0} 2</b> <i>June</i></ul>".format
    web.routes["/"] = f"""<div style="display: flex"><div style="flex: 2"><h3>History</h3>
      <p style="height: 90px"></p>{items("Version")}</div>
      <div style="flex: 1"><h3>Tips</h3>{items("Tip")}</div></div>"""
    rows = engine.result([step("extraction", url=web.url, table="History")])
    assert [row["Title"] for row in rows] == ["Version 1", "Version 2"]


def test_cards_that_are_drawn_as_the_window_scrolls(engine, web):
    web.routes["/"] = """<!doctype html><div style="position: relative">
      <div id=list style="position: relative; overflow: hidden; height: 6000px"></div>
      <div style="position: absolute; inset: 0; overflow: auto; visibility: hidden">
        <div style="width: 200%; height: 200%"></div></div></div><script>
      (onscroll = () => list.innerHTML = [...Array(60).keys()]
        .filter((n) => Math.abs(n * 100 - scrollY - 400) < 700)
        .map((n) => `<div style="position: absolute; top: ${n * 100}px; height: 100px">
          <h3>Part ${n}</h3><p>In stock: ${n}</p></div>`).join(''))()</script>"""
    rows = engine.result([step("extraction", url=web.url, table=True, pages="all")])
    assert [row["Title"] for row in rows] == [f"Part {n}" for n in range(60)]


def test_lines_of_a_card_are_no_cards_though_they_are_of_one_kind(engine, web):
    card = """<div class=card><div class=line><b>{0}</b> <i>Desk</i></div>
      <div class=line><span class=a>Tag of {0}</span> <span class=b>new</span></div></div>"""
    web.routes["/"] = f"<div>{''.join(map(card.format, NAMES))}</div>"
    assert [
        row["Title"] for row in engine.result([step("extraction", url=web.url, table=True)])
    ] == NAMES


def test_drawer_that_has_slid_off_the_screen_is_no_list(engine, web):
    steps = "<div style='display: flex'><b style='flex: 1'>{0}.</b><p style='flex: 1'>Tap {0}</div>"
    drawer = f"""<div style="position: fixed; top: 100%; width: 100%"><div style='display: flex'>
      <b style='flex: 1'>Step</b><b style='flex: 1'>Help</b></div>{"".join(map(steps.format, range(6)))}</div>"""
    cards = "".join(CARD.format(name=name, n=n) for n, name in enumerate(NAMES))
    web.routes["/"] = f"<!doctype html><div>{cards}</div>{drawer}"
    rows = engine.result([step("extraction", url=web.url, table=True)])
    assert [row["Title"] for row in rows] == NAMES


def test_cards_in_groups_carry_their_groups_heading(engine, web):
    days = {"Monday": NAMES[:1], "Tuesday": NAMES[1:]}
    payment = "<li><b>{}</b> <span>7.50</span>".format
    page = "".join(
        f"<section><h3>{day}</h3><ul>{''.join(map(payment, names))}</ul></section>"
        for day, names in days.items()
    )
    assert read(engine, web, page).result == [
        {"Title": name, "Amount": "7.50", "Group": day} for day in days for name in days[day]
    ]


def read_groups(engine, web, sizes, tag="section", **fields):
    """`sizes` has the size of each group on each page. Gives the run and the true rows."""
    truth = []
    for number, groups in enumerate(sizes, 1):
        page = ""
        for day, size in enumerate(groups):
            heading = f"Day {number}{day}"
            shops = [f"Shop {number}-{day}-{n}" for n in range(size)]
            items = "".join(f"<li><b>{it}</b> <span>7.50</span>" for it in shops)
            page += f"<{tag}><h3>{heading}</h3><ul>{items}</ul></{tag}>"
            truth += [{"Title": it, "Amount": "7.50", "Group": heading} for it in shops]
        link = f"<a href=/{number + 1}>Next</a>" if number < len(sizes) else ""
        web.routes[f"/{number}"] = f"<h1>Payments</h1><div>{page}</div>{link}"
    block = step("extraction", url=f"{web.url}/1", table=True, pages="all", **fields)
    return engine.run([block]), truth


@pytest.mark.parametrize("tag", ["section", "div"])
def test_later_pages_may_have_one_group_or_one_card_in_each(engine, web, tag):
    run, truth = read_groups(engine, web, [[2, 3], [5], [1, 1], [1]], tag)
    assert run.result == truth


@pytest.mark.parametrize("sizes", [[[5], [2, 3]], [[1]], [[1, 1, 1]]])
def test_few_groups_are_read_when_the_columns_ask_for_them(engine, web, sizes):
    run, truth = read_groups(engine, web, sizes, columns=["Title", "Group"])
    assert run.result == truth


def test_groups_that_only_a_later_page_shows_fail_clearly(engine, web):
    run, _ = read_groups(engine, web, [[5], [2, 3]])
    assert 'Add "Group" to the columns' in run.failure_reason


def test_cards_own_group_is_not_their_lists_heading(engine, web):
    items = "".join(f"<li><b>{it}</b> <span>Group: {it[:2]}</span>" for it in NAMES)
    page = f"<div><section><h3>People</h3><ul>{items}</ul></section></div>"
    rows = read(engine, web, page, columns=["Group"]).result
    assert rows == [{"Title": it, "Group": it[:2]} for it in NAMES]


def test_headings_that_are_built_like_the_cards_name_their_values(engine, web):
    def line(weight, *cells):
        style = f"display: flex; justify-content: space-between; font-weight: {weight}"
        return f"<div style='{style}'>{''.join(f'<span>{it}</span>' for it in cells)}</div>"

    rows = [{"Name": it * (n + 1), "City": "Oslo", "Calls": f"{n}"} for n, it in enumerate(NAMES)]
    page = line("bold", *rows[0]) + "".join(line("normal", *it.values()) for it in rows)
    assert read(engine, web, f"<div>{page}</div>").result == rows


@pytest.mark.parametrize("names", [NAMES[:3], [*NAMES, "Ed Park"]])
def test_link_to_the_whole_list_is_no_card_but_a_warning(engine, web, names):
    item = "<li><a href=/{0}>{0}</a> <span>Oslo</span>".format
    page = f"<ul>{''.join(map(item, [*names, 'View all people']))}</ul>"
    run = read(engine, web, page, pages="all")
    assert [row["Title"] for row in run.result] == names
    assert "may lead to more" in str(run.warnings)


def test_web_servers_index_of_a_folder(engine, web):
    page = """<pre><a href=../>../</a>
<a href="May%202027/">May 2027/</a>     02-May-2027 10:00       -
<a href="a%20long%20name.pdf">a long n..&gt;</a>   03-May-2027 11:30     512
</pre>"""
    assert read(engine, web, page).result == [
        {"Name": "May 2027/", "Last modified": "02-May-2027 10:00", "Size": "-"},
        {"Name": "a long name.pdf", "Last modified": "03-May-2027 11:30", "Size": "512"},
    ]


@pytest.mark.parametrize(
    "group",
    [
        "<div><h3>{day}</h3><span>99.00</span></div>{items}",
        "<h3>{day}</h3>{items}<p>Total: 99.00</p>",
        "<h3>{day}</h3><p>Clerk: Zed</p><p>2027-01-04</p><div>{items}</div>",
    ],
)
def test_cards_that_each_hold_a_list_are_in_doubt_until_the_columns_say(engine, web, group):
    days = {"Monday": NAMES[:2], "Tuesday": NAMES, "Friday": NAMES[:1]}
    page = ""
    for day, names in days.items():
        items = "".join(f"<li><b>{it}</b> <span>7.50</span>" for it in names)
        page += f"<section>{group.format(day=day, items=f'<ul>{items}</ul>')}</section>"
    page = f"<div>{page}</div>"
    assert "a list of its own" in str(read(engine, web, page).warnings)
    assert read(engine, web, page, columns=["Group"]).result == [
        {"Title": name, "Amount": "7.50", "Group": day} for day in days for name in days[day]
    ]
    cards = read(engine, web, page, columns=["Title"])
    assert ([it["Title"] for it in cards.result], cards.warnings) == (list(days), [])


def test_card_is_found_on_a_later_page_whose_cards_have_fewer_values(engine, web):
    card = (
        "<div class=card><h3><a href=/open?n={0}>Person {0}</a></h3><p>Desk {0}</p>{1}</div>".format
    )
    first = "".join(card(n, f"<p>Phone: 55{n}</p>") for n in range(3))
    web.routes["/"] = f"<div>{first}</div><a href=/2>Next</a>"
    web.routes["/2"] = f"<div>{''.join(card(n, '') for n in range(3, 6))}</div>"
    web.routes["/open"] = "Opened"
    actions = [click({"words": "Person 4", "row": "Person 4"})]
    engine.result([step("navigation", url=web.url, actions=actions)])
    assert [it.query for it in web.at("/open")] == [{"n": "4"}]
