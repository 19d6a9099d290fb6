"""What starts a workflow when nobody presses Run, and who hears how it went."""

from django.db import models
from django.utils import timezone

from accounts.columns import JSONText, new_id
from accounts.workspaces import InWorkspace
from builder.models import Workflow
from runs.models.run import Run


def new_schedule_id() -> str:
    return new_id("wfs")


class Schedule(InWorkspace):
    workspace_path = "workflow__workspace"

    class Overlap(models.TextChoices):
        SKIP = "skip", "Skip this time"
        QUEUE = "queue", "Start when it has ended"

    id = models.CharField(primary_key=True, max_length=40, default=new_schedule_id)
    workflow = models.ForeignKey(Workflow, on_delete=models.CASCADE, related_name="schedules")
    rule = JSONText()  # See runs.schedules.rules.
    encrypted = models.TextField()  # The inputs of its runs.
    overlap = models.CharField(max_length=5, choices=Overlap, default=Overlap.SKIP)
    owner = models.CharField(max_length=300)
    alerts_owner = models.BooleanField(default=True)
    next_due = models.DateTimeField(null=True, db_index=True)  # None while it is paused.
    created_at = models.DateTimeField(auto_now_add=True)
    modified_at = models.DateTimeField(auto_now=True)

    def get_absolute_url(self) -> str:
        return f"/schedules/{self.id}/"


class Firing(InWorkspace):
    """A due time that has been dealt with: by a run, or by a note that says why not."""

    workspace_path = "schedule__workflow__workspace"
    schedule = models.ForeignKey(Schedule, on_delete=models.CASCADE, related_name="firings")
    due_at = models.DateTimeField()
    run = models.OneToOneField(Run, null=True, on_delete=models.CASCADE, related_name="firing")
    note = models.TextField(default="")

    class Meta:
        constraints = (models.UniqueConstraint(fields=("schedule", "due_at"), name="one_firing"),)


def new_trigger_id() -> str:
    return new_id("wft")


class PolledTrigger(InWorkspace):
    """Looks for new files, emails or rows, and starts a run for each."""

    workspace_path = "workflow__workspace"
    id = models.CharField(primary_key=True, max_length=40, default=new_trigger_id)
    workflow = models.ForeignKey(Workflow, on_delete=models.CASCADE, related_name="triggers")
    type = models.CharField(max_length=100)
    fields = JSONText(default=dict)  # Those of its type.
    parameter = models.TextField()  # The one that an item fills.
    every_seconds = models.PositiveIntegerField(default=60)
    owner = models.CharField(max_length=300)
    encrypted = models.TextField(default="")  # Its cursor.
    # When it is next polled, or the lease's end while it is. None while it is paused.
    wake_at = models.DateTimeField(null=True, db_index=True)
    lease = models.PositiveBigIntegerField(default=0)  # Grows with each claim and edit.
    failures = models.PositiveIntegerField(default=0)  # In a row.
    error = models.TextField(default="")
    # From an edit until it has looked through all that is there. See runs.triggers.edits.
    is_edited = models.BooleanField(default=False)
    has_recognised = models.BooleanField(default=False)  # Any item, in that look.
    polled_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def get_absolute_url(self) -> str:
        return f"/triggers/{self.id}/"


class TriggerItem(InWorkspace):
    """An item that has been dealt with. It is committed with its run, and outlasts it."""

    workspace_path = "trigger__workflow__workspace"
    trigger = models.ForeignKey(PolledTrigger, on_delete=models.CASCADE, related_name="items")
    digest = models.CharField(max_length=64)  # Of its id.
    title = models.TextField(default="")  # Empty for what was left without a run.
    is_waiting = models.BooleanField(default=False)  # For a person to start it or leave it.
    run = models.OneToOneField(Run, null=True, on_delete=models.SET_NULL, related_name="arrival")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("trigger", "digest"), name="one_arrival"),)
        indexes = (
            models.Index(
                fields=("trigger",), condition=models.Q(is_waiting=True), name="waiting_items"
            ),
        )


class TriggerEndpoint(InWorkspace):
    """A secret address that starts a workflow. The secret is derived from this row's id."""

    workspace_path = "workflow__workspace"

    class Kind(models.TextChoices):
        WEBHOOK = "webhook"
        FORM = "form"

    id = models.CharField(primary_key=True, max_length=40)
    workflow = models.ForeignKey(Workflow, on_delete=models.CASCADE, related_name="addresses")
    kind = models.CharField(max_length=7, choices=Kind)
    credentials = JSONText(default=dict)  # By parameter, since whoever uses it may not choose.

    class Meta:
        db_table = "runs_address"
        constraints = (models.UniqueConstraint(fields=("workflow", "kind"), name="one_address"),)


class Alert(InWorkspace):
    workspace_path = "workflow__workspace"

    class Event(models.TextChoices):
        FAILED = "failed", "A run fails"
        PASSED_OVER = "passed_over", "A run passes over failed items"
        WAITING = "waiting", "A run waits for a person"
        MISSED = "missed", "A schedule or trigger does not start a run"

    workflow = models.ForeignKey(Workflow, on_delete=models.CASCADE, related_name="alerts")
    encrypted = models.TextField()  # An email address, or a chat webhook's, which is a secret.
    events = JSONText()


class Delivery(InWorkspace):
    """A message that is on its way out. It is saved with what caused it, so no crash loses it."""

    workspace_path = "workflow__workspace"
    id = models.CharField(primary_key=True, max_length=40)
    kind = models.CharField(max_length=7)  # email, chat or webhook.
    workflow = models.ForeignKey(Workflow, on_delete=models.CASCADE, related_name="deliveries")
    run = models.ForeignKey(Run, null=True, on_delete=models.CASCADE, related_name="deliveries")
    summary = models.TextField()
    encrypted = models.TextField()
    attempts = models.PositiveSmallIntegerField(default=0)
    next_at = models.DateTimeField(null=True, db_index=True)  # None once sent or given up.
    error = models.TextField(default="")
    created_at = models.DateTimeField(default=timezone.now)
