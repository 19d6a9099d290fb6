"""Signs result webhooks as the Standard Webhooks specification says."""

import base64
import os
from datetime import UTC, datetime

from django.utils.crypto import salted_hmac
from standardwebhooks import Webhook


def webhook_secret() -> str:
    own = salted_hmac("runs.webhook", "secret", algorithm="sha256").digest()
    return os.environ.get("BLOCKWRIGHT_WEBHOOK_SECRET") or f"whsec_{base64.b64encode(own).decode()}"


def signed_headers(message_id: str, body: bytes) -> dict[str, str]:
    now = datetime.now(UTC)
    return {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(webhook_secret()).sign(message_id, now, body.decode()),
    }
