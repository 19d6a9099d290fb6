"""Waits for a service that is limiting us: as long as it asks, or else ever longer."""

import asyncio
from datetime import UTC, datetime, timedelta

from blocks.context import Context

MAX_WAITS = 5
FIRST_WAIT = 2.0
LONGEST_WAIT = 24 * 3600


class Backoff:
    """A wait frees the worker, after which the block starts again.

    For a block that cannot, `on_worker` is the most seconds that it may hold its worker for.
    """

    def __init__(self, ctx: Context, key: str, on_worker: float | None = None) -> None:
        self.ctx, self.key, self.on_worker = ctx, key, on_worker
        self.waits: list[str] = [] if on_worker else list(ctx.recorded(key) or [])

    async def resume(self) -> None:
        if self.waits:
            await self.ctx.sleep_until(datetime.fromisoformat(self.waits[-1]))

    def next_wait(self, asked: float | None) -> float | None:
        """In seconds. None: give up."""
        seconds = FIRST_WAIT * 2 ** len(self.waits) if asked is None else asked
        is_too_long = seconds > (self.on_worker or LONGEST_WAIT)
        return None if is_too_long or len(self.waits) >= MAX_WAITS else seconds

    async def wait(self, seconds: float) -> None:
        moment = datetime.now(UTC) + timedelta(seconds=seconds)
        self.waits.append(moment.isoformat())
        if self.on_worker:
            await asyncio.sleep(seconds)
        else:
            self.ctx.record(self.key, self.waits)
            await self.ctx.sleep_until(moment)

    def reset(self) -> None:
        """The block's next request starts from the first wait."""
        if self.ctx.recorded(self.key):
            self.ctx.record(self.key, [])
