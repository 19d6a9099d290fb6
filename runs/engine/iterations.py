"""Runs a loop's items, or parallel branches, each under a journal row of its own."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from functools import partial
from typing import Any

from blocks.base import Result
from blocks.context import Item, ItemResult
from blocks.errors import BlockError, Return
from blocks.language.scope import Scope
from runs.engine.interpreter import Interpreter, Place
from runs.engine.lanes import Fork, HaltedError, Lane
from runs.engine.outcomes import failure_of
from runs.engine.resources import Resources
from runs.engine.rows import Row
from runs.models.journal import ITEM
from runs.models.run import FAILURES


class Iterations:
    def __init__(
        self,
        interpreter: Interpreter,
        resources: Resources,
        row: Row,
        scope: Scope,
        pass_over: bool | None,
        done: Callable[[Row], None],
        warn: Callable[[str], None],
    ) -> None:
        self.interpreter, self.resources, self.row, self.scope = interpreter, resources, row, scope
        self.journal, self.outcomes = interpreter.journal, interpreter.outcomes
        self.pass_over, self.done, self.warn = pass_over, done, warn

    async def in_turn(
        self,
        lane: Lane,
        next_item: Callable[[int, Scope], Awaitable[Item | None]],
        chained: bool,
    ) -> list[ItemResult]:
        # Resuming starts at the last item that finished, so that a pause at every item does not
        # cost a walk over all those before it.
        first = index = self.row.progress.get("last_finished", 0)
        self.scope.written.update(self.row.progress.get("state", {}))
        lane.carried = self.row.progress.get("carried", lane.carried)
        saved = await self._saved(first)
        results: list[ItemResult] = []
        previous = self.scope.child()
        try:
            while item := await next_item(index, previous):
                row = saved.pop(index, None) or self._new_row(index, lane)
                inner = (previous if chained else self.scope).child(item.first, item.names)
                if row.is_finished:
                    wanted = chained or not (index + 1 in saved and saved[index + 1].is_finished)
                    await self.outcomes.restore(row, inner, records=wanted)
                    lane.carried = row.ending.get("carried", lane.carried)
                else:
                    await self._run(row, item, inner, lane)
                self.scope.written.update(inner.written)
                results.append(self._result(row))
                previous = self.scope.child(results[-1].value)
                previous.records = inner.records
                self._pass_on(row)
                self._count_done(row)
                self.row.progress |= {"last_finished": index, "state": self.scope.written}
                self.row.progress["carried"] = lane.carried
                self.journal.save(self.row)
                index += 1
                await self.interpreter.breathe()
        finally:
            self.scope.records.update(previous.records)
        earlier = await self.journal.inside(self.row.path, 0, first) if first else []
        return [*map(self._result, earlier), *results]

    async def at_once(
        self, lane: Lane, count: int, item_at: Callable[[int], Item], limit: int
    ) -> list[ItemResult]:
        rows = await self._saved(0)
        scopes: dict[int, Scope] = {}
        fork = Fork(lane, limit)
        fork.stopping = any(self._ends_all(row) for row in rows.values())
        if self.journal.run.retry_of_id:
            for row in rows.values():
                self._count_done(row)

        async def run_item(index: int, own_lane: Lane) -> None:
            item = item_at(index)
            try:
                if index in rows and self.journal.run.resting:
                    await self.outcomes.waits.until_due(own_lane, rows[index].path)
                row = rows[index] = rows.get(index) or self._new_row(index, own_lane)
                inner = self.scope.child(item.first, item.names)
                if self.pass_over is None or index == count - 1:
                    scopes[index] = inner
                await self._run(row, item, inner, own_lane)
            except HaltedError:
                if index in rows and not rows[index].is_finished:
                    self.outcomes.cut_short(rows[index], self.scope.child())
            else:
                self._count_done(row)
                if self._ends_all(row):
                    fork.stop()
            await self.resources.lane_ended(own_lane.id)

        unfinished = (i for i in range(count) if i not in rows or not rows[i].is_finished)
        await fork.run((f"{self.row.path}[{i}]", partial(run_item, i)) for i in unfinished)
        ordered = [rows[index] for index in sorted(rows)]
        self._warn_of_lost_state(ordered)
        await self._join(ordered, scopes)
        for row in sorted(ordered, key=lambda row: row.status == "canceled"):
            self._pass_on(row)
        if len(ordered) < count:
            raise HaltedError
        return list(map(self._result, ordered))

    async def _join(self, ordered: list[Row], scopes: dict[int, Scope]) -> None:
        """Merge `state` in order. Every branch's labels stay in sight, and the last item's."""
        for row in ordered:
            in_sight = self.pass_over is None or row is ordered[-1]
            inner = scopes.get(row.position)
            if inner is None:
                if in_sight and row.ending.get("paths"):
                    await self.journal.flush()
                inner = await self.outcomes.restore(row, self.scope.child(), records=in_sight)
            self.scope.take_in(inner)

    def _warn_of_lost_state(self, ordered: list[Row]) -> None:
        """A list or a sum that was begun before, and that each item adds to, keeps only one's."""
        for key in self.scope.state:
            states = (row.ending.get("state", {}) for row in ordered)
            values = [state[key] for state in states if key in state]
            if len(values) > 1 and not _is_one_flag(values):
                self.warn(
                    f'{len(values):,} parts that ran at the same time each changed "{key}", and '
                    "only the last one's is kept. Run them one at a time, or use their results."
                )

    async def _saved(self, start: int) -> dict[int, Row]:
        found = await self.journal.inside(self.row.path, start) if self.row.resumed else []
        return {row.position: row for row in found if row.block_type == ITEM}

    def _new_row(self, index: int, lane: Lane) -> Row:
        if lane.must_stop:
            raise HaltedError
        row = Row(f"{self.row.path}[{index}]", self.row.path, index, self.row.label, ITEM)
        row.started_at = datetime.now(UTC)
        return row

    async def _run(self, row: Row, item: Item, inner: Scope, lane: Lane) -> None:
        row.status, carried = "running", lane.carried
        changes, row.started_at = lane.changes, row.started_at or datetime.now(UTC)
        row.summary = self.outcomes.secrets.mask(item.title)
        self.journal.save(row)
        try:
            value = await self.interpreter.run_list(
                item.blocks, inner, Place(row.path, lane, row.resumed)
            )
            if item.collect:
                value = item.collect(inner.child(value))
            self.outcomes.complete(row, Result(value, value))
        except Return as leaving:
            self.outcomes.complete(row, Result(leaving.value, leaving.value), returns=True)
        except BlockError as error:
            self.outcomes.fail(row, error)
            lane.carried = carried
            if not (error.deliberate or self._ends_all(row)):
                row.failed_items = 1
        except (HaltedError, asyncio.CancelledError):
            self.outcomes.cut_short(row, inner)
            raise
        self.outcomes.note_passed_on(row, lane, carried, changes)
        self.outcomes.finish(row, inner)

    def _result(self, row: Row) -> ItemResult:
        return ItemResult(row.results()[1], failure_of(row) if row.status in FAILURES else None)

    def _ends_all(self, row: Row) -> bool:
        if row.status not in FAILURES:
            return bool(row.ending.get("returns"))
        return self.pass_over is None or not (self.pass_over or row.ending["next_item"])

    def _pass_on(self, row: Row) -> None:
        """Raise what ended this item, if it ends the whole block."""
        if row.status == "canceled":
            raise HaltedError
        if self._ends_all(row):
            raise failure_of(row) if row.status in FAILURES else Return(row.results()[1])

    def _count_done(self, row: Row) -> None:
        if row.status == "completed":
            self.done(row)


def _is_one_flag(values: list[Any]) -> bool:
    """Such as `found: true`, which loses nothing however many set it."""
    return all(it == values[0] for it in values) and isinstance(values[0], bool | str | None)
