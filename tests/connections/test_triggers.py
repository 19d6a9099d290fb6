import os
import sqlite3
import threading
from contextlib import closing
from datetime import timedelta

import pytest
from django.conf import settings
from django.utils import timezone

from accounts.encryption import encrypt
from blocks.catalog.storage.new_file import NewFile
from runs.deletion import delete_runs
from runs.models import Artifact, Delivery, PolledTrigger
from runs.retries import retry
from runs.triggers import polling
from tests.blocks.one import block
from tests.support.client import admin_client
from tests.support.engine import RunView, eventually
from tests.support.server import Server

IN_A_FOLDER = pytest.mark.parametrize("place", ["folder"], indirect=True)
FILE = [{"key": "file", "type": "file"}]
ROW = [{"key": "row", "type": "json"}]
NEW_FILE = {"type": "new_file", "connection": "files", "path": "In", "quiet_seconds": 0}


def look(trigger):
    """Polls it now, and gives the runs that this started."""
    before = list(trigger.workflow.runs.values_list("id", flat=True))
    PolledTrigger.objects.exclude(wake_at=None).update(wake_at=timezone.now())
    polling.poll(trigger.id)
    trigger.refresh_from_db()
    started = trigger.workflow.runs.exclude(id__in=before).order_by("number")
    return [RunView(run.id).wait() for run in started]


def names(runs):
    return [run.row.inputs["file"]["filename"] for run in runs]


def test_each_new_file_starts_one_run_that_can_move_it(place, watch):
    place.put("In/old.pdf", b"old")
    move = block("move_file", connection="files", path="{{ file }}", to="Done")
    trigger = watch(NEW_FILE | {"pattern": "*.pdf"}, [move])
    for name in ("ä b.pdf", "other.txt", ".hidden.pdf", "~$lock.pdf"):
        place.put(f"In/{name}", b"new")

    (run,) = look(trigger)
    assert (run.result, run.read(run.row.inputs["file"])) == ("Done/ä b.pdf", b"new")
    assert look(trigger) == []


@IN_A_FOLDER
def test_a_file_is_not_started_again_when_its_run_is_gone_but_is_when_rewritten(place, watch):
    place.put("In/a.csv", b"1")
    trigger = watch(NEW_FILE | {"include_existing": True})
    (run,) = look(trigger)
    assert "a.csv</small>" in admin_client().get("/runs/").text
    key = Artifact.objects.get().key
    delete_runs([run.id])

    assert look(trigger) == []
    assert not (settings.HOME / "files" / key).exists()
    place.put("In/a.csv", b"12")
    assert names(look(trigger)) == ["a.csv"]


@IN_A_FOLDER
def test_a_file_waits_until_it_has_stopped_growing(place, watch, monkeypatch):
    trigger, listed = watch(NEW_FILE), NewFile._listed
    for name, content in (("a.csv", b"1"), ("empty.csv", b""), ("b.csv.part", b"1")):
        place.put(f"In/{name}", content)

    async def grows_after_each_listing(self, ctx):
        found = await listed(self, ctx)
        place.put("In/a.csv", place.files()["In/a.csv"] + b"1")
        return found

    with monkeypatch.context() as patch:
        patch.setattr(NewFile, "_listed", grows_after_each_listing)
        assert look(trigger) == []
    (run,) = look(trigger)
    assert run.read(run.row.inputs["file"]) == b"111"
    os.utime(place.root / "In/empty.csv", (0, 0))
    assert names(look(trigger)) == ["empty.csv"]


@pytest.mark.parametrize("place", ["smb"], indirect=True)
def test_a_file_that_windows_is_still_copying_waits(place, watch):
    import smbclient

    place.put("In/other", b"1")
    trigger, it = watch(NEW_FILE), place.fields
    account = {"port": it["port"], "username": it["username"], "password": it["password"]}
    with smbclient.open_file(
        r"\\127.0.0.1\files\In\a.pdf", "wb", share_access="r", **account
    ) as file:
        file.truncate(100)
        assert look(trigger) == []
    smbclient.reset_connection_cache()
    assert names(look(trigger)) == ["a.pdf"]


