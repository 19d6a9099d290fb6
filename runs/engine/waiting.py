"""The part of a block's context that waits: for a time, a person or a child run."""

import copy
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.utils import timezone

from accounts.columns import new_id
from accounts.encryption import decrypt
from accounts.members import was_removed
from accounts.workspaces import within
from blocks import context
from blocks.context import Context, RequestKind
from blocks.errors import BlockError
from runs import lifecycle, signals
from runs.engine import children, database, leases
from runs.engine.journal import Journal
from runs.engine.lanes import Lane
from runs.engine.rows import Row
from runs.engine.waits import Pending, Waits
from runs.links import answer_link
from runs.live.channel import RunChannel, channel_of
from runs.models import Run, RunWait

LONGEST_NAP = 3  # Seconds. A longer wait frees the worker.
FOREVER = 100 * 365 * 24 * 3600


class WaitingContext(Context):
    journal: Journal
    waits: Waits
    row: Row
    own_lane: Lane

    def as_recorded(self, value: Any) -> Any:
        raise NotImplementedError

    @property
    def line(self) -> RunChannel:
        return channel_of(self.run.id)

    async def sleep_until(self, moment: datetime) -> None:
        seconds = (moment - timezone.now()).total_seconds()
        key = f"timer {moment.isoformat()}"
        if seconds > LONGEST_NAP or self.recorded(key):
            request = await self.open_request("timer", {"until": moment.isoformat()}, seconds, key)
            if request.id in self.waits.pending:
                await self._until_due(request)
                self._take(request, RunWait.State.EXPIRED)
        elif seconds > 0:
            await self.waits.nap(self.own_lane, seconds)

    async def open_request(
        self,
        kind: RequestKind,
        info: Any,
        seconds: float,
        key: str = "request",
        form: dict[str, Any] | None = None,
    ) -> context.Request:
        if kind not in ("timer", "interrupted"):
            self.leave_footprint("outside")
        if not self.recorded(key):
            expires_at = timezone.now() + timedelta(seconds=seconds)
            request = RunWait(
                id=new_id("req"),
                run_id=self.run.id,
                path=self.path,
                label=self.row.label,
                kind=kind,
                info=self.as_recorded(info),
                form=self.as_recorded(form or {}),
                wake_at=expires_at,
                expires_at=expires_at,
            )
            self.record(key, [request.id, expires_at.isoformat()])
            self.journal.add(partial(_save, request))
            self.waits.expect(request.id, Pending(self.path, expires_at, False, kind == "child"))
        request_id, expiry = self.recorded(key)
        link = partial(self._link_for, request_id)
        return context.Request(request_id, datetime.fromisoformat(expiry), link)

    def _link_for(self, request_id: str, address: str) -> str:
        if database.read_now(within, self.journal.run.workspace_id, was_removed, address):
            raise BlockError(f"{address} is no longer on the team.", retryable=False)
        return answer_link(self.settings.url, request_id, address)

    async def answer_to(self, request: context.Request, until: datetime | None = None) -> Any:
        self.end_effect()
        return await self.wait_for(request, until)

    async def wait_for(self, request: context.Request, until: datetime | None = None) -> Any:
        waits, journal = self.waits, self.journal
        wake_at = min(request.expires_at, until or request.expires_at)
        while request.id in waits.pending:
            pending = waits.pending[request.id]
            if pending.wake_at != wake_at:
                journal.add(partial(RunWait.objects.filter(pk=request.id).update, wake_at=wake_at))
            waits.expect(request.id, replace(pending, path=self.path, wake_at=wake_at))
            await self._until_due(request)
            await journal.flush()
            state, answer = await self.journal.write_now(_settle, self.journal.run, request.id)
            if state != RunWait.State.OPEN:
                self.record(f"answer {request.id}", self._protected(answer))
                self._take(request, state)
            elif timezone.now() >= wake_at:
                return None
        return self.recorded(f"answer {request.id}")

    async def start_workflow(self, workflow: str, inputs: dict[str, Any], wait: bool) -> Any:
        if wait:
            request = await self.open_request("child", {"workflow": workflow}, FOREVER)
            run_id = lifecycle.child_id(request.id)
        else:
            run_id = self.decide("child", partial(new_id, "wr"))
            self.leave_footprint("outside")
        if not self.recorded("started"):
            # The id is saved first, so that a crash cannot start a second child.
            await self.journal.flush()
            asked = children.Child(
                run_id,
                workflow,
                self.as_recorded(inputs),
                copy.deepcopy(self.journal.vault["secrets"]),
                path=self.path,
                seed=self.idempotency_key,
                is_another_try=bool(self.journal.run.retry_of_id) or self.row.attempt > 1,
                is_awaited=wait,
            )
            run = self.journal.run
            started, warning = await self.journal.write_now(children.start_child, run, asked)
            self.record("started", started)
            if warning:
                self.warn(warning)
        started = self.recorded("started")
        if started != run_id:
            self.log("It had been started in an earlier try, and was not started again.")
            if wait:
                self._take(request, RunWait.State.ANSWERED)
        elif wait:
            await self.wait_for(request)
        child, secrets = await database.read(partial(children.describe_child, started, ended=wait))
        self.secrets.adopt(secrets)
        self.row.failed_items = child.get("failed_items", 0)
        for warning in child.get("warnings", []):
            self.warn(warning["text"])
        return child

    async def _until_due(self, request: context.Request) -> None:
        self.row.status = "paused"
        self.journal.save(self.row)
        await self.waits.until_due(self.own_lane, self.path, request.id)
        self.row.status = "running"
        self.journal.save(self.row)

    def _take(self, request: context.Request, state: str) -> None:
        self.waits.forget(request.id)
        taken = RunWait.objects.filter(pk=request.id)
        self.journal.add(partial(taken.update, taken=True, state=state))

    def _protected(self, answer: Any) -> Any:
        """The answer, with placeholders for what was typed in its secret fields."""
        for key in answer.pop("secret_keys", []) if answer else []:
            answer["data"][key] = self.secrets.protect(answer["data"][key])
        return answer


def _save(request: RunWait) -> None:
    RunWait.objects.bulk_create([request], ignore_conflicts=True)
    signals.requests_opened.send(RunWait, requests=[request])


@transaction.atomic
def _settle(run: Run, request_id: str) -> tuple[str, Any]:
    """The request's state and answer. Under the run's lock, it either expires or is answered."""
    leases.fence(run)
    request = RunWait.objects.get(pk=request_id)
    if request.state == RunWait.State.OPEN and not request.is_open:
        request.state = RunWait.State.EXPIRED
        request.save(update_fields=["state"])
    return request.state, decrypt(request.answer) if request.answer else None
