import json

import pytest
from django.test import Client

from accounts.api_keys import create_key
from accounts.credentials import find_credential
from accounts.models import Role, StoredCredential, Workspace
from accounts.workspaces import inside
from blocks.workflows.registry import connection_types
from tests.blocks.one import block
from tests.support.client import admin_client, member_client
from tests.support.oauth import SECRET, Provider
from tests.support.server import Server, blockwright

SHARE = {"host": "files.example", "share": "accounts", "username": "ada", "password": "hush-hush"}


def post(path, body=None):
    client = Client(headers={"x-api-key": create_key("tests")})
    return client.post(f"/v1{path}", body, content_type="application/json")


def test_the_api_saves_and_tests_a_connection(engine, tmp_path):
    (tmp_path / "a.txt").touch()
    folder = {"type": "folder", "path": str(tmp_path)}

    assert post("/credentials", {"name": "a/b", "credential": folder}).json()["type"] == "folder"
    told = {"works": True, "message": f"{tmp_path} holds 0 folders and 1 file."}
    assert post("/connections/a/b/test").json() == told


@pytest.mark.parametrize(
    ("given", "words"),
    [({"type": "smbb"}, 'Did you mean "smb"'), ({"type": "smb", "port": 0}, "port")],
)
def test_a_refusal_names_the_cause_and_no_secret(engine, given, words):
    reply = post("/credentials", {"name": "share", "credential": SHARE | given})

    assert (reply.status_code, "hush" in reply.text) == (422, False)
    assert words in reply.json()["detail"]


def test_only_an_admin_of_the_installation_opens_a_server_folder(engine, tmp_path):
    given = {"name": "disk", "path": str(tmp_path)}
    page = member_client("bo@example.com", Role.BUILDER).post(
        "/credentials/new/?type=folder", given
    )
    assert "Only an admin" in page.text
    with inside(Workspace.objects.create(name="HR").pk):
        body = {"name": "disk", "credential": {"type": "folder", "path": str(tmp_path)}}
        assert post("/credentials", body).status_code == 403
    assert not StoredCredential._base_manager.exists()


def test_another_workspaces_connection_is_not_found(engine, tmp_path):
    version = engine.publish([block("list_files", connection="disk")])
    with inside(Workspace.objects.create(name="HR").pk):
        engine.credential("disk", type="folder", path=str(tmp_path))

    assert 'no credential named "disk"' in engine.run(version).failure_reason


def test_every_type_has_a_form_and_a_stored_secret_is_kept_but_not_shown(engine):
    client = admin_client()
    for name in connection_types():
        assert "Save and test" in client.get(f"/credentials/new/?type={name}").text
    client.post("/credentials/new/?type=smb", SHARE | {"name": "share"})
    address = f"/credentials/{StoredCredential.objects.get().pk}/"
    client.post(address, SHARE | {"password": "", "share": "other"})

    assert "hush" not in client.get(address).text
    assert find_credential("share").fields == SHARE | {"share": "other", "port": 445}


def test_an_answer_that_nobody_asked_for_connects_nothing(engine, web):
    engine.credential("crm", **Provider(web).fields())
    page = admin_client().get("/credentials/connected/?code=1&state=2", follow=True)

    assert "no Connect of yours" in page.text
    assert not web.received


@pytest.mark.slow
def test_the_command_line_stores_one_that_outlasts_a_new_key_and_a_backup(server, web, tmp_path):
    provider = Provider(web)
    given = provider.fields(refresh_token=provider.refresh_token)
    server.command("credential", "set", "crm", stdin=json.dumps(given))
    assert server.api.post("/connections/crm/test").json()["works"]
    server.command("key", "rotate")
    server.command("backup", tmp_path / "all.zip")
    assert blockwright(tmp_path / "home", "restore", tmp_path / "all.zip").returncode == 0

    with Server(tmp_path / "home", **server.variables) as restored:
        assert restored.api.post("/connections/crm/test").json()["works"]
        assert SECRET not in restored.api.get("/credentials/crm").text
