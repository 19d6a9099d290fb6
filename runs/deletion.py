"""Deletes runs and workflows, with their files."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from accounts.audit import audit
from builder.models import Workflow
from runs import lifecycle
from runs.models import Artifact, Run
from runs.models.run import UNFINISHED

BATCH = 200


@transaction.atomic
def delete_runs(run_ids: Sequence[str]) -> None:
    """Delete runs that have ended. A file that a retry shares stays until that goes too."""
    keys = set(Artifact.objects.filter(run__in=run_ids).values_list("key", flat=True))
    Run.objects.filter(pk__in=run_ids).only("id").delete()
    transaction.on_commit(partial(_delete_files, run_ids, keys))


@transaction.atomic
def delete_uploads(uploads: QuerySet[Artifact]) -> None:
    keys = set(uploads.values_list("key", flat=True))
    uploads.delete()
    transaction.on_commit(partial(_delete_files, (), keys))


def _delete_files(run_ids: Sequence[str], keys: set[str]) -> None:
    folders = {f"runs/{run_id}" for run_id in run_ids}
    for folder in folders:
        with suppress(FileNotFoundError):
            keys |= {f"{folder}/{name}" for name in default_storage.listdir(folder)[1]}
    listed = list(keys)
    for start in range(0, len(listed), BATCH):
        batch = listed[start : start + BATCH]
        shared = set(Artifact.objects.filter(key__in=batch).values_list("key", flat=True))
        for key in set(batch) - shared:
            default_storage.delete(key)
    for folder in folders:
        with suppress(OSError):  # It still holds a shared file.
            default_storage.delete(folder)


@transaction.atomic
def delete_workflow(workflow: Workflow, by: object) -> None:
    audit(by, "Deleted the workflow", workflow.title)
    for run_id in workflow.runs.filter(status__in=UNFINISHED).values_list("id", flat=True):
        lifecycle.cancel(run_id, "Its workflow was deleted.")
    while batch := list(workflow.runs.values_list("id", flat=True)[:BATCH]):
        delete_runs(batch)
    delete_uploads(Artifact.objects.filter(schedule__workflow=workflow))
    workflow.delete()
