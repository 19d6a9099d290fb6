"""The Tables page: the list, a table's rows, and their import and export."""

import asyncio
from typing import Any

from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import needs
from accounts.audit import audit
from accounts.models import Role
from blocks.errors import BlockError
from blocks.rows import Row
from blocks.services.documents.base import MAX_FILE, MB, Options
from runs.models import Table
from runs.tables import finding
from runs.tables.columns import TableError, columns_of, named_cells
from runs.tables.saving import Author, save_rows, table_named
from runs.views.downloads import spreadsheet
from runs.views.values import Shown, is_file, is_table, readable, show

ROWS_ON_A_PAGE = 50
MOST_IN_A_CELL = 200


def tables_page(request: HttpRequest) -> HttpResponse:
    tables = Table.objects.annotate(row_count=Count("rows")).order_by("name")
    return render(request, "runs/tables/list.html", {"tables": tables})


@require_POST
@needs(Role.BUILDER)
def new_table(request: HttpRequest) -> HttpResponse:
    name, upload = request.POST.get("name", ""), request.FILES.get("file")
    try:
        if table_named(name):
            raise TableError(f'There is a table "{name}" already.')
        _save(request, name, _rows_in(request, upload) if upload else [], [])
    except BlockError as error:
        messages.error(request, str(error))
        return redirect("tables")
    table = table_named(name)
    assert table is not None
    audit(request.user, "Made the table", table.name)
    return redirect(table) if table.columns else redirect("table_columns", table.pk)


def table_page(request: HttpRequest, table_id: int) -> HttpResponse:
    table = get_object_or_404(Table, pk=table_id)
    if "column" in request.GET:
        return redirect(f"{request.path}?{_with_new_filter(request)}")
    filters, columns = finding.filters_in(table, request.GET.getlist("where")), columns_of(table)
    try:
        rows, problem = finding.matching(table, filters, request.GET.dict()), ""
    except ValueError as error:
        rows, problem = table.rows.none().order_by("id"), getattr(error, "doubt", str(error))
    page = Paginator(rows.values_list("id", flat=True), ROWS_ON_A_PAGE).get_page(
        request.GET.get("page")
    )
    ids = list(page)  # Sorting moves only ids, so a far page is as quick as the first.
    shown = table.rows.in_bulk(ids)
    context = {
        "table": table,
        "columns": columns,
        "page": page,
        "rows": [
            (shown[pk], [(it, _cell(shown[pk].cells.get(it.id))) for it in columns])
            for pk in ids
            if pk in shown
        ],
        "filters": [(it, [o.written for o in filters if o is not it]) for it in filters],
        "comparisons": finding.COMPARISONS,
        "sort": request.GET.get("sort", ""),
        "problem": problem,
    }
    return render(request, "runs/tables/rows.html", context)


def _with_new_filter(request: HttpRequest) -> str:
    asked = request.GET.copy()
    column, comparison, value = (asked.get(name, "") for name in ("column", "comparison", "value"))
    for name in ("column", "comparison", "value", "page"):
        asked.pop(name, None)
    if value or comparison == "empty":
        asked.appendlist("where", f"{column}:{comparison}:{value}")
    return asked.urlencode()


def _cell(value: Any) -> Shown:
    if is_file(value):
        return show(value)
    text = readable(value)
    return show(text if len(text) <= MOST_IN_A_CELL else f"{text[:MOST_IN_A_CELL]}…")


def export(request: HttpRequest, table_id: int, kind: str) -> HttpResponseBase:
    """The rows that the page's search and filters find."""
    table = get_object_or_404(Table, pk=table_id)
    filters, columns = finding.filters_in(table, request.GET.getlist("where")), columns_of(table)
    try:
        found = finding.matching(table, filters, request.GET.dict())
        found = found if request.GET.get("sort") else found.order_by("id")
        rows = [named_cells(columns, cells) for cells in found.values_list("cells", flat=True)]
        return spreadsheet(rows, table.name, kind, {it.name: it.type for it in columns})
    except (ValueError, BlockError) as error:
        messages.error(request, str(error))
        return redirect(table)


@require_POST
@needs(Role.BUILDER)
def import_rows(request: HttpRequest, table_id: int) -> HttpResponse:
    table = get_object_or_404(Table, pk=table_id)
    columns = columns_of(table)
    key = [column.name for column in columns if column.id in table.key]
    try:
        rows = _rows_in(request, request.FILES.get("file"))
        # An export has only a file's name, which must not take the file's place.
        files = {column.name for column in columns if column.type == "file"}
        rows = [{name: it for name, it in row.items() if name not in files} for row in rows]
        _save(request, table.name, rows, key)
        audit(request.user, "Imported rows into the table", table.name)
    except BlockError as error:
        messages.error(request, f"Nothing was imported. {error}")
    return redirect(table)


def _save(request: HttpRequest, name: str, rows: list[Row], key: list[str]) -> None:
    saved = save_rows(name, rows, key, Author(str(request.user)))
    if rows:
        messages.success(request, f"{saved['added']:,} added, {saved['updated']:,} updated.")


def _rows_in(request: HttpRequest, upload: "UploadedFile[bytes] | None") -> list[Row]:
    from blocks.services.documents.subprocess_reader import read_content

    if not upload or (upload.size or 0) > MAX_FILE:
        raise TableError(f"Choose a CSV or Excel file of at most {MAX_FILE // MB} MB.")
    document = asyncio.run(read_content(upload.read(), upload.name or "", Options()))
    if not is_table(document.content):
        raise TableError(f'"{upload.name}" holds no rows.', "Choose a CSV or Excel file.")
    for note in document.notes:
        messages.warning(request, note)
    rows: list[Row] = document.content
    return rows
