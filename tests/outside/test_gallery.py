"""Clerical jobs on pages built with real widget libraries, checked against the widgets' own state.

The pages are in `gallery/pages`. A job uses only the words that a person sees there.
"""

import pytest

from blocks.language.dates import to_date
from blocks.language.values import to_text
from blocks.services.browser.values import is_same
from tests.browser.portal import click, fill, step
from tests.outside.libraries import FIELDS, form_jobs, invoices, jobs, told

pytestmark = pytest.mark.outside


@pytest.mark.parametrize(("library", "listing"), jobs(of_forms=False))
def test_all_300_rows_are_read(engine, gallery, listing):
    block = step("extraction", url=f"{gallery.url}/?{listing}", table=True, pages="all")
    rows = engine.result([block])
    if listing == "cards":
        rows = [{"Number": row.pop("Title"), **row} for row in rows]
    for row in rows:
        assert row.pop("Open" if listing == "cards" else "Action") == "Open", "WRONG"
    assert rows == list(invoices(is_wide=listing == "wide")), "WRONG"


@pytest.mark.parametrize(("library", "listing"), jobs(of_forms=False))
def test_row_250_is_opened(engine, gallery, listing):
    actions = [click({"words": "Open", "row": "INV-1250"})]
    engine.result([step("action", url=f"{gallery.url}/?{listing}", actions=actions)])
    assert told(gallery) == [{"opened": 249}], "WRONG"


@pytest.mark.parametrize(("library", "field"), jobs(of_forms=True))
def test_field_is_set_and_read_back(engine, gallery, field):
    action, wanted = FIELDS[field]
    file = step("write_file", "file", filename="receipt.txt", content="Paid")
    form = step("navigation", url=f"{gallery.url}/?form", actions=[action, click("Save")])
    reading = step("extraction", fields={field: action["target"]})
    read = engine.result([file, form] if field == "receipt" else [file, form, reading])
    assert [state.get(field) for state in told(gallery)] == [wanted], "WRONG"
    if field == "due":  # Each writes it in its own way.
        assert wanted in [str(to_date(read[field], day_first=it)) for it in (True, False)]
    elif field != "receipt":
        assert is_same(to_text(wanted), read[field]), read


@pytest.mark.parametrize(("library", "field"), form_jobs("due"))
def test_date_is_set_in_the_past_and_then_changed(engine, gallery, field):
    days = ["2024-11-20", "2025-02-03"]
    actions = [it for day in days for it in (fill("Due date", day), click("Save"))]
    engine.result([step("navigation", url=f"{gallery.url}/?form", actions=actions)])
    assert [state.get(field) for state in told(gallery)] == days, "WRONG"
