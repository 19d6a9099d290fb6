import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from accounts.api_keys import create_key
from accounts.models import Role, User
from runs import storage
from runs.models import Artifact, Table, TableRow
from runs.tables.columns import TableError
from runs.tables.saving import Author, save_rows
from tests.blocks.test_reading_tables import rows_in
from tests.support.client import admin_client

SHEET = "No;Who;Sum;Day\n007;Émile;100.5;2026-02-01\n8;=cmd;9;2026-01-15\n9;ada;;2026-03-01\n"


@pytest.fixture
def client(engine):
    client = admin_client()
    client.post(
        "/tables/new/", {"name": "Ledger", "file": SimpleUploadedFile("a.csv", SHEET.encode())}
    )
    client.table = Table.objects.get().get_absolute_url()
    return client


def shown(client, **asked):
    page = client.get(client.table, asked, follow=True).text
    return re.findall(r'aria-label="Change (\w+)"', page)


def cells():
    return [list(row.cells.values()) for row in TableRow.objects.order_by("id")]


@pytest.mark.parametrize(
    ("asked", "numbers"),
    [
        ({}, "9 8 007"),
        ({"q": "ÉMI"}, "007"),
        ({"sort": "c3"}, "8 007 9"),
        ({"sort": "-c3"}, "007 8 9"),
        ({"sort": "c4"}, "8 007 9"),
        ({"where": "c1:is:8"}, "8"),
        ({"where": "c2:contains:AD"}, "9"),
        ({"where": "c3:not:9"}, "9 007"),
        ({"where": "c3:empty:"}, "9"),
        ({"where": ["c4:from:2026-02-01", "c4:to:15 Feb 2026"]}, "007"),
        ({"column": "c3", "comparison": "from", "value": "10"}, "007"),
        ({"where": "c3:from:many"}, ""),
    ],
)
def test_rows_are_searched_sorted_and_filtered_by_their_types(client, asked, numbers):
    assert shown(client, **asked) == numbers.split()


def test_an_export_keeps_text_as_text_and_imports_back_by_key(client):
    client.post(f"{client.table}columns/", {"name": "Ledger", "key": "c1"})
    assert "'=cmd" in client.get(f"{client.table}rows.csv").text
    book = client.get(f"{client.table}rows.xlsx").content
    assert [list(row.values())[:3] for row in rows_in(book)][:2] == [
        ["007", "Émile", 100.5],
        ["8", "=cmd", 9],
    ]
    reply = client.post(
        f"{client.table}import/", {"file": SimpleUploadedFile("a.xlsx", book)}, follow=True
    )
    assert "0 added, 3 updated" in reply.text


def test_lists_and_records_are_shown_in_words(client):
    lines = [{"item": "Ink", "qty": None, "amount": "5.00"}, {"item": "Pen", "tags": ["a", "b"]}]
    api = Client(headers={"x-api-key": create_key("tests")})
    rows = [{"No": "10", "Doubts": ["net", "tax"], "Lines": lines}]
    api.post("/v1/tables/Ledger/rows", {"rows": rows}, content_type="application/json")
    page = client.get(client.table).text
    assert "<td>net, tax</td><td>item: Ink, amount: 5.00; item: Pen, tags: (a, b)</td>" in re.sub(
        r">\s+<", "><", page
    )


def test_an_edit_saves_only_what_was_changed_and_doubles_no_key(client):
    address = f"{client.table}rows/{TableRow.objects.earliest('id').pk}/"
    save_rows("Ledger", [{"No": "007", "Sum": "5"}], ["No"], Author("A run"))
    as_shown = {"c1": "007", "c2": "Émile", "c3": "100.5", "c4": "2026-02-01"}
    form = as_shown | {f"initial-{name}": value for name, value in as_shown.items()}
    client.post(address, form | {"c2": "Emil"})
    assert cells()[0] == ["007", "Emil", "5", "2026-02-01"]
    assert "Another row has the same No" in client.post(address, form | {"c1": "8"}).text
    assert "Another row" in client.post(f"{client.table}rows/new/", {"c1": "9"}).text
    client.post(address, {"delete": ""})
    assert shown(client) == ["9", "8"]


