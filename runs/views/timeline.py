"""A run's blocks as the tree that its page shows. Only what is unfolded is read."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count, QuerySet

from blocks.base import Spec
from blocks.fields import BlockData
from blocks.workflows.registry import class_of, name_of
from blocks.workflows.tree import child_lists
from runs.models import BlockRun, Run
from runs.models.journal import ITEM
from runs.models.run import FAILURES

ITEMS_PER_PAGE = 20
MOST_MARKS = 40
LIGHT = ("input", "output", "value", "log", "memo", "ending", "progress", "checkpoint")
MARKS = {"completed": "success", "running": "running", "paused": "waiting", "canceled": "cancelled"}
MARKS |= dict.fromkeys(FAILURES, "failed") | {"stopped": "cancelled"}


@dataclass
class Item:
    row: BlockRun
    status: str
    steps: "list[Step] | None"  # None while it is folded.


@dataclass
class Items:
    """One page of a loop's items, and how all of them stand."""

    shown: list[Item]
    counts: dict[str, int]
    total: int
    earlier: str  # The path of the first item of the page before, if there is one.
    later: str
    next_failed: str

    @property
    def failed(self) -> int:
        return sum(self.counts.get(status, 0) for status in FAILURES)

    @property
    def finished(self) -> int:
        return self.counts.get("completed", 0) + self.counts.get("stopped", 0) + self.failed

    @property
    def not_started(self) -> int:
        return self.total - sum(self.counts.values())

    @property
    def marks(self) -> list[tuple[str, int]]:
        """The progress bar's parts, each with its width."""
        if len(self.shown) == sum(self.counts.values()) and self.total <= MOST_MARKS:
            statuses = ["stopped" if it.row.deliberate else it.status for it in self.shown]
            return [(MARKS.get(status, status), 1) for status in statuses] + [
                ("", 1)
            ] * self.not_started
        parts = [(MARKS[status], self.counts[status]) for status in MARKS if status in self.counts]
        return parts + [("", self.not_started)] * bool(self.not_started)


@dataclass
class Step:
    data: BlockData
    row: BlockRun | None
    status: str
    inner: "list[Step]" = field(default_factory=list)
    items: Items | None = None

    @property
    def title(self) -> str:
        return name_of(self.data)

    @property
    def spec(self) -> Spec:
        return class_of(self.data).spec


def is_inside(path: str, outer: str) -> bool:
    return path == outer or path.startswith((f"{outer}/", f"{outer}["))


def partly_done(run: Run) -> set[str]:
    """The paths of the failed items that were passed over, and of all that holds them."""
    if run.status == "completed" and not run.failed_items:
        return set()
    failed = run.blocks.filter(failed_items__gt=0).values_list("path", flat=True)
    return {path[: end.start()] for path in failed for end in re.finditer(r"[/\[]|$", path)}


def status_of(row: BlockRun, partial_paths: set[str]) -> str:
    is_partial = row.status == "completed" and row.path in partial_paths
    return "partial" if is_partial else row.shown_status


def row_of_interest(run: Run) -> BlockRun | None:
    """Where the page opens: at the work going on, else at the failure, else at the end."""
    rows = run.blocks.exclude(block_type=ITEM).exclude(status="skipped")
    if not run.has_ended:
        return rows.filter(finished_at=None).order_by("id").last() or rows.order_by("id").last()
    if run.status == "completed":
        passed_over = rows.filter(status__in=FAILURES).order_by("finished_at", "-id").first()
        return passed_over or rows.filter(parent="").order_by("id").last()
    unlucky = rows.filter(status__in=(*FAILURES, "canceled"))
    return unlucky.order_by("id").last() or rows.order_by("id").last()


class Timeline:
    def __init__(self, run: Run, open_at: str) -> None:
        self.run, self.open_at = run, open_at
        self.document: dict[str, Any] = run.version.document
        self.partial_paths = partly_done(run)

    def steps(self) -> list[Step]:
        return self._steps([*self.document["blocks"], *self.document.get("finally_blocks", [])], "")

    def _rows(self, parent: str) -> QuerySet[BlockRun]:
        return self.run.blocks.filter(parent=parent).defer(*LIGHT)

    def _steps(self, blocks: list[BlockData], parent: str) -> list[Step]:
        rows = {row.label: row for row in self._rows(parent)}
        return [self._step(data, rows.get(data["label"])) for data in blocks]

    def _step(self, data: BlockData, row: BlockRun | None) -> Step:
        step = Step(data, row, status_of(row, self.partial_paths) if row else "")
        lists = list(child_lists(data))
        if row is None or row.status == "skipped":
            return step
        if lists and lists[0][1].runs != "once":
            step.items = self._items(row, [blocks for _, _, blocks in lists])
        elif lists:
            step.inner = self._steps(
                [block for _, _, blocks in lists for block in blocks], row.path
            )
        elif data.get("subflow") and is_inside(self.open_at, row.path):
            step.inner = self._steps(self.document["subflows"][data["subflow"]], row.path)
        return step

    def _items(self, loop: BlockRun, bodies: list[list[BlockData]]) -> Items:
        rows = self._rows(loop.path).filter(block_type=ITEM)
        counts: Counter[str] = Counter()
        tally = rows.values_list("status", "deliberate").annotate(Count("id")).order_by()
        for status, is_deliberate, count in tally:
            counts["stopped" if is_deliberate else status] += count
        index = self.open_at.removeprefix(f"{loop.path}[").partition("]")[0]
        opened = int(index) if index.isdecimal() else -1
        start = max(opened, 0) // ITEMS_PER_PAGE * ITEMS_PER_PAGE
        page = list(rows.filter(position__gte=start).order_by("position")[: ITEMS_PER_PAGE + 1])
        body = bodies[opened % len(bodies)]  # A loop has one; each parallel branch has its own.
        shown = [
            Item(
                row,
                status_of(row, self.partial_paths),
                self._steps(body, row.path) if row.position == opened else None,
            )
            for row in page[:ITEMS_PER_PAGE]
        ]
        failed = rows.filter(status__in=FAILURES, position__gt=opened).order_by("position")
        has_failed = any(status in counts for status in FAILURES)
        return Items(
            shown,
            dict(counts),
            total=max(loop.item_count or 0, sum(counts.values())),
            earlier=f"{loop.path}[{start - ITEMS_PER_PAGE}]" if start else "",
            later=page[-1].path if len(page) > ITEMS_PER_PAGE else "",
            next_failed=(has_failed and failed.values_list("path", flat=True).first()) or "",
        )
