"""Finds out what a database has rounded or cut off in a write that it accepted.

No database reports that 2.5 became 3 in a column of whole numbers. So where a plain INSERT or
UPDATE gives a value straight to a column, it is compared with the column's decimal places.
"""

import re
from decimal import Decimal
from typing import Any

from sqlalchemy import Connection, text

from blocks.services.sql.statement import Statement
from blocks.services.sql.targets import ASSIGNMENT, INSERT, UPDATE, bare, inserted, unquoted

PLACES = """
    SELECT lower(column_name), numeric_scale FROM information_schema.columns
    WHERE numeric_scale IS NOT NULL AND table_name IN (:table, :lower)
    AND lower(table_schema) = lower(:schema)
"""
CHANGED_BY_MYSQL = (1264, 1265, 1366)  # Out of range, truncated, of another type.
FLOAT_NOISE = Decimal("1e-9")  # As in 0.30000000000000004.


def changes_reported(connection: Connection) -> list[str]:
    """MySQL's own words on the last statement, which it forgets at the commit."""
    if connection.dialect.name != "mysql":
        return []
    notes = connection.exec_driver_sql("SHOW WARNINGS")
    return [message for _, code, message in notes if code in CHANGED_BY_MYSQL]


def changes_to_values(connection: Connection, statement: Statement, said: list[str]) -> list[str]:
    """A sentence for each. `said` is from `changes_reported`."""
    if connection.dialect.name not in ("postgresql", "mysql"):
        return []
    found = []
    for column, number, places in _fractions_written(connection, statement):
        said = [it for it in said if f"'{column}'" not in it.lower()]
        shifted = number.scaleb(places)
        if abs(shifted - shifted.to_integral_value()).scaleb(-places) > FLOAT_NOISE:
            holds = f"{places} decimal places" if places else "whole numbers"
            found.append(f'The database has rounded {number:f}: "{column}" holds only {holds}.')
    return found + [f"The database has changed a value: {it}." for it in said]


def _fractions_written(
    connection: Connection, statement: Statement
) -> list[tuple[str, Decimal, int]]:
    """Each with its column, and the decimal places that this has."""
    query = statement.clause.text
    if target := re.search(INSERT, query, re.IGNORECASE):
        pairs = inserted((target["columns"] or "").split(","), query[target.end() :])
    elif target := re.search(UPDATE, query, re.IGNORECASE | re.DOTALL):
        pairs = re.findall(ASSIGNMENT, target["changes"])
    else:
        return []
    given = [(bare(column), statement.values.get(mark, "")) for column, mark in pairs]
    fractions = [(column, Decimal(value)) for column, value in given if _is_fraction(value)]
    if not fractions:
        return []
    places = _places_by_column(connection, target["schema"], target["table"])
    return [(column, number, places[column]) for column, number in fractions if column in places]


def _places_by_column(connection: Connection, schema: str | None, table: str) -> dict[str, int]:
    schema = bare(schema) if schema else connection.dialect.default_schema_name
    names = {"table": unquoted(table), "lower": bare(table), "schema": schema}
    return {column: int(places) for column, places in connection.execute(text(PLACES), names)}


def _is_fraction(value: Any) -> bool:
    written = f"{value:f}" if isinstance(value, Decimal) else value
    return isinstance(written, str) and bool(re.fullmatch(r"-?[0-9]*\.[0-9]*[1-9]0*", written))
