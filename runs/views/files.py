"""The files of all runs: a list, previews, and several at once as a ZIP."""

import shutil
import tempfile
import zipfile
from typing import Any

from django import forms
from django.contrib import messages
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.columns import storable
from blocks.errors import BlockError
from runs import storage
from runs.models import Artifact
from runs.views.downloads import as_download, chunks
from runs.views.history import Filters
from runs.views.values import show

MOST_IN_A_ZIP = 5000
LARGEST_ZIP = 2_000_000_000
LARGEST_PREVIEW = 5_000_000
TABLES = ("csv", "tsv")
TEXTS = ("txt", "json", "xml", "html", "htm", "svg", "md", "log", "yaml", "eml")
PICTURES = {"png": "png", "jpg": "jpeg", "jpeg": "jpeg", "gif": "gif", "webp": "webp"}


class FileFilters(Filters):
    run = forms.CharField(widget=forms.HiddenInput, required=False)

    def matching(self) -> QuerySet[Artifact]:
        files = self.in_period(Artifact.objects.filter(artifact_type="download"))
        lookups = {"q": "filename__icontains", "workflow": "run__workflow", "run": "run"}
        wanted = {
            lookup: self.chosen(name) for name, lookup in lookups.items() if self.chosen(name)
        }
        files = files.filter(**wanted).select_related("run__workflow").order_by("-created_at")
        own = ("filename", "file_size", "created_at", "path", "key")
        return files.only(*own, "run__number", "run__workflow__title")


def files_page(request: HttpRequest) -> HttpResponse:
    filters = FileFilters(request.GET)
    return render(request, "runs/files.html", filters.page_of(filters.matching()))


def zipped(request: HttpRequest) -> HttpResponseBase:
    files = list(FileFilters(request.GET).matching()[: MOST_IN_A_ZIP + 1])
    if len(files) > MOST_IN_A_ZIP or sum(file.file_size for file in files) > LARGEST_ZIP:
        messages.error(request, "A ZIP holds at most 5,000 files and 2 GB. Narrow the filters.")
        return redirect(f"/files/?{request.GET.urlencode()}")
    archive = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(archive, "w") as packed:
        for file in files:
            assert file.run is not None
            folder = f"{storage.safe_filename(file.run.workflow.title)}, run {file.run.number}"
            name = f"{folder}/{file.filename}"
            with default_storage.open(file.key) as source, packed.open(name, "w") as target:
                shutil.copyfileobj(source, target)
    archive.seek(0)
    return as_download(StreamingHttpResponse(chunks(archive), "application/zip"), "files.zip")


def preview(request: HttpRequest, artifact_id: str) -> HttpResponse:
    file = get_object_or_404(Artifact, pk=storable(artifact_id))
    extension = file.filename.rpartition(".")[2].lower()
    is_picture = extension in PICTURES or extension == "pdf"
    if "picture" in request.GET and is_picture:
        return _picture(file, extension)
    context: dict[str, Any] = {"file": file, "is_picture": is_picture}
    if extension in (*TABLES, *TEXTS) and file.file_size <= LARGEST_PREVIEW:
        try:
            context["shown"] = show(_contents(file, extension), most_rows=100)
        except BlockError as error:
            context["problem"] = str(error)
    return render(request, "runs/preview.html", context)


def _picture(file: Artifact, extension: str) -> HttpResponse:
    """Its type comes from a short list, so whatever it really holds, it never runs as a page."""
    try:
        content = storage.read(file.key)
    except FileNotFoundError:
        raise Http404 from None
    if extension != "pdf":
        response = HttpResponse(content, f"image/{PICTURES[extension]}")
        as_download(response, file.filename, inline=True)
        return response
    # Browsers show no PDF under a sandbox policy. Their viewer has an origin of its own.
    policy = {"Content-Security-Policy": "script-src 'none'; frame-ancestors 'self'"}
    return HttpResponse(content, "application/pdf", headers=policy)


def _contents(file: Artifact, extension: str) -> Any:
    from blocks.services.documents import delimited, reader
    from blocks.services.documents.base import Options

    text, encoding = reader.decoded(storage.read(file.key))
    return delimited.read(text, encoding, Options()).content if extension in TABLES else text
