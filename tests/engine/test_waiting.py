import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from blocks.language.parameters import InputError
from runs import lifecycle
from runs.engine import leases, rows
from runs.models import Run, RunWait
from tests.support.engine import RunView, eventually

ASK = "{block_type: wait_for_input, label: ask}"


def test_a_long_wait_frees_the_worker_and_survives_its_restart(engine):
    run = engine.start("- {block_type: wait, label: nap, duration: {seconds: 4}}")
    (waiting,) = eventually(lambda: not engine.worker._active and run.waiting_for)
    engine.worker.stop()
    engine.start_worker()
    assert (waiting["kind"], run.wait().status) == ("timer", "completed")
    assert run.finished_at.isoformat() >= waiting["info"]["until"]


def test_waiting_runs_cost_no_threads(engine):
    version = engine.publish("- {block_type: wait, label: nap, duration: {days: 90}}")
    engine.run(f"- {ASK}")
    threads = threading.active_count()
    for _ in range(200):
        engine.start(version)
    eventually(lambda: Run.objects.filter(version=version, status="paused").count() == 200)
    assert threading.active_count() <= threads + 2
    eventually(lambda: not engine.worker._active)
    assert Run.objects.filter(version=version).first().wake_at > timezone.now() + timedelta(days=89)


def test_a_second_delivery_of_a_message_does_nothing(engine):
    run = engine.run(f"- {ASK}")
    engine.worker.submit(run.id).result()
    assert (run.status, run.row.lease, len(run.waiting_for)) == ("paused", 1, 1)


def test_an_answer_is_checked_typed_and_taken_once(engine):
    run = engine.run("""
        - block_type: wait_for_input
          label: ask
          fields: [{key: count, type: integer}, {key: pin, type: secret}]
        - {block_type: evaluate, label: more, value: [$ _.count + 1, $ _.pin]}
    """)
    request = RunWait.objects.get(pk=run.waiting_for[0]["request_id"])
    with pytest.raises(InputError, match="count"):
        run.answer(data={"count": "many", "pin": "x"})
    count, pin = run.answer(data={"count": "4", "pin": "482915"}).result
    assert (count, pin.startswith("placeholder_")) == (5, True)
    with pytest.raises(lifecycle.TooLateError):
        lifecycle.answer(request, {"data": 1}, "bo@example.com", "Answered")


def test_a_question_times_out(engine):
    run = engine.start("- {block_type: wait_for_input, label: ask, timeout_seconds: 0.5}")
    eventually(lambda: run.finished_at)
    assert (run.status, run.blocks["ask"].status) == ("failed", "timed_out")


def test_waiting_items_free_their_slots_and_keep_their_own_data(engine):
    run = engine.run("""
        - block_type: for_loop
          label: each
          loop_over: [a, b, c, d, e]
          parallelism: 2
          loop_blocks:
            - {block_type: wait_for_input, label: ask, info: $ _}
            - {block_type: evaluate, label: pair, value: $ current_item + _}
    """)
    assert [entry["info"] for entry in run.waiting_for] == list("abcde")
    for index in (3, 0, 2, 1, 0):
        run.answer(index, data=run.waiting_for[index]["info"].upper())
    assert run.result == ["aA", "bB", "cC", "dD", "eE"]


def test_a_branch_hears_its_answer_while_another_is_at_work(engine):
    run = engine.start(f"""
        - block_type: parallel
          label: both
          branches:
            - blocks: [{ASK}, {{block_type: return, label: done, value: $ _}}]
            - blocks:
                - block_type: while_loop
                  label: spin
                  condition: "True"
                  loop_blocks: [{{block_type: wait, label: nap, wait_sec: 0.2}}]
    """)
    eventually(lambda: run.waiting_for)
    assert (run.answer(data="heard").result, run.row.lease) == (
        "heard",
        2,
    )  # One claim, and the end.


def test_a_pause_at_every_item_does_not_reread_the_items_before(engine, monkeypatch):
    read, load = [], rows._load
    monkeypatch.setattr(rows, "_load", lambda query: read.append(load(query)) or read[-1])
    run = engine.run(
        f"- {{block_type: for_loop, label: each, loop_over: $ range(40), loop_blocks: [{ASK}]}}"
    )
    for number in range(40):
        run.answer(data=number)
    assert run.result == list(range(40))
    assert sum(map(len, read)) < 40 * 8


