"""Translators from other products' workflow files to ours."""

from collections.abc import Callable
from typing import Any

from blocks.importers.carl import importer as carl
from blocks.importers.julep import importer as julep
from blocks.importers.skyvern import importer as skyvern
from blocks.importers.translation import RefusedError, Translation
from blocks.language.problems import Problem
from blocks.language.yaml_io import Location, Parsed

Importer = Callable[[Any, Translation], dict[str, Any]]
IMPORTERS: dict[str, tuple[Callable[[Any], bool], Importer]] = {
    "Skyvern": (skyvern.recognises, skyvern.translate),
    "Julep": (julep.recognises, julep.translate),
    "CARL": (carl.recognises, carl.translate),
}


def holds_several(data: Any) -> bool:
    return isinstance(data, list) and len(data) > 1 and all(map(skyvern.recognises, data))


def wrapped_source(data: Any) -> str:
    """The workflow's own text, if `data` is only an API body around it."""
    inner = data.get("yaml_definition") if isinstance(data, dict) else None
    return inner if isinstance(inner, str) else ""


def translate(parsed: Parsed) -> tuple[dict[str, Any] | None, list[Problem]] | None:
    """The workflow in our format with what there is to say, or None if the file is not foreign."""
    data, lines = _unwrapped(parsed)
    for product, (recognises, importer) in IMPORTERS.items():
        if recognises(data):
            translation = Translation(product, lines)
            try:
                return translation.finish(importer(data, translation)), translation.problems
            except RefusedError:
                pass
            except (TypeError, AttributeError, LookupError, ValueError, RecursionError) as error:
                # The importers read what their product would have accepted, and no more.
                message = f"This looks like a {product} file, but this part is not as {product} "
                translation.mistake(f"{message}writes it ({error}).")
            return None, translation.problems
    return None


def _unwrapped(parsed: Parsed) -> tuple[Any, dict[Location, int]]:
    """The workflow inside a list of one, or inside an API body."""
    key: str | int
    if isinstance(parsed.data, list) and len(parsed.data) == 1:
        key = 0
    elif isinstance(parsed.data, dict) and "json_definition" in parsed.data:
        key = "json_definition"
    else:
        return parsed.data, parsed.lines
    wrapper: Any = parsed.data
    return wrapper[key], {at[1:]: line for at, line in parsed.lines.items() if at[:1] == (key,)}
