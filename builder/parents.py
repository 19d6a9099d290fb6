"""Which published workflows start which, and whether what they hand over still fits."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from blocks.fields import BlockData
from blocks.language.conventions import conventions
from blocks.language.evaluation import is_dynamic
from blocks.language.parameters import InputError, Parameter, convert_inputs
from blocks.workflows.registry import title_of
from blocks.workflows.tree import runnable_blocks
from builder.models import Workflow
from builder.names import workflows_named

STARTING_TYPE = "workflow_trigger"
Document = dict[str, Any]


@dataclass(frozen=True)
class Start:
    """A block of `parent` that names `child` outright."""

    parent: Workflow
    block: BlockData
    child: Workflow


def parents_by_child() -> dict[str, list[Workflow]]:
    """By a workflow's id, the others that start it."""
    parents: dict[str, list[Workflow]] = {}
    for start in _starts_in(_published()):
        if start.parent not in (start.child, *parents.get(start.child.id, [])):
            parents.setdefault(start.child.id, []).append(start.parent)
    return parents


def broken_starts(workflow: Workflow, document: Document) -> Iterator[tuple[Workflow, str]]:
    """Each start of or by `workflow` that would fail with `document` live: its parent, and why."""
    for start in _starts_in(_published() | {workflow: document}):
        if workflow not in (start.parent, start.child):
            continue
        assert start.child.live
        wanted = document if start.child == workflow else start.child.live.document
        if misfit := _misfit(start.block.get("payload", {}), wanted):
            where = f'"{title_of(start.block)}" in the workflow "{start.parent}"'
            yield start.parent, f'{where} cannot start "{start.child}". {misfit}'


def _published() -> dict[Workflow, Document]:
    workflows = Workflow.objects.filter(live__document__contains=STARTING_TYPE).order_by("title")
    workflows = workflows.select_related("live").defer("draft", "identified", "live__source")
    return {it: it.live.document for it in workflows if it.live}


def _starts_in(documents: dict[Workflow, Document]) -> Iterator[Start]:
    named = cache(workflows_named)
    for parent, document in documents.items():
        for block in runnable_blocks(document):
            if block["block_type"] == STARTING_TYPE:
                yield from (Start(parent, block, it) for it in named(str(block.get("workflow"))))


def _misfit(payload: Any, document: Document) -> str:
    """What is worked out in the run is taken to fit."""
    if not isinstance(payload, dict) or any(is_dynamic(str(key)) for key in payload):
        return ""
    parameters = [Parameter.model_validate(it) for it in document.get("parameters", [])]
    unknown = {it.key for it in parameters if _is_worked_out(payload.get(it.key))}
    try:
        with conventions(document.get("day_first"), document.get("decimal")):
            convert_inputs(
                [it for it in parameters if it.key not in unknown],
                {key: value for key, value in payload.items() if key not in unknown},
                extra=bool(document.get("extra_inputs")),
            )
    except InputError as error:
        return " ".join(f'"{key}": {problem}' for key, problem in error.problems.items())
    return ""


def _is_worked_out(value: Any) -> bool:
    return isinstance(value, list | dict) or (isinstance(value, str) and is_dynamic(value))
