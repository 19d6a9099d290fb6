"""One rule for doing anything again: whatever happens, a payment is sent once, and as meant."""

import pytest

from blocks.language.parameters import InputError
from runs import lifecycle
from runs.retries import retry
from tests.blocks.test_shown_amounts import reading
from tests.browser.bank import Bank
from tests.browser.portal import click, fill, step
from tests.support.engine import RunView

STYLES = ["page", "redirect", "script"]
THANKS = step("validation", "check", expect="Thank you", wait_seconds=2)
CONFIRMATION = step("extraction", "read", fields={"code": "Confirmation"})
PAY = step("action", "pay", actions=[click("Pay")])


def typing(bank, name="Ann", *more, **fields):
    return step(
        "navigation",
        "form",
        url=bank.form_url,
        actions=[fill("Name", name), fill("Amount", "12.50"), *more],
        **fields,
    )


def each(*blocks, names=("Ann", "Bob", "Cy"), label="each"):
    return step(
        "for_loop",
        label,
        loop_over=list(names),
        next_loop_on_failure=True,
        loop_blocks=list(blocks),
    )


def retried(run, corrections=None):
    return RunView(retry(run.row, None, "ada@example.com", corrections).id).wait()


def restart(engine):
    engine.worker.stop(grace=1)
    engine.start_worker()


def question_of(run):
    (request,) = run.waiting_for
    assert request["kind"] == "interrupted"
    return request["info"]


@pytest.mark.parametrize("fault", ["lapse after", "504"])
def test_payment_whose_answer_is_lost_is_asked_about_with_its_values(engine, web, fault):
    bank = Bank(web, engine)
    bank.faults["Ann"] = [fault]

    form = typing(bank, "Ann", click("Pay"), max_retries=2)
    form["actions"][1]["value"] = "{{ rows.output[0].Amount }}"
    run = engine.run([reading(12.5), bank.login, form, THANKS])

    assert question_of(run)["values"] == {"Name": "Ann", "Amount": "12.50"}
    assert run.answer(decision="skip").status == "completed"
    assert [warning["label"] for warning in run.warnings] == ["form", "check"]
    assert bank.names == {"Ann": 1}


def test_payment_that_a_person_says_did_not_arrive_is_keyed_again_after_signing_in(engine, web):
    bank = Bank(web, engine)
    bank.faults["Ann"] = ["lapse"]

    run = engine.run([bank.login, typing(bank), PAY, THANKS]).answer(decision="retry")

    assert run.status == "completed", run
    assert [(entry["name"], entry["amount"]) for entry in bank.book] == [("Ann", "12.50")]


def test_on_interrupt_fail_sends_nothing_more_and_a_retry_asks(engine, web):
    bank = Bank(web, engine)
    bank.faults["Ann"] = ["504"]

    run = engine.run([bank.login, typing(bank, "Ann", click("Pay"), on_interrupt="fail")])

    assert "504" in run.failure_reason
    assert retried(run).answer(decision="skip").status == "completed"
    assert bank.names == {"Ann": 1}


def test_further_attempts_go_on_after_the_payment_and_do_not_repeat_it(engine, web):
    bank = Bank(web, engine, "script")
    bank.faults["Ann"] = ["slow"]
    never = {"do": "wait_for", "target": "All done", "wait_seconds": 0.2}

    run = engine.run([bank.login, typing(bank, "Ann", click("Pay"), never, max_retries=1)])

    assert (run.status, run.blocks["form"].attempt) == ("failed", 2)
    assert "second time" in question_of(retried(run))["reason"]
    assert bank.names == {"Ann": 1}


def test_time_limit_during_a_payment_asks(engine, web):
    bank = Bank(web, engine, "script")
    bank.faults["Ann"] = ["slow"]
    run = engine.run([bank.login, typing(bank), PAY | {"timeout_seconds": 2}])
    assert run.answer(decision="skip").status == "completed"
    assert bank.names == {"Ann": 1}


