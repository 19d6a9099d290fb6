from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blocks.catalog.data.summarize import Summarize
from blocks.language.numbers import format_number
from tests.blocks.one import block, failure_of, result_of

INVOICES = [
    {"Nr": "000417", "Who": "Alder", "Sum": "1.234,50 €", "Due": "31.01.2026", "State": "Open"},
    {"Nr": "417", "Who": "Birch", "Sum": "99,90 €", "Due": "01.02.2026", "State": "Paid"},
    {"Nr": "000418", "Who": "alder ", "Sum": "0,10 €", "Due": "15.12.2025", "State": "open"},
    {"Nr": "000419", "Who": "Cedar", "Sum": "", "Due": "", "State": "Open"},
]


def rule(field, op, value=None):
    return {"field": field, "op": op, "value": value}


@pytest.mark.parametrize(
    ("fields", "numbers"),
    [
        ({"where": [rule("State", "equals", "Open")]}, "000417 000418 000419"),
        ({"where": [rule("Nr", "equals", "417")]}, "417"),
        ({"where": [rule("Sum", "greater", 100)]}, "000417"),
        ({"where": [rule("Due", "less", "2026-02-01")], "day_first": True}, "000417 000418"),
        (
            {"where": [rule("Sum", "empty"), rule("Who", "contains", "irc")], "match": "any"},
            "417 000419",
        ),
        ({"sort_by": "Sum"}, "000418 417 000417 000419"),
        ({"sort_by": "-Due", "limit": 2}, "417 000417"),
        ({"sort_by": ["Who", "Sum"]}, "000418 000417 417 000419"),
        ({"unique_by": "Who"}, "000417 417 000419"),
        ({"unique_by": "Nr"}, "000417 417 000418 000419"),
    ],
)
def test_rows_are_filtered_and_sorted_as_amounts_dates_and_identifiers(engine, fields, numbers):
    rows = result_of(engine, "filter_list", items=INVOICES, **fields)
    assert [row["Nr"] for row in rows] == numbers.split()


@pytest.mark.parametrize("op", ["equals", "contains", "starts_with"])
def test_a_rule_takes_any_space_for_a_typed_one(engine, op):
    rows = [{"Who": f"Alder{space}Ltd"} for space in ("\xa0", "  ", "\n", "")]
    where = [rule("Who", op, "Alder Ltd")]
    assert result_of(engine, "filter_list", items=rows, where=where) == rows[:3]


def test_a_loops_results_are_joined_and_given_new_columns(engine):
    items = [[{"a": {"b": 1}, "c": 2}], None, [[{"a": {"b": 3}}]]]
    rows = result_of(
        engine, "filter_list", items=items, flatten=True, columns={"C": "c", "B": "a.b"}
    )
    assert [list(row.items()) for row in rows] == [[("C", 2), ("B", 1)], [("C", None), ("B", 3)]]


def test_plain_values_are_filtered_and_sorted(engine):
    fields = {"items": ["10", "9", "1"], "where": [rule(None, "greater", 2)], "sort_by": "_"}
    assert result_of(engine, "filter_list", **fields) == ["9", "10"]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"items": "text"}, "must be a list, but it is text"),
        ({"where": [rule("Stat", "empty")]}, 'Did you mean "State"?'),
        ({"where": [rule("Who", "greater", 1)]}, 'Row 1: The rule on "Who"'),
        ({"items": [{"n": "1.234"}, {"n": "2"}], "sort_by": "n"}, "Set this block's decimal"),
        ({"items": [{"d": "01/02/2026"}], "sort_by": "d"}, "Set this block's day_first"),
    ],
)
def test_a_list_that_cannot_be_filtered_says_why(engine, fields, words):
    assert words in failure_of(engine, "filter_list", **{"items": INVOICES} | fields)


def test_totals_are_exact_for_the_list_and_by_group(engine):
    totals = {op: {"op": op, "field": "Sum"} for op in ("sum", "count", "min", "max", "average")}
    totals |= {"rows": {"op": "count"}, "last": {"op": "max", "field": "Due"}}
    assert result_of(engine, "summarize", items=INVOICES, totals=totals) == {
        "sum": "1334.50",
        "count": 3,
        "min": "0.10",
        "max": "1234.50",
        "average": "444.833333",
        "rows": 4,
        "last": "2026-02-01",
    }
    fields = {"items": INVOICES, "group_by": "Who", "totals": {"owed": {"field": "Sum"}}}
    assert result_of(engine, "summarize", **fields) == [
        {"Who": "Alder", "owed": "1234.60"},
        {"Who": "Birch", "owed": "99.90"},
        {"Who": "Cedar", "owed": "0"},
    ]


