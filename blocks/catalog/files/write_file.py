import asyncio
import json
from pathlib import PurePath
from typing import Annotated, Any, Literal

from pydantic import Field

from blocks.base import Block, Group, Spec
from blocks.context import Context, File
from blocks.errors import BlockError
from blocks.fields import Advanced, BlockData, Control, Names
from blocks.language.values import to_text
from blocks.services.documents import prose, writer
from blocks.services.files import files_in, flat_name, is_file, one_file, with_ending

TEXTS_AND_TABLES = ("csv", "tsv", "xlsx", "txt", "md")
ENDINGS = (*TEXTS_AND_TABLES, "json", "zip", "pdf", "docx", "html", "xml")
SAMPLE = {"filename": "report.csv", "file_size": 120, "checksum": "", "url": "", "artifact_id": ""}


class WriteFile(Block):
    """Make a CSV, Excel, PDF, Word, JSON, XML, text or ZIP file, to send or to put in a folder."""

    spec = Spec(
        "write_file",
        "Make a file",
        Group.DATA,
        "file-plus",
        position=20,
        starts_with={"filename": "report.xlsx"},
        sample=SAMPLE,
        is_common=True,
        keywords="save Excel spreadsheet CSV export report",
    )

    filename: str = Field(
        title="File name",
        description="Its ending sets the kind, like .xlsx, .csv, .pdf, .docx or .zip.",
    )
    content: Annotated[Any, Control("list")] = Field(
        title="What to save", description="Rows for a table, files for a ZIP, or a PDF to rename."
    )
    number_columns: Annotated[Names, Control("column"), Advanced()] = Field(
        [], title="Columns to save as numbers", description="Other text stays text."
    )
    delimiter: Annotated[Literal[",", ";", "|"], Advanced()] = Field(
        ",", title="Character between CSV cells"
    )

    async def run(self, ctx: Context) -> File:
        name = self.filename.strip()
        ending = name.rpartition(".")[2].lower()
        listed = self.content if isinstance(self.content, list) else [self.content]
        holds_files = any(map(is_file, listed))
        if holds_files and ending not in ("zip", "json", *TEXTS_AND_TABLES):
            return await self._copy(ctx, name)
        if "." not in name or ending not in ENDINGS:
            raise BlockError(
                f'"{name}" is not a kind of file that can be written.',
                hint=f"End the name with one of .{', .'.join(ENDINGS)}.",
                retryable=False,
            )
        if ending == "zip":
            files = await files_in(ctx, self.content)
            members = [(flat_name(file), await ctx.read_file(file)) for file in files]
            content = await asyncio.to_thread(writer.as_zip, members)
        elif ending == "pdf":
            from blocks.services.browser.printing import print_html

            content = await print_html(ctx, await asyncio.to_thread(prose.as_html, self.content))
        else:
            content = await asyncio.to_thread(self._encoded, ending)
        file = await ctx.save_file(name, content)
        ctx.summarize(file["filename"])
        return file

    async def _copy(self, ctx: Context, name: str) -> File:
        """The same file under another name. It keeps its own ending, as it keeps its kind."""
        source = await one_file(ctx, self.content)
        ending = PurePath(flat_name(source)).suffix.lower()
        file = await ctx.save_file(with_ending(name, ending), await ctx.read_file(source))
        ctx.summarize(file["filename"])
        return file

    def _encoded(self, ending: str) -> bytes:
        if ending == "xlsx":
            return writer.as_xlsx(self._sheets())
        if ending in ("csv", "tsv"):
            grid, _ = writer.grid_of(self.content, self.number_columns)
            return writer.as_csv(grid, "\t" if ending == "tsv" else self.delimiter)
        if ending == "docx":
            return prose.as_docx(self.content)
        if ending == "xml":
            return prose.as_xml(self.content)
        if ending == "html":
            text = prose.as_html(self.content)
        elif ending == "json":
            text = json.dumps(self.content, indent=2, ensure_ascii=False) + "\n"
        elif isinstance(self.content, list):
            text = "".join(f"{to_text(line)}\n" for line in self.content)
        else:
            text = to_text(self.content)
        return text.encode(errors="replace")

    def _sheets(self) -> dict[str, tuple[writer.Grid, bool]]:
        """An object of lists, such as the result of `match_rows`, gives a sheet for each."""
        lists = self.content if isinstance(self.content, dict) else {}
        if not lists or not all(isinstance(rows, list) for rows in lists.values()):
            lists = {"Sheet1": self.content}
        return {name: writer.grid_of(rows, self.number_columns) for name, rows in lists.items()}

    @classmethod
    def summary(cls, data: BlockData) -> str:
        return str(data.get("filename") or "")
