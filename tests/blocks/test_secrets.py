"""No block lets a secret out."""

import html
import json
import logging
import re
import subprocess
from base64 import b64encode
from itertools import cycle
from urllib.parse import quote, quote_plus

import pytest
from django.conf import settings
from markupsafe import escape

from blocks.secrets import Secrets
from blocks.services.documents.base import Options
from blocks.services.documents.reader import read
from blocks.workflows.registry import block_types
from tests.blocks import every_block
from tests.blocks.one import block
from tests.browser.conftest import impatient  # noqa: F401
from tests.support import imap
from tests.support.client import admin_client
from tests.support.clouds.google import Google
from tests.support.web import Reply, Web

MARKER = 'Zebrafish&"~*/ü#Quokka'
# Either half is a leak, as is the header of a basic sign-in.
LEAK = re.compile(
    f"Zebrafish|Quokka|{re.escape(b64encode(f'ada:{MARKER}'.encode()).decode())}".encode()
)
PARAMETERS = [{"key": "login", "type": "credential", "default": "login"}]


def said_back(sent):
    parts = {"path": sent.path, "query": sent.query, "body": sent.body.decode()}
    return parts | {"headers": dict(sent.headers)}


def flow_of(*groups):
    return [
        block(kind, f"{outcome}_{group}_{number}", continue_on_failure=True, **fields)
        for group, pair in enumerate(groups)
        for outcome, blocks in zip(("good", "bad"), pair, strict=True)
        for number, (kind, fields) in enumerate(blocks)
    ]


def finished(engine, flow, **how):
    run = engine.run(flow, parameters=PARAMETERS, subflows=every_block.SUBFLOWS, **how)
    while run.status == "paused":
        request = run.waiting_for[0]
        if run.blocks[request["path"]].block_type == "take_over":
            run.answer(decision="fail" if "bad" in request["label"] else "retry")
        elif request["kind"] == "approval":
            run.answer(approved=True)
        else:
            run.answer(data={"typed": MARKER})
    return run


def pages_of(client, run):
    yield client.get(f"/workflows/{run.workflow_id}/learned/")
    # The tabs take turns: each page is slow to make, and shows only what the rows hold.
    for path, tab in zip(run.blocks, cycle(("output", "input", "log"))):
        yield client.get(f"/runs/{run.id}/", {"at": path, "tab": tab})


@pytest.fixture
def google(engine, monkeypatch):
    with Google() as server:
        server.point_here(monkeypatch)
        engine.credential("cloud", **server.fields)
        yield server


@pytest.mark.usefixtures("tls", "impatient")
@pytest.mark.slow
def test_a_password_is_in_no_row_file_log_page_or_model_request(
    engine,
    model,
    web,
    mail,
    mcp_server,
    dovecot,
    sshd,
    s3,
    azurite,
    google,
    caplog,
    tmp_path_factory,
):
    caplog.set_level(logging.INFO)
    web.routes["/echo"] = web.routes["/echo/Zebrafish&%22~*/%C3%BC"] = said_back
    web.routes["/refuse"] = lambda sent: Reply(said_back(sent), 400)
    model.script = every_block.telling_model
    engine.credential("login", username="ada", password=MARKER)
    engine.credential("same", username="bob", password=MARKER)
    (database := tmp_path_factory.mktemp("sql") / "empty.db").touch()
    engine.credential("db", type="database", url=f"sqlite:///{database}")
    google.put("Orders", b"", cells=[["a"]], id="orders")
    engine.credential("mail", username="secrets", password=imap.PASSWORD)
    engine.publish(
        [block("evaluate", value="$ given")], title="Child", parameters=[{"key": "given"}]
    )
    data = every_block.data_blocks(web, mail, mcp_server, dovecot, sshd, s3, azurite)
    flow = flow_of(data, every_block.control_blocks(), every_block.browser_blocks(web))
    run = finished(engine, flow)
    finished(engine, flow_of((data[0], [])), test=True)

    rows = run.blocks
    good = {label for label, row in rows.items() if row.status == "completed"}
    surprises = [it["label"] for it in flow if (it["label"] in good) != ("good" in it["label"])]
    assert {label: rows[label].failure_reason for label in surprises} == {}
    kinds = set(block_types())
    assert {rows[path].block_type for path in good} == kinds - {"error", "terminate"}
    assert {rows[path].block_type for path in set(rows) - good} == kinds
    assert web.at("/echo")[0].json == [{"a": MARKER}]
    assert web.at("/home")[0].form["b"] == MARKER

    home = settings.ENCRYPTION_KEY_FILE.parent  # With the database, and every artifact.
    # Another process copies it, since closing the database's file here would drop SQLite's locks.
    copy = tmp_path_factory.mktemp("copy")
    subprocess.run(["cp", "-R", home, copy], check=True)
    places = {str(path): path.read_bytes() for path in copy.rglob("*") if path.is_file()}
    assert any(place.endswith("blockwright.sqlite3") for place in places)
    places["model"] = b"".join(request.body for request in model.received)
    places["mail"] = b"".join(message.envelope.content for message in mail.messages)
    places["log"] = caplog.text.encode()
    pages = list(pages_of(admin_client(), run))
    assert {page.status_code for page in pages} == {200}
    places["pages"] = b"".join(page.content for page in pages)
    printed = rows["good_2_1"].output["downloaded_files"][0]
    for name, picture in (("PDF", printed), ("screenshot", run.artifacts("screenshot")[0])):
        places[name] = read(run.read(picture), name, Options()).content.encode()
        assert b"Shown here" in places[name]
    for place, content in places.items():
        if found := LEAK.search(content):
            pytest.fail(f"{place}: {content[max(found.start() - 150, 0) : found.end() + 50]}")


