"""Each test process has a data folder of its own, with a real SQLite database in it."""

import atexit
import gc
import os
import shutil
import ssl
import tempfile

import pytest
from hypothesis import settings as hypothesis_settings
from hypothesis.internal.conjecture import providers

from blockwright.startup import prepare

for name in list(os.environ):
    is_ours = name.startswith("BLOCKWRIGHT_") or name in ("DATABASE_URL", "REDIS_URL")
    if is_ours and name not in ("BLOCKWRIGHT_CORPUS", "BLOCKWRIGHT_BROWSER"):
        del os.environ[name]
os.environ["BLOCKWRIGHT_HOME"] = tempfile.mkdtemp(prefix="blockwright-tests-")
atexit.register(shutil.rmtree, os.environ["BLOCKWRIGHT_HOME"], ignore_errors=True)
prepare()

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.register_profile(
    "fuzz", derandomize=False, deadline=None, database=None, max_examples=20_000
)
hypothesis_settings.load_profile("seeded")
# Hypothesis also draws from the constants of whatever has been imported, which the seed does not fix.
providers.HypothesisProvider._local_constants = providers._local_constants
pytest.register_assert_rewrite("tests.support")


def pytest_collection_finish():
    gc.freeze()  # What the tests import lasts, and each collection would walk through it all.


@pytest.fixture(scope="session", autouse=True)
def _servers_start_migrated(tmp_path_factory):
    from django.db import connection

    from tests.support.server import Server

    Server.migrated = tmp_path_factory.mktemp("migrated") / "empty.sqlite3"
    with connection.cursor() as cursor:
        cursor.execute("VACUUM INTO %s", [str(Server.migrated)])


@pytest.fixture(scope="session")
def session_engine():
    from tests.support.engine import Engine

    with Engine() as engine:
        yield engine


@pytest.fixture
def engine(session_engine):
    """A worker in this process, and an empty database."""
    yield session_engine
    session_engine.reset()


@pytest.fixture
def web():
    """A web server on loopback whose routes the test writes."""
    from tests.support.web import Web

    with Web() as server:
        yield server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """`blockwright serve` in a process of its own, which may reach loopback."""
    from tests.support.server import Server

    with Server(tmp_path_factory.mktemp("home"), BLOCKWRIGHT_ALLOW_HOSTS="127.0.0.1") as server:
        yield server


@pytest.fixture(scope="module")
def playwright():
    """Per module, because Django refuses queries in this thread while Playwright is running."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def browser(playwright):
    from tests.support.pages import launch

    return launch(playwright)


@pytest.fixture
def page(browser, server):
    """A page on `server`, signed in as its admin. The test fails on any error in the console."""
    from tests.support.pages import watched_page

    with watched_page(browser, server) as page:
        yield page


def _configured(monkeypatch, service):
    with service:
        for name, value in service.variables.items():
            monkeypatch.setenv(name, value)
        yield service


@pytest.fixture
def model(monkeypatch):
    """A scripted model, which the `engine` uses. Give a `Server` its `variables`."""
    from tests.support.model import Model

    yield from _configured(monkeypatch, Model())


@pytest.fixture
def mail(monkeypatch):
    """An SMTP server, which the `engine` uses. Give a `Server` its `variables`."""
    from tests.support.mail import Mail

    yield from _configured(monkeypatch, Mail())


@pytest.fixture(scope="session")
def s3():
    """An S3 server with the bucket `s3.bucket`."""
    from tests.support.stores import S3

    with S3() as server:
        yield server


@pytest.fixture(scope="session")
def authority():
    import trustme

    return trustme.CA()


@pytest.fixture
def tls(authority, monkeypatch):
    """A server's TLS context, whose authority this process trusts."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with authority.cert_pem.tempfile() as path:
        monkeypatch.setenv("SSL_CERT_FILE", path)
        yield context


@pytest.fixture(scope="session")
def dovecot(authority):
    from tests.support.imap import Dovecot

    with Dovecot(authority.issue_cert("127.0.0.1")) as server:
        yield server
