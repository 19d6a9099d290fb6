"""Makes the workflow that a test runs: the whole draft, or as little as one block needs."""

import re
from copy import deepcopy
from typing import Any

from blocks.fields import BlockData
from blocks.language import yaml_io
from blocks.loader import Loaded
from blocks.workflows.checks import check
from blocks.workflows.registry import class_of
from blocks.workflows.tree import all_blocks
from builder.editor.document import Document, Found, free_name, slots
from builder.editor.sample_scope import Samples, blocks_before, list_field, loops_around, with_inner

Pins = dict[str, dict[str, Any]]


def whole_draft(document: Document) -> Loaded:
    return runnable(document, deepcopy(document.data))


def one_block(
    document: Document, block: Found, samples: Samples, pins: Pins
) -> tuple[Loaded, Pins]:
    """The block after stand-ins for those before it, inside the first pass of its loops.

    An earlier block runs if it has no current sample, or the browser must be where it left it.
    """
    in_test = {it.label for it in with_inner(document, [*blocks_before(document, block), block])}
    pins = {label: pin for label, pin in pins.items() if label in in_test - {block.label}}
    earlier = [it for it in blocks_before(document, block) if it.data.get("disabled") is not True]
    runs, loops = [block], loops_around(document, block)
    for other in reversed(earlier):
        inside = with_inner(document, [other])
        is_known = other.label in samples.records.keys() - samples.states.keys() - samples.outdated
        leads_browser = uses_browser(inside) and uses_browser(with_inner(document, runs))
        would_stop = any(_would_stop(document, it) for it in inside)
        is_missed = not is_known and (not would_stop or _is_used(inside, [*runs, *loops]))
        if other.label not in pins and (leads_browser or is_missed):
            runs.append(other)
            continue
        for it in inside:
            if it.label in samples.records:
                pins.setdefault(it.label, samples.pin(it.label))

    top: list[BlockData] = []
    lane = top
    for step in sorted([*blocks_before(document, block), *loops, block], key=lambda it: it.number):
        if step in loops:
            inner: list[BlockData] = []
            lane += _first_pass(step, inner, document.names())
            lane = inner
        elif step in runs:
            lane.append(_without_jumps(step))
        else:
            inside = with_inner(document, [step])[::-1]
            lane += [_stand_in(it, is_pinned=it.label in pins) for it in inside]
    data = {key: deepcopy(it) for key, it in document.data.items() if key != "finally_blocks"}
    if block.at[0] == "subflows":
        del data["subflows"][block.at[1]]
    return runnable(document, data | {"blocks": top}), pins


def outdate_for(inputs: dict[str, Any], document: Document, samples: Samples) -> None:
    """A sample is of no use once an input that it came from is another."""
    stale = {
        key
        for key, it in inputs.items()
        if it is not None and str(it) != str(samples.inputs.get(key))
    }
    for block in sorted(document.blocks.values(), key=lambda it: it.number):
        if stale & _words_in([block]):
            stale |= {block.label, f"{block.label}_output"}
            samples.outdated.add(block.label)


def uses_browser(blocks: list[Found]) -> bool:
    return any(class_of(it.data).uses_browser(it.data) for it in blocks)


def _would_stop(document: Document, block: Found) -> bool:
    """Whether the block is unfinished, or waits for a person."""
    return block.id in document.problems or class_of(block.data).spec.waits_for_person


def _words_in(blocks: list[Found]) -> set[str]:
    return set(re.findall(r"\w+", str([block.data for block in blocks])))


def _is_used(blocks: list[Found], users: list[Found]) -> bool:
    words = _words_in(users)
    return any({it.label, f"{it.label}_output"} & words for it in blocks)


def _stand_in(block: Found, *, is_pinned: bool) -> BlockData:
    named = {"label": block.label, "title": block.title}
    return {"block_type": "evaluate", **named, "value": None, "disabled": not is_pinned}


def _first_pass(loop: Found, inner: list[BlockData], taken: set[str]) -> list[BlockData]:
    items = free_name(f"items_of_{loop.label}", taken)
    given = list_field(loop.data)
    return [
        {"block_type": "evaluate", "label": items, "value": [None] if given is None else given},
        {
            "block_type": "for_loop",
            "label": loop.label,
            "title": f"{loop.title} (first item only)",
            "loop_over": f"$ list({items}.output)[:1]",
            "complete_if_empty": False,
            "loop_blocks": inner,
        },
    ]


def _without_jumps(block: Found) -> BlockData:
    """Where they lead is not part of the test."""
    data = deepcopy(block.data)
    data.pop("disabled", None)
    for holder in (data, *(holder for _, _, holder in slots(data))):
        holder.pop("next_block_label", None)
    return data


def runnable(document: Document, data: dict[str, Any]) -> Loaded:
    """An unfinished block stops a test only when the test gets to it."""
    data.pop("webhook_url", None)
    blocks = dict(all_blocks(data))
    for problem in map(document.in_the_editor, check(data)):
        starts = (problem.location[:end] for end in range(len(problem.location), 0, -1))
        block = next((blocks[at] for at in starts if at in blocks), None)
        if block is not None and problem.severity == "mistake":
            block.setdefault("needs", f"This block is not finished. {problem.message}")
    return Loaded(data, yaml_io.dump(data), check(data))
