"""One stay of a run on a worker: from its claim until it ends, pauses or is lost."""

import asyncio
import copy
import logging
from dataclasses import dataclass
from functools import partial
from typing import Any

from accounts.credentials import credential_names, find_credential
from accounts.installation import current_settings
from accounts.variables import variables
from accounts.workspaces import within
from blocks.context import RunInfo, Settings
from blocks.errors import BlockError, Return
from blocks.fields import BlockData
from blocks.language.conventions import conventions
from blocks.language.scope import Flow, Scope
from blocks.language.values import dumps
from blocks.language.workflow import Workflow
from blocks.secrets import Secrets
from blocks.workflows.tree import labels_in
from runs import lifecycle, signals
from runs.engine import database, leases
from runs.engine.block_runner import BlockRunner
from runs.engine.clock import Clock
from runs.engine.context import RunFacilities
from runs.engine.control import RunControl
from runs.engine.files import RunFiles, load_downloads
from runs.engine.interpreter import Interpreter, Place
from runs.engine.journal import Journal
from runs.engine.lanes import HaltedError, Lane
from runs.engine.outcomes import Outcomes
from runs.engine.resources import Resources
from runs.engine.rows import Row
from runs.engine.turns import Limit, WorkerTurns
from runs.engine.variables import first_value, input_names, input_values, run_names
from runs.engine.waits import Pending, Waits, load_pending
from runs.models import Artifact, Run
from runs.storage import pack
from runs.versions import runnable

logger = logging.getLogger(__name__)


@dataclass
class Claimed:
    """A claimed run, with all that it needs from the database to start."""

    run: Run
    workflow: Workflow
    settings: Settings
    pending: dict[str, Pending]
    downloads: list[Artifact]
    variables: dict[str, str]

    @classmethod
    def load(cls, run: Run) -> "Claimed":
        is_new = run.lease == 1 and not run.retry_of_id
        signals.run_claimed.send(Run, run=run)
        return cls(
            run,
            runnable(run.version_id),
            current_settings(),
            {} if is_new else load_pending(run.id),
            [] if is_new and not run.pins else load_downloads(run.id),
            within(run.workspace_id, variables),
        )


@dataclass
class Outcome:
    status: str
    reason: str = ""
    result: Any = None
    deliberate: bool = False


