"""What happens when nobody knows whether an effect took place, and when a run is retried."""

import threading
import time

import pytest

from blocks.language.parameters import InputError
from runs import lifecycle
from runs.retries import retry
from tests.support.engine import RunView, eventually
from tests.support.web import Reply


def post(web, label="send", **more):
    return {
        "block_type": "http_request",
        "label": label,
        "method": "POST",
        "url": f"{web.url}/{label}",
        **more,
    }


@pytest.fixture
def hanging(web):
    """/send takes the first request and does not answer it."""
    release = threading.Event()
    web.routes["/send"] = lambda _: {"ok": len(web.at("/send")) > 1 or release.wait(60)}
    yield web
    release.set()


def interrupt(engine, web):
    eventually(lambda: web.at("/send"))
    engine.worker.stop(grace=0)
    engine.start_worker()


@pytest.mark.parametrize(
    ("decision", "status", "result", "sent"),
    [
        ("retry", "completed", {"ok": True}, 2),
        ("skip", "completed", None, 1),
        ("fail", "failed", None, 1),
    ],
)
def test_an_interrupted_post_waits_for_a_person(engine, hanging, decision, status, result, sent):
    run = engine.start([post(hanging, max_retries=3)])
    interrupt(engine, hanging)
    (waiting,) = run.wait().waiting_for
    assert (waiting["kind"], len(hanging.received)) == ("interrupted", 1)
    assert waiting["info"]["question"].startswith("Did the POST request to")
    run.answer(decision=decision)
    assert (run.status, run.result, len(hanging.received)) == (status, result, sent)
    assert len({request.headers["Idempotency-Key"] for request in hanging.received}) == 1


@pytest.mark.parametrize(
    ("policy", "status", "sent"), [("retry", "completed", 2), ("fail", "failed", 1)]
)
def test_on_interrupt_can_decide_in_advance(engine, hanging, policy, status, sent):
    run = engine.start([post(hanging, on_interrupt=policy, max_retries=2)])
    interrupt(engine, hanging)
    assert (run.wait().status, len(hanging.received)) == (status, sent)


@pytest.mark.parametrize("limit", ["timeout", "timeout_seconds"])
def test_a_timeout_after_sending_is_never_for_max_retries(engine, hanging, limit):
    run = engine.run([post(hanging, max_retries=3, **{limit: 2})])
    assert (run.waiting_for[0]["kind"], len(hanging.received)) == ("interrupted", 1)


def test_a_retried_container_asks_about_an_effect_that_its_timeout_cut_short(engine, hanging):
    loop = {
        "block_type": "for_loop",
        "label": "each",
        "loop_over": [1],
        "loop_blocks": [post(hanging)],
    }
    run = engine.run([loop | {"timeout_seconds": 2, "max_retries": 1}])
    assert (run.waiting_for[0]["kind"], len(hanging.received)) == ("interrupted", 1)


def test_a_known_failure_is_retried_with_back_off(engine, web):
    times = []
    web.routes["/send"] = lambda _: (
        times.append(time.monotonic()) or Reply({}, 200 if len(times) == 3 else 500)
    )
    run = engine.run([post(web, max_retries=2)])
    assert (run.status, run.blocks["send"].attempt) == ("completed", 3)
    assert times[1] - times[0] >= 1
    assert times[2] - times[1] >= 2


def test_stopping_a_worker_lets_its_block_finish_and_starts_no_other(engine, web):
    web.routes = {"/send": lambda _: time.sleep(1) or {}, "/then": {}}
    run = engine.start([post(web), post(web, "then")])
    eventually(lambda: web.received)
    engine.worker.stop()
    assert (run.status, run.blocks["send"].status, len(web.received)) == ("queued", "completed", 1)
    engine.start_worker()
    assert (run.wait().status, len(web.received)) == ("completed", 2)


def test_cancel_stops_a_request_and_nothing_after_it_is_sent(engine, hanging):
    run = engine.start([post(hanging), post(hanging, "then")])
    eventually(lambda: hanging.received)
    lifecycle.cancel(run.id, "Enough.")
    eventually(lambda: not engine.worker._active, 20)
    assert (run.status, len(hanging.received)) == ("canceled", 1)


def retried(run, version=None):
    return RunView(retry(run.row, version or run.row.version, "ada@example.com").id).wait()


@pytest.mark.parametrize("parallelism", [1, 3])
def test_a_retry_runs_only_the_failed_items_and_what_comes_after(engine, web, parallelism):
    broken = {2}
    web.routes = {"/before": {}, "/after": {}}
    web.routes["/item"] = lambda request: Reply(
        request.json, 500 if request.json["n"] in broken else 200
    )
    loop = {
        "block_type": "for_loop",
        "label": "each",
        "loop_over": "$ sorted(random.sample([1, 2, 3], 3), reverse=True)",
        "parallelism": parallelism,
        "next_loop_on_failure": True,
        "loop_blocks": [post(web, "item", body={"n": "$ _"})],
    }
    first = engine.run([post(web, "before"), loop, post(web, "after", body="$ _")])
    broken.clear()
    second = retried(first)
    assert [request.json["n"] for request in web.at("/item")][3:] == [2]
    assert [request.json for request in web.at("/after")] == [
        [{"n": 3}, None, {"n": 1}],
        [{"n": 3}, {"n": 2}, {"n": 1}],
    ]
    assert (second.status, len(web.at("/before"))) == ("completed", 1)
    with pytest.raises(InputError, match="Nothing failed"):
        retried(second)


def test_a_retry_on_the_mended_version_keeps_files_and_large_outputs(engine, web):
    web.routes["/file"] = b"content"

    def flow(last):
        return [
            {
                "block_type": "http_request",
                "label": "file",
                "url": f"{web.url}/file",
                "save_response_as_file": True,
            },
            {
                "block_type": "evaluate",
                "label": "large",
                "value": "$ 'x' * 100000 + str(random.random())",
            },
            {"block_type": "evaluate", "label": "last", "value": last},
        ]

    first = engine.run(flow("$ large.lenght"))
    mended = engine.publish(flow(["$ large", "$ len(run.files)"]), first.row.workflow)
    assert retried(first).status == "failed"
    second = retried(first, mended)
    assert (second.result, len(web.received)) == ([first.output["large_output"], 1], 1)
    assert second.read(second.downloaded_files[0]) == b"content"


def test_a_retry_leaves_out_seen_items_that_another_run_did_meanwhile(engine, web):
    web.routes["/item"] = lambda request: Reply({}, 500 if len(web.received) == 2 else 200)
    loop = {
        "block_type": "for_loop",
        "label": "each",
        "loop_over": [1, 2, 3],
        "skip_seen": "{{ current_item }}",
    }
    version = engine.publish(
        [loop | {"mark_seen": "item", "loop_blocks": [post(web, "item", body={"n": "$ _"})]}]
    )
    failed = engine.run(version)
    engine.run(version)
    assert retried(failed).status == "completed"
    assert [request.json["n"] for request in web.received] == [1, 2, 2, 3]
