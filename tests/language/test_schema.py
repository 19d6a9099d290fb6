from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from blocks.language import yaml_io
from blocks.workflows.schema import workflow_schema
from tests.language.test_worked_examples import ABOUT_THE_CASE, FLOWS

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.yaml"))


def errors_in(document):
    return [
        error.message for error in Draft202012Validator(workflow_schema()).iter_errors(document)
    ]


def test_it_is_a_valid_schema():
    Draft202012Validator.check_schema(workflow_schema())


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_the_examples_fit(path):
    assert errors_in(yaml_io.parse(path.read_text())[0].data) == []


def test_the_worked_examples_fit_unless_they_are_refused():
    for case in FLOWS:
        flow = {key: value for key, value in case.items() if key not in ABOUT_THE_CASE}
        assert bool(errors_in({"title": "T"} | flow)) == ("refused" in case), case["name"]


def test_a_mistake_deep_inside_does_not_fit_but_an_expression_does():
    def loop_around(seconds):
        inner = {"block_type": "wait", "label": "b", "wait_sec": seconds}
        loop = {"block_type": "for_loop", "label": "a", "loop_over": [], "loop_blocks": [inner]}
        return {"title": "T", "blocks": [loop]}

    assert errors_in(loop_around("{{ current_item }}")) == []
    assert errors_in(loop_around("soon"))
