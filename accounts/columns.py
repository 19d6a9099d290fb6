"""Column types and ids that all the apps use."""

import secrets
import time
from typing import TYPE_CHECKING, Any

from django.db import models

from blocks.language import shown

if TYPE_CHECKING:
    _Field = models.Field[Any, Any]
else:
    _Field = models.Field


def new_id(prefix: str) -> str:
    """An id that cannot be guessed, and sorts by age so that indexes grow at one end."""
    return f"{prefix}_{int(time.time() * 1000):011x}{secrets.token_hex(10)}"


def storable(text: str) -> str:
    """Text without what a database refuses: NUL and halves of characters."""
    return text.replace("\0", "").encode(errors="replace").decode()


class JSONText(_Field):
    """JSON kept as text, because PostgreSQL's jsonb reorders keys, and so CSV columns."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: Any) -> Any:
        return None if value is None else shown.loads(value)

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None and self.null else shown.dumps(value)
