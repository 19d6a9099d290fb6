import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from email.message import EmailMessage
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from blocks.catalog.google import apis
from blocks.catalog.google.drive import SHEET, Drive
from blocks.catalog.google.gmail import Gmail, GmailFolder
from blocks.catalog.google.sheets import GoogleSheet, Spreadsheet
from blocks.connections import (
    ConnectionSpec,
    OAuth,
    OffersFiles,
    OffersHttp,
    OffersMail,
    SecretText,
)
from blocks.errors import BlockError
from blocks.fields import Advanced
from blocks.services.http.google_key import signed_grant
from blocks.services.storage.paths import clean_path
from blocks.wording import counted

SCOPES = "https://www.googleapis.com/auth/"


class Google(OffersMail, OffersFiles, OffersHttp):
    """Gmail, Google Drive and Google Sheets."""

    spec = ConnectionSpec(
        "google",
        "Google",
        "globe",
        position=20,
        guide=(
            "In the Google Cloud console, enable the Gmail, Drive and Sheets APIs for a project.",
            'Make its audience "Internal", or publish it. In testing, it works for only 7 days.',
            'Add an OAuth client of the type "Web application", with this redirect: {redirect}',
            "Copy its id and secret here, save, then press Connect and agree to everything.",
            "Or paste a service account's key, and share your sheets and folders with its address.",
        ),
    )

    client_id: str = Field("", title="Client id")
    client_secret: SecretText = Field("", title="Client secret")
    service_account: SecretText = Field(
        "", title="Or a service account's key", description="The whole JSON file."
    )
    for_mail: bool = Field(True, title="Use it for mail")
    for_files: bool = Field(True, title="Use it for files and sheets")
    folder: str = Field(
        "", title="Folder", description="The link to a folder or a shared drive. Empty: My Drive."
    )
    user: Annotated[str, Advanced()] = Field(
        "",
        title="The service account acts as",
        description="A person's address, which Gmail needs. An admin must have delegated that.",
    )
    scope: Annotated[str, Advanced()] = Field(
        "", title="More scopes", description="For web requests, with spaces between them."
    )
    refresh_token: Annotated[SecretText, Advanced()] = Field(
        "", title="Refresh token", description="If you have one already, in place of Connect."
    )

    @model_validator(mode="before")
    @classmethod
    def _key_as_text(cls, given: Any) -> Any:
        key = given.get("service_account") if isinstance(given, dict) else None
        return given | {"service_account": json.dumps(key)} if isinstance(key, dict) else given

    @model_validator(mode="after")
    def _signs_in_one_way(self) -> Self:
        if bool(self.service_account) == bool(self.client_id and self.client_secret):
            raise ValueError("Give either a client id and its secret, or a service account's key.")
        if self.service_account:
            try:
                self._signed_grant("")
            except (ValueError, KeyError, TypeError, AttributeError):
                raise ValueError("That is not the JSON key of a service account.") from None
        if not re.fullmatch(r"[\w-]+", self._root()):
            raise ValueError("That is not the link to a folder of Google Drive.")
        return self

    def oauth(self) -> OAuth:
        scopes = self.scope.split()
        scopes += [f"{SCOPES}gmail.modify"] if self._has_mail() else []
        scopes += [f"{SCOPES}drive"] if self.for_files else []  # Sheets takes it too.
        if self.service_account:
            return OAuth(self._token_url(), scope=" ".join(scopes), grant=self._signed_grant)
        return OAuth(
            apis.TOKEN,
            self.client_id,
            self.client_secret,
            apis.AUTHORIZE,
            " ".join(scopes),
            {"access_type": "offline", "prompt": "consent"},  # Or no refresh token is given.
            self.refresh_token,
            secret_in_body=True,
        )

    def signs_for(self) -> list[str]:
        return [apis.SITE]

    def summary(self) -> str:
        return self.user or (self._key()["client_email"] if self.service_account else "")

    def secrets(self) -> list[str]:
        return super().secrets() + ([self._key()["private_key"]] if self.service_account else [])

    async def test(self) -> str:
        await self.link.access_token()
        found = ["Connected."]
        if self._has_mail():
            found.append(f"The mailbox is {(await self._gmail().profile())['emailAddress']}.")
        if self.for_files:
            found.append(f"The folder has {counted(len(await self._drive().entries('')), 'item')}.")
        return " ".join(found)

    async def choices(self, what: str, fields: Mapping[str, Any]) -> list[str]:
        if what == "mail_folders":
            return list(await self._gmail().labels())
        if what == "sheets":
            book = await self.spreadsheet(
                str(fields.get("path") or fields.get("spreadsheet_url") or "")
            )
            return [sheet["title"] for sheet in await book.sheets()] if book else []
        return await super().choices(what, fields)

    def mail_folder(self, name: str) -> GmailFolder:
        return GmailFolder(self._gmail(), name)

    async def send(
        self, message: EmailMessage, message_id: str, before_sending: Callable[[], Awaitable[None]]
    ) -> None:
        await self._gmail().send(message, message_id, before_sending)

    @asynccontextmanager
    async def files(self) -> AsyncIterator[Drive]:
        yield self._drive()

    async def sheet(
        self, path: str, name: str | None, header_row: int | None
    ) -> GoogleSheet | None:
        if book := await self.spreadsheet(path):
            return GoogleSheet(book, await book.sheet(name), header_row)
        if "." not in path.rpartition("/")[2]:
            hint = "Give its link, or its path in the connection's folder."
            raise BlockError(f'There is no Google Sheet "{path}".', hint=hint, retryable=False)
        return None

    async def spreadsheet(self, path: str) -> Spreadsheet | None:
        """By its link, or its path."""
        drive = self._drive()
        if book := Spreadsheet.at_link(drive.api, path):
            return book
        item = await drive.item(clean_path(drive, path))
        return Spreadsheet(drive.api, item["id"]) if item and item["mimeType"] == SHEET else None

    def _gmail(self) -> Gmail:
        self._require(self._has_mail(), "mail")
        return Gmail(apis.Apis(self))

    def _drive(self) -> Drive:
        self._require(self.for_files, "files and sheets")
        return Drive(apis.Apis(self), self._root())

    def _has_mail(self) -> bool:
        return self.for_mail and bool(self.user or not self.service_account)

    def _require(self, is_on: bool, purpose: str) -> None:
        if not is_on:
            message = f'The connection "{self.link.name}" is not set up for {purpose}.'
            raise BlockError(message, hint="Change that on the Credentials page.", retryable=False)

    def _root(self) -> str:
        return self.folder.strip().partition("?")[0].rstrip("/").rpartition("/")[2] or "root"

    def _key(self) -> Any:
        return json.loads(self.service_account)

    def _token_url(self) -> str:
        return str(self._key().get("token_uri") or apis.TOKEN)

    def _signed_grant(self, scope: str) -> dict[str, str]:
        return signed_grant(self._key(), self._token_url(), scope, self.user)
