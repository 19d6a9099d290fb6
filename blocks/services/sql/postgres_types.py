"""Reads the PostgreSQL types whose values the driver would change."""

import json
from decimal import Decimal
from typing import Any

from psycopg import Connection
from psycopg.abc import Buffer
from psycopg.types.datetime import IntervalLoader
from psycopg.types.json import set_json_loads


class _IntervalLoader(IntervalLoader):
    def load(self, data: Buffer) -> Any:
        """A month is no number of hours, so it stays as the database writes it."""
        written = bytes(data).decode()
        return written if "mon" in written or "year" in written else super().load(data)


def read_exactly(connection: Connection[Any]) -> None:
    connection.adapters.register_loader("interval", _IntervalLoader)
    set_json_loads(_from_json, connection)


def _from_json(text: str | bytes) -> Any:
    return json.loads(text, parse_float=_number)


def _number(text: str) -> float | str:
    """Text, where a float would lose digits."""
    return float(text) if Decimal(repr(float(text))) == Decimal(text) else text
