"""Shows a file in the page: a picture, a PDF, a text, or every line of a table."""

import asyncio
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.columns import storable
from blocks.errors import BlockError
from runs import storage
from runs.models import Artifact
from runs.views.downloads import as_download
from runs.views.values import MOST_COLUMNS, show

LARGEST_PREVIEW = 5_000_000
MOST_LINES = 200
TABLES = ("csv", "tsv", "xlsx", "xlsm", "xlsb", "xls", "ods")
TEXTS = ("txt", "json", "xml", "html", "htm", "svg", "md", "log", "yaml", "eml")
PICTURES = {"png": "png", "jpg": "jpeg", "jpeg": "jpeg", "gif": "gif", "webp": "webp"}


def preview(request: HttpRequest, artifact_id: str) -> HttpResponse:
    file = get_object_or_404(Artifact, pk=storable(artifact_id))
    extension = file.filename.rpartition(".")[2].lower()
    is_picture = extension in PICTURES or extension == "pdf"
    if "picture" in request.GET and is_picture:
        return _picture(file, extension)
    context: dict[str, Any] = {"file": file, "is_picture": is_picture}
    try:
        if extension in TABLES and file.file_size <= LARGEST_PREVIEW:
            context |= _table(file, request.GET.get("sheet"))
        elif extension in TEXTS and file.file_size <= LARGEST_PREVIEW:
            from blocks.services.documents import reader

            context["shown"] = show(reader.decoded(_content(file))[0])
    except BlockError as error:
        context["problem"] = str(error)
    return render(request, "runs/preview.html", context)


def _content(file: Artifact) -> bytes:
    try:
        return storage.read(file.key)
    except FileNotFoundError:
        raise Http404 from None


def _picture(file: Artifact, extension: str) -> HttpResponse:
    """Its type comes from a short list, so whatever it really holds, it never runs as a page."""
    if extension != "pdf":
        response = HttpResponse(_content(file), f"image/{PICTURES[extension]}")
        as_download(response, file.filename, inline=True)
        return response
    # Browsers show no PDF under a sandbox policy. Their viewer has an origin of its own.
    policy = {"Content-Security-Policy": "script-src 'none'; frame-ancestors 'self'"}
    return HttpResponse(_content(file), "application/pdf", headers=policy)


def _table(file: Artifact, sheet: str | None) -> dict[str, Any]:
    """As a spreadsheet shows it: no line is taken for a title, a header or a total."""
    from xlsxwriter.utility import xl_col_to_name

    from blocks.services.documents.base import Options
    from blocks.services.documents.subprocess_reader import read_content

    options = Options(header_row=0, keep_all_rows=True, sheet=sheet or None)
    document = asyncio.run(read_content(_content(file), file.filename, options))
    shown = show(document.content, MOST_LINES)
    shown.columns = list(map(xl_col_to_name, range(len(shown.columns))))
    is_wider = shown.kind == "table" and len(document.content[0]) > MOST_COLUMNS
    has_sheets = bool(sheet) or any("sheet" in note for note in document.notes)
    return {
        "shown": shown,
        "about": document.summary,
        "is_wider": is_wider,
        "has_sheets": has_sheets,
    }
