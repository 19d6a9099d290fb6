"""Runs take turns, and a heavy one leaves the others alone."""

import asyncio
import os
import signal
import threading
import time
from collections import Counter
from datetime import timedelta
from pathlib import Path

import psutil
import psycopg
import pytest
from django.conf import settings
from django.utils import timezone

from blocks.services import processes
from blocks.services.browser import inpage
from runs.engine import block_runner, outcomes
from runs.engine.queue import next_runs
from runs.engine.turns import WorkerTurns
from runs.models import Run, Segment
from runs.retries import retry
from runs.start import start_run
from tests.browser.portal import step
from tests.browser.test_sent_once import question_of
from tests.support.engine import RunView, eventually
from tests.support.oauth import Provider
from tests.support.server import Server
from tests.support.services import Postgres, Redis

LOG = step("log", message="Hello")


class Gate:
    """A route that holds each request until it is opened, and counts how many it held at once."""

    def __init__(self, web, path="/gate", seconds=60):
        self.url, self.seconds, self.is_open = web.url + path, seconds, threading.Event()
        self.inside, self.most = [], 0
        web.routes[path] = self

    def __call__(self, request):
        self.inside.append(request)
        self.most = max(self.most, len(self.inside))
        self.is_open.wait(self.seconds)
        self.inside.pop()
        return "Through"


def test_runs_that_wait_for_a_browser_are_queued_and_hold_no_slot_and_no_clock(
    engine, web, monkeypatch
):
    monkeypatch.setenv("BLOCKWRIGHT_MAX_BROWSERS", "1")
    gate = Gate(web)
    first = engine.start([step("goto_url", url=gate.url)])
    eventually(lambda: gate.inside)
    version = engine.publish(
        [step("goto_url", url=gate.url, timeout_seconds=30)], timeout_seconds=30
    )
    waiting = [engine.start(version) for _ in range(engine.worker.concurrency + 1)]
    eventually(lambda: all(run.row.awaited_turn for run in waiting))

    assert engine.run([LOG]).status == "completed"
    assert {run.status for run in waiting} == {"queued"}
    worked = [run.row.worked_seconds for run in waiting]
    time.sleep(1)
    assert [run.row.worked_seconds for run in waiting] == worked
    gate.is_open.set()
    assert {run.wait().status for run in (first, *waiting)} == {"completed"}
    assert gate.most == 1


def test_loop_has_only_as_many_child_runs_at_work_as_its_parallelism(engine, web):
    gate = Gate(web, seconds=0.2)
    child = engine.publish([step("http_request", url=gate.url)], title="Child")
    start = step("workflow_trigger", workflow=child.workflow_id)
    assert (
        engine.result(
            [step("for_loop", loop_over=list(range(7)), parallelism=2, loop_blocks=[start])]
        )
        == ["Through"] * 7
    )
    assert gate.most == 2


@pytest.fixture(scope="module")
def two_workers(tmp_path_factory):
    """On PostgreSQL and Redis. It gives the one that also has the API."""
    home = tmp_path_factory.mktemp("home")
    with Postgres() as postgres, Redis() as redis:
        variables = {
            "DATABASE_URL": postgres.url,
            "REDIS_URL": redis.url,
            "BLOCKWRIGHT_ALLOW_HOSTS": "127.0.0.1",
            "BLOCKWRIGHT_MAX_BROWSERS_PER_SITE": "1",
        }
        with Server(home, **variables) as server, Server(home, "worker", **variables):
            yield server


@pytest.mark.slow
def test_limits_of_a_workflow_and_of_a_site_hold_across_workers(two_workers, web):
    calls, pages, server = Gate(web, "/call", 0.4), Gate(web, "/page", 0.8), two_workers
    limited = server.publish([step("http_request", url=calls.url)], max_concurrent_runs=2)
    browsing = server.publish([step("goto_url", url=pages.url)])
    runs = [server.start_run(workflow) for workflow in [limited] * 8 + [browsing] * 3]
    assert {server.wait(run)["status"] for run in runs} == {"completed"}
    assert (calls.most, pages.most) == (2, 1)


