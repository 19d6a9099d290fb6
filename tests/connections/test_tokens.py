import pytest

from accounts.encryption import encrypt
from blocks.loader import load
from builder.publishing import consequences
from runs import lifecycle
from runs.models import Delivery
from runs.retries import retry
from tests.support.client import admin_client
from tests.support.engine import RunView, eventually
from tests.support.oauth import Provider
from tests.support.server import Server
from tests.support.web import Web


@pytest.fixture
def provider(engine, web):
    provider = Provider(web)
    engine.credential("crm", **provider.fields(refresh_token=provider.refresh_token))
    return provider


def call(url):
    return [{"block_type": "http_request", "label": "call", "url": url, "connection": "crm"}]


def test_many_runs_renew_a_rotating_token_once_between_them(engine, web, provider):
    provider.slowness, version = 0.2, engine.publish(call(f"{web.url}/me"))
    for renewals in (1, 2):
        runs = [engine.start(version) for _ in range(10)]
        assert {run.wait().status for run in runs} == {"completed"}
        assert len(web.at("/token")) == renewals
        provider.access_tokens.clear()


def test_a_token_is_masked_and_is_not_kept_with_the_run(engine, web, provider):
    run = engine.run(call(f"{web.url}/me"))

    assert run.result["saw"].startswith("Bearer placeholder_")
    assert not any(token in str(run.output) for token in provider.issued)


def test_a_token_goes_only_to_the_connections_sites(engine, provider):
    with Web() as other:
        run = engine.run(call(f"{other.url}/me"))

    assert "and not for 127.0.0.1" in run.failure_reason
    assert not other.received


def test_a_run_cancelled_during_a_renewal_does_not_lose_the_new_token(engine, web, provider):
    provider.slowness = 0.5
    run = engine.start(call(f"{web.url}/me"))
    eventually(lambda: provider.issued)
    lifecycle.cancel(run.id, "Enough")
    provider.access_tokens.clear()

    assert engine.run(call(f"{web.url}/me")).status == "completed"


def test_saving_it_again_keeps_the_rotated_token(engine, web, provider):
    engine.result(call(f"{web.url}/me"))
    engine.credential("crm", **provider.fields(refresh_token="first-refresh-token"))
    provider.access_tokens.clear()

    assert engine.run(call(f"{web.url}/me")).status == "completed"


def test_with_no_person_the_app_signs_in_as_itself(engine, web, provider):
    engine.credential("crm", **provider.fields(authorize_url="", scope="read"))
    engine.result(call(f"{web.url}/me"))

    assert web.at("/token")[0].form == {"grant_type": "client_credentials", "scope": "read"}


def test_a_revoked_connection_says_so_alerts_once_and_its_run_can_be_retried(engine, web, provider):
    version = engine.publish(call(f"{web.url}/me"))
    version.workflow.alerts.create(encrypted=encrypt("ada@example.com"), events=["failed"])
    provider.revoke()
    run, _ = engine.run(version), engine.run(version)

    assert '"crm" must be connected again' in run.failure_reason
    assert "invalid_grant Revoked" in run.failure_reason
    assert Delivery.objects.filter(summary__contains='"crm" must be connected').count() == 1
    assert "Connect again" in admin_client().get("/credentials/").text
    (warning,) = consequences(version.workflow, load(version.source))
    assert "must be connected again" in warning.text
    provider.refresh_token = "a-new-refresh-token"
    engine.credential("crm", **provider.fields(refresh_token=provider.refresh_token))
    assert RunView(retry(run.row, None, "ada").id).wait().status == "completed"


@pytest.mark.soak
def test_two_workers_never_use_a_refresh_token_twice(tmp_path, web, database):
    provider, allowed = Provider(web), {"BLOCKWRIGHT_ALLOW_HOSTS": "127.0.0.1"} | database
    provider.lifetime, provider.slowness = 0.2, 0.05
    with Server(tmp_path, **allowed) as one, Server(tmp_path, "worker", **allowed):
        given = provider.fields(refresh_token=provider.refresh_token)
        one.api.post("/credentials", json={"name": "crm", "credential": given})
        calls = [call(f"{web.url}/me")[0] | {"label": f"call{n}"} for n in range(10)]
        workflow = one.publish(calls)
        runs = [one.start_run(workflow) for _ in range(60)]
        assert {one.wait(run)["status"] for run in runs} == {"completed"}

    used = [got.form["refresh_token"] for got in web.at("/token")]
    assert len(set(used)) == len(used) > 5
