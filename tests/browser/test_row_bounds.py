"""A step in a row never takes the control of another record."""

import pytest

from tests.browser.portal import click
from tests.browser.test_captioned_values import UNSEEN
from tests.browser.test_meant_control import sent_by

MEANT, OTHER = "<a href=/meant>Pay</a>", "<a href=/other>Pay</a>"
LINE = "<div class=line><span>{}</span> {}</div>".format
HEAD = "<table><tr><th>Name<th>City<th>"
MONTHS = (
    "<ul><li><h3>March</h3>" + LINE("Ann", OTHER) + "{}<li><h3>April</h3>" + LINE("Cy", OTHER)
).format
SPANNED = f"{HEAD}<tr><td rowspan=2>Bob<td>Oslo<td>{OTHER}<tr><td>Rome<td>{MEANT}</table>"
FOUND = {
    "one of a group's lines": (MONTHS(LINE("Bob", MEANT)), {}),
    "in another row's unseen words": (
        f"{HEAD}<tr><td>Ann<td>Oslo<span {UNSEEN}>Bob</span><td>{OTHER}<tr><td>Bob (7)<td><td>{MEANT}",
        {},
    ),
    "between two breaks": (f"<p>Ann {OTHER}<br>Bob {MEANT}<br>Cy {OTHER}", {}),
    "under its term": (f"<dl><dt>Ann<dd>Oslo {OTHER}<dt>Bob<dd>Rome {MEANT}</dl>", {}),
    "second of its lines": (SPANNED, {"also": "Rome"}),
}
MISSED = {
    "its line has no button": (MONTHS(LINE("Bob", "<i>paid</i>")), {}),
    "only the search says it": (
        f"<article><p>No results for <b>Bob</b>. Similar:</p>{LINE('Ann', OTHER)}</article>",
        {},
    ),
    "half of a name": (
        f"{HEAD}<tr><td><span>Bob</span> <span>Li</span><td>Oslo<td>{OTHER}</table>",
        {"exact": True},
    ),
    "no button between its breaks": (f"<p>Ann {OTHER}<br>Bob<br>Cy {OTHER}", {}),
    "it has two lines": (SPANNED, {}),
}


@pytest.mark.parametrize(("page", "parts"), FOUND.values(), ids=FOUND)
def test_rows_own_control_is_taken(engine, web, page, parts):
    assert sent_by(engine, web, page, click({"words": "Pay", "row": "Bob"} | parts)) == [{}]


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize(("page", "parts"), MISSED.values(), ids=MISSED)
def test_no_other_control_stands_in(engine, web, page, parts):
    failure = sent_by(engine, web, page, click({"words": "Pay", "row": "Bob"} | parts))
    assert "Could not find" in failure or "equally" in failure


@pytest.mark.usefixtures("impatient")
def test_word_with_a_prefix_means_the_opposite(engine, web):
    assert "Could not find" in sent_by(engine, web, "<a href=/other>Un-pay</a>", click("Pay"))
