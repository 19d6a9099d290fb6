"""Julep tasks. Each step becomes exactly one block, so `steps[2]` means what it meant."""

from typing import Any

from blocks.importers.julep.steps import Steps
from blocks.importers.julep.strings import Strings
from blocks.importers.translation import Translation, without_empty
from blocks.language.expressions.library import LIBRARY
from blocks.language.scope import RESERVED

ABOUT_THE_TASK = ("name", "description", "input_schema", "tools", "main")
NO_EFFECT = ("metadata", "canonical_name", "inherit_tools", "id", "created_at", "updated_at")
TYPES = {"object": "json", "array": "json"} | {
    name: name for name in ("string", "integer", "number", "boolean")
}


def recognises(data: Any) -> bool:
    return isinstance(data, dict) and "main" in data and "blocks" not in data


def translate(task: dict[str, Any], out: Translation) -> dict[str, Any]:
    if not task["main"] or not isinstance(task["main"], list):
        out.refuse("main is a list of at least one step.", "main")
    others = {key: it for key, it in task.items() if key not in (*ABOUT_THE_TASK, *NO_EFFECT)}
    workflows = {name: steps for name, steps in others.items() if isinstance(steps, list)}
    out.dropped(task, (*ABOUT_THE_TASK, *workflows))
    schema = task.get("input_schema") or {}
    out.taken |= {*(schema.get("properties") or ()), *_constants(task)}
    strings = Strings(out)
    steps = Steps(out, strings, task.get("tools") or [])
    blocks = steps.workflow("main", task["main"])
    subflows = {name: steps.workflow(name, body) for name, body in workflows.items()}
    out.enter(())
    constants = {name: it for name, it in _constants(task).items() if name in strings.names}
    if "agent" in constants:
        out.notice("A task file does not describe its agent. Fill in the constant `agent`.")
    out.enter(("input_schema",))
    parameters = _parameters(schema, strings.names, out)
    declares_all = len(parameters) == len(schema.get("properties") or ())
    is_closed = declares_all and schema.get("additionalProperties") is False
    document = {
        "format": 1,
        "title": str(task.get("name") or "Imported Julep task")[:255],
        "description": task.get("description"),
        "parameters": parameters,
        "extra_inputs": None if is_closed else True,
        "constants": constants,
        "blocks": blocks,
        "subflows": subflows,
    }
    return without_empty(document)


def _constants(task: dict[str, Any]) -> dict[str, Any]:
    agent = {"id": "agent", "name": "Assistant", "about": "", "instructions": [], "model": ""}
    about_task = {key: task.get(key, "") for key in ("id", "name", "description")}
    return {
        "agent": agent | {"default_settings": {}, "metadata": {}},
        "task": about_task | {"metadata": task.get("metadata") or {}},
        "developer_id": "developer",
    }


def _parameters(schema: dict[str, Any], used: set[str], out: Translation) -> list[dict[str, Any]]:
    parameters = []
    for key, rules in (schema.get("properties") or {}).items():
        kinds = rules.get("type") if isinstance(rules.get("type"), list) else [rules.get("type")]
        kinds = [kind for kind in kinds if kind != "null"]
        # A parameter is also a name, and would hide what the task means by that name.
        hides = key in RESERVED or (key in used and key in (*LIBRARY, "agent", "task"))
        if hides or not key.isidentifier() or len(kinds) != 1 or kinds[0] not in TYPES:
            out.notice(f'The input "{key}" is accepted, but is not checked or offered on forms.')
            continue
        if "default" in rules:
            out.notice(f'As in Julep, the default of "{key}" is not filled in.')
        if unchecked := set(rules) - {"type", "title", "description", "enum", "default"}:
            out.notice(f'Only the type of "{key}" is checked, not: {", ".join(sorted(unchecked))}.')
        described = {name: rules.get(name) for name in ("title", "description")}
        parameter = {"key": key, "type": TYPES[kinds[0]], **described, "choices": rules.get("enum")}
        is_required = key in (schema.get("required") or ())
        parameters.append(without_empty(parameter) | ({} if is_required else {"required": False}))
    return parameters
