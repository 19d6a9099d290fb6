"""Joins two drafts that grew from one: lists by id, mappings by key, and text by its words."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from blocks.language.shapes import Location
from builder.editor import references
from builder.editor.document import Document, free_name
from builder.editor.identity import Draft, Node, names_in, objects_in, tree_of
from builder.editor.text_merge import merge_text
from builder.editor.yaml_text import comments_in, same

Home = tuple[str | int, ...]
"""A list, as the id of the entry that holds it and the keys from there."""


def merge(
    base: Draft, mine: Draft, theirs: Draft, fresh: Iterator[str], *, mine_wins: bool
) -> Draft:
    """`mine_wins` decides only where both changed the same thing. So if it makes no difference to
    the result, there is nothing to ask anyone."""
    if base.source in (mine.source, theirs.source):
        return theirs if base.source == mine.source else mine
    text = merge_text(base.source, mine.source, theirs.source, mine_wins=mine_wins)
    by_text = theirs.followed_by(text, fresh)
    if not (base.is_readable and mine.is_readable and theirs.is_readable):
        return by_text
    sides = _with_the_same_names(base, mine, theirs)
    tree = _Merge(*sides, mine_wins=mine_wins).tree()
    if not set(mine.ids) & set(theirs.ids) & set(mine.block_ids.values()) <= set(tree.ids):
        # The moves contradict each other, as when each put a loop into the other's.
        return mine if mine_wins else theirs
    source = _written(tree, by_text if by_text.is_readable else theirs)
    written = {*comments_in(base.source), *comments_in(source)}
    typed = dict.fromkeys(comments_in(theirs.source) + comments_in(mine.source))
    homeless = "".join(f"{comment}\n" for comment in typed if comment not in written)
    return Draft(source=homeless + source, ids=tree.ids)


def _with_the_same_names(base: Draft, mine: Draft, theirs: Draft) -> list[Node]:
    """Each side's new uses follow the other's renames, and no two new things share a name."""
    old, my_names, their_names = names_in(base), names_in(mine), names_in(theirs)
    names = old | their_names | {key: it for key, it in my_names.items() if old.get(key) != it}
    taken = {it for key, it in their_names.items() if names[key] == it}
    for key, name in my_names.items():
        if names[key] == name and name in taken and their_names.get(key) != name:
            names[key] = free_name(name, set(names.values()))
    return [_renamed(side, names) for side in (base, mine, theirs)]


def _renamed(draft: Draft, names: dict[str, str]) -> Node:
    document, changes = Document(draft.source), {}
    for key, name in names_in(draft).items():
        at = draft.locations[key]
        if names[key] != name and at[0] != "constants":
            document.value_at(at)["key" if at[0] == "parameters" else "label"] = names[key]
        if names[key] != name:
            changes[name] = names[key]
    references.rename(document.data, changes)
    return tree_of(document.data, iter(draft.ids))


class _Merge:
    def __init__(self, base: Node, mine: Node, theirs: Node, *, mine_wins: bool) -> None:
        self.roots, self.mine_wins = (base, mine, theirs), mine_wins
        self.entries = [dict(_entries(root, ("",))) for root in self.roots]
        self.revived: set[str] = set()  # All that is in something which outlives its removal.

    def tree(self) -> Node:
        return self._node(*self.roots, ("",)) or self.roots[2]

    def _choose(self, base: Any, mine: Any, theirs: Any) -> Any:
        if same(mine, base):
            return theirs
        return mine if self.mine_wins or same(theirs, base) else theirs

    def _node(
        self, base: Node | None, mine: Node | None, theirs: Node | None, home: Home
    ) -> Node | None:
        if mine is None or theirs is None:
            only = mine or theirs
            if only is None:
                return None
            if base and only.id not in self.revived:
                if not self._outlives_removal(base, only, only is mine):
                    return None
                self.revived.update(only.ids)
            # What it holds may have been moved in from, and changed at, another place.
            return self._both(only, only, only, home)
        return self._both(base, mine, theirs, home)

    def _outlives_removal(self, base: Node, kept: Node, is_mine: bool) -> bool:
        return not same(base.value, kept.value) and is_mine == self.mine_wins

    def _both(self, base: Node | None, mine: Node, theirs: Node, home: Home) -> Node:
        kind = type(mine.value)
        if kind is type(theirs.value) and kind in (dict, list, str):
            if base is None or type(base.value) is not kind:
                base = Node("", kind())
            if kind is dict:
                return self._mapping(base, mine, theirs, home)
            if kind is list:
                return self._list(base, mine, theirs, home)
            text = merge_text(base.value, mine.value, theirs.value, mine_wins=self.mine_wins)
            return Node(theirs.id, text)
        chosen = self._choose(base and base.value, mine.value, theirs.value)
        return mine if chosen is mine.value else theirs

    def _mapping(self, base: Node, mine: Node, theirs: Node, home: Home) -> Node:
        inner = {}
        for key in _order(list(base.inner), list(mine.inner), list(theirs.inner)):
            sides = base.inner.get(key), mine.inner.get(key), theirs.inner.get(key)
            if node := self._node(*sides, (*home, key)):
                inner[key] = node
        return Node(theirs.id, {key: node.value for key, node in inner.items()}, inner)

    def _list(self, base: Node, mine: Node, theirs: Node, home: Home) -> Node:
        old, my_ids, their_ids = (
            [it.id for it in side.inner.values()] for side in (base, mine, theirs)
        )
        kept = []
        for key in _order(old, my_ids, their_ids):
            found = [entries.get(key, (None, None)) for entries in self.entries]
            (was, old_home), (my_node, my_home), (their_node, their_home) = found
            goes_to = self._choose(old_home, my_home or old_home, their_home or old_home)
            if goes_to == home and (node := self._node(was, my_node, their_node, (key,))):
                kept.append(node)
        return Node(theirs.id, [node.value for node in kept], dict(enumerate(kept)))


def _entries(node: Node, home: Home) -> Iterator[tuple[str, tuple[Node, Home]]]:
    """Every entry of a list, by id, with the list that it is in."""
    for key, inner in node.inner.items():
        if isinstance(node.value, list):
            yield inner.id, (inner, home)
            yield from _entries(inner, (inner.id,))
        else:
            yield from _entries(inner, (*home, key))


def _order(base: list[Any], mine: list[Any], theirs: list[Any]) -> list[Any]:
    """Their order, with what I added or moved put after what I have before it."""
    stayed = SequenceMatcher(None, base, mine, autojunk=False).get_matching_blocks()
    unmoved = {key for run in stayed for key in mine[run.b : run.b + run.size]}
    order = [key for key in theirs if key in unmoved or key not in mine]
    for index, key in enumerate(mine):
        if key not in order:
            at = order.index(mine[index - 1]) + 1 if index else 0
            while at < len(order) and order[at] not in base and order[at] not in mine:
                at += 1
            order.insert(at, key)
    return order


def _written(tree: Node, layout: Draft) -> str:
    """The merged data, in the lines and with the comments of `layout`."""
    document = Document(layout.source)
    _ = document.text  # It has to see the data before anything changes.
    objects: dict[Location, Any] = objects_in(document.data)

    def build(node: Node) -> Any:
        if not isinstance(node.value, dict | list):
            return node.value
        made = objects.pop(layout.locations.get(node.id, (-1,)), None)
        made = made if type(made) is type(node.value) else type(node.value)()
        inner = {key: build(part) for key, part in node.inner.items()}
        made.clear()
        if isinstance(made, dict):
            made.update(inner)
        else:
            made.extend(inner.values())
        return made

    document.data.update(build(tree))
    return document.source()
