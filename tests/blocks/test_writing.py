import io
import json
import zipfile

import pytest

from blocks.services.documents.base import Options
from blocks.services.documents.reader import read
from tests.blocks.one import block, failure_of, stored

ROWS = [{"Nr": "000417", "Name": 'Müller, "Jo"\nLtd', "Sum": "-12.50"}, {"Nr": "2", "Note": "x"}]
RISKY = ["=1+1", "+SUM(A1)", "-2+3", "@A1", " =1", "{=1}", "http://example.com", "<r>x</r>"]


def written(engine, filename, content, **fields):
    run = engine.run([block("write_file", filename=filename, content=content, **fields)])
    assert run.status == "completed", run
    return run.read(run.result)


@pytest.mark.parametrize(("ending", "blank"), [("csv", ""), ("tsv", ""), ("xlsx", None)])
def test_a_written_table_reads_back_with_every_column(engine, ending, blank):
    rows = read(written(engine, f"a.{ending}", ROWS), "a", Options()).content
    assert rows == [dict.fromkeys(["Nr", "Name", "Sum", "Note"], blank) | row for row in ROWS]


def test_no_text_becomes_a_formula_in_a_csv(engine):
    lines = written(engine, "a.csv", [{"=A": text} for text in RISKY[:5]]).decode().splitlines()
    assert lines == ["'=A", *(f"'{text}" for text in RISKY[:5])]


def test_no_text_becomes_a_formula_a_link_or_markup_in_excel(engine):
    content = written(engine, "a.xlsx", [{"A": text} for text in RISKY])
    sheet = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet
    assert b"hyperlink" not in sheet
    assert read(content, "a", Options()).content == [{"A": text.strip()} for text in RISKY]


def test_excel_gets_a_sheet_for_each_list_and_numbers_where_asked(engine):
    sheets = {"a/b": [{"Sum": "1.234,50 €", "Id": 12345678901234567890}], "none": []}
    content = written(engine, "a.xlsx", sheets, number_columns="Sum")
    rows = read(content, "a", Options(sheet="a_b")).content
    assert rows == [{"Sum": 1234.5, "Id": "12345678901234567890"}]


def test_json_text_and_zip_files_are_written(engine):
    assert json.loads(written(engine, "a.json", ROWS)) == ROWS
    assert written(engine, "a.txt", ["ü", 2]).decode() == "ü\n2\n"
    files = [stored("a.txt", "1"), stored("a.txt", "2"), stored("b", "3") | {"filename": "../b"}]
    archive = zipfile.ZipFile(io.BytesIO(written(engine, "a.zip", files)))
    found = {name: archive.read(name) for name in archive.namelist()}
    assert found == {"a.txt": b"1", "2 a.txt": b"2", "_b": b"3"}


def test_a_name_is_never_a_path(engine):
    file = engine.result([block("write_file", filename="../2026/01.txt", content="x")])
    assert file["filename"] == "_2026_01.txt"


def test_what_cannot_be_written_says_why(engine):
    assert ".xlsx" in failure_of(engine, "write_file", filename="a.exe", content="x")
    assert "needs a list" in failure_of(engine, "write_file", filename="a.csv", content="x")
    long = [{"a": "x" * 40_000}]
    assert "longer than Excel's" in failure_of(
        engine, "write_file", filename="a.xlsx", content=long
    )
