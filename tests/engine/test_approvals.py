import re

import pytest
from django.core.exceptions import PermissionDenied
from django.test import Client

from accounts.models import ApiKey, AuditEntry, Membership, Role, User
from accounts.variables import save_variable
from blocks.catalog.control import human_interaction
from blocks.language.parameters import InputError
from runs.answers import answer_request
from runs.models import RunWait
from runs.retries import retry
from runs.views.approval_data import Corrections
from tests.blocks.one import block
from tests.blocks.test_shown_amounts import reading
from tests.support.client import member_client
from tests.support.engine import RunView, eventually


def approval(**fields):
    return {
        "block_type": "human_interaction",
        "label": "ask",
        "instructions": "Pay this?",
        **fields,
    }


def link_in(message):
    return re.search(r"/answer/\S+", message.get_body(["plain"]).get_content())[0]


def test_opening_the_link_changes_nothing_and_only_the_first_post_decides(engine, mail):
    people = ["ada@example.com", "Bo <bo@example.com>"]
    run = engine.run(
        [approval(recipients=people, data={"total": "12.50", "lines": [{"n": 1}], "count": 2})]
    )
    ada, bo = map(link_in, mail.messages)
    scanner = Client()
    assert "total: 12.50" in mail.messages[0].get_body(["plain"]).get_content()
    assert "Pay this?" in scanner.get(f"{ada}?decision=approve").text
    assert (scanner.head(ada).status_code, scanner.post(ada).status_code) == (200, 200)
    assert scanner.get(ada[:-3] + "x/").status_code == 404
    assert run.status == "paused"
    edits = {"data_0": "11.50", "data_1_0_0": "1", "data_2": "3"}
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


LINES = [{"item": "Bolts", "sum": 12.5, "paid": False, "code": "007"}, {"item": "Nuts", "sum": 3}]


def test_a_table_is_corrected_cell_by_cell_and_shown_as_decided(engine, mail):
    data = {"lines": LINES, "to": {"name": "Ada\nLovelace", "days": 30}, "tags": ["a", "b"]}
    run = engine.run([approval(recipients="ada@example.com", data=data)], timezone="Asia/Tokyo")
    (message,) = mail.messages
    text, html = (message.get_body([kind]).get_content() for kind in ("plain", "html"))
    assert ("2. item: Nuts, sum: 3" in text, "{" in text, " JST." in text) == (True, False, True)
    assert re.search("<td[^>]*>Bolts</td>", html)
    link, outsider = link_in(message), Client()
    page = outsider.get(link).text
    assert re.search(r"This expires [^<]+ UTC", page)
    shown = dict(re.findall(r'<input class="input" name="(data_\w+)" value="([^"]*)"', page))
    shown |= {"decision": "approve", "data_1_0": "Ada\r\nLovelace", "data_0_0_2": "false"}
    for emptied in ("data_0_0_1", "data_1_1"):
        assert "Enter a number" in outsider.post(link, shown | {emptied: ""}).text
    assert run.status == "paused"
    edits = {"data_0_0_1": "11.25", "data_0_1_remove": "on", "data_2_2_0": "c"}
    outsider.post(link, shown | edits | {"data_0_2_0": "Freight", "data_0_2_1": "8"})
    assert run.wait().result["data"] == data | {
        "lines": [
            LINES[0] | {"sum": 11.25},
            {"item": "Freight", "sum": 8, "paid": None, "code": None},
        ],
        "tags": ["a", "b", "c"],
    }
    decided = outsider.get(link).text
    assert ("11.25" in decided, "Freight" in decided, "Nuts" in decided) == (True, True, False)


def test_a_sheets_amounts_stay_numbers_and_keep_their_zeros_through_a_decision(engine, mail):
    asking = approval(recipients="ada@example.com", data="{{ rows.output }}")
    first, second = "ask.output.data[0].Amount", "ask.output.data[1].Amount"
    told = f"{{{{ {first} }}}} {{{{ {second} }}}} {{{{ {first} + {second} }}}}"
    run = engine.run([reading(49.9, 10), asking, block("evaluate", value=told)])
    link = link_in(mail.messages[0])
    name = re.search(r'name="(data_\w+)" value="49.90"', Client().get(link).text)[1]
    Client().post(link, {"decision": "approve", name: "45.50"})
    assert run.wait().result == "45.50 10.00 55.5"


