from datetime import timedelta

from django.db import models
from django.utils import timezone

from accounts.columns import JSONText, new_id
from accounts.workspaces import Owned
from builder.models import Version, Workflow


class Status(models.TextChoices):
    """A run's or a block's status, with the word that pages use for it."""

    QUEUED = "queued", "Queued"
    RUNNING = "running", "Running"
    PAUSED = "paused", "Waiting"
    COMPLETED = "completed", "Succeeded"
    FAILED = "failed", "Failed"
    TERMINATED = "terminated", "Stopped"
    CANCELED = "canceled", "Cancelled"
    TIMED_OUT = "timed_out", "Timed out"
    SKIPPED = "skipped", "Skipped"


UNFINISHED = ("queued", "running", "paused")
FAILURES = ("failed", "terminated", "timed_out")
STATUS_FIELDS = ("status", "deliberate", "failed_items")  # All that `shown_status` reads.
WENT_WRONG = models.Q(status__in=FAILURES, deliberate=False)


def new_run_id() -> str:
    return new_id("wr")


class Timed(models.Model):
    status = models.CharField(max_length=12, choices=Status, default=Status.QUEUED)
    failure_reason = models.TextField(default="")
    deliberate = models.BooleanField(default=False)  # Stopped on purpose, and so no failure.
    failed_items = models.PositiveIntegerField(default=0)  # Those that were passed over.
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    @property
    def has_ended(self) -> bool:
        return self.status not in UNFINISHED

    @property
    def shown_status(self) -> str:
        """To people, a stop that nobody meant is a failure, and a success in part is no success."""
        if self.status == Status.TERMINATED and not self.deliberate:
            return Status.FAILED
        if self.status == Status.COMPLETED and self.failed_items:
            return "partial"
        return self.status

    @property
    def duration(self) -> timedelta | None:
        return (self.finished_at or timezone.now()) - self.started_at if self.started_at else None


class Run(Timed, Owned):
    class Trigger(models.TextChoices):
        MANUAL = "manual", "By hand"
        API = "api", "API"
        COMMAND = "command", "Command line"
        TEST = "test", "Test"
        RECORDING = "recording", "Recording"
        SCHEDULE = "schedule", "Schedule"
        ARRIVAL = "trigger", "Trigger"
        WEBHOOK = "webhook", "Webhook"
        FORM = "form", "Form"
        WORKFLOW = "workflow", "Another workflow"
        RETRY = "retry", "Retry"

    id = models.CharField(primary_key=True, max_length=40, default=new_run_id)
    workflow = models.ForeignKey(
        Workflow, on_delete=models.CASCADE, related_name="runs", db_index=False
    )
    version = models.ForeignKey(Version, on_delete=models.CASCADE, related_name="runs")
    number = models.PositiveIntegerField()
    trigger = models.CharField(max_length=12, choices=Trigger)
    is_test = models.BooleanField(default=False)
    captures = models.BooleanField(default=False)  # It shows what it would send, as tests do.
    started_by = models.CharField(max_length=300, default="")
    due_at = models.DateTimeField(null=True)
    parent = models.ForeignKey(
        "self", null=True, on_delete=models.SET_NULL, related_name="children"
    )
    depth = models.PositiveSmallIntegerField(default=0)
    retry_of = models.ForeignKey(
        "self", null=True, on_delete=models.SET_NULL, related_name="retries"
    )
    request_key = models.CharField(max_length=64, null=True, unique=True)  # noqa: DJ001
    queue = models.CharField(max_length=40, default="")  # Runs of one queue take turns.
    webhook_url = models.TextField(default="")

    inputs = JSONText(default=dict)  # Secrets are placeholders here.
    pins = JSONText(default=dict)  # In a test: `{label: {output, value}}`, used without running.
    allow_hosts = models.TextField(default="")  # Besides the installation's.
    key_seed = models.CharField(max_length=40)  # Behind its idempotency keys; a retry inherits it.
    vault = models.TextField(default="")  # Encrypted: its placeholders, and what blocks keep.

    warnings = JSONText(default=list)  # `[{label, text}]`, once the run has ended.
    result = models.TextField(default="null")  # Packed: see runs.storage.
    output = models.TextField(default="")  # Packed, once the run has ended.
    model_calls = models.PositiveIntegerField(default=0)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    modified_at = models.DateTimeField(default=timezone.now)

    # When a worker should next take it: now if queued, when the lease lapses if running, when
    # the first wait is over if paused, and never once it has ended.
    wake_at = models.DateTimeField(null=True)
    lease = models.PositiveIntegerField(default=0)  # Grows with each claim, and fences writes.
    crashes = models.PositiveSmallIntegerField(default=0)  # Lapsed leases since it made progress.
    signals = models.PositiveIntegerField(default=0)  # Grows with each answer.
    resting = models.BooleanField(default=False)  # It paused, with every lane waiting.
    # While it is queued for a turn: `{name, limit, is_shared, words}`. See runs.engine.turns.
    awaited_turn = models.TextField(default="")
    worked_seconds = models.FloatField(default=0)
    # `blockwright run` keeps its runs from other workers for as long as it renews this.
    held_by = models.CharField(max_length=40, default="")
    held_until = models.DateTimeField(null=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=("workflow", "number", "is_test"), name="one_run"),
        )
        indexes = (
            models.Index(
                fields=("wake_at",), name="due", condition=models.Q(wake_at__isnull=False)
            ),
            models.Index(fields=("created_at",), name="newest"),
            models.Index(fields=("workflow", "created_at"), name="newest_of_workflow"),
            models.Index(fields=("status", "created_at"), name="by_status"),
            models.Index(fields=("trigger", "created_at"), name="by_trigger"),
        )

    def __str__(self) -> str:
        return f"Test {self.number}" if self.is_test else f"Run {self.number}"

    def get_absolute_url(self) -> str:
        return f"/runs/{self.id}/"
