"""An order is changed in each library's own dialog, with widgets that hold more than a word."""

import re
import time

import pytest

from blocks.services.browser.inpage import Element, call
from tests.browser.portal import click, fill, step
from tests.outside.gestures import (
    choose,
    click_on,
    click_what,
    enter_time,
    in_browser,
    what_is_seen_of,
)
from tests.outside.libraries import told
from tests.support.engine import eventually

pytestmark = pytest.mark.outside


def select(target, value):
    return {"do": "select", "target": target, "value": value}


# For each field: the action, and what the widget must hold afterwards.
FIELDS = {
    "delivery": (fill("Delivery", "2027-03-09 14:30"), "2027-03-09 14:30"),
    "opens": (fill("Opens", "14:30"), "14:30"),
    "period": (fill("Period", "2027-03-09 to 2027-05-02"), ["2027-03-09", "2027-05-02"]),
    "kinds": (select("Kinds", ["Freight", "Office", "Travel"]), ["Freight", "Office", "Travel"]),
    "amount": (fill("Amount", "1234.5"), 1234.5),
    "speed": (select("Speed", "Express"), "Express"),
    "account": (select("Account", "Rent"), "Rent"),
}
ON_A_NEW_ORDER = {
    "delivery": ("2026-11-20 00:07", "2026-11-20 00:07"),
    "opens": ("12:45 pm", "12:45"),
    "period": ("2026-12-28 - 2026-12-30", ["2026-12-28", "2026-12-30"]),
    "kinds": (["Travel", "Freight"], ["Freight", "Travel"]),
    "amount": (0.75, 0.75),
    "speed": ("Express plus", "Express plus"),
    "account": ("Fees", "Fees"),
}
# Each library writes them in its own way.
READINGS = {
    "delivery": r".*\b20\b.* (00:07(:00)?|12:07\sAM)",
    "opens": r"12:45(\sPM)?",
    "period": r".*\b28\b.*\b30\b.*",
    "kinds": r"Travel,? Freight|Freight,? Travel",
    "amount": r"\D{0,2}0[.,]75",
    "speed": r"Express plus",
    "account": r"Fees",
}
ALL = " ".join(FIELDS)
LIBRARIES = {
    "antd": ALL,
    "arco": ALL,
    "element-plus": ALL,
    "naive-ui": ALL,
    "primereact": ALL,
    "rsuite": ALL,
    "semi": ALL,
    "tdesign": ALL,
    "buefy": "delivery opens period kinds amount speed",
    "flatpickr": "delivery opens period",
    "mantine": "delivery period kinds amount speed",
    "mui": "delivery opens kinds speed",
    "quasar": "kinds speed",
    "react-datepicker": "delivery opens period",
    "react-select": "kinds",
    "vuetify": "kinds amount speed",
}
WITHOUT_MESSAGES = ("flatpickr", "mantine", "mui", "react-datepicker", "react-select")
ORDERS = {f"order-{name}": fields for name, fields in LIBRARIES.items()}
JOBS = [(name, field) for name, fields in ORDERS.items() for field in fields.split()]


@pytest.mark.parametrize(("library", "field"), JOBS)
def test_field_is_changed(engine, gallery, field):
    action, wanted = FIELDS[field]
    run = engine.run([step("navigation", url=gallery.url, actions=[action, click("Save")])])
    assert run.status == "completed", run.failure_reason
    assert ([state.get(field) for state in told(gallery)], run.warnings) == ([wanted], []), "WRONG"


@pytest.mark.parametrize("library", ORDERS)
def test_all_fields_are_changed_together(engine, gallery, library):
    fields = ORDERS[library].split()
    actions = [FIELDS[field][0] for field in fields]
    run = engine.run([step("navigation", url=gallery.url, actions=[*actions, click("Save")])])
    assert (run.status, run.warnings) == ("completed", []), run.failure_reason
    [state] = told(gallery)
    assert [state[it] for it in fields] == [FIELDS[it][1] for it in fields], "WRONG"


@pytest.mark.parametrize(("library", "field"), [it for it in JOBS if it[1] == "period"])
def test_period_is_changed_twice(engine, gallery, field):
    action, (value, wanted) = FIELDS[field][0], ON_A_NEW_ORDER[field]
    actions = [action, action | {"value": value}, click("Save")]
    engine.result([step("navigation", url=gallery.url, actions=actions)])
    assert [state.get(field) for state in told(gallery)] == [wanted], "WRONG"


