"""What a block of a draft can see, with samples standing in for what a run would give."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

from django.utils import timezone
from pydantic import ValidationError

from accounts.credentials import credential_names
from accounts.variables import variables
from blocks.errors import BlockError
from blocks.fields import Children, Control, Correctable
from blocks.language.evaluation import evaluate
from blocks.language.parameters import Parameter
from blocks.language.scope import LOOP_NAMES, Flow, Record, Scope
from blocks.language.shapes import Location, parts, shape_of
from blocks.workflows.registry import class_of
from builder.editor.document import Document, Found, slots

NAMING_FIELDS = ("fields", "totals", "values", "columns")  # Their keys are the result's.
HIDDEN = "••••••"
FILE = {"filename": "example.pdf", "file_size": 1024, "checksum": "", "url": "", "artifact_id": ""}


@dataclass
class Samples:
    """What earlier tests and runs recorded."""

    records: dict[str, Record] = field(default_factory=dict)  # By label.
    states: dict[str, dict[str, Any]] = field(default_factory=dict)  # What each block remembered.
    inputs: dict[str, Any] = field(default_factory=dict)
    files: dict[str, list[Any]] = field(default_factory=dict)  # What each block downloaded.
    outdated: set[str] = field(default_factory=set)  # Good to pick from, but not to test with.

    def pin(self, label: str) -> dict[str, Any]:
        record = self.records[label]
        return {"output": record.output, "value": record.value, "files": self.files[label]}


def parameters_of(document: Document) -> list[Parameter]:
    """Those that are complete."""
    found = []
    for _, data in parts(document.data.get("parameters")):
        with suppress(ValidationError):
            found.append(Parameter.model_validate(data))
    return found


def children_at(owner: Found, at: Location) -> Children | None:
    """How the list of `owner` that holds the location is run."""
    inside = at[len(owner.at) :]
    return next((how for path, how, _ in slots(owner.data) if inside[: len(path)] == path), None)


def loops_around(document: Document, block: Found) -> list[Found]:
    """Outermost first."""
    outer = ((it, children_at(it, block.at)) for it in document.around(block.at)[:-1])
    return [it for it, how in outer if how and how.runs in ("per_item", "repeatedly")]


def blocks_before(document: Document, block: Found) -> list[Found]:
    """The earlier blocks of its own list, and of each list around that."""
    found = []
    for outer in document.around(block.at):
        if outer.at[0] == "finally_blocks" and len(outer.at) == 2:
            found += [it for it in document.blocks.values() if it.at[:-1] == ("blocks",)]
        earlier = ((*outer.at[:-1], index) for index in range(int(outer.at[-1])))
        found += [document.by_location[at] for at in earlier if at in document.by_location]
    return found


def with_inner(document: Document, blocks: list[Found]) -> list[Found]:
    """The blocks and all that they hold, in the file's order."""
    ids = {block.id for block in blocks}
    everything = document.blocks.values()
    return [it for it in everything if any(outer.id in ids for outer in document.around(it.at))]


def blocks_in_sight(document: Document, block: Found) -> list[Found]:
    visible = with_inner(document, blocks_before(document, block))
    # A loop that repeats sees its own pass before, also in its test.
    for outer in document.around(block.at):
        if any(how.runs == "repeatedly" for _, how, _ in slots(outer.data)):
            visible += with_inner(document, [outer])[1:]
    unique = {it.id: it for it in visible if it.id == it.label}
    return sorted(unique.values(), key=lambda it: it.number)


def list_field(data: dict[str, Any]) -> Any:
    """What a block that works on a list was given as that list."""
    fields = shape_of(class_of(data)).fields.items()
    return next((data.get(key) for key, shape in fields if Control("list") in shape.marks), None)


def correctable(data: dict[str, Any]) -> dict[str, Any]:
    """The fields of a block that a person can correct, as they are written."""
    shape = shape_of(class_of(data))
    return {key: raw for key, raw in data.items() if shape.part(key).mark(Correctable)}


