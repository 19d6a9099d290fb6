from typing import Any

from pydantic import Field

from blocks.base import Group, Spec
from blocks.catalog.files import upload_to_s3
from blocks.context import Context
from blocks.errors import BlockError
from blocks.fields import Files
from blocks.services.files import PICK_A_FILE, files_in


class DownloadToS3(upload_to_s3.UploadToS3):
    """Fetch a web address into Blockwright's own storage, or into a bucket."""

    spec = Spec(
        "download_to_s3", "Fetch a file by its address", Group.MORE, "cloud-download", position=81
    )

    url: Files = Field(None, title="Address of the file")

    async def run(self, ctx: Context) -> Any:
        if "url" not in ctx.data:
            return await super().run(ctx)
        if not (files := await files_in(ctx, self.url)):
            raise BlockError("There is no file to fetch.", hint=PICK_A_FILE)
        return (await self.upload(ctx, files[:1]))[0]
