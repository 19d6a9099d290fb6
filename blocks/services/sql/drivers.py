"""What differs between databases: how to connect, limit the time and forbid writing."""

import socket
import sqlite3
import ssl
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import certifi
from sqlalchemy import Connection

from blocks.errors import BlockError
from blocks.services.sockets import is_silence
from blocks.services.sql.address import Address
from blocks.services.tls import tls_context

CONNECT_SECONDS = 20
GRACE_SECONDS = 10  # For the server to enforce the time limit, before we hang up.
NO_FILE = "/nonexistent"
SSL_REQUEST = bytes.fromhex("0000000804d2162f")  # Any PostgreSQL answers it, with one letter.


@dataclass
class Driver(ABC):
    """One connection's settings. `ip` is the server's address as the network guard checked it."""

    address: Address
    ip: str
    seconds: float
    writes: bool

    url: ClassVar[str]
    reading_words: ClassVar[tuple[str, ...]] = ("select", "with", "values", "table")
    streams: ClassVar[bool] = True

    @classmethod
    def looks_like_reading(cls, words: list[str]) -> bool:
        return words[0] in cls.reading_words

    @abstractmethod
    def connect(self) -> Any:
        """The driver's own connection."""

    @abstractmethod
    def restrict(self, connection: Connection) -> None:
        """Set the time limit, and unless `writes`, have the database refuse any change."""

    @abstractmethod
    def kind_of(self, error: Any) -> str:
        """ "write" if it refused to write, "time" at the limit, "lost" with no answer, else ""."""

    def is_down(self, error: Any) -> bool:
        """Whether `connect` failed for want of an answer, and not by a refusal."""
        return is_silence(error)

    def hang_up(self, connection: Connection) -> None:
        """This rolls back, and does not wait for rows that were not read."""
        connection.invalidate()
        connection.close()

    def open_socket(self) -> socket.socket:
        return socket.create_connection((self.ip, self.address.port), CONNECT_SECONDS)


def roots_file() -> str:
    """For drivers that take one file: SSL_CERT_FILE, or else the machine's authorities."""
    return ssl.get_default_verify_paths().cafile or certifi.where()


class Postgres(Driver):
    url = "postgresql+psycopg://"

    def connect(self) -> Any:
        import psycopg

        from blocks.services.sql.postgres_types import read_exactly

        at = self.address
        connection = psycopg.connect(
            host=at.host,
            hostaddr=self.ip,
            port=at.port,
            dbname=at.database or at.username,
            user=at.username,
            password=at.password,
            sslmode=at.sslmode,
            sslrootcert=roots_file() if at.sslmode == "verify-full" else NO_FILE,
            # The installation's own ways to sign in are not for workflows.
            passfile=NO_FILE,
            sslcert=NO_FILE,
            gssencmode="disable",
            connect_timeout=CONNECT_SECONDS,
            keepalives_idle=30,
            client_encoding="utf8",
            application_name="Blockwright",
        )
        read_exactly(connection)
        return connection

    def restrict(self, connection: Connection) -> None:
        if not self.writes:
            # Reading goes through a cursor, which takes one statement and so cannot end this.
            connection.exec_driver_sql("SET TRANSACTION READ ONLY")
        connection.exec_driver_sql(f"SET LOCAL statement_timeout = {self.seconds * 1000:.0f}")

    def is_down(self, error: Any) -> bool:
        """The driver's error is the same for a wrong password, so the server is asked."""
        import psycopg

        if isinstance(error, psycopg.errors.ConnectionTimeout):
            return True
        try:
            with self.open_socket() as probe:
                probe.sendall(SSL_REQUEST)
                return not probe.recv(1)
        except OSError:
            return True

    def kind_of(self, error: Any) -> str:
        import psycopg

        state = getattr(error, "sqlstate", None)
        if state is None:
            return "lost" if isinstance(error, psycopg.OperationalError) else ""
        if state.startswith(("08", "57P")):
            return "lost"
        # 0A000 is what a cursor says to a WITH that changes rows.
        return {"25006": "write", "0A000": "write", "57014": "time"}.get(state, "")


