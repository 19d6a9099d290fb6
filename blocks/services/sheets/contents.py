"""From a file's bytes to its rows and back. This runs in a process of its own."""

from dataclasses import dataclass

from blocks.rows import Changes, Grid
from blocks.services.documents import reader, writer
from blocks.services.documents.base import UnreadableFileError
from blocks.services.sheets.csv_file import CsvFile
from blocks.services.sheets.grid import SheetError
from blocks.services.sheets.workbook import Workbook
from blocks.services.sheets.workbook_edit import WorkbookEdit

WORKBOOKS = (".xlsx", ".xlsm")
ENDINGS = (*WORKBOOKS, ".csv", ".tsv")


@dataclass(frozen=True)
class Source:
    filename: str
    sheet: str | None
    header_row: int | None


def grid_in(content: bytes, source: Source) -> Grid:
    return _opened(content, source).grid


def changed(
    content: bytes | None, source: Source, changes: Changes
) -> tuple[bytes, str, list[str]]:
    """The new content, a note for the log, and warnings."""
    warnings: list[str] = []
    opened, note = _opened(content or b"", source), ""
    if isinstance(opened, Workbook):
        edit = WorkbookEdit(opened)
        content, note = edit.changed(changes), " ".join(edit.notes)
        warnings = edit.checks.warnings
    else:
        content = opened.changed(changes)
    expected = len(opened.grid.rows) + len(changes.added) - len(changes.deleted)
    if len(grid_in(content, source).rows) != expected:
        raise SheetError(
            "A row would be taken for a title, a header or a total, and not be found again.",
            "Set header_row, and save no row that is only a total.",
        )
    return content, note, warnings


def _opened(content: bytes, source: Source) -> Workbook | CsvFile:
    if content.startswith(reader.OLD_OFFICE):
        hint = "Save it as .xlsx, with no password."
        raise UnreadableFileError("It has a password, or is in Excel's old format.", hint)
    if content.startswith(reader.ZIP):
        return Workbook(content, source.sheet, source.header_row)
    if not source.filename.lower().endswith(WORKBOOKS):
        return CsvFile(content, source.filename, source.header_row)
    if content:
        raise UnreadableFileError("It is no xlsx workbook.", "Open it, and save it as .xlsx.")
    if source.filename.lower().endswith(".xlsm"):
        raise UnreadableFileError("A workbook with macros is not made here.", "Name it .xlsx.")
    blank = writer.as_xlsx({source.sheet or "Sheet1": ([], True)})
    return Workbook(blank, source.sheet, source.header_row)
