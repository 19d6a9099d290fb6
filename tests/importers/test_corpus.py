"""Other people's files, read from the folder that BLOCKWRIGHT_CORPUS names."""

import json
import re

import pytest

from blocks.language import yaml_io
from blocks.loader import load, load_bytes
from blocks.workflows.tree import all_blocks
from builder.editor.document import Document
from builder.publishing import publish

INVALID_PYTHON = {"email_assistant.yaml": 2, "hn_newsletter.yaml": 1}


def files_in(folder):
    found = [path for path in sorted(folder.iterdir()) if path.suffix in (".json", ".yaml")]
    assert found
    return found


@pytest.mark.parametrize("product", ["skyvern", "julep", "carl"])
def test_every_valid_file_imports_and_opens_in_the_editor(corpus, imported, product):
    for path in files_in(corpus / product):
        if path.name not in INVALID_PYTHON:
            loaded = imported(path)
            labels = [data["label"] for _, data in all_blocks(loaded.document)]
            assert sorted(Document(loaded.source).blocks) == sorted(labels), path.name


@pytest.mark.parametrize(("name", "count"), INVALID_PYTHON.items())
def test_invalid_python_gets_an_exact_message(corpus, name, count):
    source = (corpus / "julep" / name).read_text()
    mistakes = load(source).mistakes
    assert len(mistakes) == count
    for mistake in mistakes:
        assert "not a valid Python expression" in mistake.message
        assert mistake.field.rpartition(".")[2] in source.splitlines()[mistake.line - 1]


def test_what_skyvern_refuses_is_refused(corpus):
    for path in files_in(corpus / "skyvern" / "invalid"):
        (mistake,) = load_bytes(path.read_bytes()).mistakes
        assert re.search("cycle|output parameter|Nothing leads to", mistake.message)


def test_skyverns_fragments_import_inside_a_workflow(corpus, imported):
    for path in files_in(corpus / "skyvern" / "fragments"):
        part = yaml_io.parse(path.read_text())[0].data
        definition = (
            part if "blocks" in part else {"blocks": part if isinstance(part, list) else [part]}
        )
        targets = [
            branch["next_block_label"]
            for branch in definition["blocks"][0].get("branch_conditions", [])
        ]
        definition["blocks"] += [
            {"block_type": "wait", "label": label, "wait_sec": 1} for label in targets
        ]
        assert imported({"title": "Fragment", "workflow_definition": definition}).document["blocks"]


@pytest.mark.parametrize(
    ("name", "given", "output"),
    [
        ("grade_with_join", "85", "route 3"),
        ("grade_with_join", "40", "route 4"),
        ("grade_with_join", "abc", "route 6"),
        ("until_loop", "anything", "x\nx\nx"),
    ],
)
def test_a_carl_chain_runs(corpus, run_imported, name, given, output):
    assert run_imported(corpus / "carl" / f"{name}.json", {"outer_context": given}).result == output


def test_the_carl_router_calls_only_the_chosen_handler(corpus, run_imported):
    run = run_imported(corpus / "carl" / "sentiment_router.json", {"outer_context": "Awful."})
    assert "Awful." in json.dumps(run.waiting_for[0]["info"])
    run.answer(data="negative")
    assert "handle_negative" in json.dumps(run.waiting_for[0]["info"])
    assert run.answer(data="We are sorry.").result == "We are sorry."


@pytest.mark.parametrize(
    ("name", "inputs", "asked"),
    [("hello_world", {}, "joke!"), ("short_story", {"topic": "tea"}, "about tea"), ("subworkflow_joke", {}, "about AI:")],
)  # fmt: skip
def test_a_julep_task_that_needs_only_a_model_runs(
    corpus, run_imported, model, name, inputs, asked
):
    run = run_imported(corpus / "julep" / f"{name}.yaml", inputs)
    assert run.result["choices"][0]["message"]["content"] == f"You said: {model.asked[0].last}"
    assert model.asked[0].last.endswith(asked)


@pytest.mark.parametrize(
    ("name", "result"),
    [("csv_rows", {"csv_data": [["a", "b", "c"], ["1", "2", "3"]]}), ("subworkflow", {"subworkflow_result": "This is the subworkflow"})],
)  # fmt: skip
def test_a_julep_task_that_needs_nothing_runs(corpus, run_imported, name, result):
    assert run_imported(corpus / "julep" / f"{name}.yaml").result == result


def at_the_stand_in(path, web):
    source = re.sub(r"https://[\w.]+", web.url, path.read_text())
    return publish(load(load(source).source))


def test_a_julep_task_that_needs_only_http_runs(corpus, engine, web):
    web.routes["/images"] = lambda request: {"found": request.json["q"]}
    version = at_the_stand_in(corpus / "julep" / "image_search_api_call.yaml", web)
    assert engine.result(version, {"query": "tea"})["json"] == {"found": "tea"}