class Execution:
    def __init__(self, claimed: Claimed, resources: Resources, turns: WorkerTurns) -> None:
        run, workflow, settings = claimed.run, claimed.workflow, claimed.settings
        url, captures = settings.url + run.get_absolute_url(), run.is_test or run.captures
        self.run, self.control = run, RunControl()
        self.info = RunInfo(run.id, url, run.workflow_id, workflow, run.is_test, captures)
        self.journal = Journal(run, self.control.suspend)
        self.journal.counts = self._counts
        self.secrets = Secrets(
            self.journal.vault["secrets"],
            partial(database.read_now, within, run.workspace_id, find_credential),
            partial(database.read_now, within, run.workspace_id, credential_names),
        )
        self.files = RunFiles(self.journal, settings.url, claimed.downloads)
        self.waits, self.clock = Waits(claimed.pending), Clock(run.worked_seconds)
        outcomes = Outcomes(self.journal, self.secrets, self.waits, self.control)
        self.interpreter = Interpreter(self.journal, outcomes, self.control, self._runner_for)
        network = settings.network(run.allow_hosts)
        self._shared = RunFacilities(
            self.info, settings, network, self.interpreter, self.files, resources, turns
        )
        self._lane = Lane(on_change=self._on_idle)
        self._variables = claimed.variables
        self._turn: Limit | None = None  # What it is being suspended to wait for.
        self._output: dict[str, Any] = {}

    async def advance(self) -> None:
        """Run until there is nothing to do here, and leave the database saying so."""
        with conventions(self.info.workflow.day_first, self.info.workflow.decimal):
            walk = self.control.walk = asyncio.create_task(self._run_workflow())
        await asyncio.wait([walk])
        self.waits.close()
        if self.journal.broken:
            last = None
        elif walk.cancelled():
            last = partial(leases.release, self.run, pausing=self.control.pausing, turn=self._turn)
        else:
            last = partial(self._end, walk.result())
        await asyncio.wait([asyncio.create_task(self.journal.flush(last))])
        if self.journal.broken and not isinstance(self.journal.broken, leases.LeaseLostError):
            logger.error("Run %s will be resumed: %r", self.run.id, self.journal.broken)

    def drain(self) -> None:
        """Let the blocks that are at work finish, and start no other."""
        self.control.draining = True
        if self._lane.idle:
            self.control.suspend()

    async def hear_answers(self) -> None:
        self.waits.hear(await database.read(load_pending, self.run.id))

    def _runner_for(self, data: BlockData, row: Row, scope: Scope, lane: Lane) -> BlockRunner:
        return BlockRunner(self._shared, data, row, scope, lane)

    async def _run_workflow(self) -> Outcome:
        workflow = self.info.workflow
        try:
            inputs = input_values(self.run, self.info, self.secrets)
        except BlockError as error:
            return Outcome("failed", str(error))
        first = first_value(inputs, workflow)
        names = run_names(self.run, self.info, self.secrets, self.files.downloads, first)
        names["run"]["variables"] = self._variables
        labels = labels_in([*workflow.blocks, *workflow.finally_blocks])
        lenient = workflow.undefined == "empty"
        flow = Flow(labels, input_names(inputs, workflow) | names, self.files.named, lenient)
        scope, kept = Scope(flow, first), self.journal.vault["kept"]
        # A run that timed out and then paused in its finally blocks only restores the main flow.
        self._lane.halted = "timed out" in kept
        limit = None if self._lane.halted else workflow.timeout_seconds
        outcome = await self._run_part(workflow.blocks, scope, limit, numbered=True)
        if workflow.finally_blocks:
            if outcome.status == "timed_out":
                kept["timed out"] = True
            names["run"] |= {"status": outcome.status, "failure_reason": outcome.reason or None}
            self._lane.halted = False
            limit = workflow.timeout_seconds and workflow.timeout_seconds + self.clock.worked
            last = await self._run_part(workflow.finally_blocks, scope, limit, numbered=False)
            if outcome.status == "completed" and last.status != "completed":
                outcome = last
        self._output = {f"{label}_output": it.output for label, it in scope.records.items()}
        return outcome

    async def _run_part(
        self, blocks: list[BlockData], scope: Scope, limit: float | None, *, numbered: bool
    ) -> Outcome:
        place = Place("", self._lane, self.run.lease > 1 or bool(self.run.retry_of_id))
        try:
            async with self.clock.limited_to(limit):
                value = await self.interpreter.run_list(blocks, scope, place, numbered=numbered)
        except Return as leaving:
            value = leaving.value
        except BlockError as error:
            status = "terminated" if error.status == "terminated" else "failed"
            return Outcome(status, str(error), deliberate=error.deliberate)
        except (TimeoutError, HaltedError):
            if self.control.suspending:
                raise asyncio.CancelledError from None
            seconds = self.info.workflow.timeout_seconds
            within = f" within its limit of {seconds:g} seconds" if seconds else " in time"
            return Outcome("timed_out", f"The run did not finish{within}.")
        return Outcome("completed", result=value if blocks else None)

    def _on_idle(self, idle: bool) -> None:
        self.clock.set_idle(idle)
        if idle and not self.control.suspending and (self.control.draining or not self.waits.naps):
            self.control.pausing = not self.control.draining
            self._turn = next(iter(self.waits.turns), None)
            self.control.suspend()

    def _counts(self) -> dict[str, Any]:
        names = ("model_calls", "input_tokens", "output_tokens")
        return {"worked_seconds": self.clock.worked} | {n: getattr(self.run, n) for n in names}

    def _end(self, outcome: Outcome) -> None:
        run = copy.copy(self.run)  # The transaction may have to be repeated.
        result, output = (
            pack(run.id, dumps(it, as_shown=True)) for it in (outcome.result, self._output)
        )
        lifecycle.end(
            run,
            outcome.status,
            outcome.reason,
            result=result,
            output=output,
            deliberate=outcome.deliberate,
        )
