"""Whether a run can go on in another version, which knows its work only by labels and keys."""

from collections.abc import Iterator
from dataclasses import dataclass

from blocks.language.shapes import Location
from blocks.workflows.registry import class_of, name_of
from blocks.workflows.tree import all_blocks
from builder.models import Version
from runs.models import BlockRun, Run
from runs.models.journal import ITEM
from runs.retry_plans import Plan, plan_retry
from runs.start import parameters_of


@dataclass(frozen=True)
class Place:
    block_type: str
    around: tuple[str, ...]  # Its subflow's name, and the labels of the blocks that hold it.


def misfit_for_retry(run: Run, version: Version) -> str:
    """Why a retry in `version` could repeat or lose something, if it could."""
    if version == run.version:
        return ""
    advice = f"Retry {str(run).lower()} with {str(run.version).lower()}, or undo that change."
    if label := next(_displaced_senders(run, version), None):
        blocks = {data["label"]: data for _, data in all_blocks(run.version.document)}
        return (
            f'{version} has relabelled, moved or replaced "{name_of(blocks[label])}", so what '
            f"that has sent could be sent again. {advice}"
        )
    before, after = ({it.key for it in parameters_of(one)} for one in (run.version, version))
    lost = sorted(key for key in before - after if run.inputs.get(key) is not None)
    if lost and (new := sorted(after - before)):
        return f'{version} has "{new[0]}" and no "{lost[0]}", whose value would be lost. {advice}'
    return ""


def _displaced_senders(run: Run, version: Version) -> Iterator[str]:
    """The labels of blocks that have acted and left their place, where a new one is like them."""
    old, new = _places(run.version), _places(version)
    added = [place for label, place in new.items() if old.get(label) != place]
    if not added:
        return
    plan = plan_retry(run, run.version)
    kept = {row.path for row in plan.kept}
    for row in _senders_in(plan):
        was = old.get(row.label)  # A finished item may be of a still earlier version.
        if was is None or new.get(row.label) == was:
            continue
        alike = [it for it in added if it.block_type == was.block_type]
        if row.parent in kept:  # What holds it is done, and is not looked into again.
            alike = [it for it in alike if it.around[: len(was.around)] != was.around]
        if alike:
            yield row.label


def _senders_in(plan: Plan) -> list[BlockRun]:
    """The blocks that have or may have sent something, and those that hold them."""
    rows = {row.path: row for row in (*plan.kept, *plan.reopened)}
    acted = [row for row in plan.kept if row.footprint == "outside"]
    acted += [row for row in plan.reopened if row.effect or row.checkpoint or _has_child(row)]
    senders = {}
    for row in acted:
        if row.block_type == ITEM or class_of({"block_type": row.block_type}).spec.waits_for_person:
            continue
        path = row.path
        while path in rows and path not in senders:
            senders[path] = rows[path]
            path = rows[path].parent
    return [row for row in senders.values() if row.block_type != ITEM]


def _has_child(row: BlockRun) -> bool:
    return row.block_type == "workflow_trigger" and row.footprint == "outside"


def _places(version: Version) -> dict[str, Place]:
    labels: dict[Location, str] = {}
    places = {}
    for at, data in all_blocks(version.document):
        subflow = [f"subflow {at[1]}"] if at[0] == "subflows" else []
        holders = [labels[at[:end]] for end in range(len(at)) if at[:end] in labels]
        labels[at] = data["label"]
        places[data["label"]] = Place(data["block_type"], (*subflow, *holders))
    return places
