"""Finds the block types: ours by looking through the catalog, others by entry point."""

import logging
import pkgutil
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points

from blocks.base import Block, Unavailable
from blocks.fields import BlockData

CATALOG = "blocks.catalog"
ENTRY_POINT_GROUP = "blockwright.blocks"

logger = logging.getLogger(__name__)


@dataclass
class Plugins:
    types: list[type[Block]] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)  # The reason, by entry point's name.


@cache
def block_types() -> dict[str, type[Block]]:
    found: list[type[Block]] = []
    for module in pkgutil.walk_packages(import_module(CATALOG).__path__, f"{CATALOG}."):
        found += filter(_is_block_type, vars(import_module(module.name)).values())
    found += plugins().types
    return {cls.spec.block_type: cls for cls in found if cls is not Unavailable}


@cache
def plugins() -> Plugins:
    """A plugin that cannot be loaded takes only its own blocks with it."""
    loaded = Plugins()
    for point in entry_points(group=ENTRY_POINT_GROUP):
        try:
            loaded.types.append(_load(point))
        except (Exception, SystemExit) as error:  # A plugin's import can raise anything.
            reason = f"{point.value} could not be loaded: {type(error).__name__}: {error}"
            loaded.failures[point.name] = reason
            logger.error('The plugin "%s" is unavailable. %s', point.name, reason)
    return loaded


def _load(point: EntryPoint) -> type[Block]:
    cls: type[Block] = point.load()
    if not (isinstance(cls, type) and issubclass(cls, Block) and hasattr(cls, "spec")):
        raise TypeError("It is not a subclass of Block with a spec.")
    return cls


def class_of(data: BlockData) -> type[Block]:
    block_type = data.get("block_type")
    return block_types().get(block_type if isinstance(block_type, str) else "", Unavailable)


def title_of(data: BlockData) -> str:
    """What pages and messages call a block."""
    return str(data.get("title") or data.get("label") or class_of(data).spec.name)


def _is_block_type(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Block) and "spec" in vars(value)
