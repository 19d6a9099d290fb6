"""Calls to Microsoft's and Google's APIs, which throttle and word their errors alike."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from typing import Any

from blocks.connections import Reply
from blocks.errors import BlockError, OutcomeUnknownError

Send = Callable[..., Awaitable[Reply]]
PAUSES = (1, 2, 4, 8, 16, 32)  # Together over a minute, after which Google's quotas are refilled.
LONGEST_PAUSE = 120
SECONDS = 120
UPLOAD_SECONDS = 900


async def call(
    service: str, send: Send, method: str, url: str, *, also: Collection[int] = (), **options: Any
) -> Reply:
    """A reply that succeeded, or whose status is among `also`. It waits while it is throttled."""
    options.setdefault("timeout", UPLOAD_SECONDS if "content" in options else SECONDS)
    for pause in (*PAUSES, None):
        reply = await send(method, url, **options)
        may_repeat = _is_throttled(reply) or (method == "GET" and reply.status >= 500)
        if pause is None or not may_repeat:
            break
        seconds = pause * random.uniform(1, 1.25)  # noqa: S311
        with suppress(KeyError, ValueError):
            seconds = float(reply.headers["retry-after"])
        if seconds > LONGEST_PAUSE:
            break
        await asyncio.sleep(seconds)
    if reply.ok or (reply.status in also and not _is_throttled(reply)):
        return reply
    raise failure(service, method, reply)


def failure(service: str, method: str, reply: Reply) -> BlockError:
    said = ""
    with suppress(ValueError, KeyError, TypeError):
        said = " ".join(str(reply.json()["error"]["message"]).split())[:400].rstrip(".")
    message = f"{service} answered {reply.status}" + (f": {said}." if said else ".")
    if _is_throttled(reply):
        return BlockError(message, hint="It is limiting this account. Try again later.")
    if reply.status >= 500 and reply.status != 507 and method != "GET":
        return OutcomeUnknownError(message)
    hint = "Check what the connection's account may do, and connect it again."
    return BlockError(message, hint=hint if reply.status in (401, 403) else "")


def _is_throttled(reply: Reply) -> bool:
    if reply.status == 403:
        return "ratelimitexceeded" in reply.text.lower()
    return reply.status == 429 or (reply.status == 503 and "retry-after" in reply.headers)
