"""PgBouncer, Redis over TLS, and what the image and the Compose file hold."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest
import trustme

from accounts.installation import variable_for
from accounts.settings_form import STORED
from blockwright.postgres import Connection
from tests.browser.portal import step
from tests.faults.test_containers import SERVICES
from tests.support.engine import eventually
from tests.support.pages import signed_in_client
from tests.support.server import Server, blockwright, environment, free_port
from tests.support.services import PgBouncer, Postgres, listens

ROOT = Path(__file__).parents[2]
CONNECT = """
from blockwright.startup import load_django
load_django()
from blockwright.celery import make_app
make_app().connection_for_write().default_channel.client.ping()
"""


@pytest.mark.slow
def test_machines_migrate_at_once_and_work_behind_pgbouncer(tmp_path):
    with Postgres() as postgres, PgBouncer(postgres) as bouncer, ThreadPoolExecutor() as machines:

        def start(name):
            return blockwright(
                tmp_path / name, "workspace", "create", name, DATABASE_URL=bouncer.url
            )

        assert [done.stderr for done in machines.map(start, "ab")] == ["", ""]
        with Server(tmp_path / "a", DATABASE_URL=bouncer.url) as server:
            workflow = server.publish([step("evaluate", value="done")], title="Übersicht")
            run = server.wait(server.start_run(workflow))
            assert run["result"] == "done"
            assert run["run_id"] in signed_in_client(server).get("/runs/?q=übersicht").text
        with psycopg.connect(postgres.url) as direct:
            assert (
                direct.execute("SELECT * FROM pg_locks WHERE locktype = 'advisory'").fetchall()
                == []
            )
        with Connection.connect(bouncer.url) as ours:
            assert ours.execute("SHOW idle_in_transaction_session_timeout").fetchone() == ("12s",)


def test_rediss_checks_the_certificate_and_its_name(tmp_path):
    authority, port = trustme.CA(), free_port()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        tmp_path / "own.pem"
    )
    options = f"--port 0 --bind 127.0.0.1 --tls-port {port} --tls-auth-clients no"
    files = "--tls-cert-file own.pem --tls-key-file own.pem"
    redis = subprocess.Popen(
        ["redis-server", *f"{options} {files}".split()], cwd=tmp_path, stdout=subprocess.DEVNULL
    )

    def errors_of(host, **variables):
        given = environment(tmp_path, REDIS_URL=f"rediss://{host}:{port}/0", **variables)
        return subprocess.run(
            [sys.executable, "-c", CONNECT], env=given, capture_output=True, text=True
        ).stderr

    try:
        eventually(lambda: listens(port))
        trusted = {"SSL_CERT_FILE": str(tmp_path / "ca.pem")}
        assert "CERTIFICATE_VERIFY_FAILED" in errors_of("127.0.0.1")
        assert "Hostname mismatch" in errors_of("localhost", **trusted)
        assert errors_of("127.0.0.1", **trusted) == ""
    finally:
        redis.kill()
        redis.wait()


def test_the_image_can_dump_composes_database_and_compose_passes_the_settings_on():
    version = SERVICES["postgres"]["image"].removeprefix("postgres:")
    assert re.search(rf"postgresql-client-{version}\b", (ROOT / "Dockerfile").read_text())
    assert {variable_for(name) for name in STORED} <= SERVICES["worker"]["environment"].keys()
