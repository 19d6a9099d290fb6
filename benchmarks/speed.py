"""Blockwright through its API, beside DBOS on the same kind of database."""

import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median

from benchmarks.measuring import (
    Api,
    chain,
    loop,
    megabytes,
    print_heading,
    print_row,
    seconds,
    serving,
)
from tests.support.daemon import TOOLS
from tests.support.services import Postgres, Redis
from tests.support.web import Web

CLIENTS = 8
Work = Callable[[], object]


def beside_dbos(title: str, peer_database: str, web: Web, **variables: str) -> None:
    command = [
        TOOLS / "dbos/bin/python",
        "benchmarks/dbos_peer.py",
        peer_database,
        f"{web.url}/get",
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with serving(**variables) as server, subprocess.Popen(command, **pipes) as peer:
        assert peer.stdout.readline() == "ready\n"
        api = Api(server)

        def theirs(work: str) -> None:
            print(work, file=peer.stdin)
            assert peer.stdout.readline() == "done\n"

        def compare(name: str, ours: Work, work: str, rounds: int, unit: float) -> None:
            """The two take turns, so that a busy moment hits both. The first turn warms up."""
            turns = [(seconds(ours), seconds(partial(theirs, work))) for _ in range(rounds + 1)]
            own, other = map(median, zip(*turns[1:], strict=True))
            print_row(name, own * unit, other * unit, other / own)

        def running(blocks: list[dict[str, object]]) -> Work:
            return partial(api.run, server.publish(blocks))

        def burst(workflow: str) -> None:
            with ThreadPoolExecutor(CLIENTS) as clients:
                started = list(clients.map(api.start, [workflow] * 200))
                assert list(clients.map(api.result, started)) == [3] * 200

        get = {"block_type": "http_request", "url": f"{web.url}/get"}
        gets = [get | {"label": f"get_{n}"} for n in range(100)]
        three = partial(burst, server.publish(chain(3)))
        print_heading(title, "Blockwright", "DBOS", "Times as fast")
        compare("100 trivial blocks in a row, ms each", running(chain(100)), "chain 100", 9, 10)
        compare("Loop of 10,000 trivial items, s", running(loop(10_000)), "loop 10000", 1, 1)
        compare("100 GETs in a row, ms each", running(gets), "gets 100", 9, 10)
        compare("Start to finish of a one-block run, ms", running(chain(1)), "chain 1", 99, 1000)
        compare("200 three-block runs at once, s", three, "burst 200", 3, 1)


def at_rest() -> None:
    figures = []
    for _ in range(3):
        start = time.perf_counter()
        with serving() as server:
            started = time.perf_counter() - start
            time.sleep(3)
            figures.append((started, megabytes(server)))
    print_heading("First start on an empty data folder, s", "Idle memory, MB")
    print_row(*map(median, zip(*figures, strict=True)))


def main() -> None:
    at_rest()
    with Web() as web, tempfile.TemporaryDirectory() as folder:
        web.routes["/get"] = {"ok": True}
        beside_dbos("SQLite", f"sqlite:///{folder}/dbos.sqlite", web)
        with Postgres() as postgres, Redis() as redis:
            theirs = postgres.url.removesuffix("postgres") + "dbos"
            beside_dbos("PostgreSQL", theirs, web, DATABASE_URL=postgres.url, REDIS_URL=redis.url)


if __name__ == "__main__":
    main()
