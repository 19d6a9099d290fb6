"""What is recorded is judged by replaying it: the site must get the same requests again."""

import base64
from datetime import timedelta
from io import BytesIO

import pytest

from accounts.credentials import credential_names, find_credential
from runs.live import viewer_sessions
from runs.models import LiveMessage, Viewing
from runs.storage import store_upload
from tests.browser.portal import PASSWORD, PDF, redirect
from tests.support.engine import eventually
from tests.support.web import Reply

pytestmark = pytest.mark.slow


def forms_sent(web, path):
    return [request.form for request in web.at(path) if request.method == "POST"]


def test_recorder_follows_a_sign_in_in_a_frame_and_goes_on_in_a_pop_up(hand, web):
    show = "<button type=button onclick=\"word.type = word.type == 'text' ? 'password' : 'text'\">Show</button>"
    web.routes |= {
        "/": f"<h1>Welcome</h1><iframe src=//localhost:{web.port}/form style='margin:90px;padding:9px' width=700></iframe>",
        "/form": f"<form method=post action=/in target=_top><input name=user placeholder=User><input id=word name=word type=password>{show}<button>Log in</button></form>",
        "/in": lambda _: redirect("/home"),
        "/home": "<a href=/out>Log out</a><button onclick=\"open('/pop', '', 'width=500,height=400')\">Statements</button>",
        "/pop": "<form method=post action=/year><label>Year <input name=year></label><button>Send</button></form>",
        "/year": "<script>close()</script>",
    }
    hand.record(web.url)
    hand.type("[name=user]", "ada")
    hand.click("text=Show")
    hand.type("#word", PASSWORD)
    hand.click("text=Log in")
    hand.click("text=Statements")
    hand.type("[name=year]", "2026")
    hand.click("text=Send")
    hand.spot("text=Statements")
    assert [block["block_type"] for block in hand.finish()] == ["login", "action", "navigation"]
    assert "horse" not in hand.source
    assert find_credential("localhost").sites == (f"localhost:{web.port}",)
    hand.replay()
    assert forms_sent(web, "/in") == [{"user": "ada", "word": PASSWORD}] * 2
    assert forms_sent(web, "/year") == [{"year": "2026"}] * 2


def test_recorder_takes_a_sign_in_over_three_pages_as_one_block(hand, web):
    def form(action, field):
        return f"<title>Sign in</title><form method=post action={action}>{field}<button>Next</button></form>"

    web.routes |= {
        "/": form("/word", "<input name=email type=email>"),
        "/word": form("/code", "<input name=word type=password>"),
        "/code": form("/home", "<input name=code autocomplete=one-time-code>"),
        "/home": "<a href=/out>Log out</a>",
    }
    hand.engine.credential("127.0.0.1", username="someone else", password="theirs")
    hand.record(web.url)
    for name, text in (("email", "ada@example.com"), ("word", PASSWORD), ("code", "004219")):
        hand.type(f"[name={name}]", text)
        hand.do("key", text="Enter")
    hand.hears("asks a person for this code")
    (login,) = hand.finish()
    stored = find_credential(login["credential"])
    assert (stored.username, stored.password) == ("ada@example.com", PASSWORD)
    assert find_credential("127.0.0.1").password == "theirs"


FORM = """<style>nav ul {display: none; position: absolute; margin: 0} nav:hover ul {display: block}</style>
<nav><span>Orders</span><ul><li><a href=/order>New order</a></ul></nav>"""
ORDER = """<form method=post action=/sent>
<fieldset><legend>Bill to</legend><label>Town <input name=bill></label></fieldset>
<fieldset><legend>Ship to</legend><label>Town <input name=ship></label></fieldset>
<p>Country <select name=country><option>Chile<option>France</select>
<p><label><input type=checkbox name=gift checked> Gift {{ wrap }}</label> <label><input type=radio name=speed value=fast> Express</label>
<p><label>Card PIN <input name=pin></label> <label>Note <textarea name=note></textarea></label>
<p><canvas width=90 height=40></canvas><b>Idle words</b>
<p><span id=more>More</span><script>more.addEventListener("click", () => extra.hidden = false)</script>
<button id=extra hidden>Place order (3)</button></form>"""


def test_recorder_replays_every_kind_of_control_and_says_what_it_cannot(hand, web):
    web.routes |= {"/": FORM, "/order": ORDER, "/sent": "Thank you"}
    hand.record(web.url)
    hand.do("move", **hand.spot("text=Orders"))
    hand.click("text=New order")
    hand.type("[name=bill]", "$ 1 + 1")
    hand.do("key", text="Tab")
    hand.do("paste", text="Zürich {{ 7 * 7 }}")
    hand.click("select")
    hand.do("choose", number=1)
    hand.click("text=Gift")
    hand.click("[name=speed]")
    hand.type("[name=pin]", "90210")
    hand.type("[name=note]", "000417x")
    hand.do("key", text="Backspace")
    hand.do("key", text="Enter")
    hand.click("canvas")
    hand.hears("cannot be recorded")
    hand.click("text=Idle words")
    hand.do("type", text="stray")
    hand.hears("Keys outside a field")
    hand.click("#more")
    hand.click("#extra")
    hand.spot("text=Thank you")
    hand.finish()
    assert not [word for word in ("90210", "Idle", "stray", "(3)") if word in hand.source]
    assert credential_names() == [f"Card PIN on 127.0.0.1:{web.port}"]
    web.routes["/order"] = ORDER.replace("(3)", "(4)")
    hand.replay()
    typed = {"bill": "$ 1 + 1", "ship": "Zürich {{ 7 * 7 }}", "pin": "90210", "note": "000417\r\n"}
    assert forms_sent(web, "/sent") == [typed | {"country": "France", "speed": "fast"}] * 2


