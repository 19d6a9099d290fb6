import gzip
import socket
import threading
from base64 import b64encode
from email import message_from_bytes, policy

import pytest

from runs import lifecycle
from tests.blocks.one import block, failure_of, result_of, stored
from tests.support.engine import eventually
from tests.support.server import free_port
from tests.support.web import Reply, Web

AWKWARD = '3" pipe\\\n& more=ü'
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def call(engine, web, reply="ok", **fields):
    web.routes["/"] = reply
    return result_of(engine, "http_request", url=web.url, **fields)


def test_a_get_gives_the_body_and_records_the_rest(engine, web):
    web.routes["/"] = {"a": [1]}
    params = {"q": AWKWARD, "on": True, "none": None}
    run = engine.run([block("http_request", url=f"{web.url}/?page=2", params=params)])
    assert run.result == run.output["it_output"]["response_body"] == {"a": [1]}
    assert run.output["it_output"]["status_code"] == 200
    assert web.received[0].query == {"page": "2", "q": AWKWARD, "on": "true"}


def test_text_stays_text_in_json_forms_and_multipart(engine, web):
    call(engine, web, method="post", body=[{"n": AWKWARD}])
    call(engine, web, method="PUT", body={"n": AWKWARD}, headers=FORM)
    call(engine, web, method="POST", body={"n": "ü"}, files={"doc": stored("a.pdf", b"\0pdf")})
    call(engine, web, method="POST", body="<a>ü</a>", headers={"content-type": "text/xml"})
    as_json, as_form, multipart, raw = web.received
    assert as_json.json == [as_form.form] == [{"n": AWKWARD}]
    assert (raw.body.decode(), raw.headers["Content-Type"]) == ("<a>ü</a>", "text/xml")
    head = f"Content-Type: {multipart.headers['Content-Type']}\n\n".encode()
    parts = message_from_bytes(head + multipart.body, policy=policy.default).iter_parts()
    found = [(part.get_filename(), part.get_payload(decode=True)) for part in parts]
    assert found == [(None, "ü".encode()), ("a.pdf", b"\0pdf")]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"method": "POST", "body": """{"n": "{{ '"' }}"}"""}, "not valid JSON"),
        ({"headers": {"X": "a\r\nY: b"}}, "cannot be sent"),
        ({"url": "file:///etc/hostname"}, "is not a web address"),
        ({"url": "example.com"}, "starts with https://"),
        ({"method": "POST", "files": {"f": "/etc/hostname"}}, "cannot read paths"),
    ],
)
def test_a_request_that_would_go_wrong_is_not_sent(engine, web, fields, words):
    assert words in failure_of(engine, "http_request", **{"url": web.url} | fields)
    assert web.received == []


def test_an_error_status_fails_and_keeps_the_reply(engine, web):
    web.routes["/"] = Reply({"error": "no such order"}, 422)
    run = engine.run([block("http_request", url=web.url)])
    assert "422" in run.failure_reason
    assert "no such order" in run.failure_reason
    assert run.output["it_output"]["body"] == {"error": "no such order"}


def test_a_download_and_a_reply_that_is_not_text_become_files(engine, web):
    named = {"Content-Disposition": "attachment; filename*=UTF-8''..%2F%C3%BC.csv"}
    file = call(engine, web, Reply(b"a,b", headers=named), save_response_as_file=True)
    assert (file["filename"], file["file_size"]) == ("_ü.csv", 3)
    pdf = Reply(b"%PDF", headers={"Content-Type": "application/pdf"})
    assert call(engine, web, pdf)["filename"] == "download.pdf"


@pytest.mark.parametrize(
    "reply",
    [
        Reply(b"", headers={"Content-Length": 10**9}),
        Reply(gzip.compress(b" " * 21_000_000), headers={"Content-Encoding": "gzip"}),
    ],
)
def test_a_reply_over_the_limit_is_refused(engine, web, reply):
    web.routes["/"] = reply
    assert "limit of 20 MB" in failure_of(engine, "http_request", url=web.url)


def test_basic_and_bearer_auth_come_from_a_credential(engine, web):
    engine.credential("api", username="ada", password="sesame")
    call(engine, web, auth={"credential": "api"})
    call(engine, web, auth={"type": "bearer", "token": "{{ secrets.api.password }}"})
    sent = [request.headers["Authorization"] for request in web.received]
    assert sent == [f"Basic {b64encode(b'ada:sesame').decode()}", "Bearer sesame"]


