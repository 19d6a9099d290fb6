"""The first release's people and rows move into the first workspace, also on PostgreSQL."""

import json
import subprocess
import sys

from tests.support.server import environment
from tests.support.services import Postgres

UPGRADE = """
import json
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from blockwright.startup import load_django, prepare

load_django()
released = [(app, "0001_initial") for app in ("accounts", "builder", "runs")]
old = MigrationExecutor(connection).migrate(released).apps.get_model
for role, is_active in (("viewer", True), ("builder", True), ("admin", True), ("admin", False)):
    old("accounts.User").objects.create(email=f"{role} {is_active}".lower(), role=role, is_active=is_active)
old("accounts.ApiKey").objects.create(name="ERP", role="runner", digest="a")
for title in ("Pay Day", "pay-day"):
    workflow = old("builder.Workflow").objects.create(title=title)
    workflow.live = workflow.versions.create(number=1, document={})
    workflow.save()
file = old("runs.Artifact").objects.create(id="a_1", artifact_type="upload", file_size=1)
workflow.runs.create(id="wr_1", version=workflow.live, number=1, trigger="form", inputs={"a": {"artifact_id": "a_1"}})
prepare()

from accounts.models import ApiKey, Membership, User
from accounts.workspaces import Workspace, enter
from builder.models import Workflow
from runs.models import Artifact

Workspace.objects.create(name="Second")
enter(1)
print(json.dumps([
    {it.email: [it.role, it.is_installation_admin] for it in User.objects.all()},
    list(Membership.objects.filter(is_active=False).values_list("role", flat=True)),
    ApiKey.objects.get().role,
    dict(Workflow.objects.values_list("title", "key")),
    Artifact.objects.get().run_id,
]))
"""


def test_roles_keys_and_uploads_move_into_the_first_workspace(tmp_path):
    with Postgres() as postgres:
        given = environment(tmp_path, DATABASE_URL=postgres.url)
        done = subprocess.run(
            [sys.executable, "-c", UPGRADE], env=given, capture_output=True, text=True
        )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == [
        {
            "viewer true": ["viewer", False],
            "builder true": ["builder", False],
            "admin true": ["admin", True],
            "admin false": ["", False],
        },
        ["admin"],
        "runner",
        {"Pay Day": "pay-day-2", "pay-day": "pay-day"},
        "wr_1",
    ]
