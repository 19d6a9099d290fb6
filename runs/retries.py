"""A new run that takes over what an earlier one had completed."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Q

from accounts.columns import new_id
from accounts.encryption import decrypt, encrypt
from blocks.language.parameters import InputError
from blocks.workflows.registry import class_of
from blocks.workflows.tree import all_blocks
from builder.models import Version, Workflow
from runs import storage
from runs.corrections import apply_corrections
from runs.engine import rows
from runs.models import Artifact, BlockRun, Run, Status
from runs.models.journal import ITEM
from runs.models.run import FAILURES
from runs.receipts import receipts_in
from runs.start import parameters_of, start_run

DONE = (Status.COMPLETED, Status.SKIPPED)
FELL_SHORT = Q(status__in=FAILURES) | Q(failed_items__gt=0)  # The items may be a child run's.
WHOLE_RUN = ""


@dataclass
class Plan:
    """What a retry does with each row of the earlier run. Rows in neither list run afresh."""

    kept: list[BlockRun]
    reopened: list[BlockRun]


def newest_of_line(run: Run) -> Run:
    """A run and its retries share a seed."""
    line = Run.objects.filter(workflow_id=run.workflow_id, key_seed=run.key_seed)
    return line.filter(number__gt=run.number).order_by("number").last() or run


def can_retry(run: Run) -> bool:
    """A run that completed can be retried if it passed over a failure."""
    if not run.has_ended:
        return False
    return run.status != Status.COMPLETED or run.blocks.filter(FELL_SHORT).exists()


def mended_version(run: Run) -> Version | None:
    """The live version, if a retry could use it in place of the run's own."""
    live = run.workflow.live
    return live if live != run.version and not run.is_test else None


def plan_retry(run: Run, version: Version, corrected: Container[str] = ()) -> Plan:
    """`corrected` has the paths of the items whose values someone has mended, or `WHOLE_RUN`."""
    children: dict[str, list[BlockRun]] = {}
    heavy = ("input", "log", "memo", "output", "value", "ending")
    for row in run.blocks.order_by("position", "id").defer(*heavy):
        children.setdefault(row.parent, []).append(row)
    types = {data["label"]: data["block_type"] for _, data in all_blocks(version.document)}
    last = {data["label"] for data in run.version.document.get("finally_blocks", [])}
    plan = Plan([], [])

    def all_of(row: BlockRun) -> list[BlockRun]:
        return [row, *(inner for child in children.get(row.path, []) for inner in all_of(child))]

    def is_done(row: BlockRun) -> bool:
        return all(inner.status in DONE and not inner.failed_items for inner in all_of(row))

    def footprints(row: BlockRun) -> set[str]:
        return {"outside" if it.checkpoint or it.effect else it.footprint for it in all_of(row)}

    def visit(siblings: list[BlockRun]) -> None:
        siblings = [it for it in siblings if is_in_version(it)]
        # Items stand on their own; a block after a failure may depend on it.
        failed = next((i for i, it in enumerate(siblings) if not is_done(it)), None)
        if failed is not None and siblings[0].block_type != ITEM:
            prints = [footprints(it) for it in siblings[: failed + 1]]
            siblings = siblings[: _blocks_to_take_over(prints)]
        for row in siblings:
            if is_done(row):
                plan.kept += all_of(row)
            elif row.path in corrected:
                plan.reopened.append(row)
                visit_corrected(children.get(row.path, []))
            else:
                plan.reopened.append(row)
                visit(children.get(row.path, []))

    def visit_corrected(siblings: list[BlockRun]) -> None:
        """All is worked out afresh from the mended values, but nothing is sent again unasked: a
        block with a checkpoint sees for itself whether it would now send something else."""
        for child in filter(is_in_version, siblings):
            asks_a_person = class_of({"block_type": child.block_type}).spec.waits_for_person
            if "outside" not in footprints(child) or asks_a_person:
                continue
            if child.checkpoint or child.path in children or not is_done(child):
                plan.reopened.append(child)
                visit_corrected(children.get(child.path, []))
            else:
                plan.kept.append(child)

    def is_in_version(row: BlockRun) -> bool:
        return row.block_type in (ITEM, types.get(row.label))

    top = [row for row in children.get("", []) if row.label not in last]
    if WHOLE_RUN in corrected:
        visit_corrected(top)
    else:
        visit(top)
    return plan


