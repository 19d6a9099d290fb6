"""Keeps a bare `current_item` meaning the same loop's item, when its block goes into another."""

from collections.abc import Iterator

from blocks.fields import BlockData, Lazy
from blocks.language.scope import LOOP_NAMES
from blocks.language.shapes import shape_of
from blocks.workflows.registry import class_of
from blocks.workflows.tree import child_lists
from builder.editor import references
from builder.editor.document import WORKFLOW, Document, Found, Place, slots
from builder.editor.sample_scope import loops_around
from builder.editor.sources import warn


def loop_around(document: Document, block: Found) -> Found | None:
    """The innermost."""
    return next(reversed(loops_around(document, block)), None)


def keep_item(document: Document, data: BlockData, loop: Found | None, place: Place) -> None:
    """For a block of `loop` that is about to go to `place`."""
    if loop is not _loop_at(document, place):
        name_loop(document, data, loop)


def keep_item_of_copy(document: Document, copy: BlockData, place: Place) -> None:
    """A copy means what its original means. With none in this draft, nothing says what that is."""
    original = document.blocks.get(str(copy.get("label")))
    if original and original.data == copy:
        keep_item(document, copy, loop_around(document, original), place)
    elif loop := _loop_at(document, place):
        for user in filter(_uses_bare_name, _outside_own_loops(copy)):
            warn(document, user, f"a loop's item, which here is that of “{loop.title}”")


def name_loop(document: Document, data: BlockData, loop: Found | None) -> None:
    """Write `<label>.current_item`. Outside that loop, the checks report it."""
    if loop is None:
        return
    named = {name: f"{loop.label}.{name}" for name in LOOP_NAMES}
    for user in _outside_own_loops(data):
        fields = _fields_that_see_outside(user)
        if loop.id == loop.label:
            references.rename_in_formulas(fields, named)
            user.update(fields)
        if _uses_bare_name(user):
            warn(document, user, f"a loop's item, which is no longer that of “{loop.title}”")


def _loop_at(document: Document, place: Place) -> Found | None:
    if place.owner == WORKFLOW:
        return None
    owner = document.block(place.owner)
    runs = next((how.runs for at, how, _ in slots(owner.data) if list(at) == place.path), None)
    return owner if runs in ("per_item", "repeatedly") else loop_around(document, owner)


def _outside_own_loops(data: BlockData) -> Iterator[BlockData]:
    """The block and those in it, but for the ones that have an item from a loop among them."""
    if any(how.runs == "repeatedly" for _, how, _ in slots(data)):
        return  # Its test sees its own pass.
    yield data
    for _, how, blocks in child_lists(data):
        if how.runs != "per_item":
            for inner in blocks:
                yield from _outside_own_loops(inner)


def _fields_that_see_outside(data: BlockData) -> BlockData:
    """In some of a loop's fields, the item is its own."""
    shape = shape_of(class_of(data))

    def has_own_item(key: str) -> bool:
        return any(isinstance(it, Lazy) and it.names == LOOP_NAMES for it in shape.part(key).marks)

    return {key: value for key, value in data.items() if not has_own_item(key)}


def _uses_bare_name(data: BlockData) -> bool:
    fields, shape = _fields_that_see_outside(data), shape_of(class_of(data))
    return any(references.mentions(fields, shape, name) for name in LOOP_NAMES)
