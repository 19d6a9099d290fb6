"""Polls due triggers, and starts exactly one run for each new item.

An item's row commits with its run, under the trigger's lease. The cursor is saved afterwards, so
a crash in between only makes the next poll list items that are then found to be seen.
"""

import asyncio
import logging
import threading
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from accounts.columns import storable
from accounts.encryption import encrypt
from accounts.workspaces import inside
from blocks.errors import BlockError
from blocks.language.parameters import InputError
from blocks.language.values import to_json
from blocks.triggers import Arrival, Trigger
from runs.engine import database
from runs.engine.leases import LEASE, RENEW_SECONDS
from runs.models import Artifact, PolledTrigger, Run, TriggerItem
from runs.models.run import new_run_id
from runs.outbox.alerts import alert_of_a_trigger
from runs.start import start_run
from runs.triggers.edits import question_of
from runs.triggers.looks import BATCH, Look, digest_of, discard, give_to_run
from runs.triggers.polled import (
    cursor_of,
    obstacle_to_trigger,
    sentence_of,
    source_of,
    waits_for_publishing,
)

AT_ONCE = 8
STEP_SECONDS = 900  # For one poll, or for fetching one item.
LONGEST_BACK_OFF = 900
FAILURES_BEFORE_ALERT = 3
MOST_FAILED_ITEMS = 20  # In one poll. After that, the source is taken to be down.
logger = logging.getLogger(__name__)
_at_work: list[threading.Thread] = []


class LeaseLostError(BlockError):
    pass


def poll_due_triggers() -> None:
    """Each in a thread, so that a slow source holds up neither the tick nor the runs."""
    _at_work[:] = [thread for thread in _at_work if thread.is_alive()]
    due = PolledTrigger.objects.filter(wake_at__lte=timezone.now()).order_by("wake_at")
    for trigger_id in due.values_list("id", flat=True)[: AT_ONCE - len(_at_work)]:
        _at_work.append(thread := threading.Thread(target=poll, args=(trigger_id,), daemon=True))
        thread.start()


def poll(trigger_id: str) -> None:
    """Any number of workers may call this at once. One gets the lease."""
    try:
        due = PolledTrigger.objects.filter(pk=trigger_id, wake_at__lte=timezone.now())
        trigger = due.select_related("workflow__live").first()
        if trigger and due.filter(lease=trigger.lease).update(
            lease=F("lease") + 1, wake_at=timezone.now() + LEASE
        ):
            trigger.lease += 1
            Polling(trigger).run()
    except Exception:
        logger.exception("The trigger %s will be polled when its lease lapses", trigger_id)
    finally:
        connection.close()


