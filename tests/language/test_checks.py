import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blocks.language import yaml_io
from blocks.loader import load, load_bytes
from blocks.workflows.registry import block_types


def problems_of(blocks, before=""):
    source = f"title: T\n{before}blocks:\n{textwrap.dedent(blocks).strip()}\n"
    return [f"{problem.severity}: {problem}" for problem in load(source).problems]


def test_all_mistakes_come_at_once_with_line_block_field_and_suggestion():
    assert problems_of(
        """
        - {block_type: evalute, label: a, value: 1}
        - block_type: log
          label: a
          mesage: hello
        - block_type: evaluate
          label: c
          value: {deep: ["{{ totl }}", "$ 1 +"]}
          next_block_label: a
        """,
        "parameters: [{key: total, type: integr}]\n",
    ) == [
        'mistake: line 2, field "parameters[0].type": "integr" is not one of the choices. Did you mean "integer"?',
        'mistake: line 4, block "a", field "block_type": There is no block type "evalute". Did you mean "evaluate"?',
        'mistake: line 5, block "a", field "message": Fill in "Message".',
        'mistake: line 6, block "a", field "label": "a" is a duplicate: it is used already. Rename one.',
        'mistake: line 7, block "a", field "mesage": There is no field "mesage". Did you mean "message"?',
        'mistake: line 10, block "c", field "value.deep[0]": Nothing is named "totl". Did you mean "total"?',
        'mistake: line 10, block "c", field "value.deep[1]": This is not a valid Python expression: invalid syntax.',
        'mistake: line 11, block "c", field "next_block_label": "a" is not later in the list, and a jump cannot go backwards. To repeat blocks, use a loop.',
    ]


@pytest.mark.parametrize(
    ("blocks", "words"),
    [
        ("- {block_type: evaluate, label: run, value: 1}", "built-in name"),
        ("- {block_type: evaluate, label: my label, value: 1}", "cannot be a name"),
        ("- {block_type: evaluate, label: a, value: '{{ a }}'}", "has not run by then"),
        ("- {block_type: evaluate, label: a, value: $ current_item}", "inside a loop"),
        ("- {block_type: evaluate, label: a, value: '{{ 1 | lenght }}'}", 'Did you mean "length"'),
        ("- {block_type: evaluate, label: a, value: '{{ 1 '}", "not a valid template"),
        ("- {block_type: evaluate, label: a, value: {{ x }} }", "needs quotes"),
        ("- {block_type: evaluate, label: a, value: 1, value: 2}", "stands twice"),
        ("- {block_type: evaluate, label: a, value: 1, disabled: $ 1}", "true or false"),
        ("- {block_type: evaluate, label: a, value: 1, parameters: [b]}", 'Nothing is named "b"'),
        ("- {block_type: call, label: a, subflow: b}", 'no subflow "b"'),
        ("- {block_type: wait, label: a, wait_sec: soon}", "takes a number"),
        ("- {block_type: wait, label: a}", "how long"),
        ("- {block_type: for_loop, label: a, loop_over: [], loop_blocks: 3}", "list of blocks"),
        ("- {block_type: conditional, label: a, branch_conditions: [{condition: 'matches:('}]}", "pattern"),
        ("- {block_type: conditional, label: a, branch_conditions: [{condition: valu > 1}]}", '"value"'),
        ("- {block_type: conditional, label: a, branch_conditions: [{}]}", "when this branch"),
        ("- just text", "needs a block_type"),
        (
            """
            - block_type: parallel
              label: p
              branches:
                - blocks: [{block_type: evaluate, label: a, value: 1}]
                - blocks: [{block_type: evaluate, label: b, value: $ a}]
            """,
            "has not run by then",
        ),
    ],
)  # fmt: skip
def test_mistake(blocks, words):
    (problem,) = problems_of(blocks)
    assert problem.startswith("mistake: line ")
    assert words in problem


@pytest.mark.parametrize(
    ("value", "before"),
    [("{{ x | default(1) }}", ""), ("{{ x is defined }}", ""), ("{{ x }}", "undefined: empty\n")],
)
def test_a_name_that_may_be_undefined_is_only_a_notice(value, before):
    (problem,) = problems_of(f"- {{block_type: evaluate, label: a, value: '{value}'}}", before)
    assert problem.startswith("notice:")


