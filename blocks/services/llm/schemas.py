"""Checks a model's reply against a JSON Schema. Models do not reliably keep to one."""

import json
import re
from typing import Any

import jsonschema
from referencing import Registry
from referencing.exceptions import Unresolvable

from blocks.errors import BlockError

FENCED = re.compile(r"```(?:json)?\s*(.*?)```", re.DOTALL)


class MisfitError(ValueError):
    """Says to the model, and to the author, what is wrong with a reply."""


class Schema:
    def __init__(self, schema: dict[str, Any]) -> None:
        kind = jsonschema.validators.validator_for(schema, jsonschema.Draft202012Validator)
        try:
            kind.check_schema(schema)
        except jsonschema.SchemaError as error:
            message = f"The JSON Schema is not valid at {error.json_path}: {error.message}."
            raise BlockError(message, retryable=False) from None
        self.schema = schema
        # An empty registry, or a $ref would be fetched from wherever it points.
        self._validator = kind(schema, registry=Registry())

    @property
    def instruction(self) -> str:
        fitting = f" It must fit this JSON Schema:\n{json.dumps(self.schema)}"
        return "Reply with JSON and nothing else." + fitting * bool(self.schema)

    def read(self, text: str) -> Any:
        value = _json_in(text)
        try:
            error = jsonschema.exceptions.best_match(self._validator.iter_errors(value))
        except Unresolvable as missing:
            message = f'The JSON Schema refers to "{missing.ref}", which is not part of it.'
            raise BlockError(message, retryable=False) from None
        if error:
            raise MisfitError(f"at {error.json_path}, {error.message[:300]}")
        return value


def _json_in(text: str) -> Any:
    """Models like to put a code fence or a sentence around it."""
    bracketed = re.findall(r"[\[{].*[\]}]", text, re.DOTALL)
    for candidate in (text, *FENCED.findall(text), *bracketed):
        try:
            return json.loads(candidate, parse_constant=lambda _: None)
        except (ValueError, RecursionError):
            continue
    raise MisfitError("it is not JSON")
