"""Changes a stored draft: one change at a time, each against the revision that it was made on."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Annotated, Literal

from django.db import transaction
from django.utils import timezone
from pydantic import BaseModel, Field

from accounts.columns import storable
from accounts.workspaces import FIRST, entered_workspace_id
from builder.editor.document import Document, RefusedError, read
from builder.editor.field_operations import AddRow, MoveRow, NameRow, SetField, Unset
from builder.editor.operations import (
    Add,
    Delete,
    Duplicate,
    Insert,
    Move,
    NameSubflow,
    Operation,
    Paste,
    Rename,
)
from builder.editor.recorded import AskFor, Follow, Pick, Record, RepeatForRows
from builder.models import Snapshot, Workflow

UNDO_STEPS = 200
ONE_BURST = timedelta(seconds=10)
UNTITLED = "Untitled workflow"


class ConflictError(Exception):
    """The draft has changed since the revision that a change was made on."""


class Rewrite(BaseModel):
    """Replace the whole text, which need not be valid."""

    op: Literal["rewrite"] = "rewrite"
    source: str
    typed: bool = False


class Step(BaseModel):
    op: Literal["undo", "redo"]


Change = Annotated[
    Add
    | AddRow
    | AskFor
    | Follow
    | Delete
    | Duplicate
    | Insert
    | Move
    | MoveRow
    | NameRow
    | NameSubflow
    | Paste
    | Pick
    | Record
    | Rename
    | RepeatForRows
    | Rewrite
    | SetField
    | Step
    | Unset,
    Field(discriminator="op"),
]


@dataclass
class Changed:
    workflow: Workflow
    select: str | None = None  # The id of the block that the change made.
    notices: list[str] = field(default_factory=list)  # From translating a foreign file.


def create(source: str, owner: str = "") -> Workflow:
    """In the entered workspace, else in the first."""
    entered = entered_workspace_id()
    return Workflow.objects.create(
        workspace_id=FIRST if entered is None else entered,
        title=title_of(source) or UNTITLED,
        draft=storable(source),
        owner=owner,
    )


def title_of(source: str) -> str:
    document = read(source).document
    title = document.get("title") if isinstance(document, dict) else None
    return storable(str(title or ""))[:255]


def change(
    workflow_id: str,
    wanted: Operation | Rewrite | Step,
    revision: int | None = None,
    change_id: str = "",
) -> Changed:
    """Make one change, which undo can take back. Raises `RefusedError` and `ConflictError`.

    With no `revision` it is made on the draft as it is. A `change_id` makes sending it again safe.
    """
    while True:
        workflow = Workflow.objects.get(pk=workflow_id)
        if change_id and workflow.last_change == change_id:
            return Changed(workflow)
        if revision not in (None, workflow.revision):
            raise ConflictError
        if changed := _attempt(workflow, wanted, change_id):
            return changed


def _attempt(
    workflow: Workflow, wanted: Operation | Rewrite | Step, change_id: str
) -> Changed | None:
    """None if another change got in first. The slow part happens before the lock is taken."""
    changed, typed_in, renamed, snapshot = Changed(workflow), "", {}, None
    if isinstance(wanted, Step):
        snapshot = workflow.snapshots.filter(is_redo=wanted.op == "redo").order_by("id").last()
        source = snapshot.source if snapshot else workflow.draft
    elif isinstance(wanted, Rewrite):
        loaded = read(given := storable(wanted.source))
        source, typed_in = loaded.source, "YAML" if wanted.typed else ""
        if source != given:
            changed.notices, typed_in = list(map(str, loaded.notices)), ""
    else:
        document = editable(workflow.draft)
        changed.select, typed_in = wanted.apply(document), wanted.typed_in
        source, renamed = document.source(), document.renamed
        workflow.renamed_parameters += document.renamed_parameters
    if source == workflow.draft and not snapshot:
        return changed
    # The list of workflows, and blocks that start one by name, go by what is published.
    title = workflow.title if workflow.live_id else title_of(source) or workflow.title
    fields = {"draft": storable(source), "title": title, "revision": workflow.revision + 1}
    fields["renamed_parameters"] = workflow.renamed_parameters
    with transaction.atomic():
        unchanged = Workflow.objects.filter(pk=workflow.pk, revision=workflow.revision)
        if not unchanged.update(**fields, last_change=change_id, modified_at=timezone.now()):
            return None
        _remember(workflow, snapshot, storable(typed_in))
        for old, new in renamed.items():
            workflow.pins.filter(label=new).delete()
            workflow.pins.filter(label=old).update(label=new)
    workflow.refresh_from_db()
    return changed


def editable(source: str) -> Document:
    document = Document(source)
    if not document.is_readable:
        raise RefusedError("The YAML has a mistake. Mend it or undo, and the canvas works again.")
    _ = document.text  # It has to see the data before anything changes.
    return document


def _remember(workflow: Workflow, restored: Snapshot | None, typed_in: str) -> None:
    """Keep the draft as it was before this change."""
    snapshots = workflow.snapshots.order_by("-id")
    if restored:
        restored.delete()
        snapshots.update(typed_in="")
        workflow.snapshots.create(source=workflow.draft, is_redo=not restored.is_redo)
        return
    snapshots.filter(is_redo=True).delete()
    last = snapshots.defer("source").first()
    goes_on = last and last.typed_in == typed_in and timezone.now() - last.created_at < ONE_BURST
    if not (typed_in and goes_on):
        workflow.snapshots.create(source=workflow.draft, typed_in=typed_in)
        snapshots.filter(id__in=list(snapshots.values_list("id", flat=True)[UNDO_STEPS:])).delete()
