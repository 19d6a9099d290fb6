"""Sends a block's requests no faster than the server, or the author, wants."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from blocks.context import Context
from blocks.services.backoff import Backoff
from blocks.services.http.client import Reply, site_of
from blocks.services.shared import shared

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
    backoff = Backoff(ctx, "retry_after", None if may_suspend else LONGEST_WAIT_ON_A_WORKER)
    await backoff.resume()
    while True:
        reply = await send()
        asked = _retry_after(reply)
        is_limited = asked is not None or reply.status == 429
        if not is_limited or (seconds := backoff.next_wait(asked)) is None:
            return reply
        ctx.end_effect()
        ctx.log(f"{site_of(reply.url)} answered {reply.status}. Waiting {seconds:.0f} s.")
        await backoff.wait(seconds)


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
