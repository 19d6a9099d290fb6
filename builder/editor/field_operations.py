"""What a settings form does to the fields of a block, or of the workflow.

A path leads from the block to a field. In a mapping a number means the nth entry, so that a
row can be typed in while its name is still changing.
"""

from typing import Any, Literal

from blocks.language import yaml_io
from blocks.language.rules import WITHOUT_VALUE, Rule
from blocks.language.shapes import Shape, parts, shape_of
from blocks.language.values import to_text
from blocks.language.workflow import Workflow
from blocks.wording import counted
from blocks.workflows.registry import class_of
from builder.editor import references
from builder.editor.document import WORKFLOW, Document, RefusedError, free_name, require_free, slots
from builder.editor.field_types import TARGET, spelled_out
from builder.editor.operations import Operation, rename_key


class FieldOperation(Operation):
    block: str
    path: list[str | int]

    def trail(self, document: Document) -> list[tuple[Any, Any, Shape]]:
        """Each mapping or list on the way, made if it is missing, with the key into it."""
        holder: Any = document.owner(self.block)
        shape = shape_of(Workflow if self.block == WORKFLOW else class_of(holder))
        steps = []
        for depth, part in enumerate(self.path):
            keys = [key for key, _ in parts(holder)]
            if isinstance(part, int) and not 0 <= part < len(keys):
                raise RefusedError("That row is no longer in the draft.")
            key = keys[part] if isinstance(part, int) else part
            steps.append((holder, key, shape))
            if depth + 1 < len(self.path):
                inner = holder[key] if key in keys else None
                if not isinstance(inner, dict):
                    inner = spelled_out(inner, shape.part(key).marks)
                if not isinstance(inner, dict) and isinstance(self.path[depth + 1], str):
                    inner = {}
                _put(holder, key, inner, shape)
                holder, shape = inner, shape.part(key)
        if not steps:
            raise RefusedError("Say which field to change.")
        return steps


class SetField(FieldOperation):
    op: Literal["set"] = "set"
    value: Any
    # Typed text stays text, unless the field can take the number or truth value that it spells.
    read: Literal["exact", "text", "scalar", "number"] = "exact"

    @property
    def typed_in(self) -> str:
        return "" if self.read == "exact" else f"{self.block} {self.path}"

    def apply(self, document: Document) -> str | None:
        is_row = bool(self.path) and isinstance(self.path[-1], int)
        if not is_row and (self.value is None or (self.value == "" and self.read != "exact")):
            return Unset(block=self.block, path=self.path).apply(document)
        *outer, (holder, key, shape) = self.trail(document)
        old = dict(parts(holder)).get(key)
        if self.read == "exact" and _is_thrown_away(old, self.value):
            document.remark = "That emptied the field. Undo brings back what was in it."
        _put(holder, key, self.meant(), shape)
        if shape.model is Rule and key == "op" and self.value in WITHOUT_VALUE:
            holder.pop("value", None)
        if TARGET in shape.marks and spelled_out(self.value, shape.marks) == holder:
            parent, name, _ = outer[-1]
            parent[name] = self.value  # A target that is only words is written as those.
        return None

    def meant(self) -> Any:
        if self.read in ("exact", "text") or not isinstance(self.value, str):
            return self.value
        scalar = yaml_io.plain_scalar(self.value.strip())
        if self.read == "number":
            return scalar if type(scalar) in (int, float) else self.value
        return scalar if scalar is not None and to_text(scalar) == self.value else self.value


class Unset(FieldOperation):
    """Remove a field or a row."""

    op: Literal["unset"] = "unset"

    def apply(self, document: Document) -> str | None:
        *outer, (holder, key, shape) = self.trail(document)
        if isinstance(holder, list) or key in holder:
            if count := _blocks_in(holder[key]):
                removed = counted(count, "block")
                document.remark = f"That also removed {removed} inside it. Undo brings it all back."
            del holder[key]
        # An emptied target would still count as given.
        if TARGET in shape.marks and not holder and outer[-1][2].kind == "model":
            parent, name, _ = outer[-1]
            del parent[name]
        return None

    def removes(self, document: Document) -> Any:
        holder, key, _ = self.trail(document)[-1]
        return dict(parts(holder)).get(key)