@pytest.mark.parametrize(
    ("library", "field"), [it for it in JOBS if it[1] in ("delivery", "period", "kinds")]
)
def test_field_is_emptied_or_the_run_says_that_it_is_not(engine, gallery, field):
    actions = [FIELDS[field][0] | {"value": ""}, click("Save")]
    run = engine.run([step("navigation", url=gallery.url, actions=actions)])
    assert run.status == "completed", run.failure_reason
    [state] = told(gallery)
    assert any(state.get(field) or []) == ("left alone" in str(run.warnings)), ("WRONG", state)


@pytest.mark.parametrize(("library", "field"), JOBS)
def test_field_of_a_new_order_is_set_and_read_back(engine, gallery, field):
    value, wanted = ON_A_NEW_ORDER[field]
    action = FIELDS[field][0] | {"value": value}
    form = step("navigation", url=f"{gallery.url}/?new", actions=[action, click("Save")])
    run = engine.run([form, step("extraction", fields={field: action["target"]})])
    assert run.status == "completed", run.failure_reason
    assert [state.get(field) for state in told(gallery)] == [wanted], "WRONG"
    assert re.fullmatch(READINGS[field], run.result[field], re.I), (
        "READ",
        run.result,
        run.warnings,
    )
    assert not run.warnings


@pytest.mark.parametrize(
    "library", [f"order-{it}" for it in LIBRARIES if it not in WITHOUT_MESSAGES]
)
def test_objection_in_a_message_fails_the_run(engine, gallery):
    run = engine.run([step("navigation", url=gallery.url, actions=[click("Approve")])])
    assert "Credit limit of 500 reached" in (run.failure_reason or ""), ("WRONG", run.warnings)


# What is chosen with the mouse, and the row that it is for. Then the row of `FIELDS`.
RECORDED = {
    "delivery": ({"Delivery": "2027-01-20 10:30"}, {"Delivery": "2027-03-09 14:30"}),
    "opens": ({"Opens": "10:30"}, {"Opens": "14:30"}),
    "period": (
        {"From": "2027-01-13", "To": "2027-01-20"},
        {"From": "9 March 2027", "To": "2027-05-02"},
    ),
    "kinds": ({"Kinds": "Software"}, {"Kinds": "Travel"}),
    "amount": ({"Amount": "250"}, {"Amount": "1234.5"}),
    "speed": ({"Speed": "Express plus"}, {"Speed": "Express"}),
    "account": ({"Account": "Sales"}, {"Account": "Rent"}),
}


def change_by_hand(hand, field):
    action, tab = FIELDS[field][0], hand.driver.tab
    if field == "speed":
        return hand.click("text=Express plus")
    seen = in_browser(hand, what_is_seen_of(tab, action))
    in_browser(hand, call(seen.frame, "noteWhatShows"))
    click_on(hand, seen, across=200 if field == "kinds" else 60)  # Past the tag that it has.
    if field == "amount":
        hand.do("key", text="ControlOrMeta+a")
        hand.do("type", text="250")
    if field == "account":
        time.sleep(0.7)
        if arrow := in_browser(hand, seen.call("foldedBranch")):
            click_on(hand, Element(seen.frame, arrow))
    if field in ("kinds", "account"):
        choose(hand, seen, RECORDED[field][0][action["target"]])
    for day in {"delivery": [20], "period": [13, 20]}.get(field, []):
        click_what(hand, seen, "calendar", day)
    if field in ("delivery", "opens"):
        enter_time(hand, seen, 10, 30)
    return click_what(hand, seen, "confirmButton")


@pytest.mark.parametrize(("library", "field"), JOBS)
def test_recorded_change_follows_its_columns(hand, gallery, field):
    first, later = RECORDED[field]
    hand.record_for_each([first], gallery.url)
    hand.wait_until_still("text=Save")
    change_by_hand(hand, field)
    click_beside(hand)
    hand.wait_until_still("text=Save")
    hand.click("text=Save")
    eventually(lambda: told(gallery), 5)
    hand.finish()
    hand.replay(rows=[later])
    wanted = ["Office", "Travel"] if field == "kinds" else FIELDS[field][1]
    assert [state.get(field) for state in told(gallery)[1:]] == [wanted], hand.source


def click_beside(hand):
    """On the title, to put a list away."""
    time.sleep(0.7)
    has_dialog = in_browser(hand, hand.driver.tab.page.locator("text=Order 7").count())
    hand.click("text=Order 7" if has_dialog else "h1")
