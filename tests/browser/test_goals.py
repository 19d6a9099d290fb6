"""Goals in plain language, put to a scripted model."""

import re

from tests.browser.portal import PASSWORD, Portal, click, fill, step
from tests.browser.scripted import number, reply
from tests.browser.test_tables import VIRTUAL
from tests.support.web import Reply

FORM = "<form action=/sent>Name <input name=n><button>Send</button></form>"


def test_model_can_terminate_with_a_mapped_code_and_is_held_to_its_steps(engine, web, model):
    web.routes["/"], codes = FORM, {"SOLD_OUT": "None left"}
    block = step("navigation", url=web.url, navigation_goal="Order", error_code_mapping=codes)
    model.script = lambda _: reply("terminate", error_code="SOLD_OUT")
    run = engine.run([block | {"max_retries": 2}])
    assert (run.status, run.model_calls) == ("terminated", 1)
    assert run.output["navigation_output"]["errors"][0]["error_code"] == "SOLD_OUT"
    model.script = lambda _: reply("continue", {"do": "click", "element": 99})
    run = engine.run([block | {"max_steps_per_run": 2, "max_retries": 1}])
    assert (run.status, run.model_calls, run.blocks["navigation"].attempt) == ("failed", 4, 2)
    assert "no control [99]" in model.asked[-1].last


def test_reading_judging_and_planning_work_with_a_model_that_cannot_see(engine, web, model):
    web.routes["/"] = "<h1>Total 12</h1>"

    def script(asked):
        if asked.images:
            return Reply({"error": {"message": "No images"}}, 400)
        if "JOB\n" in asked.last:
            return {
                "reason": "So",
                "next": "complete" if "READ SO FAR" in asked.last else "extract",
            }
        if "PASSES WHEN" in asked.last:
            return {"reason": "It is only 12", "passes": False}
        return {"total": int(re.search(r"Total (\d+)", asked.last)[1])}

    model.script = script
    schema = {"type": "object", "properties": {"total": {"type": "integer"}, "at": {"type": "url"}}}
    run = engine.run(
        [
            step("extraction", url=web.url, data_extraction_goal="The total", data_schema=schema),
            step("task_v2", prompt="Find the total", data_schema=schema),
            step("validation", complete_criterion="The total is 13"),
        ]
    )
    assert (run.status, "It is only 12" in run.failure_reason) == ("terminated", True), run
    for label in ("extraction", "task_v2"):
        assert run.output[f"{label}_output"]["extracted_information"] == {"total": 12}


def test_model_takes_over_only_when_a_written_action_fails(engine, web, model, impatient):
    web.routes |= {"/": FORM, "/sent": "Sent"}
    model.script = lambda asked: reply(
        "complete", {"do": "click", "element": number(asked, "Send")}
    )
    block = step("action", url=web.url, navigation_goal="Send the name")
    flow = [
        block | {"label": button, "actions": [fill("Name", button), click(button)]}
        for button in ("Send", "Submit")
    ]
    run = engine.run(flow)
    assert (run.status, run.model_calls) == ("completed", 1)
    assert [request.query["n"] for request in web.at("/sent")] == ["Send", "Submit"]


def test_task_acts_then_reads_and_a_reply_that_misfits_is_asked_for_again(engine, web, model):
    web.routes |= {"/": FORM, "/sent": "Your ticket is 41"}

    def script(asked):
        if "cannot be used" in asked.last:
            return {"ticket": int(re.search(r"ticket is (\d+)", asked.text)[1])}
        if "READ THIS" in asked.last:
            return {"ticket": "forty-one"}
        if "Your ticket" in asked.last:
            return reply("complete")
        return reply("continue", {"do": "click", "element": number(asked, "Send")})

    model.script = script
    schema = {"type": "object", "properties": {"ticket": {"type": "integer"}}}
    goals = {"navigation_goal": "Send it", "complete_criterion": "A ticket shows"}
    block = step(
        "task", url=web.url, data_extraction_goal="The ticket", data_schema=schema, **goals
    )
    assert engine.result([block]) == {"ticket": 41}
    assert "DONE WHEN\nA ticket shows" in model.asked[0].last


