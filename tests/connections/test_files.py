import asyncio
import os
import threading
from contextlib import AsyncExitStack

import pytest
from cryptography.hazmat.primitives import serialization
from django.conf import settings

from blocks.errors import BlockError
from blocks.network import Network
from blocks.services.storage.folder_store import FolderStore
from blocks.services.storage.renaming_store import RenamingStore
from blocks.services.storage.s3_store import S3Store
from blocks.services.storage.sftp_store import Account, open_sftp
from blocks.services.storage.smb_store import open_share
from runs.retries import retry
from tests.blocks.one import block, failure_of, result_of, stored
from tests.support.engine import RunView
from tests.support.stores import PasswordSftp

NAME = "März #1 + 2%.pdf"
AT = {"connection": "files"}
ROUNDS = 3


def only(*kinds):
    return pytest.mark.parametrize("place", kinds, indirect=True)


def test_a_file_is_saved_listed_fetched_and_moved(engine, place):
    content = bytes(range(256)) * 5000
    place.put("In/2026/notes.txt", b"other")
    place.put("In/2026/.hidden.pdf", b"other")
    run = engine.run(
        [
            block("save_files", "saved", **AT, path="/In\\2026/", files=stored(NAME, content)),
            block("list_files", "listed", **AT, path="In/2026", pattern="*.PDF, *.xml"),
            block("get_file", "got", **AT, path="{{ listed[0] }}"),
            block("move_file", "moved", **AT, path="{{ listed[0].path }}", to="Done/2026.03"),
        ]
    )

    assert run.result == f"Done/2026.03/{NAME}", run
    assert run.output["saved_output"] == [{"path": f"In/2026/{NAME}", "filename": NAME}]
    (listed,) = run.output["listed_output"]
    assert (listed["file_size"], listed["modified_at"][-6:]) == (len(content), "+00:00")
    assert run.read(run.output["got_output"]) == content
    assert {path for path, it in place.files().items() if it != b"other"} == {run.result}


def test_a_name_that_is_taken(engine, place):
    place.put("a.txt", b"old")
    fields = AT | {"files": stored("a.txt", b"new")}

    assert "there already" in failure_of(engine, "save_files", **fields, if_exists="fail")
    assert result_of(engine, "save_files", **fields, if_exists="skip")[0]["skipped"]
    assert result_of(engine, "save_files", **fields)[0]["path"] == "a (2).txt"
    assert place.files() == {"a.txt": b"old", "a (2).txt": b"new"}
    assert result_of(engine, "move_file", **AT, path="a (2).txt", to="a.txt") == "a (3).txt"
    result_of(engine, "save_files", **fields, if_exists="replace")
    assert place.files() == {"a.txt": b"new", "a (3).txt": b"new"}


@only("folder")
def test_a_file_that_the_run_has_numbered_is_saved_under_its_own_name(engine, place):
    place.put("a.txt", b"old")
    run = engine.run(
        [
            block("get_file", "old", **AT, path="a.txt"),
            block("write_file", "new", filename="a.txt", content="new"),
            block("save_files", **AT, files="{{ new }}", if_exists="replace"),
        ]
    )
    assert place.files() == {"a.txt": b"new"}, run


def test_a_file_that_was_written_again_since_it_was_seen_is_not_moved(engine, place):
    place.put("a.txt", b"one")
    listed = result_of(engine, "list_files", **AT)[0]
    fetched = result_of(engine, "get_file", **AT, path="a.txt") | {"path": "a.txt"}
    place.put("a.txt", b"two")
    for seen in (fetched, listed | {"modified_at": "2026-01-01T00:00:00+00:00"}):
        run = engine.run([block("move_file", **AT, path=f"$ {seen!r}", to="Done")])
        assert "was not moved" in str(run.warnings), run
    listed = result_of(engine, "list_files", **AT)[0]
    assert result_of(engine, "move_file", **AT, path=f"$ {listed!r}", to="Done") == "Done/a.txt"


def test_runs_that_save_one_name_at_once_each_keep_their_file(engine, place):
    files = [stored("a.txt", f"run {number}") for number in range(5)]
    runs = [engine.start([block("save_files", **AT, path="x/y", files=it)]) for it in files]

    paths = [run.wait().result[0]["path"] for run in runs]
    assert place.files() == {path: f"run {number}".encode() for number, path in enumerate(paths)}
    assert len(set(paths)) == 5


