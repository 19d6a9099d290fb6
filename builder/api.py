"""The API's routes for workflows."""

import json
from datetime import datetime
from typing import Any

from django.db.models import F
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Schema
from ninja.errors import HttpError

from accounts.access import KeyWith, caller_of
from accounts.models import Role
from accounts.paging import Page
from blocks.language import yaml_io
from blocks.loader import load
from builder.models import Workflow
from builder.publishing import consequences, publish
from builder.syncing import Pushed, WorkflowFile, pull, push

router = Router(tags=["Workflows"])


class Definition(Schema):
    yaml_definition: str | None = None
    json_definition: dict[str, Any] | None = None


class Published(Schema):
    workflow_id: str
    version: int | None
    title: str
    notices: list[str]


@router.post("/workflows", auth=KeyWith(Role.BUILDER), response=Published)
def create_workflow(request: HttpRequest, body: Definition) -> Published:
    """Publish the first version of a new workflow."""
    return _publish(request, body, None)


@router.post("/workflows/{workflow_id}", auth=KeyWith(Role.BUILDER), response=Published)
def update_workflow(request: HttpRequest, workflow_id: str, body: Definition) -> Published:
    """Publish a new version. Runs that have started keep theirs."""
    return _publish(request, body, get_object_or_404(Workflow, pk=workflow_id))


def _publish(request: HttpRequest, body: Definition, workflow: Workflow | None) -> Published:
    if body.yaml_definition:
        loaded = load(body.yaml_definition)
    elif body.json_definition is not None:
        loaded = load(source := json.dumps(body.json_definition, indent=1))
        if not loaded.mistakes and loaded.source == source:
            loaded.source = yaml_io.dump(loaded.document)
    else:
        raise HttpError(422, "Send the workflow as yaml_definition or json_definition.")
    told = [] if loaded.mistakes else consequences(workflow, loaded)
    version = publish(loaded, workflow, by=str(caller_of(request)))
    return Published(
        workflow_id=version.workflow_id,
        version=version.number,
        title=str(version.document["title"]),
        notices=[*map(str, loaded.notices), *(it.text for it in told)],
    )


class WorkflowOut(Schema):
    workflow_id: str
    title: str
    version: int | None
    folder: str = ""
    owner: str = ""
    created_at: datetime
    modified_at: datetime


class WorkflowWhole(WorkflowOut):
    yaml_definition: str | None
    json_definition: dict[str, Any] | None


@router.get("/workflows", response=list[WorkflowOut])
def list_workflows(request: HttpRequest, page: Query[Page]) -> Any:
    """Newest first. One that is only a draft has no version."""
    workflows = Workflow.objects.order_by("-created_at")
    names = {"workflow_id": F("id"), "version": F("live__number")}
    return list(
        page.of(workflows).values("title", "folder", "owner", "created_at", "modified_at", **names)
    )


@router.get("/workflows/{workflow_id}", auth=KeyWith(Role.BUILDER), response=WorkflowWhole)
def get_workflow(request: HttpRequest, workflow_id: str) -> WorkflowWhole:
    """With its published version."""
    workflow = get_object_or_404(Workflow, pk=workflow_id)
    live = workflow.live
    return WorkflowWhole(
        workflow_id=workflow.id,
        title=workflow.title,
        folder=workflow.folder,
        owner=workflow.owner,
        version=live.number if live else None,
        created_at=workflow.created_at,
        modified_at=workflow.modified_at,
        yaml_definition=live.source if live else None,
        json_definition=live.document if live else None,
    )


class WorkspaceOut(Schema):
    name: str


@router.get("/workspace", response=WorkspaceOut)
def get_workspace(request: HttpRequest) -> WorkspaceOut:
    """The one that the key belongs to."""
    return WorkspaceOut(name=caller_of(request).workspace.name)


class Push(Schema):
    files: list[WorkflowFile]
    dry_run: bool = False


@router.get("/pull", auth=KeyWith(Role.BUILDER), response=list[WorkflowFile])
def pull_workflows(request: HttpRequest) -> list[WorkflowFile]:
    """Each published workflow, under the key that it keeps through renames."""
    return pull()


@router.post("/push", auth=KeyWith(Role.BUILDER), response=list[Pushed])
def push_workflows(request: HttpRequest, body: Push) -> list[Pushed]:
    """Publish files in place, all or none. An unchanged one makes no version."""
    return push(body.files, str(caller_of(request)), dry_run=body.dry_run)
