"""Runs one statement, on a connection of its own. It needs no `Context`."""

import math
import threading
import time
from contextlib import suppress
from datetime import date, timedelta
from datetime import time as time_of_day
from decimal import Decimal
from typing import Any

from anyio import to_thread
from sqlalchemy import Connection, CursorResult, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from blocks.connections import Query, WouldWriteError
from blocks.errors import BlockError, OutcomeUnknownError
from blocks.language.numbers import as_data
from blocks.language.values import to_text
from blocks.network import Network
from blocks.rows import Row
from blocks.services.documents.tables import column_names
from blocks.services.sockets import UnreachableError
from blocks.services.sql.address import Address
from blocks.services.sql.dates import with_plain_dates
from blocks.services.sql.drivers import DRIVERS, Driver, SqlServer
from blocks.services.sql.rounding import changes_reported, changes_to_values
from blocks.services.sql.statement import statement_of

MAX_SIZE = 50_000_000
BATCH = 100
Outcome = list[Row] | dict[str, int]


async def read(network: Network, address: Address, query: Query, *, is_reader: bool) -> list[Row]:
    """Raises `WouldWriteError`. With `is_reader`, the connection is meant never to write."""
    call = _Call(address, query, writes=False, is_reader=is_reader)
    if not DRIVERS[address.dialect].looks_like_reading(call.statement.words):
        raise WouldWriteError("The query does not only read.")
    outcome = await call.on(network)
    return outcome if isinstance(outcome, list) else []


async def write(network: Network, address: Address, query: Query) -> Outcome:
    """Raises `OutcomeUnknownError` if the database did not say how it ended."""
    return await _Call(address, query, writes=True, is_reader=False).on(network)


class _Call:
    def __init__(self, address: Address, query: Query, *, writes: bool, is_reader: bool) -> None:
        self.address, self.query = address, query
        self.statement = statement_of(query.text, query.values, address.dialect)
        self.writes, self.is_reader = writes, is_reader
        self.abandoned = threading.Event()

    async def on(self, network: Network) -> Outcome:
        address = self.address
        ips = await network.resolve(address.host, address.port) if address.host else [""]
        kind = DRIVERS[address.dialect]
        drivers = [kind(address, ip, self.query.max_seconds, self.writes) for ip in ips]
        try:
            return await to_thread.run_sync(self._run, drivers, abandon_on_cancel=True)
        finally:
            self.abandoned.set()

    def _run(self, drivers: list[Driver]) -> Outcome:
        driver, connection = _first_connected(drivers)
        try:
            driver.restrict(connection)
            if self.is_reader and isinstance(driver, SqlServer):
                driver.require_reader(connection)
            outcome = self._execute(driver, connection)
            if self.writes and not self.abandoned.is_set():
                self._commit(connection, outcome)
            return outcome
        except (DBAPIError, OSError) as error:
            raise self._explained(driver, getattr(error, "orig", error)) from None
        finally:
            driver.hang_up(connection)

    def _commit(self, connection: Connection, outcome: Outcome) -> None:
        said = changes_reported(connection)
        connection.commit()
        if outcome and outcome != {"rows_changed": 0}:
            with suppress(DBAPIError, OSError):  # The change is made, whatever happens here.
                self.query.warnings.extend(changes_to_values(connection, self.statement, said))

    def _execute(self, driver: Driver, connection: Connection) -> Outcome:
        deadline = time.monotonic() + self.query.max_seconds
        options = {"stream_results": driver.streams and not self.writes}
        values = with_plain_dates(connection, self.statement, self.query.settled)
        result = connection.execute(self.statement.clause, values, execution_options=options)
        if not result.returns_rows:
            return {"rows_changed": max(result.rowcount, 0)}
        return self._rows(result, deadline)

    def _rows(self, result: CursorResult[Any], deadline: float) -> list[Row]:
        names, size = column_names(list(result.keys())), 0
        rows: list[Row] = []
        while not self.abandoned.is_set() and (batch := result.fetchmany(BATCH)):
            plain = [dict(zip(names, map(_plain, row), strict=True)) for row in batch]
            rows += plain
            size += len(to_text(plain))
            if len(rows) > self.query.max_rows:
                message = f"The query gives more than {self.query.max_rows:,} rows."
                raise BlockError(message, hint='Narrow it, or raise "Most rows".', retryable=False)
            if size > MAX_SIZE:
                message = f"The rows are larger than the limit of {MAX_SIZE // 10**6} MB."
                raise BlockError(message, hint="Ask for fewer columns or rows.", retryable=False)
            if time.monotonic() > deadline:
                raise self._too_slow()
        return rows

    def _explained(self, driver: Driver, error: Exception) -> BlockError:
        kind = "lost" if isinstance(error, OSError) else driver.kind_of(error)
        if kind == "time":
            return self._too_slow()
        if kind == "lost":
            unknown = OutcomeUnknownError if self.writes else BlockError
            return unknown(f"The database at {driver.address} stopped answering: {_said(error)}")
        refusal = WouldWriteError if kind == "write" and not self.writes else BlockError
        return refusal(f"The database refused the query: {_said(error)}")

    def _too_slow(self) -> BlockError:
        return BlockError(
            f"The query was stopped after {self.query.max_seconds:g} seconds.",
            hint='Narrow it, or raise "Longest time".',
            status="timed_out",
        )


def _first_connected(drivers: list[Driver]) -> tuple[Driver, Connection]:
    reasons = []
    for driver in drivers:
        engine = create_engine(driver.url, creator=driver.connect, poolclass=NullPool)
        try:
            return driver, engine.connect()
        except BlockError:
            raise
        except Exception as error:  # Drivers let the errors of sockets and of TLS through.
            cause = getattr(error, "orig", error)
            if not driver.is_down(cause):
                reasons.append(_said(cause))
    if not reasons:
        raise UnreachableError(f"The database at {driver.address}")
    raise BlockError(
        f"The database at {driver.address} could not be used: {' '.join(dict.fromkeys(reasons))}",
        hint="Unless it is only starting or busy, check the address, account and sslmode.",
    )


def _said(error: Exception) -> str:
    if diagnosis := getattr(error, "diag", None):  # Its whole text would show our cursor.
        parts = [diagnosis.message_primary, diagnosis.message_detail, diagnosis.message_hint]
        if parts[0]:
            return " ".join(f"{part.rstrip('.')}." for part in parts if part)[:600]
    is_numbered = len(error.args) == 2 and isinstance(error.args[0], int)
    said = str(error.args[1] if is_numbered else error)
    return f"{' '.join(said.split())[:600].rstrip('.')}."


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return as_data(value)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, bool | int | float | str | dict):
        return value
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, bytes | memoryview):
        return value.hex()
    if isinstance(value, timedelta):
        sign, length = "-" if value.days < 0 else "", abs(value)
        minutes, seconds = divmod(length // timedelta(seconds=1), 60)
        fraction = f".{length.microseconds:06}" if length.microseconds else ""
        return f"{sign}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}{fraction}"
    return to_text(value) if isinstance(value, date | time_of_day) else str(value)
