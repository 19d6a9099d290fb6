"""Rules of field, operator and value, for filtering rows and for conditions."""

import operator
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from blocks.errors import BlockError, did_you_mean
from blocks.fields import Advanced, Control, Model
from blocks.language.dates import to_date
from blocks.language.numbers import AmbiguousError, clashing_currencies, to_number
from blocks.language.scope import MISSING
from blocks.language.shown import ShownInt
from blocks.language.values import kind_of, to_text

Op = Literal[
    "equals", "not_equals", "contains", "starts_with", "greater", "less", "empty", "not_empty"
]
OP_WORDS = {
    "equals": "is",
    "not_equals": "is not",
    "starts_with": "starts with",
    "contains": "contains",
    "greater": "is more than",
    "less": "is less than",
    "empty": "is empty",
    "not_empty": "is not empty",
}
WITHOUT_VALUE = ("empty", "not_empty")
Match = Literal["all", "any"]
ORDERINGS = {"greater": operator.gt, "less": operator.lt}
LOOKS_LIKE_A_DATE = re.compile(
    r"\d[-/.] ?\d{1,2}[-/.] ?\d|[^\W\d]{3}.*\d\d|\d.*[^\W\d]{3}|\d[年년]"
)
IDENTIFIER = re.compile(r"0\d+")


class Rule(Model):
    field: Annotated[str | None, Control("column")] = Field(
        None, title="Column", description="Or a path like customer.name. Empty: the whole value."
    )
    op: Op = Field("equals", title="Comparison")
    value: Any = Field(None, title="Value")
    decimal: Annotated[Literal[".", ","] | None, Advanced()] = Field(
        None, title="Decimal mark", description="Settles amounts like 1.234."
    )
    day_first: Annotated[bool | None, Advanced()] = Field(
        None, title="Day comes first", description="Settles dates like 01/02/2026."
    )

    def holds(self, row: Any) -> bool:
        found = field_of(row, self.field)
        if self.op in WITHOUT_VALUE:
            return is_empty(found) == (self.op == "empty")
        try:
            return self._compare(found)
        except ValueError as error:
            where = f'The rule on "{self.field}"' if self.field else "The rule"
            raise BlockError(f"{where} cannot decide. {error}", retryable=False) from None

    def _compare(self, found: Any) -> bool:
        if self.op in ORDERINGS:
            if is_empty(found):
                return False
            pair = self._as_amounts_or_dates(found)
            if pair is None:
                shown = f'"{to_text(found)[:60]}" and "{to_text(self.value)[:60]}"'
                raise ValueError(f"{shown} are not both numbers or both dates.")
            return bool(ORDERINGS[self.op](*pair))
        if self.op == "contains" and isinstance(found, list):
            return any(map(self._equals, found))
        if self.op == "contains":
            return folded(self.value) in folded(found)
        if isinstance(found, dict) and not self.field:
            self._refuse_if_meant_for_a_column(found)
        if self.op == "starts_with":
            return folded(found).startswith(folded(self.value))
        return self._equals(found) == (self.op == "equals")

    def _refuse_if_meant_for_a_column(self, row: dict[str, Any]) -> None:
        fits = str.startswith if self.op == "starts_with" else operator.eq
        wanted = folded(self.value)
        for name, cell in row.items():
            if wanted and fits(folded(cell), wanted):
                raise ValueError(f'It names no column. Choose one, such as "{name}".')

    def _equals(self, found: Any) -> bool:
        texts = folded(found), folded(self.value)
        if texts[0] == texts[1] or any(map(IDENTIFIER.fullmatch, texts)):
            return texts[0] == texts[1]
        pair = self._as_amounts_or_dates(found)
        is_same = pair is not None and pair[0] == pair[1]
        return is_same and not clashing_currencies(found, self.value)

    def _as_amounts_or_dates(self, found: Any) -> tuple[Any, Any] | None:
        readers: list[Callable[[Any], Any]] = [lambda value: to_number(value, self.decimal)]
        if all(LOOKS_LIKE_A_DATE.search(to_text(side)[:80]) for side in (found, self.value)):
            readers.append(lambda value: to_date(value, self.day_first))
        for read in readers:
            sides = [_attempt(read, side) for side in (found, self.value)]
            if not any(side is MISSING for side in sides):
                for side in sides:
                    if isinstance(side, AmbiguousError):
                        raise side
                return sides[0], sides[1]
        return None


def lacks_value(rule: dict[str, Any]) -> bool:
    """Whether a rule, as it is written, compares with something that it does not give."""
    return "value" not in rule and rule.get("op") not in WITHOUT_VALUE


def rule_words(rule: dict[str, Any]) -> str:
    """A rule, which may be unfinished or wrong, as the editor reads it out."""
    op = to_text(rule.get("op", "equals"))
    value = "" if op in WITHOUT_VALUE else to_text(rule.get("value"))
    return f"{rule.get('field') or 'It'} {OP_WORDS.get(op, op)} {value}".strip()


def _attempt(read: Callable[[Any], Any], value: Any) -> Any:
    try:
        return read(value)
    except AmbiguousError as error:
        return error
    except ValueError:
        return MISSING


def folded(value: Any) -> str:
    """As text, without the case and spacing that a reader would not tell apart."""
    # A Mac may write ü as u and two dots.
    return unicodedata.normalize("NFC", " ".join(to_text(value).split()).casefold())


def key_of(value: Any) -> str:
    """What tells values apart: case and spacing do not, and leading zeros do."""
    if isinstance(value, float | ShownInt):
        value = int(value) if value == int(value) else float(value)
    return folded(value)


def is_empty(value: Any) -> bool:
    return value is None or value in ([], {}) or (isinstance(value, str) and not value.strip())


class MisspeltFieldError(BlockError):
    """The row lacks the field, and has one with nearly that name."""


def field_of(row: Any, name: str | None) -> Any:
    """A row's column, or what a dotted path leads to. Raises `BlockError` if there is none."""
    if not name:
        return row
    if isinstance(row, dict) and name in row:
        return row[name]
    for key in name.split("."):
        if row is None:
            return None
        if isinstance(row, list) and key.isdecimal() and int(key) < len(row):
            row = row[int(key)]
        elif isinstance(row, dict) and key in row:
            row = row[key]
        elif isinstance(row, dict):
            message = f'There is no field "{name}".'
            if near := did_you_mean(name, row):
                raise MisspeltFieldError(message, hint=near, retryable=False)
            hint = f"The fields are: {', '.join(list(row)[:20])}."
            raise BlockError(message, hint=hint, retryable=False)
        else:
            message = f'There is no field "{name}": the value is {kind_of(row)}.'
            raise BlockError(message, retryable=False)
    return row


def satisfies(row: Any, rules: Sequence[Rule], match: Match = "all") -> bool:
    results = (rule.holds(row) for rule in rules)
    return all(results) if match == "all" or not rules else any(results)
