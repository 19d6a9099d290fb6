"""The context that the engine gives a block."""

import asyncio
import json
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from email.message import EmailMessage
from functools import partial
from pathlib import Path
from typing import Any

from django.utils import timezone

from accounts.links import Opener
from accounts.own_mail import send_own_mail
from accounts.workspace_names import with_workspace
from blocks.base import OnInterrupt
from blocks.connections import C
from blocks.context import ArtifactType, File, Footprint, Item, ItemResult, R, RunInfo, Settings, T
from blocks.errors import BlockError, Return
from blocks.fields import BlockData
from blocks.language import shown
from blocks.language.evaluation import evaluate
from blocks.language.scope import MISSING, Scope
from blocks.network import Network
from blocks.workflows.tree import labels_in
from runs.built_in_sites import BUILT_IN_SITES
from runs.engine import database, memories
from runs.engine.files import RunFiles
from runs.engine.interpreter import Interpreter, Place
from runs.engine.iterations import Iterations
from runs.engine.lanes import Lane
from runs.engine.resources import Resources
from runs.engine.rows import Row
from runs.engine.tables import BuiltInTable
from runs.engine.turns import Limit, WorkerTurns, give_back_shared, stay_of, take_shared
from runs.engine.waiting import WaitingContext
from runs.models import Artifact

MAX_SUBFLOW_DEPTH = 100
MAX_WARNINGS = 20
MAX_LOG_LINES = 1000
MAX_LOG_LINE = 10_000


@dataclass(frozen=True)
class RunFacilities:
    """What the contexts of one run's blocks share."""

    info: RunInfo
    settings: Settings
    network: Network
    interpreter: Interpreter
    files: RunFiles
    resources: Resources
    turns: WorkerTurns
    slow_labels: set[str] = field(default_factory=set)
    shared_turns: set[Limit] = field(default_factory=set)
    locks: dict[str, asyncio.Lock] = field(default_factory=dict)
    remembered: dict[tuple[str, str], Any] = field(default_factory=dict)
    subflow_labels: dict[str, frozenset[str]] = field(default_factory=dict)


