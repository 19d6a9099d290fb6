"""What the sidebar shows on every page."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from runs.models import RunWait
from runs.models.wait import FOR_PEOPLE


def open_questions() -> QuerySet[RunWait]:
    return RunWait.objects.filter(
        state=RunWait.State.OPEN, kind__in=FOR_PEOPLE, expires_at__gt=timezone.now()
    )


def inbox_count(request: HttpRequest) -> dict[str, Any]:
    return {"inbox_count": lambda: open_questions().count()}  # Counted only if it is shown.
