"""Finds blocks that would ignore an approver's correction, since they use what it was made from."""

import re
from collections.abc import Iterator
from typing import Any

from blocks.language.scope import LOOP_NAMES
from blocks.language.shapes import parts, shape_of
from blocks.workflows.registry import class_of
from builder.editor import references
from builder.editor.document import Document, Found
from builder.editor.loop_items import loop_around
from builder.editor.sample_scope import blocks_in_sight, correctable
from builder.editor.wording import name_words

PICKED = re.compile(r"(?:\{\{|\$ )\s*(?P<name>\w+)(?P<path>(?:\.\w+|\[[^\]]*\])*)\s*(?:\}\})?")


def ignored_corrections(document: Document) -> Iterator[tuple[Found, str]]:
    """Each such block, with what to tell its author."""
    active = [it for it in document.blocks.values() if it.data.get("disabled") is not True]
    for asking in active:
        for keys, picked in _picks(correctable(asking.data), ()):
            way = " › ".join([asking.title, *map(name_words, keys)])
            text = (
                f"This uses “{name_words(keys[-1])}” as it was before “{asking.title}”, so a "
                f"correction made there is ignored. To use the correction, pick {way}."
            )
            later = (it for it in active if it.number > asking.number)
            yield from ((it, text) for it in later if _uses(document, it, picked, asking))


def _picks(raw: Any, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], re.Match[str]]]:
    """The values that are earlier data and nothing else, each with the names that lead to it."""
    if isinstance(raw, str) and (picked := PICKED.fullmatch(raw.strip())):
        yield keys, picked
    for key, inner in parts(raw):
        yield from _picks(inner, (*keys, key) if isinstance(key, str) else keys)


def _uses(document: Document, block: Found, picked: re.Match[str], asking: Found) -> bool:
    name, path = picked["name"], picked["path"]
    if name == "_":
        return False  # It is something else for each block.
    if name in LOOP_NAMES and (loop := loop_around(document, asking)):
        name, path = loop.label, f".{name}{path}"
    spellings = [(name, path)]
    own_loop = loop_around(document, block)
    if own_loop and own_loop.label == name and (bare := PICKED.match(f"$ {path[1:]}")):
        spellings.append((bare["name"], bare["path"]))
    shape = shape_of(class_of(block.data))
    is_used = any(references.mentions(block.data, shape, *it) for it in spellings)
    return is_used and asking in blocks_in_sight(document, block)
