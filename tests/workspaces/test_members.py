"""Roles in each workspace, and what ends when someone is removed."""

from django.test import Client

from accounts.encryption import encrypt
from accounts.models import Membership, Role, StoredCredential, User
from accounts.variables import save_variable
from accounts.workspaces import FIRST, Workspace, inside
from runs import lifecycle
from runs.models import Alert, Delivery
from runs.outbox.delivery import send_all
from runs.retries import retry
from tests.engine.test_approvals import approval, link_in
from tests.operate.test_forms import scheduled
from tests.support.client import admin_client, member_client
from tests.support.engine import RunView


def person_page(email):
    return f"/settings/team/{User.objects.get(email=email).pk}/"


def test_someone_has_a_role_in_each_workspace_and_a_form_acts_where_it_was_shown(engine, hr):
    with inside(FIRST):
        ada = member_client("ada@example.com", Role.VIEWER)
    assert ada.post("/workspace/", {"workspace": hr}).status_code == 404
    with inside(hr):
        boss = member_client("boss@example.com", Role.ADMIN)
        editor = f"/workflows/{engine.publish([]).workflow_id}/"
    boss.post("/settings/team/", {"email": "Ada@example.com", "role": "builder"})
    assert ada.get("/credentials/").status_code == 403
    assert "Look in HR" in ada.get("/runs/wr_elsewhere/").text
    assert (
        ada.post("/workspace/", {"workspace": hr, "next": editor}, follow=True).status_code == 200
    )
    ada.post("/workspace/", {"workspace": FIRST})
    ada.post("/credentials/new/", {"name": "portal", "password": "a", "form-workspace": hr})
    assert list(StoredCredential._base_manager.values_list("workspace", flat=True)) == [hr]

    ada.post("/workspace/", {"workspace": FIRST})
    assert ada.get(f"{editor}draft/", headers={"X-Workspace": str(hr)}).status_code == 200
    boss.post(person_page("ada@example.com"), {"do": "remove"})
    assert ada.get(f"{editor}draft/", headers={"X-Workspace": str(hr)}).status_code == 403
    assert [ada.get(it).status_code for it in ("/", "/credentials/")] == [200, 403]


def test_a_page_of_a_workspace_that_was_left_saves_into_no_other(engine, hr):
    with inside(hr):
        ada = member_client("ada@example.com", Role.BUILDER)
    assert f'data-workspace="{hr}"' in ada.get("/credentials/new/").text
    Membership._base_manager.update(workspace=FIRST)
    sent = {"name": "payroll", "password": "a", "form-workspace": hr}

    assert "Nothing was saved" in ada.post("/credentials/new/", sent).text
    assert not StoredCredential._base_manager.exists()
    assert ada.get("/", headers={"X-Workspace": str(hr)}).status_code == 403
    assert ada.post("/sign-out/", sent).url == "/sign-in/"


def test_a_workspaces_admin_reaches_neither_the_installation_nor_anyones_account(engine):
    root = admin_client()
    root.post("/settings/workspaces/", {"do": "create", "name": "HR"})
    assert (
        "already is a workspace"
        in root.post("/settings/workspaces/", {"do": "create", "name": "hr"}, follow=True).text
    )
    hr = Workspace.objects.get(name="HR").pk
    with inside(hr):
        boss = member_client("boss@example.com", Role.ADMIN)
    assert [boss.get(it).status_code for it in ("/settings/", "/settings/workspaces/")] == [
        403,
        403,
    ]
    folder = "/credentials/new/?type=folder"
    assert ['name="path"' in it.get(folder).text for it in (root, boss)] == [True, False]
    assert "Ask one to add it" in boss.get(folder).text
    invited = boss.post(
        "/settings/team/", {"email": "new@example.com", "role": "admin"}, follow=True
    )
    assert ("new@example.com" in invited.text, 'class="address"' in invited.text) == (True, False)
    assert not User.objects.get(email="new@example.com").is_installation_admin
    assert boss.post(person_page("admin@example.com"), {"do": "remove"}).status_code == 403
    assert "Made the workspace" in root.get("/settings/audit/?of=installation").text
    assert "Made the workspace" not in boss.get("/settings/audit/?of=installation").text

    promoted = {"id": User.objects.get(email="boss@example.com").pk}
    for action, status in (("promote", 200), ("demote", 403)):
        root.post("/settings/workspaces/", promoted | {"do": action})
        assert (boss.get("/settings/").status_code, boss.get("/settings/team/").status_code) == (
            status,
            200,
        )

    def delete():
        return root.post("/settings/workspaces/", {"do": "delete", "id": hr}, follow=True).text

    assert "still has people" in delete()
    with inside(hr):
        Membership.objects.update(is_active=False)
        workflow = engine.publish([]).workflow
    assert "still has workflows" in delete()
    workflow.delete()
    delete()
    assert [it.pk for it in Workspace.objects.all()] == [FIRST]


def test_removing_the_only_approver_names_the_runs_and_a_retry_asks_another(engine):
    admin, email = admin_client(), "leaver@example.com"
    member_client(email, Role.RUNNER)
    save_variable("signer", email, "tests")
    run = engine.run([approval(approvers=["{{ run.variables.signer }}"])])

    told = admin.post(person_page(email), {"do": "remove"}, follow=True).text
    assert "Only they could decide 1 waiting approval (Test, run 1)" in told
    save_variable("signer", "admin@example.com", "tests")
    lifecycle.cancel(run.id, "The approver has left.")
    again = RunView(retry(run.row, None, "tests").id).wait()
    assert again.answer(approved=True).result["by"] == "admin@example.com"


def test_a_removed_member_keeps_nothing(engine, mail):
    admin, email = admin_client(), "leaver@example.com"
    leaver = member_client(email, Role.BUILDER)
    version = engine.publish([approval(recipients=[email, "outsider@example.com"])])
    schedule = scheduled(leaver, version.workflow_id)
    Alert.objects.create(workflow=version.workflow, encrypted=encrypt(email), events=["waiting"])
    run = engine.run(version)
    link = link_in(mail.to(email)[0])

    told = admin.post(person_page(email), {"do": "remove"}, follow=True).text
    schedule.refresh_from_db()
    assert ("You now own their 1 schedule" in told, schedule.owner) == (True, "admin@example.com")
    assert Client().post(link, {"decision": "approve"}).status_code == 403
    send_all(Delivery.objects.all())
    later = engine.run(version)
    assert (run.status, later.status, len(mail.to(email)), Alert.objects.count()) == (
        "paused",
        "paused",
        1,
        0,
    )
    assert Client().get(link_in(mail.to("outsider@example.com")[0])).status_code == 200

    admin.post(person_page(email), {"do": "restore"})
    assert leaver.get("/").status_code == 302
    leaver.force_login(User.objects.get(email=email))
    assert leaver.get("/credentials/").status_code == 200
