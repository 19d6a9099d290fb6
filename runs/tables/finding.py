"""The rows that the Tables page is asked for."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import F, Q, QuerySet
from django.db.models.fields.json import KeyTransform

from blocks.language.dates import to_date
from blocks.language.numbers import to_number
from runs.models import Table, TableRow
from runs.tables.columns import Column, columns_of, searchable

COMPARISONS = {
    "is": "is",
    "contains": "contains",
    "not": "is not",
    "from": "is at least",
    "to": "is at most",
    "empty": "is empty",
}
LOOKUPS = {"is": "exact", "not": "exact", "from": "gte", "to": "lte", "contains": "icontains"}


@dataclass(frozen=True)
class Filter:
    column: Column
    comparison: str
    value: str

    def __str__(self) -> str:
        return f"{self.column.name} {COMPARISONS[self.comparison]} {self.value}".strip()

    @property
    def written(self) -> str:
        """As it stands in an address."""
        return f"{self.column.id}:{self.comparison}:{self.value}"

    def condition(self) -> Q:
        """Raises `ValueError` if the value is not of the column's type."""
        is_filled = Q(comparable__has_key=self.column.id)
        if self.comparison == "empty":
            return ~is_filled
        fits = Q(**{f"comparable__{self.column.id}__{LOOKUPS[self.comparison]}": self._value()})
        return ~is_filled | ~fits if self.comparison == "not" else fits

    def _value(self) -> float | str:
        if self.comparison != "contains" and self.column.type == "number":
            return float(to_number(self.value))
        if self.comparison != "contains" and self.column.type == "date":
            day = to_date(self.value).isoformat()
            return f"{day}z" if self.comparison == "to" else day  # Any time of that day.
        text = searchable(self.value)[:200]
        return (
            {"yes": "true", "no": "false"}.get(text, text)
            if self.column.type == "boolean"
            else text
        )


def filters_in(table: Table, written: list[str]) -> list[Filter]:
    columns = {column.id: column for column in columns_of(table)}
    parts = (text.split(":", 2) for text in written[:10] if text.count(":") >= 2)
    return [
        Filter(columns[column], comparison, value)
        for column, comparison, value in parts
        if column in columns and comparison in COMPARISONS
    ]


def matching(table: Table, filters: list[Filter], asked: Mapping[str, str]) -> QuerySet[TableRow]:
    """Newest first, unless `sort` names a column. Raises `ValueError`."""
    rows = table.rows.filter(*(it.condition() for it in filters))
    for word in searchable(asked.get("q", ""))[:200].split():
        rows = rows.filter(words__contains=word)
    sort = asked.get("sort", "")
    if sort.lstrip("-") not in (column.id for column in columns_of(table)):
        return rows.order_by("-id")
    cell = KeyTransform(sort.lstrip("-"), F("comparable"))
    return rows.order_by((cell.desc if sort[0] == "-" else cell.asc)(nulls_last=True), "id")
