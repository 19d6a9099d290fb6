import re

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.pages import sign_in, watched_page


def test_from_elsewhere_the_first_account_takes_the_printed_link(server):
    link = re.search(r"http://\S+token=\w+", server.log)[0]
    for headers in ({"X-Forwarded-For": "203.0.113.9"}, {"Host": "flows.example.com"}):
        assert httpx.get(server.url, headers=headers, follow_redirects=True).status_code == 403
        assert "Create account" in httpx.get(link, headers=headers).text


@pytest.mark.slow
def test_a_new_user_creates_the_admin_and_sees_the_demo_through(browser, server):
    with watched_page(browser, server, signed_in=False) as page:
        sign_in(page)
        page.get_by_role("button", name="Try the demo").click()
        expect(page.locator("#run")).to_have_attribute("data-status", "completed", timeout=120_000)
        email = page.get_by_role("region", name="Captured")
        expect(email).to_contain_text("Captured, not sent")
        expect(email).to_contain_text("Tidewick Freight: GBP 3,865.20")
        expect(email.get_by_role("link")).to_have_text(
            ["INV-2042.pdf", "INV-2044.pdf", "INV-2046.pdf"]
        )
        with page.expect_download() as download:
            email.get_by_role("link").first.click()
        assert download.value.path().read_bytes().startswith(b"%PDF")
        page.locator("[data-label=invoices]").click()
        expect(page.get_by_role("tabpanel")).to_contain_text("7 of 7 rows")
        expect(page.locator(".screenshot img")).to_have_js_property("complete", True)
        assert page.locator(".screenshot img").evaluate("image => image.naturalWidth") > 600
        portal = re.search(r"http://[\d.:]+", page.locator("figcaption").inner_text())[0]
    link = re.search(r"http://\S+token=\w+", server.log)[0]
    assert httpx.get(link).headers["Location"] == "/sign-in/"
    assert "Sign in" in httpx.get(portal).text
