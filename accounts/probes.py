"""Tries the mail server, the model, a host or a connection, and says what it found."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from urllib.parse import urlsplit

from accounts.links import opener_for
from accounts.models import StoredCredential
from accounts.own_mail import send_own_mail
from blocks.connections import Connection
from blocks.context import Settings
from blocks.errors import BlockError
from blocks.services.shared import close_shared

PATIENCE_SECONDS = 60


def probe(check: Awaitable[str]) -> tuple[bool, str]:
    """Whether it works, and what to tell."""

    async def run() -> tuple[bool, str]:
        try:
            return True, await asyncio.wait_for(check, PATIENCE_SECONDS)
        except BlockError as error:
            return False, str(error)
        except TimeoutError:
            return False, f"There was no answer within {PATIENCE_SECONDS} seconds."
        finally:
            await close_shared()

    return asyncio.run(run())


def try_connection(
    stored: StoredCredential, use: Callable[[Connection], Awaitable[str]] = lambda it: it.test()
) -> tuple[bool, str]:
    """Whether it works, and what to tell."""
    opener = opener_for(stored.workspace_id, stored.name)

    async def attempt() -> str:
        return await use(await opener.open(stored.name, Connection))

    works, text = probe(attempt())
    return works, opener.secrets.mask(text)


class _FarEnoughError(Exception):
    pass


async def try_mail(settings: Settings, to: str | None = None) -> str:
    """With no `to`, it stops just before the server would get the text."""
    from blocks.services.mail import smtp
    from blocks.services.mail.message import build_message

    async def stop() -> None:
        raise _FarEnoughError

    address = to or settings.mail_from or "postmaster@localhost"
    message = build_message([address], "A test from Blockwright", "The mail settings work.")
    with suppress(_FarEnoughError):
        await send_own_mail(settings, message, None, None if to else stop)
    sender = settings.mail_connection.partition("/")[2] or smtp.server_of(settings)
    return f"A test email went to {to}." if to else f"{sender} accepts mail."


async def try_model(settings: Settings) -> str:
    from pydantic_ai.messages import ModelRequest

    from blocks.services.llm import models

    question = ModelRequest.user_text_prompt("Answer with the one word: ready")
    reply = await models.request(await models.model_for(settings), [question], None, [])
    return f'{settings.model} answered "{(reply.text or "")[:60]}".'


async def try_host(settings: Settings, address: str) -> str:
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port or (80 if parts.scheme == "http" else 443)
    except ValueError:
        host = None
    if not host:
        raise BlockError("Give an address to try, like erp.internal:8443.")
    try:
        (await settings.network().connect(host, port)).close()
    except OSError as error:
        raise BlockError(f"{host}:{port} is allowed, but does not answer: {error}.") from None
    return f"Workflows can reach {host}:{port}."
