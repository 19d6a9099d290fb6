"""Workbooks that Excel opens, however they were made."""

import io
import zipfile

import pytest
import xlwt
from msoffcrypto.format.ooxml import OOXMLFile

from blocks.errors import BlockError
from blocks.language.values import to_text
from tests.blocks.documents import saved, xlsx, zipped
from tests.blocks.test_reading_tables import rows_in

TABLE = [["Invoice", "Supplier", "Amount"], ["A-1", "Acme", 12.5], ["A-2", "North", 80]]
ROWS = [dict(zip(TABLE[0], line, strict=True)) for line in TABLE[1:]]
BOOK = xlsx(One=TABLE)


def renamed(change):
    with zipfile.ZipFile(io.BytesIO(BOOK)) as archive:
        return zipped({change(name): archive.read(name) for name in archive.namelist()})


def with_other_times():
    content = bytearray(BOOK)
    with zipfile.ZipFile(io.BytesIO(BOOK)) as archive:
        for member in archive.infolist():
            content[member.header_offset + 10] ^= 1
    return bytes(content)


def locked(password):
    content = io.BytesIO()
    OOXMLFile(io.BytesIO(BOOK)).encrypt(password, content)
    return content.getvalue()


MADE = {
    "two times for each member": with_other_times,
    "backslashes": lambda: renamed(lambda name: name.replace("/", "\\")),
    "capitals": lambda: renamed(lambda name: name.replace("workbook", "Workbook")),
    "a locked structure": lambda: locked("VelvetSweatshop"),
    "a title at both ends": lambda: xlsx(One=[["Invoices", None, "Page 1"], *TABLE]),
    "a date at the title's end": lambda: xlsx(One=[["Invoices", None, "2026-01-31"], *TABLE]),
    "a margin": lambda: xlsx(One=[[], *([None, *line] for line in TABLE)]),
}


@pytest.mark.parametrize("way", MADE)
def test_an_unusual_workbook_gives_the_rows_of_a_plain_one(way):
    assert rows_in(MADE[way]()) == ROWS


def test_a_locked_workbook_opens_with_its_password_and_otherwise_asks_for_it():
    content = locked("sésame")
    assert rows_in(content, password="sésame") == ROWS
    for wrong in (None, "sesame"):
        with pytest.raises(BlockError, match="It has a password"):
            rows_in(content, password=wrong)


def test_an_old_excel_file_keeps_its_errors_and_its_zeros():
    book = xlwt.Workbook()
    sheet = book.add_sheet("One")
    sheet.write(1, 1, "Sum")
    sheet.write(2, 1, 11.1, xlwt.easyxf(num_format_str="#,##0.00"))
    sheet.row(3).set_cell_error(1, "#DIV/0!")
    assert [to_text(row["Sum"]) for row in rows_in(saved(book.save))] == ["11.10", "#DIV/0!"]


def test_an_opendocument_file_keeps_its_errors_and_its_zeros():
    cells = {
        "Sum": 'office:value-type="string"',
        "1.211,10 €": 'office:value-type="currency" office:value="1211.1"',
        "1.200": 'office:value-type="float" office:value="1200"',
        "#DIV/0!": 'table:formula="of:=1/0" office:value-type="string" office:string-value=""',
    }
    rows = "".join(
        f"<table:table-row><table:table-cell {kind}><text:p>{text}</text:p></table:table-cell>"
        "</table:table-row>"
        for text, kind in cells.items()
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    ods = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<office:spreadsheet {spaces}><table:table table:name="One">{rows}'
        "</table:table></office:spreadsheet>",
    }
    assert [to_text(row["Sum"]) for row in rows_in(zipped(ods))] == ["1211.10", "1200", "#DIV/0!"]
