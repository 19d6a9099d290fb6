"""What a run says of itself, and what it remembers for later ones."""

import pytest

from accounts.encryption import encrypt
from blocks.language.items import item_title, naming_fields
from blocks.loader import load
from builder.editor import drafts
from builder.editor.operations import Rename
from builder.models import Workflow
from runs import lifecycle
from runs.models import Alert, Delivery
from tests.browser.portal import step
from tests.support.engine import source_of

HALF_FAIL = step(
    "for_loop",
    loop_over=[1, 0, 2, 0],
    next_loop_on_failure=True,
    loop_blocks=[step("evaluate", value="$ 1 / _")],
)


@pytest.mark.parametrize(
    ("block", "shown", "alerts"),
    [
        (step("terminate"), "terminated", 0),
        (step("for_loop", loop_over=[1], loop_blocks=[step("terminate")]), "terminated", 0),
        (step("for_loop", loop_over=[], complete_if_empty=False, loop_blocks=[]), "failed", 1),
    ],
)
def test_only_a_stop_that_was_meant_is_no_failure(engine, block, shown, alerts):
    version = engine.publish([block])
    Alert.objects.create(
        workflow=version.workflow, encrypted=encrypt("ops@example.com"), events=["failed"]
    )
    run = engine.run(version)
    assert (run.status, run.row.shown_status, Delivery.objects.count()) == (
        "terminated",
        shown,
        alerts,
    )


@pytest.mark.parametrize("waits", [True, False])
def test_failed_items_are_counted_with_those_of_child_runs(engine, waits):
    child = engine.publish([HALF_FAIL], title="Child")
    start = step("workflow_trigger", workflow=child.workflow_id, wait_for_completion=waits)
    run = engine.run([start, HALF_FAIL])
    type(run)(run.row.children.get().id).wait()
    assert (run.status, run.failed_items, run.row.shown_status) == ("completed", 4, "partial")


def test_items_are_named_by_what_tells_them_apart():
    rows = [
        {"Column 1": "false", "State": "Open", "Supplier": name, "Number": number}
        for name, number in (("Alder", 1), ("Alder", 2), ("Birch", 1))
    ]
    assert [item_title(row, naming_fields(rows), 0) for row in rows] == [
        "Alder · 1",
        "Alder · 2",
        "Birch · 1",
    ]
    assert item_title(rows[1], naming_fields(rows[:2]), 0) == "2"


def seen_loop(*blocks, items=("a", "b"), **fields):
    fields = {"skip_seen": "{{ current_item }}"} | fields
    return step("for_loop", "each", loop_over=list(items), loop_blocks=list(blocks), **fields)


def test_name_that_is_the_same_for_every_item_is_refused():
    flow = [
        step("evaluate", "rows", value=["a"]),
        seen_loop(skip_seen='{{ rows.output | join(", ") }}'),
    ]
    assert ["same for every item" in it.message for it in load(source_of(flow)).mistakes] == [True]


def test_two_different_items_of_one_name_are_not_silently_one(engine):
    invoices = [{"Supplier": name, "Number": 1001} for name in ("Alder", "Birch")]
    run = engine.run([seen_loop(items=invoices, skip_seen="{{ current_item.Number }}")])
    assert 'also named "1001"' in run.warnings[0]["text"]


def test_with_auto_a_cancelled_run_keeps_what_it_sent_and_not_what_it_only_read(engine, web):
    web.routes["/"] = {}
    call = step("http_request", url=web.url, method="{{ current_item }}")
    version = engine.publish(
        [seen_loop(call, items=["POST", "GET"], mark_seen="auto"), step("wait_for_input")]
    )
    lifecycle.cancel(engine.run(version).id, "Enough.")
    engine.run(version)
    assert [request.method for request in web.received] == ["POST", "GET", "GET"]


def test_renamed_loop_still_knows_its_items(engine):
    version = engine.publish([seen_loop(step("evaluate", value="$ _"))])
    assert engine.result(version) == ["a", "b"]
    drafts.change(version.workflow_id, Rename(block="each", name="every"))
    renamed = Workflow.objects.get(pk=version.workflow_id)
    assert engine.result(engine.publish(renamed.draft, renamed)) == []


def test_secret_that_is_kept_for_later_runs_still_works_there(engine, web):
    web.routes["/"] = {"token": "t0ken-of-the-day"}
    engine.credential("key", secret_value="the-stored-key")
    get = step("http_request", "token", url=web.url, secret_response_paths=["token"])
    keep = step("set", persist=True, values={"both": "{{ token.output.token }} {{ secrets.key }}"})
    first = engine.publish([get, keep])
    engine.result(first)
    use = step("http_request", url=web.url, headers={"X-Both": "{{ kept.output }}"})

    run = engine.run(
        engine.publish([step("get", "kept", key="both", persist=True), use], first.workflow)
    )

    assert web.received[-1].headers["X-Both"] == "t0ken-of-the-day the-stored-key"
    assert "t0ken" not in str(list(run.row.blocks.values()))
