"""Finds all of a workflow's mistakes before anything runs."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from blocks.base import Block, Unavailable
from blocks.errors import did_you_mean
from blocks.fields import (
    Address,
    AfterItem,
    BlockData,
    Children,
    IsCondition,
    Lazy,
    PerItem,
    RefersTo,
    Verbatim,
)
from blocks.language import conditions
from blocks.language.evaluation import compile_text, is_dynamic
from blocks.language.expressions import sentences
from blocks.language.expressions.library import LIBRARY
from blocks.language.expressions.limits import BadSyntaxError, ExpressionError
from blocks.language.items import depends_on_item
from blocks.language.problems import Problem, explain, field_name, line_of
from blocks.language.rules import Rule, lacks_value
from blocks.language.scope import LOOP_NAMES, RESERVED, RUN_NAMES
from blocks.language.shapes import Location, Shape, parts, shape_of
from blocks.language.workflow import Workflow
from blocks.workflows.registry import block_types, class_of, name_of, plugins
from blocks.workflows.tree import all_blocks, child_lists, labels_in, memories_in

END = "END"
MAX_PROBLEMS = 200
TAG = re.compile(r"\{\{.*?\}\}", re.DOTALL)
LOOPS_ITEM = re.compile(rf"(?<![.\w])(\w+)\.(?:{'|'.join(LOOP_NAMES)})\b")
IS_ENCODED = re.compile(r"\b(?:urlencode|quote)\b")
ALWAYS_KNOWN = frozenset({*RUN_NAMES, *LIBRARY, conditions.HISTORY, conditions.MEMORY})


def check(document: Any, lines: dict[Location, int] | None = None) -> list[Problem]:
    """Mistakes and notices, in the file's order. Anything at all may be passed."""
    if not isinstance(document, dict):
        return [Problem('A workflow starts with "title:" and "blocks:".', line=1)]
    checker = _Checker(document, lines or {})
    checker.check_workflow()
    return sorted(dict.fromkeys(checker.problems), key=lambda problem: problem.line or 0)


@dataclass(frozen=True)
class _Place:
    """The block being checked, and what it can see."""

    at: Location
    label: str | None = None
    known: frozenset[str] | set[str] = frozenset()
    extra: tuple[str, ...] = ()  # Names of the enclosing loop, or of one field.
    is_later: Callable[[str], bool] = lambda _: False
    siblings: Iterable[str] = ()


