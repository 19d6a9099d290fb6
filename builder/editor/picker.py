"""The data picker's tree: everything in sight, each with its expression and a sample."""

import json
from dataclasses import dataclass, field
from typing import Any

from blocks.language.items import naming_fields
from blocks.language.shapes import parts
from blocks.language.values import to_text
from blocks.workflows.registry import class_of
from builder.editor.document import Found, slots
from builder.editor.sample_scope import Sight, list_field
from builder.editor.wording import name_words

MOST_FIELDS = 60
DEEPEST = 4
RUN_WORDS = {
    "files": "All files so far",
    "url": "Link to this run",
    "id": "Id of this run",
}


@dataclass
class Node:
    words: str
    expression: str = ""  # Empty for a heading.
    sample: str = ""
    icon: str = ""
    nodes: "list[Node]" = field(default_factory=list)
    is_open: bool = False


def tree(sight: Sight) -> list[Node]:
    """The loops' items first, since a block in a loop mostly wants those."""
    roots = []
    for loop in reversed(sight.loops):
        item = sight.scope.look_up(loop.label)["current_item"]
        own = [Node("Its position, from 1", f"{loop.label}.current_index + 1", "1", "hash")]
        root = _node(f"This item of {loop.title}", f"{loop.label}.current_item", item)
        roots.append(Node(root.words, root.expression, root.sample, "repeat", root.nodes + own))
    asked = [
        _node(name_words(key), key, it) for key, it in (sight.inputs | sight.constants).items()
    ]
    if asked:
        roots.append(Node("Parameters", icon="text-cursor-input", nodes=asked, is_open=True))
    blocks = [_block(sight, block) for block in sight.blocks]
    for node in roots[:1] if sight.loops else blocks[-1:]:
        node.is_open = True
    roots += blocks
    if state := sight.scope.state:
        roots.append(Node("Remembered values", icon="bookmark", nodes=_inside("state", state, 1)))
    run = dict(sight.scope.look_up("run"))
    if variables := _inside("run.variables", run.pop("variables"), 1):
        roots.append(Node("Variables", icon="braces", nodes=variables))
    facts = [_node(RUN_WORDS.get(k) or name_words(k), f"run.{k}", it) for k, it in run.items()]
    roots.append(Node("This run", icon="play", nodes=facts))
    if secrets := sight.scope.look_up("secrets"):
        roots.append(Node("Secrets", icon="key-round", nodes=_inside("secrets", secrets, 1)))
    return roots


def item_names(sight: Sight, loop: Found) -> list[Node]:
    """What can name an item of `loop`. Each comes with whose item it is, since two suppliers
    may both have an invoice 1001."""
    owners = [f"{key}.name" for key, it in sight.inputs.items() if _is_credential(it)]
    for outer in sight.loops:
        item = sight.scope.look_up(outer.label)["current_item"]
        steps = "".join(map(step_to, naming_fields([item])[:1]))
        owners.append(f"{outer.label}.current_item{steps}")

    def named(expression: str) -> str:
        return f'[{", ".join([*owners, expression])}] | join(" / ")' if owners else expression

    items = sight.value_of(list_field(loop.data))
    item = next(iter(items), None) if isinstance(items, list | dict) else None
    fields = _inside("current_item", item, DEEPEST) if isinstance(item, dict) else []
    nodes = [Node(it.words, named(it.expression), it.sample, it.icon) for it in fields]
    words = f"Each item of {loop.title}"
    return [Node(words, named("current_item"), _sample(item), "repeat", nodes, is_open=True)]


def _is_credential(value: Any) -> bool:
    return isinstance(value, dict) and {"name", "password"} <= value.keys()


def columns(sight: Sight, block: Found) -> list[str]:
    """The fields of the rows, or of the value, that a block's rules are about."""
    given = list_field(block.data) or block.data.get("value")
    rows = sight.value_of(given) if given else sight.scope.last
    # Branches and loops test the value as a whole, and a list has no columns of its own.
    goes_row_by_row = isinstance(rows, list) and not any(slots(block.data))
    row = next(iter(rows), None) if goes_row_by_row else rows
    examples = [class_of(it.data).spec.sample for it in sight.blocks if it.label in sight.guessed]
    if not isinstance(row, dict) or rows in examples:
        return []
    return list(row)[:MOST_FIELDS]


def _block(sight: Sight, block: Found) -> Node:
    record = sight.scope.record_of(block.label)
    assert record is not None
    node = _node(f"{block.number}. {block.title}", f"{block.label}.output", record.value)
    node.icon = class_of(block.data).spec.icon
    if isinstance(record.output, dict) and record.output != record.value:
        extra = {key: it for key, it in record.output.items() if it != record.value}
        details = _inside(block.label, extra, 2)
        node.nodes += [Node("More about it", icon="info", nodes=details)] if details else []
    if block.label in sight.guessed:
        node.sample = "Example" if node.nodes else "Not tested yet"
    elif block.label in sight.samples.outdated:
        node.sample = "Test it again"
    return node


def _node(words: str, expression: str, value: Any, depth: int = 1) -> Node:
    inner = _inside(expression, value, depth + 1) if depth < DEEPEST else []
    return Node(words, expression, _sample(value), _icon(value), inner)


def _inside(expression: str, value: Any, depth: int) -> list[Node]:
    if _is_file(value):
        value = {key: value.get(key) for key in ("filename", "file_size", "url")}
    if isinstance(value, dict):
        fields = list(value.items())[:MOST_FIELDS]
        return [_node(name_words(key), expression + step_to(key), it, depth) for key, it in fields]
    if not isinstance(value, list):
        return []
    nodes = [Node("How many", f"{expression} | length", str(len(value)), "hash")]
    if value:
        nodes.append(_node("The first", f"{expression}[0]", value[0], depth))
    first = value[0] if value and isinstance(value[0], dict) else {}
    for key, cell in list(parts({"filename": ""} if _is_file(first) else first))[:MOST_FIELDS]:
        if not isinstance(cell, dict | list) and "." not in str(key):
            every = f'{expression} | map(attribute={_quoted(str(key))}) | join(", ")'
            cells = (to_text(row.get(key)) for row in value[:5] if isinstance(row, dict))
            nodes.append(Node(f"Every {key}", every, ", ".join(cells)[:60], "list"))
    return nodes


def step_to(key: str) -> str:
    return f".{key}" if key.isidentifier() and not key.startswith("_") else f"[{_quoted(key)}]"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _is_file(value: Any) -> bool:
    return isinstance(value, dict) and {"artifact_id", "filename"} <= value.keys()


def _sample(value: Any) -> str:
    if _is_file(value):
        return to_text(value["filename"])
    if isinstance(value, list):
        first = next(iter(value), None)
        noun = "file" if _is_file(first) else "row" if isinstance(first, dict) else "item"
        return f"{len(value):,} {noun}{'s' * (len(value) != 1)}"
    if isinstance(value, dict):
        return f"{len(value):,} value{'s' * (len(value) != 1)}"
    return to_text(value)[:60]


def _icon(value: Any) -> str:
    icons = {bool: "toggle-left", int: "hash", float: "hash", list: "list", dict: "braces"}
    return "file" if _is_file(value) else icons.get(type(value), "type")
