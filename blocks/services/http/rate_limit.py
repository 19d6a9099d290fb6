"""Sends a block's requests no faster than the server, or the author, wants."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from blocks.context import Context
from blocks.services.http.client import Reply, site_of
from blocks.services.shared import shared

MAX_WAITS = 5
FIRST_BACKOFF = 2.0
LONGEST_WAIT = 24 * 3600
LONGEST_WAIT_ON_A_WORKER = 900


class Turns:
    """When each site may next be called, by any run of this worker."""

    def __init__(self) -> None:
        self.next_at: dict[str, float] = {}

    async def close(self) -> None:
        self.next_at.clear()


async def take_turn(site: str, per_minute: float) -> None:
    next_at, now = shared(Turns).next_at, time.monotonic()
    turn = max(now, next_at.get(site, now))
    next_at[site] = turn + 60 / per_minute
    await asyncio.sleep(turn - now)


async def honour_retry_after(
    ctx: Context, send: Callable[[], Awaitable[Reply]], *, may_suspend: bool = True
) -> Reply:
    """Send, and send again after each `Retry-After`, or ever later after a bare 429.

    A suspended block starts again, so only its first request may suspend it.
    """
    waits: list[str] = list(ctx.recorded("retry_after") or []) if may_suspend else []
    if waits:
        await ctx.sleep_until(datetime.fromisoformat(waits[-1]))
    while True:
        reply = await send()
        seconds = _retry_after(reply)
        if seconds is None and reply.status == 429:
            seconds = FIRST_BACKOFF * 2 ** len(waits)
        longest = LONGEST_WAIT if may_suspend else LONGEST_WAIT_ON_A_WORKER
        if seconds is None or seconds > longest or len(waits) >= MAX_WAITS:
            return reply
        ctx.end_effect()
        ctx.log(f"{site_of(reply.url)} answered {reply.status}. Waiting {seconds:.0f} s.")
        moment = datetime.now(UTC) + timedelta(seconds=seconds)
        waits.append(moment.isoformat())
        if may_suspend:
            ctx.record("retry_after", waits)
            await ctx.sleep_until(moment)
        else:
            await asyncio.sleep(seconds)


def _retry_after(reply: Reply) -> float | None:
    header = reply.headers.get("retry-after", "").strip()
    if reply.status not in (429, 503) or not header:
        return None
    if header.replace(".", "", 1).isdecimal():
        return float(header)
    try:
        moment = parsedate_to_datetime(header)
    except ValueError:
        return None
    return max((moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds(), 0)
