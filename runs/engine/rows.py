"""Journal rows as the interpreter holds them, and how they are read and written."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from itertools import chain
from operator import attrgetter
from typing import Any

from django.db import connection
from django.db.models import Q, QuerySet

from accounts.columns import storable
from blocks.language import shown
from runs.engine.streams import SHORTEST, Streams
from runs.models import BlockRun, Status
from runs.models.journal import ITEM
from runs.models.run import UNFINISHED
from runs.storage import pack, text_of, unpack

PLAIN = ("path", "parent", "position", "label", "block_type", "status", "attempt", "item_count")
FACTS = ("model_calls", "tokens", "failed_items", "deliberate", "footprint")
TEXTS = ("summary", "failure_reason")
TIMES = ("started_at", "finished_at")
PARTS = ("log", "warnings", "effect", "checkpoint", "progress", "ending")
PACKED = ("input", "output", "value", *PARTS, "memo")
COLUMNS = (*PLAIN, *FACTS, *TEXTS, *TIMES, *PACKED)
UTC_SUFFIX = "+00:00"
READ_AT_ONCE = 500  # Within SQLite's limit on a statement's variables.
WRITE_AT_ONCE = 100  # SQLite keeps a compiled statement for each count of rows.


@dataclass(slots=True)
class Row:
    """See `BlockRun`. `input`, `output` and `value` are JSON text; the rest is not yet."""

    path: str
    parent: str
    position: int
    label: str
    block_type: str
    status: str = "running"
    attempt: int = 1
    item_count: int | None = None
    model_calls: int = 0
    tokens: int = 0
    failed_items: int = 0
    deliberate: bool = False
    footprint: str = ""
    summary: str = ""
    failure_reason: str = ""
    started_at: datetime | None = None
    finished_at: datetime | None = None
    input: str = ""
    output: str = ""
    value: str = ""
    log: list[list[str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    effect: dict[str, str] = field(default_factory=dict)
    checkpoint: dict[str, Any] = field(default_factory=dict)
    progress: dict[str, Any] = field(default_factory=dict)
    ending: dict[str, Any] = field(default_factory=dict)
    memo: dict[str, Any] = field(default_factory=dict)
    memo_changed: bool = False
    resumed: bool = False  # It was in the journal before, so rows inside it may be too.

    @property
    def is_finished(self) -> bool:
        return self.status not in UNFINISHED

    def results(self) -> tuple[Any, Any]:
        """Its output and its value."""
        output = shown.loads(self.output or "null")
        return output, shown.loads(self.value) if self.value else output

    def snapshot(self) -> list[Any]:
        """Its columns as they are now, for another thread to write."""
        parts = [shown.dumps(part) if part else "" for part in _parts_of(self)]
        memo = shown.dumps(self.memo) if self.memo_changed else None
        self.memo_changed = False
        return [*_flat_columns_of(self), *parts, memo]


_flat_columns_of = attrgetter(*COLUMNS[: COLUMNS.index(PARTS[0])])
_parts_of = attrgetter(*PARTS)


@cache
def _upsert(source: str) -> str:
    # The ORM takes several times longer over a row than the database does.
    table, quote = BlockRun._meta.db_table, connection.ops.quote_name
    # A memo can hold a loop's whole list, so it is sent only when it has changed.
    updates = [f"{quote(name)} = excluded.{quote(name)}" for name in COLUMNS[1:-1]]
    updates.append(f"memo = COALESCE(excluded.memo, {table}.memo)")
    return (
        f"INSERT INTO {table} (run_id, {', '.join(map(quote, COLUMNS))}) {source} "
        f"ON CONFLICT (run_id, path) DO UPDATE SET {', '.join(updates)}"
    )


def prepare(run_id: str, snapshots: Iterable[list[Any]], streams: Streams) -> list[list[Any]]:
    """Snapshots as the database takes them, with what is large put in storage."""
    texts, times, packed = _places(TEXTS), _places(TIMES), _places(PACKED)
    zone = "" if connection.vendor == "sqlite" else UTC_SUFFIX  # As Django stores a time.
    prepared = []
    for snapshot in snapshots:
        values = snapshot.copy()  # A batch may be tried again.
        for at in texts:
            values[at] = values[at] and storable(values[at])
        for at in times:
            values[at] = values[at] and str(values[at].astimezone(UTC)).replace(UTC_SUFFIX, zone)
        for at in packed:
            if values[at] and len(values[at]) >= SHORTEST:
                values[at] = pack(run_id, _shortened(snapshot, at, streams))
        prepared.append([run_id, *values])
    return prepared


def _places(names: Sequence[str]) -> list[int]:
    return [COLUMNS.index(name) for name in names]


def _shortened(snapshot: list[Any], at: int, streams: Streams) -> str:
    _, parent, _, label, block_type = snapshot[:5]
    text: str = snapshot[at]
    is_in_a_loop = COLUMNS[at] == "progress" or "[" in parent or block_type == ITEM
    return streams.shortened(text, label, block_type, COLUMNS[at]) if is_in_a_loop else text


def write(prepared: list[list[Any]]) -> None:
    """Call it inside a transaction."""
    # With `executemany`, PostgreSQL would parse a statement for each row, and SQLite would queue
    # for the GIL at each while it holds its one lock.
    write_some = _write_to_sqlite if connection.vendor == "sqlite" else _write_to_postgres
    for start in range(0, len(prepared), WRITE_AT_ONCE):
        write_some(prepared[start : start + WRITE_AT_ONCE])


def _write_to_sqlite(prepared: list[list[Any]]) -> None:
    """Not through Django's cursor, which is slower to respell `%s` than SQLite is to write."""
    places = f"({', '.join('?' * len(prepared[0]))})"
    statement = _upsert(f"VALUES {', '.join([places] * len(prepared))}")
    with connection.wrap_database_errors:
        connection.connection.execute(statement, list(chain.from_iterable(prepared)))


