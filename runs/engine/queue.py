"""Which of the due runs a worker takes next."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from accounts import sql
from runs.engine import leases
from runs.engine.turns import Limit, WorkerTurns
from runs.models import Run, Status

WATCHED = (Run.Trigger.TEST, Run.Trigger.RECORDING, Run.Trigger.MANUAL, Run.Trigger.RETRY)
ALIKE = ("workflow_id", "trigger", "awaited_turn", "status")
# The first few of each kind, oldest first. This is asked after every run while there is a backlog.
FIRST_OF_EACH_KIND = """
    SELECT id, {alike}, place FROM (
        SELECT *, ROW_NUMBER() OVER (PARTITION BY {alike} ORDER BY wake_at) AS place
        FROM ({due}) AS due
    ) AS numbered WHERE place <= %s ORDER BY wake_at
"""


@dataclass(eq=False)
class Candidate:
    id: str
    workflow_id: str = ""
    trigger: str = ""
    awaited_turn: str = ""
    status: str = ""
    place: int = 1  # Among the due runs that are like it.
    run: Run | None = None  # Once it is claimed.

    @property
    def has_crashed(self) -> bool:
        return self.status == Status.RUNNING

    @property
    def urgency(self) -> int:
        """Someone who is watching goes first, and a child run last."""
        if self.trigger in WATCHED:
            return 0
        return 2 if self.trigger == Run.Trigger.WORKFLOW else 1


@dataclass
class Queue:
    chosen: list[Candidate]
    has_backlog: bool  # Others could go if there were more room.
    has_waiters: bool  # Some wait for a turn.


def next_runs(
    holder: str, room: int, taken: Sequence[Candidate], turns: WorkerTurns, *, may_resume: bool
) -> Queue:
    """After a crash it gives one run at a time, and only if `may_resume`, so that the blame for
    another crash falls on the run that causes it.
    """
    due = leases.due(holder).exclude(pk__in=[it.id for it in taken]).order_by()
    due_sql, parameters = due.values("id", "wake_at", *ALIKE).query.sql_with_params()
    alike = ", ".join(f'"{name}"' for name in ALIKE)
    rows = sql.rows(FIRST_OF_EACH_KIND.format(alike=alike, due=due_sql), [*parameters, room + 1])
    at_work = Counter(it.workflow_id for it in taken)
    candidates = sorted(
        (Candidate(*row) for row in rows),
        key=lambda it: (it.urgency, at_work[it.workflow_id] + it.place),
    )
    on_their_way = Counter(it.awaited_turn for it in taken if turns.is_on_its_way(it.run))
    free = {
        text: turns.free(Limit.from_text(text)) - on_their_way[text]
        for text in {it.awaited_turn for it in candidates if it.awaited_turn}
    }
    chosen = []
    for candidate in candidates:
        if free.get(candidate.awaited_turn, 1) <= 0 or (candidate.has_crashed and not may_resume):
            continue
        if candidate.awaited_turn:
            free[candidate.awaited_turn] -= 1
        may_resume = may_resume and not candidate.has_crashed
        chosen.append(candidate)
    return Queue(chosen[:room], len(chosen) > room, bool(free))
