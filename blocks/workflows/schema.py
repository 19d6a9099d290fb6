"""The JSON Schema of workflow files, for code editors. The checks are stricter than it can be."""

import inspect
from functools import cache
from typing import Any

from pydantic import BaseModel, BeforeValidator
from pydantic.json_schema import models_json_schema

from blocks.fields import Children, Verbatim
from blocks.language.shapes import Shape, shape_of
from blocks.language.workflow import Workflow
from blocks.workflows.registry import block_types

EXPRESSION = {"$ref": "#/$defs/Expression"}
BLOCKS = {"type": "array", "items": {"$ref": "#/$defs/Block"}}


@cache
def workflow_schema() -> dict[str, Any]:
    models: list[type[BaseModel]] = [Workflow, *block_types().values()]
    references, schema = models_json_schema([(model, "validation") for model in models])
    definitions: dict[str, Any] = schema["$defs"]
    done: set[str] = set()

    def widen(part: dict[str, Any], shape: Shape, verbatim: bool) -> dict[str, Any]:
        """`part`, with room for what a file may hold in its place."""
        if shape.mark(Children):
            return BLOCKS
        verbatim = verbatim or bool(shape.mark(Verbatim))
        for arm in part.get("anyOf", [part]):
            name = arm.get("$ref", "").rpartition("/")[2]
            if name and name not in done:
                done.add(name)
                fields = definitions[name].get("properties", {})
                fields |= {key: widen(it, shape.part(key), verbatim) for key, it in fields.items()}
            for key in ("items", "additionalProperties"):
                if isinstance(arm.get(key), dict) and shape.item:
                    arm[key] = widen(arm[key], shape.item, verbatim)
        about = {key: part.pop(key) for key in ("title", "description", "default") if key in part}
        if shape.mark(BeforeValidator) or shape.converts:
            return about | {"anyOf": [part, {}]}  # It has shorter spellings too.
        if shape.kind == "text":
            return about | {"anyOf": [part, {"type": "number"}]}
        return about | (part if verbatim or not part else {"anyOf": [part, EXPRESSION]})

    for model in models:
        widen(dict(references[model, "validation"]), shape_of(model), verbatim=False)
    by_type = [
        {
            "if": {"properties": {"block_type": {"const": name}}, "not": {"required": ["needs"]}},
            "then": references[cls, "validation"],
        }
        for name, cls in block_types().items()
    ]
    names = [
        {"const": name, "title": cls.spec.name, "description": inspect.getdoc(cls)}
        for name, cls in block_types().items()
    ]
    definitions["Expression"] = {"type": "string", "pattern": r"^\$ |\{\{|\{%"}
    definitions["Block"] = {
        "type": "object",
        "required": ["block_type", "label"],
        "if": {"not": {"required": ["needs"]}},
        "then": {"properties": {"block_type": {"oneOf": names}}},
        "allOf": by_type,
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **definitions.pop("Workflow"),
        "title": "Blockwright workflow",
        "$defs": definitions,
    }
