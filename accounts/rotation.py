"""Encrypts all that is stored again, with the newest key."""

from collections.abc import Iterator
from typing import Any

from cryptography.fernet import InvalidToken
from django.apps import apps
from django.db import transaction

from accounts.encryption import keys

# A column that holds what `encrypt` gives has one of these names.
COLUMNS = ("encrypted", "vault", "answer")
BATCH = 200


def encrypt_again() -> tuple[int, int]:
    """How many values were encrypted again, and how many no key of this machine can read."""
    done = unreadable = 0
    for rows, column, batch in _batches():
        with transaction.atomic():
            for pk, token in batch:
                try:
                    rotated = keys().rotate(token).decode()
                except InvalidToken:
                    unreadable += 1
                else:
                    # A value that has changed meanwhile was written with the newest key.
                    done += rows.filter(pk=pk, **{column: token}).update(**{column: rotated})
    return done, unreadable


def _batches() -> Iterator[tuple[Any, str, list[tuple[Any, str]]]]:
    for model in apps.get_models():
        for column in {field.name for field in model._meta.fields}.intersection(COLUMNS):
            rows = model._base_manager  # Those of every workspace.
            filled = rows.exclude(**{column: ""}).order_by("pk").values_list("pk", column)
            batch = list(filled[:BATCH])
            while batch:
                yield rows, column, batch
                batch = list(filled.filter(pk__gt=batch[-1][0])[:BATCH])
