"""What a connection type is made from, and what it can offer to blocks and triggers.

An offer is a subclass of `Connection`. A type inherits each offer that it makes.
"""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from datetime import datetime
from email.message import EmailMessage
from ipaddress import ip_address
from pathlib import Path
from typing import IO, Annotated, Any, ClassVar, Protocol, TypeVar
from urllib.parse import urlsplit

from pydantic import PrivateAttr

from blocks.errors import BlockError
from blocks.fields import CredentialName, Model
from blocks.network import Network
from blocks.rows import Row, Sheet
from blocks.secrets import same_site


@dataclass(frozen=True)
class ConnectionSpec:
    type: str  # Stored connections hold this, so it never changes.
    name: str
    icon: str  # The name of a Lucide icon.
    position: int = 50
    guide: tuple[str, ...] = ()  # The steps of setting it up. `{redirect}` is our address.
    is_on_server: bool = False  # It always has `server_paths`, so only admins get its form.


@dataclass(frozen=True)
class Secret:
    """Marks a connection's field that is never shown again, and is masked in runs."""


@dataclass(frozen=True)
class Uses:
    """Marks the field of a block or trigger that names a connection with this offer."""

    offer: "type[Connection]"
    other_offer: "type[Connection] | None" = None  # One that will do as well.

    def accepts(self, connection: "Connection") -> bool:
        return isinstance(connection, (self.offer, self.other_offer or self.offer))


@dataclass(frozen=True)
class Choices:
    """Marks a field for which the editor asks the chosen connection for its `choices`."""

    what: str


SecretText = Annotated[str, Secret()]
ConnectionName = CredentialName
"""Write it as `Annotated[ConnectionName, Uses(OffersFiles)]`."""


@dataclass(frozen=True)
class OAuth:
    """How a connection gets its tokens: by a person's consent, or else by `grant`."""

    token_url: str
    client_id: str = ""
    client_secret: str = ""
    authorize_url: str = ""  # With it, the connection has a Connect button.
    scope: str = ""
    authorize_params: Mapping[str, str] = field(default_factory=dict)
    refresh_token: str = ""  # One that was given in place of Connect.
    # For an account that is no person's: the token request's form, for a scope.
    grant: Callable[[str], dict[str, str]] | None = None
    secret_in_body: bool = False  # Otherwise HTTP Basic is tried first.


class ConnectAgainError(BlockError):
    """The service does not accept the connection until a person has seen to it."""


class Reply(Protocol):
    status: int
    content: bytes

    @property
    def headers(self) -> Mapping[str, str]: ...

    @property
    def ok(self) -> bool: ...

    @property
    def text(self) -> str: ...

    def json(self) -> Any: ...

    def failure(self) -> BlockError:
        """An error with the service's own words."""


class Link(ABC):
    """A connection's way to the world and to what is stored of it. Blockwright implements it."""

    name: str
    network: Network

    @abstractmethod
    async def access_token(self, scope: str = "", *, refused: str = "") -> str:
        """A good OAuth token, which is masked. Give one that the service answered with 401 as
        `refused`. Without `scope` it is for the connection's own."""

    @abstractmethod
    async def fetch(self, method: str, url: str, **options: Any) -> Reply:
        """An unsigned request. `options`: `headers`, `timeout`, `follow_redirects`, `into` (a
        file for the body), and httpx's `params`, `json`, `data`, `files` or `content`."""

    @abstractmethod
    def hide(self, secret: str) -> None:
        """Mask a secret that came up, such as an upload address."""

    @abstractmethod
    async def pin(self, key: str, value: str) -> str:
        """The first value that was ever given for `key`, such as a server's host key."""

    @abstractmethod
    def server_path(self, path: str) -> Path:
        """A path on this machine, with links resolved. Raises `BlockError` if it would give
        access to Blockwright's own data."""


