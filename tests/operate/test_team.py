"""A team's first day, in a browser."""

import re

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.engine import eventually
from tests.support.mail import Mail
from tests.support.model import Model
from tests.support.pages import ADMIN, sign_in, watched_page

pytestmark = pytest.mark.slow
PHONE = {"viewport": {"width": 390, "height": 800}, "is_mobile": True}
PASSWORD = "another long password"
PAYMENT = """
- {block_type: write_file, label: list, filename: due.csv, content: [{supplier: Tidewick Freight, sum: 7250}]}
- {block_type: human_interaction, label: ask, instructions: "Pay £7,250?", data: {sum: 7250}, files: "{{ list.output }}"}
"""


@pytest.fixture(scope="module")
def mailbox():
    with Mail() as mail:
        yield mail


def invite(page, email, role):
    page.goto("/settings/team/")
    page.get_by_label("Email").fill(email)
    page.get_by_label("Role", exact=True).select_option(role)
    page.get_by_role("button", name="Invite").click()
    return page.locator("code.address").inner_text()


def choose_password(page, link, password=PASSWORD):
    page.goto(link)
    page.get_by_label("New password").fill(password)
    page.get_by_label("Once more").fill(password)
    page.get_by_role("button", name="Save password").click()
    expect(page.get_by_role("heading", name="Workflows", exact=True)).to_be_visible()


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= screen.width")


def test_each_role_is_offered_only_what_it_may_do(page, browser, server):
    server.publish(PAYMENT, title="Payments")
    offered = {}
    for role in ("viewer", "runner", "builder"):
        link = invite(page, f"{role}@example.com", role)
        with watched_page(browser, server, signed_in=False) as own:
            choose_password(own, link)
            controls = own.locator("a, button").filter(visible=True).all_inner_texts()
            offered[role] = {"Run", "New workflow", "Credentials", "Settings"} & set(controls)
            for name in ("Runs", "Inbox", "Schedules", "Files"):
                own.get_by_role("navigation", name="Main").get_by_role("link", name=name).click()
                expect(own.get_by_role("heading", name=name, level=1)).to_be_visible()
            own.goto(link)
            expect(own.get_by_text("This link has been used")).to_be_visible()
    assert offered == {
        "viewer": set(),
        "runner": {"Run"},
        "builder": {"Run", "New workflow", "Credentials"},
    }


def test_on_a_phone_a_runner_starts_and_approves_while_a_viewer_only_watches(page, browser, server):
    workflow = server.publish(PAYMENT)
    links = [invite(page, f"phone-{role}@example.com", role) for role in ("runner", "viewer")]
    with (
        watched_page(browser, server, signed_in=False, **PHONE) as runner,
        watched_page(browser, server, signed_in=False, **PHONE) as viewer,
    ):
        choose_password(runner, links[0])
        choose_password(viewer, links[1])
        runner.goto(f"/workflows/{workflow}/run/")
        runner.get_by_role("button", name="Start run").click()
        expect(runner.locator("#run")).to_have_attribute("data-status", "paused")
        viewer.goto(runner.url)
        expect(viewer.get_by_text("Pay £7,250?").first).to_be_visible()
        expect(viewer.get_by_role("button", name=re.compile("Approve|Cancel"))).to_have_count(0)
        assert fits_the_screen(viewer)
        runner.get_by_role("link", name="Inbox").click()
        expect(runner.get_by_role("heading", name="Inbox")).to_be_visible()
        assert fits_the_screen(runner)
        runner.get_by_role("button", name="Approve").click()
        expect(viewer.locator("#run")).to_have_attribute("data-status", "completed")
    page.goto("/settings/audit/")
    expect(page.get_by_role("row", name="Approved Pay")).to_contain_text("phone-runner@example.com")


