"""Fifty spreadsheet rows, five of them invalid, keyed into real applications."""

import pytest

from runs.retries import retry
from tests.blocks.one import stored
from tests.browser.portal import PASSWORD, click, fill, step
from tests.outside.apps import DjangoAdmin, Redmine, needs_redmine
from tests.support.engine import RunView

pytestmark = [pytest.mark.outside, pytest.mark.timeout(900)]


def key_and_mend(engine, username, sign_in_url, form, rows, wrong, held):
    """`wrong` has, by row, a column with its bad value and the site's words for it."""
    engine.credential("site", username=username, password=PASSWORD)
    sheet = [row | dict([wrong[n][:2]] if n in wrong else []) for n, row in enumerate(rows)]
    lines = [list(rows[0]), *(row.values() for row in sheet)]
    file = stored("rows.csv", "\n".join(";".join(line) for line in lines))
    loop = step(
        "for_loop",
        "each",
        loop_over="{{ sheet.output }}",
        next_loop_on_failure=True,
        loop_blocks=[form],
    )
    flow = [
        step("file_url_parser", "sheet", file_url=file),
        step("login", url=sign_in_url, credential="site"),
        loop,
    ]

    run = engine.start(flow).wait(600)

    assert run.status == "completed", run
    reasons = {it["index"]: it["reason"] for it in run.output["each_output"]["failed"]}
    assert (run.failed_items, run.warnings, len(held())) == (5, [], 45), list(reasons.items())[:7]
    assert {n: wrong[n][2] in reason for n, reason in reasons.items()} == dict.fromkeys(
        wrong, True
    ), reasons
    mended = {f"each[{n}]": {column: rows[n][column]} for n, (column, _, _) in wrong.items()}
    again = RunView(retry(run.row, None, "ada@example.com", mended).id).wait(300)
    assert (again.status, again.failed_items, again.warnings) == ("completed", 0, []), again


def cell(column):
    return f"{{{{ current_item['{column}'] }}}}"


def test_django_admin(engine):
    countries = {"France": "FR", "Germany": "DE", "Netherlands": "NL"}
    rows = [
        {"Name": f"Müller & Co {n}", "Email": f"pay{n}@example.com", "Country": list(countries)[n % 3], "Limit": f"{n}00.10", "Since": f"2025-03-{n % 28 + 1:02}", "Approved": "YN"[n % 2]}
        for n in range(1, 51)
    ]  # fmt: skip
    wrong = {
        3: ("Email", "pay@nowhere", "Enter a valid email address"),
        11: ("Name", "", "This field is required"),
        12: ("Limit", "12345678.10", "no more than 8 digits"),
        30: ("Since", "2025-02-30", "Enter a valid date"),
        49: ("Email", "none", "Enter a valid email address"),
    }
    with DjangoAdmin() as site:
        actions = [
            fill(field, cell(column))
            for field, column in (
                ("Name", "Name"),
                ("Email", "Email"),
                ("Credit limit", "Limit"),
                ("Since", "Since"),
            )
        ]
        actions += [
            {"do": "select", "target": "Country", "value": cell("Country")},
            {"do": "check", "target": "Approved", "value": cell("Approved")},
        ]
        form = step(
            "navigation",
            url=f"{site.url}/admin/sites/supplier/add/",
            actions=[*actions, click("Save")],
        )

        def held():
            return site.query(
                "SELECT name, email, country, credit_limit, since, approved FROM supplier"
            )

        key_and_mend(engine, "ada", f"{site.url}/admin/", form, rows, wrong, held)
        meant = [
            (
                it["Name"],
                it["Email"],
                countries[it["Country"]],
                float(it["Limit"]),
                it["Since"],
                it["Approved"] == "Y",
            )
            for it in rows
        ]
        assert sorted(held()) == sorted(meant)


@needs_redmine
def test_redmine(engine):
    rows = [
        {"Subject": f"Check invoice {n}", "Tracker": ("Bug", "Feature", "Support")[n % 3], "Due": f"2099-03-{n % 28 + 1:02}", "Hours": f"{n}.5", "Private": "YN"[n % 2]}
        for n in range(1, 51)
    ]  # fmt: skip
    wrong = {
        0: ("Subject", "", "Subject cannot be blank"),
        7: ("Due", "2001-01-01", "must be greater than start date"),
        8: ("Hours", "many", "Estimated time is invalid"),
        25: ("Hours", "-3", "Estimated time is invalid"),
        41: ("Subject", "", "Subject cannot be blank"),
    }
    with Redmine() as site:
        # Choosing the tracker has the server draw the whole form anew.
        actions = [
            fill("Subject", cell("Subject")),
            {"do": "select", "target": "Tracker", "value": cell("Tracker")},
        ]
        actions += [
            fill("Due date", cell("Due")),
            fill("Estimated time", cell("Hours")),
            {"do": "check", "target": "Private", "value": cell("Private")},
        ]
        form = step(
            "navigation",
            url=f"{site.url}/projects/books/issues/new",
            actions=[*actions, click("Create")],
        )

        def held():
            return site.query(
                "SELECT subject, trackers.name, due_date, estimated_hours, is_private FROM issues JOIN trackers ON trackers.id = tracker_id"
            )

        key_and_mend(engine, "admin", f"{site.url}/login", form, rows, wrong, held)
        assert sorted(held()) == sorted(
            (it["Subject"], it["Tracker"], it["Due"], float(it["Hours"]), it["Private"] == "Y")
            for it in rows
        )
