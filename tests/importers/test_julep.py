import base64
import json
import sys
from pathlib import Path

import pytest

from blocks.loader import load
from blocks.workflows.checks import check
from builder.publishing import publish
from tests.support.engine import source_of
from tests.support.web import Reply

LINES = (Path(__file__).parent.parent / "cases" / "expressions.jsonl").read_text().splitlines()
CASES = [json.loads(line) for line in LINES]


def task_for(case):
    """A task in which the case's string sees the case's names. They arrive as inputs."""
    names, steps = case["names"], []
    if "state" in names:
        steps.append({"set": {key: f"$ _.state.{key}" for key in names["state"]}})
    if "inputs" in names:
        steps += [
            {"workflow": "give", "arguments": "$ _.inputs.first"},
            {"log": "x", "label": "first"},
        ]
    if "outputs" in names or "steps" in names:
        source = "_.outputs.calc" if "outputs" in names else "_.steps.calc.output"
        steps.append({"workflow": "give", "arguments": f"$ {source}", "label": "calc"})
    if "_" in names:
        steps.append({"workflow": "give", "arguments": "$ _['_']"})
    return {
        "name": "Case",
        "give": [{"log": "x"}],
        "main": [*steps, {"evaluate": {"it": case["expr"]}}],
    }


@pytest.mark.parametrize("case", CASES, ids=[case["expr"][:50] for case in CASES])
def test_a_string_means_what_it_means_in_julep(engine, case):
    loaded = load(source_of(task_for(case)))
    if case.get("error"):
        assert loaded.mistakes or engine.run(publish(loaded), case["names"]).status == "failed"
    else:
        result = engine.result(publish(load(loaded.source)), case["names"])
        assert repr(result["it"]) == repr(case["value"])


ALL_KINDS = """
name: All kinds
input_schema: {type: object, properties: {n: {type: integer}, extra: {type: string}}, required: [n]}
tools:
  - {name: echo, type: integration, integration: {provider: dummy, arguments: {fixed: 1}}}
  - {name: lookup, type: function, function: {parameters: {type: object}}}
double:
  - {if: $ _.n > 100, then: {return: {n: $ _.n}}}
  - {workflow: double, arguments: {n: "$ inputs[0].n * 2"}}
main:
  - {set: {start: $ _.n, given: $ list(_)}, label: the start}
  - {log: "Starting with {_.start}"}
  - {sleep: {seconds: 1}}
  - {get: start}
  - {tool: echo, arguments: {n: $ _}}
  - {workflow: double}
  - {if: $ 'no', then: {evaluate: {truthy: text}}}
  - {if: $ 0, then: {error: never}}
  - switch: [{case: $ False, then: {error: never}}, {case: _, then: {evaluate: {case: default}}}]
  - foreach: {in: "$ {'a': 1, 'b': 2}", do: {set: {keys: "$ state.get('keys', '') + _"}}}
  - {over: "$ [1, 2, 3]", map: {evaluate: {n: _}}, reduce: results + _.n, initial: 10}
  - parallel: [{evaluate: {a: $ _ + 1}}, {evaluate: {b: $ arguments.n}}]
  - wait_for_input: {info: {sum: "$ outputs[10]"}}
  - {tool: lookup, arguments: {city: $ _.city}}
  - return: {outputs: "$ [outputs[n] for n in range(3, 14)]", first: "$ steps['the start'].output"}
"""


def test_every_kind_of_step(run_imported):
    run = run_imported(ALL_KINDS, {"n": 30})
    assert run.waiting_for[0]["info"] == {"sum": 16}
    run.answer(data={"city": "Oslo"})
    assert run.waiting_for[0]["kind"] == "tool"
    assert run.answer(data={"degrees": 4}).result == {
        "first": {"start": 30, "given": ["n"]},
        "outputs": [
            30,
            {"fixed": 1, "n": 30},
            {"n": 120},
            {"truthy": "text"},
            {"output": {"truthy": "text"}},
            {"case": "default"},
            [{"keys": "a"}, {"keys": "ab"}],
            16,
            [{"a": 17}, {"b": 30}],
            {"city": "Oslo"},
            {"degrees": 4},
        ],
    }


def test_an_error_is_not_evaluated_and_an_unmatched_switch_fails(run_imported):
    assert run_imported({"main": [{"error": "$ {{ as is }}"}]}).failure_reason == "$ {{ as is }}"
    unmatched = {"switch": [{"case": "$ False", "then": {"log": "x"}}]}
    assert run_imported({"main": [unmatched]}).status == "failed"


