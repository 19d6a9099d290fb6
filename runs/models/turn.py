from django.db import models

from accounts.workspaces import InWorkspace
from runs.models.run import Run


class Turn(InWorkspace):
    """One of the numbered places under a limit that all workers share.

    It is held only while its run is at work under that lease, so nothing has to give it back.
    """

    workspace_path = "run__workspace"

    name = models.CharField(max_length=300)
    number = models.PositiveIntegerField()
    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="turns")
    lease = models.PositiveIntegerField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=("name", "number"), name="one_turn"),)
