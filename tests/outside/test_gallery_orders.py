"""An order is changed in each library's own dialog, with widgets that hold more than a word."""

import pytest

from tests.browser.portal import click, fill, step
from tests.outside.libraries import told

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
JOBS = [(f"order-{name}", field) for name, fields in LIBRARIES.items() for field in fields.split()]


@pytest.mark.parametrize(("library", "field"), JOBS)
def test_field_is_changed(engine, gallery, field):
    action, wanted = FIELDS[field]
    run = engine.run([step("navigation", url=gallery.url, actions=[action, click("Save")])])
    assert run.status == "completed", run.failure_reason
    assert ([state.get(field) for state in told(gallery)], run.warnings) == ([wanted], []), "WRONG"


@pytest.mark.parametrize(
    "library", [f"order-{it}" for it in LIBRARIES if it not in WITHOUT_MESSAGES]
)
def test_objection_in_a_message_fails_the_run(engine, gallery):
    run = engine.run([step("navigation", url=gallery.url, actions=[click("Approve")])])
    assert "Credit limit of 500 reached" in (run.failure_reason or ""), ("WRONG", run.warnings)
