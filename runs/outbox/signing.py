"""Signs result webhooks as the Standard Webhooks specification says."""

import base64
import os
from datetime import UTC, datetime

from django.utils.crypto import salted_hmac
from standardwebhooks import Webhook

from accounts.workspaces import FIRST


def webhook_secret(workspace_id: int = FIRST) -> str:
    """Each workspace has its own, or its builders could sign for the others."""
    if workspace_id == FIRST and (given := os.environ.get("BLOCKWRIGHT_WEBHOOK_SECRET")):
        return given
    name = "secret" if workspace_id == FIRST else f"secret {workspace_id}"
    own = salted_hmac("runs.webhook", name, algorithm="sha256").digest()
    return f"whsec_{base64.b64encode(own).decode()}"


def signed_headers(workspace_id: int, message_id: str, body: bytes) -> dict[str, str]:
    now, secret = datetime.now(UTC), webhook_secret(workspace_id)
    return {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret).sign(message_id, now, body.decode()),
    }
