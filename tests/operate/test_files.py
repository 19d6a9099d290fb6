"""Whose an upload is, and how files are found, shown and zipped."""

import io
import re
import zipfile
from datetime import timedelta
from importlib import import_module
from pathlib import Path

import pytest
import xlsxwriter
from django.apps import apps
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from runs.deletion import delete_runs, delete_workflow
from runs.models import Artifact, Run
from runs.storage import store_upload
from tests.browser.portal import step
from tests.support.client import admin_client
from tests.support.engine import RunView

pytestmark = pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")
PRICES = [step("file_url_parser", file_url="$ stored_file('prices.txt')")]
ASKED = [{"key": "sheet", "type": "file"}, {"key": "count", "type": "integer"}]


def upload(text, name="prices.txt"):
    return SimpleUploadedFile(name, text.encode())


def address_of(client, workflow_id, kind):
    page = client.post(f"/workflows/{workflow_id}/triggers/", {"do": f"open {kind}"}, follow=True)
    return re.search(rf'data-address="{kind}">http://[^/]+([^<]+)', page.text)[1]


def stored_keys():
    return {path for path in Path(default_storage.location).rglob("*") if path.is_file()}


def zip_of(client, query):
    return zipfile.ZipFile(io.BytesIO(b"".join(client.get(f"/files.zip?{query}"))))


def newest_run():
    return RunView(Run.objects.latest("created_at").id).wait()


@pytest.mark.parametrize("way", ["webhook", "form", "run"])
def test_an_upload_is_its_runs_alone_and_goes_with_it(engine, way):
    admin = admin_client()
    admin.post("/files/stored/", {"file": upload("ours")})
    workflow = engine.publish(PRICES, parameters=ASKED, title="B").workflow
    client, address = admin, f"/workflows/{workflow.id}/run/"
    if way != "run":
        client, address = Client(), address_of(admin, workflow.id, way)
    before = stored_keys()
    client.post(address, {"sheet": upload("refused"), "count": "many"})
    assert (Run.objects.count(), Artifact.objects.count(), stored_keys()) == (0, 1, before)

    client.post(address, {"sheet": upload("theirs"), "count": "1"})
    run = newest_run()
    assert (run.result, engine.result(PRICES), run.downloaded_files) == ("theirs", "ours", [])
    assert 'Files <span class="count">1' in admin.get(f"/runs/{run.id}/").text
    assert zip_of(admin, f"run={run.id}").read("B, run 1/prices.txt") == b"theirs"

    admin.post(f"/workflows/{workflow.id}/run/?like={run.id}", {"count": "2"})
    again = newest_run()
    delete_runs([run.id])
    assert again.read(again.row.inputs["sheet"]) == b"theirs"
    delete_workflow(workflow, "")
    assert (Artifact.objects.count(), stored_keys()) == (1, before)


def test_a_repeated_webhook_and_a_late_answer_leave_no_file_behind(engine):
    admin, ask = admin_client(), step("wait_for_input", fields=ASKED)
    hook = address_of(admin, engine.publish([ask], parameters=ASKED).workflow_id, "webhook")
    before = stored_keys()
    for _ in range(2):
        Client().post(hook, {"sheet": upload("a"), "count": 1}, headers={"Idempotency-Key": "1"})
    run = newest_run()
    question = f"/inbox/{run.waiting_for[0]['request_id']}/"
    for count in ("many", 1, 2):
        admin.post(question, {"sheet": upload(f"answer {count}"), "count": count})
    assert run.read(run.wait().result["sheet"]) == b"answer 1"
    assert (len(run.artifacts("upload")), len(stored_keys() - before)) == (2, 2)
    assert zip_of(admin, f"run={run.id}").namelist() == [
        "Test, run 1/prices.txt",
        "Test, run 1/prices (2).txt",
    ]


