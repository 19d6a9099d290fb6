"""Lists of cards, among things that look like them."""

import pytest

from tests.browser.portal import step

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
