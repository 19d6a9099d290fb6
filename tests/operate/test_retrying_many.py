"""Many failed runs are retried at once, and none twice."""

import html
import re

import pytest

from accounts.models import Role, StoredCredential
from accounts.workspaces import FIRST, Workspace, inside
from runs.models import Run
from runs.retries import retry
from runs.views import bulk_retry
from tests.browser.portal import step
from tests.support.client import hidden_fields, member_client, shown_form
from tests.support.engine import RunView
from tests.support.web import Reply


@pytest.fixture
def runner(engine):
    return member_client("ada@example.com", Role.RUNNER)


def send(client, form):
    """What the next page says, once the retries have ended."""
    page = client.post("/runs/retry/", form, follow=True).text
    for run in Run.objects.filter(trigger="retry"):
        RunView(run.id).wait()
    return html.unescape(page)


def test_all_that_the_filter_shows_are_retried_once_and_the_rest_say_why(engine, runner, web):
    web.routes |= {"/order": "ok", "/stock": Reply("down", 404)}
    engine.credential("portal", secret_value="a secret")
    blocks = [
        step("http_request", "order", method="POST", url=f"{web.url}/order"),
        step("http_request", "stock", url=f"{web.url}/stock"),
    ]
    parameters = [{"key": "it", "type": "credential", "required": False}]
    version = engine.publish(blocks, parameters=parameters)
    plain, taken, lacking = (engine.run(version, it) for it in ({}, {}, {"it": "portal"}))
    engine.run([step("evaluate", value="$ 1 / 0")], title="Filtered out")
    web.routes["/stock"] = "ok"
    engine.run(version)
    address = f"/runs/retry/?all=1&workflow={version.workflow_id}"
    form, other_tab = shown_form(runner, address), shown_form(runner, address)
    assert form["runs"].split() == [plain.id, taken.id, lacking.id]
    RunView(retry(taken.row, None, "eve").id).wait()
    StoredCredential.objects.all().delete()

    for _ in range(2):
        page = send(runner, form)
        assert "Started 1 retry" in page
    assert ("has been retried, as run 5" in page, 'no credential named "portal"' in page) == (
        True,
        True,
    )
    assert "No retry was started" in send(runner, other_tab)
    new = plain.row.retries.get()
    assert (new.status, new.started_by, len(web.at("/order"))) == (
        "completed",
        "ada@example.com",
        4,
    )
    ticks = re.findall(
        r'name="run" value="(\w+)"', runner.get(f"/runs/?workflow={version.workflow_id}").text
    )
    assert ticks == [lacking.id]
    assert "Retry all" not in member_client("eve@example.com", Role.VIEWER).get("/runs/").text


def test_a_retry_that_failed_again_is_not_retried_from_an_old_page(engine, runner):
    run = engine.run([step("evaluate", value="$ 1 / 0")])
    for form in [shown_form(runner, f"/runs/retry/?run={run.id}") for _ in range(2)]:
        send(runner, form)
    assert Run.objects.count() == 2


@pytest.mark.parametrize(("version", "status"), [("live", "completed"), ("same", "failed")])
def test_the_version_is_chosen_and_a_long_list_goes_in_parts(
    engine, runner, monkeypatch, version, status
):
    monkeypatch.setattr(bulk_retry, "MOST_RUNS", 1)
    broken = engine.publish([step("evaluate", value="$ 1 / 0")])
    first, second = engine.run(broken), engine.run(broken)
    engine.publish([step("evaluate", value=1)], broken.workflow)
    for run in (first, second):
        send(runner, shown_form(runner, f"/runs/retry/?all=1&version={version}"))
        assert run.row.retries.get().status == status


@pytest.mark.parametrize("is_awaited", [True, False])
def test_a_child_is_done_again_once(engine, runner, web, is_awaited):
    web.routes["/"] = Reply("down", 404)
    call = step("http_request", url=web.url)
    engine.publish([call], title="Child")
    engine.run([step("workflow_trigger", workflow="Child", wait_for_completion=is_awaited), call])
    RunView(Run.objects.get(workflow__title="Child").id).wait()
    web.routes["/"] = "ok"
    page = send(runner, shown_form(runner, "/runs/retry/?all=1"))
    assert ("as a part of run 1 of Test" in page) == is_awaited
    for title in ("Test", "Child"):
        runs = Run.objects.filter(workflow__title=title).order_by("number")
        assert [it.status for it in runs] == ["failed", "completed"]


def test_items_that_failed_count_and_what_would_run_again_is_said(engine, runner):
    loop = step("for_loop", loop_over=[0, 1], next_loop_on_failure=True)
    loop["loop_blocks"] = [step("evaluate", value="$ 1 / _")]
    engine.run([loop, step("log", title="Tell everyone", message="done")])
    assert "although it succeeded: Tell everyone" in runner.get("/runs/retry/?all=1").text


def test_another_workspaces_run_is_not_retried(engine, runner):
    with inside(Workspace.objects.create(name="HR").pk):
        theirs = engine.run([step("evaluate", value="$ 1 / 0")])
    with inside(FIRST):
        engine.run([step("evaluate", value="$ 1 / 0")])
    form = hidden_fields(runner.get("/runs/retry/?all=1").text)
    assert theirs.id not in form["runs"]
    assert "No retry was started" in send(runner, form | {"runs": theirs.id})
    assert Run.objects.count() == 2
