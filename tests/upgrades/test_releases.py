"""What was stored with a release, or written against it, works with this code."""

import json
import shutil
from pathlib import Path

import pytest

from blocks.workflows.schema import workflow_schema
from blockwright.api import api
from tests.support.pages import signed_in_client
from tests.support.server import Server
from tests.upgrades.compatibility import breaks
from tests.upgrades.keep import approve

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/contents.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def read(release, name):
    return json.loads((release / f"{name}.json").read_text())


@each_release
@pytest.mark.parametrize("kept_as", ["data-folder", "backup"])
def test_its_data_opens_whole_and_its_waiting_run_goes_on(tmp_path, release, kept_as):
    server, contents = Server(tmp_path), read(release, "contents")
    server.key = contents["api_key"]
    if kept_as == "backup":
        server.command("restore", release / "backup.zip")
    else:
        shutil.unpack_archive(release / "data-folder.zip", tmp_path)
    with server:
        finished = server.wait(contents["finished"])
        resumed = approve(server, server.wait(contents["waiting"]), "second")
        for earlier, run in enumerate((finished, resumed)):
            *facts, decisions = run["result"]
            assert facts == [True, True, 100_000, earlier]
            told = [(it["data"]["item"], it["comment"]) for it in decisions]
            assert told == [("a", "first"), ("b", "second")]
            (file,) = run["downloaded_files"]
            assert server.api.get(file["url"]).content.decode() == "Müller"
        (schedule,) = server.api.get("/schedules").json()
        assert (schedule["cron_expression"], schedule["enabled"]) == ("0 6 1 * *", False)
        assert server.wait(server.start_run(contents["workflow"], typed="x"))["status"] == "paused"
        client = signed_in_client(server, *contents["admin"])
        for page in ("/", f"/workflows/{contents['workflow']}/", f"/runs/{contents['finished']}/"):
            assert "Kept" in client.get(page).text
        assert "portal" in client.get("/credentials/").text
        assert "Saved the credential" in client.get("/settings/audit/").text
        assert 'value="Main"' in client.get("/settings/workspaces/").text
        assert [file["key"] for file in server.api.get("/pull").json()] == ["kept"]


@each_release
def test_the_api_and_the_file_format_take_back_nothing(release):
    today = {"openapi": api.get_openapi_schema(), "workflow-schema": workflow_schema()}
    for name, schema in today.items():
        assert list(breaks(read(release, name), json.loads(json.dumps(schema)))) == []


@pytest.mark.parametrize(
    ("change", "is_break"),
    [
        ({"description": "Reworded", "maxLength": 20, "enum": ["c", "b", "a"]}, False),
        ({"properties": {"title": {"default": 1}, "more": {}}, "required": []}, False),
        ({"properties": {}}, True),
        ({"properties": {"title": {"default": 2}}}, True),
        ({"required": ["title", "more"]}, True),
        ({"enum": ["a"]}, True),
        ({"maxLength": 5}, True),
        ({"minLength": 1}, True),
        ({"parameters": [{"name": "page", "required": True}]}, True),
    ],
)
def test_a_break_is_told_from_an_addition(change, is_break):
    old = {"description": "Old", "maxLength": 10, "enum": ["a", "b"], "parameters": []}
    old |= {"properties": {"title": {"default": 1}}, "required": ["title"]}
    assert bool(list(breaks(old, old | change))) == is_break


@pytest.mark.parametrize(("used_in", "is_break"), [("requestBody", False), ("responses", True)])
def test_a_request_may_take_a_new_form_and_a_reply_may_not(used_in, is_break):
    def document(total):
        route = {"responses": {}, used_in: {"200": {"$ref": "#/components/schemas/Order"}}}
        schemas = {"Order": {"properties": {"total": total}}}
        return {"paths": {"/orders": {"post": route}}, "components": {"schemas": schemas}}

    old = {"type": "number"}
    new = {"anyOf": [old, {"type": "null"}]}
    assert bool(list(breaks(document(old), document(new)))) == is_break
