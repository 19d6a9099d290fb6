from pydantic import Field

from blocks.base import Block, Group, Spec
from blocks.context import Context, File
from blocks.errors import BlockError
from blocks.fields import BlockData, Files
from blocks.services.documents.base import MAX_UNPACKED, MB, RefusedValueError
from blocks.services.files import PICK_A_FILE, SAMPLE_FILE, files_in, with_ending
from blocks.wording import counted


class MergePdf(Block):
    """Join PDFs into one, in the order given."""

    spec = Spec(
        "merge_pdf",
        "Merge PDFs",
        Group.DATA,
        "files",
        position=74,
        sample=SAMPLE_FILE,
        keywords="combine join",
    )

    files: Files = Field(title="PDFs")
    filename: str = Field("merged.pdf", title="Save it as")

    async def run(self, ctx: Context) -> File:
        from blocks.services.documents import pdf_pages
        from blocks.services.documents.subprocess_reader import apart

        files = await files_in(ctx, self.files)
        if not files:
            raise BlockError("There are no files to merge.", hint=PICK_A_FILE, retryable=False)
        if sum(file.get("file_size", 0) for file in files) > MAX_UNPACKED:
            message = f"Together they are larger than the limit of {MAX_UNPACKED // MB} MB."
            raise BlockError(message, retryable=False)
        contents = [(file["filename"], await ctx.read_file(file)) for file in files]
        try:
            content, pages = await apart(pdf_pages.merge, contents)
        except RefusedValueError as error:
            raise BlockError(str(error), retryable=False) from None
        ctx.summarize(f"{counted(pages, 'page')} from {counted(len(files), 'file')}")
        return await ctx.save_file(with_ending(self.filename, ".pdf"), content)

    @classmethod
    def summary(cls, data: BlockData) -> str:
        return str(data.get("filename") or "")
