"""A new run that takes over what an earlier one had completed."""

from typing import Any

from django.db import transaction
from django.db.models import Q

from accounts.columns import new_id
from accounts.encryption import decrypt, encrypt
from blocks.language.parameters import InputError
from builder.models import Version, Workflow
from runs import storage
from runs.corrections import apply_corrections
from runs.engine import rows
from runs.models import Artifact, BlockRun, Run, Status
from runs.models.run import FAILURES
from runs.receipts import receipts_in
from runs.retry_plans import DONE, Plan, plan_retry
from runs.retry_versions import misfit_for_retry
from runs.start import parameters_of, start_run

FELL_SHORT = Q(status__in=FAILURES) | Q(failed_items__gt=0)  # The items may be a child run's.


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


@transaction.atomic
def retry(
    run: Run,
    version: Version | None,
    by: str,
    corrections: dict[str, Any] | None = None,
    *,
    reads_again: bool = False,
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
    if misfit := misfit_for_retry(run, version):
        raise InputError({"version": misfit})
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
    take_over(run, new, plan_retry(run, version, corrections, reads_again=reads_again), vault)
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
