"""Walks a workflow's blocks, taking from the journal whatever has already finished."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Protocol

from blocks.base import Result
from blocks.errors import BlockError, InnerBlockError, Return, StopError
from blocks.fields import BlockData
from blocks.language.scope import Record, Scope
from blocks.workflows.registry import title_of
from blocks.workflows.tree import child_lists
from runs.engine.control import RunControl
from runs.engine.journal import Journal
from runs.engine.lanes import HaltedError, Lane
from runs.engine.outcomes import Outcomes, failure_of
from runs.engine.rows import Row
from runs.models.run import FAILURES

TURN_SECONDS = 0.005


@dataclass(frozen=True)
class Place:
    """Where a list of blocks runs."""

    path: str
    lane: Lane
    resumed: bool

    def path_of(self, label: str) -> str:
        return f"{self.path}/{label}" if self.path else label


class Runner(Protocol):
    """Gets one block to an outcome. That may run lists of blocks in turn."""

    @property
    def scope(self) -> Scope: ...

    @property
    def had_effect(self) -> bool: ...

    async def run(self) -> Result: ...

    def keep_files(self) -> None: ...


class Interpreter:
    def __init__(
        self,
        journal: Journal,
        outcomes: Outcomes,
        control: RunControl,
        runner_for: Callable[[BlockData, Row, Scope, Lane], Runner],
    ) -> None:
        self.journal, self.outcomes, self.control = journal, outcomes, control
        self.runner_for = runner_for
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
        await self.control.before_block(place.lane)
        if place.lane.must_stop:
            raise HaltedError
        label = data["label"]
        row = Row(place.path_of(label), place.path, position, label, data["block_type"])
        row.started_at = datetime.now(UTC)
        return row

    async def _run_block(self, data: BlockData, row: Row, scope: Scope, lane: Lane) -> str | None:
        """Run or restore one block, pass on how it ended, and give the label to skip to."""
        if row.is_finished:
            inner = await self.outcomes.restore(row, scope.child())
            lane.carried = row.ending.get("carried", lane.carried)
        else:
            inner = await self._execute(data, row, scope, lane)
        if row.footprint == "outside":
            lane.count_change()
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

    async def _execute(self, data: BlockData, row: Row, scope: Scope, lane: Lane) -> Scope:
        runner = self.runner_for(data, row, scope, lane)
        carried, changes = lane.carried, lane.changes
        row.status, row.started_at = "running", row.started_at or datetime.now(UTC)
        self.journal.save(row)
        try:
            self.outcomes.complete(row, await runner.run())
        except Return as leaving:
            self.outcomes.complete(row, Result(leaving.value, leaving.value), returns=True)
        except BlockError as error:
            prefix = (
                "" if isinstance(error, InnerBlockError | StopError) else f'"{title_of(data)}": '
            )
            self.outcomes.fail(row, error, prefix, next_item=bool(data.get("next_loop_on_failure")))
            # A look-up that may fail is routine. Work that was left undone is not.
            is_work = row.footprint or isinstance(error, InnerBlockError)
            if data.get("continue_on_failure") and is_work and not error.deliberate:
                row.warnings.append(f"It failed, and the run went on. {row.failure_reason}")
        except (HaltedError, asyncio.CancelledError):
            self.outcomes.cut_short(row, runner.scope)
            raise
        self.outcomes.note_passed_on(row, lane, carried, changes)
        self.outcomes.finish(row, runner.scope, promptly=runner.had_effect)
        runner.keep_files()
        return runner.scope