def test_uploads_of_the_first_release_move_to_the_runs_that_they_came_with(engine):
    version = engine.publish([], parameters=ASKED[:1])
    owners = {}
    for name, trigger, age in (("form", "form", 0), ("api", "api", 0), ("early", "webhook", 60)):
        file = store_upload(io.BytesIO(b"a"), name)
        Artifact.objects.filter(pk=file.pk).update(
            created_at=timezone.now() - timedelta(seconds=age)
        )
        owners[name] = engine.run(version, {"sheet": {"artifact_id": file.id}}).id
        Run.objects.filter(pk=owners[name]).update(trigger=trigger)
    (path,) = Path(__file__).parents[2].glob("runs/migrations/*_uploads_to_their_runs.py")
    import_module(f"runs.migrations.{path.stem}").give_uploads_to_their_runs(apps, None)
    assert dict(Artifact.objects.values_list("filename", "run")) == {
        "form": owners["form"],
        "api": None,
        "early": None,
    }


def test_a_childs_files_are_its_parents_too(engine):
    write = step("write_file", filename="a.txt", content="child")
    child = engine.publish([write], title="Child")
    run = engine.run(
        [
            write | {"content": "parent"},
            step("workflow_trigger", workflow="Child"),
            step("evaluate", value="{{ run.files | map(attribute='filename') | list }}"),
        ]
    )
    assert run.result == ["a.txt", "a (2).txt"]
    delete_workflow(child.workflow, "")
    assert [run.read(file) for file in run.downloaded_files] == [b"parent", b"child"]


def test_a_preview_shows_every_line_of_a_csv_and_of_a_workbook(engine):
    lines = [["Open items, March"], ["Name", "Sum"], ["Ada", 11], ["Bo", 22], ["Total", 33]]
    workbook = io.BytesIO()
    with xlsxwriter.Workbook(workbook) as book:
        sheet = book.add_worksheet()
        for number, line in enumerate(lines):
            sheet.write_row(number, 0, line)
        book.add_worksheet("April").write_row(0, 0, ["Cy", 44])
    csv = "\n".join(";".join(map(str, line)) for line in lines)
    admin = admin_client()

    def cells(file, query=""):
        return [
            it
            for it in re.findall("<td>(.*?)</td>", admin.get(f"/preview/{file.id}/{query}").text)
            if it
        ]

    files = [
        store_upload(io.BytesIO(csv.encode()), "a.csv"),
        store_upload(io.BytesIO(workbook.getvalue()), "a.xlsx"),
    ]
    for file in files:
        assert cells(file) == [str(cell) for line in lines for cell in line]
    assert "Show another sheet" in admin.get(f"/preview/{files[1].id}/").text
    assert cells(files[1], "?sheet=April") == ["Cy", "44"]
    damaged = store_upload(io.BytesIO(workbook.getvalue()[:900]), "b.xlsx")
    assert "Download it to open it" in admin.get(f"/preview/{damaged.id}/").text


def test_all_of_a_runs_files_are_listed_found_and_dated(engine):
    write = step("write_file", filename="Übersicht {{ current_index }}.txt", content="a")
    loop = step("for_loop", loop_over="$ list(range(63))", loop_blocks=[write])
    run = engine.run([loop], {"who": "Ärzte"}, title="Große Übersicht", parameters=[{"key": "who"}])
    other = engine.run([step("write_file", filename="other.txt", content="a")], title="Other")
    other = engine.run(other.row.version)
    admin = admin_client()
    assert len(set(re.findall(r"Übersicht \d+.txt", admin.get(f"/runs/{run.id}/").text))) == 63
    assert f'name="run" value="{run.id}"' in admin.get(f"/files/?run={run.id}").text
    for address, wanted in {
        "/?q=übersicht": "Große Übersicht",
        "/runs/?q=übersicht": run.id,
        "/runs/?q=äRZTE": run.id,
        "/files/?q=übersicht 62.": run.id,
    }.items():
        page = admin.get(address).text
        assert (wanted in page, other.id in page) == (True, False), address
    for text in ("2", "%232", "Run 2", other.id):
        page = admin.get(f"/runs/?q={text}").text
        assert (f"/runs/{other.id}/" in page, run.id in page) == (True, False), text
    saved_on = other.artifacts("download")[0].created_at.timetuple()[:5]
    assert zip_of(admin, f"run={other.id}").infolist()[0].date_time[:5] == saved_on