class BlockContext(WaitingContext):
    built_in_sites = BUILT_IN_SITES

    def __init__(
        self, shared: RunFacilities, data: BlockData, row: Row, scope: Scope, lane: Lane
    ) -> None:
        self.shared, self.row, self.own_lane = shared, row, lane
        self.run, self.settings, self.network = shared.info, shared.settings, shared.network
        self.interpreter, self.outcomes = shared.interpreter, shared.interpreter.outcomes
        self.journal, self.waits = self.outcomes.journal, self.outcomes.waits
        self.secrets = self.outcomes.secrets
        self.scope, self.data = scope, data
        self.path, self.lane, self.attempt = row.path, lane.id, row.attempt
        self.had_effect = self.has_children = False
        self.time_limit: asyncio.Timeout | None = None  # The block's own.
        self._changed_the_world: set[int] = set()  # The indexes of such items.
        self.new_files: list[Artifact] = []  # They join the run's files when the block ends.

    def evaluate(self, raw: Any, **names: Any) -> Any:
        return evaluate(raw, self.scope.child(names.pop("_", MISSING), names))

    def handed(self) -> dict[str, Any]:
        found = {name: self.scope.look_up(name) for name in self.data.get("parameters", [])}
        return {name: None if value is MISSING else value for name, value in found.items()}

    def as_recorded(self, value: Any) -> Any:
        return shown.loads(self.outcomes.as_json(value))

    async def breathe(self) -> None:
        await self.interpreter.breathe()

    def log(self, message: str) -> None:
        if len(self.row.log) <= MAX_LOG_LINES:
            is_last = len(self.row.log) == MAX_LOG_LINES
            line = "The rest of the log is left out." if is_last else self.secrets.mask(message)
            self.row.log.append([timezone.now().isoformat(), line[:MAX_LOG_LINE]])
            self._changed()

    def warn(self, text: str) -> None:
        self.log(text)
        shown = self.secrets.mask(text)[:1000]
        if shown not in self.row.warnings and len(self.row.warnings) < MAX_WARNINGS:
            self.row.warnings.append(shown)
            self._changed()

    def summarize(self, text: str) -> None:
        self.row.summary = self.secrets.mask(text)[:200]
        self._changed()

    def expect_items(self, count: int) -> None:
        self.row.item_count = count
        self._changed()

    def count_model_call(self, input_tokens: int, output_tokens: int) -> None:
        run = self.journal.run
        run.model_calls += 1
        run.input_tokens += input_tokens
        run.output_tokens += output_tokens
        self.row.model_calls += 1
        self.row.tokens += input_tokens + output_tokens
        self._changed()

    async def capture(self, kind: str, fields: dict[str, Any], files: Sequence[File] = ()) -> None:
        details = self.as_recorded({"kind": kind, "fields": fields, "files": files})
        content = json.dumps(details, indent=2).encode()
        await self.save_file(f"{self.row.label}.json", content, "captured", details)
        self.summarize("Captured, not sent")

    def decide(self, key: str, make: Callable[[], T]) -> T:
        if key not in self.row.memo:
            self.record(key, make())
        decided: T = self.row.memo[key]
        return decided

    def recorded(self, key: str) -> Any:
        return self.row.memo.get(key)

    def record(self, key: str, value: Any) -> None:
        self.row.memo[key], self.row.memo_changed = self.as_recorded(value), True
        self._changed()

    async def begin_effect(self, question: str, default: OnInterrupt) -> None:
        self.had_effect, self.row.footprint = True, "outside"
        # What may not be repeated stays so, whatever else the block goes on to do.
        was_repeatable = self.row.effect.get("default") == "retry"
        if not self.row.effect or (was_repeatable and default != "retry"):
            self.row.effect = {"question": self.secrets.mask(question), "default": default}
            self._changed()
            await self.journal.flush()

    def end_effect(self) -> None:
        if self.row.effect:
            self.row.effect = {}
            self.journal.save(self.row, promptly=True)

    @property
    def checkpoint(self) -> Any:
        return self.row.checkpoint.get("value")

    async def save_checkpoint(self, value: Any, *, in_doubt: bool = False) -> None:
        self.row.checkpoint = {}
        if value is not None:
            self.row.checkpoint = {"value": self.as_recorded(value), "in_doubt": in_doubt}
        self.had_effect = True
        self.journal.save(self.row, promptly=True)
        if in_doubt:
            await self.journal.flush()

    def leave_footprint(self, footprint: Footprint) -> None:
        if self.row.footprint != "outside":
            self.row.footprint = footprint

    @property
    def carried(self) -> Any:
        return self.own_lane.carried

    def carry(self, value: Any) -> None:
        self.own_lane.carried = self.as_recorded(value)

    @property
    def idempotency_key(self) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{self.journal.run.key_seed}/{self.path}"))

    async def save_file(
        self,
        filename: str,
        content: bytes | Path,
        artifact_type: ArtifactType = "download",
        details: dict[str, Any] | None = None,
    ) -> File:
        artifact = await self.shared.files.store(
            self.secrets.mask(filename),
            content,
            artifact_type=artifact_type,
            path=self.path,
            label=self.row.label,
            details=self.as_recorded(details or {}),
        )
        if artifact_type == "screenshot":
            self.shared.files.keep([artifact])
        else:
            self.new_files.append(artifact)
        return artifact.as_file(self.settings.url)

    async def start_workflow(self, workflow: str, inputs: dict[str, Any], wait: bool) -> Any:
        child = await super().start_workflow(workflow, inputs, wait)
        if wait:
            place = {"path": self.path, "label": self.row.label}
            self.new_files += await self.shared.files.adopt(child["workflow_run_id"], **place)
        return child

    async def read_file(self, file: File) -> bytes:
        return await self.shared.files.read(file)

    async def connection(self, name: str | None, offer: type[C]) -> C:
        workspace_id = self.journal.run.workspace_id
        opener = Opener(workspace_id, self.network, self.secrets, database.write)
        return await opener.open(name, offer)

    async def send_mail(
        self,
        message: EmailMessage,
        message_id: str | None = None,
        before_sending: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        await send_own_mail(self.settings, message, message_id, before_sending)

    async def with_workspace(self, subject: str) -> str:
        return await database.read(with_workspace, subject, self.journal.run.workspace_id)

    def table(self, name: str) -> BuiltInTable:
        return BuiltInTable(name, self, self.journal)

    async def take_turn(self, name: str, limit: int, words: str, *, shared: bool = False) -> None:
        wanted, clock = Limit(name, limit, shared, words), self.time_limit
        if await self._tries_for(wanted):
            return
        loop, ends = asyncio.get_running_loop(), clock.when() if clock else None
        left = None if ends is None else ends - loop.time()
        if clock:
            clock.reschedule(None)
        self.summarize(f"Waiting for {words}")
        while not await self._tries_for(wanted):
            await self.waits.for_turn(self.own_lane, wanted)
        self.summarize("")
        if clock and left is not None:
            clock.reschedule(loop.time() + left)

    @asynccontextmanager
    async def lock(self, name: str, words: str) -> AsyncIterator[None]:
        # A turn is the whole run's, so its own lanes queue here first.
        async with self.shared.locks.setdefault(name, asyncio.Lock()):
            await self.take_turn(name, 1, words, shared=True)
            try:
                yield
            finally:
                self.shared.shared_turns.discard(Limit(name, 1, True, words))
                self.journal.add(partial(give_back_shared, name, self.journal.run))
                await self.journal.flush()

    async def _tries_for(self, limit: Limit) -> bool:
        run, turns = self.journal.run, self.shared.turns
        if not limit.is_shared:
            return turns.take(limit, stay_of(run))
        if limit not in self.shared.shared_turns:
            if not await self.journal.write_now(take_shared, limit, run):
                return False
            self.shared.shared_turns.add(limit)
            turns.note_shared(stay_of(run))
        return True

    def resource(self, kind: type[R]) -> R:
        return self.shared.resources.get(kind)

    @property
    def kept(self) -> dict[str, Any]:
        kept: dict[str, Any] = self.journal.vault["kept"]
        return kept

    async def recall(self, topic: str, key: str, default: Any = None) -> Any:
        if (topic, key) in self.shared.remembered:
            return self.shared.remembered[topic, key]
        return await database.read(memories.recall, self.run.workflow_id, topic, key, default)

    def remember(self, topic: str, key: str, value: Any) -> None:
        self.shared.remembered[topic, key] = value
        copied = json.loads(json.dumps(value))
        self.journal.add(partial(memories.remember, self.run.workflow_id, topic, key, copied))

    async def claim_items(self, names: list[str], memory: str | None = None) -> set[str]:
        await self.journal.flush()  # An earlier pass of this loop may have done some.
        run = self.journal.run
        return await self.journal.write_now(
            memories.claim_items, run, memory or self.row.label, names
        )

    def item_done(self, name: str, *, at_once: bool, memory: str | None = None) -> None:
        run = self.journal.run
        self.journal.add(partial(memories.mark_item, run, memory or self.row.label, name, at_once))

    def item_changed_the_world(self, index: int) -> bool:
        return index in self._changed_the_world

    async def completed_items(self) -> set[int]:
        inside = await self.journal.inside(self.path)
        return {row.position for row in inside if row.status == "completed"}

    async def run_blocks(self, blocks: list[BlockData]) -> Any:
        return await self.interpreter.run_list(blocks, self.scope, self._inside())

    def skip_blocks(self, blocks: list[BlockData]) -> None:
        for position, data in enumerate(blocks):
            self.interpreter.skip(data, position, self.scope, self._inside())

    async def run_subflow(self, name: str, argument: Any) -> Any:
        outer = self.scope.flow
        if outer.depth >= MAX_SUBFLOW_DEPTH:
            raise BlockError(
                f"Subflows can call one another at most {MAX_SUBFLOW_DEPTH} deep.",
                hint="Check that the calls come to an end, or use a loop.",
                retryable=False,
            )
        if name not in self.shared.subflow_labels:
            self.shared.subflow_labels[name] = labels_in(self.run.workflow.subflows[name])
        labels = self.shared.subflow_labels[name]
        scope = Scope(replace(outer, labels=labels, depth=outer.depth + 1, steps={}), argument)
        walk = self.interpreter.run_list(
            self.run.workflow.subflows[name], scope, self._inside(), numbered=True
        )
        try:
            # A task of its own starts with an empty stack, so depth costs no recursion.
            return await asyncio.create_task(walk)
        except Return as leaving:
            return leaving.value

    async def run_in_turn(
        self,
        next_item: Callable[[int, Scope], Awaitable[Item | None]],
        *,
        pass_over: bool,
        chained: bool = False,
        done: Callable[[int], None] | None = None,
    ) -> list[ItemResult]:
        return await self._items(pass_over, done).in_turn(self.own_lane, next_item, chained)

    async def run_at_once(
        self,
        count: int,
        item_at: Callable[[int], Item],
        *,
        limit: int,
        pass_over: bool | None,
        done: Callable[[int], None] | None = None,
    ) -> list[ItemResult]:
        return await self._items(pass_over, done).at_once(self.own_lane, count, item_at, limit)

    def _items(self, pass_over: bool | None, done: Callable[[int], None] | None) -> Iterations:
        self.has_children = True

        def note(item: Row) -> None:
            if item.footprint == "outside":
                self._changed_the_world.add(item.position)
            if done:
                done(item.position)

        return Iterations(
            self.interpreter,
            self.shared.resources,
            self.row,
            self.scope,
            pass_over,
            note,
            self.warn,
        )

    def _inside(self) -> Place:
        self.has_children = True
        return Place(self.path, self.own_lane, self.row.resumed)

    def _changed(self) -> None:
        self.journal.save(self.row)
