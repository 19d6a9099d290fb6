"""Runs, blocks and artifacts as the API, webhooks and `blockwright run --json` give them."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Max
from pydantic import BaseModel

from accounts import sql
from accounts.installation import current_settings
from blocks.context import File
from runs.models import Artifact, BlockRun, Run, RunWait
from runs.models.journal import ITEM
from runs.models.run import UNFINISHED
from runs.shortfalls import shortfalls_of
from runs.storage import text_of, unpack


class FileOut(BaseModel):
    filename: str
    file_size: int
    checksum: str
    url: str
    artifact_id: str


class WaitingFor(BaseModel):
    request_id: str
    kind: str
    label: str
    path: str
    info: Any


class WarningOut(BaseModel):
    label: str
    text: str


class RunOut(BaseModel):
    run_id: str
    run_type: str
    workflow_id: str
    version: int | None
    status: str
    result: Any
    output: dict[str, Any]
    failure_reason: str | None
    failed_items: int = 0
    warnings: list[WarningOut] = []
    retry_of: str | None = None
    retried_as: str | None = None
    waiting_for: list[WaitingFor]
    downloaded_files: list[FileOut]
    model_calls: int
    created_at: datetime
    modified_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    app_url: str


class BlockOut(BaseModel):
    label: str
    path: str
    block_type: str
    status: str
    attempt: int
    output: Any
    failure_reason: str | None
    log: list[str]
    started_at: datetime | None
    finished_at: datetime | None


class ArtifactOut(FileOut):
    artifact_type: str
    label: str
    path: str
    created_at: datetime


def describe_run(run_id: str) -> RunOut:
    return describe_runs([Run.objects.select_related("version").get(pk=run_id)])[0]


def runs_as_json(runs: Sequence[Run], *, brief: bool) -> Iterator[str]:
    """A list of run objects, in pieces. Outputs go out as they are stored, since as objects they
    would take ten times the memory."""
    yield "["
    described = describe_runs(runs, with_outputs=False)
    so_far = {} if brief else _outputs_so_far([run for run in runs if not run.output])
    for index, (run, light) in enumerate(zip(runs, described, strict=True)):
        fields = json.dumps(light.model_dump(exclude={"result", "output"}), cls=DjangoJSONEncoder)
        yield f'{", " if index else ""}{fields[:-1]}, "result": '
        yield "null" if brief else text_of(run.result or "null")
        yield ', "output": '
        if run.output and not brief:
            yield text_of(run.output)
        else:
            yield "{"
            for position, (key, packed) in enumerate(so_far.get(run.id, {}).items()):
                yield f"{', ' if position else ''}{json.dumps(key)}: {text_of(packed or 'null')}"
            yield "}"
        yield "}"
    yield "]"


def describe_runs(runs: Sequence[Run], *, with_outputs: bool = True) -> list[RunOut]:
    """With a fixed number of queries, given runs with their versions selected."""
    base_url = current_settings().url
    files: dict[str | None, list[File]] = defaultdict(list)
    begun = [run for run in runs if run.started_at or run.retry_of_id]
    for artifact in sql.select(Artifact, run_id=[it.id for it in begun], artifact_type="download"):
        files[artifact.run_id].append(artifact.as_file(base_url))
    waiting = _waiting_for([run for run in begun if not run.has_ended])
    so_far = _outputs_so_far([run for run in begun if not run.output and with_outputs])

    def output_of(run: Run) -> Any:
        if run.output:
            return unpack(run.output) if with_outputs else {}
        return {key: unpack(packed) for key, packed in so_far.get(run.id, {}).items()}

    shortfalls = shortfalls_of(runs)
    ended = [run.id for run in runs if run.has_ended]
    retries = dict(sql.values(Run, "retry_of_id", "id", retry_of_id=ended)) if ended else {}
    return [
        RunOut(
            run_id=run.id,
            run_type="workflow_run",
            workflow_id=run.workflow_id,
            version=run.version.number,
            status=run.status,
            result=unpack(run.result) if with_outputs else None,
            output=output_of(run),
            failure_reason=run.failure_reason or None,
            failed_items=shortfalls[run.id].failed_items,
            warnings=[WarningOut(**it) for it in shortfalls[run.id].warnings],
            retry_of=run.retry_of_id,
            retried_as=retries.get(run.id),
            waiting_for=waiting.get(run.id, []),
            downloaded_files=[FileOut(**file) for file in files[run.id]],
            model_calls=run.model_calls,
            created_at=run.created_at,
            modified_at=run.modified_at,
            started_at=run.started_at,
            finished_at=run.finished_at,
            app_url=base_url + run.get_absolute_url(),
        )
        for run in runs
    ]


def _waiting_for(runs: list[Run]) -> dict[str, list[WaitingFor]]:
    if not runs:
        return {}
    waiting = defaultdict(list)
    requests = RunWait.objects.filter(run__in=runs, taken=False, state=RunWait.State.OPEN)
    for it in requests.order_by("created_at"):
        entry = WaitingFor(
            request_id=it.id, kind=it.kind, label=it.label, path=it.path, info=it.info
        )
        waiting[it.run_id].append(entry)
    return waiting


def _outputs_so_far(runs: list[Run]) -> dict[str, dict[str, Any]]:
    """By run, still packed."""
    if not runs:
        return {}
    finished = BlockRun.objects.filter(run__in=runs).exclude(status__in=UNFINISHED)
    latest = finished.exclude(block_type=ITEM).values("run", "label").annotate(last=Max("id"))
    rows = BlockRun.objects.filter(pk__in=latest.values("last")).order_by("id")
    outputs: dict[str, dict[str, Any]] = defaultdict(dict)
    for run_id, label, output in rows.values_list("run_id", "label", "output"):
        outputs[run_id][f"{label}_output"] = output
    return outputs


def describe_block(row: BlockRun) -> BlockOut:
    return BlockOut(
        label=row.label,
        path=row.path,
        block_type=row.block_type,
        status=row.status,
        attempt=row.attempt,
        output=unpack(row.output),
        failure_reason=row.failure_reason or None,
        log=[line for _, line in unpack(row.log, [])],
        started_at=row.started_at,
        finished_at=row.finished_at,
    )


def describe_artifact(artifact: Artifact, base_url: str) -> ArtifactOut:
    return ArtifactOut(
        **artifact.as_file(base_url),
        artifact_type=artifact.artifact_type,
        label=artifact.label,
        path=artifact.path,
        created_at=artifact.created_at,
    )
