"""Reads a text like 03/04/2026 in the workflow's way, where the database would take it as a date.

Left to itself, PostgreSQL takes the month first, and MySQL takes 03/04/26 for a day in 2003.
"""

import re
from typing import Any

from sqlalchemy import Connection, Date, DateTime, bindparam, inspect, text
from sqlalchemy.exc import DBAPIError, NoSuchTableError

from blocks.errors import BlockError
from blocks.language.dates import NUMERIC, to_date
from blocks.services.sql.statement import Statement
from blocks.services.sql.targets import DELETE, INSERT, UPDATE, bare, compared, inserted, unquoted

NOT_A_DATE = "22007"  # PostgreSQL's code.


def with_plain_dates(
    connection: Connection, statement: Statement, settled: set[str]
) -> dict[str, Any]:
    """The values to bind. `settled` gets the names of those whose every use is known."""
    marks = [mark for mark, value in statement.values.items() if _holds_date(value)]
    if not marks:
        return statement.values
    if connection.dialect.name == "postgresql":
        is_date = _by_planning(connection, statement, marks)
    else:
        is_date = _by_columns(connection, statement)
    values = dict(statement.values)
    for mark in marks:
        if is_date.get(mark):
            try:
                values[mark] = _year_first(values[mark], connection.dialect.name)
            except ValueError as error:
                message = f":{statement.names[mark]} is used as a date. {error}"
                raise BlockError(message, retryable=False) from None
    unknown = {statement.names[mark] for mark in marks if mark not in is_date}
    settled |= {statement.names[mark] for mark in marks} - unknown
    return values


def _holds_date(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(_holds_date, value))
    return isinstance(value, str) and bool(NUMERIC.match(value.strip()))


def _year_first(value: Any, dialect: str) -> Any:
    if isinstance(value, list):
        return [_year_first(item, dialect) for item in value]
    day = NUMERIC.match(value.strip()) if isinstance(value, str) else None
    if not day:
        return value
    # With dashes, SQL Server's datetime still goes by the account's language.
    pattern = "%Y%m%d" if dialect == "mssql" else "%Y-%m-%d"
    return to_date(day[0]).strftime(pattern) + day.string[day.end() :]


def _by_planning(connection: Connection, statement: Statement, marks: list[str]) -> dict[str, bool]:
    """EXPLAIN runs nothing, but reads each value as its type. Only a date takes "epoch" and
    refuses other words."""
    lists = [name for name, value in statement.values.items() if isinstance(value, list)]
    plan = text(f"EXPLAIN {statement.clause.text}")
    plan = plan.bindparams(*(bindparam(name, expanding=True) for name in lists))

    def refusal(words: dict[str, str]) -> str | None:
        tried = {mark: [word] if mark in lists else word for mark, word in words.items()}
        try:
            with connection.begin_nested():
                connection.execute(plan, statement.values | tried)
        except DBAPIError as error:
            return str(getattr(error.orig, "sqlstate", ""))
        return None

    harmless = dict.fromkeys(marks, "epoch")
    if refusal(harmless) is not None:
        return {}
    return {mark: refusal(harmless | {mark: "other"}) == NOT_A_DATE for mark in marks}


def _by_columns(connection: Connection, statement: Statement) -> dict[str, bool]:
    query, flags = statement.clause.text, re.IGNORECASE | re.DOTALL
    insert = re.search(INSERT, query, flags)
    target = insert or re.search(UPDATE, query, flags) or re.search(DELETE, query, flags)
    if not target:
        return {}
    schema = unquoted(target["schema"]) if target["schema"] else None
    try:
        columns = inspect(connection).get_columns(unquoted(target["table"]), schema)
    except NoSuchTableError:
        return {}
    is_date = {it["name"].lower(): isinstance(it["type"], Date | DateTime) for it in columns}
    # With a second table, a column's name could be either's.
    pairs = [] if {"select", "join"} & set(statement.words) else compared(query)
    if insert:
        names = insert["columns"].split(",") if insert["columns"] else list(is_date)
        pairs += inserted(names, query[insert.end() :])
    return {mark: is_date[bare(column)] for column, mark in pairs if bare(column) in is_date}
