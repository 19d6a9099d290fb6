from django.db import models

from accounts.workspaces import InWorkspace
from runs.models.run import Run, Timed

ITEM = "item"
"""The `block_type` of a row that stands for a loop's item or a parallel branch."""


class BlockRun(Timed, InWorkspace):
    """A row of a run's journal. Its JSON columns are packed: see runs.storage."""

    workspace_path = "run__workspace"
    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="blocks", db_index=False)
    path = models.TextField()  # Like each_invoice[3]/pdf.
    parent = models.TextField()  # The path of the row around it; empty at the top.
    position = models.PositiveIntegerField()  # In its list, or among the loop's items.
    label = models.TextField()
    block_type = models.TextField()
    attempt = models.PositiveIntegerField(default=1)
    summary = models.TextField(default="")
    item_count = models.PositiveIntegerField(null=True)
    input = models.TextField(default="")
    output = models.TextField(default="")
    value = models.TextField(default="")  # Empty where it is the output.
    log = models.TextField(default="")
    model_calls = models.PositiveIntegerField(default=0)
    tokens = models.PositiveBigIntegerField(default=0)

    warnings = models.TextField(default="")
    footprint = models.CharField(max_length=10, default="")  # See blocks.context.Footprint.
    checkpoint = models.TextField(default="")  # See Context.save_checkpoint.
    effect = models.TextField(default="")  # Set while something outside may or may not be done.
    memo = models.TextField(null=True)  # noqa: DJ001 (what the block decided)
    progress = models.TextField(default="")  # How far the engine has got with it.
    ending = models.TextField(default="")  # What it left in scope, and how it was left.

    class Meta:
        constraints = (models.UniqueConstraint(fields=("run", "path"), name="one_row_per_path"),)
        indexes = (models.Index(fields=("run", "parent", "position"), name="children"),)

    def __str__(self) -> str:
        return self.path
