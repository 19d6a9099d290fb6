"""Walks the blocks of a workflow, and those inside them."""

from collections.abc import Iterator
from typing import Any

from blocks.fields import BlockData, Children
from blocks.language.shapes import Location, Shape, parts, shape_of
from blocks.workflows.registry import class_of


def child_lists(
    data: Any, shape: Shape | None = None, at: Location = ()
) -> Iterator[tuple[Location, Children, list[BlockData]]]:
    """The block lists directly inside a block (or, given its shape, inside a workflow)."""
    shape = shape or shape_of(class_of(data))
    for key, value in parts(data):
        inner = shape.part(key)
        if children := inner.mark(Children):
            if isinstance(value, list):
                yield (*at, key), children, value
        elif inner.kind in ("list", "mapping", "model"):
            yield from child_lists(value, inner, (*at, key))


def walk_blocks(blocks: Any, at: Location = ()) -> Iterator[tuple[Location, BlockData]]:
    """Every block of a list and all that they hold, in the file's order. Drafts are welcome."""
    for index, data in enumerate(blocks if isinstance(blocks, list) else []):
        if isinstance(data, dict):
            yield (*at, index), data
            for where, _, inner in child_lists(data):
                yield from walk_blocks(inner, (*at, index, *where))


def all_blocks(document: dict[str, Any]) -> Iterator[tuple[Location, BlockData]]:
    """Every block of a workflow: the main flow, the finally blocks, then the subflows."""
    for key in ("blocks", "finally_blocks"):
        yield from walk_blocks(document.get(key), (key,))
    for name, blocks in parts(document.get("subflows")):
        yield from walk_blocks(blocks, ("subflows", name))


def runnable_blocks(document: dict[str, Any]) -> Iterator[BlockData]:
    """Every block of a workflow but those that are skipped or unfinished, and what they hold."""
    left_out: list[Location] = []
    for at, data in all_blocks(document):
        if data.get("disabled") or data.get("needs"):
            left_out.append(at)
        if not any(at[: len(outer)] == outer for outer in left_out):
            yield data


def labels_in(blocks: Any) -> frozenset[str]:
    labels = (data.get("label") for _, data in walk_blocks(blocks))
    return frozenset(label for label in labels if isinstance(label, str))


def memories_in(document: Any) -> list[tuple[str, Location, BlockData]]:
    """Each loop that leaves out seen items, after the name under which it remembers them."""
    loops = ((at, data) for at, data in all_blocks(document) if data.get("skip_seen"))
    return [(str(data.get("seen_as") or data.get("label")), at, data) for at, data in loops]
