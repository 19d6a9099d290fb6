"""The functions, modules and constants that every expression and template has."""

import builtins
import datetime
import math
import random
import re
import statistics
import string
import time
import urllib.parse
from decimal import Decimal
from functools import partial, reduce
from typing import Any

from jinja2 import Undefined

from blocks.language import dates, numbers
from blocks.language.expressions import formats, sentences
from blocks.language.expressions.calls import Function, Module, functions, functions_of
from blocks.language.expressions.limits import check_bits, check_count, check_text, current
from blocks.language.expressions.members import ALLOWED, call_method
from blocks.language.expressions.operators import BINARY
from blocks.language.expressions.patterns import RE
from blocks.language.values import to_text


def _range(*bounds: int) -> range:
    span = range(*bounds)
    check_count((span.stop - span.start) // span.step)
    return span


def total(items: Any, start: Any = 0) -> Any:
    evaluation = current.get()
    for item in items:
        start = evaluation.made(BINARY["+"](start, item))
        evaluation.tick()
    return start


def _round(number: Any, ndigits: int | None = None) -> Any:
    check_bits(abs(ndigits or 0) * 4)
    return round(number, ndigits)


def _int(value: Any = 0, *base: int) -> int:
    if isinstance(value, Decimal):
        check_bits(value.adjusted() * 3)
    return int(value, *base)


def _strftime(pattern: str, *moment: Any) -> str:
    check_text(256 * len(pattern))
    return time.strftime(pattern, *moment)


def _strptime(text: str, pattern: str) -> datetime.datetime:
    check_text(10_000 * max(len(text), len(pattern)))
    return datetime.datetime.strptime(text, pattern)


def _as_list(value: Any) -> list[Any]:
    if value is None or (isinstance(value, Undefined) and not value):
        return []
    return list(value) if isinstance(value, list | tuple) else [value]


def _pick(value: Any, path: str) -> Any:
    """What a path like `rows.0.total` leads to, or null."""
    for key in path.split("."):
        if isinstance(value, list) and key.isdecimal() and int(key) < len(value):
            value = value[int(key)]
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value


def _safe_name(value: Any) -> str:
    """The value as one level of a path."""
    name = re.sub(r"[/\\\x00-\x1f]", "_", to_text(value))
    return "_" if name.strip() in (".", "..") else name


def _text_method(name: str, text: Any, /, *args: Any) -> Any:
    if not isinstance(text, str):
        raise TypeError(f"str.{name} takes text")
    return call_method(name, text, *args)


def _type(kind: type, methods: str = "", **more: Any) -> Function:
    return Function(kind.__name__, functions_of(kind, methods) | more, call=kind)


def _datetime() -> Module:
    """Both Python's spelling and Julep's, which has the classes under `datetime.datetime`."""
    shared = {
        "date": _type(datetime.date, "today fromisoformat fromtimestamp"),
        "time": _type(datetime.time, "fromisoformat"),
        "timedelta": _type(datetime.timedelta),
    }
    methods = "now today fromisoformat fromtimestamp combine"
    moment = _type(datetime.datetime, methods, **shared, **functions({"strptime": _strptime}))
    moment.members["datetime"] = moment
    zone = _type(datetime.timezone, utc=datetime.UTC)
    return Module("datetime", {**shared, "datetime": moment, "timezone": zone})


MATH = "sqrt exp ceil floor isinf isnan log log10 log2 pow sin cos tan asin acos atan atan2"
STATISTICS = "mean stdev geometric_mean median median_low median_high mode quantiles"
ADDRESSES = "urlparse urlsplit urlencode quote unquote parse_qs parse_qsl"
CHARACTERS = """ascii_letters ascii_lowercase ascii_uppercase digits hexdigits octdigits
    punctuation whitespace printable"""

FILTERS = functions(
    {
        "to_number": numbers.to_number,
        "format_number": numbers.format_number,
        "to_date": dates.to_date,
        "format_date": dates.format_date,
        "add_days": dates.add_days,
        "to_text": to_text,
        "safe_name": _safe_name,
        "stored_file": lambda name: current.get().scope.flow.stored_file(name),
    }
) | functions({"as_list": _as_list, "pick": _pick}, light=True)
MODULES = (
    RE,
    formats.JSON,
    formats.YAML,
    formats.CSV,
    formats.BASE64,
    _datetime(),
    Module("string", {name: getattr(string, name) for name in CHARACTERS.split()}),
    Module("math", functions_of(math, MATH) | {"pi": math.pi, "e": math.e}),
    Module("statistics", functions_of(statistics, STATISTICS, slow=True)),
    Module("urllib", {"parse": Module("parse", functions_of(urllib.parse, ADDRESSES, slow=True))}),
    Module("random", functions_of(random, "choice sample randint random", slow=True)),
    Module(
        "time",
        functions(
            {
                "time": time.time,
                "strftime": _strftime,
                "strptime": lambda text, pattern: _strptime(text, pattern).timetuple(),
            }
        ),
    ),
)
LIBRARY: dict[str, Any] = {
    "true": True,
    "false": False,
    "null": None,
    "NEWLINE": "\n",
    **{module.name: module for module in MODULES},
    **functions_of(builtins, "abs dict float max min set sorted"),
    **functions_of(builtins, "all any bool enumerate filter len list map reversed", light=True),
    **functions_of(builtins, "tuple zip", light=True),
    **functions({"range": _range, "sum": total, "reduce": reduce}, light=True),
    "str": Function(
        "str", functions({name: partial(_text_method, name) for name in ALLOWED[str]}), call=str
    ),
    **functions_of(formats, "load_json dump_json extract_json markdown_to_html html_to_markdown"),
    **functions(
        {
            "int": _int,
            "round": _round,
            "match_regex": lambda pattern, text: bool(RE.members["fullmatch"](pattern, text)),
        }
    ),
    **functions_of(sentences, "nlp chunk_doc"),
    "search_regex": RE.members["search"],
    "load_yaml": formats.LOAD_YAML,
    "dump_yaml": formats.DUMP_YAML,
    **FILTERS,
}