class Polling:
    def __init__(self, trigger: PolledTrigger) -> None:
        self.trigger, self.look = trigger, Look(trigger.workflow.workspace_id, trigger.id)

    def run(self) -> None:
        trigger, now = self.trigger, timezone.now()
        if waits_for_publishing(trigger):
            self._held().update(wake_at=now + timedelta(seconds=min(trigger.every_seconds, 5)))
            return
        try:
            if obstacle := obstacle_to_trigger(trigger):
                raise BlockError(obstacle, retryable=False)
            cursor, more = asyncio.run(self._under_lease(source_of(trigger), cursor_of(trigger)))
        except BlockError as error:
            self._fail(error)
            return
        wait = timedelta(seconds=0 if more else trigger.every_seconds)
        done = {"encrypted": encrypt(cursor), "failures": 0, "error": "", "polled_at": now}
        if trigger.is_edited:
            trigger.is_edited = more
            trigger.has_recognised |= self.look.has_recognised
            done |= {"is_edited": more, "has_recognised": trigger.has_recognised}
        is_ours = self._held().update(wake_at=timezone.now() + wait, **done)
        if is_ours and (question := question_of(trigger)):
            text = f'{question.text} Start them or leave them at "{sentence_of(trigger)}".'
            alert_of_a_trigger(trigger, question.heading, text, cause=f"question {question.id}")

    def _held(self) -> QuerySet[PolledTrigger]:
        return PolledTrigger.objects.filter(pk=self.trigger.pk, lease=self.trigger.lease)

    def _fence(self) -> None:
        """It also renews the lease, and locks the row until the transaction ends."""
        if not self._held().update(wake_at=timezone.now() + LEASE):
            raise LeaseLostError("Another worker has the trigger now.")

    async def _under_lease(self, source: Trigger, cursor: Any) -> tuple[Any, bool]:
        ended = asyncio.Event()

        async def renew() -> None:
            while not ended.is_set():
                with suppress(TimeoutError):
                    await asyncio.wait_for(ended.wait(), RENEW_SECONDS)
                with suppress(LeaseLostError):  # The next item finds out.
                    await database.write(self._fence)

        renewing = asyncio.create_task(renew())
        try:
            async with self.look.under_way():
                poll = await asyncio.wait_for(source.poll(self.look, cursor), STEP_SECONDS)
                deal_with = self._hold_all if self.trigger.is_edited else self._take_all
                await deal_with(source, poll.items)
                return poll.cursor, poll.more
        finally:
            ended.set()
            await renewing  # Or a late renewal could overwrite the next wake time.

    async def _hold_all(self, source: Trigger, items: list[Arrival]) -> None:
        unseen, unknown = await self.look.unseen(item.id for item in items), []
        for item in (item for item in items if item.id in unseen):
            is_wanted = True
            with suppress(BlockError):  # One that cannot be fetched is asked about too.
                is_wanted = await asyncio.wait_for(source.is_wanted(self.look, item), STEP_SECONDS)
            if is_wanted:
                unknown.append(item)
        await database.write(self._hold, unknown)

    def _hold(self, items: list[Arrival]) -> None:
        shared = {"trigger": self.trigger, "is_waiting": True}
        rows = [
            TriggerItem(digest=digest_of(it.id), title=self._title(it), **shared) for it in items
        ]
        with inside(self.look.workspace_id), transaction.atomic():
            self._fence()
            TriggerItem.objects.bulk_create(rows, batch_size=BATCH, ignore_conflicts=True)

    def _title(self, item: Arrival) -> str:
        return storable(self.look.secrets.mask(item.title))[:300] or "An item"

    async def _take_all(self, source: Trigger, items: list[Arrival]) -> None:
        """An item that cannot be fetched does not hold up the others, but it keeps the cursor."""
        unseen, failures = await self.look.unseen(item.id for item in items), []
        for item in (item for item in items if item.id in unseen):
            try:
                value = await asyncio.wait_for(source.value(self.look, item), STEP_SECONDS)
                value = self.look.secrets.mask(to_json(value, as_shown=True))
            except Exception as error:
                discard(self.look.take_files())
                reason = self.look.explained(error)
                failures.append(f'"{item.title}" has not started its run. {reason}')
                if len(failures) == MOST_FAILED_ITEMS:
                    break
            else:
                await self._take(item, value, self.look.take_files())
        if failures:
            raise BlockError(failures[0])

    async def _take(self, item: Arrival, value: Any, files: list[Artifact]) -> None:
        try:
            is_taken = value is not None and await database.write(
                self._start, item, value, files, new_run_id()
            )
        except BlockError:
            discard(files)
            raise
        if not is_taken:
            discard(files)

    def _start(self, item: Arrival, value: Any, files: list[Artifact], run_id: str) -> bool:
        trigger, digest = self.trigger, digest_of(item.id)
        with inside(self.look.workspace_id), transaction.atomic():
            self._fence()
            if earlier := trigger.items.filter(digest=digest).first():
                return earlier.run_id == run_id  # This very commit's answer may have been lost.
            give_to_run(files, run_id)
            assert trigger.workflow.live
            try:
                start_run(
                    trigger.workflow.live,
                    {trigger.parameter: value},
                    Run.Trigger.ARRIVAL,
                    id=run_id,
                    started_by=trigger.owner,
                )
            except InputError as error:
                raise BlockError(f"A run cannot start. {error}", retryable=False) from None
            trigger.items.create(digest=digest, title=self._title(item), run_id=run_id)
        return True

    @transaction.atomic
    def _fail(self, error: BlockError) -> None:
        trigger, reason = self.trigger, storable(str(error))[:2000]
        failures = trigger.failures + 1
        seconds = min(min(trigger.every_seconds, 60) * 2 ** min(failures, 20), LONGEST_BACK_OFF)
        wake_at = timezone.now() + timedelta(seconds=seconds)
        is_ours = self._held().update(failures=failures, error=reason, wake_at=wake_at)
        if is_ours and (failures >= FAILURES_BEFORE_ALERT or not error.retryable):
            what = f'the trigger "{sentence_of(trigger)}" fails'
            alert_of_a_trigger(trigger, what, f"{reason} It keeps trying, and will catch up.")