CHILD = """
    title: Child
    parameters: [{key: n, type: integer}]
    blocks: [{block_type: wait_for_input, label: ask}, {block_type: evaluate, label: sum, value: $ _ // n}]
"""
PARENT = "- {block_type: workflow_trigger, label: child, workflow: Child, payload: {n: %d}}"


def child_of(run):
    return RunView(eventually(lambda: run.row.children.first()).id).wait()


def test_a_parent_rests_until_its_child_ends_and_gets_its_result(engine):
    engine.publish(CHILD)
    run = engine.start(PARENT % 2)
    child = child_of(run)
    eventually(lambda: run.status == "paused")
    child.answer(data=10)
    assert (run.wait().result, run.output["child_output"]["workflow_run_id"]) == (5, child.id)


def test_a_failed_child_fails_its_parent(engine):
    engine.publish(CHILD)
    run = engine.start(PARENT % 0)
    child_of(run).answer(data=10)
    assert "divides by zero" in run.wait().failure_reason


def test_cancelling_a_run_cancels_its_children_and_their_questions(engine):
    engine.publish(CHILD)
    run = engine.start(PARENT % 1)
    child = child_of(run)
    lifecycle.cancel(run.id, "Enough.")
    assert (run.status, child.status, child.waiting_for) == ("canceled", "canceled", [])


def test_a_workflow_that_starts_itself_stops_at_depth_10(engine):
    run = engine.run(
        "- {block_type: workflow_trigger, label: again, workflow: Test}", run_sequentially=True
    )
    assert ("10 deep" in run.failure_reason, Run.objects.count()) == (True, 11)


def test_sequential_runs_take_turns_in_order(engine):
    version = engine.publish(f"- {ASK}", run_sequentially=True)
    first, second, third = (engine.start(version) for _ in range(3))
    first.wait()
    lifecycle.cancel(second.id, "Not this one.")
    engine.worker.submit(third.id).result()
    assert third.status == "queued"
    first.answer(data=1)
    assert third.wait().started_at >= first.finished_at


SEEN = """
    parameters: [{key: items, type: json}]
    blocks:
      - block_type: for_loop
        label: each
        loop_over: "{{ items }}"
        skip_seen: "{{ current_item }}"
        mark_seen: %s
        next_loop_on_failure: true
        loop_blocks: [{block_type: evaluate, label: share, value: $ 12 // _}]
      - {block_type: wait_for_input, label: ask}
      - {block_type: evaluate, label: last, value: $ 1 / _}
"""


@pytest.mark.parametrize(("mark_seen", "after_failure"), [("run", [12, 6, 3]), ("item", [3])])
def test_seen_items_are_left_out(engine, mark_seen, after_failure):
    version = engine.publish(SEEN % mark_seen)

    def done_by(run):
        return run.output["each_output"]["results"]

    engine.run(version, {"items": [1, 2, 3]}, test=True).answer(data=1)
    waiting = engine.run(version, {"items": [1, 2]})
    meanwhile = engine.run(version, {"items": [1, 2, 3, 0]}).answer(data=1)
    assert (done_by(waiting), done_by(meanwhile)) == ([12, 6], [4, None])
    assert waiting.answer(data=0).status == "failed"
    assert done_by(engine.run(version, {"items": [1, 2, 3, 4]})) == after_failure
    assert done_by(engine.run(version, {"items": [0]})) == [None]


def test_a_worker_that_lost_its_lease_writes_nothing(engine):
    run = engine.run(f"- {ASK}")
    Run.objects.filter(pk=run.id).update(
        held_by="me", held_until=timezone.now() + leases.LEASE, wake_at=timezone.now()
    )
    stalled = leases.claim(run.id, "me")
    assert leases.claim(run.id, "me") is None
    Run.objects.filter(pk=run.id).update(wake_at=timezone.now())
    leases.fence(leases.claim(run.id, "me"))
    with pytest.raises(leases.LeaseLostError):
        leases.fence(stalled)


def test_a_run_that_keeps_killing_its_worker_fails(engine):
    run = engine.run(f"- {ASK}")
    for _ in range(6):
        held = {"held_by": "me", "held_until": timezone.now() + leases.LEASE}
        Run.objects.filter(pk=run.id).update(wake_at=timezone.now(), **held)
        leases.claim(run.id, "me")
    assert (run.status, "died 5 times" in run.failure_reason) == ("failed", True)
