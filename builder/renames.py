"""Tells a parameter that was renamed from one that was removed while another was added."""

from copy import deepcopy
from itertools import product
from typing import Any

from builder.editor import references
from builder.models import Workflow

FLOWS = ("blocks", "subflows", "finally_blocks")


def renamed_parameters(workflow: Workflow, document: dict[str, Any]) -> dict[str, str]:
    """From the live version's keys to those of `document`. It does not guess: the editor saw the
    rename, or every use of the old name has become the new one."""
    if workflow.live is None:
        return {}
    before, after = _keys(workflow.live.document), _keys(document)
    gone, added = [it for it in before if it not in after], [it for it in after if it not in before]
    renames: dict[str, str] = {}
    for old in gone:
        names = [old]  # An undo may have gone back to any of them.
        for earlier, later in workflow.renamed_parameters:
            if earlier in names:
                names.append(later)
        if found := [name for name in names if name in added and name not in renames.values()]:
            renames[old] = found[-1]
    for old, new in product(gone, added):
        is_open = old not in renames and new not in renames.values()
        if is_open and _uses_follow(workflow.live.document, document, renames, {old: new}):
            renames[old] = new
    return renames


def _keys(document: dict[str, Any]) -> list[str]:
    return [parameter["key"] for parameter in document.get("parameters", [])]


def _uses_follow(
    old: dict[str, Any], new: dict[str, Any], known: dict[str, str], tried: dict[str, str]
) -> bool:
    without, renamed = deepcopy(old), deepcopy(old)
    references.rename(without, known)
    references.rename(renamed, known | tried)
    return renamed != without and all(renamed.get(it) == new.get(it) for it in FLOWS)
