from datetime import timedelta

import pytest
from django.test import Client

from accounts.models import User
from runs.answers import answer_request
from runs.live import viewer_sessions
from runs.models import LiveMessage, RunWait, Viewing
from tests.browser.portal import FORM, PASSWORD, Portal, click, fill, step
from tests.support.engine import eventually

CHECK = "<div class=g-recaptcha style='height: 70px' onclick='this.remove()'>Check</div>"


def take_over(hand, run):
    request = RunWait.objects.get(pk=run.waiting_for[0]["request_id"])
    answer_request(request, {"decision": "take_over"}, hand.user)
    hand.hold(run)


def test_a_sign_in_waits_for_a_person_at_a_captcha_also_on_another_worker(
    engine, hand, web, impatient
):
    portal = Portal(web, engine)
    web.routes["/login"] = lambda it: FORM + CHECK if it.method == "GET" else portal.log_in(it)
    run = engine.run([portal.login, step("extraction", table=True)])
    assert (run.status, portal.attempts, LiveMessage.objects.count()) == ("paused", [], 0)
    engine.worker.stop(grace=1)
    engine.start_worker()
    take_over(hand, run)
    hand.do("open", text=f"{web.url}/elsewhere")
    hand.click("text=Check")
    hand.do("finish")
    assert len(run.wait().result) == 3, run.failure_reason
    assert [it.form["b"] for it in portal.attempts] == [PASSWORD]
    assert web.at("/elsewhere") == []


def test_steps_before_the_captcha_are_not_repeated_and_a_person_who_leaves_is_asked_for_again(
    engine, hand, web, impatient
):
    web.routes |= {
        "/": "<form action=/order method=post><input name=n placeholder=Amount><button>Order</button>",
        "/order": "<script>location = '/check'</script>",
        "/check": "<div class=g-recaptcha><a href=/sure>I am a person</a></div>",
        "/sure": "<a href=/done>Confirm</a>",
        "/done": "Done",
    }
    run = engine.run(
        [
            step(
                "navigation",
                url=web.url,
                actions=[fill("Amount", 2), click("Order"), click("Confirm")],
            )
        ]
    )
    take_over(hand, run)
    page = hand.driver.tab.page
    Viewing.objects.update(
        driven_at=Viewing.objects.get().driven_at - viewer_sessions.ABANDONED - timedelta(seconds=1)
    )
    eventually(page.is_closed)
    take_over(hand, run.wait())
    hand.click("text=I am a person")
    hand.spot("text=Confirm")
    hand.do("finish")
    assert run.wait().status == "completed", run.failure_reason
    assert (len(web.at("/order")), len(web.at("/done"))) == (1, 1)


def test_a_person_may_enter_a_one_time_code_in_the_browser(engine, hand, web):
    portal = Portal(web, engine)
    code = "<form method=post action=/code><input name=code autocomplete=one-time-code></form>"
    web.routes |= {
        "/login": lambda it: FORM if it.method == "GET" else code,
        "/code": lambda _: portal.admit(),
    }
    run = engine.run([portal.login, step("extraction", table=True)])
    take_over(hand, run)
    hand.type("[name=code]", "004219\n")
    hand.spot("text=Log out")
    hand.do("finish")
    assert len(run.wait().result) == 3, run.failure_reason
    assert (len(portal.attempts), web.at("/code")[0].form) == (1, {"code": "004219"})


def test_giving_up_fails_the_block_that_asked_for_a_person(engine, web):
    web.routes["/"] = "Sign here"
    run = engine.run([step("take_over", url=web.url, instructions="Sign the form", max_retries=2)])
    assert run.waiting_for[0]["info"] == "Sign the form"
    assert "chose to give up" in run.answer(decision="fail").failure_reason


@pytest.mark.parametrize(
    ("role", "records"), [("viewer", False), ("runner", False), ("builder", True)]
)
def test_nobody_else_sees_or_drives_a_recorder(hand, role, records):
    hand.record()
    own, other, address = Client(), Client(), f"/runs/{hand.run.id}/browser/"
    assert other.get(address).status_code == 302
    own.force_login(hand.user)
    other.force_login(User.objects.create(email="bob@example.com", role=role))
    assert (own.get(address).status_code, other.get(address).status_code) == (200, 403)
    other.post(f"{address}gestures/", [{"do": "finish"}], content_type="application/json")
    other.post(f"{address}close/")
    hand.do("open", text="about:version")
    hand.hears("not the address")
    started = other.post(f"/workflows/{hand.workflow_id}/record/")
    assert (started.status_code == 200) == records
