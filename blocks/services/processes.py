"""Runs what can be slow or large in a process that can be killed, and has a memory cap."""

import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from anyio import BrokenWorkerProcess, to_process

from blocks.errors import BlockError
from blocks.language.conventions import DAY_FIRST, DECIMAL, conventions

T = TypeVar("T")
MAX_MEMORY = 4_000_000_000
TRIES = 3


class CrashedError(BlockError):
    """The work brought its process down each time, or asked for too much memory."""

    def __init__(self) -> None:
        super().__init__(
            f"It crashed, or needs more than the limit of {MAX_MEMORY // 10**9} GB of memory.",
            hint="Work on a part at a time.",
            retryable=False,
        )


async def run_apart(work: Callable[..., T], *arguments: Any) -> T:
    """`work` must be harmless to repeat, since a process may also die of a signal or of a machine
    that is too busy to start it. It and its arguments are pickled."""
    settings = DAY_FIRST.get(), DECIMAL.get()
    for tries_left in reversed(range(TRIES)):
        try:
            return await to_process.run_sync(_capped, settings, work, arguments, cancellable=True)
        except MemoryError:
            break
        except BrokenWorkerProcess as error:
            if not tries_left and isinstance(error.__cause__, TimeoutError):
                raise BlockError("The worker's machine is too busy to start the work.") from None
    raise CrashedError


def _capped(settings: tuple[Any, Any], work: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which lets it finish.
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # A stricter limit is in force.
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    with conventions(*settings):
        return work(*arguments)
