"""A new run that takes over what an earlier one had completed."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Q

from accounts.columns import new_id
from accounts.encryption import decrypt, encrypt
from blocks.language.parameters import InputError
from blocks.workflows.tree import all_blocks
from builder.models import Version
from runs import storage
from runs.engine import rows
from runs.models import Artifact, BlockRun, Run, Status
from runs.models.journal import ITEM
from runs.models.run import FAILURES
from runs.start import parameters_of, start_run

DONE = (Status.COMPLETED, Status.SKIPPED)


@dataclass
class Plan:
    """What a retry does with each row of the earlier run. Rows in neither list run afresh."""

    kept: list[BlockRun]
    reopened: list[BlockRun]


def can_retry(run: Run) -> bool:
    """A run that completed can be retried if it passed over a failure."""
    if not run.has_ended:
        return False
    return run.status != Status.COMPLETED or run.blocks.filter(status__in=FAILURES).exists()


def plan_retry(run: Run, version: Version) -> Plan:
    children: dict[str, list[BlockRun]] = {}
    for row in run.blocks.order_by("position", "id").defer(
        "input", "log", "memo", "output", "value"
    ):
        children.setdefault(row.parent, []).append(row)
    types = {data["label"]: data["block_type"] for _, data in all_blocks(version.document)}
    last = {data["label"] for data in run.version.document.get("finally_blocks", [])}
    plan = Plan([], [])

    def all_of(row: BlockRun) -> list[BlockRun]:
        return [row, *(inner for child in children.get(row.path, []) for inner in all_of(child))]

    def visit(siblings: list[BlockRun]) -> None:
        for row in siblings:
            if row.block_type != ITEM and types.get(row.label) != row.block_type:
                continue  # The mended version no longer has this block.
            subtree = all_of(row)
            if all(inner.status in DONE for inner in subtree):
                plan.kept += subtree
                continue
            plan.reopened.append(row)
            visit(children.get(row.path, []))
            # Items stand on their own; a block after a failure may depend on it.
            if row.block_type != ITEM:
                return

    visit([row for row in children.get("", []) if row.label not in last])
    return plan


@transaction.atomic
def retry(run: Run, version: Version, by: str) -> Run:
    """Raises `InputError` if there is nothing to retry, or the inputs no longer fit."""
    if not can_retry(run):
        why = "Nothing failed in this run." if run.has_ended else "This run has not ended yet."
        raise InputError({"run": why})
    plan = plan_retry(run, version)
    vault = decrypt(run.vault) if run.vault else {"secrets": {}, "kept": {}}
    keys = {parameter.key for parameter in parameters_of(version)}
    extra = version.document.get("extra_inputs")
    inherited = ("is_test", "captures", "due_at", "webhook_url", "allow_hosts", "key_seed", "pins")
    new = start_run(
        version,
        {key: value for key, value in run.inputs.items() if key in keys or extra},
        Run.Trigger.RETRY,
        secrets=vault["secrets"],
        retry_of=run,
        started_by=by,
        **{name: getattr(run, name) for name in inherited},
    )
    vault.get("kept", {}).pop("timed out", None)
    Run.objects.filter(pk=new.pk).update(vault=encrypt(vault))
    _copy_rows(run, new, plan)
    kept_paths = {row.path for row in plan.kept}
    artifacts = [artifact for artifact in run.artifacts.all() if artifact.path in kept_paths]
    for artifact in artifacts:
        artifact.pk, artifact.run = new_id("a"), new
    Artifact.objects.bulk_create(artifacts, batch_size=500)
    return new


def _copy_rows(run: Run, new: Run, plan: Plan) -> None:
    wanted = {row.pk for row in (*plan.kept, *plan.reopened)}
    copies = [row for row in run.blocks.order_by("id").iterator() if row.pk in wanted]
    reopened = {row.pk for row in plan.reopened}
    for row in copies:
        if row.pk in reopened:
            row.status, row.started_at = Status.FAILED, new.created_at
        row.pk, row.run = None, new
        for name in rows.PACKED:  # The earlier run's files go when it is pruned.
            packed: Any = getattr(row, name)
            if packed and packed.startswith(storage.POINTER):
                setattr(row, name, storage.pack(new.id, storage.read(packed[1:]).decode()))
    BlockRun.objects.bulk_create(copies, batch_size=200)
    rows.reopen(new.blocks.filter(~Q(status__in=DONE)))
