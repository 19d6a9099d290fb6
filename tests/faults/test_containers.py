"""The commands of docker-compose.yml, run as plain processes. No container is started."""

import os
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import pytest

from blocks.language import yaml_io
from tests.support.engine import eventually
from tests.support.server import Server, environment
from tests.support.services import Postgres, Redis

SERVICES = yaml_io.parse((Path(__file__).parents[2] / "docker-compose.yml").read_text())[0].data[
    "services"
]


@pytest.mark.slow
def test_the_compose_files_commands_start_a_working_installation(tmp_path):
    secrets, heartbeat = tmp_path / "secrets", tmp_path / "heartbeat"
    secrets.mkdir()
    web = Server(tmp_path)
    here = {
        "/secrets": str(secrets),
        "/tmp/heartbeat": str(heartbeat),
        "0.0.0.0": "127.0.0.1",
        "8000": str(web.port),
    }
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def local(text):
        return next(
            (text.replace(theirs, ours) for theirs, ours in here.items() if theirs in text), text
        )

    def command_of(name):
        return list(map(local, SERVICES[name]["command"]))

    def variables_of(name):
        return {
            key: local(it) for key, it in SERVICES[name]["environment"].items() if "${" not in it
        }

    subprocess.run(command_of("secrets"), env=os.environ | path, check=True)
    password = (secrets / "password").read_text().strip()
    subprocess.run(command_of("secrets"), env=os.environ | path, check=True)
    assert (secrets / "password").read_text().strip() == password

    with ExitStack() as stack:
        postgres, redis = stack.enter_context(Postgres(password)), stack.enter_context(Redis())
        here |= {
            "postgres:5432/blockwright": f"127.0.0.1:{postgres.port}/postgres",
            "redis://redis:6379/0": redis.url,
        }
        for name in ("web", "worker"):
            process = subprocess.Popen(
                command_of(name), env=environment(tmp_path, **variables_of(name), **path)
            )
            stack.callback(process.wait, 60)
            stack.callback(process.terminate)

        def web_is_healthy():
            with suppress(httpx.TransportError):
                return httpx.get(f"{web.url}/healthz").status_code == 200
            return False

        eventually(web_is_healthy, 120)
        worker_check = local(SERVICES["worker"]["healthcheck"]["test"][1])
        eventually(
            lambda: (
                subprocess.run(
                    worker_check, shell=True, capture_output=True, check=False
                ).returncode
                == 0
            )
        )
        web.variables = variables_of("web")
        flow = "- {block_type: evaluate, label: row, value: {zebra: 1, apple: 2, ab: 3}}"
        assert list(web.wait(web.start_run(web.publish(flow)))["result"]) == [
            "zebra",
            "apple",
            "ab",
        ]
