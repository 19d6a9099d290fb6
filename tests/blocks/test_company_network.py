"""An outbound proxy, and a private authority beside the public ones."""

import asyncio

import pytest

from accounts.installation import current_settings, store_setting
from accounts.settings_form import SettingsForm
from blocks import network
from blocks.errors import BlockError
from blocks.network import Network
from blocks.services.tls import tls_context
from tests.blocks.one import block, failure_of, result_of, stored
from tests.support.proxy import Tinyproxy
from tests.support.web import Web

PAGE = "<p>Total due: <b>42.00</b></p>"


@pytest.fixture
def secure(tls):
    site = Web()
    site._server.socket = tls.wrap_socket(
        site._server.socket, server_side=True, do_handshake_on_connect=False
    )
    site.url = site.url.replace("http:", "https:")
    with site:
        yield site


@pytest.fixture
def proxy(secure, sshd, monkeypatch):
    with Tinyproxy(secure.port, sshd.port) as server:
        monkeypatch.setenv("BLOCKWRIGHT_PROXY", server.address)
        yield server


def test_calls_models_and_uploads_go_through_the_proxy(
    engine, proxy, web, secure, sshd, model, tmp_path
):
    web.routes["/"] = secure.routes["/"] = "ok"
    engine.credential("ssh", secret_value=sshd.private_key)
    server = {"sftp_host": "127.0.0.1", "sftp_port": sshd.port, "sftp_username": sshd.username}
    upload = {"sftp_private_key": "{{ secrets.ssh }}", "sftp_remote_path": str(tmp_path)}
    engine.result(
        [
            block("http_request", "plain", url=web.url, method="POST"),
            block("http_request", "secure", url=secure.url),
            block("text_prompt", "model", prompt="x"),
            block("file_upload", storage_type="sftp", files=stored("a", "a"), **server | upload),
        ]
    )
    assert proxy.asked == [
        f"POST {web.url}/",
        f"CONNECT 127.0.0.1:{secure.port}",
        f"POST {model.url}/v1/chat/completions",
        f"CONNECT 127.0.0.1:{sshd.port}",
    ]
    assert {sent.headers["Proxy-Authorization"] for sent in web.received + secure.received} == {
        None
    }


def test_the_browser_goes_through_the_proxy(engine, proxy, web, secure):
    engine.worker.stop(grace=1)  # Chromium learns of authorities as it starts.
    engine.start_worker()
    for site in (web, secure):
        site.routes["/a"] = PAGE
        read = {"url": f"{site.url}/a?b=1", "fields": {"total": "Total due"}}
        assert result_of(engine, "extraction", **read) == {"total": "42.00"}
    assert {f"GET {web.url}/a?b=1", f"CONNECT 127.0.0.1:{secure.port}"} <= set(proxy.asked)
    assert "did not connect to" in failure_of(
        engine, "goto_url", url=f"https://127.0.0.1:{web.port}"
    )


def test_the_guard_holds_behind_a_proxy(engine, proxy, web, secure):
    for kind, url in [
        ("http_request", web.url),
        ("http_request", secure.url),
        ("goto_url", web.url),
    ]:
        assert "private address" in engine.run([block(kind, url=url)], allow="").failure_reason
    assert proxy.asked == []


def test_a_post_that_the_proxy_turned_away_fails_as_not_sent(engine, proxy, secure, monkeypatch):
    for address, words in [
        (proxy.address.replace("sesame", "wrong"), "password in the proxy's address"),
        ("socks5://127.0.0.1:1", "cannot be read"),
    ]:
        monkeypatch.setenv("BLOCKWRIGHT_PROXY", address)
        reason = failure_of(engine, "http_request", url=secure.url, method="POST")
        assert words in reason
        assert "wrong" not in reason
    assert secure.received == []


@pytest.mark.parametrize(
    ("host", "route"),
    [
        ("shop.example.org", "proxy"),
        ("example.com", "direct"),
        ("erp.example.com", "direct"),
        ("notexample.com", "proxy"),
        ("intranet", "refused"),
        ("db.internal", "refused"),
        ("a.localhost", "refused"),
    ],
)
def test_names_that_only_the_proxy_can_look_up(host, route, monkeypatch):
    async def unknown(name):
        raise network.UnknownHostError(name)

    monkeypatch.setattr(network, "_look_up", unknown)
    try:
        chosen = asyncio.run(Network("", "proxy:3128", "example.com").proxy_for(host, 443))
    except BlockError:
        assert route == "refused"
    else:
        assert route == ("proxy" if chosen else "direct")


def test_the_proxys_password_is_kept_and_never_shown(engine):
    store_setting("proxy", "http://ada:p%40ss@proxy.example.com:3128")
    form = SettingsForm(None)
    assert "p@ss" not in str(form)
    assert (form.initial["proxy"], form.before["proxy_password"]) == (
        "proxy.example.com:3128",
        "p@ss",
    )
    assert current_settings().network().proxy.endswith(":3128")


def test_a_private_authority_is_trusted_beside_the_public_ones(tls, monkeypatch):
    with_ours = tls_context()._ctx.cert_store_stats()["x509_ca"]
    monkeypatch.delenv("SSL_CERT_FILE")
    assert with_ours == tls_context()._ctx.cert_store_stats()["x509_ca"] + 1 > 100