@only("s3")
def test_runs_that_move_to_one_name_at_once_each_keep_their_file(engine, place):
    for number in range(4):
        place.put(f"{number}/a.txt", f"run {number}".encode())
    move = block("move_file", **AT, path="{{ n }}/a.txt", to="Done/")
    version = engine.publish([move], parameters=[{"key": "n"}])
    runs = [engine.start(version, {"n": str(number)}) for number in range(4)]

    moved = {run.wait().result: f"run {number}".encode() for number, run in enumerate(runs)}
    assert (place.files(), len(moved)) == (moved, 4)


def test_two_moves_of_one_file_to_one_name_do_not_lose_it(tmp_path, monkeypatch):
    def link_and_be_overtaken(*args, **options):
        monkeypatch.setattr(os, "link", link)
        link(*args, **options)
        asyncio.run(store.move("a", "b"))

    store, link = FolderStore(tmp_path), os.link
    (tmp_path / "a").write_text("only copy")
    monkeypatch.setattr(os, "link", link_and_be_overtaken)
    with pytest.raises(FileNotFoundError):
        asyncio.run(store.move("a", "b"))
    assert (tmp_path / "b").read_text() == "only copy"


@only("smb")
def test_only_one_session_at_a_share_gets_a_name(place, samba, monkeypatch):
    async def race():
        account = ("127.0.0.1", samba.port, "files", samba.username, samba.password)
        async with AsyncExitStack() as sessions:
            opened = (open_share(Network("127.0.0.1"), *account) for _ in range(4))
            stores = [await sessions.enter_async_context(it) for it in opened]
            for name in map(str, range(ROUNDS)):
                for n in range(4):
                    place.put(f"{name}-{n}", b"")
                renames = (
                    it.rename(f"{name}-{n}", name, replace=False) for n, it in enumerate(stores)
                )
                ends = await asyncio.gather(*renames, return_exceptions=True)
                assert [type(it) for it in ends if it] == [FileExistsError] * 3

            monkeypatch.setattr("blocks.services.storage.smb_store.LOCK_SECONDS", 0)
            with stores[0]._name_locked("Held"), pytest.raises(BlockError, match="is locked"):
                await stores[1].move("0", "held")

    asyncio.run(race())
    assert len(place.files()) == ROUNDS * 4


@only("folder", "s3")
def test_a_retry_counts_the_move_of_its_earlier_try_if_that_file_is_there(engine, place):
    place.put("In/a.txt", b"a")
    place.put("Done/a.txt", b"older")
    bad = block("error", "bad", message="A bad row")
    rows = block("for_loop", "rows", loop_over=[1], next_loop_on_failure=True, loop_blocks=[bad])
    first = engine.run([rows, block("move_file", **AT, path="In/a.txt", to="Done/")])
    second = RunView(retry(first.row, None, "ada").id).wait()
    assert (first.result, second.result) == ("Done/a (2).txt",) * 2, second
    assert place.files() == {"Done/a.txt": b"older", "Done/a (2).txt": b"a"}

    place.put("Done/a (2).txt", b"another")
    assert "does not have" in RunView(retry(second.row, None, "ada").id).wait().failure_reason


@only("folder")
@pytest.mark.parametrize(
    ("path", "warnings"),
    [
        ("In/{{ '' }}/2026", 1),
        ("In/{{ none }}", 1),
        ("$ 'In/' + '' + '/2026'", 1),
        ("{{ 'In/' }}/{{ 'a/b' }}/x{{ '' }}/", 0),
        ("In/{% if false %}{{ '' }}{% endif %}", 0),
    ],
)
def test_an_empty_level_of_a_path_is_a_warning(engine, place, path, warnings):
    run = engine.run([block("save_files", **AT, path=path, files=stored("a.txt", "a"))])
    assert (run.status, len(run.warnings)) == ("completed", warnings), run


