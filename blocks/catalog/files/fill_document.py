from typing import Any

from pydantic import Field

from blocks.base import Block, Group, Spec
from blocks.context import Context, File
from blocks.fields import BlockData, Files
from blocks.services.files import SAMPLE_FILE, one_file, stem_of, with_ending


class FillDocument(Block):
    """Make a Word file from a template with marks like {{ name }}."""

    spec = Spec(
        "fill_document",
        "Fill a Word template",
        Group.DATA,
        "file-pen",
        position=70,
        sample=SAMPLE_FILE,
        keywords="letter mail merge",
    )

    file: Files = Field(title="Template")
    values: dict[str, Any] = Field(
        title="Values",
        description="A table's row with {{ lines.amount }} repeats for the list lines.",
    )
    filename: str | None = Field(None, title="Save it as")

    async def run(self, ctx: Context) -> File:
        from blocks.services.documents import word_template
        from blocks.services.documents.subprocess_reader import read_apart

        template = await one_file(ctx, self.file)
        content = await read_apart(ctx, template, word_template.fill, self.values)
        name = with_ending(self.filename or f"{stem_of(template)} filled", ".docx")
        file = await ctx.save_file(name, content)
        ctx.summarize(file["filename"])
        return file

    @classmethod
    def summary(cls, data: BlockData) -> str:
        return str(data.get("filename") or "")
