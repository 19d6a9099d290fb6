from django.conf import settings
from django.db import models
from django.utils import timezone

from accounts.columns import JSONText
from accounts.workspaces import InWorkspace
from runs.models.run import Run


class Viewing(InWorkspace):
    """Someone watches a run's browser, and may drive it. Without one, nothing is sent."""

    workspace_path = "run__workspace"
    run = models.OneToOneField(Run, primary_key=True, on_delete=models.CASCADE)
    watched_at = models.DateTimeField(default=timezone.now)
    driver = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.SET_NULL)
    driven_at = models.DateTimeField(default=timezone.now)  # When the driver's page last called.
    wish = JSONText(null=True)  # See blocks.line.ControlRequest.


class LiveMessage(InWorkspace):
    """On its way between a worker's browser and a page. It is deleted once it is of no use."""

    workspace_path = "viewing__run__workspace"
    viewing = models.ForeignKey(Viewing, on_delete=models.CASCADE, related_name="messages")
    topic = models.CharField(max_length=10)  # A `blocks.line.Topic`, or "gestures".
    created_at = models.DateTimeField(default=timezone.now)
    encrypted = models.TextField()
