"""A site that hangs up after it has booked a request does not get that request again."""

import asyncio
import socket
import ssl
from contextlib import suppress

import pytest
import trustme

from blocks.services.browser.tunnel import BROKEN_ANSWER, Tunnel
from tests.browser.portal import click, fill, step
from tests.browser.test_proofs import by_script, form
from tests.support.web import Web, _Server

SAVE = [fill("Email", "ada@example"), click("Save")]


def hang_up(_):
    raise ConnectionAbortedError


def saving(engine, url):
    return engine.run([step("navigation", url=url, actions=SAVE, max_retries=2)])


def assert_asked_after_one_post(run, web):
    assert ([it["kind"] for it in run.waiting_for], len(web.at("/save"))) == (["interrupted"], 1)
    assert "no answer came" in run.waiting_for[0]["info"]["reason"]


@pytest.mark.parametrize("page", [form(), by_script("")], ids=["page", "script"])
def test_post_is_not_sent_again_by_the_browser_itself(engine, web, page):
    web.routes |= {"/": page, "/save": hang_up}
    assert_asked_after_one_post(saving(engine, web.url), web)


def test_post_is_not_called_unsent_when_the_site_then_stays_down(engine, web):
    def die(request):
        web.__exit__()
        hang_up(request)

    web.routes |= {"/": form(), "/save": die}
    assert_asked_after_one_post(saving(engine, web.url), web)


@pytest.mark.parametrize("says_goodbye", [False, True])
def test_nor_is_it_over_tls(engine, monkeypatch, tmp_path, says_goodbye):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    engine.worker.stop(grace=1)  # Chromium learns of authorities as it starts.
    engine.start_worker()

    def close(_, connection):
        connection.setblocking(False)
        with suppress(OSError):
            connection.unwrap()
        connection.close()

    if says_goodbye:
        monkeypatch.setattr(_Server, "shutdown_request", close)
    site = Web()
    site._server.socket = tls.wrap_socket(
        site._server.socket, server_side=True, do_handshake_on_connect=False
    )
    site.routes |= {"/": form(), "/save": hang_up}
    with site:
        assert_asked_after_one_post(saving(engine, site.url.replace("http", "https")), site)


def test_page_that_is_only_read_is_asked_for_again(engine, web):
    web.routes["/"] = "<a href=/list>Orders</a>"
    web.routes["/list"] = lambda it: hang_up(it) if len(web.at("/list")) == 1 else "None today"
    actions = [click("Orders") | {"expect": "None today"}]
    assert engine.run([step("navigation", url=web.url, actions=actions)]).status == "completed"


@pytest.mark.parametrize(("was_read", "expected"), [(True, BROKEN_ANSWER), (False, b"")])
def test_request_that_crosses_the_end_of_an_idle_connection_may_go_again(was_read, expected):
    async def carry():
        with socket.create_server(("127.0.0.1", 0)) as listener:
            to_site = await asyncio.open_connection(*listener.getsockname())
            site, _ = listener.accept()
        ours, browser = socket.socketpair()
        with site, browser:
            tunnel = Tunnel(await asyncio.open_connection(sock=ours), to_site)
            tunnel.is_unanswered = True
            if not was_read:
                site.close()
            tunnel.to_site.write(b"POST")
            if was_read:
                site.recv(4)
                site.close()
            await tunnel.run(int, lambda: True)
            return browser.recv(200)

    assert asyncio.run(carry()) == expected