def test_someone_removed_is_signed_out_at_once(page, browser, server):
    with watched_page(browser, server, signed_in=False) as own:
        choose_password(own, invite(page, "leaver@example.com", "builder"))
        line = page.get_by_role("listitem").filter(has_text="leaver@example.com")
        page.once("dialog", lambda dialog: dialog.dismiss())
        line.get_by_role("button", name="Remove").click()
        expect(line).not_to_contain_text("Removed")
        page.once("dialog", lambda dialog: dialog.accept())
        line.get_by_role("button", name="Remove").click()
        expect(line).to_contain_text("Removed")
        own.reload()
        expect(own.get_by_role("heading", name="Sign in")).to_be_visible()


def test_a_key_is_shown_once_stored_hashed_and_revoked(page, server):
    page.goto("/settings/keys/")
    page.get_by_label("Name").fill("ERP")
    page.get_by_role("button", name="Make key").click()
    key = page.locator("code.address").inner_text()
    assert httpx.get(f"{server.url}/v1/runs", headers={"x-api-key": key}).status_code == 200
    assert not any(key.encode() in it.read_bytes() for it in server.home.glob("*.sqlite3*"))
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("listitem").filter(has_text="ERP").get_by_role("button").click()
    expect(page.get_by_text(key[:8])).to_have_count(0)
    assert httpx.get(f"{server.url}/v1/runs", headers={"x-api-key": key}).status_code == 403


def test_each_setting_has_a_test_button(page, web, mailbox):
    def save_and_test(what, **fields):
        for name, value in fields.items():
            page.locator(f"[name={name}]").fill(value)
        page.get_by_role("button", name=f"Save and test {what}").click()
        return page.get_by_role("status")

    page.goto("/settings/")
    refused = save_and_test("mail", mail_host="127.0.0.1", mail_port=str(mailbox.port))
    expect(refused.locator(".note--error")).to_contain_text("smtp+tls://")
    page.get_by_label("Encryption").select_option("None")
    expect(save_and_test("mail")).to_contain_text(f"went to {ADMIN}")
    assert len(mailbox.to(ADMIN)) == 1
    with Model() as model:
        model.script = lambda _: "ready"
        address = model.variables["BLOCKWRIGHT_MODEL_URL"]
        tried = save_and_test("model", model="local", model_url=address, model_key="sk-marker")
        expect(tried).to_contain_text('local answered "ready"')
    assert "sk-marker" not in page.content()
    expect(save_and_test("this host", **{"try": web.url})).to_contain_text("can reach")
    page.goto("/settings/audit/")
    expect(page.get_by_role("row", name="model, model_url, model_key")).to_contain_text(ADMIN)


def test_guessing_is_stopped_and_a_reset_link_lets_the_owner_back_in(
    page, browser, server, mailbox
):
    page.goto("/settings/")
    page.get_by_label("Mail server").fill("127.0.0.1")
    page.get_by_label("Encryption").select_option("None")
    page.get_by_label("Port").fill(str(mailbox.port))
    page.get_by_role("button", name="Save", exact=True).click()
    email = "forgetful@example.com"
    with watched_page(browser, server, signed_in=False) as own:
        choose_password(own, invite(page, email, "viewer"))
        own.context.clear_cookies()
        own.goto("/")
        for password in [*["wrong"] * 8, PASSWORD]:
            own.get_by_label("Email").fill(email)
            own.get_by_label("Password").fill(password)
            own.get_by_role("button", name="Sign in").click()
        expect(own.get_by_role("alert")).to_contain_text("too many wrong tries")
        own.get_by_role("link", name="Forgot it?").click()
        own.get_by_label("Email").fill(email)
        own.get_by_role("button", name="Email me a link").click()
        (reset,) = eventually(lambda: mailbox.to(email)[1:])
        choose_password(own, re.search(r"http\S+", reset.get_content())[0], "a third long password")
        own.context.clear_cookies()
        sign_in(own, email, "a third long password")


def test_the_api_reference_needs_nothing_from_elsewhere(page, server):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/v1/docs")
    expect(page.get_by_text("/v1/run/workflows")).to_be_visible()
    assert [url for url in asked if not url.startswith((server.url, "data:"))] == []
