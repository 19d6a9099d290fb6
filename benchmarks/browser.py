"""The browser jobs that users wait for, beside a Playwright script with as many screenshots."""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from playwright.sync_api import Page, sync_playwright

from benchmarks.measuring import Api, loop, print_heading, print_row, seconds, serving
from blocks.services.browser.executable import find_chromium
from tests.support.web import Reply, Web

COUNT = 20
TURNS = int(os.environ.get("TURNS", 5))
FIELDS = ("Name", "Street", "Town", "Amount")
REACTS = """<p id=note></p><script>
oninput = (it) => setTimeout(() => note.textContent = `${it.target.name} looks fine`)
</script>"""
Script = Callable[[Page, Path], None]


def keying(web: Web, page_script: str = "") -> tuple[list[dict[str, Any]], Script]:
    inputs = "".join(f"<p><label>{name} <input name={name}></label>" for name in FIELDS)
    page = f"<form method=post action=/save>{inputs}<p><button>Save</button></form>"
    web.routes["/form"] = page + page_script
    web.routes["/save"] = "<h1>Thank you</h1>"
    fills = [{"do": "fill", "target": it, "value": f"{it} {{{{ current_item }}}}"} for it in FIELDS]
    actions = [*fills, {"do": "click", "target": "Save"}]
    form = {
        "block_type": "navigation",
        "label": "key",
        "url": f"{web.url}/form",
        "actions": actions,
    }

    def script(page: Page, folder: Path) -> None:
        for n in range(COUNT):
            page.goto(f"{web.url}/form")
            for name in FIELDS:
                page.get_by_label(name).fill(f"{name} {n}")
            page.get_by_role("button", name="Save").click()
            page.get_by_text("Thank you").wait_for()
            page.screenshot(path=folder / f"{n}.jpg")

    return loop(COUNT, form), script


def fetching(web: Web) -> tuple[list[dict[str, Any]], Script]:
    rows = "".join(f"<tr><td>INV-{n}<td>Open<td><a href=/{n}.pdf>PDF</a>" for n in range(30))
    web.routes["/files"] = f"<h1>Invoices</h1><table><tr><th>Number<th>State<th>File{rows}</table>"
    headers = {"Content-Type": "application/pdf", "Content-Disposition": "attachment"}
    web.routes |= {f"/{n}.pdf": Reply(b"%PDF-1.4 " * 2000, headers=headers) for n in range(COUNT)}
    link = {"name": "PDF", "row": "INV-{{ current_item }}"}
    get = {"block_type": "file_download", "label": "get", "actions": [{"target": link}]}
    start = {"block_type": "goto_url", "label": "open", "url": f"{web.url}/files"}

    def script(page: Page, folder: Path) -> None:
        page.goto(f"{web.url}/files")
        page.screenshot(path=folder / "start.jpg")
        for n in range(COUNT):
            row = page.get_by_role("row").filter(has=page.get_by_text(f"INV-{n}", exact=True))
            with page.expect_download() as download:
                row.get_by_role("link").click()
            download.value.save_as(folder / f"{n}.pdf")
            page.screenshot(path=folder / f"{n}.jpg")

    return [start, *loop(COUNT, get)], script


def opening(web: Web) -> tuple[list[dict[str, Any]], Script]:
    rows = "".join(f"<tr><td>INV-{n}<td>Open<td><a href=/>PDF</a>" for n in range(30))
    web.routes["/page"] = f"<h1>Invoices</h1><table>{rows}</table>"
    visit = {"block_type": "goto_url", "url": f"{web.url}/page"}

    def script(page: Page, folder: Path) -> None:
        for n in range(COUNT):
            page.goto(visit["url"])
            page.screenshot(path=folder / f"{n}.jpg")

    return [visit | {"label": f"visit_{n}"} for n in range(COUNT)], script


JOBS: dict[str, Callable[[Web], tuple[list[dict[str, Any]], Script]]] = {
    "Key a row into a form of four fields": keying,
    "The same, where a script reacts to each value": partial(keying, page_script=REACTS),
    "Fetch a file from a table": fetching,
    "Open a page": opening,
}


def main() -> None:
    print_heading("Each of 20, ms", "Blockwright", "Plain Playwright", "Times as long")
    with Web() as web, serving() as server, sync_playwright() as playwright:
        chosen = os.environ.get("BLOCKWRIGHT_BROWSER", "")
        path = find_chromium(chosen, playwright.chromium.executable_path)
        browser, api = playwright.chromium.launch(executable_path=path), Api(server)

        def plain(script: Script) -> None:
            with (
                tempfile.TemporaryDirectory() as folder,
                browser.new_context(viewport={"width": 1280, "height": 800}) as context,
            ):
                script(context.new_page(), Path(folder))

        for name, job in JOBS.items():
            blocks, script = job(web)
            ours, theirs = partial(api.run, server.publish(blocks)), partial(plain, script)
            turns = [(seconds(ours), seconds(theirs)) for _ in range(TURNS + 1)]
            own, other = (median(its) * 1000 / COUNT for its in zip(*turns[1:], strict=True))
            print_row(name, own, other, own / other)


if __name__ == "__main__":
    main()
