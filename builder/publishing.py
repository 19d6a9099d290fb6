"""Turns a checked workflow file into a version."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import cast

from django.db import transaction
from django.db.models import Max
from django.dispatch import Signal

from accounts.audit import audit
from accounts.columns import storable
from accounts.workspaces import Workspace
from blocks.loader import Loaded
from builder.editor.fingerprints import NO_BLOCK, fingerprints
from builder.editor.history import draft_of
from builder.editor.identity import fresh_ids
from builder.models import Version, Workflow
from builder.names import free_key
from builder.parents import broken_starts
from builder.renames import renamed_parameters

version_changes = Signal()
"""Sent with `workflow`, which still has its old live version, the new `version`, the `renames` of
its parameters, and `applies`, which is false for a preview. A receiver returns `Consequence`s."""


@dataclass(frozen=True)
class Consequence:
    """What a new version means for something that starts the workflow."""

    text: str
    breaks: bool
    parent: Workflow | None = None  # The workflow to mend, if it is no schedule or link.


class MistakesError(ValueError):
    """A workflow that cannot be published or run as it is."""

    def __init__(self, loaded: Loaded) -> None:
        super().__init__("\n".join(map(str, loaded.mistakes)))
        self.mistakes = loaded.mistakes


@transaction.atomic
def publish(loaded: Loaded, workflow: Workflow | None = None, by: str = "") -> Version:
    """Make `loaded` the live version of `workflow`, or of a new one. Raises `MistakesError`.

    The draft follows, unless it holds changes of its own.
    """
    if loaded.mistakes:
        raise MistakesError(loaded)
    title, source = storable(str(loaded.document["title"])), storable(loaded.source)
    if workflow is None:
        owner = by if "@" in by and " " not in by else ""
        workflow = Workflow.objects.create(title=title, draft=source, owner=owner)
    workflow = Workflow.objects.select_for_update().get(pk=workflow.pk)
    if workflow.live and workflow.draft == workflow.live.source != source:
        workflow.draft, workflow.revision = source, workflow.revision + 1
    latest = workflow.versions.aggregate(latest=Max("number"))["latest"] or 0
    tell_of_change(workflow, loaded, applies=True)
    if workflow.live and workflow.title not in (title, *workflow.former_names):
        workflow.former_names.append(workflow.title)
    workflow.live = workflow.versions.create(
        number=latest + 1,
        source=source,
        document=loaded.document,
        block_ids=fingerprints(draft_of(workflow).followed_by(source, fresh_ids(-latest - 1))),
        created_by=by,
    )
    workflow.title = title
    if workflow.draft == source:
        workflow.renamed_parameters = []
    if not workflow.key:
        lock_names(workflow.workspace_id)
        workflow.key = free_key(workflow)
    workflow.save()
    audit(by, "Published", f"{title}, version {latest + 1}")
    return workflow.live


def lock_names(workspace_id: int) -> None:
    """Until the transaction ends, no other gives out a key in this workspace."""
    Workspace.objects.select_for_update(no_key=True).get(pk=workspace_id)


def consequences(workflow: Workflow | None, loaded: Loaded) -> list[Consequence]:
    """What publishing `loaded`, which has no mistakes, would do to what starts the workflow, and
    to what it starts."""
    if workflow is None:
        return []
    broken = broken_starts(workflow, loaded.document)
    between = [Consequence(text, True, parent) for parent, text in broken]
    return [*tell_of_change(workflow, loaded, applies=False), *between]


def tell_of_change(workflow: Workflow, loaded: Loaded, *, applies: bool) -> list[Consequence]:
    answers = version_changes.send(
        Workflow,
        workflow=workflow,
        version=Version(workflow=workflow, document=loaded.document),
        renames=renamed_parameters(workflow, loaded.document),
        applies=applies,
    )
    return [consequence for _, found in answers for consequence in cast(list[Consequence], found)]


def freeze(
    loaded: Loaded, workflow: Workflow, by: str = "", partial: Iterable[str] = ()
) -> Version:
    """A version of a draft for a test run, which nothing else will ever run.

    The blocks labelled in `partial` run only in part, so what they give is no block's result.
    """
    if loaded.mistakes:
        raise MistakesError(loaded)
    return workflow.versions.create(
        source=storable(loaded.source),
        document=loaded.document,
        block_ids=fingerprints(draft_of(workflow)) | dict.fromkeys(partial, NO_BLOCK),
        created_by=by,
    )
