"""`blockwright doctor`."""

import uuid

import typer
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection

from accounts.installation import current_settings
from accounts.probes import probe, try_mail, try_model
from blocks.errors import BlockError
from blocks.services.browser.chromium import Chromium
from blocks.services.shared import shared
from blocks.workflows.registry import plugins


def examine() -> bool:
    """Print each finding, and say whether all that is set up works. The database has answered."""
    own = current_settings()
    where = "on the Settings page, or in"
    findings: dict[str, tuple[bool | None, str]] = {
        "database": (
            True,
            f"{connection.display_name} answers. The data folder is {settings.HOME}.",
        ),
        "broker": probe(_try_broker()),
        "storage": probe(_try_storage()),
        "browser": probe(_try_browser(own.browser)),
        "model": (
            None,
            f"Only blocks that ask a model need one. Set it {where} BLOCKWRIGHT_MODEL.",
        ),
        "mail": (None, f"Emails and alerts need a server. Set it {where} BLOCKWRIGHT_SMTP_URL."),
    }
    if own.model:
        findings["model"] = probe(try_model(own))
    if own.has_mail:
        findings["mail"] = probe(try_mail(own))
    if failures := plugins().failures:
        reasons = " ".join(f'"{name}" is unavailable. {why}' for name, why in failures.items())
        findings["plugins"] = (False, f"{reasons} Mend or uninstall its package.")
    elif plugins().types:
        findings["plugins"] = (True, ", ".join(name for _, name in plugins().types))
    for name, (works, text) in findings.items():
        word = {True: "ok", False: "FAILED", None: "not set"}[works]
        typer.echo(f"{name:<9}{word:<8}{text}")
    return all(works is not False for works, _ in findings.values())


async def _try_broker() -> str:
    if not settings.REDIS_URL:
        return "Built in. With several machines, set REDIS_URL so that runs start at once."
    import redis

    try:
        redis.Redis.from_url(settings.REDIS_URL, socket_timeout=5, socket_connect_timeout=5).ping()
    except (redis.RedisError, ValueError) as error:
        hint = "Check REDIS_URL, and that Redis is running."
        raise BlockError(f"Redis does not answer: {error}", hint=hint) from None
    return "Redis answers."


async def _try_storage() -> str:
    try:
        default_storage.delete(default_storage.save(f"doctor-{uuid.uuid4()}", ContentFile(b"x")))
    except Exception as error:  # Each kind of storage has errors of its own.
        hint = "Check the free space, or BLOCKWRIGHT_STORAGE_URL and its keys."
        raise BlockError(f"A file could not be stored: {error}.", hint=hint) from None
    return "Files can be stored."


async def _try_browser(chosen: str) -> str:
    version = (await shared(Chromium).browser(chosen)).version
    if shared(Chromium).is_sandboxed:
        return f"Chromium {version} starts, with its sandbox."
    return (
        f"Chromium {version} starts, but without its sandbox. That takes a user other than root,"
        " on a system that allows user namespaces."
    )
