import pytest

from blocks.errors import BlockError
from blocks.services.documents.base import Options
from blocks.services.documents.fields import Place, find_all
from blocks.services.documents.reader import read
from tests.blocks.documents import form, lines_at, pages, pdf
from tests.blocks.one import failure_of, result_of, stored

COLUMNS = (72, 300, 380, 460)
HEADINGS = ("Item", "Qty", "Price", "Total")
ITEMS = [("Paper", "5", "49.00", "245.00"), ("Toner", "5", "151.00", "755.00")]
BILL = [
    (72, 780, "Invoice # INV-1042 Issued on 3. März 2026"),
    *lines_at(750, (72, 200), ("Customer", "Acme Ltd"), ("Order", "77")),
    *lines_at(690, (72, 200, 330), ("Account", "Due date", "Terms"), ("A-9", "02/04/2026", "Net")),
    *lines_at(600, COLUMNS, HEADINGS, *ITEMS),
    *lines_at(530, (380, 460), ("Subtotal", "£1,000.00"), ("VAT 20%", "£200.00")),
    *lines_at(494, (380, 460), ("Total", "£1,200.00")),
]


def found(content, **place):
    document = read(content, "a", Options(as_text=True))
    return find_all(document.pages, {"it": Place(**place)}, "a")["it"]


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize(
    ("place", "value"),
    [
        ({"after": "Total"}, "£1,200.00"),
        ({"after": "Total", "type": "amount"}, "1200.00"),
        ({"after": "VAT", "type": "amount"}, "200.00"),
        ({"after": "Invoice #"}, "INV-1042"),
        ({"after": "Issued on", "type": "date"}, "2026-03-03"),
        ({"after": "Customer"}, "Acme Ltd"),
        ({"after": "Account"}, "A-9"),
        ({"after": "Due date"}, "02/04/2026"),
        ({"after": "Price", "if_several": "first"}, "49.00"),
        ({"after": "Customer", "type": "date", "required": False}, None),
    ],
)
def test_a_value_is_the_one_that_a_reader_would_take(place, value, turned):
    assert found(pdf(*reversed(BILL), turned=turned), **place) == value


def test_places_that_fit_equally_fail_unless_they_agree():
    with pytest.raises(BlockError, match=r'fit "it" equally: "49.00", "151.00"'):
        found(pdf(*BILL), after="Price")
    twice = b"Total: 10.00\nTotal: 12.00\nRef: A1\nRef: A1"
    with pytest.raises(BlockError, match="if_several"):
        found(twice, after="Total")
    assert found(twice, after="Total", if_several="last") == "12.00"
    assert found(twice, after="Ref") == "A1"


def test_the_workflow_settles_a_date_that_reads_two_ways(engine):
    fields = {"due": {"after": "Due date", "type": "date"}}
    reading = {"file_url": stored("a.pdf", pdf(*BILL)), "fields": fields}
    assert 'set "Day comes first"' in failure_of(engine, "file_url_parser", **reading)
    flow = [{"block_type": "file_url_parser", "label": "it", **reading}]
    assert engine.result(flow, day_first=True) == {"due": "2026-04-02"}
    assert engine.result(flow, day_first=False) == {"due": "2026-02-04"}


def test_a_form_gives_what_is_filled_in_and_nothing_for_an_empty_field():
    content = form(Name="Zoë Smith", Centre="", Amount="84.20", Urgent=True)
    assert found(content, after="Name") == "Zoë Smith"
    assert found(content, after="Centre", required=False) is None
    text = read(content, "a", Options()).content
    assert text == "Name Zoë Smith\nCentre\nAmount 84.20\nUrgent [x]"


def test_text_keeps_a_tables_rows_together_and_columns_of_prose_apart():
    by_column = sorted(lines_at(600, COLUMNS, HEADINGS, *ITEMS), key=lambda it: it[0])
    text = read(pdf(*by_column), "a", Options()).content
    assert text.splitlines() == [" ".join(row) for row in (HEADINGS, *ITEMS)]
    prose = lines_at(600, (72,), ["We came by"], ["the river."])
    prose += lines_at(600, (300,), ["They went by"], ["the road."])
    assert read(pdf(*prose), "a", Options()).content.startswith("We came by\nthe river.")


@pytest.mark.parametrize("headings_again", [[HEADINGS], []])
def test_a_table_is_read_over_pages_with_its_wrapped_and_empty_cells(engine, headings_again):
    first = pdf(
        *lines_at(600, COLUMNS, HEADINGS, *ITEMS), (72, 552, "in black"), (300, 40, "Page 1")
    )
    rest = [("Ink", "1", "9.00", "9.00"), ("Post", "", "", "4.00"), ("Total", "", "", "1,013.00")]
    file = stored("a.pdf", pages(first, pdf(*lines_at(780, COLUMNS, *headings_again, *rest))))
    rows = [ITEMS[0], ("Toner in black", *ITEMS[1][1:]), *rest[:2]]
    expected = [dict(zip(HEADINGS, row, strict=True)) for row in rows]
    assert result_of(engine, "file_url_parser", file_url=file, table=True) == expected


def test_of_several_tables_the_headings_choose_one(engine):
    file = stored("a.pdf", pdf(*BILL))
    assert "tables that fit" in failure_of(engine, "pdf_parser", file_url=file, table=True)
    rows = result_of(engine, "pdf_parser", file_url=file, columns=["qty"])
    assert [row["Item"] for row in rows] == ["Paper", "Toner"]
    assert "No table with the columns Cost" in failure_of(
        engine, "pdf_parser", file_url=file, columns="Cost"
    )
