"""The row blocks on files in a folder. openpyxl is the second opinion on what we wrote."""

import zipfile
from datetime import date, datetime

import openpyxl
import pytest
import xlsxwriter

from tests.blocks.one import block


@pytest.fixture
def folder(engine, tmp_path):
    engine.credential("share", type="folder", path=str(tmp_path))
    return tmp_path


def at(path, block_type, label="it", **fields):
    return block(block_type, label, connection="share", path=path, **fields)


def save(engine, path, rows, key="Number", **fields):
    return engine.run([at(path, "save_rows", rows=rows, key=key, **fields)])


def find(engine, path, **fields):
    return engine.result([at(path, "find_rows", **fields)])


def ledger(path, total_at=None):
    with xlsxwriter.Workbook(path) as book:
        sheet, other = book.add_worksheet("Ledger"), book.add_worksheet("Sums")
        money = book.add_format({"num_format": "#,##0.00", "bg_color": "yellow"})
        day = book.add_format({"num_format": "dd.mm.yyyy"})
        sheet.write("B1", "Invoices of 2026")
        sheet.write_row("B3", ["Number", "Day", "Net", "Gross", "Status"])
        for line, (number, net) in enumerate([("007", 10), ("8", 20)], 4):
            sheet.write_string(f"B{line}", number)
            sheet.write_datetime(f"C{line}", date(2026, 1, line), day)
            sheet.write_number(f"D{line}", net, money)
            sheet.write_formula(f"E{line}", f"=D{line}*Sums!$B$1", money, net * 2)
        if total_at:
            sheet.write(f"B{total_at}", "All")
            sheet.write_formula(f"D{total_at}", f"=SUM(D4:D{total_at - 1})", money, 30)
        sheet.write_comment("B4", "Disputed")
        sheet.data_validation("F4:F99", {"validate": "list", "source": ["open", "paid"]})
        other.write_row("A1", ["Factor", 2])
        other.write_formula("B2", "=SUM(Ledger!E:E)", None, 60)
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=Ledger!$D$4:$D$5"})
        other.insert_chart("D2", chart)


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_workbook_keeps_all_else_and_new_rows_look_like_the_others(engine, folder):
    ledger(file := folder / "a.xlsx")
    before = parts(file)
    rows = [
        {"number": "007", "Status": "=1+1", "Note": "bell\a _x0041_"},
        {"number": "0012", "Day": "2026-02-01", "Net": "12.50"},
    ]

    assert save(engine, "a.xlsx", rows, "number").result == {"added": 1, "updated": 1}

    after = parts(file)
    changed = {name for name in before if before[name] != after[name]}
    assert changed == {"xl/workbook.xml", "xl/worksheets/sheet1.xml", "xl/worksheets/sheet2.xml"}
    sheet = openpyxl.load_workbook(file)["Ledger"]
    assert [cell.value for cell in sheet[6][1:5]] == [
        "0012",
        datetime(2026, 2, 1),
        12.5,
        "=D6*Sums!$B$1",
    ]
    assert (sheet["D6"].number_format, sheet["D6"].fill.fgColor.rgb) == ("#,##0.00", "FFFFFF00")
    assert (sheet["F4"].value, sheet["F4"].data_type, sheet["G3"].value) == ("=1+1", "s", "Note")
    assert sheet["B4"].comment.text == "Disputed"
    assert sheet.data_validations.count == 1
    run = engine.run([at("a.xlsx", "find_rows")])
    assert [row["Gross"] for row in run.result] == [20, 40, "#NOT_CALCULATED"]
    assert run.result[0]["Note"] == rows[0]["Note"]
    assert "Formulas under Gross" in str(run.blocks["it"].log)


def test_only_results_that_a_change_reaches_are_dropped(engine, folder):
    ledger(file := folder / "a.xlsx")

    def results():
        book = openpyxl.load_workbook(file, data_only=True)
        return [book["Ledger"]["E4"].value, book["Ledger"]["E5"].value, book["Sums"]["B2"].value]

    paid = "$ [row | {'Status': 'paid'} for row in found.output]"
    flow = [at("a.xlsx", "find_rows", "found"), at("a.xlsx", "save_rows", rows=paid, key="Number")]
    assert engine.result(flow) == {"added": 0, "updated": 2}
    assert results() == [20, 40, 60]
    save(engine, "a.xlsx", {"Number": 8, "Net": 21})
    assert results() == [20, None, None]


def test_what_would_be_lost_is_refused(engine, folder):
    ledger(file := folder / "a.xlsx", total_at=7)
    before = file.read_bytes()
    refusals = {
        "E4 holds a formula": {"Number": "007", "Gross": 1},
        "no room for new rows above line 7": [{"Number": "a"}, {"Number": "b"}],
        'has no "Number"': {"Net": 1},
    }
    for reason, rows in refusals.items():
        assert reason in save(engine, "a.xlsx", rows).failure_reason
    assert 'Did you mean "Number"' in save(engine, "a.xlsx", {"Numbr": 1}, "Numbr").failure_reason
    assert "no sheet" in save(engine, "a.xlsx", {"Number": 1}, sheet="Ledgr").failure_reason
    (folder / "~$a.xlsx").touch()
    assert "open" in save(engine, "a.xlsx", {"Number": "a"}).failure_reason
    assert file.read_bytes() == before

    (folder / "~$a.xlsx").unlink()
    save(engine, "a.xlsx", {"Number": "a", "Net": 1})
    assert [row["Number"] for row in find(engine, "a.xlsx")] == ["007", "8", "a"]