@pytest.mark.parametrize(
    "spell",
    [
        quote,
        quote_plus,
        lambda text: quote(text, safe="!'()*"),
        lambda text: quote_plus(text, safe="*").replace("~", "%7e"),
        html.escape,
        escape,
        lambda text: json.dumps(text)[1:-1].replace("/", "\\/").replace("&", "\\u0026"),
        lambda text: json.dumps(json.dumps(text))[3:-3],
        lambda text: quote(quote(text)),
    ],
    ids=[
        "Python",
        "form",
        "JavaScript",
        "browser",
        "HTML",
        "Jinja",
        "JSON of PHP and Go",
        "JSON twice",
        "address twice",
    ],
)
def test_a_secret_is_masked_however_it_is_escaped(spell):
    secrets, value = Secrets({}, lambda _: None, list), f"{MARKER} 'x'!"
    placeholder, text = secrets.protect(value), f"a={spell(value)};"
    assert secrets.appear_in(json.dumps(text))
    assert secrets.mask(text) == f"a={placeholder};"


def test_a_secret_written_into_a_query_or_a_form_arrives_whole(engine, web):
    engine.credential("key", secret_value=MARKER)
    web.routes["/"], pair = "ok", "key={{ secrets.key }}&b=1"
    form = {"body": pair, "headers": {"Content-Type": "application/x-www-form-urlencoded"}}
    engine.result([block("http_request", method="POST", url=f"{web.url}/?{pair}", **form)])
    assert web.received[0].query == web.received[0].form == {"key": MARKER, "b": "1"}


@pytest.mark.parametrize("has_sites", [True, False], ids=["its sites", "the first site"])
def test_a_request_takes_a_password_only_to_its_credentials_site(engine, web, has_sites):
    engine.credential("login", username="ada", password=MARKER, sites=[web.url] * has_sites)
    web.routes["/"], secret = {"access_token": "a token"}, every_block.SECRET
    with Web() as other:
        other.routes["/"] = "ok"
        oauth = {"type": "oauth2", "credential": "login"}
        allowed = [{"auth": oauth | {"token_url": web.url}}, {"body": "{{ login.username }}"}]
        refused = [
            {"auth": {"credential": "login"}},
            {"auth": {"type": "bearer", "token": secret}},
            {"auth": oauth | {"token_url": other.url}},
            {"url": f"{other.url}/?{secret}"},
            *({part: {"a": secret}} for part in ("params", "headers", "body")),
        ]
        requests = [
            [("http_request", {"method": "PUT", "url": other.url} | it) for it in group]
            for group in (allowed, refused)
        ]
        run = engine.run(flow_of(requests), parameters=PARAMETERS)
    reasons = [row.failure_reason or "" for row in run.blocks.values()]
    assert ['The credential "login" is for' in it for it in reasons] == [False] * 2 + [True] * 7
    assert len(other.received) == 2
