"""Pages whose data comes late, or not at all."""

import threading
import time

import pytest

from blocks.services.browser import targets
from tests.browser.portal import click, fill, step
from tests.browser.test_form_values import save
from tests.support.web import Reply

LATE = {
    "record": (
        """<button type=button onclick="fetch('/slow').then(() => [code.value, box.value] = [2, 'Old'])">
          Second</button><input type=hidden name=code id=code value=1><label>Name <input name=box id=box></label>""",
        [click("Second"), fill("Name", "New")],
        {"code": "2", "box": "New"},
    ),
    "options": (
        """<label>Country <select onchange="fetch('/slow').then(() => city.innerHTML = '<option value=fr>Other')">
          <option>Spain<option>France</select></label>
          <label>City <select name=city id=city><option value=es>Other</select></label>""",
        [
            {"do": "select", "target": "Country", "value": "France"},
            {"do": "select", "target": "City", "value": "Other"},
        ],
        {"city": "fr"},
    ),
    "total": (
        """<label>Copies <input onchange="fetch('/slow').then(() => total.value = 50)"></label>
          <input name=total id=total value=0 readonly>""",
        [fill("Copies", "5")],
        {"total": "50"},
    ),
}


@pytest.mark.parametrize(("fields", "actions", "sent"), LATE.values(), ids=LATE)
def test_step_waits_for_what_the_one_before_asked_the_site(engine, web, fields, actions, sent):
    web.routes["/slow"] = lambda _: time.sleep(3) or {}
    assert save(engine, web, fields, *actions)[1] == [sent]


def test_request_that_is_never_answered_does_not_stop_the_form(engine, web, monkeypatch):
    monkeypatch.setattr(targets, "PATIENCE", 2)
    over = threading.Event()
    web.routes["/news"] = lambda _: over.wait(60) and {}
    fields = """<label>Name <input name=name onchange="fetch('/news')"></label>"""
    try:
        assert save(engine, web, fields, fill("Name", "Ann"))[1] == [{"name": "Ann"}]
    finally:
        over.set()


def read(engine, web, page):
    web.routes |= {"/": page, "/rows": Reply({}, 500)}
    return engine.run([step("extraction", url=web.url, table=True, pages="all")])


EMPTY = "<script>fetch('/rows')</script><table><thead><tr><th>No<th>Name</table>"


def test_list_that_says_it_failed_to_load_is_not_empty(engine, web):
    run = read(engine, web, f"<p role=alert class=error>Could not load the orders.</p>{EMPTY}")
    assert "/rows was answered with 500" in run.failure_reason
    assert "Could not load the orders." in run.failure_reason


def test_failed_request_is_a_warning_where_rows_may_be_missing(engine, web):
    assert "Read 0 rows, but" in str(read(engine, web, EMPTY).warnings)
    table = "<table><tr><th>No<th>Name" + "".join(f"<tr><td>{n}<td>Firm" for n in range(41))
    endless = "</table><script>onscroll = () => scrollY > 99 && (window.asked ??= fetch('/rows'))</script>"
    assert "Read 41 rows, but" in str(read(engine, web, table + endless).warnings)


def test_list_that_is_being_generated_is_waited_for(engine, web):
    page = """<p id=note>Generating the report…</p><table id=list><tr><th>No<th>Name<tr><td>1<td>Old</table>
      <script>setTimeout(() => [note.textContent, list.rows[1].cells[1].textContent] = ['', 'New'], 1500)</script>"""
    assert read(engine, web, page).result == [{"No": "1", "Name": "New"}]
