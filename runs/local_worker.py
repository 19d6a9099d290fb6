"""A worker that runs only the runs it starts, and keeps other workers off them meanwhile."""

import threading
import time
from collections.abc import Mapping
from typing import Any, Self

from django.utils import timezone

from accounts.columns import new_id
from builder.models import Version
from runs import signals
from runs.engine import leases
from runs.engine.worker import Worker
from runs.models import Run, RunWait, Status
from runs.start import start_run


class Holder:
    def __init__(self, concurrency: int) -> None:
        self.name = new_id("held")
        self.worker = Worker(concurrency, self.name)
        self._settled = threading.Event()
        self._renewed = time.monotonic()

    def __enter__(self) -> Self:
        signals.run_due.connect(self._submit)
        signals.run_settled.connect(self._on_settled)
        self.worker.start()
        return self

    def __exit__(self, *_: object) -> None:
        signals.run_due.disconnect(self._submit)
        self.worker.stop()
        self._unfinished().update(held_by="", held_until=None)

    def start(
        self, version: Version, given: Mapping[str, Any], trigger: Run.Trigger, **fields: Any
    ) -> Run:
        until = timezone.now() + leases.LEASE
        return start_run(version, given, trigger, held_by=self.name, held_until=until, **fields)

    def wait(self, seconds: float) -> bool:
        """Wait a little, and say whether all its runs have ended or need a person."""
        self._settled.wait(seconds)
        self._settled.clear()
        runs = self._unfinished()
        if time.monotonic() - self._renewed > leases.RENEW_SECONDS:
            runs.update(held_until=timezone.now() + leases.LEASE)
            self._renewed = time.monotonic()
        # A timer that fires between the first two queries makes its run busy again, and so
        # would slip past both.
        timers = RunWait.objects.filter(run__in=runs, taken=False, kind="timer")
        at_work = runs.exclude(status=Status.PAUSED, wake_at__gt=timezone.now())
        return not (at_work.exists() or timers.exists() or at_work.exists())

    def _unfinished(self) -> Any:
        return Run.objects.filter(wake_at__isnull=False, held_by=self.name)

    def _submit(self, run_id: str, **_: Any) -> None:
        self.worker.submit(run_id)

    def _on_settled(self, **_: Any) -> None:
        self._settled.set()
