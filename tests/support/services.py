"""PostgreSQL and Redis of the test's own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import redis

from tests.support.engine import eventually
from tests.support.server import free_port


def _postgres_program(name):
    debians = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = debians[-1] if debians else shutil.which(name)
    assert found, "PostgreSQL is not installed: run scripts/install-test-services.sh"
    return found


class Postgres:
    def __init__(self, password="for-tests"):
        self.password, self.port = password, free_port()
        self.url = f"postgresql://blockwright:{password}@127.0.0.1:{self.port}/postgres"
        self._user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="blockwright-postgres-"))
        (self.folder / "password").write_text(self.password)
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run(
            "initdb",
            "-D",
            "data",
            "-U",
            "blockwright",
            "-E",
            "UTF8",
            "--no-locale",
            "--no-sync",
            "--auth=scram-sha-256",
            "--pwfile=password",
        )
        self._control("start")
        return self

    def __exit__(self, *_):
        self._control("stop")
        shutil.rmtree(self.folder)

    def crash_and_restart(self):
        self._control("restart")

    def _control(self, action):
        options = f"-p {self.port} -h 127.0.0.1 -k ''"
        self._run(
            "pg_ctl", action, "-D", "data", "-l", "log", "-w", "-m", "immediate", "-o", options
        )

    def _run(self, name, *arguments):
        command = [_postgres_program(name), *arguments]
        done = subprocess.run(
            command, cwd=self.folder, user=self._user, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr


class PgBouncer:
    """In front of `postgres`, with its default settings, lending a connection per transaction."""

    def __init__(self, postgres):
        self.postgres, self.port = postgres, free_port()
        self.url = postgres.url.replace(f":{postgres.port}/", f":{self.port}/")

    def __enter__(self):
        folder = self.postgres.folder
        (folder / "users").write_text(f'"blockwright" "{self.postgres.password}"')
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.postgres.port}\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\npool_mode = transaction\n"
        )
        program = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"
        self.process = subprocess.Popen(
            [program, "--quiet", "pgbouncer.ini"], cwd=folder, user=self.postgres._user
        )
        eventually(lambda: listens(self.port))
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Redis:
    def __enter__(self):
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}/0"
        command = ["redis-server", "--port", str(port), "--bind", "127.0.0.1", "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        self.client = redis.Redis.from_url(self.url)
        eventually(self._answers)
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()
        return False
