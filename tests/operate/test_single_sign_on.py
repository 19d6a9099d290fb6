import oidc_provider_mock
import pytest
from playwright.sync_api import expect

from tests.support.pages import ADMIN, watched_page
from tests.support.server import Server


@pytest.mark.slow
def test_only_an_invited_and_verified_address_gets_in(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    claims = {
        "stranger": {"email": "stranger@example.com", "email_verified": True},
        "pretender": {"email": ADMIN, "email_verified": False},
        "owner": {"email": ADMIN.upper(), "email_verified": True},
        "entra-claim-missing": {"email": ADMIN, "tid": "a tenant"},
        "entra-other-domain": {"email": ADMIN, "tid": "a tenant", "xms_edov": False},
        "entra-member": {"email": ADMIN, "tid": "a tenant", "xms_edov": True},
    }
    people = [oidc_provider_mock.User(sub=name, claims=its) for name, its in claims.items()]
    with oidc_provider_mock.run_server_in_thread(user_claims=people) as provider:
        variables = {"BLOCKWRIGHT_OIDC_CLIENT_ID": "blockwright"}
        with Server(tmp_path, **variables) as server, watched_page(browser, server) as page:
            page.goto("/settings/")
            page.get_by_label("Issuer").fill(f"http://127.0.0.1:{provider.server_port}")
            page.get_by_label("Client secret").fill("for-tests")
            page.get_by_role("button", name="Save", exact=True).click()
            expect(page.get_by_role("status")).to_contain_text("Saved")
            # The provider's page wants a style sheet from the internet.
            page.route(lambda url: "//127.0.0.1:" not in url, lambda route: route.fulfill(body=""))
            for name in claims:
                page.context.clear_cookies()
                page.goto("/files/")
                page.get_by_role("link", name="Use single sign-on").click()
                page.get_by_role("button", name=name).click()
                gets_in = name in ("owner", "entra-member")
                expect(page.get_by_role("heading", level=1)).to_have_text(
                    "Files" if gets_in else "Sign in"
                )
                assert ("Ask an admin" in page.content()) != gets_in
                assert ("xms_edov" in page.content()) == (name == "entra-claim-missing")
