"""Clerical jobs recorded with mouse and keyboard in real applications, then replayed on other data.

What counts is the application's own database.
"""

import sqlite3
from contextlib import closing

import httpx
import pytest

from tests.browser.portal import PASSWORD, step
from tests.outside.apps import DjangoAdmin, Redmine, needs_redmine
from tests.outside.test_apps import GITEA, Gitea, Roundup

pytestmark = [pytest.mark.outside, pytest.mark.timeout(600)]


def sign_in(hand, url, username, user_field, password_field):
    hand.record(url)
    hand.type(user_field, username)
    hand.type(password_field, PASSWORD)
    hand.do("key", text="Enter")
    hand.hears("Your password is stored")


def record_keying(hand, username, sign_in_url, form_url, row):
    hand.engine.credential("site", username=username, password=PASSWORD)
    hand.record_for_each([row], form_url, step("login", url=sign_in_url, credential="site"))


def refusal(hand, row):
    return hand.engine.run(hand.source, {"rows": [row]}).failure_reason


def query(path, statement):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(statement).fetchall()


@pytest.fixture(scope="module")
def django_admin():
    with DjangoAdmin() as site:
        yield site


@pytest.fixture(scope="module")
def redmine():
    with Redmine() as site:
        yield site


def test_django_admin_suppliers_are_keyed_from_a_sheet(hand, django_admin):
    site, columns = django_admin, ("Name", "Email", "Country", "Limit", "Since", "Approved")
    acme, bolt, cyan = (
        dict(zip(columns, cells.split(), strict=True))
        for cells in (
            "Acme a@example.com France 100.50 2025-03-01 yes",
            "Bolt b@example.com Germany 20.25 2024-11-30 no",
            "Cyan c@example.com Netherlands 3.75 2026-01-02 yes",
        )
    )
    site.query("DELETE FROM supplier")
    record_keying(hand, "ada", f"{site.url}/admin/", f"{site.url}/admin/sites/supplier/add/", acme)
    for field, column in {
        "name": "Name",
        "email": "Email",
        "credit_limit": "Limit",
        "since": "Since",
    }.items():
        hand.type(f"#id_{field}", acme[column])
    hand.click("#id_country")
    hand.do("choose", number=1)
    hand.click("#id_approved")
    hand.click("[name=_save]")
    hand.hears("was added successfully")
    hand.finish()
    hand.replay(rows=[bolt, cyan])
    assert "Enter a valid email" in refusal(hand, bolt | {"Email": "b@nowhere"})
    assert site.query("SELECT name, country, credit_limit, since, approved FROM supplier") == [
        ("Acme", "FR", 100.5, "2025-03-01", 1),
        ("Bolt", "DE", 20.25, "2024-11-30", 0),
        ("Cyan", "NL", 3.75, "2026-01-02", 1),
    ]


def test_django_admin_every_supplier_is_approved(hand, django_admin):
    site = django_admin

    def have(count):
        site.query("DELETE FROM supplier")
        for n in range(count):
            values = n + 1, f"Firm {n}", f"f{n}@example.com"
            site.query("INSERT INTO supplier VALUES (?, ?, ?, 'FR', 5, '2025-01-01', 0)", *values)

    have(3)
    sign_in(hand, f"{site.url}/admin/", "ada", "#id_username", "#id_password")
    hand.click("a:text-is('Suppliers')")
    hand.click("text=Firm 1")
    hand.spot("#id_approved")
    hand.do("repeat", number=1)
    hand.click("#id_approved")
    hand.click("[name=_save]")
    hand.hears("was changed successfully")
    hand.finish()
    have(22)  # Two pages.
    assert hand.engine.start(hand.source).wait(500).status == "completed"
    assert site.query("SELECT count(*), sum(approved) FROM supplier") == [(22, 22)]
    have(0)
    assert hand.replay().output["rows_output"]["extracted_information"] == []


