"""Connections to PostgreSQL that PgBouncer accepts."""

from typing import Any, Self

import psycopg


class Connection(psycopg.Connection[Any]):
    """A process that freezes inside a transaction must lose its locks before its leases."""

    @classmethod
    def connect(cls, *args: Any, **kwargs: Any) -> Self:
        connection = super().connect(*args, **kwargs)
        # PgBouncer refuses a connection that brings this as a start-up option.
        connection.execute("SET idle_in_transaction_session_timeout = '12s'")
        connection.commit()
        return connection
