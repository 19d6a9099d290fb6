"""A draft as data: finding its blocks and the places between them."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from keyword import iskeyword
from typing import Any

from pydantic import BaseModel

from blocks.fields import BlockData, Children
from blocks.language.problems import Problem
from blocks.language.scope import RESERVED
from blocks.language.shapes import Location, Shape, parts, shape_of
from blocks.loader import Loaded, load
from blocks.workflows.checks import ALWAYS_KNOWN, END
from blocks.workflows.registry import class_of, name_of
from blocks.workflows.tree import all_blocks, memories_in
from builder.editor import references
from builder.editor.yaml_text import YamlText, same

WORKFLOW = "@"
"""Stands where a block's id would, for the workflow's own settings."""


class RefusedError(ValueError):
    """An operation that cannot be done, in words for the person who tried."""


class Place(BaseModel):
    """A gap in a list of blocks. The default is the end of the main flow."""

    owner: str = WORKFLOW  # The id of the block that holds the list.
    path: list[str | int] = ["blocks"]  # Where the list is in its owner.
    before: str | None = None  # The id of the block after the gap.


@dataclass(frozen=True)
class Found:
    id: str  # Its label or, while that is missing or not unique, its location.
    number: int
    at: Location
    data: BlockData

    @property
    def title(self) -> str:
        return name_of(self.data)

    @property
    def label(self) -> str:
        return str(self.data.get("label", ""))

    def holds(self, at: Location) -> bool:
        return at[: len(self.at)] == self.at


@lru_cache(maxsize=16)
def read(source: str) -> Loaded:
    """`load`, remembered: each edit starts from the text that the last one ended with."""
    return load(source)


class Document:
    """A draft's data, to be changed in place and then written back with `source`."""

    def __init__(self, source: str, deleted_title: Callable[[str], str] = lambda _: "") -> None:
        """`deleted_title` gives, for a label, the name that a deleted block's card showed."""
        self.loaded, self._deleted_title = read(source), cache(deleted_title)
        self.is_readable = isinstance(self.loaded.document, dict)
        copy = json.loads(json.dumps(self.loaded.document))
        self.data: dict[str, Any] = copy if self.is_readable else {}
        self.renamed: dict[str, str] = {}
        self.renamed_parameters: list[list[str]] = []
        self.remark = ""  # What an operation did besides what was asked, to tell the person.

    @cached_property
    def text(self) -> YamlText:
        return YamlText(self.loaded.source, self.data)

    @cached_property
    def blocks(self) -> dict[str, Found]:
        """By id, as they were when first asked for."""
        found = list(all_blocks(self.data))
        uses = Counter(str(data.get("label")) for _, data in found)
        blocks = {}
        for number, (at, data) in enumerate(found, start=1):
            label = data.get("label")
            is_sound = isinstance(label, str) and label.isidentifier() and uses[label] == 1
            key = str(label) if is_sound else WORKFLOW + ".".join(map(str, at))
            blocks[key] = Found(key, number, at, data)
        return blocks

    @cached_property
    def by_location(self) -> dict[Location, Found]:
        return {block.at: block for block in self.blocks.values()}

    @cached_property
    def problems(self) -> dict[str, list[Problem]]:
        """By the id of the innermost block that each is in."""
        grouped: dict[str, list[Problem]] = {}
        for problem in map(self.in_the_editor, self.loaded.problems):
            around = self.around(problem.location)
            grouped.setdefault(around[-1].id if around else WORKFLOW, []).append(problem)
        return grouped

    @property
    def mistakes(self) -> list[Problem]:
        """The problems that keep the editor from publishing."""
        problems = map(self.in_the_editor, self.loaded.problems)
        return [it for it in problems if it.severity == "mistake"]

    def in_the_editor(self, problem: Problem) -> Problem:
        """In the words of the canvas, where nothing unfinished passes."""
        message = problem.without_labels or problem.message
        if name := problem.unknown_name:
            title = self._deleted_title(name) or name.replace("_", " ").capitalize()
            message = (
                f"This uses a block or parameter that is not in the workflow (“{title}”). "
                "If it was deleted, undo that, or pick other data here."
            )
        severity = "mistake" if problem.is_unfinished else problem.severity
        return replace(problem, message=message, severity=severity)

    def around(self, at: Location) -> list[Found]:
        """The blocks that hold a location, or are at it, outermost first."""
        starts = (at[:end] for end in range(len(at) + 1))
        return [self.by_location[start] for start in starts if start in self.by_location]

    def block(self, block_id: str) -> Found:
        if block_id not in self.blocks:
            raise RefusedError(f'The block "{block_id}" is no longer in the draft.')
        return self.blocks[block_id]

    def owner(self, block_id: str) -> dict[str, Any]:
        return self.data if block_id == WORKFLOW else self.block(block_id).data

    def value_at(self, at: Location) -> Any:
        value: Any = self.data
        for part in at:
            value = value[part]
        return value

    def insert(self, blocks: list[BlockData], place: Place) -> None:
        siblings: Any = self.owner(place.owner)
        try:
            for part in place.path[:-1]:
                siblings = siblings[part]
            if siblings.get(place.path[-1]) is None:
                siblings[place.path[-1]] = []
            siblings = siblings[place.path[-1]]
            after = self.block(place.before).data if place.before else None
            index = index_in(siblings, after) if after is not None else len(siblings)
            siblings[index:index] = blocks
        except (LookupError, TypeError, AttributeError):
            raise RefusedError("That place is no longer in the draft.") from None

    def names(self) -> set[str]:
        """Every label, parameter key and constant."""
        labels = [data.get("label") for _, data in all_blocks(self.data)]
        keys = [
            it.get("key") for _, it in parts(self.data.get("parameters")) if isinstance(it, dict)
        ]
        constants = [key for key, _ in parts(self.data.get("constants"))]
        return {name for name in (*labels, *keys, *constants) if isinstance(name, str)}

    def names_in_use(self) -> set[str]:
        """Also those that are gone but still referred to: what took one would inherit its uses."""
        blocks = [data for _, data in all_blocks(self.data)]
        memories = {name for name, _, _ in memories_in(self.data)}
        return self.names() | memories | references.used_by(blocks, self.data)

    def source(self) -> str:
        """The YAML for the data as it is now."""
        if same(self.data, self.loaded.document):
            return self.loaded.source
        written = self.text.written()
        return written if same(read(written).document, self.data) else self.text.rewritten()


