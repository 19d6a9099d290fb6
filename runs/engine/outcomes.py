"""Writes how a block or an item ended into its journal row, and reads that back."""

from datetime import UTC, datetime
from functools import partial
from typing import Any

from blocks.base import Result
from blocks.errors import BlockError, InnerBlockError
from blocks.language import shown
from blocks.language.scope import Record, Scope
from blocks.language.values import dumps
from blocks.secrets import Secrets
from runs import lifecycle
from runs.engine.control import RunControl
from runs.engine.journal import Journal
from runs.engine.lanes import Lane
from runs.engine.rows import Row
from runs.engine.waits import Waits
from runs.models import RunWait

MAX_REASON = 4000
MAX_OUTPUT = 100_000_000


class Outcomes:
    def __init__(
        self, journal: Journal, secrets: Secrets, waits: Waits, control: RunControl
    ) -> None:
        self.journal, self.secrets, self.waits, self.control = journal, secrets, waits, control

    async def restore(self, row: Row, inner: Scope, *, records: bool = True) -> Scope:
        """Fill `inner` with what a finished row left in scope."""
        inner.written.update(row.ending.get("state", {}))
        for child in await self.journal.at(row.ending.get("paths", []) if records else []):
            ran = child.status != "skipped"
            inner.records[child.label] = Record(child.label, child.path, *child.results(), ran)
        return inner

    def note_passed_on(self, row: Row, lane: Lane, carried: Any, changes: int) -> None:
        """`carried` and `changes` are the lane's, from before the row began."""
        if lane.changes != changes:
            row.footprint = "outside"
        if lane.carried is not carried:
            row.ending["carried"] = lane.carried

    def withdraw_inside(self, path: str) -> None:
        if dropped := self.waits.forget_inside(path):
            self.journal.add(partial(lifecycle.withdraw, RunWait.objects.filter(pk__in=dropped)))

    def complete(self, row: Row, result: Result, *, returns: bool = False) -> None:
        # A loop only gathers what its items gave, each of which was within the limit. To fail it
        # now would leave all that they have sent without a result.
        as_json = partial(self.as_json, is_limited=row.item_count is None)
        try:
            row.output = as_json(result.output)
            row.value = "" if result.value is result.output else as_json(result.value)
        except BlockError as error:
            self.fail(row, error, f'"{row.label}": ')
            return
        row.status = "completed"
        if returns:
            row.ending["returns"] = True
        if result.next_label:
            row.ending["next"] = result.next_label

    def fail(self, row: Row, error: BlockError, prefix: str = "", next_item: bool = False) -> None:
        row.status, row.deliberate = error.status, error.deliberate
        row.failure_reason = self.secrets.mask(str(error))[:MAX_REASON]
        try:
            row.output, row.value = self.as_json(error.output), "null"
        except BlockError:
            row.output = row.value = ""
        row.ending["told"] = prefix + row.failure_reason
        row.ending["retryable"] = error.retryable
        row.ending["next_item"] = next_item or getattr(error, "next_item", False)

    def finish(self, row: Row, inner: Scope, *, promptly: bool = False) -> None:
        row.finished_at, row.progress = datetime.now(UTC), {}
        if row.status != "canceled":
            row.effect = {}
        if inner.written:
            inner.written = row.ending["state"] = shown.loads(self.as_json(inner.written))
        if inner.records:
            row.ending["paths"] = [record.path for record in inner.records.values()]
        self.withdraw_inside(row.path)
        self.journal.save(row, promptly=promptly)

    def cut_short(self, row: Row, inner: Scope) -> None:
        """The row's block was stopped from outside: for good, or until the run resumes."""
        if not self.control.suspending:
            row.status = "canceled"
            self.finish(row, inner)
        elif self.control.pausing:
            row.status = "paused"
            self.journal.save(row)

    def as_json(self, value: Any, *, is_limited: bool = True) -> str:
        """JSON text with placeholders for secrets."""
        try:
            text = dumps(value, as_shown=True)
        except (TypeError, ValueError, RecursionError) as error:
            raise BlockError(str(error), retryable=False) from error
        if is_limited and len(text) > MAX_OUTPUT:
            raise BlockError(
                "The result is larger than the limit of 100 MB.",
                hint="Keep large data in a file, or work on a part at a time.",
                retryable=False,
            )
        secrets = self.secrets
        return shown.dumps(secrets.mask(shown.loads(text))) if secrets.appear_in(text) else text


def failure_of(row: Row) -> InnerBlockError:
    status: Any = row.status
    ending = row.ending
    return InnerBlockError(
        ending["told"],
        status=status,
        retryable=ending["retryable"],
        next_item=ending["next_item"],
        deliberate=row.deliberate,
    )
