"""Makes an operation on the draft as it is now, though it was meant for the draft on a page."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from blocks.language.shapes import Location
from builder.editor import references
from builder.editor.document import WORKFLOW, Document, Place, RefusedError
from builder.editor.field_operations import MoveRow, SetField, TickOff, Unset
from builder.editor.identity import Draft, fresh_ids, objects_in, renames
from builder.editor.merge import merge
from builder.editor.operations import Delete, Operation
from builder.editor.sources import Sources
from builder.editor.text_merge import merge_text
from builder.editor.yaml_text import comments_in, same

NAMES_A_BLOCK = ("block", "after", "first")  # An operation's fields that do.


@dataclass
class Outcome:
    draft: Draft
    other: Draft | None = None  # What the draft would be if a clash had gone the other way.
    select: str | None = None
    document: Document | None = None  # As the operation left it.


class _GoneError(Exception):
    """What an operation is about has been removed since."""


def editable(source: str) -> Document:
    document = Document(source)
    if not document.is_readable:
        raise RefusedError("The YAML has a mistake. Mend it or undo, and the canvas works again.")
    _ = document.text  # It has to see the data before anything changes.
    return document


def applied(operation: Operation, draft: Draft, fresh: Iterator[str]) -> Outcome:
    document = editable(draft.source)
    before = objects_in(document.data)
    ids = {id(it): draft.nodes[at].id for at, it in before.items()}
    sources = Sources(document)
    select = operation.apply(document)
    sources.keep()
    known = {at: ids[id(it)] for at, it in objects_in(document.data).items() if id(it) in ids}
    return Outcome(draft.followed_by(document.source(), fresh, known), None, select, document)


def merged(base: Draft, mine: Draft, theirs: Draft, fresh: Iterator[str]) -> Outcome:
    """Whoever is typing wins a clash, so that the text does not change under their hands."""
    kept = merge(base, mine, theirs, fresh, mine_wins=True)
    return Outcome(kept, merge(base, mine, theirs, fresh, mine_wins=False))


def rebased(
    operation: Operation,
    seen: Draft,
    was: Operation | None,
    now: Draft,
    fresh: Iterator[str],
    since: Sequence[Operation] = (),
) -> Outcome:
    """`was` is the page's own earlier change to the same field, if `seen` is from before it.
    `since` is all that the page has changed after `seen`."""
    if seen.source == now.source and seen.ids == now.ids and not was:
        return applied(operation, now, fresh)
    try:
        if now.is_readable:
            moved = _Addresses(seen, now).of(operation)
            if isinstance(operation, SetField) and isinstance(moved, SetField):
                return _set_field(operation, moved, seen, was, now, fresh)
            outcome = applied(moved, now, fresh)
            if (removed := moved.removes(Document(now.source))) is not None:
                known = _with_own_changes(seen, since)
                is_news = not same(removed, _meant_to_remove(operation, seen, known, now))
                if is_news or _comments(now) - _comments(outcome.draft) - _comments(known):
                    outcome.other = now
            return outcome
    except _GoneError:
        if isinstance(operation, Delete | Unset | MoveRow | TickOff):  # Nothing was typed.
            return Outcome(now)
        mine = applied(operation, seen, fresh).draft
        return Outcome(now, merge(seen, mine, now, fresh, mine_wins=True))
    base = applied(was, seen, fresh).draft if was else seen
    return merged(base, applied(operation, seen, fresh).draft, now, fresh)


def _with_own_changes(seen: Draft, since: Sequence[Operation]) -> Draft:
    """The draft as a page has reason to think that it is."""
    known, unstored = seen, fresh_ids(-1)
    for operation in since:
        with suppress(_GoneError, RefusedError):
            known = applied(_Addresses(seen, known).of(operation), known, unstored).draft
    return known


def _meant_to_remove(operation: Operation, seen: Draft, known: Draft, now: Draft) -> Any:
    """A use that only followed a rename is nobody's work, so it follows here too."""
    document = Document(known.source)
    references.rename(document.data, renames(known, now))
    try:
        return _Addresses(seen, known).of(operation).removes(document)
    except (_GoneError, RefusedError):
        return None


