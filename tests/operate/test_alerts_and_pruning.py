from datetime import timedelta

from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone
from standardwebhooks import Webhook

from accounts.encryption import encrypt
from runs import retention
from runs.models import Alert, Delivery, Run
from runs.outbox.delivery import send_all
from runs.outbox.signing import webhook_secret
from runs.retries import retry
from tests.support.engine import RunView
from tests.support.web import Reply


def send_now():
    Delivery.objects.exclude(next_at=None).update(next_at=timezone.now())
    send_all(Delivery.objects.all())


def test_the_result_webhook_is_signed_and_retried_with_one_id(engine, web):
    web.routes["/done"] = lambda _: Reply({}, 503 if len(web.received) == 1 else 200)
    run = engine.run("- {block_type: evaluate, label: a, value: é}", webhook_url=f"{web.url}/done")
    for _ in range(3):
        send_now()
    first, second = web.received
    body = Webhook(webhook_secret()).verify(second.body, dict(second.headers))
    assert (body["run_id"], body["status"], body["result"]) == (run.id, "completed", "é")
    assert first.headers["webhook-id"] == second.headers["webhook-id"]


def test_a_webhook_obeys_the_network_guard(engine, web):
    engine.run([], webhook_url=f"{web.url}/done", allow="")
    send_now()
    assert (web.received, "private address" in Delivery.objects.get().error) == ([], True)


def test_alerts_go_by_email_and_chat_once_for_each_cause_and_never_from_a_test(engine, web, mail):
    web.routes["/chat"] = "ok"
    version = engine.publish("""
        parameters: [{key: n, type: integer}]
        blocks:
          - block_type: for_loop
            label: each
            loop_over: [0, 1, 2]
            parallelism: 3
            next_loop_on_failure: true
            loop_blocks: [{block_type: evaluate, label: share, value: $ 1 / _}, {block_type: wait_for_input, label: ask}]
          - {block_type: evaluate, label: last, value: $ 1 / n}
    """)
    Alert.objects.create(
        workflow=version.workflow, encrypted=encrypt("ops@example.com"), events=Alert.Event.values
    )
    Alert.objects.create(
        workflow=version.workflow, encrypted=encrypt(f"{web.url}/chat"), events=["failed"]
    )
    for n, test in ((1, False), (0, False), (0, True)):
        engine.run(version, {"n": n}, test=test).answer(data=1).answer(data=1)
    send_now()
    assert sorted(message["Subject"] for message in mail.messages) == [
        "Test: run 1 passed over 1 failed item(s)",
        "Test: run 1 waits for a person",
        "Test: run 2 failed",
        "Test: run 2 waits for a person",
    ]
    (posted,) = web.received
    assert "divides by zero" in posted.json["text"]


def test_runs_that_fail_alike_make_one_message(engine):
    version = engine.publish("""
        parameters: [{key: a}, {key: b}, {key: c}]
        blocks:
          - {block_type: evaluate, label: step_1, value: $ to_number(a)}
          - block_type: for_loop
            label: each
            loop_over: $ b.split()
            loop_blocks: [{block_type: evaluate, label: step2, value: $ to_number(_)}]
          - block_type: for_loop
            label: lenient
            loop_over: $ c.split()
            next_loop_on_failure: true
            loop_blocks: [{block_type: evaluate, label: step3, value: $ to_number(_)}]
    """)
    Alert.objects.create(
        workflow=version.workflow, encrypted=encrypt("ops@example.com"), events=Alert.Event.values
    )
    for key, values in {"a": ("x", "y z"), "b": ("x", "1 y"), "c": ("x", "1 y z")}.items():
        for value in values:
            engine.run(version, {"a": "1", "b": "1", "c": "1"} | {key: value})
    assert sorted(it.run.number for it in Delivery.objects.all()) == [1, 3, 5]


def test_pruning_goes_in_batches_frees_the_space_and_spares_what_is_needed(engine, monkeypatch):
    monkeypatch.setenv("BLOCKWRIGHT_RETENTION_DAYS", "30")
    monkeypatch.setattr(retention, "BATCH", 2)
    large = "- {block_type: evaluate, label: a, value: \"$ 'x' * 60000\"}\n- {block_type: evaluate, label: b, value: $ _ * 9}"
    old = [engine.run(large) for _ in range(3)]
    waiting = engine.run("- {block_type: wait_for_input, label: ask}")
    failed = engine.run(
        "- {block_type: write_file, label: a, filename: a.txt, content: kept}\n- {block_type: error, label: b, message: x}"
    )
    long_ago = timezone.now() - timedelta(days=31)
    Run.objects.update(created_at=long_ago)
    Run.objects.exclude(finished_at=None).update(finished_at=long_ago)
    retried = RunView(retry(failed.row, failed.row.version, "").id).wait()

    def pages():
        return connection.cursor().execute("PRAGMA page_count").fetchone()[0]

    before = pages()
    assert [retention.prune() for _ in range(3)] == [2, 2, 0]
    assert set(Run.objects.values_list("id", flat=True)) == {waiting.id, retried.id}
    assert pages() < before
    assert not any(default_storage.exists(f"runs/{run.id}") for run in old)
    assert retried.read(retried.downloaded_files[0]) == b"kept"
