"""`blockwright backup` and `restore`: the database, the keys and the files, in one ZIP."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
import zipfile
from contextlib import closing, suppress
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection

from accounts.encryption import key_texts
from accounts.models import User
from blockwright.cli.files import refuse
from blockwright.home import write_private
from builder.models import Workflow

FILES = "files/"


def back_up(target: Path) -> None:
    """It may run beside a server. The database goes first, so every file it names is there."""
    draft = target.with_name(f"{target.name}.part")
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    with (
        os.fdopen(descriptor, "wb") as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
        tempfile.TemporaryDirectory() as scratch,
    ):
        dump = Path(scratch, connection.vendor)
        if connection.vendor == "sqlite":
            with closing(sqlite3.connect(dump)) as copy:
                connection.connection.backup(copy)
        else:
            _postgres("pg_dump", "--format=custom", f"--file={dump}")
        archive.write(dump, connection.vendor)
        archive.writestr("secret.key", settings.SECRET_KEY)
        archive.writestr("encryption.key", "\n".join(key_texts()))
        for key in _stored(""):
            with (
                suppress(FileNotFoundError),  # Pruned since it was listed.
                default_storage.open(key) as source,
                archive.open(FILES + key, "w", force_zip64=True) as packed,
            ):
                shutil.copyfileobj(source, packed)
    draft.replace(target)


def restore(source: Path) -> None:
    if User.objects.exists() or Workflow.objects.exists():
        refuse("This installation is in use. Restore into a new data folder, or an empty database.")
    with zipfile.ZipFile(source) as archive, tempfile.TemporaryDirectory() as scratch:
        names = archive.namelist()
        if connection.vendor not in names:
            refuse(f"{source} is no backup of a Blockwright that ran on {connection.display_name}.")
        if damaged := archive.testzip():
            refuse(f"{source} is damaged at {damaged}. Nothing was restored.")
        for name in names:
            if name.startswith(FILES) and not default_storage.exists(name.removeprefix(FILES)):
                with archive.open(name) as file:
                    default_storage.save(name.removeprefix(FILES), File(file))
        for name in ("secret.key", "encryption.key"):
            write_private(settings.HOME / name, archive.read(name).decode())
        dump = archive.extract(connection.vendor, scratch)
        if connection.vendor == "sqlite":
            with closing(sqlite3.connect(dump)) as copy:
                copy.backup(connection.connection)
        else:
            with connection.cursor() as cursor:  # The backup may be of an older version.
                for table in connection.introspection.table_names():
                    cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)} CASCADE")
            _postgres("pg_restore", "--no-owner", "--single-transaction", dump)


def _stored(folder: str) -> list[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return []
    deeper = (key for inner in folders for key in _stored(f"{folder}{inner}/"))
    return [*(folder + name for name in files), *deeper]


def _postgres(program: str, *arguments: str) -> None:
    if not shutil.which(program):
        refuse(f"{program} is not installed. It comes with PostgreSQL's client programs.")
    database = connection.settings_dict
    given = {
        f"PG{name}": str(database[name])
        for name in ("HOST", "PORT", "USER", "PASSWORD")
        if database[name]
    }
    for name in ("sslmode", "sslrootcert", "sslcert", "sslkey"):
        if name in database["OPTIONS"]:
            given[f"PG{name.upper()}"] = database["OPTIONS"][name]
    command = [program, f"--dbname={database['NAME']}", *arguments]
    done = subprocess.run(
        command, env=os.environ | given, capture_output=True, text=True, check=False
    )
    if done.returncode:
        refuse(f"{program} failed: {done.stderr}")
