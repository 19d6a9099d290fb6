"""What is stored of a draft beside its text: its ids, each tab's undo, and clashes."""

import re
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from typing import Any

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from builder.editor.document import Document
from builder.editor.identity import Draft, first_draft, fresh_ids
from builder.editor.merge import merge
from builder.models import Clash, Snapshot, Workflow

UNDO_STEPS = 200
NO_TAB = "-"  # What was undone and can no longer be redone still stands in the history.
ONE_BURST = timedelta(seconds=10)


def draft_of(workflow: Workflow) -> Draft:
    """With its ids, which catch up here if the text was stored by other means, as by a push."""
    if workflow.identified is None:
        draft = first_draft(workflow.draft)
    else:
        draft = Draft(**workflow.identified)
        if draft.source == workflow.draft:
            return draft
        draft = draft.followed_by(workflow.draft, fresh_ids(workflow.revision))
    workflow.identified = draft.model_dump()
    unchanged = Workflow.objects.filter(pk=workflow.pk, revision=workflow.revision)
    unchanged.update(identified=workflow.identified)
    return draft


def document_of(workflow: Workflow) -> Document:
    """For showing: its problems call a deleted block by the name that its card had."""
    return Document(workflow.draft, partial(_deleted_title, workflow))


def _deleted_title(workflow: Workflow, label: str) -> str:
    has_block = rf"[^_]label: {re.escape(label)}\W"  # Not a jump to it.
    steps = workflow.snapshots.alias(
        old=Cast("before", TextField()), new=Cast("after", TextField())
    )
    deletion = (
        steps.filter(old__regex=has_block).exclude(new__regex=has_block).order_by("id").last()
    )
    block = Document(deletion.before["source"]).blocks.get(label) if deletion else None
    return block.title if block else ""


def pins_of(workflow: Workflow) -> dict[str, Any]:
    """By label. A deleted block's pin is kept, for undo to bring back."""
    pins = dict(workflow.pins.values_list("block", "result"))
    blocks = draft_of(workflow).block_ids.items()
    return {label: pins[lasting] for label, lasting in blocks if lasting in pins}


def steps_by(workflow: Workflow, by: str) -> QuerySet[Snapshot]:
    """Newest first. A step that no person made is anyone's to take back."""
    return workflow.snapshots.filter(by__in=(by, "")).order_by("-id")


def steps_of(workflow: Workflow, by: str, tab: str) -> QuerySet[Snapshot]:
    """A step from outside the editor, such as restoring a version, is any of their tabs'."""
    return steps_by(workflow, by).filter(tab__in=(tab, ""))


def remember(
    workflow: Workflow, before: Draft, after: Draft, by: str, tab: str, typed_in: str
) -> None:
    steps_of(workflow, by, tab).filter(is_redo=True).update(tab=NO_TAB)
    last = workflow.snapshots.order_by("id").last()
    is_same_field = last and typed_in and (last.by, last.tab, last.typed_in) == (by, tab, typed_in)
    is_recent = last and timezone.now() - last.created_at < ONE_BURST
    if last and is_same_field and is_recent and last.after["source"] == before.source:
        last.after = after.model_dump()
        last.save(update_fields=["after"])
        return
    states = {"before": before.model_dump(), "after": after.model_dump()}
    workflow.snapshots.create(by=by, tab=tab, typed_in=typed_in, **states)
    steps = steps_by(workflow, by)
    steps.filter(id__in=list(steps.values_list("id", flat=True)[UNDO_STEPS:])).delete()


def turn_round(
    workflow: Workflow, step: Snapshot, before: Draft, after: Draft, by: str, tab: str
) -> None:
    """An undone step becomes one for redo, and the other way round."""
    step.delete()
    steps_of(workflow, by, tab).update(typed_in="")
    states = {"before": before.model_dump(), "after": after.model_dump()}
    workflow.snapshots.create(by=by, tab=tab, is_redo=not step.is_redo, **states)


def set_aside(workflow: Workflow, kept: Draft, other: Draft, by: str, typed_in: str) -> None:
    """Keep the side that lost a clash. Typing on in a removed field is still the one clash."""
    states = {"kept": kept.model_dump(), "other": other.model_dump()}
    last = workflow.clashes.filter(by=by, is_settled=False).order_by("id").last()
    if last and typed_in and (last.typed_in, last.kept) == (typed_in, states["kept"]):
        workflow.clashes.filter(pk=last.pk).update(**states)
    else:
        workflow.clashes.create(by=by, typed_in=typed_in, **states)


def with_set_aside(clash: Clash, now: Draft, fresh: Iterator[str]) -> Draft:
    """Today's draft, if the clash were settled the other way."""
    return merge(Draft(**clash.kept), Draft(**clash.other), now, fresh, mine_wins=True)


def others_since_publishing(workflow: Workflow, by: str) -> list[str]:
    steps = workflow.snapshots.exclude(by__in=(by, ""))
    if workflow.live:
        steps = steps.filter(created_at__gt=workflow.live.created_at)
    return sorted(set(steps.values_list("by", flat=True)))
