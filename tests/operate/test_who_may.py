"""Every route in the URL table, tried by everyone who may not use it."""

import re

import pytest
from django.conf import settings
from django.test import Client
from django.urls import URLResolver, get_resolver

from accounts.api_keys import create_key
from accounts.models import Role, User
from blockwright.api import api

# A page that is not named here takes the builder role.
PAGES = {
    "anyone": "setup sign_in forgot_password choose_password health schema "
    "openid_connect_login openid_connect_callback",
    "a secret": "start_by_webhook start_by_form question_by_link file_by_link metrics",
    "viewer": "home sign_out change_password runs run output artifact files zipped preview_file "
    "schedules inbox question switch_workspace loop_rows tables table export_table table_missing "
    "guide image",
    "runner": "run_form cancel_run retry_run retry_runs retried_runs live_browser gestures",
    "admin": "settings team change_person api_keys audit_log workspaces",
}
# An API route that is not named here takes the builder role too.
ROUTES = {
    "viewer": "list_workflows list_runs get_run list_blocks list_artifacts preview list_schedules "
    "get_schedule list_tables list_rows list_triggers list_workflow_triggers get_trigger "
    "get_workspace",
    "runner": "run_workflow cancel_run retry_run answer upload_file",
}


def needed(table, name):
    return next((role for role, names in table.items() if name in names.split()), "builder")


def pages(patterns=None):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if not isinstance(pattern, URLResolver):
            path = re.sub(r"\(\?P<kind>(\w+).*?\)", r"\1", str(pattern.pattern))
            path = re.sub(r"\(\?P<.*?\)|<.*?>", "1", path)
            yield pattern.name or pattern.callback.__name__, "/" + re.sub(r"[$^\\]", "", path)
        elif str(pattern.pattern) != "v1/":
            yield from pages(pattern.url_patterns)


def routes():
    for path, methods in api.get_openapi_schema().get("paths").items():
        for method, operation in methods.items():
            name = operation["summary"].lower().replace(" ", "_")
            yield name, method.upper(), re.sub(r"{.*?}", "1", path)


@pytest.fixture
def people(engine):
    clients = {role: Client() for role in Role.values}
    for role, client in clients.items():
        client.force_login(User.objects.create(email=f"{role}@example.com", role=role))
    return clients


def test_the_tables_name_only_routes_that_exist():
    for table, found in ((PAGES, pages()), (ROUTES, routes())):
        assert set(" ".join(table.values()).split()) <= {name for name, *_ in found}


def test_every_page_refuses_whoever_may_not_use_it(people):
    let_in = []
    for name, path in pages():
        role = needed(PAGES, name)
        if role == "anyone":
            continue
        stranger = [Client().generic(method, path) for method in ("GET", "POST")]
        for reply in stranger:
            to_sign_in = reply.get("Location", "").startswith("/sign-in/")
            has_no_secret = role == "a secret" and reply.status_code in (404, 405)
            if not (to_sign_in or has_no_secret or reply.status_code == 403):
                let_in.append((name, "a stranger"))
        for lower in Role.values[: Role.values.index(role)] if role in Role.values else []:
            codes = {people[lower].generic(m, path).status_code for m in ("GET", "POST")}
            if not codes <= {403, 405} or 403 not in codes:
                let_in.append((name, lower))
    assert let_in == []


def test_every_page_lets_its_own_role_in(people):
    guarded = [(name, path) for name, path in pages() if needed(PAGES, name) in Role.values]
    codes = {name: people[needed(PAGES, name)].get(path).status_code for name, path in guarded}
    assert {name: code for name, code in codes.items() if code == 403 or code >= 500} == {}


def test_every_api_route_takes_a_key_of_its_role_and_no_sign_in(people):
    keys = {role: create_key(role, Role(role)) for role in Role.values}
    for name, method, path in routes():
        assert people["admin"].generic(method, path).status_code == 403, name
        allowed = [
            role
            for role, key in keys.items()
            if Client().generic(method, path, headers={"x-api-key": key}).status_code != 403
        ]
        assert allowed == Role.values[Role.values.index(needed(ROUTES, name)) :], name


def test_no_page_takes_a_post_from_another_site(people):
    client = Client(enforce_csrf_checks=True)
    client.cookies[settings.SESSION_COOKIE_NAME] = people["admin"].session.session_key
    taken = [name for name, path in pages() if client.post(path).status_code != 403]
    assert taken == ["start_by_webhook"]