def test_files_in_the_data_open_by_link_and_a_rejection_promises_nothing(engine, mail):
    write = {"block_type": "write_file", "label": "note", "filename": "a.txt", "content": "a"}
    data = {"lines": [{"sum": 1, "invoice": "{{ note.output }}"}]}
    run = engine.run([write, approval(recipients="ada@example.com", data=data)])
    link, outsider = link_in(mail.messages[0]), Client()
    address = re.search(r'href="([^"]+)">a.txt', outsider.get(link).text)[1]
    assert outsider.get(address).status_code == 200
    page = outsider.post(link, {"decision": "reject", "data_0_0_0": ""}, follow=True).text
    assert ("is recorded" in page, "goes on" in page, run.wait().status) == (
        True,
        False,
        "terminated",
    )


def test_one_address_that_fails_holds_up_nobody_else(engine, mail, monkeypatch):
    monkeypatch.setattr(human_interaction, "MAIL_RETRY_SECONDS", (0.2,) * 200)
    mail.busy_for.add("bo@example.com")
    people = ["nobody@example.com", "not an address", "bo@example.com", "ada@example.com"]
    run = engine.run([approval(recipients=people, approvers="ada@example.com")])
    assert "decide here" in mail.to("ada@example.com")[0].get_content()
    mail.busy_for.clear()
    (late,) = eventually(lambda: mail.to("bo@example.com"))
    assert "For your information: ada@example.com will decide" in late.get_content()
    assert 'value="approve"' not in Client().get(link_in(late)).text
    assert (run.wait().answer(approved=True).status, len(mail.messages)) == ("completed", 2)
    assert ["was not sent" in warning["text"] for warning in run.warnings] == [True, True]
    alone = engine.run([approval(recipients="nobody@example.com")])
    assert (alone.status, "Nobody got the email" in alone.failure_reason) == ("failed", True)


def test_an_approver_is_told_how_to_write_an_amount_that_reads_two_ways():
    corrections = Corrections({"Price": 80}, {"data_0": "-1,250"}, str)
    assert corrections.corrected() == {"Price": 80}
    assert corrections.parts[0].error.endswith("Write -1250 or -1.25, whichever you mean.")


@pytest.mark.parametrize("is_removed", [False, True])
def test_an_approval_keeps_its_people_when_a_variable_changes(engine, mail, is_removed):
    save_variable("signer", "hugo@example.com", "tests")
    run = engine.run([approval(recipients=["{{ run.variables.signer }}"])])
    member_client("hana@example.com", Role.RUNNER)
    if is_removed:
        Membership.objects.update(is_active=False)
    save_variable("signer", "hana@example.com", "tests")
    assert run.answer(approved=True).status == "completed"
    assert [message["To"] for message in mail.messages] == ["hugo@example.com"]


def test_several_rows_can_be_added_to_an_approvals_table():
    sent = {"data_1_0": "2", "data_2_0": "", "data_3_0": "3"}
    assert Corrections([{"n": 1}], sent, str).corrected() == [{"n": 1}, {"n": 2}, {"n": 3}]


def test_only_an_approver_can_mend_approved_values_for_a_retry(engine):
    share = block("evaluate", "share", value="$ 1 / current_item.n")
    flow = [
        approval(approvers=["fred@example.com"], data=[{"n": 0}]),
        block("for_loop", "each", loop_over="{{ ask.output.data }}", loop_blocks=[share]),
    ]
    failed, mend = engine.run(flow).answer(approved=True), {"each[0]": {"n": 4}}
    with pytest.raises(InputError, match=r"only fred@example\.com can mend"):
        retry(failed.row, None, "fay@example.com", mend)
    assert RunView(retry(failed.row, None, "fred@example.com", mend).id).wait().result == [0.25]
    assert AuditEntry.objects.get(action="Mended the values of").who == "fred@example.com"
