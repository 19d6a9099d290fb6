"""Changes a table. Each change holds the table's lock, so two at once never double a row."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any, TypeVar

from django.db import transaction
from django.utils import timezone

from accounts.columns import storable
from blocks.errors import did_you_mean
from blocks.language.rules import folded, is_empty, key_of
from blocks.language.values import dumps
from blocks.rows import Choose, Row, Saved
from runs.models import Table, TableRow
from runs.tables.cell_files import by_content, release_files, with_own_files
from runs.tables.columns import (
    Column,
    TableError,
    add_column,
    columns_of,
    named_cells,
    searchable,
    text_of,
    type_of,
)

BATCH = 500
DERIVED = ("cells", "comparable", "words", "key")
Cells = dict[str, Any]
T = TypeVar("T")


@dataclass(frozen=True)
class Author:
    name: str
    run_id: str | None = None
    block: str | None = None  # The same for a block in a run and in that run's retries.


def clean_name(name: str) -> str:
    name = " ".join(storable(name).split())
    if not 0 < len(name) <= 200:
        raise TableError("A table's name has 1 to 200 characters.")
    return name


def table_named(name: str) -> Table | None:
    return Table.objects.filter(name=clean_name(name)).first()


@transaction.atomic
def save_rows(name: str, rows: list[Row], key: list[str], author: Author) -> Saved:
    """The table is made if it is not there. Raises `TableError`."""
    table, _ = Table.objects.get_or_create(name=clean_name(name))
    with changing(table, author) as change:
        return change.save(rows, key)


@contextmanager
def changing(table: Table, author: Author) -> Iterator["Change"]:
    with transaction.atomic():
        locked = Table.objects.select_for_update(no_key=True).filter(pk=table.pk).first()
        if locked is None:
            raise TableError("The table has been deleted.")
        change = Change(locked, author)
        yield change
        columns = [asdict(column) for column in change.columns]
        Table.objects.filter(pk=table.pk).update(
            columns=columns, key=locked.key, last_column=locked.last_column, modified_at=change.now
        )


def batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


def _digest(parts: Any) -> str:
    return hashlib.sha256(dumps(parts).encode()).hexdigest()[:32]


def key_from(cells: Cells, key: list[str]) -> str:
    values = (cells.get(column) for column in key)
    return (
        _digest([key_of(text_of(it) if isinstance(it, dict) else it) for it in values])
        if key
        else ""
    )


class Change:
    def __init__(self, table: Table, author: Author) -> None:
        self.table, self.author, self.now = table, author, timezone.now()
        self.columns = columns_of(table)

    def save(self, rows: list[Row], key: list[str]) -> Saved:
        self._require_keys(rows, key)
        given = self.as_cells(rows)
        if not key:
            return self._add_once(given)
        ids = {self._column(name).id for name in key} if rows else set()
        column_named = cache(self._column)
        unknown = [{column_named(name).id for name in row if row[name] is None} for row in rows]
        return self._save_by_key(given, unknown, sorted(ids))

    def edit(self, row: TableRow, values: Row) -> None:
        """A person's change to one row, which may be new."""
        (cells,) = self.as_cells([values])
        changed = [column for column, it in cells.items() if it != row.cells.get(column)]
        self._write(row, cells)
        row.typed = [*row.typed, *changed]
        twins = self.table.rows.filter(key=row.key).exclude(pk=row.pk)
        if set(cells) & set(self.table.key) and twins.exists():
            names = " and ".join(it.name for it in self.columns if it.id in self.table.key)
            raise TableError(f"Another row has the same {names}.")
        row.save()

    def delete_chosen(self, choose: Choose) -> int:
        stored = list(self.table.rows.order_by("id").values_list("id", "cells"))
        rows = [named_cells(self.columns, cells) for _, cells in stored]
        chosen = set(map(id, choose(rows)))
        ids = [pk for (pk, _), row in zip(stored, rows, strict=True) if id(row) in chosen]
        self.delete(ids)
        return len(ids)

    def delete(self, ids: Sequence[int]) -> None:
        for batch in batches(ids):
            rows = self.table.rows.filter(pk__in=batch)
            release_files(rows.values_list("cells", flat=True))
            rows.delete()

    def rebuild(self) -> None:
        """After a change to the columns or the key."""
        for batch in batches(list(self.table.rows.order_by("id").values_list("id", flat=True))):
            rows = list(self.table.rows.filter(pk__in=batch))
            for row in rows:
                old, row.cells = row.cells, {}
                for column in self.columns:
                    row.cells[column.id] = _stored(column, old.pop(column.id, None), "A row")
                release_files(old.values())
                self._derive(row)
            self._update(rows, DERIVED)

    def as_cells(self, rows: list[Row]) -> list[Cells]:
        """By column id. Columns are added, and their types follow the values."""
        column_named = cache(self._column)
        before = {column.id: column.type for column in self.columns}
        given = []
        for number, row in enumerate(rows, 1):
            cells = {}
            for name, value in row.items():
                column = column_named(name)
                if column.id in cells:
                    raise TableError(f'Row {number} has the column "{column.name}" twice.')
                cell = cells[column.id] = _stored(column, value, f"Row {number}")
                if cell is not None and not column.is_chosen and column.type != "text":
                    column.type = type_of(cell) if column.type in ("", type_of(cell)) else "text"
            given.append(cells)
        if any(before.get(it.id) == "number" and it.type == "text" for it in self.columns):
            self.rebuild()
        return given

    def _column(self, name: str) -> Column:
        """In any case, as in a spreadsheet. It is added if there is none."""
        alike = [it for it in self.columns if folded(it.name) == folded(name)]
        exact = [it for it in alike if it.name == name]
        return next(iter(exact or alike), None) or add_column(self.table, self.columns, name)

    def _require_keys(self, rows: list[Row], key: list[str]) -> None:
        for number, row in enumerate(rows, 1):
            for name in key:
                if is_empty(row.get(name)):
                    hint = "" if name in row else did_you_mean(name, row)
                    raise TableError(f'Row {number} has no "{name}", which tells rows apart.', hint)

    def _add_once(self, given: list[Cells]) -> Saved:
        """With no key, a retry still does not add again what the same block added before."""
        origins: list[str | None] = [None] * len(given)
        there: set[str | None] = set()
        if self.author.block:
            seen: Counter[str] = Counter()
            for at, cells in enumerate(given):
                content = _digest(by_content({c: it for c, it in cells.items() if it is not None}))
                seen[content] += 1
                origins[at] = _digest([self.author.block, self.table.pk, content, seen[content]])
            for batch in batches(origins):
                there |= set(
                    TableRow.objects.filter(origin__in=batch).values_list("origin", flat=True)
                )
        new = []
        for origin, cells in zip(origins, given, strict=True):
            if origin not in there:
                new.append(row := TableRow(table=self.table, cells={}, origin=origin))
                self._write(row, cells)
        TableRow.objects.bulk_create(new, batch_size=BATCH)
        return {"added": len(new), "updated": 0}

    def _save_by_key(self, given: list[Cells], unknown: list[set[str]], key: list[str]) -> Saved:
        """A value that is `unknown`, as a doubted date is, does not erase what a person typed."""
        if key and not self.table.key:
            self.table.key = key
            self.rebuild()
        keys = [key_from(cells, key) for cells in given]
        known = self._known(key, set(keys))
        changed = [row for rows in known.values() for row in rows]
        new = []
        for row_key, cells, nulls in zip(keys, given, unknown, strict=True):
            if len(known[row_key]) > 1:
                columns = (it for it in self.columns if it.id in key)
                same = " and ".join(f'{it.name} "{text_of(cells[it.id])}"' for it in columns)
                raise TableError(
                    f"{len(known[row_key]):,} rows have {same}, so nothing was saved.",
                    "Keep only one of them, or add a column to those that tell rows apart.",
                )
            if not known[row_key]:
                new.append(TableRow(table=self.table, cells={}))
                known[row_key].append(new[-1])
            for row in known[row_key]:
                kept = nulls & set(row.typed)
                self._write(row, {column: it for column, it in cells.items() if column not in kept})
        self._update(changed, (*DERIVED, "typed", "run", "written_by", "modified_at"))
        TableRow.objects.bulk_create(new, batch_size=BATCH)
        return {"added": len(new), "updated": len(given) - len(new)}

    def _known(self, key: list[str], wanted: set[str]) -> dict[str, list[TableRow]]:
        rows = self.table.rows
        if key == self.table.key:
            found = [row for it in batches(list(wanted)) for row in rows.filter(key__in=it)]
        else:  # Only the table's own key has an index.
            everything = rows.values_list("id", "cells").iterator()
            ids = [pk for pk, cells in everything if key_from(cells, key) in wanted]
            found = [row for it in batches(ids) for row in rows.filter(pk__in=it)]
        known = defaultdict(list)
        for row in found:
            known[key_from(row.cells, key)].append(row)
        return known

    def _write(self, row: TableRow, cells: Cells) -> None:
        for column, value in cells.items():
            old = row.cells.get(column)
            if column in row.typed and value != old:
                row.typed.remove(column)
            if not isinstance(value, dict | list) and not isinstance(old, dict | list):
                row.cells[column] = value
            elif by_content(old) != by_content(value):
                row.cells[column] = with_own_files(value)
                release_files([old])
        row.run_id, row.written_by, row.modified_at = self.author.run_id, self.author.name, self.now
        self._derive(row)

    def _derive(self, row: TableRow) -> None:
        filled = [(it, row.cells[it.id]) for it in self.columns if row.cells.get(it.id) is not None]
        row.comparable = {column.id: column.comparable(value) for column, value in filled}
        row.words = "\n".join(searchable(value) for _, value in filled)
        row.key = key_from(row.cells, self.table.key)

    def _update(self, rows: list[TableRow], fields: Sequence[str]) -> None:
        # Many times faster than `bulk_update`, which builds a CASE for each field.
        TableRow.objects.bulk_create(
            rows, BATCH, update_conflicts=True, update_fields=fields, unique_fields=("id",)
        )


def _stored(column: Column, value: Any, where: str) -> Any:
    try:
        return column.stored(value)
    except ValueError as error:
        raise TableError(f'{where}, "{column.name}": {error}') from None
