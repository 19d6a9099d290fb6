from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from email.message import EmailMessage
from typing import Annotated, Any, Self
from urllib.parse import quote, urlsplit

from pydantic import Field, model_validator

from blocks.catalog.microsoft import graph
from blocks.catalog.microsoft.drive import Drive, open_drive
from blocks.catalog.microsoft.excel import ExcelTable
from blocks.catalog.microsoft.outlook import Outlook, OutlookFolder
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
from blocks.services.storage.paths import clean_path
from blocks.wording import counted


class Microsoft(OffersMail, OffersFiles, OffersHttp):
    """Outlook mail, OneDrive, SharePoint and Excel Online."""

    spec = ConnectionSpec(
        "microsoft",
        "Microsoft 365",
        "layout-grid",
        position=10,
        guide=(
            'In the Microsoft Entra admin center, open "App registrations" and add one.',
            'Give it this redirect address, for the platform "Web": {redirect}',
            "Microsoft refuses 127.0.0.1. On your own machine, open this page at localhost.",
            'Under "Certificates & secrets", add a secret. Copy its value and the two ids here.',
            "Save, then press Connect and sign in with the account that workflows are to use.",
        ),
    )

    tenant: str = Field("organizations", pattern=r"^[\w.-]+$", title="Directory (tenant) id")
    client_id: str = Field(min_length=1, title="Application (client) id")
    client_secret: SecretText = Field(min_length=1, title="Client secret")
    for_mail: bool = Field(True, title="Use it for mail")
    for_files: bool = Field(True, title="Use it for files and Excel")
    site: str = Field(
        "",
        pattern=r"^(https://[\w.-]+(/.*)?)?$",
        title="SharePoint site",
        description="Like https://example.sharepoint.com/sites/Finance. Empty: OneDrive.",
    )
    library: Annotated[str, Advanced()] = Field(
        "", title="Its library", description="Empty: Documents."
    )
    user: Annotated[str, Advanced()] = Field(
        "",
        pattern=r"^([^\s/?#%@]+@[\w.-]+)?$",
        title="Mailbox",
        description="The address of a shared one. Empty: the account's own.",
    )
    as_app: Annotated[bool, Advanced()] = Field(
        False,
        title="Sign in as the app itself",
        description="It needs no Connect, but application permissions that an admin has granted.",
    )
    scope: Annotated[str, Advanced()] = Field(
        "", title="More permissions", description="For web requests, like Calendars.Read."
    )
    refresh_token: Annotated[SecretText, Advanced()] = Field(
        "", title="Refresh token", description="If you have one already, in place of Connect."
    )

    @model_validator(mode="after")
    def _app_has_a_place(self) -> Self:
        if self.as_app and not self.user and (self.for_mail or (self.for_files and not self.site)):
            raise ValueError("An app has no mailbox or OneDrive of its own. Name a mailbox.")
        return self

    def oauth(self) -> OAuth:
        base = f"{graph.LOGIN}/{self.tenant}/oauth2/v2.0"
        return OAuth(
            f"{base}/token",
            self.client_id,
            self.client_secret,
            "" if self.as_app else f"{base}/authorize",
            "https://graph.microsoft.com/.default" if self.as_app else self._permissions(),
            {"prompt": "select_account"},
            self.refresh_token,
            grant=_as_itself if self.as_app else None,
            secret_in_body=True,
        )

    def signs_for(self) -> list[str]:
        return [urlsplit(graph.API).netloc]

    def summary(self) -> str:
        return self.site or self.user

    async def test(self) -> str:
        await self.link.access_token()
        found = ["Connected."]
        if self.for_mail:
            outlook = self._outlook()
            folders = counted(len(await outlook.folders()), "folder")
            found.append(f"The mailbox {await outlook.address()} has {folders}.")
        if self.for_files:
            entries = counted(len(await (await self._drive()).entries("")), "item")
            found.append(
                f"The top folder of {'the site' if self.site else 'OneDrive'} has {entries}."
            )
        return " ".join(found)

    async def choices(self, what: str, fields: Mapping[str, Any]) -> list[str]:
        if what == "mail_folders":
            return list(await self._outlook().folders())
        if what == "sheets":
            _, tables = await self._tables(str(fields.get("path") or ""))
            return [table["name"] for table in tables]
        return await super().choices(what, fields)

    def mail_folder(self, name: str) -> OutlookFolder:
        return OutlookFolder(self._outlook(), name)

    async def send(
        self, message: EmailMessage, message_id: str, before_sending: Callable[[], Awaitable[None]]
    ) -> None:
        await self._outlook().send(message, message_id, before_sending)

    @asynccontextmanager
    async def files(self) -> AsyncIterator[Drive]:
        yield await self._drive()

    async def sheet(self, path: str, name: str | None, header_row: int | None) -> ExcelTable | None:
        workbook, tables = await self._tables(path) if name else ("", [])
        for table in tables:
            if table["name"].casefold() == (name or "").strip().casefold():
                filename = path.replace("\\", "/").rpartition("/")[2]
                return ExcelTable(graph.Graph(self), workbook, table, filename)
        return None

    async def _tables(self, path: str) -> tuple[str, list[dict[str, Any]]]:
        if self.as_app or not path.lower().endswith(".xlsx"):  # Excel's API is only for people.
            return "", []
        drive = await self._drive()
        if not (item := await drive.item(clean_path(drive, path))):
            return "", []
        workbook = f"{drive.address(item)}/workbook"
        return workbook, [table async for table in drive.graph.each(f"{workbook}/tables")]

    def _outlook(self) -> Outlook:
        self._require(self.for_mail, "mail")
        return Outlook(graph.Graph(self), f"/users/{self.user}" if self.user else "/me")

    async def _drive(self) -> Drive:
        self._require(self.for_files, "files")
        owner = f"/users/{quote(self.user, '@')}" if self.as_app else "/me"
        return await open_drive(graph.Graph(self), owner, self.site, self.library)

    def _require(self, is_on: bool, purpose: str) -> None:
        if not is_on:
            hint = "Turn that on at the Credentials page, and connect it again."
            message = f'The connection "{self.link.name}" is not for {purpose}.'
            raise BlockError(message, hint=hint, retryable=False)

    def _permissions(self) -> str:
        wanted = ["offline_access", "User.Read", *self.scope.split()]
        if self.for_mail:
            shared = ".Shared" if self.user else ""
            wanted += [f"Mail.ReadWrite{shared}", f"Mail.Send{shared}"]
        if self.for_files:
            wanted += (
                ["Files.ReadWrite.All", "Sites.Read.All"] if self.site else ["Files.ReadWrite"]
            )
        return " ".join(wanted)


def _as_itself(scope: str) -> dict[str, str]:
    return {"grant_type": "client_credentials", "scope": scope}
