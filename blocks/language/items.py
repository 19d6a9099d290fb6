"""Tells a loop's items apart."""

from typing import Any

from blocks.language.evaluation import compile_text, is_dynamic
from blocks.language.scope import LOOP_NAMES
from blocks.language.values import to_text

ROWS_LOOKED_AT = 500
MOST_FIELDS = 3
SAY_NOTHING = ("", "true", "false")


def depends_on_item(text: str) -> bool:
    """Raises `ExpressionError` if the text cannot be read."""
    code = compile_text(text) if is_dynamic(text) else None
    return bool(code and {*LOOP_NAMES, "_"} & set(code.names))


def naming_fields(items: list[Any]) -> list[str]:
    """The first field that is another in every row, or else the few that together come nearest."""
    rows = [item for item in items[:ROWS_LOOKED_AT] if isinstance(item, dict)]
    columns = {key: [_text(row.get(key)) for row in rows] for key in (rows[0] if rows else {})}
    telling = [key for key, texts in columns.items() if any(texts)]
    for key in telling:
        if all(columns[key]) and len(set(columns[key])) == len(rows):
            # It may be an amount, which happens to differ, after a name that comes twice.
            earlier = [it for it in telling[: telling.index(key)] if len(set(columns[it])) > 1]
            return [*earlier[:1], key]
    chosen: list[str] = []

    def distinct(keys: list[str]) -> int:
        return len(set(zip(*(columns[key] for key in keys), strict=True)))

    for key in telling:
        if len(chosen) < MOST_FIELDS and distinct([*chosen, key]) > max(distinct(chosen), 1):
            chosen.append(key)
    return chosen or telling[:1]


def item_title(item: Any, fields: list[str], index: int) -> str:
    """What the run page calls an item."""
    parts = [item.get(key) for key in fields] if isinstance(item, dict) else [item]
    if isinstance(item, dict) and "artifact_id" in item:
        parts = [item.get("filename")]
    return " · ".join(filter(None, map(_text, parts)))[:80] or f"Item {index + 1}"


def _text(value: Any) -> str:
    text = "" if isinstance(value, dict | list) else to_text(value).strip()
    return "" if text.lower() in SAY_NOTHING else text
