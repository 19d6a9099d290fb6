"""A query's `:name` marks, and the values that are bound to them."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from sqlalchemy import TextClause, bindparam, text

from blocks.errors import BlockError, did_you_mean
from blocks.language.values import to_text

COMMENT = r"--[^\n]*|/\*.*?\*/"
QUOTED = r"""'[^']*'|"[^"]*"|`[^`]*`"""
ESCAPING = r"'(?:[^'\\]|\\.)*'"
# What a colon or a semicolon means nothing in: comments, then quoted texts and names.
INERT = {
    "postgresql": (COMMENT, rf"\b[eE]{ESCAPING}|{QUOTED}|(?P<tag>\$\w*\$).*?(?P=tag)"),
    "mysql": (r"--\s[^\n]*|#[^\n]*|/\*.*?\*/", rf'{ESCAPING}|"(?:[^"\\]|\\.)*"|`[^`]*`'),
    "mssql": (COMMENT, rf"{QUOTED}|\[[^\]]*\]"),
    "sqlite": (COMMENT, rf"{QUOTED}|\[[^\]]*\]"),
}
MARK = r"(?P<open>\(\s*)?(?<![:\w]):(?P<mark>[^\W\d]\w*)(?P<close>\s*\))?"


@dataclass(frozen=True)
class Statement:
    clause: TextClause
    values: dict[str, Any]
    words: list[str]  # In lower case, without those in comments and quotes.
    names: dict[str, str]  # For each of `values`, its name in the query as it was written.


def statement_of(query: str, values: dict[str, Any], dialect: str) -> Statement:
    comment, quoted = INERT[dialect]
    token = rf"(?P<comment>{comment})|(?P<quoted>{quoted})|{MARK}|(?P<word>\w+)|\S|\s+"
    words, has_ended = [], False
    parts: list[str] = []
    names: dict[str, str] = {}
    for found in re.finditer(token, query, re.DOTALL):
        if found[0] == ";":
            has_ended = True
        elif has_ended:
            if found[0].strip() and not found["comment"]:
                hint = "Give each its own block."
                raise BlockError("The query has several statements.", hint=hint, retryable=False)
        elif found["mark"] and values.get(found["mark"]) == [] and dialect == "postgresql":
            parts = [_in_nothing("".join(parts), found)]
        elif found["mark"]:
            parts.append(_bind(found, values, names))
        else:
            if found["quoted"]:
                _refuse_quoted_mark(found[0], values)
            if found["word"]:
                words.append(found[0].lower())
            parts.append(found[0].replace(":", r"\:"))
    if not words:
        raise BlockError("The query is empty.", retryable=False)
    bound = {mark: values[name] for mark, name in names.items()}
    marks: list[Any] = [
        bindparam(name, expanding=isinstance(it, list)) for name, it in bound.items()
    ]
    exact = {name: _exact(value, dialect) for name, value in bound.items()}
    return Statement(text("".join(parts)).bindparams(*marks), exact, words, names)


def _bind(found: re.Match[str], values: dict[str, Any], names: dict[str, str]) -> str:
    name, before, after = found["mark"], found["open"] or "", found["close"] or ""
    if name not in values:
        hint = did_you_mean(name, values) or 'Add it under "Values".'
        raise BlockError(f"The query's :{name} has no value.", hint=hint, retryable=False)
    own_name = f"v{len(names)}"
    names[own_name] = name
    if isinstance(values[name], list) and before and after:
        before = after = ""  # A list brings its own brackets.
    return f"{before} :{own_name} {after}"


def _in_nothing(before: str, mark: re.Match[str]) -> str:
    """SQLAlchemy's empty list is one of integers, which PostgreSQL will not compare with text."""
    ending = re.search(r"(\bnot\s+)?\bin\s*$", before, re.IGNORECASE)
    if not ending:
        raise BlockError(f"The list :{mark['mark']} belongs after IN.", retryable=False)
    comparison = "<> ALL('{}')" if ending[1] else "= ANY('{}')"
    return before[: ending.start()] + comparison + ("" if mark["open"] else mark["close"] or "")


def _refuse_quoted_mark(quoted: str, values: dict[str, Any]) -> None:
    for name in re.findall(r"(?<![:\w]):(\w+)", quoted):
        if name in values:
            raise BlockError(
                f"The query has :{name} within quotes, where it would not be filled in.",
                hint="Leave the quotes out. For LIKE, put the % signs in the value.",
                retryable=False,
            )


def _exact(value: Any, dialect: str) -> Any:
    if isinstance(value, list):
        return [_exact(item, dialect) for item in value]
    if isinstance(value, bool) or value is None:
        return value
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float | Decimal):
        return float(value) if dialect == "sqlite" else Decimal(to_text(value))
    return to_text(value)
