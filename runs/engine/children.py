"""Runs that other runs start."""

from typing import Any

from django.db import transaction

from accounts.columns import storable
from accounts.encryption import decrypt
from accounts.workspaces import within
from blocks.errors import BlockError, did_you_mean
from blocks.language.parameters import InputError
from builder.models import Version, Workflow
from builder.names import workflows_named
from runs.engine import leases
from runs.models import Run
from runs.start import start_run
from runs.storage import unpack

MAX_DEPTH = 10


@transaction.atomic
def start_child(
    parent: Run, run_id: str, workflow: str, inputs: dict[str, Any], secrets: dict[str, Any]
) -> None:
    """Start the run `run_id`, unless that has been done."""
    leases.fence(parent)
    if Run.objects.filter(pk=run_id).exists():
        return
    if parent.depth >= MAX_DEPTH:
        message = f"Workflows can start one another at most {MAX_DEPTH} deep."
        raise BlockError(message, hint="Check that they do not go in a circle.", retryable=False)
    held = Run.objects.values("held_by", "held_until").get(pk=parent.pk)
    try:
        start_run(
            within(parent.workspace_id, _live_version, storable(workflow)),
            inputs,
            Run.Trigger.WORKFLOW,
            secrets=secrets,
            id=run_id,
            parent_id=parent.id,
            depth=parent.depth + 1,
            is_test=parent.is_test,
            captures=parent.captures,
            started_by=parent.started_by,
            allow_hosts=parent.allow_hosts,
            **held,
        )
    except InputError as error:
        raise BlockError(f'"{workflow}" cannot start. {error}', retryable=False) from None


def _live_version(name: str) -> Version:
    found = workflows_named(name)
    if len(found) == 1 and found[0].live:
        return found[0].live
    if found:
        message = f'Several workflows are named "{name}". Choose one in the editor, or give its id.'
    else:
        titles = Workflow.objects.exclude(live=None).values_list("title", flat=True)
        message = f'No published workflow is named "{name}". {did_you_mean(name, titles)}'
    raise BlockError(message, retryable=False)


def describe_child(run_id: str, *, ended: bool) -> tuple[dict[str, Any], dict[str, Any]]:
    """The child as its parent's block records it, and the placeholders in what it gives back."""
    child = Run.objects.get(pk=run_id)
    described = {"workflow_run_id": child.id, "workflow_permanent_id": child.workflow_id}
    if not ended:
        return described | {"status": "queued"}, {}
    return {
        **described,
        "status": child.status,
        "failure_reason": child.failure_reason or None,
        "failed_items": child.failed_items,
        "warnings": child.warnings,
        "outputs": unpack(child.output, {}),
        "result": unpack(child.result),
    }, decrypt(child.vault)["secrets"] if child.vault else {}
