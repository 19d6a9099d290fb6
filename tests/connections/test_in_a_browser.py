from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.blocks.one import block
from tests.support.engine import eventually
from tests.support.oauth import CLIENT, SECRET, Provider
from tests.support.server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """With the helpdesk package installed."""
    plugin = str(Path(__file__).parent / "plugin")
    variables = {"BLOCKWRIGHT_ALLOW_HOSTS": "127.0.0.1", "PYTHONPATH": plugin}
    with Server(tmp_path_factory.mktemp("home"), **variables) as server:
        yield server


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_package_adds_an_oauth_connection_a_block_and_a_trigger(page, server, web):
    provider, tickets = Provider(web), [{"id": 1, "subject": "Old"}]
    web.routes["/tickets"] = provider.guarded(
        lambda got: [it for it in tickets if it["id"] > int(got.query.get("after", 0))]
    )
    web.routes["/close"] = provider.guarded(lambda got: got.json)
    page.goto("/credentials/")
    page.get_by_role("link", name="Helpdesk").click()
    expect(page.locator(".guide code")).to_have_text(f"{server.url}/credentials/connected/")
    given = {"Name": "desk", "Address": web.url, "Client id": CLIENT, "Client secret": SECRET}
    for label, text in given.items():
        page.get_by_label(label, exact=True).fill(text)
    press(page, "Save and test")
    press(page, "Connect")
    expect(page.get_by_text("Connected, and it works. It has 1 ticket.")).to_be_visible()

    close = block("close_ticket", connection="desk", ticket="{{ ticket.id }}")
    workflow = server.publish([close], parameters=[{"key": "ticket", "type": "json"}])
    trigger = {"type": "new_ticket", "connection": "desk", "every_seconds": 1}
    server.api.post(f"/workflows/{workflow}/triggers", json=trigger).raise_for_status()
    provider.access_tokens.clear()
    tickets += [{"id": 2, "subject": "New"}, {"id": 3, "subject": "Newer"}]
    eventually(lambda: len(web.at("/close")) >= 2)

    assert sorted(got.json["id"] for got in web.at("/close")) == [2, 3]
    assert not any(token in server.log for token in provider.issued)


def test_a_folder_is_watched_and_chosen_with_no_path_typed(page, server, tmp_path):
    for folder in ("In", "Filed/2026"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "In/sample.pdf").write_text("sample")
    page.goto("/credentials/new/?type=folder")
    page.get_by_label("Name").fill("scans")
    page.get_by_label("Folder").fill(str(tmp_path))
    press(page, "Save and test")
    expect(page.get_by_text("holds 2 folders")).to_be_visible()
    workflow = server.publish([block("save_files", connection="scans")], title="File the scans")

    page.goto(f"/workflows/{workflow}/")
    page.locator(".card", has_text="scans").click()
    expect(page.get_by_role("combobox", name="Where").locator("option")).to_have_text(
        ["Choose…", "scans"]
    )
    for name in ("Browse", "Filed/", "2026/", "Choose this folder"):
        press(page, name)
    expect(page.locator(".card", has_text="scans: Filed/2026/")).to_be_visible()

    page.get_by_role("button", name="When it is started").click()
    page.get_by_role("tab", name="Starts").click()
    page.get_by_role("link", name="A new file").click()
    page.get_by_label("Where").select_option("scans")
    for name in ("Browse", "In/", "Choose this folder"):
        press(page, name)
    expect(page.get_by_label("Folder", exact=True)).to_have_value("In/")
    press(page, "Save trigger")
    expect(page.get_by_text("It begins once you publish.")).to_be_visible()
    press(page, "Test on the latest")
    expect(page.get_by_text("Captured, not sent.")).to_be_visible()

    expect(page.get_by_role("link", name="sample.pdf").first).to_be_visible()
    assert not list((tmp_path / "Filed/2026").iterdir())
