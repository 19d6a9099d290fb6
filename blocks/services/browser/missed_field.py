"""Tells which of a block's targets was not found, so that a person can pick it on the page."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from blocks.services.browser.fields import Target

Path = list[str | int]


def path_to(model: BaseModel, missed: Target) -> Path | None:
    """The path is the editor's: the rows of a mapping go by number."""
    return next((path for path, target in _targets(model, []) if target is missed), None)


def _targets(value: Any, path: Path) -> Iterator[tuple[Path, Target]]:
    if isinstance(value, Target):
        yield path, value
    elif isinstance(value, BaseModel):
        for name, inner in value:
            yield from _targets(inner, [*path, name])
    elif isinstance(value, list | dict):
        for index, inner in enumerate(value.values() if isinstance(value, dict) else value):
            yield from _targets(inner, [*path, index])