def test_an_oauth_token_is_shared_by_a_runs_blocks_and_renewed_when_refused(engine, web):
    tokens = iter(["stale-token", "fresh-token"])
    web.routes["/token"] = lambda sent: (
        {"access_token": next(tokens)}
        if sent.form.get("client_secret") == "hush"
        else Reply("", 401)
    )
    web.routes["/"] = lambda sent: (
        {"got": sent.headers["Authorization"]} if "fresh" in str(sent.headers) else Reply("", 401)
    )
    auth = {"type": "oauth2", "token_url": f"{web.url}/token"}
    auth |= {"client_id": "me", "client_secret": "hush"}
    result = engine.result([block("http_request", name, url=web.url, auth=auth) for name in "ab"])
    assert result["got"].startswith("Bearer placeholder_")
    assert len(web.at("/")) == 3


def test_a_secret_of_a_reply_is_hidden_and_still_works_in_the_next_request(engine, web):
    web.routes |= {"/login": {"data": [{"key": "k-123456"}]}, "/": "ok"}
    flow = [
        block(
            "http_request", "login", url=f"{web.url}/login", secret_response_paths=["data.0.key"]
        ),
        block("http_request", url=web.url, headers={"X-Key": "{{ login.output.data[0].key }}"}),
    ]
    assert "k-123456" not in str(engine.run(flow).output)
    assert web.at("/")[0].headers["X-Key"] == "k-123456"


def by_link(sent):
    page = int(sent.query.get("p", 0))
    return Reply([page], headers={"Link": f'</?p={page + 1}>; rel="next"'} if page < 2 else {})


def by_cursor(sent):
    page = int(sent.query.get("after", 0))
    return {"rows": [page], "tags": [], "more": {"cursor": page + 1} if page < 2 else {}}


def told_in(more, parameter="p"):
    def route(sent):
        page = int(sent.query.get(parameter, 0))
        return {"value": [page]} | (more(page + 1) if page < 2 else {"next": None})

    return route


@pytest.mark.parametrize(
    ("route", "paginate"),
    [
        (by_link, True),
        (told_in(lambda n: {"@odata.nextLink": f"/?p={n}"}), True),
        (told_in(lambda n: {"has_more": True, "_links": {"next": {"href": f"?p={n}"}}}), True),
        (told_in(lambda n: {"nextPageToken": str(n)}, "pageToken"), True),
        (by_cursor, {"items": "rows", "next": "more.cursor", "parameter": "after"}),
        (
            lambda sent: {"all": [[0, 1], [2], []][int(sent.query.get("page", 1)) - 1]},
            {"parameter": "page", "max_pages": 2},
        ),
        (
            lambda sent: [0, 1, 2][int(sent.query.get("skip", 0)) :][:2],
            {"parameter": "skip", "counts": "items"},
        ),
    ],
)
def test_every_page_is_fetched(engine, web, route, paginate):
    assert call(engine, web, route, paginate=paginate) == [0, 1, 2]


def test_paging_never_stops_short_or_runs_on_in_silence(engine, web):
    web.routes["/"] = by_link
    short = failure_of(engine, "http_request", url=web.url, paginate={"max_pages": 2})
    assert "more than 2 pages" in short
    ignored = failure_of(engine, "http_request", url=web.url, paginate={"parameter": "page"})
    assert "same as the page before" in ignored


@pytest.mark.parametrize(
    ("more", "named"),
    [({"has_more": True}, "has_more"), ({"meta": {"next_cursor": "c"}}, "meta.next_cursor")],
)
def test_pages_that_cannot_be_reached_are_not_left_out(engine, web, more, named):
    web.routes["/"] = {"data": [1]} | more
    reason = failure_of(engine, "http_request", url=web.url, paginate=True)
    assert f'"{named}" tells of more pages' in reason


def test_a_bare_429_is_waited_out_but_not_for_ever(engine, web, monkeypatch):
    monkeypatch.setattr("blocks.services.backoff.FIRST_WAIT", 0.001)
    replies = iter([Reply("", 429), Reply("", 429), "ok"])
    assert call(engine, web, lambda sent: next(replies)) == "ok"
    web.routes["/busy"] = Reply("", 429)
    assert "429" in failure_of(engine, "http_request", url=f"{web.url}/busy")
    assert len(web.at("/busy")) == 6


