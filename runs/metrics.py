"""Prometheus metrics. They come from the database, so one address speaks for all workers.

Counts are of the key's workspace. Delays tell how the workers are, and are of all workspaces.
"""

from collections.abc import Iterator

from django.contrib.auth.decorators import login_not_required
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from accounts.api_keys import enter_by_key
from accounts.workspaces import everywhere
from runs.models import Delivery, Run, Schedule, Status
from runs.views.navigation import open_questions


class _Figures(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        counts = dict(Run.objects.values_list("status").annotate(count=Count("*")).order_by())
        runs = GaugeMetricFamily("blockwright_runs", "Stored runs.", labels=["status"])
        for status in Status.values[:-1]:
            runs.add_metric([status], counts.get(status, 0))
        yield runs
        now = timezone.now()
        with everywhere():
            run_due = Run.objects.filter(wake_at__lte=now).aggregate(at=Min("wake_at"))["at"]
            overdue = Schedule.objects.filter(next_due__lte=now)
        schedule_due = overdue.aggregate(at=Min("next_due"))["at"]
        figures = {
            "run_delay_seconds": (
                (now - (run_due or now)).total_seconds(),
                "How long the oldest due run has waited for a worker.",
            ),
            "schedule_delay_seconds": (
                (now - (schedule_due or now)).total_seconds(),
                "How overdue the most overdue schedule is.",
            ),
            "open_questions": (open_questions().count(), "Requests that wait for a person."),
            "unsent_messages": (
                Delivery.objects.exclude(next_at=None).count(),
                "Alerts and webhooks in the outbox.",
            ),
        }
        for name, (value, about) in figures.items():
            yield GaugeMetricFamily(f"blockwright_{name}", about, value)


@login_not_required
def metrics(request: HttpRequest) -> HttpResponse:
    if enter_by_key(request) is None:
        return HttpResponse("Send an API key, as x-api-key or a bearer token.", "text/plain", 403)
    return HttpResponse(generate_latest(_Figures()), CONTENT_TYPE_LATEST)
