"""What a run left undone or in doubt, gathered from its journal."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from accounts import sql
from runs.models import Run
from runs.models.run import UNFINISHED
from runs.storage import unpack

MAX_WARNINGS = 100
CUT_SHORT = "It was cut short, and may have sent something. To go on, choose Retry, not Run again."
FELL_SHORT = """
    SELECT run_id, label, failed_items, warnings FROM runs_blockrun
    WHERE run_id IN ({runs}) AND (failed_items > 0 OR warnings != '') ORDER BY id
"""


@dataclass
class Shortfalls:
    failed_items: int = 0
    warnings: list[dict[str, str]] = field(default_factory=list)


def shortfalls_of(runs: Sequence[Run]) -> dict[str, Shortfalls]:
    """A run that has ended holds its own. One at work holds only its detached children's."""
    found = {run.id: Shortfalls(run.failed_items, list(run.warnings)) for run in runs}
    at_work = [run.id for run in runs if not run.has_ended and (run.started_at or run.retry_of_id)]
    if not at_work:
        return found
    warnings: dict[str, dict[tuple[str, str], None]] = defaultdict(dict)
    statement = FELL_SHORT.format(runs=", ".join(["%s"] * len(at_work)))
    for run_id, label, failed_items, texts in sql.rows(statement, at_work):
        found[run_id].failed_items += failed_items
        warnings[run_id] |= {(label, text): None for text in unpack(texts, [])}
    for run_id, pairs in warnings.items():
        listed = [{"label": label, "text": text} for label, text in pairs]
        if len(listed) > MAX_WARNINGS:
            rest = f"{len(listed) - MAX_WARNINGS:,} more warnings are in the blocks' logs."
            listed[MAX_WARNINGS:] = [{"label": listed[MAX_WARNINGS]["label"], "text": rest}]
        found[run_id].warnings = listed
    return found


def sends_cut_short(run: Run) -> list[dict[str, str]]:
    """A warning for each block that was sending, or had sent, when the run was ended."""
    open_rows = run.blocks.filter(status__in=UNFINISHED).exclude(effect="", checkpoint="")
    labels = {
        label: None
        for label, effect, checkpoint in open_rows.values_list("label", "effect", "checkpoint")
        if checkpoint or unpack(effect, {}).get("default") != "retry"
    }
    return [{"label": label, "text": CUT_SHORT} for label in labels]
