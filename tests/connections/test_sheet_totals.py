"""A saved row counts in the workbook's formulas, or the run says that it does not."""

import zipfile

import openpyxl
import pytest
import xlsxwriter

from blocks.services.sheets.contents import Source, changed, grid_in
from blocks.services.sheets.grid import SheetError, saving
from tests.blocks.one import block

HEADER = ["Number", "Net", "Gross"]
ROWS = [HEADER, ["A1", 10, "=B2*1.2"], ["A2", 20, "=B3*1.2"]]
NEW = {"Number": "A3", "Net": "30.00"}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "a.xlsx"


def make(file, lines, elsewhere=None):
    book = openpyxl.Workbook()
    book.active.title = "S"
    for line in lines:
        book.active.append(line)
    book.create_sheet("Sums").append([elsewhere])
    book.save(file)


def save(file, row=NEW):
    """The sheet afterwards, and the warnings."""
    content, source = file.read_bytes(), Source(file.name, None, None)
    changes, _ = saving(grid_in(content, source), [row], ["Number"])
    content, _, warnings = changed(content, source, changes)
    file.write_bytes(content)
    return openpyxl.load_workbook(file)["S"], " ".join(warnings)


def test_the_run_warns_each_time_that_a_total_leaves_its_row_out(engine, file):
    engine.credential("share", type="folder", path=str(file.parent))
    make(file, ROWS, "=SUM(S!B2:B3)")
    for number in ("A3", "A4"):
        fields = {"connection": "share", "path": file.name, "key": "Number"}
        run = engine.run([block("save_rows", "it", rows=NEW | {"Number": number}, **fields)])
        assert run.result == {"added": 1, "updated": 0}
        assert "Sums!A1 (reads B2:B3)" in str(run.warnings)


@pytest.mark.parametrize(
    ("lines", "cell"),
    [
        ([*ROWS, [], [], ["Total", "=SUM(B2:B3)", "=SUM(C2:C3)"]], "S!C6"),
        ([["Total", "=SUM(B4:B5)"], [], HEADER, ["A1", 1, 2], ["A2", 1, 2]], "S!B1"),
        ([HEADER, ["A1", 1, "=B2/SUM(B$2:B$3)"], ["A2", 1, "=B3/SUM(B$2:B$3)"]], "S!C2"),
    ],
)
def test_a_range_that_stops_short_is_named(file, lines, cell):
    make(file, lines)
    assert cell in save(file)[1]


@pytest.mark.parametrize("formula", ["=SUM(S!B:B)", "=SUM(S!B2:B4)", "=S!B3", "=SUM(B2:B3)"])
def test_running_balances_and_ranges_that_reach_give_no_warning(file, formula):
    make(file, [HEADER, ["A1", 1, "=SUM(B$2:B2)"], ["A2", 1, "=SUM(B$2:B3)"]], formula)
    assert save(file)[1] == ""


@pytest.mark.parametrize(
    ("above", "formula", "given", "saved", "warns"),
    [
        ([1, 2, "tbc"], None, "30.00", 30, False),
        ([1, "tbc", "tbc"], "=SUM(S!B:B)", "30.00", 30, False),
        ([], "=SUM(S!B:B)", "30.00", 30, False),
        ([], '=SUMIF(S!C:C,"x",S!B:B)', "30.00", 30, False),
        ([], '=SUMIFS(S!C:C,S!B:B,"x")', "30.00", "30.00", False),
        ([1], None, "1,234.50", 1234.5, False),
        ([1], None, "-1.234,50", -1234.5, False),
        ([1], None, "1,234", "1,234", True),
        ([1], None, "£12.50", "£12.50", True),
        ([1], None, "007", "007", False),
        ([1], None, "12345678901234567890", "12345678901234567890", False),
        ([1], "=SUM(S!B:B)", "007", "007", True),
        ([1, "a", "b"], None, "1,234.50", "1,234.50", False),
    ],
)
def test_amounts_become_numbers_or_are_warned_of(file, above, formula, given, saved, warns):
    make(file, [HEADER, *([f"N{at}", net, "x"] for at, net in enumerate(above))], formula)
    sheet, warnings = save(file, NEW | {"Net": given})
    address = f"B{len(above) + 2}"
    assert (sheet[address].value, address in warnings) == (saved, warns)


def test_a_note_under_the_rows_is_not_passed_in_silence(file):
    make(file, [*ROWS, [], ["Prepared by Ann"]])
    with pytest.raises(SheetError, match="Line 5 looks like a note"):
        save(file)
    make(file, [HEADER, ["A1", 1, 2], [], ["Prepared by Ann"]])
    assert "Line 4 looks like a note" in save(file)[1]


