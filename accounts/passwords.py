"""One-time links with which a person chooses a password: for invitations and for resets."""

import asyncio
from email.message import EmailMessage

from django.contrib.auth.tokens import default_token_generator
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from accounts.models import User
from accounts.own_mail import require_private, send_own_mail
from blocks.context import Settings
from blocks.services.shared import close_shared

PASSWORD_RULES = "At least 8 characters, and not a common one."  # noqa: S105


def password_link(user: User, settings: Settings) -> str:
    """It works for three days, until it is used or the person signs in."""
    parts = urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)
    return settings.url + reverse("choose_password", args=parts)


def mail_link(user: User, settings: Settings, subject: str) -> None:
    """Raises `BlockError`."""
    from blocks.services.mail.message import build_message

    text = (
        f"Choose your password for Blockwright here:\n\n{password_link(user, settings)}\n\n"
        "The link works once, for three days. If you did not expect this email, ignore it."
    )
    require_private(settings)
    asyncio.run(_send(settings, build_message([user.email], subject, text)))


async def _send(settings: Settings, message: EmailMessage) -> None:
    try:
        await send_own_mail(settings, message)
    finally:
        await close_shared()
