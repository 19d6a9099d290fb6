"""The one Celery task, which hands a run to this process's worker."""

from typing import Any

from celery import shared_task

from runs.engine.worker import Worker

workers: list[Worker] = []  # This process's, once it has started one.


@shared_task(name="blockwright.advance_run")
def advance_run(run_id: str) -> None:
    workers[0].submit(run_id)


def send_to_workers(run_id: str, **_: Any) -> None:
    """A receiver of `run_due`."""
    advance_run.delay(run_id)
