"""Runs that other runs start."""

import re
from dataclasses import dataclass, replace
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from accounts.columns import storable
from accounts.credentials import credential_names, find_credential
from accounts.encryption import decrypt
from accounts.workspaces import inside
from blocks.errors import BlockError, did_you_mean
from blocks.language.parameters import InputError
from blocks.language.values import to_text
from blocks.secrets import Secrets
from builder.models import Version, Workflow
from builder.names import workflows_named
from runs import lifecycle, retries
from runs.engine import leases
from runs.models import Run, RunWait, Status
from runs.retry_plans import WHOLE_RUN, plan_retry
from runs.retry_versions import misfit_for_retry
from runs.start import checked_inputs, parameters_of, start_run
from runs.storage import unpack
from runs.tables.cell_files import by_content

MAX_DEPTH = 10


@dataclass(frozen=True)
class Child:
    """The run that a block asks for."""

    id: str
    workflow: str
    inputs: dict[str, Any]
    secrets: dict[str, Any]
    path: str  # Of the block.
    seed: str  # The same in each attempt and retry of the block, and in the child's own retries.
    is_another_try: bool
    is_awaited: bool


@transaction.atomic
def start_child(parent: Run, child: Child) -> tuple[str, str]:
    """Starts it, unless that has been done. Gives the id of the run that does the work, which may
    be an earlier one, and a warning."""
    leases.fence(parent)
    if Run.objects.filter(pk=child.id).exists():
        return child.id, ""
    if parent.depth >= MAX_DEPTH:
        message = f"Workflows can start one another at most {MAX_DEPTH} deep."
        raise BlockError(message, hint="Check that they do not go in a circle.", retryable=False)
    try:
        with inside(parent.workspace_id):
            version = _live_version(storable(child.workflow))
            if child.is_another_try:
                child = replace(child, seed=_seed_of_earlier_tries(parent, child))
                if earlier := _earlier_with_effects(version, child.seed):
                    return _go_on_from(earlier, parent, version, child)
                _refuse_if_deleted(parent, child)
            return _start(parent, version, child, child.secrets).id, ""
    except InputError as error:
        raise BlockError(f'"{child.workflow}" cannot start. {error}', retryable=False) from None


def _start(
    parent: Run, version: Version, child: Child, secrets: dict[str, Any], **fields: Any
) -> Run:
    return start_run(
        version,
        child.inputs,
        Run.Trigger.WORKFLOW,
        secrets=secrets,
        id=child.id,
        key_seed=child.seed,
        parent_id=parent.id,
        depth=parent.depth + 1,
        is_test=parent.is_test,
        captures=parent.captures,
        started_by=parent.started_by,
        allow_hosts=parent.allow_hosts,
        **Run.objects.values("held_by", "held_until").get(pk=parent.pk),
        **fields,
    )


def _requests_for(parent: Run, child: Child) -> QuerySet[RunWait]:
    return RunWait.of_line(parent).filter(kind="child", path=child.path).order_by("id")


def _seed_of_earlier_tries(parent: Run, child: Child) -> str:
    """A child that 0.1.0 started has a seed of its own."""
    ids = [lifecycle.child_id(it.id) for it in _requests_for(parent, child)]
    last = Run.objects.filter(pk__in=ids).order_by("created_at").last()
    return last.key_seed if last else child.seed


def _earlier_with_effects(version: Version, seed: str) -> Run | None:
    # A person may be retrying it at this moment.
    Workflow.objects.select_for_update(no_key=True).only("id").get(pk=version.workflow_id)
    line = Run.objects.filter(workflow_id=version.workflow_id, key_seed=seed)
    run = line.order_by("number").last()
    has_acted = Q(footprint="outside") | ~Q(effect="") | ~Q(checkpoint="")
    return run if run and (not run.has_ended or run.blocks.filter(has_acted).exists()) else None


def _refuse_if_deleted(parent: Run, child: Child) -> None:
    last = _requests_for(parent, child).exclude(answered_at=None).last()
    if last and not Run.objects.filter(pk=lifecycle.child_id(last.id)).exists():
        raise BlockError(
            f'The earlier run of "{child.workflow}" was deleted, so what it sent is not known.',
            hint="Check that, and do the rest in a new run.",
            retryable=False,
        )


def _go_on_from(earlier: Run, parent: Run, version: Version, child: Child) -> tuple[str, str]:
    """What an earlier try's child has sent is not sent again."""
    name, changes = f'{earlier} of "{child.workflow}"', _changes(earlier, parent, version, child)
    if not earlier.has_ended and child.is_awaited:
        raise BlockError(f"{name} is still at work on this.", hint="Retry when it has ended.")
    if not earlier.has_ended or (earlier.status == Status.COMPLETED and not earlier.failed_items):
        if not changes:
            return earlier.id, ""
        if earlier.trigger == Run.Trigger.RETRY:
            raise BlockError(
                f"{name} has done this already, with {changes}. It was not started again.",
                hint="Retry with the values that it had, and correct them where they were sent.",
                retryable=False,
            )
        return _start(parent, version, child, child.secrets).id, ""
    if misfit := misfit_for_retry(earlier, version):
        raise BlockError(f"{name} cannot go on. {misfit}", retryable=False)
    vault = retries.vault_of(earlier)
    Secrets(vault["secrets"], find_credential, credential_names).adopt(child.secrets)
    new = _start(parent, version, child, vault["secrets"], retry_of=earlier)
    plan = plan_retry(earlier, version, [WHOLE_RUN] if changes else [])
    retries.take_over(earlier, new, plan, vault)
    warning = f"{name} has sent a part of this with {changes}. That part was not sent again."
    return new.id, warning if changes and plan.kept else ""


def _changes(earlier: Run, parent: Run, version: Version, child: Child) -> str:
    """In words, the parameters that had another value in the earlier run."""
    inputs = checked_inputs(version, child.inputs, Secrets({}, find_credential, credential_names))
    # Each run has its own placeholder for a secret, and each try of the parent its own id.
    secret_keys = {it.key for it in parameters_of(version) if it.type == "secret"}
    tries = Run.objects.filter(workflow_id=parent.workflow_id, key_seed=parent.key_seed)
    own_id = re.compile("|".join(tries.values_list("id", flat=True)))
    changes = []
    for key in sorted(inputs.keys() & earlier.inputs.keys() - secret_keys):
        was, now = (to_text(by_content(it[key])) for it in (earlier.inputs, inputs))
        if own_id.sub("", was) != own_id.sub("", now):
            changes.append(f'{key} "{was[:60]}" in place of "{now[:60]}"')
    return " and ".join(changes)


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
