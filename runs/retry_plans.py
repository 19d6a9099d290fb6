"""Which of an earlier run's blocks a retry keeps, and which it goes on with."""

from collections.abc import Container
from dataclasses import dataclass

from blocks.workflows.registry import class_of
from blocks.workflows.tree import all_blocks
from builder.models import Version
from runs.models import BlockRun, Run, Status
from runs.models.journal import ITEM

DONE = (Status.COMPLETED, Status.SKIPPED)
WHOLE_RUN = ""


@dataclass
class Plan:
    """What a retry does with each row of the earlier run. Rows in neither list run afresh."""

    kept: list[BlockRun]
    reopened: list[BlockRun]


def plan_retry(
    run: Run, version: Version, corrected: Container[str] = (), *, reads_again: bool = False
) -> Plan:
    """`corrected` has the paths of the items whose values someone has mended, or `WHOLE_RUN`.
    With `reads_again`, what only read or calculated just before a failure is not kept."""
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
            if reads_again:
                siblings = without_last_reads(siblings)
        for row in siblings:
            if is_done(row):
                plan.kept += all_of(row)
            elif row.path in corrected:
                plan.reopened.append(row)
                visit_corrected(children.get(row.path, []))
            else:
                plan.reopened.append(row)
                visit(children.get(row.path, []))

    def without_last_reads(siblings: list[BlockRun]) -> list[BlockRun]:
        def must_stay(row: BlockRun) -> bool:
            return "outside" in footprints(row) or any(it.block_type == ITEM for it in all_of(row))

        # One that failed to send is done again anyway, but may have a question to ask first.
        is_send = siblings and not is_done(siblings[-1]) and siblings[-1].path not in children
        before, failed = (siblings[:-1], siblings[-1:]) if is_send else (siblings, [])
        while before and not must_stay(before[-1]):
            before = before[:-1]
        return before + failed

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