class MySql(Driver):
    url = "mysql+pymysql://"
    reading_words = (*Driver.reading_words, "show", "describe")

    def connect(self) -> Any:
        import pymysql

        at, tls = self.address, None
        if at.sslmode == "verify-full":
            tls = tls_context()
        elif at.sslmode == "require":
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
        connection = pymysql.connect(
            host=at.host,
            user=at.username,
            password=at.password.encode(),
            database=at.database or None,
            ssl=tls,
            ssl_disabled=at.sslmode == "disable",
            client_flag=pymysql.constants.CLIENT.FOUND_ROWS,  # Count rows as the others do.
            read_timeout=self.seconds + GRACE_SECONDS,
            write_timeout=self.seconds + GRACE_SECONDS,
            defer_connect=True,
        )
        # As bytes, a flag that is off would be the text "00", which counts as true.
        decoders: dict[int, Any] = connection.decoders
        decoders[pymysql.constants.FIELD_TYPE.BIT] = int.from_bytes
        connection.connect(self.open_socket())
        return connection

    def restrict(self, connection: Connection) -> None:
        if getattr(connection.dialect, "is_mariadb", False):
            connection.exec_driver_sql(f"SET max_statement_time = {self.seconds:f}")
        else:
            connection.exec_driver_sql(f"SET max_execution_time = {self.seconds * 1000:.0f}")
        if not self.writes:
            connection.exec_driver_sql("SET SESSION TRANSACTION READ ONLY")
            connection.exec_driver_sql("START TRANSACTION READ ONLY")

    def hang_up(self, connection: Connection) -> None:
        own = None if connection.invalidated else connection.connection.dbapi_connection
        if result := getattr(own, "_result", None):
            result.unbuffered_active = False  # Or the garbage collector would try to read on.
        super().hang_up(connection)

    def is_down(self, error: Any) -> bool:
        return is_silence(error) or self.kind_of(error) == "lost"

    def kind_of(self, error: Any) -> str:
        kinds = {1792: "write", 1969: "time", 3024: "time"}
        kinds |= dict.fromkeys((0, 1053, 1927, 2006, 2013, 2014), "lost")
        return kinds.get(error.args[0], "") if error.args else ""


class Sqlite(Driver):
    url = "sqlite://"

    def connect(self) -> Any:
        uri = f"{Path(self.address.database).as_uri()}?mode={'rw' if self.writes else 'ro'}"
        connection = sqlite3.connect(uri, uri=True, timeout=self.seconds, isolation_level=None)
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # It would open any other file.
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 50_000_000)
        deadline = time.monotonic() + self.seconds
        connection.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        return connection

    def restrict(self, connection: Connection) -> None:
        connection.exec_driver_sql("PRAGMA foreign_keys = ON")
        connection.exec_driver_sql("BEGIN")

    def kind_of(self, error: Any) -> str:
        kinds = {"SQLITE_READONLY": "write", "SQLITE_INTERRUPT": "time"}
        return kinds.get(getattr(error, "sqlite_errorname", ""), "")


class SqlServer(Driver):
    """It has no transaction that only reads. What is not to write is always rolled back, and a
    read-only connection must have an account that cannot write."""

    url = "mssql+pytds://"
    streams = False  # The driver reads row by row anyway.
    WRITING_WORDS = frozenset(
        "insert update delete merge into exec execute create alter drop truncate grant revoke "
        "deny commit rollback backup restore dbcc kill shutdown next".split()
    )
    MAY_WRITE = """
        SELECT TOP 1 permission_name FROM fn_my_permissions(NULL, 'DATABASE')
        WHERE permission_name IN ('INSERT', 'UPDATE', 'DELETE', 'ALTER', 'CONTROL', 'CREATE TABLE')
        UNION ALL
        SELECT TOP 1 p.name FROM sys.objects AS o
        CROSS JOIN (VALUES ('INSERT'), ('UPDATE'), ('DELETE'), ('ALTER')) AS p (name)
        WHERE o.type IN ('U', 'V') AND HAS_PERMS_BY_NAME(
            QUOTENAME(SCHEMA_NAME(o.schema_id)) + '.' + QUOTENAME(o.name), 'OBJECT', p.name) = 1
    """

    @classmethod
    def looks_like_reading(cls, words: list[str]) -> bool:
        # Its statements need no semicolon between them, so the first word is not enough.
        return words[0] in cls.reading_words and cls.WRITING_WORDS.isdisjoint(words)

    def connect(self) -> Any:
        from blocks.services.sql import tds

        at = self.address
        return tds.connect(
            dsn=at.host,
            port=at.port,
            database=at.database,
            user=at.username,
            password=at.password,
            # The driver encrypts only with a certificate that it can check.
            cafile=None if at.sslmode == "disable" else roots_file(),
            sock=self.open_socket(),
            timeout=self.seconds,
            login_timeout=CONNECT_SECONDS,
            disable_connect_retry=True,
            appname="Blockwright",
        )

    def restrict(self, connection: Connection) -> None:
        connection.exec_driver_sql("SET XACT_ABORT ON")

    def require_reader(self, connection: Connection) -> None:
        if permission := connection.exec_driver_sql(self.MAY_WRITE).scalar():
            raise BlockError(
                f"The connection is read-only, but its account has the right to {permission}, "
                "and SQL Server can hold back only an account.",
                hint="Use one that has only the role db_datareader.",
                retryable=False,
            )

    def is_down(self, error: Any) -> bool:
        from pytds import ClosedConnectionError

        return is_silence(error) or isinstance(error, ClosedConnectionError)

    def kind_of(self, error: Any) -> str:
        return "" if getattr(error, "msg_no", 0) else "lost"


DRIVERS: dict[str, type[Driver]] = {
    "postgresql": Postgres,
    "mysql": MySql,
    "sqlite": Sqlite,
    "mssql": SqlServer,
}