def test_a_formula_that_was_typed_over_comes_from_further_up(file):
    make(file, [*ROWS, ["B", 5, 99]])
    assert save(file)[0]["C5"].value == "=B5*1.2"
    make(file, [*ROWS, ["B", 5, 99]])
    assert save(file, NEW | {"Gross": 7})[0]["C5"].value == 7
    make(file, [*ROWS, *([number, 5, 99] for number in "BCD")])
    assert "did not get the formula of C3" in save(file)[1]


def test_a_key_that_two_lines_have_is_refused(file):
    make(file, [*ROWS, ["a2", 21, "=B4*1.2"]])
    with pytest.raises(SheetError, match='Lines 3 and 4 both have Number "A2"'):
        save(file, {"Number": "A2", "Net": "9.00"})
    assert save(file)[0]["A5"].value == "A3"


def table_with_totals(file, under=None):
    columns = [
        {"header": "Number", "total_string": "All"},
        {"header": "Net", "total_function": "sum"},
        {"header": "Gross", "formula": "=[@Net]*1.2", "total_function": "sum"},
    ]
    with xlsxwriter.Workbook(file) as book:
        sheet, sums = book.add_worksheet("S"), book.add_worksheet("Sums")
        table = {"data": [["A1", 10], ["A2", 20]], "columns": columns, "total_row": True}
        sheet.add_table("A1:C4", table)
        sheet.write_row("E4", ["Beside", "=B4-B3"])
        sheet.write("B6", under)
        sums.write_row("A1", ["=S!$B$4", "=B4", "=SUM(S!B4:C4)"])
        book.define_name("All", "=S!$C$4")


def test_a_tables_total_row_moves_down_and_what_reads_it_follows(file):
    table_with_totals(file)
    save(file)
    sheet, warnings = save(file, NEW | {"Number": "A4", "Note": "new"})

    assert [cell.value for cell in sheet["A"]] == ["Number", "A1", "A2", "A3", "A4", "All"]
    assert [sheet[it].value for it in ("B5", "C5", "B6", "E4", "F4")] == [
        30,
        sheet["C2"].value,
        "=SUBTOTAL(109,[Net])",
        "Beside",
        "=B6-B3",
    ]
    (table,) = sheet.tables.values()
    assert (table.ref, table.autoFilter.ref, warnings) == ("A1:D6", "A1:D5", "")
    assert [it.value for it in sheet.parent["Sums"][1]] == ["=S!$B$6", "=B4", "=SUM(S!B6:C6)"]
    assert sheet.parent.defined_names["All"].value == "S!$C$6"
    results = openpyxl.load_workbook(file, data_only=True)
    assert (results["S"]["B6"].value, results["Sums"]["A1"].value) == (None, None)


def test_a_total_row_moves_over_nothing(file):
    table_with_totals(file, under="Signed")
    save(file)
    with pytest.raises(SheetError, match="since B6 is in use"):
        save(file, NEW | {"Number": "A4"})


@pytest.mark.filterwarnings("ignore:.*extension is not supported")
@pytest.mark.parametrize("has_total", [False, True])
def test_conditional_formats_and_lists_that_reach_the_last_row_grow(file, has_total):
    with xlsxwriter.Workbook(file) as book:
        sheet, red = book.add_worksheet("S"), book.add_format({"font_color": "red"})
        table = {"columns": [{"header": it} for it in HEADER], "total_row": has_total}
        sheet.add_table(0, 0, 2 + has_total, 2, table | {"data": [["A1", 1, 2], ["A2", 1, 2]]})
        for cells in ("A2:A3", "B2", "C2:E3", "G2:G3"):
            sheet.conditional_format(cells, {"type": "no_blanks", "format": red})
        sheet.conditional_format("B2:B3", {"type": "data_bar", "data_bar_2010": True})
        for cells in ("A2:A3", "B2:B3", "B4:B9", "C2:C50"):
            sheet.data_validation(cells, {"validate": "list", "source": [cells]})
    sheet, _ = save(file)
    formats = {str(it.sqref) for it in sheet.conditional_formatting}
    assert formats == {"A2:A4", "B2", "C2:E3 C4", "G2:G3", "B2:B4"}
    lists = [str(it.sqref) for it in sheet.data_validations.dataValidation]
    assert lists == ["A2:A4", "B2:B3", "B4:B9", "C2:C50"]
    with zipfile.ZipFile(file) as saved:
        assert b"<xm:sqref>B2:B4<" in saved.read("xl/worksheets/sheet1.xml")
