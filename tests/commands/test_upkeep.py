"""Backups, `doctor` and metrics."""

from contextlib import ExitStack

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.server import Server, blockwright, free_port
from tests.support.services import Postgres

FLOW = """
- {block_type: write_file, label: note, filename: note.txt, content: Müller}
- {block_type: wait_for_input, label: ask}
- {block_type: code, label: read, code: "result = len(token)", parameters: [token]}
"""
TOKEN = [{"key": "token", "type": "secret"}]


@pytest.mark.parametrize("kind", ["sqlite", "postgresql and s3"])
@pytest.mark.slow
def test_a_backup_of_a_running_server_restores_files_secrets_and_a_waiting_run(tmp_path, kind, s3):
    def installation(name):
        (tmp_path / name).mkdir()
        variables = {}
        if kind != "sqlite":
            variables["DATABASE_URL"] = stack.enter_context(Postgres()).url
            variables["BLOCKWRIGHT_STORAGE_URL"] = (
                f"s3://key:secret@{s3.bucket}/{name}?endpoint_url={s3.url}&region=us-east-1"
            )
        return Server(tmp_path / name, **variables)

    with ExitStack() as stack:
        old, new, backup = installation("old"), installation("new"), tmp_path / "backup.zip"
        with old:
            run = old.wait(old.start_run(old.publish(FLOW, parameters=TOKEN), token="7 signs"))
            old.command("backup", backup)
        assert (old.home / "files").exists() == (kind == "sqlite")
        new.command("restore", backup)
        again = blockwright(new.home, "restore", backup, **new.variables)
        assert (again.returncode, "is in use" in again.stderr) == (2, True)
        new.key = old.key
        with new:
            request = run["waiting_for"][0]["request_id"]
            new.api.post(f"/runs/{run['run_id']}/requests/{request}", json={"data": None})
            ended = new.wait(run["run_id"])
            assert ended["status"] == "completed", ended["failure_reason"]
            assert ended["result"]["result"] == 7
            assert new.api.get(ended["downloaded_files"][0]["url"]).content.decode() == "Müller"


def test_what_is_no_backup_is_refused(tmp_path):
    (tmp_path / "notes.zip").write_text("Not a ZIP")
    done = blockwright(tmp_path, "restore", tmp_path / "notes.zip")
    assert (done.returncode, "could not be restored" in done.stderr) == (2, True)


@pytest.mark.slow
def test_doctor_says_what_works_and_how_to_mend_the_rest(tmp_path, mail):
    def findings(**variables):
        done = blockwright(tmp_path, "doctor", **variables)
        return done.returncode, {line[:9].strip(): line[9:] for line in done.stdout.splitlines()}

    code, found = findings()
    assert (code, mail.messages) == (0, [])
    assert [name for name, text in found.items() if not text.startswith("ok")] == ["model"]
    dead = f"127.0.0.1:{free_port()}"
    code, found = findings(
        REDIS_URL=f"redis://{dead}",
        BLOCKWRIGHT_SMTP_URL=f"smtp://{dead}",
        BLOCKWRIGHT_BROWSER=str(tmp_path / "no-chromium"),
    )
    failed = {name: text for name, text in found.items() if text.startswith("FAILED")}
    assert (code, list(failed)) == (1, ["broker", "browser", "mail"])
    assert "REDIS_URL" in failed["broker"]
    assert "BLOCKWRIGHT_BROWSER" in failed["browser"]


def test_metrics_count_runs_and_questions_for_whoever_has_a_key(server):
    server.wait(server.start_run(server.publish("- {block_type: wait_for_input, label: ask}")))
    reply = httpx.get(f"{server.url}/metrics", headers={"Authorization": f"Bearer {server.key}"})
    figures = {
        (sample.name, sample.labels.get("status")): sample.value
        for family in text_string_to_metric_families(reply.text)
        for sample in family.samples
    }
    assert figures["blockwright_runs", "paused"] == figures["blockwright_open_questions", None] == 1
    assert figures["blockwright_runs", "failed"] == 0