def _blocks_to_take_over(footprints: list[set[str]]) -> int:
    """How many of a list's blocks, of which the last failed. What was only typed into a page, or
    refused by it, is done afresh."""
    settled = max((i + 1 for i, it in enumerate(footprints) if "outside" in it), default=0)
    unsent = (i for i in range(settled, len(footprints) - 1) if "page" in footprints[i])
    return next(unsent, len(footprints))


@transaction.atomic
def retry(
    run: Run, version: Version | None, by: str, corrections: dict[str, Any] | None = None
) -> Run:
    """Retry the newest run of this one's line, with its own version unless another is given.

    Raises `InputError` if there is nothing to retry, or the inputs or corrections do not fit.
    """
    # Two retries that come together must not both take the same run for the newest.
    Workflow.objects.select_for_update(no_key=True).only("id").get(pk=run.workflow_id)
    asked, run = run, newest_of_line(run)
    if not can_retry(run):
        subject = "this run" if run == asked else f"its retry, {str(run).lower()}"
        why = (
            f"Nothing failed in {subject}." if run.has_ended else f"Wait for the end of {subject}."
        )
        raise InputError({"run": why})
    version, corrections = version or run.version, corrections or {}
    vault = vault_of(run)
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
    take_over(run, new, plan_retry(run, version, corrections), vault)
    apply_corrections(run, new, corrections)
    return new


def vault_of(run: Run) -> dict[str, Any]:
    vault: dict[str, Any] = decrypt(run.vault) if run.vault else {"secrets": {}, "kept": {}}
    return vault


def take_over(run: Run, new: Run, plan: Plan, vault: dict[str, Any]) -> None:
    """Gives `new`, in the transaction that starts it, what the plan keeps of `run`."""
    kept = vault.setdefault("kept", {})
    kept.pop("timed out", None)
    if receipts := _receipts_left_behind(run, plan):
        kept["receipts"] = [*kept.get("receipts", []), *receipts]
    Run.objects.filter(pk=new.pk).update(vault=encrypt(vault))
    _copy_rows(run, new, plan)
    kept_paths = {row.path for row in plan.kept}
    artifacts = [artifact for artifact in run.artifacts.all() if artifact.path in kept_paths]
    for artifact in artifacts:
        artifact.pk, artifact.run = new_id("a"), new
    Artifact.objects.bulk_create(artifacts, batch_size=500)


def _receipts_left_behind(run: Run, plan: Plan) -> list[str]:
    taken = {row.pk for row in (*plan.kept, *plan.reopened)}
    saved = run.blocks.exclude(checkpoint="").values_list("pk", "checkpoint")
    return receipts_in(packed for pk, packed in saved if pk not in taken)


def _copy_rows(run: Run, new: Run, plan: Plan) -> None:
    wanted = {row.pk for row in (*plan.kept, *plan.reopened)}
    copies = [row for row in run.blocks.order_by("id").iterator() if row.pk in wanted]
    reopened = {row.pk for row in plan.reopened}
    for row in copies:
        if row.pk in reopened:
            row.status, row.started_at = Status.FAILED, None
        row.pk, row.run = None, new
        for name in rows.PACKED:  # The earlier run's files go when it is pruned.
            packed: Any = getattr(row, name)
            if packed and packed.startswith((storage.POINTER, storage.STREAM_POINTER)):
                setattr(row, name, storage.pack(new.id, storage.text_of(packed)))
    BlockRun.objects.bulk_create(copies, batch_size=200)
    rows.reopen(new.blocks.filter(~Q(status__in=DONE)))