def test_an_expression_may_stand_in_a_field_of_any_type():
    blocks = """
        - {block_type: wait, label: a, wait_sec: "{{ 1 }}", timeout_seconds: $ 5}
        - {block_type: set, label: b, values: $ dict(a=1)}
        - block_type: while_loop
          label: c
          condition: $ d is None and current_index < 3
          loop_blocks: [{block_type: evaluate, label: d, value: "{{ c.current_index }} {{ d }}"}]
    """
    assert problems_of(blocks) == []


def test_a_block_with_needs_publishes_whatever_else_it_holds():
    (problem,) = problems_of("- {block_type: pdf_fill, label: a, url: '{{ x }}', needs: A filler.}")
    assert problem.startswith("notice:")


def test_what_looks_like_a_date_a_time_or_an_identifier_stays_text():
    (parsed,) = yaml_io.parse("[no, on, 12:30, 2026-01-31, 000417, 1_000, 0x1F, 7, 1.5, true, ~]")
    assert parsed.data == [
        "no",
        "on",
        "12:30",
        "2026-01-31",
        "000417",
        "1_000",
        "0x1F",
        7,
        1.5,
        True,
        None,
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    source = (
        "title: Müller\r\nblocks:\r\n- block_type: log\r\n  label: a\r\n  message: |\r\n    é\r\n"
    )
    loaded = load_bytes(source.encode(encoding))
    assert (loaded.document["title"], loaded.document["blocks"][0]["message"]) == ("Müller", "é\n")


def test_json_with_tabs_and_escaped_emoji_is_read():
    loaded = load('{\n\t"title": "\\ud83d\\ude00 a\\/b",\n\t"blocks":\t[]\n}')
    assert (loaded.problems, loaded.document["title"]) == ([], "😀 a/b")


def test_anchors_and_merges_work():
    (parsed,) = yaml_io.parse("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}")
    assert parsed.data["b"] == {"x": 1, "y": 3}


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 30)), "aliases"),
        ("a: " + "[" * 1000 + "]" * 1000, "nested"),
        ("a: " + "[" * 100_000, "nested"),
        ("".join(" " * n + "a:\n" for n in range(1000)), "nested"),
        ("a: &a [*a]", "names nothing"),
        ("#" * 5_000_001, "longer than"),
    ],
    ids=["alias bomb", "deep", "deeper", "indented", "circle", "long"],
)  # fmt: skip
def test_a_file_built_to_be_huge_is_refused(source, words):
    (mistake,) = load(source).mistakes
    assert words in mistake.message


TEXTS = (
    st.text()
    | st.text("01.:-_ #'\"{}\n\\eE+~<")
    | st.sampled_from(["no", "null", "<<", "=", "1e3"])
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**30), 10**30) | TEXTS
    | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXTS, inner, max_size=4),
    max_leaves=12,
)  # fmt: skip


@settings(max_examples=400)
@given(JSON)
def test_writing_and_reading_loses_nothing(value):
    (parsed,) = yaml_io.parse(yaml_io.dump({"value": value}))
    assert repr(parsed.data) == repr({"value": value})


PIECES = ["title: ", "blocks:", "\n", "  ", "- ", "{", "}", "[", "]", ": ", ",", "&a ", "*a", "!!", "? ",
          "%YAML ", "---", "|", "'", '"', "\\u", "{{", "$ ", "\t", "\0", "main:", "steps:", "label", "1"]  # fmt: skip


@settings(max_examples=400)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_no_text_crashes_the_loader(source):
    loaded = load(source)
    assert loaded.mistakes or loaded.document["title"]


@st.composite
def odd_blocks(draw):
    block_type = draw(st.sampled_from(sorted(block_types())))
    fields = st.sampled_from(sorted(block_types()[block_type].model_fields))
    return {"block_type": block_type, "label": "a"} | draw(
        st.dictionaries(fields, JSON, max_size=3)
    )


@settings(max_examples=300)
@given(
    odd_blocks(), st.dictionaries(st.sampled_from(["parameters", "subflows", "constants"]), JSON)
)
def test_no_value_in_any_field_crashes_the_checks(block, top_level):
    loaded = load(yaml_io.dump({"title": "T", "blocks": [block], **top_level}))
    assert all(problem.line and problem.message for problem in loaded.problems)
