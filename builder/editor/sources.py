"""Keeps a block reading what it read, when the blocks above it are rearranged.

A file may name data by position: `_` is the previous block's result, and `steps[0]` the first's.
"""

import re
from dataclasses import dataclass
from typing import Any

from blocks.fields import AfterItem, BlockData, Children, IsCondition, Verbatim
from blocks.language.evaluation import is_dynamic
from blocks.language.shapes import Location, shape_of
from blocks.workflows.registry import class_of, name_of
from blocks.workflows.tree import all_blocks, child_lists
from builder.editor import references
from builder.editor.document import Document, todo_of

PREVIOUS = "$ _"
BY_NUMBER = re.compile(r"(?<![.\w])(?P<table>steps|inputs|outputs)\[\s*(?P<number>\d+)\s*\]")


@dataclass(frozen=True)
class _Feeder:
    """What `_` is for a block: an earlier block's result, or a loop's item."""

    block: BlockData
    part: str

    @property
    def reference(self) -> str:
        return f"{{{{ {self.block.get('label')}.{self.part} }}}}"

    def is_same(self, other: "_Feeder | None") -> bool:
        return other is not None and other.block is self.block and other.part == self.part


class Sources:
    """Made before an operation. After it, call `keep`."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.blocks = dict(all_blocks(document.data))
        self.fed_by = {id(data): _feeder(self.blocks, at) for at, data in self.blocks.items()}

    def keep(self) -> None:
        blocks = dict(all_blocks(self.document.data))
        now_at = {id(data): at for at, data in blocks.items()}
        for was_at, data in self.blocks.items():
            if id(data) not in now_at:
                continue
            self._renumber(data, was_at, now_at)
            old = self.fed_by[id(data)]
            if old and not old.is_same(_feeder(blocks, now_at[id(data)])):
                self._feeder_changed(data, old, still_exists=id(old.block) in now_at)

    def _feeder_changed(self, data: BlockData, old: _Feeder, *, still_exists: bool) -> None:
        unnamed = _fields_that_take_the_previous(data)
        if unnamed and still_exists:
            data.update(dict.fromkeys(unnamed, old.reference))
            say(self.document, f"“{name_of(data)}” still uses “{name_of(old.block)}”.")
        if (unnamed and not still_exists) or _uses_previous(data):
            uses = f"the result above it, which is no longer “{name_of(old.block)}”"
            warn(self.document, data, uses)

    def _renumber(self, data: BlockData, was_at: Location, now_at: dict[int, Location]) -> None:
        numbered = was_at[:2] if was_at[0] == "subflows" else ("blocks",)

        def follow(use: re.Match[str]) -> str:
            meant = self.blocks.get((*numbered, int(use["number"])))
            at = now_at.get(id(meant), ())
            if at and at[0] == numbered[0] and len(at) == len(numbered) + 1:
                return use[0] if at[-1] == int(use["number"]) else f"{use['table']}[{at[-1]}]"
            if meant is not None:
                warn(self.document, data, f"{use[0]}, which is no longer “{name_of(meant)}”")
            return use[0]

        def change(text: str, marks: tuple[Any, ...]) -> str:
            is_condition = any(isinstance(mark, IsCondition) for mark in marks)
            is_evaluated = Verbatim() not in marks and (is_condition or is_dynamic(text))
            return BY_NUMBER.sub(follow, text) if is_evaluated else text

        references.rewrite(data, shape_of(class_of(data)), change)


def warn(document: Document, data: BlockData, uses: str) -> None:
    say(document, f"Check “{name_of(data)}”: it uses {uses}.")
    if (todo := f"Check this block: it uses {uses}.") not in todo_of(data):
        data["todo"] = [*todo_of(data), todo]


def say(document: Document, remark: str) -> None:
    if remark not in document.remark:
        document.remark = f"{document.remark} {remark}".strip()


def name_source(document: Document, data: BlockData) -> None:
    """A new block says which block it reads, so that it goes on reading that one."""
    blocks = dict(all_blocks(document.data))
    at = next(at for at, it in blocks.items() if it is data)
    if feeder := _feeder(blocks, at):
        own = dict(data)
        data.clear()
        data.update({key: own.pop(key) for key in ("block_type", "label")})
        data.update(dict.fromkeys(_fields_that_take_the_previous(data | own), feeder.reference))
        data.update(own)


def reads_previous(data: BlockData) -> bool:
    return bool(_fields_that_take_the_previous(data)) or _uses_previous(data)


def _feeder(blocks: dict[Location, BlockData], at: Location) -> _Feeder | None:
    for index in reversed(range(int(at[-1]))):
        above = blocks.get((*at[:-1], index))
        if above is not None and above.get("disabled") is not True:
            return _Feeder(above, "output")
    outer_at = next((at[:end] for end in reversed(range(len(at))) if at[:end] in blocks), None)
    if outer_at is None:
        return None
    outer = blocks[outer_at]
    runs = next(how.runs for where, how, _ in child_lists(outer) if (*outer_at, *where) == at[:-1])
    if runs == "per_item":
        return _Feeder(outer, "current_item")
    return None if runs == "repeatedly" else _feeder(blocks, outer_at)


def _fields_that_take_the_previous(data: BlockData) -> list[str]:
    fields = class_of(data).model_fields.items()
    return [key for key, it in fields if it.default == PREVIOUS == data.get(key, PREVIOUS)]


def _uses_previous(data: BlockData) -> bool:
    """In a formula or code, or in the rules of a loop that repeats."""
    shape = shape_of(class_of(data))
    repeats = any(Children("repeatedly") in it.marks for it in shape.fields.values())
    if repeats and not data.get("condition"):
        return True
    # In some fields, `_` is its own value or its item's.
    skipped = {key for key, it in shape.fields.items() if _gives_own_value(key, it.marks)}
    own = {key: value for key, value in data.items() if key not in skipped}
    return references.mentions(own, shape, "_")


def _gives_own_value(key: str, marks: tuple[Any, ...]) -> bool:
    return key in ("transform", "reduce") or any(isinstance(it, AfterItem) for it in marks)
