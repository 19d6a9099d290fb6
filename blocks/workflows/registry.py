"""Finds the block types: ours by looking through the packages, others by entry point."""

import pkgutil
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points

from blocks.base import Block, Unavailable
from blocks.fields import BlockData

PACKAGES = ("control", "data", "files", "mail", "chat", "ai", "web", "website")
ENTRY_POINT_GROUP = "blockwright.blocks"


@cache
def block_types() -> dict[str, type[Block]]:
    found: list[type[Block]] = []
    for name in PACKAGES:
        package = import_module(f"blocks.catalog.{name}")
        for info in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            if not info.ispkg:  # Subpackages hold helpers, which may import heavy libraries.
                found += filter(_is_block_type, vars(import_module(info.name)).values())
    found += [point.load() for point in entry_points(group=ENTRY_POINT_GROUP)]
    return {cls.spec.block_type: cls for cls in found if cls is not Unavailable}


def class_of(data: BlockData) -> type[Block]:
    block_type = data.get("block_type")
    return block_types().get(block_type if isinstance(block_type, str) else "", Unavailable)


def title_of(data: BlockData) -> str:
    """What pages and messages call a block."""
    return str(data.get("title") or data.get("label") or class_of(data).spec.name)


def _is_block_type(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Block) and "spec" in vars(value)
