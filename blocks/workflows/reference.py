"""Writes docs/blocks.md from the block types' models: `make reference`."""

import inspect
import json
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from blocks.base import Block, Group
from blocks.fields import Children
from blocks.workflows.registry import block_types

KINDS = {str: "text", int: "whole number", float: "number", bool: "true or false", dict: "object"}
HEADING = """# Blocks

This page is made from the block types' models by `make reference`. The fields that every block has
are in [workflows.md](workflows.md). A field in bold is required.
"""


def reference() -> str:
    sections, parts = [HEADING], dict[str, type[BaseModel]]()
    for group in Group:
        members = [cls for cls in block_types().values() if cls.spec.group == group]
        sections.append(f"## {group}\n")
        for cls in sorted(members, key=lambda it: (it.spec.position, it.spec.block_type)):
            about = " ".join((inspect.getdoc(cls) or "").split())
            sections.append(f"### `{cls.spec.block_type}`: {cls.spec.name}\n\n{about}\n")
            sections.append(_table(cls, parts))
    sections.append("## Parts of blocks\n")
    written: set[str] = set()
    while waiting := sorted(parts.keys() - written):
        sections += [f"### {name}\n\n{_table(parts[name], parts)}" for name in waiting]
        written.update(waiting)
    return "\n".join(sections)


def _table(model: type[BaseModel], parts: dict[str, type[BaseModel]]) -> str:
    common = Block.model_fields if issubclass(model, Block) else {}
    rows = ["| Field | Takes | Default | Meaning |", "|---|---|---|---|"]
    for name, info in model.model_fields.items():
        if name not in common or info.default != common[name].default:
            key = f"`{info.alias or name}`"
            takes = _kind(info.annotation, info.metadata, parts)
            meaning = ". ".join(filter(None, (info.title, info.description)))
            cells = (f"**{key}**" if info.is_required() else key, takes, _default(info), meaning)
            rows.append(f"| {' | '.join(cell.replace('|', '&#124;') for cell in cells)} |")
    return "\n".join(rows) + "\n"


def _default(info: FieldInfo) -> str:
    if info.is_required() or info.default_factory or info.default in (None, "", [], {}):
        return ""
    return f"`{json.dumps(info.default, default=str)}`"


def _kind(annotation: Any, marks: list[Any], parts: dict[str, type[BaseModel]]) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if any(isinstance(mark, Children) for mark in marks):
        return "blocks"
    if origin is Annotated:
        return _kind(arguments[0], list(arguments[1:]), parts)
    if origin is Literal:
        return ", ".join(f"`{choice}`" for choice in arguments)
    if origin in (list, dict):
        inner = _kind(arguments[-1], [], parts)
        return ("list" if origin is list else "object") + f" of {inner}" * (inner != "anything")
    if arguments:
        return " or ".join(_kind(it, [], parts) for it in arguments if it is not NoneType)
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        parts[annotation.__name__] = annotation
        return f"[{annotation.__name__}](#{annotation.__name__.lower()})"
    return KINDS.get(annotation, "anything")


if __name__ == "__main__":
    print(reference(), end="")
