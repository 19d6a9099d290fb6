"""Versions never change, so a process reads each busy one once."""

from functools import lru_cache

from blocks.language.workflow import Workflow
from builder.models import Version


@lru_cache(64)
def version_with(version_id: int) -> Version:
    """All threads share it, so it is only for reading."""
    return Version.objects.defer("source", "block_ids").get(pk=version_id)


@lru_cache(64)
def runnable(version_id: int) -> Workflow:
    return Workflow.model_validate(version_with(version_id).document)
