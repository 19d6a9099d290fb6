"""Things that all runs of a worker share, such as Chromium or a pool of connections."""

import asyncio
import logging
from typing import Any, Protocol, TypeVar
from weakref import WeakKeyDictionary


class Closable(Protocol):
    async def close(self) -> None: ...


S = TypeVar("S", bound=Closable)
_by_loop: WeakKeyDictionary[asyncio.AbstractEventLoop, dict[type, Any]] = WeakKeyDictionary()


def shared(kind: type[S]) -> S:
    """This event loop's one instance of `kind`, made on first use."""
    made = _by_loop.setdefault(asyncio.get_running_loop(), {})
    if kind not in made:
        made[kind] = kind()
    instance: S = made[kind]
    return instance


async def close_shared() -> None:
    for instance in reversed(_by_loop.pop(asyncio.get_running_loop(), {}).values()):
        try:
            await instance.close()
        except Exception:
            logging.getLogger(__name__).exception("Could not close %s", type(instance).__name__)
