import csv
import io
from datetime import date, datetime

import pytest
import xlsxwriter
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from blocks.errors import BlockError
from blocks.services.documents.base import Options
from blocks.services.documents.reader import read
from tests.blocks.documents import saved, xlsx, zipped
from tests.blocks.one import block, log_of, stored

CLEAN = "Nr;Name;Sum\n000417;Müller;1.234,50\n000418;Café €;2,00\n"
ROWS = [
    {"Nr": "000417", "Name": "Müller", "Sum": "1.234,50"},
    {"Nr": "000418", "Name": "Café €", "Sum": "2,00"},
]
SAVED_AS = {
    "a byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "UTF-16 with tabs": CLEAN.replace(";", "\t").encode("utf-16"),
    "commas": 'Nr,Name,Sum\n000417,Müller,"1.234,50"\n000418, Café €, "2,00"',
    "bars": CLEAN.replace(";", "|"),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "a sep line": f"sep=;\r\n{CLEAN}",
    "a title": f"Invoices, January\n\n{CLEAN}",
    "a padded title": f"Invoices;;\nAccount:;1234;\n;;\n{CLEAN}",
    "empty rows": CLEAN.replace("\n", "\n;;\n\n"),
    "a delimiter at the end": CLEAN.replace("\n", ";\n"),
    "an empty first column": "".join(f";{line}\n" for line in CLEAN.splitlines()),
    "zeros kept for Excel": CLEAN.replace("000417", '="000417"'),
    "a total": f"{CLEAN}Total;;1.236,50",
    "units": CLEAN.replace("Sum\n", "Sum\n;;EUR\n"),
    "accents apart": CLEAN.replace("ü", "u\u0308"),
    "a code fence": f"```csv\n{CLEAN}```\n",
    "a repeated header": CLEAN.replace("000418", "Nr;Name;Sum\n000418"),
}


def rows_in(content, filename="export", **options):
    content = content.encode() if isinstance(content, str) else content
    return read(content, filename, Options(**options)).content


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_csv_as_people_save_it_gives_the_rows_of_a_clean_one(way):
    assert rows_in(SAVED_AS[way]) == ROWS


@pytest.mark.parametrize(
    ("text", "options", "rows"),
    [
        ("a,b", {}, []),
        ("Name\nAda\nBo; Jr\nCy", {}, [{"Name": "Ada"}, {"Name": "Bo; Jr"}, {"Name": "Cy"}]),
        (
            "a,a,\n1,2,3\n4",
            {},
            [{"a": "1", "a (2)": "2", "Column 3": "3"}, {"a": "4", "a (2)": "", "Column 3": ""}],
        ),
        ('a,b\n1,"x;\n;y\n;z"', {}, [{"a": "1", "b": "x;\n;y\n;z"}]),
        (",a,b\n0,x,y", {}, [{"Column 1": "0", "a": "x", "b": "y"}]),
        ("Who,,,Money\nId,A,B,Sum\n1,x,y,2", {}, [{"Id": "1", "A": "x", "B": "y", "Sum": "2"}]),
        (
            "a,b\nx,1\nTotal,1",
            {"keep_all_rows": True},
            [{"a": "x", "b": "1"}, {"a": "Total", "b": "1"}],
        ),
        ("1,2", {"header_row": 0}, [{"Column 1": "1", "Column 2": "2"}]),
        ("x,y\na,b\n1,2", {"header_row": 2}, [{"a": "1", "b": "2"}]),
        ("Sum\n1,50\n2,00", {"delimiter": "tab"}, [{"Sum": "1,50"}, {"Sum": "2,00"}]),
        ("Имя;n\nЯна;1".encode("cp1251"), {"encoding": "cp1251"}, [{"Имя": "Яна", "n": "1"}]),
    ],
)
def test_an_unusual_table_loses_no_cell(text, options, rows):
    assert rows_in(text, **options) == rows


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("a,b\n1,2\n3,4,5\n6,7", "Line 3 has 3 cells, but the header has 2"),
        ('a,b\n1,"2\n3,4', "Line 2 opens a quote"),
        ("Sum\n1,50\n2,00", "not clear which line is the header"),
        (" \n", "It is empty"),
        ("<!DOCTYPE html><form>", "web page"),
        (bytes(range(256)), "not text"),
        (xlsx(a=[[1]])[:-50], "damaged"),
    ],
)
def test_a_file_that_cannot_be_read_for_sure_names_the_cause(content, words):
    with pytest.raises(BlockError, match=words):
        rows_in(content)


