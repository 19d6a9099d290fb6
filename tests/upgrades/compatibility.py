"""Finds what a newer JSON Schema or OpenAPI document has taken back of an older one."""

PROSE = {"title", "description", "summary", "operationId", "tags", "info", "examples"}
BY_NAME = {"properties", "$defs", "schemas", "paths", "responses"}
FLOORS = {"minimum", "exclusiveMinimum", "minLength", "minItems"}
CEILINGS = {"maximum", "exclusiveMaximum", "maxLength", "maxItems"}


def breaks(old, new, where="", by_name=False):
    """Each place where `new` lacks or changes something of `old`, or asks for more."""
    if isinstance(old, dict) and isinstance(new, dict):
        arms = [*new.get("oneOf", []), *new.get("anyOf", [])] if not by_name else []
        if old in arms:  # It now takes something else as well.
            return
        for key, part in old.items():
            place = f"{where}/{key}"
            if by_name or key not in PROSE | FLOORS | CEILINGS | {"required"}:
                if key in new:
                    yield from breaks(part, new[key], place, not by_name and key in BY_NAME)
                else:
                    yield f"{place} is gone"
        if not by_name:
            yield from (f"{where}/{key} is stricter" for key in _stricter(old, new))
    elif isinstance(old, list) and isinstance(new, list):
        for number, item in enumerate(old):
            attempts = [list(breaks(item, other, f"{where}/{number}")) for other in new]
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
