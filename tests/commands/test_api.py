import os
import re
import subprocess
import sys

import httpx
import pytest

import blockwright
from tests.support.engine import source_of
from tests.support.server import Server

FLOW = """
parameters: [{key: sheet, type: file}]
blocks:
  - {block_type: file_url_parser, label: rows, file_url: "{{ sheet }}"}
  - block_type: for_loop
    label: each
    loop_over: "{{ rows.output }}"
    loop_blocks: [{block_type: human_interaction, label: ask, data: $ _}]
  - {block_type: evaluate, label: last, value: "$ _[0].data"}
"""


def test_publish_upload_run_answer_and_read(server):
    workflow = server.publish(FLOW)
    file = server.api.post("/upload_file", files={"file": ("a/b.csv", b"n\n1\n")}).json()
    assert server.api.get(file["url"]).content == b"n\n1\n"
    assert httpx.get(file["url"]).status_code == 403
    run = server.wait(server.start_run(workflow, sheet=file))
    (waiting,) = run["waiting_for"]
    assert (run["status"], waiting["kind"], run["output"]) == (
        "paused",
        "approval",
        {"rows_output": [{"n": "1"}]},
    )
    answer = f"/runs/{run['run_id']}/requests/{waiting['request_id']}"
    codes = [
        server.api.post(answer, json=body).status_code
        for body in ({}, {"approved": True, "data": 2}, {"approved": False})
    ]
    assert codes == [422, 200, 409]
    assert server.wait(run["run_id"])["result"] == 2
    blocks = server.api.get(
        f"/runs/{run['run_id']}/blocks", params={"page": 2, "page_size": 2}
    ).json()
    assert [(block["path"], block["status"]) for block in blocks] == [
        ("each[0]/ask", "completed"),
        ("last", "completed"),
    ]


def test_a_run_keeps_its_version_and_a_repeated_key_gives_the_same_run(server):
    def definition(value):
        blocks = [
            {"block_type": "wait_for_input", "label": "ask"},
            {"block_type": "evaluate", "label": "a", "value": value},
        ]
        return {"json_definition": {"title": "Versions", "blocks": blocks}}

    workflow = server.api.post("/workflows", json=definition("old")).json()["workflow_id"]
    first, again = (
        server.api.post(
            "/run/agents", json={"agent_id": workflow}, headers={"Idempotency-Key": "one"}
        ).json()["run_id"]
        for _ in range(2)
    )
    published = server.api.post(f"/workflows/{workflow}", json=definition("new")).json()
    assert (first, published["workflow_id"], published["version"]) == (again, workflow, 2)
    request = server.wait(first)["waiting_for"][0]["request_id"]
    server.api.post(f"/runs/{first}/requests/{request}", json={"data": None})
    assert server.wait(first)["result"] == "old"
    second = server.start_run(workflow)
    assert server.api.post(f"/runs/{second}/cancel").json()["status"] == "canceled"
    listed = server.api.get("/runs", params={"workflow_id": workflow}).json()
    assert [run["run_id"] for run in listed] == [second, first]
    assert (
        server.wait(server.api.post(f"/runs/{second}/retry").json()["run_id"])["status"] == "paused"
    )


def test_errors_are_told_in_detail(server):
    refused = server.api.post(
        "/workflows", json={"yaml_definition": "title: T\nblocks: [{block_type: wiat, label: a}]"}
    )
    assert (refused.status_code, 'line 2, block "a"' in refused.json()["detail"]) == (422, True)
    missing = server.api.post("/run/workflows", json={"workflow_id": server.publish(FLOW)})
    assert (missing.status_code, missing.json()) == (422, {"detail": "sheet: This is required."})
    assert server.api.get("/runs/wr_none", params={"wait": 30}).status_code == 404
    for headers in ({}, {"x-api-key": "wrong"}):
        assert httpx.get(f"{server.url}/v1/runs", headers=headers).status_code == 403


def test_the_client_publishes_uploads_waits_and_answers(server, tmp_path):
    client = blockwright.Client(server.url, server.key)
    workflow = client.publish(source_of(FLOW))["workflow_id"]
    (tmp_path / "rows.csv").write_text("n\n1\n")
    sheet = client.upload_file(tmp_path / "rows.csv")
    run = client.get_run(client.run_workflow(workflow, {"sheet": sheet})["run_id"], wait=60)
    with pytest.raises(TimeoutError, match="still paused"):
        client.wait(run["run_id"], timeout=0)
    client.answer(run["run_id"], run["waiting_for"][0]["request_id"], approved=True)
    assert client.wait(run["run_id"])["result"] == {"n": "1"}
    with pytest.raises(blockwright.ApiError, match="422: sheet: This is required"):
        client.run_workflow(workflow, {}, wait_for_completion=True)


def test_workflows_and_credentials_are_listed_read_and_deleted(server):
    workflow = server.publish(FLOW, title="Short-lived")
    assert server.api.get("/workflows").json()[0]["workflow_id"] == workflow
    assert "Short-lived" in server.api.get(f"/workflows/{workflow}").json()["yaml_definition"]
    body = {"name": "erp/live", "credential": {"username": "ada", "password": "marker"}}
    replies = [
        server.api.post("/credentials", json=body),
        server.api.get("/credentials"),
        server.api.get("/credentials/erp/live"),
    ]
    assert [("ada" in it.text, "marker" in it.text) for it in replies] == [(True, False)] * 3
    for path in (f"/workflows/{workflow}", "/credentials/erp/live"):
        assert (server.api.delete(path).status_code, server.api.get(path).status_code) == (204, 404)


def test_it_works_behind_a_proxy_that_ends_tls(tmp_path):
    with Server(tmp_path, BLOCKWRIGHT_URL="https://flows.example.com") as server:
        proxied = {"X-Forwarded-Proto": "https", "Origin": "https://flows.example.com"}
        setup = server.url + re.search(r"https://flows.example.com(/setup/\S+)", server.log)[1]
        token = httpx.get(setup, headers=proxied).cookies["blockwright_csrf"]
        form = {
            "email": "a@example.com",
            "password": "a long password",
            "csrfmiddlewaretoken": token,
        }
        done = httpx.post(
            setup, data=form, headers=proxied | {"Cookie": f"blockwright_csrf={token}"}
        )
        assert (done.status_code, done.headers["Location"]) == (302, "/")
        assert all("Secure" in cookie for cookie in done.headers.get_list("Set-Cookie"))
        run = server.wait(server.start_run(server.publish("[]")))
        assert run["app_url"].startswith("https://flows.example.com/runs/")


@pytest.mark.slow
def test_schemathesis_finds_no_server_error(tmp_path):
    """On a server of its own, which lets no generated address be reached: it has no worker."""
    with Server(tmp_path, "web") as server:
        server.start_run(server.publish("- {block_type: log, label: a, message: b}"))
        options = "--checks not_a_server_error --seed 1 --generation-database none --max-examples"
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/v1/openapi.json"]
        command += [*options.split(), os.environ.get("EXAMPLES", "12"), "--phases", "fuzzing"]
        # A wait only holds the reply, and nothing here would end it.
        (tmp_path / "schemathesis.toml").write_text('[parameters]\n"query.wait" = 0\n')
        command += ["--header", f"x-api-key: {server.key}"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        assert "Traceback" not in server.log
