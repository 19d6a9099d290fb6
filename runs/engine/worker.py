"""A worker: one event loop that runs runs, and a thread that looks after their leases."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress

from django.db import connection, transaction

from accounts.workspaces import everywhere
from blocks.errors import BlockError
from blocks.services.shared import close_shared
from runs import lifecycle
from runs.engine import database, leases
from runs.engine.execution import Claimed, Execution
from runs.engine.queue import Candidate, next_runs
from runs.engine.resources import Resources
from runs.engine.turns import WorkerTurns, stay_of
from runs.models import Run, Status

POLL_SECONDS = 0.25  # For cancellations and answers, while there are runs at work.
TICK_SECONDS = 1
LOOK_SECONDS = 0.5
BETWEEN_LOOKS = 0.04  # Runs that end together share one look at the queue.
# A run that is resumed after a crash has its worker's other such runs wait until it has made
# progress, but no longer than this for each crash so far.
TRIAL_SECONDS = (2, 20, 60)
GRACE_SECONDS = 30
MAX_KEPT_WHILE_PAUSED = 8
logger = logging.getLogger(__name__)


class Worker:
    def __init__(
        self, concurrency: int, holder: str = "", duties: Sequence[Callable[[], None]] = ()
    ) -> None:
        """With a `holder` it runs only the runs held by that name. `duties` run at every tick."""
        self.concurrency, self.holder, self.duties = concurrency, holder, duties
        self.loop = asyncio.new_event_loop()
        self._taken: list[Candidate] = []  # Each holds a slot.
        self._turns = WorkerTurns()
        self._on_trial: tuple[Candidate, float] | None = None  # Resumed after a crash, and when.
        self._tasks: set[asyncio.Task[None]] = set()
        self._active: dict[Execution, int] = {}  # Each with the count of answers it has heard of.
        self._kept: dict[str, tuple[int, Resources, asyncio.TimerHandle]] = {}
        self._draining = False
        self._look_for_work, self._stopped = threading.Event(), threading.Event()
        self._has_backlog = False  # Some runs wait only for a slot.
        self._has_waiters = False  # Some wait for a turn.

    def start(self) -> None:
        for name, target in (
            ("runs", self.loop.run_forever),
            ("leases", self._keep_leases),
            ("tick", self._tick),
        ):
            threading.Thread(target=target, name=name, daemon=True).start()

    def submit(self, run_id: str) -> Future[None]:
        """Take it now if it is due and none goes before it. Asking twice does no harm."""
        with everywhere():  # The task would inherit the workspace of the request that woke it.
            return asyncio.run_coroutine_threadsafe(self._hear_of(run_id), self.loop)

    def stop(self, grace: float = GRACE_SECONDS) -> None:
        """Let running blocks finish for up to `grace` seconds, and hand the runs back."""
        asyncio.run_coroutine_threadsafe(self._shut_down(grace), self.loop).result()
        self._stopped.set()
        self._look_for_work.set()
        self.loop.call_soon_threadsafe(self.loop.stop)

    async def _hear_of(self, run_id: str) -> None:
        if self._has_backlog or len(self._taken) >= self.concurrency:
            self._has_backlog = True
            self._look_for_work.set()
            return
        self._taken.append(candidate := Candidate(run_id))
        await self._advance(candidate)

    async def _advance(self, candidate: Candidate) -> None:
        self._track(asyncio.current_task())
        claimed = None
        try:
            claimed = None if self._draining else await database.write(self._claim, candidate.id)
            if claimed:
                candidate.workflow_id, candidate.run = claimed.run.workflow_id, claimed.run
                await self._execute(claimed)
        except Exception:
            logger.exception("Run %s will be resumed when its lease lapses", candidate.id)
        finally:
            self._taken.remove(candidate)
        # One that could not be claimed may be locked by a frozen worker, and would come again.
        if claimed and (self._has_backlog or self._has_waiters):
            self._look_for_work.set()

    @transaction.atomic
    def _claim(self, run_id: str) -> Claimed | None:
        run = leases.claim(run_id, self.holder)
        try:
            return Claimed.load(run) if run else None
        except BlockError as error:
            lifecycle.end(lifecycle.lock(run_id), Status.FAILED, str(error))
            return None

    async def _execute(self, claimed: Claimed) -> None:
        run = claimed.run
        resources, execution = await self._resources_for(run), None
        try:
            execution = Execution(claimed, resources, self._turns)
            self._active[execution] = run.signals
            execution.control.draining = self._draining
            await execution.advance()
        finally:
            if execution:
                del self._active[execution]
            self._turns.give_back(stay_of(run))
            if execution and execution.control.pausing and resources.keep_while_paused:
                self._keep(run, resources)
            else:
                await resources.close()

    async def _resources_for(self, run: Run) -> Resources:
        if run.id in self._kept:
            lease, resources, timer = self._kept.pop(run.id)
            timer.cancel()
            if lease + 1 == run.lease:  # No other worker has had the run since.
                return resources
            await resources.close()
        return Resources()

    def _keep(self, run: Run, resources: Resources) -> None:
        self._let_go(run.id)
        resources.paused()
        timer = self.loop.call_later(resources.keep_while_paused, self._let_go, run.id)
        self._kept[run.id] = (run.lease, resources, timer)
        if len(self._kept) > MAX_KEPT_WHILE_PAUSED:
            self._let_go(next(iter(self._kept)))

    def _let_go(self, run_id: str) -> None:
        if run_id in self._kept:
            _, resources, timer = self._kept.pop(run_id)
            timer.cancel()
            self._track(self.loop.create_task(resources.close()))

    def _track(self, task: asyncio.Task[None] | None) -> None:
        if task:
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _shut_down(self, grace: float) -> None:
        self._draining = True
        for execution in self._active:
            execution.drain()
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=grace)
        for execution in self._active:
            execution.control.suspend()
        for run_id in list(self._kept):
            self._let_go(run_id)
        with suppress(TimeoutError):
            async with asyncio.timeout(10):
                await asyncio.gather(*self._tasks, return_exceptions=True)
                await close_shared()

    def _keep_leases(self) -> None:
        """A thread of its own, so that a busy event loop does not lose its runs."""
        renewed = time.monotonic()
        while not self._stopped.wait(POLL_SECONDS):
            active, kept = dict(self._active), dict(self._kept)
            try:
                if time.monotonic() - renewed >= leases.RENEW_SECONDS:
                    leases.renew({e.run.id: e.run.lease for e in active})
                    renewed = time.monotonic()
                if active or kept:
                    ids = [*(execution.run.id for execution in active), *kept]
                    rows = Run.objects.filter(pk__in=ids).values_list("id", "lease", "signals")
                    now = {run_id: (lease, signals) for run_id, lease, signals in rows}
                    kept_leases = {run_id: entry[0] for run_id, entry in kept.items()}
                    self.loop.call_soon_threadsafe(self._react, list(active), kept_leases, now)
            except Exception as error:
                logger.warning("Could not look after the leases: %s", error)
                connection.close()
        connection.close()

    def _react(
        self, active: list[Execution], kept: dict[str, int], now: dict[str, tuple[int, int]]
    ) -> None:
        for execution in filter(self._active.__contains__, active):
            lease, signals = now.get(execution.run.id, (0, 0))
            if lease != execution.run.lease:
                execution.journal.break_off(leases.LeaseLostError())
            elif signals != self._active[execution]:
                self._active[execution] = signals
                self._track(self.loop.create_task(execution.hear_answers()))
        for run_id, lease in kept.items():
            # One claim on may be this worker's own, which is about to pick the resources up.
            if now.get(run_id, (0, 0))[0] != lease:
                self.loop.call_later(1, self._let_go_if_stale, run_id, lease)

    def _let_go_if_stale(self, run_id: str, lease: int) -> None:
        if run_id in self._kept and self._kept[run_id][0] == lease:
            self._let_go(run_id)

    def _tick(self) -> None:
        """Finds what no message announced: due waits, lapsed leases, lost messages."""
        duties_done = 0.0
        while not self._stopped.is_set():
            self._look_for_work.clear()
            is_time = time.monotonic() - duties_done >= TICK_SECONDS * 0.9
            for duty in (*(self.duties if is_time else ()), self._take_due_runs):
                try:
                    if not self._draining:
                        duty()
                except Exception as error:
                    logger.warning("%s failed, and will be tried again: %r", duty.__name__, error)
                    connection.close()
            duties_done = time.monotonic() if is_time else duties_done
            self._stopped.wait(BETWEEN_LOOKS)
            self._look_for_work.wait(0.05 if self._on_trial else LOOK_SECONDS)
        connection.close()

    def _take_due_runs(self) -> None:
        taken = list(self._taken)
        room = max(self.concurrency - len(taken), 0)
        queue = next_runs(self.holder, room, taken, self._turns, may_resume=self._trial_is_over())
        self._has_backlog, self._has_waiters = queue.has_backlog, queue.has_waiters
        for candidate in queue.chosen:
            if candidate.has_crashed:
                self._on_trial = (candidate, time.monotonic())
            self._taken.append(candidate)
            asyncio.run_coroutine_threadsafe(self._advance(candidate), self.loop)

    def _trial_is_over(self) -> bool:
        if self._on_trial:
            candidate, since = self._on_trial
            crashes = candidate.run.crashes if candidate.run else 1
            longest = TRIAL_SECONDS[min(crashes, len(TRIAL_SECONDS)) - 1]
            if candidate not in self._taken or not crashes or time.monotonic() - since > longest:
                self._on_trial = None
        return self._on_trial is None
