"""Tables that outlive runs."""

from django.db import models
from django.urls import reverse
from django.utils import timezone

from accounts.columns import JSONText
from accounts.workspaces import InWorkspace, Named
from runs.models.run import Run


class Table(Named):
    columns = JSONText(default=list)  # See `runs.tables.columns.Column`.
    last_column = models.PositiveIntegerField(default=0)  # Their ids are never used twice.
    key = JSONText(default=list)  # The ids of the columns that each row's `key` is made from.
    missing_view = JSONText(default=dict)
    modified_at = models.DateTimeField(default=timezone.now)

    def get_absolute_url(self) -> str:
        return reverse("table", args=(self.pk,))


class TableRow(InWorkspace):
    workspace_path = "table__workspace"
    table = models.ForeignKey(Table, models.CASCADE, related_name="rows")
    cells = JSONText()  # By column id, so that renaming a column touches no row.
    typed = JSONText(default=list)  # The ids of the columns in which a person has typed.
    # The next three follow from `cells`. The database sorts, searches and finds by them.
    comparable = models.JSONField()
    words = models.TextField()
    key = models.CharField(max_length=32)
    origin = models.CharField(max_length=32, null=True)  # noqa: DJ001  See `Change._add_once`.
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    written_by = models.TextField()  # It outlasts the run.
    modified_at = models.DateTimeField()

    class Meta:
        indexes = (
            models.Index(fields=("table", "key"), name="row_by_key"),
            models.Index(
                fields=("origin",), name="row_by_origin", condition=models.Q(origin__isnull=False)
            ),
        )


class TableChange(InWorkspace):
    """Committed with a block's change to a table, so that a resumed run does not make it again."""

    workspace_path = "run__workspace"
    id = models.CharField(primary_key=True, max_length=40)
    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    result = JSONText()