def _write_to_postgres(prepared: list[list[Any]]) -> None:
    """With one parameter, as psycopg is slow to quote many."""
    names, table = ("run_id", *COLUMNS), BlockRun._meta.db_table
    records = [dict(zip(names, row, strict=True)) for row in prepared]
    columns = ", ".join(map(connection.ops.quote_name, names))
    source = f"SELECT {columns} FROM json_populate_recordset(NULL::{table}, %s)"  # noqa: S608
    with connection.cursor() as cursor:
        cursor.execute(_upsert(source), [json.dumps(records, ensure_ascii=False)])


def _load(query: QuerySet[BlockRun]) -> list[Row]:
    rows = []
    for stored in query.values(*COLUMNS):
        values: dict[str, Any] = dict(stored)
        is_finished = values["status"] not in UNFINISHED
        for name in ("output", "value") if is_finished else ("input", "output", "value"):
            values[name] = text_of(values[name])
        for name in ("effect", "checkpoint", "progress", "ending", "memo"):
            values[name] = {} if is_finished and name == "memo" else unpack(values[name], {})
        for name in ("log", "warnings"):
            values[name] = unpack(values[name], [])
        rows.append(Row(**values, resumed=True))
    return rows


def inside(run_id: str, parent: str, start: int = 0, end: int | None = None) -> list[Row]:
    """The rows directly inside `parent`, by position."""
    query = BlockRun.objects.filter(run_id=run_id, parent=parent, position__gte=start)
    return _load((query if end is None else query.filter(position__lt=end)).order_by("position"))


def at(run_id: str, paths: Sequence[str]) -> list[Row]:
    found = {
        row.path: row
        for start in range(0, len(paths), READ_AT_ONCE)
        for row in _load(
            BlockRun.objects.filter(run_id=run_id, path__in=paths[start : start + READ_AT_ONCE])
        )
    }
    return [found[path] for path in paths if path in found]


def under(path: str) -> Q:
    """Matches whatever lies inside `path`, at any depth."""
    # SQLite's LIKE ignores case, and labels do not.
    return Q(path__startswith=path, path__regex=f"^{path.replace('[', '.').replace(']', '.')}[/[]")


def reopen(failed: QuerySet[BlockRun]) -> None:
    """Make the rows of a failure run again, around what completed inside them."""
    found = list(failed.exclude(status__in=(Status.COMPLETED, Status.SKIPPED)))
    for row in found:
        has_children = BlockRun.objects.filter(run_id=row.run_id, parent=row.path).exists()
        row.status, row.failure_reason, row.finished_at = Status.RUNNING, "", None
        row.output = row.value = row.ending = row.progress = row.warnings = ""
        row.failed_items, row.deliberate = 0, False
        row.attempt += not row.effect  # An effect that was cut short is settled first.
        # A container keeps its items and its branch, which the rows inside it belong to.
        row.memo = row.memo if has_children else None
        row.save()
