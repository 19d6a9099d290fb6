from runs.models.artifact import Artifact
from runs.models.journal import BlockRun
from runs.models.live import LiveMessage, Viewing
from runs.models.memory import Memory, SeenItem
from runs.models.run import Run, Status
from runs.models.segment import Segment
from runs.models.tables import Table, TableChange, TableRow
from runs.models.triggers import (
    Alert,
    Delivery,
    Firing,
    PolledTrigger,
    Schedule,
    TriggerEndpoint,
    TriggerItem,
)
from runs.models.turn import Turn
from runs.models.wait import RunWait

__all__ = [
    "Alert",
    "Artifact",
    "BlockRun",
    "Delivery",
    "Firing",
    "LiveMessage",
    "Memory",
    "PolledTrigger",
    "Run",
    "RunWait",
    "Schedule",
    "SeenItem",
    "Segment",
    "Status",
    "Table",
    "TableChange",
    "TableRow",
    "TriggerEndpoint",
    "TriggerItem",
    "Turn",
    "Viewing",
]
