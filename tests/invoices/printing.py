"""Prints the layouts of the .txt files, and scores the reader on them.

A layout starts with `=== name | number | date | total`. A bar parts its cells, an empty line
starts a new table, `>` sets a cell to the right, and `#` makes it large. A model wrote them all.
Run this module for the scores.
"""

import html
import io
import random
from collections import Counter
from itertools import chain
from pathlib import Path

import pypdfium2
from PIL import ImageFilter
from playwright.sync_api import sync_playwright

from blocks.services.browser.executable import find_chromium
from blocks.services.documents.base import Options
from blocks.services.documents.invoices.reading import read

FIELDS = ("number", "date", "total")
FONTS = ("Liberation Sans", "Liberation Serif", "DejaVu Sans", "Liberation Mono")


def layouts(file):
    for text in file.read_text().split("=== ")[1:]:
        head, _, body = text.partition("\n")
        name, *truth = head.split(" | ")
        yield name, dict(zip(FIELDS, truth, strict=True)), body


def cell_of(text):
    style = "text-align: right;" if text.startswith(">") else ""
    style += "font-size: 1.8em; font-weight: bold" if text.lstrip(">").startswith("# ") else ""
    lines = html.escape(text.lstrip(">").removeprefix("# ")).replace("\\n", "<br>")
    return f'<td style="{style}">{lines}'


def page_of(name, body):
    chance = random.Random(name)
    style = f"""body {{font: {chance.choice((8, 9, 10))}pt "{chance.choice(FONTS)}"; margin: 15mm}}
      table {{width: 100%; font: inherit; margin-bottom: {chance.choice((1, 2))}em}}
      td {{padding: {chance.choice((1, 3, 5))}px 8px; vertical-align: top}}"""
    tables = []
    for part in body.strip().split("\n\n"):
        rows = ([cell_of(cell.strip()) for cell in line.split("|")] for line in part.split("\n"))
        table = "<table>" + "".join("<tr>" + "".join(row) for row in rows) + "</table>"
        tables.append('<p style="break-after: page"></p>' if part == "---" else table)
    return f"<style>{style}</style>{''.join(tables)}"


def printed(*files):
    """Each layout's name, truth and PDF."""
    with sync_playwright() as playwright:
        path = find_chromium("", playwright.chromium.executable_path)
        page = playwright.chromium.launch(executable_path=path).new_page()
        made = []
        for name, truth, body in chain.from_iterable(map(layouts, files)):
            page.set_content(page_of(name, body))
            made.append((name, truth, page.pdf(format="A4")))
        return made


def scanned(content):
    """At 200 dots an inch, a little crooked and blurred."""
    pictures = [
        page.render(scale=200 / 72, grayscale=True)
        .to_pil()
        .rotate(0.4, resample=3, fillcolor=255)
        .filter(ImageFilter.GaussianBlur(0.5))
        for page in pypdfium2.PdfDocument(content)
    ]
    scan = io.BytesIO()
    pictures[0].save(scan, "PDF", save_all=True, append_images=pictures[1:], resolution=200)
    return scan.getvalue()


def value_of(content):
    return read(content, "a.pdf", Options()).as_value()


def verdict(value, truth):
    if any(value[name] not in (None, truth[name]) for name in FIELDS):
        return "wrong"
    return "right" if all(value[name] for name in FIELDS) else "in doubt"


def score(file, as_scans):
    verdicts = Counter()
    for name, truth, content in printed(file):
        value = value_of(scanned(content) if as_scans else content)
        verdicts[found := verdict(value, truth)] += 1
        if found != "right":
            print(f"  {name}: {found}: {[value[field] for field in FIELDS]}")
    print(file.name, "as scans" if as_scans else "", dict(verdicts))


if __name__ == "__main__":
    for batch in sorted(Path(__file__).parent.glob("*.txt")):
        score(batch, as_scans=False)
        score(batch, as_scans=True)
