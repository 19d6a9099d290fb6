import base64
import json
import re
from urllib.parse import quote

import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from runs.engine.memories import recall, remember
from tests.blocks.one import block, failure_of, log_of, result_of, stored
from tests.support.stores import Drive, PasswordSftp
from tests.support.web import Reply

NAME = "März #1 + 2%.pdf"


@pytest.fixture
def file(engine):
    return stored(NAME, b"\0content")


@pytest.fixture
def bucket(engine, s3):
    engine.credential("s3", username=s3.key_id, password=s3.secret_key)
    return {"credential": "s3", "s3_bucket": s3.bucket, "endpoint_url": s3.url}


def test_all_of_the_runs_files_go_to_s3_unless_some_are_named(engine, s3, bucket):
    writes = [block("write_file", name, filename=f"{name}.txt", content=name) for name in "ab"]
    run = engine.run([*writes, block("file_upload", **bucket)])
    assert re.fullmatch(rf"s3://files/{run.id}/[-0-9a-f]{{36}}_a\.txt", run.result[0])
    assert [s3.read(uri.removeprefix("s3://files/")) for uri in run.result] == [b"a", b"b"]
    assert engine.result([*writes, block("file_upload", files="$ None", **bucket)]) == []


def test_s3_keeps_a_name_as_it_is(engine, s3, bucket, file):
    uris = result_of(engine, "file_upload", files=file, path="/a/b/", keep_names=True, **bucket)
    assert uris == [f"s3://files/a/b/{NAME}"]
    assert s3.read(f"a/b/{NAME}") == b"\0content"


def test_s3_explains_its_failures(engine, bucket, file):
    fields = bucket | {"files": file}
    assert "NoSuchBucket" in failure_of(engine, "file_upload", **fields | {"s3_bucket": "other"})
    assert 'may not contain ".."' in failure_of(engine, "file_upload", **fields, path="a/../b")
    assert "Invalid bucket" in failure_of(engine, "file_upload", **fields | {"s3_bucket": "a/b#"})
    reason = failure_of(engine, "file_upload", **fields | {"credential": None})
    assert "needs aws_access_key_id and aws_secret_access_key" in reason


def test_a_busy_store_is_tried_again_but_not_for_ever(engine, bucket, web, file, monkeypatch):
    monkeypatch.setattr("blocks.services.storage.base.PAUSES", (0, 0))
    fields = bucket | {"endpoint_url": web.url, "files": file, "path": "in", "keep_names": True}
    replies = [Reply("<Code>SlowDown</Code>", 503)] * 4 + [Reply("", 500), Reply()]
    web.routes[f"/files/in/{quote(NAME)}"] = lambda _: replies.pop(0)
    assert "SlowDown" in failure_of(engine, "file_upload", **fields)
    assert result_of(engine, "file_upload", **fields) == [f"s3://files/in/{NAME}"]
    assert replies == []


def test_a_test_run_uploads_nothing(engine, bucket, web, file):
    run = engine.run(
        [block("file_upload", files=file, **bucket | {"endpoint_url": web.url})], test=True
    )
    assert run.artifacts("captured")[0].details["files"] == [file]
    assert web.received == []


def test_the_servers_own_store_takes_a_download_that_later_blocks_can_read(engine, web):
    web.routes["/rows.csv"] = b"a,b\n1,2"
    flow = [
        block("download_to_s3", "fetched", url=f"{web.url}/rows.csv"),
        block("upload_to_s3", "kept"),
        block("file_url_parser", file_url="$ _"),
    ]
    run = engine.run(flow)
    assert run.result == [{"a": "1", "b": "2"}]
    assert run.output["kept_output"] == [run.output["fetched_output"]]
    assert len(web.received) == 1


def test_azure_takes_a_file_with_the_right_key_only(engine, azurite, file):
    fields = {"storage_type": "azure", "credential": "azure", "files": file, "path": "in"}
    fields |= {"azure_blob_container_name": "files", "endpoint_url": azurite.url}
    engine.credential("azure", username=azurite.account, password=azurite.key)
    result_of(engine, "file_upload", **fields, keep_names=True)
    assert azurite.read(f"in/{NAME}") == b"\0content"
    engine.credential("azure", username=azurite.account, password="d3Jvbmc=")
    assert "Check the account's name and key" in failure_of(engine, "file_upload", **fields)


@pytest.fixture
def sftp(engine, sshd, file, tmp_path):
    engine.credential("ssh", secret_value=sshd.private_key)
    account = {"sftp_username": sshd.username, "sftp_private_key": "{{ secrets.ssh }}"}
    place = {"sftp_host": "127.0.0.1", "sftp_port": sshd.port, "path": f"{tmp_path}/new/folder"}
    return {"storage_type": "sftp", "files": file} | account | place


@pytest.mark.parametrize("key", ["host", "host_rsa"])
def test_sftp_makes_the_folder_and_leaves_only_the_file(engine, sshd, sftp, tmp_path, key):
    result_of(engine, "file_upload", **sftp, sftp_host_key=sshd.public_key(key))
    written = {path.name: path.read_bytes() for path in (tmp_path / "new/folder").iterdir()}
    assert written == {NAME: b"\0content"}


