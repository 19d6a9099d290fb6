"""Turns the values of one run back into the templates that they came from."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Any

from blocks.context import Context
from blocks.errors import BlockError
from blocks.language.evaluation import is_dynamic
from blocks.language.values import to_text
from blocks.services.browser.learned import GOAL_FIELDS, Step, digest

DATE_PATTERNS = ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %B %Y", "%d %b %Y", "%B %d, %Y")
SHORTEST_PART = 3  # Anything shorter turns up inside other text by chance.
WORDING = "the wording"


class Inputs:
    """The expressions that a block's goal and `parameters` draw on, with their values."""

    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        raw = "\n".join(str(ctx.data.get(name) or "") for name in GOAL_FIELDS)
        self.wording = re.sub(r"{{.*?}}", " ", raw, flags=re.S).lower()
        self.in_goal: dict[str, str] = {}
        found: dict[str, Any] = {}
        for source in re.findall(r"{{-?\s*(.*?)\s*-?}}", raw, flags=re.S):
            with suppress(BlockError):  # It may belong to a {% for %} of the goal.
                found[source] = ctx.evaluate(f"{{{{ {source} }}}}")
                if not isinstance(found[source], dict):
                    self.in_goal[source] = to_text(found[source])
        if isinstance(ctx.data.get("credential"), str):
            name = to_text(ctx.evaluate(ctx.data["credential"]))
            if name in ctx.secrets.names():
                found[f"secrets[{json.dumps(name)}]"] = ctx.secrets.placeholders(name)
        held = (leaf for name, it in (found | ctx.handed()).items() for leaf in _leaves(name, it))
        self.values = self.in_goal | dict(held)
        self._is_computed = "{%" in raw or bool(re.search(r"^\$ ", raw, flags=re.M))

    def template(self, text: str) -> str:
        by_value: dict[str, str] = {}
        for source, value in self.values.items():
            for spelling, expression in _spellings(source, value):
                if spelling and (spelling == text or len(spelling) >= SHORTEST_PART):
                    by_value.setdefault(spelling, expression)
        if not by_value:
            return literal(text)
        choices = "|".join(map(re.escape, sorted(by_value, key=len, reverse=True)))
        parts = re.split(rf"(?<![^\W_])({choices})(?![^\W_])", text)
        return "".join(
            f"{{{{ {by_value[part]} }}}}" if index % 2 else literal(part)
            for index, part in enumerate(parts)
        )

    def render(self, template: str) -> str:
        return to_text(self.ctx.evaluate(template))

    def explains(self, text: str) -> bool:
        """Whether the goal or its data account for a text."""
        return text.lower() in self.wording or self.template(text) != literal(text)

    def pins(self, steps: list[Step]) -> dict[str, str]:
        used = " ".join(f"{s.value} {s.control.as_target() if s.control else ''}" for s in steps)

        def is_used(source: str) -> bool:
            return f"{{{{ {source} }}}}" in used or f"format_date({source}," in used

        values = list(self.in_goal.values())
        names = [s for s, v in self.in_goal.items() if not is_used(s) or values.count(v) > 1]
        typed = [step.value for step in steps if step.do in ("fill", "select") and step.value]
        is_derived = any(not is_dynamic(it) and it.lower() not in self.wording for it in typed)
        # Text from nowhere, or a box that was or was not ticked, may follow from any of the data.
        names += [
            source
            for source, value in self.values.items()
            if not is_used(source) and (is_derived or value in ("true", "false"))
        ]
        return {name: self._digest(name) for name in [*names, *[WORDING] * self._is_computed]}

    def changed(self, pinned: dict[str, str]) -> list[str]:
        return [name for name, was in pinned.items() if self._digest(name) != was]

    def _digest(self, name: str) -> str:
        if name == WORDING:
            goals = (self.ctx.evaluate(self.ctx.data.get(field)) for field in GOAL_FIELDS)
            return digest([self.template(to_text(goal)) for goal in goals])
        return digest(re.sub(r"placeholder_[0-9a-f]{20}", "", self.values.get(name, "")))


def _leaves(source: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, part in value.items():
            step = f".{key}" if key.isidentifier() else f"[{json.dumps(key)}]"
            yield from _leaves(source + step, part)
    elif value is not None:
        yield source, to_text(value)


def _spellings(source: str, value: str) -> Iterator[tuple[str, str]]:
    yield value, source
    with suppress(ValueError):
        day = date.fromisoformat(value if "-" in value else "")
        for pattern in DATE_PATTERNS:
            if day.day != day.month or "%m" not in pattern:  # Else the order cannot be told.
                yield day.strftime(pattern), f'format_date({source}, "{pattern}")'


def literal(text: str) -> str:
    """A page's text must never be run as a template."""
    is_risky = is_dynamic(text) or text.startswith("$") or text.endswith("{")
    return f"{{{{ {json.dumps(text, ensure_ascii=False)} }}}}" if is_risky else text
