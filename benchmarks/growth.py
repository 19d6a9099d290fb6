"""Whether time and memory grow faster than the work, and how the lists cope with many runs."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import httpx
import psutil

from benchmarks.measuring import (
    Api,
    chain,
    loop,
    megabytes,
    print_heading,
    print_row,
    processes,
    seconds,
    serving,
)
from tests.support.pages import signed_in_client
from tests.support.server import Server, environment
from tests.support.web import Web

Work = Callable[[Api, int], Callable[[], object]]


def items(api: Api, count: int) -> Callable[[], object]:
    return partial(api.run, api.server.publish(loop(count)))


def blocks(api: Api, count: int) -> Callable[[], object]:
    body = {"json_definition": {"title": "Long", "blocks": chain(count)}}
    return lambda: api.run(api.call("/workflows", body)["workflow_id"])


def rows(api: Api, count: int) -> Callable[[], object]:
    lines = "".join(f"INV-{n};Müller;2026-01-31;1.234,50;Open\n" for n in range(count))
    content = f"Number;Supplier;Due;Total;Status\n{lines}".encode()
    sheet = api.server.api.post("/upload_file", files={"file": ("rows.csv", content)}).json()
    read = {"block_type": "file_url_parser", "label": "rows", "file_url": "{{ sheet }}"}
    workflow = api.server.publish([read], parameters=[{"key": "sheet", "type": "file"}])
    return partial(api.run, workflow, sheet=sheet)


def pauses(api: Api, count: int) -> Callable[[], object]:
    workflow = api.server.publish(loop(count, {"block_type": "wait_for_input", "label": "ask"}))

    def answer_all() -> None:
        run_id = api.start(workflow)
        while waiting := api.wait(run_id)["waiting_for"]:
            api.call(f"/runs/{run_id}/requests/{waiting[0]['request_id']}", {"data": 1})

    return answer_all


def tenfold(name: str, work: Work, size: int) -> None:
    figures = []
    for count in (size, size * 10):
        with serving() as server:
            api = Api(server)
            work(api, 10)()
            before = megabytes(server)
            figures.append((seconds(work(api, count)), megabytes(server) - before))
    (small, small_memory), (large, large_memory) = figures
    memory = f"{small_memory:.0f}, {large_memory:.0f}"
    print_row(name, f"{size:,}, {size * 10:,}", f"{small:.2f}, {large:.2f}", large / small, memory)


def milliseconds(client: httpx.Client, path: str) -> float:
    return seconds(lambda: client.get(path).raise_for_status(), 7) * 1000


def stored_runs() -> None:
    with serving() as server:
        client, api = signed_in_client(server), Api(server)
        client.headers["x-api-key"] = server.key
        workflows = [server.publish(chain(3), title=f"Flow {n}") for n in range(20)]
        long_run = api.start(server.publish(loop(10_000)))
        api.wait(long_run)
        paths = {
            "Workflows": "/",
            "Runs": "/runs/",
            "Runs of a workflow, with its trend": f"/runs/?workflow={workflows[0]}",
            "Runs by status and trigger": "/runs/?status=failed&trigger=schedule",
            "Runs by a text that none has": "/runs/?q=nowhere",
            "Files": "/files/",
            "Files of a workflow": f"/files/?workflow={workflows[0]}",
            "Files by a name that none has": "/files/?q=nowhere",
            "Inbox": "/inbox/",
            "`GET /v1/runs`": f"/v1/runs?workflow_id={workflows[0]}&status=failed",
            "The page of a run with 10,000 items": f"/runs/{long_run}/",
        }
        figures: list[list[Any]] = [list(paths)]
        for count in (10_000, 90_000):
            command = [sys.executable, "benchmarks/fill_history.py", str(count), *workflows]
            subprocess.run(command, env=environment(server.home), check=True)
            figures.append([milliseconds(client, path) for path in paths.values()])
    print_heading("List, ms", "10,000 runs", "100,000 runs")
    for row in zip(*figures, strict=True):
        print_row(*row)


def waiting_runs() -> None:
    print_heading("Waiting runs", "Threads", "Memory, MB")
    with serving() as server:
        api, workflow = Api(server), server.publish("- {block_type: wait_for_input, label: ask}")
        for total, more in ((100, 100), (1000, 900)):
            for _ in range(more):
                api.wait(api.start(workflow))
            print_row(
                f"{total:,}", psutil.Process(server.process.pid).num_threads(), megabytes(server)
            )


def browser_runs() -> None:
    print_heading("Browser runs in a row", "Processes", "Memory, MB")
    with serving() as server, Web() as web:
        web.routes["/"] = "<h1>Invoices</h1>"
        api = Api(server)
        workflow = server.publish([{"block_type": "goto_url", "label": "open", "url": web.url}])
        for number in range(1, 501):
            api.run(workflow)
            if number in (50, 100, 300, 500):
                time.sleep(2)  # For the last run's pages to close.
                print_row(number, len(processes(server)), megabytes(server))


def large_runs() -> None:
    print_heading("12 runs of 100,000 rows", "Reply, MB", "Server's peak memory, MB")
    with tempfile.TemporaryDirectory() as home:
        with Server(Path(home)) as server:
            read = rows(Api(server), 100_000)
            for _ in range(12):
                read()
        with Server(Path(home)) as server:  # A new process, whose peak is the list's alone.
            size = len(server.api.get("/runs", timeout=300).content)
            status = Path(f"/proc/{server.process.pid}/status").read_text()
            peak = int(status.partition("VmHWM:")[2].split()[0])
            print_row("`GET /v1/runs`", size / 1e6, peak / 1000)


def main() -> None:
    print_heading("Work", "Sizes", "Seconds", "Times as long", "Memory added, MB")
    tenfold("Loop items", items, 10_000)
    tenfold("Blocks in a file, published and run", blocks, 300)
    tenfold("Rows in a sheet", rows, 10_000)
    tenfold("Pauses in a loop", pauses, 100)
    stored_runs()
    large_runs()
    waiting_runs()
    browser_runs()


if __name__ == "__main__":
    main()
