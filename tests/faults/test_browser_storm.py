"""The server is killed while its browsers key payments into a site that keeps a book."""

import random
import time
from types import SimpleNamespace

import pytest

from tests.browser.bank import Bank
from tests.browser.payments import PAYMENTS, booking_of, decision_after_a_look, item_at, paying
from tests.support.engine import eventually
from tests.support.server import Server
from tests.support.web import Web

KILLS = 8
PAYMENTS_A_RUN = 12


@pytest.mark.soak
@pytest.mark.timeout(1500)
def test_no_payment_is_lost_changed_or_doubled_under_kills(tmp_path):
    chance, questions = random.Random(7), []
    payments = [PAYMENTS[n % 3] | {"Name": f"Payee {n}"} for n in range(PAYMENTS_A_RUN)]
    with (
        Server(tmp_path, BLOCKWRIGHT_ALLOW_HOSTS="127.0.0.1") as server,
        Web() as one,
        Web() as two,
        Web() as three,
    ):

        def save_credential(name, **values):
            server.api.post(
                "/credentials", json={"name": name, "credential": values}
            ).raise_for_status()

        banks = {}
        for web, style, layout in (
            (one, "page", "one block"),
            (two, "redirect", "pay apart"),
            (three, "script", "pay apart"),
        ):
            bank = Bank(web, SimpleNamespace(credential=save_credential), style)
            # The answer takes a while, so that kills land between a booking and its receipt.
            bank.faults = {it["Name"]: [lambda: time.sleep(0.7)] for it in payments}
            flow = paying(
                bank, payments, layout=layout, opens_form=style == "page", readers=("check",)
            )
            banks[server.start_run(server.publish(flow))] = bank

        def booked():
            return sum(len(bank.book) for bank in banks.values())

        def have_ended():
            runs = [server.api.get(f"/runs/{run_id}").json() for run_id in banks]
            for run in runs:
                for request in run["waiting_for"]:
                    name = payments[item_at(request["path"])]["Name"]
                    answer = {"decision": decision_after_a_look(banks[run["run_id"]], name)}
                    questions.append(name)
                    server.api.post(
                        f"/runs/{run['run_id']}/requests/{request['request_id']}", json=answer
                    )
            return runs if all(run["finished_at"] for run in runs) else None

        for _ in range(KILLS):
            before = booked()
            eventually(lambda before=before: have_ended() or booked() > before, 180)
            time.sleep(chance.uniform(0, 1.2))
            server.kill()
            server.start()
        runs = eventually(have_ended, 400)

    assert [(run["status"], run["failed_items"]) for run in runs] == [("completed", 0)] * 3, runs
    assert [bank.book for bank in banks.values()] == [list(map(booking_of, payments))] * 3
    print(
        f"\n{len(runs)} browser runs, {KILLS} kills, {booked()} payments, {len(questions)} questions"
    )
