"""The stored draft and the pages around it, without a browser."""

import re

import pytest
from django.test import Client
from django.urls import reverse

from accounts.models import Role, User
from blocks.loader import load
from builder.editor import drafts
from builder.editor.document import Place, RefusedError
from builder.editor.operations import Add, Insert
from builder.models import Workflow
from builder.publishing import publish

SOURCE = "title: T\nblocks:\n  - {block_type: log, label: note, message: Hello}\n"


@pytest.fixture
def workflow(engine):
    return drafts.create(SOURCE)


def client_with(role):
    client = Client()
    client.force_login(User.objects.create(email=f"{role}@example.com", role=role))
    return client


def test_other_code_adds_blocks_as_one_step_that_undo_takes_back(workflow):
    blocks = [{"block_type": "log", "title": "Say hi", "message": "Hi"}]
    changed = drafts.change(workflow.id, Insert(blocks=blocks, place=Place(before="note")))
    assert changed.select == "say_hi"
    assert [it["label"] for it in load(changed.workflow.draft).document["blocks"]] == [
        "say_hi",
        "note",
    ]
    assert drafts.change(workflow.id, drafts.Step(op="undo")).workflow.draft == SOURCE


def test_the_canvas_never_writes_over_yaml_that_it_cannot_read(workflow):
    drafts.change(workflow.id, drafts.Rewrite(source="title: [half typed"))
    with pytest.raises(RefusedError, match="YAML has a mistake"):
        drafts.change(workflow.id, Add(block_type="wait"))
    workflow.refresh_from_db()
    assert workflow.draft == "title: [half typed"


def test_a_draft_that_changed_behind_the_dialog_is_not_published(workflow):
    drafts.change(workflow.id, Add(block_type="wait"))
    reply = client_with(Role.BUILDER).post(reverse("publish", args=[workflow.id]), {"revision": 0})
    assert "nothing was published" in reply.text
    assert not workflow.versions.exists()


def test_only_builders_see_or_change_a_draft(workflow):
    publish(load(SOURCE), workflow)
    client = client_with(Role.RUNNER)
    names = (
        "editor draft publish versions data_in_sight preview start_test test_progress last_test pin"
    )
    addresses = [reverse(name, args=[workflow.id]) for name in names.split()]
    addresses += [reverse("restore", args=[workflow.id, 1])]
    addresses += map(reverse, ("new_workflow", "templates", "import_workflow"))
    assert {client.post(address).status_code for address in addresses} == {403}
    assert client.get(reverse("export_workflow", args=[workflow.id])).status_code == 403


def test_each_template_is_offered_and_opens_as_a_draft_with_no_problem(engine):
    client = client_with(Role.BUILDER)
    names = re.findall(r'name="template" value="([^"]+)"', client.get(reverse("templates")).text)
    assert len(names) >= 6
    for name in names:
        editor = client.post(reverse("templates"), {"template": name}).url
        assert client.get(f"{editor}draft/").json()["marks"] == [], name


def test_a_foreign_file_is_imported_as_a_native_draft_with_its_notices(engine):
    skyvern = (
        "title: Theirs\nproxy_location: RESIDENTIAL\nworkflow_definition:\n  parameters: []\n"
        "  blocks:\n    - {block_type: wait, label: pause, wait_sec: 5}\n"
    )
    reply = client_with(Role.BUILDER).post(reverse("import_workflow"), {"text": skyvern})
    assert "proxy_location" in reply.client.get(reply.url).text
    draft = Workflow.objects.get().draft
    assert "workflow_definition" not in draft
    assert "proxy_location" in load(draft).document["todo"][0]
    assert load(draft).document["blocks"][0]["label"] == "pause"
