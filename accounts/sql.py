"""Plain statements, for the few queries that every run makes.

The ORM takes ten times longer to build such a query than the database takes to answer it.
Conditions are by field name: a value that the field equals, or a list that it is in. A model that
a workspace owns itself is kept to the entered one; give any other the id of its owner.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model

from accounts.workspaces import Owned, entered_workspace_id

M = TypeVar("M", bound=Model)


def values(model: type[Model], *names: str, **where: Any) -> list[tuple[Any, ...]]:
    """Only for columns of text or whole numbers, which need no converting."""
    condition, parameters = _condition(model, where)
    return _execute(f"SELECT {_columns(names)} FROM {_table(model)} {condition}", parameters)[0]


def select(model: type[M], *, lock: bool = False, **where: Any) -> list[M]:
    """With `lock`, rows that another transaction has locked are left out."""
    if [] in where.values():
        return []
    condition, parameters = _condition(model, where)
    if order := model._meta.ordering:
        condition += f" ORDER BY {_columns(map(str, order))}"
    if lock and connections[DEFAULT_DB_ALIAS].features.has_select_for_no_key_update:
        condition += " FOR NO KEY UPDATE SKIP LOCKED"
    names, converters = _layout(model)
    rows = _execute(f"SELECT {_columns(names)} FROM {_table(model)} {condition}", parameters)[0]
    connection, found = connections[DEFAULT_DB_ALIAS], []
    for row in map(list, rows):
        for position, column, convert in converters:
            row[position] = convert(row[position], column, connection)
        found.append(model.from_db(DEFAULT_DB_ALIAS, names, row))
    return found


def insert(row: Model) -> None:
    """For a model that makes its own ids."""
    given = {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}
    model, slots = type(row), ", ".join(["%s"] * len(given))
    statement = f"INSERT INTO {_table(model)} ({_columns(given)}) VALUES ({slots})"
    _execute(statement, _prepared(model, given.items()))
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def update(model: type[Model], changes: Mapping[str, Any], **where: Any) -> int:
    """Gives the number of rows that it changed."""
    condition, parameters = _condition(model, where)
    assignments = ", ".join(f'"{name}" = %s' for name in changes)
    statement = f"UPDATE {_table(model)} SET {assignments} {condition}"
    return _execute(statement, _prepared(model, changes.items()) + parameters)[1]


def count_up(model: type[Model], name: str, **where: Any) -> int:
    """Add one to a column and give the sum. The row stays locked until the transaction ends."""
    condition, parameters = _condition(model, where)
    _execute(f'UPDATE {_table(model)} SET "{name}" = "{name}" + 1 {condition}', parameters)
    return int(values(model, name, **where)[0][0])


def rows(statement: str, parameters: Iterable[Any]) -> list[tuple[Any, ...]]:
    """For a statement that the functions above cannot make. Nothing keeps it to a workspace."""
    return _execute(statement, list(parameters))[0]


@cache
def _layout(model: Any) -> tuple[list[str], list[tuple[int, Any, Any]]]:
    """A model's columns, and the functions with which the ORM converts what they hold."""
    connection, fields = connections[DEFAULT_DB_ALIAS], model._meta.concrete_fields
    return [field.attname for field in fields], [
        (position, column, convert)
        for position, column in enumerate(field.cached_col for field in fields)
        for convert in connection.ops.get_db_converters(column)
        + column.get_db_converters(connection)
    ]


def _condition(model: type[Model], where: Mapping[str, Any]) -> tuple[str, list[Any]]:
    if issubclass(model, Owned) and (workspace_id := entered_workspace_id()) is not None:
        where = {**where, "workspace_id": workspace_id}
    lists = {name: it if isinstance(it, list) else [it] for name, it in where.items()}
    tests = (f'"{name}" IN ({", ".join(["%s"] * len(its))})' for name, its in lists.items())
    given = ((name, value) for name, its in lists.items() for value in its)
    return f"WHERE {' AND '.join(tests)}" if where else "", _prepared(model, given)


def _prepared(model: type[Model], given: Iterable[tuple[str, Any]]) -> list[Any]:
    field: Any = model._meta.get_field
    connection = connections[DEFAULT_DB_ALIAS]
    return [field(name).get_db_prep_save(value, connection) for name, value in given]


def _execute(statement: str, parameters: list[Any]) -> tuple[list[tuple[Any, ...]], int]:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(statement, parameters)
        return cursor.fetchall() if cursor.description else [], cursor.rowcount


def _table(model: type[Model]) -> str:
    return model._meta.db_table


def _columns(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
