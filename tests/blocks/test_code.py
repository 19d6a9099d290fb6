import re
from pathlib import Path

import pyotp
import pytest

from runs import lifecycle
from tests.blocks.one import block, failure_of, log_of, result_of, stored
from tests.support.engine import eventually

SEED = "JBSWY3DPEHPK3PXP" * 2


def test_values_arrive_as_variables_and_never_as_source(engine):
    text = '"""; raise ValueError() # {{ 1 }}'
    flow = [
        block("evaluate", "before", value=[1, 2]),
        block("code", code="return [note, sum(_), '{{ note }}']", parameters=["note"]),
    ]
    result = engine.result(flow, {"note": text}, parameters=[{"key": "note", "type": "string"}])
    assert result == [text, 3, "{{ note }}"]


def test_code_with_no_return_gives_its_own_variables(engine):
    code = "import math\ndef f(): pass\nclass A: pass\ntype = {2, 1}\nraw = b'ab'\n_mine = 1\nn = math.inf"
    assert result_of(engine, "code", code=code) == {"type": [1, 2], "raw": "<2 bytes>", "n": "inf"}


def test_print_reaches_the_log_also_before_a_failure(engine):
    run = engine.run([block("code", code="print('one', 2)\nprint('end', end='')\n1 / 0")])
    assert "one 2" in log_of(run)
    assert "end" in log_of(run)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("x = 1\n\ndef f():\n    return x / 0\nf()", "Line 4: ZeroDivisionError"),
        ("x = 1\ny = (", "Line 2: SyntaxError"),
        ("return rows", "Earlier data that it uses"),
        ("import socket", "sandbox"),
        ("open('/etc/hostname')", "PermissionError"),
        ("import os\nreturn os.environ", "not supported"),
        ("x = 'a' * 10**9", "limit of 512 MB"),
        ("def f(): f()\nf()", "RecursionError"),
    ],
)
def test_a_failure_is_told_with_the_users_line(engine, code, words):
    assert words in failure_of(engine, "code", code=code)


def test_endless_code_is_stopped_by_its_time_limit_and_by_cancelling(engine):
    endless = "print('started')\nawait sleep(0)\nwhile True: pass"
    limited = engine.run([block("code", code=endless, timeout_seconds=0.3)])
    assert limited.blocks["it"].status == "timed_out"
    run = engine.start([block("code", code=endless)])
    eventually(lambda: "it" in run.blocks and "started" in log_of(run))
    lifecycle.cancel(run.id, "Enough.")
    eventually(lambda: run.blocks["it"].status == "canceled")


def test_one_block_leaves_nothing_behind_for_the_next(engine):
    flow = [block("code", "first", code="left = 1"), block("code", code="return left")]
    assert "NameError" in engine.run(flow).failure_reason


def test_code_reads_and_saves_files_and_has_the_number_helpers(engine):
    code = (
        "total = to_number(await read_text(_))\nreturn await save_file('sum.txt', str(total * 2))"
    )
    file = stored("a.txt", "1.234,50 €".encode("cp1252"))
    run = engine.run([block("evaluate", "file", value=file), block("code", code=code)])
    assert run.read(run.result) == b"2469.00"


def test_a_credential_has_its_real_values_and_codes(engine):
    engine.credential("portal", username="ada", password="sesame", totp=SEED)
    code = "return [key.username, key['password'][::-1], await key.otp(), await otp(key)]"
    parameters = [{"key": "key", "type": "credential", "default": "portal"}]
    result = engine.result([block("code", code=code, parameters=["key"])], parameters=parameters)
    assert result[:2] == ["ada", "emases"]
    assert all(pyotp.TOTP(SEED).verify(code, valid_window=2) for code in result[2:])
    assert "was handed no credential" in failure_of(engine, "code", code="await otp('portal')")


def test_every_module_that_the_docs_list_can_be_imported(engine):
    docs = (Path(__file__).parents[2] / "docs/code.md").read_text()
    modules = re.findall(r"`(\w+)`", re.search(r"\| Modules \|(.*)", docs)[1])
    assert len(modules) > 10
    assert result_of(engine, "code", code=f"import {', '.join(modules)}\nreturn 1") == 1


def test_code_goes_on_with_the_runs_page_and_downloads_from_it(engine, web):
    web.routes["/"] = '<label>Name <input></label><li>a<li>b<p><a href="/f.csv" download>Export</a>'
    web.routes["/f.csv"] = b"a,b\n1,2"
    code = (
        "await page.get_by_label('Name').first.fill('Ada')\n"
        "items = [await item.inner_text() for item in await page.locator('li').all()]\n"
        "file = await download(page.get_by_role('link', name='Export'))\n"
        "return [page.url, await page.input_value('input'), items, await read_text(file)]"
    )
    result = engine.result([block("goto_url", "open", url=web.url), block("code", code=code)])
    assert result == [f"{web.url}/", "Ada", ["a", "b\n\nExport"], "a,b\n1,2"]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("await page.goto('file:///etc/hostname')", "not the address of a web page"),
        ("await page.set_input_files('input', '/etc/hostname')", "cannot read paths"),
        ("await page.screenshot(path='a.png')", "AttributeError"),
        ("page.context", "AttributeError"),
    ],
)
def test_the_page_gives_no_way_to_the_machines_files(engine, code, words):
    assert words in failure_of(engine, "code", code=code)


def test_code_that_leaves_the_page_alone_needs_no_browser(engine, monkeypatch):
    monkeypatch.setenv("BLOCKWRIGHT_BROWSER", "no-such-browser")
    run = engine.run([block("code", code="return [page for page in range(2)]")])
    assert (run.result, run.artifacts("screenshot")) == ([0, 1], [])
