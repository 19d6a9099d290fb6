"""A database's URL. Drivers take options that name files and other hosts, so few are let in."""

from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

PORTS = {"postgresql": 5432, "mysql": 3306, "mssql": 1433}
OTHER_NAMES = {"postgres": "postgresql", "mariadb": "mysql", "sqlserver": "mssql"}
SSL_MODES = ("disable", "prefer", "require", "verify-full")
EXAMPLE = (
    "Write it like postgresql://user:password@db.example.com/orders, or with mysql: or mssql:. "
    "In the password, write %23, %2F and %3F for #, / and ?."
)


@dataclass(frozen=True)
class Address:
    dialect: str
    database: str  # For SQLite, the file's path.
    host: str = ""
    port: int = 0
    username: str = ""
    password: str = field(default="", repr=False)
    sslmode: str = "prefer"

    def __str__(self) -> str:
        return f"{self.host}:{self.port}" if self.host else Path(self.database).name


def address_of(url: str) -> Address:
    """Raises `ValueError`, whose text never repeats the URL."""
    scheme, _, rest = url.strip().partition(":")
    name = scheme.lower().partition("+")[0]
    dialect = OTHER_NAMES.get(name, name)
    if dialect == "sqlite":
        if not rest.startswith("/"):
            raise ValueError("Give the file's whole path, like sqlite:////srv/data/orders.db.")
        return Address(dialect, "/" + rest.lstrip("/"))
    try:
        parts = urlsplit(f"db:{rest}")
        host, port = parts.hostname, parts.port or PORTS[dialect]
    except (ValueError, KeyError):
        raise ValueError(f"The database's address cannot be read. {EXAMPLE}") from None
    if not host or not parts.username or parts.fragment or "@" in parts.path + parts.query:
        raise ValueError(f"The database's address needs a user and a server. {EXAMPLE}")
    options = dict(parse_qsl(parts.query))
    sslmode = options.pop("sslmode", "prefer")
    if options or sslmode not in SSL_MODES:
        raise ValueError(f"The only option of the address is sslmode: {', '.join(SSL_MODES)}.")
    account = unquote(parts.username), unquote(parts.password or "")
    return Address(dialect, unquote(parts.path.lstrip("/")), host, port, *account, sslmode)
