import uuid
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from blocks.base import Block, Group, Spec
from blocks.context import Context, File
from blocks.fields import Advanced, BlockData, CredentialName, Files, PathOf, SeesSecrets
from blocks.services.files import files_in, files_of_run, flat_name
from blocks.services.llm.judge import judge
from blocks.services.options import options_from
from blocks.services.storage.paths import warn_of_empty_levels
from blocks.wording import counted

if TYPE_CHECKING:
    from blocks.services.storage.base import Store

Setting = Annotated[str | None, SeesSecrets()]
RareSetting = Annotated[str | None, SeesSecrets(), Advanced()]


class FileUpload(Block):
    """Upload files to S3, Azure Blob Storage, an SFTP server or Google Drive."""

    spec = Spec(
        "file_upload",
        "Upload files",
        Group.CONNECT,
        "cloud-upload",
        position=50,
        sample=["s3://bucket/invoice.pdf"],
        keywords="bucket",
    )

    storage_type: Literal["s3", "azure", "sftp", "google_drive"] = Field("s3", title="Upload to")
    files: Files = Field(None, title="Files", description="Empty: all of this run's.")
    credential: CredentialName = Field(
        None,
        title="Sign in with",
        description="Its username is the key id or account, and its password the secret key.",
    )
    path: Annotated[str | None, PathOf("folder")] = Field(None, title="Folder")
    s3_bucket: Setting = Field(None, title="Bucket (S3)")
    region_name: Setting = Field(None, title="Region (S3)")
    azure_blob_container_name: Setting = Field(None, title="Container (Azure)")
    sftp_host: Setting = Field(None, title="Server (SFTP)")
    google_credential_id: CredentialName = Field(None, title="Key (Google Drive)")
    google_drive_folder_id: Setting = Field(None, title="Folder's address or id (Google Drive)")
    endpoint_url: RareSetting = Field(
        None, title="Address of the service", description="For MinIO, R2 and other look-alikes."
    )
    keep_names: Annotated[bool, Advanced()] = Field(
        False,
        title="Keep the files' own names (S3, Azure)",
        description="This replaces files of the same name. Otherwise each name gets an id.",
    )
    prompt: Annotated[str | None, Advanced()] = Field(
        None, title="Let the model choose files by name", description="Such as: only invoices."
    )
    aws_access_key_id: RareSetting = Field(None, title="Access key id (S3)")
    aws_secret_access_key: RareSetting = Field(None, title="Secret key (S3)")
    azure_storage_account_name: RareSetting = Field(None, title="Account (Azure)")
    azure_storage_account_key: RareSetting = Field(None, title="Account key (Azure)")
    sftp_port: Annotated[int, Advanced()] = Field(22, ge=1, le=65535, title="Port (SFTP)")
    sftp_username: RareSetting = Field(None, title="Username (SFTP)")
    sftp_password: RareSetting = Field(None, title="Password (SFTP)")
    sftp_private_key: RareSetting = Field(None, title="Private key (SFTP)")
    sftp_private_key_passphrase: RareSetting = Field(None, title="That key's passphrase (SFTP)")
    sftp_remote_path: Annotated[RareSetting, PathOf("folder")] = Field(
        None, title="Folder on the server (SFTP)"
    )
    sftp_host_key: RareSetting = Field(
        None,
        title="The server's host key (SFTP)",
        description="The key or its SHA256: fingerprint. Empty: the first one seen is kept.",
    )

    async def run(self, ctx: Context) -> Any:
        return await self.upload(ctx, await self.chosen(ctx))

    async def chosen(self, ctx: Context) -> list[File]:
        # A field that comes out empty means no files, and never all of them.
        is_given = ctx.data.get("files") not in (None, "")
        files = await files_in(ctx, self.files) if is_given else files_of_run(ctx)
        if not (self.prompt and files):
            return files
        names = [file["filename"] for file in files]
        questions = [f"File {n} of the list fits: {self.prompt}" for n in range(1, len(files) + 1)]
        verdicts = await judge(ctx, questions, names)
        return [file for file, fits in zip(files, verdicts, strict=True) if fits]

    async def upload(self, ctx: Context, files: list[File]) -> list[str]:
        store = self._store(ctx)
        if files:
            warn_of_empty_levels(ctx, "path", self.path)
            warn_of_empty_levels(ctx, "sftp_remote_path", self.sftp_remote_path)
        if ctx.run.captures:
            await ctx.capture("Upload", {"To": store.place, "Folder": self.path or ""}, files)
            return [file["url"] for file in files]
        uris, names = [], set()
        for index, file in enumerate(files):
            name = flat_name(file)
            name = f"{index + 1} {name}" if name in names else name
            names.add(name)
            content = await ctx.read_file(file)
            unique = uuid.uuid5(uuid.UUID(ctx.idempotency_key), f"{name}/{file.get('checksum')}")
            await ctx.begin_effect(f"Did the files reach {store.place}?", "retry")
            uris.append(await store.put(name, content, str(unique)))
        ctx.summarize(f"{counted(len(uris), 'file')} to {store.place}")
        return uris

    def _store(self, ctx: Context) -> "Store":
        from blocks.services.storage import buckets, drive, sftp
        from blocks.services.storage.base import UploadOptions

        stores: dict[str, type[Store]] = {
            "s3": buckets.S3,
            "azure": buckets.Azure,
            "sftp": sftp.Sftp,
            "google_drive": drive.GoogleDrive,
        }
        return stores[self.storage_type](options_from(self, UploadOptions), ctx)

    @classmethod
    def summary(cls, data: BlockData) -> str:
        places = ("s3_bucket", "azure_blob_container_name", "sftp_host", "storage_type")
        return next((str(data[name]) for name in places if data.get(name)), "")

    @classmethod
    def needs_model(cls, data: BlockData) -> bool:
        return bool(data.get("prompt"))
