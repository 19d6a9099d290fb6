"""Each value of a card goes to its own column, whatever the other cards have or lack."""

import pytest

from tests.browser.test_tables import read

pytestmark = pytest.mark.slow

NAMES = ["Ann Lee", "Bob Ray", "Cy Young", "Di Moss"]
BADGE = "<span style='background: pink; padding: 2px'>Late</span> "
MAIL = "<p>{n}@example.org</p>"


def cards(card, odd="", even="", names=NAMES):
    """Every second card has `odd` in place of {some}."""
    made = [
        card.replace("{some}", odd if n % 2 else even).format(n=n, name=name)
        for n, name in enumerate(names)
    ]
    return (
        "<meta charset=utf-8><div>" + "".join(f"<div class=c>{it}</div>" for it in made) + "</div>"
    )


@pytest.mark.parametrize(
    ("page", "column", "values"),
    [
        (
            cards(
                "<p style='display: flex'>{some}<span>{name}</span> <span>{n}.50</span></p>", BADGE
            ),
            "Title",
            NAMES[:2],
        ),
        (
            cards("<h3>{name}</h3>{some}" + MAIL, "<p>+49 30 55{n}</p>"),
            "Email",
            ["0@example.org", "1@example.org"],
        ),
        (
            cards(
                "<h3>{name}</h3>{some}<p><i class=pin></i> Oslo</p>",
                "<p><i class=user></i> Zed</p>",
            ),
            "Text 2",
            ["Oslo", "Oslo"],
        ),
        (
            cards("<h3>{name}</h3><p>{some}<span>{n}.50</span></p>", "<s>9.99</s> "),
            "Amount",
            ["0.50", "1.50"],
        ),
        (
            cards(
                "<h3>{name}</h3><p>{some}<span class=n>€{n}.50</span></p>", "<span class=s>-</span>"
            ),
            "Amount",
            ["€0.50", "-€1.50"],
        ),
        (
            cards("<p>{some}</p>" + MAIL, "<a href=/{n}>{name}</a>", "<b>{name}</b>"),
            "Title",
            NAMES[:2],
        ),
        (
            cards("<h3 title='{name}, Oslo'>{name}…</h3>" + MAIL),
            "Title",
            ["Ann Lee, Oslo", "Bob Ray, Oslo"],
        ),
        (
            cards(
                "<h3>{name}</h3><label><input type=checkbox {some}> Active</label>" + MAIL,
                "checked",
            ),
            "Active",
            ["false", "true"],
        ),
        (cards("<h3>{name}</h3><label>Qty <input value={n}></label>" + MAIL), "Qty", ["0", "1"]),
        (
            cards(
                "<i title={some} style='padding: 5px'></i><h3>{name}</h3>" + MAIL, "Paid", "Open"
            ),
            "Icon",
            ["Open", "Paid"],
        ),
        (
            cards("<h3>{name}</h3><div><p>1{n}<p>Orders</div><div><p>2{n}<p>Returns</div>"),
            "Orders",
            ["10", "11"],
        ),
    ],
    ids=[
        "badge first",
        "line between",
        "icons",
        "struck out",
        "sign apart",
        "link or not",
        "cut short",
        "switch",
        "field",
        "named icon",
        "caption last",
    ],
)
def test_value_is_under_its_own_column(engine, web, page, column, values):
    run = read(engine, web, page)
    assert ([row[column] for row in run.result[:2]], run.warnings) == (values, []), run.result


def test_lines_that_nothing_tells_apart_are_a_warning(engine, web):
    page = cards("<h3>{name}</h3>{some}<p>{name} Town</p>", "<p>{name} Road</p>")
    assert "nothing shows which" in str(read(engine, web, page).warnings)


def test_page_on_which_no_card_has_a_value_keeps_the_columns(engine, web):
    card = "<h3>{name}</h3>{some}" + MAIL
    phone = "<p>+49 30 55{n}</p>"
    web.routes["/2"] = cards(card, names=["Ed Fox", "Flo Ng", "Gus Orr"]) + "<a href=/3>Next</a>"
    web.routes["/3"] = cards(card, phone, phone, names=["Hal Roy", "Ida Sun"])
    rows = read(engine, web, cards(card, phone) + "<a href=/2>Next</a>", pages="all").result
    assert ["@" in row["Email"] for row in rows] == [True] * 9
    assert [row["Text"][-1:] for row in rows] == ["", "1", "", "3", "", "", "", "0", "1"]


def test_last_line_with_a_single_card(engine, web):
    card = "<div class=column><div class=card><h3>{}</h3><p>Oslo</p></div></div>".format
    lines = [NAMES[:3], NAMES[3:]]
    page = "".join(f"<div style='display: flex'>{''.join(map(card, it))}</div>" for it in lines)
    assert [row["Title"] for row in read(engine, web, f"<div>{page}</div>").result] == NAMES


HALVES = (
    "<div class=line style='display: flex'><p style='flex: 1'>{}</p><p style='flex: 1'>{}</p></div>"
)


def test_last_line_of_a_card_is_no_heading_for_the_next(engine, web):
    card = HALVES.format("<b>{name}</b>", "Desk {n}") + HALVES.format("By Zed", "Details")
    assert [row["Title"] for row in read(engine, web, cards(card)).result] == NAMES


def test_page_in_two_columns_is_no_grid(engine, web):
    line = "<div style='display: flex'><div style='flex: 3'>{}</div><div style='flex: 1'>{}</div></div>"
    listed = cards("<h3>{name}</h3><p>Desk {n}</p>")
    lines = [("<b>All people</b>", "<b>Help</b>"), ("4 people", "Tags"), (listed, "None")]
    page = "<div>" + "".join(line.format(*it) for it in lines) + "</div>"
    assert [row["Title"] for row in read(engine, web, page).result] == NAMES


def test_cards_with_only_a_title(engine, web):
    page = cards("<a href='/people/{name}'><h2>{name}</h2></a>")
    assert read(engine, web, page).result == [{"Title": it} for it in NAMES]


def test_loose_words_before_a_value_are_its_caption(engine, web):
    page = cards("<p>Joined on <span class=day>4 May 2026</span></p><h3>{name}</h3>")
    assert read(engine, web, page).result[0] == {"Joined on": "4 May 2026", "Title": NAMES[0]}
