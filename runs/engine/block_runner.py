"""Gets one block to an outcome: through its time limit, its retries and its interruptions."""

import asyncio
import logging
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from datetime import datetime, timedelta
from functools import cache, partial
from typing import Any

from django.utils import timezone

from blocks.base import Block, Result
from blocks.errors import BlockError, OutcomeUnknownError, Return
from blocks.fields import BlockData
from blocks.language import shown
from blocks.language.evaluation import evaluate_fields
from blocks.language.expressions.limits import SlowError, briefly
from blocks.language.scope import Scope
from blocks.workflows.registry import class_of
from runs.engine import rows
from runs.engine.context import BlockContext, RunFacilities
from runs.engine.lanes import HaltedError, Lane
from runs.engine.rows import Row
from runs.models import BlockRun

LONGEST_BACK_OFF = 300
SLOW_SECONDS = 0.02
ASK_SECONDS = 7 * 24 * 3600
MAX_INPUT_SHOWN = 20_000
Evaluated = tuple[Block, dict[str, Any]]
logger = logging.getLogger(__name__)


@cache
def _evaluators() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(2, "expressions")


def _timed(work: Callable[[], Evaluated]) -> tuple[Evaluated, float]:
    began = time.thread_time()
    return work(), time.thread_time() - began


class BlockRunner:
    def __init__(
        self, shared: RunFacilities, data: BlockData, row: Row, outer: Scope, lane: Lane
    ) -> None:
        self.data, self.row, self.outer, self.carried = data, row, outer, lane.carried
        self.ctx = BlockContext(shared, data, row, outer.child(), lane)
        self.journal, self.outcomes = self.ctx.journal, self.ctx.outcomes

    @property
    def scope(self) -> Scope:
        return self.ctx.scope

    @property
    def had_effect(self) -> bool:
        return self.ctx.had_effect

    def keep_files(self) -> None:
        self.ctx.shared.files.keep(self.ctx.new_files)

    async def run(self) -> Result:
        if self.data.get("needs"):
            raise BlockError(str(self.data["needs"]), retryable=False)
        if pinned := self.journal.run.pins.get(self.row.label):
            self.ctx.summarize("Pinned result")
            return Result(pinned["value"], pinned["output"])
        while True:
            if self.row.effect and await self._is_skipped_after_interruption():
                self.ctx.summarize("A person said that it happened")
                self.ctx.warn("It was interrupted and not repeated, so it has no result.")
                return Result(None, None)
            if retry_at := self.row.progress.get("retry_at"):
                await self.ctx.sleep_until(datetime.fromisoformat(retry_at))
                del self.row.progress["retry_at"]
            try:
                return await self._attempt()
            except BlockError as error:
                if isinstance(error, OutcomeUnknownError) and self.row.checkpoint.get("in_doubt"):
                    self.ctx.log(str(error))
                    self._next_attempt()
                elif not self._is_unknown(error):
                    self.row.effect = {}
                    await self._prepare_retry(error)

    async def _attempt(self) -> Result:
        ctx, limit = self.ctx, None
        try:
            cls = class_of(self.data)
            block, fields = await self._evaluated(cls)
            self._show_input(fields)
            if block.timeout_seconds is None or block.times_itself:
                returned = await block.run(ctx)
            else:
                async with asyncio.timeout(block.timeout_seconds) as limit:
                    ctx.time_limit = limit
                    returned = await block.run(ctx)
            return self._transformed(returned, block.transform)
        except (BlockError, Return, HaltedError):
            raise
        except Exception as error:
            if limit and limit.expired():
                message = f"It did not finish within {block.timeout_seconds:g} seconds."
                kind = self._kind_of_failure()
                raise kind(message, hint="Let it take longer.", status="timed_out") from None
            raise self._unexpected(error) from error

    async def _evaluated(self, cls: type[Block]) -> Evaluated:
        """Most fields take microseconds. Those that do not are worked out beside the event loop,
        so that they do not hold up other runs."""
        ctx, label = self.ctx, self.row.label
        work = partial(evaluate_fields, cls, self.data, ctx.scope, ctx.secrets.reveal)
        if label not in ctx.shared.slow_labels:
            began = time.monotonic()
            try:
                with suppress(SlowError), briefly(SLOW_SECONDS):
                    return work()
            finally:
                if time.monotonic() - began > SLOW_SECONDS:
                    ctx.shared.slow_labels.add(label)
        loop = asyncio.get_running_loop()
        done, seconds = await loop.run_in_executor(_evaluators(), copy_context().run, _timed, work)
        if seconds < SLOW_SECONDS / 20:  # It was the machine that was slow.
            ctx.shared.slow_labels.discard(label)
        return done

    def _transformed(self, returned: Any, transform: Any) -> Result:
        result = returned if isinstance(returned, Result) else Result(returned, returned)
        if transform is None:
            return result
        value = self.ctx.evaluate(transform, _=self.ctx.as_recorded(result.value))
        output = value if result.output is result.value else result.output
        return Result(value, output, result.next_label)

    def _show_input(self, fields: dict[str, Any]) -> None:
        self.row.input = ""
        if brief := {name: _shortened(value) for name, value in fields.items()}:
            text = self.outcomes.as_json(brief)
            self.row.input = text if len(text) <= MAX_INPUT_SHOWN else ""

    def _unexpected(self, error: Exception) -> BlockError:
        mask = self.ctx.secrets.mask
        logger.error(
            "%s failed:\n%s", self.row.path, mask("".join(traceback.format_exception(error)))
        )
        if isinstance(error, OSError) and error.strerror:
            message = f"The worker's machine reported a problem: {error.strerror}."
        else:
            detail = str(error).strip().partition("\n")[0][:500] or type(error).__name__
            message = f"Something unexpected went wrong: {detail}"
        return self._kind_of_failure()(message)

    def _kind_of_failure(self) -> type[BlockError]:
        """With an effect under way, nobody knows how far it got."""
        is_under_way = self.row.effect or self.row.checkpoint.get("in_doubt")
        return OutcomeUnknownError if is_under_way else BlockError

    def _policy(self) -> str:
        return str(self.data.get("on_interrupt") or self.row.effect["default"])

    def _is_unknown(self, error: BlockError) -> bool:
        """Whether the failure is for `on_interrupt` to settle, and not for `max_retries`."""
        if not (isinstance(error, OutcomeUnknownError) and self.row.effect):
            return False
        if self._policy() == "retry":
            # Repeating it is harmless, but must end. Where the author asked for it, it is tried
            # once more even without `max_retries`.
            if "on_interrupt" not in self.data or self.row.progress.get("repeated"):
                return False
            self.row.progress["repeated"] = True
        self.row.effect["reason"] = self.ctx.secrets.mask(str(error))
        self.row.effect["status"] = error.status
        self.journal.save(self.row, promptly=True)
        return True

    async def _is_skipped_after_interruption(self) -> bool:
        """Settle an effect whose outcome is unknown: skip the block, clear it to run, or fail."""
        effect, decision = self.row.effect, self._policy()
        reason = effect.get("reason") or "It was interrupted while it was at work."
        if decision == "ask":
            values = shown.loads(self.row.input or "{}")  # They tell like questions apart.
            info = {"question": effect["question"], "reason": reason, "values": values}
            key = f"interrupted {self.row.attempt}"
            request = await self.ctx.open_request("interrupted", info, ASK_SECONDS, key, info)
            answer = await self.ctx.wait_for(request)
            decision = answer["decision"] if answer else "fail"
            reason += f" {answer['by']} chose to {decision}." if answer else " Nobody answered."
        self.ctx.log(reason)
        if decision == "fail":
            status: Any = effect.get("status", "failed")
            unknown = f"It is not known whether it happened, and it was not repeated. {reason}"
            raise BlockError(unknown, status=status, retryable=False)
        self.row.effect = {}
        if decision == "retry":
            self._next_attempt()
        return decision == "skip"

    async def _prepare_retry(self, error: BlockError) -> None:
        row, failures = self.row, self.row.progress.get("failures", 0)
        if not error.retryable or failures >= int(self.data.get("max_retries", 0)):
            raise error
        self.ctx.log(f"Attempt {row.attempt} failed: {error}")
        retry_at = timezone.now() + timedelta(seconds=min(2**failures, LONGEST_BACK_OFF))
        row.progress = {"failures": failures + 1, "retry_at": retry_at.isoformat()}
        self.outcomes.withdraw_inside(row.path)
        has_children = self.ctx.has_children
        self._next_attempt()
        if not has_children:
            row.memo, row.memo_changed = {}, True
            return
        inner = BlockRun.objects.filter(rows.under(row.path), run_id=self.journal.run.id)
        self.journal.add(partial(rows.reopen, inner))
        await self.journal.flush()
        row.resumed = True

    def _next_attempt(self) -> None:
        self.row.attempt += 1
        self.row.warnings, self.ctx.own_lane.carried = [], self.carried
        self.ctx = BlockContext(
            self.ctx.shared, self.data, self.row, self.outer.child(), self.ctx.own_lane
        )
        self.journal.save(self.row)


def _shortened(value: Any) -> Any:
    """An input as the run page shows it. All of a long one is in the output that it came from."""
    if isinstance(value, list) and len(value) > 10:
        return [*value[:10], f"… and {len(value) - 10:,} more"]
    return f"{value[:5000]}…" if isinstance(value, str) and len(value) > 5000 else value
