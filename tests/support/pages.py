"""The pages of a running server."""

import os
import shutil
from contextlib import contextmanager

import httpx
from playwright.sync_api import expect

from blocks.services.browser.executable import find_chromium

ADMIN = "admin@example.com"
PASSWORD = "a long test password"
PATIENCE = 90_000  # Milliseconds. Several tests at once can slow a small machine to a crawl.
# What htmx logs for a request that was under way when the page was left.
LEFT_BEHIND = ("htmx:afterRequest", "htmx:sendAbort", "htmx:sendError")
expect.set_options(timeout=PATIENCE)
_signed_in = {}


def launch(playwright):
    """The browser at our pages. It shares the cores with the server, so the lightest is best."""
    chosen = os.environ.get("BLOCKWRIGHT_BROWSER", "")
    full = find_chromium(chosen, playwright.chromium.executable_path)
    return playwright.chromium.launch(
        executable_path=shutil.which("chromium-headless-shell") or full
    )


def sign_in(page, email=ADMIN, password=PASSWORD):
    """Signs in, or creates the first account."""
    page.goto("/")
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").or_(page.get_by_text("Create account")).click()
    expect(page.get_by_role("navigation", name="Main")).to_be_visible()


def signed_in_client(server, email=ADMIN, password=PASSWORD):
    """The same with no browser."""
    client = httpx.Client(base_url=server.url, follow_redirects=True)
    form = client.get("/")
    fields = {"username": email, "email": email, "password": password}
    client.post(form.url, data=fields | {"csrfmiddlewaretoken": client.cookies["blockwright_csrf"]})
    client.follow_redirects = False
    client.get("/").raise_for_status()
    return client


@contextmanager
def watched_page(browser, server, signed_in=True, **options):
    """A test that expects errors in the console clears `page.errors`."""
    state = _signed_in.get(server) if signed_in else None
    options = {"reduced_motion": "reduce"} | options  # Without a GPU, a spinner takes a whole core.
    options = {"viewport": {"width": 1440, "height": 900}, "storage_state": state} | options
    with browser.new_context(base_url=server.url, **options) as context:
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.errors = []
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and page.errors.append(line.text))
        if signed_in and state is None:
            sign_in(page)
            _signed_in[server] = context.storage_state()
        yield page
        assert [it for it in page.errors if not it.startswith(LEFT_BEHIND)] == []
