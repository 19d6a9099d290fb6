"""Questions, failures, emails and the audit log name what they are about."""

import re

import pytest

from accounts.encryption import encrypt
from accounts.models import Role, StoredCredential, User
from accounts.passwords import password_link
from accounts.variables import save_variable
from accounts.workspaces import FIRST, Workspace, inside
from blocks.context import Settings
from runs.models import Alert, Table
from tests.browser.portal import step
from tests.operate.test_alerts_and_pruning import send_now
from tests.operate.test_forms import scheduled
from tests.support.client import admin_client, member_client


def needing(page, name):
    (question,) = re.findall(f'data-confirm="Delete “?{name}[?” ][^"]*', page.text)
    return re.findall("“(.*?)”", question.partition("need it:")[2])


def test_the_question_before_a_deletion_names_the_workflows_that_need_it(engine, tmp_path):
    admin = admin_client()
    engine.credential("portal", secret_value="a secret")
    engine.credential("disk", type="folder", path=str(tmp_path))
    save_variable("site", "example.com", "")
    table = Table.objects.create(name="Orders")
    child = engine.publish([], title="Child").workflow
    engine.publish([], child, title="Renamed")
    blocks = [
        step("workflow_trigger", workflow="Child"),
        step("evaluate", value="{{ secrets.portal }} {{ run.variables.site }}"),
        step("list_files", connection="disk"),
        step("find_rows", table="Orders"),
    ]
    engine.publish(blocks, title="Parent")
    nightly = engine.publish([], title="Nightly", parameters=[{"key": "it", "type": "credential"}])
    scheduled(admin, nightly.workflow_id, it="portal")

    assert [needing(admin.get("/"), it) for it in ("Renamed", "Parent")] == [["Parent"], []]
    for name, users in {"portal": ["Nightly", "Parent"], "disk": ["Parent"]}.items():
        page = admin.get(f"/credentials/{StoredCredential.objects.get(name=name).pk}/")
        assert needing(page, name) == users
    assert needing(admin.get("/variables/"), "site") == ["Parent"]
    assert needing(admin.get(f"/tables/{table.pk}/columns/"), "Orders") == ["Parent"]


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ("{{ secrets.portal.password }}", "credential"),
        ("{{ secrets['portal'] }}", "credential"),
        ("$ secrets.portal.password", "credential"),
        ("$ secrets['portal']", "credential"),
        ("{{ run.variables.portal }}", "variable"),
        ("$ run.variables.portal", "variable"),
    ],
)
def test_a_run_says_what_the_workspace_lacks(engine, value, kind):
    reason = engine.run([step("evaluate", value=value)]).failure_reason
    assert f'This workspace has no {kind} named "portal". Add it on the {kind.title()}s' in reason


@pytest.mark.parametrize("prefix", ["", "[Größe] "])
def test_emails_name_their_workspace_if_there_are_several(engine, mail, prefix):
    with inside(Workspace.objects.create(name="Größe").pk if prefix else FIRST):
        asking = step("human_interaction", instructions="Pay?", recipients=["ada@example.com"])
        own = step("send_email", recipients=["eve@example.com"], subject="Hello", body="Hello")
        version = engine.publish([own, asking], title="Bills")
        Alert.objects.create(
            workflow=version.workflow, encrypted=encrypt("ops@example.com"), events=["waiting"]
        )
        engine.run(version)
        admin_client().post("/settings/team/", {"email": "new@example.com", "role": "viewer"})
    send_now()
    assert {it["To"]: it["Subject"] for it in mail.messages} == {
        "eve@example.com": "Hello",
        "ada@example.com": f"{prefix}Pay?",
        "ops@example.com": f"{prefix}Bills: run 1 waits for a person",
        "new@example.com": f"{prefix}admin@example.com invites you to Blockwright",
    }


def test_the_installations_audit_log_is_kept_apart(engine):
    admin = admin_client()
    with inside(Workspace.objects.create(name="HR").pk):
        boss = member_client("boss@example.com", Role.ADMIN)
        link = password_link(User.objects.create(email="ada@example.com"), Settings())
    with inside(FIRST):
        colleague = member_client("eve@example.com", Role.VIEWER)
    chosen = dict.fromkeys(("new_password1", "new_password2"), "a long test password")
    colleague.post(colleague.get(link)["Location"], chosen)  # In a browser that is in Main.
    pages = [
        it.get(f"/settings/audit/{of}") for it in (admin, boss) for of in ("", "?of=installation")
    ]
    assert ["Chose a password" in it.text for it in pages] == [False, True, False, False]
