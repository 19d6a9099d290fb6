"""Turns a checked workflow file into a version."""

from django.db import transaction
from django.db.models import Max

from accounts.audit import audit
from accounts.columns import storable
from blocks.loader import Loaded
from builder.models import Version, Workflow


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
        workflow = Workflow.objects.create(title=title, draft=source)
    workflow = Workflow.objects.select_for_update().get(pk=workflow.pk)
    if workflow.live and workflow.draft == workflow.live.source != source:
        workflow.draft, workflow.revision = source, workflow.revision + 1
    latest = workflow.versions.aggregate(latest=Max("number"))["latest"] or 0
    workflow.live = workflow.versions.create(
        number=latest + 1, source=source, document=loaded.document, created_by=by
    )
    workflow.title = title
    workflow.save()
    audit(by, "Published", f"{title}, version {latest + 1}")
    return workflow.live


def freeze(loaded: Loaded, workflow: Workflow, by: str = "") -> Version:
    """A version of a draft for a test run, which nothing else will ever run."""
    if loaded.mistakes:
        raise MistakesError(loaded)
    source = storable(loaded.source)
    return workflow.versions.create(source=source, document=loaded.document, created_by=by)
