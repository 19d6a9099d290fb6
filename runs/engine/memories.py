"""Reads and writes what a workflow keeps between runs."""

from typing import Any

from django.db import transaction

from accounts.encryption import decrypt, encrypt
from builder.models import Workflow
from runs.engine import leases
from runs.models import Memory, Run, SeenItem
from runs.models.memory import short_key


def recall(workflow_id: str, topic: str, key: str, default: Any) -> Any:
    found = Memory.objects.filter(workflow_id=workflow_id, topic=topic, key=short_key(key)).first()
    return decrypt(found.encrypted) if found else default


def remember(workflow_id: str, topic: str, key: str, value: Any) -> None:
    Memory.objects.bulk_create(
        [
            Memory(
                workflow_id=workflow_id, topic=topic, key=short_key(key), encrypted=encrypt(value)
            )
        ],
        update_conflicts=True,
        update_fields=("encrypted", "modified_at"),
        unique_fields=("workflow", "topic", "key"),
    )


@transaction.atomic
def claim_items(run: Run, label: str, names: list[str]) -> set[str]:
    """The names that no other run has done or is at. A test run only looks."""
    leases.fence(run)
    # Two runs that start together must not both take an item.
    Workflow.objects.select_for_update(no_key=True).only("id").get(pk=run.workflow_id)
    seen = SeenItem.objects.filter(workflow_id=run.workflow_id, label=short_key(label))
    keys = {short_key(name): name for name in names}
    listed = list(keys)
    for start in range(0, len(listed), 500):
        others = seen.filter(name__in=listed[start : start + 500])
        for key in others.exclude(run=run, state="claimed").values_list("name", flat=True):
            del keys[key]
    if not run.is_test:
        claims = [_item(run, label, key, SeenItem.State.CLAIMED) for key in keys]
        SeenItem.objects.bulk_create(claims, batch_size=500, ignore_conflicts=True)
    return set(keys.values())


def mark_item(run: Run, label: str, name: str, at_once: bool) -> None:
    state = SeenItem.State.DONE if at_once else SeenItem.State.FINISHED
    SeenItem.objects.filter(run=run, label=short_key(label), name=short_key(name)).update(
        state=state
    )


def _item(run: Run, label: str, key: str, state: str) -> SeenItem:
    return SeenItem(
        workflow_id=run.workflow_id, label=short_key(label), name=key, run=run, state=state
    )
