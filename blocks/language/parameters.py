"""A workflow's parameters, and turning what a person typed into their values."""

import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter, model_validator

from blocks.errors import did_you_mean
from blocks.fields import Advanced, Model, Verbatim
from blocks.language.dates import to_date
from blocks.language.numbers import AmbiguousError, to_number
from blocks.language.shown import ShownFloat, ShownInt, with_places
from blocks.language.values import kind_of, to_json, to_text

ParameterType = Literal[
    "string", "integer", "number", "boolean", "date", "json", "file", "credential", "secret"
]
BOOLEAN = TypeAdapter(bool)


class InputError(ValueError):
    """Inputs that do not fit the parameters, with what is wrong with each."""

    def __init__(self, problems: dict[str, str]) -> None:
        super().__init__("\n".join(f"{key}: {problem}" for key, problem in problems.items()))
        self.problems = problems


class Parameter(Model):
    key: Annotated[str, Verbatim()] = Field(title="Key", description="A short name, like month.")
    type: ParameterType = Field("string", title="Kind")
    title: str | None = Field(None, title="Question")
    description: str | None = Field(None, title="Help")
    default: Annotated[Any, Verbatim()] = Field(None, title="Default")
    required: Annotated[bool | None, Advanced()] = Field(
        None, title="Required", description="Unless you say otherwise, when there is no default."
    )
    choices: Annotated[list[Any] | None, Advanced()] = Field(None, title="Choices")
    hidden: Annotated[bool, Advanced()] = Field(False, title="Leave off forms")

    @model_validator(mode="after")
    def _default_fits(self) -> "Parameter":
        if self.default not in (None, ""):
            try:
                self.convert(self.default)
            except ValueError as error:
                raise ValueError(f'The default of "{self.key}" does not fit. {error}') from None
        return self

    @property
    def is_required(self) -> bool:
        return self.default is None if self.required is None else self.required

    def convert(self, given: Any) -> Any:
        value = convert_typed(self.type, given)
        if self.choices and value not in map(CONVERTERS[self.type], self.choices):
            raise ValueError(f"Choose one of: {', '.join(map(to_text, self.choices))}.")
        return value

    def is_blank(self, given: Any) -> bool:
        return given is None or (self.type != "string" and given == "")


def convert_inputs(
    parameters: Sequence[Parameter], given: Mapping[str, Any], *, extra: bool = False
) -> dict[str, Any]:
    """Every parameter's value, with defaults filled in. Raises `InputError`."""
    values: dict[str, Any] = {}
    problems: dict[str, str] = {}
    for parameter in parameters:
        value = given.get(parameter.key)
        if parameter.is_blank(value):
            value = parameter.default
        try:
            values[parameter.key] = None if parameter.is_blank(value) else parameter.convert(value)
            if values[parameter.key] is None and parameter.is_required:
                raise ValueError("This is required.")
        except ValueError as error:
            problems[parameter.key] = str(error)
    keys = {parameter.key for parameter in parameters}
    for key, value in given.items():
        if key not in keys and extra:
            values[key] = value
        elif key not in keys:
            problems[key] = f"There is no such parameter. {did_you_mean(key, keys)}".strip()
    if problems:
        raise InputError(problems)
    return values


def convert_typed(kind: str, given: Any) -> Any:
    """Raises `ValueError`, in words for the person who typed it."""
    try:
        return CONVERTERS[kind](given)
    except AmbiguousError as error:
        raise ValueError(f"{error.doubt} {error.how_to_write}") from None


def _text(given: Any) -> str:
    if isinstance(given, list | dict):
        raise ValueError(f"This takes text, not {kind_of(given)}.")
    return to_text(given)


def _number(given: Any) -> int | float:
    if isinstance(given, ShownFloat | ShownInt):
        return given
    # In a field for a number, 1.234 means what it means in JSON.
    is_plain = isinstance(given, str) and re.fullmatch(r"\s*-?\d+\.\d+\s*", given)
    number = to_number(given, "." if is_plain else None)
    if not math.isfinite(number):
        raise ValueError(f'"{given}" is not a number.')
    places = -int(number.as_tuple().exponent)
    if places > 0 and isinstance(given, str):
        return with_places(float(number), places)
    return int(number) if places == 0 else float(number)


def _integer(given: Any) -> int:
    number = to_number(given)
    if not number.is_finite() or number != number.to_integral_value():
        raise ValueError(f'"{given}" is not a whole number.')
    return int(number)


def _boolean(given: Any) -> bool:
    try:
        return BOOLEAN.validate_python(given.strip() if isinstance(given, str) else given)
    except ValueError:
        raise ValueError(f'"{given}" is neither true nor false.') from None


def _json(given: Any) -> Any:
    try:
        return to_json(json.loads(given) if isinstance(given, str) else given, as_shown=True)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"This is not valid JSON: {error}.") from None


def _file(given: Any) -> Any:
    is_url = isinstance(given, str) and re.match(r"https?://", given, re.IGNORECASE)
    if is_url or (isinstance(given, dict) and isinstance(given.get("artifact_id"), str)):
        return given
    raise ValueError("Upload a file, or give its address (https://…).")


CONVERTERS: dict[str, Callable[[Any], Any]] = {
    "string": _text,
    "integer": _integer,
    "number": _number,
    "boolean": _boolean,
    "date": lambda given: to_date(given).isoformat(),
    "json": _json,
    "file": _file,
    "credential": lambda given: _text(given.get("name") if isinstance(given, dict) else given),
    "secret": _text,
}