def test_workers_take_turns_at_a_trigger_and_at_a_token(two_workers, web, tmp_path):
    server, provider = two_workers, Provider(web)
    provider.lifetime, provider.slowness = 0.2, 0.05
    for name, fields in {
        "files": {"type": "folder", "path": str(tmp_path)},
        "crm": provider.fields(refresh_token=provider.refresh_token),
    }.items():
        server.api.post("/credentials", json={"name": name, "credential": fields})
    for number in range(24):
        (tmp_path / f"{number}.txt").write_text("1")
    call = step("http_request", url=f"{web.url}/me?file={{{{ file.filename }}}}", connection="crm")
    workflow = server.publish([call], parameters=[{"key": "file", "type": "file"}])
    # A poll then outlasts both workers' next look for due triggers.
    trigger = {"type": "new_file", "connection": "files", "quiet_seconds": 2}
    trigger |= {"include_existing": True, "every_seconds": 600}
    server.api.post(f"/workflows/{workflow}/triggers", json=trigger).raise_for_status()

    with psycopg.connect(server.variables["DATABASE_URL"], autocommit=True) as database:
        polled = "SELECT lease FROM runs_polledtrigger WHERE polled_at IS NOT NULL"
        # Each claim raises the lease's number, and only one worker has claimed it.
        assert eventually(lambda: database.execute(polled).fetchall()) == [(1,)]
        started = database.execute("SELECT id FROM runs_run WHERE workflow_id = %s", [workflow])
        assert [server.wait(run)["status"] for (run,) in started] == ["completed"] * 24
    assert len({got.query["file"] for got in web.at("/me")}) == 24
    used = [got.form["refresh_token"] for got in web.at("/token")]
    assert len(set(used)) == len(used) > 0


def queued(version, trigger, count=1):
    """Held by nobody that exists, so that only the test's own look finds them."""
    held = {"held_by": "test", "held_until": timezone.now() + timedelta(hours=1)}
    return [start_run(version, {}, trigger, **held).id for _ in range(count)]


def test_someone_watching_goes_first_and_workflows_take_turns(engine):
    busy, quiet = engine.publish([LOG]), engine.publish([LOG])
    children = queued(quiet, Run.Trigger.WORKFLOW)
    many, one = queued(busy, Run.Trigger.API, 5), queued(quiet, Run.Trigger.SCHEDULE)
    by_hand = queued(busy, Run.Trigger.MANUAL)

    queue = next_runs("test", 4, [], WorkerTurns(), may_resume=True)

    assert [it.id for it in queue.chosen] == [*by_hand, many[0], *one, many[1]]
    assert queue.has_backlog
    assert next_runs("test", 8, [], WorkerTurns(), may_resume=True).chosen[-1].id == children[0]


def test_runs_of_a_dead_worker_are_resumed_one_at_a_time(engine):
    version = engine.publish([LOG])
    Run.objects.filter(pk__in=queued(version, Run.Trigger.API, 3)).update(status="running")
    queued(version, Run.Trigger.API)
    for may_resume, crashed in ((True, 1), (False, 0)):
        chosen = next_runs("test", 8, [], WorkerTurns(), may_resume=may_resume).chosen
        assert Counter(it.has_crashed for it in chosen) == Counter({True: crashed, False: 1})


def test_skipped_block_is_no_progress_that_clears_a_runs_crashes(engine, web):
    gate = Gate(web)
    run = engine.start([LOG | {"disabled": True}, step("http_request", url=gate.url, method="PUT")])
    eventually(lambda: gate.inside)
    Run.objects.filter(pk=run.id).update(wake_at=timezone.now(), crashes=2)
    engine.worker.submit(run.id)
    eventually(lambda: len(gate.inside) == 2)
    assert run.row.crashes == 3
    gate.is_open.set()


def test_loop_completes_although_its_items_together_pass_the_limit_of_an_output(
    engine, monkeypatch
):
    monkeypatch.setattr(outcomes, "MAX_OUTPUT", 10_000)
    assert (
        len(
            engine.result(
                [
                    step(
                        "for_loop",
                        loop_over=list(range(30)),
                        loop_blocks=[step("evaluate", value="$ 'x' * 1000")],
                    )
                ]
            )
        )
        == 30
    )
    assert (
        "larger than the limit"
        in engine.run([step("evaluate", value="$ 'x' * 10001")]).failure_reason
    )


def stored_size(run):
    rows = sum(len(str(value)) for row in run.row.blocks.values_list() for value in row)
    files = sum(path.stat().st_size for path in Path(settings.HOME).glob(f"**/{run.id}/*"))
    return (
        rows
        + files
        + sum(map(len, Segment.objects.filter(run_id=run.id).values_list("text", flat=True)))
    )


