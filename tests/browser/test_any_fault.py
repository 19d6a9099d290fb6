"""A random browser flow under random faults books what was meant, once, and says so truthfully."""

import os

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from blocks.services.browser import targets
from runs.models.journal import ITEM
from runs.retries import retry
from tests.browser.bank import Bank
from tests.browser.payments import PAYMENTS, booking_of, decision_after_a_look, item_at, paying
from tests.support.engine import RunView
from tests.support.web import Web

FAULTS = ("", "refuse", "422", "lapse", "lapse after", "504", "slow", "restart")
FLOWS = st.fixed_dictionaries(
    {
        "layout": st.sampled_from(["one block", "pay apart", "approval"]),
        "opens_form": st.booleans(),
        "readers": st.sampled_from([(), ("check",), ("check", "read")]),
        "max_retries": st.integers(0, 1),
    }
)
SITES = st.sampled_from(["page", "redirect", "script"])
AT_EACH_PAYMENT = st.lists(
    st.lists(st.sampled_from(FAULTS), min_size=1, max_size=2), min_size=3, max_size=3
)
AT_EACH_PAUSE = st.lists(st.sampled_from(["", "restart", "lapse", "both"]), min_size=4, max_size=4)


def check_any_fault(engine, style, flow, faults, pauses):
    def restart():
        engine.worker.stop(grace=0)
        engine.start_worker()

    def see_through(run):
        while run.wait().waiting_for:
            pause = pauses.pop() if pauses else ""
            if pause in ("restart", "both"):
                restart()
            if pause in ("lapse", "both"):
                bank.sessions.clear()
            request = run.waiting_for[0]
            if request["kind"] == "interrupted":
                name = PAYMENTS[item_at(request["path"])]["Name"]
                assert request["info"]["values"]["Name"] == name
                run.answer(decision=decision_after_a_look(bank, name))
            else:
                run.answer(data={})
        assert run.status == "completed", run
        meant = [booking_of(payment) for payment in PAYMENTS]
        assert [booking for booking in bank.book if booking not in meant] == []
        assert set(bank.names.values()) <= {1}
        green = run.row.blocks.filter(block_type=ITEM, status="completed")
        assert [item.summary for item in green if not bank.names[item.summary]] == []
        for payment, value in zip(PAYMENTS, run.result, strict=True):
            assert not (value and "code" in value) or value["code"].startswith(payment["Name"])

    with Web() as web:
        bank = Bank(web, engine, style)
        for payment, own in zip(PAYMENTS, faults, strict=True):
            bank.faults[payment["Name"]] = [
                restart if fault == "restart" else fault for fault in own
            ]
        run = engine.start(paying(bank, PAYMENTS, **flow))
        see_through(run)
        for _ in range(3):
            if run.failed_items:
                run = RunView(retry(run.row, None, "ada@example.com").id)
                see_through(run)
        assert (run.failed_items, len(bank.book)) == (0, len(PAYMENTS)), run.output["each_output"]


def drawn(count):
    drawing = settings(
        max_examples=count, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    return lambda test: drawing(
        given(style=SITES, flow=FLOWS, faults=AT_EACH_PAYMENT, pauses=AT_EACH_PAUSE)(test)
    )


@pytest.fixture(autouse=True)
def _less_patient(monkeypatch):
    monkeypatch.setattr(targets, "PATIENCE", 4)


@pytest.mark.slow
@drawn(5)
def test_each_payment_is_booked_once_as_meant_and_is_green_only_then(
    engine, style, flow, faults, pauses
):
    check_any_fault(engine, style, flow, faults, pauses)


@pytest.mark.soak
@pytest.mark.timeout(3000)
@drawn(int(os.environ.get("EXAMPLES", 40)))
def test_many_more_flows_and_faults(engine, style, flow, faults, pauses):
    check_any_fault(engine, style, flow, faults, pauses)
