"""Carries what blocks have sent over to the runs that might send it again.

See `Context.save_checkpoint`.
"""

from collections.abc import Iterable

from accounts.encryption import decrypt, encrypt
from blocks.context import UNFINISHED_SENDS
from runs.models import Memory, Run
from runs.models.journal import ITEM
from runs.storage import unpack

MOST_KEPT = 5000


def receipts_in(checkpoints: Iterable[str]) -> list[str]:
    values = (unpack(packed)["value"] for packed in checkpoints)
    return [it for value in values if isinstance(value, dict) for it in value.get("receipts", [])]


def keep_unfinished_sends(run: Run) -> None:
    """A later run takes a failed `skip_seen` item again, though part of it may have been sent."""
    unfinished = run.blocks.filter(block_type=ITEM).exclude(status="completed")
    items = tuple(f"{path}/" for path in unfinished.values_list("path", flat=True))
    saved = run.blocks.exclude(checkpoint="").values_list("path", "checkpoint") if items else []
    if receipts := receipts_in(packed for path, packed in saved if path.startswith(items)):
        topic, key = UNFINISHED_SENDS
        memory = Memory.objects.filter(workflow_id=run.workflow_id, topic=topic, key=key).first()
        known = decrypt(memory.encrypted) if memory else []
        memory = memory or Memory(workflow_id=run.workflow_id, topic=topic, key=key)
        memory.encrypted = encrypt(list(dict.fromkeys([*known, *receipts]))[-MOST_KEPT:])
        memory.save()
