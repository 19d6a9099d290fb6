"""Which column a recorded value follows."""

import pytest

from blocks.language.evaluation import evaluate
from blocks.language.values import to_text
from blocks.services.browser.live.following import followed, is_order_open, row_of
from blocks.services.browser.live.notices import lasting_words
from blocks.services.browser.live.steps import Done
from builder.editor.recorded_values import action_of
from tests.browser.portal import step
from tests.language.test_expressions import scope_with

ROW = row_of({"Customer": "Iris Freight", "Land": "DE"})


@pytest.mark.parametrize(
    ("option", "column"),
    [
        ("C-0000000048: Iris Freight", "Customer"),
        ("Iris Freight (Hamburg)", "Customer"),
        ("Iris Freight Holdings", None),
        ("Nordwind (DE)", None),
    ],
)
def test_option_follows_the_column_for_which_a_run_would_choose_it(option, column):
    done = followed(Done(do="select", value=option, called="Customer:"), ROW)
    assert (done.column, done.is_fixed) == (column, column is None)


def test_option_follows_the_column_that_has_its_code():
    assert followed(Done(do="select", value="Germany", code="DE"), ROW).column == "Land"


@pytest.mark.parametrize(
    ("item", "typed", "written"),
    [
        ({"A": "Ada", "B": "Kim"}, "Kim, Ada", "{{ current_item.B }}, {{ current_item.A }}"),
        ({"A": "1001", "B": "Acme"}, "For Acme", "For {{ current_item.B }}"),
        ({"A": 12.5}, "12,50", "{{ current_item.A | replace('.', ',') }}"),
        ({"A": 84.5}, "84.50 EUR", "{{ current_item.A }} EUR"),
        ({"A": "12,50"}, "12,50", "{{ current_item.A }}"),
        ({"A": "2026-03-19"}, "3/19/2026", "{{ format_date(current_item.A, '%m/%d/%Y') }}"),
    ],
)
def test_typed_text_is_written_as_the_next_row_needs_it(item, typed, written):
    row = row_of(item)
    assert action_of(followed(Done(do="fill", value=typed), row), row)["value"] == written


@pytest.mark.parametrize(
    ("called", "typed", "date_format"),
    [("Month", "3", "%-m"), ("Due", "March", "%B"), ("At", "14:30", "%H:%M"), ("Copies", "3", "")],
)
def test_field_for_one_part_of_a_date_follows_that_part(called, typed, date_format):
    done = followed(
        Done(do="fill", value=typed, called=called), row_of({"Due": "2027-03-09 14:30"})
    )
    assert (done.date_format, done.is_fixed) == (date_format, not date_format)


def test_of_two_columns_with_one_value_the_unused_one_is_taken_as_a_guess():
    row, typed = row_of({"Qty": "250", "Received": "250"}), Done(do="fill", value="250")
    second = followed(typed, row, frozenset({"Qty"}))
    assert (second.column, second.is_guess) == ("Received", True)
    assert not followed(typed.model_copy(update={"called": "Received"}), row).is_guess


@pytest.mark.parametrize(("words", "column"), [("Large", "Size"), ("Open", None)])
def test_click_on_a_value_is_a_choice_that_follows_unless_it_is_a_command(words, column):
    click = Done(do="click", target={"words": words, "role": "button"})
    done = followed(click, row_of({"Size": "Large", "Status": "Open"}))
    assert (done.is_choice, done.column) == (True, column)


def test_date_with_equal_day_and_month_does_not_show_their_order():
    assert is_order_open(Done(do="fill", value="01/01/2026"), "2026-01-01")
    assert not is_order_open(Done(do="fill", value="02/01/2026"), "2026-01-02")


@pytest.mark.parametrize(("asked", "written"), [("%m.%d.%Y", "%m/%d/%Y"), ("", "%Y-%m-%d")])
def test_order_that_a_date_does_not_show_is_never_guessed(asked, written):
    typed = Done(do="fill", value="03/03/2027", asked_format=asked)
    assert followed(typed, row_of({"Due": "2027-03-03"})).date_format == written


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("1 product was changed successfully.", "changed successfully"),
        ("3 sales orders have been approved", "approved"),
        ("1 invoice sent", "sent"),
        ("12 saved", "saved"),
        ("Order 12 was saved", "was saved"),
    ],
)
def test_expected_words_hold_for_one_record_and_for_several(message, words):
    assert lasting_words(message, set()) == words


@pytest.mark.parametrize("cell", ["2027-03-18", "18/03/2027", "18 March 2027"])
def test_picked_day_follows_its_column_in_any_spelling(cell):
    done = followed(Done(do="fill", value="2027-03-18", is_picked_day=True), row_of({"Due": cell}))
    assert (done.column, done.date_format) == ("Due", "%Y-%m-%d")


@pytest.mark.parametrize(
    ("done", "cells", "typed"),
    [
        (
            Done(do="fill", value="2027-03-18", is_picked_day=True),
            ["03/04/2027", "2027-05-06", "", None],
            ["2027-04-03", "2027-05-06", "", ""],
        ),
        (
            Done(do="fill", value="120.50", is_amount=True),
            ["12,50", "1.234,5", "1,234.56", "", 0],
            ["12.50", "1234.5", "1234.56", "", "0"],
        ),
    ],
    ids=["day", "amount"],
)
def test_other_rows_are_entered_in_the_spelling_that_was_recorded(engine, done, cells, typed):
    row = row_of({"A": done.value})
    entry = step("evaluate", value=action_of(followed(done, row), row)["value"])
    loop = step("for_loop", loop_over=[{"A": it} for it in cells], loop_blocks=[entry])
    assert [to_text(it) for it in engine.result([loop], day_first=True)] == typed


@pytest.mark.parametrize(
    ("cell", "options"), [("tin ,zinc,", ["tin", "zinc"]), (None, []), (7, ["7"])]
)
def test_several_options_follow_the_cell_that_lists_them(cell, options):
    row = row_of({"Tags": "steel, brass"})
    written = action_of(followed(Done(do="select", value=["brass", "steel"]), row), row)["value"]
    assert evaluate(written, scope_with(current_item={"Tags": cell})) == options
