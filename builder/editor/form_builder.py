"""Makes a form's controls from a model's fields, their marks and the values in the draft."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import BaseModel

from accounts.connections import connections_for
from blocks.connections import Choices, Uses
from blocks.fields import Address, Advanced, Control, PathOf, RefersTo, Verbatim
from blocks.language.evaluation import is_dynamic
from blocks.language.parameters import Parameter
from blocks.language.problems import Problem
from blocks.language.rules import WITHOUT_VALUE, Rule
from blocks.language.shapes import Location, parts
from blocks.language.values import to_text
from builder.editor.canvas import branch_name
from builder.editor.document import WORKFLOW
from builder.editor.field_types import Arm, arms_of, fitting, holds_blocks, spelled_out
from builder.editor.identity import Node
from builder.editor.wording import choice_words, name_words

UNITS = {"days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}
MOST_ROWS = 200
FORMS = {  # The ways in which a field can be entered, with the value that each starts from.
    "text": ("Text, or earlier data", ""),
    "bool": ("Yes or no", True),
    "list": ("A list", []),
    "mapping": ("Names with values", {}),
    "group": ("In detail", {}),
    "choice": ("A choice", None),
}
PLACEHOLDERS = {
    "list": "Pick a list",
    "files": "Pick files, or give an address",
    "target": "The words on or beside it",
}


@dataclass(frozen=True)
class Option:
    words: str
    value: Any
    is_chosen: bool = False

    @property
    def json(self) -> str:
        return json.dumps(self.value)


@dataclass
class Input:
    """One control, or a group or list of them."""

    id: str
    path: Location
    title: str = ""
    help: str = ""
    kind: str = "text"
    text: str = ""
    read: str = "text"  # How typed text is understood: see `SetField`.
    placeholder: str = ""
    picks: bool = False  # Whether it can use earlier data.
    is_for_picking: bool = False  # Whether it nearly always does.
    is_target: bool = False  # Whether it can be picked on the page.
    choices: str = ""  # What its connection can be asked for.
    is_address: bool = False
    path_of: str = ""
    is_set: bool = False
    is_folded: bool = False
    is_one_line: bool = False
    options: list[Option] = field(default_factory=list)
    forms: list[Option] = field(default_factory=list)  # Other ways to enter it.
    inputs: "list[Input]" = field(default_factory=list)
    lead: "Input | None" = None  # The part of a target that is always shown.
    name: str | None = None  # A row's key in its mapping.
    new_row: str = ""  # As JSON.
    row_noun: str = ""
    problems: list[Problem] = field(default_factory=list)

    @property
    def path_json(self) -> str:
        return json.dumps(self.path)

    @property
    def holds_inputs(self) -> bool:
        return self.kind in ("group", "list", "mapping", "names")

    @property
    def common(self) -> "list[Input]":
        return [it for it in self.inputs if not it.is_folded]

    @property
    def folded(self) -> "list[Input]":
        return [it for it in self.inputs if it.is_folded]

    @property
    def has_problem(self) -> bool:
        return bool(self.problems) or any(it.has_problem for it in self.inputs)

    @property
    def folded_in_use(self) -> int:
        return sum(it.is_set for it in self.folded if it.kind != "label")

    @property
    def unfolds(self) -> bool:
        is_described_there = self.kind == "target" and self.folded_in_use > 0
        return is_described_there or any(it.has_problem for it in self.folded)


@dataclass(frozen=True)
class _Spot:
    path: Location  # With the rows of mappings by number.
    at: Location  # As the checks name it.
    evaluated: bool = True

    def inner(self, step: str | int, key: str | int) -> "_Spot":
        return replace(self, path=(*self.path, step), at=(*self.at, key))


@dataclass
class Form:
    block: str
    problems: list[Problem]  # Each is taken out by the innermost control that it is about.
    options: dict[str, list[tuple[str, str]]]  # Words and values, for fields that name something.
    nodes: dict[Location, Node] = field(default_factory=dict)

    def of(self, model: type[BaseModel], data: dict[str, Any], at: Location) -> Input:
        return self._input(model, (), data, _Spot((), at))

    def _input(
        self, annotation: Any, marks: tuple[Any, ...], value: Any, spot: _Spot, default: Any = None
    ) -> Input:
        arms, more_marks = arms_of(annotation)
        marks += more_marks
        spot = replace(spot, evaluated=spot.evaluated and Verbatim() not in marks)
        made = Input(self._id_of(spot), spot.path, picks=spot.evaluated, is_set=value is not None)
        made.is_folded, made.is_address = Advanced() in marks, Address() in marks
        control = next((mark.name for mark in marks if isinstance(mark, Control)), "")
        refers = next((mark.what for mark in marks if isinstance(mark, RefersTo)), "")
        made.choices = next((mark.what for mark in marks if isinstance(mark, Choices)), "")
        made.path_of = next((mark.what for mark in marks if isinstance(mark, PathOf)), "")
        uses = next((mark for mark in marks if isinstance(mark, Uses)), None)
        if refers == "names":
            self._names(made, value)
        elif uses and not isinstance(value, dict | list):
            self._connection(made, uses, value)
        elif refers or (control == "credential" and not isinstance(value, dict | list)):
            self._named(made, refers or control, value)
        elif control == "workflow" and isinstance(value, str | None) and not is_dynamic(value):
            self._named(made, control, value or None)
        elif control == "seconds" and (value is None or type(value) in (int, float)):
            _seconds(made, value, default)
        elif (text := _as_one_text(arms, marks, value)) is not None:
            _text(made, Arm("text", str), control, text, None)
            made.forms = [
                Option("A list", [text] if is_dynamic(text) else spelled_out(text, marks))
            ]
        else:
            self._by_type(made, arms, marks, control, value, spot, default)
        made.problems += [it for it in self.problems if it.location[: len(spot.at)] == spot.at]
        self.problems = [it for it in self.problems if it not in made.problems]
        return made

    def _id_of(self, spot: _Spot) -> str:
        """From lasting ids, so that a control keeps its focus and its row while others move."""
        start = len(spot.at) - len(spot.path)
        owner = self.nodes.get(spot.at[:start])
        names: list[str | int] = [owner.id if owner else self.block]
        for end, step in enumerate(spot.path, start + 1):
            row = self.nodes.get(spot.at[:end]) if isinstance(step, int) else None
            names.append(row.id if row else step)
        return "field-" + hashlib.sha256(repr(names).encode()).hexdigest()[:12]

    def _by_type(
        self,
        made: Input,
        arms: list[Arm],
        marks: tuple[Any, ...],
        control: str,
        written: Any,
        spot: _Spot,
        default: Any,
    ) -> None:
        value = spelled_out(written, marks)
        arm = fitting(arms, value)
        if arm.kind == "group":
            self._group(made, arm.annotation, value or {}, spot)
            if control == "target":
                _target(made)
            is_optional = default is None and spot.path and isinstance(spot.path[-1], str)
            takes_true = spelled_out(False, marks) is None
            if takes_true or (is_optional and control != "target"):
                _switch(made, True if takes_true else arm.blank, written)
        elif arm.kind in ("list", "mapping"):
            self._rows(made, arm, value, spot)
        elif arm.kind in ("bool", "choice"):
            _choice(made, arm, value, default)
        else:
            _text(made, arm, control, value, default)
        if made.kind not in ("switch", "target"):
            made.forms = _other_forms(arms, arm, made.text, spot.evaluated)

    def _group(self, made: Input, model: Any, data: dict[str, Any], spot: _Spot) -> None:
        made.kind = "group"
        for name, info in model.model_fields.items():
            key = info.alias or name
            if holds_blocks(info):
                continue
            default = None if info.is_required() else info.get_default(call_default_factory=True)
            inner = self._input(
                info.annotation, tuple(info.metadata), data.get(key), spot.inner(key, key), default
            )
            inner.title, inner.help = info.title or name_words(key), info.description or ""
            inner.is_folded |= bool(data.get("is_default"))  # An "otherwise" branch has no test.
            if model is Parameter and key == "key" and self.block == WORKFLOW:
                inner.kind = "key"
            made.inputs.append(inner)
        known = {info.alias or name for name, info in model.model_fields.items()}
        for key in (key for key in data if key not in known):
            inner = self._input(str, (), to_text(data[key]), spot.inner(key, key))
            made.inputs.append(replace(inner, kind="unknown", title=key, forms=[]))

    def _rows(self, made: Input, arm: Arm, value: Any, spot: _Spot) -> None:
        made.kind = arm.kind
        first = arms_of(arm.annotation)[0][0]
        made.new_row = json.dumps(first.blank)
        made.row_noun = "a row" if arm.kind == "mapping" else first.noun
        if len(value or ()) > MOST_ROWS:
            made.kind, made.text = "long", f"{len(value):,}"
            return
        for index, (key, item) in enumerate(parts(value)):
            row = self._input(arm.annotation, (), item, spot.inner(index, key))
            if isinstance(key, str):
                row.name = key
            elif row.kind == "group" and any(map(holds_blocks, first.fields.values())):
                row.help = branch_name(item, index + 1)
            elif row.kind == "group" and first.annotation is Rule:
                if dict(parts(item)).get("op") in WITHOUT_VALUE:
                    row.inputs = [it for it in row.inputs if it.path[-1] != "value" or it.is_set]
                row.is_one_line = not any(it.holds_inputs for it in row.common)
            made.inputs.append(row)

    def _named(self, made: Input, what: str, value: Any) -> None:
        known = [("None" if what == "later_block" else "Choose…", None), *self.options[what]]
        if value is not None and value not in [it for _, it in known]:
            known.append((to_text(value), value))
        made.kind = "credential" if what == "credential" else "select"
        made.options = [Option(words, it, it == value) for words, it in known]

    def _connection(self, made: Input, uses: Uses, value: Any) -> None:
        offered = [(name, name) for name in connections_for(uses)]
        asked = [option for option in self.options["credential"] if is_dynamic(option[1])]
        replace(self, options={"credential": offered + asked})._named(made, "credential", value)

    def _names(self, made: Input, value: Any) -> None:
        chosen = [to_text(name) for _, name in parts(value)]
        known = {name: words for words, name in self.options["names"]}
        known |= {name: name for name in chosen if name not in known}
        made.kind = "names"
        made.options = [Option(words, name, name in chosen) for name, words in known.items()]


def _other_forms(arms: list[Arm], shown: Arm, text: str, evaluated: bool) -> list[Option]:
    kinds: set[str] = {arm.kind for arm in arms}
    if evaluated and kinds & {"list", "mapping", "choice"}:
        kinds.add("text")
    others = {kind: Option(*FORMS[kind]) for kind in FORMS if kind in kinds - {shown.kind}}
    if text and "list" in others:  # What was typed becomes the first item.
        others["list"] = Option(FORMS["list"][0], [text])
    return list(others.values())


def _as_one_text(arms: list[Arm], marks: tuple[Any, ...], value: Any) -> str | None:
    """A list of texts as one text, where the field reads that as the same list."""
    if arms != [Arm("list", str)] or not isinstance(spelled_out("one", marks), list):
        return None
    if value is None or isinstance(value, str):
        return value or ""
    text = ", ".join(to_text(item) for _, item in parts(value))
    return text if value and spelled_out(text, marks) == value else None


def _target(made: Input) -> None:
    """Most targets are only some words, so that part stands for the whole."""
    made.kind, made.is_target = "target", True
    made.lead = replace(made.inputs.pop(0), id=made.id, placeholder=PLACEHOLDERS["target"])
    made.problems, made.lead.problems = made.lead.problems, []
    # Its row is what most often comes with the words.
    rest = sorted(made.inputs, key=lambda it: it.path[-1] != "row")
    made.inputs = [replace(it, is_folded=True) for it in rest]


def _switch(made: Input, when_on: Any, written: Any) -> None:
    """A group that can be left out shows its fields once it is ticked."""
    is_on = written is not None and written is not False
    if made.lead:
        made.inputs.insert(0, replace(made.lead, id=f"{made.id}-lead", is_folded=written is True))
    if written is True:
        made.inputs = [replace(it, is_set=False) for it in made.inputs]
    made.kind, made.lead = "switch", None
    made.options = [Option("", None, not is_on), Option("", when_on, is_on)]


def _text(made: Input, arm: Arm, control: str, value: Any, default: Any) -> None:
    made.text = "" if value in (None, []) else to_text(value)
    made.is_for_picking = control in ("list", "files")
    made.read = {str: "text", float: "number"}.get(arm.annotation, "scalar")
    if control == "code":
        made.kind, made.picks = "code", False
    elif control == "multiline" or "\n" in made.text:
        made.kind = "multiline"
    elif control == "column" and not is_dynamic(value):
        made.kind = "column"
    if control in ("multiline", "code"):
        made.read = "text"
    if default not in (None, "", [], {}):
        made.placeholder = "The previous block's result" if default == "$ _" else to_text(default)
    made.placeholder = made.placeholder or PLACEHOLDERS.get(control, "")


def _choice(made: Input, arm: Arm, value: Any, default: Any) -> None:
    shown = default if value is None else value
    if arm.kind == "bool" and isinstance(default, bool):
        # Going back to the default takes the field out of the file.
        states = (Option("", None if it == default else it, it == shown) for it in (False, True))
        made.kind, made.options = "checkbox", list(states)
        return
    choices = [(choice_words(it), it) for it in arm.annotation] if arm.kind == "choice" else []
    choices = choices or [("Yes", True), ("No", False)]
    if default is None:
        choices.insert(0, ("Not chosen", None))
    if shown not in [it for _, it in choices]:
        choices.append((to_text(shown), shown))
    made.kind, made.options = "select", [Option(words, it, it == shown) for words, it in choices]


def _seconds(made: Input, value: float | None, default: float | None) -> None:
    seconds = default if value is None else value
    unit = next((size for size in UNITS.values() if seconds and seconds % size == 0), 1)
    amount = "" if seconds is None else f"{seconds / unit:.12g}"
    made.kind = "seconds"
    made.text, made.placeholder = ("", amount) if value is None else (amount, "")
    made.options = [Option(name, size, size == unit) for name, size in reversed(UNITS.items())]
