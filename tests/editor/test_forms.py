"""Every block type gets a whole form from its model alone, whatever the draft holds."""

import pytest
from django.template.loader import render_to_string

from blocks.fields import Children
from blocks.language import yaml_io
from blocks.language.shapes import shape_of
from blocks.workflows.registry import block_types
from builder.editor.canvas import Canvas
from builder.editor.document import Document
from builder.editor.panel import panel_for
from builder.editor.picker import columns, tree
from builder.editor.sample_scope import Samples, Sight

WRONG = [None, True, 7, "{{ x", [[None], {"a": 1}], {"a": [1]}]


def drafted(block):
    after = {"block_type": "log", "label": "after"}
    return Document(yaml_io.dump({"title": "T", "blocks": [{"label": "it"} | block, after]}))


def everything_in(inputs):
    for it in inputs:
        yield it
        yield from everything_in(it.inputs)


@pytest.mark.parametrize("block_type", block_types())
def test_every_field_has_a_control(block_type):
    cls = block_types()[block_type]
    panel = panel_for(drafted({"block_type": block_type, **cls.spec.starts_with}), "it")
    shown = {it.path[0] for tab in panel["tabs"] for it in tab.form.inputs}
    fields = {key for key, shape in shape_of(cls).fields.items() if not shape.mark(Children)}
    assert shown == fields - {"block_type"}


@pytest.mark.parametrize("block_type", [*block_types(), "no_such_type"])
def test_wrong_fields_are_drawn_with_every_problem_beside_them(block_type):
    cls = block_types().get(block_type)
    fields = set(shape_of(cls).fields if cls else ["x"]) - {"label", "needs", "disabled"}
    for wrong in WRONG:
        document = drafted(dict.fromkeys(sorted(fields), wrong) | {"block_type": block_type})
        forms = [tab.form for tab in panel_for(document, "it")["tabs"]]
        shown = {problem for it in everything_in(forms) for problem in it.problems}
        assert shown == set(document.problems.get("it", []))
        canvas = render_to_string("builder/canvas.html", {"canvas": Canvas(document, set())})
        assert 'data-label="it"' in canvas
        sight = Sight(document, document.blocks["after"], Samples())
        assert "it.output" in [node.expression for node in tree(sight)]


SCOPES = """
title: T
parameters: [{key: month, default: May}]
blocks:
  - {block_type: evaluate, label: rows, value: [{Invoice no.: "7", Status: Open}]}
  - block_type: parallel
    label: both
    branches:
      - blocks: [{block_type: evaluate, label: left, value: 1}]
      - blocks:
          - block_type: for_loop
            label: each
            loop_over: "{{ rows.output }}"
            loop_blocks: [{block_type: conditional, label: inner}]
  - {block_type: log, label: later}
"""


def test_the_picker_offers_only_what_is_in_scope_and_each_pick_evaluates():
    document = Document(SCOPES)
    sight = Sight(document, document.blocks["inner"], Samples())
    roots = tree(sight)
    assert [node.expression for node in roots if node.expression] == [
        "each.current_item",
        "rows.output",
    ]
    assert columns(sight, document.blocks["inner"]) == ["Invoice no.", "Status"]

    def leaves(nodes):
        return [leaf for node in nodes for leaf in (leaves(node.nodes) if node.nodes else [node])]

    for leaf in leaves(roots):
        assert str(sight.value_of(f"{{{{ {leaf.expression} }}}}")) == leaf.sample, leaf
