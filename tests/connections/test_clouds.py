"""Microsoft 365 and Google, against stand-ins that check each request by the API's description."""

import asyncio
import re
from html import unescape

import httpx
import pytest

from accounts.models import StoredCredential
from accounts.workspaces import FIRST
from blocks.connections import Connection
from blocks.services.shared import close_shared
from runs.triggers.looks import Look
from tests.blocks.one import block, failure_of, result_of, stored
from tests.connections.test_triggers import look
from tests.support.client import admin_client, shown_form
from tests.support.clouds.base import ADDRESS
from tests.support.clouds.descriptions import check_graph, google_method
from tests.support.clouds.google import Google
from tests.support.clouds.microsoft import Microsoft
from tests.support.mailboxes import email
from tests.support.web import Received

AT = {"connection": "cloud"}
NAME = "März #1 + O'Neil 2%.pdf"
LONG_AGO = "2020-01-01T00:00:00Z"


def only(kind):
    return pytest.mark.parametrize("cloud", [kind], indirect=True)


@pytest.fixture(params=[Microsoft, Google])
def cloud(request, engine, monkeypatch):
    monkeypatch.setenv("BLOCKWRIGHT_ALLOW_HOSTS", "127.0.0.1")
    with request.param() as server:
        server.point_here(monkeypatch)
        engine.credential("cloud", **server.fields)
        yield server


def ask(question):
    opened = Look(FIRST)

    async def run():
        try:
            return await question(await opened.connection("cloud", Connection))
        finally:
            await close_shared()

    return asyncio.run(run())


def test_the_descriptions_refuse_what_is_not_in_them():
    def request(method, path, body=b"", **query):
        return Received(
            method, path, query, {"Content-Type": "application/json"} if body else {}, body
        )

    for wrong in (
        request("PUT", "/drive/v3/files"),
        request("GET", "/drive/v3/files", limit="1"),
        request("POST", "/drive/v3/files", b'{"title": "a"}'),
    ):
        with pytest.raises(AssertionError):
            google_method("drive.v3", wrong)
    for wrong in (
        request("GET", "/me/sendMail"),
        request("GET", "/me/messages", **{"$select": "title"}),
        request("PATCH", "/me/messages/1", b'{"read": true}'),
    ):
        with pytest.raises(AssertionError):
            check_graph(wrong, wrong.path)


def test_files_are_saved_listed_fetched_and_moved(engine, cloud):
    large = bytes(range(256)) * 17_000
    for name in "abc":
        cloud.put(f"In/{name}.txt", b"other")
    run = engine.run(
        [
            block("save_files", "large", **AT, path="In", files=stored(NAME, large)),
            block("save_files", "twin", **AT, path="In", files=stored(NAME, "small")),
            block(
                "save_files",
                "anew",
                **AT,
                path="In",
                files=stored("a.txt", "new"),
                if_exists="replace",
            ),
            block("list_files", "listed", **AT, path="In"),
            block("get_file", "got", **AT, path=f"In/{NAME}"),
            block("move_file", "moved", **AT, path=f"In/{NAME}", to="Done/2026"),
        ]
    )

    assert run.result == f"Done/2026/{NAME}", run
    assert len(run.output["listed_output"]) == 5
    assert run.read(run.output["got_output"]) == large
    changed = {path: it for path, it in cloud.files().items() if it != b"other"}
    assert changed == {run.result: large, f"In/{NAME[:-4]} (2).pdf": b"small", "In/a.txt": b"new"}
    assert "does not have" in failure_of(engine, "get_file", **AT, path="In/none.txt")


def test_runs_at_once_make_one_folder_and_each_keep_their_file(engine, cloud):
    flows = [
        [block("save_files", **AT, path="New", files=stored("a.txt", str(n)))] for n in range(3)
    ]
    runs = [engine.start(flow) for flow in flows]

    paths = [run.wait().result[0]["path"] for run in runs]
    assert cloud.files() == {path: str(n).encode() for n, path in enumerate(paths)}
    assert len(cloud.children(cloud.root)) == 1


@only(Google)
def test_files_that_share_a_name_in_drive_can_each_be_fetched(engine, cloud):
    cloud.put("a.txt", b"first")
    cloud.put("a.txt", b"second")
    paths = [it["path"] for it in result_of(engine, "list_files", **AT)]
    runs = [engine.run([block("get_file", **AT, path=path)]) for path in sorted(paths)]
    assert [run.read(run.result) for run in runs] == [b"second", b"first"]


