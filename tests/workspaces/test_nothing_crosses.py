"""Two workspaces see nothing of each other."""

import io
import json
import re
import zipfile
from itertools import product

import pytest
from django.apps import apps
from django.test import Client
from django.urls import URLResolver, get_resolver

from accounts.api_keys import create_key
from accounts.credentials import find_credential
from accounts.encryption import encrypt
from accounts.models import Role, StoredCredential, User
from accounts.variables import save_variable
from accounts.workspaces import FIRST, NOWHERE, InWorkspace, NoWorkspaceError, everywhere, inside
from runs.links import answer_link
from runs.models import RunWait, Schedule, Table, TableRow
from runs.outbox.signing import webhook_secret
from runs.storage import store_upload
from runs.triggers.recurrence import Rule
from runs.triggers.schedules import save_schedule
from tests.browser.portal import step
from tests.support.engine import RunView

SECRET = "zebra"  # Every name and text in the second workspace has it.
OF_THE_INSTALLATION = {"Workspace", "User", "Setting", "Attempt", "Submission"}
# What stands in a path without naming a row.
PLAIN = {"filename": "a.txt", "kind": "json", "number": "1", "action": "disable", "secret": "0"}
PLAIN |= {"uidb64": "0", "token": "0", "provider_id": "company"}


def our_models():
    return [it for app in ("accounts", "builder", "runs") for it in apps.all_models[app].values()]


def fill(engine):
    """One of everything, and the ids that go by each name in a path."""
    blocks = [
        step("write_file", filename=f"{SECRET}.txt", content=SECRET),
        step("save_rows", table=SECRET, rows={SECRET: SECRET}),
        step("human_interaction", instructions=SECRET, files="$ run.files"),
    ]
    version = engine.publish(blocks, title=SECRET)
    workflow, run = version.workflow, engine.run(version)
    engine.run(version, test=True).answer(approved=True)
    engine.credential(SECRET, username=SECRET, password="a password")
    save_variable(SECRET, SECRET, SECRET)
    create_key(SECRET)
    person = User.objects.create(email=f"{SECRET}@example.com", role=Role.ADMIN)
    schedule = Schedule(workflow=workflow, owner=person.email)
    save_schedule(schedule, Rule(kind="cron", cron="0 0 1 1 *"), {}, True)
    workflow.alerts.create(encrypted=encrypt(person.email), events=["failed"])
    trigger = workflow.triggers.create(type="new_row", fields={"table": SECRET}, parameter=SECRET)
    trigger.items.create(digest="0", title=SECRET)
    upload = store_upload(io.BytesIO(SECRET.encode()), f"{SECRET}.csv")
    return {
        "workflow_id": [workflow.id],
        "run_id": [run.id],
        "artifact_id": [run.downloaded_files[0]["artifact_id"], upload.id],
        "request_id": [run.waiting_for[0]["request_id"]],
        "schedule_id": [schedule.id],
        "trigger_id": [trigger.id],
        "address_id": [workflow.addresses.create(id="at_1", kind="form").id],
        "pk": [StoredCredential.objects.get().pk, person.pk],
        "name": [SECRET],
        "table_id": [Table.objects.get().pk],
        "row_id": [TableRow.objects.get().pk],
    }


def routes(patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        path = prefix + re.sub(r"\(\?P(<\w+>).*?\)", r"\1", str(pattern.pattern))
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, path)
        else:
            yield re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", re.sub(r"[$^\\]", "", path))


def addresses(ids):
    """Each route with each of the ids that fit it, and whether it has any."""
    for route in sorted(set(routes()) - {"/sign-out/", "/v1/", "/demo/"}):
        names = [name for name in re.findall(r"{(\w+)}", route) if name not in PLAIN]
        for chosen in product(*(ids[name] for name in names)):
            yield route.format(**PLAIN | dict(zip(names, chosen, strict=True))), bool(names)


def text_of(reply):
    content = b"".join(reply) if reply.streaming else reply.content
    if reply.get("Content-Type") == "application/zip":
        return " ".join(zipfile.ZipFile(io.BytesIO(content)).namelist())
    return content.decode(errors="replace")


def rows():
    scoped = (model for model in our_models() if issubclass(model, InWorkspace))
    return {model: list(model.objects.order_by("pk").values()) for model in scoped}


def clients(email, **fields):
    client = Client()
    client.force_login(User.objects.create(email=email, role=Role.ADMIN, **fields))
    return client, Client(headers={"x-api-key": create_key("tests")})


def test_every_model_is_in_a_workspace_and_a_request_in_none_finds_nothing(engine):
    outside = {it.__name__ for it in our_models() if not issubclass(it, InWorkspace)}
    assert outside == OF_THE_INSTALLATION
    fill(engine)
    with inside(NOWHERE):
        assert not any(rows().values())


@pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")
def test_no_route_shows_or_changes_what_another_workspace_has(engine, hr):
    with inside(hr):
        ids = fill(engine)
        insiders = clients("insider@example.com")
    with inside(FIRST):
        engine.run(engine.publish([], title="Ours"))
        outsiders = clients("outsider@example.com")
    workflow, run = ids["workflow_id"][0], ids["run_id"][0]
    asked = {"workflow": workflow, "workflow_id": workflow, "run": run, "like": run}
    asked |= {"at": "write_file", "block": "write_file", "wait": 1, "q": SECRET[:3]}
    body = asked | {"cron_expression": "0 0 1 1 *", "approved": True, "yaml_definition": "a: b"}
    queries = ["", f"?q={SECRET[:3]}", "?" + "&".join(f"{k}={v}" for k, v in asked.items())]

    showing = {
        address
        for (address, _), client in product(addresses(ids), insiders)
        if SECRET in text_of(client.get(address + queries[-1].replace("wait", "x")))
    }
    assert len(showing) > 25  # So the walk does reach what it must not.

    with inside(hr):
        before = rows()
    crossed = []
    for address, has_id in addresses(ids):
        client = outsiders[address.startswith(("/v1/", "/metrics"))]
        replies = [client.get(address + query) for query in queries]
        replies += [client.post(address, json.dumps(body), "application/json")]
        replies += [client.post(address, asked | {"do": "delete"}), client.delete(address)]
        if address.startswith("/files/"):
            replies.append(outsiders[1].get(address))
        for reply in replies:
            is_answered = has_id and reply.status_code not in (400, 404, 405, 422)
            is_browser = address.endswith(
                ("/gestures/", "/close/")
            )  # They say "not yours" in JSON.
            if (is_answered and not is_browser) or SECRET in text_of(reply).replace(address, ""):
                crossed.append((reply.request["REQUEST_METHOD"], address, reply.status_code))
    assert crossed == []
    with inside(hr):
        assert rows() == before
    assert 'blockwright_runs{status="paused"} 0' in outsiders[1].get("/metrics").text
    assert webhook_secret(hr) != webhook_secret(FIRST)


def test_the_same_names_mean_each_workspaces_own(engine, hr, web):
    web.routes["/"] = "ok"
    said = "{{ secrets.portal }} {{ run.variables.site }} {{ child.output }} {{ prices.output }}"
    blocks = [
        step("workflow_trigger", label="child", workflow="Child"),
        step("file_url_parser", label="prices", file_url="$ stored_file('prices.txt')"),
        step("http_request", method="POST", url=web.url, body=said),
    ]
    started = []
    for workspace, word in ((FIRST, "first"), (hr, "second")):
        with inside(workspace):
            engine.credential("portal", secret_value=f"{word}-secret")
            save_variable("site", f"{word}-site", "")
            store_upload(io.BytesIO(f"{word}-file".encode()), "prices.txt")
            engine.publish([step("evaluate", value=f"{word}-child")], title="Child")
            started.append(engine.publish(blocks))
    runs = [engine.start(version) for version in started]
    assert [run.wait().status for run in runs] == ["completed"] * 2, runs
    assert sorted(request.body.decode() for request in web.received) == [
        f"{word}-secret {word}-site {word}-child {word}-file" for word in ("first", "second")
    ]


def test_a_workflow_cannot_name_what_another_workspace_has(engine, hr):
    with inside(hr):
        ids = fill(engine)
        file = RunView(ids["run_id"][0]).downloaded_files[0]
    attempts = {
        "no longer stored": step("file_url_parser", file_url=file),
        "has no file": step("evaluate", value=f"$ stored_file('{SECRET}.csv')"),
        "No published workflow": step("workflow_trigger", workflow=ids["workflow_id"][0]),
        "No published workflow is named": step("workflow_trigger", workflow=SECRET),
        SECRET: step("evaluate", value=f"$ secrets.{SECRET}.username"),
        f'"{SECRET}"': step("evaluate", value=f"$ run.variables.{SECRET}"),
    }
    with inside(FIRST):
        for reason, block in attempts.items():
            run = engine.run([block])
            assert (run.status, reason in run.failure_reason) == ("failed", True), run
        for kind, value in (("file", file), ("credential", SECRET)):
            with pytest.raises(ValueError, match=r"not stored here|no credential named"):
                engine.start([], {"it": value}, parameters=[{"key": "it", "type": kind}])
        asking = engine.run([step("human_interaction", files=file)])
        link = answer_link("", RunWait.objects.get(run=asking.id).id, "ada@example.com")
    assert Client().get(link).status_code == 200
    assert Client().get(f"{link}files/{file['artifact_id']}").status_code == 404


def test_a_worker_that_names_no_workspace_gets_no_credential(engine, hr):
    with inside(FIRST):
        engine.credential("portal", secret_value="a secret")
    with everywhere(), pytest.raises(NoWorkspaceError):
        find_credential("portal")
