"""What holds for all pages and lists."""

import re
from collections import deque
from html import escape, unescape
from urllib.parse import urljoin, urlsplit

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import resolve

from accounts.api_keys import create_key
from accounts.models import Role
from builder.editor.document import Document
from runs.models import Schedule
from runs.triggers.recurrence import Rule
from runs.triggers.schedules import save_schedule
from tests.browser.portal import step
from tests.support.client import admin_client

MARKUP = "\"'><zebra onx=1>"
LISTS = (
    "/ /runs/ /files/ /tables/ /inbox/ /schedules/ /credentials/ /settings/keys/ /settings/audit/"
)
API_LISTS = "/v1/runs /v1/workflows /v1/schedules /v1/tables /v1/credentials"


def schedule(version, **inputs):
    made = Schedule(workflow=version.workflow, owner="admin@example.com")
    save_schedule(made, Rule(kind="cron", cron="0 0 1 1 *"), inputs, True)


def crawl(client, addresses):
    """Every page that links lead to, and the parts that pages load."""
    waiting, pages = deque(addresses), {}
    while waiting:
        if (address := waiting.popleft()) in pages:
            continue
        reply = client.get(address, follow=True)
        assert reply.status_code in (200, 204), address
        pages[address] = reply.text if "html" in reply["Content-Type"] else ""
        for link in re.findall(r'<(?:a [^>]*?href|[^>]*?hx-get)="([/?][^"#]*)', pages[address]):
            waiting.append(urljoin(address, unescape(link)))
    return pages


@pytest.mark.slow
def test_markup_stays_text_on_every_page_and_in_every_email(engine, web, mail):
    web.routes["/"] = (
        f"<title>{escape(MARKUP)}</title><table><th>{escape(MARKUP)}<th>b<tr><td>1<td>2"
    )
    rows, text = [{MARKUP: MARKUP}], "{{ text }}"
    email = {"recipients": "a@example.com", "subject": text, "body": text}
    blocks = [
        step("extraction", url=web.url, table=True),
        step("write_file", filename=f"{text}.csv", content=rows),
        step("save_rows", table=text, rows=[rows[0] | {"Day": "2026-01-01"}]),
        step("for_loop", loop_over=[MARKUP], loop_blocks=[step("log", message=text)]),
        step("send_email", html_body=f"<p>{text}", **email),
        step("human_interaction", instructions=text, data=rows[0], files="$ run.files", **email),
        step("error", message=text),
    ]
    named = {"title": MARKUP, "description": MARKUP}
    version = engine.publish(
        [block | {"title": MARKUP} for block in blocks],
        parameters=[{"key": "text", "default": MARKUP, "choices": [MARKUP], **named}],
        **named,
    )
    engine.credential("portal", username=MARKUP, password="a password")
    create_key(MARKUP, Role.VIEWER)
    schedule(version, text=MARKUP)
    assert engine.run(version).answer(approved=True, comment=MARKUP).failure_reason == MARKUP
    engine.run(version, test=True)

    editor = f"/workflows/{version.workflow_id}/"
    client = admin_client()
    pages = crawl(client, ["/", f"{editor}versions/", f"{editor}test/last/?block=send_email"])
    showing = {resolve(urlsplit(it).path).url_name for it in pages if "&lt;zebra" in pages[it]}
    assert showing >= {"home", "run", "run_form", "question", "preview_file", "editor", "api_keys"}
    for block_id in Document(version.source).blocks:
        draft = client.get(f"{editor}draft/", {"block": block_id}).json()
        pages[block_id] = draft["canvas"] + draft["panel"]
        assert "&lt;zebra" in draft["panel"]
    for number, message in enumerate(mail.messages):
        if part := message.get_body(["html"]):
            pages[f"email {number}"] = part.get_content()
    assert "&lt;zebra" in pages["email 0"]
    assert [address for address, page in pages.items() if "<zebra" in page] == []


@pytest.mark.parametrize("lists", [LISTS, API_LISTS], ids=["pages", "API"])
def test_a_list_takes_as_many_queries_for_five_rows_as_for_one(engine, lists):
    def add_one_of_everything(number):
        version = engine.publish(
            [step("write_file", filename="a.txt", content="a"), step("human_interaction")]
        )
        engine.run(version)
        engine.run(version).answer(approved=True)
        engine.credential(f"portal{number}", secret_value="a secret")
        create_key(f"key {number}", Role.VIEWER)
        schedule(version)

    def queries(address):
        with CaptureQueriesContext(connection) as made:
            assert client.get(address).status_code == 200
        return len(made)

    with_key = Client(headers={"x-api-key": create_key("tests", Role.ADMIN)})
    client = admin_client() if lists == LISTS else with_key
    add_one_of_everything(0)
    queries(lists.split()[0])  # The first request notes that the key was used.
    for_one = {address: queries(address) for address in lists.split()}
    for number in range(1, 5):
        add_one_of_everything(number)
    assert {address: queries(address) for address in lists.split()} == for_one
    assert all(for_one.values())
