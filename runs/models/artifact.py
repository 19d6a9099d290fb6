from urllib.parse import quote

from django.db import models
from django.utils import timezone

from accounts.columns import JSONText
from accounts.workspaces import Owned
from blocks.context import File
from runs.models.run import Run

LISTED_TYPES = ("download", "upload")
STORED = models.Q(artifact_type="upload", run=None, schedule=None)  # On purpose, for every run.


class Artifact(Owned):
    """A file of a run (a download, a screenshot, a captured message), or an upload."""

    id = models.CharField(primary_key=True, max_length=40)
    run = models.ForeignKey(Run, null=True, on_delete=models.CASCADE, related_name="artifacts")
    schedule = models.ForeignKey(
        "Schedule", null=True, on_delete=models.CASCADE, related_name="uploads", db_index=False
    )
    path = models.TextField(default="")
    label = models.TextField(default="")
    artifact_type = models.CharField(max_length=12)
    filename = models.CharField(max_length=255)
    file_size = models.PositiveBigIntegerField()
    checksum = models.CharField(max_length=64)
    key = models.CharField(max_length=100, db_index=True)  # In storage. A retry shares it.
    details = JSONText(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ("created_at", "id")
        indexes = (
            models.Index(fields=("artifact_type", "created_at"), name="newest_files"),
            models.Index(fields=("created_at",), name="newest_of_any_type"),
            models.Index(
                fields=("schedule",), name="of_schedule", condition=models.Q(schedule__isnull=False)
            ),
        )

    def __str__(self) -> str:
        return self.filename

    def get_absolute_url(self) -> str:
        return f"/files/{self.id}/{quote(self.filename)}"

    def as_file(self, base_url: str) -> File:
        file: File = {
            "filename": self.filename,
            "file_size": self.file_size,
            "checksum": self.checksum,
            "url": base_url + self.get_absolute_url(),
            "artifact_id": self.id,
        }
        if given := self.details.get("given_name"):
            file["given_name"] = given
        return file
