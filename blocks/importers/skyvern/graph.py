"""Turns Skyvern's linked blocks into a list: nested branches where they can be, else jumps."""

from collections.abc import Callable
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from typing import Any

from blocks.fields import BlockData
from blocks.importers.translation import Translation
from blocks.workflows.checks import END

Label = str | None  # None is the end.


class Graph:
    def __init__(
        self,
        blocks: list[dict[str, Any]],
        convert: Callable[[dict[str, Any]], list[BlockData]],
        out: Translation,
        *,
        in_loop: bool,
        left_out: Label = None,
    ) -> None:
        """`convert` gives the blocks of ours for one of Skyvern's."""
        self.convert, self.out, self.in_loop, self.left_out = convert, out, in_loop, left_out
        self.blocks = {str(it["label"]): it for it in blocks if it["label"] != left_out}
        self.successors: dict[str, list[Label]] = {}
        self.rank: dict[Label, int] = {}

    def in_listed_order(self) -> list[BlockData]:
        """A block with no link goes on to the next in the list."""
        labels = list(self.blocks)
        for label, following in zip(labels, [*labels[1:], None], strict=False):
            link = self.blocks[label].get("next_block_label") or following
            self.blocks[label] = self.blocks[label] | {"next_block_label": link}
        return self.by_links()

    def by_links(self) -> list[BlockData]:
        links = {label: self._links(block) for label, block in self.blocks.items()}
        targets = {target for found in links.values() for target in found if target}
        if unknown := targets - set(self.blocks):
            self.out.refuse(f"next_block_label names no block of this list: {', '.join(unknown)}.")
        self._sorted(links)
        entries = [label for label in self.blocks if label not in targets]
        if len(entries) > 1:
            self.out.refuse(
                f"Nothing leads to these blocks: {', '.join(entries)}. In version 2 only one can "
                "come first. Link them with next_block_label, or set version to 1."
            )
        if not entries:
            return []
        self._follow(entries[0], None)
        order = self._sorted(self.successors)
        self.rank = {label: position for position, label in enumerate([*order, None])}
        if unreached := set(self.blocks) - set(order):
            self.out.notice(
                f"Left out, since no path reaches them: {', '.join(sorted(unreached))}."
            )
        return self._sequence(entries[0], None)

    def _links(self, block: dict[str, Any]) -> list[Label]:
        """Its own link, then its branches'."""
        linking = (block, *(block.get("branch_conditions") or []))
        links = [part.get("next_block_label") or None for part in linking]
        return [None if link == self.left_out else link for link in links]

    def _sorted(self, links: dict[str, list[Label]]) -> list[str]:
        graph = {label: [it for it in found if it] for label, found in links.items()}
        try:
            return list(TopologicalSorter(graph).static_order())[::-1]
        except CycleError as error:
            circle = " → ".join(error.args[1][::-1])
            self.out.refuse(
                f"The blocks go round in a cycle: {circle}. To repeat, use a while_loop."
            )

    def _follow(self, entry: str, merge: Label) -> None:
        """Work out where each block really leads: a chain that ends goes to its merge point."""
        pending: list[tuple[Label, Label]] = [(entry, merge)]
        while pending:
            label, merge = pending.pop()
            if label is None or label in self.successors:
                continue
            own, *branches = self._links(self.blocks[label])
            following = own or merge
            self.successors[label] = [
                target or (None if self.in_loop else following) for target in branches
            ] or [following]
            pending += [(target, following) for target in branches if target != following]
            # The merge point goes first, or it would be taken for part of a branch.
            pending += [(own, merge)] if own else []

    def _reach(self, start: Label, stop: Label) -> set[str]:
        found: set[str] = set()
        pending = [start]
        while pending:
            if (label := pending.pop()) and label != stop and label not in found:
                found.add(label)
                pending += self.successors[label]
        return found

    def _join(self, label: str) -> Label:
        """The first block that every path from `label` passes."""
        fronts = set(self.successors[label])
        while len(fronts) > 1:
            earliest = min(fronts, key=self.rank.__getitem__)
            fronts = fronts - {earliest} | set(self.successors[earliest or ""])
        return fronts.pop()

    def _sequence(self, label: Label, stop: Label) -> list[BlockData]:
        blocks: list[BlockData] = []
        jumps: list[tuple[BlockData, Label]] = []  # Each lands on a block that comes later.
        firsts: dict[Label, str] = {stop: END}
        while label and label != stop:
            join = self._join(label)
            regions = [self._reach(target, join) for target in self.successors[label]]
            is_tangled = any(one & other for one, other in combinations(regions, 2))
            flat = sorted(set().union(*regions), key=self.rank.__getitem__) if is_tangled else []
            for current, following in zip([label, *flat], [*flat, join], strict=True):
                own = self.convert(self.blocks[current])
                firsts[current] = own[0]["label"]
                branches = own[0].get("branch_conditions") or []
                for branch, target in zip(branches, self.successors[current], strict=False):
                    if is_tangled:
                        jumps.append((branch, target))
                    else:
                        branch["blocks"] = self._sequence(target, join)
                if not branches and self.successors[current] != [following]:
                    jumps.append((own[-1], self.successors[current][0]))
                blocks += own
            label = join
        for jumping, target in jumps:
            jumping["next_block_label"] = firsts[target]
        return blocks