def test_choices_are_made_again_after_an_approval_and_a_restart(engine, web):
    bank = Bank(web, engine)
    choices = [
        click("Bolt Ltd"),
        {"do": "select", "target": "Currency", "value": "GBP"},
        {"do": "check", "target": "Urgent"},
    ]
    run = engine.run(
        [bank.login, typing(bank), step("action", actions=choices), step("wait_for_input"), PAY]
    )
    restart(engine)
    bank.sessions.clear()

    assert run.answer(data={}).status == "completed", run
    assert bank.book == [
        {"supplier": "Bolt", "name": "Ann", "amount": "12.50", "currency": "GBP", "urgent": "on"}
    ]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("pays_apart", [False, True])
@pytest.mark.slow
def test_retry_keys_the_refused_item_again_and_gives_it_its_own_confirmation(
    engine, web, style, pays_apart
):
    bank = Bank(web, engine, style)
    bank.faults["Bob"] = ["refuse"]
    form = (
        [typing(bank, "{{ current_item }}"), PAY]
        if pays_apart
        else [typing(bank, "{{ current_item }}", click("Pay"))]
    )

    first = engine.run([bank.login, each(*form, THANKS, CONFIRMATION)])
    assert (first.status, first.failed_items, first.warnings) == ("completed", 1, [])
    assert "Bob is on hold." in first.output["each_output"]["failed"][0]["reason"]
    second = retried(first)

    assert [it["code"] for it in second.result] == ["Ann-1", "Bob-3", "Cy-2"]
    assert (second.failed_items, second.retry_of, first.retried_as) == (0, first.id, second.id)
    with pytest.raises(InputError, match="Nothing failed in its retry"):
        retried(first)


def test_item_does_not_inherit_what_a_failed_one_left_in_the_form(engine, web):
    bank = Bank(web, engine, "script")
    bank.faults["Bob"] = ["422"]
    only_bob = {"do": "check", "target": "Urgent", "when": "current_item == 'Bob'"}
    form = step("navigation", actions=[fill("Name", "{{ current_item }}"), only_bob, click("Pay")])

    run = engine.run([bank.login, step("goto_url", url=bank.form_url), each(form)])
    assert [(entry["name"], "urgent" in entry) for entry in bank.book] == [
        ("Ann", False),
        ("Cy", False),
    ]

    assert retried(run).status == "completed"
    assert bank.names == {"Ann": 1, "Bob": 1, "Cy": 1}


def test_receipt_that_is_lost_is_never_read_from_another_items_page(engine, web):
    bank = Bank(web, engine, "redirect")
    trip = step("evaluate", value="$ 1 / (current_item != 'Bob' or run.id != first.output)")
    flow = [
        bank.login,
        step("evaluate", "first", value="$ run.id"),
        each(typing(bank, "{{ current_item }}", click("Pay")), trip, CONFIRMATION),
    ]
    first = engine.run(flow)
    bank.receipt = "<p>Confirmation: Cy-3</p>"

    second = retried(first)

    assert question_of(second)["values"]["Name"] == "Bob"
    assert second.answer(decision="skip").result == [{"code": "Ann-1"}, None, {"code": "Cy-3"}]
    assert bank.names == {"Ann": 1, "Bob": 1, "Cy": 1}


def test_retry_uses_the_values_that_were_mended(engine, web):
    bank = Bank(web, engine)
    bank.faults["Bobb"] = ["refuse", "refuse"]
    shout = step("evaluate", "who", value="{{ current_item.Name }}")
    loop = each(
        shout,
        typing(bank, "{{ who.output }}", click("Pay")),
        names=[{"Name": "Ann"}, {"Name": "Bobb"}],
    )
    first = engine.run([bank.login, loop])

    with pytest.raises(InputError, match='Did you mean "Name"'):
        retried(first, {"each[1]": {"name": "Bob"}})
    assert retried(first, {"each[1]": {"Name": "Bob"}}).failed_items == 0
    assert bank.names == {"Ann": 1, "Bob": 1}


def test_retry_asks_before_it_repeats_a_payment_that_came_after_the_failure(engine, web):
    bank = Bank(web, engine)
    bank.faults["Ann"] = ["refuse"]
    last = typing(bank, "Total", click("Pay")) | {"label": "last"}
    first = engine.run(
        [bank.login, each(typing(bank, "{{ current_item }}", click("Pay")), names=["Ann"]), last]
    )

    second = retried(first)

    assert "a second time" in question_of(second)["question"]
    assert second.answer(decision="skip").status == "completed"
    assert bank.names == {"Total": 1, "Ann": 1}


