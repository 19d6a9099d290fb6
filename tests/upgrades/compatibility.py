"""Finds what a newer JSON Schema or OpenAPI document has taken back of an older one."""

import re

PROSE = {"title", "description", "summary", "operationId", "tags", "info", "examples"}
BY_NAME = {"properties", "$defs", "schemas", "paths", "responses"}
FLOORS = {"minimum", "exclusiveMinimum", "minLength", "minItems"}
CEILINGS = {"maximum", "exclusiveMaximum", "maxLength", "maxItems"}


def breaks(old, new):
    """Each place where `new` lacks or changes something of `old`, or asks for more."""
    return _breaks(old, new, "", ("/responses/", *_schemas_of_replies(old)))


def _schemas_of_replies(document):
    schemas, found = document.get("components", {}).get("schemas", {}), set()
    routes = (route for path in document.get("paths", {}).values() for route in path.values())
    waiting = [route["responses"] for route in routes]
    while waiting:
        names = set(re.findall(r"#/components/schemas/(\w+)", str(waiting.pop()))) - found
        found |= names
        waiting += [schemas[name] for name in names]
    return [f"/components/schemas/{name}/" for name in found]


def _breaks(old, new, where, replies, by_name=False):
    if isinstance(old, dict) and isinstance(new, dict):
        # What is sent to us may take another form as well. A reply may not.
        is_input = not by_name and not any(part in f"{where}/" for part in replies)
        if is_input and old in [*new.get("oneOf", []), *new.get("anyOf", [])]:
            yield from (f"{where}/{key} is stricter" for key in _stricter(old, new))
            return
        for key, part in old.items():
            place = f"{where}/{key}"
            if by_name or key not in PROSE | FLOORS | CEILINGS | {"required"}:
                if key in new:
                    yield from _breaks(
                        part, new[key], place, replies, not by_name and key in BY_NAME
                    )
                else:
                    yield f"{place} is gone"
        if not by_name:
            yield from (f"{where}/{key} is stricter" for key in _stricter(old, new))
    elif isinstance(old, list) and isinstance(new, list):
        for number, item in enumerate(old):
            attempts = [list(_breaks(item, other, f"{where}/{number}", replies)) for other in new]
            yield from min(attempts, key=len, default=[f"{where}/{number} is gone"])
        if where.endswith("/parameters") and _needed(new) - _needed(old):
            yield f"{where} has a new required one"
    elif old != new:
        yield f"{where} was {old!r}, and is {new!r}"


def _needed(parameters):
    return {it["name"] for it in parameters if isinstance(it, dict) and it.get("required")}


def _stricter(old, new):
    for key, value in new.items():
        if key in FLOORS and value > old.get(key, -float("inf")):
            yield key
        if key in CEILINGS and value < old.get(key, float("inf")):
            yield key
        if key == "required" and isinstance(value, list) and set(value) - set(old.get(key, [])):
            yield key
        if key in ("required", "enum", "pattern", "const") and value and not old.get(key):
            yield key
