import json
import signal
import subprocess

import pytest

from tests.support.engine import eventually, source_of
from tests.support.server import COMMAND, blockwright, environment


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home") / "not there yet"


@pytest.fixture
def file_of(tmp_path):
    def write(flow, name="flow.yaml"):
        (tmp_path / name).write_text(source_of(flow))
        return tmp_path / name

    return write


@pytest.mark.slow
def test_run_takes_typed_inputs_a_local_file_and_a_credential(home, file_of, tmp_path, web):
    secret = json.dumps({"secret_value": "t0ken-value"})
    assert blockwright(home, "credential", "set", "token", stdin=secret).returncode == 0
    (tmp_path / "rows.csv").write_text("Nr;Name\n007;Bo\n")
    web.routes["/"] = lambda request: {"heard": request.headers["Authorization"]}
    flow = file_of("""
        parameters: [{key: n, type: integer}, {key: sheet, type: file}, {key: url}]
        blocks:
          - {block_type: file_url_parser, label: rows, file_url: "{{ sheet }}"}
          - {block_type: http_request, label: call, url: "{{ url }}", headers: {Authorization: "{{ secrets.token }}"}}
          - {block_type: wait, label: rest, wait_sec: 3.5}
          - {block_type: return, label: done, value: [$ n + 1, $ rows]}
    """)
    inputs = [
        "-p",
        "n=41",
        "-p",
        f"sheet={tmp_path / 'rows.csv'}",
        "--inputs",
        json.dumps({"url": web.url}),
    ]
    done = blockwright(
        home, "run", flow, *inputs, "--allow-host", f"127.0.0.1:{web.port}", "--json"
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout)["result"] == [42, [{"Nr": "007", "Name": "Bo"}]]
    assert web.received[0].headers["Authorization"] == "t0ken-value"
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"t0ken-value" not in stored + done.stdout.encode()
    refused = blockwright(home, "run", flow, *inputs)
    assert (refused.returncode, "--allow-host" in refused.stdout) == (1, True)


@pytest.mark.parametrize(
    ("block", "arguments", "code", "words"),
    [
        ({"block_type": "terminate", "reason": "Nothing new"}, [], 1, "Nothing new"),
        ({"block_type": "evalute"}, [], 2, 'Did you mean "evaluate"'),
        ({"block_type": "evaluate", "value": 1}, ["-p", "x=1"], 2, "no such parameter"),
        ({"block_type": "wait_for_input"}, [], 3, "/runs/wr_"),
    ],
)
def test_runs_exit_code(home, file_of, block, arguments, code, words):
    done = blockwright(home, "run", file_of([block | {"label": "a"}]), *arguments)
    assert (done.returncode, words in done.stdout + done.stderr) == (code, True)


def test_run_also_runs_its_children(home, file_of):
    child = file_of(
        {"title": "Half", "blocks": [{"block_type": "evaluate", "label": "a", "value": 21}]},
        "child.yaml",
    )
    assert blockwright(home, "run", child).returncode == 0
    parent = file_of(
        "- {block_type: workflow_trigger, label: half, workflow: Half, transform: $ _ * 2}"
    )
    assert json.loads(blockwright(home, "run", parent, "--json").stdout)["result"] == 42


def test_beside_a_server_it_keeps_its_run_and_ctrl_c_cancels_it(server, file_of):
    flow = file_of("- {block_type: wait, label: rest, duration: {days: 1}}")
    command = [*COMMAND, "run", str(flow), "--json"]
    with subprocess.Popen(command, env=environment(server.home), stdout=subprocess.PIPE) as process:
        (waiting,) = eventually(lambda: server.api.get("/runs", params={"status": "paused"}).json())
        process.send_signal(signal.SIGINT)
        run = json.load(process.stdout)
    assert (process.returncode, run["run_id"], run["status"]) == (1, waiting["run_id"], "canceled")


def test_validate_and_convert(home, file_of, tmp_path):
    foreign = file_of({"main": [{"log": "hi", "retries": 1}]}, "task.yaml")
    converted = blockwright(home, "convert", foreign)
    assert ("block_type: log" in converted.stdout, "retries" in converted.stderr) == (True, True)
    (tmp_path / "native.yaml").write_text(converted.stdout)
    assert blockwright(home, "validate", tmp_path / "native.yaml", foreign).returncode == 0
    checked = blockwright(home, "validate", foreign, tmp_path / "missing.yaml")
    assert (checked.returncode, "missing.yaml: cannot be read" in checked.stdout) == (2, True)


def test_a_bad_credential_is_refused_without_repeating_it(home):
    done = blockwright(
        home, "credential", "set", "a", stdin='{"password": "hunter22", "totp": "not a seed!"}'
    )
    assert (done.returncode, "setup key" in done.stderr, "hunter22" in done.stderr) == (
        2,
        True,
        False,
    )


def test_a_port_that_is_taken_is_named(server):
    done = blockwright(server.home, "serve", "--port", server.port)
    assert (done.returncode, "--port" in done.stderr) == (2, True)


def test_text_that_the_terminal_cannot_show_is_escaped(home, file_of):
    flow = file_of([{"block_type": "evaluate", "label": "who", "value": "Zoë"}])
    done = blockwright(home, "run", flow, PYTHONIOENCODING="ascii")
    assert (done.returncode, done.stderr) == (0, "")
    assert "Zo\\xeb" in done.stdout
