"""Limits on how many runs use something at once: a worker's browsers, a site, a workflow."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass

from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet

from runs.models import Run, Status, Turn


@dataclass(frozen=True)
class Limit:
    name: str
    size: int
    is_shared: bool  # By all workers. Otherwise each has that many places.
    words: str  # What a run waits for, such as "a browser".
    is_of_runs: bool = False  # It is taken with the claim, and not by a block.

    def as_text(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_text(cls, text: str) -> "Limit":
        return cls(**json.loads(text))


class WorkerTurns:
    """Who holds the places under this worker's own limits. A run holds its until it leaves."""

    def __init__(self) -> None:
        self._holders: dict[str, set[str]] = defaultdict(set)
        self._stays: set[str] = set()  # Those that have had a turn of any kind.

    def take(self, limit: Limit, stay: str) -> bool:
        holders = self._holders[limit.name]
        if len(holders) < limit.size:
            holders.add(stay)
            self._stays.add(stay)
        return stay in holders

    def is_on_its_way(self, run: Run | None) -> bool:
        """Whether a run that was taken from the queue has yet to take the turn it waited for."""
        if run is None:
            return True
        comes_with_claim = bool(run.awaited_turn) and Limit.from_text(run.awaited_turn).is_of_runs
        return not (comes_with_claim or stay_of(run) in self._stays)

    def note_shared(self, stay: str) -> None:
        self._stays.add(stay)

    def give_back(self, stay: str) -> None:
        self._stays.discard(stay)
        for holders in list(self._holders.values()):
            holders.discard(stay)

    def free(self, limit: Limit) -> int:
        taken = _held(limit).count() if limit.is_shared else len(self._holders[limit.name])
        return limit.size - taken


def stay_of(run: Run) -> str:
    return f"{run.id} {run.lease}"


def take_shared(limit: Limit, run: Run) -> bool:
    """Of two runs that find the same place free, only one can change its row."""
    places = Turn.objects.filter(name=limit.name)
    known = {it[0]: it[1:] for it in places.values_list("number", "run_id", "lease")}
    if (run.id, run.lease) in known.values():
        return True
    held = set(_held(limit).exclude(run=run).values_list("number", flat=True))
    if len(held) >= limit.size:
        return False
    for number in (it for it in range(limit.size) if it not in held):
        if number in known:
            last = places.filter(number=number, run_id=known[number][0], lease=known[number][1])
            if last.update(run=run, lease=run.lease):
                return True
            continue
        try:
            with transaction.atomic():
                Turn.objects.create(name=limit.name, number=number, run=run, lease=run.lease)
            return True
        except IntegrityError:
            continue
    return False


def give_back_shared(name: str, run: Run) -> None:
    Turn.objects.filter(name=name, run=run, lease=run.lease).delete()


def _held(limit: Limit) -> QuerySet[Turn]:
    return Turn.objects.filter(name=limit.name, run__status=Status.RUNNING, run__lease=F("lease"))
