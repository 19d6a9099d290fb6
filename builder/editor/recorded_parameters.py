"""The parameters that a recording adds, and the later steps that name a record by one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from blocks.language.evaluation import is_dynamic
from blocks.language.shapes import parts
from blocks.services.browser.live.following import COMMANDS
from blocks.services.browser.live.steps import Done, Row
from blocks.services.browser.templating import literal
from builder.editor.document import Document, RefusedError, free_name
from builder.editor.field_operations import SetField
from builder.editor.operations import Operation
from builder.editor.recorded_values import action_of


@dataclass
class Asked:
    key: str
    title: str

    @property
    def template(self) -> str:
        return f"{{{{ {self.key} }}}}"


class AskFor(Operation):
    """Make a typed value a parameter, with what was typed as its default."""

    op: Literal["ask_for"] = "ask_for"
    block: str
    action: Done

    def apply(self, document: Document) -> str | None:
        typed = action_of(self.action, None)
        for _, action in reversed(list(parts(document.block(self.block).data.get("actions")))):
            is_it = isinstance(action, dict) and action.get("value") == typed.get("value", "")
            if is_it and (
                action.get("target") == typed.get("target") or is_dynamic(str(action.get("target")))
            ):
                title = self.action.called or "Value"
                key = _add_parameter(document, title, type="string", default=self.action.value)
                action["value"] = f"{{{{ {key} }}}}"
                self._carry_on(document, Asked(key, title))
                return None
        raise RefusedError("That value is no longer in the draft.")

    def _carry_on(self, document: Document, asked: Asked) -> None:
        """To the steps that were recorded before the value was chosen."""
        at = list(document.blocks).index(document.block(self.block).id)
        for block in list(document.blocks.values())[at:]:
            use_parameters(block.data.get("actions"), {str(self.action.value): asked})


def asked_values(document: Document) -> dict[str, Asked]:
    """The parameters that some step types or chooses, by their default."""
    entered = [
        action.get("value")
        for block in document.blocks.values()
        for _, action in parts(block.data.get("actions"))
        if isinstance(action, dict)
    ]
    found = {}
    for _, it in parts(document.data.get("parameters")):
        if isinstance(it, dict) and isinstance(it.get("default"), str) and it["default"]:
            asked = Asked(str(it.get("key")), str(it.get("title") or it.get("key")))
            if asked.template in entered:
                found[it["default"]] = asked
    return found


def _names_of_records(actions: Any) -> Iterator[tuple[dict[str, Any], str]]:
    """Each target, with a key that may name a record. A button's words are a command."""
    for _, action in parts(actions):
        target = action.get("target") if isinstance(action, dict) else None
        if isinstance(target, dict):
            is_command = COMMANDS.fullmatch(str(target.get("words")))
            is_name = target.get("role") in ("link", "cell", "text") and not is_command
            yield from ((target, key) for key in ["row", "also", *(["words"] if is_name else [])])


def use_parameters(actions: Any, asked: dict[str, Asked]) -> None:
    """A record that was searched for is then opened, whichever is asked for."""
    for target, key in _names_of_records(actions):
        for value, parameter in asked.items():
            if target.get(key) == literal(value):
                target[key] = parameter.template


def drop_parameters(actions: Any, asked: dict[str, Asked], row: Row) -> None:
    """For steps that are to serve every row, and not the one that was asked for."""
    for target, key in _names_of_records(actions):
        for value, parameter in asked.items():
            if target.get(key) == parameter.template and value in row.values.values():
                target[key] = literal(value)


def with_file(document: Document, done: Done, item: Row | None) -> dict[str, Any]:
    """An upload's file comes from the loop's item, or else is asked for."""
    action = action_of(done, item)
    if done.column is None:
        key = _add_parameter(document, done.called or "File", type="file")
        action["value"] = f"{{{{ {key} }}}}"
    return action


def drop_unused_file(document: Document, value: Any) -> None:
    """The file that was asked for in an upload's place."""
    key = str(value).strip("{} ")
    parameters = document.data.get("parameters")
    if isinstance(parameters, list) and not re.search(
        rf"\b{re.escape(key)}\b", str(document.data["blocks"])
    ):
        for index in reversed(range(len(parameters))):
            if isinstance(parameters[index], dict) and parameters[index].get("key") == key:
                del parameters[index]


def _add_parameter(document: Document, title: str, **fields: Any) -> str:
    key = free_name(title[:40], document.names_in_use())
    if not isinstance(document.data.get("parameters"), list):
        SetField(block="@", path=["parameters"], value=[]).apply(document)
    document.data["parameters"].append({"key": key, "title": title, **fields})
    return key