def test_mail_is_searched_and_marked(engine, cloud):
    cloud.deliver(email("Rechnung März alt"), received=LONG_AGO)
    cloud.deliver(
        *(email(f"Rechnung März {n}", "Jörg <j@example.com>", ("a.pdf", b"1")) for n in range(3))
    )
    cloud.deliver(email("Other"), email("Other"))
    cloud.deliver(email("Filed"), folder="Bills")
    wanted = AT | {"subject": "märz", "newer_than_days": 7, "unread_only": True, "mark_read": True}

    first = result_of(engine, "email_inbox", **wanted, max_results=2, oldest_first=True)
    rest = result_of(engine, "email_inbox", **wanted, sender="jörg")

    assert [it["subject"][-1] for it in first + rest] == ["0", "1", "2"]
    assert rest[0]["attachments"][0]["filename"] == "a.pdf"
    (folder,) = (it for it in ask(lambda it: it.choices("mail_folders", {})) if "Bills" in it)
    assert result_of(engine, "email_inbox", **AT, folder=folder)[0]["subject"] == "Filed"
    assert "There is no" in failure_of(engine, "email_inbox", **AT, folder="Nowhere")


@pytest.mark.parametrize("size", [10, 3_400_000])
def test_mail_is_sent_with_its_files_and_blind_copies(engine, cloud, size):
    files = {"big.bin": b"x" * size, "ä.txt": b"small"}
    attached = [stored(*it) for it in files.items()]
    fields = {
        "recipients": "a@example.com",
        "bcc": "b@example.com",
        "subject": "Hi",
        "body": "Text",
    }

    result_of(engine, "send_email", **AT, **fields, file_attachments=attached)

    (sent,) = cloud.sent
    assert (sent["From"], sent["Bcc"], sent.get_body().get_content().strip()) == (
        ADDRESS,
        "b@example.com",
        "Text",
    )
    assert {
        it.get_filename(): it.get_payload(decode=True) for it in sent.iter_attachments()
    } == files


def test_a_send_with_no_clear_answer_is_put_to_a_person(engine, cloud):
    cloud.faults["/send"] = 504
    flow = [block("send_email", **AT, recipients="a@example.com", subject="Hi", max_retries=2)]
    assert engine.run(flow, test=True).artifacts("captured")
    (question,) = engine.run(flow).waiting_for
    assert (question["kind"], question["info"]["values"]["subject"]) == ("interrupted", "Hi")
    assert len(cloud.sent) == 1


def test_each_new_email_starts_one_run_even_if_the_service_forgets(cloud, watch):
    cloud.deliver(*(email("Old") for _ in range(3)), received=LONG_AGO)
    trigger = watch(
        {"type": "new_email", "subject": "e"} | AT, parameters=[{"key": "mail", "type": "json"}]
    )

    def subjects():
        return sorted(run.row.inputs["mail"]["subject"] for _ in range(5) for run in look(trigger))

    cloud.deliver(email("New 1"), email("New 2"), email("Junk"), email("New 3"))
    assert subjects() == ["New 1", "New 2", "New 3"]
    cloud.deliver(email("Moved here"), received=LONG_AGO)
    assert subjects() == ["Moved here"]
    cloud.deliver(email("New 4"))
    cloud.forgets_before = len(cloud.letters)
    assert (subjects(), trigger.error) == (["New 4"], "")


@pytest.fixture
def orders(cloud):
    def line(number, day, net):
        return [
            number,
            (day, "dd.mm.yyyy", None),
            (net, "0.00", None),
            (net * 2, "0.00", "=C2*2"),
            "",
        ]

    cells = [
        ["Number", "Day", "Net", "Twice", "Status"],
        line("007", 46023, 1.5),
        line("8", 46024, 2),
    ]
    cloud.put("Books/orders.xlsx", b"locked", cells=cells)
    return cells, AT | {"path": "Books/orders.xlsx", "sheet": "orders"}


def values(cells):
    return [[it[0] if isinstance(it, tuple) else it for it in line] for line in cells]


def test_rows_are_saved_found_and_deleted_online(engine, orders):
    cells, place = orders
    rows = [
        {"Number": "007", "Status": "=1+1", "Note": "n"},
        {"Number": "0012", "Day": "2026-02-01", "Net": "3.10"},
    ]

    assert result_of(engine, "save_rows", **place, rows=rows, key="Number") == {
        "added": 1,
        "updated": 1,
    }
    assert values(cells)[1::2] == [
        ["007", 46023, 1.5, 3, "=1+1", "n"],
        ["0012", 46054, 3.1, "", "", ""],
    ]
    assert cells[3][3][2] == "=C2*2"
    assert "formula" in failure_of(
        engine, "save_rows", **place, rows={"Number": 8, "Twice": 1}, key="Number"
    )
    assert result_of(engine, "delete_rows", **place, where=[{"field": "Net", "value": 2}]) == {
        "deleted": 1
    }
    found = result_of(engine, "find_rows", **place)
    assert [(it["Number"], it["Day"]) for it in found] == [
        ("007", "2026-01-01"),
        ("0012", "2026-02-01"),
    ]
    assert ask(lambda it: it.choices("sheets", place)) == ["Orders"]


