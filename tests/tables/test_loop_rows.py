import io
from datetime import datetime

import openpyxl
import pytest

from tests.blocks.one import block
from tests.blocks.test_reading_tables import rows_in
from tests.support.client import admin_client

FLOW = """
- block_type: for_loop
  label: each
  loop_over: [{Name: Ada, Status: new}, {Name: Bo}, {Name: Cy}, {Name: "=1+1"}]
  next_loop_on_failure: true
  parallelism: %d
  collect: {Code: "{{ sent.output.code }}", Name: "{{ current_item.Name | upper }}"}
  loop_blocks:
    - {block_type: evaluate, label: reply, value: "$ {'raw': 1 / (current_item.Name != 'Bo')}"}
    - block_type: conditional
      label: wanted
      branch_conditions:
        - condition: "$ current_item.Name != 'Cy'"
          blocks: [{block_type: evaluate, label: sent, value: {code: "C{{ current_index }}"}}]
        - {is_default: true, blocks: []}
"""


@pytest.mark.parametrize("parallelism", [1, 3])
def test_each_item_has_its_own_result_beside_it(engine, parallelism):
    run = engine.run(FLOW % parallelism)
    rows = run.output["each_output"]["rows"]
    assert list(rows[0]) == ["Name", "Status", "Code", "Name (2)", "Status (2)", "Reason"]
    assert [list(row.values())[:5] for row in rows] == [
        ["Ada", "new", "C0", "ADA", "Done"],
        ["Bo", None, None, None, "Failed"],
        ["Cy", None, None, "CY", "Done"],
        ["=1+1", None, "C3", "=1+1", "Done"],
    ]
    assert "divides by zero" in rows[1]["Reason"]
    client = admin_client()
    assert "Download as a spreadsheet" in client.get(f"/runs/{run.id}/?at=each").text
    sheet = rows_in(client.get(f"/runs/{run.id}/rows.xlsx?at=each").content)
    assert [row["Name"] for row in sheet] == ["Ada", "Bo", "Cy", "=1+1"]


@pytest.mark.parametrize(
    ("changed", "columns"),
    [
        ("{ticket: T}", [{"ticket": None}, {"ticket": "T"}]),
        ("{id: 7, name: BO}", [{"id (2)": 1, "name (2)": "ADA"}, {"id (2)": 7, "name (2)": "BO"}]),
        ("$ current_item", [{}, {}]),
    ],
)
def test_an_item_that_passes_through_adds_no_columns(engine, changed, columns):
    run = engine.run(f"""
    - block_type: for_loop
      label: each
      loop_over: [{{id: 1, name: ADA}}, {{id: 2, name: Bo}}]
      loop_blocks:
        - block_type: conditional
          label: wanted
          branch_conditions:
            - condition: "$ current_item.id == 2"
              blocks: [{{block_type: evaluate, label: sent, value: {changed}}}]
            - {{is_default: true, blocks: []}}
    """)
    rows = run.output["each_output"]["rows"]
    assert [dict(list(row.items())[2:-2]) for row in rows] == columns


def test_the_spreadsheet_has_the_workflows_name_and_typed_columns(engine):
    items = [
        {"No": "007", "Sum": "1200.50", "Day": "2026-01-31", "Seen": "1.200", "Doubts": ["a", "b"]},
        {"No": "8", "Sum": "3.00", "Day": "2026-02-01T09:30:00", "Seen": "5", "Doubts": None},
    ]
    inner = [block("log", message="x")]
    loop = block("for_loop", "for_each", title="Each bill", loop_over=items, loop_blocks=inner)
    run = engine.run([loop], title="Bills 1/2")
    reply = admin_client().get(f"/runs/{run.id}/rows.xlsx?at=for_each")

    assert 'filename="Bills 1_2 - Each bill.xlsx"' in reply["Content-Disposition"]
    sheet = openpyxl.load_workbook(io.BytesIO(reply.content)).active
    assert [line[:5] for line in sheet.values][1:] == [
        ("007", 1200.5, datetime(2026, 1, 31), "1.200", "a, b"),
        ("8", 3, datetime(2026, 2, 1, 9, 30), "5", None),
    ]


def test_plain_values_have_columns_too_and_seen_items_keep_their_place(engine):
    twice = block("evaluate", value="$ current_item * 2")
    loop = block(
        "for_loop", "each", loop_over="$ items", skip_seen="$ current_item", loop_blocks=[twice]
    )
    version = engine.publish([loop], parameters=[{"key": "items", "type": "json"}])
    engine.run(version, {"items": [2]})
    rows = engine.run(version, {"items": [1, 2, 3, 3]}).output["each_output"]["rows"]
    assert [(row["Item"], row["Result"], row["Status"]) for row in rows] == [
        (1, 2, "Done"),
        (2, None, "Skipped"),
        (3, 6, "Done"),
        (3, None, "Skipped"),
    ]


def test_a_misspelt_field_to_collect_fails_the_item(engine):
    inner = block("evaluate", value={"code": 1})
    loop = block(
        "for_loop", "each", loop_over=[1], collect="{{ it.output.cdoe }}", loop_blocks=[inner]
    )
    assert 'Did you mean "code"' in engine.run([loop]).failure_reason


def test_the_picker_offers_the_blocks_inside_only_for_what_is_collected(engine):
    inner = block("evaluate", "inside", value={"code": 1})
    workflow = engine.publish(
        [block("for_loop", "each", loop_over=[1], loop_blocks=[inner])]
    ).workflow
    client, address = admin_client(), f"/workflows/{workflow.id}/data/?block=each&field="
    assert "inside.output" in client.get(f"{address}collect").json()["tree"]
    assert "inside.output" not in client.get(f"{address}loop_over").json()["tree"]
