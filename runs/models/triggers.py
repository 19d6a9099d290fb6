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
        MISSED = "missed", "A scheduled run does not start"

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
