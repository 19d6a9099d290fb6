"""What every importer does: give out labels, keep notices, and mark what cannot run."""

import keyword
import re
import unicodedata
from collections.abc import Container, Iterable
from dataclasses import replace
from typing import Any, NoReturn

from blocks.fields import BlockData
from blocks.language.evaluation import is_dynamic
from blocks.language.expressions.fstrings import Field
from blocks.language.expressions.library import LIBRARY
from blocks.language.problems import Problem, line_of
from blocks.language.scope import RESERVED
from blocks.language.shapes import Location
from blocks.workflows.checks import END, check
from blocks.workflows.tree import all_blocks

EMPTY: tuple[Any, ...] = (None, "", [], {})
SPOKEN_FOR = frozenset({*LIBRARY, *keyword.kwlist, "none", "self"})


class RefusedError(Exception):
    """The file cannot be translated at all. The reason is among the problems."""


class Translation:
    def __init__(self, product: str, lines: dict[Location, int]) -> None:
        self.product, self.lines = product, lines
        self.problems: list[Problem] = []
        self.taken: set[str] = {*RESERVED, END}
        self.at: Location = ()  # The part of the foreign file that is being translated,
        self.block: str | None = None  # and the block that it becomes.
        self._origins: dict[str, Location] = {}

    def enter(self, at: Location, label: str | None = None) -> None:
        self.at, self.block = at, label
        if label:
            self._origins[label] = at

    def new_label(
        self, wanted: str, fallback: str = "block", avoid: Container[str] = SPOKEN_FOR
    ) -> str:
        """An identifier like `wanted` that nothing else has, and that hides no function."""
        words = re.findall(r"\w+", unicodedata.normalize("NFKC", wanted))
        stem = re.sub("_+", "_", "_".join(words)).strip("_")
        stem = wanted if wanted.isidentifier() else stem
        stem = stem if f"_{stem}".isidentifier() and stem else fallback
        stem = stem if stem.isidentifier() else f"_{stem}"
        label, number = stem, 1
        while {label, label.removesuffix("_output")} & self.taken or label in avoid:
            number += 1
            label = f"{stem}_{number}"
        self.taken.add(label)
        return label

    def notice(self, message: str, *field: str | int) -> None:
        self._add(Problem(message, "notice"), field)

    def mistake(self, message: str, *field: str | int) -> None:
        self._add(Problem(message), field)

    def refuse(self, message: str, *field: str | int) -> NoReturn:
        self.mistake(message, *field)
        raise RefusedError

    def dropped(self, data: dict[str, Any], used: Iterable[str], *inside: str) -> None:
        """Give notice of whatever in `data` has a value and was not used."""
        known = set(used)
        names = [k for k, it in data.items() if k not in known and it not in (*EMPTY, False)]
        if names:
            self.notice(
                f"Left out, since Blockwright has no use for it: {', '.join(names)}.", *inside
            )

    def _add(self, problem: Problem, field: Location) -> None:
        name = ".".join(map(str, field)) or None
        line = line_of((*self.at, *field), self.lines)
        located = replace(problem, line=line, block=self.block, field=name)
        if located not in self.problems:
            self.problems.append(located)

    def finish(self, document: dict[str, Any]) -> dict[str, Any]:
        """Check the result. A block that cannot run as it is gets `needs`, unless the foreign
        file itself is broken there."""
        blocks = {data["label"]: data for _, data in all_blocks(document)}
        broken = {problem.block for problem in self.problems if problem.severity == "mistake"}
        # Inputs that are not declared are not names in any of the foreign formats.
        for problem in check(document | {"extra_inputs": False}):
            if problem.severity == "mistake" and problem.block in blocks and not problem.is_syntax:
                where = f"{problem.field}: " if problem.field else ""
                add_need(blocks[problem.block], where + problem.message)
        for problem in check(document):
            if not (problem.is_syntax and problem.block in broken):
                origin = self._origins.get(problem.block or "", ())
                self.problems.append(replace(problem, line=line_of(origin, self.lines)))
        self.problems.sort(key=lambda problem: problem.line or 0)
        return document


def add_need(block: BlockData, text: str) -> None:
    block["needs"] = f"{block.get('needs', '')} {text}".strip()


def literal(value: Any) -> Any:
    """A field that evaluates to `value` itself, whatever its texts look like."""
    if isinstance(value, dict):
        return {key: literal(item) for key, item in value.items()}
    if isinstance(value, list):
        return [literal(item) for item in value]
    if isinstance(value, str) and value.startswith("$ "):
        return f"${value}"
    is_special = isinstance(value, str) and (is_dynamic(value) or value.startswith("$$ "))
    return f"$ {value!r}" if is_special else value


def f_string(parts: list[str | Field]) -> str:
    """The source of an f-string with these literal texts and fields."""
    body = "".join(map(_in_f_string, parts))
    quote = "'''" if "\n" in body or "'" in body else "'"
    if body.endswith("'"):
        body = body[:-1] + "\\x27"
    return f"f{quote}{body}{quote}"


def _in_f_string(part: str | Field) -> str:
    if isinstance(part, str):
        text = part.replace("\\", "\\\\").replace("{", "{{").replace("}", "}}")
        return text.replace("''", "'\\x27").replace("\r", "\\r").replace("\0", "\\0")
    gap = " " * part.expression.startswith("{")
    conversion = part.conversion and f"!{part.conversion}"
    spec = "".join(map(_in_f_string, part.spec))
    return f"{{{gap}{part.expression}{conversion}{spec and ':'}{spec}{gap * (not spec)}}}"


def without_empty(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in EMPTY}
