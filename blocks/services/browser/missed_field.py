"""Tells which of a block's targets was not found, so that a person can pick it on the page."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from blocks.services.browser.fields import MAIN_TABLE, Target

Path = list[str | int]


def missed_field(block: BaseModel, reason: str, steps_done: int) -> Path | None:
    """The path is the editor's: the rows of a mapping go by number."""
    found = [
        path
        for path, target in _targets(block, [])
        if (str(target) in reason or target == Target.model_validate(MAIN_TABLE))
        and not (path[0] == "actions" and int(path[1]) < steps_done)
    ]
    return min(found, key=lambda path: path[0] != "actions", default=None)


def _targets(value: Any, path: Path) -> Iterator[tuple[Path, Target]]:
    if isinstance(value, Target):
        yield path, value
    elif isinstance(value, BaseModel):
        for name, inner in value:
            yield from _targets(inner, [*path, name])
    elif isinstance(value, list | dict):
        for index, inner in enumerate(value.values() if isinstance(value, dict) else value):
            yield from _targets(inner, [*path, index])
