"""Workspaces, forms and approvals as a person meets them, also on a phone."""

import os
from contextlib import suppress

from playwright.sync_api import Error, expect

from blocks.services.browser.executable import find_chromium
from tests.browser.portal import step
from tests.operate.test_pages import results_of
from tests.operate.test_team import PHONE, invite
from tests.support.engine import eventually
from tests.support.pages import watched_page

LONG = "accounts-payable-supplier-portal-of-the-northern-region"
CUT_OFF = """() => [...document.querySelectorAll("a, button, input, select, td, small, b")]
  .filter((it) => it.checkVisibility() && !it.closest(".messages"))
  .filter((it) => it.getBoundingClientRect().right > screen.width)
  .map((it) => it.outerHTML.slice(0, 80))"""


def test_a_second_workspace_is_made_and_a_form_stays_in_the_one_that_showed_it(page, server):
    server.publish([], title="Pay invoices")
    page.goto("/settings/workspaces/")
    expect(page.locator(".workspace")).to_have_count(0)
    page.get_by_label("Name of the new workspace").fill("Human resources")
    page.get_by_role("button", name="Add workspace").click()
    page.get_by_role("link", name="Variables").click()
    other_tab = page.context.new_page()
    other_tab.goto("/")
    other_tab.get_by_label("Workspace: Main").click()
    other_tab.get_by_role("button", name="Human resources").click()
    expect(other_tab.get_by_text("No workflows yet")).to_be_visible()
    page.get_by_label("Name").fill("portal_url")
    page.get_by_label("Value").fill("https://portal.example.com")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_label("Workspace: Main")).to_be_visible()
    assert [it["name"] for it in server.api.get("/variables").json()] == ["portal_url"]


def test_a_wrong_field_that_is_folded_away_is_shown_on_saving(page):
    page.goto("/credentials/new/?type=mailbox")
    number = page.locator("main details input[type=number]").first
    number.evaluate("(field) => { field.value = '1.5' }")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(number).to_be_visible()


def test_a_form_that_the_back_button_brings_back_can_be_sent_again(browser, page, server):
    workflow = server.publish([step("evaluate", value="$ month")], parameters=[{"key": "month"}])
    page.goto(f"/workflows/{workflow}/triggers/")
    page.get_by_role("button", name="Make a form link").dblclick()
    link = page.locator("[data-address=form]").inner_text()
    # Playwright turns the back/forward cache off, and people's browsers have it on.
    chromium = browser.browser_type
    program = find_chromium(os.environ.get("BLOCKWRIGHT_BROWSER", ""), chromium.executable_path)
    with chromium.launch(
        executable_path=program, ignore_default_args=["--disable-back-forward-cache"]
    ) as caching:
        colleague = caching.new_page()
        colleague.goto(link)
        colleague.evaluate("window.isTheSamePage = true")
        colleague.get_by_label("Month").fill("May")
        colleague.get_by_role("button", name="Send").click()
        expect(colleague.get_by_text("It has been sent")).to_be_visible()
        # Playwright loses track of a page that comes from that cache, so a script does the rest.
        raw = colleague.context.new_cdp_session(colleague)

        def run(script):
            with suppress(Error):  # The page is just being changed.
                return raw.send("Runtime.evaluate", {"expression": script})["result"].get("value")

        run("history.back()")
        eventually(lambda: run("window.isTheSamePage"))
        run("document.forms[0].month.value = 'June'; document.forms[0].requestSubmit()")
        eventually(lambda: run("document.body.innerText.includes('It has been sent')"))
    assert results_of(server, workflow) == ["June", "May"]


def test_a_form_that_back_fetches_again_acts_once(page, server):
    workflow = server.publish([step("evaluate", value="$ month")], parameters=[{"key": "month"}])
    page.goto(f"/workflows/{workflow}/triggers/")
    page.get_by_role("button", name="Make a form link").click()
    link = page.locator("[data-address=form]").inner_text()

    def send():
        page.get_by_label("Month").fill("May")
        page.get_by_role("button", name="Send").click()
        expect(page.get_by_text("It has been sent")).to_be_visible()

    page.goto(link)
    send()
    page.go_back()
    send()
    assert results_of(server, workflow) == ["May"]
    page.goto(link)
    send()
    assert results_of(server, workflow) == ["May", "May"]


def test_on_a_phone_nothing_is_cut_off_and_a_table_is_corrected(browser, page, server):
    invite(page, f"{LONG}@example.com", "builder")
    account = {"name": LONG, "credential": {"username": LONG, "password": "a password"}}
    server.api.post("/credentials", json=account).raise_for_status()
    lines = [
        {"supplier": LONG, "sum": 7250, "is_paid": False, "invoice": "$ write_file.output"}
    ] * 2
    blocks = [
        step("write_file", filename=f"{LONG}.csv", content=[{"a": 1}]),
        step("human_interaction", instructions="Pay these?", data={"due": "May", "lines": lines}),
    ]
    workflow = server.publish(blocks, title=LONG)
    run = server.wait(server.start_run(workflow))
    question = f"/inbox/{run['waiting_for'][0]['request_id']}/"
    with watched_page(browser, server, **PHONE) as phone:
        settings = [f"/settings/{it}" for it in ("", "workspaces/", "team/", "keys/", "audit/")]
        for address in ("/", "/files/", "/credentials/", "/variables/", *settings, question):
            phone.goto(address)
            assert (address, phone.evaluate(CUT_OFF)) == (address, [])
        phone.get_by_label("Sum, row 1", exact=True).fill("7100")
        phone.get_by_label("Remove row 2").check()
        expect(phone.get_by_label("Sum, row 4")).to_be_hidden()
        phone.get_by_label("Sum, row 3").fill("5")
        expect(phone.get_by_label("Sum, row 4")).to_be_visible()
        expect(phone.get_by_label("Sum, row 5")).to_be_hidden()
        phone.get_by_role("button", name="Approve").click()
        expect(phone.get_by_role("table")).to_contain_text("7100")
    line, added = server.wait(run["run_id"])["result"]["data"]["lines"]
    assert (line["sum"], line["is_paid"], line["invoice"]["file_size"] > 0) == (7100, False, True)
    assert added["sum"] == 5


def test_on_a_phone_failed_runs_are_ticked_and_retried_once(browser, server):
    workflow = server.publish([step("evaluate", value="$ 1 / 0")], title=f"Outage {LONG}")
    for _ in range(3):
        server.wait(server.start_run(workflow))
    with watched_page(browser, server, **PHONE) as phone:
        phone.goto(f"/runs/?workflow={workflow}")
        phone.get_by_label("Retry run 1 of").check()
        phone.get_by_label("Retry run 3 of").check()
        phone.get_by_role("button", name="Retry ticked").click()
        start = phone.get_by_role("button", name="Start 2 retries")
        expect(start).to_be_visible()
        assert phone.evaluate(CUT_OFF) == []
        start.dblclick()
        expect(phone.get_by_role("heading", name="Started 2 retries")).to_be_visible()
    assert len(server.api.get("/runs", params={"workflow_id": workflow}).json()) == 5
