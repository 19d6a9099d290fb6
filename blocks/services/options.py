"""Hands a block's fields to a service, which knows no block type."""

from dataclasses import fields
from typing import Any, TypeVar

T = TypeVar("T")


def options_from(block: object, kind: type[T]) -> T:
    """The dataclass `kind`, filled from the block's fields of the same names."""
    declared: Any = kind
    return kind(**{field.name: getattr(block, field.name) for field in fields(declared)})
