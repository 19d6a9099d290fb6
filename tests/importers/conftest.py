import os
from pathlib import Path

import pytest

from blocks.loader import load
from builder.publishing import publish
from tests.support.engine import source_of


@pytest.fixture
def corpus():
    """Other people's workflow files, which are not part of this project."""
    if not os.environ.get("BLOCKWRIGHT_CORPUS"):
        pytest.skip("BLOCKWRIGHT_CORPUS does not name a folder of workflow files")
    return Path(os.environ["BLOCKWRIGHT_CORPUS"])


@pytest.fixture
def imported():
    """Loads a foreign file, and checks that its converted text reads back as the same flow."""

    def load_foreign(flow):
        loaded = load(flow.read_text() if isinstance(flow, Path) else source_of(flow))
        assert list(map(str, loaded.mistakes)) == []
        converted = load(loaded.source)
        assert (converted.document, converted.mistakes) == (loaded.document, [])
        converted.problems = loaded.problems
        return converted

    return load_foreign


@pytest.fixture
def run_imported(engine, imported):
    return lambda flow, inputs=None: engine.run(publish(imported(flow)), inputs)
