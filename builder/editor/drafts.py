"""Changes a stored draft: one change at a time, each joined with what others did meanwhile."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Annotated, Any, Literal

from django.db import transaction
from django.utils import timezone
from pydantic import BaseModel, Field

from accounts.columns import storable
from accounts.workspaces import FIRST, entered_workspace_id
from builder.editor import history
from builder.editor.document import Document as Document
from builder.editor.document import RefusedError, read
from builder.editor.field_operations import AddRow, MoveRow, NameRow, SetField, TickOff, Unset
from builder.editor.history import ONE_BURST as ONE_BURST
from builder.editor.history import UNDO_STEPS as UNDO_STEPS
from builder.editor.identity import Draft, fresh_ids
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
from builder.editor.rebase import Outcome, applied, merged, rebased
from builder.editor.rebase import editable as editable
from builder.editor.recorded import Follow, Pick, Record, RepeatForRows
from builder.editor.recorded_parameters import AskFor
from builder.models import Snapshot, Workflow

RECEIPTS_LAST = timedelta(days=30)
UNTITLED = "Untitled workflow"


class ConflictError(Exception):
    """The draft has changed since the revision that a change was made on."""


class Rewrite(BaseModel):
    """Replace the whole text, which need not be valid."""

    op: Literal["rewrite"] = "rewrite"
    source: str
    typed: bool = False

    @property
    def typed_in(self) -> str:
        return "YAML" if self.typed else ""


class Step(BaseModel):
    op: Literal["undo", "redo"]


class Settle(BaseModel):
    """Answer a clash: keep the draft as it is, or use what was set aside."""

    op: Literal["settle"] = "settle"
    clash: int
    use_other: bool = False


Wanted = Operation | Rewrite | Step | Settle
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
    | Settle
    | Step
    | TickOff
    | Unset,
    Field(discriminator="op"),
]


@dataclass
class Changed:
    workflow: Workflow
    select: str | None = None  # The id of the block that the change made.
    notices: list[str] = field(default_factory=list)  # From translating a foreign file.
    remark: str = ""  # What else the change did, which the person may not expect.
    made_on: int | None = None  # The revision that it was made on, unless it was made before.


@dataclass(frozen=True)
class Origin:
    """Who makes a change, and what they had before them."""

    by: str = ""
    seen: Draft | None = None
    was: Wanted | None = None  # Their last change to the same field, if `seen` is from before it.
    since: Sequence[Wanted] = ()  # With a removal: all that they have changed after `seen`.
    tab: str = ""  # The browser tab, whose own undo takes it back.


def create(source: str, owner: str = "") -> Workflow:
    """In the entered workspace, else in the first."""
    entered = entered_workspace_id()
    return Workflow.objects.create(
        workspace_id=FIRST if entered is None else entered,
        title=title_of(source) or UNTITLED,
        draft=storable(source),
        owner=owner,
    )


def revive(draft: Draft, revision: int, owner: str) -> Workflow:
    """A new workflow from a page whose own was deleted. Its ids stay, for the waiting changes."""
    workflow = create(draft.source, owner)
    workflow.identified, workflow.revision = draft.model_dump(), revision
    workflow.save()
    return workflow


def title_of(source: str) -> str:
    document = read(source).document
    title = document.get("title") if isinstance(document, dict) else None
    return storable(str(title or ""))[:255]


def change(
    workflow_id: str,
    wanted: Wanted,
    revision: int | None = None,
    change_id: str = "",
    origin: Origin | None = None,
) -> Changed:
    """Make one change, which undo can take back. Raises `RefusedError` and `ConflictError`.

    With no `revision` it is made on the draft as it is. A `change_id` makes sending it again safe.
    """
    while True:
        workflow = Workflow.objects.get(pk=workflow_id)
        if change_id and (receipt := workflow.receipts.filter(change_id=change_id).first()):
            return Changed(workflow, receipt.made or None)
        if revision not in (None, workflow.revision):
            raise ConflictError
        if changed := _Attempt(workflow, origin or Origin()).make(wanted, change_id):
            return changed


class _Attempt:
    def __init__(self, workflow: Workflow, origin: Origin) -> None:
        self.workflow, self.origin = workflow, origin
        self.now = history.draft_of(workflow)
        self.fresh: Iterator[str] = fresh_ids(workflow.revision + 1)
        self.changed = Changed(workflow, made_on=workflow.revision)
        self.step: Snapshot | None = None

    def make(self, wanted: Wanted, change_id: str) -> Changed | None:
        """None if another change got in first. The slow part happens before the lock is taken."""
        outcome = self._outcome(wanted)
        self.changed.select = outcome.select
        self.changed.remark = outcome.document.remark if outcome.document else ""
        has_clash = outcome.other is not None and outcome.other.source != outcome.draft.source
        is_new = outcome.draft.source != self.now.source
        if not (is_new or has_clash or self.step or isinstance(wanted, Settle)):
            return self.changed
        typed_in = "" if self.changed.notices else storable(getattr(wanted, "typed_in", ""))
        workflow, fields = self.workflow, self._fields(outcome)
        by, tab = self.origin.by, self.origin.tab
        with transaction.atomic():
            unchanged = Workflow.objects.filter(pk=workflow.pk, revision=workflow.revision)
            if not unchanged.update(**fields):
                return None
            if self.step:
                history.turn_round(workflow, self.step, self.now, outcome.draft, by, tab)
            elif is_new:
                history.remember(workflow, self.now, outcome.draft, by, tab, typed_in)
            if has_clash and outcome.other:
                history.set_aside(workflow, outcome.draft, outcome.other, by, typed_in)
            if isinstance(wanted, Settle):
                workflow.clashes.filter(pk=wanted.clash).update(is_settled=True)
            if change_id:
                workflow.receipts.filter(created_at__lt=timezone.now() - RECEIPTS_LAST).delete()
                workflow.receipts.create(change_id=change_id, made=outcome.select or "")
        for name, value in fields.items():
            setattr(workflow, name, value)
        return self.changed

    def _fields(self, outcome: Outcome) -> dict[str, Any]:
        workflow, source = self.workflow, storable(outcome.draft.source)
        renamed = outcome.document.renamed_parameters if outcome.document else []
        return {
            "draft": source,
            "identified": outcome.draft.model_dump(),
            # The list of workflows, and blocks that start one by name, go by what is published.
            "title": workflow.title if workflow.live_id else title_of(source) or workflow.title,
            "revision": workflow.revision + 1,
            "renamed_parameters": workflow.renamed_parameters + renamed,
            "modified_at": timezone.now(),
        }

    def _outcome(self, wanted: Wanted) -> Outcome:
        if isinstance(wanted, Step):
            return self._take_back(wanted)
        if isinstance(wanted, Settle):
            return self._settle(wanted)
        if isinstance(wanted, Rewrite):
            return self._rewrite(wanted)
        if self.origin.seen is None:
            return applied(wanted, self.now, self.fresh)
        was = self.origin.was if isinstance(self.origin.was, Operation) else None
        since = [it for it in self.origin.since if isinstance(it, Operation)]
        return rebased(wanted, self.origin.seen, was, self.now, self.fresh, since)

    def _take_back(self, wanted: Step) -> Outcome:
        steps = history.steps_of(self.workflow, self.origin.by, self.origin.tab)
        self.step = steps.filter(is_redo=wanted.op == "redo").first()
        if self.step is None:
            return Outcome(self.now)
        after, before = self._stored(self.step.after), self._stored(self.step.before)
        outcome = merged(after, before, self.now, self.fresh)
        if outcome.other and outcome.other.source != outcome.draft.source:
            self.step.delete()
            raise RefusedError(
                "Someone else has changed the same thing since, so that step stays as it is. "
                f"{wanted.op.title()} again for the next one."
            )
        return outcome

    def _stored(self, state: dict[str, Any]) -> Draft:
        """Steps from before drafts had ids hold only the text."""
        if "ids" in state:
            return Draft(**state)
        return self.now.followed_by(state["source"], self.fresh)

    def _settle(self, wanted: Settle) -> Outcome:
        clash = self.workflow.clashes.filter(pk=wanted.clash).first()
        if clash is None or not wanted.use_other:
            return Outcome(self.now)
        return Outcome(history.with_set_aside(clash, self.now, self.fresh))

    def _rewrite(self, wanted: Rewrite) -> Outcome:
        loaded = read(given := storable(wanted.source))
        if loaded.source != given:
            self.changed.notices = list(map(str, loaded.notices))
        base = self.origin.seen
        if base is None:
            by = self.origin.by
            replaces_others = by and history.others_since_publishing(self.workflow, by)
            draft = self.now.followed_by(loaded.source, self.fresh)
            return Outcome(draft, self.now if replaces_others else None)
        if isinstance(self.origin.was, Rewrite):
            base = self._as_typed(base, read(storable(self.origin.was.source)).source)
        if base.source == self.now.source:
            base = self.now
        return merged(base, base.followed_by(loaded.source, self.fresh), self.now, self.fresh)

    def _as_typed(self, seen: Draft, source: str) -> Draft:
        """An earlier text of the same page. What it added has been given ids since."""
        typed = seen.followed_by(source, self.fresh)
        known = {at: it.id for at, it in typed.nodes.items() if it.id in seen.locations}
        stored = self.now.followed_by(source, self.fresh, known)
        if not typed.is_readable:
            return typed
        ids = [known.get(at, node.id) for at, node in stored.nodes.items()]
        return Draft(source=source, ids=ids)
