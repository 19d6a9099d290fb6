"""The installation's own mail: through the connection that an admin chose, else by SMTP."""

import uuid
from collections.abc import Awaitable, Callable
from email.message import EmailMessage

from accounts.connections import readable_connection
from accounts.links import in_a_thread, opener_for
from accounts.models import Membership, Role, StoredCredential
from accounts.workspaces import FIRST, Workspace, has_several, inside
from blocks.connections import OffersMail
from blocks.context import Settings
from blocks.errors import BlockError


async def send_own_mail(
    settings: Settings,
    message: EmailMessage,
    message_id: str | None = None,
    before_sending: Callable[[], Awaitable[None]] | None = None,
) -> None:
    from blocks.services.mail import smtp
    from blocks.services.mail.message import addresses_in

    if not settings.mail_connection:
        await smtp.deliver(settings, message, message_id=message_id, before_sending=before_sending)
        return
    workspace_id, name = _chosen(settings)
    opener = await in_a_thread(opener_for, workspace_id, name)
    if name not in opener.secrets.names():
        hint = "An admin can choose another on the Settings page."
        raise BlockError(f'The connection "{name}", which sends our mail, is gone.', hint=hint)
    if settings.mail_from and "From" not in message:
        message["From"] = addresses_in([settings.mail_from])
    try:
        mailbox = await opener.open(name, OffersMail)
        await mailbox.send(message, message_id or str(uuid.uuid4()), before_sending or _nothing)
    except BlockError as error:
        error.args = (opener.secrets.mask(str(error)),)
        raise


def require_private(settings: Settings) -> None:
    """A builder could read a password link among the sent mail, and take over its account."""
    if not settings.mail_connection:
        return
    workspace_id, name = _chosen(settings)
    with inside(workspace_id):
        builders = Membership.objects.filter(is_active=True, role__in=(Role.BUILDER, Role.ADMIN))
        if builders.filter(user__is_installation_admin=False).exists():
            raise BlockError(
                f'Builders can read what the connection "{name}" sends.',
                hint="For password links, choose one in a workspace where only admins build.",
            )


def mail_connections() -> dict[str, str]:
    """What to call each of them, by the setting's value."""
    found = {}
    for workspace in Workspace.objects.all():
        with inside(workspace.pk):
            for row in StoredCredential.objects.order_by("name"):
                kept = readable_connection(row)
                if kept and isinstance(kept.connection(), OffersMail):
                    place = f" ({workspace.name})" if has_several() else ""
                    found[f"{workspace.pk}/{row.name}"] = row.name + place
    return found


def sends_own_mail(stored: StoredCredential, settings: Settings) -> bool:
    return _chosen(settings) == (stored.workspace_id, stored.name)


def _chosen(settings: Settings) -> tuple[int, str]:
    workspace, slash, name = settings.mail_connection.partition("/")
    is_whole = slash and workspace.isdecimal()
    return (int(workspace), name) if is_whole else (FIRST, settings.mail_connection)


async def _nothing() -> None:
    pass
