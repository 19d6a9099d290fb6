"""Real processes are killed, frozen and restarted under load, while a server counts the effects."""

import random
import signal
import time
from collections import Counter
from contextlib import ExitStack, suppress

import httpx
import psycopg
import pytest

from tests.support.engine import eventually
from tests.support.server import Server
from tests.support.services import Postgres, Redis

FROZEN_SECONDS = 18  # Longer than a lease.
FLOW = """
parameters: [{key: url, type: string}]
subflows:
  report: [{block_type: http_request, label: inner, method: POST, url: "{{ url }}", body: {run: $ run.id, at: inner}}]
blocks:
  - {block_type: http_request, label: first, method: POST, url: "{{ url }}", body: {run: $ run.id, at: first}}
  - block_type: for_loop
    label: each
    loop_over: [0, 1, 2]
    parallelism: 2
    loop_blocks:
      - {block_type: http_request, label: item, method: POST, url: "{{ url }}", body: {run: $ run.id, at: "each[{{ _ }}]/item"}}
      - {block_type: set, label: note, values: "$ {f'item {current_item}': True}"}
  - {block_type: wait, label: rest, wait_sec: "$ random.choice([0, 0.5, 4])"}
  - block_type: conditional
    label: route
    branch_conditions: [{condition: len(state) == 3, blocks: [{block_type: call, label: last, subflow: report}]}]
  - {block_type: return, label: done, value: $ list(state)}
"""
EFFECTS = ("first", "each[0]/item", "each[1]/item", "each[2]/item", "inner")


class Storm:
    def __init__(self, api_server, web):
        self.server, self.web = api_server, web
        self.random = random.Random(4)
        self.runs, self.allowed_again = [], Counter()
        self.kills = self.questions = 0
        web.routes["/count"] = lambda _: time.sleep(0.25) or {}
        self.workflow = api_server.publish(FLOW)

    @property
    def counted(self):
        return Counter(
            (request.json["run"], request.json["at"]) for request in list(self.web.received)
        )

    def call(self, method, path, **options):
        """Asks until it is answered, as a client would while the database restarts."""

        def once():
            with suppress(httpx.TransportError):
                reply = self.server.api.request(method, path, **options)
                return reply if reply.status_code < 500 else None
            return None

        return eventually(once).json()

    def start_runs(self, count):
        seen = len(self.web.received)
        for _ in range(count):
            body = {"workflow_id": self.workflow, "parameters": {"url": f"{self.web.url}/count"}}
            key = {"Idempotency-Key": str(len(self.runs))}
            self.runs.append(self.call("POST", "/run/workflows", json=body, headers=key)["run_id"])
        eventually(lambda: len(self.web.received) > seen)
        time.sleep(self.random.uniform(0, 0.8))

    def kill(self, process):
        process.kill()
        self.kills += 1
        process.start()

    def answer_as_a_person_would(self, run):
        for waiting in run["waiting_for"]:
            if waiting["kind"] != "interrupted":
                continue
            effect = run["run_id"], waiting["path"] if waiting["path"] in EFFECTS else "inner"
            arrived = self.counted[effect] > 0
            self.allowed_again[effect] += not arrived
            self.questions += 1
            decision = {"decision": "skip" if arrived else "retry"}
            self.call(
                "POST", f"/runs/{run['run_id']}/requests/{waiting['request_id']}", json=decision
            )

    def check_the_end(self):
        def all_ended():
            runs = self.call("GET", "/runs", params={"page_size": 1000})
            for run in runs:
                if run["status"] == "paused":
                    self.answer_as_a_person_would(run)
            time.sleep(0.5)
            return runs if all(run["finished_at"] for run in runs) else None

        runs = eventually(all_ended, 150)
        assert sorted(run["run_id"] for run in runs) == sorted(self.runs)
        assert {(run["status"], run["failure_reason"]) for run in runs} == {("completed", None)}
        assert {tuple(run["result"]) for run in runs} == {("item 0", "item 1", "item 2")}
        counted, expected = self.counted, [(run, at) for run in self.runs for at in EFFECTS]
        assert [effect for effect in expected if not counted[effect]] == []
        assert [
            effect for effect in expected if counted[effect] > 1 + self.allowed_again[effect]
        ] == []
        repeated = counted.total() - len(expected)
        print(
            f"\n{len(runs)} runs, {self.kills} kills, {len(expected)} effects, {self.questions} questions, {repeated} repeated on request"
        )


def soak(*values):
    return pytest.param(*values, marks=[pytest.mark.soak, pytest.mark.timeout(1500)])


@pytest.mark.parametrize(
    ("runs", "kills"), [pytest.param(24, 3, marks=pytest.mark.slow), soak(200, 32)]
)
def test_no_run_is_lost_and_no_effect_repeated_on_postgresql_and_redis(tmp_path, web, runs, kills):
    with ExitStack() as stack:
        postgres, redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
        variables = {
            "DATABASE_URL": postgres.url,
            "REDIS_URL": redis.url,
            "BLOCKWRIGHT_ALLOW_HOSTS": "127.0.0.1",
        }
        storm = Storm(stack.enter_context(Server(tmp_path, "web", **variables)), web)
        workers = [stack.enter_context(Server(tmp_path, "worker", **variables)) for _ in range(3)]
        batch = runs // (kills + 3)
        storm.start_runs(runs - batch * (kills + 2))
        frozen, thaw_at = workers[0], time.monotonic() + FROZEN_SECONDS
        frozen.process.send_signal(signal.SIGSTOP)
        stack.callback(lambda: frozen.process.send_signal(signal.SIGCONT))
        for number in range(kills):
            is_frozen = time.monotonic() < thaw_at
            if not is_frozen:
                frozen.process.send_signal(signal.SIGCONT)
            storm.start_runs(batch)
            storm.kill(storm.random.choice(workers[is_frozen:]))
            if number == kills // 3:
                storm.start_runs(batch)
                redis.client.flushall()
            if number == kills // 2:
                storm.start_runs(batch)
                postgres.crash_and_restart()
        time.sleep(max(thaw_at - time.monotonic(), 0))
        frozen.process.send_signal(signal.SIGCONT)
        storm.check_the_end()


@pytest.mark.slow
def test_a_worker_frozen_inside_a_transaction_holds_up_no_other(tmp_path):
    with Postgres() as postgres, Server(tmp_path, DATABASE_URL=postgres.url) as server:
        asking = server.publish("- {block_type: wait_for_input, label: ask}")
        locked = [server.wait(server.start_run(asking))["run_id"] for _ in range(6)]
        with psycopg.connect(postgres.url) as frozen:
            frozen.execute("UPDATE runs_run SET wake_at = now() + interval '1 second'")
            frozen.commit()
            frozen.execute("SELECT 1 FROM runs_run WHERE id = ANY(%s) FOR UPDATE", [locked])
            later = server.publish("- {block_type: wait, label: rest, wait_sec: 3.5}")
            assert server.wait(server.start_run(later), 45)["status"] == "completed"


@pytest.mark.parametrize(("runs", "kills"), [(8, 2), soak(60, 10)])
def test_no_run_is_lost_and_no_effect_repeated_on_the_embedded_default(tmp_path, web, runs, kills):
    with Server(tmp_path, BLOCKWRIGHT_ALLOW_HOSTS="127.0.0.1") as server:
        storm = Storm(server, web)
        for _ in range(kills):
            storm.start_runs(runs // kills)
            storm.kill(server)
        storm.check_the_end()
        assert storm.questions
