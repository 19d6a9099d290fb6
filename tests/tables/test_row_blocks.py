from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from runs import retries, storage
from runs.deletion import delete_runs
from runs.engine import tables
from runs.models import Artifact, Table, TableRow
from runs.tables.saving import Author, changing
from tests.blocks.one import block, failure_of, result_of
from tests.support.engine import RunView

ROWS = [
    {"No": "007", "Who": "Ada", "Sum": "120.50", "Day": "2026-01-31"},
    {"No": "7", "Who": "Bo", "Sum": "9.00", "Day": "2026-03-01"},
]


def save(engine, rows, key="No"):
    return result_of(engine, "save_rows", table="Ledger", rows=rows, key=key)


def find(engine, *where, **fields):
    return result_of(engine, "find_rows", table="Ledger", where=list(where), **fields)


def test_a_known_key_has_its_given_columns_updated_and_any_other_is_added(engine):
    assert find(engine) == []
    assert save(engine, ROWS) == {"added": 2, "updated": 0}
    assert save(engine, [{"No": 7, "Paid": True}, {"No": "A-1"}]) == {"added": 1, "updated": 1}
    assert save(engine, {"Who": " ADA ", "Sum": "n/a"}, "Who") == {"added": 0, "updated": 1}
    ada, bo, new = find(engine)
    assert (ada["No"], ada["Sum"], ada["Paid"]) == ("007", "n/a", None)
    assert (bo["Who"], bo["Paid"], new["Who"]) == ("Bo", True, None)


def test_a_null_does_not_erase_what_a_person_typed(engine):
    read = {"No": "1", "Day": None, "Note": None, "Reason": "In doubt"}
    save(engine, read)
    with changing(Table.objects.get(), Author("ada@example.com")) as change:
        change.edit(TableRow.objects.get(), read | {"Day": "2026-11-24", "Note": "Again"})
    for _ in range(2):
        save(engine, read | {"Note": "", "Reason": None})
    assert find(engine) == [{"No": "1", "Day": "2026-11-24", "Note": None, "Reason": None}]
    save(engine, read | {"Day": "2026-11-25"})
    save(engine, read)
    assert find(engine)[0]["Day"] is None


def test_rows_are_found_and_deleted_by_the_rules_of_lists(engine):
    save(engine, ROWS)
    assert find(engine, {"field": "Who", "value": "ada"}) == ROWS[:1]
    assert find(engine, {"field": "Day", "value": "1 March 2026"}) == ROWS[1:]
    assert find(engine, sort_by="Sum", limit=1) == ROWS[1:]
    large = [{"field": "Sum", "op": "greater", "value": 100}]
    assert result_of(engine, "delete_rows", table="Ledger", where=large) == {"deleted": 1}
    assert find(engine) == ROWS[1:]


def test_a_columns_case_does_not_matter_and_a_like_number_is_not_deleted(engine):
    save(engine, [{"No": "2026.1", "Status": "open"}, {"No": "2026.10", "Status": "open"}])
    assert save(engine, {"no": "2026.1", "status": "paid"}, "no") == {"added": 0, "updated": 1}
    where = [{"field": "No", "value": "2026.10"}]
    assert "Nothing was deleted" in failure_of(engine, "delete_rows", table="Ledger", where=where)
    assert find(engine) == [{"No": "2026.1", "Status": "paid"}, {"No": "2026.10", "Status": "open"}]


def test_mistakes_change_nothing_and_are_named(engine):
    save(engine, ROWS)
    rows = [{"No": "8", "New": 1}, {"No": ""}]
    assert 'Row 2 has no "No"' in failure_of(
        engine, "save_rows", table="Ledger", rows=rows, key="No"
    )
    typo = [{"field": "Whom", "op": "empty"}]
    assert 'Did you mean "Who"' in failure_of(engine, "delete_rows", table="Ledger", where=typo)
    assert 'Did you mean "Ledger"' in str(engine.run([block("find_rows", table="Leger")]).warnings)
    assert find(engine) == ROWS


