"""JSON, YAML, CSV, base 64 and Markdown for expressions: always text in, text out."""

import base64
import csv
import io
import json
import re
import subprocess
import sys
from typing import Any

from blocks.language.expressions.calls import Function, Module, functions
from blocks.language.expressions.limits import LimitError, check_text, current
from blocks.language.values import to_json

FENCE = re.compile(r"```([A-Za-z]{0,20})(.*?)```", re.DOTALL)
MARKDOWN_SECONDS = 2
DIALECT_OPTIONS = ("delimiter", "quotechar", "doublequote", "skipinitialspace", "lineterminator")


def load_json(text: str, *otherwise: Any) -> Any:
    """A second argument is the result for text that is not JSON."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if otherwise:
            return otherwise[0]
        raise ValueError(f"The text is not valid JSON: {error}.") from None


def dump_json(value: Any, **options: Any) -> str:
    indent = options.get("indent") or 0
    spacing = (indent if isinstance(indent, int) else len(indent), options.get("separators", ""))
    if spacing[0] > 100 or len(str(spacing[1])) > 100:
        raise LimitError("An indent or separator is at most 100 characters.")
    if not indent:
        return json.dumps(value, **{"default": to_json, **options})
    length, pieces = 0, []
    for piece in json.JSONEncoder(**{"default": to_json, **options}).iterencode(value):
        pieces.append(piece)
        length += len(piece)
        check_text(length)
        current.get().tick()
    return "".join(pieces)


def extract_json(text: str) -> Any:
    """The JSON in a model's reply: a `json` fence, else the first fence, else all of it."""
    fences = FENCE.findall(text)
    tagged = [body for tag, body in fences if tag.lower() == "json"]
    source = (tagged or [body for _, body in fences] or [text])[0]
    try:
        return json.loads(source, strict=False)
    except json.JSONDecodeError as error:
        raise ValueError(f"The text holds no valid JSON: {error}.") from None


def _yaml(action: str) -> Function:
    def call(value: Any) -> Any:
        import yaml

        with current.get().watching():
            return yaml.safe_load(value) if action == "load" else yaml.safe_dump(to_json(value))

    return Function(f"{action}_yaml", call=call)


def markdown_to_html(text: str) -> str:
    # markdown2's patterns can backtrack for minutes, and only a process can be stopped in one.
    command = [sys.executable, "-I", "-X", "utf8", "-m", "markdown2"]
    try:
        return subprocess.run(
            command, input=text, capture_output=True, encoding="utf-8", timeout=MARKDOWN_SECONDS,
            check=True,
        ).stdout  # fmt: skip
    except subprocess.TimeoutExpired:
        raise LimitError("This Markdown took too long to convert.") from None
    except subprocess.CalledProcessError:
        raise ValueError("This Markdown could not be converted.") from None


def html_to_markdown(text: str) -> str:
    from markdownify import markdownify

    with current.get().watching():
        return markdownify(text)


def _dialect(name: str, source: Any) -> Module:
    return Module(name, {option: getattr(source, option) for option in DIALECT_OPTIONS})


def _csv_options(dialect: Any = None, **options: Any) -> dict[str, Any]:
    if isinstance(dialect, str):
        dialect = current.get().dialects.get(dialect, dialect)
    if isinstance(dialect, Module):
        return dialect.members | options
    return options | ({"dialect": dialect} if dialect else {})


def _register_dialect(name: str, dialect: Any = None, **options: Any) -> None:
    """For this expression only. Python's own list would be shared by every run."""
    checked = csv.reader([], **_csv_options(dialect, **options)).dialect
    current.get().dialects[name] = _dialect(name, checked)


def _unregister_dialect(name: str) -> None:
    del current.get().dialects[name]


def _lines(text: Any) -> Any:
    return io.StringIO(text, newline="") if isinstance(text, str) else text


def _writer(kind: Any, text: str, *args: Any, **options: Any) -> Module:
    """A writer whose methods give all the text so far."""
    buffer = io.StringIO(newline="")
    buffer.write(text)
    writer = kind(buffer, *args, **_csv_options(**options))

    def method(name: str) -> Any:
        def write(*rows: Any) -> str:
            getattr(writer, name)(*rows)
            return buffer.getvalue()

        return write

    names = [name for name in ("writerow", "writerows", "writeheader") if hasattr(writer, name)]
    return Module("writer", functions({name: method(name) for name in names}, slow=True))


def _sample(text: str) -> str:
    return text[:1024]  # The sniffer's patterns are slow on long text.


DIALECTS = {"excel": csv.excel, "excel-tab": csv.excel_tab, "unix": csv.unix_dialect}
SNIFFER = Module(
    "Sniffer",
    functions(
        {
            "sniff": lambda text, delimiters=None: _dialect(
                "dialect", csv.Sniffer().sniff(_sample(text), delimiters)
            ),
            "has_header": lambda text: csv.Sniffer().has_header(_sample(text)),
        },
        slow=True,
    ),
)
QUOTING = ("MINIMAL", "ALL", "NONNUMERIC", "NONE", "STRINGS", "NOTNULL")
CSV = Module(
    "csv",
    {
        **functions(
            {
                "reader": lambda text, dialect=None, **options: csv.reader(
                    _lines(text), **_csv_options(dialect, **options)
                ),
                "DictReader": lambda text, fieldnames=None, **options: csv.DictReader(
                    _lines(text), fieldnames, **_csv_options(**options)
                ),
                "writer": lambda text="", **options: _writer(csv.writer, text, **options),
                "DictWriter": lambda text, fieldnames, **options: _writer(
                    csv.DictWriter, text, fieldnames, **options
                ),
                "Sniffer": lambda: SNIFFER,
                "get_dialect": lambda name: (
                    current.get().dialects.get(name) or _dialect(name, DIALECTS[name])
                ),
                "register_dialect": _register_dialect,
                "unregister_dialect": _unregister_dialect,
                "list_dialects": lambda: [*DIALECTS, *current.get().dialects],
                "field_size_limit": lambda: csv.field_size_limit(),
            }
        ),
        **{source.__name__: _dialect(name, source) for name, source in DIALECTS.items()},
        "Dialect": _dialect("Dialect", csv.Dialect),
        "Error": Module("Error"),
        **{f"QUOTE_{name}": number for number, name in enumerate(QUOTING)},
    },
)
LOAD_YAML, DUMP_YAML = _yaml("load"), _yaml("dump")
YAML = Module(
    "yaml", {"load": LOAD_YAML, "safe_load": LOAD_YAML, "dump": DUMP_YAML, "safe_dump": DUMP_YAML}
)
JSON = Module("json", functions({"loads": load_json, "dumps": dump_json}))
BASE64 = Module(
    "base64",
    functions(
        {
            "b64encode": lambda text: base64.b64encode(text.encode()).decode(),
            "b64decode": lambda text: base64.b64decode(text).decode(),
        }
    ),
)
