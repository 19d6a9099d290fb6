"""One part breaks: the disk, Chromium, the worker around it, or a server that a block needs."""

import os
import threading
from contextlib import suppress

import psutil
import pytest
from django.conf import settings

from tests.browser.portal import PASSWORD, Portal, step
from tests.support.engine import eventually
from tests.support.server import Server, free_port

AFTER = step("evaluate", "after", value="$ before")
BEFORE = step("evaluate", "before", value="kept")


def chromiums(process_id):
    found = []
    for process in psutil.Process(process_id).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            found += [process] if "chrom" in process.name() else []
    return found


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture
def held(web):
    """`/held` answers only once this is set."""
    release = threading.Event()
    web.routes["/held"] = lambda _: release.wait(60) and "<h1>Late</h1>"
    yield release
    release.set()


def failure_of(engine, block):
    """Of a block that fails between two others, which it must not harm."""
    run = engine.run([BEFORE, block | {"continue_on_failure": True}, AFTER])
    assert (run.status, run.result) == ("completed", "kept")
    return run.blocks[block["label"]].failure_reason


def test_a_dead_mail_server_fails_one_block(engine, monkeypatch):
    dead = f"127.0.0.1:{free_port()}"
    monkeypatch.setenv("BLOCKWRIGHT_SMTP_URL", f"smtp://{dead}")
    monkeypatch.setenv("BLOCKWRIGHT_MAIL_FROM", "flows@example.com")
    email = step("send_email", recipients="a@example.com", subject="Hi", body="Hi")
    assert dead in failure_of(engine, email)


def test_a_dead_model_server_fails_one_block(engine, monkeypatch):
    monkeypatch.setenv("BLOCKWRIGHT_MODEL", "any")
    monkeypatch.setenv("BLOCKWRIGHT_MODEL_URL", f"http://127.0.0.1:{free_port()}/v1")
    assert "could not be reached" in failure_of(engine, step("text_prompt", prompt="Hi"))


def test_storage_that_takes_nothing_fails_the_file_and_keeps_large_outputs(engine):
    run = engine.run(
        [
            step("wait_for_input"),
            step("evaluate", "large", value="$ 'x' * 100_000"),
            step("write_file", filename="a.txt", content="a", continue_on_failure=True),
            step("return", value="$ large"),
        ]
    )
    in_the_way = settings.HOME / "files" / "runs" / run.id
    in_the_way.parent.mkdir(parents=True, exist_ok=True)
    in_the_way.touch()
    assert run.answer(data=1).result == "x" * 100_000
    assert '"a.txt" could not be stored' in run.blocks["write_file"].failure_reason
    in_the_way.unlink()


def test_a_database_that_cannot_be_written_refuses_new_runs_and_keeps_old_ones(tmp_path):
    with Server(tmp_path) as server:
        workflow = server.publish([BEFORE, step("wait_for_input"), AFTER])
        run = server.wait(server.start_run(workflow))
        process = psutil.Process(server.process.pid)
        usual = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (0, usual[1]))  # No file takes another byte.
        refused = server.api.post("/run/workflows", json={"workflow_id": workflow})
        process.rlimit(psutil.RLIMIT_FSIZE, usual)
        assert refused.status_code == 503
        assert "disk is full" in refused.json()["detail"]
        question = f"/runs/{run['run_id']}/requests/{run['waiting_for'][0]['request_id']}"
        server.api.post(question, json={"data": 1}).raise_for_status()
        assert server.wait(run["run_id"])["result"] == "kept"
        assert len(server.api.get("/runs").json()) == 1


def test_an_upload_to_a_full_disk_is_refused_in_json(tmp_path):
    with Server(tmp_path) as server:
        process = psutil.Process(server.process.pid)
        _, most = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (1_500_000, most))
        for size in (2_000_000, 5_000_000):  # Django holds the first in memory.
            refused = server.api.post("/upload_file", files={"file": ("a.bin", bytes(size))})
            assert refused.status_code == 507
            assert "File too large" in refused.json()["detail"]


def test_a_crashed_chromium_fails_one_block_and_the_next_is_still_signed_in(engine, web, held):
    portal = Portal(web, engine)
    visit = step("goto_url", url=f"{web.url}/held", continue_on_failure=True)
    run = engine.start([portal.login, visit, step("extraction", table=True)])
    eventually(lambda: web.at("/held"))
    for process in chromiums(os.getpid()):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    assert len(run.wait().result) == 3, run.failure_reason
    assert "browser" in run.blocks["goto_url"].failure_reason
    assert len(portal.attempts) == 1


@pytest.mark.slow
def test_no_chromium_outlives_a_killed_worker_and_its_run_goes_on(engine, tmp_path, web, held):
    portal = Portal(web, engine)
    flow = [
        portal.login,
        step("http_request", url=f"{web.url}/held"),
        step("extraction", table=True),
    ]
    with Server(tmp_path, BLOCKWRIGHT_ALLOW_HOSTS="127.0.0.1") as server:
        account = {"name": "portal", "credential": {"username": "ada", "password": PASSWORD}}
        server.api.post("/credentials", json=account).raise_for_status()
        run_id = server.start_run(server.publish(flow))
        eventually(lambda: web.at("/held"))
        started = chromiums(server.process.pid)
        server.kill()
        assert started
        eventually(lambda: all(map(is_gone, started)))
        held.set()
        assert len(server.start().wait(run_id)["result"]) == 3
    assert len(portal.attempts) == 1
