"""A parent that is tried again does not send again what its child has sent."""

import pytest
from django.db.models import F

from runs.deletion import delete_runs
from runs.retries import retry
from tests.blocks.one import block
from tests.support.engine import RunView
from tests.support.web import Reply


def retried(run_id, version=None):
    return RunView(retry(RunView(run_id).row, version, "ada@example.com").id).wait()


def starting(who="Nora", **fields):
    return block("workflow_trigger", "start", workflow="Child", payload={"who": who}, **fields)


@pytest.fixture
def onboarding(engine, web):
    """The child posts to /payroll, and then to /badge, which refuses once."""
    web.routes["/payroll"] = "ok"
    web.routes["/badge"] = lambda _: Reply("No", 400) if len(web.at("/badge")) == 1 else "made"
    posts = [
        block("http_request", it, method="POST", url=f"{web.url}/{it}", body="{{ name.output }}")
        for it in ("payroll", "badge")
    ]
    name = block("evaluate", "name", value={"who": "{{ who }}"})
    engine.publish([name, *posts], title="Child", parameters=[{"key": "who"}])
    return lambda: [(it.path, it.json["who"]) for it in web.received]


ONCE = [("/payroll", "Nora"), ("/badge", "Nora"), ("/badge", "Nora")]


def test_a_retried_parent_goes_on_where_its_child_failed(engine, onboarding):
    run = retried(engine.run([starting()]).id)
    assert (run.status, run.result, run.warnings, onboarding()) == ("completed", "made", [], ONCE)


def test_so_does_one_whose_child_has_its_own_seed_as_in_the_first_release(engine, onboarding):
    failed = engine.run([starting()])
    failed.row.children.update(key_seed=F("id"))
    assert (retried(failed.id).result, onboarding()) == ("made", ONCE)


def test_so_does_a_further_attempt(engine, onboarding):
    assert (engine.result([starting(max_retries=1)]), onboarding()) == ("made", ONCE)


def test_a_parent_takes_the_result_of_a_child_that_was_retried_by_hand(engine, onboarding):
    failed = engine.run([starting()])
    child = retried(failed.row.children.get().id)
    run = retried(failed.id)
    assert (run.result, run.output["start_output"]["workflow_run_id"]) == ("made", child.id)
    assert (run.waiting_for, onboarding()) == ([], ONCE)


def test_other_parameters_reach_what_is_left_and_are_warned_of(engine, onboarding):
    failed = engine.run([starting()])
    run = retried(failed.id, engine.publish([starting("Norah")], failed.row.workflow))
    assert onboarding() == [*ONCE[:2], ("/badge", "Norah")]
    assert 'with who "Nora" in place of "Norah"' in run.warnings[0]["text"]


def test_other_parameters_fail_where_the_child_has_finished_by_hand(engine, onboarding):
    failed = engine.run([starting()])
    retried(failed.row.children.get().id)
    run = retried(failed.id, engine.publish([starting("Norah")], failed.row.workflow))
    assert 'has done this already, with who "Nora"' in run.failure_reason
    assert (retried(run.id, failed.row.version).result, onboarding()) == ("made", ONCE)


@pytest.mark.parametrize(("who", "status"), [("Nora", "completed"), ("Norah", "failed")])
def test_the_parents_id_in_a_parameter_is_no_change_and_hides_none(engine, onboarding, who, status):
    failed = engine.run([starting("Nora {{ run.id }}")])
    retried(failed.row.children.get().id)
    version = engine.publish([starting(who + " {{ run.id }}")], failed.row.workflow)
    assert (retried(failed.id, version).status, len(onboarding())) == (status, 3)


def test_a_child_whose_earlier_run_is_gone_is_not_started_again(engine, onboarding):
    failed = engine.run([starting()])
    delete_runs([failed.row.children.get().id])
    assert "what it sent is not known" in retried(failed.id).failure_reason
    assert onboarding() == ONCE[:2]


def test_a_child_that_only_reads_starts_afresh(engine, web):
    web.routes["/"] = lambda _: {"is_ready": len(web.received) > 1}
    blocks = [block("http_request", url=web.url), block("evaluate", "b", value="$ 1 / _.is_ready")]
    engine.publish(blocks, title="Child", parameters=[{"key": "who"}])
    assert engine.result([starting(max_retries=1)]) == 1


def test_a_child_that_nobody_waits_for_is_started_once(engine, web, onboarding):
    web.routes["/badge"] = "made"
    stop = block("error", "stop", message="No", continue_on_failure=True)
    first = engine.run([stop, starting(wait_for_completion=False)])
    RunView(first.row.children.get().id).wait()
    assert (retried(first.id).status, onboarding()) == ("completed", ONCE[:2])


@pytest.mark.parametrize("by_hand_first", [False, True])
def test_a_parent_retries_the_items_that_its_child_passed_over(engine, web, by_hand_first):
    web.routes["/"] = lambda _: Reply("No", 400) if len(web.received) == 2 else "ok"
    post = block(
        "http_request", "post", method="POST", url=web.url, body={"n": "{{ current_value }}"}
    )
    each = block(
        "for_loop", loop_over=["a", "b", "c"], loop_blocks=[post], next_loop_on_failure=True
    )
    engine.publish([each], title="Child", parameters=[{"key": "who"}])
    first = engine.run([starting()])
    if by_hand_first:
        retried(first.row.children.get().id)
    again = retried(first.id)
    assert (first.row.failed_items, again.status, again.row.failed_items) == (1, "completed", 0)
    assert [it.json["n"] for it in web.received] == ["a", "b", "c", "b"]