class Connection(Model):
    """A stored account. A type sets `spec`, adds fields and writes `test`."""

    spec: ClassVar[ConnectionSpec]
    offer: ClassVar[str] = "anything"  # Completes "This connection does not offer …".
    _link: Link = PrivateAttr()

    @property
    def link(self) -> Link:
        return self._link

    async def test(self) -> str:
        """Use the account without changing anything, and say what was found. Or raise
        `BlockError`."""
        raise NotImplementedError

    def summary(self) -> str:
        """A few words for the list of credentials. No secret."""
        return ""

    def oauth(self) -> OAuth | None:
        return None

    def server_paths(self) -> list[str]:
        """What it opens on this machine. Only an admin may save a connection that has any."""
        return []

    def secrets(self) -> list[str]:
        """What runs mask: the `Secret` fields. Add any part of one that could show alone."""
        fields = type(self).model_fields
        values = (getattr(self, name) for name in fields if Secret() in fields[name].metadata)
        return [value for value in values if value and isinstance(value, str)]

    async def choices(self, what: str, fields: Mapping[str, Any]) -> list[str]:
        """Values for a field marked `Choices(what)`, given what the form's `fields` hold now."""
        return []


C = TypeVar("C", bound=Connection)


@dataclass(frozen=True)
class Entry:
    """A file or a folder."""

    path: str
    is_folder: bool = False
    size: int = 0
    modified_at: datetime | None = None

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class FileStore(ABC):
    """Folders and files under one root.

    A path is like `2026/03/a.pdf`, with no `..`, and the root is "". Methods raise
    `FileNotFoundError`, `FileExistsError`, `PermissionError` or `BlockError`.
    """

    @abstractmethod
    async def entries(self, folder: str) -> list[Entry]:
        """All that is directly in the folder."""

    @abstractmethod
    async def find(self, path: str) -> Entry | None: ...

    @abstractmethod
    async def read(self, path: str, into: IO[bytes]) -> None: ...

    @abstractmethod
    async def write(self, path: str, content: bytes, *, replace: bool) -> None:
        """Make missing folders, and the file: whole or not at all."""

    @abstractmethod
    async def move(self, path: str, to: str) -> None:
        """Make missing folders, and give a file the path `to`. It never replaces another."""

    async def is_being_written(self, path: str) -> bool:
        """Where the store can tell."""
        return False

    def fitting(self, name: str) -> str:
        """The name of a file or folder, without the characters that this store refuses."""
        return name


class OffersRows(Connection):
    offer = "rows"

    async def sheet(self, path: str, name: str | None, header_row: int | None) -> Sheet | None:
        """None where the rows are in an ordinary xlsx or CSV file among its `files`."""
        return None


class OffersFiles(OffersRows):
    offer = "files"

    def files(self) -> AbstractAsyncContextManager[FileStore]:
        raise NotImplementedError

    async def choices(self, what: str, fields: Mapping[str, Any]) -> list[str]:
        """For "folders" and "files": what is in the folder that `typed` has got to.
        A folder's path ends in a slash."""
        if what not in ("folders", "files"):
            return await super().choices(what, fields)
        parts = [part for part in str(fields.get("typed") or "").split("/") if part]
        if ".." in parts:
            return []
        async with self.files() as store:
            found = await store.find("/".join(parts)) if parts else None
            folder = parts if found and found.is_folder else parts[:-1]
            entries = await store.entries("/".join(folder))
        shown = [it for it in entries if it.is_folder or what == "files"]
        named = sorted((it for it in shown if it.name[:1] != "."), key=lambda it: it.path.lower())
        return [f"{it.path}/" if it.is_folder else it.path for it in named]


@dataclass(frozen=True)
class Query:
    text: str  # With `:name` marks.
    values: dict[str, Any]
    max_rows: int
    max_seconds: float
    warnings: list[str] = field(default_factory=list)  # `write` adds what the run should be told.
    # `read` and `write` add each value that they have found to be meant as a date, or as text.
    settled: set[str] = field(default_factory=set)


class WouldWriteError(BlockError):
    """The query was run as one that only reads, and is not. Nothing was changed."""