@pytest.mark.slow
def test_growing_state_takes_room_in_step_with_its_data_and_comes_back_whole(engine):
    def flow(count):
        add = step("set", values={"rows": "$ state.get('rows', []) + [str(current_item) * 30]"})
        ask = step(
            "conditional",
            branch_conditions=[
                {"condition": "current_index == 150", "blocks": [step("wait_for_input")]}
            ],
        )
        loop = step(
            "for_loop",
            loop_over=f"$ range(100, {100 + count})",
            loop_blocks=[add, ask, step("evaluate", "none", value=0)],
        )
        return [
            loop,
            step("evaluate", value="$ 1 / (run.id != failing.output)", continue_on_failure=True),
            step("return", value="$ state['rows']"),
        ]

    small, large = (
        engine.run([step("evaluate", "failing", value="$ run.id"), *flow(count)]).answer(data={})
        for count in (200, 600)
    )

    assert large.result == [str(number) * 30 for number in range(100, 700)]
    assert stored_size(large) < 4 * stored_size(small)
    assert large.blocks["for_loop[500]/set"].output["rows"] == large.result[:501]
    again = RunView(retry(large.row, None, "ada@example.com").id).wait()
    large.row.delete()
    assert again.blocks["for_loop[500]/set"].output["rows"] == again.result[:501]


def test_slow_expression_moves_off_the_event_loop_the_first_time(engine, monkeypatch):
    threads, evaluate_fields = [], block_runner.evaluate_fields

    def watched(*given):
        fields = evaluate_fields(*given)
        threads.append(threading.current_thread().name)
        return fields

    monkeypatch.setattr(block_runner, "evaluate_fields", watched)
    monkeypatch.setattr(block_runner, "SLOW_SECONDS", 0)
    run = engine.run([step("evaluate", value="$ sum(n for n in range(100))")])
    assert run.result == 4950
    assert [name.partition("_")[0] for name in threads] == ["expressions"]


def test_rows_are_paired_without_a_walk_over_all_of_one_key(engine):
    """Comparing each with each, this would not end within the test's time."""
    rows = "$ [{'k': 'same', 'n': n} for n in range(%s)]"
    block = step(
        "match_rows",
        items=rows % "20000",
        against=rows % "25000, 5000, -1",
        on="k",
        compare="n",
        tolerance="0.01",
    )
    found = engine.result(
        [
            block,
            step(
                "evaluate", value="$ [len(_[key]) for key in ('matched', 'different', 'missing')]"
            ),
        ]
    )
    assert found == [14999, 5001, 0]


def test_work_whose_process_is_killed_is_done_again_and_only_a_lasting_crash_is_blamed(tmp_path):
    (tmp_path / "life").touch()
    dies_once = f"import os\nif os.listdir({str(tmp_path)!r}): os.remove({str(tmp_path / 'life')!r}); os._exit(1)"
    asyncio.run(processes.run_apart(exec, dies_once))
    assert not (tmp_path / "life").exists()
    with pytest.raises(processes.CrashedError):
        asyncio.run(processes.run_apart(os._exit, 1))


def test_work_that_is_given_up_is_stopped(tmp_path):
    note = tmp_path / "pid"
    endless = f"import os\nprint(os.getpid(), file=open({str(note)!r}, 'w'), flush=True)\nwhile True: pass"

    async def give_up():
        work = asyncio.create_task(processes.run_apart(exec, endless))
        await asyncio.to_thread(eventually, lambda: note.exists() and note.read_text())
        work.cancel()
        await asyncio.wait([work])
        await asyncio.to_thread(eventually, lambda: not psutil.pid_exists(int(note.read_text())))

    asyncio.run(give_up())


def test_work_that_passes_the_memory_cap_fails_with_the_limit():
    with pytest.raises(processes.CrashedError, match="limit of 4 GB"):
        asyncio.run(processes.run_apart(bytearray, processes.MAX_MEMORY + 1))


def test_ctrl_c_does_not_reach_work_in_another_process():
    assert asyncio.run(processes.run_apart(signal.raise_signal, signal.SIGINT)) is None


def test_pages_of_an_api_stop_at_a_stated_limit(engine, web, monkeypatch):
    monkeypatch.setattr("blocks.services.http.request.MAX_ALL_PAGES", 5000)
    web.routes["/"] = lambda request: [request.query.get("page", "1") * 2000]
    run = engine.run([step("http_request", url=web.url, paginate={"parameter": "page"})])
    assert ("more than the limit" in run.failure_reason, len(web.received)) == (True, 3)


