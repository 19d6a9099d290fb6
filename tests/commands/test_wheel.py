import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx

from tests.support.server import Server, environment

ROOT = Path(__file__).parents[2]


def test_the_wheel_serves_pages_and_runs_workflows_outside_the_checkout(tmp_path, monkeypatch):
    uv = shutil.which("uv", path=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    subprocess.run([uv, "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    installed = tmp_path / "installed"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(installed)
    monkeypatch.chdir(tmp_path)
    with Server(tmp_path, PYTHONPATH=str(installed), PYTHONDONTWRITEBYTECODE="") as server:
        assert "Create account" in httpx.get(server.url, follow_redirects=True).text
        assert httpx.get(f"{server.url}/static/css/base.css").status_code == 200
        run = server.wait(
            server.start_run(server.publish("- {block_type: evaluate, label: a, value: $ 6 * 7}"))
        )
        assert run["result"] == 42
    assert (
        installed / "runs" / "engine" / "__pycache__"
    ).is_dir()  # So it was the wheel's code that ran.
    assert (installed / "blockwright" / "examples" / "demo.yaml").is_file()


def test_the_migrations_are_complete(tmp_path):
    command = [sys.executable, ROOT / "manage.py", "makemigrations", "--check", "--dry-run"]
    done = subprocess.run(command, env=environment(tmp_path), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
