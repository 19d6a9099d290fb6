"""From test to live: pull and push, importing again, and children that survive a rename."""

import html
import json
import re

import httpx
import pytest

from blocks.language.parameters import InputError
from builder.editor.document import Document
from builder.editor.panel import panel_for
from builder.models import Version, Workflow
from builder.syncing import WorkflowFile, pull, push
from tests.browser.portal import step
from tests.support.client import admin_client
from tests.support.engine import source_of
from tests.support.server import blockwright


def notices(dry_run=False, **sources):
    files = [WorkflowFile(key=key, yaml_definition=it) for key, it in sources.items()]
    return " ".join(notice for it in push(files, "tests", dry_run=dry_run) for notice in it.notices)


def pushed(dry_run=False, **sources):
    files = [WorkflowFile(key=key, yaml_definition=it) for key, it in sources.items()]
    return [(it.change, it.version) for it in push(files, "tests", dry_run=dry_run)]


@pytest.mark.slow
def test_a_folder_goes_from_test_to_live_in_place(server, tmp_path):
    server.command("workspace", "create", "Live")
    key = server.command("apikey", "create", "deploy", "--workspace", "live")
    live = httpx.Client(base_url=f"{server.url}/v1", headers={"x-api-key": key}, timeout=150)
    server.command(
        "credential",
        "set",
        "portal",
        "--workspace",
        "Live",
        stdin='{"username": "live", "password": "abcd"}',
    )
    live.post("/variables", json={"name": "site", "value": "live.example.com"}).raise_for_status()
    say = step("evaluate", value="{{ run.variables.site }} {{ secrets.portal.username }}")
    child = server.publish([say], title="Look up")
    server.publish([step("workflow_trigger", workflow="look-up")], title="Monthly run")
    renamed = "# Kept as written.\n" + source_of([say], title="Größe")
    server.api.post(f"/workflows/{child}", json={"yaml_definition": renamed}).raise_for_status()

    folder = tmp_path / "flows"
    told = server.command("pull", folder, "--url", server.url, "--api-key", server.key)
    assert told.startswith(f'From the workspace "Main" at {server.url}')
    assert (folder / "look-up.yaml").read_text() == renamed
    command = ("push", folder, "--url", server.url, "--api-key", key)
    assert server.command(*command, "--dry-run").count("would be created") == 2
    (folder / "broken.yaml").write_text("title: Broken\nblocks: [{block_type: nothing}]")
    refused = blockwright(server.home, *command)
    assert (refused.returncode, "broken.yaml" in refused.stderr, live.get("/workflows").json()) == (
        2,
        True,
        [],
    )
    (folder / "broken.yaml").unlink()
    assert server.command(*command).startswith(f'To the workspace "Live" at {server.url}')
    (folder / "look-up.yaml").write_bytes(b"\xef\xbb\xbf" + renamed.replace("\n", "\r\n").encode())
    assert server.command(*command).count("unchanged") == 2
    workflows = {it["title"]: it for it in live.get("/workflows").json()}
    assert {title: it["version"] for title, it in workflows.items()} == {
        "Größe": 1,
        "Monthly run": 1,
    }

    run = live.post(
        "/run/workflows", json={"workflow_id": workflows["Monthly run"]["workflow_id"]}
    ).json()
    assert live.get(f"/runs/{run['run_id']}?wait=120").json()["result"] == "live.example.com live"
    assert server.api.get(f"/runs/{run['run_id']}?wait=120").status_code == 404
    by_hand = server.command("run", folder / "look-up.yaml", "--workspace", "Live", "--json")
    assert json.loads(by_hand)["result"] == "live.example.com live"


def test_a_push_is_all_or_none_and_follows_a_file_through_a_rename(engine):
    first, second = (source_of([], title=title) for title in ("First", "Second"))
    engine.publish([], title="First")
    assert pushed(a=first, b=second) == [("unchanged", 1), ("created", 1)]
    renamed = source_of([], title="Renamed")
    for bad in ({"b": "title: Second"}, {"A": second}, {"../b": second}):
        with pytest.raises(InputError):
            pushed(a=renamed, **bad)
    assert (pushed(dry_run=True, a=renamed), Version.objects.count()) == ([("updated", 2)], 2)
    assert pushed(a=renamed, b=second) == [("updated", 2), ("unchanged", 1)]
    assert [(it.key, it.yaml_definition) for it in pull()] == [("a", renamed), ("b", second)]
    for _ in range(2):
        engine.publish([], title="Twin")
    with pytest.raises(InputError, match=r"twin.yaml or twin-2.yaml|twin-2.yaml or twin.yaml"):
        pushed(c=source_of([], title="Twin"))


def test_a_child_is_picked_from_a_list_and_survives_a_rename(engine):
    say = [step("evaluate", value="the child")]
    child = engine.publish(say, title="Look up").workflow
    panel = panel_for(Document(source_of([step("workflow_trigger")])), "workflow_trigger")
    (picked,) = (
        it.value for it in panel["tabs"][0].form.inputs[1].options if it.words == "Look up"
    )
    engine.publish(say, child, title="Renamed")
    assert engine.result([step("workflow_trigger", workflow="Look up")]) == "the child"
    engine.publish([step("evaluate", value="another")], title="Look up")
    assert engine.result([step("workflow_trigger", workflow=picked)]) == "the child"


