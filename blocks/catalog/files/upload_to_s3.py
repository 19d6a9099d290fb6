from typing import Any

from blocks.base import Group, Spec
from blocks.catalog.files import file_upload
from blocks.context import Context, File


class UploadToS3(file_upload.FileUpload):
    """Give the addresses of files in Blockwright's own storage, or upload them to a bucket."""

    spec = Spec("upload_to_s3", "Get links to files", Group.MORE, "archive", position=80)

    async def upload(self, ctx: Context, files: list[File]) -> Any:
        if self.s3_bucket or self.storage_type != "s3":
            return await super().upload(ctx, files)
        return [file["url"] for file in files]