def test_a_chosen_type_converts_or_refuses_and_files_go_with_the_table(client):
    columns, before = f"{client.table}columns/", cells()
    assert "is not a number" in client.post(columns, {"name": "L", "c2_type": "number"}).text
    assert (cells(), Table.objects.get().name) == (before, "Ledger")
    client.post(
        columns, {"name": "Ledger", "c3_type": "number", "new_name": "PDF", "new_type": "file"}
    )
    new = {"c1": "10", "c3": "1.234,50 €", "c5": SimpleUploadedFile("a.pdf", b"%PDF")}
    client.post(f"{client.table}rows/new/", new)
    assert cells()[-1][1] == "1234.50"
    assert storage.read(Artifact.objects.get().key) == b"%PDF"
    client.post(columns, {"delete_table": ""})
    assert (Table.objects.count(), Artifact.objects.count()) == (0, 0)


def test_the_api_saves_and_lists_rows_and_viewers_only_read(client):
    api, address = Client(headers={"x-api-key": create_key("tests")}), "/v1/tables/Ledger/rows"
    body = {"rows": [{"No": "8", "Who": "Bo"}, {"No": "10"}], "key": ["No"]}
    assert api.post(address, body, "application/json").json() == {"added": 1, "updated": 1}
    assert api.post(address, body | {"key": "Nr"}, "application/json").status_code == 422
    assert api.get(address, {"page": 2, "page_size": 1}).json() == [
        {"No": "8", "Who": "Bo", "Sum": "9", "Day": "2026-01-15"}
    ]
    (table,) = api.get("/v1/tables").json()
    assert (table["row_count"], table["key"]) == (4, ["No"])
    assert [it["type"] for it in table["columns"]] == ["text", "text", "number", "date"]
    reader = Client(headers={"x-api-key": create_key("reader", Role.VIEWER)})
    assert reader.post(address, body, "application/json").status_code == 403
    reader.force_login(User.objects.create(email="bo@example.com", role=Role.VIEWER))
    assert "Émile" in reader.get(client.table).text
    for page in ("columns/", "rows/new/", "import/"):
        assert reader.post(client.table + page).status_code == 403


def test_a_key_is_the_same_however_unicode_spells_it_and_must_find_one_row(client):
    author = Author("A run")
    saved = save_rows("Ledger", [{"Who": "E\u0301mile", "Sum": "9"}], ["Who"], author)
    assert saved == {"added": 0, "updated": 1}
    before = cells()
    with pytest.raises(TableError, match='2 rows have Sum "9"'):
        save_rows("Ledger", [{"Sum": "9", "No": "1"}], ["Sum"], author)
    assert cells() == before


def test_the_missing_view_finds_dates_of_mixed_forms_and_one_name_in_two_spellings(client):
    def view(name, rows):
        save_rows(name, rows, [], Author("A run"))
        return client.get(f"{Table.objects.get(name=name).get_absolute_url()}missing/")

    bills = [("Müller", "2025-09-30"), ("Mu\u0308ller", "3 Oct 2025"), ("MÜLLER", "15.11.2025")]
    page = view("Bills", [{"Supplier": name, "Date": day} for name, day in bills])
    assert 'aria-label="Supplier by Date"' in page.text
    assert page.text.count("?where=") == 1
    page = view("Undated", [{"Supplier": "Alder", "Paper": "Contract"}])
    assert re.search(r'<option value="" selected>Choose a column', page.text)
    assert re.search(r'name="count" value="12"', page.text)


def test_the_missing_view_shows_the_rows_that_it_cannot_place(client):
    days = {"N1": "2025-09-30", "N2": "<soon>", "N3": "2025-10-30", "N4": "2025-11-30"}
    rows = [{"Supplier": "Alder", "Date": day, "Number": it} for it, day in days.items()]
    save_rows("Bills", [*rows, {"Date": "2025-09-30", "Number": "N5"}], [], Author("A run"))
    page = client.get(f"{Table.objects.get(name='Bills').get_absolute_url()}missing/").text
    assert re.findall(r"<td>(N\d)</td>", page) == ["N2", "N5"]
    assert "<td>&lt;soon&gt;</td>" in page
    assert 'value="N2"' in client.get(re.findall(r'href="([^"]*/rows/\d+/)"', page)[0]).text