def test_an_online_save_warns_of_what_a_total_leaves_out(engine, cloud, orders):
    _, place = orders
    net, whole = ("C2:C3", "Orders!C2:C") if isinstance(cloud, Google) else ("D4:D5", "Orders[Net]")
    cloud.sums = [f"=SUM({whole})", f"=SUM(Orders!{net})"]
    row = {"Number": "9", "Net": "£5", "Status": "2nd try"}
    run = engine.run([block("save_rows", **place, rows=row, key="Number")])

    short, text = (warning["text"] for warning in run.warnings)
    assert f"formula in Sums!B1 (reads {net})." in short
    assert re.search(r'leaves it out: "£5" in [CD][46]\. ', text)
    cloud.sums.pop()
    assert not engine.run([block("save_rows", **place, rows={"Number": "10", "Net": 5})]).warnings


@only(Google)
def test_a_google_sheet_is_looked_over_for_notes_and_formulas_typed_over(engine, orders):
    cells, place = orders
    cells[2][3] = 99
    result_of(engine, "save_rows", **place, rows=[{"Number": "a"}, {"Number": "b", "Twice": 1}])
    assert [line[3] for line in cells[3:]] == [("", "0.00", "=C2*2"), 1]
    cells += [[""] * 5, ["Prepared by Ann", *[""] * 4]]
    assert "looks like a note" in failure_of(engine, "save_rows", **place, rows={"Number": "c"})


def test_a_row_whose_answer_was_lost_is_not_doubled(engine, cloud, orders):
    cells, place = orders
    fault = "/rows" if isinstance(cloud, Microsoft) else ":batchUpdate"
    cloud.faults[fault] = 504
    result_of(engine, "save_rows", **place, rows={"Number": "9"}, key="Number", max_retries=1)
    cloud.faults[fault] = 504
    run = engine.run([block("save_rows", **place, rows={"Number": "10"}, max_retries=1)])

    assert run.waiting_for[0]["kind"] == "interrupted"
    assert [line[0] for line in cells[3:]] == ["9", "10"]


def test_rows_in_an_ordinary_file_there(engine, cloud):
    for number in (1, 2):
        result_of(engine, "save_rows", **AT, path="a.csv", rows={"Number": number})
    assert cloud.files() == {"a.csv": b"Number\r\n1\r\n2\r\n"}


def test_the_token_goes_only_to_the_service_and_its_end_is_explained(engine, cloud, web):
    assert ADDRESS in ask(lambda it: it.test())
    assert "and not for" in failure_of(engine, "http_request", **AT, url=web.url)
    cloud.tokens, cloud.refresh_token = {}, "another"
    assert "must be connected again" in failure_of(engine, "list_files", **AT)


def test_connect_gives_an_account_that_web_requests_can_use(engine, cloud):
    client, fields = admin_client(), cloud.fields | {"refresh_token": ""}
    engine.credential("new", **fields)
    page = f"/credentials/{StoredCredential.objects.get(name='new').pk}/"
    is_google = isinstance(cloud, Google)
    me = cloud.url + ("/gmail/v1/users/me/profile" if is_google else "/v1.0/me")
    assert "not been connected" in failure_of(engine, "http_request", connection="new", url=me)

    form = shown_form(client, page) | fields | {"for_mail": "on", "for_files": "on"}
    consent = unescape(
        re.search(r'url=([^"]+)', client.post(page, form | {"do": "connect"}).text)[1]
    )
    back = httpx.get(consent).headers["location"]
    assert "Connected, and it works" in client.get(back, follow=True).text
    for _ in ("with the first token", "with a renewed one"):
        cloud._count = 0  # It does not throttle now.
        assert ADDRESS in result_of(engine, "http_request", connection="new", url=me).values()
        cloud.tokens.clear()


def test_an_account_that_is_no_persons(engine, cloud):
    if isinstance(cloud, Google):
        fields = {"type": "google", "service_account": cloud.service_account()}
    else:
        site = "https://contoso.sharepoint.com/sites/Finance/Shared%20Documents/Forms/AllItems.aspx"
        fields = cloud.fields | {
            "as_app": True,
            "user": ADDRESS,
            "site": site,
            "library": "documents",
        }
    engine.credential("cloud", **fields)
    cloud.put("a.txt", b"1")
    assert "has 1 item" in ask(lambda it: it.test())


@only(Google)
def test_skyverns_sheet_and_inbox_blocks_import_and_run(engine, cloud):
    book = cloud.put("Orders", b"", cells=[["Number", "Net", "Note"], ["007", 1, ""]])
    cloud.deliver(email("Hello"))
    place = {
        "spreadsheet_url": f"https://docs.google.com/spreadsheets/d/{book.id}/edit#gid=7",
        "credential_id": "cloud",
    }
    given = (
        '[{"n": "{{ read_output.rows[0].Number }}", "s": "{{ inbox_output.emails[0].subject }}"}]'
    )
    blocks = [
        block("google_sheets_read", "read", **place),
        block("email_inbox", "inbox", email_client="gmail", credential_id="cloud"),
        block(
            "google_sheets_write",
            "write",
            **place,
            values=given,
            column_mapping={"n": "A", "s": "C"},
        ),
    ]

    result = engine.result(
        {"title": "Sheets", "workflow_definition": {"parameters": [], "blocks": blocks}}
    )

    assert (result["rows_written"], book.cells[-1]) == (1, ["007", "", "Hello"])
