"""Gets Django and the database ready, for every command."""

import gc
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

MIGRATION_LOCK = 0x626C6F63  # Any number that other programs are unlikely to lock.


def load_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "blockwright.settings"
    # What is imported lasts, so looking through it for garbage only slows each start.
    gc.disable()
    try:
        django.setup()
    finally:
        gc.freeze()
        gc.enable()


def prepare() -> None:
    """Load Django and migrate. Several processes may do so at once."""
    load_django()
    with FileLock(settings.HOME / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            if connection.vendor == "sqlite" and not connection.introspection.table_names():
                # Lets pruning give space back. It is only cheap to turn on while there is no data.
                connection.connection.executescript("PRAGMA auto_vacuum=INCREMENTAL; VACUUM")
            with _database_lock():
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def _database_lock() -> Iterator[None]:
    """Keeps out processes on other machines, which do not see the lock file.

    Behind PgBouncer only a transaction keeps its connection, so one of its own holds the lock.
    Those who wait ask again and again, since waiting in the server would use up the pool.
    """
    if connection.vendor != "postgresql":
        yield
        return
    import psycopg

    with psycopg.connect(**connection.get_connection_params()) as holder:
        asking = f"SELECT pg_try_advisory_xact_lock({MIGRATION_LOCK})"
        while holder.execute(asking).fetchone() != (True,):
            holder.rollback()
            time.sleep(0.5)
        holder.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        yield
