from django.db import models

from accounts.workspaces import InWorkspace
from runs.models.run import Run


class Segment(InWorkspace):
    """A piece of a text that several journal rows begin with. See runs.engine.streams."""

    workspace_path = "run__workspace"

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="segments")
    stream = models.CharField(max_length=40)
    start = models.PositiveBigIntegerField()
    text = models.TextField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=("stream", "start"), name="one_segment"),)
