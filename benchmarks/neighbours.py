"""How long a one-block run takes beside each kind of heavy run."""

import time
from typing import Any

from benchmarks.measuring import Api, chain, loop, print_heading, print_row, seconds, serving
from tests.support.web import Web

LOOKS = 10


def loads(web: Web) -> dict[str, tuple[list[dict[str, Any]], int]]:
    """Each is a workflow, and how many runs of it to start."""
    web.routes["/slow"] = lambda _: time.sleep(10) or "At last"
    markdown = {"block_type": "evaluate", "label": "it", "value": "$ markdown_to_html('# Hi')"}
    rows = "$ [{'k': 'same', 'n': n} for n in range(50000)]"
    match = {"block_type": "match_rows", "label": "it", "items": rows, "against": rows}
    growing = {"rows": "$ state.get('rows', []) + ['x' * 96]"}
    return {
        "40 browser runs of 10 s": (
            [{"block_type": "goto_url", "label": "it", "url": f"{web.url}/slow"}],
            40,
        ),
        "`markdown_to_html` in a 20-wide loop": ([loop(400, markdown)[0] | {"parallelism": 20}], 1),
        "`match_rows` over 50,000 rows of one key": (
            loop(5, match | {"on": "k", "compare": "n"}),
            1,
        ),
        "A row added to `state` in each of 2,000 items": (
            loop(2000, {"block_type": "set", "label": "it", "values": growing}),
            1,
        ),
    }


def main() -> None:
    print_heading("A one-block run beside", "Median, ms", "Longest of 10, ms")
    with Web() as web:
        for name, (blocks, count) in loads(web).items():
            with serving() as server:
                api, light = Api(server), server.publish(chain(1))
                heavy = server.publish(blocks)
                started = [api.start(heavy) for _ in range(count)]
                took = []
                for _ in range(LOOKS):
                    time.sleep(0.3)
                    took.append(1000 * seconds(lambda api=api, light=light: api.run(light)))
                assert not api.call(f"/runs/{started[-1]}")["finished_at"], "It ended too soon."
                for run_id in started:
                    api.call(f"/runs/{run_id}/cancel", {})
                print_row(name, sorted(took)[LOOKS // 2], max(took))


if __name__ == "__main__":
    main()
