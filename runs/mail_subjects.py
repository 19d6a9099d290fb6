"""Names the workspace in the subject of an approval's email. A block knows only its run."""

from email.message import EmailMessage
from typing import Any

from django.dispatch import receiver

from accounts.own_mail import mail_leaves
from accounts.workspace_names import with_workspace
from blocks.wording import RUN_HEADER
from runs.models import Run


@receiver(mail_leaves)
def _name_workspace(message: EmailMessage, **_: Any) -> None:
    if RUN_HEADER in message and (run := Run.objects.filter(pk=str(message[RUN_HEADER])).first()):
        message.replace_header("Subject", with_workspace(message["Subject"], run.workspace_id))
