"""The pages' end of the line, and the clearing up after those who leave."""

import time
from datetime import timedelta
from typing import Any

from django.db import connection, transaction
from django.utils import timezone

from accounts.encryption import decrypt, encrypt
from accounts.models import User
from blocks.live_channel import ControlRequest, Gesture
from runs import lifecycle
from runs.live.feed import feed_of
from runs.models import LiveMessage, Run, Viewing

RENEW = timedelta(seconds=3)
UNWATCHED = timedelta(seconds=10)
ABANDONED = timedelta(seconds=75)  # A tab in the background may get its turn once a minute.
WAIT_SECONDS = 1
SWEEP_SECONDS = 15
_next_sweep = [0.0]


def give_to(run_id: str, driver: User, wish: ControlRequest) -> None:
    now = timezone.now()
    fields = {"driver": driver, "wish": wish.model_dump(), "driven_at": now, "watched_at": now}
    Viewing.objects.update_or_create(run_id=run_id, defaults=fields)


def watch(run_id: str, user: User) -> Viewing:
    """Say that this user's page is still open."""
    viewing, now = Viewing.objects.get_or_create(run_id=run_id)[0], timezone.now()
    columns = ["watched_at", *["driven_at"] * (viewing.driver_id == user.pk)]
    if any(now - getattr(viewing, column) > RENEW for column in columns):
        Viewing.objects.filter(pk=run_id).update(**dict.fromkeys(columns, now))
    return viewing


def has_browser(viewing: Viewing) -> bool:
    return feed_of(viewing.pk).has_view()


def messages_after(
    viewing: Viewing, after: int, *, drives: bool, waits: bool
) -> list[dict[str, Any]]:
    """What has come since the message numbered `after`. With `waits`, it may come shortly."""
    topics = ["picture", "view", *["event"] * drives]
    if connection.vendor != "sqlite":
        connection.close()  # Many pages may wait at once, and they share the engine's readers.
    found = feed_of(viewing.pk).after(after, topics, WAIT_SECONDS * waits)
    return [{"id": n, "topic": topic, "content": decrypt(token)} for n, topic, token in found]


def pass_on(viewing: Viewing, gestures: list[Gesture]) -> None:
    token = encrypt([gesture.model_dump(exclude_defaults=True) for gesture in gestures])
    LiveMessage.objects.create(viewing=viewing, topic="gestures", encrypted=token)


@transaction.atomic
def close_recording(run_id: str, reason: str) -> None:
    lifecycle.cancel(run_id, reason)
    Viewing.objects.filter(pk=run_id).delete()


def sweep_viewings() -> None:
    """Ends the recordings that people walked away from, and deletes what was on their lines."""
    if time.monotonic() < _next_sweep[0]:
        return
    _next_sweep[0] = time.monotonic() + SWEEP_SECONDS
    long_ago = timezone.now() - ABANDONED
    silent = Viewing.objects.filter(driven_at__lt=long_ago)
    for run_id, trigger, watched_at in silent.values_list("run", "run__trigger", "watched_at"):
        if trigger == Run.Trigger.RECORDING:
            close_recording(run_id, "The editor was closed.")
        elif watched_at < long_ago:
            silent.filter(pk=run_id, watched_at=watched_at).delete()
