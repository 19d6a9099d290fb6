from runs.models.artifact import Artifact
from runs.models.journal import BlockRun
from runs.models.live import LiveMessage, Viewing
from runs.models.memory import Memory, SeenItem
from runs.models.run import Run, Status
from runs.models.triggers import Address, Alert, Delivery, Firing, Schedule
from runs.models.wait import Request

__all__ = [
    "Address",
    "Alert",
    "Artifact",
    "BlockRun",
    "Delivery",
    "Firing",
    "LiveMessage",
    "Memory",
    "Request",
    "Run",
    "Schedule",
    "SeenItem",
    "Status",
    "Viewing",
]
