"""What a run's browser may reach, and what of it outlives a worker."""

from tests.browser.portal import Portal, click, fill, step
from tests.support.web import Reply, Web


def test_browser_reaches_only_allowed_hosts_also_after_a_redirect(engine, web):
    with Web() as other:
        web.routes["/"] = f"<img src={other.url}/pixel><a href=/away>Away</a>"
        web.routes["/away"] = Reply("", 302, {"Location": other.url})
        flow = [step("action", url=web.url, actions=[click("Away")])]
        run = engine.run(flow, allow=f"127.0.0.1:{web.port}")
    assert f"127.0.0.1:{other.port} is a private address" in run.failure_reason
    assert other.received == []
    run = engine.run([step("goto_url", url="file:///no/such/file")])
    assert "is not the address of a web page" in run.failure_reason


def test_run_resumed_by_another_worker_is_still_signed_in(engine, web):
    portal = Portal(web, engine)
    run = engine.run([portal.login, step("wait_for_input"), step("extraction", table=True)])
    engine.worker.stop(grace=1)
    engine.start_worker()
    assert len(run.answer(data={}).result) == 3
    assert len(portal.attempts) == 1


def test_form_that_lost_its_input_is_filled_again_before_it_is_sent(engine, web):
    web.routes |= {
        "/": "<form action=/sent>Amount <input name=a><button>Pay</button>",
        "/sent": "Paid",
    }
    typing = step("navigation", url=web.url, actions=[fill("Amount", "12")])
    run = engine.run([typing, step("wait_for_input"), step("action", actions=[click("Pay")])])
    engine.worker.stop(grace=1)
    engine.start_worker()
    assert run.answer(data={}).status == "completed"
    assert [request.query for request in web.at("/sent")] == [{"a": "12"}]


def test_parallel_items_share_the_sign_in_and_each_gets_its_own_file(engine, web):
    portal, numbers = Portal(web, engine), ["INV-1", "INV-10", "INV-11"]
    download = step("file_download", actions=[click({"name": "PDF", "row": "{{ current_item }}"})])
    loop = step("for_loop", loop_over=numbers, loop_blocks=[download], parallelism=3)
    result = engine.result([portal.login, loop])
    assert [[file["filename"] for file in files] for files in result] == [
        [f"{n}.pdf"] for n in numbers
    ]
    assert len(portal.attempts) == 1