def todo_of(data: dict[str, Any]) -> list[str]:
    todo = data.get("todo")
    return [todo] if todo and isinstance(todo, str) else [str(it) for _, it in parts(todo)]


def index_in(items: list[Any], item: Any) -> int:
    """By identity: two unfinished blocks may be equal."""
    for index, candidate in enumerate(items):
        if candidate is item:
            return index
    raise LookupError(item)


def free_name(words: str, taken: set[str]) -> str:
    """An identifier like `words` that is not taken, and hides nothing built in."""
    plain = unicodedata.normalize("NFKC", words).lower()
    stem = re.sub(r"_\d+$", "", re.sub(r"\W+", "_", plain).strip("_"))
    stem = stem if stem.isidentifier() else "block"
    name, number = stem, 1
    while name in taken or name in RESERVED or name in ALWAYS_KNOWN or iskeyword(name):
        number += 1
        name = f"{stem}_{number}"
    return name


def require_free(name: str, taken: set[str]) -> None:
    if not name.isidentifier() or iskeyword(name):
        hint = f'Use letters, digits and _, like "{free_name(name, taken)}".'
        raise RefusedError(f'"{name}" cannot be a name. {hint}')
    if name in taken or name in RESERVED or name == END:
        raise RefusedError(f'The name "{name}" is taken. Choose another.')


def slots(
    data: dict[str, Any], shape: Shape | None = None, at: Location = ()
) -> Iterator[tuple[Location, Children, dict[str, Any]]]:
    """Where a block holds lists of blocks, written or not yet, each with the mapping it is in."""
    for key, inner in (shape or shape_of(class_of(data))).fields.items():
        if children := inner.mark(Children):
            yield (*at, key), children, data
        elif inner.item and inner.item.kind == "model":
            for index, item in parts(data.get(key)):
                if isinstance(item, dict):
                    yield from slots(item, inner.item, (*at, key, index))
