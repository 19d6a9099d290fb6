"""Each page of docs/guide, followed step by step. `make screenshots` renews its pictures."""

from datetime import date
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from runs.demo.invoices import Invoice, as_pdf
from tests.blocks.test_reading_tables import rows_in
from tests.support.engine import eventually
from tests.support.pages import ADMIN, watched_page

pytestmark = pytest.mark.guide
LONG = 120_000


def begin(editor, name):
    editor.new().press("Untitled workflow")
    editor.field("Name").fill(name)


def add_parameter(editor, key, kind=None):
    editor.panel.get_by_role("tab", name="Parameters").click()
    editor.press("Add a parameter")
    expect(editor.field("Key")).to_be_focused()
    editor.page.keyboard.type(key)
    editor.page.keyboard.press("Tab")
    editor.saved()
    if kind:
        editor.field("Kind").select_option(label=kind)
    editor.saved()


def switch(editor, name, form):
    field = editor.panel.locator(".field__label", has=editor.page.get_by_text(name, exact=True))
    field.get_by_label("Other ways to enter this").click()
    editor.press(form, field)
    editor.saved()


def add_named(editor, group, name):
    """A row of a field that takes names with values."""
    editor.press("Add a row", editor.panel.get_by_role("group", name=group, exact=True))
    expect(editor.panel.get_by_placeholder("Name", exact=True).last).to_be_focused()
    editor.page.keyboard.type(name)
    editor.page.keyboard.press("Tab")
    editor.saved()


def read_the_sheet(editor, sheet):
    add_parameter(editor, "sheet", "File")
    editor.add("Read a file")
    editor.pick("File", "Parameters", "Sheet")
    editor.press("Test this block")
    editor.dialog.get_by_label("Sheet").set_input_files(sheet)
    editor.press("Start test")
    expect(editor.card("read_a_file")).to_contain_text("Succeeded")


def publish_and_run(editor, sheet=None):
    editor.publish(1)
    editor.dialog.get_by_role("link", name="Run it").click()
    if sheet:
        editor.page.get_by_label("Sheet").set_input_files(sheet)
    editor.press("Start run")


def has_ended(page, words="Succeeded"):
    expect(page.locator(".status--pill").first).to_contain_text(words, timeout=LONG)


def rows_of(server, table):
    return server.api.get(f"/tables/{table}/rows").json()


def test_check_a_spreadsheet(editor, page, picture, tmp_path):
    sheet = tmp_path / "invoices.csv"
    sheet.write_text("Number,Supplier,Amount\n0041,Alder,120.00\n0042,Tidewick,3865.20\n")
    begin(editor, "Large invoices")
    read_the_sheet(editor, sheet)
    expect(editor.panel).to_contain_text("Tidewick")
    editor.add("Filter a list")
    editor.pick("List", "1. Read a file")
    editor.press("Add a rule")
    editor.column("Amount")
    editor.field("Comparison").select_option(label="is more than")
    editor.type("Value", "1000")
    editor.saved()
    picture("spreadsheet-rule")
    expect(editor.test_block()).not_to_contain_text("Alder")
    editor.add("Send an email")
    editor.type("To", "finance@example.com")
    editor.type("Subject", "Large invoices")
    editor.type("Message", "Please check ")
    editor.pick("Message", "2. Filter a list", "Every Number")
    expect(editor.test_block()).to_contain_text("Please check 0042")
    expect(page.locator("#progress")).to_contain_text("Succeeded")
    picture("spreadsheet-email")
    editor.publish(1)


def test_collect_invoices_from_a_portal(editor, page, picture, server):
    page.goto("/")
    editor.press("Try the demo")
    has_ended(page)
    page.get_by_role("link", name="Read the invoice table").click()
    expect(page.get_by_role("heading", name="Read the invoice table")).to_be_visible()
    picture("run")
    begin(editor, "Collect invoices")
    editor.add("Log in")
    editor.type("Address", "http://demo-portal.test/")
    editor.field("Sign in as").select_option(label="demo-portal")
    editor.add("Read a table")
    expect(editor.test_block()).to_contain_text("Tidewick Freight")
    picture("portal-table")
    editor.add("For each")
    editor.pick("For each item of", "2. Read a table")
    editor.panel.get_by_text("More settings").click()
    editor.pick("Leave out items that earlier runs did", "Each item of For each", "Number")
    editor.add("Download a file", editor.end_of("for_each"))
    editor.type("On", "PDF")
    editor.panel.get_by_text("Be more exact").first.click()
    editor.pick("In the row with", "This item of For each", "Number")
    editor.add("Read an invoice", editor.end_of("for_each"))
    editor.pick("Invoice", "Download a file")
    editor.add("Save rows", editor.end_of("for_each"))
    editor.type("Table", "Ledger")
    editor.pick("Rows", "Read an invoice")
    editor.type("Columns that tell rows apart", "number")
    editor.saved()
    picture("portal-flow")
    publish_and_run(editor)
    has_ended(page)
    assert [row["total"] for row in rows_of(server, "Ledger")][:2] == ["1240.00", "3865.20"]
    page.get_by_role("link", name="Tables").click()
    page.get_by_role("link", name="Ledger", exact=True).click()
    picture("portal-ledger")
    page.get_by_role("link", name="Schedules").click()
    page.get_by_label("Workflow").select_option(label="Collect invoices")
    editor.press("New schedule")
    page.get_by_label("Repeat").select_option("monthly")
    editor.press("Save schedule")
    expect(page.get_by_role("row", name="Collect invoices").first).to_be_visible()


