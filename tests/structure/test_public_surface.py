import json
import os
import subprocess
import sys
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import pytest

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "public_names.json").read_text())


@pytest.mark.parametrize("module", RELEASED)
def test_released_names_are_still_there(module):
    assert all(
        attrgetter(name)(import_module(module)) is not None for name in RELEASED[module].split()
    )


@pytest.fixture
def command(tmp_path):
    """Runs `blockwright` with a package that has one good block and one that cannot be imported."""

    def run(*arguments, block=None):
        if block:
            (tmp_path / "flow.yaml").write_text(f"title: Plugin\nblocks:\n  - {block}\n")
        variables = {"PYTHONPATH": str(HERE / "plugin"), "BLOCKWRIGHT_HOME": str(tmp_path / "home")}
        program = [sys.executable, "-m", "blockwright", *arguments]
        return subprocess.run(
            program, env=os.environ | variables, cwd=tmp_path, capture_output=True, text=True
        )

    return run


def test_a_released_plugin_runs_beside_one_that_is_broken(command):
    done = command(
        "run",
        "flow.yaml",
        "--json",
        block="{block_type: count_words, label: count, text: one two three}",
    )

    assert json.loads(done.stdout)["result"] == 3
    assert 'The plugin "shout" is unavailable' in done.stderr


def test_a_broken_plugins_block_is_refused_with_the_reason(command):
    done = command("run", "flow.yaml", block="{block_type: shout, label: loud}")

    assert done.returncode
    assert 'The plugin for "shout" is unavailable' in done.stdout + done.stderr


def test_doctor_names_a_broken_plugin(command):
    done = command("doctor")

    assert done.returncode
    (line,) = (line for line in done.stdout.splitlines() if line.startswith("plugins"))
    assert "FAILED" in line
    assert "a_library_that_is_not_installed" in line
