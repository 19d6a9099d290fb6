"""The broker of a server without Redis.

Kombu has no public hook for a message's arrival, so this overrides its private `_put`.
tests/structure/test_private_hooks.py fails if that changes.
"""

import threading
from typing import Any

from kombu.transport import memory

_arrived = threading.Event()


class _Channel(memory.Channel):
    def _put(self, *args: Any, **kwargs: Any) -> None:
        super()._put(*args, **kwargs)
        _arrived.set()


class InProcess(memory.Transport):
    """The memory transport, woken by each message. Polling it would be slow or never at rest."""

    Channel = _Channel

    def drain_events(self, connection: Any, timeout: float | None = None, **_: Any) -> None:
        _arrived.clear()
        try:
            super().drain_events(connection, timeout=0)
        except TimeoutError:
            if not _arrived.wait(timeout):
                raise