@needs_redmine
def test_redmine_issues_are_keyed_and_then_each_is_closed(hand, redmine):
    site = redmine
    rows = [
        {"Subject": f"Order {n}", "Priority": priority}
        for n, priority in enumerate(("High", "Low", "Urgent"), 1)
    ]
    form = f"{site.url}/projects/books/issues/new"
    record_keying(hand, "admin", f"{site.url}/login", form, rows[0])
    hand.type("#issue_subject", "Order 1")
    hand.click("#issue_priority_id")
    hand.do("choose", number=2)
    hand.click("#issue_description")
    hand.do("type", text="From the sheet")
    hand.click("[name=commit]")
    hand.spot("#flash_notice")
    hand.finish()
    hand.replay(rows=rows[1:])
    assert "Subject cannot be blank" in refusal(hand, rows[1] | {"Subject": ""})
    keyed = (
        "SELECT subject, name, description FROM issues JOIN enumerations e ON e.id = priority_id"
    )
    assert site.query(keyed) == [(it["Subject"], it["Priority"], "From the sheet") for it in rows]

    hand.start_over()
    sign_in(hand, f"{site.url}/login", "admin", "#username", "#password")
    hand.do("open", text=f"{site.url}/projects/books/issues")
    hand.click("text=Order 2")
    hand.spot("text=From the sheet")
    hand.do("repeat", number=1)
    hand.click("a.icon-edit")
    hand.wait_until_still("#issue_status_id")
    hand.click("#issue_status_id")
    hand.do("choose", number=4)
    hand.do("wheel", x=0.5, y=0.5, by=(0, 2000))
    hand.wait_until_still("#issue-form [name=commit]")
    hand.click("#issue-form [name=commit]")
    hand.hears("Successful update")
    hand.finish()
    still_open = (
        "SELECT count(*) FROM issues JOIN issue_statuses s ON s.id = status_id WHERE NOT is_closed"
    )
    assert site.query(still_open) == [(2,)]
    hand.replay()
    assert site.query(still_open) == [(0,)]
    assert hand.replay().output["rows_output"]["extracted_information"] == []


def test_roundup_issues_are_keyed_from_a_sheet(hand):
    rows = [
        {"Title": f"Order {n}", "Priority": it} for n, it in enumerate(("urgent", "bug", "wish"))
    ]
    with Roundup() as site:
        record_keying(
            hand, "admin", f"{site.url}/t/", f"{site.url}/t/issue?@template=item", rows[0]
        )
        hand.type("[name=title]", "Order 0")
        hand.click("[name=priority]")
        hand.do("choose", number=2)
        hand.click("[name=submit_button]")
        hand.spot(".ok-message")
        hand.finish()
        hand.replay(rows=rows[1:])
        assert "title" in refusal(hand, rows[1] | {"Title": ""}).lower()
        keyed = "SELECT _title, _name FROM _issue JOIN _priority p ON p.id = _priority WHERE _issue.id > 1"
        assert query(site.folder / "t/db/db", keyed) == [tuple(row.values()) for row in rows]


@pytest.mark.skipif(not GITEA.exists(), reason="Installing Gitea takes micromamba")
def test_gitea_every_issue_in_a_list_of_cards_is_closed(hand):
    with Gitea() as site:

        def add(*titles):
            for title in titles:
                url = f"{site.url}/api/v1/repos/ada/books/issues"
                httpx.post(
                    url, json={"title": title}, auth=("ada", PASSWORD), timeout=60
                ).raise_for_status()

        add("Pay Acme", "Pay Bolt", "Pay Cyan")
        sign_in(hand, f"{site.url}/user/login", "ada", "#user_name", "#password")
        hand.do("open", text=f"{site.url}/ada/books/issues?state=open")
        hand.wait_until_still("text=Pay Bolt")
        hand.click("text=Pay Bolt")
        hand.spot("#status-button")
        hand.do("repeat", number=1)
        hand.click("#status-button")
        hand.spot("text=Reopen")
        hand.finish()
        add("Pay Dune", "Pay Echo")
        run = hand.engine.start(hand.source).wait(500)
        assert run.status == "completed", run.failure_reason
        closed = query(site.folder / "data/gitea.db", "SELECT count(*), sum(is_closed) FROM issue")
        assert closed == [(5, 5)]
        assert hand.replay().output["rows_output"]["extracted_information"] == []
