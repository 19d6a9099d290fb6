"""The event loop's way to the database: a few threads with lasting connections."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

from django.db import InterfaceError, OperationalError, connection

PATIENCE_SECONDS = 30  # Long enough for a database to restart.
T = TypeVar("T")
logger = logging.getLogger(__name__)


@cache
def _writers() -> ThreadPoolExecutor:
    # SQLite has one writer at a time, and threads that queue for it there sleep in long steps.
    return ThreadPoolExecutor(1 if connection.vendor == "sqlite" else 4, "database")


@cache
def _readers() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(2, "database-reader")


async def write(work: Callable[..., T], *args: Any) -> T:
    """Run `work`, which must be safe to repeat: it is, when the connection is lost."""
    return await asyncio.get_running_loop().run_in_executor(_writers(), retry_db, work, *args)


async def read(work: Callable[..., T], *args: Any) -> T:
    return await asyncio.get_running_loop().run_in_executor(_readers(), retry_db, work, *args)


def read_now(work: Callable[..., T], *args: Any) -> T:
    """For a rare, small look-up from code that cannot await, such as an expression."""
    return _readers().submit(retry_db, work, *args).result()


def retry_db(work: Callable[..., T], *args: Any) -> T:
    give_up_at = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return work(*args)
        except (OperationalError, InterfaceError) as error:
            connection.close()
            if time.monotonic() > give_up_at:
                raise
            logger.warning("The database did not answer; trying again: %s", error)
            time.sleep(0.3)
