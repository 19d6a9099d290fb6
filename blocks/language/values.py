"""Values as JSON and as text, and the numbers and dates that people write."""

import json
import re
from collections.abc import ItemsView, KeysView, Mapping, ValuesView
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from jinja2 import StrictUndefined, Undefined
from pydantic import BaseModel

from blocks.language import shown
from blocks.language.conventions import DECIMAL
from blocks.language.numbers import as_data


def dumps(value: Any, *, ascii_only: bool = True, as_shown: bool = False) -> str:
    """JSON text: dates as ISO text, decimals as text, key order kept."""
    write = shown.dumps if as_shown else json.dumps
    try:
        return write(value, default=_plain, allow_nan=False, ensure_ascii=ascii_only)
    except ValueError as error:
        raise ValueError("The result holds infinity, a non-number or itself.") from error


def to_json(value: Any, *, as_shown: bool = False) -> Any:
    """`value` as plain JSON data. With `as_shown`, as it would come back from the journal."""
    if value is None or type(value) in (str, bool, int):
        return value
    return shown.loads(dumps(value, as_shown=True)) if as_shown else json.loads(dumps(value))


def to_text(value: Any) -> str:
    """How a value prints in a template: lists and objects as JSON, null as nothing."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, shown.Shown):
        return value.text
    if isinstance(value, bool | list | tuple | dict):
        return dumps(value, ascii_only=False)
    return str(value) if isinstance(value, int | float) else to_text(_plain(value))


def _plain(value: Any) -> Any:
    if isinstance(value, StrictUndefined):
        value._fail_with_undefined_error()
    if isinstance(value, Undefined):
        return None
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Decimal):
        if abs(value.adjusted()) >= 1000:
            return str(value)
        # Where the comma marks decimals, the next block would take the text 1.500 for 1500.
        return as_data(value) if DECIMAL.get() == "," else f"{value:f}"
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=lambda item: (type(item).__name__, item))
    if isinstance(value, range | KeysView | ValuesView | ItemsView):
        return list(value)
    raise TypeError(f"The result is {kind_of(value)}, which cannot be kept as data.")


def kind_of(value: Any) -> str:
    """What to call a value in a message."""
    kinds: list[tuple[Any, str]] = [
        (type(None), "empty"),
        (bool, "true or false"),
        (str, "text"),
        (int | float | Decimal, "a number"),
        (list | tuple, "a list"),
        (Mapping, "an object"),
        (date, "a date"),
    ]
    fallback = "a function" if callable(value) else f"a {type(value).__name__.strip('_').lower()}"
    return next((name for kind, name in kinds if isinstance(value, kind)), fallback)


def to_moment(value: Any, zone: Any = UTC) -> datetime:
    """A date, or a date and time, as an instant. One with no offset is in `zone`."""
    try:
        moment = datetime.fromisoformat(re.sub(r"\s+", " ", to_text(value)).strip())
    except ValueError:
        raise ValueError(f'"{value}" is not a time like 2026-01-31 09:00.') from None
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)
