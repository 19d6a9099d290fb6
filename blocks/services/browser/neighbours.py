"""What a browser block needs to know of the blocks around it."""

from typing import Any

from blocks.context import Context
from blocks.fields import BlockData
from blocks.workflows.registry import class_of
from blocks.workflows.tree import child_lists, walk_blocks


def following(ctx: Context) -> list[BlockData]:
    """The blocks that come next, also after the end of the branch that this one is in."""
    for blocks in _top_lists(ctx):
        if (found := _after(blocks, ctx.data["label"])) is not None:
            return [data for data in found[0] if not data.get("disabled")]
    return []


def is_last_on_page(ctx: Context) -> bool:
    """False where a subflow, or its caller, may go on there."""
    written = [data for _, data in walk_blocks(ctx.run.workflow.blocks)]
    labels = [data["label"] for data in written]
    if ctx.run.workflow.subflows or ctx.data["label"] not in labels:
        return False
    for data in written[labels.index(ctx.data["label"]) + 1 :]:
        if class_of(data).uses_browser(data) and not data.get("disabled"):
            return bool(data.get("url"))
    return True


def has_independent_items(ctx: Context, loop_path: str) -> bool:
    """The items of a list stand on their own. A while loop's pass builds on the one before."""
    label = loop_path.rpartition("/")[2]
    waiting = [data for blocks in _top_lists(ctx) for data in blocks]
    while waiting:
        data = waiting.pop()
        lists = list(child_lists(data))
        if data["label"] == label:
            return all(children.runs != "repeatedly" for _, children, _ in lists)
        waiting += [inner for _, _, blocks in lists for inner in blocks]
    return False


def _top_lists(ctx: Context) -> list[list[Any]]:
    workflow = ctx.run.workflow
    return [workflow.blocks, workflow.finally_blocks, *workflow.subflows.values()]


def _after(blocks: list[BlockData], label: str) -> tuple[list[BlockData], bool] | None:
    """The blocks after `label`, and whether the flow goes on from them into the outer list."""
    for index, data in enumerate(blocks):
        if data["label"] == label:
            return blocks[index + 1 :], True
        for _, children, inner in child_lists(data):
            if (found := _after(inner, label)) is not None:
                goes_on = found[1] and children.runs == "once"
                return found[0] + (blocks[index + 1 :] if goes_on else []), goes_on
    return None