def _comments(draft: Draft) -> set[str]:
    return set(comments_in(draft.source))


def _set_field(
    meant: SetField,
    moved: SetField,
    seen: Draft,
    was: Operation | None,
    now: Draft,
    fresh: Iterator[str],
) -> Outcome:
    names = renames(seen, now)
    base = _value(meant, seen, was if isinstance(was, SetField) else None, names)
    mine, theirs = _value(meant, seen, meant, names), _value(moved, now, None, {})
    if isinstance(base, str) and isinstance(mine, str) and isinstance(theirs, str):
        kept = merge_text(base, mine, theirs, mine_wins=True)
        other = merge_text(base, mine, theirs, mine_wins=False)
    elif same(base, mine):
        kept = other = theirs
    else:
        kept, other = mine, mine if same(base, theirs) else theirs
    outcome = applied(moved.model_copy(update={"value": kept}), now, fresh)
    if not same(kept, other):
        outcome.other = applied(moved.model_copy(update={"value": other}), now, fresh).draft
    return outcome


def _value(field: SetField, draft: Draft, change: SetField | None, names: dict[str, str]) -> Any:
    """What a field holds after a change, if any, and renames. An empty one holds ""."""
    document = Document(draft.source)
    holder, key, _ = field.trail(document)[-1]
    if change:
        holder[key] = change.meant()
    if names:
        references.rename(document.data, names)
    value = holder.get(key) if isinstance(holder, dict) else holder[key]
    return "" if value is None and field.read != "exact" else value


class _Addresses:
    """Where the blocks, rows and gaps of one draft are in a later one."""

    def __init__(self, seen: Draft, now: Draft) -> None:
        self.seen, self.now = seen, now
        self.before, self.after = Document(seen.source), Document(now.source)

    def of(self, operation: Operation) -> Operation:
        given = dict(operation)
        moved: dict[str, Any] = {
            name: self._block(given[name]) for name in NAMES_A_BLOCK if given.get(name)
        }
        if "path" in given:
            moved["path"] = self._path(given["block"], given["path"])
        if "place" in given:
            moved["place"] = self._place(given["place"])
        return operation.model_copy(update=moved)

    def _now_at(self, at: Location) -> Location | None:
        return self.now.locations.get(self.seen.nodes[at].id)

    def _block(self, block_id: str) -> str:
        if block_id not in self.before.blocks:
            return block_id
        at = self._now_at(self.before.blocks[block_id].at)
        if at is None or at not in self.after.by_location:
            raise _GoneError
        return self.after.by_location[at].id

    def _path(self, owner: str, path: list[str | int]) -> list[str | int]:
        if owner != WORKFLOW and owner not in self.before.blocks:
            return path
        node = self.seen.nodes[() if owner == WORKFLOW else self.before.blocks[owner].at]
        moved: list[str | int] = []
        for part in path:
            keys = list(node.inner)
            key = keys[part] if isinstance(part, int) and 0 <= part < len(keys) else part
            if key not in node.inner:
                return moved + path[len(moved) :]
            node = node.inner[key]
            at = self.now.locations.get(node.id)
            if isinstance(part, str):
                moved.append(at[-1] if at else part)
            elif at:
                moved.append(list(self.now.nodes[at[:-1]].inner).index(at[-1]))
            else:
                raise _GoneError
        return moved

    def _place(self, place: Place) -> Place:
        moved = Place(owner=self._block(place.owner), path=self._path(place.owner, place.path))
        if place.before not in self.before.blocks:
            return moved.model_copy(update={"before": place.before})
        owner = self.after.blocks.get(moved.owner)
        home = (*(owner.at if owner else ()), *moved.path)
        first = self.before.blocks[place.before]
        # The first of the blocks below the gap that is still in this list.
        for block in self.before.blocks.values():
            if block.at[:-1] == first.at[:-1] and block.number >= first.number:
                at = self._now_at(block.at)
                if at and at[:-1] == home:
                    return moved.model_copy(update={"before": self.after.by_location[at].id})
        return moved
