from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import Field, field_validator

from blocks.connections import ConnectionSpec, OffersSql, Query, SecretText
from blocks.rows import Row
from blocks.services.preload import preload
from blocks.services.sql.address import Address, address_of
from blocks.wording import counted

OWN_TABLES = (
    "SELECT {} FROM information_schema.tables WHERE table_schema NOT IN "
    "('information_schema', 'pg_catalog', 'mysql', 'performance_schema', 'sys')"
)
SQLITE_TABLES = "SELECT {} FROM sqlite_master WHERE type IN ('table', 'view')"


class Database(OffersSql):
    """PostgreSQL, MySQL, MariaDB, SQL Server or SQLite."""

    spec = ConnectionSpec(
        "database",
        "Database",
        "database",
        position=60,
        guide=(
            "Ask for an account that may do only what your workflows need.",
            "Write its address with postgresql:, mysql: or mssql: in front.",
            "If the server is in your own network, an admin adds it to the allowed hosts.",
        ),
    )

    url: SecretText = Field(
        title="Address", description="Like postgresql://user:password@db.example.com/orders."
    )
    read_only: bool = Field(True, title="Only read", description="The database refuses changes.")

    @field_validator("url")
    @classmethod
    def _is_readable(cls, url: str) -> str:
        address_of(url)
        return url

    def summary(self) -> str:
        address = address_of(self.url)
        return f"{address.database} at {address}" if address.host else str(address)

    def secrets(self) -> list[str]:
        password = address_of(self.url).password
        return [self.url, password] if password else []

    def server_paths(self) -> list[str]:
        address = address_of(self.url)
        return [] if address.host else [address.database]

    def may_write(self) -> bool:
        return not self.read_only

    async def test(self) -> str:
        text = SQLITE_TABLES if self.server_paths() else OWN_TABLES
        (row,) = await self.read(
            Query(text.format("count(*) AS n"), {}, max_rows=1, max_seconds=20)
        )
        return f"Connected. The account sees {counted(row['n'], 'table')}."

    async def choices(self, what: str, fields: Mapping[str, Any]) -> list[str]:
        if what != "tables":
            return []
        text = SQLITE_TABLES.format("name")
        if not self.server_paths():
            text = OWN_TABLES.format("concat(table_schema, '.', table_name) AS name")
        return sorted(row["name"] for row in await self.read(Query(text, {}, 100_000, 20)))

    async def read(self, query: Query) -> list[Row]:
        await preload("blocks.services.sql.query")
        from blocks.services.sql.query import read

        return await read(self.link.network, self._address(), query, is_reader=self.read_only)

    async def write(self, query: Query) -> list[Row] | dict[str, int]:
        from blocks.services.sql.query import write

        return await write(self.link.network, self._address(), query)

    def _address(self) -> Address:
        address = address_of(self.url)
        if address.host:
            return address
        return replace(address, database=str(self.link.server_path(address.database)))
