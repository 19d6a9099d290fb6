"""Which column a recorded value follows."""

import pytest

from blocks.services.browser.live.following import followed, row_of
from blocks.services.browser.live.steps import Done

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
