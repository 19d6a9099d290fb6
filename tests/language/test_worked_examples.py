import json
from pathlib import Path

import pytest

from blocks.language import yaml_io
from blocks.loader import load
from tests.support.engine import source_of

CASES = Path(__file__).parent.parent / "cases"
FLOWS = yaml_io.parse((CASES / "flows.yaml").read_text())[0].data
CONDITIONS = [json.loads(line) for line in (CASES / "conditions.jsonl").read_text().splitlines()]
ABOUT_THE_CASE = ("name", "inputs", "result", "status", "failure_reason", "refused")


@pytest.mark.parametrize("case", FLOWS, ids=[case["name"] for case in FLOWS])
def test_flow(engine, case):
    flow = {key: value for key, value in case.items() if key not in ABOUT_THE_CASE}
    if "refused" in case:
        refusal = "\n".join(map(str, load(source_of(flow)).mistakes))
        assert [word for word in case["refused"] if word not in refusal] == []
        return
    run = engine.run(flow, case.get("inputs"))
    assert run.status == case.get("status", "completed"), run.failure_reason
    assert run.result == case.get("result")
    assert [word for word in case.get("failure_reason", []) if word not in run.failure_reason] == []


@pytest.mark.parametrize("case", CONDITIONS, ids=[case["condition"] for case in CONDITIONS])
def test_condition(engine, case):
    block = {
        "block_type": "conditional",
        "label": "route",
        "value": "$ given",
        "on_error": "no_match",
        "branch_conditions": [{"condition": case["condition"]}],
    }
    run = engine.run([block], constants={"given": case["value"]})
    assert run.status == "completed", run.failure_reason
    assert (run.output["route_output"]["branch_index"] == 0) is case["matches"]