def test_a_test_run_writes_nothing(engine):
    save(engine, ROWS)
    flow = [
        block("delete_rows", "gone", table="Ledger", where=[{"field": "No", "op": "not_empty"}]),
        block("save_rows", table="Other", rows=ROWS),
    ]
    assert engine.result(flow, test=True) == {"added": 2, "updated": 0}
    assert (Table.objects.count(), find(engine)) == (1, ROWS)


def test_runs_at_once_never_double_a_row(engine):
    saving = block("save_rows", table="Ledger", rows={"No": "{{ current_item }}"}, key="No")
    loop = block(
        "for_loop", "each", loop_over="$ list(range(10))", parallelism=5, loop_blocks=[saving]
    )
    version = engine.publish([loop])
    runs = [engine.start(version) for _ in range(4)]
    assert sum(saved["added"] for run in runs for saved in run.wait().result) == 10
    assert TableRow.objects.count() == 10


@pytest.mark.parametrize("key", [[], "No"])
def test_a_crash_just_after_saving_neither_doubles_nor_miscounts(engine, monkeypatch, key):
    change, crashed = tables.BuiltInTable._change, []

    async def crashing(self, work):
        result = await change(self, work)
        if not crashed:
            crashed.append(True)
            self.journal.break_off(OSError("The worker is gone."))
        return result

    monkeypatch.setattr(tables.BuiltInTable, "_change", crashing)
    monkeypatch.setattr("runs.engine.leases.LEASE", timedelta(seconds=1))
    assert save(engine, ROWS, key) == {"added": 2, "updated": 0}
    assert (crashed, TableRow.objects.count()) == ([True], 2)


def test_a_retry_adds_only_what_its_run_had_not_even_with_no_key(engine, web):
    web.routes["/a"] = web.routes["/c"] = {"same": "reply"}
    fetch = block("http_request", "get", url=f"{web.url}/{{{{ current_item }}}}")
    loop = block(
        "for_loop", "each", loop_over=list("abc"), next_loop_on_failure=True, loop_blocks=[fetch]
    )
    run = engine.run([loop, block("save_rows", table="Ledger", rows="{{ each.output }}")])
    web.routes["/b"] = {"same": "reply"}
    assert RunView(retries.retry(run.row, None, "ada").id).wait().result["added"] == 1
    assert TableRow.objects.count() == 3


def test_a_rows_file_outlives_its_run_and_goes_with_the_row(engine):
    flow = [
        block("write_file", "file", filename="a.txt", content="Hello"),
        block("save_rows", table="Ledger", rows={"No": 1, "File": ["{{ file.output }}"]}, key="No"),
    ]
    delete_runs([engine.run(flow).id, engine.run(flow).id])
    (row,) = find(engine)
    assert result_of(engine, "file_url_parser", file_url=row["File"]) == "Hello"
    assert row["File"]["filename"] == "a.txt"
    assert TableRow.objects.get().written_by == "Test, run 1"
    key = Artifact.objects.get().key
    assert storage.read(key) == b"Hello"
    result_of(engine, "delete_rows", table="Ledger", where=[{"field": "No", "value": 1}])
    assert not default_storage.exists(key)


def test_what_is_missing_is_listed_by_period_or_value(engine):
    save(engine, [*ROWS, {"No": "9", "Who": "Cy", "Day": "soon"}])
    asked = {"table": "Ledger", "each": "Who", "expected": ["ada", "Bo", "Di"], "per": "Day"}
    run = engine.run([block("find_missing", **asked, since="2026-01", until="2026-02-10")])
    assert [tuple(gap.values()) for gap in run.result] == [
        ("ada", "2026-02"),
        *((who, month) for who in ("Bo", "Di") for month in ("2026-01", "2026-02")),
    ]
    assert "1 row did not count" in str(run.warnings)
    quarter = result_of(engine, "find_missing", **asked, period="quarter", until="2026-03-31")
    assert quarter == [{"Who": "Di", "Day": "2026-Q1"}]
    last_month = timezone.now().date().replace(day=1) - timedelta(days=1)
    assert result_of(engine, "find_missing", **asked)[-1]["Day"] == f"{last_month:%Y-%m}"
    by_number = asked | {"per": "No", "period": "value", "values": ["7"]}
    assert [gap["Who"] for gap in result_of(engine, "find_missing", **by_number)] == ["ada", "Di"]
