import pytest

from blocks.loader import load
from tests.support.engine import source_of


def step(number, after=(), kind="transform", **config):
    loop = {key: config.pop(key) for key in ("loop_back_to", "loop_config") if key in config}
    return {
        "number": number,
        "title": f"Step {number}",
        "step_type": kind,
        "dependencies": list(after),
        "step_config": config,
        **loop,
    }


def say(number, after, text, source="$outer_context", **more):
    return step(
        number, after, transform_type="format", input_key=source, output_format=text, **more
    )


def choose(number, after, branches, default=None, key="$outer_context"):
    listed = [
        {"condition": condition, "next_step": target} for condition, target in branches.items()
    ]
    return step(
        number,
        after,
        "conditional",
        branches=listed,
        default_step=default,
        condition_context_key=key,
    )


def ran(run):
    blocks = run.blocks.values()
    return [
        int(b.label[5:]) for b in blocks if b.label.startswith("step_") and b.status == "completed"
    ]


ROUTES = [
    choose(1, [], {"equals:a": 2, "equals:b": 3, "equals:c": 4, "equals:again": 2}),
    say(2, [1], "two"),
    say(3, [1], "three after {input}", "$steps.1.result_data.matched_condition"),
    say(4, [1], "four"),
    say(5, [2, 3], "{input}", "$history[-1]"),
    say(6, [1], "only depends on the choice"),
]


@pytest.mark.parametrize(
    ("given", "steps", "output"),
    [
        ("a", [1, 2, 5], "two"),
        ("again", [1, 2, 5], "two"),
        (" b ", [1, 3, 5], "three after equals:b"),
        ("c", [1, 4], "four"),
    ],
)
def test_routing_skips_all_but_the_target_and_what_depends_on_it(
    run_imported, given, steps, output
):
    run = run_imported({"steps": ROUTES}, {"outer_context": given})
    assert (ran(run), run.result) == (steps, output)


def test_with_no_match_everything_downstream_is_skipped(run_imported):
    assert ran(run_imported({"steps": ROUTES}, {"outer_context": "z"})) == [1]


@pytest.mark.parametrize(
    ("condition", "given", "taken"),
    [
        ("value.score > 3", '{"score": 4}', True),
        ("value >= 70", "85", False),
        ("any([1])", "x", False),
        ("value == 'x' or round(1)", "x", True),
        ("not python at all", "x", False),
        ("$history[-1] == 'said x'", "x", True),
        ("$memory.none.such is None", "x", True),
    ],
)
def test_conditions_route_as_in_carl(run_imported, condition, given, taken):
    steps = [
        say(1, [], "said {input}"),
        choose(2, [1], {condition: 3}, 4),
        say(3, [2], "yes"),
        say(4, [2], "no"),
    ]
    assert run_imported({"steps": steps}, {"outer_context": given}).result == (
        "yes" if taken else "no"
    )


def test_a_loop_repeats_up_to_its_cap_and_memory_accumulates(run_imported):
    again = {"loop_back_to": 1, "loop_config": {"condition_key": "", "max_iterations": 2}}
    steps = [
        step(1, [], "memory", operation="append", memory_key="marks", value_source="mark"),
        step(
            2,
            [1],
            transform_type="map",
            input_key="$memory.marks",
            map_template="<{item}>",
            **again,
        ),
        step(3, [2], transform_type="filter", input_key="$steps.2.result_data", expression="m.rk"),
    ]
    assert run_imported({"steps": steps}).result == '["<mark>", "<mark>", "<mark>"]'


def test_a_choice_inside_a_loop(run_imported):
    until = {
        "loop_back_to": 1,
        "loop_config": {"condition_key": "$metadata.step_3", "negate_condition": True},
    }
    steps = [
        step(1, [], "memory", operation="append", memory_key="n", value_source="'x'"),
        choose(2, [1], {"len(value) > 2": 3}, 4, "$memory.n"),
        say(3, [2], "enough"),
        say(4, [2], "more"),
        step(5, [3, 4], "memory", operation="read", memory_key="n", **until),
    ]
    assert run_imported({"steps": steps}).result == '["x", "x", "x"]'


AFTER, EVENT = {"type": "after", "seconds": 90}, {"type": "event", "name": "paid"}
SERVER = {"server_name": "s", "transport": "http", "url": "https://example.com/mcp"}


@pytest.mark.parametrize(
    ("kind", "config", "fields"),
    [
        ("wait", {"condition": AFTER}, {"block_type": "wait", "wait_sec": 90}),
        (
            "wait",
            {"condition": {"type": "at", "timestamp": "2031-01-02T09:00:00+01:00"}},
            {"until": "2031-01-02T09:00:00+01:00"},
        ),
        (
            "wait",
            {"condition": {"type": "any_of", "conditions": [EVENT, AFTER]}},
            {"block_type": "wait_for_input", "timeout_seconds": 90, "continue_on_failure": True},
        ),
        ("human_input", {"prompt": "Who?", "timeout": 60}, {"info": "Who?", "timeout_seconds": 60}),
        (
            "mcp",
            {"server": SERVER | {"headers": {"X-Team": "a"}}, "tool_name": "add", "timeout": 5},
            {"mcp_url": SERVER["url"], "headers": {"X-Team": "a"}, "timeout_seconds": 5},
        ),
    ],
)
def test_waits_questions_and_tools_keep_their_settings(imported, kind, config, fields):
    block = imported({"steps": [step(1, [], kind, **config)]}).document["blocks"][0]
    assert fields.items() <= block.items()
    assert "needs" not in block


def test_an_answer_is_found_under_its_memory_key(run_imported):
    ask = step(1, [], "human_input", output_memory_key="name")
    run = run_imported({"steps": [ask, say(2, [1], "Hi {input}", "$memory.human_input.name")]})
    assert run.answer(data="Ada").result == "Hi Ada"


def test_a_step_with_no_equivalent_is_marked(imported):
    loaded = imported({"steps": [step(1, [], "debate", rounds=2)]})
    assert "no debate step" in loaded.document["blocks"][0]["needs"]


@pytest.mark.parametrize(
    ("steps", "words"),
    [([say(1, [2], "a"), say(2, [1], "b")], "circle"), ([say(1, [9], "a")], "step 9"), ([step(1, [], "memory")], "CARL")],
)  # fmt: skip
def test_a_broken_chain_is_refused(steps, words):
    (mistake,) = load(source_of({"steps": steps})).mistakes
    assert words in mistake.message
