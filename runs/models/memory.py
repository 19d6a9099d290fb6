"""What a workflow keeps from one run to the next."""

import hashlib

from django.db import models

from accounts.columns import storable
from accounts.workspaces import InWorkspace
from builder.models import Workflow
from runs.models.run import Run


def short_key(name: str) -> str:
    """`name`, or its hash if an index could not hold it."""
    if len(name) <= 200 and name == storable(name):
        return name
    return hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()


class Memory(InWorkspace):
    workspace_path = "workflow__workspace"
    workflow = models.ForeignKey(Workflow, on_delete=models.CASCADE, related_name="memories")
    topic = models.CharField(max_length=30)
    key = models.CharField(max_length=200)
    encrypted = models.TextField()
    modified_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=("workflow", "topic", "key"), name="one_memory"),
        )

    def __str__(self) -> str:
        return f"{self.topic}: {self.key}"


class SeenItem(InWorkspace):
    """A loop item under `skip_seen`."""

    workspace_path = "workflow__workspace"

    class State(models.TextChoices):
        CLAIMED = "claimed"
        FINISHED = "finished"  # Its blocks have run, and it is done if the run completes.
        DONE = "done"

    workflow = models.ForeignKey(Workflow, on_delete=models.CASCADE, related_name="seen_items")
    label = models.CharField(max_length=200)  # The loop's.
    name = models.CharField(max_length=200)
    run = models.ForeignKey(Run, null=True, on_delete=models.SET_NULL, related_name="seen_items")
    state = models.CharField(max_length=10, choices=State)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=("workflow", "label", "name"), name="one_seen_item"),
        )

    def __str__(self) -> str:
        return self.name
