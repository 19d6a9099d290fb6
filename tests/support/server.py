"""The `blockwright` command as real processes."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import suppress
from functools import cached_property

import httpx

from tests.support.engine import eventually, source_of

COMMAND = [sys.executable, "-m", "blockwright"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def environment(home, **variables):
    return os.environ | {"BLOCKWRIGHT_HOME": str(home), "PYTHONUNBUFFERED": "1"} | variables


def blockwright(home, *arguments, stdin="", **variables):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        env=environment(home, **variables),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=200,
        check=False,
    )


class Server:
    """`blockwright serve`. Its log is in `log`, and `api` is a client with an admin key."""

    migrated = None  # An empty database to start from, which saves each server seconds.

    def __init__(self, home, only=None, **variables):
        self.home, self.only, self.variables = home, only, variables
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log_file = home / f"serve-{self.port}.log"

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.process.wait(45)
        finally:
            self.kill()

    def start(self, wait=True):
        database = self.home / "blockwright.sqlite3"
        if self.migrated and not database.exists() and "DATABASE_URL" not in self.variables:
            shutil.copy(self.migrated, database)
        only = ["--only", self.only] if self.only else []
        with self.log_file.open("a") as log:
            self._log_start = log.tell()
            self.process = subprocess.Popen(
                [*COMMAND, "serve", "--port", str(self.port), *only],
                env=environment(self.home, **self.variables),
                stdout=log,
                stderr=log,
            )
        if wait:
            eventually(self._is_ready, 90)
        return self

    def _is_ready(self):
        assert self.process.poll() is None, self.log
        if self.only == "worker":
            return "ready" in self.log[self._log_start :]
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/healthz", verify=False, timeout=30).status_code == 200
        return False

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def log(self):
        return self.log_file.read_text()

    def command(self, *arguments, stdin=""):
        done = blockwright(self.home, *arguments, stdin=stdin, **self.variables)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    @cached_property
    def key(self):
        return self.command("apikey", "create", "tests")

    @cached_property
    def api(self):
        return httpx.Client(base_url=f"{self.url}/v1", headers={"x-api-key": self.key}, timeout=150)

    def publish(self, flow, **top_level):
        reply = self.api.post("/workflows", json={"yaml_definition": source_of(flow, **top_level)})
        assert reply.status_code == 200, reply.text
        return reply.json()["workflow_id"]

    def start_run(self, workflow_id, **parameters):
        body = {"workflow_id": workflow_id, "parameters": parameters}
        reply = self.api.post("/run/workflows", json=body)
        assert reply.status_code == 200, reply.text
        return reply.json()["run_id"]

    def wait(self, run_id, seconds=120):
        """The run object, once it has ended or needs a person."""
        return self.api.get(f"/runs/{run_id}", params={"wait": seconds}).json()