FROZEN = {
    "after loading": ("<script>onload = () => setTimeout(() => { for (;;); }, 20)</script>", []),
    "while loading": ("<script>for (;;);</script>", []),
    "at a click": ("<button onclick='for (;;);'>Go</button>", [{"do": "click", "target": "Go"}]),
    "at a key": (
        "<label>Name <input oninput='for (;;);'></label>",
        [{"do": "fill", "target": "Name", "value": "Ida"}],
    ),
}


@pytest.mark.parametrize(("page", "actions"), FROZEN.values(), ids=FROZEN)
def test_frozen_page_is_called_frozen_and_closed(engine, web, monkeypatch, page, actions):
    monkeypatch.setattr(inpage, "ANSWER_SECONDS", 4)
    web.routes |= {"/": f"<p>Hm</p>{page}", "/fine": "<title>Fine</title>"}
    work = step("action", actions=actions) if actions else step("extraction", table=True)
    work |= {"label": "work", "url": web.url, "continue_on_failure": True, "on_interrupt": "fail"}
    run = engine.run([work, step("goto_url", url=f"{web.url}/fine")])
    assert run.status == "completed"
    assert "The page froze" in run.blocks["work"].failure_reason


@pytest.mark.slow
def test_person_is_told_of_another_sites_frame_that_froze_at_a_key(engine, web, monkeypatch):
    monkeypatch.setattr(inpage, "ANSWER_SECONDS", 4)
    web.routes["/"] = f"<iframe src={web.url.replace('127.0.0.1', 'localhost')}/inner></iframe>"
    web.routes["/inner"] = "<input aria-label=Name onkeydown='for (;;);'>"
    press = {"do": "press", "target": "Name", "value": "Enter"}
    run = engine.run([step("action", url=web.url, actions=[press])])
    assert (run.status, "The page froze" in str(question_of(run))) == ("paused", True)


@pytest.mark.slow
def test_click_that_sends_and_then_freezes_is_not_tried_again(engine, web, monkeypatch):
    monkeypatch.setattr(inpage, "ANSWER_SECONDS", 4)
    pay = "const it = new XMLHttpRequest(); it.open('POST', '/pay', false); it.send(); for (;;);"
    web.routes |= {"/": f'<button onclick="{pay}">Pay</button>', "/pay": "Paid"}
    click = {"do": "click", "target": "Pay"}
    run = engine.run([step("action", url=web.url, actions=[click], max_retries=1)])
    assert ("The page froze" in str(question_of(run)), len(web.at("/pay"))) == (True, 1)


@pytest.mark.slow
def test_page_that_waits_for_the_site_is_not_called_frozen(engine, web, monkeypatch):
    monkeypatch.setattr(inpage, "ANSWER_SECONDS", 4)
    Gate(web, "/slow", seconds=7)
    ask = "const it = new XMLHttpRequest(); it.open('GET', '/slow', false); it.send()"
    web.routes["/"] = f'<button onclick="{ask}; this.after(it.responseText)">Look up</button>'
    click = {"do": "click", "target": "Look up", "expect": "Through"}
    assert engine.run([step("action", url=web.url, actions=[click])]).status == "completed"


@pytest.mark.parametrize(
    ("first", "then", "warnings"),
    [([], "$ state.it + [_]", 1), (0, "$ state.it + 1", 1), (False, True, 0)],
)
def test_items_at_once_that_add_to_one_value_are_warned_of(engine, first, then, warnings):
    adding = step("set", values={"it": then, "scratch": "$ _"}) | {"label": "adding"}
    loop = step("for_loop", loop_over=[1, 2, 3], parallelism=2, loop_blocks=[adding])
    run = engine.run([step("set", values={"it": first}), loop])
    assert ['each changed "it"' in it["text"] for it in run.warnings] == [True] * warnings


def test_download_stops_at_a_stated_limit(engine, web, monkeypatch):
    monkeypatch.setattr("blocks.services.browser.downloads.MAX_SIZE", 1000)
    web.routes["/big.bin"] = b"x" * 2000
    run = engine.run([step("file_download", url=f"{web.url}/big.bin")])
    assert ("larger than the limit" in run.failure_reason, run.downloaded_files) == (True, [])
