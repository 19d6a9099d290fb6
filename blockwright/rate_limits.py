"""Turns away a flood at the doors that need no sign-in. Each web process counts for itself."""

import math
import time
from collections import OrderedDict
from dataclasses import dataclass
from typing import Any

MOST_CALLERS = 20_000


@dataclass(frozen=True)
class Rate:
    per_second: float
    burst: int


RATES = {"/v1/": Rate(200, 5000), "/hooks/": Rate(20, 2000), "/forms/": Rate(2, 300)}


class RateLimiter:
    """A bucket of tokens for each caller: a client's address with its API key or its link."""

    def __init__(self) -> None:
        self._buckets: OrderedDict[int, tuple[float, float]] = OrderedDict()

    def seconds_to_wait(self, scope: dict[str, Any]) -> int:
        """0 if the request may go on."""
        path, now = scope["path"], time.monotonic()
        door = next((door for door in RATES if path.startswith(door)), None)
        if door is None:
            return 0
        secret = dict(scope["headers"]).get(b"x-api-key") if door == "/v1/" else path
        rate, caller = RATES[door], hash(((scope.get("client") or [""])[0], secret))
        tokens, then = self._buckets.pop(caller, (rate.burst, now))
        tokens = min(tokens + (now - then) * rate.per_second, rate.burst)
        self._buckets[caller] = (tokens - 1 if tokens >= 1 else tokens, now)
        if len(self._buckets) > MOST_CALLERS:
            self._buckets.popitem(last=False)
        return 0 if tokens >= 1 else math.ceil((1 - tokens) / rate.per_second)
