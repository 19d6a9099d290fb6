"""How a block's input or output is shown: tables as tables, files as links."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

from django.urls import reverse

from blocks.language.values import to_text
from blocks.services.files import unlisted

MOST_COLUMNS = 40
MOST_TEXT = 50_000
MOST_IN_A_CELL = 500
BROWSER_WORDS = {
    "page_url": "The page that it ended on",
    "extracted_information": "What it read",
    "downloaded_files": "Files",
    "summary": "Summary",
    "failure_reason": "Why it failed",
    "errors": "Error codes",
}


@dataclass
class Shown:
    kind: Literal["nothing", "text", "file", "table", "fields", "list"]
    text: str = ""
    url: str = ""
    columns: list[str] = field(default_factory=list)
    rows: "list[list[Shown]]" = field(default_factory=list)
    parts: "list[tuple[str, Shown]]" = field(default_factory=list)
    total: int = 0


def is_file(value: Any) -> bool:
    return isinstance(value, dict) and {"artifact_id", "filename", "checksum"} <= value.keys()


def is_table(value: Any) -> bool:
    is_list = isinstance(value, list) and bool(value)
    return is_list and all(isinstance(row, dict) and not is_file(row) for row in value)


def is_browsers(output: Any) -> bool:
    """Whether it is what a browser block records."""
    return isinstance(output, dict) and {"task_id", "page_url"} <= output.keys()


def in_words(output: Any) -> Any:
    """A browser block's record, without the parts that only programs use."""
    if not is_browsers(output):
        return output
    return {words: output[key] for key, words in BROWSER_WORDS.items() if output.get(key)}


def show(value: Any, most_rows: int = 10, depth: int = 0) -> Shown:
    if value is None or value in ([], {}):
        return Shown("nothing")
    if is_file(value):
        # A page or a service can put anything in `url`, so the link is made from the id.
        parts = (str(value[name]).replace("/", "_") or "_" for name in ("artifact_id", "filename"))
        return Shown("file", str(value["filename"]), reverse("artifact", args=tuple(parts)))
    if depth < 3 and is_table(value):
        first = value[:most_rows]
        columns = list(dict.fromkeys(key for row in first for key in row))[:MOST_COLUMNS]
        rows = [[_cell(row.get(column)) for column in columns] for row in first]
        return Shown("table", columns=columns, rows=rows, total=len(value))
    if depth < 3 and isinstance(value, dict):
        fields = [(key, show(it, most_rows, depth + 1)) for key, it in list(value.items())[:200]]
        return Shown("fields", parts=fields, total=len(value))
    if depth < 3 and isinstance(value, list):
        items = [("", show(item, 10, depth + 1)) for item in value[:most_rows]]
        return Shown("list", parts=items, total=len(value))
    is_nested = isinstance(value, list | dict)
    text = json.dumps(value, indent=2, ensure_ascii=False) if is_nested else to_text(value)
    return Shown("text", _cut(text, MOST_TEXT))


def _cell(value: Any) -> Shown:
    value = unlisted(value)
    if is_file(value):
        return show(value)
    text = readable(value) if isinstance(value, list | dict) else to_text(value)
    return Shown("text", _cut(text, MOST_IN_A_CELL))


def readable(value: Any) -> str:
    """In one cell: `net, tax` for a list, and `item: Ink, amount: 5; item: Pen…` for records."""
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if is_file(value):
        return str(value["filename"])
    if isinstance(value, dict):
        filled = ((name, it) for name, it in value.items() if it not in (None, "", [], {}))
        return ", ".join(f"{name}: {_bracketed(it)}" for name, it in filled)
    if isinstance(value, list):
        parts = list(map(readable, value))
        has_commas = is_table(value) or any("," in part for part in parts)
        return ("; " if has_commas else ", ").join(parts)
    return to_text(value)


def _bracketed(value: Any) -> str:
    has_parts = isinstance(value, list | dict) and not is_file(value)
    return f"({readable(value)})" if has_parts else readable(value)


def _cut(text: str, length: int) -> str:
    text = text if len(text) <= length else f"{text[:length]}…"
    return text.encode(errors="replace").decode()
