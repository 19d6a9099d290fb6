"""Saves, pauses and describes the triggers that poll."""

import asyncio
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone
from pydantic import ValidationError

from accounts.audit import audit
from accounts.encryption import decrypt, encrypt
from blocks.errors import BlockError, did_you_mean
from blocks.language.parameters import InputError, Parameter
from blocks.triggers import Trigger
from blocks.workflows.registry import trigger_types
from builder.editor.document import Document
from builder.editor.sample_scope import parameters_of as parameters_of_draft
from builder.models import Workflow
from runs.models import Artifact, PolledTrigger, TriggerItem
from runs.start import parameters_of
from runs.triggers.looks import BATCH, Look, digest_of

PATIENCE_SECONDS = 80  # For a look that a person waits for.
KIND_WORDS = {"file": "a file", "json": "data (JSON)"}


def type_named(name: str) -> type[Trigger]:
    types = trigger_types()
    if name not in types:
        hint = did_you_mean(name, types) or f"The types are {', '.join(types)}."
        raise BlockError(f'There is no trigger type "{name}".', hint=hint, retryable=False)
    return types[name]


def source_of(trigger: PolledTrigger) -> Trigger:
    try:
        return type_named(trigger.type).model_validate(trigger.fields)
    except ValidationError:
        raise BlockError("Its settings no longer fit its type.", retryable=False) from None


def sentence_of(trigger: PolledTrigger) -> str:
    try:
        source = source_of(trigger)
    except BlockError:
        return trigger.type
    return f"{source.spec.name} {source.summary()}".strip()


def fitting_parameters(kind: type[Trigger], parameters: Sequence[Parameter]) -> list[Parameter]:
    return [it for it in parameters if it.type == kind.spec.gives]


def misfit_of_trigger(type_name: str, key: str, parameters: Sequence[Parameter]) -> str:
    """Why an item could not start a run with these parameters, if it could not."""
    if type_name not in trigger_types():
        return f'There is no trigger type "{type_name}".'
    gives = trigger_types()[type_name].spec.gives
    if not any(it.key == key and it.type in (gives, "json") for it in parameters):
        named = f' "{key}"' if key else ""
        return f"The workflow needs a parameter{named} that takes {KIND_WORDS[gives]}."
    for other in parameters:
        if other.key != key and other.is_required and other.is_blank(other.default):
            return f'Nobody is there to fill in "{other.key}". Give it a default.'
    return ""


def obstacle_to_trigger(trigger: PolledTrigger) -> str:
    live = trigger.workflow.live
    if live is None:
        return "The workflow is not published yet."
    return misfit_of_trigger(trigger.type, trigger.parameter, parameters_of(live))


def waits_for_publishing(trigger: PolledTrigger) -> bool:
    """It was made for the draft, and has not been able to start yet."""
    return trigger.polled_at is None and bool(obstacle_to_trigger(trigger))


def draft_parameters(workflow: Workflow) -> list[Parameter]:
    return parameters_of_draft(Document(workflow.draft))


def add_trigger(
    trigger: PolledTrigger, source: Trigger, by: object, *, include_existing: bool
) -> None:
    """What is there now is noted before this returns, so that all that comes later starts a run.
    With `include_existing`, so does what is there. Raises `InputError`."""
    cursor, existing = None, set[str]()
    if not include_existing:
        look = Look(trigger.workflow.workspace_id, skips_existing=True)
        try:
            cursor, existing = asyncio.run(_existing(source, look))
        except BlockError as error:
            raise InputError({"trigger": f"It could not see what is there. {error}"}) from None
    trigger.type, trigger.fields = source.spec.type, fields_of(source)
    trigger.encrypted, trigger.wake_at = encrypt(cursor), timezone.now()
    with transaction.atomic():
        trigger.save(force_insert=True)
        seen = (TriggerItem(trigger=trigger, digest=digest_of(it)) for it in existing)
        TriggerItem.objects.bulk_create(seen, batch_size=BATCH)
        audit(by, "Saved the trigger", name_of(trigger))


def fields_of(source: Trigger) -> dict[str, Any]:
    return source.model_dump(mode="json", exclude_defaults=True)


def cursor_of(trigger: PolledTrigger) -> Any:
    return decrypt(trigger.encrypted) if trigger.encrypted else None


async def _existing(source: Trigger, look: Look) -> tuple[Any, set[str]]:
    ids: set[str] = set()
    cursor, more = None, True
    async with look.under_way(), asyncio.timeout(PATIENCE_SECONDS):
        while more:
            poll = await source.poll(look, cursor)
            ids.update(item.id for item in poll.items)
            cursor, more = poll.cursor, poll.more
    return cursor, ids


def recent_item(trigger: PolledTrigger) -> tuple[Any, list[Artifact]]:
    """Its value and its files, which need a run. Raises `BlockError`."""
    source, look = source_of(trigger), Look(trigger.workflow.workspace_id)

    async def fetch() -> tuple[Any, list[Artifact]]:
        async with look.under_way(), asyncio.timeout(PATIENCE_SECONDS):
            item = await source.recent(look)
            value = await source.value(look, item) if item else None
            if item is None or value is None:
                raise BlockError("There is nothing there to test on.", hint="Put one there first.")
            return look.secrets.mask(value), look.take_files()

    return asyncio.run(fetch())


def poll_soon(trigger: PolledTrigger) -> None:
    running = PolledTrigger.objects.filter(pk=trigger.pk).exclude(wake_at=None)
    running.update(wake_at=timezone.now(), lease=F("lease") + 1)
    trigger.refresh_from_db()


def set_enabled(trigger: PolledTrigger, enabled: bool, by: object) -> None:
    """What arrives while it is paused starts its run afterwards."""
    take_over(trigger, wake_at=timezone.now() if enabled else None)
    audit(by, "Resumed the trigger" if enabled else "Paused the trigger", name_of(trigger))


def delete_trigger(trigger: PolledTrigger, by: object) -> None:
    with transaction.atomic():
        take_over(trigger)
        audit(by, "Deleted the trigger", name_of(trigger))
        trigger.delete()


def take_over(trigger: PolledTrigger, **changes: Any) -> None:
    """A poll that is under way can write nothing after this."""
    fresh = {"lease": F("lease") + 1, "failures": 0, "error": ""}
    PolledTrigger.objects.filter(pk=trigger.pk).update(**fresh | changes)
    trigger.refresh_from_db()


def name_of(trigger: PolledTrigger) -> str:
    return f"{sentence_of(trigger)} ({trigger.workflow.title})"
