"""What can be done to a draft's blocks. Each gesture on the canvas is one operation."""

from copy import deepcopy
from typing import Any, Literal

from pydantic import BaseModel

from blocks.fields import BlockData
from blocks.language import yaml_io
from blocks.workflows.registry import block_types, class_of
from blocks.workflows.tree import labels_in, memories_in, walk_blocks
from builder.editor import references
from builder.editor.document import (
    WORKFLOW,
    Document,
    Place,
    RefusedError,
    free_name,
    index_in,
    require_free,
)
from builder.editor.loop_items import keep_item, keep_item_of_copy, loop_around
from builder.editor.sources import name_source


class Operation(BaseModel):
    def apply(self, document: Document) -> str | None:
        """Change the document, and give the id of a block to select. Raises `RefusedError`."""
        raise NotImplementedError

    @property
    def typed_in(self) -> str:
        """Names the field, where a burst of these operations is one step for undo."""
        return ""

    def removes(self, document: Document) -> Any:
        """The data that it would throw away."""
        return None


class Insert(Operation):
    """Add whole blocks. A label that is missing or taken is replaced, along with its uses."""

    op: Literal["insert"] = "insert"
    blocks: list[BlockData]
    place: Place = Place()

    def apply(self, document: Document) -> str | None:
        return _insert(document, deepcopy(self.blocks), self.place)


class Add(Operation):
    """Add a new block of a type."""

    op: Literal["add"] = "add"
    block_type: str
    place: Place = Place()

    def apply(self, document: Document) -> str | None:
        if self.block_type not in block_types():
            raise RefusedError(f'There is no block type "{self.block_type}".')
        fields = deepcopy(block_types()[self.block_type].spec.starts_with)
        block = {"block_type": self.block_type, "label": None, **fields}
        label = _insert(document, [block], self.place)
        name_source(document, block)
        return label


class Paste(Operation):
    """Add the blocks of some YAML: one block, a list of them, or a workflow."""

    op: Literal["paste"] = "paste"
    text: str
    place: Place = Place()

    def apply(self, document: Document) -> str | None:
        try:
            pasted = [parsed.data for parsed in yaml_io.parse(self.text)]
        except yaml_io.YamlError as error:
            raise RefusedError(f"Line {error.line} of what you pasted: {error}") from None
        data = pasted[0] if len(pasted) == 1 else None
        document.text.learn(self.text, data)
        blocks = data.get("blocks", [data]) if isinstance(data, dict) else data
        is_list = isinstance(blocks, list) and blocks
        if not is_list or not all(
            isinstance(it, dict) and "block_type" in it for it in blocks or []
        ):
            raise RefusedError("What you pasted is not a block. Copy a block, or its YAML, first.")
        copies = list(blocks or [])
        for copy in copies:
            keep_item_of_copy(document, copy, self.place)
        return _insert(document, copies, self.place)


class Duplicate(Operation):
    op: Literal["duplicate"] = "duplicate"
    block: str

    def apply(self, document: Document) -> str | None:
        original = document.block(self.block)
        text = document.text.excerpt([original.data])
        copies = yaml_io.parse(text)[0].data
        document.text.learn(text, copies)
        _give_labels(copies, document.names_in_use())
        after = int(original.at[-1]) + 1
        document.value_at(original.at[:-1])[after:after] = copies
        return str(copies[0]["label"])


class Move(Operation):
    op: Literal["move"] = "move"
    block: str
    place: Place

    def apply(self, document: Document) -> str | None:
        moved = document.block(self.block)
        if self.place.owner != WORKFLOW and moved.holds(document.block(self.place.owner).at):
            raise RefusedError("A block cannot be moved into itself.")
        if self.place.before != self.block:
            keep_item(document, moved.data, loop_around(document, moved), self.place)
            Delete(block=self.block).apply(document)
            document.insert([moved.data], self.place)
        return None


class Delete(Operation):
    op: Literal["delete"] = "delete"
    block: str

    def apply(self, document: Document) -> str | None:
        deleted = document.block(self.block)
        siblings = document.value_at(deleted.at[:-1])
        del siblings[index_in(siblings, deleted.data)]
        return None

    def removes(self, document: Document) -> Any:
        return document.block(self.block).data


class Rename(Operation):
    """Give a block another label. Its uses follow."""

    op: Literal["rename"] = "rename"
    block: str
    name: str

    def apply(self, document: Document) -> str | None:
        renamed, name = document.block(self.block), self.name.strip()
        if name != renamed.id:
            require_free(name, document.names())
            # What earlier runs did is filed under its label, unless that is another loop's memory.
            owners = [data for it, _, data in memories_in(document.data) if it == renamed.id]
            if len(owners) == 1 and owners[0] is renamed.data:
                renamed.data.setdefault("seen_as", renamed.id)
            renamed.data["label"] = name
            if not renamed.id.startswith(WORKFLOW):
                references.rename(document.data, {renamed.id: name})
                document.renamed[renamed.id] = name
        return name


class NameSubflow(Operation):
    """Make a subflow or, given its `old` name, rename it. Its calls follow."""

    op: Literal["name_subflow"] = "name_subflow"
    old: str | None = None
    name: str = ""

    def apply(self, document: Document) -> str | None:
        if not isinstance(document.data.get("subflows"), dict):
            document.data["subflows"] = {}
        subflows, name = document.data["subflows"], self.name.strip()
        if self.old is None:
            subflows[free_name(name or "part", set(subflows))] = []
        elif name != self.old:
            require_free(name, set(subflows))
            rename_key(subflows, self.old, name)
            references.rename_subflow(document.data, self.old, name)
        return None


def rename_key(mapping: dict[str, Any], old: str, new: str) -> None:
    """In place, and keeping the order."""
    entries = [(new if key == old else key, value) for key, value in mapping.items()]
    mapping.clear()
    mapping.update(entries)


def _insert(document: Document, blocks: list[BlockData], place: Place) -> str | None:
    _give_labels(blocks, document.names_in_use())
    document.insert(blocks, place)
    return str(blocks[0]["label"]) if blocks else None


def _give_labels(blocks: list[BlockData], taken: set[str]) -> None:
    everything = [data for _, data in walk_blocks(blocks)]
    own = labels_in(blocks) | references.used_by(everything)
    changed = {}
    for data in everything:
        label = data.get("label")
        if str(data.get("seen_as")) in taken:
            data.pop("seen_as", None)  # A copy has done nothing yet.
        if not isinstance(label, str):
            words = str(data.get("title") or class_of(data).spec.name)
            data["label"] = free_name(words, taken | own)
        elif label in taken:
            data["label"] = changed[label] = free_name(label, taken | own)
        taken.add(data["label"])
    references.rename_in(everything, changed)