def test_sign_in_that_no_rule_finds_is_learned_without_its_password(engine, web, model, impatient):
    portal = Portal(web, engine)
    web.routes["/login"] = lambda request: (
        "<form method=post>Who <input name=a> Word <input name=b><button>Knock</button></form>"
        if request.method == "GET"
        else portal.log_in(request)
    )

    def script(asked):
        if "Log out" in asked.last:
            return reply("complete", evidence="Log out")
        word = re.search(r"placeholder_\w{20}_password", asked.last)[0]
        return reply(
            "continue",
            {"do": "fill", "element": number(asked, "Who"), "value": "ada"},
            {"do": "fill", "element": number(asked, "Word"), "value": word},
            {"do": "click", "element": number(asked, "Knock")},
        )

    model.script = script
    version = engine.publish([portal.login | {"navigation_goal": "Knock"}])
    runs = [engine.run(version), engine.run(version)]
    assert [(run.status, run.model_calls) for run in runs] == [("completed", 2), ("completed", 0)]
    assert [request.form for request in portal.attempts] == [{"a": "ada", "b": PASSWORD}] * 2
    assert not [asked for asked in model.asked if "c0rrect" in asked.text]


def test_what_a_test_learns_leaves_the_live_versions_steps_alone(engine, web, model):
    web.routes |= {"/": FORM, "/sent": "Sent"}
    model.script = lambda asked: reply(
        "complete", {"do": "click", "element": number(asked, "Send")}
    )
    block = step("action", url=web.url, navigation_goal="Send the form")
    live = engine.publish([block])
    engine.result(live)
    engine.result(
        engine.publish([block | {"navigation_goal": "Press Send"}], live.workflow), test=True
    )
    assert engine.run(live).model_calls == 0


def test_model_sees_the_part_in_view_and_can_search_the_rest(engine, web, model):
    lines = "".join(
        f"<p>Order {n} of a very long list <a href=/open/{n}>Open {n}</a>" for n in range(1500)
    )
    options = "".join(f"<option>Land {n}" for n in range(90))
    web.routes |= {"/": f"<select>{options}</select>{lines}", "/open/750": "Opened"}

    def script(asked):
        if "Opened" in asked.last:
            return reply("complete", evidence="Opened")
        if 'link "Open 750"' in asked.last.partition("\nPAGE\n")[2]:
            return reply("continue", {"do": "click", "element": number(asked, "Open 750")})
        return reply("continue", {"do": "search", "value": "Order 750"})

    model.script = script
    engine.result([step("navigation", url=web.url, navigation_goal="Open order 750")])
    first, second, _ = (asked.last for asked in model.asked)
    assert all(words in first for words in ("Land 89", "There is more below", "TODAY\n"))
    assert "Your reason: Scripted continue" in second


def test_dialog_gets_ok_only_once_the_model_has_read_it(engine, web, model):
    page = """<button onclick="confirm('%s') && fetch('/pay', {method: 'POST'})
      .then(() => document.body.append('Thank you'))">Pay</button>"""
    web.routes |= {"/": page % "Sure?", "/pay": {}}

    def script(asked):
        if "Pay again?" in asked.last:
            return reply("terminate")
        if "Thank you" in asked.last:
            return reply("complete", evidence="Thank you")
        return reply(
            "continue", {"do": "click", "element": number(asked, "Pay"), "dialog": "accept"}
        )

    model.script = script
    version = engine.publish([step("navigation", url=web.url, navigation_goal="Pay")])
    assert [engine.run(version).model_calls for _ in range(2)] == [3, 0]
    assert 'asked "Sure?", and got Cancel' in model.asked[1].last
    web.routes["/"] = page % "Duplicate of invoice 7. Pay again?"
    assert (engine.run(version).status, len(web.at("/pay"))) == ("terminated", 2)


def test_evidence_that_is_not_on_the_page_completes_nothing(engine, web, model):
    web.routes["/"] = FORM
    model.script = lambda _: reply("complete", evidence="Payment received")
    run = engine.run([step("navigation", url=web.url, navigation_goal="Pay", max_steps_per_run=2)])
    assert "not met within 2 steps" in run.failure_reason
    assert 'does not say "Payment received"' in model.asked[1].last


def test_model_can_wait_go_back_and_switch_tabs(engine, web, model):
    web.routes |= {"/": "<a href=/b>On</a>", "/b": "<a href=/c target=_blank>Help</a>", "/c": "FAQ"}
    moves = [{"do": "wait", "value": "0"}, {"do": "switch_tab", "value": "1"}, {"do": "back"}]

    def script(asked):
        if "Went back" in asked.last:
            return reply("complete", evidence=f"Address: {web.url}/ Title")
        if "TABS\n" in asked.last:
            return reply("continue", *moves)
        return reply("continue", {"do": "click", "element": number(asked, "On|Help")})

    model.script = script
    engine.result([step("navigation", url=web.url, navigation_goal="Look around")])


def test_model_reads_the_rows_that_a_grid_has_not_drawn(engine, web, model):
    web.routes["/"] = VIRTUAL
    model.script = lambda asked: {"result": re.findall(r"INV-79 \| \w+", asked.last)}
    assert engine.result([step("extraction", url=web.url, data_extraction_goal="The last")]) == [
        "INV-79 | S1"
    ]
