"""Finds text whatever its case. SQLite, and PostgreSQL in the C locale, fold only A to Z."""

import json
import re
from unicodedata import normalize

from django.db.models import Q

from accounts.columns import storable

LONGEST = 200


def holds(field: str, text: str, *, as_json: bool = False) -> Q:
    """With `as_json`, the column holds JSON, in which other characters are escaped."""

    def spelled(part: str) -> str:
        return json.dumps(part)[1:-1] if as_json else part

    text = normalize("NFC", storable(text))[:LONGEST]
    if text.isascii():
        return Q(**{f"{field}__icontains": spelled(text)})
    pattern = ""
    for letter in text:
        cases = {letter, letter.lower(), letter.upper()}
        forms = cases | {normalize("NFD", it) for it in cases}  # As macOS names files.
        pattern += f"(?:{'|'.join(re.escape(spelled(it)) for it in sorted(forms))})"
    return Q(**{f"{field}__regex": pattern})