def test_importing_a_file_again_offers_to_update_its_workflow(engine):
    admin, workflow = admin_client(), engine.publish([], title="Invoices").workflow
    text = source_of([step("log", message="new")], title="Invoices")
    offer = admin.post("/workflows/import/", {"text": text}).text
    assert (f'name="into" value="{workflow.id}"' in offer, Workflow.objects.count()) == (True, 1)
    admin.post("/workflows/import/", {"text": text, "into": workflow.id})
    workflow = Workflow.objects.get()
    assert (workflow.draft, workflow.live.number) == (text, 1)
    admin.post("/workflows/import/", {"text": text, "into": ""})
    assert Workflow.objects.count() == 2


def test_the_list_is_narrowed_by_folder_and_owner(engine):
    admin = admin_client()
    for title, folder, owner in (
        ("Alpha", "Tax", "admin@example.com"),
        ("Beta", "tax", ""),
        ("Gamma", "", ""),
    ):
        workflow_id = engine.publish([], title=title).workflow_id
        admin.post(f"/workflows/{workflow_id}/filing/", {"folder": folder, "owner": owner})
    for query, titles in {"folder=Tax": ["Alpha", "Beta"], "show=mine": ["Alpha"]}.items():
        page = admin.get(f"/?{query}").text
        assert [it for it in ("Alpha", "Beta", "Gamma") if it in page] == titles


def test_a_push_lists_the_names_that_the_workspace_lacks(engine):
    site = "{{ run.variables.site }}"
    blocks = [
        {"block_type": "login", "label": "a", "url": site, "credential": "erp"},
        {"block_type": "workflow_trigger", "label": "b", "workflow": "child"},
        {"block_type": "workflow_trigger", "label": "c", "workflow": "absent"},
        step(
            "http_request",
            "d",
            url="{{ secrets.hook }}",
            auth={"type": "basic", "credential": "api"},
        ),
    ]
    sources = {"parent": source_of(blocks), "child": source_of([], title="Child")}
    named = re.findall("“(.*?)”", notices(dry_run=True, **sources))
    assert named == ["erp", "absent", "hook", "api", "site"]


def test_a_push_says_that_it_replaces_what_was_published_in_place(engine):
    pushed(job=source_of([], title="Job"))
    assert notices(job=source_of([], title="Job", description="From git")) == ""
    engine.publish([], Workflow.objects.get(key="job"), title="Job", description="Mended here")
    assert "Version 3 was published here" in notices(True, job=source_of([], title="Job"))


def test_a_push_that_makes_a_workflow_names_those_whose_files_are_gone(engine):
    engine.publish([], title="Made by hand")
    assert notices(old=source_of([], title="Old"), kept=source_of([], title="Kept")) == ""
    assert notices(kept=source_of([], title="Kept")) == ""
    told = notices(dry_run=True, new=source_of([], title="New"), kept=source_of([], title="Kept"))
    assert ('"New" is a new workflow' in told, ': "Old" (old.yaml). ' in told) == (True, True)


def parent_with(payload, **fields):
    return source_of(
        [step("workflow_trigger", workflow="child", payload=payload, **fields)], title="Parent"
    )


def child_with(*parameters, **top_level):
    return source_of([], title="Child", parameters=list(parameters), **top_level)


@pytest.mark.parametrize(
    ("child", "misfit"),
    [
        (child_with({"key": "period"}, {"key": "n"}), '"month": There is no such parameter.'),
        (child_with({"key": "month"}, {"key": "n"}, {"key": "x"}), '"x": This is required.'),
        (child_with({"key": "month", "type": "boolean"}, {"key": "n"}), "neither true nor false"),
        (child_with({"key": "month"}, {"key": "n", "type": "integer"}), ""),
        (child_with({"key": "month"}, {"key": "n"}, {"key": "x", "default": "y"}), ""),
        (child_with(extra_inputs=True), ""),
    ],
)
def test_push_and_publish_say_which_parent_a_childs_parameters_would_break(engine, child, misfit):
    parent = parent_with({"month": "May", "n": "$ 1 + 1"})
    assert notices(parent=parent, child=child_with({"key": "month"}, {"key": "n"})) == ""
    Workflow.objects.filter(key="child").update(draft=child)
    dialog = admin_client().get(f"/workflows/{Workflow.objects.get(key='child').id}/publish/").text
    for told in (notices(dry_run=True, child=child), html.unescape(dialog)):
        assert ('in the workflow "Parent" cannot start "Child"' in told) == bool(misfit)
        assert misfit in told


def test_a_parent_and_a_child_that_change_together_raise_no_alarm(engine):
    notices(parent=parent_with({"month": "May"}), child=child_with({"key": "month"}))
    renamed = parent_with({"period": "May"})
    assert '"month": This is required.' in notices(dry_run=True, parent=renamed)
    assert notices(dry_run=True, parent=parent_with({"period": "May"}, disabled=True)) == ""
    assert notices(child=child_with({"key": "period"}), parent=renamed) == ""
