"""What a dot or brackets can reach on a value: mapping keys, and a list of harmless members."""

import time
from collections.abc import Callable, Mapping
from datetime import date, datetime, timedelta
from datetime import time as time_of_day
from decimal import Decimal
from functools import partial
from typing import Any
from urllib.parse import ParseResult, SplitResult

from jinja2.runtime import LoopContext

from blocks.errors import did_you_mean, not_in_workspace
from blocks.language.expressions.calls import Function, Module
from blocks.language.expressions.limits import check_text, current
from blocks.language.expressions.sentences import Span
from blocks.language.scope import MISSING
from blocks.language.shown import ShownFloat, ShownInt
from blocks.language.values import kind_of

MUTATING = frozenset(
    """append extend insert remove pop clear sort reverse update setdefault popitem add
    discard""".split()
)
TEXT_METHODS = """capitalize casefold center count endswith expandtabs find index isalnum isalpha
    isascii isdecimal isdigit isidentifier islower isnumeric isprintable isspace istitle isupper
    join ljust lower lstrip partition removeprefix removesuffix replace rfind rindex rjust
    rpartition rsplit rstrip split splitlines startswith strip swapcase title upper zfill"""
DATE = "year month day isoformat strftime weekday isoweekday isocalendar replace toordinal"
TIME = "hour minute second microsecond isoformat strftime replace"
ADDRESS = "scheme netloc path query fragment hostname port username password geturl"
ALLOWED: dict[type, frozenset[str]] = {
    kind: frozenset(names.split())
    for kind, names in {
        str: TEXT_METHODS,
        list: "index count copy append extend insert remove pop clear sort reverse",
        tuple: "index count",
        dict: "get keys values items copy update setdefault pop popitem clear",
        set: "union intersection difference symmetric_difference issubset issuperset isdisjoint "
        "copy add discard remove update",
        int: "bit_length",
        float: "is_integer",
        Decimal: "quantize normalize",
        date: DATE,
        datetime: f"{DATE} {TIME} date time timestamp astimezone utcoffset tzinfo",
        time_of_day: TIME,
        timedelta: "days seconds microseconds total_seconds",
        time.struct_time: "tm_year tm_mon tm_mday tm_hour tm_min tm_sec tm_wday tm_yday",
        ParseResult: f"{ADDRESS} params",
        SplitResult: ADDRESS,
        Span: "text label_ sents ents",
        LoopContext: "index index0 revindex revindex0 first last length previtem nextitem cycle",
    }.items()
}
PLAIN_KINDS: dict[type, type] = {ShownFloat: float, ShownInt: int}
OF_THE_WORKSPACE = {'"secrets"': "credential", '"run.variables"': "variable"}
LIGHT_METHODS = frozenset({"keys", "values", "items", "copy", "append"})


def member(value: Any, name: str, *, calling: bool = False) -> Any:
    """`value.name`, or MISSING. A key beats a method, unless the method is being called."""
    if isinstance(value, Module):
        return value.members.get(name, MISSING)
    if isinstance(value, Mapping) and not (calling and name in ALLOWED[dict]):
        found = value.get(name, MISSING)
        return value.get(name.replace("_", " "), MISSING) if found is MISSING else found
    kind = str if isinstance(value, str) else PLAIN_KINDS.get(type(value), type(value))
    if name not in ALLOWED.get(kind, ()):
        return MISSING
    found = getattr(value, name)
    if not callable(found):
        return found
    # Only a direct call tells the evaluation to work on copies.
    if name in MUTATING and not calling:
        return MISSING
    return Function(name, call=partial(call_method, name, value), light=name in LIGHT_METHODS)


def item(value: Any, key: Any) -> Any:
    """`value[key]`, or MISSING."""
    if isinstance(key, tuple):
        current.get().weigh(key)
    if not isinstance(value, Mapping | str | list | tuple | range):
        return MISSING
    try:
        found = value[key]  # type: ignore[index,unused-ignore]
    except (LookupError, TypeError):
        # Keys that were numbers are text once they have been through JSON.
        is_numbered = isinstance(value, Mapping) and isinstance(key, int)
        return value.get(str(key), MISSING) if is_numbered else MISSING  # type: ignore[union-attr]
    return current.get().made(found) if isinstance(key, slice) else found


def describe_missing(value: Any, key: Any, owner: str = "It") -> str:
    """Why `value` has no `key`, and what might have been meant."""
    if isinstance(value, Mapping | Module):
        keys = list(value.members if isinstance(value, Module) else value)[:500]
        if owner in OF_THE_WORKSPACE:
            return not_in_workspace(OF_THE_WORKSPACE[owner], key, keys)
        listed = f"It has: {', '.join(map(str, keys[:12]))}." if keys else "It has none."
        return f'{owner} has no field "{key}". {did_you_mean(key, keys) or listed}'
    if isinstance(value, list | tuple | str) and isinstance(key, int):
        return f"{owner} has no item {key}: its length is {len(value)}, and the first is 0."
    hint = did_you_mean(key, ALLOWED.get(type(value), ()))
    return f'{owner} is {kind_of(value)}, which has no "{key}". {hint}'.strip()


def call_method(name: str, value: Any, /, *args: Any, **kwargs: Any) -> Any:
    evaluation = current.get()
    if isinstance(value, str) and name in TEXT_SIZES:
        check_text(TEXT_SIZES[name](value, *args, **kwargs))
    elif name in ("strftime", "quantize"):
        check_text(256 * len(str(args)))
    elif name in ("sort", "index", "count", "remove"):
        evaluation.weigh(value)
    result = getattr(value, name)(*args, **kwargs)
    if name in MUTATING:
        evaluation.forget_weights()
        evaluation.allocate(8 * len(args[0]) if name == "extend" else 0)
    return result


def _width(_text: str, width: int, *_fill: str) -> int:
    return width


def _strip_work(text: str, characters: str | None = None) -> int:
    """Stripping compares each character with each one to strip."""
    return len(text) * len(characters or "") // 1000


TEXT_SIZES: dict[str, Callable[..., int]] = {
    **dict.fromkeys(("center", "ljust", "rjust", "zfill"), _width),
    **dict.fromkeys(("strip", "lstrip", "rstrip"), _strip_work),
    "expandtabs": lambda text, tabsize=8: text.count("\t") * tabsize,
    "join": lambda text, pieces: len(text) * len(pieces),
    "replace": lambda text, old, new, count=-1: (
        len(new) * (text.count(old) if count < 0 else count)
    ),
}