@IN_A_FOLDER
def test_a_file_that_cannot_be_fetched_holds_up_no_other_and_is_not_lost(place, watch, monkeypatch):
    trigger = watch(NEW_FILE)
    place.put("In/a.pdf", b"too large")
    place.put("In/b.pdf", b"b")
    with monkeypatch.context() as patch:
        patch.setattr("blocks.services.storage.transfers.MAX_FILE", 2)
        assert names(look(trigger)) == ["b.pdf"]

    assert '"a.pdf" has not started its run' in trigger.error
    assert (names(look(trigger)), trigger.error) == (["a.pdf"], "")


@IN_A_FOLDER
def test_a_failing_trigger_backs_off_alerts_once_and_catches_up(place, watch):
    trigger, waits = watch(NEW_FILE | {"every_seconds": 10}), []
    trigger.workflow.alerts.create(encrypted=encrypt("ada@example.com"), events=["missed"])
    for alerts in (0, 0, 1, 1):
        look(trigger)
        waits.append(round((trigger.wake_at - timezone.now()) / timedelta(seconds=20)))
        assert Delivery.objects.count() == alerts

    assert (waits, trigger.error) == ([1, 2, 4, 8], '"files" does not have "In". Check the path.')
    place.put("In/a.pdf", b"a")
    assert (names(look(trigger)), trigger.failures) == (["a.pdf"], 0)


@IN_A_FOLDER
def test_a_worker_that_lost_the_lease_starts_nothing(place, watch, api, monkeypatch):
    trigger, value = watch(NEW_FILE), NewFile.value
    place.put("In/a.pdf", b"a")

    async def is_paused_meanwhile(self, ctx, item):
        (other := threading.Thread(target=api, args=(f"/triggers/{trigger.id}/disable",))).start()
        other.join()
        return await value(self, ctx, item)

    with monkeypatch.context() as patch:
        patch.setattr(NewFile, "value", is_paused_meanwhile)
        assert (look(trigger), trigger.wake_at, Artifact.objects.count()) == ([], None, 0)
    api(f"/triggers/{trigger.id}/enable")
    assert names(look(trigger)) == ["a.pdf"]


def test_an_added_row_starts_a_run_and_a_changed_one_does_not(watch, api):
    api("/tables/Orders/rows", {"rows": [{"Number": "1", "Total": 5}], "key": ["Number"]})
    trigger = watch({"type": "new_row", "table": "Orders"}, parameters=ROW)
    rows = [{"Number": "1", "Total": 6}, {"Number": "007", "Total": 7}]
    api("/tables/Orders/rows", {"rows": rows, "key": ["Number"]})

    assert [run.row.inputs["row"] for run in look(trigger)] == rows[1:]
    assert look(trigger) == []


@IN_A_FOLDER
@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"type": "new_fiel"}, 'Did you mean "new_file"'),
        ({"connection": "other"}, 'no connection named "other"'),
        ({"parameter": "other"}, 'needs a parameter "other" that takes a file'),
        ({"path": "../up"}, 'may not contain ".."'),
        ({"patern": "*"}, "pattern"),
    ],
)
def test_a_trigger_that_could_not_work_is_refused(engine, place, api, change, words):
    version = engine.publish([], parameters=FILE)
    reply = api(f"/workflows/{version.workflow_id}/triggers", NEW_FILE | change)

    assert reply.status_code == 422
    assert words in reply.json()["detail"]


