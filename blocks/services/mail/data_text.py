"""Data as a person reads it in an email: names with values, and tables."""

from html import escape
from typing import Any

from blocks.language.values import to_text
from blocks.services.files import is_file

MOST_ROWS = 30
MOST_IN_A_LINE = 600
CELL = 'style="border:1px solid #d0d5dd;padding:4px 8px;text-align:left"'


def in_words(value: Any) -> str:
    """On one line where it is a list or an object, and never as JSON."""
    if is_file(value):
        return str(value["filename"])
    if isinstance(value, dict):
        return ", ".join(f"{key}: {in_words(inner)}" for key, inner in value.items())
    if isinstance(value, list):
        return "; ".join(map(in_words, value))
    return to_text(value)


def has_table(data: Any) -> bool:
    return any(_is_table(value) for _, value in _entries(data))


def as_text(data: Any) -> str:
    lines, entries = [], _entries(data)
    for name, value in entries[:MOST_ROWS]:
        if _is_table(value):
            lines += [f"{name}:"] if name else []
            lines += [f"  {n}. {_cut(row)}" for n, row in enumerate(value[:MOST_ROWS], 1)]
            lines += _more(value)
        else:
            lines.append(f"{name}: {_cut(value)}" if name else _cut(value))
    return "\n".join(lines + _more(entries))


def as_html(data: Any) -> str:
    parts, entries = [], _entries(data)
    for name, value in entries[:MOST_ROWS]:
        label = f"<b>{escape(name)}:</b> " if name else ""
        if _is_table(value):
            parts += [f"<p>{label}</p>", _table(value[:MOST_ROWS]), *_more(value)]
        else:
            parts.append(f"<p>{label}{escape(_cut(value))}</p>")
    return "\n".join(parts + _more(entries))


def _table(rows: list[dict[str, Any]]) -> str:
    columns = list(dict.fromkeys(key for row in rows for key in row))
    lines = ["".join(f"<th {CELL}>{escape(column)}</th>" for column in columns)]
    for row in rows:
        lines.append("".join(f"<td {CELL}>{escape(_cut(row.get(it)))}</td>" for it in columns))
    body = "\n".join(f"<tr>{line}</tr>" for line in lines)
    return f'<table style="border-collapse:collapse">{body}</table>'


def _entries(data: Any) -> list[tuple[str, Any]]:
    if isinstance(data, dict) and not is_file(data):
        return list(data.items())
    return [] if data is None else [("", data)]


def _is_table(value: Any) -> bool:
    is_list = isinstance(value, list) and bool(value)
    return is_list and all(isinstance(row, dict) and not is_file(row) for row in value)


def _cut(value: Any) -> str:
    text = in_words(value)
    return text if len(text) <= MOST_IN_A_LINE else f"{text[:MOST_IN_A_LINE]}… (see the link)"


def _more(items: list[Any]) -> list[str]:
    left = len(items) - MOST_ROWS
    return [f"And {left:,} more, which the link shows."] if left > 0 else []
