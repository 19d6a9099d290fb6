"""The Tables page as a person uses it, on PostgreSQL, which sorts JSON in its own way."""

import pytest
from playwright.sync_api import expect

from tests.support.pages import watched_page
from tests.support.server import Server
from tests.support.services import Postgres

pytestmark = pytest.mark.slow


def test_a_list_of_suppliers_and_a_ledger_show_who_is_missing(browser, tmp_path):
    rows = [
        {"Supplier": "Alder", "Date": "2026-01-05", "Total": "100.00"},
        {"Supplier": "Alder", "Date": "2026-02-05", "Total": "9.50"},
        {"Supplier": "Bolt", "Date": "2026-02-07", "Total": None},
    ]
    sheet = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"Supplier\nAlder\nBolt\nCory\n"}
    with (
        Postgres() as postgres,
        Server(tmp_path, DATABASE_URL=postgres.url) as server,
        watched_page(browser, server) as page,
    ):
        saving = {"block_type": "save_rows", "label": "it", "table": "Ledger", "rows": rows}
        workflow = server.publish([saving | {"key": ["Supplier", "Date"]}])
        runs = [server.start_run(workflow) for _ in range(4)]
        assert sum(server.wait(run)["result"]["added"] for run in runs) == 3

        page.goto("/tables/")
        page.get_by_label("Name").fill("Suppliers")
        page.get_by_label("Start from a spreadsheet").set_input_files(sheet)
        page.get_by_role("button", name="Make the table").click()
        expect(page.get_by_text("3 added")).to_be_visible()

        page.get_by_role("link", name="Tables").click()
        page.get_by_role("link", name="Ledger", exact=True).click()
        page.get_by_role("link", name="Total").click()
        expect(page.locator("td.numeric")).to_have_text(["9.50", "100.00", ""])
        page.get_by_label("Only rows where").select_option("Total")
        page.get_by_label("Comparison").select_option("is at least")
        page.get_by_label("Value").fill("10")
        page.get_by_role("button", name="Find").click()
        expect(page.locator("td.numeric")).to_have_text(["100.00"])
        page.get_by_role("link", name="Change Alder").click()
        page.get_by_label("Total").fill("101.00")
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("row", name="101.00")).to_contain_text("admin@example.com")

        page.get_by_role("link", name="What is missing").click()
        page.get_by_label("The period is a").select_option("value")
        page.get_by_role("button", name="Show").click()
        expect(page.get_by_role("heading", name="6 missing")).to_be_visible()
        expect(page.get_by_role("row", name="Cory").get_by_text("Missing")).to_have_count(3)
