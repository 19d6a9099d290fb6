"""The API's routes for tables."""

from datetime import datetime
from typing import Any

from django.db.models import Count
from django.http import Http404, HttpRequest
from ninja import Field, Query, Router, Schema
from ninja.errors import HttpError

from accounts.access import KeyWith, caller_of
from accounts.columns import storable
from accounts.models import Role
from accounts.paging import Page
from blocks.fields import Names
from blocks.language.values import to_json
from runs.models import Table
from runs.tables.columns import TableError, columns_of, named_cells
from runs.tables.saving import Author, save_rows

router = Router(tags=["Tables"])


class ColumnOut(Schema):
    name: str
    type: str


class TableOut(Schema):
    name: str
    columns: list[ColumnOut]
    key: list[str]
    row_count: int
    modified_at: datetime


class NewRows(Schema):
    rows: list[dict[str, Any]]
    key: Names = Field([], description="A row that is known by these columns is updated.")


class SavedOut(Schema):
    added: int
    updated: int


@router.get("/tables", response=list[TableOut])
def list_tables(request: HttpRequest) -> list[TableOut]:
    return [
        TableOut(
            name=table.name,
            columns=[ColumnOut(name=it.name, type=it.type or "text") for it in columns_of(table)],
            key=[it.name for it in columns_of(table) if it.id in table.key],
            row_count=table.row_count,
            modified_at=table.modified_at,
        )
        for table in Table.objects.annotate(row_count=Count("rows")).order_by("name")
    ]


@router.get("/tables/{path:name}/rows", response=list[dict[str, Any]])
def list_rows(request: HttpRequest, name: str, page: Query[Page]) -> list[dict[str, Any]]:
    """Oldest first."""
    table = Table.objects.filter(name=storable(name)).first()
    if table is None:
        raise Http404
    columns, rows = columns_of(table), table.rows.order_by("id").values_list("cells", flat=True)
    return [named_cells(columns, cells) for cells in page.of(rows)]


@router.post("/tables/{path:name}/rows", response=SavedOut, auth=KeyWith(Role.BUILDER))
def post_rows(request: HttpRequest, name: str, body: NewRows) -> Any:
    """Save rows, all or none. The table is made if it is not there."""
    try:
        return save_rows(name, to_json(body.rows), body.key, Author(str(caller_of(request))))
    except (TableError, ValueError) as error:
        raise HttpError(422, str(error)) from None
