"""A retry in another version sends nothing again, and loses no input."""

import pytest

from blocks.language.parameters import InputError
from runs.retries import retry
from tests.blocks.one import block
from tests.support.engine import RunView
from tests.support.web import Reply


def post(web, label="post", body="{{ current_value }}"):
    return block("http_request", label, method="POST", url=web.url, body={"n": body})


def each(*blocks, label="each"):
    return block("for_loop", label, loop_over=["a", "b"], loop_blocks=list(blocks))


def always(*blocks):
    return block("for_loop", "once", loop_over=[1], loop_blocks=list(blocks))


def head(web, label="head"):
    return post(web, label, "head")


@pytest.fixture
def failed(engine, web):
    """It has sent "head" and "a", and "b" was refused."""
    web.routes["/"] = lambda _: Reply("No", 400) if len(web.received) == 3 else "ok"
    return engine.run([head(web), each(post(web))]).row


@pytest.mark.parametrize(
    "changed",
    [
        lambda web: [head(web), each(post(web), label="each_order")],
        lambda web: [head(web, "first"), each(post(web))],
        lambda web: [head(web), always(each(post(web)))],
        lambda web: [always(head(web)), each(post(web))],
    ],
)
def test_a_version_that_would_not_know_a_sender_again_is_refused(engine, web, failed, changed):
    version = engine.publish(changed(web), failed.workflow)
    with pytest.raises(InputError, match="could be sent again"):
        retry(failed, version, "ada@example.com")


@pytest.mark.parametrize(
    "changed",
    [
        lambda web: [head(web), each(post(web, "order"))],
        lambda web: [each(post(web))],
        lambda web: [block("log", message="Hi"), head(web), each(post(web))],
    ],
)
def test_other_changes_are_taken(engine, web, failed, changed):
    version = engine.publish(changed(web), failed.workflow)
    assert RunView(retry(failed, version, "ada@example.com").id).wait().status == "completed"
    assert [it.json["n"] for it in web.received] == ["head", "a", "b", "b"]


def test_a_renamed_parameter_does_not_fall_back_on_its_default(engine):
    blocks = [block("error", message="Down")]
    failed = engine.run(blocks, parameters=[{"key": "amount", "default": "5"}]).row
    version = engine.publish(blocks, failed.workflow, parameters=[{"key": "fee", "default": "5"}])
    with pytest.raises(InputError, match='no "amount", whose value would be lost'):
        retry(failed, version, "ada@example.com")


def test_items_of_a_still_earlier_version_are_kept(engine, web, failed):
    stop = block("error", "stop", message="Down")
    second = engine.publish([head(web), each(post(web, "order")), stop], failed.workflow)
    failed = RunView(retry(failed, second, "ada@example.com").id).wait().row
    third = engine.publish(
        [head(web), each(post(web, "order")), block("log", message="Hi")], failed.workflow
    )
    assert RunView(retry(failed, third, "ada@example.com").id).wait().status == "completed"
    assert len(web.received) == 4
