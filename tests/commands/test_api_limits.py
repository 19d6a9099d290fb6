import sqlite3
from contextlib import closing
from types import SimpleNamespace

import httpx

from blockwright import rate_limits
from blockwright.rate_limits import RateLimiter
from tests.support.server import Server


def test_list_of_runs_is_the_same_however_large_and_can_be_brief(server):
    workflow = server.publish(
        """- {block_type: evaluate, label: rows, value: "$ [{'é': n} for n in range(60000)]"}"""
    )
    run = server.wait(server.start_run(workflow))
    asking = server.wait(
        server.start_run(
            server.publish(
                "[{block_type: log, label: a, message: Hi}, {block_type: wait_for_input, label: b}]"
            )
        )
    )

    assert server.api.get("/runs").json() == [asking, run]
    assert server.api.get("/runs?brief=true").json()[1] == run | {"result": None, "output": {}}


def test_body_that_is_too_large_is_refused_in_json(server):
    for megabytes, words in ((20.1, "20 MB"), (102, "100 MB")):
        reply = server.api.post(
            "/workflows",
            content=b" " * int(megabytes * 10**6),
            headers={"content-type": "application/json"},
        )
        assert (reply.status_code, words in reply.json()["detail"]) == (413, True)


def test_flood_at_a_form_link_gets_429_and_leaves_other_links_alone(server):
    with httpx.Client(base_url=server.url) as stranger:
        for _ in range(2000):
            if (reply := stranger.get("/forms/a/b")).status_code == 429:
                break
        assert (reply.status_code, reply.headers["Retry-After"]) == (429, "1")
        assert stranger.get("/forms/a/c").status_code == 404


def test_caller_may_go_on_after_waiting(monkeypatch):
    now, limiter = [0.0], RateLimiter()
    monkeypatch.setattr(rate_limits, "time", SimpleNamespace(monotonic=lambda: now[0]))
    scope = {"path": "/hooks/a/b", "headers": [], "client": ("127.0.0.1", 1)}
    assert [limiter.seconds_to_wait(scope) for _ in range(2001)][-2:] == [0, 1]
    now[0] += 1
    assert limiter.seconds_to_wait(scope) == 0


def test_unexpected_fault_is_told_in_json(tmp_path):
    with Server(tmp_path) as server:
        workflow = server.publish("[{block_type: log, label: a, message: Hi}]")
        run = server.wait(server.start_run(workflow))
        with closing(sqlite3.connect(next(tmp_path.rglob("*.sqlite3")))) as database, database:
            database.execute("UPDATE runs_run SET inputs = 'damaged'")
        reply = server.api.get(f"/runs/{run['run_id']}")
    assert (reply.status_code, "The server's log says what" in reply.json()["detail"]) == (
        500,
        True,
    )


def test_unknown_route_is_told_in_json(server):
    for reply in (server.api.get("/nope"), server.api.post("/runs/a/b/c/d")):
        assert (reply.status_code, "no such route" in reply.json()["detail"]) == (404, True)