class _Checker:
    def __init__(self, document: dict[str, Any], lines: dict[Location, int]) -> None:
        self.document, self.lines = document, lines
        self.problems: list[Problem] = []
        self.taken: set[str] = set()
        self.labels = {str(data.get("label")): data for _, data in all_blocks(document)}
        self.loops = {
            str(data.get("label")): at
            for at, data in all_blocks(document)
            if any(how.runs in ("per_item", "repeatedly") for _, how, _ in child_lists(data))
        }
        self.lenient = document.get("undefined") == "empty" or bool(document.get("extra_inputs"))

    def report(
        self,
        place: _Place,
        field: Location,
        message: str,
        severity: Literal["mistake", "notice"] = "mistake",
        **details: Any,
    ) -> None:
        location = (*place.at, *field)
        line = line_of(location, self.lines)
        name = field_name(field) or None
        self.problems.append(
            Problem(message.strip(), severity, line, place.label, name, location, **details)
        )

    def check_workflow(self) -> None:
        top = _Place(())
        self.check_model(Workflow, self.document, top)
        for index, parameter in parts(self.document.get("parameters")):
            if isinstance(parameter, dict) and "key" in parameter:
                self.claim(parameter["key"], top, ("parameters", index, "key"))
        if isinstance(self.document.get("constants"), dict):
            for key in self.document["constants"]:
                self.claim(key, top, ("constants", key))
        inputs = frozenset(self.taken)
        self.check_value(self.document, shape_of(Workflow), replace(top, known=inputs), ())
        known = set(inputs)
        for key in ("blocks", "finally_blocks"):
            if key in self.document:
                self.check_list(self.document[key], (key,), known, ())
        if isinstance(self.document.get("subflows"), dict):
            for name, blocks in self.document["subflows"].items():
                self.check_list(blocks, ("subflows", name), set(inputs), ())
        self.check_memories()

    def check_memories(self) -> None:
        """Two loops share their seen items only if both say so."""
        memories = memories_in(self.document)
        named = {name: data for name, _, data in memories if data.get("seen_as")}
        for name, at, data in memories:
            if name in named and not data.get("seen_as"):
                message = (
                    f'This loop would leave out what "{name_of(named[name])}" has done, since that '
                    f'remembers its items under "{name}" too. Give it another name for them, in '
                    '"Remember the items under" (seen_as).'
                )
                self.report(_Place(at, name), ("seen_as",), message)

    def claim(self, name: Any, place: _Place, field: Location) -> None:
        """Check a label or key, and keep others from using it."""
        if not isinstance(name, str) or not name.isidentifier():
            hint = "Use letters, digits and _, and start with a letter."
            self.report(place, field, f'"{name}" cannot be a name. {hint}')
            return
        if name in RESERVED or name == END:
            self.report(place, field, f'"{name}" is a built-in name. Choose another.')
        elif name in self.taken:
            self.report(place, field, f'"{name}" is a duplicate: it is used already. Rename one.')
        elif name.endswith("_output") and name.removesuffix("_output") in self.labels:
            self.report(place, field, f'"{name}" already names a block\'s output. Choose another.')
        self.taken.add(name)

    def check_list(
        self, blocks: Any, at: Location, known: set[str], extra: tuple[str, ...]
    ) -> None:
        """Check blocks in order, adding their labels to `known`."""
        if not isinstance(blocks, list):
            self.report(_Place(()), at, "This takes a list of blocks, each starting with a dash.")
            return
        order = {str(b.get("label")): i for i, b in enumerate(blocks) if isinstance(b, dict)}
        for index, data in enumerate(blocks):
            if len(self.problems) > MAX_PROBLEMS:
                return
            if not isinstance(data, dict):
                self.report(_Place((*at, index)), (), "A block needs a block_type and a label.")
                continue

            def is_later(label: str, here: int = index) -> bool:
                return order.get(label, -1) > here

            label = str(data["label"]) if "label" in data else None
            self.check_block(
                data, _Place((*at, index), label, known, extra, is_later, order), known
            )

    def check_block(self, data: BlockData, place: _Place, known: set[str]) -> None:
        cls = class_of(data)
        if "label" in data:
            self.claim(data["label"], place, ("label",))
        if data.get("needs"):
            self.report(place, ("needs",), f"This block cannot run yet: {data['needs']}", "notice")
        elif cls is Unavailable:
            given = data.get("block_type")
            message = f'There is no block type "{given}". {did_you_mean(given, block_types())}'
            if failure := plugins().failures.get(str(given)):
                message = f'The plugin for "{given}" is unavailable. {failure}'
            self.report(place, ("block_type",), message if given else 'Fill in "block_type".')
        lists = list(child_lists(data))
        own = labels_in([data]) if any(c.runs == "repeatedly" for _, c, _ in lists) else frozenset()
        if own:  # A while loop's condition and body see the pass before.
            known |= own
            place = replace(place, extra=LOOP_NAMES)
        if data.get("needs") or data.get("disabled") is True or cls is Unavailable:
            common = {name: data[name] for name in data if name in Block.model_fields}
            self.check_model(Block, {"block_type": "", **common}, place)
            self.check_jump(data.get("next_block_label"), place, ("next_block_label",))
        else:
            self.check_model(cls, data, place)
            self.check_fields(data, shape_of(cls), place)
        self.check_children(data, lists, place, known)

    def check_fields(self, data: BlockData, shape: Shape, place: _Place) -> None:
        last = {name: data[name] for name in data if shape.part(name).mark(AfterItem)}
        self.check_value({name: data[name] for name in data if name not in last}, shape, place, ())
        if last:
            self.check_value(
                last, shape, replace(place, known={*place.known, *labels_in([data])}), ()
            )

    def check_children(
        self,
        data: BlockData,
        lists: list[tuple[Location, Children, list[BlockData]]],
        place: _Place,
        known: set[str],
    ) -> None:
        label = {place.label} if place.label else set()
        before = len(self.problems)
        for where, children, blocks in lists:
            is_loop = children.runs in ("per_item", "repeatedly")
            inner = set(known) if children.runs == "in_parallel" else known
            inner |= label if is_loop else set()
            self.check_list(
                blocks, (*place.at, *where), inner, LOOP_NAMES if is_loop else place.extra
            )
        if data.get("disabled") is True:  # Nothing in it runs, so it may be unfinished.
            self.problems[before:] = [p for p in self.problems[before:] if p.field == "label"]
        known |= labels_in([data]) if lists else label

    def check_model(self, model: type[BaseModel], data: dict[str, Any], place: _Place) -> None:
        try:
            model.model_validate(data)
        except ValidationError as error:
            for detail in error.errors():
                shape, literal, field = shape_of(model), False, []
                for part in detail["loc"]:
                    if shape.kind in ("model", "list", "mapping"):  # The rest names a union's arm.
                        shape = shape.part(part)
                        literal = literal or shape.left_alone
                        field.append(part)
                # What an expression gives is only known when it runs.
                is_open = is_dynamic(detail["input"]) and detail["type"] != "extra_forbidden"
                if literal or not is_open:
                    self.report(place, tuple(field), explain(detail, model))

    def check_value(self, raw: Any, shape: Shape, place: _Place, field: Location) -> None:
        if shape.mark(Children):
            if not isinstance(raw, list) and place.at:
                self.report(place, field, "This takes a list of blocks, each starting with a dash.")
        elif reference := shape.mark(RefersTo):
            self.check_reference(raw, reference, place, field)
        elif not shape.mark(Verbatim):
            if lazy := shape.mark(Lazy):
                place = replace(place, extra=place.extra + lazy.names)
            if isinstance(raw, str):
                self.check_text(raw, bool(shape.mark(IsCondition)), place, field)
                if shape.mark(PerItem):
                    self.check_differs(raw, place, field)
                if shape.mark(Address):
                    self.check_encoded(raw, place, field)
            if shape.model is Rule and isinstance(raw, dict):
                self.check_rule(raw, place, field)
            for key, value in parts(raw):
                self.check_value(value, shape.part(key), place, (*field, key))

    def check_rule(self, rule: dict[str, Any], place: _Place, field: Location) -> None:
        if lacks_value(rule):  # Only a notice, since files of 0.1.0 may leave the value out.
            message = 'This rule is unfinished. Give it a value, choose "is empty", or remove it.'
            self.report(place, (*field, "value"), message, "notice", is_unfinished=True)

    def check_text(self, text: str, is_condition: bool, place: _Place, field: Location) -> None:
        if not is_condition and not is_dynamic(text):
            return
        try:
            code = conditions.compile_condition(text) if is_condition else compile_text(text)
            names = code.names if code else {}
        except ExpressionError as error:
            self.report(place, field, str(error))
            if isinstance(error, BadSyntaxError):
                self.problems[-1] = replace(self.problems[-1], is_syntax=True)
            return
        for name, guarded in names.items():
            self.check_name(name, guarded or self.lenient, place, field)
        for label in LOOPS_ITEM.findall(text):
            if label in names and label in self.loops and label in place.known:
                self.check_inside(label, place, field)

    def check_inside(self, loop: str, place: _Place, field: Location) -> None:
        at = self.loops[loop]
        if place.at[: len(at)] != at:  # Only a notice, since files of 0.1.0 may do so.
            message = (
                f"This uses the item of “{name_of(self.labels[loop])}”, but is not in that loop. "
                "Move it there, or pick other data."
            )
            self.report(place, field, message, "notice", is_unfinished=True)

    def check_differs(self, text: str, place: _Place, field: Location) -> None:
        with suppress(ExpressionError):  # That has been reported.
            if not depends_on_item(text):
                hint = "Pick a field of the current item, such as its number."
                self.report(place, field, f"This is the same for every item. {hint}")

    def check_encoded(self, address: str, place: _Place, field: Location) -> None:
        query = TAG.sub(lambda tag: " " * len(tag[0]), address).find("?")
        tags = TAG.findall(address, query) if query >= 0 else []
        if raw := next((tag for tag in tags if not IS_ENCODED.search(tag)), None):
            hint = "Pick it again in the editor, or add | urlencode before the }}."
            message = f"{raw} goes into the address as it is, so C&D would arrive as C. {hint}"
            self.report(place, field, message, "notice")

    def check_name(self, name: str, harmless: bool, place: _Place, field: Location) -> None:
        stem = name.removesuffix("_output")
        is_output = stem in place.known and stem in self.labels
        if name in place.known or name in place.extra or is_output:
            return
        if name in ALWAYS_KNOWN:
            # Only a notice: the worker that runs it may have what this process lacks.
            if name in sentences.FUNCTIONS and not sentences.is_installed():
                self.report(place, field, sentences.NOT_INSTALLED, "notice")
            return
        unknown = ""
        if stem in self.labels:
            message = (
                f'"{name}" comes from a block that has not run by then. Move that one earlier.'
            )
            source = name_of(self.labels[stem])
            plain = f"This uses “{source}”, which has not run by then. Move that block earlier."
        elif name in LOOP_NAMES:
            message = f'"{name}" only has a value inside a loop.'
            plain = "This uses a loop's item, but is not in a loop. Move it, or pick other data."
        else:
            hint = did_you_mean(name, {*place.known, *place.extra, *ALWAYS_KNOWN})
            message = f'Nothing is named "{name}". {hint or "Add a parameter with that key."}'
            plain, unknown = "", stem
        severity: Literal["mistake", "notice"] = "notice" if harmless else "mistake"
        self.report(place, field, message, severity, without_labels=plain, unknown_name=unknown)

    def check_reference(self, raw: Any, to: RefersTo, place: _Place, field: Location) -> None:
        if to.what == "later_block":
            self.check_jump(raw, place, field)
        elif to.what == "names":
            for index, name in parts(raw):
                self.check_name(str(name), self.lenient, place, (*field, index))
        else:
            subflows = [name for name, _ in parts(self.document.get("subflows"))]
            if raw not in subflows:
                message = f'There is no subflow "{raw}". {did_you_mean(raw, subflows)}'
                self.report(place, field, message)

    def check_jump(self, target: Any, place: _Place, field: Location) -> None:
        if not isinstance(target, str) or target == END or place.is_later(target):
            return
        if target in place.siblings:
            message = f'"{target}" is not later in the list, and a jump cannot go backwards.'
            hint = "To repeat blocks, use a loop."
        else:
            hint = did_you_mean(target, [it for it in place.siblings if place.is_later(it)])
            message = f'No later block of this list is labelled "{target}".'
        plain = "The block to skip to is not further down this list. Choose one that is."
        self.report(place, field, f"{message} {hint}", without_labels=plain)
