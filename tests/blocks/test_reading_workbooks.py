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


def test_a_web_page_or_xml_named_xls_is_read_as_the_table_it_is():
    rows = [{name: str(cell) for name, cell in row.items()} for row in ROWS]
    lines = "".join("<tr>" + "".join(f"<td>{cell}" for cell in line) for line in TABLE)
    table = f"<table><tr><th colspan=3>Statement</tr>{lines}</table>"
    page = f"<html><body><table><tr><td>Menu</table>{table}</body></html>"
    cells = ("".join(f"<Cell><Data>{cell}</Data></Cell>" for cell in line) for line in TABLE)
    xml = (
        '<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">'
        f"<Worksheet><Table><Row>{'</Row><Row>'.join(cells)}</Row></Table></Worksheet></Workbook>"
    )
    for content in (table, page, page.encode("utf-16"), xml):
        assert rows_in(content, "statement.xls") == rows
    with pytest.raises(BlockError, match="sign-in"):
        rows_in(f"<html>{table}<input type=password></html>", "statement.xls")


def test_xml_is_read_as_data_when_asked_and_fetches_nothing(tmp_path):
    xml = """<?xml version="1.0" encoding="ISO-8859-1"?><o:Orders xmlns:o="urn:x">
      <Order no="007"><Line>Café</Line><Line>Tea</Line></Order>
      <Order no="8"><Line>Milk</Line><Sum currency="EUR">1.10</Sum></Order></o:Orders>"""
    second = {"@no": "8", "Line": ["Milk"], "Sum": {"@currency": "EUR", "#text": "1.10"}}
    assert rows_in(xml.encode("latin-1"), "a.xml", file_type="xml") == {
        "Orders": {"Order": [{"@no": "007", "Line": ["Café", "Tea"]}, second]}
    }
    assert rows_in("<a>1</a>", "a.xml") == "<a>1</a>"
    (tmp_path / "private").write_text("private")
    entity = f'<!DOCTYPE a [<!ENTITY e SYSTEM "file://{tmp_path}/private">]><a>&e;</a>'
    for content in (entity, "<a><b></a>"):
        with pytest.raises(BlockError, match="not valid XML"):
            rows_in(content, "a.xml", file_type="xml")