def test_sftp_sends_nothing_to_a_server_with_another_host_key(engine, sshd, sftp, tmp_path):
    reason = failure_of(engine, "file_upload", **sftp, sftp_host_key=sshd.public_key("user"))
    assert "not the one expected" in reason
    assert list(tmp_path.iterdir()) == []


def test_sftp_keeps_to_the_first_host_key_that_it_saw(engine, sshd, sftp):
    version = engine.publish([block("file_upload", **sftp)])
    assert "Later runs accept no other" in log_of(engine.run(version))
    assert engine.run(version).status == "completed"
    with type(sshd)() as impostor:
        place = "sftp://127.0.0.1:{}".format
        known = recall(version.workflow_id, "sftp host keys", place(sshd.port), None)
        remember(version.workflow_id, "sftp host keys", place(impostor.port), known)
        moved = [block("file_upload", **sftp | {"sftp_port": impostor.port})]
        run = engine.run(engine.publish(moved, version.workflow))
    assert "not the one expected" in run.failure_reason


@pytest.mark.parametrize(
    ("refused", "left"), [("posix-rename", b"\0content"), ("posix-rename,rename", b"older")]
)
def test_sftp_never_loses_the_old_file(engine, sshd, sftp, tmp_path, refused, left):
    old = tmp_path / "new/folder" / NAME
    old.parent.mkdir(parents=True)
    old.write_bytes(b"older")
    with type(sshd)(refused=refused) as server:
        engine.credential("ssh", secret_value=server.private_key)
        run = engine.run([block("file_upload", **sftp | {"sftp_port": server.port})])
    assert (run.status == "failed", old.read_bytes()) == (left == b"older", left)


def test_sftp_signs_in_by_password_and_replaces_a_file_of_the_same_name(engine, file):
    with PasswordSftp() as server:
        fields = {"storage_type": "sftp", "sftp_host": "127.0.0.1", "sftp_port": server.port}
        fields |= {"credential": "sftp", "path": "in", "files": file}
        engine.credential("sftp", username="ada", password="wrong")
        assert "refused the username, password or key" in failure_of(
            engine, "file_upload", **fields
        )
        engine.credential("sftp", username="ada", password=server.password)
        result_of(engine, "file_upload", **fields | {"files": stored(NAME, "older")})
        result_of(engine, "file_upload", **fields)
        written = {path.name: path.read_bytes() for path in (server.folder / "files/in").iterdir()}
    assert written == {NAME: b"\0content"}


@pytest.fixture
def drive(engine, file):
    with Drive() as drive:
        key = {"client_id": "i", "client_secret": "hush", "refresh_token": "again"}
        engine.credential(
            "google", secret_value=json.dumps(key | {"token_uri": f"{drive.url}/token"})
        )
        drive.fields = {"storage_type": "google_drive", "google_credential_id": "google"}
        drive.fields |= {"endpoint_url": drive.url, "files": file}
        yield drive


def test_drive_takes_a_file_from_a_service_account(engine, drive):
    key = rsa.generate_private_key(65537, 2048)
    pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    account = {"client_email": "bot@example.com", "private_key": pem.decode()}
    engine.credential(
        "google", secret_value=json.dumps(account | {"token_uri": f"{drive.url}/token"})
    )
    folder = "https://drive.google.com/drive/folders/shared?usp=sharing"
    (uri,) = result_of(engine, "file_upload", **drive.fields, google_drive_folder_id=folder)
    (file,) = drive.files.values()
    assert (file["name"], file["content"], file["parents"]) == (NAME, b"\0content", ["shared"])
    assert file["id"] in uri
    signed, _, signature = drive.at("/token")[0].form["assertion"].rpartition(".")
    decoded = base64.urlsafe_b64decode(f"{signature}==")
    key.public_key().verify(decoded, signed.encode(), padding.PKCS1v15(), hashes.SHA256())


def test_drive_gets_no_second_copy_when_an_answer_is_lost(engine, drive):
    upload = drive.routes["/upload/drive/v3/files"]

    def loses_the_answer(request):
        reply = upload(request)
        return Reply(headers={"Content-Length": "x"}) if request.method == "PUT" else reply

    drive.routes["/upload/drive/v3/files"] = loses_the_answer
    assert len(result_of(engine, "file_upload", **drive.fields, on_interrupt="retry")) == 1
    assert len(drive.files) == 1


def test_drive_explains_its_failures(engine, drive, monkeypatch):
    reason = failure_of(engine, "file_upload", **drive.fields, google_drive_folder_id="private")
    assert "shared with the account" in reason
    monkeypatch.setattr("blocks.services.storage.base.PAUSES", (0,))
    reasons = iter(["userRateLimitExceeded", "storageQuotaExceeded"])
    drive.routes["/upload/drive/v3/files"] = lambda _: Reply({"reason": next(reasons)}, 403)
    assert "needs a shared drive" in failure_of(engine, "file_upload", **drive.fields)
    engine.credential("google", secret_value="an api key")
    assert "is not a Google key" in failure_of(engine, "file_upload", **drive.fields)
