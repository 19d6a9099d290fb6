"""Forms that are sent twice, or that come back with an error."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client

from accounts.credentials import find_credential
from accounts.installation import current_settings, store_setting
from accounts.models import ApiKey, AuditEntry, Submission
from blocks.services.mail.smtp import server_of
from builder.editor import drafts
from builder.editor.document import WORKFLOW
from builder.editor.field_operations import NameRow
from builder.models import Workflow
from runs.models import Artifact, Run, Schedule
from runs.triggers.schedules import fire, inputs_of
from tests.browser.portal import step
from tests.operate.test_files import address_of, newest_run, upload
from tests.support.client import admin_client, hidden_fields, shown_form
from tests.support.engine import source_of

DAILY = {"when-kind": "daily", "when-at": "08:00", "when-timezone": "UTC", "when-overlap": "skip"}
SAY = [step("evaluate", value="{{ month }}")]


def twice_at_once(client, address, fields):
    def send(_):
        own = Client()
        own.cookies.update(client.cookies)
        try:
            return own.post(address, fields)
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as clicks:
        return list(clicks.map(send, range(2)))


def scheduled(client, workflow_id, **inputs):
    client.post(f"/schedules/new/?workflow={workflow_id}", DAILY | inputs)
    return Schedule.objects.get(workflow=workflow_id)


def publish_draft(client, workflow_id):
    """What the dialog says beforehand."""
    address = f"/workflows/{workflow_id}/publish/"
    dialog = client.get(address).text
    client.post(address, hidden_fields(dialog))
    return dialog


@pytest.fixture(params=["form", "run"])
def month_form(request, engine):
    admin, workflow = admin_client(), engine.publish(SAY, parameters=[{"key": "month"}]).workflow
    if request.param == "run":
        return admin, workflow, f"/workflows/{workflow.id}/run/"
    return admin, workflow, address_of(admin, workflow.id, "form")


def test_a_form_that_was_changed_after_going_back_starts_another_run(month_form):
    admin, _, address = month_form
    shown = shown_form(admin, address)
    for month in ("May", "June", "June"):
        admin.post(address, shown | {"month": month})
    first = Submission.objects.earliest("created_at").settled_at
    Submission.objects.update(settled_at=first - timedelta(minutes=1))
    assert "was sent before" in admin.post(address, shown | {"month": "June"}, follow=True).text
    admin.post(address, shown_form(admin, address) | {"month": "June"})
    assert [run.inputs["month"] for run in Run.objects.order_by("number")] == [
        "May",
        "June",
        "June",
    ]


def test_a_form_from_before_a_change_of_parameters_is_shown_again(engine, month_form):
    admin, workflow, address = month_form
    shown = shown_form(admin, address)
    added = [{"key": "month"}, {"key": "currency", "default": "EUR"}]
    engine.publish(SAY, workflow, parameters=added)
    page = admin.post(address, shown | {"month": "May"}).text
    assert all(it in page for it in ("has changed since", 'value="May"', 'value="EUR"'))
    assert not Run.objects.exists()
    admin.post(address, hidden_fields(page) | {"month": "May", "currency": "EUR"})
    assert Run.objects.get().inputs == {"month": "May", "currency": "EUR"}

    engine.publish(SAY, workflow, parameters=[{"key": "month", "type": "boolean"}])
    assert "has changed since" in admin.post(address, shown | {"month": "June"}).text


def test_a_double_click_acts_once_on_every_form(engine):
    admin, workflow = admin_client(), engine.publish([]).workflow
    drafts.change(workflow.id, drafts.Rewrite(source=source_of([step("log", message="a")])))
    forms = {
        f"/schedules/new/?workflow={workflow.id}": (DAILY, workflow.schedules),
        f"/workflows/{workflow.id}/publish/": ({}, workflow.versions),
        f"/workflows/{workflow.id}/triggers/": ({"do": "alert", "target": "a@example.com", "events": "failed"}, workflow.alerts),
        "/workflows/import/": ({"text": "title: New\nblocks: []"}, Workflow.objects),
        "/settings/keys/": ({"name": "ERP", "role": "runner"}, ApiKey.objects),
    }  # fmt: skip
    for address, (fields, rows) in forms.items():
        before = rows.count()
        first, second = twice_at_once(admin, address, shown_form(admin, address) | fields)
        assert rows.count() == before + 1, address
        assert (first.status_code, first.get("Location")) == (
            second.status_code,
            second.get("Location"),
        )
    assert ["Copy the key now" in admin.get("/settings/keys/").text for _ in range(2)] == [
        True,
        False,
    ]


def test_a_password_that_an_error_emptied_is_asked_for_again(engine):
    engine.credential("portal", username="ada", password="old")
    admin = admin_client()
    address = re.search(r"/credentials/\d+/", admin.get("/credentials/").text)[0]
    page = admin.post(address, {"password": "new", "sites": "not a site"}).text
    for _ in range(2):
        page = admin.post(address, hidden_fields(page) | {"sites": "example.com"}).text
        assert ("Enter it again" in page, find_credential("portal").sites) == (True, ())
    admin.post(address, hidden_fields(page) | {"password": "new"})
    assert find_credential("portal").password == "new"


def test_a_file_that_an_error_emptied_is_asked_for_again(engine):
    asked = [{"key": "sheet", "type": "file", "required": False}, {"key": "n", "type": "integer"}]
    admin, address = (
        admin_client(),
        f"/workflows/{engine.publish([], parameters=asked).workflow_id}/run/",
    )
    page = admin.post(address, {"sheet": upload("a"), "n": "many"}).text
    assert "Enter it again" in admin.post(address, hidden_fields(page) | {"n": "1"}).text
    assert not Run.objects.exists()


def test_a_schedule_keeps_its_file_through_edits_and_takes_it_along(engine):
    admin = admin_client()
    workflow = engine.publish([], parameters=[{"key": "sheet", "type": "file"}]).workflow
    schedule = scheduled(admin, workflow.id, sheet=upload("first", "first.txt"))
    assert "Unless you choose one: first.txt" in admin.get(schedule.get_absolute_url()).text
    for fields, kept in (
        ({}, "first.txt"),
        ({"sheet": upload("second", "second.txt")}, "second.txt"),
    ):
        # "Every" is hidden for a daily rule, whatever was left in it.
        assert (
            admin.post(
                schedule.get_absolute_url(), DAILY | {"when-every": "0"} | fields
            ).status_code
            == 302
        )
        assert [it.filename for it in Artifact.objects.all()] == [kept]
    schedule.refresh_from_db()
    fire(schedule.id, schedule.next_due)
    run = newest_run()
    for action in ("pause", "delete"):
        admin.post(f"{schedule.get_absolute_url()}change/", {"do": action})
    assert (run.read(run.row.inputs["sheet"]), Artifact.objects.get().run_id) == (b"second", run.id)
    logged = set(
        AuditEntry.objects.filter(who="admin@example.com").values_list("action", flat=True)
    )
    assert logged == {f"{verb} the schedule" for verb in ("Saved", "Paused", "Deleted")}


@pytest.mark.parametrize("kind", ["date", "boolean", "integer", "file", "credential"])
def test_a_schedule_whose_parameter_changed_its_type_says_so_and_can_be_edited(engine, kind):
    admin, workflow = admin_client(), engine.publish([], parameters=[{"key": "month"}]).workflow
    schedule = scheduled(admin, workflow.id, month="whenever")
    changed = source_of([], parameters=[{"key": "month", "type": kind}])
    drafts.change(workflow.id, drafts.Rewrite(source=changed))
    assert "cannot start until it is edited" in publish_draft(admin, workflow.id)
    listed = admin.get("/schedules/").text
    assert ("Cannot start" in listed, "Next:" in listed) == (True, False)
    assert "A schedule cannot start" in admin.get("/").text
    assert "Its runs cannot start" in admin.get(schedule.get_absolute_url()).text


def test_a_rename_in_the_editor_carries_over_to_schedules(engine):
    admin, workflow = admin_client(), engine.publish([], parameters=[{"key": "month"}]).workflow
    schedule = scheduled(admin, workflow.id, month="May")
    for name in ("period", "term", "undone"):
        drafts.change(
            workflow.id, NameRow(block=WORKFLOW, path=["parameters", 0, "key"], name=name)
        )
    drafts.change(workflow.id, drafts.Step(op="undo"))
    assert "keeps its &quot;month&quot; as &quot;term&quot;" in publish_draft(admin, workflow.id)
    schedule.refresh_from_db()
    assert inputs_of(schedule) == {"term": "May"}


@pytest.mark.parametrize(
    ("blocks", "parameters", "inputs", "can_start"),
    [
        ([step("evaluate", value="{{ term }}")], [{"key": "term"}], {"term": "May"}, True),
        ([], [], {}, True),
        ([step("log", message="{{ who }}")], [{"key": "who", "default": "x"}], {"month": "May"}, False),
        (SAY, [{"key": "month"}], {}, False),
    ],
    ids=["renamed", "removed", "replaced", "no longer secret"],
)  # fmt: skip
def test_what_a_new_file_does_to_a_schedules_inputs(engine, blocks, parameters, inputs, can_start):
    admin = admin_client()
    workflow = engine.publish(SAY, parameters=[{"key": "month", "type": "secret"}]).workflow
    schedule = scheduled(admin, workflow.id, month="May")
    parameters = [{"type": "secret"} | it if it["key"] == "term" else it for it in parameters]
    engine.publish(blocks, workflow, parameters=parameters)
    schedule.refresh_from_db()
    assert (inputs_of(schedule), "Next:" in admin.get("/schedules/").text) == (inputs, can_start)


def test_a_form_link_uses_the_credential_that_its_maker_chose(engine):
    admin, asked = admin_client(), [{"key": "login", "type": "credential"}]
    for name in ("portal", "bank"):
        engine.credential(name, password="a password")
    workflow = engine.publish([step("evaluate", value="$ login.name")], parameters=asked).workflow
    page = f"/workflows/{workflow.id}/triggers/"
    assert "Choose the credential" in admin.post(page, {"do": "open form"}, follow=True).text
    made = admin.post(page, {"do": "open form", "credential-login": "portal"}, follow=True).text
    link = re.search(r"/forms/[^<]+", made)[0]
    Client().post(link, {"login": "bank"})
    assert newest_run().result == "portal"
    hidden = source_of([], parameters=[*asked, {"key": "account", "hidden": True}])
    drafts.change(workflow.id, drafts.Rewrite(source=hidden))
    assert "The form cannot start a run" in publish_draft(admin, workflow.id)
    assert "cannot be sent at the moment" in Client().get(link).text
    admin.post(
        page, {"do": "alert", "target": "https://chat.example.com/s3cret", "events": "failed"}
    )
    admin.post(page, {"do": "close form"})
    log = admin.get("/settings/audit/").text
    assert all(
        it in log for it in ("Made the form link", "Turned off the form link", "chat.example.com")
    )
    assert "s3cret" not in log


@pytest.mark.parametrize("password", ["p#ss", "a/b?c@d:e", "100%25 ", "pässword"])
def test_any_mail_password_is_kept_as_typed_and_never_shown(engine, password):
    admin, fields = admin_client(), {"mail_host": "mail.test", "mail_username": "ada@example.com"}
    for sent in (fields | {"mail_password": password}, fields | {"mail_port": "2525"}):
        page = admin.post("/settings/", sent, follow=True).text
        assert ("Saved." in page, password in page) == (True, False)
        server = server_of(current_settings())
        assert (server.username, server.password) == ("ada@example.com", password)
    assert (
        "Enter the password" in admin.post("/settings/", fields | {"mail_host": "other.test"}).text
    )


def test_settings_that_were_stored_as_addresses_open_as_fields(engine):
    store_setting("smtp_url", "smtps://ada:zebra#1@mail.test:465")
    store_setting("model", "anthropic:some-model")
    store_setting("model_key", "zebra-key")
    admin = admin_client()
    page = admin.get("/settings/")
    assert "zebra" not in page.text
    shown = {
        "mail_host": "mail.test",
        "mail_username": "ada",
        "mail_port": "465",
        "model": "some-model",
    }
    assert all(f'name="{name}" value="{value}"' in page.text for name, value in shown.items())
    shown |= {"mail_security": "smtps", "model_provider": "anthropic"}
    admin.post("/settings/", shown)
    saved = current_settings()
    assert (server_of(saved).password, saved.model, saved.model_key) == (
        "zebra#1",
        "anthropic:some-model",
        "zebra-key",
    )
    admin.post("/settings/", shown | {"model_provider": "openai"})
    assert current_settings().model_key == ""
