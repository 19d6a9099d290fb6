import time

import pytest

from blocks.errors import BlockError
from blocks.services.browser import downloads
from blocks.services.browser.caught_files import Caught, check_content
from tests.browser.portal import FORM, PDF, click, step
from tests.support.web import Reply

AS_BLOB = "fetch(url).then(r => r.blob()).then(window.URL.createObjectURL)"
WAYS = {
    "Tab": "<a href={url} target=_blank>Tab</a>",
    "Again": "<a href={url} target=_blank>Again</a>",
    "Popup": "<button onclick=open('{url}','','width=300')>Popup</button>",
    "Attachment": "<a href={url}>Attachment</a>",
    "Text": "<a href={url}>Text</a>",
    "Slow": "<a href={url}>Slow</a>",
    "Post": "<form method=post action={url}><button>Post</button></form>",
    "Blob": f"""<button onclick="url = '{{url}}'; {AS_BLOB}.then(u => window.open(u))">Blob</button>""",
    "Frame": f"""<button onclick="url = '{{url}}'; {AS_BLOB}.then(u => viewer.src = u)">Frame</button>""",
    "Viewer": f"""<button onclick="url = '{{url}}'; {AS_BLOB}">Viewer</button>""",
}


def file_for(request):
    way = request.query["way"]
    time.sleep(2 * (way == "Slow"))
    headers = {"Content-Type": "text/plain" if way == "Text" else "application/pdf"}
    headers |= {"Content-Disposition": "attachment"} if way == "Attachment" else {}
    return Reply(PDF + way.encode(), headers=headers)


@pytest.mark.slow
def test_each_file_arrives_once_however_the_site_hands_it_over(engine, web):
    controls = (control.format(url=f"/a.pdf?way={way}") for way, control in WAYS.items())
    web.routes |= {"/a.pdf": file_for, "/": f"{' '.join(controls)}<iframe id=viewer></iframe>"}
    blocks = [step("file_download", way, actions=[click(way)]) for way in WAYS]
    direct = step("file_download", url=f"{web.url}/a.pdf?way=Direct", filename="../x")
    run = engine.run([step("goto_url", url=web.url), *blocks, direct, step("print_page")])
    assert run.status == "completed", run.failure_reason
    *files, printed = run.downloaded_files
    assert [run.read(file) for file in files] == [PDF + way.encode() for way in [*WAYS, "Direct"]]
    assert len({file["filename"] for file in files}) == len(files)
    assert "/" not in files[-1]["filename"]
    assert run.read(printed).startswith(b"%PDF")
    assert [request.query["way"] for request in web.at("/a.pdf")].count("Slow") == 1


def test_what_is_not_the_file_fails_the_block_and_is_not_kept(engine, web, monkeypatch):
    monkeypatch.setattr(downloads, "START_SECONDS", 1)
    replies = {
        "is empty": b"",
        "a web page in place of": f"<html>{FORM}".encode(),
        "not a real PDF": b"Out of paper",
    }
    attached = {"Content-Disposition": "attachment; filename=inv.pdf"}
    web.routes["/"] = "<button>Idle</button>"
    for number, body in enumerate(replies.values()):
        web.routes[f"/{number}"] = Reply(body, headers=attached)
        web.routes["/"] += f" <a href=/{number}>File {number}</a>"
    blocks = [
        step("file_download", f"try_{number}", actions=[click(target)], continue_on_failure=True)
        for number, target in enumerate(["File 0", "File 1", "File 2", "Idle"])
    ]
    run = engine.run([step("goto_url", url=web.url), *blocks])
    for number, words in enumerate([*replies, "No file arrived"]):
        assert words in run.blocks[f"try_{number}"].failure_reason
    assert not run.downloaded_files


def test_list_of_exports_that_resets_itself_and_a_site_that_would_ask_where_to_save(engine, web):
    export = "window.showSaveFilePicker ? showSaveFilePicker() : location = '/a.pdf?way=Attachment'"
    web.routes["/a.pdf"] = file_for
    web.routes["/"] = f"""<label>Export <select onchange="{export}; selectedIndex = 0">
      <option>Choose<option>PDF</select></label>"""
    choose = {"do": "select", "target": "Export", "value": "PDF"}
    run = engine.run([step("file_download", url=web.url, actions=[choose])])
    assert [run.read(file) for file in run.result] == [PDF + b"Attachment"]


def test_files_that_a_click_starts_one_after_another_all_arrive(engine, web):
    as_file = {"Content-Disposition": "attachment"}
    web.routes |= {f"/{n}.csv": Reply(f"a,b\n{n},2", headers=as_file) for n in range(3)}
    web.routes["/"] = """<button onclick="(async () => { for (const n of [0, 1, 2]) {
      location = `/${n}.csv`; await new Promise((go) => setTimeout(go, 800)) } })()">All</button>"""
    run = engine.run([step("file_download", url=web.url, actions=[click("All")])])
    assert [it["filename"] for it in run.result] == ["0.csv", "1.csv", "2.csv"]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", b'{"error": "Export failed"}', "Export failed"),
        ("a.csv", b"<br />\n<b>Fatal error</b>: Out of memory", "Out of memory"),
        ("a.csv", b"<?xml version='1.0'?><Error><Code>AccessDenied</Code>", "AccessDenied"),
        ("a.xlsx", b"PK\x03\x04 half of it", "breaks off"),
    ],
)
def test_error_or_half_a_file_is_refused(name, content, words):
    with pytest.raises(BlockError, match=words):
        check_content(Caught(name, content), name)


def test_doubtful_file_is_a_warning():
    assert "incomplete" in check_content(Caught("a.pdf", b"%PDF-1.4 1 0 obj"), "a.pdf")
    assert "no PDF" in check_content(Caught("a.csv", b"a,b"), "bill.pdf")
    assert not check_content(Caught("a.json", b'{"error": "of a record"}'), "a.json")
