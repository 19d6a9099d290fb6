"""A workspace's files: the list, several at once as a ZIP, and those stored for every run."""

import os
import shutil
import stat
import tempfile
import zipfile

from django import forms
from django.contrib import messages
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from accounts.access import needs
from accounts.audit import audit
from accounts.columns import storable
from accounts.models import Role
from accounts.search import holds
from runs import storage
from runs.deletion import delete_uploads
from runs.models import Artifact, Run
from runs.models.artifact import STORED
from runs.views.downloads import as_download, chunks
from runs.views.history import Filters, run_named

MOST_IN_A_ZIP = 5000
LARGEST_ZIP = 2_000_000_000


class FileFilters(Filters):
    run = forms.CharField(widget=forms.HiddenInput, required=False)

    def matching(self) -> QuerySet[Artifact]:
        # Said this way round, one index gives them in order, with no sorting of them all.
        listed = Artifact.objects.exclude(artifact_type__in=("screenshot", "captured", "table"))
        files = self.in_period(listed.filter(schedule=None))
        for name, lookup in (("workflow", "run__workflow"), ("run", "run")):
            if chosen := self.chosen(name):
                files = files.filter(**{lookup: chosen})
        if text := self.chosen("q"):
            files = files.filter(holds("filename", text) | run_named(text, "run__"))
        files = files.select_related("run__workflow").order_by("-created_at")
        own = ("filename", "file_size", "created_at", "path", "key")
        return files.only(*own, "run__number", "run__is_test", "run__workflow__title")


def files_page(request: HttpRequest) -> HttpResponse:
    filters = FileFilters(request.GET)
    run = Run.objects.filter(pk=filters.chosen("run")).first() if filters.chosen("run") else None
    return render(request, "runs/files.html", filters.page_of(filters.matching()) | {"run": run})


def zipped(request: HttpRequest) -> HttpResponseBase:
    files = list(FileFilters(request.GET).matching()[: MOST_IN_A_ZIP + 1])
    if len(files) > MOST_IN_A_ZIP or sum(file.file_size for file in files) > LARGEST_ZIP:
        messages.error(request, "A ZIP holds at most 5,000 files and 2 GB. Narrow the filters.")
        return redirect(f"/files/?{request.GET.urlencode()}")
    archive = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    taken: set[str] = set()
    with zipfile.ZipFile(archive, "w") as packed:
        for file in reversed(files):
            saved_at = timezone.localtime(file.created_at).timetuple()[:6]
            entry = zipfile.ZipInfo(_entry_name(file, taken), saved_at)
            entry.external_attr = (stat.S_IFREG | 0o644) << 16
            with default_storage.open(file.key) as source, packed.open(entry, "w") as target:
                shutil.copyfileobj(source, target)
    archive.seek(0)
    return as_download(StreamingHttpResponse(chunks(archive), "application/zip"), "files.zip")


def _entry_name(file: Artifact, taken: set[str]) -> str:
    """Unpacking would keep only one of two entries that have the same name."""
    folder = "Stored files"
    if file.run:
        folder = f"{storage.safe_filename(file.run.workflow.title)}, {str(file.run).lower()}"
    stem, extension = os.path.splitext(file.filename)  # noqa: PTH122
    name, number = f"{folder}/{file.filename}", 1
    while name.casefold() in taken:
        number += 1
        name = f"{folder}/{stem} ({number}){extension}"
    taken.add(name.casefold())
    return name


@require_POST
@needs(Role.BUILDER)
def stored_files(request: HttpRequest) -> HttpResponse:
    """Stores a file for every run's `stored_file`, or deletes one."""
    upload = request.FILES.get("file")
    if upload and upload.file:
        stored = storage.store_upload(upload.file, upload.name or "file")
        audit(request.user, "Stored the file", stored.filename)
        messages.success(
            request, f"Stored. Workflows get it with stored_file({stored.filename!r})."
        )
    else:
        chosen = Artifact.objects.filter(STORED, pk=storable(request.POST.get("delete", "")))
        filename = get_object_or_404(chosen).filename
        delete_uploads(chosen)
        audit(request.user, "Deleted the file", filename)
        messages.success(request, f'Deleted "{filename}".')
    return redirect("files")