def test_labels_may_repeat_and_names_do_not_hide_functions(run_imported):
    run = run_imported(
        """
        input_schema: {properties: {max: {type: integer}, state: {type: string}}}
        main:
          - {evaluate: {n: "1"}, label: json}
          - {evaluate: {n: $ steps.json.output.n + '2'}, label: json}
          - evaluate: {n: "$ json.dumps([outputs['json'].n, max(inputs[0].max, 1), inputs[0].state])"}
        """,
        {"max": 7, "state": "TX"},
    )
    assert run.result == {"n": '["12", 7, "TX"]'}


def test_text_that_julep_trips_over_is_text(run_imported):
    texts = {"a": "it's the cats'", "b": "''' {1} '", "c": "See inputs[0] first, {1 + 1} times"}
    assert run_imported({"main": [{"evaluate": texts}]}).result == {
        "a": "it's the cats'",
        "b": "''' 1 '",
        "c": "See inputs[0] first, 2 times",
    }


def test_an_api_call_gives_juleps_response(run_imported, engine, web):
    engine.credential("TOKEN", secret_value="t0ken-value")
    web.routes["/find"] = Reply(b'{"id":  7}', headers={"Content-Type": "text/plain"})
    headers = {"Authorization": "$ {secrets.TOKEN}"}
    tool = {
        "name": "find",
        "type": "api_call",
        "api_call": {"method": "POST", "url": f"{web.url}/find", "headers": headers},
    }
    arguments = {
        "json": {"q": "$ _.q"},
        "params": {"page": 2},
        "headers": {"Authorization": "lost", "X-A": "b"},
    }
    result = run_imported(
        {"tools": [tool], "main": [{"tool": "find", "arguments": arguments}]}, {"q": "tea"}
    ).result
    assert (result["status_code"], result["json"]) == (200, {"id": 7})
    assert base64.b64decode(result["content"]) == b'{"id":  7}'
    (sent,) = web.received
    assert (sent.json, sent.query) == ({"q": "tea"}, {"page": "2"})
    assert (sent.headers["Authorization"], sent.headers["X-A"]) == ("t0ken-value", "b")
    passed_whole = run_imported(
        {"tools": [tool], "main": [{"tool": "find"}]}, {"json": {"q": "pot"}}
    )
    assert (passed_whole.status, web.received[-1].json) == ("completed", {"q": "pot"})


def test_what_cannot_run_is_marked_and_nothing_is_dropped_silently(imported):
    loaded = imported("""
        tools: [{name: search, type: integration, integration: {provider: brave}}]
        main:
          - {tool: search, arguments: {query: tea}}
          - {evaluate: {text: $ humanize_text_alpha(_)}}
          - {evaluate: {a: $ topic}, retries: 3}
    """)
    needs = [block["needs"] for block in loaded.document["blocks"]]
    assert ["brave" in needs[0], "humanize" in needs[1], "topic" in needs[2]] == [True] * 3
    assert any("retries" in notice.message for notice in loaded.notices)


def test_a_missing_nlp_extra_is_told_before_the_run(monkeypatch):
    text = "{{ chunk_doc('One. Two.') }}"
    document = {"title": "Chunks", "blocks": [{"block_type": "log", "label": "a", "message": text}]}
    assert check(document) == []
    monkeypatch.setitem(sys.modules, "spacy", None)
    (notice,) = check(document)
    assert (notice.severity, "nlp extra" in notice.message) == ("notice", True)


def test_text_is_cut_into_sentences_and_a_csv_dialect_holds_for_one_expression(engine):
    task = """
        name: Sentences
        main:
          - evaluate:
              chunks: $ chunk_doc("Dr. Ada came. She paid 1.50! " * 8)
              sentences: $ [s.text for s in nlp("Dr. Ada came. She paid.").sents]
              words: $ [str(t) for t in nlp("She paid, too.") if not t.is_punct]
              cells: $ csv.register_dialect("bars", delimiter="|") or csv.reader("a|b", "bars")
              known: $ "bars" in csv.list_dialects()
    """
    result = engine.result(task)
    assert [chunk.count("Dr. Ada came.") for chunk in result["chunks"]] == [8, 0]
    assert result["sentences"] == ["Dr. Ada came.", "She paid."]
    assert result["words"] == ["She", "paid", "too"]
    assert (result["cells"], result["known"]) == ([["a", "b"]], False)
