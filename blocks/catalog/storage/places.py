"""The connections that offer files and nothing else."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Annotated, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from blocks.connections import ConnectionSpec, FileStore, OffersFiles, Secret, SecretText
from blocks.errors import BlockError
from blocks.fields import Advanced, Control
from blocks.services.storage.paths import explained, files_matching
from blocks.wording import counted


def _host(text: str) -> str:
    name = text.strip().strip("\\/")
    if not name or any(mark in name for mark in "/\\ @") or name.count(":") == 1:
        raise ValueError("Give only the server's name or address, like files.example.com.")
    return name


Host = Annotated[str, AfterValidator(_host)]


class Place(OffersFiles):
    async def test(self) -> str:
        with explained(self.summary(), ""):
            async with self.files() as store:
                folders = sum(entry.is_folder for entry in await store.entries(""))
                files = len(await files_matching(store, "", None))
        return f"{self.summary()} holds {counted(folders, 'folder')} and {counted(files, 'file')}."


class Folder(Place):
    """A folder on the machine where Blockwright runs. Only the installation's admins add one."""

    spec = ConnectionSpec(
        "folder", "Folder on the server", "folder", position=30, is_on_server=True
    )

    path: str = Field(
        min_length=1,
        title="Folder",
        description="Its whole path, like /srv/invoices. Every worker must see it there.",
    )

    def server_paths(self) -> list[str]:
        return [self.path]

    def summary(self) -> str:
        return self.path

    @asynccontextmanager
    async def files(self) -> AsyncIterator[FileStore]:
        from blocks.services.storage.folder_store import FolderStore

        root = self.link.server_path(self.path)
        if not root.is_dir():  # To make it would hide that a disk is not mounted.
            hint = "Make it, or mount it, on every machine that runs a worker."
            raise BlockError(f"The server has no folder {self.path}.", hint=hint)
        yield FolderStore(root)


class Smb(Place):
    """A shared folder of a Windows server, a NAS or Samba."""

    spec = ConnectionSpec("smb", "Windows share (SMB)", "network", position=31)

    host: Host = Field(title="Server", description=r"In \\files\accounts, this is files.")
    share: str = Field(title="Share", description=r"In \\files\accounts, this is accounts.")
    username: str = Field(min_length=1, title="Username", description=r"Like DOMAIN\name.")
    password: SecretText = Field(min_length=1, title="Password")
    port: Annotated[int, Advanced()] = Field(445, ge=1, le=65535, title="Port")

    @field_validator("share")
    @classmethod
    def _is_one_name(cls, share: str) -> str:
        name = share.strip("\\/ ")
        if not name.strip(".") or "/" in name or "\\" in name:
            raise ValueError("Give only the share's name. Blocks name the folders inside it.")
        return name

    def summary(self) -> str:
        return rf"\\{self.host}\{self.share}"

    @asynccontextmanager
    async def files(self) -> AsyncIterator[FileStore]:
        from blocks.services.storage.smb_store import open_share

        account = (self.host, self.port, self.share, self.username, self.password)
        async with open_share(self.link.network, *account) as store:
            yield store


class Sftp(Place):
    """A server that takes files over SSH."""

    spec = ConnectionSpec("sftp", "SFTP server", "server", position=32)

    host: Host = Field(title="Server")
    username: str = Field(min_length=1, title="Username")
    password: SecretText = Field("", title="Password", description="Or the key's passphrase.")
    private_key: Annotated[str, Secret(), Control("multiline")] = Field(
        "", title="Private key", description="In place of a password: OpenSSH's form, or PEM."
    )
    port: Annotated[int, Advanced()] = Field(22, ge=1, le=65535, title="Port")
    path: Annotated[str, Advanced()] = Field(
        "", title="Top folder", description="Empty: where the account starts. / is everything."
    )
    host_key: Annotated[str, Advanced()] = Field(
        "",
        title="The server's host key",
        description="The key or its SHA256: fingerprint. Empty: the first one seen is kept.",
    )

    @model_validator(mode="after")
    def _can_sign_in(self) -> Self:
        if not (self.password or self.private_key):
            raise ValueError("Give a password or a private key.")
        return self

    def summary(self) -> str:
        return f"{self.username}@{self.host}"

    @asynccontextmanager
    async def files(self) -> AsyncIterator[FileStore]:
        from blocks.services.storage.sftp_store import Account, open_sftp

        account = Account(
            self.host,
            self.port,
            self.username,
            self.password,
            self.private_key,
            passphrase=self.password,
            host_key=self.host_key,
            host_key_field="the connection's host key",
        )
        pin = partial(self.link.pin, str(account))
        async with open_sftp(self.link.network, account, self.path or ".", pin=pin) as store:
            yield store


class S3(Place):
    """A bucket of Amazon S3, or of a look-alike such as MinIO or R2."""

    spec = ConnectionSpec("s3", "S3 bucket", "cylinder", position=33)

    bucket: str = Field(min_length=1, title="Bucket")
    region: str = Field("", title="Region", description="Empty: us-east-1.")
    access_key_id: str = Field(min_length=1, title="Access key id")
    secret_access_key: SecretText = Field(min_length=1, title="Secret key")
    endpoint_url: str = Field(
        "", title="Address of the service", description="Only for MinIO, R2 and other look-alikes."
    )
    session_token: Annotated[SecretText, Advanced()] = Field("", title="Session token")

    @field_validator("bucket", "region")
    @classmethod
    def _is_a_name(cls, text: str) -> str:
        name = text.strip().removeprefix("s3://").rstrip("/")
        if not all(it.isascii() and (it.isalnum() or it in "._-") for it in name):
            raise ValueError("This is only letters, digits, dots and dashes.")
        return name

    def summary(self) -> str:
        return f"s3://{self.bucket}"

    @asynccontextmanager
    async def files(self) -> AsyncIterator[FileStore]:
        from blocks.services.storage.s3_store import S3Store

        keys = (self.access_key_id.strip(), self.secret_access_key, self.session_token or None)
        region, endpoint = self.region or "us-east-1", self.endpoint_url.strip()
        yield S3Store(self.link.network, self.bucket, endpoint, region, keys)
