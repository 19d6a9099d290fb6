"""Deletes old runs a batch at a time, so that neither memory nor the database is held up."""

import time
from datetime import timedelta

from django.db import connection
from django.utils import timezone

from accounts.installation import current_settings
from builder.models import Version
from runs.deletion import delete_runs
from runs.models import Delivery, Firing, Run
from runs.models.run import UNFINISHED

BATCH = 100
IDLE_SECONDS = 60
_next_look = [0.0]


def prune_now_and_then() -> None:
    if time.monotonic() >= _next_look[0]:
        _next_look[0] = time.monotonic() + (0 if prune() == BATCH else IDLE_SECONDS)


def prune() -> int:
    """Delete one batch of the runs that ended too long ago, and say how many there were."""
    days = current_settings().retention_days
    if not days.isdecimal() or not int(days):
        return 0
    before = timezone.now() - timedelta(days=min(int(days), 36_500))
    old = Run.objects.filter(created_at__lt=before, finished_at__lt=before)
    # A run that is still going may yet read its child's result.
    batch = list(old.exclude(parent__status__in=UNFINISHED).values_list("id", flat=True)[:BATCH])
    if batch:
        delete_runs(batch)
    if len(batch) < BATCH:
        Firing.objects.filter(run=None, due_at__lt=before).delete()
        Delivery.objects.filter(next_at=None, created_at__lt=before).delete()
        Version.objects.filter(number=None, runs=None, created_at__lt=before).only("id").delete()
    if batch and connection.vendor == "sqlite":
        connection.connection.executescript("PRAGMA incremental_vacuum")
    return len(batch)
