"""The API's routes for runs."""

from typing import Any, Literal

from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, File, Header, Query, Router, Schema, UploadedFile
from ninja.errors import HttpError

from accounts import sql
from accounts.access import KeyWith, caller_of
from accounts.columns import storable
from accounts.installation import current_settings
from accounts.models import Role
from accounts.paging import Page
from builder.api import router as workflows
from builder.models import Workflow
from runs import lifecycle
from runs.answers import answer_request
from runs.api.schemas import (
    ArtifactOut,
    BlockOut,
    FileOut,
    RunOut,
    describe_artifact,
    describe_block,
    describe_run,
    describe_runs,
    runs_as_json,
)
from runs.api.streaming import json_stream
from runs.deletion import delete_workflow
from runs.engine.database import retry_db
from runs.models import Artifact, Run, RunWait
from runs.models.journal import ITEM
from runs.retries import retry
from runs.start import start_run
from runs.storage import store_upload
from runs.versions import version_with

router = Router(tags=["Runs"])
RUNNER = KeyWith(Role.RUNNER)


class Start(Schema):
    workflow_id: str | None = None
    agent_id: str | None = Field(None, description="Another name for workflow_id.")
    parameters: dict[str, Any] | None = None
    webhook_url: str | None = Field(None, pattern=r"^(https?://\S+)?$")


class RunFilter(Page):
    page_size: int = Field(50, ge=1, le=1000)
    workflow_id: str | None = None
    status: str | None = None
    brief: bool = Field(False, description="Leave out `result` and `output`.")


class Retry(Schema):
    version: Literal["same", "live"] = Field("same", description="live: the published version.")
    read_again: bool = Field(False, description="Repeat the look-ups just before each failure.")


class Corrections(Schema):
    items: dict[str, Any] = Field(
        {}, description="By a failed item's path, like each_row[3]: the fields to change."
    )


NO_CORRECTIONS = Corrections(items={})


class Answer(Schema):
    approved: bool | None = None
    comment: str | None = None
    data: Any = None
    decision: Literal["retry", "skip", "fail"] | None = None


@router.post("/run/workflows", auth=RUNNER, response=RunOut)
def run_workflow(
    request: HttpRequest,
    body: Start,
    idempotency_key: str | None = Header(None, alias="Idempotency-Key"),  # type: ignore[type-arg]
) -> RunOut:
    """Start a run of the published version. A repeated Idempotency-Key gives the same run."""
    workflow_id = body.workflow_id or body.agent_id
    if not workflow_id:
        raise HttpError(422, "Say which workflow to run, in workflow_id.")
    found = sql.values(Workflow, "live_id", id=storable(workflow_id))
    if not found:
        raise Http404
    if (live_id := found[0][0]) is None:
        raise HttpError(422, "This workflow is only a draft. Publish it first.")
    run = start_run(
        version_with(live_id),
        body.parameters or {},
        Run.Trigger.API,
        request_key=idempotency_key,
        started_by=str(caller_of(request)),
        webhook_url=body.webhook_url or "",
    )
    return describe_runs([run])[0]


router.post("/run/agents", auth=RUNNER, response=RunOut, operation_id="run_agent")(run_workflow)


@router.get("/runs", response=list[RunOut])
def list_runs(request: HttpRequest, only: Query[RunFilter]) -> HttpResponseBase:
    """Newest first."""
    wanted = only.model_dump(include={"workflow_id", "status"})
    runs = Run.objects.filter(**{name: value for name, value in wanted.items() if value})
    runs = runs.select_related("version").defer(
        "version__source", "version__block_ids", "version__document"
    )
    return json_stream(runs_as_json(list(only.of(runs.order_by("-created_at"))), brief=only.brief))


@router.get("/runs/{run_id}", response=RunOut)
def get_run(request: HttpRequest, run_id: str, wait: float = 0) -> RunOut:
    """With `wait`, the reply is held that many seconds, or until the run ends or needs a person."""
    return describe_runs([_run(run_id)])[0]  # `watching.hold` has done the waiting.


@router.get("/runs/{run_id}/blocks", response=list[BlockOut])
def list_blocks(request: HttpRequest, run_id: str, page: Query[Page]) -> list[BlockOut]:
    """Each time that a block ran or was skipped, in the order in which they started."""
    rows = _run(run_id).blocks.exclude(block_type=ITEM).defer("memo", "ending").order_by("id")
    return list(map(describe_block, page.of(rows)))


@router.get("/runs/{run_id}/artifacts", response=list[ArtifactOut])
def list_artifacts(request: HttpRequest, run_id: str, artifact_type: str = "") -> list[ArtifactOut]:
    artifacts = Artifact.objects.filter(run=_run(run_id))
    if artifact_type:
        artifacts = artifacts.filter(artifact_type=artifact_type)
    base_url = current_settings().url
    return [describe_artifact(artifact, base_url) for artifact in artifacts]


@router.post("/runs/{run_id}/cancel", auth=RUNNER, response=RunOut)
def cancel_run(request: HttpRequest, run_id: str) -> RunOut:
    """Stop the run and its child runs. One that has ended stays as it is."""
    retry_db(lifecycle.cancel, _run(run_id).id, f"Cancelled by {caller_of(request)}.")
    return describe_run(run_id)


@router.post("/runs/{run_id}/retry", auth=RUNNER, response=RunOut)
def retry_run(
    request: HttpRequest, run_id: str, how: Query[Retry], body: Corrections = NO_CORRECTIONS
) -> RunOut:
    """Start a run that keeps what had completed before the first failure.

    It acts on the newest retry of this run, if there is one.
    """
    run = _run(run_id)
    version = run.workflow.live if how.version == "live" else None
    new = retry(run, version, str(caller_of(request)), body.items, reads_again=how.read_again)
    return describe_run(new.id)


@router.post("/runs/{run_id}/requests/{request_id}", auth=RUNNER, response=RunOut)
def answer(request: HttpRequest, run_id: str, request_id: str, body: Answer) -> RunOut:
    """Answer one of the run's `waiting_for`. A second answer gets 409."""
    waiting = get_object_or_404(RunWait, pk=request_id, run_id=run_id)
    answer_request(waiting, body.model_dump(exclude_unset=True), caller_of(request))
    return describe_run(run_id)


@router.post("/upload_file", auth=RUNNER, response=FileOut)
def upload_file(request: HttpRequest, file: File[UploadedFile]) -> Any:
    """Store a file in the workspace, for a file parameter or for `stored_file`."""
    assert file.file is not None
    return store_upload(file.file, file.name or "file").as_file(current_settings().url)


# Deleting takes the runs along, which `builder` knows nothing of; but a path has one router.
@workflows.delete("/workflows/{workflow_id}", auth=KeyWith(Role.BUILDER), response={204: None})
def remove_workflow(request: HttpRequest, workflow_id: str) -> None:
    """With its schedules, runs and files."""
    delete_workflow(get_object_or_404(Workflow, pk=workflow_id), caller_of(request))


def _run(run_id: str) -> Run:
    for run in sql.select(Run, id=run_id):
        run.version = version_with(run.version_id)
        return run
    raise Http404
