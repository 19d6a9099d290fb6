"""Finds block, connection and trigger types: ours in the catalog, others by entry point."""

import logging
import pkgutil
import re
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from typing import Any, TypeVar

from blocks.base import Block, Unavailable
from blocks.connections import Connection
from blocks.fields import BlockData
from blocks.triggers import Trigger

CATALOG = "blocks.catalog"
ENTRY_POINT_GROUPS: dict[str, type] = {
    "blockwright.blocks": Block,
    "blockwright.connections": Connection,
    "blockwright.triggers": Trigger,
}
T = TypeVar("T")

logger = logging.getLogger(__name__)


@dataclass
class Plugins:
    types: dict[tuple[str, str], Any] = field(default_factory=dict)  # By group and name.
    failures: dict[str, str] = field(default_factory=dict)  # The reason, by entry point's name.


@cache
def block_types() -> dict[str, type[Block]]:
    return {cls.spec.block_type: cls for cls in _types_of(Block) if cls is not Unavailable}


@cache
def connection_types() -> dict[str, type[Connection]]:
    found = sorted(_types_of(Connection), key=lambda cls: cls.spec.position)
    return {cls.spec.type: cls for cls in found}


@cache
def trigger_types() -> dict[str, type[Trigger]]:
    found = sorted(_types_of(Trigger), key=lambda cls: cls.spec.position)
    return {cls.spec.type: cls for cls in found}


@cache
def plugins() -> Plugins:
    """A plugin that cannot be loaded takes only its own types with it."""
    loaded = Plugins()
    for group, base in ENTRY_POINT_GROUPS.items():
        for point in entry_points(group=group):
            try:
                loaded.types[group, point.name] = _load(point, base)
            except (Exception, SystemExit) as error:  # A plugin's import can raise anything.
                reason = f"{point.value} could not be loaded: {type(error).__name__}: {error}"
                loaded.failures[point.name] = reason
                logger.error('The plugin "%s" is unavailable. %s', point.name, reason)
    return loaded


def class_of(data: BlockData) -> type[Block]:
    block_type = data.get("block_type")
    return block_types().get(block_type if isinstance(block_type, str) else "", Unavailable)


def name_of(data: BlockData) -> str:
    """What pages call a block."""
    return str(data.get("title") or class_of(data).spec.name)


def title_of(data: BlockData) -> str:
    """What messages call a block. A label that someone chose helps them find it in their file."""
    label = str(data.get("label") or "")
    given_by_editor = re.sub(r"\W+", "_", class_of(data).spec.name.lower()) + r"(_\d+)?"
    is_chosen = label and not re.fullmatch(given_by_editor, label)
    return label if is_chosen and not data.get("title") else name_of(data)


def _types_of(base: type[T]) -> list[type[T]]:
    return [cls for cls in [*_catalog(), *plugins().types.values()] if issubclass(cls, base)]


@cache
def _catalog() -> list[type]:
    modules = pkgutil.walk_packages(import_module(CATALOG).__path__, f"{CATALOG}.")
    values = (value for module in modules for value in vars(import_module(module.name)).values())
    return [value for value in values if isinstance(value, type) and "spec" in vars(value)]


def _load(point: EntryPoint, base: type) -> Any:
    cls = point.load()
    if not (isinstance(cls, type) and issubclass(cls, base) and hasattr(cls, "spec")):
        raise TypeError(f"It is not a subclass of {base.__name__} with a spec.")
    return cls
