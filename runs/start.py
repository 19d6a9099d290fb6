"""Starts runs."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone

from accounts import sql
from accounts.columns import storable
from accounts.credentials import credential_names, find_credential
from accounts.encryption import encrypt
from accounts.installation import current_settings
from accounts.workspaces import inside
from blocks.errors import not_in_workspace
from blocks.language.conventions import conventions
from blocks.language.parameters import InputError, Parameter, convert_inputs
from blocks.secrets import Secrets
from blocks.workflows.registry import class_of, title_of
from blocks.workflows.tree import runnable_blocks
from builder.models import Version, Workflow
from runs.lifecycle import wake
from runs.models import Artifact, Run
from runs.uploads import Upload, stored_artifact, taking_files


def parameters_of(version: Version) -> list[Parameter]:
    return [Parameter.model_validate(data) for data in version.document.get("parameters", [])]


def file_keys(parameters: Sequence[Parameter]) -> list[str]:
    return [parameter.key for parameter in parameters if parameter.type == "file"]


def workspace_of(workflow_id: str) -> int:
    found = sql.values(Workflow, "workspace_id", id=workflow_id)
    if not found:
        raise InputError({"workflow": "This workflow has been deleted."})
    return int(found[0][0])


def start_run(
    version: Version,
    given: Mapping[str, Any],
    trigger: Run.Trigger,
    *,
    request_key: str | None = None,
    secrets: dict[str, Any] | None = None,
    **fields: Any,
) -> Run:
    """Queue a run with these inputs and any other fields of `Run`. Raises `InputError`.

    A `request_key` that this workflow has seen before gives the run that it started then.
    `secrets` are the placeholders that the run inherits.
    """
    secrets = {} if secrets is None else secrets
    fields["workspace_id"] = workspace_id = workspace_of(version.workflow_id)
    with inside(workspace_id):
        inputs = checked_inputs(version, given, Secrets(secrets, find_credential, credential_names))
    if not fields.get("is_test"):
        _require_model(version.document)
    run = Run(version=version, trigger=trigger, inputs=inputs, **fields)
    run.vault = encrypt({"secrets": secrets}) if any(secrets.values()) else ""
    if request_key:
        scoped = f"{version.workflow_id}\n{request_key}".encode(errors="replace")
        run.request_key = hashlib.sha256(scoped).hexdigest()
    files = file_keys(parameters_of(version))
    with inside(workspace_id), taking_files(run.inputs, files, run_id=run.id) as uploads:
        return enqueue(run, uploads)


@transaction.atomic
def enqueue(run: Run, uploads: Sequence[Artifact] = ()) -> Run:
    """Number and save a new run, and wake a worker."""
    # The lock orders a workflow's runs, which `run_sequentially` and request keys rely on.
    run.workflow_id = run.version.workflow_id
    run.number = sql.count_up(
        Workflow, "test_count" if run.is_test else "run_count", id=run.workflow_id
    )
    if run.request_key and (earlier := sql.select(Run, request_key=run.request_key)):
        transaction.set_rollback(True)
        return earlier[0]
    run.wake_at = timezone.now()
    is_own_child = run.parent and run.parent.workflow_id == run.workflow_id
    # A test does not queue, nor does a run that the one ahead of it may be waiting for.
    if run.version.document.get("run_sequentially") and not run.is_test and not is_own_child:
        run.queue = run.workflow_id
    run.key_seed = run.key_seed or run.id
    run.webhook_url = storable(run.webhook_url or run.version.document.get("webhook_url") or "")
    sql.insert(run)
    for upload in uploads:
        sql.insert(upload)
    wake(run.id)
    return run


def checked_inputs(version: Version, given: Mapping[str, Any], secrets: Secrets) -> dict[str, Any]:
    parameters = parameters_of(version)
    document = version.document
    with conventions(document.get("day_first"), document.get("decimal")):
        inputs = convert_inputs(parameters, given, extra=bool(document.get("extra_inputs")))
    problems = {}
    for parameter in parameters:
        key, value = parameter.key, inputs[parameter.key]
        if value is None:
            continue
        if parameter.type == "secret":
            inputs[key] = secrets.protect(value)
        elif parameter.type == "credential" and find_credential(value) is None:
            problems[key] = not_in_workspace("credential", value, credential_names())
        elif parameter.type == "file" and isinstance(value, dict) and not isinstance(value, Upload):
            stored_artifact(key, value)
    if problems:
        raise InputError(problems)
    return inputs


def misfit_of(version: Version, given: Mapping[str, Any]) -> str:
    """Why a run could not start with these inputs, if it could not."""
    try:
        checked_inputs(version, given, Secrets({}, find_credential, credential_names))
    except InputError as error:
        return " ".join(f'"{key}": {problem}' for key, problem in error.problems.items())
    return ""


def _require_model(document: dict[str, Any]) -> None:
    for data in runnable_blocks(document):
        if class_of(data).needs_model(data) and not (data.get("model") or document.get("model")):
            if current_settings().model:
                return
            advice = "Choose one on the Settings page, or set BLOCKWRIGHT_MODEL."
            message = f'"{title_of(data)}" needs a model, and none is set. {advice}'
            raise InputError({data["label"]: message})