class TickOff(FieldOperation):
    """Remove an entry of a `todo`, and with the last one the field."""

    op: Literal["tick_off"] = "tick_off"

    def apply(self, document: Document) -> str | None:
        Unset(block=self.block, path=self.path).apply(document)
        owner = document.owner(self.block)
        if owner.get("todo") == []:
            del owner["todo"]
        return None


class AddRow(FieldOperation):
    """Add an item to a list or, with `named`, an entry with no name yet to a mapping."""

    op: Literal["add_row"] = "add_row"
    value: Any
    named: bool = False

    def apply(self, document: Document) -> str | None:
        holder, key, shape = self.trail(document)[-1]
        rows = dict(parts(holder)).get(key)
        if not isinstance(rows, dict if self.named else list):
            rows = spelled_out(rows, shape.part(key).marks)
        if not isinstance(rows, dict if self.named else list):
            rows = {} if self.named else []
        _put(holder, key, rows, shape)
        if isinstance(rows, dict):
            rows.setdefault("", self.value)
        elif isinstance(rows, list):
            value = self.value
            if self.block == WORKFLOW and self.path == ["parameters"]:
                value = {"key": free_name("parameter", document.names_in_use())}
            ends_in_otherwise = rows and isinstance(rows[-1], dict) and rows[-1].get("is_default")
            rows.insert(len(rows) - bool(ends_in_otherwise), value)
        return None


class MoveRow(FieldOperation):
    op: Literal["move_row"] = "move_row"
    by: int

    def apply(self, document: Document) -> str | None:
        holder, key, _ = self.trail(document)[-1]
        rows = list(parts(holder))
        index = [name for name, _ in rows].index(key)
        rows.insert(max(index + self.by, 0), rows.pop(index))
        if isinstance(holder, list):
            holder[:] = [value for _, value in rows]
        else:
            holder.clear()
            holder.update(rows)
        return None


class NameRow(FieldOperation):
    """Rename a mapping's entry, or a parameter. The uses of a parameter or constant follow."""

    op: Literal["name_row"] = "name_row"
    name: str

    def apply(self, document: Document) -> str | None:
        holder, key, _ = self.trail(document)[-1]
        is_parameter = isinstance(self.path[-1], str)
        old, name = holder.get(key) if is_parameter else key, self.name.strip()
        if name == old:
            return None
        if is_parameter or (self.block == WORKFLOW and self.path[:-1] == ["constants"]):
            require_free(name, document.names())
            references.rename(document.data, {old: name} if old and isinstance(old, str) else {})
        if is_parameter:
            holder[key] = name
            document.renamed_parameters.append([str(old), name])
        elif name in holder:
            raise RefusedError(f'There is a row named "{name}" already. Choose another name.')
        else:
            rename_key(holder, key, name)
        return None


def _is_thrown_away(old: Any, new: Any) -> bool:
    """When a field is switched to another way of entering it, which starts empty."""
    return bool(old) and isinstance(old, str | list | dict) and new in ("", [], {})


def _blocks_in(value: Any) -> int:
    is_block = isinstance(value, dict) and "block_type" in value
    return is_block + sum(_blocks_in(part) for _, part in parts(value))


def _put(holder: Any, key: Any, value: Any, shape: Shape) -> None:
    """A new field goes above any blocks inside, and a name under its label."""
    is_new = isinstance(holder, dict) and key not in holder
    holder[key] = value
    if not is_new or key == "finally_blocks":
        return
    keys, lists = list(holder)[:-1], {at[0] for at, _, _ in slots(holder, shape)}
    if key == "title" and "label" in keys:
        first_after = keys.index("label") + 1
    else:
        first_after = next((index for index, it in enumerate(keys) if it in lists), len(keys))
    for later in keys[first_after:]:
        holder[later] = holder.pop(later)
