"""Whether a run goes on on this worker, or is being suspended: to pause, or to be handed back."""

import asyncio
from typing import Any

from runs.engine.lanes import Lane


class RunControl:
    def __init__(self) -> None:
        self.walk: asyncio.Task[Any] | None = None
        self.suspending = False  # The walk is being stopped, and the run is not over.
        self.pausing = False  # That is because every lane waits.
        self.draining = False  # The worker is shutting down.

    def suspend(self) -> None:
        """Stop now, wherever the blocks are. The run resumes from its journal."""
        self.suspending = True
        if self.walk:
            self.walk.cancel()

    async def before_block(self, lane: Lane) -> None:
        """A worker that is shutting down starts no further block."""
        if self.suspending:
            raise asyncio.CancelledError
        if self.draining:
            await lane.wait(asyncio.get_running_loop().create_future())
