"""Sign-ins with no password form, and a file that a page only shows."""

import base64
import hashlib
import re
import ssl
import struct

import pytest
import trustme
from pydantic import ValidationError

from accounts.credentials import CredentialValues
from tests.browser.portal import PASSWORD, PDF, Portal, click, step
from tests.support.web import Reply, Web

pytestmark = pytest.mark.slow

HOME = "<p>Total due: <b>42.00</b></p>"
READ = step("extraction", fields={"total": "Total due"})


def asks(challenge):
    return Reply("Unauthorized", 401, {"WWW-Authenticate": challenge})


def basic(request):
    right = "Basic " + base64.b64encode(f"ada:{PASSWORD}".encode()).decode()
    return HOME if request.headers["Authorization"] == right else asks('Basic realm="Books"')


def digest(request):
    def md5(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    given = dict(re.findall(r'(\w+)="([^"]*)"', request.headers["Authorization"] or ""))
    right = md5(md5("ada", "Books", PASSWORD), "n1", md5("GET", request.path))
    return HOME if given.get("response") == right else asks('Digest realm="Books", nonce="n1"')


def ntlm(request):
    """It goes through the three messages and checks the user's name, but not the proof."""
    message = base64.b64decode((request.headers["Authorization"] or "").removeprefix("NTLM "))
    if message[8:9] == b"\x01":
        challenge = b"NTLMSSP\0" + struct.pack(
            "<IHHII8s8xHHI", 2, 0, 0, 48, 0x888205, b"12345678", 4, 4, 48
        )
        return asks("NTLM " + base64.b64encode(challenge + bytes(4)).decode())
    return HOME if "ada".encode("utf-16-le") in message else asks("NTLM")


@pytest.mark.parametrize("scheme", [basic, digest, ntlm])
def test_http_authentication_takes_the_credential_and_a_refusal_stops_the_run(engine, web, scheme):
    web.routes["/"] = scheme
    engine.credential("right", username="ada", password=PASSWORD)
    engine.credential("wrong", username="bob", password="not this one")
    assert engine.result([step("login", url=web.url, credential="right"), READ]) == {
        "total": "42.00"
    }
    refused = engine.run([step("login", url=web.url, credential="wrong"), READ])
    assert (refused.status, "refused the credential" in refused.failure_reason) == (
        "terminated",
        True,
    )


def test_http_password_goes_to_no_other_site_and_outlasts_a_restart(engine, web):
    engine.credential("right", username="ada", password=PASSWORD)
    with Web() as other:
        web.routes["/"] = other.routes["/"] = basic
        flow = [
            step("login", url=web.url, credential="right"),
            step("human_interaction", instructions="Go on?"),
            READ,
        ]
        run = engine.run([*flow, step("goto_url", url=other.url)])
        engine.worker.stop(grace=1)
        engine.start_worker()
        run.answer(approved=True)
    assert run.output["extraction_output"]["extracted_information"] == {"total": "42.00"}
    assert run.status == "failed"
    assert [request.headers["Authorization"] for request in other.at("/")] == [None]


def test_only_the_named_authority_is_trusted_and_only_for_the_right_name(
    engine, monkeypatch, tmp_path
):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    engine.worker.stop(grace=1)  # Chromium learns of authorities as it starts.
    engine.start_worker()

    def read_from_site_with(certificate):
        site, tls = Web(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        certificate.configure_cert(tls)
        site._server.socket = tls.wrap_socket(
            site._server.socket, server_side=True, do_handshake_on_connect=False
        )
        site.routes["/"] = HOME
        url = site.url.replace("http://127.0.0.1", "https://localhost")
        with site:
            return engine.run([READ | {"url": url}], allow="127.0.0.1,localhost")

    assert read_from_site_with(authority.issue_cert("localhost")).result == {"total": "42.00"}
    for wrong in (trustme.CA().issue_cert("localhost"), authority.issue_cert("other.example")):
        assert "certificate" in read_from_site_with(wrong).failure_reason


def test_site_with_a_private_authority_takes_the_credentials_certificate(
    engine, monkeypatch, tmp_path
):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.configure_trust(tls)
    tls.verify_mode = ssl.CERT_REQUIRED
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    for name in ("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"):
        monkeypatch.setenv(name, str(tmp_path / "ca.pem"))
    engine.worker.stop(grace=1)  # Chromium learns of authorities as it starts.
    engine.start_worker()
    pem = authority.issue_cert("ada@example.com").private_key_and_cert_chain_pem.bytes().decode()
    engine.credential("card", certificate=pem)
    stranger = trustme.CA().issue_cert("bob@example.com").private_key_and_cert_chain_pem
    engine.credential("other", certificate=stranger.bytes().decode())
    site = Web()
    site._server.socket = tls.wrap_socket(
        site._server.socket, server_side=True, do_handshake_on_connect=False
    )
    site.routes["/"] = HOME
    url = site.url.replace("http:", "https:")
    with site:
        assert engine.result([step("login", url=url, credential="card"), READ]) == {
            "total": "42.00"
        }
        assert engine.run([step("login", url=url, credential="other")]).status != "completed"
        tls.verify_mode = ssl.CERT_NONE
        assert engine.result([READ | {"url": url}]) == {"total": "42.00"}
    with pytest.raises(ValidationError, match="private key together"):
        CredentialValues(certificate=pem[pem.index("-----BEGIN CERT") :])


def test_first_page_that_asks_only_for_an_email_is_a_sign_in(engine, web):
    portal = Portal(web, engine, username="ada@example.com")
    web.routes |= {
        "/start": "<h1>Welcome</h1><form action=/word><input type=email name=a><button>Continue</button></form>",
        "/word": lambda it: (
            f"""<form method=post action=/login><input type=hidden name=a value={it.query["a"]}>
          <input type=password name=b><button>Continue</button></form>"""
        ),
    }
    engine.result([portal.login | {"url": f"{web.url}/start"}])
    assert [it.form for it in portal.attempts] == [{"a": "ada@example.com", "b": PASSWORD}]


@pytest.mark.parametrize(
    "tag", ["<embed src={} type=application/pdf>", "<object data={} type=application/pdf></object>"]
)
def test_pdf_that_the_next_page_shows_is_downloaded_and_a_preview_is_not(engine, web, tag):
    web.routes |= {
        "/": f"<a href=/view>June</a> <button>July</button>{tag.format('/may')}",
        "/view": tag.format("/june"),
        "/may": Reply(PDF + b"May", headers={"Content-Type": "application/pdf"}),
        "/june": Reply(PDF + b"June", headers={"Content-Type": "application/pdf"}),
    }
    run = engine.run([step("file_download", url=web.url, actions=[click("June")])])
    assert [(it["filename"], run.read(it)) for it in run.downloaded_files] == [
        ("june.pdf", PDF + b"June")
    ]
    idle = step("file_download", url=web.url, actions=[click("July")], download_timeout=2)
    assert "No file arrived" in engine.run([idle]).failure_reason
