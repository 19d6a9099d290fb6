"""The gallery's jobs on a day when the data is not as it should be."""

import pytest

from tests.browser.portal import click, step
from tests.outside.libraries import FIELDS, form_jobs, jobs, told

pytestmark = pytest.mark.outside


def on_form(gallery, *actions):
    return step("navigation", url=f"{gallery.url}/?form", actions=list(actions))


@pytest.mark.parametrize(("library", "field"), form_jobs("customer", "payer"))
def test_option_that_is_missing_fails(engine, gallery, field):
    action = FIELDS[field][0] | {"value": "Customer 1730"}
    run = engine.run([on_form(gallery, action, click("Save"))])
    assert (run.status, told(gallery)) == ("failed", []), "WRONG"
    assert "Customer 1730" in run.failure_reason


@pytest.mark.parametrize(("library", "field"), form_jobs("approved"))
def test_switch_is_turned_on_and_off(engine, gallery, field):
    turns = [{"do": do, "target": "Approved"} for do in ("check", "check", "uncheck", "uncheck")]
    engine.result([on_form(gallery, *[it for turn in turns for it in (turn, click("Save"))])])
    assert [state[field] for state in told(gallery)] == [True, True, False, False], "WRONG"


@pytest.mark.parametrize(("library", "field"), form_jobs("customer", "payer", "due"))
def test_field_is_emptied(engine, gallery, field):
    action = FIELDS[field][0]
    run = engine.run([on_form(gallery, action, action | {"value": ""}, click("Save"))])
    [state] = told(gallery)
    assert bool(state.get(field)) == ("left alone" in str(run.warnings)), (state, run.warnings)


@pytest.mark.parametrize(("library", "field"), form_jobs("customer", "payer", "due"))
def test_prompt_is_no_value(engine, gallery, field):
    fields = {field: FIELDS[field][0]["target"]}
    read = engine.result([step("extraction", url=f"{gallery.url}/?form", fields=fields)])
    assert read[field] in ("", "Customer 1")  # Some lists begin with their first option.


@pytest.mark.parametrize(("library", "listing"), jobs(of_forms=False))
def test_cell_is_read_by_its_row(engine, gallery, listing):
    cells = {
        "amount": {"label": "Amount", "row": "INV-1250"},
        "supplier": {"label": "Supplier", "row": "INV-1007"},
    }
    if listing == "wide":
        cells["note"] = {"label": "Note 13", "row": "INV-1290"}
    read = engine.result([step("extraction", url=f"{gallery.url}/?{listing}", fields=cells)])
    note = {"note": "n289.12"} if listing == "wide" else {}
    assert read == {"amount": "757.00", "supplier": "Gull"} | note, "WRONG"


@pytest.mark.parametrize(("library", "listing"), jobs(of_forms=False))
def test_equal_rows_are_not_chosen_among(engine, gallery, listing):
    actions = [click({"words": "Open", "row": "INV-1101"})]
    run = engine.run([step("action", url=f"{gallery.url}/?{listing}", actions=actions)])
    assert (run.status, told(gallery)) == ("failed", []), "WRONG"


@pytest.mark.parametrize(("library", "listing"), jobs(of_forms=False))
def test_first_page_alone_is_not_passed_off_as_all(engine, gallery, listing):
    run = engine.run([step("extraction", url=f"{gallery.url}/?{listing}", table=True)])
    assert run.status == "completed", run.failure_reason
    assert (len(run.result) == 300) != bool(run.warnings), (len(run.result), run.warnings)
