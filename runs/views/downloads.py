"""Hands out stored files."""

import asyncio
import json
import mimetypes
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from typing import IO, Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header

from accounts.api_keys import enter_by_key
from accounts.columns import storable
from blocks.errors import BlockError
from blocks.language.rules import is_empty
from blocks.services.documents.writer import DateCell, Grid, as_csv, as_xlsx, grid_of
from blocks.workflows.registry import name_of
from blocks.workflows.tree import all_blocks
from runs.models import Artifact, BlockRun
from runs.storage import safe_filename
from runs.tables.columns import type_of
from runs.views.approval_data import files_within
from runs.views.inbox import linked_request
from runs.views.run import main_value, rows_of_loop
from runs.views.values import is_table, readable

MAY_BE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
CHUNK = 1 << 20
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@login_not_required
def artifact(request: HttpRequest, artifact_id: str, filename: str) -> HttpResponseBase:
    """For whoever is signed in or has an API key."""
    if not enter_by_key(request) and not request.user.is_authenticated:
        if "text/html" in request.headers.get("Accept", ""):
            return redirect_to_login(request.get_full_path())
        return HttpResponse("Sign in, or send an API key.", "text/plain", status=403)
    return file_response(get_object_or_404(Artifact, pk=storable(artifact_id)))


@login_not_required
def file_by_link(request: HttpRequest, token: str, artifact_id: str) -> HttpResponseBase:
    """An approval's link opens the files of that approval, and no others."""
    waiting, _ = linked_request(token)
    shown = [*waiting.form.get("files", []), *files_within(waiting.info)]
    if artifact_id not in [file["artifact_id"] for file in shown]:
        raise Http404
    return file_response(get_object_or_404(Artifact, pk=artifact_id))


def file_response(artifact: Artifact) -> HttpResponseBase:
    try:
        file = default_storage.open(artifact.key)
    except FileNotFoundError:
        raise Http404 from None
    kind = mimetypes.guess_type(artifact.filename)[0] or "application/octet-stream"
    response = StreamingHttpResponse(chunks(file), content_type=kind)
    response["Content-Length"] = artifact.file_size
    response["Cache-Control"] = "private, max-age=86400"
    is_picture = artifact.artifact_type == "screenshot" and kind in ("image/jpeg", "image/png")
    return as_download(response, artifact.filename, inline=is_picture)


def as_download(response: HttpResponseBase, name: str, inline: bool = False) -> HttpResponseBase:
    response["Content-Disposition"] = content_disposition_header(not inline, name) or ""
    # A file from some website must never run as a page of ours.
    response["Content-Security-Policy"] = "sandbox; default-src 'none'; style-src 'unsafe-inline'"
    return response


async def chunks(file: IO[bytes]) -> AsyncIterator[bytes]:
    with file:
        while chunk := await asyncio.to_thread(file.read, CHUNK):
            yield chunk


def output(request: HttpRequest, run_id: str, kind: str) -> HttpResponseBase:
    """All of a block's value, as JSON or CSV."""
    row = get_object_or_404(BlockRun, run_id=run_id, path=storable(request.GET.get("at", "")))
    value = main_value(row)
    if kind == "json":
        response = HttpResponse(json.dumps(value, indent=2), "application/json")
    elif is_table(value):
        response = HttpResponse(as_csv(grid_of(value, [])[0], ","), "text/csv")
    else:
        raise Http404
    return as_download(response, f"{row.label}.{kind}")


def loop_rows(request: HttpRequest, run_id: str) -> HttpResponseBase:
    """Each item of a loop, with its result and how it ended."""
    row = get_object_or_404(BlockRun, run_id=run_id, path=storable(request.GET.get("at", "")))
    rows = rows_of_loop(row)
    if not rows:
        raise Http404
    titles = {data["label"]: name_of(data) for _, data in all_blocks(row.run.version.document)}
    name = f"{row.run.workflow.title[:80]} - {titles.get(row.label, row.label)[:80]}"
    types = {column: _shared_type([it[column] for it in rows]) for column in rows[0]}
    try:
        return spreadsheet(rows, name, "xlsx", types)
    except BlockError:  # It is too large for Excel.
        return spreadsheet(rows, name, "csv", types)


def _shared_type(values: list[Any]) -> str:
    """One 007 among 8 and 9 shows that they are all text."""
    types = {type_of(value) for value in values if not is_empty(value)}
    if any(isinstance(it, str) and MAY_BE_THOUSANDS.fullmatch(it) for it in values):
        return "text"
    return types.pop() if len(types) == 1 else "text"


def spreadsheet(
    rows: list[dict[str, Any]], name: str, kind: str, types: dict[str, str]
) -> HttpResponseBase:
    """`types` has each column's. A file stands in it by its name. Raises `BlockError`."""
    grid: Grid = [list(types)]
    for row in rows:
        grid.append([_cell(row[it], types[it] if kind == "xlsx" else "") for it in types])
    if kind == "csv":
        response = HttpResponse(as_csv(grid, ","), "text/csv")
    else:
        response = HttpResponse(as_xlsx({name: (grid, True)}), XLSX)
    return as_download(response, safe_filename(f"{name}.{kind}"))


def _cell(value: Any, column_type: str) -> Any:
    if isinstance(value, dict | list):
        return readable(value)
    if not isinstance(value, str) or is_empty(value):
        return value
    if column_type == "date":
        with suppress(ValueError):
            moment = datetime.fromisoformat(value)
            if moment.year > 1900 and not moment.tzinfo:  # Excel has neither those years nor zones.
                return DateCell(moment, has_time=":" in value)
    return Decimal(value) if column_type == "number" else value
