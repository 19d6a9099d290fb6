"""Operations on a draft's text, with no database and no browser."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from blocks.language import yaml_io
from blocks.loader import load
from builder.editor.document import RefusedError
from builder.editor.drafts import Change, editable
from builder.editor.yaml_text import same

FLOW = """\
# Run this monthly.
title: Invoices  # As finance calls it.
parameters:
    - {key: month, default: '000417'}  # Text, zeros and all.
blocks:
    # Fetch first.
    - label: rows
      block_type: evaluate
      value: [no, 2026-01-31, 0x10, 1.50]

    # One by one.
    - block_type: for_loop
      label: each
      loop_over: '{{ rows.output }}'  # All of them.
      loop_blocks: []
    - block_type: code
      label: tidy
      parameters: [rows]
      code: |
          total = len(rows)

          # rows are counted once
          return total, "rows"
# The end.
"""
COMMENTS = [line[line.index("#") :] for line in FLOW.splitlines() if "#" in line]
IN_LOOP = {"owner": "each", "path": ["loop_blocks"]}


def edit(source, op, **fields):
    document = editable(source)
    TypeAdapter(Change).validate_python({"op": op, **fields}).apply(document)
    written = document.source()
    assert same(data_of(written), document.data)
    return written


def data_of(source):
    return yaml_io.parse(source)[0].data


def typed(source, block, path, value, read="text"):
    return edit(source, "set", block=block, path=path, value=value, read=read)


def one_block(**fields):
    return yaml_io.dump({"title": "T", "blocks": [{"label": "it", **fields}]})


def test_changing_a_field_changes_only_its_line_and_keeps_its_comment():
    written = typed(FLOW, "each", ["loop_over"], "{{ month }}")
    assert written == FLOW.replace("'{{ rows.output }}'", '"{{ month }}"')


def test_a_mapping_on_one_line_stays_on_one_line():
    written = typed(FLOW, "@", ["parameters", 0, "title"], "Which month?")
    line = '- {key: month, default: "000417", title: "Which month?"}  # Text, zeros and all.'
    assert f"    {line}" in written.splitlines()


def test_a_moved_block_takes_its_comment_and_spelling_along():
    assert textwrap.indent(
        "loop_blocks:\n  # Fetch first.\n  - label: rows\n    block_type: evaluate\n"
        "    value: [no, 2026-01-31, 0x10, 1.50]\n",
        "      ",
    ) in edit(FLOW, "move", block="rows", place=IN_LOOP)


def test_deleting_a_block_keeps_the_comment_of_the_next():
    written = edit(FLOW, "delete", block="rows")
    assert [it for it in COMMENTS if it not in written] == ["# Fetch first."]


@pytest.mark.parametrize("saved", [FLOW.replace("\n", "\r\n"), f"\ufeff{FLOW}", FLOW.rstrip()])
def test_a_file_as_people_save_it_is_edited_like_a_clean_one(saved):
    assert edit(saved, "delete", block="each") == edit(FLOW, "delete", block="each")


def test_editing_an_anchored_value_leaves_its_aliases_and_the_comments_as_they_were():
    source = (
        "title: T\nblocks:\n# Shared.\n"
        "- {block_type: evaluate, label: a, value: &shared {n: 1}}\n"
        "- {block_type: evaluate, label: b, value: *shared}\n"
    )
    written = typed(source, "a", ["value", 0], "2", "scalar")
    assert [block["value"] for block in data_of(written)["blocks"]] == [{"n": 2}, {"n": 1}]
    assert "# Shared." in written


@pytest.mark.parametrize(
    ("text", "read", "value"),
    [
        ("000417", "scalar", "000417"),
        ("no", "scalar", "no"),
        ("2026-01-31", "scalar", "2026-01-31"),
        ("1.50", "scalar", "1.50"),
        ("null", "scalar", "null"),
        ("12", "scalar", 12),
        ("true", "scalar", True),
        ("12", "text", "12"),
        ("1.50", "number", 1.5),
        ("a: b # c", "text", "a: b # c"),
    ],
)
def test_typed_text_means_what_it_says(text, read, value):
    written = typed(FLOW, "rows", ["value"], text, read)
    assert same(data_of(written)["blocks"][0]["value"], value)


BLOCKS = st.sampled_from(["rows", "each", "tidy"])
PLACES = st.sampled_from([{}, IN_LOOP, {"path": ["finally_blocks"]}])
VALUES = st.recursive(
    st.text("ab :#-'\"\n{}[],|>&*é\t\u2028", max_size=8) | st.integers() | st.booleans(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("a: #"), inner, max_size=2),
    max_leaves=4,
)
CHANGES = st.one_of(
    st.fixed_dictionaries({"op": st.just("move"), "block": BLOCKS, "place": PLACES}),
    st.fixed_dictionaries({"op": st.just("duplicate"), "block": BLOCKS}),
    st.fixed_dictionaries({"op": st.just("add"), "block_type": st.just("wait"), "place": PLACES}),
    st.fixed_dictionaries(
        {
            "op": st.just("set"),
            "block": BLOCKS,
            "path": st.sampled_from([["value"], ["loop_over"], ["title"]]),
            "value": VALUES,
        }
    ),
)


@settings(max_examples=60)
@given(st.lists(CHANGES, max_size=4))
def test_any_edits_keep_every_comment_and_untouched_spelling(changes):
    source = FLOW
    for change in changes:
        if not (change.get("block") == "each" and change.get("place") == IN_LOOP):
            source = edit(source, **change)
    assert [comment for comment in COMMENTS if comment not in source] == []
    assert "    - {key: month, default: '000417'}  #" in source


def test_a_loop_cannot_be_moved_into_itself():
    with pytest.raises(RefusedError, match="into itself"):
        edit(FLOW, "move", block="each", place=IN_LOOP)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("rows: {{ rows.output | length }}", "rows: {{ found.output | length }}"),
        ("{{ rows_output.rows }} {{ 'rows' }}", "{{ found_output.rows }} {{ 'rows' }}"),
        ("{% for r in rows %}rows{% endfor %}", "{% for r in found %}rows{% endfor %}"),
        ("{{ steps['rows'] }} {{ outputs.rows }}", "{{ steps['found'] }} {{ outputs.found }}"),
        ("$ dict(rows=rows, more=f'rows {rows}')", "$ dict(rows=found, more=f'rows {found}')"),
        ("{% raw %}{{ rows }}{% endraw %}", "{% raw %}{{ rows }}{% endraw %}"),
        ("$$ rows", "$$ rows"),
        ("$ f'{rows['a']:>{len(rows)}} rows'", "$ f'{found['a']:>{len(found)}} rows'"),
        ("$ dict(rows = rows)", "$ dict(rows = found)"),
    ],
)
def test_renaming_a_label_rewrites_its_uses_and_no_other_words(before, after):
    written = edit(typed(FLOW, "each", ["loop_over"], before), "rename", block="rows", name="found")
    assert data_of(written)["blocks"][1]["loop_over"] == after
    assert load(written).mistakes == []


def test_renaming_reaches_code_conditions_and_jumps():
    branches = [
        {"condition": "len(rows) > 1", "next_block_label": "tidy"},
        {"condition": "contains:rows"},
    ]
    block = {"block_type": "conditional", "branch_conditions": branches}
    source = edit(FLOW, "insert", blocks=[block], place={"before": "tidy"})
    source = edit(
        edit(source, "rename", block="rows", name="found"), "rename", block="tidy", name="t"
    )
    *_, decision, code = data_of(source)["blocks"]
    assert decision["branch_conditions"] == [
        {"condition": "len(found) > 1", "next_block_label": "t"},
        {"condition": "contains:rows"},
    ]
    assert code["parameters"] == ["found"]
    assert code["code"] == 'total = len(found)\n\n# rows are counted once\nreturn total, "rows"\n'


def test_renaming_a_parameter_rewrites_its_uses():
    source = typed(FLOW, "rows", ["value"], "{{ month }}")
    written = edit(source, "name_row", block="@", path=["parameters", 0, "key"], name="period")
    assert data_of(written)["blocks"][0]["value"] == "{{ period }}"


@pytest.mark.parametrize("name", ["each", "month", "run", "two words", "class", ""])
def test_a_label_that_is_taken_or_no_name_is_refused(name):
    with pytest.raises(RefusedError, match="name"):
        edit(FLOW, "rename", block="rows", name=name)


def test_pasted_blocks_get_free_labels_and_refer_to_each_other():
    pasted = (
        "# Mine.\n- {block_type: evaluate, label: rows, value: 1}\n"
        '- {block_type: log, label: note, message: "{{ rows }}"}\n'
    )
    written = edit(FLOW, "paste", text=pasted)
    copy, note = data_of(written)["blocks"][-2:]
    assert (copy["label"], note["message"]) == ("rows_2", "{{ rows_2 }}")
    assert "# Mine." in written


@pytest.mark.parametrize("text", ["Dear Sam,", "[1, 2]", "", "a: [", "blocks: 3"])
def test_pasting_what_is_no_block_is_refused(text):
    with pytest.raises(RefusedError, match="you pasted"):
        edit(FLOW, "paste", text=text)


def test_blocks_with_one_label_can_still_be_told_apart_and_mended():
    source = FLOW.replace("label: tidy", "label: rows")
    written = edit(source, "rename", block="@blocks.2", name="tidy")
    assert written == FLOW


def test_a_shorthand_is_spelled_out_only_when_it_has_to_be():
    source = one_block(block_type="action", actions=[{"do": "click"}])
    source = typed(source, "it", ["actions", 0, "target", "words"], "PDF")
    assert data_of(source)["blocks"][0]["actions"][0]["target"] == "PDF"
    source = typed(source, "it", ["actions", 0, "target", "row"], "7")
    assert data_of(source)["blocks"][0]["actions"][0]["target"] == {"words": "PDF", "row": "7"}
