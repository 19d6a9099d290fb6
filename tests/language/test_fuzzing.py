"""Good files and expressions, damaged at random. `make fuzz` tries many more, unseeded."""

import copy
import json
from contextlib import suppress
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from blocks.errors import BlockError
from blocks.language import yaml_io
from blocks.language.evaluation import evaluate
from blocks.language.shapes import parts
from blocks.loader import load
from builder.editor.canvas import Canvas
from builder.editor.document import Document
from builder.editor.references import rename
from tests.importers import test_carl, test_julep, test_skyvern
from tests.language.test_checks import JSON, PIECES
from tests.language.test_expressions import scope_with

EXAMPLES = [path.read_text() for path in sorted(Path(__file__).parents[2].glob("examples/*"))]
FILES = [
    *(yaml_io.parse(text)[0].data for text in EXAMPLES),
    yaml_io.parse(test_julep.ALL_KINDS)[0].data,
    {"steps": test_carl.ROUTES},
    test_skyvern.older_idioms(),
    test_skyvern.GRAPH,
]
CODE = [*PIECES, *"()[]{}'\"\\.|%:!=*#", "}}", "{% ", " %}", "f'", " if ", " for ", "lambda ", "_"]


@st.composite
def damaged_texts(draw, texts):
    text = draw(st.sampled_from(texts))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(text)))
        end = start + draw(st.integers(0, 6))
        text = text[:start] + draw(st.sampled_from(["", *CODE])) + text[end:]
    return text


def places_in(data):
    for key, value in parts(data):
        yield data, key
        yield from places_in(value)


@st.composite
def damaged_files(draw):
    data = copy.deepcopy(draw(st.sampled_from(FILES)))
    for _ in range(draw(st.integers(1, 3))):
        places = list(places_in(data)) or [(data, "title")]
        numbers = st.integers(0, len(places) - 1)
        (holder, key), (other, other_key) = places[draw(numbers)], places[draw(numbers)]
        misplaced = copy.deepcopy(dict(parts(other)).get(other_key))
        holder[key] = draw(JSON | st.just(misplaced) | damaged_texts([str(misplaced)[:200]]))
        if draw(st.integers(0, 4)) == 0:
            del holder[key]
    return json.dumps(data)


@given(damaged_files() | damaged_texts(EXAMPLES))
def test_a_damaged_file_is_refused_or_opens_in_the_editor(source):
    loaded = load(source)
    assert all(problem.message for problem in loaded.problems)
    assert loaded.document is not None or loaded.mistakes
    if not loaded.mistakes:
        document = Document(loaded.source)
        assert (document.loaded.document, document.loaded.mistakes) == (loaded.document, [])
        Canvas(document, set())


def outcome(text, **names):
    with suppress(BlockError):
        return [evaluate(text, scope_with(**names))]
    return "an error"


EXPRESSIONS = [
    "$ [row['sum'] for row in rows if row.name != 'rows']",
    "$ f\"{rows[0].name!r:>{len(rows)}} {'rows'} {{rows}}\"",
    "$ f\"{'rows {rows}} rows'} {rows[0].sum}\"",
    '$ f"{rows[0]["name"]} rows {len(rows)}"',
    "$ dict(rows = len(rows), all={'rows': rows})",
    "{{ rows | map(attribute='name') | join(' rows ') }} rows {# rows #}",
    "{% for row in rows %}{{ row.name ~ 'rows' }}{% endfor %}{% raw %}{{ rows }}{% endraw %}",
]


@given(damaged_texts(EXPRESSIONS))
def test_an_expression_means_the_same_after_a_rename(text):
    rows, block = [{"name": "Bo", "sum": "1.10"}], {"block_type": "evaluate", "value": text}
    rename({"blocks": [block]}, {"rows": "lines"})
    if (before := outcome(text, rows=rows)) != "an error":
        assert outcome(block["value"], lines=rows) == before


@given(damaged_texts([case["expr"] for case in test_julep.CASES]))
def test_a_julep_string_is_refused_or_becomes_a_valid_expression(text):
    loaded = load(json.dumps({"name": "T", "main": [{"evaluate": {"it": text}}]}))
    assert loaded.mistakes or load(loaded.source).mistakes == []
