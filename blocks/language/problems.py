"""What the checks and the importers have to say about a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from blocks.errors import did_you_mean
from blocks.language.shapes import Location, shape_of
from blocks.language.values import kind_of, to_text

EXPECTED = {
    "string": "text",
    "int": "a whole number",
    "float": "a number",
    "decimal": "a number",
    "bool": "true or false",
    "list": "a list",
    "dict": "an object (names with values)",
    "model": "an object (names with values)",
}
BOUNDS = {
    "greater_than": "must be more than {gt:,.15g}",
    "greater_than_equal": "must be at least {ge:,.15g}",
    "less_than": "must be less than {lt:,.15g}",
    "less_than_equal": "must be at most {le:,.15g}",
    "too_short": "needs at least {min_length} item(s)",
    "too_long": "takes at most {max_length} items",
    "string_too_short": "may not be empty",
    "string_too_long": "takes at most {max_length} characters",
}


@dataclass(frozen=True)
class Problem:
    """A mistake, which stops a workflow from running, or a notice, which does not."""

    message: str
    severity: Literal["mistake", "notice"] = "mistake"
    line: int | None = None
    block: str | None = None  # The label.
    field: str | None = None
    location: Location = ()
    is_syntax: bool = False
    is_unfinished: bool = False  # A notice that the editor counts as a mistake.
    without_labels: str = ""  # The message for the canvas, which shows names in their place.
    unknown_name: str = ""  # What it uses, if nothing has that name.

    def __str__(self) -> str:
        place = (
            self.line and f"line {self.line}",
            self.block and f'block "{self.block}"',
            self.field and f'field "{self.field}"',
        )
        where = ", ".join(part for part in place if part)
        return f"{where}: {self.message}" if where else self.message


def field_name(location: Sequence[str | int]) -> str:
    """`actions[0].target`"""
    parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)
    return "".join(parts).removeprefix(".")


def line_of(location: Location, lines: dict[Location, int]) -> int | None:
    """The line of `location`, or of the nearest thing around it."""
    nearest = (location[:end] for end in range(len(location), -1, -1))
    return next((lines[part] for part in nearest if part in lines), None)


def explain(detail: ErrorDetails, model: type[BaseModel]) -> str:
    """One of pydantic's errors, in the words of the workflow's author."""
    kind, location, given = detail["type"], detail["loc"], detail["input"]
    context = detail.get("ctx", {})
    if kind == "missing":
        info = model.model_fields.get(str(location[0])) if len(location) == 1 else None
        return f'Fill in "{(info and info.title) or location[-1]}".'
    if kind == "extra_forbidden":
        shape = shape_of(model)
        for part in location[:-1]:
            shape = shape.part(part)
        hint = did_you_mean(location[-1], shape.fields) or "Remove it."
        return f'There is no field "{location[-1]}". {hint}'
    if kind == "literal_error":
        choices = [word.strip("',") for word in context["expected"].split() if word != "or"]
        hint = did_you_mean(given, choices) or f"Choose from: {', '.join(choices)}."
        return f'"{to_text(given)[:60]}" is not one of the choices. {hint}'
    if kind == "value_error":
        return str(context["error"])
    if kind in BOUNDS:
        return f"This {BOUNDS[kind].format(**context)}."
    if expected := EXPECTED.get(kind.partition("_")[0]):
        found = f'"{given[:60]}"' if isinstance(given, str) else kind_of(given)
        return f"This takes {expected}, not {found}."
    return f"{detail['msg']}."
