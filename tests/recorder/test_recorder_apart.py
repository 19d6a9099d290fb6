"""With the pages and the worker in processes of their own, which share no memory."""

import csv

import pytest
from playwright.sync_api import expect

from tests.browser.portal import PASSWORD
from tests.browser.test_datasette import ROWS, Datasette
from tests.recorder.driving import files_of
from tests.support.server import Server
from tests.support.services import Postgres, Redis


@pytest.fixture(scope="module")
def redis():
    with Redis() as server:
        yield server


@pytest.fixture(scope="module")
def server(tmp_path_factory, redis):
    home = tmp_path_factory.mktemp("home")
    with Postgres() as postgres:
        variables = {"DATABASE_URL": postgres.url, "BLOCKWRIGHT_ALLOW_HOSTS": "127.0.0.1"}
        variables["REDIS_URL"] = redis.url
        with Server(home, "web", **variables) as web, Server(home, "worker", **variables) as worker:
            yield web
    assert PASSWORD not in web.log + worker.log


@pytest.mark.slow
def test_recorder_signs_in_to_datasette_and_downloads_a_table(recorder, server, redis):
    screen, twin = recorder.screen, recorder.twin
    with Datasette() as site:
        recorder.new().record(f"{site.url}/-/login")
        for name, text in (("username", "ada"), ("password", PASSWORD)):
            screen.type(twin.locator(f"[name={name}]"), text)
            twin.locator(f"[name={name}]").fill(text)

        def click(thing):
            screen.click(thing)
            thing.click()
            twin.wait_for_load_state()
            screen.is_at(twin.url)

        click(twin.get_by_role("button", name="Log in"))
        recorder.has("login")
        click(twin.get_by_role("link", name="invoices"))
        screen.click(twin.get_by_label("download file"))
        screen.click(twin.get_by_role("button", name="Export CSV"))
        expect(recorder.card("download")).to_be_visible()
        assert redis.client.keys("blockwright:live:*:picture")
        recorder.finish()
        assert "horse" not in recorder.source
        ((name, content),) = files_of(server, recorder.run(server)).items()
    assert name == "invoices.csv"
    assert [tuple(row) for row in csv.reader(content.decode().splitlines())][1:] == ROWS