def test_deleting_moves_lines_only_where_nothing_refers_to_them(engine, folder):
    ledger(folder / "a.xlsx")
    save(engine, "new/b.xlsx", [{"Number": "007", "Net": 1}, {"Number": "8", "Net": 2}])
    for path, line in (("a.xlsx", "B5"), ("new/b.xlsx", "A2")):
        where = [{"field": "Net", "op": "equals", "value": 10 if path == "a.xlsx" else 1}]
        assert engine.result([at(path, "delete_rows", where=where)]) == {"deleted": 1}
        assert [row["Number"] for row in find(engine, path)] == ["8"]
        assert openpyxl.load_workbook(folder / path).active[line].value == "8"


def test_an_excel_table_grows_with_its_rows(engine, folder):
    with xlsxwriter.Workbook(file := folder / "t.xlsx") as book:
        sheet = book.add_worksheet()
        columns = [
            {"header": "Number"},
            {"header": "Net"},
            {"header": "Twice", "formula": "=[@Net]*2"},
        ]
        sheet.add_table("C2:E3", {"name": "Orders", "data": [["a", 1]], "columns": columns})
        sheet.write("A3", "Beside the table")

    save(engine, "t.xlsx", {"Number": "b", "Net": "2", "Status": "new"}, sheet="orders")

    sheet = openpyxl.load_workbook(file).active
    table = sheet.tables["Orders"]
    assert (table.ref, table.autoFilter.ref, table.column_names[-1]) == ("C2:F4", "C2:F4", "Status")
    assert [cell.value for cell in sheet[4][2:]] == ["b", 2, sheet["E3"].value, "new"]
    assert list(find(engine, "t.xlsx")[0]) == ["Number", "Net", "Twice", "Status"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_a_csv_file_keeps_its_form_and_its_other_lines(engine, folder, encoding):
    text = 'Export of März\n\nNumber;Net;Note\n"007";1,50;"two\nlines"\n8;2,00; ü\n9;3,00;gone'
    (file := folder / "a.csv").write_bytes(text.encode(encoding))
    rows = [{"Number": "8", "Net": 2.5}, {"Number": "=A1", "Net": "4.10", "Note": "a;b"}]

    assert save(engine, "a.csv", rows).result == {"added": 1, "updated": 1}
    assert save(engine, "a.csv", rows).result == {"added": 0, "updated": 2}
    engine.result([at("a.csv", "delete_rows", where=[{"field": "Note", "value": "gone"}])])

    expected = text.partition("8;")[0] + '8;2,5;ü\n\'=A1;4,10;"a;b"\n'
    assert file.read_bytes() == expected.encode(encoding)
    if encoding == "cp1252":
        assert "CSV UTF-8" in save(engine, "a.csv", {"Number": "東京"}).failure_reason


@pytest.mark.parametrize("path", ["a.csv", "a.xlsx"])
def test_runs_and_branches_at_once_lose_and_double_nothing(engine, folder, path):
    rows = [{"Number": "{{ run.id }} {{ current_value }}"}, {"Number": "shared"}]
    inner = at(path, "save_rows", "saved", rows=rows, key="Number")
    loop = block("for_loop", loop_over=[1, 2], parallelism=2, loop_blocks=[inner])
    version = engine.publish([loop])
    runs = [engine.start(version) for _ in range(4)]

    assert [run.wait().failure_reason for run in runs] == [None] * 4
    expected = ["shared", *(f"{run.id} {n}" for run in runs for n in (1, 2))]
    assert sorted(row["Number"] for row in find(engine, path)) == sorted(expected)


def test_a_test_run_writes_nothing_and_no_path_leaves_the_folder(engine, folder):
    run = engine.run([at("a.csv", "save_rows", rows={"a": 1})], test=True)
    assert run.result == {"added": 1, "updated": 0}
    assert run.artifacts("captured")
    assert save(engine, "../a.csv", {"Number": 1}).status == "failed"
    assert find(engine, "a.csv") == []
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    ("first", "typed", "expected"),
    [
        ("=COUNT(A$1:A{above})+1", "x", 3),
        ("=SUM(B{line}:B{line})", None, 0),
        ("=Other!A{line}", None, 3),
    ],
    ids=["a running count is no total", "filled down and waiting", "data from another sheet"],
)
def test_lines_of_formulas_are_rows_only_if_they_hold_something(
    engine, folder, first, typed, expected
):
    with xlsxwriter.Workbook(folder / "a.xlsx") as book:
        sheet, _ = book.add_worksheet(), book.add_worksheet("Other")
        sheet.write_row("A1", ["Number", "Status"])
        for line in (2, 3, 4):
            sheet.write_formula(f"A{line}", first.format(line=line, above=line - 1), None, line)
            sheet.write(f"B{line}", typed)
    assert len(find(engine, "a.xlsx")) == expected


def test_an_amount_in_a_key_is_found_as_it_is_shown(engine, folder):
    ledger(folder / "a.xlsx")
    row = {"Day": "2026-01-04", "Net": "10.00", "Status": "paid"}
    assert save(engine, "a.xlsx", row, ["Day", "Net"]).result == {"added": 0, "updated": 1}


@pytest.mark.parametrize(("decimal", "net"), [(",", 1500), (".", 1.5), (None, "1.500")])
def test_an_amount_that_reads_two_ways_follows_the_decimal_mark(engine, folder, decimal, net):
    ledger(folder / "a.xlsx")
    saving = at("a.xlsx", "save_rows", rows={"Number": "9", "Net": "1.500"})
    run = engine.run([saving], **({"decimal": decimal} if decimal else {}))
    assert (find(engine, "a.xlsx")[-1]["Net"], bool(run.warnings)) == (net, not decimal)
