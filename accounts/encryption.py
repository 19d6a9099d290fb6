"""Encryption at rest."""

from typing import Any

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings

from blocks.errors import BlockError
from blocks.language import shown


def key_texts() -> list[str]:
    """Read each time, so that a running server follows `blockwright key rotate`."""
    path = settings.ENCRYPTION_KEY_FILE
    return list(path.read_text().split() if path else settings.ENCRYPTION_KEYS)


def keys() -> MultiFernet:
    return MultiFernet(map(Fernet, key_texts()))


def encrypt(value: Any) -> str:
    return keys().encrypt(shown.dumps(value).encode()).decode()


def decrypt(token: str) -> Any:
    try:
        return shown.loads(keys().decrypt(token))
    except InvalidToken:
        raise BlockError(
            "A stored secret was encrypted with a key that this machine does not have.",
            hint="Every machine needs the same encryption.key, or BLOCKWRIGHT_ENCRYPTION_KEY.",
            retryable=False,
        ) from None
