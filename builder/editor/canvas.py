"""The draft as the canvas draws it: lists of cards, with a gap before and after each."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from blocks.base import Group, Spec
from blocks.fields import Control
from blocks.language.shapes import Location, parts, shape_of
from blocks.workflows.checks import END
from blocks.workflows.registry import block_types, class_of
from builder.editor.checklist import Entry
from builder.editor.document import WORKFLOW, Document, Found, slots
from builder.editor.wording import condition_words, name_words, without_braces


@dataclass
class Lane:
    """A list of blocks."""

    place: str  # The owner and path of a `Place`, as JSON.
    cards: "list[Card]"
    name: str = ""
    jump: str = ""  # Where a branch goes on.


@dataclass
class Card:
    block: Found
    spec: Spec
    summary: str
    problem: str
    jump: str
    is_disabled: bool
    is_pinned: bool
    left_to_do: str
    is_loop: bool = False
    lanes: list[Lane] = field(default_factory=list)

    @property
    def subtitle(self) -> str:
        kind = self.spec.name if self.block.title != self.spec.name else ""
        return " · ".join(filter(None, ("Disabled" * self.is_disabled, kind, self.summary)))


class Canvas:
    def __init__(
        self, document: Document, pinned: set[str], checklist: Sequence[Entry] = ()
    ) -> None:
        self.document, self.pinned = document, pinned
        self.left_to_do = {it.block_id: it.text for it in reversed(checklist) if it.kind != "test"}

    @property
    def main(self) -> Lane:
        return self._lane(None, ("blocks",), self.document.data.get("blocks"))

    @property
    def finally_blocks(self) -> Lane | None:
        blocks = self.document.data.get("finally_blocks")
        return None if blocks is None else self._lane(None, ("finally_blocks",), blocks)

    @property
    def subflows(self) -> list[Lane]:
        subflows = parts(self.document.data.get("subflows"))
        return [self._lane(None, ("subflows", key), it, str(key)) for key, it in subflows]

    @property
    def asks_for(self) -> str:
        shown = [
            str(it.get("title") or name_words(str(it.get("key", ""))))
            for _, it in parts(self.document.data.get("parameters"))
            if isinstance(it, dict) and not it.get("hidden")
        ]
        return ", ".join(shown)

    @property
    def problem(self) -> str:
        return self._problem(WORKFLOW)

    @property
    def left_for_the_workflow(self) -> str:
        return self.left_to_do.get(WORKFLOW, "")

    def _lane(self, owner: Found | None, path: Location, blocks: Any, name: str = "") -> Lane:
        at = (*owner.at, *path) if owner else path
        found = (self.document.by_location.get((*at, index)) for index, _ in parts(blocks))
        place = json.dumps({"owner": owner.id if owner else WORKFLOW, "path": path})
        return Lane(place, [self._card(block) for block in found if block], name)

    def _card(self, block: Found) -> Card:
        data = block.data
        card = Card(
            block,
            class_of(data).spec,
            without_braces(_summary(data)[:200], self.document),
            self._problem(block.id),
            self._jump(data),
            is_disabled=data.get("disabled") is True,
            is_pinned=block.id in self.pinned,
            left_to_do=self.left_to_do.get(block.id, ""),
        )
        for number, (path, children, holder) in enumerate(slots(data), start=1):
            card.is_loop = children.runs in ("per_item", "repeatedly")
            lane = self._lane(block, path, holder.get(str(path[-1])))
            if holder is data:
                lane.name = "Next item" if children.runs == "per_item" else "Again"
            else:
                lane.name = without_braces(branch_name(holder, number), self.document)
                lane.jump = self._jump(holder)
            card.lanes.append(lane)
        return card

    def _problem(self, block_id: str) -> str:
        problems = self.document.problems.get(block_id, [])
        urgent = (it for it in problems if it.severity == "mistake" or it.field == "needs")
        return next((problem.message for problem in urgent), "")

    def _jump(self, data: dict[str, Any]) -> str:
        target = str(data.get("next_block_label") or "")
        if block := self.document.blocks.get(target):
            return f"{block.number}. {block.title}"
        return "the end of this list" if target == END else target


def branch_name(branch: dict[str, Any], number: int) -> str:
    return str(branch.get("description") or condition_words(branch) or f"Branch {number}")


def _summary(data: dict[str, Any]) -> str:
    cls = class_of(data)
    try:
        if summary := cls.summary(data):
            return str(summary)
    except (TypeError, ValueError, LookupError, AttributeError):
        return ""  # The fields are wrong, which the card says in place of this.
    lists = (key for key, shape in shape_of(cls).fields.items() if Control("list") in shape.marks)
    rows = next((data[key] for key in lists if isinstance(data.get(key), str)), "")
    return condition_words(data) or rows


def palette() -> list[tuple[Group, list[tuple[Spec, str]]]]:
    """Each heading with its block types and what they do."""
    types = sorted(block_types().values(), key=lambda cls: (cls.spec.position, cls.spec.name))
    groups = (
        (group, [(cls.spec, about(cls)) for cls in types if cls.spec.group == group])
        for group in Group
    )
    return [(group, members) for group, members in groups if members]


def about(cls: type) -> str:
    return " ".join((cls.__doc__ or "").partition("\n\n")[0].split())