@pytest.mark.soak
@pytest.mark.timeout(900)
def test_a_backlog_of_thousands_starts_each_run_once_through_crashes(tmp_path, database):
    (home := tmp_path / "home").mkdir()
    (folder := tmp_path / "In").mkdir()
    for number in range(2000):
        (folder / f"{number}.txt").write_text(str(number))
    with (
        Server(home, only="web", **database) as web,
        Server(home, "worker", **database) as one,
        Server(home, "worker", **database) as two,
    ):
        connection = {"type": "folder", "path": str(folder)}
        web.api.post("/credentials", json={"name": "files", "credential": connection})
        save = block("save_files", connection="files", path="Out", files="{{ file }}")
        workflow = web.publish([save], parameters=FILE)
        body = NEW_FILE | {"path": "", "include_existing": True, "every_seconds": 1}
        web.api.post(f"/workflows/{workflow}/triggers", json=body).raise_for_status()

        def saved():
            return sorted(it.name for it in folder.glob("Out/[0-9]*"))

        for count in (50, 400, 900):
            eventually(lambda count=count: len(saved()) >= count, 120)
            for worker in (one, two):
                worker.kill()
            for worker in (one, two):
                worker.start()
        eventually(lambda: len(saved()) >= 2000, 600)
        unfinished = {"status": ["queued", "running"]}
        eventually(lambda: not web.api.get("/runs", params=unfinished).json())

    assert saved() == sorted(it.name for it in folder.glob("*.txt"))
    assert not list(folder.glob("Out/.*"))


@IN_A_FOLDER
def test_a_spreadsheets_row_is_known_by_its_key_wherever_it_moves(place, watch):
    place.put("Orders.csv", b"Number,State\nA1,open\nA2,open\n")
    body = {"type": "new_row", "connection": "files", "path": "Orders.csv", "quiet_seconds": 0}
    trigger = watch(body, parameters=ROW)
    place.put("Orders.csv", b"By,Number,State\nbo,A3,open\nbo,A2,paid\nbo,,typing\n")

    assert [run.row.inputs["row"]["Number"] for run in look(trigger)] == ["A3"]
    place.put("Orders.csv", b"Order,State\nA2,paid\n")
    assert (look(trigger), 'no column "Number"' in trigger.error) == ([], True)


def test_a_databases_new_row_starts_a_run(engine, watch, tmp_path):
    with closing(sqlite3.connect(tmp_path / "erp.db", isolation_level=None)) as erp:
        erp.executescript("CREATE TABLE orders (id, total); INSERT INTO orders VALUES (1, 5)")
        engine.credential("erp", type="database", url=f"sqlite:///{tmp_path}/erp.db")
        trigger = watch({"type": "new_row", "connection": "erp", "table": "orders"}, parameters=ROW)
        erp.executescript("UPDATE orders SET total = 6; INSERT INTO orders VALUES (2, 7)")

    assert [run.row.inputs["row"] for run in look(trigger)] == [{"id": 2, "total": 7}]
    offered = admin_client().get("/choices/?what=tables&connection=erp").json()
    assert offered == {"choices": ["orders"], "problem": ""}


@IN_A_FOLDER
def test_a_retry_keeps_its_items_name_and_stands_for_it(place, watch):
    trigger = watch(NEW_FILE, [block("get_file", connection="files", path="later")])
    place.put("In/a.csv", b"1")
    (run,) = look(trigger)
    admin = admin_client()
    assert "Failed" in admin.get(trigger.get_absolute_url()).text
    place.put("later", b"1")
    RunView(retry(run.row, None, "ada").id).wait()

    assert "Failed" not in admin.get(trigger.get_absolute_url()).text
    assert admin.get("/runs/").text.count("· a.csv") == 2


@pytest.mark.parametrize("place", ["sftp"], indirect=True)
def test_odd_names_on_sftp_hold_up_no_other_file(place, watch):
    move = block("move_file", connection="files", path="{{ file }}", to="Done")
    trigger = watch(NEW_FILE, [move])
    for name in ("M\udcfcller.csv", "back\\slash.csv"):
        place.put(f"In/{name}", b"1")

    assert [run.result for run in look(trigger)] == ["Done/back\\slash.csv"]
    assert 'ller.csv" on the SFTP server is not in UTF-8' in trigger.error