def test_an_empty_list_sums_to_zero(engine):
    totals = {"sum": {"field": "x"}, "mean": {"op": "average", "field": "x"}}
    assert result_of(engine, "summarize", items=[], totals=totals) == {"sum": "0", "mean": None}


def test_other_cells_of_a_column_settle_an_amount(engine):
    assert result_of(engine, "summarize", items=["1.234", "0,50"], totals={"n": {}}) == {
        "n": "1234.50"
    }


@pytest.mark.parametrize(
    ("cells", "words"),
    [(["1", "n/a"], 'Row 2, "x": "n/a" is not a number'), (["$1", "2 €"], "mixes $ and €")],
)
def test_what_cannot_be_added_up_is_refused(engine, cells, words):
    fields = {"items": [{"x": cell} for cell in cells], "totals": {"sum": {"field": "x"}}}
    assert words in failure_of(engine, "summarize", **fields)


@settings(max_examples=50)
@given(st.lists(st.integers(-(10**30), 10**30), max_size=20), st.sampled_from(".,"))
def test_a_sum_of_written_amounts_is_the_sum_of_their_cents(cents, mark):
    items = [format_number(Decimal(f"{amount}e-2"), decimal=mark) for amount in cents]
    adding = Summarize(block_type="summarize", label="it", items=items, totals={"sum": {}})
    assert adding._by_group(items) == [{"sum": Decimal(f"{sum(cents)}e-2")}]


def test_two_lists_are_matched_with_a_tolerance(engine):
    paid = [
        {"Ref": "000417", "Paid": 1234.49},
        {"Ref": 417, "Paid": "90.00"},
        {"Ref": "418", "Paid": "0.10"},
    ]
    fields = {"on": {"Nr": "Ref"}, "compare": {"Sum": "Paid"}, "tolerance": 0.01}
    run = engine.run([block("match_rows", items=INVOICES, against=paid, **fields)])
    difference = {"field": "Sum", "value": "99,90 €", "against": "90.00"}
    assert run.result == {
        "matched": INVOICES[:1],
        "different": [INVOICES[1] | {"differences": [difference]}],
        "missing": INVOICES[2:],
    }
    assert run.output["it_output"]["extra"] == paid[2:]


def test_one_payment_settles_only_the_invoice_that_it_fits(engine):
    bills = [
        {"id": "a", "sum": 1},
        {"id": "a", "sum": 2},
        {"id": "a", "sum": 2},
        {"id": "", "sum": 3},
    ]
    paid = [bills[1], bills[3]]
    result = result_of(engine, "match_rows", items=bills, against=paid, on="id", compare=["sum"])
    assert result == {"matched": [bills[1]], "different": [], "missing": [bills[0], *bills[2:]]}


@pytest.mark.parametrize(
    ("other", "agrees"), [("$1,200.00", True), ("1200", True), ("1,200.00 EUR", False)]
)
def test_amounts_in_two_currencies_do_not_agree(engine, other, agrees):
    ours, theirs = [{"No": "A", "Sum": "1,200.00 USD"}], [{"No": "A", "Sum": other}]
    paired = result_of(engine, "match_rows", items=ours, against=theirs, on="No", compare="Sum")
    kept = result_of(engine, "filter_list", items=ours, where=[{"field": "Sum", "value": other}])
    assert bool(paired["matched"]) == bool(kept) == agrees


@pytest.mark.parametrize("op", ["equals", "not_equals", "starts_with"])
def test_a_rule_whose_column_was_forgotten_says_so(engine, op):
    rows = [{"Number": 1, "Status": "Paid"}, {"Number": 2, "Status": "Open"}]
    where = [{"op": op, "value": "open"}]
    assert 'such as "Status"' in failure_of(engine, "filter_list", items=rows, where=where)


def test_a_rule_on_the_whole_row_sees_all_of_it_beside_a_rule_on_a_column(engine):
    rows = [{"Number": 1, "Status": "Paid"}, {"Number": 2, "Status": "Open"}]
    where = [{"field": "Number", "op": "not_empty"}, {"op": "contains", "value": "open"}]
    assert result_of(engine, "filter_list", items=rows, where=where) == rows[1:]
