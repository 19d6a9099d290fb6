import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from blocks.loader import load
from tests.support.engine import source_of


def workflow(blocks, parameters=(), **definition):
    return {
        "title": "T",
        "workflow_definition": {"parameters": list(parameters), "blocks": blocks, **definition},
    }


def typed(key, kind="string", **more):
    return {"parameter_type": "workflow", "key": key, "workflow_parameter_type": kind, **more}


def pause(label, link=None):
    return {"block_type": "wait", "label": label, "wait_sec": 0, "next_block_label": link}


def choice(label, targets, merge=None):
    """Takes the branch whose index the input `picks` holds under its label."""
    branches = [
        {"criteria": {"expression": f"{{{{ picks.{label} == {n} }}}}"}, "next_block_label": target}
        for n, target in enumerate(targets)
    ]
    return {
        "block_type": "conditional",
        "label": label,
        "branch_conditions": branches,
        "next_block_label": merge,
    }


def path_of(run):
    return [block.label for block in run.blocks.values() if block.status == "completed"]


GRAPH = workflow(
    [pause("end"), pause("b"), choice("c", ["a", "b", None], "end"), pause("a", "a2"), pause("a2")],
    [typed("picks", "json")],
)


def test_a_graph_becomes_nested_branches_that_rejoin_at_the_merge_point(imported, run_imported):
    route, end = imported(GRAPH).document["blocks"]
    assert [[b["label"] for b in branch["blocks"]] for branch in route["branch_conditions"]] == [
        ["a", "a2"],
        ["b"],
        [],
        ["c_unmatched"],
    ]
    assert end["label"] == "end"
    assert path_of(run_imported(GRAPH, {"picks": {"c": 0}})) == ["c", "a", "a2", "end"]
    assert run_imported(GRAPH, {"picks": {"c": 9}}).status == "failed"


@st.composite
def graphs(draw):
    """Blocks whose links all go forward and reach every block, with a choice for each fork."""
    count = draw(st.integers(2, 7))
    links = [
        draw(st.lists(st.sampled_from([*range(n + 1, count), None]), min_size=1, max_size=2))
        for n in range(count)
    ]
    for n in range(1, count):
        if not any(n in targets for targets in links):
            links[draw(st.integers(0, n - 1))].append(n)
    return links, [draw(st.integers(0, len(targets) - 1)) for targets in links]


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(graphs())
def test_any_graph_takes_the_path_that_its_links_say(run_imported, graph):
    links, picks = graph
    labels = [[None if target is None else f"b{target}" for target in targets] for targets in links]
    blocks = [
        choice(f"b{n}", to) if len(to) > 1 else pause(f"b{n}", to[0]) for n, to in enumerate(labels)
    ]
    expected, at = [], 0
    while at is not None:
        expected.append(f"b{at}")
        at = links[at][picks[at]]
    flow = workflow(blocks[::-1], [typed("picks", "json")], version=2)
    run = run_imported(flow, {"picks": {f"b{n}": pick for n, pick in enumerate(picks)}})
    assert (run.status, path_of(run)) == ("completed", expected)


@pytest.mark.parametrize(
    ("flow", "words"),
    [
        (workflow([pause("a", "b"), pause("b", "c"), pause("c", "b")]), "cycle"),
        (workflow([pause("a"), pause("b")], version=2), "Nothing leads to"),
        (workflow([pause("a", "z")]), "names no block"),
        (workflow([pause("a", "b"), pause("b")], version=1), "version 2"),
        (workflow([pause("a"), pause("a")]), "Two blocks"),
        (workflow([], [{"parameter_type": "output", "key": "a_output"}]), "output parameter"),
        (workflow("nonsense"), "not as Skyvern writes it"),
    ],
)
def test_what_skyvern_refuses_is_refused(flow, words):
    (mistake,) = load(source_of(flow)).mistakes
    assert words in mistake.message


def test_api_bodies_and_responses_are_read_too(imported):
    flow = workflow([pause("a")], [typed("n", "float", default_value=1.5)])
    output = {"parameter_type": "output", "key": "a_output", "output_parameter_id": "op_1"}
    response = workflow(
        [pause("a") | {"output_parameter": output}],
        [typed("n", "float", default_value=1.5), output],
    )
    for shape in (
        {"json_definition": flow},
        {"yaml_definition": source_of(flow)},
        [flow],
        response,
    ):
        assert load(json.dumps(shape)).document == imported(flow).document


def older_idioms():
    context = {"parameter_type": "context"}
    post = {
        "block_type": "http_request",
        "label": "post it!",
        "method": "POST",
        "url": "{{ run }}/note",
        "parameter_keys": ["id"],
        "body": {
            "text": "{{ id }}",
            "typed": "{{ id | json }}",
            "price": "$ {{ current_index }}",
            "gone": "<{{ nope }}>",
        },
    }
    blocks = [
        {"block_type": "http_request", "label": "fetch", "url": "{{ run }}/orders"},
        {
            "block_type": "for_loop",
            "label": "each",
            "loop_over_parameter_key": "orders",
            "loop_blocks": [post],
        },
        {
            "block_type": "code",
            "label": "last",
            "code": 'return ["{{ run }}" != "", {{ orders | length }} + 1]  # {{ x }}',
        },
    ]
    parameters = [
        typed("run"),
        context | {"key": "orders", "source_parameter_key": "fetch_output"},
        context | {"key": "id", "source_parameter_key": "orders"},
    ]
    return workflow(blocks, parameters, finally_block_label="last")


def test_older_idioms_run(run_imported, web):
    web.routes = {"/orders": {"orders": [{"id": "007"}, {"id": 8}]}, "/note": {}}
    run = run_imported(older_idioms(), {"run_2": web.url})
    assert (run.status, run.output["last_output"]) == ("completed", [True, 3])
    assert [request.json for request in web.at("/note")] == [
        {"text": "007", "typed": "007", "price": "$ 0", "gone": "<>"},
        {"text": "8", "typed": 8, "price": "$ 1", "gone": "<>"},
    ]


@pytest.mark.parametrize(
    ("items", "status", "passes"), [([], "terminated", 0), ({"a": 1, "b": 2}, "completed", 1)]
)
def test_a_loop_over_nothing_stops_and_an_object_is_one_item(run_imported, items, status, passes):
    loop = {
        "block_type": "for_loop",
        "label": "each",
        "loop_variable_reference": "{{ items }}",
        "loop_blocks": [pause("a")],
    }
    run = run_imported(workflow([loop], [typed("items", "json")]), {"items": items})
    assert (run.status, path_of(run).count("a")) == (status, passes)


def test_plain_language_goes_to_the_model_and_missing_blocks_are_marked(imported):
    route = choice("c", ["each"])
    route["branch_conditions"][0]["criteria"]["expression"] = "{{ n }} > 3"
    sheet = {"block_type": "web_search", "label": "sheet", "query": "x"}
    loop = {
        "block_type": "for_loop",
        "label": "each",
        "loop_variable_reference": "all rows of the table",
        "loop_blocks": [sheet],
    }
    loaded = imported(workflow([route, loop], [typed("n")]) | {"proxy_location": "RESIDENTIAL"})
    route, reader, loop = loaded.document["blocks"]
    assert route["branch_conditions"][0]["prompt"] == "{{ n }} > 3"
    assert reader["data_extraction_goal"] == "all rows of the table"
    assert "no web_search block" in loop["loop_blocks"][0]["needs"]
    assert any("proxy_location" in notice.message for notice in loaded.notices)
