"""Gives every part of a draft an id that lasts through moves, renames and other people's changes.

The ids are kept beside the text, in the order of a walk through its data, so files stay plain.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, product
from typing import Any

from pydantic import BaseModel

from blocks.language.shapes import Location, parts
from builder.editor.document import Document, read

MOST_COMPARISONS = 10_000


@dataclass(eq=False)
class Node:
    id: str
    value: Any  # All of it, as plain data.
    inner: "dict[Any, Node]" = field(default_factory=dict)  # By key or index.

    def walk(self, at: Location = ()) -> "Iterator[tuple[Location, Node]]":
        yield at, self
        for key, node in self.inner.items():
            yield from node.walk((*at, key))

    @property
    def ids(self) -> list[str]:
        return [node.id for _, node in self.walk()]


class Draft(BaseModel):
    """A draft's text at one moment, with its ids."""

    source: str
    ids: list[str] = []
    last_readable: str = ""  # While `source` cannot be read: the text that the ids belong to.

    @property
    def is_readable(self) -> bool:
        return isinstance(read(self.source).document, dict)

    @cached_property
    def tree(self) -> Node:
        data = read(self.last_readable or self.source).document
        return tree_of(data if isinstance(data, dict) else {}, iter(self.ids))

    @cached_property
    def nodes(self) -> dict[Location, Node]:
        return dict(self.tree.walk())

    @cached_property
    def locations(self) -> dict[str, Location]:
        return {node.id: at for at, node in self.nodes.items()}

    @cached_property
    def block_ids(self) -> dict[str, str]:
        """The lasting id of each block, by its `Found.id`."""
        return {key: self.nodes[it.at].id for key, it in Document(self.source).blocks.items()}

    def followed_by(
        self, source: str, fresh: Iterator[str], known: dict[Location, str] | None = None
    ) -> "Draft":
        """The next text. Parts keep the ids that are `known`, else those of the most alike."""
        data = read(source).document
        if not isinstance(data, dict):
            readable = self.last_readable or self.source
            return Draft(source=source, ids=self.ids, last_readable=readable)
        return Draft(source=source, ids=_Matcher(self, data, known or {}, fresh).ids())


def first_draft(source: str) -> Draft:
    """A block's first id is its label, which is all that older pins and runs know it by."""
    document = Document(source)
    labels = {it.at: it.id for it in document.blocks.values()}
    walk = zip(tree_of(document.data, iter(())).walk(), fresh_ids(0), strict=False)
    return Draft(source=source, ids=[labels.get(at, new) for (at, _), new in walk])


def fresh_ids(revision: int) -> Iterator[str]:
    return (f"{revision}.{number}" for number in count())


def objects_in(data: Any) -> dict[Location, Any]:
    """Each list and mapping itself. Taken before and after an operation, it shows what moved."""
    walk = tree_of(data, iter(())).walk()
    return {at: node.value for at, node in walk if isinstance(node.value, dict | list)}


def renames(before: Draft, after: Draft) -> dict[str, str]:
    """The labels, parameter keys and constants that have another name now."""
    old, new = names_in(before), names_in(after)
    return {name: new[key] for key, name in old.items() if new.get(key, name) != name}


def names_in(draft: Draft) -> dict[str, str]:
    """Labels, parameter keys and constants, by id."""
    names: dict[str, Any] = {}
    for at, node in draft.nodes.items():
        if len(at) == 2 and at[0] == "constants":
            names[node.id] = at[1]
        elif len(at) == 2 and at[0] == "parameters" and isinstance(node.value, dict):
            names[node.id] = node.value.get("key")
        elif _is_block(node.value):
            names[node.id] = node.value.get("label")
    return {key: name for key, name in names.items() if name and isinstance(name, str)}


def tree_of(value: Any, ids: Iterator[str]) -> Node:
    node = Node(next(ids, ""), value)
    node.inner = {key: tree_of(part, ids) for key, part in parts(value)}
    return node


def _is_block(value: Any) -> bool:
    return isinstance(value, dict) and "block_type" in value


class _Matcher:
    def __init__(
        self, earlier: Draft, data: Any, known: dict[Location, str], fresh: Iterator[str]
    ) -> None:
        self.tree, self.fresh = tree_of(data, iter(())), fresh
        old = {node.id: node for node in earlier.nodes.values()}
        self.pairs = {self.tree: earlier.tree}
        self.pairs |= {new: old[known[at]] for at, new in self.tree.walk() if known.get(at) in old}
        self.taken = set(self.pairs.values())
        labelled = {str(it.value.get("label")): it for it in old.values() if _is_block(it.value)}
        for _, new in self.tree.walk():
            if _is_block(new.value) and (same := labelled.get(str(new.value.get("label")))):
                self._pair(new, same)

    def ids(self) -> list[str]:
        ids = []
        for _, new in self.tree.walk():
            old = self.pairs.get(new)
            ids.append(old.id if old and old.id else next(self.fresh))
            if old and isinstance(new.value, dict) and isinstance(old.value, dict):
                self._pair_keys(new, old)
            elif old and isinstance(new.value, list) and isinstance(old.value, list):
                self._pair_items(list(new.inner.values()), list(old.inner.values()))
        return ids

    def _pair(self, new: Node, old: Node) -> None:
        if new not in self.pairs and old not in self.taken:
            self.pairs[new] = old
            self.taken.add(old)

    def _pair_keys(self, new: Node, old: Node) -> None:
        for key in new.inner.keys() & old.inner.keys():
            self._pair(new.inner[key], old.inner[key])
        for one, other in zip(new.inner.values(), old.inner.values(), strict=False):
            if one.value == other.value:  # Its key was renamed.
                self._pair(one, other)

    def _pair_items(self, new: list[Node], old: list[Node]) -> None:
        if len(new) == len(old):
            for one, other in zip(new, old, strict=True):
                if one.value == other.value:
                    self._pair(one, other)
        equal: dict[str, list[Node]] = {}
        for other in reversed(self._left(new, old)[1]):
            equal.setdefault(json.dumps(other.value), []).append(other)
        for one in self._left(new, old)[0]:
            if candidates := equal.get(json.dumps(one.value)):
                self._pair(one, candidates.pop())
        new, old = self._left(new, old)
        if len(new) * len(old) > MOST_COMPARISONS:
            return
        scored = [(_likeness(one.value, it.value), one, it) for one, it in product(new, old)]
        for likeness, one, other in sorted(scored, key=lambda it: -it[0]):
            is_only_edited = len(new) == len(old) and not _is_block(one.value)
            if likeness > 0 or is_only_edited:
                self._pair(one, other)

    def _left(self, new: list[Node], old: list[Node]) -> tuple[list[Node], list[Node]]:
        unpaired = [it for it in new if it not in self.pairs]
        return unpaired, [it for it in old if it not in self.taken]


def _likeness(one: Any, other: Any) -> int:
    """How many fields two entries share."""
    if not isinstance(one, dict) or not isinstance(other, dict):
        return 0
    if one.get("block_type") != other.get("block_type"):
        return 0
    return sum(key in other and other[key] == value for key, value in one.items())
