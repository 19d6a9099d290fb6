from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex

import pytest
from django.test import Client

from accounts.api_keys import create_key
from runs.models import PolledTrigger
from tests.support.services import Postgres, Redis
from tests.support.stores import Samba, Sshd


@pytest.fixture(scope="session")
def samba():
    with Samba() as server:
        yield server


@pytest.fixture(scope="session")
def openssh():
    with Sshd() as server:
        yield server


@dataclass
class Disk:
    """The files behind a connection, as its owner sees them."""

    root: Path
    fields: dict

    def put(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content)

    def files(self):
        found = (it for it in self.root.rglob("*") if it.is_file())
        return {str(it.relative_to(self.root)): it.read_bytes() for it in found}


class Bucket:
    def __init__(self, s3):
        self.client, self.name = s3.client, token_hex(8)
        self.client.create_bucket(Bucket=self.name)
        self.fields = {"type": "s3", "bucket": self.name, "endpoint_url": s3.url}
        self.fields |= {"access_key_id": s3.key_id, "secret_access_key": s3.secret_key}

    def put(self, path, content):
        self.client.put_object(Bucket=self.name, Key=path, Body=content)

    def files(self):
        listed = self.client.list_objects_v2(Bucket=self.name).get("Contents", [])
        return {
            it["Key"]: self.client.get_object(Bucket=self.name, Key=it["Key"])["Body"].read()
            for it in listed
        }


@pytest.fixture(params=["folder", "smb", "sftp", "s3"])
def place(request, engine, tmp_path):
    """The connection "files"."""
    root = tmp_path / "root"
    root.mkdir()
    if request.param == "folder":
        made = Disk(root, {"type": "folder", "path": str(root)})
    elif request.param == "smb":
        server = request.getfixturevalue("samba")
        for left in list(server.share.iterdir()):
            left.rename(tmp_path / left.name)
        account = {"username": server.username, "password": server.password, "share": "files"}
        made = Disk(
            server.share, {"type": "smb", "host": "127.0.0.1", "port": server.port} | account
        )
    elif request.param == "sftp":
        server = request.getfixturevalue("openssh")
        account = {
            "username": server.username,
            "private_key": server.private_key,
            "path": str(root),
        }
        made = Disk(root, {"type": "sftp", "host": "127.0.0.1", "port": server.port} | account)
    else:
        made = Bucket(request.getfixturevalue("s3"))
    engine.credential("files", **made.fields)
    return made


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server.url


@pytest.fixture
def api(engine, monkeypatch):
    monkeypatch.setenv("BLOCKWRIGHT_ALLOW_HOSTS", "127.0.0.1")
    client = Client(headers={"x-api-key": create_key("tests")})
    return lambda path, body=None: client.post(f"/v1{path}", body, content_type="application/json")


@pytest.fixture
def watch(engine, api):
    def make(body, blocks=(), parameters=({"key": "file", "type": "file"},)):
        version = engine.publish(list(blocks), parameters=list(parameters))
        reply = api(f"/workflows/{version.workflow_id}/triggers", body)
        assert reply.status_code == 200, reply.text
        return PolledTrigger.objects.get(pk=reply.json()["trigger_id"])

    return make


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    """The variables that put a `Server` on each kind."""
    if request.param == "sqlite":
        yield {}
        return
    with Postgres() as postgres, Redis() as redis:
        yield {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url}
