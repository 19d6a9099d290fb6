"""What every worker does once a second, besides taking due runs."""

import os
from collections.abc import Callable
from pathlib import Path

from runs.live.viewer_sessions import sweep_viewings
from runs.outbox.delivery import send_due_messages
from runs.retention import prune_now_and_then
from runs.triggers.polling import poll_due_triggers
from runs.triggers.schedules import start_due_runs


def show_a_sign_of_life() -> None:
    """A worker has no port, so a container's health check looks at this file's age."""
    if path := os.environ.get("BLOCKWRIGHT_HEARTBEAT_FILE"):
        Path(path).touch()


DUTIES: list[Callable[[], None]] = [
    show_a_sign_of_life,
    start_due_runs,
    poll_due_triggers,
    send_due_messages,
    prune_now_and_then,
    sweep_viewings,
]
