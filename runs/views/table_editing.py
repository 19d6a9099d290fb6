"""The pages that change one row of a table, or its columns."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import IntegrityError
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render

from accounts.access import needs
from accounts.audit import audit
from accounts.models import Role
from runs import storage
from runs.deletion import delete_uploads
from runs.models import Artifact, Table, TableRow
from runs.tables.columns import TYPES, Column, TableError, add_column, columns_of, text_of
from runs.tables.saving import Author, Change, changing, clean_name
from runs.views.values import readable

YES_OR_NO = (("", ""), ("true", "Yes"), ("false", "No"))


class RowForm(forms.Form):
    """It saves only what its user changed, so that a run's changes since then are kept."""

    def __init__(self, columns: list[Column], cells: dict[str, Any], *sent: Any) -> None:
        super().__init__(*sent)
        self.columns = columns
        for column in columns:
            value = cells.get(column.id)
            text = readable(value) if isinstance(value, list | dict) else text_of(value)
            self.fields[column.id] = _field(column, text)

    def changes(self) -> dict[Column, Any]:
        changed = [column for column in self.columns if column.id in self.changed_data]
        return {column: self.cleaned_data[column.id] for column in changed}


def _field(column: Column, text: str) -> forms.Field:
    shared: dict[str, Any] = {"label": column.name, "required": False}
    if column.type == "file":
        return forms.FileField(help_text=f"Now: {text}" if text else "", **shared)
    shared |= {"initial": text, "show_hidden_initial": True}
    if column.type == "boolean":
        return forms.ChoiceField(choices=YES_OR_NO, **shared)
    if column.type == "date" and len(text) in (0, 10):
        return forms.CharField(widget=forms.TextInput({"type": "date"}), **shared)
    return forms.CharField(widget=forms.Textarea({"rows": 3}) if "\n" in text else None, **shared)


@needs(Role.BUILDER)
def row_page(request: HttpRequest, table_id: int, row_id: int | None = None) -> HttpResponse:
    table = get_object_or_404(Table, pk=table_id)
    row = get_object_or_404(table.rows, pk=row_id) if row_id else None
    if row and "delete" in request.POST:
        with changing(table, Author(str(request.user))) as change:
            change.delete([row.pk])
        audit(request.user, "Deleted a row of the table", table.name)
        messages.success(request, "Deleted the row.")
        return redirect(table)
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    form = RowForm(columns_of(table), row.cells if row else {}, *sent)
    if form.is_valid():
        try:
            _save_row(table, row_id, form.changes(), Author(str(request.user)))
        except TableError as error:
            form.add_error(None, str(error).removeprefix("Row 1, "))
        else:
            messages.success(request, "Saved the row.")
            return redirect(table)
    return render(request, "runs/tables/row.html", {"table": table, "row": row, "form": form})


def _save_row(table: Table, row_id: int | None, changes: dict[Column, Any], by: Author) -> None:
    if not changes and not row_id:
        raise TableError("Fill in at least one column.")
    values, uploads = {}, []
    for column, value in changes.items():
        if column.type == "file":
            uploads.append(upload := storage.store_upload(value.file, value.name))
            value = upload.as_file("")
        elif column.type == "boolean" and value:
            value = value == "true"
        values[column.name] = value
    try:
        with changing(table, by) as change:
            row = (
                table.rows.filter(pk=row_id).first() if row_id else TableRow(table=table, cells={})
            )
            if row is None:
                raise TableError("This row has been deleted.")
            if values:
                change.edit(row, values)
    finally:
        delete_uploads(Artifact.objects.filter(pk__in=[upload.pk for upload in uploads]))


@needs(Role.BUILDER)
def columns_page(request: HttpRequest, table_id: int) -> HttpResponse:
    table = get_object_or_404(Table, pk=table_id)
    if "delete_table" in request.POST:
        with changing(table, Author(str(request.user))) as change:
            change.delete(list(table.rows.values_list("id", flat=True)))
            change.table.delete()
        audit(request.user, "Deleted the table", table.name)
        messages.success(request, f'Deleted "{table.name}".')
        return redirect("tables")
    problem = ""
    if request.method == "POST" and "name" in request.POST:
        try:
            with changing(table, Author(str(request.user))) as change:
                _change_columns(change, request.POST)
        except TableError as error:
            problem = str(error)
        except IntegrityError:
            problem = "Another table has that name."
        else:
            audit(request.user, "Changed the columns of the table", table.name)
            messages.success(request, "Saved the columns.")
            return redirect(request.path if request.POST.get("new_name") else table)
    context = {"table": table, "types": TYPES, "problem": problem}
    context["name"] = request.POST.get("name", table.name)
    context["columns"] = [_as_sent(column, request.POST) for column in columns_of(table)]
    return render(request, "runs/tables/columns.html", context)


def _as_sent(column: Column, sent: QueryDict) -> Column:
    name = " ".join(sent.get(f"{column.id}_name", "").split()) or column.name
    chosen = sent.get(f"{column.id}_type")
    if chosen is None:  # A run has added the column since the page was shown.
        return column
    if chosen in TYPES:
        return Column(column.id, name, chosen, is_chosen=True)
    return Column(column.id, name, column.type)


def _change_columns(change: Change, sent: QueryDict) -> None:
    table, before = change.table, change.columns
    Table.objects.filter(pk=table.pk).update(name=clean_name(sent.get("name", "")))
    change.columns = [_as_sent(it, sent) for it in before if f"{it.id}_remove" not in sent]
    kept = {(it.id, it.type) for it in change.columns}
    if any(it.type == "file" and (it.id, "text") in kept for it in before):
        raise TableError("A column of files cannot become text.", "Remove it instead.")
    key = sorted(it.id for it in change.columns if it.id in sent.getlist("key"))
    key_is_new, table.key = key != table.key, key
    if key_is_new or kept != {(it.id, it.type) for it in before}:
        change.rebuild()
    if (
        key
        and key_is_new
        and table.rows.values("key").annotate(n=Count("id")).filter(n__gt=1).exists()
    ):
        raise TableError("Those columns do not tell rows apart: some rows are alike in them.")
    if name := " ".join(sent.get("new_name", "").split()):
        new = add_column(table, change.columns, name)
        if (chosen := sent.get("new_type", "")) in TYPES:
            new.type, new.is_chosen = chosen, True
    if len({it.name for it in change.columns}) < len(change.columns):
        raise TableError("Two columns have the same name.")