def test_recorder_repeats_a_visit_to_each_rows_own_page(hand, web):
    def list_of(*numbers):
        rows = "".join(f"<tr><td>Open<td><a href=/bill?n={n}>B-{n}</a></tr>" for n in numbers)
        return f"<table><tr><th>State<th>Bill no.</tr>{rows}</table>"

    web.routes |= {
        "/": list_of(1, 2),
        "/bill": lambda it: (
            f"<dl><dt>Total due<dd>{it.query['n']}.50</dl><a href=/file?n={it.query['n']}>Get B-{it.query['n']}</a>"
        ),
        "/file": lambda it: Reply(
            PDF + it.query["n"].encode(), headers={"Content-Type": "application/pdf"}
        ),
    }
    hand.record(web.url)
    hand.click("text=B-2")
    hand.spot("dd")
    hand.do("point", text="value")
    hand.click("dd")
    hand.do("repeat", number=1)
    hand.click("text=Get B-2")
    hand.hears("will be downloaded")
    hand.do("back")
    hand.do("repeat", number=0)
    assert [block["block_type"] for block in hand.finish()] == [
        "goto_url",
        "extraction",
        "for_loop",
    ]
    web.routes["/"] = list_of(10, 1, 7)
    run = hand.replay()
    assert [run.read(file) for file in run.downloaded_files] == [
        PDF + n for n in (b"10", b"1", b"7")
    ]
    assert run.output["values_on_page_output"]["extracted_information"] == {"total_due": "7.50"}


def test_recorder_reads_a_second_table_and_makes_an_upload_a_parameter(hand, web):
    web.routes |= {
        "/": """<h2>Open</h2><table><tr><th>A<th>B<tr><td>1<td>2<tr><td>3<td>4</table>
        <h2>Paid</h2><table><tr><th>C<th>D<tr><td>5<td>6</table>
        <form method=post action=/up enctype=multipart/form-data><label>Receipt <input type=file name=f></label><button>Send</button></form>""",
        "/up": "Got it",
    }
    hand.record(web.url)
    hand.do("point", text="table")
    hand.click("text=Open")
    hand.hears("not a table")
    hand.click("text=5")
    hand.click("[type=file]")
    eventually(lambda: hand.driver.chooser)
    hand.do("upload", text="one.txt", file=base64.b64encode(b"first").decode())
    hand.click("text=Send")
    hand.spot("text=Got it")
    hand.finish()
    run = hand.replay(receipt=store_upload(BytesIO(b"second"), "two.txt").as_file(""))
    assert run.output["paid_output"]["extracted_information"] == [{"C": "5", "D": "6"}]
    first, second = (request.body for request in web.at("/up"))
    assert (b"first" in first, b"second" in second) == (True, True)


def test_recorder_obeys_the_network_guard_and_closes_when_abandoned(hand, web, monkeypatch):
    monkeypatch.setenv("BLOCKWRIGHT_ALLOW_HOSTS", "127.0.0.1:1")
    web.routes["/"] = "Private"
    hand.record(web.url)
    hand.hears("is a private address")
    hand.do("open", text="about:version")
    hand.hears("not the address of a web page")
    assert web.received == []

    page = hand.driver.tab.page
    long_ago = Viewing.objects.get().driven_at - viewer_sessions.ABANDONED - timedelta(seconds=1)
    Viewing.objects.update(driven_at=long_ago)
    eventually(page.is_closed)
    monkeypatch.setattr(viewer_sessions, "_next_sweep", [0])
    viewer_sessions.sweep_viewings()
    assert (hand.run.wait().row.has_ended, LiveMessage.objects.count()) == (True, 0)


def test_sign_in_is_kept_when_the_person_goes_on_before_the_site_has_loaded(hand, web):
    web.routes["/"] = """<form method=post action=/home><label>User <input name=user></label>
      <label>Password <input type=password name=password></label><button>Sign in</button></form>"""
    web.routes["/home"] = "<p>Loading…</p><a href=/orders>Orders</a>"
    web.routes["/orders"] = "<h1>Orders</h1>"
    hand.record(web.url)
    hand.type("[name=user]", "ada")
    hand.type("[name=password]", "c0rrect-horse")
    hand.click("button")
    hand.click("a")
    assert [it["block_type"] for it in hand.finish()] == ["login", "action"]