class Sight:
    """A scope like the one that a block would run in."""

    def __init__(
        self, document: Document, block: Found | None, samples: Samples, *, after_item: bool = False
    ) -> None:
        self.document, self.samples = document, samples
        self.blocks = blocks_in_sight(document, block) if block else []
        self.loops = loops_around(document, block) if block else []
        if block and after_item:
            self.blocks += with_inner(document, [block])[1:]
            self.loops.append(block)
        self.inputs = {it.key: self._input(it) for it in parameters_of(document)}
        self.constants = {str(key): it for key, it in parts(document.data.get("constants"))}
        labels = frozenset(it.label for it in self.blocks)
        found = (file for label in labels for file in samples.files.get(label, []))
        files = sorted({it["artifact_id"]: it for it in found}.items())
        names = self.inputs | self.constants | _run_names([file for _, file in files])
        self.scope = Scope(Flow(labels, names, lambda _: FILE), self.inputs)
        self.guessed: set[str] = set()  # The labels whose sample is only typical.
        direct = {it.id for it in blocks_before(document, block)} if block else set()
        if block and after_item:
            direct |= {it.id for it in self.blocks if it.at[:-2] == block.at}
        for earlier in sorted([*self.blocks, *self.loops], key=lambda it: it.number):
            if earlier in self.loops:
                self._enter(earlier)
            else:
                self._record(earlier, is_direct=earlier.id in direct)

    def value_of(self, raw: Any) -> Any:
        """Null where it cannot be worked out."""
        try:
            return evaluate(raw, self.scope)
        except BlockError:
            return None

    def _input(self, parameter: Parameter) -> Any:
        value = self.samples.inputs.get(parameter.key, parameter.default)
        if parameter.type == "credential":
            return {"name": value, "username": "username", "password": HIDDEN}
        if parameter.type == "secret":
            return HIDDEN
        typical = {"integer": 1, "number": 1.5, "boolean": True, "file": FILE, "json": {}}
        typical |= {"date": timezone.localdate().isoformat()}
        return typical.get(parameter.type, f"‹{parameter.key}›") if value is None else value

    def _enter(self, loop: Found) -> None:
        items = self.value_of(list_field(loop.data))
        item = next(iter(items), None) if isinstance(items, list | dict) else None
        own = dict(zip(LOOP_NAMES, (item, item, 0), strict=True))
        self.scope = self.scope.child(item, own | {loop.label: own})

    def _record(self, block: Found, *, is_direct: bool) -> None:
        record = self.samples.records.get(block.label)
        if record is None:
            self.guessed.add(block.label)
            value = self._typical(block)
            record = Record(
                block.label, output=self._typical_output(block, value), value=value, ran=True
            )
        if block.label in self.guessed or block.label in self.samples.outdated:
            record = self._with_correctable(block, record)
        self.scope.records[block.label] = record
        self.scope.written |= self.samples.states.get(block.label, {})
        if is_direct:
            self.scope.last = record.value
        if block.at[:-1] == ("blocks",):
            step = {"output": record.value}
            self.scope.flow.steps |= {block.at[-1]: step, block.label: step}

    def _with_correctable(self, block: Found, record: Record) -> Record:
        """What a person will be shown is known from the block's settings, before any test."""
        shown = self._part_by_part(correctable(block.data))
        if not shown or not isinstance(record.value, dict):
            return record
        return replace(record, value=record.value | shown, output=record.value | shown)

    def _part_by_part(self, raw: Any) -> Any:
        """So that a part which cannot be worked out yet does not hide the others."""
        if isinstance(raw, dict):
            return {key: self._part_by_part(it) for key, it in raw.items()}
        return self.value_of(raw)

    def _typical_output(self, block: Found, value: Any) -> Any:
        if not any(how.runs == "per_item" for _, how, _ in slots(block.data)):
            return value
        items = self.value_of(list_field(block.data))
        item = items[0] if isinstance(items, list) and items and isinstance(items[0], dict) else {}
        collected = {str(name): f"‹{name}›" for name, _ in parts(block.data.get("collect"))}
        row = item | collected | {"Status": "Done", "Reason": ""}
        return {"results": value, "failed": [], "rows": [row]}

    def _typical(self, block: Found) -> Any:
        """The type's declared sample, but with the draft's own columns where those are known."""
        sample = class_of(block.data).spec.sample
        if any(how.runs == "per_item" for _, how, _ in slots(block.data)):
            return [None]
        for key in NAMING_FIELDS:
            if isinstance(names := block.data.get(key), dict) and names:
                named = {name: f"‹{name}›" for name in names}
                return [named] if key == "columns" or block.data.get("group_by") else named
        if isinstance(names := block.data.get("columns"), list) and names:
            return [{str(name): f"‹{name}›" for name in names}]
        if isinstance(sample, list) or (sample is None and list_field(block.data)):
            given = self.value_of(list_field(block.data))
            return given if isinstance(given, list) else sample
        return self.value_of(block.data.get("value")) if sample is None else sample


def _run_names(files: list[Any]) -> dict[str, Any]:
    today = timezone.localdate()
    month_end = today.replace(day=1) - timedelta(days=1)
    last_month = {"start": month_end.replace(day=1).isoformat(), "end": month_end.isoformat()}
    run = {
        "files": files or [FILE],
        "today": today.isoformat(),
        "last_month": last_month,
        "variables": variables(),
        "url": "‹link to the run›",
        "id": "‹id of the run›",
        "started_by": "‹who started it›",
        "started_at": timezone.now().isoformat(timespec="seconds"),
    }
    secrets = dict.fromkeys(credential_names(), HIDDEN)
    return {"run": run, "secrets": secrets, "current_date": today.isoformat()}
