"""The page that shows what a table lacks."""

from typing import Any, get_args
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from accounts.access import user_of
from accounts.models import Role
from blocks.language.rules import key_of
from blocks.services import gaps
from runs.models import Table
from runs.tables.columns import Column, columns_of, text_of

MOST_NAMES = 500
MOST_UNPLACED = 100
MOST_HEADINGS = 60
USUAL_HEADINGS = 12
SAMPLE_ROWS = 50


class ViewForm(forms.Form):
    each = forms.ChoiceField(label="A row for each")
    per = forms.ChoiceField(label="In every period of")
    period = forms.ChoiceField(
        label="The period is a", choices=[(it, it) for it in get_args(gaps.Period)]
    )
    expected = forms.ChoiceField(label="Those expected", required=False)
    count = forms.IntegerField(
        label="Periods to show", min_value=1, max_value=MOST_HEADINGS, initial=USUAL_HEADINGS
    )

    def __init__(self, table: Table, sent: Any) -> None:
        columns = columns_of(table)
        lists = {
            f"{other.pk}:{column.id}": (other, column)
            for other in Table.objects.exclude(pk=table.pk).order_by("name")
            for column in columns_of(other)
        }
        super().__init__(
            sent or table.missing_view or _guess(table, columns, lists), label_suffix=""
        )
        self.lists, self.columns = lists, {column.id: column for column in columns}
        named = [(column.id, column.name) for column in columns]
        listed = [(key, f"{other.name}: {it.name}") for key, (other, it) in lists.items()]
        choices = {
            "each": named,
            "per": [("", "Choose a column"), *named],
            "expected": [("", "All that occur"), *listed],
        }
        for name, options in choices.items():
            self.fields[name].choices = options  # type: ignore[attr-defined]

    def expected_names(self) -> list[Any] | None:
        if not self.cleaned_data["expected"]:
            return None
        other, column = self.lists[self.cleaned_data["expected"]]
        rows = other.rows.order_by("id").values_list("cells", flat=True)
        return gaps.distinct(cells.get(column.id) for cells in rows)


def _guess(
    table: Table, columns: list[Column], lists: dict[str, tuple[Table, Column]]
) -> dict[str, Any] | None:
    """The first text by the first date, against the table that starts with the same column."""
    sample = list(table.rows.order_by("-id").values_list("cells", flat=True)[:SAMPLE_ROWS])
    texts = [it for it in columns if it.type == "text"]
    per = next((it for it in columns if it.type == "date"), None)
    per = per or next((it for it in texts if _is_mostly_dates(it, sample)), None)
    each = next((it for it in texts if it is not per), None)
    if not (each and per):
        return None
    fitting = [
        key
        for key, (other, it) in lists.items()
        if it.name == each.name and it.id == other.columns[0]["id"] and other.key in ([], [it.id])
    ]
    expected = fitting[0] if len(fitting) == 1 else ""
    return {
        "each": each.id,
        "per": per.id,
        "period": "month",
        "expected": expected,
        "count": USUAL_HEADINGS,
    }


def _is_mostly_dates(column: Column, sample: list[dict[str, Any]]) -> bool:
    """Dates that are written in several ways make a column of text."""
    values = [cells[column.id] for cells in sample if cells.get(column.id) is not None]
    crossing = gaps.cross(((column.name, it) for it in values), "day")
    return len(crossing.unplaced) * 2 < len(values)


def missing_page(request: HttpRequest, table_id: int) -> HttpResponse:
    table = get_object_or_404(Table, pk=table_id)
    form = ViewForm(table, request.POST or ("each" in request.GET and request.GET))
    if request.method == "POST" and form.is_valid() and user_of(request).may(Role.BUILDER):
        Table.objects.filter(pk=table.pk).update(missing_view=form.cleaned_data)
        messages.success(request, "Everyone now sees this view.")
        return redirect(request.path)
    context = {"table": table, "form": form} | (_grid(table, form) if form.is_valid() else {})
    return render(request, "runs/tables/missing.html", context)


def _grid(table: Table, form: ViewForm) -> dict[str, Any]:
    chosen = form.cleaned_data
    each, per, period = chosen["each"], chosen["per"], chosen["period"]
    rows = table.rows.order_by("id").values_list("id", "cells").iterator()
    pairs = {row_id: (cells.get(each), cells.get(per)) for row_id, cells in rows}
    crossing = gaps.cross(pairs.values(), period)
    row_ids = list(pairs)
    today = timezone.localdate()
    if period == "value":
        headings, running = sorted(crossing.values.values())[-chosen["count"] :], ""
    else:
        ended = gaps.last_full(today, period)
        last = min(max([ended, *crossing.days]), today)
        headings = gaps.periods_up_to(last, period, min([last, *crossing.days]), chosen["count"])
        running = gaps.period_of(today, period)
    listed = form.expected_names()
    expected = sorted(crossing.names.values(), key=key_of) if listed is None else listed
    known = set(map(key_of, expected))
    missing = crossing.gaps(expected, [it for it in headings if it != running])
    awaited = crossing.gaps(expected, [it for it in headings if it == running])
    lacking = {key_of(name) for name, _ in missing or awaited}
    lines = [
        {
            "name": text_of(name),
            "link": urlencode({"where": f"{each}:is:{text_of(name)}"}),
            "counts": [(crossing.count(name, it), it == running) for it in headings],
        }
        for name in sorted(expected, key=lambda name: key_of(name) not in lacking)[:MOST_NAMES]
    ]
    return {
        "each": form.columns[each],
        "per": form.columns[per],
        "headings": headings,
        "lines": lines,
        "missing": len(missing),
        "awaited": len(awaited),
        "expected": len(expected),
        "is_listed": listed is not None,
        "unexpected": [text_of(it) for key, it in crossing.names.items() if key not in known],
        "unplaced": len(crossing.unplaced),
        "columns": form.columns.values(),
        "unplaced_rows": _shown(table, [row_ids[it] for it in crossing.unplaced[:MOST_UNPLACED]]),
    }


def _shown(table: Table, row_ids: list[int]) -> list[tuple[int, list[str]]]:
    columns = columns_of(table)
    rows = table.rows.filter(id__in=row_ids).order_by("id").values_list("id", "cells")
    return [(row_id, [text_of(cells.get(it.id)) for it in columns]) for row_id, cells in rows]
