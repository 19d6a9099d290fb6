"""Walks a workflow's blocks, taking from the journal whatever has already finished."""

import asyncio
import json
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.utils import timezone

from blocks.base import Result
from blocks.errors import BlockError, InnerBlockError, Return, StopError
from blocks.fields import BlockData
from blocks.language.scope import Record, Scope
from blocks.language.shapes import child_lists
from blocks.language.values import dumps
from blocks.workflows.registry import title_of
from runs.engine.lanes import HaltedError, Lane
from runs.engine.rows import Row
from runs.models.run import FAILURES

if TYPE_CHECKING:
    from runs.engine.execution import Execution

TURN_SECONDS = 0.005
MAX_REASON = 4000
MAX_OUTPUT = 100_000_000


@dataclass(frozen=True)
class Place:
    """Where a list of blocks runs."""

    path: str
    lane: Lane
    resumed: bool

    def path_of(self, label: str) -> str:
        return f"{self.path}/{label}" if self.path else label


class Interpreter:
    def __init__(self, execution: "Execution") -> None:
        self.execution, self.journal = execution, execution.journal
        self._turn_ends = 0.0

    async def breathe(self) -> None:
        if time.monotonic() > self._turn_ends:
            await asyncio.sleep(0)
            await self.journal.catch_up()
            self._turn_ends = time.monotonic() + TURN_SECONDS

    async def run_list(
        self, blocks: list[BlockData], scope: Scope, place: Place, *, numbered: bool = False
    ) -> Any:
        """Run blocks in order and give the last value. A `numbered` list fills `steps`."""
        saved = await self.journal.inside(place.path) if place.resumed else []
        by_label = {row.label: row for row in saved}
        skip_to: str | None = None
        for position, data in enumerate(blocks):
            label = data["label"]
            step = {"input": scope.last}
            if numbered:
                scope.flow.steps[position] = step
            skip_to = None if skip_to == label else skip_to
            try:
                if skip_to or data.get("disabled"):
                    self.skip(data, position, scope, place)
                else:
                    row = by_label.get(label) or await self._new_row(data, position, place)
                    skip_to = await self._run_block(data, row, scope, place.lane)
            finally:
                if numbered and label in scope.records:
                    step["output"] = scope.records[label].value
                    scope.flow.steps[label] = step
        return scope.last

    def skip(self, data: BlockData, position: int, scope: Scope, place: Place) -> None:
        label, path = data["label"], place.path_of(data["label"])
        self.journal.save(Row(path, place.path, position, label, data["block_type"], "skipped"))
        scope.records[label] = Record(label, path)
        for _, _, inner in child_lists(data):
            for index, child in enumerate(inner):
                if isinstance(child, dict) and "label" in child and "block_type" in child:
                    self.skip(child, index, scope, Place(path, place.lane, False))

    async def _new_row(self, data: BlockData, position: int, place: Place) -> Row:
        await self.breathe()
        await self.execution.pause_if_draining(place.lane)
        if place.lane.must_stop:
            raise HaltedError
        label = data["label"]
        row = Row(place.path_of(label), place.path, position, label, data["block_type"])
        row.started_at = timezone.now()
        return row

    async def _run_block(self, data: BlockData, row: Row, scope: Scope, lane: Lane) -> str | None:
        """Run or restore one block, pass on how it ended, and give the label to skip to."""
        if row.is_finished:
            inner = await self.restore(row, scope.child())
        else:
            inner = await self._execute(data, row, scope, lane)
        scope.take_in(inner)
        output, value = row.results()
        scope.records[row.label] = Record(row.label, row.path, output, value, ran=True)
        if row.status in FAILURES and not data.get("continue_on_failure"):
            raise failure_of(row)
        if row.status == "canceled":
            raise HaltedError
        scope.last = value
        if row.ending.get("returns"):
            raise Return(value)
        target: str | None = row.ending.get("next") or data.get("next_block_label")
        return target  # No block is labelled END, so that skips the rest.

    async def restore(self, row: Row, inner: Scope, *, records: bool = True) -> Scope:
        """Fill `inner` with what a finished row left in scope."""
        inner.written.update(row.ending.get("state", {}))
        for child in await self.journal.at(row.ending.get("paths", []) if records else []):
            ran = child.status != "skipped"
            inner.records[child.label] = Record(child.label, child.path, *child.results(), ran)
        return inner

    async def _execute(self, data: BlockData, row: Row, scope: Scope, lane: Lane) -> Scope:
        attempts = self.execution.attempts(data, row, scope, lane)
        row.status = "running"
        self.journal.save(row)
        try:
            self.complete(row, await attempts.run())
        except Return as leaving:
            self.complete(row, Result(leaving.value, leaving.value), returns=True)
        except BlockError as error:
            prefix = (
                "" if isinstance(error, InnerBlockError | StopError) else f'"{title_of(data)}": '
            )
            self.fail(row, error, prefix, next_item=bool(data.get("next_loop_on_failure")))
        except (HaltedError, asyncio.CancelledError):
            self.cut_short(row, attempts.scope)
            raise
        self.finish(row, attempts.scope, promptly=attempts.had_effect)
        attempts.keep_files()
        return attempts.scope

    def complete(self, row: Row, result: Result, *, returns: bool = False) -> None:
        try:
            row.output = self.as_json(result.output)
            row.value = "" if result.value is result.output else self.as_json(result.value)
        except BlockError as error:
            self.fail(row, error, f'"{row.label}": ')
            return
        row.status = "completed"
        if returns:
            row.ending["returns"] = True
        if result.next_label:
            row.ending["next"] = result.next_label

    def fail(self, row: Row, error: BlockError, prefix: str = "", next_item: bool = False) -> None:
        row.status = error.status
        row.failure_reason = self.execution.secrets.mask(str(error))[:MAX_REASON]
        try:
            row.output, row.value = self.as_json(error.output), "null"
        except BlockError:
            row.output = row.value = ""
        row.ending["told"] = prefix + row.failure_reason
        row.ending["retryable"] = error.retryable
        row.ending["next_item"] = next_item or getattr(error, "next_item", False)

    def finish(self, row: Row, inner: Scope, *, promptly: bool = False) -> None:
        row.finished_at, row.progress = timezone.now(), {}
        if row.status != "canceled":
            row.effect = {}
        if inner.written:
            inner.written = row.ending["state"] = json.loads(self.as_json(inner.written))
        if inner.records:
            row.ending["paths"] = [record.path for record in inner.records.values()]
        self.execution.withdraw_inside(row.path)
        self.journal.save(row, promptly=promptly)

    def cut_short(self, row: Row, inner: Scope) -> None:
        """The row's block was stopped from outside: for good, or until the run resumes."""
        if not self.execution.putting_down:
            row.status = "canceled"
            self.finish(row, inner)
        elif self.execution.resting:
            row.status = "paused"
            self.journal.save(row)

    def as_json(self, value: Any) -> str:
        """JSON text with placeholders for secrets."""
        try:
            text = dumps(value)
        except (TypeError, ValueError, RecursionError) as error:
            raise BlockError(str(error), retryable=False) from error
        if len(text) > MAX_OUTPUT:
            raise BlockError(
                "The result is larger than the limit of 100 MB.",
                hint="Keep large data in a file, or work on a part at a time.",
                retryable=False,
            )
        secrets = self.execution.secrets
        return dumps(secrets.mask(json.loads(text))) if secrets.appear_in(text) else text


def failure_of(row: Row) -> InnerBlockError:
    status: Any = row.status
    ending = row.ending
    return InnerBlockError(
        ending["told"], status=status, retryable=ending["retryable"], next_item=ending["next_item"]
    )