def test_retry_after_is_honoured_with_the_same_idempotency_key(engine, web):
    replies = iter(
        [Reply("", 429, {"Retry-After": "0"}), Reply("", 503, {"Retry-After": "0"}), "ok"]
    )
    assert call(engine, web, lambda sent: next(replies), method="POST") == "ok"
    keys = [request.headers["Idempotency-Key"] for request in web.received]
    assert keys == [keys[0]] * 3


def test_a_long_retry_after_frees_the_worker(engine, web):
    web.routes["/"] = Reply("", 429, {"Retry-After": "3600"})
    run = engine.start([block("http_request", url=web.url)])
    eventually(lambda: run.status == "paused")
    assert [request["kind"] for request in run.waiting_for] == ["timer"]
    assert len(web.received) == 1


def test_a_rate_limit_holds_back_parallel_items(engine, web):
    web.routes["/"] = "ok"
    inner = [block("http_request", url=web.url, requests_per_minute=0.1)]
    run = engine.start(
        [block("for_loop", "each", loop_over=[1, 2], parallelism=2, loop_blocks=inner)]
    )
    eventually(lambda: sorted(b.status for b in run.blocks.values()).count("completed") == 1)
    assert len(web.received) == 1


def test_requests_share_a_connection_but_no_cookies(engine, web):
    threads = set()  # The server has one for each connection.
    web.routes["/"] = lambda sent: (
        threads.add(threading.current_thread()) or Reply("ok", headers={"Set-Cookie": "who=ada"})
    )
    for _ in range(3):
        result_of(engine, "http_request", url=web.url)
    assert len(threads) == 1
    assert [request.headers["Cookie"] for request in web.received] == [None] * 3


def test_a_redirect_to_another_site_drops_keys(engine, web):
    with Web() as other:
        other.routes["/"] = "there"
        moved = Reply("", 302, {"Location": other.url})
        assert call(engine, web, moved, headers={"X-Key": "k", "Authorization": "a"}) == "there"
    assert not {"x-key", "authorization"} & set(map(str.lower, other.received[0].headers))


def test_an_unanswered_post_asks_a_person_and_an_unsent_one_does_not(engine, web):
    released = threading.Event()
    web.routes["/"] = lambda sent: released.wait(60)
    run = engine.run([block("http_request", url=web.url, method="POST", timeout=1, max_retries=2)])
    assert [request["kind"] for request in run.waiting_for] == ["interrupted"]
    read = engine.run([block("http_request", url=web.url, timeout=0.2)])
    assert read.blocks["it"].status == "timed_out"
    released.set()
    closed = f"http://127.0.0.1:{free_port()}"
    assert "could not be reached" in failure_of(engine, "http_request", url=closed, method="POST")


def test_cancelling_a_run_hangs_up(engine):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        run = engine.start([block("http_request", url=url, timeout=600)])
        connection, _ = listener.accept()
        with connection:
            connection.settimeout(60)
            assert connection.recv(9999).startswith(b"GET")
            lifecycle.cancel(run.id, "Enough.")
            assert connection.recv(9999) == b""


def test_a_test_run_reads_but_does_not_write(engine, web):
    web.routes["/"] = "ok"
    flow = [block("http_request", m.lower(), url=web.url, method=m) for m in ("GET", "DELETE")]
    run = engine.run(flow, test=True)
    assert [request.method for request in web.received] == ["GET"]
    assert run.artifacts("captured")[0].details["fields"]["Method"] == "DELETE"


@pytest.mark.parametrize(
    ("kind", "charset", "text"),
    [
        ("text/html", "cp1252", '<meta charset="windows-1252">Grüße'),
        ("text/xml", "iso-8859-2", '<?xml version="1.0" encoding="ISO-8859-2"?><a>Żółw</a>'),
        ("text/html; charset=utf-8", "utf-8", '<meta charset="windows-1252">Grüße'),
        ("text/plain", "utf-8-sig", "Grüße"),
    ],
)
def test_a_reply_is_read_in_the_charset_that_it_names(engine, web, kind, charset, text):
    assert call(engine, web, Reply(text.encode(charset), headers={"Content-Type": kind})) == text


@pytest.mark.parametrize(
    "names",
    ["filename=Marz.pdf; filename*=UTF-8''M%C3%A4rz.pdf", "filename*=iso-8859-1'de'M%E4rz.pdf"],
)
def test_a_downloads_name_follows_rfc_6266(engine, web, names):
    reply = Reply(b"%PDF\0", headers={"Content-Disposition": f"attachment; {names}"})
    assert call(engine, web, reply, save_response_as_file=True)["filename"] == "März.pdf"
