"""Sends what is due in the outbox."""

import asyncio
import logging
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import timedelta

from django.db import connection
from django.db.models import F, QuerySet
from django.utils import timezone

from accounts.columns import storable
from accounts.encryption import decrypt
from accounts.installation import current_settings
from accounts.members import was_removed
from accounts.own_mail import send_own_mail
from accounts.workspaces import within
from blocks.context import Settings
from blocks.errors import BlockError
from blocks.network import Network
from blocks.services.shared import close_shared
from runs.api.schemas import describe_run
from runs.models import Delivery
from runs.outbox.signing import signed_headers

RETRY_SECONDS = (2, 10, 60, 300, 1800, 2 * 3600, 5 * 3600, 10 * 3600, 24 * 3600)
CLAIM = timedelta(minutes=5)  # If its sender dies, another takes it after this long.
AT_ONCE = 4
logger = logging.getLogger(__name__)
_senders = ThreadPoolExecutor(AT_ONCE, "outbox")
_at_work: list[Future[None]] = []


def send_due_messages() -> None:
    """A slow receiver holds up neither the tick nor the runs."""
    _at_work[:] = [sender for sender in _at_work if not sender.done()]
    due = Delivery.objects.filter(next_at__lte=timezone.now())
    for _ in range(min(AT_ONCE - len(_at_work), due[:AT_ONCE].count())):
        _at_work.append(_senders.submit(send_all, Delivery.objects.all()))


def send_all(deliveries: QuerySet[Delivery]) -> None:
    try:
        while (
            delivery := deliveries.filter(next_at__lte=timezone.now()).order_by("next_at").first()
        ):
            row = Delivery.objects.filter(pk=delivery.pk)
            unclaimed = row.filter(attempts=delivery.attempts)
            if unclaimed.update(next_at=timezone.now() + CLAIM, attempts=F("attempts") + 1):
                row.update(**_attempt(delivery))
    except Exception:
        logger.exception("The outbox will be tried again")
    finally:
        connection.close()


def _attempt(delivery: Delivery) -> dict[str, object]:
    run = delivery.run
    if delivery.kind == "email":
        target = decrypt(delivery.encrypted)["target"]
        if within(delivery.workflow.workspace_id, was_removed, target):
            return {"next_at": None, "error": f"{target} is no longer on the team."}
    body = (
        describe_run(run.id).model_dump_json().encode()
        if run and delivery.kind == "webhook"
        else b""
    )
    settings = current_settings()
    network = settings.network(run.allow_hosts if run else "")
    try:
        asyncio.run(_send(delivery, body, settings, network))
    except BlockError as error:
        waits = RETRY_SECONDS[delivery.attempts :] if error.retryable else ()
        again = timezone.now() + timedelta(seconds=waits[0]) if waits else None
        return {"next_at": again, "error": storable(str(error))}
    return {"next_at": None, "error": ""}


async def _send(delivery: Delivery, body: bytes, settings: Settings, network: Network) -> None:
    from blocks.services import chat
    from blocks.services.http.client import fetch
    from blocks.services.mail.message import build_message

    message = decrypt(delivery.encrypted)
    target = message["target"]
    try:
        if delivery.kind == "email":
            email = build_message([target], message["subject"], message["text"])
            await send_own_mail(settings, email, delivery.id)
        elif delivery.kind == "chat":
            await chat.post_message(network, target, f"{message['subject']}\n{message['text']}")
        else:
            assert delivery.run is not None
            headers = signed_headers(delivery.run.workspace_id, delivery.id, body)
            reply = await fetch(
                network, "POST", target, headers=headers, content=body, follow_redirects=False
            )
            if not reply.ok:
                answer = f"The webhook answered {reply.status} {reply.reason}."
                raise BlockError(answer, retryable=reply.status != 410)
    finally:
        await close_shared()
