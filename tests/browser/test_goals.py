"""Goals in plain language, put to a scripted model."""

import re

from tests.browser.portal import PASSWORD, Portal, click, fill, step
from tests.browser.scripted import number, reply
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
