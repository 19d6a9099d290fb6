"""Notices after a save that nothing marks as errors."""

import pytest

from tests.browser.portal import click, redirect, step
from tests.browser.test_flat_refusals import saved
from tests.browser.test_proofs import by_script, form, shown_once

pytestmark = pytest.mark.slow

TOAST = "<div class=toast>{}</div>".format
WARNING = "<div class='alert alert-warning'>{}</div>".format
LIST = "<h1>Customers</h1>"


def told_by_script(notice):
    return {"/": by_script(f"out.innerHTML = `{notice}`"), "/save": "ok"}


def told_on_next_page(notice, always=""):
    return {"/": form(), "/save": redirect("/list"), "/list": shown_once(notice, always + LIST)}


@pytest.mark.parametrize(
    ("routes", "words"),
    [
        (told_by_script(TOAST("Not enough stock for ada.")), "Not enough stock"),
        (told_by_script(WARNING("Data has been updated by another user.")), "another user"),
        (told_on_next_page(WARNING("Items must be selected.")), "must be selected"),
        ({"/": form(), "/save": TOAST("Speichern nicht m&ouml;glich.")}, "nicht"),
    ],
)
def test_notice_that_objects_fails_the_step(engine, web, routes, words):
    web.routes |= routes
    run = saved(engine, web)
    assert (run.status, len(web.at("/save"))) == ("failed", 1)
    assert words in run.failure_reason


@pytest.mark.parametrize(
    "notice",
    [
        "<p role=alert style='background: #fff3cd'>Only 3 left.</p>",
        "<p class=alert-success>Successfully deleted 0 items.</p>",
        WARNING("This address is not verified."),
        "<p>3 of 5 records were imported.</p>",
        TOAST("Password changed. You must sign in again."),
    ],
)
def test_warning_or_shortfall_is_passed_on(engine, web, notice):
    web.routes |= told_by_script(notice)
    run = saved(engine, web)
    assert run.status == "completed"
    assert ["the page says" in str(it) for it in run.warnings] == [True]


@pytest.mark.parametrize(
    "routes",
    [
        told_on_next_page(WARNING("Mail is not set up."), always=WARNING("Mail is not set up.")),
        told_by_script(TOAST("Imported 5 of 5 rows, 0 errors.")),
        told_by_script(TOAST('Task "Missing parts" is in.')),
        told_by_script("<p class=alert-info>You do not have any drafts.</p>"),
    ],
    ids=["standing", "no faults", "a record's name", "an empty list"],
)
def test_other_notices_raise_no_alarm(engine, web, routes):
    web.routes |= routes
    run = saved(engine, web)
    assert (run.status, run.warnings) == ("completed", [])


@pytest.mark.parametrize(("button", "status"), [("Reject", "completed"), ("Pay", "failed")])
def test_red_notice_may_only_report_what_the_button_does(engine, web, button, status):
    web.routes |= told_on_next_page("<p class='alert alert-danger'>Invoice rejected.</p>")
    web.routes["/"] = f"<form method=post action=/save><button>{button}</button></form>"
    run = engine.run([step("navigation", url=web.url, actions=[click(button)])])
    assert (run.status, run.warnings) == (status, [])


@pytest.mark.parametrize(
    "routes",
    [
        {"/": form(), "/save": "<p>A like one exists. Save anyway?</p><button>Yes</button>"},
        {"/": form(), "/save": "<p>Enter the code that we sent to approve it.</p><input>"},
        told_by_script("<p>Similar ones exist.</p><button>Create anyway</button>"),
    ],
)
def test_save_that_the_site_holds_back_fails_if_no_step_follows(engine, web, routes):
    web.routes |= routes
    assert "no step answers" in saved(engine, web).failure_reason


def test_blank_page_after_a_save_is_a_warning(engine, web):
    web.routes |= {"/": form(), "/save": ""}
    assert "the page was blank" in str(saved(engine, web).warnings)