def test_type_a_spreadsheet_into_a_form(editor, page, picture, tmp_path):
    sheet = tmp_path / "payments.csv"
    sheet.write_text("Invoice,Paid\nINV-2042,3865.20\nINV-9999,10.00\nINV-2044,2190.00\n")
    begin(editor, "Report payments")
    read_the_sheet(editor, sheet)
    editor.add("For each")
    editor.pick("For each item of", "1. Read a file")
    editor.add("Fill in a form", editor.end_of("for_each"))
    editor.type("Address", "http://demo-portal.test/payments")
    editor.panel.get_by_label("On", exact=True).first.click()
    page.keyboard.type("Invoice number")
    editor.panel.get_by_role("combobox", name="Do").last.select_option(label="Type into")
    editor.saved()
    editor.type("On", "Amount paid")
    editor.pick("Value", "This item of For each", "Paid")
    editor.pick("Value", "This item of For each", "Invoice", nth=0)
    editor.press("Add an action")
    expect(editor.panel.get_by_label("On", exact=True)).to_have_count(3)
    editor.type("On", "Send")
    editor.saved()
    picture("form-steps")
    editor.add("Read a table", editor.end_of("for_each"))
    editor.panel.get_by_role("checkbox", name="Table").uncheck()
    add_named(editor, "Or single values", "Confirmation")
    editor.type("Value 1", "Confirmation")
    editor.select("for_each")
    editor.panel.get_by_role("tab", name="If it fails").click()
    editor.panel.get_by_label("Go on with the loop's next item").check()
    editor.saved()
    publish_and_run(editor, sheet)
    has_ended(page, "1 item failed")
    page.get_by_role("link", name="For each").first.click()
    expect(page.locator(".status--pill").last).to_have_text("Partly done")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as a spreadsheet").click()
    picture("form-results")
    rows = rows_in(download.value.path().read_bytes())
    assert [row["Confirmation"] for row in rows] == ["PAY-2042", None, "PAY-2044"]
    assert "There is no invoice INV-9999" in rows[1]["Reason"]


def test_file_what_arrives_in_a_folder(editor, page, picture, server, tmp_path):
    (tmp_path / "In").mkdir()

    def arrive(number):
        invoice = Invoice(number, "Alder", date(2026, 1, 5), Decimal("120.00"), "Open")
        (tmp_path / "In" / f"{number}.pdf").write_bytes(as_pdf(invoice))

    arrive("INV-1")
    page.get_by_role("link", name="Credentials").click()
    page.get_by_role("link", name="Folder on the server").click()
    page.get_by_label("Name").fill("scans")
    page.get_by_label("Folder").fill(str(tmp_path))
    editor.press("Save and test")
    begin(editor, "File new invoices")
    page.get_by_role("tab", name="Starts").click()
    page.get_by_role("link", name="A new file").click()
    page.get_by_label("Where").select_option("scans")
    page.get_by_label("Folder", exact=True).fill("In")
    page.get_by_label("Names like").fill("*.pdf")
    picture("folder-trigger")
    editor.press("Save trigger")
    page.get_by_role("link", name="Back to the workflow").click()
    editor.add("Read an invoice")
    editor.pick("Invoice", "Parameters", "File")
    editor.add("Save rows")
    editor.type("Table", "Scans")
    editor.pick("Rows", "1. Read an invoice")
    editor.type("Columns that tell rows apart", "supplier")
    switch(editor, "Columns that tell rows apart", "A list")
    editor.type("Item 2", "number")
    editor.add("Move a file")
    editor.panel.get_by_role("combobox", name="Where").select_option(label="scans")
    editor.pick("File", "Parameters", "File")
    editor.type("To", "Done/")
    editor.saved()
    picture("folder-flow")
    editor.publish(1)
    arrive("INV-2")
    eventually((tmp_path / "Done" / "INV-2.pdf").exists, 100)
    assert [row["number"] for row in rows_of(server, "Scans")] == ["INV-2"]


def test_have_a_request_approved(editor, page, picture, server, browser):
    begin(editor, "Purchase request")
    add_parameter(editor, "item")
    add_parameter(editor, "price", "Number")
    editor.add("Ask for approval")
    editor.type("Question", "May we buy ")
    editor.pick("Question", "Parameters", "Item")
    page.keyboard.type(" for ")
    editor.pick("Question", "Parameters", "Price")
    page.keyboard.type("?")
    editor.add("Save rows")
    editor.type("Table", "Approved purchases")
    switch(editor, "Rows", "Names with values")
    add_named(editor, "Rows", "Item")
    editor.pick("Value 1", "Parameters", "Item")
    add_named(editor, "Rows", "Approved by")
    editor.pick("Value 2", "1. Ask for approval", "By")
    editor.saved()
    picture("approval-flow")
    editor.publish(1)
    page.keyboard.press("Escape")
    page.get_by_role("button", name="When it is started").click()
    page.get_by_role("tab", name="Starts").click()
    page.get_by_role("link", name="A form").click()
    editor.press("Make a form link")
    link = page.locator("[data-address=form]").inner_text()
    with watched_page(browser, server, signed_in=False) as colleague:
        colleague.goto(link)
        colleague.get_by_label("Item").fill("a desk")
        colleague.get_by_label("Price").fill("240")
        colleague.get_by_role("button", name="Send").click()
        expect(colleague.get_by_text("Thank you")).to_be_visible()
    eventually(lambda: server.api.get("/runs").json()[0]["status"] == "paused")
    page.get_by_role("link", name="Inbox").click()
    page.get_by_role("link", name="May we buy a desk for 240?").click()
    picture("approval-question")
    editor.press("Approve")
    eventually(lambda: server.api.get("/runs").json()[0]["status"] == "completed")
    assert rows_of(server, "Approved purchases") == [{"Item": "a desk", "Approved by": ADMIN}]
