"""The gallery's jobs, recorded with the mouse for one row and replayed for another."""

from datetime import date

import pytest

from blocks.services.browser import targets
from blocks.services.browser.fields import Target
from blocks.services.browser.inpage import call
from tests.outside.gestures import choose, click_on, enter_date, in_browser, what_is_seen_of
from tests.outside.libraries import FIELDS, form_jobs, invoices, jobs, told
from tests.support.engine import eventually

pytestmark = pytest.mark.outside
DAY = date.today().replace(day=15)
FIRST_ROW = {
    "customer": "Customer 181",
    "payer": "Customer 3",
    "due": DAY.isoformat(),
    "approved": True,
    "message": "Thanks for the order",
    "phone": "2025550188",
}


@pytest.mark.parametrize(("library", "field"), form_jobs(*FIRST_ROW))
def test_recorded_field_follows_its_column(hand, gallery, library, field):
    (action, wanted), first = FIELDS[field], FIRST_ROW[field]
    column = action["target"]
    hand.record_for_each([{column: first}], f"{gallery.url}/?form")
    hand.wait_until_still("text=Save")
    seen = in_browser(hand, what_is_seen_of(hand.driver.tab, action))
    in_browser(hand, call(seen.frame, "noteWhatShows"))
    click_on(hand, seen)
    if field in ("message", "phone"):
        hand.do("key", text="ControlOrMeta+a")
    if field in ("customer", "message", "phone"):
        hand.do("type", text=first)
    if field in ("customer", "payer"):
        choose(hand, seen, first)
    if field == "approved" and library == "carbon":
        hand.click("text=Approved")  # Its switch itself is not drawn.
    if field == "due":
        enter_date(hand, seen, DAY.day)
    hand.wait_until_still("text=Save")
    hand.click("text=Save")
    eventually(lambda: told(gallery), 5)
    assert [state.get(field) for state in told(gallery)] == [first], "The hand has missed."
    hand.finish()
    later = [wanted, False] if field == "approved" else [wanted]
    hand.replay(rows=[{column: it} for it in later])
    assert [state.get(field) or False for state in told(gallery)[1:]] == later, hand.source


@pytest.mark.parametrize(("library", "listing"), jobs(of_forms=False))
def test_recorded_list_is_read_whole_and_its_row_is_found(hand, gallery, listing):
    hand.record(f"{gallery.url}/?{listing}")
    hand.wait_until_still("text=INV-1003")
    hand.do("point", text="table")
    hand.click("text=INV-1003")
    eventually(lambda: hand.listen() or hand.steps[-1]["did"] == "table", 30)
    button = Target(words="Open", row="INV-1003")
    click_on(hand, in_browser(hand, targets.find(hand.driver.tab, button, "click")))
    eventually(lambda: told(gallery), 10)
    _, read, opening = hand.finish()
    assert [it["do"] for it in opening["actions"]] == ["click"]
    assert hand.row, "It was not offered for every row."
    # Far to the right, a row is known by a note.
    hand.source = hand.source.replace("INV-1003", "INV-1250").replace("n2.", "n249.")
    rows = hand.replay().output[f"{read['label']}_output"]["extracted_information"]
    amounts = [it["Amount"] for it in invoices(is_wide=False)]
    assert [it["Amount"] for it in rows] == amounts, hand.source
    assert told(gallery) == [{"opened": 2}, {"opened": 249}], hand.source
