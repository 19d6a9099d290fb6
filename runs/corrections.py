"""Mends the values of a loop's failed items, for a retry."""

import json
import re
from dataclasses import dataclass
from typing import Any

from accounts.audit import audit
from blocks.errors import did_you_mean
from blocks.language.parameters import InputError
from blocks.language.values import to_text
from blocks.workflows.registry import title_of
from blocks.workflows.tree import all_blocks
from runs import storage
from runs.models import BlockRun, Run, RunWait, Status
from runs.models.journal import ITEM
from runs.models.run import FAILURES


@dataclass
class FailedItem:
    row: BlockRun
    value: Any


def failed_items(run: Run, limit: int | None = None) -> list[FailedItem]:
    """Those of loops over a list, which is in the loop's memo."""
    rows = run.blocks.filter(block_type=ITEM, status__in=FAILURES).order_by("id")[:limit]
    loops = run.blocks.filter(path__in={row.parent for row in rows}).only("path", "memo")
    lists = {loop.path: storage.unpack(loop.memo or "", {}).get("items") for loop in loops}
    return [FailedItem(row, lists[row.parent][row.position]) for row in rows if lists[row.parent]]


def apply_corrections(earlier: Run, new: Run, corrections: dict[str, Any]) -> None:
    """By an item's path: the fields to change or, where it has none, its new value."""
    failed = {it.row.path: it for it in failed_items(earlier)} if corrections else {}
    for path, correction in corrections.items():
        loop = path in failed and new.blocks.filter(path=failed[path].row.parent).first()
        if not loop or not loop.memo:
            raise InputError({path: f"The retry does not take up a failed item at {path}."})
        _refuse_if_used(new, failed[path], correction)
        _refuse_unless_approver(new, path)
        memo = storage.unpack(loop.memo)
        memo["items"][failed[path].row.position] = _corrected(path, failed[path].value, correction)
        memo.setdefault("corrected", []).append(failed[path].row.position)
        loop.memo = storage.pack(new.id, json.dumps(memo))
        loop.save(update_fields=["memo"])
        mended = f"{failed[path].row.summary} ({new.workflow}, {str(new).lower()})"
        audit(new.started_by, "Mended the values of", mended)


def _refuse_unless_approver(new: Run, path: str) -> None:
    """An approval that the retry keeps was given for the values as they were."""
    kept = new.blocks.filter(block_type="human_interaction", status=Status.COMPLETED)
    for approval in RunWait.of_line(new).filter(kind="approval", path__in=kept.values("path")):
        is_another_items = not path.startswith(approval.path[: approval.path.rfind("]") + 1])
        approvers = approval.form.get("approvers")
        if approvers and not is_another_items and new.started_by.lower() not in approvers:
            names = " or ".join(approvers)
            raise InputError({path: f"It was approved as it is, so only {names} can mend it."})


def _refuse_if_used(new: Run, item: FailedItem, correction: Any) -> None:
    """What a kept block has sent with the old value, the retry cannot change."""
    old = {"Its value": item.value}
    if isinstance(item.value, dict) and isinstance(correction, dict):
        old = {name: item.value.get(name) for name in correction}
    kept = new.blocks.filter(path__startswith=f"{item.row.path}/", status=Status.COMPLETED)
    titles = {data["label"]: title_of(data) for _, data in all_blocks(new.version.document)}
    for label, packed in kept.values_list("label", "input"):
        given = to_text(storage.unpack(packed))
        for name, value in old.items():
            if to_text(value) and re.search(rf"(?<!\w){re.escape(to_text(value))}(?!\w)", given):
                title = titles.get(label, label)
                message = f'"{title}" has already sent the old {name}, so a retry cannot mend it.'
                raise InputError({item.row.path: message})


def _corrected(path: str, value: Any, correction: Any) -> Any:
    if not isinstance(value, dict):
        return correction
    if not isinstance(correction, dict):
        raise InputError({path: "Give an object with the fields to change."})
    for name in correction.keys() - value.keys():
        raise InputError({path: f'The item has no field "{name}". {did_you_mean(name, value)}'})
    return value | correction