def test_click_that_sends_late_is_not_taken_for_harmless(engine, web):
    web.routes["/late"] = "fine"
    web.routes["/"] = (
        """<button onclick="setTimeout(() => fetch('/late', {method: 'POST'}).then(() => out.append('Over')), 600)">Go</button><p id=out>"""
    )
    go = step("action", url=web.url, actions=[click("Go"), {"do": "wait_for", "target": "Over"}])
    run = engine.run([go, step("wait_for_input"), step("validation", expect="Over")])
    restart(engine)

    assert "second time" in question_of(run.answer(data={}))["reason"]
    assert len(web.at("/late")) == 1


def test_step_that_the_browser_stored_is_not_added_a_second_time(engine, web):
    web.routes["/order"] = "Ordered"
    web.routes["/"] = """<form action=/order method=post><input name=count readonly>
      <button type=button onclick="count.value = localStorage.count = Number(localStorage.count ?? 0) + 1">More</button>
      <button>Submit</button></form><script>document.forms[0].count.value = localStorage.count ?? 0</script>"""
    run = engine.run(
        [
            step("action", url=web.url, actions=[click("More")]),
            step("wait_for_input"),
            step("action", "send", actions=[click("Submit")]),
        ]
    )
    restart(engine)

    assert run.answer(data={}).status == "completed", run
    assert [request.form for request in web.at("/order")] == [{"count": "1"}]


def test_what_code_typed_is_not_silently_lost(engine, web):
    bank = Bank(web, engine)
    code = step("code", code="await page.get_by_label('Name').fill('Ann')")
    run = engine.run(
        [bank.login, step("goto_url", url=bank.form_url), code, step("wait_for_input"), PAY]
    )
    restart(engine)

    assert "not as it was left" in question_of(run.answer(data={}))["reason"]
    assert bank.book == []


def test_mended_value_that_an_earlier_block_has_sent_is_not_dropped(engine, web):
    bank = Bank(web, engine)
    check = step("evaluate", value="$ 1 / (current_item['Name'] == 'Bob')")
    form = [typing(bank, "{{ current_item.Name }}"), PAY, check]
    first = engine.run([bank.login, each(*form, names=[{"Name": "Bobb"}])])

    second = retried(first, {"each[0]": {"Name": "Bob"}})

    assert question_of(second)["values"]["Name"] == "Bobb"
    assert second.answer(decision="retry").failed_items == 0
    assert bank.names == {"Bobb": 1, "Bob": 1}


def test_value_that_a_web_call_has_sent_cannot_be_mended(engine, web):
    web.routes["/"] = {}
    post = step("http_request", method="POST", url=web.url, body={"name": "{{ current_item }}"})
    first = engine.run([each(post, step("error", message="No"), names=["Bobb"])])
    with pytest.raises(InputError, match="has already sent the old"):
        retried(first, {"each[0]": "Bob"})


def test_next_run_asks_before_it_sends_what_a_failed_item_had_sent(engine, web):
    bank = Bank(web, engine)
    loop = each(
        typing(bank, "{{ current_item }}", click("Pay")),
        step("evaluate", value="$ 1 / parts"),
        names=["Ann"],
    )
    version = engine.publish(
        [bank.login, loop | {"skip_seen": "{{ current_item }}"}],
        parameters=[{"key": "parts", "type": "integer"}],
    )
    assert engine.run(version, {"parts": 0}).failed_items == 1

    again = engine.run(version, {"parts": 1})

    assert "a second time" in question_of(again)["question"]
    assert again.answer(decision="skip").failed_items == 0
    assert bank.names == {"Ann": 1}


def test_run_that_is_cancelled_while_it_may_have_paid_says_so(engine, web):
    bank = Bank(web, engine)
    bank.faults["Ann"] = ["504"]
    run = engine.run([bank.login, typing(bank, "Ann", click("Pay"))])

    lifecycle.cancel(run.id, "Cancelled by Ada.")

    assert "may have sent something" in RunView(run.id).warnings[0]["text"]