class OffersSql(Connection):
    offer = "SQL"

    def may_write(self) -> bool:
        return False

    async def read(self, query: Query) -> list[Row]:
        """Raises `WouldWriteError`."""
        raise NotImplementedError

    async def write(self, query: Query) -> list[Row] | dict[str, int]:
        """Its rows, or `{rows_changed}`. Raises `OutcomeUnknownError` if no answer came."""
        raise NotImplementedError


@dataclass(frozen=True)
class MailSearch:
    sender: str | None = None  # A part of it, and likewise of the subject.
    subject: str | None = None
    since: datetime | None = None
    unread_only: bool = False
    limit: int = 25
    oldest_first: bool = False


@dataclass(frozen=True)
class Email:
    id: str
    content: bytes  # The whole message, as it was sent.


@dataclass(frozen=True)
class Heading:
    id: str  # For `MailFolder.email`.
    key: str  # Tells it from every other email, for good.
    sender: str
    subject: str


@dataclass(frozen=True)
class NewMail:
    headings: list[Heading]
    cursor: Any
    more: bool = False


class MailFolder(ABC):
    """Reading marks nothing as read."""

    @abstractmethod
    async def search(self, search: MailSearch) -> list[Email]: ...

    @abstractmethod
    async def mark_read(self, ids: list[str]) -> None: ...

    @abstractmethod
    async def present(self) -> Any:
        """A cursor after which only later mail is new. Its keys `began` (an ISO time) and `first`
        are all that is kept of it when a trigger is edited, and may then meet another folder."""

    @abstractmethod
    async def new_since(self, cursor: Any) -> NewMail:
        """With no cursor, all is new. It may repeat what it has given before."""

    @abstractmethod
    async def email(self, id: str) -> Email | None:
        """None if it is gone."""


class OffersMail(Connection):
    offer = "mail"

    def mail_folder(self, name: str) -> MailFolder:
        """Every service knows "INBOX"."""
        raise NotImplementedError

    async def send(
        self, message: EmailMessage, message_id: str, before_sending: Callable[[], Awaitable[None]]
    ) -> None:
        """From the account's own address, unless the message has a sender. Call `before_sending`
        just before the server gets it, and raise `OutcomeUnknownError` if no answer comes."""
        raise NotImplementedError


class OffersHttp(Connection):
    offer = "signed web requests"

    def signs_for(self) -> list[str]:
        """The sites that may see its token, like `api.example.com`. Each covers its subdomains."""
        raise NotImplementedError

    async def authorization(self, url: str, *, refused: str = "") -> str:
        """The `Authorization` header for `url`. `refused` is one that was answered with 401."""
        self.check_site(url)
        return f"Bearer {await self.link.access_token(refused=refused.removeprefix('Bearer '))}"

    async def request(self, method: str, url: str, **options: Any) -> Reply:
        """`Link.fetch`, signed. After a 401 it is sent once more, with a new token."""
        headers, signature = dict(options.pop("headers", None) or {}), ""
        for _ in range(2):
            signature = headers["Authorization"] = await self.authorization(url, refused=signature)
            reply = await self.link.fetch(method, url, headers=headers, **options)
            if reply.status != 401:
                break
        return reply

    def check_site(self, url: str) -> None:
        sites, address = self.signs_for(), urlsplit(url)
        fitting = [site for site in sites if same_site(url, site)]
        if not fitting:
            raise BlockError(
                f'The connection "{self.link.name}" is for {", ".join(sites) or "no site"}, '
                f"and not for {address.netloc.rpartition('@')[2]}.",
                hint="Check the address, or the connection's sites on the Credentials page.",
                retryable=False,
            )
        may_be_plain = _is_loopback(address.hostname or "") or any(
            site.startswith("http://") for site in fitting
        )
        if address.scheme != "https" and not may_be_plain:
            raise BlockError(
                f'The token of "{self.link.name}" would be sent unencrypted.',
                hint="Use https://, or write the connection's site with http:// in front.",
                retryable=False,
            )


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
