"""A retry can repeat the look-ups that led to a failure, and still sends nothing twice."""

import pytest

from accounts.models import Role
from runs.models import Run
from tests.browser.portal import step
from tests.support.client import member_client, shown_form
from tests.support.engine import RunView
from tests.support.web import Reply


@pytest.mark.parametrize("fails_in", ["a branch", "the send"])
def test_an_order_that_was_added_since_is_found(engine, web, fails_in):
    orders = {"a": "A-1"}
    web.routes["/order"] = lambda it: {"order": orders.get(it.query["of"])}
    web.routes["/book"] = lambda it: "ok" if it.json["order"] else Reply("No order", 400)
    web.routes["/note"] = "ok"
    missing = {"condition": "not look.output.order", "blocks": [step("error", message="None")]}
    inside = [
        step("http_request", "note", method="POST", url=f"{web.url}/note"),
        step("http_request", "look", title="Look", url=web.url + "/order?of={{ current_value }}"),
        *([step("conditional", branch_conditions=[missing])] if fails_in == "a branch" else []),
        step("http_request", "book", method="POST", url=f"{web.url}/book", body="$ look.output"),
    ]
    failed = engine.run([step("for_loop", "each", loop_over=["a", "b"], loop_blocks=inside)])
    orders["b"] = "B-2"

    runner, address = member_client("ada@example.com", Role.RUNNER), f"/runs/{failed.id}/retry/"
    assert "nothing is sent twice: Look" in runner.get(address).text
    runner.post(address, shown_form(runner, address) | {"read_again": "on"})

    assert RunView(Run.objects.get(retry_of=failed.id).id).wait().status == "completed"
    assert [it.json["order"] for it in web.at("/book") if it.json["order"]] == ["A-1", "B-2"]
    assert len(web.at("/note")) == 2
