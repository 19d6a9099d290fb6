"""A loop's items side by side with what each gave, and how it ended."""

from dataclasses import dataclass
from typing import Any, Literal

from blocks.errors import BlockError
from blocks.language.evaluation import compile_text, evaluate
from blocks.language.scope import Scope
from blocks.services.files import is_file


@dataclass(frozen=True)
class Ending:
    item: Any
    status: Literal["Done", "Failed", "Skipped"]
    value: Any = None
    reason: str = ""


def collected(raw: Any, scope: Scope) -> Any:
    """What comes from a block that did not run for this item is null."""
    if isinstance(raw, dict):
        return {name: collected(part, scope) for name, part in raw.items()}
    try:
        return evaluate(raw, scope)
    except BlockError:
        records = map(scope.record_of, compile_text(raw).names if isinstance(raw, str) else ())
        if any(record and not record.ran for record in records):
            return None
        raise


def rows_for(endings: list[Ending], collect: Any) -> list[dict[str, Any]]:
    """Every row has the same columns. Those of `collect` are there even if no item gave them."""
    items = [_fields(ending.item, "Item") for ending in endings]
    values = [_fields(ending.value, "Result") for ending in endings]
    own = list({name: None for fields in items for name in fields})
    given = dict.fromkeys(collect if isinstance(collect, dict) else ())
    for ending, value in zip(endings, values, strict=True):
        # An item that only passed through, as by an empty branch, adds no columns.
        if collect is not None or ending.value != ending.item:
            given |= dict.fromkeys(value)
    # It does fill them where the others gave the same kind of result.
    values = [value if value.keys() <= given.keys() else {} for value in values]
    names = _numbered([*own, *given, "Status", "Reason"])
    rows = []
    for ending, item, value in zip(endings, items, values, strict=True):
        cells = [*map(item.get, own), *map(value.get, given), ending.status, ending.reason]
        rows.append(dict(zip(names, cells, strict=True)))
    return rows


def _fields(value: Any, name: str) -> dict[str, Any]:
    if isinstance(value, dict) and not is_file(value):
        return value
    return {} if value is None else {name: value}


def _numbered(wanted: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for plain in wanted:
        name, count = plain, 1
        while name in names:
            count += 1
            name = f"{plain} ({count})"
        names[name] = None
    return list(names)