@only("folder", "sftp", "smb")
def test_a_path_never_leaves_the_root(engine, place, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "private.txt").write_text("private")
    (place.root / "door").symlink_to(outside)
    (place.root / "window.txt").symlink_to(outside / "private.txt")
    file = stored("private.txt", b"ours")

    for path in (
        "../outside/private.txt",
        "door/private.txt",
        "window.txt",
        f"{outside}/private.txt",
    ):
        assert failure_of(engine, "get_file", **AT, path=path)
    for path in ("a/../../outside", "door", "door/deeper"):
        assert failure_of(engine, "save_files", **AT, path=path, files=file, if_exists="replace")
    assert failure_of(engine, "list_files", **AT, path="door")
    assert failure_of(engine, "move_file", **AT, path="door/private.txt", to="here.txt")
    assert result_of(engine, "list_files", **AT) == []
    assert {it.name: it.read_text() for it in outside.iterdir()} == {"private.txt": "private"}


def test_the_data_folder_cannot_be_a_root(engine, tmp_path):
    for path in (settings.HOME, settings.HOME / "files", settings.HOME.parent):
        with pytest.raises(ValueError, match="own data folder"):
            engine.credential("files", type="folder", path=str(path))
    engine.credential("files", type="folder", path=str(tmp_path / "later"))
    (tmp_path / "later").symlink_to(settings.HOME)

    assert "own data folder" in failure_of(engine, "list_files", **AT)


@pytest.fixture
def after_a_change(monkeypatch):
    """Calls the first of the list's functions when a file has got its name, before any is told."""
    faults = []

    def faulty(original):
        async def change(*args, **options):
            await original(*args, **options)
            if faults:
                await faults.pop(0)()

        return change

    for cls, name in ((RenamingStore, "rename"), (S3Store, "write"), (S3Store, "move")):
        monkeypatch.setattr(cls, name, faulty(getattr(cls, name)))
    return faults


async def nothing():
    pass


async def lose_the_answer():
    raise BlockError("The line broke.")


def test_a_retried_run_doubles_no_file(engine, place, after_a_change):
    files = [stored(f"{name}.txt", name) for name in "abc"]
    after_a_change += [nothing, lose_the_answer, nothing, lose_the_answer]
    run = engine.run(
        [
            block("save_files", "save", **AT, files=files),
            block("move_file", **AT, path="a.txt", to="Done/"),
        ]
    )
    for _ in range(2):
        assert run.status == "failed"
        run = RunView(retry(run.row, None, "ada").id).wait()

    assert run.result == "Done/a.txt"
    assert place.files() == {"Done/a.txt": b"a", "b.txt": b"b", "c.txt": b"c"}


@only("folder")
def test_a_file_that_was_taken_away_during_a_crash_is_not_saved_again(
    engine, place, after_a_change
):
    reached = threading.Event()

    async def hang():
        reached.set()
        await asyncio.Event().wait()

    after_a_change.append(hang)
    run = engine.start([block("save_files", **AT, files=stored("a.txt", "a"))])
    assert reached.wait(30)
    engine.worker.stop(grace=0)
    (place.root / "a.txt").unlink()
    engine.start_worker()

    assert run.wait().result == [{"path": "a.txt", "filename": "a.txt"}]
    assert (place.files(), len(run.warnings)) == ({}, 1)


@only("folder")
def test_half_a_file_never_gets_the_name(engine, place, monkeypatch):
    def fills_the_disk(store, path, content):
        (store.root / path).write_bytes(content[:2])

    place.put("a.txt", b"old")
    monkeypatch.setattr("blocks.services.storage.folder_store.FolderStore._write", fills_the_disk)
    fields = {"files": stored("a.txt", "whole"), "if_exists": "replace"}

    assert "Only a part" in failure_of(engine, "save_files", **AT, **fields)
    assert place.files() == {"a.txt": b"old"}


@only("folder")
def test_a_test_run_changes_nothing(engine, place):
    place.put("a.txt", b"a")
    save = block("save_files", "save", **AT, path="New", files=stored("b.txt", "b"))
    run = engine.run([save, block("move_file", **AT, path="a.txt", to="Done")], test=True)

    assert (run.result, len(run.artifacts("captured"))) == ("Done/a.txt", 2)
    assert [it.name for it in place.root.iterdir()] == ["a.txt"]


