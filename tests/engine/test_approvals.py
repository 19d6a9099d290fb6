import re

import pytest
from django.core.exceptions import PermissionDenied
from django.test import Client

from accounts.models import ApiKey, Role, User
from runs.answers import answer_request
from runs.models import RunWait
from tests.support.engine import eventually


def approval(**fields):
    return {
        "block_type": "human_interaction",
        "label": "ask",
        "instructions": "Pay this?",
        **fields,
    }


def link_in(message):
    return re.search(r"/answer/\S+", message.get_content())[0]


def test_opening_the_link_changes_nothing_and_only_the_first_post_decides(engine, mail):
    people = ["ada@example.com", "Bo <bo@example.com>"]
    run = engine.run(
        [approval(recipients=people, data={"total": "12.50", "lines": [{"n": 1}], "count": 2})]
    )
    ada, bo = map(link_in, mail.messages)
    scanner = Client()
    assert "total: 12.50" in mail.messages[0].get_content()
    assert "Pay this?" in scanner.get(f"{ada}?decision=approve").text
    assert (scanner.head(ada).status_code, scanner.post(ada).status_code) == (200, 200)
    assert scanner.get(ada[:-3] + "x/").status_code == 404
    assert run.status == "paused"
    edits = {"with-data": "", "data_0": "11.50", "data_1": '[{"n": 1}]', "data_2": "3"}
    scanner.post(bo, {"decision": "approve", "comment": "Less the discount", **edits})
    scanner.post(ada, {"decision": "reject"})
    assert run.wait().result == {
        "approved": True,
        "by": "bo@example.com",
        "comment": "Less the discount",
        "data": {"total": "11.50", "lines": [{"n": 1}], "count": 3},
    }
    assert "<b>Approved</b> by bo@example.com" in scanner.get(ada).text
    assert len(mail.messages) == 2


def test_the_link_opens_the_approvals_files_and_no_others(engine, mail, web):
    web.routes = {"/a.pdf": b"shown", "/b.pdf": b"not shown"}
    fetches = [
        {
            "block_type": "http_request",
            "label": name,
            "url": f"{web.url}/{name}.pdf",
            "save_response_as_file": True,
        }
        for name in "ab"
    ]
    run = engine.run([*fetches, approval(recipients="ada@example.com", files="{{ a.output }}")])
    link = link_in(mail.messages[0])
    codes = [
        Client().get(f"{link}files/{file['artifact_id']}").status_code
        for file in run.downloaded_files
    ]
    assert codes == [200, 404]


def test_a_rejection_stops_the_run_or_can_be_branched_on(engine):
    stopped = engine.run([approval()]).answer(approved=False, comment="Too much")
    assert (stopped.status, stopped.output["ask_output"]["approved"]) == ("terminated", False)
    assert "Rejected by ada@example.com. Too much" in stopped.failure_reason
    after = {
        "block_type": "evaluate",
        "label": "then",
        "value": "{{ 'pay' if ask.approved else 'tell' }}",
    }
    assert (
        engine.run([approval(on_reject="continue"), after]).answer(approved=False).result == "tell"
    )


def test_only_named_approvers_decide(engine):
    run = engine.run([approval(approvers=["Ada@example.com"])])
    request = RunWait.objects.get(run_id=run.id)
    for who in (
        User.objects.create(email="boss@example.com", role=Role.ADMIN),
        ApiKey(role=Role.RUNNER),
        "bo@example.com",
    ):
        with pytest.raises(PermissionDenied):
            answer_request(request, {"approved": True}, who)
    answer_request(
        request, {"approved": True}, User.objects.create(email="ada@example.com", role=Role.VIEWER)
    )
    assert run.wait().result["by"] == "ada@example.com"


def test_one_reminder_goes_out_and_then_it_times_out(engine, mail):
    run = engine.start(
        [approval(recipients=["ada@example.com"], reminder_seconds=0.5, timeout_seconds=6)]
    )
    eventually(lambda: run.finished_at)
    assert [message["Subject"] for message in mail.messages] == ["Pay this?", "Reminder: Pay this?"]
    assert (run.status, run.blocks["ask"].status) == ("failed", "timed_out")
    assert "Nobody answered" in Client().get(link_in(mail.messages[0])).text


def test_with_no_mail_server_it_fails_and_leaves_no_question_open(engine):
    run = engine.run([approval(recipients=["ada@example.com"])])
    assert ("Settings page" in run.failure_reason, RunWait.objects.get().state) == (
        True,
        "withdrawn",
    )


def test_each_item_of_a_loop_is_approved_with_its_own_data(engine, web):
    web.routes["/pay"] = {}
    pay = {
        "block_type": "http_request",
        "label": "pay",
        "method": "POST",
        "url": f"{web.url}/pay",
        "body": "$ _.data",
    }
    loop = {
        "block_type": "for_loop",
        "label": "each",
        "loop_over": [1, 2, 3],
        "loop_blocks": [approval(data={"n": "$ _"}), pay],
    }
    run = engine.run([loop])
    for _ in range(3):
        run.answer(approved=True)
    assert [request.json for request in web.received] == [{"n": 1}, {"n": 2}, {"n": 3}]
