"""Runs workflows on a real worker inside the test process."""

import textwrap
import time

from django.apps import apps
from django.db import connection, transaction

from accounts import sql
from accounts.connections import connection_from, save_connection
from accounts.credentials import CredentialValues, save_credential
from accounts.workspaces import FIRST, Workspace
from blocks.language import yaml_io
from blocks.loader import load
from builder.publishing import publish
from runs import lifecycle, signals, storage
from runs.answers import answer_request
from runs.api.schemas import describe_block, describe_run
from runs.engine.worker import Worker
from runs.models import Artifact, Run, RunWait
from runs.models.journal import ITEM
from runs.start import start_run


def source_of(flow, **top_level):
    """YAML for a list of blocks or a whole workflow, given as YAML or as Python data."""
    if isinstance(flow, str):
        flow = yaml_io.parse(textwrap.dedent(flow))[0].data
    document = {"blocks": flow} if isinstance(flow, list) else flow
    is_native = "blocks" in document
    return yaml_io.dump(({"title": "Test"} if is_native else {}) | document | top_level)


def eventually(check, seconds=60):
    """Poll until `check()` gives something, and give that."""
    deadline, pause = time.monotonic() + seconds, 0.003
    while not (found := check()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(pause)
        pause = min(pause * 1.3, 0.1)
    return found


class RunView:
    """A run as the API gives it (`status`, `result`, `output`, …), read anew at each look."""

    def __init__(self, run_id):
        self.id = run_id

    def __getattr__(self, name):
        return describe_run(self.id).model_dump()[name]

    def __repr__(self):
        return f"<run {self.status}: {self.failure_reason}>"

    @property
    def row(self):
        return Run.objects.get(pk=self.id)

    @property
    def blocks(self):
        """By path."""
        rows = self.row.blocks.exclude(block_type=ITEM).order_by("id")
        return {row.path: describe_block(row) for row in rows}

    def artifacts(self, artifact_type):
        return list(Artifact.objects.filter(run_id=self.id, artifact_type=artifact_type))

    def read(self, file):
        """The bytes of an artifact or a file object."""
        is_object = isinstance(file, dict)
        return storage.read(
            (Artifact.objects.get(pk=file["artifact_id"]) if is_object else file).key
        )

    def wait(self, seconds=120):
        """Until it has ended, or is paused for a person."""

        def settled():
            if sql.values(Run, "status", id=self.id) in ([("queued",)], [("running",)]):
                return False  # The cheap look leaves the processor to the run.
            run = describe_run(self.id)
            asks = any(entry.kind not in ("timer", "child") for entry in run.waiting_for)
            return run.finished_at or (run.status == "paused" and asks)

        eventually(settled, seconds)
        return self

    def answer(self, index=0, **given):
        request = RunWait.objects.get(pk=self.waiting_for[index]["request_id"])
        answer_request(request, given, (request.form.get("approvers") or ["ada@example.com"])[0])
        return self.wait()


class Engine:
    def __enter__(self):
        self.start_worker()
        signals.run_due.connect(self._submit)
        return self

    def __exit__(self, *_):
        self.worker.stop(grace=1)

    def start_worker(self):
        self.worker = Worker(concurrency=8)
        self.worker.start()

    def _submit(self, run_id, **_):
        self.worker.submit(run_id)

    def publish(self, flow, workflow=None, **top_level):
        return publish(load(source_of(flow, **top_level)), workflow)

    def start(self, flow, inputs=None, *, allow="127.0.0.1", test=False, **top_level):
        """`flow` is what `source_of` takes, or a version that `publish` gave."""
        version = flow if hasattr(flow, "document") else self.publish(flow, **top_level)
        run = start_run(version, inputs or {}, Run.Trigger.API, allow_hosts=allow, is_test=test)
        return RunView(run.id)

    def run(self, flow, inputs=None, **options):
        return self.start(flow, inputs, **options).wait()

    def result(self, flow, inputs=None, **options):
        """The result of a run that must complete."""
        run = self.run(flow, inputs, **options)
        assert run.status == "completed", run.failure_reason
        return run.result

    def credential(self, name, **values):
        """With a `type` it is a connection."""
        if "type" in values:
            save_connection(name, connection_from(values), by_admin=True)
        else:
            save_credential(name, CredentialValues(**values))

    def reset(self):
        for run_id in Run.objects.exclude(wake_at=None).values_list("id", flat=True):
            lifecycle.cancel(run_id, "The test is over.")
        with transaction.atomic(), connection.cursor() as cursor:
            for app in ("runs", "builder", "accounts"):
                for model in apps.get_app_config(app).get_models():
                    kept = f" WHERE id != {FIRST}" if model is Workspace else ""
                    cursor.execute(f"DELETE FROM {model._meta.db_table}{kept}")
