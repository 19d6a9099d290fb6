"""`blockwright run`: a worker of its own, for one run and the runs that it starts."""

import getpass
import io
import json
import signal
import threading
import time
from pathlib import Path
from typing import Any

import typer
from django.conf import settings
from django.utils import timezone
from rich.console import Console
from rich.text import Text

from accounts.templatetags.ui import status_word
from blocks.language.parameters import InputError
from blocks.language.values import to_text
from blocks.loader import Loaded
from blocks.wording import counted
from blockwright.cli.files import refuse
from builder.models import Version, Workflow
from builder.publishing import publish
from runs import lifecycle
from runs.api.schemas import RunOut, describe_run
from runs.local_worker import Holder
from runs.models import BlockRun, Delivery, Run, Status
from runs.models.journal import ITEM
from runs.models.run import STATUS_FIELDS, UNFINISHED
from runs.outbox.delivery import send_all
from runs.start import parameters_of
from runs.uploads import Upload

COLOURS = {
    "partial": "yellow",
    "completed": "green",
    "skipped": "dim",
    "canceled": "dim",
    "paused": "yellow",
}


def given_inputs(as_json: str, pairs: list[str]) -> dict[str, Any]:
    try:
        given = json.loads(as_json)
    except ValueError as error:
        refuse(f"--inputs is not valid JSON: {error}.")
    if not isinstance(given, dict):
        refuse('--inputs takes a JSON object, like {"month": "2026-01"}.')
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            refuse(f'-p takes KEY=VALUE, but got "{pair}".')
        given[key] = value
    return given


def run_file(
    path: Path, loaded: Loaded, given: dict[str, Any], allow_hosts: list[str], *, as_json: bool
) -> int:
    version = _version_of(path, loaded)
    interrupted = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: interrupted.set())
    with Holder(settings.CONCURRENCY) as holder:
        try:
            run = holder.start(
                version,
                _with_uploads(version, given),
                Run.Trigger.COMMAND,
                allow_hosts=",".join(allow_hosts),
                started_by=_user(),
            )
        except InputError as error:
            refuse(str(error))
        progress = None if as_json else _Progress(run)
        while not holder.wait(0.2):
            if interrupted.is_set():
                lifecycle.cancel(run.id, "Cancelled on the command line.")
            if progress:
                progress.show()
    send_all(Delivery.objects.filter(run=run))  # A server tries again whatever fails now.
    described = describe_run(run.id)
    if progress:
        progress.show()
        progress.close(described)
    else:
        typer.echo(json.dumps(described.model_dump(mode="json"), indent=2))
    return 3 if described.status in UNFINISHED else int(described.status != Status.COMPLETED)


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "command line"


def _version_of(path: Path, loaded: Loaded) -> Version:
    """One file is one workflow, so that its runs share a history and what they remember."""
    origin = str(path.resolve())
    workflow = Workflow.objects.filter(origin=origin).order_by("created_at").first()
    if workflow and workflow.live and workflow.live.source == loaded.source:
        return workflow.live
    version = publish(loaded, workflow, by=_user())
    Workflow.objects.filter(pk=version.workflow_id).update(origin=origin)
    return version


def _with_uploads(version: Version, given: dict[str, Any]) -> dict[str, Any]:
    uploads = {}
    for parameter in parameters_of(version):
        value = given.get(parameter.key)
        if parameter.type == "file" and isinstance(value, str) and value and "://" not in value:
            try:
                content = io.BytesIO(Path(value).expanduser().read_bytes())
                uploads[parameter.key] = Upload(content, Path(value).name)
            except OSError as error:
                refuse(f"{parameter.key}: {value} cannot be read: {error.strerror}.")
    return given | uploads


class _Progress:
    """Prints each block as it ends, and what the run waits for."""

    def __init__(self, run: Run) -> None:
        self.run, self.console = run, Console(soft_wrap=True, highlight=False)
        self.last_id, self.unfinished = 0, dict[int, str]()
        self.started = time.monotonic()
        self.console.print(Text(f"{run.version.document['title']}: run {run.number}", "bold"))

    def show(self) -> None:
        rows = BlockRun.objects.filter(run=self.run).exclude(block_type=ITEM).order_by("id")
        shown = rows.only(
            *STATUS_FIELDS, "path", "summary", "failure_reason", "started_at", "finished_at"
        )
        watched = shown.filter(pk__gte=min(self.unfinished, default=self.last_id + 1))
        new_or_open = [row for row in watched if row.pk > self.last_id or row.pk in self.unfinished]
        for row in sorted(new_or_open, key=lambda row: row.finished_at or timezone.now()):
            if row.has_ended or (
                row.status == "paused" and self.unfinished.get(row.pk) != "paused"
            ):
                word = Text(
                    f"{status_word(row.shown_status):<10}", COLOURS.get(row.shown_status, "red")
                )
                self.console.print(word, Text(f"{row.path}  {row.failure_reason or row.summary}"))
            self.unfinished[row.pk], self.last_id = row.status, max(self.last_id, row.pk)
            if row.has_ended:
                del self.unfinished[row.pk]

    def close(self, run: RunOut) -> None:
        status = Run.objects.only(*STATUS_FIELDS).get(pk=run.run_id).shown_status
        took = f"{status_word(status)} after {time.monotonic() - self.started:.1f} s."
        if run.failed_items:
            took += f" {counted(run.failed_items, 'item')} failed."
        self.console.print(Text(f"{took} {run.failure_reason or ''}", COLOURS.get(status, "red")))
        for warning in run.warnings:
            self.console.print(Text(f"Warning from {warning.label}: {warning.text}", "yellow"))
        if run.status in UNFINISHED:
            self.console.print(Text(f"Start `blockwright serve`, and answer at {run.app_url}"))
        elif run.result is not None:
            self.console.print(Text(to_text(run.result)))