CELLS = st.text("ab1 ,;|\t\"'\nü€é", max_size=6).map(str.strip)


@settings(max_examples=150)
@given(
    st.lists(st.lists(CELLS, min_size=2, max_size=2), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_written_table_is_read_back(cells, delimiter, encoding):
    rows = [{"Id": f"0{n}", "A": a, "B": b} for n, (a, b) in enumerate(cells)]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    assert rows_in(text.getvalue().encode(encoding)) == rows


def test_excel_gives_dates_numbers_and_nulls():
    table = [
        ["Invoices"],
        [],
        ["Nr", "Due", "Sum", "Paid"],
        ["000417", date(2026, 1, 31), 0.1 + 0.2, True],
        [418, datetime(2026, 2, 1, 9, 30), None, False],
    ]
    assert rows_in(xlsx(Empty=[], About=[["Exported today"]], Data=table), "wrongly named.csv") == [
        {"Nr": "000417", "Due": "2026-01-31", "Sum": 0.3, "Paid": True},
        {"Nr": 418, "Due": "2026-02-01T09:30:00", "Sum": None, "Paid": False},
    ]


def test_an_error_cell_is_not_taken_for_an_empty_one():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Note", "Sum"])
        sheet.write(1, 0, '<c t="e">')
        sheet.write_formula(1, 1, "=1/0", value="#DIV/0!")
    assert rows_in(content.getvalue()) == [{"Note": '<c t="e">', "Sum": "#DIV/0!"}]


def test_a_sheet_is_chosen_by_name_or_number():
    book = xlsx(First=[["a"], [1]], Second=[["b"], [2]])
    assert rows_in(book, sheet="second") == rows_in(book, sheet="2") == [{"b": 2}]
    with pytest.raises(BlockError, match='Did you mean "Second"'):
        rows_in(book, sheet="Secnd")


def test_old_excel_and_opendocument_files_are_read():
    book = xlwt.Workbook()
    sheet = book.add_sheet("One")
    sheet.write(0, 0, "Due")
    sheet.write(1, 0, date(2026, 1, 31), xlwt.easyxf(num_format_str="DD.MM.YYYY"))
    cells = (
        '<table:table-cell office:value-type="string"><text:p>Due</text:p></table:table-cell>',
        '<table:table-cell office:value-type="date" office:date-value="2026-01-31"/>',
    )
    rows = "".join(f"<table:table-row>{cell}</table:table-row>" for cell in cells)
    ods = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<office:spreadsheet><table:table table:name="One">{rows}</table:table>'
        "</office:spreadsheet>",
    }
    assert rows_in(saved(book.save)) == rows_in(zipped(ods)) == [{"Due": "2026-01-31"}]


def test_the_run_shows_the_encoding_the_delimiter_and_what_was_left_out(engine):
    file = stored("a.csv", f"Title\n{CLEAN}".encode("cp1252"))
    flow = [block("file_url_parser", file_url="{{ upload }}")]
    run = engine.run(flow, {"upload": file}, parameters=[{"key": "upload", "type": "file"}])
    assert run.result == ROWS
    assert run.row.blocks.get().summary == "2 rows (Windows-1252, semicolons)"
    assert "Line 1 is above the header" in log_of(run)
