"""Which workflows name a credential, for the credentials page and before it is deleted."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from django import template

from accounts.encryption import decrypt
from blocks.language import yaml_io
from builder.editor.checklist import SECRET
from builder.models import Workflow

register = template.Library()
NAMING_KEY = re.compile("credential|^connection$")


@register.simple_tag
def credential_uses() -> dict[str, list[Workflow]]:
    """By credential, the workflows that name it, or whose triggers, schedules or links do."""
    uses: dict[str, list[Workflow]] = {}
    workflows = Workflow.objects.select_related("live")
    workflows = workflows.prefetch_related("triggers", "schedules", "addresses")
    for workflow in workflows.order_by("title"):
        names = set(_named_in(workflow.live.document)) if workflow.live else set()
        if not workflow.live or workflow.live.source != workflow.draft:
            names |= _named_in_draft(workflow.draft)
        names.update(_named_in([trigger.fields for trigger in workflow.triggers.all()]))
        names.update(_chosen_for_parameters(workflow))
        for name in names:
            uses.setdefault(name, []).append(workflow)
    return uses


@register.filter
def of(uses: dict[str, list[Workflow]], name: str) -> list[Workflow]:
    return uses.get(name, [])


def _chosen_for_parameters(workflow: Workflow) -> Iterator[str]:
    parameters = workflow.live.document.get("parameters", []) if workflow.live else []
    keys = [it["key"] for it in parameters if it.get("type") == "credential"]
    if keys:
        chosen = [decrypt(it.encrypted) for it in workflow.schedules.all() if it.encrypted]
        chosen += [it.credentials for it in workflow.addresses.all()]
        yield from (str(inputs[key]) for inputs in chosen for key in keys if inputs.get(key))


@lru_cache(maxsize=500)
def _named_in_draft(draft: str) -> frozenset[str]:
    try:
        return frozenset(_named_in([document.data for document in yaml_io.parse(draft)]))
    except yaml_io.YamlError:
        return frozenset(_named_in(draft))


def _named_in(part: Any) -> Iterator[str]:
    if isinstance(part, str):
        yield from (found[1] or found[2] for found in SECRET.finditer(part))
    elif isinstance(part, list):
        for item in part:
            yield from _named_in(item)
    elif isinstance(part, dict):
        named = [value for key, value in part.items() if NAMING_KEY.search(str(key))]
        if part.get("type") == "credential":
            choices = part.get("choices")
            named += [part.get("default"), *(choices if isinstance(choices, list) else [])]
        yield from (name for name in named if isinstance(name, str))
        yield from _named_in(list(part.values()))