@only("smb")
def test_a_share_explains_its_refusals_and_mends_names(engine, place, web, monkeypatch):
    monkeypatch.setenv("BLOCKWRIGHT_PROXY", web.url)  # It is no proxy, and must not be needed.
    save = AT | {"path": "Acme: Tools Inc.", "files": stored("a.txt", "a")}
    assert result_of(engine, "save_files", **save)[0]["path"] == "Acme_ Tools Inc/a.txt"
    assert "does not have" in failure_of(engine, "list_files", **AT, path="Other")
    assert "private address" in engine.run([block("list_files", **AT)], allow="").failure_reason
    for change, words in (
        ({"password": "wrong"}, "refused the username or password"),
        ({"share": "other"}, "There is no share"),
        ({"share": "readonly"}, "does not let this account"),
    ):
        engine.credential("files", **place.fields | change)
        assert words in failure_of(engine, "save_files", **save)


@only("sftp")
@pytest.mark.parametrize("passphrase", ["", "open sesame"])
def test_sftp_takes_a_pkcs8_key(engine, place, passphrase):
    key = serialization.load_ssh_private_key(place.fields["private_key"].encode(), None)
    lock = serialization.BestAvailableEncryption(passphrase.encode()) if passphrase else None
    form = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8)
    pem = key.private_bytes(*form, lock or serialization.NoEncryption()).decode()
    engine.credential("files", **place.fields | {"private_key": pem, "password": passphrase})

    assert result_of(engine, "list_files", **AT) == []


def test_sftp_keeps_to_the_first_host_key(engine):
    with PasswordSftp() as server:
        account = {"username": "ada", "password": server.password}
        engine.credential("files", type="sftp", host="127.0.0.1", port=server.port, **account)
        result_of(engine, "save_files", **AT, files=stored("a.txt", "a"))
    impostor = PasswordSftp()
    impostor.port = server.port
    with impostor:
        assert "not the one expected" in failure_of(engine, "list_files", **AT)


@only("sftp")
def test_a_name_that_is_not_in_utf_8_is_named(engine, place):
    place.put("M\udcfcller.pdf", b"")
    (listed,) = result_of(engine, "list_files", **AT)
    failure = failure_of(engine, "get_file", path=listed["path"], **AT)
    assert 'ller.pdf" on the SFTP server is not in UTF-8' in failure


def test_a_backlog_of_sign_ins_stays_below_what_openssh_takes(openssh):
    key = openssh.private_key
    account = Account("127.0.0.1", openssh.port, openssh.username, "", key, "", "", "host_key")

    async def sign_in():
        async with open_sftp(Network("127.0.0.1"), account, "/") as store:
            return store.root

    async def backlog():
        return await asyncio.gather(*(sign_in() for _ in range(25)))

    assert asyncio.run(backlog()) == ["/"] * 25


@pytest.mark.parametrize("place", ["smb"], indirect=True)
def test_names_that_a_share_cannot_hold_are_made_to_fit(engine, place):
    files = [stored("CON.pdf", "a"), stored("Ü" * 130 + ".pdf", "b")]
    saved = [it["path"] for it in result_of(engine, "save_files", **AT, path="Aux", files=files)]
    assert saved == ["Aux_/CON_.pdf", f"Aux_/{'Ü' * 120}.pdf"]
    assert [it["path"] for it in result_of(engine, "list_files", **AT, path="Aux")] == saved


@only("folder")
def test_keeping_both_counts_on_and_a_safe_name_is_one_level(engine, place):
    place.put("A_B GmbH/_/a.pdf", b"0")
    place.put("A_B GmbH/_/b (2026).pdf", b"0")
    files = [stored("a.pdf", "1"), stored("a.pdf", "2"), stored("b (2026).pdf", "3")]
    path = "{{ 'A/B GmbH' | safe_name }}/{{ '..' | safe_name }}"
    saved = result_of(engine, "save_files", **AT, path=path, files=files)
    names = ["a (2).pdf", "a (3).pdf", "b (2026) (2).pdf"]
    assert [it["path"] for it in saved] == [f"A_B GmbH/_/{name}" for name in names]
